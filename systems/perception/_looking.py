"""The kernels of rays and of sight. They share one walk through the grid, and so one file.

`min` and `max` get two arguments of one type throughout: numba compiles each other form apart.
"""

import math
from collections.abc import Callable
from typing import cast

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.sharing import own_thread, shared_range

Bools = NDArray[np.bool_]
Doubles = NDArray[np.float64]
Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Cone = tuple[float, float, float]  # its axis, and the signed square of the cosine of half its width
Window = tuple[int, float, int, int]

_SHARED_BIT = 63  # as in _buckets.py
_SLACK = 1e-6  # covers rounding: in bounds, which must err wide, and at the edge of a cone
_FARTHEST_BUCKET = 2.0**50  # as in _buckets.py
_NO_ROW = 2**31
_EDGE = 2.0**-8  # so that a point on the edge of a footprint lies in its own cell
_ALL_ROUND = 0.0, 0.0, -1.0

# numba compiles a helper again for each literal and each width of integer that it is given.
_int64 = cast(Callable[[object], int], np.int64)


@lean_kernel
def _is_wall(walls: Bools, x: int, y: int) -> bool:
    # As unsigned numbers, negative ones are too large. With no branch, numba counts no references here.
    column = min(np.uint64(x), np.uint64(walls.shape[1] - 1))
    row = min(np.uint64(y), np.uint64(walls.shape[0] - 1))
    return bool(walls[row, column] | (column != np.uint64(x)) | (row != np.uint64(y)))


@lean_kernel
def _cell(coordinate: float, size: int) -> int:
    """The cell on one axis, or the first one outside the grid."""
    return math.floor(min(coordinate, float(size)) if coordinate > -1 else -1.0)


@lean_kernel
def _on_grid(walls: Bools, x: float, y: float) -> bool:
    return bool((x >= 0) & (x < walls.shape[1]) & (y >= 0) & (y < walls.shape[0]))


@lean_kernel
def _wall_between(walls: Bools, ax: float, ay: float, bx: float, by: float) -> tuple[bool, int, int]:
    """Walk from a's cell to b's, heeding neither. Returns whether it met a wall, and the last cell."""
    x, y = _cell(ax, walls.shape[1]), _cell(ay, walls.shape[0])
    end_x, end_y = _cell(bx, walls.shape[1]), _cell(by, walls.shape[0])
    step_x, step_y = (1 if bx > ax else -1), (1 if by > ay else -1)
    while x != end_x or y != end_y:
        # Which side of the corner ahead the line passes. Swapping a and b swaps the two products, so
        # rounding can't make the way back differ.
        corner_x, corner_y = x + (step_x > 0), y + (step_y > 0)
        lean = abs(ay - corner_y) * abs(bx - corner_x) - abs(ax - corner_x) * abs(by - corner_y)
        across = (x != end_x) & ((y == end_y) | (lean >= 0))
        down = (y != end_y) & ((x == end_x) | (lean <= 0))
        if across & down:  # right through the corner, touching the cells on both sides
            if _is_wall(walls, x + step_x, y):
                return True, x + step_x, y
            if _is_wall(walls, x, y + step_y):
                return True, x, y + step_y
        x += step_x * across
        y += step_y * down
        if _is_wall(walls, x, y) & ((x != end_x) | (y != end_y)):
            return True, x, y
    return False, x, y


@lean_kernel
def _first_wall(walls: Bools, ax: float, ay: float, bx: float, by: float) -> tuple[bool, int, int]:
    """As `_wall_between`, but the cells at both ends count."""
    x, y = _cell(ax, walls.shape[1]), _cell(ay, walls.shape[0])
    if not _is_wall(walls, x, y):
        _, x, y = _wall_between(walls, ax, ay, bx, by)
    return _is_wall(walls, x, y), x, y


