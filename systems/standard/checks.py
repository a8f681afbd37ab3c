"""Arguments are refused when a brain is built, not when a unit first needs them."""

import math
import numbers
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.components.space import FAR
from rabble.engine import Column, Entity, InvalidValueError


def check_range(entry: str, low: float, high: float, **values: object) -> None:
    for role, value in values.items():
        if isinstance(value, bool) or not isinstance(value, numbers.Real) or not low <= float(value) <= high:
            span = "" if low == -math.inf else f" of at least {low:g}"
            span = span if high == math.inf else f" from {low:g} to {high:g}"
            raise InvalidValueError(f"{entry}: expected a number{span} as {role}, got {value!r:.60}")


def check_amounts(entry: str, **values: object) -> None:
    """Distances and times."""
    check_range(entry, 0, FAR, **values)


def check_pace(entry: str, pace: object) -> None:
    check_range(entry, 0.01, 1, pace=pace)


def check_flags(entry: str, **values: object) -> None:
    for role, value in values.items():
        if not isinstance(value, bool | np.bool_):
            raise InvalidValueError(f"{entry}: expected True or False as {role}, got {value!r:.60}")


def check_column(entry: str, role: str, given: object) -> None:
    if not isinstance(given, Column):
        raise TypeError(f"{entry}: expected a column such as Health.current as {role}, got {given!r:.60}")


def holds_entities(column: Column[Any]) -> bool:
    return bool(column.holds == Entity)


def as_points(entry: str, role: str, given: Any, *dimensions: int) -> NDArray[np.float32]:
    """One point has 1 dimension, a list of them 2, and a list of those 3. No list is empty."""
    try:
        points = np.array(given)
    except ValueError:
        points = np.empty(0)
    shaped = points.dtype.kind in "fiu" and points.ndim in dimensions and points.shape[-1] == 2
    if not (shaped and 0 not in points.shape[-2:] and (np.abs(points) <= FAR).all()):
        wanted = ("a point (x, y)", "a list of points (x, y)", "one list for each unit")
        raise InvalidValueError(
            f"{entry}: expected {' or '.join(wanted[each - 1] for each in dimensions)} as {role}, "
            f"within {FAR:g} of the origin, got {given!r:.60}"
        )
    return points.astype(np.float32)
