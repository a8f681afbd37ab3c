"""Which places lie ahead of the players."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from rabble.components import Position
from rabble.engine import InvalidValueError, Vec2, World
from rabble.systems.director.distances import Floats, living_protagonists, walking_distances
from rabble.systems.director.pacing.state import PacingState
from rabble.systems.director.pacing.tuning import Pacing
from rabble.systems.navigation import find_path

Test = Callable[[Floats], NDArray[np.bool_]]

_LEASH = 4.0  # cells by which the trail lags
_UNDER_WAY = 1.0  # cells from the trail, at which the players have a direction
_IN_FRONT = 0.5  # the cosine of the widest angle from that direction


def check_goal(world: World, goal: Vec2 | None) -> None:
    if goal is None or (grid := world.grid) is None:
        return
    if not (0 <= goal[0] < grid.width and 0 <= goal[1] < grid.height):
        raise InvalidValueError(
            f"Pacing.goal is {goal}, outside the grid of {grid.width} x {grid.height} cells."
        )


def check_edit(world: World, before: Pacing, after: Pacing) -> None:
    if after.goal != before.goal:
        check_goal(world, after.goal)


def drag_trail(world: World) -> None:
    state, middle = world.resource(PacingState), _middle(world)
    behind = np.zeros(2) if state.trail is None else state.trail - middle
    x, y = (middle + behind * _LEASH / max(np.hypot(*behind), _LEASH)).tolist()
    state.trail = x, y


def ahead_of_players(world: World) -> tuple[Test | None, str]:
    """A test of places, and what it asks in words."""
    tuning, state = world.resource(Pacing), world.resource(PacingState)
    if tuning.goal is not None:
        return _along_route(world, tuning.goal, tuning.detour), "ahead on the route to the goal"
    middle = _middle(world)
    heading = middle - (middle if state.trail is None else state.trail)
    if (length := np.hypot(*heading)) < _UNDER_WAY:
        return None, "round the players, who have not set out"

    def is_in_front(places: Floats) -> NDArray[np.bool_]:
        offsets = places - middle
        return np.asarray(offsets @ heading >= _IN_FRONT * length * np.hypot(*offsets.T))

    return is_in_front, "in the direction that the players are going"


def _along_route(world: World, goal: Vec2, detour: float) -> Test:
    """Nearer to the goal than any player, and so near the leader's best way as to add little to it."""
    players = living_protagonists(world)[Position.xy].astype(np.float64)
    end = _end_of_route(world, players, goal)
    left = walking_distances(world, players, origins=end)
    leader, least = players[left.argmin()], left.min()

    def is_ahead(places: Floats) -> NDArray[np.bool_]:
        onward = walking_distances(world, places, origins=end)
        through = walking_distances(world, places, origins=leader) + onward
        return np.asarray((onward < least) & (through <= least + detour))

    return is_ahead


def _end_of_route(world: World, players: Floats, goal: Vec2) -> Floats:
    """While the goal is cut off, as by a door, the route ends as near to it as one can walk."""
    grid, end = world.grid, np.array(goal, np.float64)
    if grid is None:
        return end
    if np.isfinite(walking_distances(world, players, origins=end)).any():
        return end
    start = players[np.hypot(*(players - end).T).argmin()].clip(0, (grid.width - 0.5, grid.height - 0.5))
    points = find_path(grid, start, end).points
    return np.asarray(points[-1], np.float64) if len(points) else end


def _middle(world: World) -> Floats:
    middle: Floats = living_protagonists(world)[Position.xy].astype(np.float64).mean(axis=0)
    return middle