@lean_kernel
def clear_stretches(walls: Bools, starts: Floats, ends: Floats, targets: Floats, clear: Bools) -> None:
    for i in range(len(starts)):
        ax, ay = np.float64(starts[i, 0]), np.float64(starts[i, 1])
        bx, by = np.float64(ends[i, 0]), np.float64(ends[i, 1])
        clear[i] = False
        if _on_grid(walls, ax, ay) and _on_grid(walls, bx, by):
            hit, x, y = _wall_between(walls, ax, ay, bx, by)
            at_start = (x == int(ax)) & (y == int(ay))
            at_target = (x <= targets[i, 0] < x + 1) & (y <= targets[i, 1] < y + 1)
            clear[i] = not hit and (at_start | at_target or not _is_wall(walls, x, y))


@lean_kernel
def clear_lines(walls: Bools, starts: Doubles, ends: Doubles, clear: Bools) -> None:
    for i in range(len(starts)):
        clear[i] = not _first_wall(walls, starts[i, 0], starts[i, 1], ends[i, 0], ends[i, 1])[0]


@lean_kernel
def cast_rays(walls: Bools, starts: Doubles, stops: Doubles, hit: Bools, cells: Doubles) -> None:
    """For each ray that meets a wall: set `hit`, move its stop to the wall, and write the wall's cell."""
    for i in range(len(starts)):
        ax, ay, bx, by = starts[i, 0], starts[i, 1], stops[i, 0], stops[i, 1]
        hit[i], x, y = _first_wall(walls, ax, ay, bx, by)
        if not hit[i]:
            continue
        if x == _cell(ax, walls.shape[1]) and y == _cell(ay, walls.shape[0]):
            stops[i, 0], stops[i, 1] = ax, ay
            cells[i, 0], cells[i, 1] = np.floor(ax), np.floor(ay)
            continue
        face_x, face_y = x + (bx < ax), y + (by < ay)
        share_x = (face_x - ax) / (bx - ax) if bx != ax else -1.0
        share_y = (face_y - ay) / (by - ay) if by != ay else -1.0
        stops[i, 0] = face_x if share_x >= share_y else min(max(ax + share_y * (bx - ax), x), x + 1)
        stops[i, 1] = face_y if share_y >= share_x else min(max(ay + share_x * (by - ay), y), y + 1)
        cells[i, 0], cells[i, 1] = x, y


@lean_kernel
def _outline_view(walls: Bools, ax: float, ay: float, reach: float, view: Longs) -> tuple[int, int]:
    """Outline all that might be seen from a, in the open, so that a crowd behind a wall needs no rays.

    In each quadrant a fan of rays is swept row by row, and the walls at its edges narrow it. Returns the
    first and last grid rows reached; `view[row]` becomes the x from which, and up to which, they are covered.
    """
    x, y = _cell(ax, walls.shape[1]), _cell(ay, walls.shape[0])
    steps = int(min(reach + 1, float(walls.size)))
    top, bottom = y, y - 1
    for quadrant in range(4):
        step_x, step_y = 1 - 2 * (quadrant & 1), 1 - (quadrant & 2)
        edge_x, edge_y = abs(x + (step_x > 0) - ax), abs(y + (step_y > 0) - ay)
        low = high = 0  # the columns that the fan covers, counted from a's
        least_slope, most_slope = 0.0, math.inf
        for j in range(steps + 1):
            row = y + j * step_y
            while low <= high and _is_wall(walls, x + low * step_x, row):
                least_slope = max(least_slope, (low + edge_x - _SLACK) / (j - 1 + edge_y))
                low += 1
            if low > high:
                break
            while _is_wall(walls, x + high * step_x, row):
                high -= 1
            if j > 0:
                most_slope = min(most_slope, (high + edge_x + _SLACK) / (j - 1 + edge_y))
            farthest = min(most_slope * (j + edge_y + _SLACK) - edge_x, steps - 1.0)
            while high <= farthest and not _is_wall(walls, x + (high + 1) * step_x, row):
                high += 1
            first, last = x + min(low * step_x, high * step_x), x + max(low * step_x, high * step_x)
            if top <= row <= bottom:
                first, last = min(first, view[row, 0]), max(last, view[row, 1] - 1)
            view[row, 0], view[row, 1] = first, last + 1
            top, bottom = min(top, row), max(bottom, row)
            while low <= high and low + edge_x < least_slope * (j + edge_y):
                low += 1
    return top, bottom


