"""Units on navmeshes and graphs that are built over, wedged or blocked."""

import math

import numpy as np
import pytest

from rabble.components import Destination, Position, Steering, SteerMode, Travel
from rabble.engine import Grid
from rabble.engine.testing import assert_survives_save
from rabble.systems.navigation import (
    MoveTo,
    WaypointGraph,
)
from rabble.systems.navigation.mesh import NavMesh
from tests.systems.navigation.followers import all_are, block, box, crowd, game, travel, two_rooms


def way_of(kind, grid, radius=0.4):
    if kind == "roads":
        nodes = [(3, 10), (15, 10), (26, 10), (35, 10)]
        return WaypointGraph(nodes, [(0, 1), (1, 2), (2, 3)], grid=grid, radius=radius)
    return NavMesh.from_grid(grid, radius) if kind == "mesh" else WaypointGraph.from_corners(grid, radius)


@pytest.mark.parametrize("kind", ["corners", "roads"])
@pytest.mark.parametrize("ticks", [27, 30, 33])
def test_a_unit_that_is_built_over_goes_on(kind, ticks):
    grid = Grid(np.ones((20, 40)))
    app = game(way_of(kind, grid), grid)
    unit = crowd(app, [(3, 10.3)], speed=6)
    app.send(MoveTo(unit.ids, (35, 10.3)))
    app.step(ticks)
    app.world.grid.set(block(int(unit[Position.x][0]) - 1, 9, 3, 3), np.inf)
    app.step(200)
    assert all_are(unit, Travel.ARRIVED)


@pytest.mark.parametrize("kind", ["mesh", "corners", "roads"])
@pytest.mark.parametrize("change", ["teleport", "movement", "grid", "hold"])
def test_a_blocked_unit_goes_on_when_its_own_lot_changes(kind, change):
    def build():
        grid = two_rooms(9) if change in ("movement", "grid") else two_rooms()
        shut = way_of(kind, two_rooms())
        if change in ("movement", "grid") and kind != "mesh":  # a graph would take up the world's door
            shut = WaypointGraph([(3, 10), (15, 10), (26, 10), (35, 10)], [(0, 1), (2, 3)])
        return game(shut, grid, other=way_of(kind, grid))

    app = build()
    unit = crowd(app, [(12, 10)], speed=8)
    app.send(MoveTo(unit.ids, (35, 10)))
    app.step(70)
    assert all_are(unit, Travel.BLOCKED)
    if change in ("movement", "grid"):
        unit[Steering.movement] = "other" if change == "movement" else ""
    else:
        unit[Position.xy] = (27, 12)
        unit[Steering.mode] = SteerMode.HOLD if change == "hold" else SteerMode.IDLE
    assert_survives_save(app, build, 3)
    app.step(110)
    assert all_are(unit, Travel.BLOCKED if change == "hold" else Travel.ARRIVED)


@pytest.mark.parametrize("radius", [0.3, 0.5, 0.8, 1.2])
@pytest.mark.parametrize(("within", "status"), [(0.1, Travel.BLOCKED), (7, Travel.ARRIVED)])
def test_a_unit_among_corners_walks_as_near_as_it_can(radius, within, status):
    costs = two_rooms().costs.copy()
    costs[4:, 10] = np.inf
    app = game(WaypointGraph.from_corners(Grid(costs), radius), Grid(costs) if radius != 0.5 else None)
    unit = crowd(app, [(3, 8)], speed=8, radius=radius)
    app.send(MoveTo(unit.ids, (25, 15.25), within=within))
    end = travel(app, unit, 200)[-1, 0]
    assert all_are(unit, status)
    assert end == pytest.approx((20 - radius, 15.25), abs=0.26) or 6.6 < math.dist(end, (25, 15.25)) <= within


def test_a_goal_beside_a_road_that_leads_nowhere_is_reached_by_a_node():
    grid = Grid(np.ones((20, 40)))
    app = game(WaypointGraph([(2, 10), (18, 10), (20, 1), (20, 19)], [(0, 1), (2, 3)], grid=grid), grid)
    unit = crowd(app, [(8, 10)], speed=8)
    app.send(MoveTo(unit.ids, (21, 11)))
    travel(app, unit, 150)
    assert all_are(unit, Travel.ARRIVED)


