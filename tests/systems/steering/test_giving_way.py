"""Jams clear, pushing goes by mass, and enemies are walked round."""

import numpy as np
import pytest

from rabble.components import Destination, Faction, Position, Relations, Stance, Steering, SteerMode, Travel
from rabble.engine import App, Grid
from rabble.engine.testing import assert_survives_save
from rabble.systems.navigation import connected_regions, move_to, navigation_plugin
from rabble.systems.steering import steering_plugin


def jittered(places, seed):
    return places + np.random.default_rng(seed).uniform(-0.1, 0.1, np.shape(places))


def worst_overlap_until(crowd, done, seconds):
    worst = 0
    while not done():
        assert crowd.world.tick < 30 * seconds
        crowd.app.step(6)
        worst = max(worst, crowd.overlap())
    return worst


def enlist(crowd, names):
    for entity, name in zip(crowd.units, names, strict=True):
        crowd.world.add(entity, Faction(name))


def wall_with(*doors, deep=2):
    costs = np.ones((30, 60))
    costs[:, 30 : 30 + deep] = np.inf
    for top, wide in doors:
        costs[top : top + wide, 30 : 30 + deep] = 1
    return costs


@pytest.mark.parametrize(("seed", "radius"), [(0, 0.4), (1, 0.5), (2, 0.45)])
def test_a_crowd_files_through_a_door_one_body_wide(crowd_of, block, seed, radius):
    crowd = crowd_of(jittered(block(8, 10, 1.3, (18, 9)), seed), wall_with((15, 1)), radius=radius)
    move_to(crowd.world, crowd.units, (50, 15))
    assert worst_overlap_until(crowd, lambda: crowd.xy[:, 0].min() > 32, 80) < 0.25


@pytest.mark.parametrize(("wide", "deep", "side"), [(1, 2, 5), (2, 2, 7), (1, 12, 3), (1, 12, 1)])
def test_two_crowds_take_turns_at_a_door(crowd_of, block, wide, deep, side):
    west, count = block(side, side, 1.3, (15, 11)), side * side
    crowd = crowd_of(
        jittered(np.r_[west, np.add(west, (30, 0))], wide), wall_with((15, wide), deep=deep), radius=0.45
    )
    move_to(crowd.world, crowd.units, np.repeat([(54, 15), (6, 15)], count, axis=0))
    assert (
        worst_overlap_until(crowd, lambda: crowd.xy[:count, 0].min() > crowd.xy[count:, 0].max(), 80) < 0.25
    )


def test_streams_in_a_corridor_keep_to_their_right(crowd_of, block):
    west = block(15, 6, 1.3, (20, 0.75))
    crowd = crowd_of(jittered(np.r_[west, np.add(west, (25, 0))], 0), np.ones((8, 90)))
    move_to(crowd.world, crowd.units, np.repeat([(88, 4), (2, 4)], 90, axis=0))
    crowd.run(11)
    assert crowd.xy[:90, 1].mean() > 5 and crowd.xy[90:, 1].mean() < 3


@pytest.mark.parametrize("seed", range(6))
def test_in_a_warren_all_arrive_and_stand_apart(crowd_of, seed):
    rng = np.random.default_rng(seed)
    costs = np.where(rng.random((28, 28)) < 0.3, np.inf, 1)
    cells = np.argwhere(connected_regions(Grid(costs)).T == 1) + 0.5
    starts, goals = rng.choice(cells, (2, 30), replace=False)
    crowd = crowd_of(starts, costs, radius=rng.uniform(0.3, 0.5, 30))
    move_to(crowd.world, crowd.units, goals)
    crowd.seconds_to_arrive(200)
    crowd.run(5)
    assert (crowd.units[Destination.status] == Travel.ARRIVED).all()
    assert crowd.overlap() < 0.1 and crowd.wall_depth() < 0.05 and crowd.speeds.max() < 0.01


