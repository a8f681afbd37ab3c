"""Collision avoidance on bare arrays, with no world."""

import math

import numpy as np
from numpy.typing import ArrayLike

from rabble.engine.errors import InvalidValueError
from rabble.systems.steering import orca
from rabble.systems.steering.neighbours import LANES, NEIGHBOURS, Floats, find_neighbours, sort_into_strips

LARGEST = 1e9  # the kernels square their float32 inputs, and then multiply the squares


def orca_velocities(
    positions: ArrayLike,
    velocities: ArrayLike,
    preferred: ArrayLike,
    *,
    radius: ArrayLike,
    max_speed: ArrayLike,
    dt: float,
    horizon: float = 2.0,
    reach: float = 4.0,
) -> Floats:
    """The velocity nearest `preferred` that keeps each disc clear of the others for `horizon` seconds.

    `positions` is n x 2. The other arrays give one value for all, or one each. A disc heeds the
    ten nearest whose centres are within `reach`, and the nearer ones if it can't heed them all.
    """
    for name, value in (("dt", dt), ("horizon", horizon), ("reach", reach)):
        if not isinstance(value, int | float | np.number) or not 1e-6 <= value <= LARGEST:
            raise InvalidValueError(f"{name} must be a number from 1e-6 to 1e9, not {value!r}.")
    xy = _checked("positions", positions, None, -LARGEST)
    count = len(xy)
    bodies = np.empty((count, orca.BODY_FIELDS), np.float32)
    bodies[:, [orca.X, orca.Y]] = xy
    bodies[:, [orca.VX, orca.VY]] = _checked("velocities", velocities, (count, 2), -LARGEST)
    bodies[:, orca.RADIUS] = _checked("radius", radius, (count,), 0)
    bodies[:, orca.HASTE] = 1 / horizon
    limits = _checked("max_speed", max_speed, (count,), 0)
    wishes = _checked("preferred", preferred, (count, 2), -LARGEST)

    everyone = np.arange(count, dtype=np.uint32)
    keys, rows, strip = np.empty((2, count), np.int64), np.stack([everyone, everyone]), float(reach) / 2
    side = sort_into_strips(xy, strip, keys, rows)
    order = rows[side]
    neighbours = np.empty((count, NEIGHBOURS), np.uint32)
    ranges = np.full(count, reach, np.float32)
    find_neighbours(xy[order, 0], xy[order, 1], ranges, keys[side], strip, LANES, neighbours)
    chosen, result = np.empty_like(wishes), np.empty_like(wishes)
    halves = np.full(neighbours.shape, 0.5, np.float32)
    orca.avoid(bodies[order], everyone, neighbours, halves, wishes[order], limits[order], float(dt), chosen)
    result[order] = chosen
    return result


def _checked(name: str, value: ArrayLike, shape: tuple[int, ...] | None, low: float) -> Floats:
    """A float32 copy of the given shape, or of any n x 2 if that is None."""
    try:
        array = np.asarray(value, np.float64)
    except (TypeError, ValueError):
        raise InvalidValueError(f"{name} must be an array of numbers, not {value!r:.60}.") from None
    if shape is None:
        if array.ndim != 2 or array.shape[1] != 2:
            raise InvalidValueError(f"{name} must be n x 2, not of shape {array.shape}.")
        shape = array.shape
    elif array.shape not in (shape, shape[1:]):
        raise InvalidValueError(f"{name} must have the shape {shape} or {shape[1:]}, not {array.shape}.")
    array = np.broadcast_to(array, shape)
    refused = ~((array >= low) & (array <= LARGEST))
    if refused.any():
        place = int(refused.argmax()) // math.prod(shape[1:])
        raise InvalidValueError(f"{name}[{place}] is {array[place]}: expected from {low:g} to {LARGEST:g}.")
    return np.array(array, np.float32, order="C")
