"""Units on a grid that is edited, and searches that must share a budget."""

import numpy as np
import pytest

from rabble.components import Destination, Position, Steering, SteerMode, Travel
from rabble.engine import App, Grid, RabbleError, load_map
from rabble.engine.testing import assert_survives_save
from rabble.systems.navigation import (
    MoveTo,
    connected_regions,
    corridors,
    find_path,
    move_to,
    navigation_plugin,
    plugin,
    shared_fields,
)
from rabble.systems.navigation.route_book import Routes
from rabble.systems.steering import steering_plugin

NORTH_DOOR, SOUTH_DOOR = ([(150, y) for y in range(top, top + 4)] for top in (30, 260))


def game(costs, places, radius=0.4, speed=10.0):
    app = App(Grid(costs))
    app.add_plugins(navigation_plugin, steering_plugin)
    units = app.world.spawn_batch(len(places), Steering(radius=radius, max_speed=speed))
    units[Position.xy] = places
    return app, units


def two_halls(*doors):
    costs = np.ones((300, 300))
    costs[:, 150] = np.inf
    for door in doors:
        costs[tuple(np.array(door).T[::-1])] = 1
    return costs


def squad(corner, side=4):
    return np.mgrid[:side, :side].reshape(2, -1).T * 1.2 + corner


