"""The navigation system, which turns each unit's `Destination` into what its `Steering` heads for."""

import zlib

import numpy as np

from rabble.components import Destination, Position, Steering
from rabble.engine import App, Batch, Grid, Phase, World
from rabble.engine.rows import Rows
from rabble.systems.factions import factions_plugin
from rabble.systems.footprints.covering import footprints_plugin
from rabble.systems.movement import PLAIN, Movement, Movements, movement_plugin, route_grid
from rabble.systems.navigation.clearance import SQUEEZE, clear_grid
from rabble.systems.navigation.detours import (
    CHECK_SECONDS,
    Detours,
    check_detours,
    look_for_detours,
    split_off_detours,
)
from rabble.systems.navigation.following.plugin import following_plugin
from rabble.systems.navigation.orders import MoveTo, Stop, obey_move_to, obey_stop
from rabble.systems.navigation.progress import drive, go_straight
from rabble.systems.navigation.route_book import Routes, check_routes
from rabble.systems.navigation.routes import SIZES, Router
from rabble.systems.navigation.shared_fields import SMALL_MAP

BUDGET = 46_000  # the work of a tick's searches, in cells of a flow field...
BUDGET_PER_UNIT = 4  # ...and this much more for each unit


def navigate(world: World, dt: float) -> None:
    units = world.query(Steering, Position, Destination)
    if len(units) == 0:
        return
    array, rows, grid = world.array, units.rows, world.grid
    status = array(Destination.status)
    if grid is not None and world.tick % world.ticks(CHECK_SECONDS) == 0:
        look_for_detours(world, grid, units)
    # A game in which nobody travels compiles nothing. The codes of MOVING and BLOCKED are the odd ones.
    if not np.count_nonzero(status.take(rows) & 1):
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
            for kind, some in split_off_detours(world, movement, members):
                on_grid += _by_size(world, grid, kind, some)
    budget = BUDGET + BUDGET_PER_UNIT * len(rows)
    for index, (ground, members, view) in enumerate(on_grid):
        members.flags.writeable = False  # as a query's rows are, so that kernels are compiled once
        share = max(budget // (len(on_grid) - index), 1)
        budget -= share - ground.derived(Router).plan(world, members, view, share)
    drive(
        rows, array(Position.xy), status, array(Destination.goal), array(Destination.within),
        array(Destination.end), array(Destination.reachable),
        array(Destination.waypoint), array(Destination.leg),
        array(Destination.recheck_tick), array(Destination.planned_goal), array(Steering.radius),
        array(Steering.strain), array(Steering.target), array(Steering.mode),
    )  # fmt: skip


def _by_size(world: World, grid: Grid, movement: Movement, rows: Rows) -> list[tuple[Grid, Rows, int]]:
    """The grid, rows and view of each size of body that has a journey."""
    status = world.array(Destination.status)
    if not np.count_nonzero(status.take(rows) & 1):
        return []
    first_view = zlib.crc32(movement.name.encode(errors="surrogatepass")) * SIZES
    radii = world.array(Steering.radius).take(rows)
    wide = radii > 0.5 + SQUEEZE / 2
    if not np.count_nonzero(wide):
        return [(route_grid(grid, movement), rows, first_view + 1)]
    sizes = np.minimum(np.maximum(np.ceil(2 * radii - SQUEEZE), 2), SIZES - 1).astype(np.int64)
    sizes[~wide] = 1
    groups = [(size, rows[sizes == size]) for size in np.bincount(sizes).nonzero()[0].tolist()]
    return [
        (clear_grid(route_grid(grid, movement), size), members, first_view + size)
        for size, members in groups
        if np.count_nonzero(status.take(members) & 1)
    ]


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
