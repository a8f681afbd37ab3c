"""Checks on the coordinates that enter a query: kernels trust what they are given."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine.errors import InvalidValueError

Floats = NDArray[np.float64]

FARTHEST = 1e150  # squared distances still fit in a float


def as_floats(values: ArrayLike, name: str) -> Floats:
    """A writable, contiguous copy, so that every kernel is compiled for one type only."""
    try:
        return np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InvalidValueError(f"{name} must be numbers: {error}") from None


def as_points(values: ArrayLike, name: str) -> tuple[Floats, bool]:
    """`values` as an n x 2 array, and whether it was a lone (x, y)."""
    points = as_floats(values, name)
    lone = points.shape == (2,)
    if lone or points.shape == (0,):
        points = points.reshape(-1, 2)
    if points.ndim != 2 or points.shape[1] != 2:
        raise InvalidValueError(f"{name} must be one (x, y) or an n x 2 array, not of shape {points.shape}.")
    usable = np.abs(points) <= FARTHEST
    if np.count_nonzero(usable) != usable.size:  # quicker than `all` for a few hundred
        row = int(np.argmin(usable.all(axis=1)))
        place = name if lone else f"{name}[{row}]"
        raise InvalidValueError(
            f"{place} is {tuple(points[row].tolist())}: coordinates must be finite, and within {FARTHEST:g}."
        )
    return points, lone


def as_pairs(first: ArrayLike, second: ArrayLike, names: tuple[str, str]) -> tuple[Floats, Floats, bool]:
    """Two n x 2 arrays, a lone point being repeated to match, and whether both were lone."""
    left, lone_left = as_points(first, names[0])
    right, lone_right = as_points(second, names[1])
    if len(left) != len(right):
        if lone_left:
            left = left.repeat(len(right), axis=0)
        elif lone_right:
            right = right.repeat(len(left), axis=0)
        else:
            raise InvalidValueError(
                f"{names[0]} has {len(left)} points and {names[1]} has {len(right)}: "
                "give as many of each, or a lone (x, y) for one of them."
            )
    return left, right, lone_left and lone_right
