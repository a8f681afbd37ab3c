"""Units on navmeshes and waypoint graphs, sent with MoveTo."""

import math
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import shapely

from rabble.components import Carver, Crossing, Destination, Facing, Position, Steering, SteerMode, Travel
from rabble.components.ways import WayRoute
from rabble.engine import App, Grid, History, InvalidValueError, NotFoundError, RabbleError
from rabble.engine.testing import assert_survives_save
from rabble.systems import default_plugins
from rabble.systems.navigation import (
    LinkCrossed,
    LinkEntered,
    Movement,
    MoveTo,
    Stop,
    WaypointGraph,
    add_movements,
    close_way,
    current_way,
    move_to,
    open_way,
    way_ahead,
)
from rabble.systems.navigation.following import paths, ways
from rabble.systems.navigation.following.state import FollowedWays
from rabble.systems.navigation.mesh import Link, NavMesh, Volume
from tests.systems.navigation.followers import all_are, block, box, crowd, game, travel, two_rooms, walked

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture
def searches(monkeypatch):
    """The entity of each search that is begun."""
    begun, request = [], paths._request
    monkeypatch.setattr(paths, "_request", lambda u, row: begun.append(int(u.ids[row])) or request(u, row))
    return begun


@pytest.mark.parametrize("kind", ["mesh", "bare mesh", "corners"])
@pytest.mark.parametrize("radius", [0.3, 0.5])
def test_a_lone_unit_walks_nearly_the_shortest_path_even_through_gaps_its_own_width(kind, radius):
    rng = np.random.default_rng(int(radius * 10))
    grid = Grid(np.where(rng.random((24, 24)) < 0.22, np.inf, 1.0))
    way = WaypointGraph.from_corners(grid, radius) if kind == "corners" else NavMesh.from_grid(grid, radius)
    app, cells = game(way, None if kind == "bare mesh" else grid), rng.permutation(np.argwhere(~grid.walls.T))
    unit = crowd(app, [cells[0] + 0.5], speed=6, radius=radius)
    for goal in cells[1:7] + 0.5:
        best = way.find_path(unit[Position.xy][0], goal)
        app.send(MoveTo(unit.ids, goal))
        places = travel(app, unit, int(best.cost * 5 * 1.3) + 40)
        assert all_are(unit, Travel.ARRIVED if best.status == "complete" else Travel.BLOCKED)
        assert walked(places)[0] <= 1.12 * best.cost + 0.5
        assert places[-1, 0] == pytest.approx(best.points[-1], abs=0.11)


def test_a_walk_along_the_line_of_a_wall_grazes_its_corner():
    costs = np.ones((6, 4))
    costs[2, 2] = costs[3, 0] = np.inf
    app = game(NavMesh.from_grid(Grid(costs), 0.5))
    for x in (1.49995, 1.5, 1.50005):
        unit = crowd(app, [(x, 5)], speed=10, radius=0.5)
        app.send(MoveTo(unit.ids, (3.5, 0.5)))
        assert walked(travel(app, unit, 40))[0] < 6
        app.world.despawn(unit)


def test_a_crowd_rounds_corners_stays_on_its_mesh_and_comes_to_rest(searches):
    walls = [[(18, -1), (20, -1), (24, 22), (22, 22)], box(32, 8, 33, 31)]
    mesh = NavMesh.from_polygons([box(0, 0, 60, 30)], walls, 0.4)
    app = game(mesh)
    units = crowd(app, block(1, 1, 15, 20))
    app.send(MoveTo(units.ids, (48, 18)))
    places = travel(app, units, 1500)
    floor = shapely.union_all([shapely.Polygon(cell) for cell in mesh.cells]).buffer(1e-4)
    assert shapely.intersects_xy(floor, places[::5].reshape(-1, 2)).all()
    assert all_are(units, Travel.ARRIVED) and places[-1, :, 0].min() > 33
    assert len(searches) < 60
    app.step(150)
    assert np.abs(units[Steering.velocity]).max() < 0.01


def test_no_crush_gets_a_unit_out_of_a_pen_and_all_end_blocked():
    pen = [(0, 0), (20, 3), (23, 18), (2, 21)]
    app = game(NavMesh.from_polygons([pen, box(24, 0, 30, 20)], radius=0.4))
    units = crowd(app, block(4, 4, 14, 14))
    app.send(MoveTo(units.ids, (27, 10)))
    places = travel(app, units, 900)
    assert all_are(units, Travel.BLOCKED)
    assert shapely.intersects_xy(shapely.Polygon(pen).buffer(-0.399), places.reshape(-1, 2)).all()


