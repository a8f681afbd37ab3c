"""The navigation system, which turns each unit's `Destination` into what its `Steering` heads for."""

import zlib

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, Position, Steering, Travel
from rabble.engine import App, Batch, Phase, World
from rabble.systems.factions import factions_plugin
from rabble.systems.footprints.covering import footprints_plugin
from rabble.systems.movement import PLAIN, Movements, movement_plugin, route_grid
from rabble.systems.navigation.clearance import clear_grid
from rabble.systems.navigation.detours import (
    CHECK_SECONDS,
    Detours,
    check_detours,
    look_for_detours,
    with_detours,
)
from rabble.systems.navigation.following.plugin import following_plugin
from rabble.systems.navigation.orders import MoveTo, Stop, obey_move_to, obey_stop
from rabble.systems.navigation.progress import drive, go_straight
from rabble.systems.navigation.route_book import Routes, check_routes
from rabble.systems.navigation.routes import SIZES, Router
from rabble.systems.navigation.shared_fields import SMALL_MAP
from rabble.systems.navigation.sorting import travelling_groups

BUDGET = 42_000  # the work of a tick's searches, in cells of a flow field...
BUDGET_PER_UNIT = 4  # ...and this much more for each unit
_GLANCE = 32  # among so many, someone mostly travels
_MOVING = int(Travel.MOVING)


def navigate(world: World, dt: float) -> None:
    units = world.query(Steering, Position, Destination)
    if len(units) == 0:
        return
    _lead(world, units.rows)
    # Last, so that drawing a layer and planning on it, which are both slow, fall in different ticks.
    if world.grid is not None and world.tick % world.ticks(CHECK_SECONDS) == 0:
        look_for_detours(world, world.grid, units)


def _lead(world: World, rows: NDArray[np.int64]) -> None:
    array, grid = world._array, world.grid
    status = array(Destination.status)
    # A game in which nobody travels compiles nothing. The codes of MOVING and BLOCKED are the odd ones.
    if not (_MOVING in status[rows[:_GLANCE]].tolist() or np.count_nonzero(status.take(rows) & 1)):
        return
    on_grid = []
    for movement, members in world.resource(Movements).split(world, rows):
        if movement.follows is not None:
            continue  # `follow_ways` has set their waypoints
        if grid is None:
            go_straight(
                members, array(Destination.goal), array(Destination.end), array(Destination.reachable),
                array(Destination.waypoint), array(Destination.leg),
            )  # fmt: skip
        else:
            for detours, size, some in travelling_groups(world, members):
                kind = with_detours(movement) if detours else movement
                view = zlib.crc32(kind.name.encode(errors="surrogatepass")) * SIZES + size
                on_grid.append((clear_grid(route_grid(grid, kind), size), some, view))
    budget = BUDGET + BUDGET_PER_UNIT * len(rows)
    for index, (ground, members, view) in enumerate(on_grid):
        share = max(budget // (len(on_grid) - index), 1)
        budget -= share - ground.derived(Router).plan(world, members, view, share)
    drive(
        rows, array(Position.xy), status, array(Destination.goal), array(Destination.within),
        array(Destination.end), array(Destination.reachable),
        array(Destination.waypoint), array(Destination.leg),
        array(Destination.recheck_tick), array(Destination.planned_goal), array(Steering.radius),
        array(Steering.strain), array(Steering.target), array(Steering.mode), np.empty(len(rows), np.uint32),
    )  # fmt: skip


def _prepare(world: World, units: Batch) -> None:
    """A large map's tables are built with its first units, so that the first order causes no hitch."""
    if world.grid is not None and world.grid.costs.size > SMALL_MAP and not world.resource(Routes).books:
        route_grid(world.grid, PLAIN).derived(Router).prepare(view=1)


def navigation_plugin(app: App) -> None:
    """Leads each unit to its `Destination`, and handles `MoveTo` and `Stop`."""
    app.require(movement_plugin)
    app.require(factions_plugin)
    app.require(footprints_plugin)
    app.add_resource(Routes())
    app.add_resource(Detours())
    app.add_renames({"SharedFields": None, "Destination.route_from": None})
    app.on_add(Steering, _prepare)
    app.on_load(check_routes)
    app.on_load(check_detours)
    app.add_command(MoveTo, obey_move_to)
    app.add_command(Stop, obey_stop)
    app.require(following_plugin)
    app.add_system(navigate, phase=Phase.NAVIGATION, label="navigation")
