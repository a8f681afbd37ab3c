"""What the ships do is measured from their places and headings, apart from the brains' own arithmetic."""

import itertools
import math
from types import SimpleNamespace

import numpy as np
import pytest

from rabble.components import BrainFSM, Facing, Flight, Health, Helm, Position, Targeting, Throttle, Turn
from rabble.demos import dogfight
from rabble.demos.dogfight.pilots import Gunnery
from rabble.demos.dogfight.state import DIFFICULTIES, Goal, Gun, Pilot, Player, Task, ahead
from rabble.engine.testing import assert_survives_save

RATE = 30


def degrees_between(one, other):
    cosine = (one * other).sum(-1) / np.linalg.norm(one, axis=-1) / np.linalg.norm(other, axis=-1)
    return np.degrees(np.arccos(cosine.clip(-1, 1)))


def longest(flags):
    return max((len(list(run)) for flag, run in itertools.groupby(flags) if flag), default=0) / RATE


def hit(world, ships):
    ships[Health.last_hit_tick] = world.tick - 1


def drones(space, poses, speed=5):
    """Targets that fly straight on."""
    return space.ships("player", poses, {Flight.cruise_speed: speed, Player.repair: 0})


@pytest.fixture(scope="module")
def runs(make_range):
    """Five bombers, each against a freighter that cannot bolt into its path."""
    space = make_range()
    bombers = space.ships(
        "normal_bomber", [(-50, 0, 0), (-45, 8, 180), (30, 25, 100), (0, -35, 0), (33, 0, 60)]
    )
    freighters = space.ships("blue_freighter", [(0, 0, heading) for heading in (0, 90, 200, 270, 140)])
    freighters[Flight.cruise_speed] = freighters[Flight.speed] = [0, 1.2, 0.4, 0, 0.5]
    places, angles, states, targets = space.film(
        24,
        (bombers, Position.xy),
        (bombers, Facing.angle),
        (bombers, BrainFSM.state),
        (freighters, Position.xy),
    )
    offsets = targets - places
    return SimpleNamespace(
        ids=bombers.ids.tolist(),
        shots=space.shots,
        offsets=offsets,
        distance=np.linalg.norm(offsets, axis=2),
        heading=np.degrees(np.unwrap(angles, axis=0)),
        states=states,
    )


def starts(states, name):
    """The ticks in which this state was entered."""
    return np.flatnonzero((states[1:] == name) & (states[:-1] != name))


def test_a_bomber_turns_in_at_its_limited_rate(runs):
    assert np.abs(np.diff(runs.heading, axis=0)).max() * RATE == pytest.approx(95, abs=0.01)
    assert degrees_between(ahead(np.radians(runs.heading[75])), runs.offsets[75])[:2].max() < 1


def test_a_bomber_fires_within_five_degrees_and_as_soon_as_it_can(runs):
    offs = [degrees_between(way, runs.offsets[tick, runs.ids.index(who)]) for tick, who, way in runs.shots]
    assert 2 < max(offs) <= 5.001
    off = degrees_between(ahead(np.radians(runs.heading)), runs.offsets)
    could = (off[:-1] < 5) & (runs.distance[:-1] < 36) & (runs.states[1:] == "run in")
    for place, bomber in enumerate(runs.ids):
        fired = [tick for tick, who, _ in runs.shots if who == bomber]
        assert fired[0] == could[:, place].argmax() and runs.distance[fired, place].max() <= 36


def test_a_bomber_turns_right_round_five_seconds_before_impact(runs):
    for place in range(5):
        distance, heading = runs.distance[:, place], runs.heading[:, place]
        first, *later = starts(runs.states[:, place], "break away")
        assert later
        for tick in (first, later[0]):
            closing = (distance[tick - 1] - distance[tick]) * RATE
            assert 4.7 < (distance[tick] - 1.1 - 2.8) / closing < 5.03
        done = starts(runs.states[:, place], "withdraw")[0]
        assert heading[done] - heading[first + 1] == pytest.approx(180, abs=3.2)
        assert distance.min() > 12


def test_a_bomber_returns_once_it_is_out_of_weapon_range(runs):
    for place in range(5):
        states, distance = runs.states[:, place], runs.distance[:, place]
        leaves, returns = starts(states, "withdraw")[0], starts(states, "run in")[1]
        assert 36 < distance[returns] < 37.2 and distance[leaves] < 35
        assert np.ptp(runs.heading[leaves:returns, place]) < 1e-3


