"""The squad that walks from the start to the goal."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Interval

from rabble.components import Position, Sprite, Steering
from rabble.demos.paths.searches import graph_of, mesh_of
from rabble.demos.paths.state import MESH_SEARCHES, RADII, Floats, Method, Playground, Query, grid_of, middle
from rabble.engine import App, Batch, Component, Grid, World
from rabble.systems.navigation import (
    Movement,
    MoveTo,
    Stop,
    add_movements,
    connected_regions,
    find_path,
    grid_for,
)
from rabble.systems.rules import add_vocabulary, archetype, spawn_batch

_NEVER = 10_000.0  # a zoom beyond the camera's


class Walker(Component):
    pass


@dataclass
class Walk:
    """rules.yaml sets these."""

    squad_size: Annotated[int, Interval(ge=1, le=100)]
    crossing: Annotated[float, Ge(2)]


def walkers_plugin(app: App) -> None:
    """Adds a movement for the mesh and for the graph of each size of body."""
    add_vocabulary(app, tuning=[Walk], expects={"walker": [Steering]})
    for radius in RADII:
        for kind, way_of in (("mesh", mesh_of), ("graph", graph_of)):
            add_movements(app, Movement(f"{kind} {radius}", follows=_following(way_of, radius)))


def _following(way_of: Callable[[Grid, float], object], radius: float) -> Callable[[World], object]:
    return lambda world: way_of(grid_of(world), radius)


def _movement(query: Query) -> str:
    if query.method in MESH_SEARCHES:
        return f"mesh {query.radius}"
    return f"graph {query.radius}" if query.method == Method.WAYPOINTS else ""


def squad(world: World) -> Batch:
    return world.query(Walker)


def dismiss(world: World) -> None:
    world.despawn(squad(world))


def send(world: World) -> None:
    dismiss(world)
    grid, query = grid_of(world), world.resource(Playground).query
    walk, usual = world.resource(Walk), archetype(world, "walker").get(Steering).max_speed
    places = _places(grid, query, walk.squad_size)
    speed = max(usual, max(grid.width, grid.height) / walk.crossing)
    body = {Steering.radius: query.radius, Steering.max_speed: speed}
    # The interface draws them itself, so the renderer has nothing to do, and no kernel to load.
    units = spawn_batch(world, "walker", len(places), Walker(), body, Sprite(min_zoom=_NEVER))
    units[Position.xy] = places
    redirect(world)


def _places(grid: Grid, query: Query, count: int) -> Floats:
    """Room for each body, as near the start as can be. There may be room for fewer, or none."""
    stay = find_path(grid, middle(query.start), middle(query.start), radius=query.radius)
    if not len(stay.cells):
        return np.empty((0, 2))
    (x, y), regions = stay.cells[0], connected_regions(grid_for(grid, radius=query.radius))
    free = np.argwhere(regions[y, x] == regions.T) - (x, y)
    places: list[Floats] = []
    free = free[np.hypot(*free.T).argsort(kind="stable")]
    while len(free) and len(places) < count:
        places.append(free[0])
        free = free[np.hypot(*(free - free[0]).T) >= 2 * query.radius]
    return np.asarray(stay.points[0] + places)


def redirect(world: World) -> None:
    """Have the squad look for its way afresh, on the grid, graph or mesh of the chosen method."""
    if units := squad(world):
        query = world.resource(Playground).query
        units[Steering.movement] = _movement(query)
        world.send(Stop(units.ids))
        world.send(MoveTo(units.ids, middle(query.goal)))
