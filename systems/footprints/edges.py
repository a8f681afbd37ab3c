"""Where two things come nearest to each other, when either may be a block of cells."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Footprint, Position
from rabble.engine import World
from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.footprints.covering import any_footprints, read_only

Floats = NDArray[np.float32]
Longs = NDArray[np.int64]

INSET = 2.0**-8  # so that a point on an edge lies in the thing's own cell

_NO_EDGES = np.empty((2, 0, 2), np.float32)


def nearest_points(world: World, rows: Longs, other_rows: Longs) -> tuple[Floats, Floats]:
    """For each pair, the point of the first that is nearest to the second, and the other way round.

    One without a footprint is the point where it stands. An `other_row` of -1 gives no answer.
    """
    if not any_footprints(world):
        xy = world._array(Position.xy)
        return xy.take(rows, 0), xy.take(other_rows, 0)
    points = edges_if_any(world, rows, other_rows)
    return points[0], points[1]


def edges_if_any(world: World, rows: Longs, other_rows: Longs) -> Floats:
    """Those points as 2 x n x 2; but none in a game without footprints, whose kernels go by positions."""
    if not any_footprints(world):
        return _NO_EDGES
    points, array = np.empty((2, len(rows), 2), np.float32), world._array
    _find_nearest(
        read_only(rows), read_only(other_rows), array(Position.xy), world.present(Footprint),
        array(Footprint.width), array(Footprint.height), points,
    )  # fmt: skip
    return points


@inlined
def _span(centre: float, size: int) -> tuple[float, float]:
    if size == 0:
        return centre, centre
    first = np.floor(centre - size / 2 + 0.5)
    return first + INSET, first + size - INSET


@lean_kernel
def _find_nearest(
    rows: Longs,
    other_rows: Longs,
    xy: Floats,
    is_block: NDArray[np.bool_],
    width: NDArray[np.int32],
    height: NDArray[np.int32],
    points: Floats,
) -> None:
    for place in range(len(rows)):
        row, other = rows[place], max(other_rows[place], 0)
        for axis in range(2):
            sizes = height if axis else width
            low, high = _span(np.float64(xy[row, axis]), sizes[row] * is_block[row])
            other_low, other_high = _span(np.float64(xy[other, axis]), sizes[other] * is_block[other])
            there = min(max((low + high) / 2, other_low), other_high)
            points[0, place, axis], points[1, place, axis] = min(max(there, low), high), there
