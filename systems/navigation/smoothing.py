"""Pulls a grid path taut."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rabble.engine.errors import InvalidValueError
from rabble.engine.grid import Grid
from rabble.systems.navigation.search import GridPath, PathStatus


@dataclass(frozen=True, eq=False)
class SmoothPath:
    """`points` is n x 2: the middles of the cells where the path starts, turns and ends.

    `cost` weighs each stretch by the cost of the ground under it.
    """

    points: NDArray[np.float64]
    cost: float
    status: PathStatus


def smooth_path(grid: Grid, path: GridPath) -> SmoothPath:
    """Replace runs of steps by straight lines at any angle, where those touch no wall and cost no more."""
    from rabble.systems.navigation.shortcuts import take_shortcuts

    if not isinstance(path, GridPath):
        raise InvalidValueError(f"The path must be what find_path returns, not {path!r:.60}.")
    cells = np.array(path.cells, np.int64, order="C")
    if len(cells) == 0:
        return SmoothPath(np.empty((0, 2)), path.cost, path.status)
    outside = ((cells < 0) | (cells >= (grid.width, grid.height))).any(axis=1)
    if outside.any():
        x, y = cells[outside][0]
        raise InvalidValueError(
            f"The path's cell ({x}, {y}) is outside the {grid.width} x {grid.height} grid."
        )
    kept = np.zeros(len(cells), np.bool_)
    cost, blocked = take_shortcuts(grid.costs, cells, kept)
    if blocked >= 0:
        x, y = cells[blocked]
        raise InvalidValueError(f"A wall blocks the path at ({x}, {y}). Find it again after an edit.")
    return SmoothPath(cells[kept].astype(np.float64) + 0.5, cost, path.status)
