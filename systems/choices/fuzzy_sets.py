"""Fuzzy sets. Each is a trapezoid, whose corners may meet or lie at infinity."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from rabble.engine import InvalidValueError
from rabble.systems.choices.checks import check_numbers
from rabble.systems.choices.curves import Curve, ramp
from rabble.systems.choices.inputs import Array, Numbers


class FuzzySet(Curve):
    """How far each value belongs, from 0 to 1. It also serves as a response curve."""

    def __post_init__(self) -> None:
        place, given = type(self).__name__, vars(self)
        check_numbers(place, **given)
        if any(right < left for left, right in itertools.pairwise(given.values())):
            raise InvalidValueError(f"{place}: expected {' <= '.join(given)}, got {self}")

    @property
    def corners(self) -> tuple[float, float, float, float]:
        """Where it leaves 0, reaches 1, leaves 1 and is back at 0."""
        raise NotImplementedError

    def _at(self, values: Numbers) -> Numbers:
        start, top_start, top_end, end = self.corners
        sides: list[Array] = []
        if start > -math.inf:
            sides.append(ramp(values, start, top_start) if start < top_start else (values >= start) * 1.0)
        if end < math.inf:
            sides.append(ramp(values, end, top_end) if top_end < end else (values <= end) * 1.0)
        return sides[0] if len(sides) == 1 else np.minimum(*sides)


@dataclass(frozen=True)
class Triangle(FuzzySet):
    """Rises from 0 at `start` to 1 at `peak`, and falls to 0 at `end`."""

    start: float
    peak: float
    end: float

    @property
    def corners(self) -> tuple[float, float, float, float]:
        return self.start, self.peak, self.peak, self.end


@dataclass(frozen=True)
class Trapezoid(FuzzySet):
    """Rises from 0 at `start`, is 1 from `top_start` to `top_end`, and falls to 0 at `end`."""

    start: float
    top_start: float
    top_end: float
    end: float

    @property
    def corners(self) -> tuple[float, float, float, float]:
        return self.start, self.top_start, self.top_end, self.end


@dataclass(frozen=True)
class LeftShoulder(FuzzySet):
    """Is 1 up to `start`, and falls to 0 at `end`."""

    start: float
    end: float

    @property
    def corners(self) -> tuple[float, float, float, float]:
        return -math.inf, -math.inf, self.start, self.end


@dataclass(frozen=True)
class RightShoulder(FuzzySet):
    """Rises from 0 at `start`, and is 1 from `end` on."""

    start: float
    end: float

    @property
    def corners(self) -> tuple[float, float, float, float]:
        return self.start, self.end, math.inf, math.inf
