"""Checks on what callers give to graphs, meshes and potential fields: kernels trust what they get."""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine.errors import InvalidValueError, suggest
from rabble.engine.grid import Grid
from rabble.engine.world import World


def check_grid(grid: Grid) -> Grid:
    if not isinstance(grid, Grid):
        hint = ""
        if isinstance(grid, np.ndarray | list):
            hint = " Grid(costs) makes one."
        elif isinstance(grid, World):
            hint = " Give world.grid."
        elif hasattr(grid, "find_path"):
            hint = " It has a find_path of its own."
        shown = f"an array of shape {grid.shape}" if isinstance(grid, np.ndarray) else f"{grid!r:.60}"
        raise InvalidValueError(f"grid must be a Grid, not {shown}.{hint}") from None
    return grid


def check_number(value: object, name: str, low: float, high: float = math.inf) -> float:
    if not isinstance(value, Real) or not (math.isfinite(value) and low <= float(value) <= high):
        span = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise InvalidValueError(f"{name} must be a finite number {span}, not {value!r:.60}.")
    return float(value)


def check_choice(value: str, name: str, known: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in known:
        raise InvalidValueError(f"Unknown {name} {str(value)!r:.60}. {suggest(str(value), known)}")
    return value


def check_search(method: str | None, weight: float | None, known: tuple[str, ...]) -> float:
    """The weight to use, by the rule of every `find_path`: 0 or more, and only for A*."""
    if method is not None:
        check_choice(method, "method", known)
    if weight is None:
        return 1.0
    if method not in (None, "astar"):
        raise InvalidValueError(f"'{method}' takes no weight. 'astar' does.")
    return check_number(weight, "weight", 0.0)


def check_inside(points: NDArray[np.float64], name: str, shape: tuple[int, ...]) -> None:
    """`name` may hold `{}`, for the row."""
    height, width = shape
    xs, ys = points.T
    outside = (xs < 0) | (ys < 0) | (xs >= width) | (ys >= height)
    if outside.any():
        row = int(outside.argmax())
        raise InvalidValueError(
            f"{name.format(row)} ({xs[row]:g}, {ys[row]:g}) is outside the {width} x {height} grid."
        )


def one_each(values: ArrayLike, name: str, count: int, things: str) -> NDArray[np.float64]:
    from rabble.systems.perception._points import as_floats

    array = as_floats(values, name)
    if array.shape not in ((), (count,)):
        raise InvalidValueError(
            f"{name} must be one value, or one for each of the {count} {things}, not of shape {array.shape}."
        )
    return np.full(count, array)


def refuse_unless(good: NDArray[np.bool_], values: NDArray[np.float64], name: str, rule: str) -> None:
    if not good.all():
        row = int(good.argmin())
        raise InvalidValueError(f"{name}[{row}] is {values[row]:g}, but must be {rule}.")