@lean_kernel
def _is_enemy(hostile: Bools, side: int, other: int) -> bool:
    unlisted = len(hostile) - 1
    return bool(hostile[min(side, unlisted), min(other, unlisted)] & ((side != other) | (side < unlisted)))


@inlined
def _in_cone(dx: float, dy: float, cone: Cone) -> bool:
    along = dx * cone[0] + dy * cone[1]
    return along * abs(along) >= cone[2] * (dx * dx + dy * dy)


@lean_kernel
def _window(scaled: float, span: float, first: int, last: int, size: int) -> Window:
    """On one axis: the eye's bucket, its place in it, and the buckets within `span`, counted from it."""
    eye = min(scaled, _FARTHEST_BUCKET) if scaled > -_FARTHEST_BUCKET else -_FARTHEST_BUCKET
    home = math.floor(eye)
    start = math.floor(eye - span) if eye - span > first else first
    end = math.floor(eye + span) if eye + span < last else last
    if end - start >= size:  # wider than the table: visit each bucket where it comes nearest
        start, end = home - size // 2, home + size // 2
    return home, eye - home, start - home, end - home


@lean_kernel
def _shortlist(
    places: Floats, members: Ints, start: int, end: int, enemies: int, ax: float, ay: float,
    cone: Cone, limit: float, picks: Ints,
) -> int:  # fmt: skip
    """List a bucket's enemies in the cone and within `limit`, squared, led by about the nearest.

    Friend and foe alternate at random in a melee, so neither loop has a branch to mispredict.
    """
    count = 1
    for at in range(np.uint64(start), np.uint64(end)):
        dx, dy = places[at, 0] - ax, places[at, 1] - ay
        picks[np.uint64(count)] = at
        enemy = (enemies >> min(_int64(members[at, 1]), _SHARED_BIT)) & 1
        count += enemy & (dx * dx + dy * dy <= limit) & _in_cone(dx, dy, cone)
    key, steps = 1 << 62, 2.0**30 / (limit + _SLACK)
    for pick in range(1, count):
        place = _int64(picks[pick])
        dx, dy = places[place, 0] - ax, places[place, 1] - ay
        key = min(key, (int((dx * dx + dy * dy) * steps) << 31) + place)
    picks[0] = key & (2**31 - 1)
    return count if count > 1 else 0


@lean_kernel
def _outlines(view: Longs, top: int, bottom: int, left: float, upper: float, size: float) -> bool:
    """Whether a view covers any of a square, or a cell next to it, as it does for a tower on a wall."""
    covered = False
    first, last = _cell(upper - 1, bottom + 1), _cell(upper + size * (1 - _SLACK) + 1, bottom)
    for row in range(max(first, top), last + 1):
        covered |= (view[np.uint64(row), 0] < left + size + 1) & (view[np.uint64(row), 1] > left - 1)
    return covered


