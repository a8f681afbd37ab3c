import numpy as np
import pytest

from rabble.components import Destination, Facing, Position, Steering, SteerMode, Travel
from rabble.systems.navigation import MoveTo, move_to


def three_away(seed):
    angle = np.random.default_rng(seed).uniform(0, 2 * np.pi)
    return 3 * np.cos(angle), 3 * np.sin(angle)


def assert_still(crowd):
    xy, angles = crowd.xy, crowd.units[Facing.angle]
    for _ in range(30):
        crowd.app.step()
        assert crowd.speeds.max() == 0
    assert (crowd.xy == xy).all()
    assert (crowd.units[Facing.angle] == angles).all()


@pytest.mark.parametrize("tick", [0, 7, 100])  # which seeds the ways that they part in
@pytest.mark.parametrize("point", [(0, 0), (-812.25, 4000)])
def test_fifty_on_one_point_part(crowd_of, block, point, tick):
    crowd = crowd_of(block(10, 5))
    crowd.app.step(tick)
    crowd.units[Position.xy] = point
    crowd.run(5)
    assert crowd.overlap() < 0.05
    assert crowd.distances(point).max() < 7
    assert_still(crowd)


def test_a_heap_larger_than_any_search_parts(crowd_of):
    crowd = crowd_of(np.zeros((1500, 2)))
    crowd.run(25)
    assert crowd.overlap() < 0.15


@pytest.mark.parametrize("other", [(3, 0), (0, 3), (-1.8, 2.4), *map(three_away, range(4))])
def test_two_swap_places(crowd_of, other):
    crowd = crowd_of([(0, 0), other])
    move_to(crowd.world, crowd.units, [other, (0, 0)])
    for _ in range(90):
        crowd.app.step()
        assert crowd.overlap() < 0.05
    assert crowd.distances([other, (0, 0)]).max() <= 0.1


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("by_hand", [False, True])
def test_two_hundred_pack_round_a_point_and_stop(crowd_of, block, seed, by_hand):
    rng = np.random.default_rng(seed)
    goal = rng.uniform(-20, 50, 2)
    crowd = crowd_of(block(20, 10) + rng.uniform(-0.2, 0.2, (200, 2)))
    if by_hand:
        crowd.set(target=goal, mode=SteerMode.ARRIVE)
    else:
        crowd.app.send(MoveTo(crowd.units.ids, goal))
    while not (crowd.units[Destination.status] == Travel.ARRIVED).all():
        assert crowd.world.tick < 1500
        crowd.app.step(5)
    crowd.run(4.8)
    assert_still(crowd)
    assert crowd.distances(goal).max() < 11.5  # the tightest packing has a radius of 7.8
    assert np.hypot(*(crowd.xy.mean(axis=0) - goal)) < 3
    assert crowd.overlap() < 0.1


def test_thousands_come_to_a_stop(crowd_of, block):
    overlaps = []
    for y in (32, 33, 34):  # the deepest overlap is a matter of chance: 0.12 on average, and up to 0.16
        crowd = crowd_of(block(45, 45))
        crowd.app.send(MoveTo(crowd.units.ids, (90, y)))
        crowd.seconds_to_arrive(80)
        crowd.run(10)
        assert_still(crowd)
        overlaps.append(crowd.overlap())
    assert np.mean(overlaps) < 0.15 and max(overlaps) < 0.17


@pytest.mark.parametrize(("size", "goal"), [((30, 30), (29.5, 29.5)), ((2, 90), (89.5, 1.0))])
def test_a_group_stops_in_a_corner_or_a_dead_end(crowd_of, block, size, goal):
    places = block(30, 2, 1.0, (0.5, 0.5)) if size[0] == 2 else block(10, 10, 1.2, (1, 1))
    crowd = crowd_of(places, np.ones(size))
    crowd.app.send(MoveTo(crowd.units.ids, goal))
    crowd.seconds_to_arrive(90)
    crowd.run(5)
    assert_still(crowd)
    assert crowd.distances(goal).min() < 1


def test_touching_a_group_with_another_goal_is_not_arriving(crowd_of, block):
    crowd = crowd_of(np.r_[[(-20, 0)], block(5, 5, 1.2, (-2, -2))])
    crowd.app.send(MoveTo(crowd.units.ids[1:], (0, 0)))
    crowd.app.send(MoveTo(crowd.units.ids[:1], (1, 0)))
    crowd.seconds_to_arrive(20)
    assert crowd.distances((1, 0))[0] < 0.2


@pytest.mark.parametrize("seed", range(3))
def test_five_hundred_through_a_door(crowd_of, block, seed):
    costs = np.ones((50, 90))
    costs[:24, 40] = costs[26:, 40] = np.inf
    crowd = crowd_of(
        block(20, 25, 1.3, (10, 9)) + np.random.default_rng(seed).uniform(-0.1, 0.1, (500, 2)), costs
    )
    crowd.app.send(MoveTo(crowd.units.ids, (70, 25)))
    while crowd.xy[:, 0].min() < 41:
        assert crowd.world.tick < 400 * 30
        crowd.app.step(3)
        assert crowd.overlap() < 0.25


