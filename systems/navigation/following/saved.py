"""Checks a loaded save's paths, since kernels use their numbers as indices, and renames its movements."""

from typing import Any

import numpy as np

from rabble.components.space import FAR
from rabble.components.ways import WayRoute
from rabble.engine import InvalidValueError, World
from rabble.engine.saving.renames import Renames
from rabble.systems.navigation.following.state import (
    MARK_FIELDS,
    FollowedWays,
    WayLayout,
    WaySearch,
    WayState,
)


def check_ways(world: World) -> None:
    ways, renames, units = world.resource(FollowedWays), world.resource(Renames), world.query(WayRoute)
    if not isinstance(ways.by_movement, dict):
        raise InvalidValueError("FollowedWays.by_movement: expected a dict")
    names = units[WayRoute.movement]
    for name, state in ways.by_movement.items():
        if not (isinstance(name, str) and _is_sound(state)):
            raise InvalidValueError(f"FollowedWays: the paths of the movement {name!r:.60} are damaged")
    for name in dict.fromkeys(names.tolist()):
        members = units.where(names == name)
        first, step, last = (members[column] for column in (WayRoute.first, WayRoute.step, WayRoute.last))
        size = len(ways.by_movement[name].points) if name in ways.by_movement else -1
        sound = (first <= step) & (step <= last) & (last < size) & ((first >= 0) | (last < 0))
        if wrong := members.where(members[WayRoute.routed] & ~sound):
            raise InvalidValueError(f"The path of entity {wrong.ids[0]} is not among those of {name!r}")
        if now := renames.follow(name):
            members[WayRoute.movement] = now
        else:
            world.remove(members, WayRoute)
    ways.by_movement = {
        now: state for name, state in ways.by_movement.items() if (now := renames.follow(name))
    }


def _is_sound(state: Any) -> bool:
    if not (isinstance(state, WayState) and isinstance(layout := state.layout, WayLayout)):
        return False
    search = state.search
    return (
        _is_array(state.points, np.float64, 2)
        and _is_array(state.links, np.int32)
        and _is_array(layout.walls, np.uint8)
        and _is_array(layout.marks, np.float64, MARK_FIELDS)
        and isinstance(state.closed, list)
        and isinstance(state.kinds, list)
        and isinstance(state.points_kept, int)
        and all(isinstance(kind, str) for kind in state.kinds)
        and len(state.links) == len(state.points)
        and bool((state.links < len(state.kinds)).all() and (np.abs(state.points) <= FAR).all())
        and bool(np.isfinite(layout.marks).all())
        and (search is None or _is_search(search))
    )


def _is_array(array: Any, dtype: type, *row: int) -> bool:
    return (
        isinstance(array, np.ndarray) and array.dtype == dtype and array.ndim > 0 and array.shape[1:] == row
    )


def _is_search(search: Any) -> bool:
    return (
        isinstance(search, WaySearch)
        and all(isinstance(count, int) for count in (search.entity, search.slices, search.restarts))
        and all(isinstance(point, tuple) and len(point) == 2 for point in (search.start, search.goal))
        and all(
            isinstance(each, float) and abs(each) <= FAR
            for each in (*search.start, *search.goal, search.radius, search.weight)
        )
    )
