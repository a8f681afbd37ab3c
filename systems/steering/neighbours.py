"""Each unit's nearest neighbours.

Units are sorted into horizontal strips, and along each strip by x. There is no table of cells,
so memory does not depend on how far apart they stand. Indices are unsigned, which spares numba
its check for negative ones.
"""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, kernel

Floats = NDArray[np.float32]
Indices = NDArray[np.uint32]
Keys = NDArray[np.int64]

NEIGHBOURS = 10
LANES = 8  # units that search together, as one SIMD vector
SLOTS = 1024  # the most candidates of one search; a power of two, since a slot is packed into a rank
LONGEST_RUN = 200  # a longer stretch of a strip holds a heap of stacked units, and is only sampled
STEPS = 8  # steps of x in the height of a strip
NEXT_STRIP = 2**32
DIGIT_BITS = 11
NO_RANK = 2**31 - 1

# Offsets into blocks of scratch. Within one array the compiler can see that they never overlap.
_X, _Y, _LIMIT, _SCALE = range(0, 4 * LANES, LANES)
_UNIT = NEIGHBOURS * LANES


@inlined
def _step(coordinate: float, per_unit: float) -> int:
    return math.floor(min(max(coordinate * per_unit, -1e9), 1e9)) + 2**30


@inlined
def _first_from(keys: Keys, key: int) -> int:
    """The index of the first key that is not below `key`."""
    base, size = 0, len(keys)
    while size > 1:
        half = size >> 1
        base += half * (keys[np.uint64(base + half)] < key)
        size -= half
    return base + int(keys[np.uint64(base)] < key)


@kernel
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
    places = np.empty(1 << DIGIT_BITS, np.uint32)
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


@kernel
def find_neighbours(
    x: Floats, y: Floats, ranges: Floats, keys: Keys, strip: float, lanes: int, neighbours: Indices
) -> None:
    """List the nearest units within `ranges` of each, nearest first, padded with the unit itself.

    Units are in strip order, and one with range 0 is skipped. `lanes` must be LANES: given a
    constant, the compiler would unroll the loop that it should turn into SIMD.
    """
    count = len(x)
    across, down = STEPS / strip, 1.0 / strip
    group = np.zeros(4 * LANES, np.float32)
    best = np.zeros(_UNIT + LANES, np.int32)
    candidates = np.zeros(SLOTS, np.uint32)
    i = 0
    while i < count:
        if ranges[np.uint64(i)] == 0:
            i += 1
            continue
        # The next few units along the strip share one box of candidates.
        first, members = i, 0
        left = top = np.float32(np.inf)
        right = bottom = -np.float32(np.inf)
        while i < count and members < LANES and keys[np.uint64(i)] - keys[np.uint64(first)] < 12 * STEPS:
            here_x, here_y, reach = x[np.uint64(i)], y[np.uint64(i)], ranges[np.uint64(i)]
            if reach > 0:
                group[_X + members], group[_Y + members] = here_x, here_y
                group[_LIMIT + members] = reach * reach
                best[_UNIT + members] = i
                left, right = min(left, here_x - reach), max(right, here_x + reach)
                top, bottom = min(top, here_y - reach), max(bottom, here_y + reach)
                members += 1
            i += 1
        for a in range(lanes):
            group[_SCALE + a] = np.float32(2**20) / group[_LIMIT + a]
        for k in range(NEIGHBOURS * LANES):
            best[k] = NO_RANK

        slots = 0
        for row in range(_step(top, down), _step(bottom, down) + 1):
            j = _first_from(keys, row * NEXT_STRIP + _step(left, across))
            last = row * NEXT_STRIP + _step(right, across)
            end = count
            if j + LONGEST_RUN < count and keys[j + LONGEST_RUN] <= last:
                if keys[first] // NEXT_STRIP == row:
                    j = max(j, first - LONGEST_RUN // 4)
                end = min(count, j + LONGEST_RUN // 2)
            end = min(end, j + SLOTS - slots)
            while j < end and keys[np.uint64(j)] <= last:
                candidates[np.uint64(slots)] = j
                slots += 1
                j += 1

        # Insertion by min and max has no branches. A rank is the distance, then the slot.
        for slot in range(slots):
            other = candidates[slot]
            its_x, its_y = x[other], y[other]
            for a in range(lanes):
                dx, dy = its_x - group[_X + a], its_y - group[_Y + a]
                squared, limit = dx * dx + dy * dy, group[_LIMIT + a]
                rank = np.int32(np.int32(min(squared, limit) * group[_SCALE + a]) * SLOTS + slot)
                rank = rank if (squared < limit) & (best[_UNIT + a] != np.int32(other)) else np.int32(NO_RANK)
                for k in range(NEIGHBOURS):
                    kept = best[k * LANES + a]
                    best[k * LANES + a] = min(kept, rank)
                    rank = max(kept, rank)
        for a in range(members):
            unit = np.uint32(best[_UNIT + a])
            for k in range(NEIGHBOURS):
                rank = best[k * LANES + a]
                other = candidates[rank & (SLOTS - 1)]
                neighbours[unit, k] = unit if rank == NO_RANK else other


@kernel
def announce_giants(
    giants: Indices,
    x: Floats,
    y: Floats,
    radii: Floats,
    ranges: Floats,
    keys: Keys,
    strip: float,
    neighbours: Indices,
) -> None:
    """Put each of `giants` first among the neighbours of the units at its edge, and wake those.

    Its centre may be out of their range, or beyond ten nearer ones.
    """
    across, down = STEPS / strip, 1.0 / strip
    for g in range(len(giants)):
        giant = giants[g]
        span = 2.0 * radii[giant] + strip
        for row in range(_step(y[giant] - span, down), _step(y[giant] + span, down) + 1):
            start = _first_from(keys, row * NEXT_STRIP + _step(x[giant] - span, across))
            last = row * NEXT_STRIP + _step(x[giant] + span, across)
            for j in range(start, min(start + SLOTS, len(x))):
                if keys[j] > last:
                    break
                gap = math.sqrt((x[j] - x[giant]) ** 2 + (y[j] - y[giant]) ** 2) - radii[giant] - radii[j]
                if j == giant or gap > (0.5 * strip if ranges[j] > 0 else 0.1 * radii[giant]):
                    continue
                if ranges[j] == 0:
                    if ranges[giant] == 0:
                        continue
                    ranges[j] = radii[j]
                    for k in range(NEIGHBOURS):
                        neighbours[j, k] = j
                carried = giant
                for k in range(NEIGHBOURS):
                    neighbours[j, k], carried = carried, neighbours[j, k]
                    if carried == giant:
                        break
