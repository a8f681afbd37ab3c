"""Room for wide bodies. A body counts as a square of whole cells, and the walls are thickened to match.

On the thickened grid it is one cell wide, like any other. Its place there is its centre less `shift(size)`.
"""

import math

import numpy as np

from rabble.engine.edit_log import Cells, distinct
from rabble.engine.grid import Grid
from rabble.engine.grid_views import Costs, Rule, view

SQUEEZE = 1e-3  # so that a float32 radius, a hair over a half or a whole, needs no more room


def body_size(radius: float) -> int:
    """The side of the square that holds a round body."""
    return max(1, math.ceil(2 * radius - SQUEEZE))


def shift(size: int) -> float:
    """A square of an even size is centred on the bottom right corner of its cell."""
    return 0.0 if size & 1 else 0.5


def clear_grid(grid: Grid, size: int) -> Grid:
    """Where a square `size` cells wide fits. Ask again after an edit: it is the same object."""
    return grid if size == 1 else view(grid, size, _Thickening)


class _Thickening(Rule):
    """Counts the walls in each cell's square. That of a cell near the border always counts one."""

    def __init__(self, size: int) -> None:
        self._size = int(size)
        self._before, self._after = (self._size - 1) // 2, self._size // 2

    def everywhere(self, source: Grid) -> Costs:
        size, (height, width) = self._size, source.walls.shape
        self._walls = source.walls.copy()
        self._counts = np.ones((height, width), np.int32)
        if size <= min(height, width):
            sums = np.zeros((height + 1, width + 1), np.int32)
            self._walls.cumsum(axis=1, out=sums[1:, 1:])
            sums.cumsum(axis=0, out=sums)
            strips = sums[size:] - sums[:-size]
            inner = self._counts[self._before : height - self._after, self._before : width - self._after]
            np.subtract(strips[:, size:], strips[:, :-size], out=inner)
        return np.where(self._counts, np.inf, source.costs)

    def after(self, source: Grid, changed: Cells) -> tuple[Cells, Costs]:
        flipped = changed[source.walls.take(changed) != self._walls.take(changed)]
        if len(flipped) * self._size**2 > 1024 + source.walls.size // 4:
            return np.arange(source.walls.size), self.everywhere(source).reshape(-1)
        if len(flipped):
            changed = distinct(changed, self._recount(source, flipped))
        return changed, np.where(self._counts.take(changed), np.inf, source.costs.take(changed))

    def _recount(self, source: Grid, flipped: Cells) -> Cells:
        """Returns the cells whose squares hold any of `flipped`."""
        built = source.walls.take(flipped)
        self._walls.put(flipped, built)
        reach = np.arange(-self._after, self._before + 1)
        ys, xs = np.divmod(flipped[:, None, None], source.width)
        ys, xs = ys + reach[:, None], xs + reach
        inner = (ys >= self._before) & (ys < source.height - self._after)
        inner = inner & (xs >= self._before) & (xs < source.width - self._after)
        cells: Cells = (ys * source.width + xs)[inner]
        signs = np.where(built, np.int32(1), np.int32(-1))
        np.add.at(self._counts.reshape(-1), cells, signs.repeat(inner.sum(axis=(1, 2))))
        return cells
