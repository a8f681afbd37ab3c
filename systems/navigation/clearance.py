"""Room for wide bodies. A body counts as a square of whole cells, and the walls are thickened to match.

On the thickened grid it is one cell wide, like any other. Its place there is its centre less `shift(size)`.
"""

import numpy as np

from rabble.engine.grid import Follower, Grid


def shift(size: int) -> float:
    """A square of an even size is centred on the bottom right corner of its cell."""
    return 0.0 if size & 1 else 0.5


def clear_grid(grid: Grid, size: int) -> Grid:
    """Where a square `size` cells wide fits. Ask again after an edit: it is the same object."""
    if size == 1:
        return grid
    from scipy.ndimage import maximum_filter

    kept = grid.derived(_Kept).grids
    if size not in kept:
        walls = maximum_filter(grid.walls, size, mode="constant", cval=True, origin=-(1 - size % 2))
        kept[size] = Grid(np.where(walls, np.inf, grid.costs))
    return kept[size]


class _Kept(Follower):
    def __init__(self, grid: Grid) -> None:
        self.grids: dict[int, Grid] = {}

    def follow(self, grid: Grid, cells: np.ndarray) -> None:
        self.grids.clear()
