"""Checked access to the parts of a Tiled file, which have the shape of its JSON in either format."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rabble.engine.errors import InvalidValueError
from rabble.engine.textfiles import place
from rabble.engine.tiled.limits import MAX_DEPTH, MAX_NUMBER

Fields = dict[Any, Any]
LINE = 0  # the key of an XML element's line; not text, so that no file can give it

_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_FLAGS = {"true": True, "1": True, "false": False, "0": False}


def as_number(value: object) -> float | None:
    if isinstance(value, str):
        return float(value) if _NUMBER.fullmatch(value.strip()) else None
    if isinstance(value, int) and not isinstance(value, bool):
        return float(value) if value.bit_length() < 1000 else None
    return value if isinstance(value, float) else None


def as_flag(value: object) -> bool | None:
    return _FLAGS.get(str(value).strip().lower())


@dataclass(frozen=True, slots=True)
class Node:
    """A field with no default is required."""

    fields: Fields
    file: Path
    trail: str = ""
    depth: int = 0

    @property
    def place(self) -> str:
        if LINE in self.fields:
            return place(self.file, self.fields[LINE])
        return f"{self.file}, at {self.trail}" if self.trail else str(self.file)

    def error(self, message: str) -> InvalidValueError:
        return InvalidValueError(f"{self.place}: {message}")

    def __contains__(self, key: str) -> bool:
        return self.fields.get(key) is not None

    def value(self, key: str, default: object = None) -> Any:
        if key in self:
            return self.fields[key]
        if default is None:
            raise self.error(f"{key!r} is missing.")
        return default

    def wrong(self, key: str, expected: str) -> InvalidValueError:
        return self.error(f"{key!r} must be {expected}, not {self.fields[key]!r:.60}.")

    def text(self, key: str, default: str | None = None) -> str:
        if not isinstance(value := self.value(key, default), str):
            raise self.wrong(key, "text")
        return value

    def choice(self, key: str, choices: Collection[str], default: str | None = None) -> str:
        if (value := self.text(key, default)) not in choices:
            raise self.wrong(key, f"one of {', '.join(repr(choice) for choice in choices if choice)}")
        return value

    def number(
        self, key: str, default: float | None = None, low: int = -MAX_NUMBER, high: int = MAX_NUMBER
    ) -> float:
        value = as_number(self.value(key, default))
        if value is None or not low <= value <= high:
            raise self.wrong(key, f"a number from {low:,} to {high:,}")
        return value

    def whole(self, key: str, default: int | None = None, low: int = 0, high: int = MAX_NUMBER) -> int:
        value = as_number(self.value(key, default))
        if value is None or not low <= value <= high or not value.is_integer():
            raise self.wrong(key, f"a whole number from {low:,} to {high:,}")
        return int(value)

    def flag(self, key: str, default: bool = False) -> bool:
        if (value := as_flag(self.value(key, default))) is None:
            raise self.wrong(key, "true or false")
        return value

    def color(self, key: str) -> int | None:
        """As 0xRRGGBBAA. Tiled puts the alpha first, where there is one."""
        if not (text := self.text(key, "").strip().removeprefix("#")):
            return None
        if not re.fullmatch("([0-9a-fA-F]{2}){3,4}", text):
            raise self.wrong(key, "a colour, #RRGGBB or #AARRGGBB")
        return int(text[-6:] + (text[:-6] or "ff"), 16)

    def path(self, key: str) -> Path:
        """A file named from the folder of this one."""
        return Path(os.path.normpath(self.file.parent / self.text(key).replace("\\", "/")))

    def child(self, key: str) -> "Node":
        """An empty node where there is none."""
        return self.inner(key, self.value(key, {}))

    def children(self, key: str) -> list["Node"]:
        if not isinstance(items := self.value(key, []), list):
            raise self.wrong(key, "a list")
        return [self.inner(f"{key}[{index}]", item) for index, item in enumerate(items)]

    def inner(self, step: str, fields: object) -> "Node":
        if not isinstance(fields, dict):
            raise self.error(f"{step!r} must hold named fields, not {fields!r:.60}.")
        if self.depth >= MAX_DEPTH:
            raise self.error(f"this is nested past the limit of {MAX_DEPTH} levels.")
        if LINE in self.fields and LINE not in fields:
            fields = {**fields, LINE: self.fields[LINE]}
        return Node(fields, self.file, f"{self.trail}.{step}" if self.trail else step, self.depth + 1)


def read_properties(owner: Node) -> dict[str, Any]:
    if isinstance(plain := owner.value("properties", []), dict):  # the JSON of Tiled 1.1 and earlier
        return dict(plain)
    return {node.text("name"): _property_value(node) for node in owner.children("properties")}


def _property_value(node: Node) -> Any:
    match node.text("type", "string"):
        case "bool":
            return node.flag("value")
        case "int" | "object":
            return node.whole("value", 0, -(2**53), 2**53)
        case "float":
            if (number := as_number(node.value("value", 0))) is None:
                raise node.wrong("value", "a number")
            return number
        case "color":
            return node.color("value") or 0
        case "file":
            return node.path("value") if node.text("value", "") else None
        case "class":
            has_members = isinstance(node.value("value", ""), dict)
            return _members(node.child("value")) if has_members else read_properties(node)
        case "list":
            return [_property_value(item) for item in node.children("value" if "value" in node else "items")]
    return node.value("value", "")


def _members(node: Node) -> dict[str, Any]:
    """In JSON the members of a class have no types, but the items of a list among them do."""
    members: dict[str, Any] = {}
    for name, value in node.fields.items():
        if isinstance(value, list) and all(isinstance(item, dict) and "value" in item for item in value):
            members[name] = [_property_value(item) for item in node.children(name)]
        else:
            members[name] = _members(node.child(name)) if isinstance(value, dict) else value
    return members
