"""Pulls a grid path taut."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rabble.engine.errors import InvalidValueError
from rabble.engine.grid import Grid
from rabble.systems.navigation.search import GridPath, PathStatus


@dataclass(frozen=True, eq=False)
class SmoothPath:
    """`points` is n x 2: the body's centre where the path starts, turns and ends.

    `cost` weighs each stretch by the cost of the ground under it, and includes any price of turning.
    A `GridPath` charges each step to the cell entered, so on uneven ground the two don't compare.
    """

    points: NDArray[np.float64]
    cost: float
    status: PathStatus


def smooth_path(grid: Grid, path: GridPath) -> SmoothPath:
    """Replace runs of steps by straight lines at any angle, where those touch no wall and cost no more.

    The lines keep to the movement, radius and turn limit with which the path was found.
    """
    from rabble.systems.navigation.clearance import SQUEEZE, shift
    from rabble.systems.navigation.shortcuts import take_shortcuts
    from rabble.systems.navigation.travellers import EIGHTH, Traveller, TravellersPath

    if not isinstance(path, GridPath):
        raise InvalidValueError(f"The path must be what find_path returns, not {path!r:.60}.")
    traveller = path.traveller if isinstance(path, TravellersPath) else Traveller(None, None)
    route, clear = traveller.grids(grid)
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
    middle = 0.5 + shift(traveller.size)
    heading = math.nan if traveller.heading is None else traveller.heading * EIGHTH
    cost, blocked = take_shortcuts(
        clear.costs,
        route.walls,
        cells,
        middle,
        traveller.radius - SQUEEZE / 2,
        heading,
        traveller.max_turn,
        kept,
    )
    if blocked >= 0:
        x, y = cells[blocked]
        raise InvalidValueError(f"A wall blocks the path at ({x}, {y}). Find it again after an edit.")
    points = cells[kept].astype(np.float64) + middle
    if traveller.turn_cost:
        cost += traveller.turn_cost * _turning(points, heading)
    return SmoothPath(points, cost, path.status)


def _turning(points: NDArray[np.float64], heading: float) -> float:
    """The angles of all turns together. With a heading of NaN the first is free."""
    dx, dy = np.diff(points, axis=0).T
    turns = np.diff(np.arctan2(dy, dx), prepend=heading)
    return float(np.nansum(abs((turns + math.pi) % math.tau - math.pi)))
