"""Units whose own lot has changed: they were put elsewhere, or a wall that their way lacks holds them up."""

import math

import numpy as np

from rabble.components import Destination, Position, Steering, SteerMode, Travel
from rabble.components.ways import WayRoute
from rabble.engine import World
from rabble.engine.kernels import lean_kernel
from rabble.systems.living import living
from rabble.systems.movement import Movement, body_grid
from rabble.systems.navigation.following.pursuit import ROADS, Codes, Flags, Floats, Longs, Units
from rabble.systems.navigation.following.state import WayState
from rabble.systems.navigation.following.ways import MeshWay, Way
from rabble.systems.navigation.waypoint_sight import lines_clear

_MOVING, _BLOCKED, _IDLE = int(Travel.MOVING), int(Travel.BLOCKED), int(SteerMode.IDLE)
_HELD_UP = 0.6  # of strain
_PATIENCE_SECONDS = 1.0  # before a unit that is held up searches again, and as long again before it gives up
_AHEAD = 32.0  # in radii: how far off a wall may be that holds up a whole crowd


def resume(world: World, rows: Longs) -> None:
    """Send on those of `rows` that are blocked and idle, since what blocked them may no longer."""
    status = world.array(Destination.status)
    status[rows[(status[rows] == _BLOCKED) & (world.array(Steering.mode)[rows] == _IDLE)]] = _MOVING


def review_setbacks(
    world: World, movement: Movement, way: Way, state: WayState, units: Units, rows: Longs, now: int
) -> None:
    held, due = world.array(WayRoute.held), np.empty(len(rows), np.int64)
    period = max(world.ticks(_PATIENCE_SECONDS), 1)
    count, outdated = _review(
        units, rows, world.array(WayRoute.seen_at), world.array(WayRoute.tried_at), held,
        way.ground.kind == ROADS, state.search.entity if state.search else 0, now, world.dt, period, due,
    )  # fmt: skip
    if outdated:
        state.search = None
    if count == 0:
        return
    due = due[:count]
    if world.grid is None:
        held[due] = 0
        return
    walls = body_grid(world.grid, movement).walls.copy()
    radius, here = units.radius[due].astype(np.float64), units.xy[due].astype(np.float64)
    steps = units.waypoint[due] - here
    lengths = np.maximum(np.hypot(*steps.T), 1e-9)
    ahead = steps / lengths[:, None]
    far = here + ahead * np.clip(lengths - radius, 0, _AHEAD * radius)[:, None]
    crossed = ~lines_clear(walls, 0.01, here, far)
    touching = ~_fit(walls, 1.1 * radius, here, here)
    blocked = units.status[due] == _BLOCKED
    if blocked.any():
        near = here + ahead * np.minimum(radius, lengths)[:, None]
        freed = due[blocked & ~crossed & _fit(walls, 0.98 * radius, near, far)]
        held[freed] = 0
        resume(world, freed)
    walled = ~blocked & (crossed | touching)
    held[due[~blocked & ~walled]] = 0
    for index in np.flatnonzero(walled).tolist():
        row = int(due[index])
        if not (_is_misled(way, units, row) if crossed[index] else _is_alone(world, units, row)):
            held[row] = 0
        elif held[row] == period:
            units.asked[row] = units.asked[row] or now
        elif units.asked[row] == 0:  # it has had its new search
            units.status[row], units.mode[row] = _BLOCKED, _IDLE


def _fit(walls: Flags, radii: Floats, starts: Floats, ends: Floats) -> Flags:
    fit = np.empty(len(radii), np.bool_)
    for radius in np.unique(radii).tolist():
        same = radii == radius
        fit[same] = lines_clear(walls, radius, starts[same], ends[same])
    return fit


def _is_misled(way: Way, units: Units, row: int) -> bool:
    """Whether the way knows nothing of the wall ahead. If it does, a crowd has pushed the unit behind it."""
    if isinstance(way, MeshWay):
        hit = way.current.raycast(units.at[row], units.waypoint[row])
        return hit is None or math.dist(hit, units.waypoint[row]) < float(units.radius[row])
    return way.ground.walls.size == 0


def _is_alone(world: World, units: Units, row: int) -> bool:
    """Whether it touches no body, but for those that are blocked."""
    others = living(world, Steering, Position).rows
    gaps = np.hypot(*(units.xy.take(others, axis=0) - units.xy[row]).T) - units.radius.take(others)
    return int(np.count_nonzero(units.status[others[gaps < 2 * units.radius[row]]] != _BLOCKED)) == 1


@lean_kernel
def _review(
    u: Units,
    rows: Longs,
    seen_at: Floats,
    tried_at: Floats,
    held: Codes,
    on_roads: bool,
    searching: int,
    now: int,
    dt: float,
    period: int,
    due: Longs,
) -> tuple[int, bool]:
    """Fill `due` with those held up for a whole number of periods, and count them.

    Also says whether the entity that is `searching` has been put elsewhere.
    """
    count, outdated = 0, False
    for row in rows:
        x, y, r = u.xy[row, 0], u.xy[row, 1], u.radius[row]
        if u.served[row] == now - 1:
            tried_at[row, 0], tried_at[row, 1] = seen_at[row, 0], seen_at[row, 1]
        stride = max(r, 2 * u.max_speed[row] * dt)
        jumped = (x - seen_at[row, 0]) ** 2 + (y - seen_at[row, 1]) ** 2 > stride * stride
        seen_at[row, 0], seen_at[row, 1] = x, y
        waits = u.status[row] == _BLOCKED and u.mode[row] == _IDLE
        if u.crossing[row] or not (waits or u.status[row] == _MOVING):
            held[row] = 0
            continue
        if jumped:
            outdated |= u.ids[row] == searching
            held[row] = 0
            if waits or not u.reachable[row]:
                u.status[row], u.routed[row], u.asked[row] = _MOVING, False, now
            continue
        strayed = (x - tried_at[row, 0]) ** 2 + (y - tried_at[row, 1]) ** 2 > r * r
        if waits and not u.reachable[row]:
            # From here it may join other roads, or have the room that it lacked.
            if strayed and u.asked[row] == 0 and (on_roads or u.first[row] == u.last[row]):
                u.asked[row] = now
            held[row] = 0
        elif (held[row] > 0) if waits else (u.routed[row] and u.strain[row] > _HELD_UP):
            held[row] = held[row] + 1 if held[row] < 3 * period else 2 * period + 1
            if held[row] % period == 0:
                due[count] = row
                count += 1
        else:
            held[row] = max(held[row] - 2, 0)
    return count, outdated
