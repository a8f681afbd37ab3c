"""Calls the functions that users give to brains and rigs, and says where one went wrong."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Batch, InvalidValueError, World
from rabble.engine.schedule import name_of

T = TypeVar("T")
Mask: TypeAlias = NDArray[np.bool_]
Question: TypeAlias = Callable[[World, Batch], Mask | bool]
Effect: TypeAlias = Callable[[World, Batch], object]


def call(place: str, function: Callable[..., T], world: World, units: Batch, *more: Any) -> T:
    try:
        return function(world, units, *more)
    except Exception as error:
        error.add_note(f"In {place}, for {units!r}.")
        raise


def ask(place: str, question: Question, world: World, units: Batch) -> Mask:
    """The answer to a condition, as one bool for each unit."""
    given = call(place, question, world, units)
    answer = np.asarray(given)
    if answer.dtype.kind == "b":
        if answer.shape == (len(units),):
            return answer
        if answer.ndim == 0:
            return np.full(len(units), answer)
    raise InvalidValueError(
        f"In {place}: expected {name_of(question)} to return one bool, or one for each of its "
        f"{len(units)} units, got {describe(given)}"
    )


def describe(answer: object) -> str:
    if isinstance(answer, np.ndarray):
        return f"an array of {answer.dtype} with shape {answer.shape}"
    return f"{answer!r:.60}"


def check_functions(place: str, **functions: object) -> None:
    for role, function in functions.items():
        if function is not None and not callable(function):
            raise TypeError(f"{place}: expected a function of (world, units) as {role}, got {function!r:.60}")


def check_name(what: str, name: object) -> None:
    if not isinstance(name, str) or not name:
        raise InvalidValueError(f"{what} takes a name first, got {name!r:.60}")
