"""The kernels of what eyes reveal.

A view is a list of spans of cells, kept for the next eye that stands on that cell with that range. Spans
are marked on rows of bits. To find them, an eye scans outward a row at a time, keeping the slopes along
which it can still see, so its cost follows its range and the walls that it meets, and not the area.
"""

import math
from collections.abc import Callable
from typing import cast

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.lanes import prefetch

Bits = NDArray[np.uint64]
Floats = NDArray[np.float32]
Spans = NDArray[np.int16]  # each is a row, and its first and last cell, all counted from the eye

SLOT_BITS = 16
FARTHEST = 4000.0  # cells

_TOUCH = 1e-7  # a line that grazes a corner is blocked, however its slope was rounded
_ALL_ROUND = 6.283

_int64 = cast(Callable[[object], int], np.int64)  # so that `min` and `max` are compiled for one type


@lean_kernel
def _scan(
    x: int,
    y: int,
    squared: int,
    runs: NDArray[np.int32],
    slopes: NDArray[np.float64],
    spans: Spans,
    used: int,
) -> int:
    """`runs` has where each cell's run ends, negated for a run of walls."""
    height, width = runs.shape
    reach = int(math.sqrt(squared))
    # Its own row, where its own cell never blocks.
    west = max(x - reach - 1, 0)
    while west < x and runs[y, west] < x:
        west = min(abs(_int64(runs[y, west])), x)
    east = max(_int64(runs[y, x + 1]), x + 1) - 1 if x + 1 < width else x
    spans[used, 0], spans[used, 1], spans[used, 2] = 0, max(west - x, -reach), min(east - x, reach)
    used += 1

    for way in range(-1, 2, 2):
        now, count, half = 0, 1, reach
        slopes[0, 0, 0], slopes[0, 0, 1] = 2.0 * (west - x) - 1, 2.0 * (east - x) + 1
        for dy in range(1, min(reach, y if way < 0 else height - 1 - y) + 1):
            kept, leftmost, rightmost = 0, max(-half - 1, -x), min(half + 1, width - 1 - x)
            while half * half + dy * dy > squared:
                half -= 1
            for gap in range(count):
                left, right = slopes[now, gap, 0], slopes[now, gap, 1]
                start = at = max(math.floor(left * dy - abs(left) / 2 - 0.5), leftmost)
                stop = min(math.ceil(right * dy + abs(right) / 2 + 0.5), rightmost)
                while at <= stop:
                    run = _int64(runs[y + way * dy, x + at])
                    end = min(abs(run) - 1 - x, stop)
                    if run > 0:
                        # Of the walls at its ends, the near half hides cells of this row, and the whole
                        # hides those beyond.
                        low, high, next_low, next_high = left, right, left, right
                        if at > start:
                            next_low = max(left, (at - 0.5) / (dy - 0.5 if at > 0 else dy + 0.5))
                            low = next_low if at > 0 else left
                        if end < stop:
                            next_high = min(right, (end + 0.5) / (dy - 0.5 if end < 0 else dy + 0.5))
                            high = next_high if end < 0 else right
                        first = max(max(at, -half), math.floor(low * dy + _TOUCH) + 1)
                        last = min(min(end, half), math.ceil(high * dy - _TOUCH) - 1)
                        if first <= last:
                            spans[used, 0], spans[used, 1], spans[used, 2] = way * dy, first, last
                            used += 1
                        if next_low < next_high and kept < slopes.shape[1]:
                            slopes[1 - now, kept, 0], slopes[1 - now, kept, 1] = next_low, next_high
                            kept += 1
                    at = end + 1
            now, count = 1 - now, kept
    return used


@inlined
def _squared(reach: np.float32) -> int:
    radius = min(np.float64(reach), FARTHEST) + 0.5
    return int(radius * radius)


@inlined
def _slot(cell: int, squared: int) -> int:
    return (cell + squared * 12007) & ((1 << SLOT_BITS) - 1)


@lean_kernel
def reveal_ground(
    rows: NDArray[np.int64],
    xy: Floats,
    ranges: Floats,
    facings: Floats,
    angles: Floats,
    runs: NDArray[np.int32],
    slopes: NDArray[np.float64],
    slots: NDArray[np.int64],
    spans: Spans,
    used: int,
    seen: Bits,
) -> int:
    """A slot is a view's key, and its first and end span. Returns how many spans are then in use."""
    height, width = runs.shape
    ones = ~np.uint64(0)
    # The ticks between two looks push the views out of the cache, and here the waits for them overlap.
    for row in rows:
        if 0 <= xy[row, 0] < width and 0 <= xy[row, 1] < height:
            slot = _slot(int(xy[row, 1]) * width + int(xy[row, 0]), _squared(ranges[row]))
            for ahead in range(0, 192, 64):
                prefetch(spans, slots[slot, 1] * spans.strides[0] + ahead)
    for place in range(len(rows)):
        row = rows[place]
        if not (0 <= xy[row, 0] < width and 0 <= xy[row, 1] < height):
            continue
        x, y, squared = int(xy[row, 0]), int(xy[row, 1]), _squared(ranges[row])
        key, slot = (y * width + x << 24) + squared + 1, _slot(y * width + x, squared)
        if slots[slot, 0] != key:
            if used + height * width > len(spans):
                used = 0
                for other in range(len(slots)):
                    slots[other, 0] = 0
            slots[slot, 0], slots[slot, 1] = key, used
            slots[slot, 2] = used = _scan(x, y, squared, runs, slopes, spans, used)

        if angles[row] >= _ALL_ROUND:
            for span in range(np.uint64(slots[slot, 1]), np.uint64(slots[slot, 2])):
                line, first, last = np.uint64(y + spans[span, 0]), x + spans[span, 1], x + spans[span, 2]
                word, end, bits = np.uint64(first >> 6), np.uint64(last >> 6), ones << np.uint64(first & 63)
                while word < end:
                    seen[line, word] |= bits
                    word, bits = word + np.uint64(1), ones
                seen[line, end] |= bits & ones >> np.uint64(63 - (last & 63))
            continue
        facing, least = np.float64(facings[row]), math.cos(np.float64(angles[row]) / 2)
        ahead_x, ahead_y = math.cos(facing), math.sin(facing)
        for part in range(slots[slot, 1], slots[slot, 2]):
            dy = np.int64(spans[part, 0])
            for dx in range(np.int64(spans[part, 1]), spans[part, 2] + 1):
                if dx * ahead_x + dy * ahead_y >= least * math.sqrt(dx * dx + dy * dy) - 1e-5:
                    seen[y + dy, x + dx >> 6] |= np.uint64(1) << np.uint64(x + dx & 63)
    return used


@lean_kernel
def add_walls(ground: Bits, walls: Bits, seen: Bits) -> None:
    """A wall is seen when ground beside it is."""
    (height, words), one, top = ground.shape, np.uint64(1), np.uint64(63)
    for y in range(height):
        for word in range(words):
            near = np.uint64(0)
            for line in range(max(y - 1, 0), min(y + 2, height)):
                near |= ground[line, word] | ground[line, word] << one | ground[line, word] >> one
                if word > 0:
                    near |= ground[line, word - 1] >> top
                if word + 1 < words:
                    near |= ground[line, word + 1] << top
            seen[y, word] = ground[y, word] | near & walls[y, word]