@pytest.mark.parametrize(
    ("goal", "status"),
    [((19.95, 0.05), Travel.ARRIVED), ((19.9, 19.9), Travel.ARRIVED), ((20.2, 0.3), Travel.BLOCKED)],
)
def test_a_goal_in_the_margin_of_an_inside_corner_is_reached(goal, status):
    app = game(NavMesh.from_grid(two_rooms(), 0.5))
    unit = crowd(app, [(15, 10)], speed=8, radius=0.5)
    app.send(MoveTo(unit.ids, goal))
    travel(app, unit, 100)
    assert all_are(unit, status)


@pytest.mark.parametrize("start", [(14, 10.5), (7.3, 11.52), (4, 11.5)])
def test_a_unit_turns_off_a_wall_into_a_gap_of_its_own_width(start):
    costs = np.ones((20, 20))
    costs[9:11, :10] = costs[9, 11:] = np.inf
    app = game(NavMesh.from_grid(Grid(costs), 0.5))
    unit = crowd(app, [start], speed=3, radius=0.5)
    app.send(MoveTo(unit.ids, (9.2, 5.2)))
    travel(app, unit, 160)
    assert all_are(unit, Travel.ARRIVED)


@pytest.mark.parametrize(
    ("seed", "start", "goal", "speed"),
    [
        (43, (10.76, 10.11), (6.25, 3.89), 2),
        (65, (6.91, 1.19), (0.02, 6.08), 4),
        (88, (0.84, 10.16), (4.59, 2.04), 4),
    ],
)
def test_a_unit_is_not_wedged_at_a_corner_of_a_mesh_with_no_margin(seed, start, goal, speed):
    mesh = NavMesh.from_grid(Grid(np.where(np.random.default_rng(seed).random((12, 12)) < 0.22, np.inf, 1.0)))
    app = game(mesh)
    unit = crowd(app, [start], speed=speed)
    app.send(MoveTo(unit.ids, goal))
    travel(app, unit, int((1.4 * mesh.find_path(start, goal).cost + 4) / speed * 30))
    assert all_are(unit, Travel.ARRIVED)


@pytest.mark.parametrize("kind", ["mesh", "roads"])
@pytest.mark.parametrize("size", [1, 5])
def test_a_wall_that_the_way_lacks_blocks_units_until_it_goes(kind, size):
    def build():
        bare = WaypointGraph([(2, 10), (38, 10)], [(0, 1)])
        return game(NavMesh([box(1, 1, 39, 19)]) if kind == "mesh" else bare, two_rooms())

    app = build()
    units = crowd(app, block(13, 8, size, size))
    app.send(MoveTo(units.ids, (30, 10)))
    app.step(90)
    assert_survives_save(app, build, 20)
    travel(app, units, 600)
    app.step(100)
    assert all_are(units, Travel.BLOCKED)
    app.world.grid.set(block(20, 0, 1, 20), 1)
    app.step(31)
    travel(app, units, 300)
    assert all_are(units, Travel.ARRIVED)


def test_a_body_too_wide_for_a_gap_in_its_mesh_ends_blocked():
    app = game(NavMesh.from_grid(two_rooms(9), 0.4), two_rooms(9))
    unit = crowd(app, [(16, 10)], radius=1.3)
    app.send(MoveTo(unit.ids, (30, 10)))
    travel(app, unit, 200)
    app.step(100)
    assert all_are(unit, Travel.BLOCKED)


def test_a_crush_at_a_door_blocks_nobody():
    app = game(NavMesh.from_grid(two_rooms(9), 0.4), two_rooms(9))
    units = crowd(app, block(8, 4, 10, 12))
    app.send(MoveTo(units.ids, (32, 10)))
    travel(
        app, units, 1500, lambda: np.testing.assert_equal(Travel.BLOCKED in units[Destination.status], False)
    )