def test_a_unit_keeps_out_of_mud_that_is_not_worth_crossing():
    app = game(NavMesh.from_polygons([box(0, 0, 30, 20)], radius=0.4))
    mud, unit = app.world.spawn(Position(15, 10), Carver((10, 10), cost=5)), crowd(app, [(2, 10)])
    app.send(MoveTo(unit.ids, (28, 10)))
    places = travel(app, unit, 300)[:, 0]
    assert not shapely.intersects_xy(shapely.box(10.3, 5.3, 19.7, 14.7), places).any()
    app.send(MoveTo(unit.ids, (2, 10)))
    app.step(3)
    app.world.get(mud, Carver).cost = 0.5
    assert walked(travel(app, unit, 300))[0] < 26.2


@pytest.mark.parametrize("to", [(10, 18), (30, 2), (20.5, 15), (-6, 5)])
def test_a_unit_that_is_put_elsewhere_finds_its_way_again(to):
    app = game(NavMesh.from_grid(two_rooms(4), 0.4))
    unit = crowd(app, [(2, 18)])
    app.send(MoveTo(unit.ids, (25, 18)))
    app.step(170)
    unit[Position.xy] = to
    places = travel(app, unit, 450)
    assert all_are(unit, Travel.ARRIVED) and np.abs(np.diff(places[1:], axis=0)).max() < 0.9


def test_a_carver_turns_only_the_units_that_it_affects_and_they_take_it_again_when_it_goes(searches):
    app = game(NavMesh.from_grid(two_rooms(2, 16), 0.4))
    units = north, south = crowd(app, [(2, 6), (2, 14)], speed=2)
    move_to(app.world, units, [(38, 6), (38, 14)])
    app.step(20)
    door = app.world.spawn(Position(20.5, 3), Facing(math.pi / 2), Carver((2, 1)))
    app.step(20)
    assert searches == [north, south, north] and way_ahead(app.world, north)[:, 1].max() > 16
    assert not current_way(app.world, "way").contains((20.5, 2.6))
    app.world.despawn(door)
    app.step(20)
    assert searches[3:] == [north] and way_ahead(app.world, north)[:, 1].min() < 4


def test_a_carver_throws_out_what_stands_there_and_is_cut_again_only_once_it_has_moved():
    app = game(NavMesh.from_polygons([box(0, 0, 20, 20)], radius=0.4))
    unit = crowd(app, [(11, 10)])
    app.step()
    house = app.world.spawn(Position(10, 10), Carver((6, 6)))
    app.step()
    assert unit[Position.xy][0] == pytest.approx((13.4, 10), abs=0.01)
    mesh = current_way(app.world, "way")
    for x, same in [(10.2, True), (10.4, False)]:
        app.world.get(house, Position).x = x
        app.step()
        assert (current_way(app.world, "way") is mesh) == same


@pytest.mark.parametrize("kind", ["mesh", "corners", "roads"])
def test_blocked_units_go_on_when_the_way_opens_unless_they_were_stopped_or_hold(kind):
    grid = two_rooms(9)
    way = {
        "mesh": lambda: NavMesh.from_grid(grid, 0.4),
        "corners": lambda: WaypointGraph.from_corners(grid, 0.4),
        "roads": lambda: WaypointGraph(
            [(3, 10), (15, 10), (35, 10)], [(0, 1), (1, 2)], grid=grid, radius=0.4
        ),
    }[kind]()
    app = game(way, grid)
    units = crowd(app, block(2, 9, 2, 3))
    app.send(MoveTo(units.ids, (35, 10)))
    app.step(10)
    door = app.world.spawn(Position(20.5, 10), Carver((1, 2)))
    app.world.grid.set([(20, 9), (20, 10)], np.inf)
    travel(app, units, 400)
    assert all_are(units, Travel.BLOCKED)
    stopped, holding = units.ids[np.argsort(units[Position.x])[:2]]
    app.send(Stop([stopped]))
    app.world.get(holding, Steering).mode = SteerMode.HOLD
    app.world.despawn(door)
    app.world.grid.set([(20, 9), (20, 10)], 1)
    app.step(20)
    travel(app, units, 400)
    left = {
        each: app.world.get(each, Destination).status
        for each in units
        if app.world.get(each, Position).x < 21
    }
    assert left == {stopped: Travel.IDLE, holding: Travel.BLOCKED}


