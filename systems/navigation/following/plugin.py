"""The doors into following. Each imports the rest only in a game that has a mesh or a graph to follow."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rabble.components import Steering
from rabble.engine import App, InvalidValueError, NotFoundError, Phase, World
from rabble.engine.errors import suggest
from rabble.systems.movement import Movement, Movements
from rabble.systems.navigation.following.state import FollowedWays, Guides, WayState

if TYPE_CHECKING:
    from rabble.systems.navigation.mesh import Link, NavMesh
    from rabble.systems.navigation.waypoints import WaypointGraph


def current_way(world: World, movement: str) -> "NavMesh | WaypointGraph":
    """The mesh or graph that a movement follows, with all that has been carved, built and closed."""
    from rabble.systems.navigation.following.ways import guide_of

    return guide_of(world, _following(world, movement)).way.current


def close_way(world: World, movement: str, way: "Link | tuple[int, int]") -> None:
    """Close to one movement a link of its mesh, or the edges between two nodes of its graph."""
    key, closed = _checked(world, movement, way)
    if key not in closed:
        closed.append(key)


def open_way(world: World, movement: str, way: "Link | tuple[int, int]") -> None:
    """Undo `close_way`."""
    key, closed = _checked(world, movement, way)
    if key in closed:
        closed.remove(key)


def way_ahead(world: World, entity: int) -> NDArray[np.float64]:
    """The line that a unit has yet to walk, n x 2. While it has no path, that is empty."""
    steering = world.try_get(entity, Steering)
    movement = world.resource(Movements).by_name.get(steering.movement if steering else "")
    if movement is not None and movement.follows is None:
        from rabble.systems.navigation.lines import line_on_grid

        return line_on_grid(world, entity, movement)
    from rabble.systems.navigation.following.paths import line_ahead

    return line_ahead(world, entity)


def _following(world: World, name: str) -> Movement:
    known = world.resource(Movements).by_name
    if not isinstance(name, str) or name not in known:
        raise NotFoundError(f"There is no movement {name!r:.60}. {suggest(str(name), filter(None, known))}")
    if known[name].follows is None:
        raise InvalidValueError(f"The movement {name!r} follows the grid, and no mesh or graph.")
    return known[name]


def _checked(world: World, name: str, way: object) -> tuple[object, list[object]]:
    from rabble.systems.navigation.following.ways import closable

    key = closable(world, _following(world, name), way)
    return key, world.resource(FollowedWays).by_movement.setdefault(name, WayState()).closed


def _in_use(world: World) -> bool:
    known = world.resource(Movements).by_name
    return len(known) > 1 and any(each.follows is not None for each in known.values())


def follow_ways(world: World, dt: float) -> None:
    if _in_use(world):
        from rabble.systems.navigation.following.leading import lead

        lead(world, dt)


def keep_to_ways(world: World, dt: float) -> None:
    if _in_use(world):
        from rabble.systems.navigation.following.leading import keep

        keep(world, dt)


def _check_saved(world: World) -> None:
    if _in_use(world) or world.resource(FollowedWays) != FollowedWays():
        from rabble.systems.navigation.following.saved import check_ways

        check_ways(world)


def following_plugin(app: App) -> None:
    """Part of `navigation_plugin`, which adds it before the system that steers for the waypoints."""
    app.add_resource(FollowedWays())
    app.add_resource(Guides(), transient=True)
    app.on_load(_check_saved)
    app.add_system(follow_ways, phase=Phase.NAVIGATION, label="navigation")
    # First after steering, whose label a game may lack.
    app.add_system(keep_to_ways, phase=Phase.UPDATE, before="processors", label="ways")
