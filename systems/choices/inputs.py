"""The numbers that a choice is made from, read from units or given as bare arrays."""

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine import Batch, Column, InvalidValueError, NotFoundError, World
from rabble.engine.errors import suggest
from rabble.engine.schedule import name_of
from rabble.systems.callbacks import OneByOne, batched, call, describe, refusal
from rabble.systems.witness import WITNESSES, before_witnesses

Input: TypeAlias = Column[Any] | Callable[..., Any] | str
Numbers: TypeAlias = NDArray[np.float64]
Array: TypeAlias = NDArray[Any]


def check_input(place: str, given: object) -> None:
    if isinstance(given, Column):
        if given.kind.coded or given.kind.shape:
            raise InvalidValueError(
                f"{place}: {given} holds neither numbers nor bools. Give a function that makes one of it."
            )
    elif isinstance(given, type) or not (callable(given) or (isinstance(given, str) and given)):
        raise TypeError(f"{place}: expected a column, a function or a name as the input, got {given!r:.60}")
    elif callable(given):
        batched(place, "the input", given)


def name_inputs(inputs: Iterable[Input]) -> dict[str, Input]:
    """Each distinct input under its name. A name that repeats, as a lambda's does, is numbered."""
    named: dict[str, Input] = {}
    for each in inputs:
        if each not in named.values():
            name = str(each) if isinstance(each, Column | str) else name_of(each)
            numbered = itertools.chain([name], (f"{name}#{number}" for number in itertools.count(2)))
            named[next(free for free in numbered if free not in named)] = each
    return named


def name_in(inputs: Mapping[str, Input], wanted: Input) -> str:
    return next(name for name, each in inputs.items() if each == wanted)


class Reader:
    """Reads one input for a batch: a number or a bool for each unit, and never NaN."""

    def __init__(self, owner: str, name: str, source: Input) -> None:
        self.place = f"the input {name!r} of {owner}"
        self.name, self.source = name, source
        self.function: Callable[..., Any]
        if isinstance(source, Column):
            self.function = lambda _, units: units[source]
        elif not isinstance(source, str):
            self.function = batched(owner, "the input", source)

    def __call__(self, world: World, units: Batch) -> Array:
        if WITNESSES:
            return before_witnesses(world, self, units, functools.partial(self._read, world))
        return self._read(world, units)

    def _read(self, world: World, units: Batch) -> Array:
        if isinstance(self.source, str):
            raise InvalidValueError(
                f"In {self.place}: a name alone cannot be read from units. "
                "Give a column or a function, or pass arrays to evaluate."
            )
        given = call(self.place, self.function, world, units)
        values = _numeric(given)
        if values is None or values.shape not in ((len(units),), ()):
            if type(self.function) is OneByOne:
                raise refusal(self.place, self.function, units, given, "a number or a bool", _is_number)
            raise InvalidValueError(
                f"In {self.place}: expected one number or bool, or one for each of its {len(units)} units, "
                f"got {describe(given)}"
            )
        if not values.ndim:
            values = np.full(len(units), values)
        if (index := _first_nan(values)) is not None:
            raise InvalidValueError(f"In {self.place}: got NaN for entity {units.ids[index]}")
        return values


def bare_arrays(
    owner: str, names: Iterable[str], given: Mapping[str, ArrayLike]
) -> tuple[dict[str, Array], tuple[int, ...]]:
    """The arrays for these inputs, flat and of one length, and the shape that they broadcast to."""
    if not isinstance(given, Mapping):
        raise TypeError(f"In {owner}: expected a dict of each input's name and values, got {given!r:.60}")
    wanted = list(names)
    for name in given:
        if name not in wanted:
            raise NotFoundError(f"In {owner}: there is no input {name!r}. {suggest(str(name), wanted)}")
    arrays = {}
    for name in wanted:
        if name not in given:
            raise NotFoundError(f"In {owner}: the input {name!r} was given no values")
        arrays[name] = numbers(f"In the input {name!r} of {owner}", given[name])
    try:
        shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise InvalidValueError(f"In {owner}: the shapes of the inputs do not match: {shapes}") from None
    return {name: np.broadcast_to(array, shape).reshape(-1) for name, array in arrays.items()}, shape


def numbers(place: str, given: ArrayLike) -> Array:
    values = _numeric(given)
    if values is None:
        raise InvalidValueError(f"{place}: expected numbers or bools, got {describe(given)}")
    if (index := _first_nan(values)) is not None:
        raise InvalidValueError(f"{place}: got NaN{f' at index {index}' if values.ndim else ''}")
    return values


def _numeric(given: Any) -> Array | None:
    try:
        values = np.asarray(given)
    except ValueError:  # ragged
        return None
    return values if values.dtype.kind in "fiub" else None


def _is_number(given: object) -> bool:
    values = _numeric(given)
    return values is not None and not values.ndim


def _first_nan(values: Array) -> int | None:
    if values.dtype.kind != "f" or not values.size:
        return None
    index = int(values.argmin())  # stops at the first NaN, and costs less than a mask
    return index if values.item(index) != values.item(index) else None
