"""The kernel of what eyes reveal.

A row of cells is a row of bits. Each eye scans outward a row at a time, keeping the slopes along which it
can still see, so its cost follows its range and the walls that it meets, and not the area.
"""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel

Bits = NDArray[np.uint64]
Floats = NDArray[np.float32]

_TOUCH = 1e-7  # a line that grazes a corner is blocked, however its slope was rounded
_ALL_ROUND = 6.283


@lean_kernel
def _mark(seen: Bits, y: int, first: int, last: int) -> None:
    ones, row = ~np.uint64(0), np.uint64(y)
    word, end = np.uint64(first >> 6), np.uint64(last >> 6)
    bits = ones << np.uint64(first & 63)
    while word < end:
        seen[row, word] |= bits
        word, bits = word + np.uint64(1), ones
    seen[row, end] |= bits & (ones >> np.uint64(63 - (last & 63)))


@lean_kernel
def _mark_in_cone(
    seen: Bits, y: int, first: int, last: int, x: int, dy: int, cone: tuple[float, float, float]
) -> None:
    for cell in range(first, last + 1):
        dx = cell - x
        if dx * cone[0] + dy * cone[1] >= cone[2] * math.sqrt(dx * dx + dy * dy) - 1e-5:
            _mark(seen, y, cell, cell)


@inlined
def _beside(seen: Bits, y: int, word: int) -> np.uint64:
    bits = seen[y, word]
    near = bits | bits << np.uint64(1) | bits >> np.uint64(1)
    if word > 0:
        near |= seen[y, word - 1] >> np.uint64(63)
    if word + 1 < seen.shape[1]:
        near |= seen[y, word + 1] << np.uint64(63)
    return np.uint64(near)


@lean_kernel
def scan(
    rows: NDArray[np.int64],
    xy: Floats,
    ranges: Floats,
    facings: Floats,
    angles: Floats,
    runs: NDArray[np.int32],
    walls: Bits,
    slopes: NDArray[np.float64],
    ground: Bits,
    seen: Bits,
) -> None:
    """`ground` and `seen` start clear. `runs` has where each cell's run ends, negated for a run of walls."""
    height, width = runs.shape
    for row in rows:
        if not (0 <= xy[row, 0] < width and 0 <= xy[row, 1] < height):
            continue
        x, y = int(xy[row, 0]), int(xy[row, 1])
        radius = min(np.float64(ranges[row]) + 0.5, float(width + height))
        reach, squared = int(radius), int(radius * radius)
        coned, cone = angles[row] < _ALL_ROUND, (1.0, 0.0, -1.0)
        if coned:
            facing = np.float64(facings[row])
            cone = math.cos(facing), math.sin(facing), math.cos(np.float64(angles[row]) / 2)

        # Its own row, where its own cell never blocks.
        west = max(x - reach - 1, 0)
        while west < x and runs[y, west] < x:
            west = min(abs(runs[y, west]), x)
        east = max(runs[y, x + 1], x + 1) - 1 if x + 1 < width else x
        if coned:
            _mark_in_cone(ground, y, max(west, x - reach), min(east, x + reach), x, 0, cone)
        else:
            _mark(ground, y, max(west, x - reach), min(east, x + reach))

        for way in range(-1, 2, 2):
            now, count, half = 0, 1, reach
            slopes[0, 0, 0], slopes[0, 0, 1] = 2.0 * (west - x) - 1, 2.0 * (east - x) + 1
            for dy in range(1, min(reach, y if way < 0 else height - 1 - y) + 1):
                line, kept = y + way * dy, 0
                leftmost, rightmost = max(-half - 1, -x), min(half + 1, width - 1 - x)
                while half * half + dy * dy > squared:
                    half -= 1
                for gap in range(count):
                    left, right = slopes[now, gap, 0], slopes[now, gap, 1]
                    start = at = max(math.floor(left * dy - abs(left) / 2 - 0.5), leftmost)
                    stop = min(math.ceil(right * dy + abs(right) / 2 + 0.5), rightmost)
                    while at <= stop:
                        run = runs[np.uint64(line), np.uint64(x + at)]
                        end = min(abs(run) - 1 - x, stop)
                        if run > 0:
                            # Of the walls at its ends, the near half hides cells of this row, and all hides
                            # those beyond.
                            low, high, next_low, next_high = left, right, left, right
                            if at > max(start, 0):
                                next_low = low = max(left, (at - 0.5) / (dy - 0.5))
                            elif at > start:
                                next_low = max(left, (at - 0.5) / (dy + 0.5))
                            if end < min(stop, 0):
                                next_high = high = min(right, (end + 0.5) / (dy - 0.5))
                            elif end < stop:
                                next_high = min(right, (end + 0.5) / (dy + 0.5))
                            first = x + max(max(at, -half), math.floor(low * dy + _TOUCH) + 1)
                            last = x + min(min(end, half), math.ceil(high * dy - _TOUCH) - 1)
                            if coned:
                                _mark_in_cone(ground, line, first, last, x, way * dy, cone)
                            elif first <= last:
                                _mark(ground, line, first, last)
                            if next_low < next_high and kept < slopes.shape[1]:
                                slopes[1 - now, kept, 0], slopes[1 - now, kept, 1] = next_low, next_high
                                kept += 1
                        at = end + 1
                now, count = 1 - now, kept

    # A wall is seen when ground beside it is.
    for y in range(height):
        for word in range(seen.shape[1]):
            near = np.uint64(0)
            for line in range(max(y - 1, 0), min(y + 2, height) if walls[y, word] else 0):
                near |= _beside(ground, line, word)
            seen[y, word] = ground[y, word] | near & walls[y, word]
