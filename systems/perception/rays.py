"""Straight lines against the walls of a grid."""

from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine import Grid
from rabble.engine.errors import InvalidValueError
from rabble.systems.perception._looking import cast_rays, clear_lines, clear_stretches
from rabble.systems.perception._points import Floats, as_pairs

Point = tuple[float, float]

_FARTHEST_CELL = 2.0**62


@dataclass(frozen=True)
class RayHit:
    """Where a ray stopped: at the first wall if `hit`, else at its end."""

    hit: bool
    point: Point
    cell: tuple[int, int]
    distance: float


@dataclass(frozen=True, eq=False)
class RayHits:
    """The fields of `RayHit` for many rays, a row for each."""

    hit: NDArray[np.bool_]
    point: Floats
    cell: NDArray[np.int64]
    distance: Floats


@overload
def line_of_sight(grid: Grid | None, starts: Point, ends: Point) -> bool: ...
@overload
def line_of_sight(grid: Grid | None, starts: ArrayLike, ends: ArrayLike) -> Any: ...
def line_of_sight(grid: Grid | None, starts: ArrayLike, ends: ArrayLike) -> bool | NDArray[np.bool_]:
    """Whether no wall lies between two points; given n x 2 arrays, an answer for each row.

    It is the same in both directions. Touching a wall's corner in passing blocks, and so does the
    outside of the grid. `None` is an open plane.
    """
    origins, stops, lone = as_pairs(starts, ends, ("starts", "ends"))
    clear = np.empty(len(origins), np.bool_)
    if grid is None:
        clear.fill(True)
    else:
        clear_lines(_walls_of(grid), origins, stops, clear)
    return bool(clear[0]) if lone else clear


@overload
def raycast(grid: Grid | None, starts: Point, ends: Point) -> RayHit: ...
@overload
def raycast(grid: Grid | None, starts: ArrayLike, ends: ArrayLike) -> Any: ...
def raycast(grid: Grid | None, starts: ArrayLike, ends: ArrayLike) -> RayHit | RayHits:
    """Follow a line to the first wall that blocks `line_of_sight`. Arrays of points give `RayHits`."""
    origins, stops, lone = as_pairs(starts, ends, ("starts", "ends"))
    hit, cells = np.zeros(len(origins), np.bool_), np.floor(stops)
    if grid is not None:
        cast_rays(_walls_of(grid), origins, stops, hit, cells)
    cells = cells.clip(-_FARTHEST_CELL, _FARTHEST_CELL).astype(np.int64)
    distances = np.hypot(*(stops - origins).T)
    if lone:
        (x, y), (column, row) = stops[0].tolist(), cells[0].tolist()
        return RayHit(bool(hit[0]), (x, y), (column, row), float(distances[0]))
    return RayHits(hit, stops, cells, distances)


def line_of_fire(
    grid: Grid | None,
    starts: NDArray[np.float32],
    targets: NDArray[np.float32],
    ends: NDArray[np.float32] | None = None,
) -> NDArray[np.bool_]:
    """For the built-in systems: whether the way from each start to its target is clear, as far as `ends`.

    The cells that the start and the target are in never block it, so a tower can stand on a wall.
    """
    clear = np.empty(len(starts), np.bool_)
    if grid is None:
        clear.fill(True)
    else:
        clear_stretches(grid.walls, starts, targets if ends is None else ends, targets, clear)
    return clear


def _walls_of(grid: Grid) -> NDArray[np.bool_]:
    if not isinstance(grid, Grid):
        raise InvalidValueError(f"grid must be a Grid, or None for an open plane, not {type(grid).__name__}.")
    return grid.walls