@pytest.mark.parametrize(
    ("seed", "walls", "count", "radius", "goals"),
    [
        (96, 0.25, 40, 0.4, 2),  # two idle units in line between walls
        (121, 0.3, 80, 0.4, 3),  # one that rocks on the spot
        (166, 0.3, 120, 0.4, 2),  # one between an idle friend and a corner
        (226, 0.3, 120, 0.4, 3),  # an arch of three
        (354, 0.25, 120, 0.5, 120),  # two that stand aside for each other
    ],
)
def test_in_rubble_no_knot_lasts(crowd_of, seed, walls, count, radius, goals):
    rng = np.random.default_rng(seed)
    costs = np.where(rng.random((36, 36)) < walls, np.inf, 1)
    cells = np.argwhere(connected_regions(Grid(costs)).T == 1)
    cells = cells[rng.permutation(len(cells))]
    crowd = crowd_of(cells[:count] + 0.5, costs, radius=radius)
    points = cells[count + np.arange(count) % goals] + (0.5 if seed % 2 else rng.random(2))
    move_to(crowd.world, crowd.units, points)
    crowd.seconds_to_arrive(400)
    crowd.run(10)
    assert (crowd.units[Destination.status] == Travel.ARRIVED).all()
    assert crowd.overlap() < 0.25 and crowd.speeds.max() < 0.01


@pytest.mark.parametrize(("radius", "wide"), [(1.5, 2), (1, 1)])
def test_a_friend_too_large_for_a_door_keeps_nobody_from_it(crowd_of, block, radius, wide):
    places = np.r_[[(26, 15)], block(6, 10, 1.3, (12, 9))]
    crowd = crowd_of(places, wall_with((14, wide)), radius=[radius] + [0.5] * 60)
    move_to(crowd.world, crowd.units, (50, 15))
    crowd.seconds_to_arrive(200)
    assert (crowd.units[Destination.status] == [Travel.BLOCKED] + [Travel.ARRIVED] * 60).all()


def test_a_unit_squeezes_past_friends_that_have_nowhere_to_go(crowd_of):
    crowd = crowd_of([(1.5, 0.5), *((x + 0.5, 0.5) for x in range(6, 10))], np.ones((1, 10)))
    move_to(crowd.world, crowd.units.where(crowd.xy[:, 0] < 2), (9.5, 0.5))
    assert crowd.seconds_to_arrive(20) > 8
    crowd.run(4)
    assert crowd.xy[0, 0] > 8.4 and crowd.overlap() < 0.1


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "march", [None, (-200, 0), (0, 200), (200, 0)], ids=["idle", "oncoming", "across", "slower"]
)
def test_a_large_unit_keeps_its_speed_through_friendly_infantry(crowd_of, block, seed, march):
    crowd = crowd_of(np.r_[[(0, 0)], jittered(block(20, 20, 1.2, (4, -12)), seed)], radius=[2] + [0.5] * 400)
    giant, infantry = crowd.world.batch(crowd.units.ids[:1]), crowd.world.batch(crowd.units.ids[1:])
    move_to(crowd.world, giant, (100, 0))
    if march:
        infantry[Steering.max_speed] = 1.5 if march[0] > 0 else 2
        move_to(crowd.world, infantry, crowd.xy[1:] + march)
    assert worst_overlap_until(crowd, lambda: crowd.xy[0, 0] > 24, 24 / (0.7 * 2)) < 0.35


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("marching", [False, True])
def test_it_does_so_through_infantry_half_as_fast(crowd_of, block, seed, marching):
    places = np.r_[[(0, 0)], jittered(block(20, 20, 1.0, (4, -10)), seed)]
    crowd = crowd_of(places, radius=[2] + [0.4] * 400, max_speed=[4] + [2] * 400)
    move_to(crowd.world, crowd.units if marching else crowd.world.batch(crowd.units.ids[:1]), (200, 0))
    assert worst_overlap_until(crowd, lambda: crowd.xy[0, 0] > 24, 24 / (0.7 * 4)) < 0.25


