"""All that looks along straight lines: for a way past obstacles, and for the furthest crumb of a trail."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Grid, World
from rabble.engine.kernels import inlined, kernel, lean_kernel
from rabble.systems.movement import Movements, body_grid

Floats = NDArray[np.float32]
Longs = NDArray[np.int64]
Codes = NDArray[np.int32]
Room = NDArray[np.uint8]

CRUMBS = 1024  # a copy, checked by a test: a kernel's disk cache would miss an edit to an imported constant
SLIM = 0.85  # the part of its radius that must fit, so that a body can look along a wall that it touches
FEELER = math.pi / 12  # between the directions that it tries...
FEELERS = 11  # ...on each side
BERTH = 0.2  # radians added to a way that just grazes an obstacle
TILE = 4.0  # the side of the squares by which bodies that hold are sorted
NEXT_ROW = 1 << 32
MOST_BODIES = 64  # that one unit heeds
LOOK_TICKS = 16  # between a flock member's looks; a power of two
AT_CRUMB = 1.0
STRIDE = 0.5  # a member goes this much further for a look at the next crumb, as a part of `AT_CRUMB`
ELBOW = 5.0  # the cells that must be free for a member to swing wide of a corner
BESIDE = 6  # the nearest neighbours, which alone can be beside it
HOPELESS = 255

_long: Callable[[Any], int] = np.int64  # type: ignore[assignment]  # so that a helper is compiled once
NO_WALLS: Room = np.empty((0, 0), np.uint8)


def by_walls(world: World, rows: Longs) -> Iterator[tuple[Room, Longs]]:
    """The walls of each movement class, and the places in `rows` of its units."""
    if world.grid is None:
        yield NO_WALLS, np.arange(len(rows))
        return
    for movement, members in world.resource(Movements).split(world, rows):
        places = np.arange(len(rows)) if members is rows else rows.searchsorted(members)
        yield body_grid(world.grid, movement).derived(_room_of), places


def _room_of(grid: Grid) -> Room:
    """For each cell, the king's moves to the nearest wall or out of the grid, up to 254."""
    room = np.pad(~grid.walls * np.uint8(254), 1)
    _spread(room)
    return np.ascontiguousarray(room[1:-1, 1:-1])


@lean_kernel
def _spread(room: Room) -> None:
    height, width = room.shape
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            near = min(min(room[y - 1, x - 1], room[y - 1, x]), min(room[y - 1, x + 1], room[y, x - 1]))
            room[y, x] = min(np.int64(room[y, x]), np.int64(near) + 1)
    for y in range(height - 2, 0, -1):
        for x in range(width - 2, 0, -1):
            near = min(min(room[y + 1, x - 1], room[y + 1, x]), min(room[y + 1, x + 1], room[y, x + 1]))
            room[y, x] = min(np.int64(room[y, x]), np.int64(near) + 1)


@lean_kernel
def fits(room: Room, x: float, y: float, dx: float, dy: float, radius: float) -> bool:
    """Whether a disc can move by (dx, dy) and touch no wall. In the open it takes long strides."""
    height, width = room.shape
    if height == 0:
        return True
    length = math.sqrt(dx * dx + dy * dy)
    dx, dy, done = dx / max(length, 1e-12), dy / max(length, 1e-12), 0.0
    radius = max(radius, 0.05)
    step = min(radius, 0.5)
    while True:
        at_x, at_y = x + dx * done, y + dy * done
        if not (0 <= at_x < width and 0 <= at_y < height):
            return False
        clear = room[np.uint64(at_y), np.uint64(at_x)] - 1.0 - radius
        if clear < 0 and done > 0:
            for row in range(math.floor(at_y - radius), math.floor(at_y + radius) + 1):
                for column in range(math.floor(at_x - radius), math.floor(at_x + radius) + 1):
                    if not (0 <= column < width and 0 <= row < height) or room[row, column] == 0:
                        off_x = at_x - min(max(at_x, column), column + 1.0)
                        off_y = at_y - min(max(at_y, row), row + 1.0)
                        if off_x * off_x + off_y * off_y < radius * radius:
                            return False
        if not done + max(clear, 0.0) < length:
            return True
        done = min(done + max(clear, step), length)


