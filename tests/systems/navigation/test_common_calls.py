"""What is the same on a grid, a mesh and a graph."""

import math

import numpy as np
import pytest
import shapely

from rabble.components import Position, Steering
from rabble.engine import App, Grid, InvalidValueError
from rabble.systems import default_plugins
from rabble.systems import navigation as nav
from rabble.systems.movement import Movements
from rabble.systems.navigation.mesh import NavMesh


def game(grid=None):
    app = App(grid)
    app.add_plugins(*default_plugins())
    return app


@pytest.mark.parametrize(
    "call",
    [
        lambda grid: nav.find_path(grid, (0, 0), (1, 1)),
        lambda grid: nav.find_path(grid, (0, 0), (1, 1), radius=1),
        lambda grid: nav.flow_field(grid, (1, 1)),
        lambda grid: nav.flow_directions(grid, (1, 1)),
        lambda grid: nav.smooth_path(grid, nav.GridPath(np.zeros((1, 2), int), 0, "complete")),
        nav.connected_regions,
        nav.grid_for,
        nav.PotentialField,
        nav.WaypointGraph.from_corners,
    ],
)
def test_what_is_no_grid_is_named(call):
    for given, hint in [(np.ones((3, 3)), r"Grid\(costs\)"), (App().world, "world.grid"), (None, "not None")]:
        with pytest.raises(InvalidValueError, match=hint):
            call(given)


def test_a_path_with_options_prints_as_any_other():
    grid = Grid(np.ones((2, 2)))
    assert repr(nav.find_path(grid, (0, 0), (1, 1), radius=0.4)) == repr(nav.find_path(grid, (0, 0), (1, 1)))


def test_a_smooth_path_is_priced_by_the_ground_under_it():
    grid = Grid([[9, 1]])
    path = nav.find_path(grid, (0, 0), (1, 0))
    assert (path.cost, nav.smooth_path(grid, path).cost) == (1, 5)


@pytest.mark.parametrize("method", ["astar", "any-angle"])
def test_explored_is_given_on_request_and_in_order(method):
    places = [2, 0, 3, 1]
    mesh = NavMesh([[(x, 0), (x + 1, 0), (x + 1, 1), (x, 1)] for x in places])
    path = mesh.find_path((3.5, 0.5), (0.5, 0.5), method=method, explored=True)
    assert [mesh.cells[cell][:, 0].min() for cell in path.explored] == [3, 2, 1, 0]
    graph = nav.WaypointGraph([(0, 0), (1, 0)])
    assert graph.find_path(1, 0, explored=True).explored.tolist() == [1, 0]
    assert graph.find_path(1, 0).explored is mesh.find_path((3.5, 0.5), (0.5, 0.5)).explored is None


def test_the_rows_of_every_class_are_read_only():
    app = game()
    nav.add_movements(app, nav.Movement("cart"))
    units = app.world.spawn_batch(2, Steering())
    for names in (["", ""], ["", "cart"]):
        units[Steering.movement] = names
        rows = units.rows.copy()
        groups = app.world.resource(Movements).split(app.world, rows)
        assert rows.flags.writeable and not any(each.flags.writeable for _, each in groups)


@pytest.mark.parametrize(
    ("count", "radius", "side"), [(1, 0.4, 40), (1, 1, 40), (16, 0.4, 40), (1, 0.4, 600)]
)
def test_the_way_ahead_on_a_grid_leads_round_the_walls(count, radius, side, tmp_path):
    costs, first, second = np.ones((side, side)), side // 3, 2 * side // 3
    costs[:-6, first] = costs[6:, second] = np.inf
    walls = shapely.box(first, 0, first + 1, side - 6) | shapely.box(second, 6, second + 1, side)
    app, goal = game(Grid(costs)), (side - 3, side - 3)
    units = app.world.spawn_batch(count, Steering(radius=radius))
    units[Position.xy] = [(3 + at % 4, 3 + at // 4) for at in range(count)]
    unit = units.ids[0]
    assert nav.way_ahead(app.world, unit).shape == (0, 2)
    app.send(nav.MoveTo(units.ids, goal))
    app.step(20)
    before, line = app.checksum(), nav.way_ahead(app.world, unit)
    assert app.checksum() == before
    assert tuple(line[0]) == app.world.get(unit, Position).xy and tuple(line[-1]) == goal
    best = nav.find_path(app.world.grid, line[0], goal, radius=radius).cost
    assert not shapely.LineString(line).intersects(walls) and sum(map(math.dist, line, line[1:])) < 1.1 * best
    app.save(tmp_path / "now.save")
    other = game(Grid(costs))
    other.load(tmp_path / "now.save")
    assert np.array_equal(nav.way_ahead(other.world, unit), line)


def test_the_way_ahead_on_the_plane_is_straight():
    app = game()
    unit = app.world.spawn(Position(1, 1), Steering())
    app.send(nav.MoveTo([unit], (9, 1)))
    app.step()
    assert nav.way_ahead(app.world, unit)[1:].tolist() == [[9, 1]]
    assert nav.way_ahead(app.world, app.world.spawn(Position())).shape == (0, 2)
