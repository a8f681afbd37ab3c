"""Paths, fields and meshes, read so that no queue, budget or route of the game's notices."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, Steering, Travel
from rabble.engine import Vec2, World
from rabble.systems.inspector.readings.columns import all_with
from rabble.systems.inspector.readings.forces import movement_of
from rabble.systems.movement import Movements
from rabble.systems.navigation import flow_directions, grid_for, way_ahead
from rabble.systems.navigation.following.state import Guides
from rabble.systems.navigation.route_book import Routes

if TYPE_CHECKING:
    from rabble.systems.navigation import WaypointGraph
    from rabble.systems.navigation.mesh import NavMesh


@dataclass(frozen=True, eq=False)
class Field:
    goal: Vec2
    directions: NDArray[np.float32]
    entity: int  # whose body and movement it is for
    sharers: int  # how many units are bound for that cell


def path_of(world: World, entity: int) -> NDArray[np.float64]:
    if Routes not in world._resources or world.try_get(entity, Destination) is None:
        return np.empty((0, 2))
    return way_ahead(world, entity)


def field_for(world: World, selected: int | None) -> Field | None:
    """Toward the selected unit's goal if it has one, and else toward the goal that most units share."""
    units, grid = all_with(world, Destination, Steering), world.grid
    if grid is None or not units:
        return None
    if not (units := units.where(world.array(Destination.status).take(units.rows) == Travel.MOVING)):
        return None
    goals = np.asarray(units[Destination.goal]).clip(0, (grid.width - 1, grid.height - 1)).astype(np.int64)
    cells = goals @ (1, grid.width)
    if selected is not None and selected in units:
        place = int(units.ids.searchsorted(selected))
    else:
        _, firsts, counts = np.unique(cells, return_index=True, return_counts=True)
        place = int(firsts[counts.argmax()])
    entity = units.ids.item(place)
    ground = grid_for(grid, movement=movement_of(world, entity), radius=world.get(entity, Steering).radius)
    sharers = int(np.count_nonzero(cells == cells[place]))
    return Field(world.get(entity, Destination).goal, flow_directions(ground, goals[place]), entity, sharers)


def ways_followed(world: World) -> "dict[str, NavMesh | WaypointGraph]":
    """Each movement's mesh or graph, as navigation last used it. Nothing is baked or carved for this."""
    guides, known = world._resources.get(Guides, {}), world._resources.get(Movements)
    ways = {}
    for name, movement in known.by_name.items() if known else ():
        if name in guides:
            ways[name] = guides[name].way.current
        elif movement.follows is not None and not callable(movement.follows):
            ways[name] = movement.follows
    return ways