def test_a_chase_searches_seldom_and_not_at_all_in_sight(searches):
    app = game(NavMesh.from_grid(two_rooms(1), 0.4))
    unit, seen_at = crowd(app, [(2, 18)], speed=6), None
    for tick in range(330):
        goal = (30 + 4 * math.sin(tick / 40), 15 + 2 * math.cos(tick / 40))
        move_to(app.world, unit, goal, within=1)
        app.step()
        if seen_at is None and unit[Position.x][0] > 23:
            seen_at = len(searches)
    assert math.dist(unit[Position.xy][0], goal) < 1.3 and len(searches) == seen_at <= 8


def test_chasing_what_cannot_be_reached_does_not_search_every_tick(searches):
    app = game(NavMesh.from_grid(two_rooms(), 0.4))
    unit = crowd(app, [(19, 10)])
    for tick in range(150):
        move_to(app.world, unit, (30, 10 + tick / 1000))
        app.step()
    assert 1 < len(searches) <= 11


def maze_game():
    grid = Grid(np.where(np.random.default_rng(5).random((40, 40)) < 0.12, np.inf, 1.0))
    return game(NavMesh.from_grid(grid, 0.3), grid, corners=WaypointGraph.from_corners(grid, 0.3))


@pytest.mark.parametrize("movement", ["way", "corners"])
def test_searches_wait_their_turn_are_sliced_and_survive_a_save(movement, monkeypatch, searches):
    monkeypatch.setattr(paths, "BUDGET", 60)
    monkeypatch.setattr(paths, "_SPARE_POINTS", 8)
    monkeypatch.setattr(ways, "SLICE", 20)
    app = maze_game()
    cells = np.argwhere(~app.world.grid.walls.T) + 0.5
    units = crowd(app, cells[:40:4], speed=9, radius=0.3)
    units[Steering.movement] = movement
    move_to(app.world, units.where(units.ids > 5), cells[-30::6])
    app.step()
    move_to(app.world, units.where(units.ids <= 5), cells[-70:-40:6])
    state = app.world.resource(FollowedWays).by_movement[movement]
    while not (state.search and state.search.slices > 2):
        app.step()
    assert searches == [6]

    def play(each):
        if each.world.tick % 12 == 0:
            each.world.spawn(Position(*cells[500 + each.world.tick]), Carver())
            each.world.grid.set(cells[500 + each.world.tick], np.inf)

    assert_survives_save(app, maze_game, 25, play=play)
    travel(app, units, 900)
    assert list(dict.fromkeys(searches)) == [6, 7, 8, 9, 10, 1, 2, 3, 4, 5]
    assert all_are(units, Travel.ARRIVED)


def test_the_pool_holds_little_more_than_the_paths_in_use(monkeypatch):
    monkeypatch.setattr(paths, "_SPARE_POINTS", 20)
    app = game(NavMesh.from_grid(two_rooms(9), 0.4))
    steady, fickle = crowd(app, [(2, 2)], speed=1), crowd(app, [(2, 18)], speed=0.01)
    app.send(MoveTo(steady.ids, (22, 2)))
    app.step()
    corners = way_ahead(app.world, steady.ids[0])[1:]
    for tick in range(60):
        app.send(MoveTo(fickle.ids, (22, 18 - 17 * (tick % 2))))
        app.step()
    assert len(app.world.resource(FollowedWays).by_movement["way"].points) < 60
    assert np.array_equal(way_ahead(app.world, steady.ids[0])[1:], corners)


def test_a_unit_changes_its_movement_in_mid_journey():
    grid = two_rooms(1, 17)
    roads = WaypointGraph([(2, 18), (38, 18)], [(0, 1)], grid=grid, radius=0.4)
    app = game(NavMesh.from_grid(grid, 0.4), grid, roads=roads)
    unit = crowd(app, [(2, 4)])
    app.send(MoveTo(unit.ids, (38, 4)))
    for movement, ticks, low in [("way", 30, False), ("roads", 130, True), ("", 40, True), ("way", 20, True)]:
        unit[Steering.movement] = movement
        app.step(ticks)
        assert (unit[Position.y][0] > 10) == low and app.world.has(unit.ids[0], WayRoute) == bool(movement)
    unit[Steering.movement] = ""
    travel(app, unit, 400)
    assert all_are(unit, Travel.ARRIVED)