@pytest.mark.parametrize(("masses", "pusher"), [((20, 1), 0), ((1, 20), 1)])
def test_the_heavier_pushes_the_lighter_back(crowd_of, masses, pusher):
    crowd = crowd_of([(19, 0.5), (21, 0.5)], np.ones((1, 40)), mass=masses, mode=SteerMode.SEEK)
    crowd.set(target=[(40, 0.5), (0, 0.5)])
    crowd.run(3)
    assert (crowd.xy[:, 0].mean() - 20) * (1, -1)[pusher] > 3


def test_of_two_that_overlap_the_lighter_moves_more(crowd_of):
    crowd = crowd_of([(0, 0), (0.92, 0)], mass=[10, 1])
    crowd.run(2)
    assert crowd.xy[1, 0] - 0.92 > 3 * -crowd.xy[0, 0] > 0


@pytest.mark.parametrize("stance", list(Stance))
@pytest.mark.parametrize("radius", [0.5, 1.5])
def test_idle_enemies_are_walked_round_and_others_make_way(crowd_of, block, stance, radius):
    crowd = crowd_of(np.r_[[(-6, 2.2)], block(2, 5, 1.05)], radius=[radius] + [0.5] * 10)
    enlist(crowd, ["red"] + ["blue"] * 10)
    crowd.world.resource(Relations).set("red", "blue", stance)
    start = crowd.xy
    move_to(crowd.world, crowd.world.batch(crowd.units.ids[:1]), (8, 2.2))
    crowd.seconds_to_arrive(25)
    assert crowd.distances((8, 2.2))[0] <= 0.1
    assert (crowd.distances(start)[1:].max() == 0) == (stance == Stance.HOSTILE)


def test_a_heavy_crowd_does_not_shove_one_enemy_out_of_a_tunnel(crowd_of):
    crowd = crowd_of(
        [(20.5, 0.5), *((x + 0.5, 0.5) for x in range(10, 18))], np.ones((1, 40)), mass=[1] + [9] * 8
    )
    enlist(crowd, ["red"] + ["blue"] * 8)
    move_to(crowd.world, crowd.units, [(1, 0.5)] + [(39, 0.5)] * 8)
    crowd.run(25)
    assert crowd.xy[1:, 0].max() < crowd.xy[0, 0] < 22 and crowd.overlap() < 0.25


@pytest.mark.parametrize("radius", [0.75, 1, 3])
@pytest.mark.parametrize("walkers", [1, 12])
def test_units_sent_onto_a_large_one_that_holds_stop_beside_it(crowd_of, block, radius, walkers):
    crowd = crowd_of(np.r_[[(20, 1)], block(walkers, 1)], radius=[radius] + [0.5] * walkers)
    crowd.set(mode=[SteerMode.HOLD] + [SteerMode.IDLE] * walkers)
    move_to(crowd.world, crowd.world.batch(crowd.units.ids[1:]), (20, 1))
    crowd.seconds_to_arrive(25)
    assert crowd.distances((20, 1))[1:].min() < radius + 0.7


def guarded_door(count, guards, doors=((14, 2), (27, 2))):
    app = App(Grid(wall_with(*doors)))
    app.add_plugins(navigation_plugin, steering_plugin)
    for y in (14.5, 15.5):
        mode = SteerMode.HOLD if guards == "hold" else SteerMode.IDLE
        app.world.spawn(
            Position(30.5, y), Steering(mode=mode), Faction("red" if guards == "hold" else "blue")
        )
    units = app.world.spawn_batch(count, Steering(radius=0.4), Faction("red"))
    units[Position.xy] = (np.mgrid[:6, :6].reshape(2, -1).T * 1.2 + (18, 12))[:count]
    move_to(app.world, units, (42, 15))
    return app, units


@pytest.mark.parametrize("guards", ["hold", "enemies"])
@pytest.mark.parametrize("count", [1, 36])
def test_units_that_find_a_door_guarded_take_another(guards, count):
    app, units = guarded_door(count, guards)
    app.step(30 * (32 if count == 1 else 50))
    assert (units[Destination.status] == Travel.ARRIVED).all() and units[Position.x].min() > 32
    assert app.world.get(1, Position).xy == (30.5, 14.5)
    assert not app.world.grid.layers


