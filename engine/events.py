"""Typed events, which each system sees once."""

import dataclasses
import typing
from dataclasses import dataclass
from typing import Any

import numpy as np

from rabble.engine.class_cache import once_a_class
from rabble.engine.errors import InvalidValueError, NotFoundError, suggest
from rabble.engine.kinds import Array, fits_whole, kind_of

OUTSIDE = ""  # the sender of what is emitted between ticks


@dataclass
class Run:
    """Events of one type that one system sent in a row: as objects, or as an array for each field."""

    tick: int
    sender: str
    objects: list[Any] | None
    arrays: dict[str, Array] | None

    def as_objects(self, kind: type) -> list[Any]:
        if self.arrays is None:
            return self.objects or []
        columns = [
            map(tuple, each.tolist()) if each.ndim == 2 else each.tolist() for each in self.arrays.values()
        ]
        return [kind(**dict(zip(self.arrays, values, strict=True))) for values in zip(*columns, strict=True)]

    def as_array(self, kind: type, field: str) -> Array:
        if self.arrays is not None:
            return self.arrays[field]
        return field_array(kind, field, [getattr(event, field) for event in self.objects or []])


class EventLog:
    """Readers keep no cursors: what a system sees follows from where it and the sender stand in the tick."""

    def __init__(self) -> None:
        self.runs: dict[type, list[Run]] = {}
        self.positions: dict[str, int] = {}
        self.system = OUTSIDE

    def emit(self, event: object, tick: int) -> None:
        if isinstance(event, type):
            raise TypeError(f"Expected an event, got its class. Write {event.__name__}(...).")
        runs = self.runs.setdefault(type(event), [])
        last = runs[-1] if runs else None
        if last and last.objects is not None and last.tick == tick and last.sender == self.system:
            last.objects.append(event)
        else:
            runs.append(Run(tick, self.system, [event], None))

    def emit_many(self, kind: type, given: dict[str, Any], tick: int) -> None:
        layout = _layout(kind)
        if given.keys() != layout.keys():
            for name in given:
                _check_field(kind, name)
            missing = ", ".join(name for name in layout if name not in given)
            raise InvalidValueError(f"emit_many({kind.__name__}) needs an array for {missing}")
        arrays = {}
        for name, (dtype, shape) in layout.items():
            values = given[name]
            fits = type(values) is np.ndarray and values.dtype is dtype and values.ndim == 1 + len(shape)
            fits = fits and values.shape[1:] == shape
            arrays[name] = values.copy() if fits else field_array(kind, name, values)
        lengths = set(map(len, arrays.values()))
        if len(lengths) > 1:
            sizes = ", ".join(f"{name} has {len(array)}" for name, array in arrays.items())
            raise InvalidValueError(f"emit_many({kind.__name__}): the arrays differ in length: {sizes}")
        if any(lengths):
            self.runs.setdefault(kind, []).append(Run(tick, self.system, None, arrays))

    def visible(self, kind: type, tick: int) -> list[Run]:
        if not isinstance(kind, type):
            raise TypeError(f"Expected an event class, got {kind!r:.60}")
        runs = self.runs.get(kind)
        if not runs or self.system == OUTSIDE:
            return runs or []
        positions = self.positions
        reader = positions[self.system]
        return [run for run in runs if (run.tick == tick) == (positions.get(run.sender, -1) < reader)]

    def arrays(self, kind: type, fields: tuple[str, ...], tick: int) -> tuple[Array, ...]:
        layout = _layout(kind)
        for field in fields:
            if field not in layout:
                _check_field(kind, field)
        runs = self.visible(kind, tick)
        if not runs:
            return tuple([np.empty((0, *layout[field][1]), layout[field][0]) for field in fields])
        if len(runs) == 1 and runs[0].arrays is not None:
            return tuple([runs[0].arrays[field].copy() for field in fields])
        return tuple([np.concatenate([run.as_array(kind, field) for run in runs]) for field in fields])

    def keep_only(self, tick: int) -> None:
        """Drop, at the end of `tick`, what every system has now seen."""
        if self.runs:
            kept = ((kind, [run for run in runs if run.tick == tick]) for kind, runs in self.runs.items())
            self.runs = {kind: runs for kind, runs in kept if runs}


@once_a_class
def _layout(kind: type) -> dict[str, tuple[np.dtype[Any], tuple[int, ...]]]:
    if not dataclasses.is_dataclass(kind):
        raise TypeError(f"Events in arrays must be dataclasses, and {kind!r} is not one")
    hints = typing.get_type_hints(kind, include_extras=True)
    kinds = {field.name: kind_of(hints[field.name]) for field in dataclasses.fields(kind)}
    return {
        name: (held.dtype, held.shape) if held and not held.coded else (np.dtype(object), ())
        for name, held in kinds.items()
    }


def _check_field(kind: type, name: str) -> None:
    if name not in _layout(kind):
        raise NotFoundError(f"{kind.__name__} has no field {name!r}. {suggest(name, _layout(kind))}")


def field_array(kind: type, field: str, values: Any) -> Array:
    dtype, shape = _layout(kind)[field]
    if dtype.kind == "O" and np.iterable(values) and not isinstance(values, str | np.ndarray):
        return np.fromiter(values, object)
    array = np.array(values)
    if array.dtype != dtype:
        if dtype.kind != "O" and not fits_whole(array, dtype):
            raise InvalidValueError(f"{kind.__name__}.{field}: expected {dtype} values, got {values!r:.60}")
        array = array.astype(dtype)
    if array.ndim == 0 or (array.shape[1:] != shape and array.size):
        raise InvalidValueError(
            f"{kind.__name__}.{field}: expected one value for each event, got {values!r:.60}"
        )
    return array
