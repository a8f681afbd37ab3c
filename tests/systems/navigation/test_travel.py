import numpy as np
import pytest

from rabble.components import Destination, Position, Steering, SteerMode, Travel
from rabble.engine import App, Grid, InvalidValueError, NotFoundError, load_map
from rabble.systems.navigation import (
    MoveTo,
    Stop,
    connected_regions,
    find_path,
    move_to,
    navigation_plugin,
    plugin,
    shared_fields,
    stop,
)
from rabble.systems.steering import steering_plugin

SPEED = 2.0


def game(costs, places, radius=0.4, speed=SPEED):
    app = App(None if costs is None else Grid(costs))
    app.add_plugins(navigation_plugin, steering_plugin)
    units = app.world.spawn_batch(len(places), Position(), Steering(radius=radius, max_speed=speed))
    units[Position.xy] = places
    return app, units


def block(columns, rows, corner=(2, 2), spacing=1.2):
    return np.mgrid[:columns, :rows].reshape(2, -1).T * spacing + corner


def ridge(gap=slice(28, 34), shape=(40, 60)):
    costs = np.ones(shape)
    costs[:, shape[1] // 2] = np.inf
    costs[gap, shape[1] // 2] = 1
    return costs


def finish(app, units, seconds, stride=3):
    """Step until nobody travels. Returns where they were along the way."""
    trace = [units[Position.xy]]
    for _ in range(app.world.ticks(seconds) // stride + 1):
        app.step(stride)
        trace.append(units[Position.xy])
        if not (units[Destination.status] == Travel.MOVING).any():
            return np.array(trace)
    late = units.where(units[Destination.status] == Travel.MOVING)
    pytest.fail(f"{len(late)} still travel after {seconds:.0f} s, one at {late[Position.xy][0]}")


def walked(trace):
    return np.linalg.norm(np.diff(trace, axis=0), axis=2).sum(axis=0)


@pytest.fixture
def fields_built(monkeypatch):
    goals, spread = [], shared_fields.Spread

    def counted(terrain, goal, *more, **options):
        goals.append(goal)
        return spread(terrain, goal, *more, **options)

    monkeypatch.setattr(shared_fields, "Spread", counted)
    return goals


@pytest.mark.parametrize("costs", [None, np.ones((20, 30))], ids=["plane", "grid"])
@pytest.mark.parametrize("within", [0, 0.1, 3])
def test_a_unit_walks_straight_and_stops_within_reach(costs, within):
    app, unit = game(costs, [(2, 2)])
    app.send(MoveTo(unit.ids, (26, 9), within))
    trace = finish(app, unit, 14, stride=1)
    left = np.linalg.norm(trace[-1, 0] - (26, 9))
    assert within - 0.1 <= left <= max(within, 0.011)
    assert walked(trace)[0] == pytest.approx(25 - left, abs=0.01)
    assert (unit[Destination.status][0], unit[Steering.mode][0]) == (Travel.ARRIVED, SteerMode.IDLE)


def test_a_unit_seeks_round_a_wall_at_any_angle_then_arrives(fields_built):
    app, unit = game(ridge(), [(5, 20)])
    app.send(MoveTo(unit, (50, 22)))
    app.step()
    assert unit[Steering.mode][0] == SteerMode.SEEK
    app.step(500)
    assert unit[Steering.mode][0] == SteerMode.ARRIVE
    finish(app, unit, 30)
    taut = np.hypot(25, 8.4) + 1 + np.hypot(19, 6.4)
    assert app.world.tick / 30 * SPEED < 1.03 * taut < find_path(app.world.grid, (5, 20), (50, 22)).cost
    assert fields_built == []


def test_within_does_not_reach_through_a_wall():
    app, unit = game(ridge(), [(29, 20)])
    move_to(app.world, unit, (32, 20), within=5)
    assert finish(app, unit, 20)[-1, 0, 0] > 30


@pytest.mark.parametrize("seed", range(30))
def test_a_lone_unit_crosses_random_ground_in_about_the_cheapest_time(seed):
    rng = np.random.default_rng(seed)
    costs = np.kron(rng.choice([1, 1, 1 + seed % 3 * 2], (10, 10)), np.ones((4, 4)))
    costs[rng.random(costs.shape) < rng.choice([0.05, 0.2, 0.33])] = np.inf
    start, goal = rng.choice(np.argwhere(connected_regions(Grid(costs)).T == 1), 2) + 0.5
    speed = rng.choice([4, 12])
    app, unit = game(costs, [start], radius=rng.choice([0.2, 0.4, 0.5]), speed=speed)
    move_to(app.world, unit, goal)
    trace = finish(app, unit, 1.3 * find_path(Grid(costs), start, goal).cost / speed + 1)
    assert np.linalg.norm(trace[-1, 0] - goal) <= 0.11


@pytest.mark.parametrize("name", ["den520d", "16room_000"])
def test_units_cross_a_published_map_alone_and_as_a_group(shared_data, name):
    grid = load_map(shared_data / "maps" / f"{name}.map").grid
    cells = np.random.default_rng(0).choice(np.argwhere(connected_regions(grid).T == 1), 60) + 0.5
    starts, goals = cells[:30], cells[30:]
    goals[10:] = goals[10]
    app, units = game(grid.costs, starts, speed=10)
    move_to(app.world, units, goals, within=2)
    best = np.array([find_path(grid, *ends).cost for ends in zip(starts, goals, strict=True)])
    trace = finish(app, units, 1.3 * best.max() / 10)
    assert (units[Destination.status] == Travel.ARRIVED).all()
    assert (walked(trace) < 1.2 * best + 5).all()


@pytest.mark.parametrize("places", [[(4, 12)], block(4, 4, (3, 10))], ids=["alone", "group"])
def test_dear_ground_is_walked_round(places):
    costs = np.ones((30, 40))
    costs[5:22, 15:25] = 8
    app, units = game(costs, places)
    move_to(app.world, units, (36, 12))
    x, y = finish(app, units, 35).T
    assert not (
        (x > 16.5) & (x < 23.5) & (y > 6.5) & (y < 20.5)
    ).any()  # a jostled unit may tread on its edge


def test_a_crowd_shares_one_field_and_fills_the_width_of_a_pass(fields_built):
    app, units = game(ridge(slice(34, 48), (60, 80)), block(20, 20))
    app.send(MoveTo(units.ids, (70, 10)))
    trace = finish(app, units, 70)
    crossing = trace[(trace[:, :, 0] > 40.5).argmax(axis=0), np.arange(len(units)), 1]
    assert len(fields_built) == 1
    assert (units[Destination.status] == Travel.ARRIVED).all()
    assert crossing.min() > 34
    assert np.median(crossing) > 37


def test_a_formation_borrows_a_few_fields_and_each_reaches_its_own_place(fields_built):
    app, units = game(ridge(slice(40, 50), (60, 120)), block(8, 8))
    places = block(8, 8, (100, 6), spacing=2.5)
    move_to(app.world, units, places)
    trace = finish(app, units, 120)
    assert 1 <= len(fields_built) <= 4
    assert np.median(np.linalg.norm(trace[-1] - places, axis=1)) < 0.2


def test_chasers_get_round_a_corner_with_no_field(fields_built):
    costs = np.ones((200, 300))
    posts = block(10, 10, (20, 10), spacing=18).astype(int)
    for x, y in posts:
        costs[y - 3 : y + 3, x] = np.inf
    app, units = game(costs, posts - (3, 0))
    rng = np.random.default_rng(0)
    for _ in range(40):
        move_to(app.world, units, posts + rng.uniform((3, -1), (5, 1), posts.shape), within=1)
        app.step(6)
    assert (np.linalg.norm(units[Position.xy] - posts - (4, 0), axis=1) < 2).all()
    assert fields_built == []


def test_more_groups_than_fields_all_arrive(monkeypatch, fields_built):
    monkeypatch.setattr(shared_fields, "MAX_FIELD_BYTES", 2 * 60 * 80)
    app, units = game(ridge(slice(0, 8), (60, 80)), block(5, 10, (5, 30)))
    goals = np.repeat([(50, 55), (75, 55), (75, 40), (45, 40), (50, 25)], 10, axis=0)
    move_to(app.world, units, goals)
    app.step(30)
    assert len(fields_built) == 2
    assert np.linalg.norm(finish(app, units, 80)[-1] - goals, axis=1).max() < 7


def test_goals_that_all_change_each_tick_starve_nobody():
    app, units = game(ridge(slice(0, 10), (100, 160)), block(50, 50, (5, 30)))
    for tick in range(12):
        move_to(app.world, units, (150 + tick / 100, 80))
        app.step()
    assert (units[Steering.target][:, 1] < units[Position.y]).all()


@pytest.mark.parametrize(
    ("goal", "end"), [((45.5, 10.5), (29.6, 10.5)), ((30.5, 7.25), (29.6, 7.25)), ((-50, 3.5), (0.4, 3.5))]
)
def test_an_unreachable_goal_leads_to_the_nearest_place_then_blocks(goal, end):
    app, unit = game(ridge(slice(0)), [(5, 20)])
    app.send(MoveTo(unit.ids, goal))
    assert finish(app, unit, 20)[-1, 0] == pytest.approx(end, abs=0.02)
    assert (unit[Destination.status][0], unit[Steering.mode][0]) == (Travel.BLOCKED, SteerMode.IDLE)


def test_a_wall_within_reach_counts_as_reached():
    app, unit = game(ridge(slice(0)), [(5, 20)])
    app.send(MoveTo(unit.ids, (30.5, 20), within=2))
    finish(app, unit, 20)
    assert unit[Destination.status][0] == Travel.ARRIVED


@pytest.mark.parametrize("goal", [(50, 20), (-9, 99)], ids=["at a wall", "in a corner"])
def test_a_blocked_crowd_comes_to_rest(goal):
    app, units = game(ridge(slice(0)), block(15, 15))
    app.send(MoveTo(units.ids, goal))
    finish(app, units, 40)
    app.step(150)
    assert (units[Destination.status] == Travel.BLOCKED).all()
    assert np.linalg.norm(units[Steering.velocity], axis=1).max() < 0.01
    assert np.linalg.norm(units[Position.xy] - np.clip(goal, 0, (30, 40)), axis=1).mean() < 12


def test_a_unit_settles_beside_one_that_holds_its_goal():
    app, unit = game(None, [(0, 0)])
    app.world.spawn(Position(5, 0), Steering(radius=0.4, mode=SteerMode.HOLD))
    move_to(app.world, unit, (5, 0))
    assert np.linalg.norm(finish(app, unit, 10)[-1, 0] - (5, 0)) < 1.01


@pytest.mark.parametrize("places", [[(5, 25)], block(5, 5, (3, 22))], ids=["alone", "group"])
def test_units_find_another_way_after_an_edit(places):
    app, units = game(ridge(), places)
    app.send(MoveTo(units.ids, (50, 25)))
    app.step(150)
    app.world.grid.set([(30, y) for y in range(28, 34)], np.inf)
    app.world.grid.set([(30, y) for y in range(2, 6)], 1)
    assert np.linalg.norm(finish(app, units, 45)[-1] - (50, 25), axis=1).max() < 7
    assert (units[Destination.status] == Travel.ARRIVED).all()


@pytest.mark.parametrize("place", [(30.5, 5), (-3, 70)])
def test_a_unit_that_starts_in_a_wall_or_is_carried_off_still_arrives(place):
    app, unit = game(ridge(), [place])
    move_to(app.world, unit, (50, 5))
    app.step(30)
    unit[Position.xy] = (28, 2)
    assert finish(app, unit, 40)[-1, 0] == pytest.approx((50, 5), abs=0.1)


def test_stop_ends_the_journey_and_leaves_steering_to_the_brain():
    app, units = game(ridge(), [(5, 5), (5, 10), (5, 15)])
    first, second, _ = units
    app.send(MoveTo(units.ids, (50, 5)))
    app.step(30)
    app.send(Stop(first))
    holder = app.world.batch(second)
    stop(app.world, holder)
    holder[Steering.mode] = SteerMode.HOLD
    stop(app.world, holder)
    before = units[Position.xy]
    app.step(30)
    assert units[Destination.status].tolist() == [Travel.IDLE, Travel.IDLE, Travel.MOVING]
    assert units[Steering.mode].tolist() == [SteerMode.IDLE, SteerMode.HOLD, SteerMode.SEEK]
    assert (units[Position.xy] != before).any(axis=1).tolist() == [False, False, True]


def test_commands_pass_over_the_dead_and_the_immobile():
    app, units = game(None, [(0, 0), (3, 0)])
    tower = app.world.spawn(Position(9, 9))
    app.send(Stop([*units, tower]))
    app.send(MoveTo([*units, tower, 999], np.array([5, 5])))
    app.send(MoveTo([], (1, 1)))
    app.world.despawn(units.ids[0])
    app.step()
    assert units.alive()[Destination.goal].tolist() == [[5, 5]]


@pytest.mark.parametrize(
    ("goal", "within"), [((np.nan, 0), 1), ((1e9, 0), 1), (5, 1), ((1, 2, 3), 1), ("ab", 1), ((1, 1), -1)]
)
def test_a_bad_order_is_refused_at_once_and_changes_nothing(goal, within):
    app, units = game(None, [(0, 0), (3, 0)])
    before = app.checksum()
    with pytest.raises(InvalidValueError, match=r"MoveTo\.(point|within)"):
        MoveTo(units.ids, goal, within)
    with pytest.raises(InvalidValueError, match="expected"):
        move_to(app.world, units, goal, within)
    assert app.checksum() == before


def test_the_functions_need_a_batch_of_units_that_steer():
    app, units = game(None, [(0, 0)])
    tower = app.world.spawn(Position(9, 9))
    with pytest.raises(NotFoundError, match=f"entity {tower} has no Steering"):
        move_to(app.world, app.world.query(Position), (1, 1))
    with pytest.raises(TypeError, match=r"world\.batch\(ids\)"):
        stop(app.world, units.ids)


def test_neither_caches_nor_rows_change_a_result(monkeypatch):
    def play(forgetful):
        rng = np.random.default_rng(1)
        costs = np.kron(rng.choice([1, 1, 1, 3, np.inf], (20, 30)), np.ones((3, 3)))
        cells = np.argwhere(connected_regions(Grid(costs)).T == 1) + 0.5
        app, units = game(costs, rng.choice(cells, 1500, replace=False), speed=5)
        world, sums = app.world, []
        world.despawn(units.ids[::9])
        units = units.alive()
        for tick in range(150):
            some = units.where(rng.random(len(units)) < (0.9 if tick % 50 == 0 else 0.02))
            shared = rng.choice(cells, 5)[some.ids % 5]
            move_to(world, some, np.where(some.ids[:, None] % 4, shared, rng.uniform(-5, 95, (len(some), 2))))
            if tick % 40 == 39:
                world.grid.set(rng.choice(cells, 30), np.inf)
            if forgetful and tick % 3 == 0:
                world.grid._derived.clear()
                world.grid._behind.clear()
            if tick == 20:
                for _ in range(40 if forgetful else 1):  # many small batches compact the rows at another time
                    world.despawn(world.spawn_batch(50 if forgetful else 2000, Position()))
            app.step()
            sums.append(app.checksum())
        return sums

    monkeypatch.setattr(plugin, "BUDGET", 0)
    expected = play(forgetful=False)
    assert play(forgetful=True) == expected
