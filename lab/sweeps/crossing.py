"""Where a noisy figure that rises or falls along a line crosses zero."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

DOUBT = 2.0  # standard errors by which a stretch must differ from zero to be left out of the next round


class Crossing(NamedTuple):
    """Places are from 0 to 1. The samples do not rule out any between `low` and `high`."""

    best: float
    low: float
    high: float


def crossing(places: NDArray[np.float64], excess: NDArray[np.float64], variance: float | None) -> Crossing:
    """From all samples so far, so that bad luck in one round is put right by the next.

    With the figure turned to rise, its running sum is least where a monotone fit to it crosses zero.
    `variance` is that of a sample at the crossing, if it is known. A run that gave no sample has NaN.
    """
    barren, known = places[np.isnan(excess)], ~np.isnan(excess)
    places, excess = places[known], excess[known]
    levels, level_of, counts = np.unique(places, return_inverse=True, return_counts=True)
    first, last = barren[barren < levels[0]].max(initial=0), barren[barren > levels[-1]].min(initial=1)
    if len(levels) == 1:
        return Crossing(float(levels[0]), float(first), float(last))
    if np.cov(places, excess)[0, 1] < 0:
        excess = -excess
    sums = np.bincount(level_of, excess)
    # Gap g lies between the levels g - 1 and g. The first and the last are beyond the ends.
    running = np.concatenate([[0], np.cumsum(sums)])
    squares = np.concatenate(
        [[0], np.cumsum(counts * variance if variance else np.bincount(level_of, excess**2))]
    )
    least = int(running.argmin())
    error = np.sqrt(np.abs(squares - squares[least]))
    open_gaps = np.flatnonzero(running - running[least] <= DOUBT * error)
    edges = np.concatenate([[first], levels, [last]])
    low, high = float(edges[open_gaps[0]]), float(edges[open_gaps[-1] + 1])
    best = float(edges[least] + edges[least + 1]) / 2
    # Over so short a stretch the figure is nearly straight, and a line uses the samples better than steps.
    near = (levels >= low) & (levels <= high)
    if near.sum() > 1:
        slope, height = np.polyfit(levels[near], (sums / counts)[near], 1, w=np.sqrt(counts[near]))
        if slope > 0:
            best = float(np.clip(-height / slope, low, high))
    return Crossing(float(np.clip(best, levels[0], levels[-1])), low, high)
