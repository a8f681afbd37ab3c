"""Response curves, which turn an input into a score from 0 to 1."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rabble.engine import InvalidValueError, Vec2
from rabble.systems.choices.checks import check_numbers, settle
from rabble.systems.choices.inputs import Numbers, numbers


class Curve:
    """Call it with a number or an array."""

    def __call__(self, values: ArrayLike) -> Numbers:
        given = numbers(type(self).__name__, values).astype(np.float64, copy=False)
        return self._at(given.reshape(-1)).reshape(given.shape)

    def _at(self, values: Numbers) -> Numbers:
        raise NotImplementedError


def ramp(values: Numbers, zero: float, one: float) -> Numbers:
    shares = values - zero
    shares /= one - zero
    np.minimum(shares, 1.0, out=shares)
    np.maximum(shares, 0.0, out=shares)
    shares += 0.0  # no -0.0 in what users read
    return shares


def _check_ends(place: str, zero: float, one: float) -> None:
    check_numbers(place, zero=zero, one=one)
    if zero == one:
        raise InvalidValueError(f"{place}: zero and one are both at {zero:g}. For a jump, use Step.")


@dataclass(frozen=True)
class Linear(Curve):
    """A straight line from 0 at the input `zero` to 1 at the input `one`, and level beyond."""

    zero: float = 0.0
    one: float = 1.0

    def __post_init__(self) -> None:
        _check_ends("Linear", self.zero, self.one)

    def _at(self, values: Numbers) -> Numbers:
        return ramp(values, self.zero, self.one)


@dataclass(frozen=True)
class Power(Curve):
    """`Linear`, raised to a power: above 1 it starts slowly, and below 1 quickly."""

    zero: float = 0.0
    one: float = 1.0
    exponent: float = 2.0

    def __post_init__(self) -> None:
        _check_ends("Power", self.zero, self.one)
        check_numbers("Power", exponent=self.exponent)
        if self.exponent <= 0:
            raise InvalidValueError(
                f"Power: expected an exponent above 0, got {self.exponent:g}. To fall, swap zero and one."
            )

    def _at(self, values: Numbers) -> Numbers:
        return ramp(values, self.zero, self.one) ** self.exponent


@dataclass(frozen=True)
class Logistic(Curve):
    """An S through 0.5 at `middle`: 1 / (1 + exp(-steepness * (x - middle)))."""

    middle: float = 0.5
    steepness: float = 10.0

    def __post_init__(self) -> None:
        check_numbers("Logistic", middle=self.middle, steepness=self.steepness)
        if not self.steepness:
            raise InvalidValueError("Logistic: expected a steepness other than 0")

    def _at(self, values: Numbers) -> Numbers:
        with np.errstate(over="ignore"):
            scores: Numbers = 1 / (1 + np.exp((self.middle - values) * self.steepness))
        return scores


@dataclass(frozen=True)
class Step(Curve):
    """`before` for inputs less than `at`, and `after` from there on."""

    at: float = 0.5
    before: float = 0.0
    after: float = 1.0

    def __post_init__(self) -> None:
        check_numbers("Step", at=self.at)
        check_numbers("Step", 0, 1, before=self.before, after=self.after)

    def _at(self, values: Numbers) -> Numbers:
        return np.array([self.before, self.after], np.float64).take(values >= self.at)


@dataclass(frozen=True)
class Piecewise(Curve):
    """Straight lines through points (input, score), and level beyond the first and the last."""

    points: Sequence[Vec2]

    def __post_init__(self) -> None:
        try:
            points = tuple((x, y) for x, y in self.points)
        except (TypeError, ValueError):
            points = ()
        if len(points) < 2:
            raise InvalidValueError(
                f"Piecewise: expected two or more points (input, score), got {self.points!r:.60}"
            )
        for x, y in points:
            check_numbers("Piecewise", input=x)
            check_numbers("Piecewise", 0, 1, score=y)
        for (left, _), (right, _) in itertools.pairwise(points):
            if right <= left:
                raise InvalidValueError(f"Piecewise: the inputs must rise, but {right:g} follows {left:g}")
        settle(self, points=points)

    def _at(self, values: Numbers) -> Numbers:
        inputs, scores = zip(*self.points, strict=True)
        between: Numbers = np.interp(values, inputs, scores)
        return np.maximum(between, 0.0, out=between)  # rounding may dip below
