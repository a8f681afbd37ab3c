"""Widgets that only show something. Clicks pass through them."""

import math
import numbers
from typing import Any

from rabble.engine.errors import InvalidValueError
from rabble.engine.graphics.atlas import Atlas
from rabble.engine.graphics.hud import Hud
from rabble.engine.graphics.values import WHITE, Point, positive
from rabble.engine.ui import theme
from rabble.engine.ui.widget import Live, Node, Pen, Text, Widget, live, now
from rabble.engine.world import World

_BAR_STEPS = 1024  # a change that no eye could see does not lay the HUD out again


class Label(Widget):
    """Text, or a function of the world that gives it. With a `width` it wraps."""

    def __init__(
        self,
        text: Text,
        *,
        size: int | None = None,
        color: Live[int] | None = None,
        width: float | None = None,
        visible: Live[bool] = True,
    ) -> None:
        super().__init__(visible)
        self.text, self.color = live(text, "Label's text"), live(color, "Label's color")
        self.size = None if size is None else round(positive(size, "Label's size"))
        self.width = None if width is None else positive(width, "Label's width")

    def _read(self, world: World) -> object:
        return str(now(self.text, world)), _color(self.color, world, "Label's color"), self.size, self.width

    def _lines(self, node: Node, pen: Pen) -> list[str]:
        lines: list[str] = node.shown[0].split("\n")
        if self.width is None:
            return lines
        return [part for line in lines for part in _wrapped(line, self.width, pen.hud, self._size(pen))]

    def _size(self, pen: Pen) -> int:
        return self.size or pen.theme.text_size

    def _measure(self, node: Node, pen: Pen) -> Point:
        return pen.hud.measure("\n".join(self._lines(node, pen)), self._size(pen))

    def _paint(self, node: Node, pen: Pen) -> None:
        (left, top, right, bottom), lines = node.box, self._lines(node, pen)
        color = pen.theme.text if node.shown[1] is None else node.shown[1]
        for row, line in enumerate(lines):
            middle = top + (bottom - top) * (row + 0.5) / len(lines)
            pen.hud.text(line, left + (right - left) * node.align, middle, color, self._size(pen), node.align)


class Bar(Widget):
    """A share from 0 to 1, or a function of the world that gives it, with `text` on top."""

    def __init__(
        self,
        value: Live[float],
        *,
        text: Text = "",
        color: Live[int] = 0x38923FFF,
        width: float = 220,
        height: float = 22,
        visible: Live[bool] = True,
    ) -> None:
        super().__init__(visible)
        self.value, self.text = live(value, "Bar's value"), live(text, "Bar's text")
        self.color = live(color, "Bar's color")
        self.width, self.height = positive(width, "Bar's width"), positive(height, "Bar's height")

    def _read(self, world: World) -> object:
        value = number(now(self.value, world), "Bar's value")
        share = math.ceil(min(max(value, 0.0), 1.0) * _BAR_STEPS) / _BAR_STEPS
        color = _color(self.color, world, "Bar's color")
        return share, str(now(self.text, world)), color, self.width, self.height

    def _measure(self, node: Node, pen: Pen) -> Point:
        return self.width, self.height

    def _paint(self, node: Node, pen: Pen) -> None:
        (share, text, color, *_), (left, top, right, bottom) = node.shown, node.box
        hud, radius, rim = pen.hud, pen.theme.radius * 0.75, min(2, self.height / 4)
        hud.fill(node.box, pen.theme.well, radius)
        if share:  # the last hit point still shows
            end = left + rim + max((right - left - 2 * rim) * share, 1.5 / hud.scale)
            hud.fill((left + rim, top + rim, end, bottom - rim), color, max(radius - rim, 0))
        if text:
            size = round(min(pen.theme.text_size, self.height * 0.7))
            hud.text(text, (left + right) / 2, (top + bottom) / 2, pen.theme.text, size, 0.5)


class Icon(Widget):
    """An image of the atlas, `height` units high. By default a unit is one of its pixels."""

    def __init__(
        self,
        image: Live[str],
        *,
        height: float | None = None,
        tint: Live[int] = WHITE,
        visible: Live[bool] = True,
    ) -> None:
        super().__init__(visible)
        self.image, self.tint = live(image, "Icon's image"), live(tint, "Icon's tint")
        self.height = None if height is None else positive(height, "Icon's height")

    def _read(self, world: World) -> object:
        name = now(self.image, world)
        picture = world.resource(Atlas)._picture(name)
        return name, picture, _color(self.tint, world, "Icon's tint"), self.height

    def _measure(self, node: Node, pen: Pen) -> Point:
        height, width = node.shown[1].pixels.shape[:2]
        return width * (self.height or height) / height, self.height or height

    def _paint(self, node: Node, pen: Pen) -> None:
        (name, picture, tint, _), (left, top, right, bottom) = node.shown, node.box
        x, y = left + (right - left) * picture.pivot[0], top + (bottom - top) * picture.pivot[1]
        pen.hud.icon(name, x, y, (bottom - top) / len(picture.pixels), tint=tint)


def number(value: Any, what: str) -> float:
    """NaN, as from 0 of 0 hit points, counts as 0."""
    if not isinstance(value, numbers.Real) and getattr(value, "shape", None) != ():
        raise InvalidValueError(f"{what} must be one number, not {value!r:.60}.")
    return 0.0 if math.isnan(value) else float(value)


def _color(given: Live[int] | None, world: World, what: str) -> int | None:
    value = now(given, world)
    return (
        value if value is None or (type(value) is int and 0 <= value <= WHITE) else theme.color(value, what)
    )


def _wrapped(text: str, width: float, hud: Hud, size: int) -> list[str]:
    first, *words = text.split(" ")
    lines = [first]
    for word in words:
        if hud.measure(f"{lines[-1]} {word}", size)[0] <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
