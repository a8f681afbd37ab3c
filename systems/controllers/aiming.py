"""Angles, and where to shoot at something that moves."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine import InvalidValueError

Numbers = NDArray[Any]

FORESIGHT = 60.0  # seconds: a meeting any later than this is not worth aiming for


def wrapped(angles: Numbers) -> Numbers:
    """The same directions, from -pi to pi."""
    near: Numbers = angles - math.tau * np.rint(angles * (1 / math.tau))  # several times faster than %
    return near


def dot(one: Numbers, other: Numbers) -> Numbers:
    products: Numbers = one[..., 0] * other[..., 0] + one[..., 1] * other[..., 1]
    return products


def direction(offsets: Numbers) -> Numbers:
    angles: Numbers = np.arctan2(offsets[..., 1], offsets[..., 0])
    return angles


def along(angles: Numbers) -> Numbers:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def lead_point(
    shooter: ArrayLike, target: ArrayLike, velocity: ArrayLike, shot_speed: ArrayLike
) -> NDArray[np.float64]:
    """Where a straight shot first meets a target that keeps its velocity; the target's place if none can.

    Points are `(x, y)` or n x 2.
    """
    start, place, motion = (np.asarray(each, np.float64) for each in (shooter, target, velocity))
    for name, points in (("shooter", start), ("target", place), ("velocity", motion)):
        if points.shape[-1:] != (2,):
            raise InvalidValueError(
                f"lead_point: expected {name} as (x, y) or n x 2, got shape {points.shape}"
            )
    offset, speed = place - start, np.asarray(shot_speed, np.float64)
    gap, opening = dot(offset, offset), dot(offset, motion)
    discriminant = opening * opening + gap * (speed * speed - dot(motion, motion))
    # This form of the earlier root also holds where the shot is just as fast as the target.
    closing = np.sqrt(np.maximum(discriminant, 0)) - opening
    meets = (speed > 0) & (discriminant >= 0) & (closing * FORESIGHT > gap)
    seconds = np.where(meets, gap / np.where(meets, closing, 1), 0)
    point: NDArray[np.float64] = place + motion * seconds[..., None]
    return point
