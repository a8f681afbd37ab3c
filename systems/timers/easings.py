"""The ways that a tween can get from 0 to 1."""

import enum
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Ease(enum.StrEnum):
    """Saves hold each one's place in this list, so new ones go at its end."""

    LINEAR = "linear"
    IN = "in"
    OUT = "out"
    IN_OUT = "in_out"
    SINE = "sine"
    BACK = "back"
    ELASTIC = "elastic"
    BOUNCE = "bounce"

    def __call__(self, share: Floats | float) -> Floats:
        """The curve's value, for shares of the time from 0 to 1."""
        t = np.asarray(share, np.float64).clip(0, 1)
        return np.where((t == 0) | (t == 1), t, _CURVES[self](t))


def _bounce(t: Floats) -> Floats:
    """A ball that is dropped, and each time comes up a quarter as high."""
    x = t * 2.75
    arcs = [
        (x - middle) ** 2 + 1 - half**2 for middle, half in ((0, 1), (1.5, 0.5), (2.25, 0.25), (2.625, 0.125))
    ]
    return np.asarray(np.min(arcs, axis=0))


_CURVES: dict[Ease, Callable[[Floats], Floats]] = {
    Ease.LINEAR: lambda t: t,
    Ease.IN: lambda t: t**3,
    Ease.OUT: lambda t: 1 - (1 - t) ** 3,
    Ease.IN_OUT: lambda t: np.where(t < 0.5, 4 * t**3, 1 - 4 * (1 - t) ** 3),
    Ease.SINE: lambda t: (1 - np.cos(np.pi * t)) / 2,
    Ease.BACK: lambda t: 1 + (t - 1) ** 2 * (2.70158 * t - 1),  # a tenth too far
    Ease.ELASTIC: lambda t: 1 - np.exp2(-10 * t) * np.cos(t * (20 * np.pi / 3)),
    Ease.BOUNCE: _bounce,
}