JUMP, LIFT = Link((18, 10), (23, 10)), Link((18, 10), (38, 2), "lift", cost=4, both_ways=False)


def linked_game():
    return game(NavMesh.from_grid(two_rooms(), 0.4).changed(links=[JUMP, LIFT]), two_rooms())


def test_a_crowd_is_carried_through_a_wall_by_links_that_overlap():
    app, entered, crossed = linked_game(), [], []
    units = crowd(app, block(4, 7, 6, 6))
    far = units.ids % 2 == 0
    move_to(app.world, units, np.where(far[:, None], (36, 4), (26, 14)))

    def watch():
        entered.extend(app.world.events(LinkEntered))
        crossed.extend(app.world.events(LinkCrossed))

    travel(app, units, 900, watch)
    assert all_are(units, Travel.ARRIVED) and units[Position.x].min() > 21
    links = [LIFT if each else JUMP for each in far]
    expected = [(entity, link.kind, link.start, link.end) for entity, link in zip(units, links, strict=True)]
    for events in (entered, crossed):
        assert sorted((each.entity, each.kind, each.start, each.end) for each in events) == expected


def test_the_game_holds_a_unit_on_a_link_sets_its_pace_and_may_save_there():
    app = linked_game()
    unit = crowd(app, [(18, 10)])
    app.send(MoveTo(unit.ids, (30, 10)))
    app.step()
    unit[Crossing.held], unit[Crossing.speed] = True, 1.5
    app.step(20)
    assert unit[Position.xy].tolist() == [[18, 10]]
    unit[Crossing.held] = False
    app.step(50)
    assert unit[Position.xy][0] == pytest.approx((20.5, 10))
    app.send(Stop(unit.ids))
    assert_survives_save(app, linked_game, 55)
    assert unit[Position.xy][0] == pytest.approx((23, 10)) and not app.world.query(Crossing)


def test_a_closed_link_is_not_taken_and_a_rewind_opens_it_again():
    app = linked_game()
    unit = crowd(app, [(10, 10)])
    app.send(MoveTo(unit.ids, (25, 10)))
    app.step(10)
    before = app.snapshot()
    app.step(110)
    undisturbed = app.checksum()
    app.restore(before)
    for link in (JUMP, LIFT):
        close_way(app.world, "way", link)
    assert_survives_save(app, linked_game, 90)
    assert all_are(unit, Travel.BLOCKED)
    open_way(app.world, "way", LIFT)
    app.step()
    assert travel(app, unit, 500)[:, 0, 0].max() == 38 and all_are(unit, Travel.ARRIVED)
    app.restore(before)
    app.step(110)
    assert app.checksum() == undisturbed


RING = box(0, 0, 30, 20)


def ring_game(one_way=True):
    return game(WaypointGraph(RING, [(0, 1), (1, 2), (2, 3), (3, 0)], one_way=one_way))


def test_a_unit_turned_round_on_a_one_way_street_goes_round_the_block():
    app = ring_game()
    unit = crowd(app, [(0, 0)], speed=8)
    app.send(MoveTo(unit.ids, (30, 10)))
    app.step(45)
    app.send(MoveTo(unit.ids, (5, 0)))
    places = travel(app, unit, 450)[:, 0]
    assert all_are(unit, Travel.ARRIVED) and walked(places[:, None])[0] == pytest.approx(93, abs=3)
    assert shapely.distance(shapely.LinearRing(RING), shapely.points(places)).max() < 0.7


def test_columns_pass_each_other_on_a_road_and_keep_near_it():
    app = ring_game(one_way=False)
    units = crowd(app, np.vstack([block(1, 0, 10, 2), block(30, 5, 2, 10)]))
    move_to(app.world, units, np.repeat([(30, 18), (1, 0)], 20, axis=0))
    places = travel(app, units, 900)
    assert all_are(units, Travel.ARRIVED)
    assert shapely.distance(shapely.LinearRing(RING), shapely.points(places.reshape(-1, 2))).max() < 4