def test_dogfighters_take_unclaimed_targets(make_range):
    space = make_range()
    raiders = space.ships("normal_raider", [(0, y, 0) for y in range(5)], together=True)
    foes = space.ships(
        "player", [(20, 0, 0), (60, 30, 0), (-90, 0, 0), (0, 200, 0), (300, 0, 0)], together=True
    )
    space.ships("blue_freighter", [(5, 0, 0)])
    space.app.step(10)
    assert sorted(raiders[Targeting.target].tolist()) == foes.ids.tolist()
    space.world.despawn(foes.ids[2:])
    space.app.step(10)
    assert sorted(np.unique(raiders[Targeting.target], return_counts=True)[1]) == [2, 3]


def gunnery(make_range, names, *overrides, seed=0):
    """Raiders that stand and shoot at drones that cross before them. Returns each kind's share of hits."""
    space = make_range(seed)
    poses = [(22, -18, 90), (24, 18, -90), (30, -18, 120), (14, 20, -70)] * 3
    still = {Flight.cruise_speed: 0, Flight.min_speed: 0, Pilot.patience: 1000}
    shares = []
    for name in names:
        raiders = space.ships(name, [(0, 0, 0)] * len(poses), still, *overrides)
        targets = drones(space, poses, speed=7)
        raiders[Gun.damage] = 1
        space.film(5)
        shares.append((160 - targets[Health.current]).sum() / len(space.shots))
        assert len(space.shots) > 60
        space.world.despawn([*raiders, *targets])
        space.app.step(40)
    return shares


def test_a_dogfighter_leads_its_shot(make_range):
    space = make_range()
    perfect = {Pilot.aim_error: 0, Flight.cruise_speed: 0, Flight.min_speed: 0}
    raiders = space.ships("hard_raider", [(0, 0, 0)] * 2, perfect)
    targets = drones(space, [(25, -10, 90), (25, 10, -90)], speed=8)
    raiders[Gun.damage] = 1
    angles, places, own = space.film(
        2.2, (raiders, Facing.angle), (targets, Position.xy), (raiders, Position.xy)
    )
    x, y = (places[40] - own[40]).T
    lead = math.asin(8 / 36)  # for a target that crosses at a right angle
    assert angles[40] - np.arctan2(y, x) == pytest.approx([lead, -lead], abs=0.02)
    assert (targets[Health.current] <= 160 - 2).all()


@pytest.mark.parametrize("seed", [0, 1])
def test_the_difficulty_orders_the_hit_rates(make_range, seed):
    easy, normal, hard = gunnery(make_range, [f"{name}_raider" for name in DIFFICULTIES], seed=seed)
    assert 0 < easy < normal - 0.05 and normal < hard - 0.2


def test_a_dogfighter_holds_range_when_behind_and_slows_to_turn_when_not(make_range):
    space = make_range()
    raiders = space.ships("hard_raider", [(-16, 0, 0), (-4, 1, 0), (-12, 9, -30), (6, 6, 0), (3, -8, 200)])
    targets = drones(space, [(0, 0, 0)] * 5, speed=6)
    speeds, places, theirs = space.film(
        12, (raiders, Flight.speed), (raiders, Position.xy), (targets, Position.xy)
    )
    assert speeds[22, 3:] == pytest.approx(8 * 0.55) and speeds[22, 0] > 8
    assert np.linalg.norm(theirs - places, axis=2)[-30:] == pytest.approx(9, abs=0.3)
    assert (raiders[BrainFSM.state] == "tail").all()


def duels(make_range, seed, *overrides):
    """For each of six duels: the longest that both crawl with neither behind, and whether one gets behind."""
    space = make_range(seed)
    red = space.ships("hard_raider", [(0, 0, 0)] * 6, *overrides)
    poses = [(30, 0, 180), (0, 10, 0), (0, 8, 180), (-10, 0, 180), (12, -12, 90), (25, 6, 180)]
    blue = space.ships("wingman", poses, *overrides)
    filmed = space.film(
        20, *((side, each) for each in (Position.xy, Facing.angle, Flight.speed) for side in (red, blue))
    )
    offsets, headings = filmed[1] - filmed[0], (ahead(filmed[2]), ahead(filmed[3]))
    off = [degrees_between(heading, offsets) for heading in headings]
    behind = (np.maximum(*off) < 45) | (np.minimum(*off) > 135)
    crawling = np.maximum(filmed[4], filmed[5]) < 6
    return np.array([longest(each) for each in (crawling & ~behind).T]), behind.any(axis=0)


@pytest.mark.parametrize("seed", [0, 1])
def test_two_dogfighters_do_not_stall_each_other(make_range, seed):
    stalled_for, got_behind = duels(make_range, seed)
    assert stalled_for.max() < 5 and got_behind.sum() >= 4


