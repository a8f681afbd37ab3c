import math

import numpy as np
import pytest
from scipy import ndimage

from rabble.components import (
    Ammunition,
    Collectible,
    Collider,
    Doorway,
    Faction,
    Health,
    HitReactions,
    PlayerBot,
    Position,
    Reaction,
    Steering,
    View,
    Weapon,
)
from rabble.engine import InvalidValueError, load_replay
from rabble.engine.testing import assert_survives_save
from rabble.systems.reactions import FinishedOff, force_reaction
from rabble.systems.topdown import guide_bot, unlock_doors


@pytest.fixture
def with_bot(new_room):
    def make(*plugins, skill=0.8, **options):
        room = new_room(*plugins, **options)
        room.world.add(room.player, PlayerBot(skill), View(size=(20, 12), within_map=False))
        return room

    return make


def walks_to(room, place, ticks):
    for _ in range(ticks):
        room.step()
        if math.dist(room[Position].xy, place) < 0.5:
            return True
    return False


def divided():
    costs = np.ones((20, 30))
    costs[:, 10] = np.inf
    costs[15, 10] = 1
    return costs


@pytest.mark.parametrize("seed", [*range(5), 102])  # in the last, two doors bar a diagonal step
def test_it_crosses_a_maze_of_walls_and_doors(with_bot, seed):
    rng = np.random.default_rng(seed)
    ground = rng.random((16, 24)) > 0.33
    regions = ndimage.label(ground)[0]
    cells = np.argwhere(regions == np.bincount(regions[ground]).argmax())[:, ::-1] + 0.5
    room = with_bot(costs=np.where(ground, 1, np.inf), at=cells[0].tolist(), skill=seed % 6 / 5, seed=seed)
    for number, place in enumerate(rng.permutation(cells[1:-1])[:25].tolist()):
        room.world.spawn(Position(*place), Doorway(f"door {number}"))
    guide_bot(room.world, [cells[-1]])
    assert walks_to(room, cells[-1], 900)


def test_it_puts_off_a_place_behind_a_locked_door(with_bot):
    room = with_bot(costs=divided())
    room.world.spawn(Position(10.5, 15.5), Doorway("gate", locked=True))
    room.step()
    guide_bot(room.world, [(14.5, 15.5), (5.5, 12.5)])
    assert walks_to(room, (5.5, 12.5), 60) and not walks_to(room, (14.5, 15.5), 60)
    unlock_doors(room.world, "gate", open=False)
    assert walks_to(room, (14.5, 15.5), 100)


@pytest.mark.parametrize(("nearest_first", "first"), [(False, (15, 5)), (True, (5, 9))])
def test_the_order_of_its_places_on_the_open_plane(with_bot, nearest_first, first):
    room = with_bot(plane=True)
    guide_bot(room.world, [(15, 5), (5, 9)], nearest_first=nearest_first)
    assert walks_to(room, first, 65)


def test_it_gets_round_a_collider_that_no_map_shows(with_bot):
    room = with_bot()
    room.world.spawn(Position(8, 5.5), Collider(size=(0.5, 3)))
    guide_bot(room.world, [(12.5, 5.5)])
    assert walks_to(room, (12.5, 5.5), 1200)


def test_it_knows_only_enemies_on_screen_and_in_the_open(with_bot):
    room = with_bot(costs=divided())
    unseen = [room.dummy(12.5, 5.5), room.dummy(5.5, 13), room.dummy(3, 5.5, faction="people")]
    room.step(60)
    assert room[Ammunition].current == 50
    seen = room.dummy(5.5, 10)
    room.step(90)
    assert room.health(seen, *unseen) == [0, 100, 100, 100]


def test_it_hunts_where_it_may_roam_and_strikes_when_it_has_no_rounds(with_bot):
    room = with_bot(costs=divided()[10:, :16])
    room[Ammunition].current = 0
    hidden = room.dummy(13.5, 1.5)
    guide_bot(room.world, roam=40)
    for _ in range(100):
        room.step(30 * room.world.exists(hidden))
    assert not room.world.exists(hidden)


def test_it_closes_in_to_finish_a_staggered_enemy(with_bot):
    room = with_bot(skill=1)
    foe, finished = room.dummy(10, 5.5, HitReactions()), room.listen(FinishedOff)
    force_reaction(room.world, room.world.batch([foe]), Reaction.STAGGER)
    room.step(30)
    assert [each.entity for each in finished] == [foe] and room[Ammunition].current == 50


@pytest.mark.parametrize(("skill", "health"), [(0.1, 50), (0.9, 90)])
def test_only_a_good_bot_fetches_health_at_a_half(with_bot, skill, health):
    room = with_bot(skill=skill)
    room[Health].current = 50
    room.world.spawn(Position(11, 8), Collectible(health=40))
    room.step(60)
    assert room[Health].current == health


def hound(world, dt):
    hounds, players = world.query(Weapon), world.query(PlayerBot)
    if hounds and players:
        way = players[Position.xy][0] - hounds[Position.xy]
        gap = np.hypot(*way.T)[:, None]
        hounds[Position.xy] += way / gap * (gap > 1) * 2.5 * dt


def ambush(with_bot, skill, seed):
    room = with_bot(lambda app: app.add_system(hound), skill=skill, seed=seed, at=(15, 10))
    room[Health].current = room[Health].maximum = 1000
    for angle in np.random.default_rng(seed).uniform(0, math.tau, 4):
        place = Position(15 + 8 * math.cos(angle), 10 + 8 * math.sin(angle))
        body = Steering(0.4), Collider(), Faction("foes"), Health(60)
        room.world.spawn(place, *body, Weapon(target=room.player))
    room.world.spawn(Position(12.5, 10.5), Doorway(sensor=1, closes_after=0.5))
    room.world.spawn(Position(18, 12), Collectible(ammunition=5, returns_after=1))
    guide_bot(room.world, roam=6)
    return room


def test_a_strong_bot_is_hurt_less_and_misses_less_than_a_weak_one(with_bot):
    def play(skill, seed):
        room = ambush(with_bot, skill, seed)
        room.world.despawn(room.world.query(Collectible))
        while room.world.query(Weapon) and room.world.tick < 600:
            room.step()
        return 1000 - room[Health].current, 50 - room[Ammunition].current, room.world.tick

    strong, weak = (np.sum([play(skill, seed) for seed in range(3)], 0) for skill in (0.95, 0.1))
    assert strong[0] < weak[0] / 3 and (strong[1:] < weak[1:]).all()


def test_its_play_survives_a_save_and_replays(with_bot, tmp_path):
    room = ambush(with_bot, 0.7, 1)
    with room.app.record_replay(tmp_path / "bot.replay"):
        room.step(40)
    assert room[Ammunition].current < 50
    other = ambush(with_bot, 0.2, 2).app
    player = load_replay(tmp_path / "bot.replay").play(other)
    other.step(40)
    assert player.mismatch is None and other.checksum() == room.app.checksum()
    assert_survives_save(room.app, lambda: ambush(with_bot, 0.2, 2).app, ticks=60)


@pytest.mark.parametrize("wrong", [{"places": [(1, math.nan)]}, {"places": "exit"}, {"roam": -1}])
def test_bad_guidance_is_refused(room, wrong):
    with pytest.raises(InvalidValueError, match="guide_bot"):
        guide_bot(room.world, **wrong)