def test_a_closed_edge_turns_back_only_those_that_would_use_it(searches):
    app = ring_game(one_way=False)
    units = turned, _ = crowd(app, [(4, 0), (4, 20)], speed=8)
    move_to(app.world, units, [(30, 5), (30, 15)])
    app.step(10)
    close_way(app.world, "way", (1, 0))
    assert_survives_save(app, lambda: ring_game(one_way=False), 5)
    places = travel(app, units, 450)
    assert all_are(units, Travel.ARRIVED) and places[:, 0, 1].max() > 19
    assert set(searches[2:]) == {turned}


def test_a_wall_on_a_node_closes_it_and_one_on_a_street_is_walked_round():
    grid = Grid(np.ones((25, 35)))
    app = game(
        WaypointGraph(np.add(RING, 2.5), [(0, 1), (1, 2), (2, 3), (3, 0)], grid=grid, radius=0.4), grid
    )
    unit, history = crowd(app, [(5.5, 2.5)], speed=8), History(app, ticks_per_snapshot=10)
    app.send(MoveTo(unit.ids, (32.5, 22.5)))
    app.step(5)
    app.world.grid.set([(32, 2), (15, 22), (15, 21)], np.inf)
    places = travel(app, unit, 400)[:, 0]
    assert all_are(unit, Travel.ARRIVED) and places[:, 0].min() < 3.2 and places[:, 1].max() > 23.2
    end, checksum = app.world.tick, app.checksum()
    history.rewind_to(25)
    app.step(end - 25)
    assert app.checksum() == checksum


def test_a_function_may_give_another_mesh():
    hall, wall = NavMesh.from_polygons([box(0, 0, 30, 10)], radius=0.4), Volume(box(14, 2, 16, 11))
    app = game(lambda world: hall.changed([wall] * (world.tick > 10)))
    unit = crowd(app, [(2, 8)])
    app.send(MoveTo(unit.ids, (28, 8)))
    assert travel(app, unit, 300)[:, 0, 1].min() < 1.7 and all_are(unit, Travel.ARRIVED)


@pytest.mark.parametrize(
    "way",
    [
        lambda: NavMesh([]),
        lambda: NavMesh.from_grid(two_rooms(), 0.4),
        lambda: WaypointGraph.from_corners(two_rooms(3)),
        lambda: WaypointGraph([(5, 5), (9, 5)], grid=two_rooms()),
        lambda: WaypointGraph(np.empty((0, 2)), grid=two_rooms()),
    ],
)
@pytest.mark.parametrize("goal", [(20.5, 10.5), (-9e5, 10)])
def test_a_goal_in_a_wall_or_off_the_map_ends_blocked(way, goal):
    app = game(way(), two_rooms())
    unit = crowd(app, [(8, 8)], speed=8)
    app.send(MoveTo(unit.ids, goal))
    travel(app, unit, 200)
    assert all_are(unit, Travel.BLOCKED)


def test_bad_input_is_named():
    app = game(NavMesh([box(0, 0, 4, 4)]), roads=WaypointGraph(RING, [(0, 1)]), odd=lambda world: None)
    world = app.world
    for call, message in [
        (lambda: current_way(world, "wya"), "Did you mean 'way'"),
        (lambda: current_way(world, ""), "follows the grid"),
        (lambda: current_way(world, "odd"), "'odd': follows must be a NavMesh"),
        (lambda: close_way(world, "way", (0, 1)), "give a Link"),
        (lambda: open_way(world, "way", JUMP), "has no Link"),
        (lambda: close_way(world, "roads", JUMP), "numbers of its two nodes"),
        (lambda: close_way(world, "roads", (0, 9)), "no node 9"),
        (lambda: close_way(world, "roads", (0, 2)), "No edge joins"),
    ]:
        with pytest.raises((InvalidValueError, NotFoundError), match=message):
            call()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda unit, state: setattr(unit, "last", 99),
        lambda unit, state: setattr(unit, "first", -1),
        lambda unit, state: state.kinds.clear(),
        lambda unit, state: setattr(state, "links", state.links[:1]),
        lambda unit, state: state.points.fill(np.nan),
        lambda unit, state: setattr(state, "search", 3),
    ],
)
def test_a_save_with_a_damaged_path_is_refused(spoil, tmp_path):
    app = linked_game()
    (entity,) = crowd(app, [(10, 10)])
    app.send(MoveTo([entity], (25, 10)))
    app.step(3)
    spoil(app.world.get(entity, WayRoute), app.world.resource(FollowedWays).by_movement["way"])
    app.save(tmp_path / "bad.save")
    with pytest.raises(RabbleError, match=r"damaged|not among"):
        linked_game().load(tmp_path / "bad.save")


