"""Checks on the values that are compared with a column or written to it, and on lists of entries."""

from collections.abc import Callable, Sequence
from typing import Any

from rabble.engine import Batch, Column, InvalidValueError
from rabble.engine.kinds import EnumKind, FloatKind, IntKind, RefusedError
from rabble.systems.callbacks import batched
from rabble.systems.decision.checks import check_roles
from rabble.systems.standard.checks import holds_entities
from rabble.systems.standard.entries import F, entry


def is_number(column: Column[Any]) -> bool:
    return type(column.kind) in (FloatKind, IntKind) and not holds_entities(column)


def fitting(name: str, role: str, column: Column[Any], value: Any) -> Any:
    """A value that `column` can hold, or another column of its sort. An enum's member may be named."""
    kind = column.kind
    if isinstance(value, Column):
        if not (value.holds == column.holds or (is_number(value) and is_number(column))):
            raise InvalidValueError(
                f"{name}: {column} and {value}, its {role}, hold different kinds of value"
            )
        return value
    if isinstance(kind, EnumKind) and isinstance(value, str):
        value = kind.members.__members__.get(value.upper(), value)
    try:
        return kind.check(value)
    except RefusedError as error:
        raise InvalidValueError(f"{name}: {role} does not fit {column}: {error}") from None


def read(units: Batch, value: Any) -> Any:
    return units[value] if isinstance(value, Column) else value


def checked_parts(name: str, role: str, parts: Sequence[Any]) -> list[Callable[..., Any]]:
    if not isinstance(parts, list | tuple) or not parts:
        raise TypeError(f"{name}: expected a list of one or more {role}s, got {parts!r:.60}")
    for part in parts:
        check_roles(name, **{role: part})
    return [batched(name, role, part) for part in parts]


def made_of(name: str, function: F, parts: Sequence[Any], joins: str = "") -> F:
    """A condition `joins` its parts with "not", "and" or "or", so a trace can tell which decided."""
    if joins:
        vars(function).update(joins=joins, parts=tuple(parts))
    needs = (kind for part in parts for kind in getattr(part, "needs", ()))
    plugins = [plugin for part in parts for plugin in getattr(part, "plugins", ())]
    return entry(name, function, *needs, plugins=plugins)