@lean_kernel
def _open(
    room: Room, bodies: Floats, count: int, x: float, y: float, angle: float, length: float, radius: float
) -> bool:
    """Whether a way is free of walls, and of `bodies`: each an offset, and the distance to keep."""
    cos, sin = math.cos(angle), math.sin(angle)
    for body in range(count):
        dx, dy = bodies[body, 0], bodies[body, 1]
        ahead, aside = cos * dx + sin * dy, cos * dy - sin * dx
        beyond = max(ahead - length, 0.0)
        if ahead > 0 and beyond * beyond + aside * aside < bodies[body, 2] * bodies[body, 2]:
            return False
    return fits(room, x, y, cos * length, sin * length, SLIM * radius)


@kernel
def find_turns(
    places: Longs,
    rows: Longs,
    room: Room,
    holders: Longs,
    tiles: Longs,
    widest: float,
    xy: Floats,
    radius: Floats,
    foresight: Floats,
    side: Codes,
    wishes: Floats,
    distances: Floats,
    turns: Floats,
) -> None:
    """The least turn of each wish that leaves its way open. `holders` are rows, sorted by `tiles`."""
    bodies = np.empty((MOST_BODIES, 3), np.float32)
    for place in places:
        row = rows[place]
        x, y, r = np.float64(xy[row, 0]), np.float64(xy[row, 1]), np.float64(radius[row])
        wish_x, wish_y = np.float64(wishes[2 * place]), np.float64(wishes[2 * place + 1])
        speed, kept, distance = math.sqrt(wish_x * wish_x + wish_y * wish_y), side[row], distances[place]
        turns[place], side[row] = 0.0, 0
        if not speed > 0:
            continue
        length, count = min(speed * foresight[row] + r, distance), _long(0)
        span = length + r + widest
        north, south = _tile(y - span), _tile(y + span)
        for line in range(north, south + 1 if len(holders) else north):
            first = np.searchsorted(tiles, line * NEXT_ROW + _tile(x - span))
            last = line * NEXT_ROW + _tile(x + span)
            while first < len(tiles) and tiles[first] <= last and count < MOST_BODIES:
                other, first = holders[first], first + 1
                dx, dy, both = xy[other, 0] - x, xy[other, 1] - y, r + radius[other]
                to_goal = math.hypot(dx - wish_x * distance / speed, dy - wish_y * distance / speed)
                # There is no getting round one that stands on the goal.
                if other != row and math.hypot(dx, dy) < length + both and to_goal > both:
                    bodies[count, 0], bodies[count, 1], bodies[count, 2] = dx, dy, both
                    count += 1
        straight = math.atan2(wish_y, wish_x)
        if _open(room, bodies, count, x, y, straight, length, r):
            continue
        # It keeps to the side that it chose, or it would dither before a flat wall.
        for attempt in range(2 * FEELERS):
            if kept == 0:
                way, wide = 1 - 2 * (attempt & 1), FEELER * (attempt // 2 + 1)
            else:
                way, wide = kept if attempt < FEELERS else -kept, FEELER * (attempt % FEELERS + 1)
            if _open(room, bodies, count, x, y, straight + way * wide, length, r):
                narrow = wide - FEELER
                for _ in range(4):
                    middle = 0.5 * (narrow + wide)
                    if _open(room, bodies, count, x, y, straight + way * middle, length, r):
                        wide = middle
                    else:
                        narrow = middle
                wider = wide + min(wide, BERTH)
                if _open(room, bodies, count, x, y, straight + way * wider, length, r):
                    wide = wider
                turns[place], side[row] = way * wide, way
                break


@inlined
def _tile(coordinate: float) -> int:
    return math.floor(coordinate / TILE) + (1 << 30)


@inlined
def _sees(room: Room, x: float, y: float, points: Floats, index: int, radius: float) -> bool:
    return fits(room, x, y, points[index, 0] - x, points[index, 1] - y, radius)


@lean_kernel
def find_crumbs(
    places: Longs,
    rows: Longs,
    ids: Longs,
    room: Room,
    tick: int,
    trail_of: Longs,
    leaders: Floats,
    laid: Longs,
    crumbs: Floats,
    xy: Floats,
    radius: Floats,
    resting: NDArray[np.bool_],
    crumb: Longs,
    last_crumb: Longs,
    berth: Codes,
    lost: Codes,
    refuge: Floats,
) -> None:
    """Have each member whose turn it is look for its leader, or else for the newest crumb that it can see."""
    for place in places:
        row, own = rows[place], trail_of[place]
        if own < 0 or resting[row]:
            continue
        x, y, body = np.float64(xy[row, 0]), np.float64(xy[row, 1]), SLIM * radius[row]
        newest = laid[own] - 1
        oldest = max(newest - CRUMBS + 1, 0)
        best = min(max(last_crumb[row], oldest), newest)
        at = best & (CRUMBS - 1)
        gap = math.hypot(crumbs[own, at, 0] - x, crumbs[own, at, 1] - y)
        there = crumb[row] >= 0 and gap < AT_CRUMB and (tick + ids[row]) & 1 == 0
        if (tick + ids[row]) & (LOOK_TICKS - 1) and not there:
            continue
        trail = crumbs[own]
        if _sees(room, x, y, leaders, own, body):
            crumb[row], last_crumb[row], lost[row] = -1, newest, 0
            refuge[row, 0], refuge[row, 1] = x, y
            continue
        # Back from the last that it saw, in growing steps, until one is in sight; then on, likewise.
        seen, step = _sees(room, x, y, trail, at, body), 1
        start = best
        while not seen and best > oldest and start - best < 256:
            best, step = max(best - step, oldest), step + 1 + (step >> 2) if start - best > 6 else 1
            seen = _sees(room, x, y, trail, best & (CRUMBS - 1), body)
        if not seen:  # perhaps the trail comes by again
            best = start
            for _ in range(8):
                best = min(best + 1 + (best - start), newest)
                seen = _sees(room, x, y, trail, best & (CRUMBS - 1), body)
                if seen or best == newest:
                    break
        if not seen:
            crumb[row], lost[row] = start, lost[row] or HOPELESS
            continue
        step = 1
        while step and best < newest:
            onward = min(best + step, newest)
            if _sees(room, x, y, trail, onward & (CRUMBS - 1), body):
                best, step = onward, 2 * step
            else:
                step >>= 2
        at = best & (CRUMBS - 1)
        # The next may be round a corner that the leader, being smaller, cut closer.
        if best < newest and math.hypot(trail[at, 0] - x, trail[at, 1] - y) < STRIDE * AT_CRUMB + body:
            best += 1
        # The trail goes out of sight on one side, so the corner is there. Is there room on the other?
        dx, dy, hidden = trail[at, 0] - x, trail[at, 1] - y, min(best + 3, newest) & (CRUMBS - 1)
        way = -1 if dx * (trail[hidden, 1] - y) > dy * (trail[hidden, 0] - x) else 1
        scale = ELBOW / max(math.hypot(dx, dy), 1e-9)
        wide_x, wide_y = scale * (0.8 * dx - 0.6 * way * dy), scale * (0.8 * dy + 0.6 * way * dx)
        berth[row] = way * fits(room, x, y, wide_x, wide_y, body)
        crumb[row], last_crumb[row], lost[row] = best, best, 0
        refuge[row, 0], refuge[row, 1] = x, y


@lean_kernel
def find_mates(
    places: Longs,
    rows: Longs,
    room: Room,
    order: NDArray[np.uint32],
    rank: Longs,
    neighbours: NDArray[np.uint32],
    trail_of: Longs,
    xy: Floats,
    radius: Floats,
    lost_before: Codes,
    lost: Codes,
    gap: Floats,
    resting: NDArray[np.bool_],
    settling: bool,
    guides: Longs,
    beside_rest: NDArray[np.bool_],
) -> None:
    """What each member sees of its mates.

    A guide is the row of one that is nearer to the trail than a member that has lost it, or -1.
    """
    for place in places:
        row = rows[place]
        guides[place], beside_rest[place] = -1, False
        if trail_of[place] < 0 or resting[row]:
            continue
        x, y, least = np.float64(xy[row, 0]), np.float64(xy[row, 1]), HOPELESS - 1
        for k in range(BESIDE if settling else 0):
            mate = order[neighbours[rank[place], k]]
            other = rows[mate]
            if resting[other] and trail_of[mate] == trail_of[place] and not beside_rest[place]:
                near = radius[row] + radius[other] + 1.5 * gap[row]
                if math.hypot(xy[other, 0] - x, xy[other, 1] - y) < near:
                    beside_rest[place] = _sees(room, x, y, xy, other, 0.5 * radius[row])
        if lost[row] == 0:
            continue
        for k in range(neighbours.shape[1]):
            mate = order[neighbours[rank[place], k]]
            nearer = mate != place and trail_of[mate] == trail_of[place] and lost_before[mate] < least
            if nearer and _sees(room, x, y, xy, rows[mate], SLIM * radius[row]):
                least, guides[place] = lost_before[mate], rows[mate]
        lost[row] = least + 1