@lean_kernel
def look(
    lookers: Longs,
    seen: Longs,
    xy: Floats,
    facings: Floats,
    ranges: Floats,
    angles: Floats,
    factions: Ints,
    side_of: Ints,
    hostile: Bools,
    enemy_masks: Longs,
    layout: tuple[float, int, int, int, int, int, int],
    starts: Ints,
    masks: Longs,
    places: Floats,
    members: Ints,
    walls: Bools,
    views: Longs,
    shortlists: Ints,
) -> None:
    """Write in `seen` the row of the target that each looker sees, or -1.

    Empty `walls` stand for the open plane. The buckets are described in _buckets.py.
    """
    scale, width, height, first_x, first_y, last_x, last_y = layout
    to_buckets = scale * scale * (1 + _SLACK)
    view, picks = views[own_thread()], shortlists[own_thread()]
    for i in shared_range(len(lookers), 1, 64):
        me = lookers[i]
        side = _int64(side_of[factions[me]])
        seen[i] = -1
        ax, ay, reach = np.float64(xy[me, 0]), np.float64(xy[me, 1]), np.float64(ranges[me])
        enemies, span = enemy_masks[min(side, len(hostile) - 1)], reach * scale * (1 + _SLACK)
        if len(hostile) - 1 <= side < _SHARED_BIT:
            enemies &= ~(1 << side)
        home_x, inset_x, x0, x1 = _window(ax * scale, span, first_x, last_x, width)
        home_y, inset_y, y0, y1 = _window(ay * scale, span, first_y, last_y, height)

        # Most lookers have nobody but friends about them, and stop here.
        about, line = 0, home_y + y0
        while line <= home_y + y1 and not about:
            column = home_x + x0
            while column <= home_x + x1 and not about:
                about = masks[np.uint64((line & (height - 1)) * width + (column & (width - 1)))] & enemies
                column += 1
            line += 1
        if not about or (walls.size and not _on_grid(walls, ax, ay)):
            continue

        half, facing = angles[me] / 2 + _SLACK, np.float64(facings[me])
        cone = _ALL_ROUND
        if half < math.pi:
            cosine = math.cos(half)
            cone = math.cos(facing), math.sin(facing), cosine * abs(cosine)
        best, best_row = reach * reach, _int64(_NO_ROW)

        # Search rings of buckets outwards. Once a wall hides a candidate, the view is outlined.
        outlined, top, bottom = False, _int64(0), _int64(0)
        inset = min(min(inset_x, 1 - inset_x), min(inset_y, 1 - inset_y))
        wraps = x1 - x0 >= width or y1 - y0 >= height
        for ring in range(max(max(-x0, x1), max(-y0, y1)) + 1):
            gap = max(ring - 1 + inset, 0.0)
            if gap * gap > best * to_buckets:
                break
            for y in range(max(-ring, y0), min(ring, y1) + 1):
                gap_y = max(max(y - inset_y, inset_y - y - 1), 0.0)
                stride = 1 if abs(y) == ring else 2 * ring  # between its top and bottom a ring is hollow
                x = (max(-ring, x0) if stride == 1 else -ring) - stride
                while x + stride <= min(ring, x1):
                    x += stride
                    bucket = ((home_y + y) & (height - 1)) * width + ((home_x + x) & (width - 1))
                    gap_x = max(max(x - inset_x, inset_x - x - 1), 0.0)
                    near = gap_x * gap_x + gap_y * gap_y <= best * to_buckets
                    if not near & (x >= x0) & (masks[np.uint64(bucket)] & enemies != 0):
                        continue
                    left, upper = (home_x + x) / scale, (home_y + y) / scale
                    if outlined and not wraps and not _outlines(view, top, bottom, left, upper, 1 / scale):
                        continue
                    start, end = starts[bucket], starts[bucket + 1]
                    count = _shortlist(places, members, start, end, enemies, ax, ay, cone, best, picks)
                    for pick in range(count):
                        at = np.uint32(picks[pick])
                        bx, by, row = np.float64(places[at, 0]), np.float64(places[at, 1]), members[at, 0]
                        squared = (bx - ax) * (bx - ax) + (by - ay) * (by - ay)
                        if squared > best or (squared == best and row >= best_row) or row == me:
                            continue
                        if not _is_enemy(hostile, side, _int64(members[at, 1])):
                            continue
                        if walls.size and not _on_grid(walls, bx, by):
                            continue
                        if outlined and not (
                            (top <= by < bottom + 1 and view[int(by), 0] <= bx < view[int(by), 1])
                            or _is_wall(walls, int(bx), int(by))
                        ):
                            continue
                        if not (walls.size and _wall_between(walls, ax, ay, bx, by)[0]):
                            seen[i], best, best_row = row, squared, row
                        elif not (outlined or _is_wall(walls, int(ax), int(ay))):
                            top, bottom = _outline_view(walls, ax, ay, math.sqrt(best) + _SLACK, view)
                            outlined = True


