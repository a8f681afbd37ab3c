"""Checks on the fields of definitions."""

import math
import numbers
from collections.abc import Iterable
from typing import TypeVar

from rabble.engine import InvalidValueError

T = TypeVar("T")


def check_numbers(place: str, low: float = -math.inf, high: float = math.inf, /, **fields: object) -> None:
    for field, value in fields.items():
        real = isinstance(value, numbers.Real) and not isinstance(value, bool)
        if not (real and math.isfinite(number := float(value)) and low <= number <= high):  # type: ignore[arg-type]
            limits = f" from {low:g} to {high:g}" if high < math.inf else f" of at least {low:g}"
            raise InvalidValueError(
                f"{place}: expected a finite number{limits if low > -math.inf else ''} as {field}, "
                f"got {value!r:.60}"
            )


def listed(place: str, field: str, given: Iterable[T], kind: type) -> tuple[T, ...]:
    """A copy of a list, so that the definition cannot change under a running game."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TypeError(f"{place}: expected a list as {field}, got {given!r:.60}")
    items = tuple(given)
    for item in items:
        if not isinstance(item, kind):
            raise TypeError(
                f"{place}: expected each of {field} to be of type {kind.__name__}, got {item!r:.60}"
            )
    return items


def check_distinct(place: str, what: str, names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise InvalidValueError(f"{place}: two {what} are named {name!r}")
        seen.add(name)


def settle(definition: object, **fields: object) -> None:
    """Assign to a frozen dataclass, from its `__post_init__`."""
    for field, value in fields.items():
        object.__setattr__(definition, field, value)
