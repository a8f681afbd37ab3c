"""Each unit's nearest neighbours.

Units are sorted into horizontal strips, and along each strip by x. There is no table of cells,
so memory does not depend on how far apart they stand. Indices are unsigned, which spares numba
its check for negative ones.
"""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.lanes import on_stack
from rabble.systems.sharing import shared_range

Floats = NDArray[np.float32]
Indices = NDArray[np.uint32]
Keys = NDArray[np.int64]

NEIGHBOURS = 10
LANES = 8  # units that search together, as one SIMD vector
SLOTS = 1024  # the most candidates of one search; a power of two, since a slot is packed into a rank
LONGEST_RUN = 200  # a longer stretch of a strip holds a heap of stacked units, and is only sampled
BUNCH = 4  # candidates ranked in one go, while the best so far are in registers
LONE_RANGE = 4.0  # in strips: a unit that looks farther would swamp its group's search
PIECE = 256  # units that one thread takes at a time
HINTS = 16  # a power of two
STEPS = 8  # steps of x in the height of a strip
NEXT_STRIP = 2**32
DIGIT_BITS = 11
BUCKETS = 1 << DIGIT_BITS
NO_RANK = 2**31 - 1

# Offsets into blocks of scratch. Within one array the compiler can see that they never overlap.
_X, _Y, _LIMIT, _SCALE = range(0, 4 * LANES, LANES)
_ITS_X, _ITS_Y = 4 * LANES, 4 * LANES + SLOTS
_UNIT, _ITS_UNIT = NEIGHBOURS * LANES, (NEIGHBOURS + 1) * LANES
_GROUP, _BEST = _ITS_Y + SLOTS, _ITS_UNIT + SLOTS


@inlined
def _step(coordinate: float, per_unit: float) -> int:
    return math.floor(min(max(coordinate * per_unit, -1e9), 1e9)) + 2**30


@lean_kernel
def _first_from(keys: Keys, key: int) -> int:
    """The index of the first key that is not below `key`."""
    base, size = 0, len(keys)
    while size > 1:
        half = size >> 1
        base += half * (keys[np.uint64(base + half)] < key)
        size -= half
    return base + int(keys[np.uint64(base)] < key)


@inlined
def _rank(dx: float, dy: float, limit: float, scale: float, slot: int, wanted: bool) -> np.int32:
    squared = dx * dx + dy * dy
    rank = np.int32(np.int32(min(squared, limit) * scale) * SLOTS + slot)
    return rank if (squared < limit) & wanted else np.int32(NO_RANK)


@lean_kernel
def sort_into_strips(xy: Floats, strip: float, keys: Keys, rows: Indices) -> int:
    """Radix sort of `rows[0]`. Returns which half of `rows` and `keys` (each 2 x n) holds the result."""
    count = rows.shape[1]
    left = top = 2**31
    right = bottom = 0
    for i in range(count):
        column, row = _step(xy[rows[0, i], 0], STEPS / strip), _step(xy[rows[0, i], 1], 1.0 / strip)
        keys[0, i] = row * NEXT_STRIP + column
        left, right, top, bottom = min(left, column), max(right, column), min(top, row), max(bottom, row)
    corner = top * NEXT_STRIP + left
    places = on_stack(BUCKETS, np.uint32)
    side = 0
    for axis in range(2):
        extent = bottom - top if axis else right - left
        shift = 32 * axis
        while extent > 0:
            mask = (1 << min(DIGIT_BITS, 32 * (axis + 1) - shift)) - 1
            digits = min(extent, mask) + 1
            for digit in range(digits):
                places[digit] = 0
            for i in range(count):
                places[np.uint64((keys[side, i] - corner) >> shift & mask)] += 1
            total = 0
            for digit in range(digits):
                total, places[digit] = total + places[digit], total
            for i in range(count):
                bucket = np.uint64((keys[side, i] - corner) >> shift & mask)
                place = places[bucket]
                places[bucket] = place + 1
                keys[1 - side, place], rows[1 - side, place] = keys[side, i], rows[side, i]
            side = 1 - side
            extent >>= DIGIT_BITS
            shift += DIGIT_BITS
    return side


