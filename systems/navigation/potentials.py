"""Potential fields: attractors and repellers summed over the grid, and the way up from any point."""

import math
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine.errors import InvalidValueError
from rabble.engine.grid import Grid
from rabble.engine.kernels import lean_kernel
from rabble.systems.navigation.arguments import check_grid, check_inside, one_each, refuse_unless
from rabble.systems.navigation.terrain import connected_regions
from rabble.systems.perception._points import FARTHEST, as_points

Floats = NDArray[np.float64]
Longs = NDArray[np.int64]
Flags = NDArray[np.bool_]

_DIAGONAL = math.sqrt(0.5)


@dataclass(frozen=True, eq=False)
class Climb:
    """A row for each point: where to go next, and whether its climb ended on a false peak or a true one."""

    targets: Floats
    stuck: Flags
    settled: Flags


class PotentialField:
    """A height for each cell of a grid, 0 at first. It follows later edits of the grid's walls."""

    def __init__(self, grid: Grid) -> None:
        self._grid = check_grid(grid)
        self._values = np.zeros(grid.walls.shape)
        self._attractors = np.zeros(grid.walls.shape, np.bool_)

    @property
    def values(self) -> Floats:
        """The height at the middle of each cell, `[y, x]`. Read-only; it follows later additions."""
        view = self._values.view()
        view.flags.writeable = False
        return view

    def attract(self, points: ArrayLike, strength: ArrayLike, reach: ArrayLike) -> None:
        """Raise a cone on each point: `strength` high there, and falling evenly to 0 at `reach`."""
        self._add(points, strength, reach, 1.0)

    def repel(self, points: ArrayLike, strength: ArrayLike, reach: ArrayLike) -> None:
        """Sink a cone at each point: `strength` deep there, and rising evenly to 0 at `reach`."""
        self._add(points, strength, reach, -1.0)

    def climb(self, points: ArrayLike, steps: int = 3) -> Climb:
        """Go up to `steps` cells uphill from each point. From a false peak, search for higher ground."""
        places = as_points(points, "points")[0]
        check_inside(places, "points[{}]", self._values.shape)
        if not isinstance(steps, Integral) or steps < 1:
            raise InvalidValueError(f"steps must be a whole number of at least 1, not {steps!r:.60}.")
        walls, width = self._grid.walls, self._grid.width
        starts = places[:, 1].astype(np.int64) * width + places[:, 0].astype(np.int64)
        cells, on_peak = starts.copy(), np.zeros(len(starts), np.bool_)
        _ascend(walls, self._values, min(int(steps), walls.size), cells, on_peak)

        walled_in = walls.reshape(-1)[starts]
        stuck = on_peak & ~self._attractors.reshape(-1)[cells]
        if stuck.any():
            peaks, which = np.unique(cells[stuck], return_inverse=True)
            higher = self._higher_ground(peaks)[which]
            escapes = higher != cells[stuck]
            cells[stuck] = higher
            stuck[stuck.copy()] = escapes
        targets = np.column_stack([cells % width, cells // width]) + 0.5
        stays = cells == starts
        targets[stays] = places[stays]
        return Climb(targets, stuck | walled_in, on_peak & ~stuck)

    def _add(self, points: ArrayLike, strength: ArrayLike, reach: ArrayLike, sign: float) -> None:
        places = as_points(points, "points")[0]
        strengths = one_each(strength, "strength", len(places), "points")
        reaches = one_each(reach, "reach", len(places), "points")
        refuse_unless(
            (strengths >= 0) & (strengths < FARTHEST), strengths, "strength", "finite, and 0 or more"
        )
        refuse_unless((reaches > 0) & (reaches < FARTHEST), reaches, "reach", "finite, and above 0")
        _add_cones(self._values, self._attractors, places, sign * strengths, reaches)

    def _higher_ground(self, peaks: Longs) -> Longs:
        """For each peak, the higher cell that is fewest steps away, or itself if none can be reached."""
        values, walls = self._values.reshape(-1), self._grid.walls
        regions = self._grid.derived(connected_regions).reshape(-1)
        tops = np.full(regions.max() + 1, -np.inf)
        np.maximum.at(tops, regions, values)
        lower = values[peaks] < tops[regions[peaks]]
        origins, queue = np.full(values.size, -1, np.int32), np.empty(values.size, np.int32)
        found = peaks.copy()
        # Every cell out of all reach is a peak, so those share one search, backward from the higher cells.
        flat = lower & (values[peaks] == 0)
        alone = peaks[lower & ~flat]
        _search_each(walls, values, alone, origins, queue)
        found[lower & ~flat] = alone
        if flat.any():
            sources = np.flatnonzero((values > 0) & (regions > 0))
            queue[: len(sources)] = origins[sources] = sources
            _spread(walls, values, np.inf, len(sources), origins, queue)
            found[flat] = origins[peaks[flat]]
        return found


@lean_kernel
def _add_cones(values: Floats, attractors: Flags, points: Floats, heights: Floats, reaches: Floats) -> None:
    rows, columns = values.shape
    for cone in range(len(points)):
        x, y, height, reach = points[cone, 0], points[cone, 1], heights[cone], reaches[cone]
        left, right = int(min(max(x - reach, 0.0), columns)), int(min(max(x + reach + 1, 0.0), columns))
        for row in range(int(min(max(y - reach, 0.0), rows)), int(min(max(y + reach + 1, 0.0), rows))):
            dy = row + 0.5 - y
            for column in range(left, right):
                dx = column + 0.5 - x
                values[row, column] += height * max(1.0 - math.sqrt(dx * dx + dy * dy) / reach, 0.0)
            if height > 0 and abs(dy) < 1:  # its tip may fall in any of the cells that it lies between
                for column in range(left, right):
                    attractors[row, column] |= abs(column + 0.5 - x) < 1


@lean_kernel
def _ascend(walls: Flags, values: Floats, steps: int, cells: Longs, on_peak: Flags) -> None:
    """Move each cell up the steepest slope, cutting no corner. One in a wall stays, and is on no peak."""
    height, width = walls.shape
    for index in range(len(cells)):
        x, y = cells[index] % width, cells[index] // width
        if walls[y, x]:
            continue
        for step in range(steps + 1):  # the last look only tells whether it is a peak
            steepest, best_x, best_y = 0.0, x, y
            for row in range(max(y - 1, 0), min(y + 2, height)):
                for column in range(max(x - 1, 0), min(x + 2, width)):
                    slope = (values[row, column] - values[y, x]) * (
                        1.0 if row == y or column == x else _DIAGONAL
                    )
                    if slope > steepest and not (walls[row, column] or walls[y, column] or walls[row, x]):
                        steepest, best_x, best_y = slope, column, row
            if steepest == 0:
                on_peak[index] = True
                break
            if step < steps:
                x, y = best_x, best_y
        cells[index] = y * width + x


@lean_kernel
def _search_each(
    walls: Flags, values: Floats, peaks: Longs, origins: NDArray[np.int32], queue: NDArray[np.int32]
) -> None:
    """Replace each peak by the nearest higher cell. `origins` is left as it was, all -1."""
    for index in range(len(peaks)):
        queue[0] = origins[peaks[index]] = peaks[index]
        count = _spread(walls, values, values[peaks[index]], np.int64(1), origins, queue)  # type: ignore[arg-type]
        peaks[index] = queue[count - 1]
        for visited in range(count):
            origins[queue[visited]] = -1


@lean_kernel
def _spread(
    walls: Flags,
    values: Floats,
    level: float,
    count: int,
    origins: NDArray[np.int32],
    queue: NDArray[np.int32],
) -> int:
    """Breadth-first from the `count` cells in `queue`, until one is above `level`. Returns their number."""
    height, width = walls.shape
    head = 0
    while head < count:
        cell = queue[head]
        head += 1
        x, y = cell % width, cell // width
        for column, row in ((x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)):
            other = row * width + column
            if 0 <= column < width and 0 <= row < height and origins[other] < 0 and not walls[row, column]:
                origins[other], queue[count] = origins[cell], other
                count += 1
                if values[other] > level:
                    return count
    return count
