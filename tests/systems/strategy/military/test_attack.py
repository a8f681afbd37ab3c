import numpy as np
import pytest

from rabble.components import Footprint, Position, Steering
from rabble.engine.testing import assert_survives_save
from rabble.systems.commanding import HoldGround


def roads_taken(trail):
    between = trail[(trail[:, 0] > 25) & (trail[:, 0] < 47)]
    return {"north" if y < 22 else "south" for y in between[:, 1].tolist()}


def siege(stage, count, **tuning):
    game = stage(**tuning)
    game.enemy = game.put("red", "hall", 62, 18)
    game.soldiers = game.band("blue", "soldier", count, 12, 10)
    game.show()
    return game


def test_it_waits_for_a_wave_and_then_takes_the_short_way(stage):
    game = siege(stage, 5, wave=6)
    game.wait(6)
    assert not game.plan.forces
    game.put("blue", "soldier", 12, 14)
    assert roads_taken(game.until(lambda: game.gone(game.enemy), watching=game.soldiers)) == {"north"}


def test_it_waits_for_good_odds_until_its_patience_is_gone(stage):
    game = siege(stage, 6, wave=4, patience=10)
    game.band("red", "soldier", 6, 64, 38)
    game.show()
    game.wait(10)
    assert not game.plan.forces
    game.until(lambda: game.said("waited long enough"), 10)


def test_the_quick_wait_for_the_slow(stage):
    game = siege(stage, 8, wave=8)
    game.soldiers[Steering.max_speed] = [4, 2] * 4
    game.until(lambda: game.soldiers[Position.x].max() > 48)
    assert np.ptp(game.soldiers[Position.x]) < 12  # left to themselves they would be 18 apart


@pytest.mark.parametrize(("caution", "road"), [(1, "south"), (0, "north")])
def test_it_goes_round_a_door_that_towers_hold(stage, caution, road):
    game = siege(stage, 8, wave=8, caution=caution)
    game.put("red", "tower", 54, 5)
    game.put("red", "tower", 47, 5)
    game.show()
    trail = game.until(lambda: game.soldiers.alive()[Position.x].max() > 40, watching=game.soldiers)
    assert roads_taken(trail) == {road}


def test_it_strikes_at_the_building_that_is_least_guarded(stage):
    game = stage(wave=6)
    held, open_ = game.put("red", "farm", 40, 10), game.put("red", "farm", 44, 34)
    game.put("red", "tower", 43, 10)
    game.band("blue", "soldier", 6, 12, 10)
    game.show()
    game.until(lambda: game.gone(open_))
    assert not game.gone(held)


def test_a_large_army_comes_in_by_two_doors_at_once(stage):
    game = siege(stage, 12, wave=12, pincer=12)
    came_in = {}

    def both_are_in():
        for x, y in game.soldiers[Position.xy].tolist():
            if 50 < x < 53:
                came_in.setdefault(y < 22, game.world.tick * game.world.dt)
        return len(came_in) == 2

    game.until(both_are_in)
    assert abs(came_in[True] - came_in[False]) < 3  # the flank's way is 7 seconds longer
    game.until(lambda: game.gone(game.enemy))


def test_it_retreats_from_an_ambush_and_does_not_try_again(stage):
    def ambush(**tuning):
        game = siege(stage, 6, wave=6, **tuning)
        game.wait(0.5)
        game.app.send(HoldGround(game.band("red", "soldier", 16, 42, 9).ids))
        game.wait(24)
        return game, game.soldiers.alive()

    game, left = ambush()
    assert game.said("Retreating") and len(left) >= 5
    assert left[Position.x].max() < 22 and not game.plan.forces
    assert len(ambush(retreat_at=0)[1]) < 3


def test_new_fighters_follow_in_groups(stage):
    game = siege(stage, 6, wave=6, reinforcements=3)
    game.until(lambda: game.plan.forces)
    late = game.band("blue", "soldier", 2, 12, 14)
    game.wait(4)
    assert late[Position.x].max() < 20
    game.put("blue", "soldier", 12, 15)
    game.until(lambda: late[Position.x].min() > 30, 15)


def test_it_hunts_down_buildings_that_it_has_never_seen(stage):
    game = stage(wave=8)
    hall, hidden = (
        game.put("red", "hall", 62, 18),
        [game.put("red", "farm", *at) for at in [(48, 42), (24, 2)]],
    )
    game.band("blue", "soldier", 8, 12, 10)
    game.until(lambda: game.gone(hall))
    game.until(lambda: game.gone(*hidden), 90)
    assert game.said("Searching")


def test_it_leaves_a_building_that_it_cannot_get_at(stage):
    game = stage(wave=4)
    walled, other = game.put("red", "farm", 30, 4), game.put("red", "farm", 62, 38)
    for x, y in [(x, y) for x in (28, 30, 32) for y in (2, 4, 6) if (x, y) != (30, 4)]:
        game.world.spawn(Position(x, y), Footprint(2, 2))
    game.band("blue", "soldier", 4, 12, 10)
    game.show()
    game.until(lambda: game.gone(other), 90)
    assert game.said("No way to (30, 4)") and not game.gone(walled)


def test_an_attack_survives_the_save_fork(stage):
    def build():
        game = siege(stage, 12, wave=12, pincer=12, first_scout=0)
        game.band("blue", "peasant", 6, 5, 24)
        game.band("red", "soldier", 2, 10, 38)
        return game.app

    app = build()
    app.step(25)
    assert_survives_save(app, build, 40)
