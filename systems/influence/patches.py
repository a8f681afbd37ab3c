"""The ground as a graph of patches: each is a connected part of one coarse square.

A wall through a square parts it, so influence never leaks through a wall, however thin. Patches are
numbered as the items of an array `[rank, y, x]`, the largest of each square having rank 0. An edit
therefore renumbers only those of the squares that it touches.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Grid
from rabble.engine.grid import Follower
from rabble.systems.influence._spreading import Doubles, Longs, add_up

Mask = NDArray[np.bool_]

_POOL = 2**19  # walks kept, besides room for one from any source
MOST_REACH = 4096


class Patches:
    def __init__(self, walls: Mask, cell: int) -> None:
        self.walls, self.cell = walls.copy(), cell
        self.labels, self.shape = _labels(walls, cell)
        self.count = count = self.shape[0] * self.shape[1] * self.shape[2]
        y, x = (~walls).nonzero()
        owners = self.labels[y, x]
        self.areas = np.bincount(owners, minlength=count)
        middle_x, middle_y = (np.bincount(owners, each + 0.5, count) / self.areas.clip(1) for each in (x, y))
        self.middles = np.column_stack([middle_x, middle_y])
        # The cell nearest to the middle, which may itself be in a wall.
        off = (x + 0.5 - middle_x.take(owners)) ** 2 + (y + 0.5 - middle_y.take(owners)) ** 2
        keys = np.full(count, np.iinfo(np.int64).max)
        np.minimum.at(keys, owners, (off * 16).astype(np.int64) * walls.size + y * walls.shape[1] + x)
        self.anchor_cells = keys % walls.size
        self.anchors = np.column_stack(np.divmod(self.anchor_cells, walls.shape[1])[::-1]) + 0.5
        self.tails, self.heads = _links(self.labels, cell, count)
        lengths = np.hypot(*(self.middles[self.tails] - self.middles[self.heads]).T).clip(0.5)
        self.graph = self.tails.searchsorted(np.arange(count + 1)), self.heads, lengths
        self._nearest = np.pad(_with_nearest(self.labels, walls, cell), 1, constant_values=-1)

        pool = count + _POOL
        self._walks = (
            np.zeros(count, np.int64), np.zeros(count, np.int64), np.full(count, -1.0),
            np.empty(pool, np.int64), np.empty(pool),
        )  # fmt: skip
        self._scratch = np.full(count, np.inf), np.empty(count + 1, np.int64), np.zeros(count, np.bool_)
        self._used = 0

    def at(self, points: NDArray[np.floating[Any]]) -> Longs:
        """The patch of each point, or in a wall the nearest within a square's side. Otherwise -1."""
        height, width = self._nearest.shape
        x, y = (np.floor(points[:, axis]).clip(-1, side - 2) for axis, side in enumerate((width, height)))
        found: Longs = self._nearest.take(y.astype(np.intp) * width + x.astype(np.intp) + (width + 1))
        return found

    def spread(
        self, places: Longs, strengths: NDArray[Any], reaches: NDArray[Any], fixed: Mask, spread: float
    ) -> Doubles:
        """The sum in each patch. Reaches are rounded to whole cells, so that sources merge."""
        total, kept = np.zeros(self.count), ((places >= 0) & (strengths > 0)).nonzero()[0]
        if len(kept):
            kinds = np.rint(np.minimum(reaches, MOST_REACH - 1)).astype(np.int64) * 2 + fixed
            keys, which = np.unique((places * (2 * MOST_REACH) + kinds).take(kept), return_inverse=True)
            sources, kinds = np.divmod(keys, 2 * MOST_REACH)
            tails = np.where(kinds & 1, float(self.cell), max(spread, 1e-3))
            self._used = add_up(
                sources, np.bincount(which, strengths.take(kept)), (kinds >> 1).astype(np.float64), tails,
                self.graph, self._walks, self._scratch, self._used, total,
            )  # fmt: skip
        return total

    def fitted(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        """Values `[rank, y, x]` from before an edit or a change of tuning, as one for each patch."""
        if values.shape == self.shape:
            return values.reshape(-1)
        fitting = np.zeros(self.shape, np.float32)
        if values.shape[1:] == self.shape[1:]:
            fitting[: len(values)] = values[: len(fitting)]
        return fitting.reshape(-1)

    @functools.cached_property
    def _matrix(self) -> Any:
        from scipy.sparse import csr_array

        starts, linked, lengths = self.graph
        return csr_array((lengths, linked.astype(np.int32), starts.astype(np.int32)), (self.count,) * 2)

    @functools.cached_property
    def islands(self) -> NDArray[np.int32]:
        from scipy.sparse.csgraph import connected_components

        found: NDArray[np.int32] = connected_components(self._matrix, directed=False)[1]
        return found

    def nearest_of(self, wanted: Longs) -> Longs:
        """For each patch, that of `wanted` to which the walk is shortest, or -1."""
        from scipy.sparse.csgraph import dijkstra

        if not len(wanted):
            return np.full(self.count, -1)
        found: Any = dijkstra(self._matrix, indices=wanted, return_predecessors=True, min_only=True)
        return np.maximum(found[2], -1, dtype=np.int64)


class _Kept(Follower):
    def __init__(self, grid: Grid) -> None:
        self.by_cell: dict[int, Patches] = {}

    def follow(self, grid: Grid, cells: Longs) -> None:
        walls = grid.walls.take(cells)
        self.by_cell = {
            cell: patches
            for cell, patches in self.by_cell.items()
            if (patches.walls.take(cells) == walls).all()
        }


def patches_of(grid: Grid, cell: int) -> Patches:
    """They are kept with the grid until one of its walls changes."""
    kept = grid.derived(_Kept).by_cell
    if cell not in kept:
        kept[cell] = Patches(grid.walls, cell)
    return kept[cell]


def _labels(walls: Mask, cell: int) -> tuple[Longs, tuple[int, int, int]]:
    from scipy.ndimage import label

    down, across = (-(-side // cell) for side in walls.shape)
    # A line of wall between the squares lets one pass label them all.
    y, x = (np.arange(side) + np.arange(side) // cell for side in walls.shape)
    parted = np.zeros((y[-1] + 1, x[-1] + 1), np.bool_)
    parted[np.ix_(y, x)] = ~walls
    labelled: Any = label(parted)
    parts, count = labelled[0][np.ix_(y, x)], labelled[1]
    squares = np.zeros(count + 1, np.int64)
    squares[parts] = (y // (cell + 1) * across)[:, None] + x // (cell + 1)
    squares, areas = squares[1:], np.bincount(parts.ravel(), minlength=count + 1)[1:]
    order = np.lexsort((-areas, squares))
    ranks = np.empty(count, np.int64)
    ranks[order] = np.arange(count) - squares[order].searchsorted(squares[order])
    numbers = np.concatenate([[-1], ranks * (down * across) + squares])
    return numbers.take(parts), (int(ranks.max(initial=0)) + 1, down, across)


def _links(labels: Longs, cell: int, count: int) -> tuple[Longs, Longs]:
    """Both ways, in order. Squares that meet at a corner are linked if the four cells there are open."""
    before, after = np.s_[cell - 1 : -1 : cell], np.s_[cell::cell]
    a, b, c, d = (labels[lines, columns] for lines in (before, after) for columns in (before, after))
    clear = (a >= 0) & (b >= 0) & (c >= 0) & (d >= 0)
    sides = (labels[:, before], labels[:, after]), (labels[before], labels[after])
    keys = []
    for one, other in (*sides, (a[clear], d[clear]), (b[clear], c[clear])):
        both = (one >= 0) & (other >= 0)
        keys += [one[both] * count + other[both], other[both] * count + one[both]]
    ordered = np.sort(np.concatenate(keys))
    return np.divmod(ordered[np.diff(ordered, prepend=-1) != 0], count)


def _with_nearest(labels: Longs, walls: Mask, within: int) -> Longs:
    from scipy.ndimage import distance_transform_edt

    if walls.all() or not walls.any():
        return labels
    found: Any = distance_transform_edt(walls, return_indices=True)
    return np.where(found[0] <= within, labels[tuple(found[1])], -1)
