"""The navigation system, which turns each unit's `Destination` into what its `Steering` heads for."""

import numpy as np

from rabble.components import Destination, Position, Steering, Travel
from rabble.engine import App, Phase, World
from rabble.systems.navigation.orders import MoveTo, Stop, obey_move_to, obey_stop
from rabble.systems.navigation.progress import drive
from rabble.systems.navigation.routes import Router, SharedFields
from rabble.systems.navigation.saved_routes import check_routes

_MOVING = int(Travel.MOVING)


def navigate(world: World, dt: float) -> None:
    units = world.query(Steering, Position, Destination)
    if len(units) == 0:
        return
    array, rows, grid = world.array, units.rows, world.grid
    status = array(Destination.status)
    # A game in which nobody travels compiles nothing, and builds no tables.
    if not np.count_nonzero(status == _MOVING):
        return
    if grid is not None:
        grid.derived(Router).plan(world, grid, rows)
    drive(
        rows, grid is None, array(Position.xy), status, array(Destination.goal), array(Destination.within),
        array(Destination.end), array(Destination.waypoint), array(Destination.leg),
        array(Destination.recheck_tick), array(Destination.planned_goal), array(Steering.radius),
        array(Steering.strain), array(Steering.target), array(Steering.mode),
    )  # fmt: skip


def navigation_plugin(app: App) -> None:
    """Leads each unit to its `Destination`, and handles `MoveTo` and `Stop`."""
    app.add_resource(SharedFields())
    app.on_load(check_routes)
    app.add_command(MoveTo, obey_move_to)
    app.add_command(Stop, obey_stop)
    app.add_system(navigate, phase=Phase.NAVIGATION, label="navigation")