@lean_kernel
def remember(
    lookers: Longs, seen: Longs, ids: Longs, everyone: Longs, xy: Floats, factions: Ints, side_of: Ints,
    hostile: Bools, memories: Floats, targets: Longs, visible: Bools, distances: Floats, last_seen: Floats,
    last_seen_ticks: Longs, tick: int, dt: float,
) -> None:  # fmt: skip
    """Write what the lookers saw into their columns. Those who saw nobody keep or forget their targets."""
    for i in range(len(lookers)):
        me, row = lookers[i], seen[i]
        visible[me] = row >= 0
        if row >= 0:
            targets[me], last_seen_ticks[me] = ids[row], tick
            last_seen[me, 0], last_seen[me, 1] = xy[row, 0], xy[row, 1]
        elif targets[me] != 0:
            low, high = 0, len(everyone) - 1
            while low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if ids[everyone[middle]] < targets[me] else (low, middle)
            row = everyone[low]
            enemy = _is_enemy(hostile, _int64(side_of[factions[me]]), _int64(side_of[factions[row]]))
            faded = tick - last_seen_ticks[me] > memories[me] / dt + 0.5
            if ids[row] != targets[me] or faded or not enemy:
                targets[me] = 0
        dx, dy = np.float64(last_seen[me, 0]) - xy[me, 0], np.float64(last_seen[me, 1]) - xy[me, 1]
        distances[me] = math.sqrt(dx * dx + dy * dy) if targets[me] != 0 else math.inf


@lean_kernel
def look_at_footprints(
    lookers: Longs, blocks: Longs, boxes: Ints, armed: Bools, ids: Longs, xy: Floats, facings: Floats,
    ranges: Floats, angles: Floats, factions: Ints, side_of: Ints, hostile: Bools, walls: Bools,
    targets: Longs, visible: Bools, distances: Floats, last_seen: Floats, last_seen_ticks: Longs, tick: int,
) -> None:  # fmt: skip
    """A footprint is seen at its nearest point. An unarmed one counts only if nothing else is in view."""
    for i in range(len(lookers)):
        me = lookers[i]
        side, reach = _int64(side_of[factions[me]]), np.float64(ranges[me])
        ax, ay = np.float64(xy[me, 0]), np.float64(xy[me, 1])
        half, facing = angles[me] / 2 + _SLACK, np.float64(facings[me])
        cosine = math.cos(min(half, math.pi))
        cone = (math.cos(facing), math.sin(facing), cosine * abs(cosine)) if half < math.pi else _ALL_ROUND
        best = np.float64(distances[me]) if visible[me] else math.inf
        for place in range(len(blocks)):
            bx = min(max(ax, boxes[place, 0] + _EDGE), boxes[place, 2] - _EDGE)
            by = min(max(ay, boxes[place, 1] + _EDGE), boxes[place, 3] - _EDGE)
            squared, row = (bx - ax) * (bx - ax) + (by - ay) * (by - ay), blocks[place]
            if squared > reach * reach or row == me:
                continue
            distance = math.sqrt(squared)
            rank = distance if armed[row] else distance + reach + 1
            if rank >= best or not _is_enemy(hostile, side, _int64(side_of[factions[row]])):
                continue
            if not _in_cone(bx - ax, by - ay, cone):
                continue
            if walls.size and not (_on_grid(walls, ax, ay) and _on_grid(walls, bx, by)):
                continue
            if not (walls.size and _wall_between(walls, ax, ay, bx, by)[0]):
                best, targets[me], visible[me], distances[me] = rank, ids[row], True, distance
                last_seen[me, 0], last_seen[me, 1], last_seen_ticks[me] = bx, by, tick
