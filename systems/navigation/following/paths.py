"""The queue of searches, and the pool in which their paths are kept."""

import numpy as np

from rabble.components import Destination, Position, SteerMode, Travel
from rabble.components.ways import WayRoute
from rabble.engine import World
from rabble.systems.navigation.following.pursuit import Floats, Longs, Units, hand_out
from rabble.systems.navigation.following.state import FollowedWays, WaySearch, WayState
from rabble.systems.navigation.following.ways import Found, Guide

BUDGET = 10_000  # the work of one movement's searches in a tick, give or take a slice. A node counts 1
_FEE = 400  # what a search takes besides its nodes
_RESTARTS = 2  # after which a search runs to its end, since a world that keeps changing would starve it
_CALM, _RUSH = 16, 128  # goals waiting: between these, a search's weight rises from 1 to 2
_SPARE_POINTS = 1024
_MOVING, _IDLE = int(Travel.MOVING), int(SteerMode.IDLE)


def serve(guide: Guide, state: WayState, units: Units, rows: Longs, now: int) -> None:
    """Search for those that have waited longest, and then by id, until the budget is spent."""
    asked = units.asked.take(rows)
    waiting = rows[(asked > 0) & (asked <= now)]
    if len(waiting):
        free = (units.status[waiting] == _MOVING) | (units.mode[waiting] == _IDLE)
        waiting = waiting[free & ~units.crossing[waiting]]
        waiting = waiting[np.argsort(units.asked[waiting], kind="stable")]
    if state.search and state.search.entity not in units.ids[waiting]:
        state.search = guide.running = None
    budget, weight = BUDGET, _haste(units, waiting)
    while len(waiting) and budget > 0:
        if state.search is None:
            state.search = _request(units, int(waiting[0]))
            state.search.weight = weight
            budget -= _FEE
        search = state.search
        found, budget = _run(guide, search, budget)
        if found is None:
            return
        state.search = guide.running = None
        owner = int(waiting[units.ids[waiting] == search.entity][0])
        first, length = (
            _keep(state, units, rows, found),
            float(np.hypot(*np.diff(found.points, axis=0).T).sum()),
        )
        hand_out(
            guide.way.ground, units, waiting, owner, search.goal, state.points, state.links, first,
            length, found.cost / length if length > 0 else 1.0, found.reaches, now,
        )  # fmt: skip
        waiting = waiting[units.asked[waiting] > 0]


def _haste(units: Units, waiting: Longs) -> float:
    """With many journeys waiting, a fair path soon is worth more than the best one late."""
    if len(waiting) <= _CALM:
        return 1.0
    goals = np.sort(units.goal.view(np.int64).take(waiting))
    count = 1 + int(np.count_nonzero(goals[1:] != goals[:-1]))
    return 1.0 + min(max(count - _CALM, 0) / (_RUSH - _CALM), 1.0)


def _request(units: Units, row: int) -> WaySearch:
    x, y = (units.at if units.cell[row] >= 0 else units.xy)[row].tolist()
    to_x, to_y = units.goal[row].tolist()
    return WaySearch(int(units.ids[row]), (x, y), (to_x, to_y), float(units.radius[row]))


def _run(guide: Guide, search: WaySearch, budget: int) -> tuple[Found | None, int]:
    try:
        if guide.running is None or guide.running[0] is not search:
            guide.running = search, guide.way.planning(search)
            for _ in range(search.slices):
                next(guide.running[1])
        while budget > 0 or search.restarts >= _RESTARTS:
            budget -= next(guide.running[1])
            search.slices += 1
    except StopIteration as stop:
        return stop.value, budget
    return None, budget


def _keep(state: WayState, units: Units, rows: Longs, found: Found) -> int:
    """Add a path to the pool, and return the place of its first point."""
    if len(state.points) > 2 * state.points_kept + _SPARE_POINTS:
        _clear_out(state, units, rows)
    first, links = len(state.points), np.full(len(found.points), -1, np.int32)
    for point, kind in found.links:
        if kind not in state.kinds:
            state.kinds.append(kind)
        links[point] = state.kinds.index(kind)
    state.points, state.links = np.concatenate([state.points, found.points]), np.append(state.links, links)
    return first


def _clear_out(state: WayState, units: Units, rows: Longs) -> None:
    users = rows[units.routed[rows] & (units.first[rows] >= 0)]
    size = len(state.points) + 1
    opened = np.bincount(units.first[users], minlength=size) - np.bincount(
        units.last[users] + 1, minlength=size
    )
    used = np.cumsum(opened)[:-1] > 0
    places = np.cumsum(used) - 1
    for column in (units.first, units.step, units.last):
        column[users] = places[column[users]]
    state.points, state.links = state.points[used], state.links[used]
    state.points_kept = len(state.points)


def line_ahead(world: World, entity: int) -> Floats:
    here, route = world.get(entity, Position).xy, world.try_get(entity, WayRoute)
    if not (route and route.routed and world.get(entity, Destination).status == Travel.MOVING):
        return np.empty((0, 2))
    points = world.resource(FollowedWays).by_movement[route.movement].points
    return np.vstack([here, points[route.step : route.last], route.end])