def test_with_endless_patience_they_would(make_range):
    stalled_for, got_behind = duels(make_range, 0, {Pilot.patience: 1000})
    assert stalled_for.min() > 15 and not got_behind.any()


def test_the_top_brain_swaps_when_the_goal_changes(make_range):
    space = make_range()
    world = space.world
    bomber = space.ships("normal_bomber", [(0, 0, 0)])
    freighter, fighter = space.ships("blue_freighter", [(120, 0, 0)]), drones(space, [(0, 60, 0)])

    def doing(ticks):
        space.app.step(ticks)
        return bomber[BrainFSM.state][0], bomber[Targeting.target][0], bomber[Gunnery.leads][0]

    bombing, fighting = ("run in", freighter.ids[0], False), ("intercept", fighter.ids[0], True)
    assert doing(12) == bombing
    hit(world, bomber)
    assert doing(7) == fighting and not bomber.having(Throttle)
    assert doing(110) == fighting and doing(10) == bombing
    bomber[Goal.orders] = Task.DOGFIGHT
    assert doing(7) == fighting
    world.despawn(fighter)
    assert doing(7) == bombing


def test_a_swap_in_mid_turn_or_mid_dash_leaves_no_controller_behind(make_range):
    space = make_range()
    ship = space.ships("normal_bomber", [(0, 0, 0)])
    space.ships("blue_freighter", [(30, 0, 0)])
    space.ships("wingman", [(10, 14, -90)])
    for state, orders in [("break away", Task.DOGFIGHT), ("extend", Task.BOMB)]:
        for _ in range(900):
            space.app.step()
            ship[Health.last_hit_tick] = -1000
            if ship[BrainFSM.state][0] == state and ship.having(Turn):
                break
        assert ship[BrainFSM.state][0] == state
        ship[Goal.orders], ship[Pilot.break_at] = orders, 0
        space.app.step(4)
        assert ship[Helm.pushed][0] == 0 and not ship.having(Turn)
        assert ship[Gunnery.leads][0] == (orders == Task.DOGFIGHT)


def test_a_freighter_flies_a_square_turning_every_five_seconds(make_range):
    space = make_range()
    ships = space.ships("blue_freighter", [(0, 0, 0), (0, 0, 130)])
    places, angles = space.film(27.1, (ships, Position.xy), (ships, Facing.angle))
    heading = np.degrees(np.unwrap(angles, axis=0))
    turning = np.diff(heading[:, 0]) > 1e-3
    assert np.diff(np.flatnonzero(turning[1:] & ~turning[:-1])).tolist() == [150] * 4
    assert np.diff(heading[210::150], axis=0) == pytest.approx(90, abs=0.01)
    assert places[810] == pytest.approx(places[210], abs=0.01)


@pytest.mark.parametrize("hit_at", [2, 6], ids=["on a side", "in mid-turn"])
def test_a_freighter_that_is_hit_bolts_straight_for_15_seconds_and_then_goes_on(make_range, hit_at):
    space = make_range()
    ships = space.ships("blue_freighter", [(0, 0, 20), (0, 0, 20)])
    space.film(hit_at)
    hit(space.world, ships.where([True, False]))
    speeds, angles = space.film(20, (ships, Flight.speed), (ships, Facing.angle))
    assert speeds[15:451, 0] == pytest.approx(2.4) and speeds[451, 0] < 2.39 and speeds[-1, 0] == 1.2
    assert np.ptp(angles[:451, 0]) == 0
    # It takes up the square just where the other was 15 seconds before.
    assert angles[450:, 0] == pytest.approx(angles[:151, 1], abs=1e-5) and np.ptp(angles[450:, 0]) > 0.5


def test_another_hit_starts_the_15_seconds_again(make_range):
    space = make_range()
    ship = space.ships("blue_freighter", [(0, 0, 0)])
    for _ in range(2):
        space.app.step(60)
        hit(space.world, ship)
    (states,) = space.film(16, (ship, BrainFSM.state))
    assert (states[1:] == "bolt").sum() == 450 and ship[Helm.pushed][0] == 0


def test_a_save_in_mid_break_with_a_freighter_bolting(make_range):
    space = make_range()
    bomber, freighter = (
        space.ships("normal_bomber", [(-30, 0, 0)]),
        space.ships("blue_freighter", [(0, 0, 0)]),
    )
    while not (bomber.having(Turn) and freighter[Helm.pushed][0]) and space.world.tick < 600:
        space.app.step()
    space.app.step(10)
    assert bomber.having(Turn) and freighter[Helm.pushed][0]
    assert_survives_save(space.app, dogfight.build, ticks=60)
