"""The values of one space for many agents: an array with a row for each, or a dict or a tuple of such."""

import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from rabble.engine import InvalidValueError

Array: TypeAlias = NDArray[Any]
NameOf: TypeAlias = Callable[[int], str]


def layout_of(space: object, what: str, path: str = "") -> "Layout":
    """`what` is "observation" or "action"."""
    if isinstance(space, spaces.Dict | spaces.Tuple) and len(space):
        return Nested(space, what, path)
    if isinstance(space, spaces.Box | spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary):
        return Flat(space, what, path)
    raise InvalidValueError(
        f"Task: {what}_space{path} must be a Box, Discrete, MultiDiscrete or MultiBinary, "
        f"or a Dict or a Tuple of them. Got {space!r:.60}"
    )


class Flat:
    def __init__(self, space: spaces.Space[Any], what: str, path: str) -> None:
        self._what, self._space = what + path, space
        self._shape, self._dtype = space.shape or (), np.dtype(space.dtype)
        low, high = _bounds(space)
        self._low, self._high = np.broadcast_to(low, self._shape), np.broadcast_to(high, self._shape)
        self._safe = self._low.max().item(), self._high.min().item()
        self._blank = np.clip(np.zeros(self._shape, self._dtype), self._low, self._high)
        self._whole = self._dtype.kind != "f"
        # A policy that draws from a normal distribution cannot keep within bounds.
        self._clips = what == "action" and not self._whole

    def check(self, given: Any, count: int, name_of: NameOf) -> Any:
        """A new array of the space's type, with `count` rows that are all in the space."""
        values = _as_array(given)
        if values.shape != (count, *self._shape):
            raise InvalidValueError(
                f"Expected the {self._what} of {count} agent{'s' * (count != 1)} as an array of shape "
                f"{(count, *self._shape)}, with a row for each. Got {_describe(given, values)}"
            )
        if not values.size:
            return np.empty(values.shape, self._dtype)
        if values.dtype.kind not in ("biu" if self._whole else "biuf"):
            self._refuse_first(values, name_of)
            wanted = "whole numbers" if self._whole else "numbers"
            raise InvalidValueError(f"Expected the {self._what} as {wanted}, got {values.dtype}")
        if self._clips:
            values = values.clip(self._low, self._high)
        if not self._whole:  # before the test, as rounding may bring a value onto its bound
            values = values.astype(self._dtype, order="C")
        least, most = values.item(values.argmin()), values.item(values.argmax())  # NaN, if there is one
        if not self._safe[0] <= least <= most <= self._safe[1]:
            outside = ~((values >= self._low) & (values <= self._high))
            if outside.any():
                row, *place = np.argwhere(outside)[0].tolist()
                low, high, value = self._low[*place], self._high[*place], values[row, *place]
                raise InvalidValueError(
                    f"The {self._what}{place or ''} of {name_of(row)} is {value}. "
                    f"Expected {low} to {high}, as its space says."
                )
        return values.astype(self._dtype, order="C", copy=self._whole)

    def join(self, rows: Sequence[Any], name_of: NameOf) -> Any:
        """One value for each agent, as one array."""
        if self._whole and not self._shape:
            try:  # quicker than numpy, and it refuses a fraction
                return np.frombuffer(array.array("q", rows), np.int64)
            except (TypeError, OverflowError):
                pass
        values = _as_array(rows)
        if values.shape != (len(rows), *self._shape):
            self._refuse_first(rows, name_of)
        elif values.dtype.kind not in ("biu" if self._whole else "biuf"):
            self._refuse_first(rows, name_of)  # one odd value gives its type to all the rest
            return values.astype(self._dtype)
        return values

    def _refuse_first(self, rows: Iterable[Any], name_of: NameOf) -> None:
        for row, given in enumerate(rows):
            value = _as_array(given)
            if value.shape != self._shape or value.dtype.kind not in ("biu" if self._whole else "biuf"):
                number = "whole number" if self._whole else "number"
                wanted = f"{number}s of shape {self._shape}" if self._shape else f"one {number}"
                raise InvalidValueError(
                    f"The {self._what} of {name_of(row)} is {given!r:.60}. "
                    f"Expected {wanted}, for {self._space!r:.60}."
                )

    def split(self, values: Any) -> Iterable[Any]:
        rows: Iterable[Any] = values
        return rows

    def take(self, values: Any, rows: Array) -> Any:
        return values.take(rows, 0)

    def spread(self, values: Any, rows: Array, count: int) -> Any:
        """`count` rows: these values at `rows`, and elsewhere the space's value that is nearest to zero."""
        wide = np.empty((count, *self._shape), self._dtype)
        left = np.ones(count, np.bool_)
        wide[rows], left[rows] = values, False
        wide[left] = self._blank
        return wide


class Nested:
    def __init__(self, space: Any, what: str, path: str) -> None:
        self._what, self._named = what + path, isinstance(space, spaces.Dict)
        parts = space.spaces.items() if self._named else enumerate(space.spaces)
        self._parts: dict[Any, Layout] = {
            key: layout_of(part, what, f"{path}[{key!r}]") for key, part in parts
        }

    def _pack(self, values: Iterable[Any]) -> Any:
        return dict(zip(self._parts, values, strict=True)) if self._named else tuple(values)

    def _check_parts(self, given: Any, whose: str) -> None:
        if self._named:
            if not isinstance(given, Mapping) or given.keys() != self._parts.keys():
                got = f"the keys {list(given)}" if isinstance(given, Mapping) else f"{given!r:.60}"
                raise InvalidValueError(
                    f"Expected the {self._what}{whose} as a dict with the keys {list(self._parts)}. Got {got}"
                )
        elif not isinstance(given, tuple | list) or len(given) != len(self._parts):
            raise InvalidValueError(
                f"Expected the {self._what}{whose} as a tuple of {len(self._parts)}. Got {given!r:.60}"
            )

    def check(self, given: Any, count: int, name_of: NameOf) -> Any:
        self._check_parts(given, "")
        return self._pack(part.check(given[key], count, name_of) for key, part in self._parts.items())

    def join(self, rows: Sequence[Any], name_of: NameOf) -> Any:
        for row, given in enumerate(rows):
            self._check_parts(given, f" of {name_of(row)}")
        return self._pack(part.join([row[key] for row in rows], name_of) for key, part in self._parts.items())

    def split(self, values: Any) -> Iterable[Any]:
        columns = (part.split(values[key]) for key, part in self._parts.items())
        return map(self._pack, zip(*columns, strict=True))

    def take(self, values: Any, rows: Array) -> Any:
        return self._pack(part.take(values[key], rows) for key, part in self._parts.items())

    def spread(self, values: Any, rows: Array, count: int) -> Any:
        return self._pack(part.spread(values[key], rows, count) for key, part in self._parts.items())


Layout: TypeAlias = Flat | Nested


def _bounds(space: spaces.Space[Any]) -> tuple[Any, Any]:
    if isinstance(space, spaces.Box):
        return space.low, space.high
    if isinstance(space, spaces.Discrete):
        return space.start, space.start + space.n - 1
    if isinstance(space, spaces.MultiDiscrete):
        return space.start, space.start + space.nvec - 1
    return 0, 1


def _as_array(given: Any) -> Array:
    try:
        return np.asarray(given)
    except ValueError:  # its rows differ in length
        return np.empty((), object)


def _describe(given: Any, values: Array) -> str:
    return f"shape {values.shape}" if values.shape else f"{given!r:.60}"