@lean_kernel
def find_neighbours(
    x: Floats, y: Floats, ranges: Floats, keys: Keys, strip: float, lanes: int, neighbours: Indices
) -> None:
    """List the nearest units within `ranges` of each, nearest first, padded with the unit itself.

    Units are in strip order, and one with range 0 is skipped. `lanes` must be LANES: given a
    constant, the compiler would unroll the loop that it should turn into SIMD.
    """
    count = len(x)
    across, down = STEPS / strip, 1.0 / strip
    group = on_stack(_GROUP, np.float32)
    best = on_stack(_BEST, np.int32)
    hints = on_stack(HINTS, np.int64)  # where the last search of each strip began
    for k in range(HINTS):
        hints[k] = 0
    for piece in shared_range(count, PIECE, PIECE):
        i, piece_end = piece, min(piece + PIECE, count)
        while i < piece_end:
            # The next few units along the strip share one box of candidates.
            first, members = i, 0
            left = top = math.inf
            right = bottom = -math.inf
            while (
                i < piece_end and members < LANES and keys[np.uint64(i)] - keys[np.uint64(first)] < 12 * STEPS
            ):
                here_x, here_y, reach = x[np.uint64(i)], y[np.uint64(i)], ranges[np.uint64(i)]
                alone = reach > LONE_RANGE * strip
                if alone and members > 0:
                    break
                if reach > 0:
                    group[np.uint64(_X + members)], group[np.uint64(_Y + members)] = here_x, here_y
                    group[np.uint64(_LIMIT + members)] = reach * reach
                    best[np.uint64(_UNIT + members)] = i
                    left, right = min(left, here_x - reach), max(right, here_x + reach)
                    top, bottom = min(top, here_y - reach), max(bottom, here_y + reach)
                    members += 1
                i += 1
                if alone:
                    break
            if members == 0:
                continue
            for a in range(members, LANES):
                group[_X + a] = group[_Y + a] = group[_LIMIT + a] = 1.0
            for a in range(LANES):
                group[_SCALE + a] = np.float32(2**20) / group[_LIMIT + a]
            for k in range(NEIGHBOURS * LANES):
                best[k] = NO_RANK

            slots, start, stop = 0, _step(left, across), _step(right, across)
            for row in range(_step(top, down), _step(bottom, down) + 1):
                key, j = row * NEXT_STRIP + start, hints[row & (HINTS - 1)]
                if j + 16 < count and keys[np.uint64(j)] < key <= keys[np.uint64(j + 16)]:
                    below = 0
                    for k in range(16):
                        below += keys[np.uint64(j + k)] < key
                    j += below
                else:
                    j = _first_from(keys, key)
                hints[row & (HINTS - 1)] = j
                last, end = row * NEXT_STRIP + stop, count
                if j + LONGEST_RUN < count and keys[np.uint64(j + LONGEST_RUN)] <= last:
                    if keys[first] // NEXT_STRIP == row:
                        j = max(j, first - LONGEST_RUN // 4)
                    end = min(count, j + LONGEST_RUN // 2)
                end = min(end, j + SLOTS - BUNCH - slots)
                while j < end and keys[np.uint64(j)] <= last:
                    its_y = y[np.uint64(j)]
                    group[np.uint64(_ITS_X + slots)], group[np.uint64(_ITS_Y + slots)] = (
                        x[np.uint64(j)],
                        its_y,
                    )
                    best[np.uint64(_ITS_UNIT + slots)] = j
                    slots += (its_y >= top) & (its_y <= bottom)
                    j += 1
            for k in range(BUNCH):
                group[np.uint64(_ITS_X + slots + k)] = group[np.uint64(_ITS_Y + slots + k)] = 1e15

            # Insertion by min and max has no branches. A rank is the distance, then the slot.
            for bunch in range(0, slots, BUNCH):
                at = _ITS_X + bunch
                x0, x1, x2, x3 = group[at], group[at + 1], group[at + 2], group[at + 3]
                at = _ITS_Y + bunch
                y0, y1, y2, y3 = group[at], group[at + 1], group[at + 2], group[at + 3]
                at = _ITS_UNIT + bunch
                u0, u1, u2, u3 = best[at], best[at + 1], best[at + 2], best[at + 3]
                for a in range(lanes):
                    my_x, my_y, me = group[_X + a], group[_Y + a], best[_UNIT + a]
                    limit, scale = group[_LIMIT + a], group[_SCALE + a]
                    r0 = _rank(x0 - my_x, y0 - my_y, limit, scale, bunch, u0 != me)
                    r1 = _rank(x1 - my_x, y1 - my_y, limit, scale, bunch + 1, u1 != me)
                    r2 = _rank(x2 - my_x, y2 - my_y, limit, scale, bunch + 2, u2 != me)
                    r3 = _rank(x3 - my_x, y3 - my_y, limit, scale, bunch + 3, u3 != me)
                    for k in range(NEIGHBOURS):
                        kept = best[k * LANES + a]
                        kept, r0 = min(kept, r0), max(kept, r0)
                        kept, r1 = min(kept, r1), max(kept, r1)
                        kept, r2 = min(kept, r2), max(kept, r2)
                        best[k * LANES + a], r3 = min(kept, r3), max(kept, r3)
            for a in range(members):
                unit = np.uint32(best[_UNIT + a])
                for k in range(NEIGHBOURS):
                    rank = best[k * LANES + a]
                    slot = _UNIT + a if rank == NO_RANK else _ITS_UNIT + (rank & (SLOTS - 1))
                    neighbours[unit, k] = best[np.uint64(slot)]


@lean_kernel
def announce_giants(
    common_radius: float,
    x: Floats,
    y: Floats,
    radii: Floats,
    ranges: Floats,
    keys: Keys,
    strip: float,
    rows: Indices,
    max_speed: Floats,
    neighbours: Indices,
) -> float:
    """List each unit of more than `common_radius` among the neighbours of those at its edge.

    Its centre may be out of their range, or beyond ten nearer ones, so it takes its place by the gap.
    Returns the highest top speed of any.
    """
    across, down, fastest = STEPS / strip, 1.0 / strip, 0.0
    for giant in range(len(x)):
        if radii[giant] <= common_radius:
            continue
        span, fastest = 2.0 * radii[giant] + 0.25 * strip, max(fastest, max_speed[rows[giant]])
        for row in range(_step(y[giant] - span, down), _step(y[giant] + span, down) + 1):
            start = _first_from(keys, row * NEXT_STRIP + _step(x[giant] - span, across))
            last = row * NEXT_STRIP + _step(x[giant] + span, across)
            for j in range(start, min(start + SLOTS, len(x))):
                if keys[j] > last:
                    break
                dx, dy, near = x[j] - x[giant], y[j] - y[giant], radii[giant] + radii[j] + 0.25 * strip
                if j == giant or ranges[j] == 0 or dx * dx + dy * dy > near * near:
                    continue
                gap = math.sqrt(dx * dx + dy * dy) - radii[giant]
                carried = giant
                for k in range(NEIGHBOURS):
                    other = np.int64(neighbours[j, k])
                    if carried == giant and other != j and other != giant:
                        dx, dy = x[j] - x[other], y[j] - y[other]
                        if math.sqrt(dx * dx + dy * dy) - radii[other] <= gap:
                            continue
                    neighbours[j, k], carried = carried, int(other)
                    if carried == giant:
                        break
    return fastest


@lean_kernel
def wake_round_the_displaced(
    rows: Indices,
    keys: Keys,
    strip: float,
    xy: Floats,
    radius: Floats,
    common_radius: float,
    rested: NDArray[np.uint8],
    spans: NDArray[np.uint8],
) -> None:
    """End the doze of those near each unit whose `rested` is 0. Theirs becomes 1, so it ends there."""
    across, down, work = STEPS / strip, 1.0 / strip, 0
    for i in range(len(rows)):
        if rested[rows[i]] != 0:
            continue
        x, y, span = xy[rows[i], 0], xy[rows[i], 1], 1.25 * (radius[rows[i]] + common_radius)
        for line in range(_step(y - span, down), _step(y + span, down) + 1):
            j = _first_from(keys, line * NEXT_STRIP + _step(x - span, across))
            last = line * NEXT_STRIP + _step(x + span, across)
            while j < len(rows) and keys[j] <= last:
                rested[rows[j]], spans[rows[j]] = min(rested[rows[j]], 1), 1
                j, work = j + 1, work + 1
            work += 8
        if work > 4 * len(rows):  # it is quicker to wake them all
            for row in rows:
                rested[row], spans[row] = min(rested[row], 1), 1
            return
