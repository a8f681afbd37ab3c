"""The squad that walks from the start to the goal."""

import numpy as np

from rabble.components import Position, Sprite, Steering
from rabble.demos.paths.state import Floats, Playground, Query, grid_of, middle
from rabble.engine import Batch, Component, Grid, World
from rabble.systems.navigation import MoveTo, Stop, connected_regions, find_path, grid_for

SQUAD = 6
_SPEED = 7.0  # cells a second, on a small map
_CROSSING = 30.0  # seconds in which to cross a large one
_NEVER = 10_000.0  # a zoom beyond the camera's


class Walker(Component):
    pass


def squad(world: World) -> Batch:
    return world.query(Walker)


def dismiss(world: World) -> None:
    world.despawn(squad(world))


def send(world: World) -> None:
    dismiss(world)
    grid, query = grid_of(world), world.resource(Playground).query
    places = _places(grid, query)
    speed = max(_SPEED, max(grid.width, grid.height) / _CROSSING)
    body = Steering(radius=query.radius, max_speed=speed)
    # The interface draws them itself, so the renderer has nothing to do, and no kernel to load.
    units = world.spawn_batch(len(places), Walker(), body, Sprite(min_zoom=_NEVER))
    units[Position.xy] = places
    redirect(world)


def _places(grid: Grid, query: Query) -> Floats:
    """Room for each body, as near the start as can be. There may be room for fewer, or none."""
    stay = find_path(grid, middle(query.start), middle(query.start), radius=query.radius)
    if not len(stay.cells):
        return np.empty((0, 2))
    (x, y), regions = stay.cells[0], connected_regions(grid_for(grid, radius=query.radius))
    free = np.argwhere(regions[y, x] == regions.T) - (x, y)
    places: list[Floats] = []
    free = free[np.hypot(*free.T).argsort(kind="stable")]
    while len(free) and len(places) < SQUAD:
        places.append(free[0])
        free = free[np.hypot(*(free - free[0]).T) >= 2 * query.radius]
    return np.asarray(stay.points[0] + places)


def redirect(world: World) -> None:
    """Have the squad look for its way afresh, as one that was blocked does only on a new order."""
    if units := squad(world):
        world.send(Stop(units.ids))
        world.send(MoveTo(units.ids, middle(world.resource(Playground).query.goal)))
