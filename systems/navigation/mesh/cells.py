"""Convex cells as half-edges, and the tables that the kernels read.

Each cell's edges are consecutive, and run so that the cell is on their left: the side where a cross
product is positive. Edge `e` goes from `xy[e]` to `xy[after[e]]`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

AFTER, TWIN, CELL, CORNER = range(4)  # the columns of `Cells.edges`


class Cells:
    """`xy` holds every cell's corners end to end. Cells are joined where both ends of an edge are equal."""

    def __init__(self, xy: Floats, sizes: Ints, costs: Floats) -> None:
        xy, after = np.ascontiguousarray(xy), following(sizes)
        cell = np.repeat(np.arange(len(sizes)), sizes)
        edges = np.column_stack([after, twins(xy, after), cell, np.full(len(xy), -1)])
        self._adopt(xy, sizes, costs, edges, boxes_of(xy, sizes), 0, 0)

    def _adopt(
        self, xy: Floats, sizes: Ints, costs: Floats, edges: Ints, boxes: Floats, known: int, corners: int
    ) -> "Cells":
        """The first `known` edges have their corners already, numbered below `corners`."""
        self.xy, self.sizes, self.costs, self.edges, self.boxes = xy, sizes, costs, edges, boxes
        self.firsts = np.append(0, np.cumsum(sizes))
        self.exits = np.zeros(len(sizes), np.int64)
        self.regions = np.arange(len(sizes))
        self.corner_count = _survey(xy, edges, self.firsts, known, corners, self.exits, self.regions)
        self.cheapest = float(costs.min()) if len(costs) else 1.0
        self.uniform = bool((costs == self.cheapest).all())
        return self

    def patched(self, patches: "Sequence[Patch]") -> "Cells":
        """These cells, with each patch in place of those it replaces. No two may replace the same."""
        kept = np.ones(len(self.sizes), np.bool_)
        kept[np.concatenate([patch.replaces for patch in patches])] = False
        new_sizes = np.concatenate([patch.sizes for patch in patches])
        sizes = np.append(self.sizes[kept], new_sizes)
        count = int(sizes.sum())
        known = count - int(new_sizes.sum())
        xy, edges = np.empty((count, 2)), np.empty((count, 4), np.int64)
        lengths = [len(patch.xy) for patch in patches]
        starts = np.repeat(known + np.cumsum(lengths) - lengths, lengths)
        inner = np.concatenate([patch.twins for patch in patches])
        was = np.concatenate([patch.was for patch in patches])
        border = np.flatnonzero(was >= 0)

        moved = np.full(len(self.xy) + 1, -1)  # the last is for the twin of a wall
        moved[was[border]] = known + border
        _copy_kept(self.xy, self.edges, kept, moved, xy, edges)
        xy[known:] = np.concatenate([patch.xy for patch in patches])
        edges[known:, AFTER] = known + following(new_sizes)
        edges[known:, TWIN] = np.where(inner >= 0, inner + starts, -1)
        edges[known + border, TWIN] = moved[self.edges[was[border], TWIN]]
        edges[known:, CELL] = np.repeat(np.arange(len(sizes) - len(new_sizes), len(sizes)), new_sizes)
        edges[known:, CORNER] = -1
        costs = np.concatenate([self.costs[kept], *(patch.costs for patch in patches)])
        boxes = np.vstack([self.boxes.compress(kept, axis=0), boxes_of(xy[known:], new_sizes)])
        return Cells.__new__(Cells)._adopt(xy, sizes, costs, edges, boxes, known, self.corner_count)


@dataclass(frozen=True, eq=False)
class Patch:
    """Cells that take the place of others. `twins` joins them to each other.

    An edge that leads out of the patch has in `was` the edge that it replaces, and the rest have -1.
    """

    replaces: Ints
    xy: Floats
    sizes: Ints
    costs: Floats
    twins: Ints
    was: Ints


def boxes_of(xy: Floats, sizes: Ints) -> Floats:
    firsts = np.cumsum(sizes) - sizes
    return np.hstack([bound.reduceat(xy, firsts) for bound in (np.minimum, np.maximum)])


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


@lean_kernel
def _unite(labels: Ints, these: Ints, those: Ints) -> None:
    for pair in range(len(these)):
        _join(labels, these[pair], those[pair])
    for item in range(len(labels)):
        labels[item] = labels[labels[item]]


@inlined
def _join(labels: Ints, a: int, b: int) -> None:
    while labels[a] != a:
        labels[a] = labels[labels[a]]
        a = labels[a]
    while labels[b] != b:
        labels[b] = labels[labels[b]]
        b = labels[b]
    labels[max(a, b)] = min(a, b)


@lean_kernel
def _copy_kept(
    old_xy: Floats, old: Ints, kept: NDArray[np.bool_], moved: Ints, xy: Floats, edges: Ints
) -> None:
    """Close up the edges of the cells that are kept, and note in `moved` where each has gone."""
    count, cell, previous = 0, -1, -1
    for edge in range(len(old)):
        if kept[old[edge, CELL]]:
            cell += old[edge, CELL] != previous
            previous, moved[edge] = old[edge, CELL], count
            xy[count, 0], xy[count, 1] = old_xy[edge, 0], old_xy[edge, 1]
            edges[count, AFTER], edges[count, TWIN] = old[edge, AFTER] - edge + count, old[edge, TWIN]
            edges[count, CELL], edges[count, CORNER] = cell, old[edge, CORNER]
            count += 1
    for edge in range(count):
        edges[edge, TWIN] = moved[edges[edge, TWIN]]


@lean_kernel
def _survey(
    xy: Floats, edges: Ints, firsts: Ints, known: int, corners: int, exits: Ints, regions: Ints
) -> int:
    """Fill `exits` and `regions`, and number the corners from edge `known` on. Returns the next number.

    A shortest path turns only at a corner, where a wall juts out. Cells that merely touch there count apart.
    """
    for edge in range(len(edges)):
        twin = edges[edge, TWIN]
        exits[edges[edge, CELL]] += twin >= 0
        if twin > edge:
            _join(regions, edges[edge, CELL], edges[twin, CELL])
    for cell in range(len(regions)):
        regions[cell] = regions[regions[cell]]

    for edge in range(known, len(edges)):
        wall = edge  # turn round its tail, as far as the wall that leaves that point
        while edges[wall, TWIN] >= 0:
            wall = edges[edges[wall, TWIN], AFTER]
            if wall == edge:
                break
        if edges[wall, TWIN] >= 0:
            continue
        if wall != edge and wall >= known:
            continue
        angle = 0.0
        for marking in (False, True):
            out, juts = wall, angle > math.pi + 1e-11
            while out >= 0:
                cell, head = edges[out, CELL], edges[out, AFTER]
                into = out - 1 if out > firsts[cell] else firsts[cell + 1] - 1
                if marking:
                    edges[out, CORNER] = corners if juts else -1
                else:
                    ux, uy = xy[out, 0] - xy[into, 0], xy[out, 1] - xy[into, 1]
                    vx, vy = xy[head, 0] - xy[out, 0], xy[head, 1] - xy[out, 1]
                    angle += math.pi - math.atan2(ux * vy - uy * vx, ux * vx + uy * vy)
                out = edges[into, TWIN]
            corners += juts
    return corners
