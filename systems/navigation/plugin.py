"""The navigation system, which turns each unit's `Destination` into what its `Steering` heads for."""

import numpy as np

from rabble.components import Destination, Position, Steering, Travel
from rabble.engine import App, Phase, World
from rabble.systems.movement import Movements, movement_plugin, route_grid
from rabble.systems.navigation.orders import MoveTo, Stop, obey_move_to, obey_stop
from rabble.systems.navigation.progress import drive, go_straight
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
    for movement, members in world.resource(Movements).split(world, rows):
        if movement.follows is not None:
            raise NotImplementedError
        if grid is None:
            go_straight(
                members, array(Destination.goal), array(Destination.end), array(Destination.reachable),
                array(Destination.waypoint), array(Destination.leg),
            )  # fmt: skip
        else:
            route_grid(grid, movement).derived(Router).plan(world, route_grid(grid, movement), members)
            ends, goals = array(Destination.end)[members], array(Destination.goal)[members]
            array(Destination.reachable)[members] = (np.floor(ends) == np.floor(goals)).all(axis=1)
    drive(
        rows, array(Position.xy), status, array(Destination.goal), array(Destination.within),
        array(Destination.end), array(Destination.reachable),
        array(Destination.waypoint), array(Destination.leg),
        array(Destination.recheck_tick), array(Destination.planned_goal), array(Steering.radius),
        array(Steering.strain), array(Steering.target), array(Steering.mode),
    )  # fmt: skip


def navigation_plugin(app: App) -> None:
    """Leads each unit to its `Destination`, and handles `MoveTo` and `Stop`."""
    app.require(movement_plugin)
    app.add_resource(SharedFields())
    app.on_load(check_routes)
    app.add_command(MoveTo, obey_move_to)
    app.add_command(Stop, obey_stop)
    app.add_system(navigate, phase=Phase.NAVIGATION, label="navigation")
