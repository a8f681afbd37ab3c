"""The grid: what each cell of the map costs to enter."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine.errors import InvalidValueError

T = TypeVar("T")

_LOGGED_EDITS = 1024


class Follower(ABC):
    """A result of `Grid.derived` that an edit brings up to date, and does not throw away.

    It must end up as if it had been built anew: a saved game does not remember edits.
    """

    @abstractmethod
    def follow(self, grid: "Grid", cells: NDArray[np.int64]) -> None:
        """`cells` have changed, each given once as `y * width + x`, in rising order. There may be none."""


class Grid:
    """Square cells, each with a cost to enter: any positive number, or `inf` for a wall.

    Arrays are indexed `[y, x]`. Everything outside the grid is wall.
    """

    def __init__(self, costs: ArrayLike) -> None:
        table = np.array(_numbers(costs, "Grid costs"), dtype=np.float64, order="C")
        if table.ndim != 2 or table.size == 0:
            raise InvalidValueError(
                f"Grid costs must be a 2-D array of at least one cell, not one of shape {table.shape}."
            )
        if not (table > 0).all():
            y, x = np.argwhere(~(table > 0))[0]
            raise InvalidValueError(f"Cell ({x}, {y}) has the cost {table[y, x]}. {_VALID_COSTS}")
        self._costs = table
        self._walls = np.isinf(table)
        self._costs_view = _read_only(self._costs)
        self._walls_view = _read_only(self._walls)
        self._version = 0
        self._edits: deque[NDArray[np.int64]] = deque()
        self._logged_cells = 0
        self._derived: dict[Callable[[Grid], object], object] = {}
        self._behind: dict[Callable[[Grid], object], tuple[Follower, int]] = {}

    @property
    def costs(self) -> NDArray[np.float64]:
        """The cost of entering each cell. Read-only; it follows later edits."""
        return self._costs_view

    @property
    def walls(self) -> NDArray[np.bool_]:
        """Which cells are walls. Read-only and C-contiguous; it follows later edits."""
        return self._walls_view

    @property
    def width(self) -> int:
        return int(self._costs.shape[1])

    @property
    def height(self) -> int:
        return int(self._costs.shape[0])

    @property
    def version(self) -> int:
        """Goes up with each edit that changes a cell. It is for caches, and is not part of a game's state."""
        return self._version

    def set(self, cells: ArrayLike, cost: ArrayLike) -> None:
        """Give one `(x, y)` cell, or n of them, a new cost: one for all, or one each.

        If any cell or cost is refused, nothing changes. A repeated cell takes its last cost.
        """
        points = _numbers(cells, "Cells")
        if points.shape in ((2,), (0,)):
            points = points.reshape(-1, 2)
        if points.ndim != 2 or points.shape[1] != 2:
            raise InvalidValueError(f"Cells must be one (x, y) or n x 2, not of shape {points.shape}.")
        inside = ((points >= 0) & (points < (self.width, self.height))).all(axis=1)
        if not inside.all():
            x, y = points[~inside][0]
            raise InvalidValueError(f"Cell ({x:g}, {y:g}) is outside the {self.width} x {self.height} grid.")
        values = _numbers(cost, "Costs").astype(np.float64)
        if values.shape not in ((), (len(points),)):
            raise InvalidValueError(
                f"Give one cost, or one for each of the {len(points)} cells, not shape {values.shape}."
            )
        if not (values > 0).all():
            raise InvalidValueError(f"A cell can't cost {values[~(values > 0)][0]}. {_VALID_COSTS}")
        xs, ys = points.astype(np.intp).T
        before = self._costs[ys, xs]
        self._costs[ys, xs] = values
        after = self._costs[ys, xs]
        self._walls[ys, xs] = np.isinf(after)
        self._note_edit((ys * self.width + xs)[before != after])

    def changed_since(self, version: int) -> NDArray[np.int64] | None:
        """The cells edited since `version`, n x 2, or None if that is too long ago to tell."""
        cells = self._cells_since(version)
        return None if cells is None else np.column_stack((cells % self.width, cells // self.width))

    def _cells_since(self, version: int) -> NDArray[np.int64] | None:
        count = self._version - version
        if not 0 <= count <= len(self._edits):
            return None
        edits = [self._edits[-1 - back] for back in range(count)]
        return np.unique(np.concatenate([np.empty(0, np.int64), *edits]))

    def _note_edit(self, cells: NDArray[np.int64]) -> None:
        if len(cells) == 0:
            return
        for build, result in self._derived.items():
            if isinstance(result, Follower):
                self._behind[build] = result, self._version
        self._derived.clear()
        self._version += 1
        self._edits.append(cells)
        self._logged_cells += len(cells)
        while len(self._edits) > _LOGGED_EDITS or self._logged_cells > self._costs.size:
            self._logged_cells -= len(self._edits.popleft())

    def copy(self) -> "Grid":
        """A grid with the same costs, edited independently."""
        return Grid(self._costs)

    def derived(self, build: Callable[["Grid"], T]) -> T:
        """`build(grid)`, kept until the next edit. Pass the same function or class each time."""
        if build not in self._derived:
            follower, version = self._behind.pop(build, (None, 0))
            if follower is None or (cells := self._cells_since(version)) is None:
                self._derived[build] = build(self)
            else:
                follower.follow(self, cells)
                self._derived[build] = follower
        return cast(T, self._derived[build])

    def __reduce__(self) -> tuple[type["Grid"], tuple[NDArray[np.float64]]]:
        # A field-by-field copy would cut the read-only views loose from their arrays.
        return Grid, (self._costs,)

    def __repr__(self) -> str:
        return f"<Grid {self.width} x {self.height}>"


_VALID_COSTS = "A cost is a number above 0, or inf for a wall."


def _numbers(value: ArrayLike, what: str) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError:
        raise InvalidValueError(f"{what} must be numbers, in rows of one length.") from None
    if array.dtype.kind == "b":
        raise InvalidValueError(
            f"{what} must be numbers, not booleans. From a mask, np.where(mask, np.inf, 1.0) makes costs "
            "and np.argwhere(mask.T) makes cells."
        )
    if array.dtype.kind not in "iuf":
        raise InvalidValueError(f"{what} must be an array or list of numbers, not {value!r:.60}.")
    return array


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view