def test_with_no_other_way_they_wait_until_the_guards_leave():
    app, units = guarded_door(4, "hold", doors=[(14, 2)])
    app.step(900)
    assert (units[Destination.status] == Travel.MOVING).all() and 26 < units[Position.x].max() < 30
    app.world.despawn([1, 2])
    app.step(400)
    assert (units[Destination.status] == Travel.ARRIVED).all()


@pytest.mark.parametrize("deep", [1, 10])
def test_enemies_that_meet_in_a_tunnel_take_another_way(crowd_of, deep):
    crowd = crowd_of([(26, 15.5), (34 + deep, 15.5)], wall_with((15, 1), (7, 3), deep=deep), radius=0.4)
    enlist(crowd, ["blue", "red"])
    move_to(crowd.world, crowd.units, [(50, 15.5), (20, 15.5)])
    assert worst_overlap_until(crowd, lambda: crowd.xy[0, 0] > 49 and crowd.xy[1, 0] < 21, 60) < 0.25


@pytest.mark.parametrize("seed", range(3))
def test_a_unit_gives_up_a_gap_between_holders_that_is_too_narrow(crowd_of, block, seed):
    noise = np.random.default_rng(seed).uniform(-0.04, 0.04, (46, 2))
    places = np.r_[block(1, 10, 2, (30, 1)), block(6, 6, 1.2, (10, 7))] + noise
    crowd = crowd_of(places, np.ones((20, 60)), radius=[0.5] * 10 + [0.4] * 36, mode=SteerMode.HOLD)
    move_to(crowd.world, crowd.world.batch(crowd.units.ids[10:]), (50, 10))
    crowd.seconds_to_arrive(90)
    assert crowd.xy[10:, 0].min() > 40


def test_a_detour_survives_a_save():
    app, units = guarded_door(20, "enemies")
    app.step(90)
    assert not units[Destination.detouring].any()
    while not units[Destination.detouring].any() and app.world.tick < 600:
        assert_survives_save(app, lambda: guarded_door(1, "hold")[0], 30)
    assert units[Destination.detouring].all()
    assert_survives_save(app, lambda: guarded_door(1, "hold")[0], 45)


@pytest.mark.parametrize("side", [3, 5])
def test_units_sent_into_a_block_that_holds_stop_beside_it(crowd_of, block, side):
    holders = block(side, side, 1.1, (20, 0))
    crowd = crowd_of(np.r_[holders, block(2, 3)], mode=[SteerMode.HOLD] * side**2 + [SteerMode.IDLE] * 6)
    move_to(crowd.world, crowd.world.batch(crowd.units.ids[-6:]), holders.mean(axis=0))
    crowd.seconds_to_arrive(45)
    assert crowd.distances(holders.mean(axis=0)).max() < 7


def test_a_group_packs_round_those_of_it_that_arrive_and_hold(crowd_of, block):
    crowd = crowd_of(block(6, 5))
    move_to(crowd.world, crowd.units, (25, 3))
    while (crowd.units[Destination.status] == Travel.MOVING).any():
        crowd.units.where(crowd.units[Destination.status] == Travel.ARRIVED)[Steering.mode] = SteerMode.HOLD
        crowd.app.step()
        assert crowd.world.tick < 30 * 30
    assert crowd.distances((25, 3)).max() < 8


@pytest.mark.parametrize(("seed", "columns"), [(0, 6), (1, 8), (2, 8), (3, 12)])
def test_a_crowd_sent_onto_an_idle_enemy_does_not_move_it_and_rests(crowd_of, block, seed, columns):
    crowd = crowd_of(np.r_[[(20, 3)], jittered(block(columns, 5), seed)])
    enlist(crowd, ["blue"] + ["red"] * 5 * columns)
    move_to(crowd.world, crowd.world.batch(crowd.units.ids[1:]), (20, 3))
    crowd.seconds_to_arrive(30)
    crowd.run(5)
    assert crowd.distances((20, 3))[0] < 0.01 and crowd.speeds.max() < 0.01