@pytest.mark.parametrize(("spacing", "y"), [(1.5, 6), (1.1, 4.4), (1.1, 5), (1.0, 4.2)])
@pytest.mark.parametrize("seed", range(3))
def test_idle_friends_make_way(crowd_of, block, spacing, y, seed):
    jitter = np.random.default_rng(seed).uniform(-0.5, 0.5, (100, 2)) * (spacing - 1) * (seed > 0)
    crowd = crowd_of(np.r_[[(-3, y)], block(10, 10, spacing) + jitter])
    start, length = crowd.xy, 9 * spacing + 6
    crowd.app.send(MoveTo(crowd.units.ids[:1], (length - 3, y)))
    assert crowd.seconds_to_arrive(30) < 1.5 * length / 2
    assert crowd.distances(start)[1:].max() < 2.5  # none is swept along


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("stun", [{"max_speed": 0}, {"mode": SteerMode.HOLD}])
def test_a_stunned_or_holding_unit_stays_put_in_a_moving_crowd(crowd_of, block, stun, seed):
    jitter = np.random.default_rng(seed).uniform(-0.05, 0.05, (84, 2))
    crowd = crowd_of(block(12, 7, 1.2) + jitter, mode=SteerMode.SEEK)
    crowd.set(target=crowd.xy + np.array([1000, 0]))
    crowd.run(1)
    assert crowd.speeds[59] > 1.9
    for name, value in stun.items():
        setattr(crowd.world.get(int(crowd.units.ids[59]), Steering), name, value)
    place = crowd.xy[59]
    for _ in range(450):
        crowd.app.step()
        assert crowd.speeds[59] == 0
        assert crowd.overlap() < 0.2
    assert (crowd.xy[59] == place).all()
    assert crowd.xy[:, 0].argmin() == 59  # all went round


@pytest.mark.parametrize(("holders", "y"), [(1, 0), (7, 3), (7, 2.5), (15, 7.2)])
def test_a_unit_goes_round_a_line_that_holds(crowd_of, block, holders, y):
    crowd = crowd_of(np.r_[[(-4, y)], block(1, holders, 1.0)], mode=SteerMode.HOLD)
    start = crowd.xy
    crowd.app.send(MoveTo(crowd.units.ids[:1], (4, y)))
    crowd.seconds_to_arrive(20)
    assert crowd.distances((4, y))[0] <= 0.1
    assert (crowd.xy[1:] == start[1:]).all()


def test_a_crowd_cannot_squeeze_through_a_line_that_holds(crowd_of, block):
    line = block(1, 12, 1.0, (20, 0.5))
    crowd = crowd_of(np.r_[line, block(15, 10, 1.1, (2, 1))], np.ones((12, 40)), target=(39, 6))
    crowd.set(mode=[SteerMode.HOLD] * 12 + [SteerMode.SEEK] * 150)
    crowd.run(30)
    assert 18.5 < crowd.xy[12:, 0].max() < 20


@pytest.mark.parametrize("offset", [0, 0.3])
def test_two_blocks_march_through_each_other(crowd_of, block, offset):
    places = np.r_[block(7, 14), block(7, 14, corner=(14.5, offset))]
    ways = np.repeat([(1, 0), (-1, 0)], 98, axis=0)
    crowd = crowd_of(places, target=places + 1000 * ways, mode=SteerMode.SEEK)
    for _ in range(300):
        crowd.app.step(3)
        assert crowd.overlap() < 0.15
    assert crowd.xy[:98, 0].min() > crowd.xy[98:, 0].max()


def test_facing_does_not_waver_in_a_crush(crowd_of):
    angles = np.arange(80) * 2 * np.pi / 80
    places = 18 * np.c_[np.cos(angles), np.sin(angles)]
    crowd = crowd_of(places)
    move_to(crowd.world, crowd.units, -places)
    facings = []
    for _ in range(750):
        crowd.app.step()
        facings.append(crowd.units[Facing.angle])
    turns = np.diff(np.unwrap(facings, axis=0), axis=0)
    turns[abs(turns) < np.radians(1)] = 0
    assert np.count_nonzero(turns[1:] * turns[:-1] < 0) < 80


def test_a_ring_crosses_its_centre(crowd_of):
    angles = np.arange(100) * np.pi / 50
    ring = 25 * np.c_[np.cos(angles), np.sin(angles)]
    crowd = crowd_of(ring)
    move_to(crowd.world, crowd.units, -ring)
    crowd.seconds_to_arrive(60)
    assert crowd.distances(-ring).max() < 3  # early arrivals are nudged by late ones


@pytest.mark.parametrize("sizes", [(0.3, 0.4, 0.5), (0.2, 0.2, 0.2, 1.0), (0.3,) * 30 + (3.0,)])
def test_mixed_sizes_pass_each_other(crowd_of, block, sizes):
    radii = np.random.default_rng(1).permutation(np.resize(sizes, 124))
    spacing = max(sizes) + min(sizes) + 0.8
    places = np.r_[block(2, 31, spacing), block(2, 31, spacing, (20, 0))]
    places[radii > 2, 0] += np.linspace(-8, 8, np.count_nonzero(radii > 2))
    crowd = crowd_of(places, radius=radii)
    crowd.run(3)
    crowd.app.send(MoveTo(crowd.units.ids[:62], (60, 15 * spacing)))
    crowd.app.send(MoveTo(crowd.units.ids[62:], (-40, 15 * spacing)))
    for _ in range(1000):
        crowd.app.step(3)
        assert crowd.overlap() < 0.4
    assert (crowd.units[Destination.status] == Travel.ARRIVED).all()
    assert crowd.overlap() < 0.15


def test_a_giant_parts_a_field_of_small_idlers(crowd_of, block):
    crowd = crowd_of(np.r_[[(-6, 10)], block(30, 30, 0.7)], radius=[3.0] + [0.2] * 900)
    crowd.app.send(MoveTo(crowd.units.ids[:1], (30, 10)))
    for _ in range(220):
        crowd.app.step(3)
        assert crowd.distances(crowd.xy[0])[1:].min() > 3.0
    assert crowd.distances((30, 10))[0] <= 0.1