def finish(app, units, seconds):
    for _ in range(app.world.ticks(seconds) // 5):
        app.step(5)
        if not (units[Destination.status] == Travel.MOVING).any():
            return units[Destination.status].tolist()
    pytest.fail(f"Some still travel after {seconds} s: {units[Position.xy][:3]}")


def budget(monkeypatch, work):
    monkeypatch.setattr(plugin, "BUDGET", work)
    monkeypatch.setattr(plugin, "BUDGET_PER_UNIT", 0)


def book(app):
    (only,) = app.world.resource(Routes).books.values()
    return only


@pytest.fixture
def searched(monkeypatch):
    """The row of each unit that has been given a whole new route."""
    rows, serve = [], corridors.serve_requests

    def counted(queue, first, *more):
        result = serve(queue, first, *more)
        served = queue[:, max(first, 0) : result[0]]
        rows.extend(served[corridors.ROW, served[corridors.NEED] != corridors.NEEDS_PIECE].tolist())
        return result

    monkeypatch.setattr(corridors, "serve_requests", counted)
    return rows


def test_a_door_that_shuts_turns_only_those_who_needed_it_and_at_once(searched):
    app, units = game(two_halls(NORTH_DOOR, SOUTH_DOOR), [(20, 60), (20, 280)])
    move_to(app.world, units, [(280, 60), (280, 280)])
    app.step(30)
    searched.clear()
    app.world.grid.set([(100, 150), (101, 150), (200, 52)], np.inf)  # one is near a route, but parts nothing
    app.step(30)
    assert searched == []
    app.world.grid.set(NORTH_DOOR, np.inf)
    app.step(2)
    assert searched == [units.rows[0]]
    assert units[Steering.target][0, 1] > units[Position.y][0] + 10
    assert finish(app, units, 60) == [Travel.ARRIVED] * 2


@pytest.mark.parametrize("places", [[(100, 60)], squad((100, 60))], ids=["alone", "group"])
def test_a_door_that_opens_draws_those_who_gain_by_it(places):
    app, units = game(two_halls(SOUTH_DOOR), places)
    app.send(MoveTo(units.ids, (200, 60)))
    app.step(30)
    app.world.grid.set(NORTH_DOOR, 1)
    assert set(finish(app, units, 22)) == {Travel.ARRIVED}  # by the south it would take 40 s


def test_dear_ground_laid_far_ahead_is_avoided():
    app, unit = game(two_halls(NORTH_DOOR, SOUTH_DOOR), [(20, 130)])
    move_to(app.world, unit, (280, 130))
    app.step(10)
    assert unit[Steering.target][0, 1] < unit[Position.y][0]
    app.world.grid.set(NORTH_DOOR, 500)
    app.step(2)
    assert unit[Steering.target][0, 1] > unit[Position.y][0]


def test_a_field_is_built_again_only_for_an_edit_in_its_corridor(monkeypatch):
    built, spread = [], shared_fields.Spread
    monkeypatch.setattr(shared_fields, "Spread", lambda *a, **k: built.append(spread(*a, **k)) or built[-1])
    app, units = game(two_halls(NORTH_DOOR, SOUTH_DOOR), squad((20, 60)))
    app.send(MoveTo(units.ids, (280, 60)))
    app.step(30)
    app.world.grid.set((100, 200), np.inf)
    app.step(90)
    assert len(built) == 1 and built[0].work < 300 * 300 / 3
    app.world.grid.set(NORTH_DOOR, np.inf)
    assert set(finish(app, units, 65)) == {Travel.ARRIVED}
    assert len(built) == 2


def test_the_blocked_go_on_when_a_way_opens_unless_told_to_hold():
    app, units = game(two_halls(), [(140, 40), (140, 50)])
    move_to(app.world, units, [(170, 40), (170, 50)])
    assert finish(app, units, 5) == [Travel.BLOCKED] * 2
    units[Steering.mode] = [SteerMode.IDLE, SteerMode.HOLD]
    app.world.grid.set((10, 10), 0.5)
    app.step()
    assert units[Destination.status].tolist() == [Travel.BLOCKED] * 2
    app.world.grid.set(NORTH_DOOR, 1)
    assert finish(app, units, 8) == [Travel.ARRIVED, Travel.BLOCKED]


def test_the_queue_serves_in_order_of_asking(monkeypatch, searched):
    budget(monkeypatch, 1500)
    app, units = game(two_halls(NORTH_DOOR), [(20, 5 * y + 100) for y in range(30)], speed=0.1)
    goals = np.array([(200 + 20 * (n % 5), 100 + 20 * (n // 5)) for n in range(30)])
    late = np.arange(30) < 15
    move_to(app.world, units.where(~late), goals[~late])
    app.step()
    assert 1 <= len(searched) <= 3
    move_to(app.world, units.where(late), goals[late])
    asked = np.zeros(30)
    for _ in range(60):
        app.step()
        asked += units[Destination.route_to] < 0
    assert asked[~late].max() <= asked[late].min() and asked.max() < 40


@pytest.mark.parametrize("places", [[(20, 280)], squad((20, 280))], ids=["search", "field"])
def test_long_work_is_sliced_and_steady_edits_do_not_starve_it(monkeypatch, places):
    budget(monkeypatch, 100 if len(places) == 1 else 5000)
    app, units = game(two_halls(NORTH_DOOR), places, speed=0.1)
    app.send(MoveTo(units.ids, (280, 280)))
    paid = []
    while (units[Destination.route_to] < 0).all():
        app.world.grid.set((149, 100 + app.world.tick), np.inf)
        app.step()
        paid.append(book(app).searching[-1] + book(app).building[-1])
        assert app.world.tick < 30
    assert len(paid) > 3 and 0 < np.diff(paid[:-1]).max() <= plugin.BUDGET + 3


def test_a_thousand_units_with_their_own_goals_have_routes_within_a_second(shared_data):
    grid = load_map(shared_data / "maps" / "Aurora.map").grid
    cells = np.argwhere(connected_regions(grid).T == 1) + 0.5
    starts, goals = np.random.default_rng(5).choice(cells, (2, 1000), replace=False)
    app, units = game(grid.costs, starts, speed=2)
    move_to(app.world, units, goals)
    app.step(29)
    assert ((units[Destination.route_to] >= 0) | (units[Steering.mode] == SteerMode.ARRIVE)).all()
    assert (np.linalg.norm(units[Position.xy] - starts, axis=1) > 0.05).all()


def test_a_chase_seldom_searches(searched):
    app, unit = game(two_halls(NORTH_DOOR), [(100, 100)], speed=4)
    for tick in range(600):
        move_to(app.world, unit, (200 + tick / 15, 100))
        app.step()
    assert 1 <= len(searched) <= 3


def test_old_routes_do_not_pile_up():
    app, units = game(two_halls(NORTH_DOOR), [(20, 100), (20, 200)])
    for tick in range(300):
        move_to(app.world, units, (280, 100 + tick % 2 * 180))
        app.step()
    assert len(app.world.resource(Routes).cells) <= 1024


def test_a_way_too_long_to_keep_whole_is_found_in_parts(searched):
    costs = np.ones((3, 9000))
    costs[:2, 20::40] = costs[1:, 40::40] = np.inf
    app, unit = game(costs, [(1, 1)], speed=300)
    move_to(app.world, unit, (8990, 1))
    assert finish(app, unit, 100) == [Travel.ARRIVED]
    assert len(searched) == 2


@pytest.mark.parametrize(("radius", "gap"), [(0.5, 1), (0.6, 2), (1, 2), (1.2, 3), (2, 4), (2.5, 5)])
@pytest.mark.parametrize("count", [1, 9])
def test_a_wide_body_takes_the_first_gap_that_it_fits(radius, gap, count):
    costs = np.ones((70, 60))
    costs[:, 30] = np.inf
    for wide in range(1, 6):
        costs[10 * wide : 11 * wide, 30] = 1
    app, units = game(costs, [(4 + 6 * (n % 3), 4 + 6 * (n // 3)) for n in range(count)], radius, speed=6)
    move_to(app.world, units, (52, 6))
    crossed = np.full(count, np.nan)
    while (units[Destination.status] == Travel.MOVING).any():
        app.step()
        x, y = units[Position.xy].T
        crossed = np.where(np.isnan(crossed) & (x > 30.5), y, crossed)
        assert app.world.tick < 1500
    assert (units[Destination.status] == Travel.ARRIVED).all()
    assert (crossed > 10 * gap).all() and np.median(crossed) < 11 * gap


def test_a_wide_body_arrives_beside_a_wall_and_is_blocked_by_a_narrow_door():
    app, units = game(two_halls(NORTH_DOOR), [(130, 60), (130, 30)], radius=2.5)
    move_to(app.world, units, [(149.7, 70), (170, 32)])
    assert finish(app, units, 10) == [Travel.ARRIVED, Travel.BLOCKED]
    assert units[Position.xy][0] == pytest.approx((147.5, 70), abs=0.05)


def test_a_body_with_no_room_where_it_stands_ends_blocked():
    costs = np.full((9, 30), np.inf)
    costs[4] = 1
    app, unit = game(costs, [(5, 4.5)], radius=1.5)
    move_to(app.world, unit, (25, 0))
    assert finish(app, unit, 10) == [Travel.BLOCKED]


@pytest.mark.parametrize("seed", range(6))
def test_wide_bodies_cross_random_ground(seed):
    rng = np.random.default_rng(seed)
    costs = np.kron(rng.choice([1, 1, 1, 2, np.inf], (20, 20)), np.ones((4, 4)))
    start, goal = rng.choice(np.argwhere(connected_regions(Grid(costs[::4, ::4])).T == 1), 2) * 4 + 2
    app, unit = game(costs, [start], radius=[0.7, 1, 1.3, 1.5, 1.8, 2][seed])
    move_to(app.world, unit, goal)
    assert finish(app, unit, 0.2 * find_path(Grid(costs), start, goal).cost + 1) == [Travel.ARRIVED]


def builders():
    """Groups, single units and wide ones on a large map, with walls that come and go after navigation."""

    def meddle(world, dt):
        rng, units = world.rng("meddle"), world.query(Steering)
        if world.tick % 7 == 3:
            world.grid.set([NORTH_DOOR, SOUTH_DOOR][rng.integers(2)], rng.choice([1, 1, 3, np.inf]))
        if world.tick % 20 == 0:
            goals = rng.uniform(0, 300, (len(units), 2))
            goals[:32] = np.repeat(goals[:2], 16, axis=0)
            move_to(world, units, goals)

    places = [*squad((20, 60)), *squad((250, 200)), *squad((130, 140), 3)]
    app, _ = game(two_halls(NORTH_DOOR, SOUTH_DOOR), places)
    app.world.spawn(Position(100, 100), Steering(radius=1))
    app.add_system(meddle)
    return app


@pytest.mark.parametrize("before", [2, 4, 23, 46])
def test_half_done_work_and_unheard_edits_survive_a_save(monkeypatch, before):
    budget(monkeypatch, 3000)
    app = builders()
    app.step(before)
    assert_survives_save(app, builders, 25)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("goals", np.full(32, 10**6)),
        ("origins", np.zeros(3, np.int64)),
        ("digests", None),
        ("corridors", {0: np.array([10**7], np.int32)}),
        ("building", (40, 0, 0)),
        ("searching", (1, 10**6, 0, 0)),
    ],
)
def test_a_save_whose_routes_do_not_fit_the_grid_is_refused(tmp_path, field, value):
    app = builders()
    app.step(2)
    setattr(next(iter(app.world.resource(Routes).books.values())), field, value)
    app.save(tmp_path / "spoilt")
    with pytest.raises(RabbleError, match=f"RouteBook.{field}"):
        builders().load(tmp_path / "spoilt")


def test_a_rewind_is_not_taken_for_an_edit_and_caches_change_nothing(monkeypatch):
    budget(monkeypatch, 6000)
    app, snapshots, sums, unfinished = builders(), [], [], set()
    for _ in range(50):
        snapshots.append(app.snapshot())
        app.step()
        sums.append(app.checksum())
        for each in app.world.resource(Routes).books.values():
            unfinished |= {"field"} if each.building[0] >= 0 else set()
            unfinished |= {"search"} if each.searching[0] else set()
    assert unfinished == {"field", "search"}
    for tick in np.random.default_rng(0).permutation(48).tolist():
        app.restore(snapshots[tick])
        app.step(3)
        assert app.checksum() == sums[tick + 2]


@pytest.mark.parametrize("change", ["rubble", "moved", "shrunk"])
def test_the_blocked_go_on_whatever_has_freed_them(change):
    app, unit = game(two_halls(NORTH_DOOR) if change == "shrunk" else two_halls(), [(140, 40)], radius=2.2)
    move_to(app.world, unit, (170, 40))
    assert finish(app, unit, 5) == [Travel.BLOCKED]
    if change == "rubble":
        app.world.grid.set([(x, y) for x in range(146, 155) for y in range(50, 58)], 3)
    elif change == "moved":
        unit[Position.xy] = (200, 100)
    else:
        unit[Steering.radius] = 1
    app.step(15)
    assert finish(app, unit, 12) == [Travel.ARRIVED]


def test_a_unit_with_no_ground_anywhere_ends_blocked():
    app, unit = game(np.full((9, 9), np.inf), [(4, 4)])
    move_to(app.world, unit, (8, 8))
    assert finish(app, unit, 3) == [Travel.BLOCKED]
    app.step(40)
    assert unit[Destination.status][0] == Travel.BLOCKED
