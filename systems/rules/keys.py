"""Blackboards that are declared in a file. Each key is a Component class of its own, with one column."""

import contextlib
import functools
import json
import re
from dataclasses import dataclass
from typing import Any

from rabble.engine import NO_ENTITY, Angle, Column, Component, Entity, Vec2, column
from rabble.engine.edits import allow_edits
from rabble.systems.rules.document import Value
from rabble.systems.rules.hints import DATA
from rabble.systems.rules.scope import Scope, SpoiltError
from rabble.systems.rules.shapes import Choice, Definitions, Json, Later, Record, Shape

SQUAD = "squad."
_TYPES: dict[str, tuple[Any, Any]] = {
    "number": (float, 0.0),
    "whole": (int, 0),
    "angle": (Angle, 0.0),
    "flag": (bool, False),
    "text": (str, ""),
    "point": (Vec2, (0.0, 0.0)),
    "entity": (Entity, NO_ENTITY),
}
_GUESSES = {float: "number", int: "number", bool: "flag", str: "text", list: "point"}
_NAME = re.compile(r"[^\W\d_]\w*")
_IN_FULL = Record(
    "A key",
    {"type": Choice({name: name for name in _TYPES}), "value": Later()},
    required=["type"],
    notes={"value": "What it holds at first."},
)


@dataclass(frozen=True)
class Key:
    column: Column[Any]
    type: str


@functools.cache
def _key(board: str, name: str, type_name: str, first: str) -> Key:
    """The stored name says all that there is to the class, so one name never means two classes."""
    hint: Any = Column.__class_getitem__(_TYPES[type_name][0])  # type: ignore[attr-defined]
    body = {"__annotations__": {name: hint}, "__module__": __name__, name: column(json.loads(first))}
    make: Any = type(Component)
    kind = make(board, (Component,), body, name=f"{board} {name}: {type_name} = {first}")
    allow_edits(kind, name)
    return Key(kind._fields[0], type_name)


class Declaration(Shape):
    """Read as the key's type and its first value."""

    def _read(self, value: Value, scope: Scope) -> Any:
        if value.held is None:
            scope.expected(value, "its first value, or a type, as in {type: entity}")
        if isinstance(value.held, dict):
            given = _IN_FULL.read(value, scope)
        else:
            given = {"type": _GUESSES[type(value.held)], "value": value}
        hint, zero = _TYPES[given["type"]]
        if "value" in given and hint == Entity:
            scope.refuse(given["value"].name, "An entity key starts as none, and takes no value.")
        return given["type"], DATA.shape(hint).read(given["value"], scope) if "value" in given else zero

    def _schema(self, definitions: Definitions) -> Json:
        point, full = DATA.shape(Vec2).schema(definitions), _IN_FULL.schema(definitions)
        return {"anyOf": [{"type": ["number", "boolean", "string"]}, point, full]}


def read_keys(scope: Scope) -> dict[str, Key]:
    known = scope.reading.keys
    for section, board, prefix in (("blackboard", "blackboard", ""), ("squad_blackboard", "squad", SQUAD)):
        for name, value in scope.reading.sections[section].items():
            known[prefix + name] = None
            with contextlib.suppress(SpoiltError), scope.making(value.name):
                check_word(value.name, scope)
                type_name, first = Declaration().read(value, scope)
                known[prefix + name] = _key(board, name, type_name, json.dumps(first))
    return {name: key for name, key in known.items() if key}


def check_word(name: Value, scope: Scope) -> None:
    if not _NAME.fullmatch(name.held) or name.held in ("mro", "not", "none", "true", "false", "squad"):
        scope.refuse(name, f"{name.shown()} cannot stand in a condition. Use a name such as `last_meal`.")
