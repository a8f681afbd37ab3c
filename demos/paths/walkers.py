"""The squad that walks from the start to the goal."""

import numpy as np

from rabble.components import Position, Steering
from rabble.demos.paths.state import Playground, grid_of, middle
from rabble.engine import Batch, Component, World
from rabble.systems.navigation import MoveTo, Stop, connected_regions

SQUAD = 6
_SPEED = 7.0  # cells a second, on a small map
_CROSSING = 30.0  # seconds in which to cross a large one


class Walker(Component):
    pass


def squad(world: World) -> Batch:
    return world.query(Walker)


def dismiss(world: World) -> None:
    world.despawn(squad(world))


def send(world: World) -> None:
    dismiss(world)
    grid, query = grid_of(world), world.resource(Playground).query
    regions, (x, y) = connected_regions(grid), query.start
    if not regions[y, x]:
        return
    cells = np.argwhere(regions[y, x] == regions.T)
    places = cells[np.hypot(*(cells - query.start).T).argsort(kind="stable")[:SQUAD]] + 0.5
    speed = max(_SPEED, max(grid.width, grid.height) / _CROSSING)
    units = world.spawn_batch(len(places), Walker(), Steering(radius=query.radius, max_speed=speed))
    units[Position.xy] = places
    redirect(world)


def redirect(world: World) -> None:
    """Have the squad look for its way afresh, as one that was blocked does only on a new order."""
    if units := squad(world):
        world.send(Stop(units.ids))
        world.send(MoveTo(units.ids, middle(world.resource(Playground).query.goal)))
