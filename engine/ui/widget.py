"""What all widgets share. A widget describes; a `Node` is what it shows in one frame, and where."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, TypeAlias, TypeVar

from rabble.engine.graphics.hud import Hud
from rabble.engine.graphics.values import Box, Point
from rabble.engine.signatures import check_signature
from rabble.engine.ui.theme import Theme
from rabble.engine.world import World

T = TypeVar("T")
Live: TypeAlias = T | Callable[[World], T]
Text: TypeAlias = str | Callable[[World], object]


class Command(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Any]]


Response: TypeAlias = Callable[[], object] | Command


def response(given: T, what: str) -> T:
    if isinstance(given, type) and dataclasses.is_dataclass(given):
        raise TypeError(f"{what} is a class of command. Write {given.__name__}(...).")
    if not dataclasses.is_dataclass(given):
        check_takes(given, f"{what}, unless it is a command,")
    return given


def now(value: Any, world: World) -> Any:
    return value(world) if callable(value) else value


def live(value: T, what: str) -> T:
    if callable(value):
        check_takes(value, what, "world")
    return value


def check_takes(function: object, what: str, *arguments: str) -> None:
    """Catch a wrong signature where the widget is made, not at the first click."""
    wanted = f"{what} must be a function of ({', '.join(arguments)})"
    if not callable(function):
        raise TypeError(f"{wanted}, not {function!r:.60}. Pass the function itself, or a lambda.")
    check_signature(function, wanted, *arguments)


@dataclass
class Pen:
    hud: Hud
    theme: Theme
    focus: Widget | None = None
    pressed: Widget | None = None


@dataclass
class Node:
    """Two are equal if they look the same."""

    widget: Widget
    shown: Any
    children: list[Node] = field(default_factory=list)
    size: Point = field(default=(0.0, 0.0), compare=False)
    box: Box = field(default=(0.0, 0.0, 0.0, 0.0), compare=False)
    align: float = field(default=0.0, compare=False)

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()

    def measure(self, pen: Pen) -> Point:
        for child in self.children:
            child.measure(pen)
        self.size = self.widget._measure(self, pen)
        return self.size

    def covers(self, point: Point) -> bool:
        left, top, right, bottom = self.box
        return left <= point[0] < right and top <= point[1] < bottom


class Widget:
    """The type of all widgets. Their arguments are attributes too, and may be changed at any time."""

    _stretches = False  # to the width of its column

    def __init__(self, visible: Live[bool]) -> None:
        self.visible: Live[bool] = live(visible, f"{type(self).__name__}'s visible")

    def _node(self, world: World) -> Node | None:
        try:
            if not now(self.visible, world):
                return None
            shown = self._read(world)
        except Exception as error:
            error.add_note(f"While showing a {type(self).__name__}.")
            raise
        return Node(self, shown, [node for child in self._parts() if (node := child._node(world))])

    def _parts(self) -> list[Widget]:
        return []

    def _read(self, world: World) -> object:
        """All that its look depends on, but for the pen."""
        raise NotImplementedError

    def _measure(self, node: Node, pen: Pen) -> Point:
        raise NotImplementedError

    def _place(self, node: Node, pen: Pen, box: Box, align: float) -> None:
        node.box, node.align = box, align

    def _paint(self, node: Node, pen: Pen) -> None:
        raise NotImplementedError

    def _is_solid(self) -> bool:
        """Whether a click on it is kept from the game."""
        return False
