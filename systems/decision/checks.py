"""Checks on the arguments that brains are built from."""

import numbers
from collections.abc import Iterable

from rabble.engine import InvalidValueError
from rabble.systems.callbacks import batched

LONGEST_TIME = 1e6  # seconds; ticks are remembered in 32 bits


def check_seconds(place: str, role: str, seconds: object) -> None:
    check_number(place, role, seconds, LONGEST_TIME, "seconds")


def check_number(place: str, role: str, value: object, most: float, what: str) -> None:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 <= float(value) <= most:
        raise InvalidValueError(f"{place}: expected {what} from 0 to {most:.7g} as {role}, got {value!r:.60}")


def check_count(place: str, role: str, count: object, most: int = 10**9) -> None:
    """None stands for no limit."""
    if count is None:
        return
    if isinstance(count, bool) or not isinstance(count, numbers.Integral) or not 1 <= int(count) <= most:
        raise InvalidValueError(
            f"{place}: expected a whole number from 1 to {most} as {role}, got {count!r:.60}"
        )


def check_roles(place: str, **functions: object) -> None:
    for role, function in functions.items():
        if hasattr(function, "children"):
            hint = "Give it to a State as tree=, or put it in a tree as it is."
            raise TypeError(f"{place}: expected a function as {role}, got the node {function!r}. {hint}")
        if function is not None:
            batched(place, role, function, *(["message"] if role == "message" else []))


def blackboard_classes(place: str, given: type | Iterable[type]) -> tuple[type, ...]:
    kinds = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    found = tuple(kind for kind in kinds if isinstance(kind, type))
    if len(found) < len(kinds):
        raise TypeError(f"{place}: expected component classes as blackboard, got {given!r:.60}")
    for kind in found:
        try:
            kind()
        except TypeError as error:
            raise TypeError(f"{place}: every field of a blackboard needs a default. {error}") from None
    return found
