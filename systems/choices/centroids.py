"""The exact centroid of a union of fuzzy sets, each cut off at its own height.

The span is cut into strips in which every set is a straight line and no two cross. In a strip, take the
lines from the top down: each adds only the band of heights between the highest cut so far and its own.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import lean_kernel
from rabble.systems.choices.fuzzy_sets import FuzzySet
from rabble.systems.choices.inputs import Numbers


class Lines(NamedTuple):
    """Strip after strip, and within each from the top down."""

    sets: NDArray[np.int64]
    first: NDArray[np.bool_]  # whether it is the top line of its strip
    ends: Numbers  # x and height at its high end, and then at its low end


def lines_of(sets: Sequence[FuzzySet], low: float, high: float) -> Lines:
    cuts = {low, high, *(x for each in sets for x in each.corners if low < x < high)}
    for left, right in itertools.pairwise(sorted(cuts)):
        heights = [_heights(each, left, right) for each in sets]
        for one, other in itertools.combinations(heights, 2):
            before, after = one[0] - other[0], one[1] - other[1]
            if before * after < 0:
                cuts.add(min(right, left + (right - left) * before / (before - after)))
    indices, first, ends = [], [], []
    for left, right in itertools.pairwise(sorted(cuts)):
        heights = [_heights(each, left, right) for each in sets]
        present = [index for index in range(len(sets)) if max(heights[index]) > 0]
        for rank, (_, index) in enumerate(sorted((-sum(heights[index]), index) for index in present)):
            at_left, at_right = heights[index]
            indices.append(index)
            first.append(rank == 0)
            ends.append(
                (left, at_left, right, at_right) if at_left > at_right else (right, at_right, left, at_left)
            )
    return Lines(np.array(indices, np.int64), np.array(first, np.bool_), np.array(ends, np.float64))


def _heights(shape: FuzzySet, left: float, right: float) -> tuple[float, float]:
    """A set's heights at the sides of a strip that has none of its corners inside."""
    start, top_start, top_end, end = shape.corners
    if right <= start or left >= end:
        return 0.0, 0.0
    if right <= top_start:
        return (left - start) / (top_start - start), (right - start) / (top_start - start)
    if left >= top_end:
        return (end - left) / (end - top_end), (end - right) / (end - top_end)
    return 1.0, 1.0


def centroids(lines: Lines, cuts: Numbers, default: int) -> Numbers:
    """`cuts` has a row for each set. Where all are 0, the answer is that of the whole set `default`."""
    area, moment = _integrals(lines, cuts)
    empty = area == 0
    if empty.any():
        alone = np.zeros((len(cuts), 1))
        alone[default] = 1.0
        area[empty], moment[empty] = _integrals(lines, alone)
    return moment / area


def _integrals(lines: Lines, cuts: Numbers) -> tuple[Numbers, Numbers]:
    covered, area, moment = np.zeros((3, cuts.shape[1]))
    _integrate(*lines, np.ascontiguousarray(cuts), covered, area, moment)
    return area, moment


@lean_kernel
def _integrate(
    sets: NDArray[np.int64],
    first: NDArray[np.bool_],
    ends: Numbers,
    cuts: Numbers,
    covered: Numbers,
    area: Numbers,
    moment: Numbers,
) -> None:
    # Units are the inner axis and there are no branches, so that it runs in SIMD.
    for line in range(len(sets)):
        x_high, high, x_low, low = ends[line, 0], ends[line, 1], ends[line, 2], ends[line, 3]
        width, middle = abs(x_low - x_high), (x_low + x_high) / 2
        run = width / (high - low) if high > low else 0.0
        lean = 1 / 6 if x_low > x_high else -1 / 6
        kept = 0.0 if first[line] else 1.0
        cut = cuts[sets[line]]
        for unit in range(len(area)):
            floor = covered[unit] * kept
            ceiling = max(floor, cut[unit])
            covered[unit] = ceiling
            # Below the line's low end the band is a rectangle, and above that a trapezoid.
            block = width * (min(ceiling, low) - min(floor, low))
            bottom, top = min(max(floor, low), high), min(max(ceiling, low), high)
            long, short = (high - bottom) * run, (high - top) * run
            wedge = (top - bottom) * (long + short) / 2
            area[unit] += block + wedge
            moment[unit] += (
                block * middle
                + wedge * x_high
                + lean * (top - bottom) * (long * long + long * short + short * short)
            )
