"""Calls the functions that users give to brains and rigs, and says where one went wrong."""

import inspect
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Batch, InvalidValueError, World
from rabble.engine.schedule import name_of
from rabble.systems.one_by_one import OneByOne as OneByOne
from rabble.systems.unit import Unit
from rabble.systems.witness import WITNESSES, before_witnesses

T = TypeVar("T")
Mask: TypeAlias = NDArray[np.bool_]
Question: TypeAlias = Callable[[World, Batch], Mask | bool]
Effect: TypeAlias = Callable[[World, Batch], object]
AnyQuestion: TypeAlias = Question | Callable[[Unit], bool]
AnyEffect: TypeAlias = Effect | Callable[[Unit], object]

_BOOL = np.dtype(np.bool_)
_BY_POSITION = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def batched(place: str, role: str, function: Any, *more: str) -> Callable[..., Any]:
    """A user's function as one of `(world, units, *more)`. It may also be written as `(unit, *more)`."""
    forms = f"({', '.join(['world', 'units', *more])}) or ({', '.join(['unit', *more])})"
    wanted = f"{place}: expected a function of {forms} as {role}"
    if not callable(function):
        raise TypeError(f"{wanted}, got {function!r:.60}")
    if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
        raise TypeError(f"{wanted}, but {name_of(function)} yields or is async, so its body would never run")
    checked: Callable[..., Any] = function
    try:
        signature = inspect.signature(function)
    except ValueError:  # some built-ins have none
        return checked
    parameters = signature.parameters.values()
    required = [each for each in parameters if each.kind in _BY_POSITION and each.default is each.empty]
    takes_any = any(each.kind is each.VAR_POSITIONAL for each in parameters)
    of_one = len(required) == 1 + len(more) and not takes_any
    if _is_factory(signature):
        raise TypeError(f"{wanted}, but {name_of(function)} makes one. Call it: {name_of(function)}(...)")
    try:
        signature.bind(*range((1 if of_one else 2) + len(more)))
    except TypeError:
        takes = ", ".join(signature.parameters)
        raise TypeError(f"{wanted}, but {name_of(function)} takes ({takes})") from None
    if of_one and required[0].name in ("world", "units", "batch"):
        raise TypeError(f"{wanted}, but {name_of(function)} takes ({', '.join(signature.parameters)})")
    return OneByOne(function) if of_one else checked


def for_brain(key: str, place: str, role: str, function: Any) -> Callable[..., Any]:
    """As `batched`, for the brain whose memory has this key."""
    found = batched(place, role, function, *(["message"] if role == "message" else []))
    if type(found) is OneByOne and found is not function:
        found.brain, found.is_owed = key.partition(" ")[0], role in ("enter", "exit", "start", "halt")
    return found


def makes_one(function: Any) -> bool:
    """Whether this is a factory of conditions, effects or nodes, which somebody forgot to call."""
    try:
        return callable(function) and _is_factory(inspect.signature(function))
    except ValueError:
        return False


def _is_factory(signature: inspect.Signature) -> bool:
    made = signature.return_annotation
    return made in (Question, Effect) or getattr(made, "__name__", made) in ("Question", "Effect", "Node")


def call(place: str, function: Callable[..., T], world: World, units: Batch, *more: Any) -> T:
    try:
        return function(world, units, *more)
    except Exception as error:
        note_place(error, place, function, units)
        raise


def note_place(error: Exception, place: str, function: object, units: Batch) -> None:
    error.add_note(f"In {place}." if type(function) is OneByOne else f"In {place}, for {units!r}.")


def ask(place: str, question: Callable[[World, Batch], object], world: World, units: Batch) -> Mask:
    """The answer to a condition, as one bool for each unit."""
    if WITNESSES:
        return _ask_before_witnesses(place, question, world, units)
    try:
        given = question(world, units)
    except Exception as error:
        note_place(error, place, question, units)
        raise
    if type(given) is np.ndarray and given.dtype is _BOOL and given.shape == units._ids.shape:
        return given
    return as_mask(given, place, question, units)


def _ask_before_witnesses(place: str, question: Callable[..., object], world: World, units: Batch) -> Mask:
    return before_witnesses(
        world,
        question,
        units,
        lambda some: as_mask(call(place, question, world, some), place, question, some),
    )


def as_mask(given: object, place: str, question: object, units: Batch) -> Mask:
    answer = as_array(given)
    if answer.dtype.kind == "b":
        if answer.shape == units._ids.shape:
            return answer
        if answer.ndim == 0:
            return np.full(len(units), answer)
    if type(question) is OneByOne:
        raise refusal(place, question, units, given, "a bool", lambda each: isinstance(each, bool | np.bool_))
    raise InvalidValueError(
        f"In {place}: expected {name_of(question)} to return one bool, or one for each of its "
        f"{len(units)} units, got {describe(given)}"
    )


def as_array(given: object) -> NDArray[Any]:
    try:
        return np.asarray(given)
    except ValueError:  # a ragged list
        return np.empty(0, object)


def refusal(
    place: str, function: object, units: Batch, answers: Any, wanted: str, fits: Callable[[Any], bool]
) -> InvalidValueError:
    """The error for the first of a one-unit function's answers that does not fit."""
    pairs = list(zip(units, answers, strict=True))
    entity, answer = next((pair for pair in pairs if not fits(pair[1])), pairs[0])
    return InvalidValueError(
        f"In {place}: expected {name_of(function)} to return {wanted}, got {describe(answer)} "
        f"for entity {entity}"
    )


def describe(answer: object) -> str:
    if isinstance(answer, np.ndarray):
        return f"an array of {answer.dtype} with shape {answer.shape}"
    return f"{answer!r:.60}"


def check_name(what: str, name: object) -> None:
    if not isinstance(name, str) or not name:
        raise InvalidValueError(f"{what} takes a name first, got {name!r:.60}")
