"""Convex cells as half-edges, and the tables that the kernels read.

Each cell's edges are consecutive, and run so that the cell is on their left: the side where a cross
product is positive. Edge `e` goes from `xy[e]` to `xy[after[e]]`.
"""

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import kernel

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

AFTER, TWIN, CELL, CORNER = range(4)  # the columns of `Cells.edges`


class Cells:
    """`xy` holds every cell's corners end to end. Cells are joined where both ends of an edge are equal."""

    def __init__(self, xy: Floats, sizes: Ints, costs: Floats) -> None:
        self.xy, self.sizes, self.costs = np.ascontiguousarray(xy), sizes, costs
        self.firsts = np.append(0, np.cumsum(sizes))
        after, cell = following(sizes), np.repeat(np.arange(len(sizes)), sizes)
        twin = twins(xy, after)
        shared = np.flatnonzero(twin >= 0)
        self.walls = np.flatnonzero(twin < 0)
        self.regions = groups(len(sizes), cell[shared], cell[twin[shared]])
        self.wall_regions = self.regions[cell[self.walls]]
        self.exits = np.bincount(cell[shared], minlength=len(sizes))
        self.boxes = np.hstack([bound.reduceat(xy, self.firsts[:-1]) for bound in (np.minimum, np.maximum)])
        self.cheapest = float(costs.min()) if len(costs) else 1.0
        self.uniform = bool((costs == self.cheapest).all())

        # A shortest path turns only where a wall juts out. Cells that merely touch there count apart.
        fans = groups(len(xy), shared, after[twin[shared]])
        along = xy[after] - xy
        turns = np.empty(len(xy))
        turns[after] = np.arctan2(cross(along, along[after]), (along * along[after]).sum(axis=1))
        juts = np.bincount(fans, np.pi - turns, len(xy)) > np.pi + 1e-11
        juts &= np.bincount(fans[self.walls], minlength=len(xy)) > 0
        corner = np.where(juts, np.cumsum(juts) - 1, -1)[fans]
        self.corner_count = int(juts.sum())
        self.edges = np.column_stack([after, twin, cell, corner])


def cross(a: Floats, b: Floats) -> Floats:
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]


def following(sizes: Ints) -> Ints:
    """The index of the next corner round each cell."""
    ends = np.cumsum(sizes)
    after = np.arange(1, sizes.sum() + 1)
    after[ends - 1] = ends - sizes
    return after


def distinct(xy: Floats) -> tuple[Floats, Ints]:
    """The different points, and which of them each row is."""
    points, which = np.unique(xy[:, 0] + 1j * xy[:, 1], return_inverse=True)
    return np.column_stack([points.real, points.imag]), which


def twins(xy: Floats, after: Ints) -> Ints:
    """For each edge, the one that runs the other way between the same points, or -1 at a wall."""
    vertex = distinct(xy)[1]
    keys, wanted = vertex * len(xy) + vertex[after], vertex[after] * len(xy) + vertex
    order = np.argsort(keys, kind="stable")
    found = order[np.minimum(np.searchsorted(keys[order], wanted), len(xy) - 1)]
    return np.where((keys[found] == wanted) & (found[found] == np.arange(len(xy))), found, -1)


def groups(count: int, these: Ints, those: Ints) -> Ints:
    """For each of `count` things, the lowest that a chain of the given pairs joins it to."""
    labels = np.arange(count)
    _unite(labels, np.ascontiguousarray(these), np.ascontiguousarray(those))
    return labels


@kernel
def _unite(labels: Ints, these: Ints, those: Ints) -> None:
    for pair in range(len(these)):
        a, b = these[pair], those[pair]
        while labels[a] != a:
            labels[a] = labels[labels[a]]
            a = labels[a]
        while labels[b] != b:
            labels[b] = labels[labels[b]]
            b = labels[b]
        labels[max(a, b)] = min(a, b)
    for item in range(len(labels)):
        labels[item] = labels[labels[item]]
