"""The patches of a grid as a graph, over which influence spreads."""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Grid
from rabble.engine.grid import Follower
from rabble.systems.influence._spreading import MERGED, Doubles, Floats, Longs, add_up, merge
from rabble.systems.influence.parting import Mask, Parts, ends_of

_POOL = 2**19  # walks kept, besides room for one from any source


class Sources(NamedTuple):
    xy: Floats
    strength: Floats
    reach: Floats
    fixed: Mask


class Patches:
    def __init__(self, parts: Parts) -> None:
        self.parts, self.cell, self.shape = parts, parts.cell, parts.shape
        self.count = count = len(parts.areas)
        self.tails, self.heads = ends_of(parts.links)
        starts = np.concatenate([[0], np.bincount(self.tails, minlength=count).cumsum()])
        self._graph = starts, self.heads, parts.lengths
        pool = count + _POOL
        self._walks = (
            np.empty(count, np.int64), np.empty(count, np.int64), np.full(count, -1.0),
            np.empty(pool, np.int64), np.empty(pool),
        )  # fmt: skip
        self._scratch = np.full(count, np.inf), np.empty(count + 1, np.int64), np.zeros(count, np.bool_)
        self._latest, self._used = np.full(count, -1, np.int64), 0

    def at(self, points: NDArray[np.floating[Any]]) -> NDArray[np.int32]:
        """The patch of each point, or in a wall the nearest within a square's side. Otherwise -1."""
        (height, width), x, y = self.parts.size, points[:, 0], points[:, 1]
        inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        cells = np.where(inside, np.floor(y, dtype=np.float64) * width + np.floor(x), 0).astype(np.intp)
        return np.where(inside, self.parts.nearest.take(cells), np.int32(-1))

    def points_of(self, patches: Longs) -> Doubles:
        """A place to stand in each."""
        y, x = np.divmod(self.parts.anchors.take(patches), self.parts.size[1])
        points: Doubles = np.column_stack([x, y]) + 0.5
        return points

    def spread(self, sources: Sources, spread: float) -> tuple[Floats, Floats]:
        """The sum of the strengths in each patch, and the number of things, both `[rank, y, x]`."""
        merged = np.empty((len(sources.xy), MERGED))
        total, things = np.zeros(self.count, np.float32), np.zeros(self.count, np.float32)
        if count := merge(*sources, self.parts.nearest, self._latest, merged, things):
            self._used = add_up(
                merged[:count], max(float(spread), 1e-3), float(self.cell), self._graph, self._walks,
                self._scratch, self._used, total,
            )  # fmt: skip
        return total.reshape(self.shape), things.reshape(self.shape)

    def fitted(self, values: Floats) -> Floats:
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

        starts, linked, lengths = self._graph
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
        nearest: Longs = np.maximum(found[2], -1, dtype=np.int64)
        return nearest


class _Kept(Follower):
    def __init__(self, grid: Grid) -> None:
        self.by_cell: dict[int, Patches] = {}

    def follow(self, grid: Grid, cells: Longs) -> None:
        for cell, patches in self.by_cell.items():
            if len(changed := cells[grid.walls.take(cells) != (patches.parts.labels.take(cells) < 0)]):
                self.by_cell[cell] = Patches(patches.parts.after(grid.walls, changed))


def patches_of(grid: Grid, cell: int) -> Patches:
    """They are kept with the grid, and replaced when one of its walls changes."""
    kept = grid.derived(_Kept).by_cell
    if cell not in kept:
        kept[cell] = Patches(Parts(grid.walls, cell))
    return kept[cell]
