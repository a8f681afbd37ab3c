"""What the brain editor shows: parts of the rules, each with its place in a file."""

import dataclasses
import enum
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from rabble.systems.editing.spelling import plain, spell
from rabble.systems.editing.syntax import DataPath
from rabble.systems.rules.calls import Call
from rabble.systems.rules.document import Value
from rabble.systems.rules.shapes import Choice, Either, Flag, Later, Named, Nothing, Shape


@dataclass(frozen=True)
class Place:
    """`file` is a name among the rules' texts. With no `value`, nothing is written there yet."""

    file: str
    path: DataPath
    value: Value | None = field(default=None, compare=False)

    @property
    def held(self) -> Any:
        return self.value.held if self.value else None

    @property
    def line(self) -> int:
        return self.value.line if self.value else 0

    @property
    def text(self) -> str:
        return "" if self.value is None or self.held is None else spell(plain(self.value))

    def __getitem__(self, key: str | int) -> "Place":
        held = self.held
        inner = held.get(key) if isinstance(held, dict) else None
        if isinstance(held, list) and isinstance(key, int):
            inner = held[key]
        return Place(self.file, (*self.path, key), inner)

    def inner(self) -> dict[Any, "Place"]:
        held = self.held
        keys = held if isinstance(held, dict) else range(len(held) if isinstance(held, list) else 0)
        return {key: self[key] for key in keys}


@dataclass
class Parameter:
    """A value to edit. If it is not written, `first_written(value)` may say what to put at `place`."""

    name: str
    place: Place
    shape: Shape | None = None
    default: str = ""
    note: str = ""
    can_reset: bool = False
    first_written: Callable[[Any], Any] | None = None
    stat: "Parameter | None" = None  # the one that its $name stands for

    @property
    def is_written(self) -> bool:
        return self.place.value is not None and self.first_written is None

    @property
    def text(self) -> str:
        return self.place.text if self.is_written else self.default

    @property
    def is_flag(self) -> bool:
        return isinstance(self.shape, Flag | None) and self.text in ("true", "false")

    @property
    def options(self) -> list[str]:
        is_choice = isinstance(self.shape, Choice) and not self.text.startswith("$")
        return [spell(each) for each in getattr(self.shape, "options", ())] if is_choice else []

    @property
    def takes_text(self) -> bool:
        return self.shape is not None and self.shape.takes == (str,)


@dataclass(eq=False)
class Item:
    """`kind` is machine, state, transition, tree, word, list, subtree, question, option, group or python."""

    kind: str
    label: str
    place: Place | None = None
    title: str = ""  # the key that it stands under, where that says something
    note: str = ""
    role: Call | None = None  # which words may stand in its place
    word: str = ""
    in_list: bool = False
    is_optional: bool = False
    holds: tuple[Place, Call] | None = None  # the list of its children
    parameters: list[Parameter] = field(default_factory=list)
    children: list["Item"] = field(default_factory=list)
    parent: "Item | None" = field(default=None, repr=False)

    def adopt(self, child: "Item", title: str = "") -> "Item":
        child.parent, child.title = self, title or child.title
        self.children.append(child)
        return child

    def walk(self) -> Iterator["Item"]:
        yield self
        for child in self.children:
            yield from child.walk()


def unwrapped(shape: Shape | None) -> Shape | None:
    if isinstance(shape, Later):
        return unwrapped(shape.shape)
    if (
        isinstance(shape, Either)
        and len(rest := [o for o in shape.options if not isinstance(o, Nothing)]) == 1
    ):
        return unwrapped(rest[0])
    return unwrapped(shape.shape()) if isinstance(shape, Named) else shape


def default_text(value: Any, shape: Shape | None) -> str:
    """A value of the code as a file would have it, or "" if no file could."""
    try:
        return (
            "" if value is None or (isinstance(value, str) and not value) else spell(_as_data(value, shape))
        )
    except TypeError:
        return ""


def _as_data(value: Any, shape: Shape | None) -> Any:
    shape = unwrapped(shape)
    if isinstance(value, enum.Enum):
        return value.name.lower()
    if isinstance(value, float):
        number = float(f"{math.degrees(value):.10g}") if getattr(shape, "angle", False) else value
        return int(number) if number.is_integer() and abs(number) < 1e15 else number
    if isinstance(value, list | tuple):
        return [_as_data(each, getattr(shape, "item", None)) for each in value]
    if isinstance(value, dict):
        return {key: _as_data(each, getattr(shape, "item", None)) for key, each in value.items()}
    if dataclasses.is_dataclass(value):
        return {
            key: _as_data(getattr(value, key), each) for key, each in getattr(shape, "fields", {}).items()
        }
    return value