def test_a_renamed_movement_keeps_its_closed_ways(tmp_path):
    app = ring_game()
    unit = crowd(app, [(0, 0)])
    close_way(app.world, "way", (1, 2))
    app.send(MoveTo(unit.ids, (30, 20)))
    app.step(5)
    app.save(tmp_path / "old.save")
    sequel = App()
    sequel.add_plugins(*default_plugins())
    add_movements(sequel, Movement("tram", follows=WaypointGraph(RING, [(0, 1), (1, 2)])))
    sequel.add_renames({"way": "tram"})
    sequel.load(tmp_path / "old.save")
    assert current_way(sequel.world, "tram").costs.tolist() == [30, np.inf]
    assert way_ahead(sequel.world, unit.ids[0])[-1].tolist() == [30, 0]


def test_the_troop_of_the_example_jumps_there_and_takes_the_ferry_back():
    example = runpy.run_path(str(EXAMPLES / "walk_a_navmesh.py"))
    app, kinds = example["build"](), []
    troop = app.world.query(Steering)

    def watch():
        kinds.extend(event.kind for event in app.world.events(LinkCrossed))

    travel(app, troop, 900, watch)
    app.send(example["Press"]("j"))
    app.send(MoveTo(troop.ids, (4, 4)))
    travel(app, troop, 1200, watch)
    assert all_are(troop, Travel.ARRIVED) and "jump" in kinds[:40] and kinds[40:] == ["ferry"] * 40


def test_the_couriers_of_the_example_circle_the_square_one_way_and_shun_the_toll():
    example = runpy.run_path(str(EXAMPLES / "one_way_streets.py"))
    app, places = example["build"](), []
    couriers = app.world.query(Steering)
    for _ in range(120):
        app.step(10)
        places.append(couriers[Position.xy])
    x, y = (np.array(places) - (32, 18)).transpose(2, 0, 1)
    on_square = np.abs(x) / 10 + np.abs(y) / 7 < 1.15
    turns = np.diff(np.unwrap(np.arctan2(y, x), axis=0), axis=0)[on_square[1:] & on_square[:-1]]
    assert len(turns) > 100 and turns.min() > -0.05
    assert not ((y > 12) & (x > -24) & (x < -4)).any() and couriers[example["Courier"].trips].min() >= 2
    app.send(example["Roadworks"]())
    app.send(example["Roadworks"]((32, 11)))
    app.step()
    assert_survives_save(app, example["build"], 40)


def test_a_game_with_neither_loads_none_of_it():
    code = (
        "import sys; from rabble.engine import App; from rabble.systems import default_plugins;"
        "app = App(); app.add_plugins(*default_plugins()); app.step(); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    ours = {name.rpartition(".")[2] for name in loaded.split() if "navigation.following." in name}
    assert ours == {"plugin", "state"} and "navigation.mesh" not in loaded


def test_searches_hurry_only_while_many_goals_wait(monkeypatch):
    weights, planning = [], ways.MeshWay.planning
    monkeypatch.setattr(ways.MeshWay, "planning", lambda way, s: weights.append(s.weight) or planning(way, s))
    app = game(NavMesh.from_grid(two_rooms(18), 0.4))
    units = crowd(app, block(1, 1, 15, 12))
    app.send(MoveTo(units.ids, (30, 2)))
    app.step(10)
    assert set(weights) == {1}
    weights.clear()
    move_to(app.world, units, block(22, 1, 15, 12) + np.array([0, 0.5]))
    app.step(90)
    assert max(weights) > 1.5 and weights[-1] == 1
    assert np.array_equal(units[WayRoute.end], units[Destination.goal])


def test_what_a_movement_cannot_follow_or_heed_is_refused_at_once():
    with pytest.raises(InvalidValueError, match="Leave it out to follow the grid"):
        Movement("a", follows=two_rooms())
    with pytest.raises(InvalidValueError, match="follows must be a NavMesh"):
        Movement("a", follows="mesh")
    with pytest.raises(InvalidValueError, match="avoid weighs the grid's layers"):
        Movement("a", follows=NavMesh([]), avoid={"danger": 1})
