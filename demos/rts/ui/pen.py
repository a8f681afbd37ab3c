"""The HUD's colours and widgets."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import methodcaller

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.demos.rts.ui.state import Box, Floats, Hotspot, Interface, inside
from rabble.engine import World
from rabble.engine.graphics import Atlas, Canvas

Stroke = Callable[[Canvas], object]  # one call on `canvas.screen`, which can be repeated in later frames

WHITE, TEXT, DIM, GOLD = 0xFFFFFFFF, 0xF4EEDCFF, 0xAAA798FF, 0xF4C854FF
FRIENDLY, ATTACK = 0x8CFF78FF, 0xFF7A3CFF
TEAM_TEXT = {"blue": 0x78B2FFFF, "red": 0xFF7468FF}
INK, WELL = 0x0A0B0EFF, 0x07080BC8
MARGIN = 10
_PANEL, _TRIM = 0x171A21E8, 0x8C7648FF
_BUTTON, _HOVERED, _LIT = 0x313642FF, 0x485062FF, 0x86692AFF


def faded(color: ArrayLike, opacity: ArrayLike) -> NDArray[np.int64]:
    alpha = (np.clip(opacity, 0, 1) * 255).astype(np.int64)
    return np.asarray(np.asarray(color, np.int64) & 0xFFFFFF00 | alpha)


def health_color(share: Floats | float) -> NDArray[np.int64]:
    return np.array([0xF0483CFF, 0xF8D03CFF, 0x62E250FF]).take(np.digitize(np.asarray(share), (0.3, 0.6)))


def hud_scale(size: tuple[int, int]) -> float:
    """Pixels to a HUD unit. It goes in steps, since each size of text has its own glyphs."""
    return max(int(min(size[0] / 1100, size[1] / 680) * 8), 2) / 8


class Pen:
    """Collects widgets, in HUD units. `finish` makes a few calls of them: boxes, then icons, then text."""

    def __init__(self, world: World, canvas: Canvas) -> None:
        self._measure = canvas.measure_text
        self.scale = hud_scale(canvas.size)
        self.width, self.height = (side / self.scale for side in canvas.size)
        self.row = self._measure("", round(14 * self.scale))[1] / self.scale
        """The distance between `lines`."""
        self._atlas, self._interface = world.resource(Atlas), world.resource(Interface)
        self._boxes: list[tuple[float, float, float, float, int]] = []
        self._icons: list[tuple[int, float, float, float, float, int]] = []
        self._texts: dict[int, list[tuple[str, tuple[float, float], int]]] = defaultdict(list)

    def fill(self, box: Box, color: int) -> None:
        self._boxes.append((*box, color))

    def outline(self, box: Box, color: int) -> None:
        left, top, right, bottom = box
        line = max(1, 1 / self.scale)
        self._boxes += [
            (left, top, right, top + line, color),
            (left, bottom - line, right, bottom, color),
            (left, top, left + line, bottom, color),
            (right - line, top, right, bottom, color),
        ]

    def panel(self, box: Box, action: str = "") -> None:
        left, top, right, bottom = box
        self.fill(box, _PANEL)
        self.outline((left - 1, top - 1, right + 1, bottom + 1), INK)
        self.outline(box, _TRIM)
        for x in (left, right - 4):
            for y in (top, bottom - 4):
                self.fill((x, y, x + 4, y + 4), 0xD2B064FF)
        self.claim(box, action)

    def button(self, box: Box, action: str, label: str = "", key: str = "", lit: bool = False) -> None:
        left, top, right, bottom = box
        mouse = self._interface.mouse
        hovered = mouse is not None and inside(box, (mouse[0] / self.scale, mouse[1] / self.scale))
        self.fill(box, _LIT if lit else _HOVERED if hovered else _BUTTON)
        self.fill((left, top, right, top + 1), 0xFFFFFF38)
        self.fill((left, bottom - 2, right, bottom), 0x00000060)
        self.claim(box, action)
        middle = (top + bottom) / 2
        if key:
            self.text(key, left + 12, middle, GOLD, align=0.5)
            self.text(label, left + 23, middle)

    def bar(self, box: Box, share: float, color: int, from_right: bool = False) -> None:
        left, top, right, bottom = box
        self.fill((left - 1, top - 1, right + 1, bottom + 1), WELL)
        length = (right - left) * min(share, 1)
        left, right = (right - length, right) if from_right else (left, left + length)
        self.fill((left, top, right, bottom), color)
        self.fill((left, top, right, top + (bottom - top) * 0.4), 0xFFFFFF38)

    def icon(self, name: str, x: float, y: float, scale: float, angle: float = 0, tint: int = WHITE) -> None:
        self._icons.append((self._atlas.index(name), x, y, scale, angle, tint))

    def text(
        self, text: str, x: float, y: float, color: int = TEXT, size: int = 14, align: float = 0
    ) -> None:
        """`y` is the middle of the line. `align` is 0 for left, 0.5 for centred and 1 for right."""
        size = min(round(size * self.scale), 200)
        shift = align and align * self._measure(text, size)[0]
        self._texts[size].append((text, (x * self.scale - shift, y * self.scale), color))

    def lines(self, texts: Iterable[str], x: float, y: float, color: int = TEXT) -> None:
        """A column whose first line has its middle at `y`. One text is much cheaper to draw than many."""
        texts = list(texts)
        self.text("\n".join(texts), x, y + self.row * (len(texts) - 1) / 2, color)

    def claim(self, box: Box, action: str = "") -> None:
        left, top, right, bottom = (side * self.scale for side in box)
        self._interface.hotspots.append(Hotspot((left, top, right, bottom), action))

    def finish(self) -> list[Stroke]:
        boxes, icons = np.reshape(self._boxes, (-1, 5)), np.reshape(self._icons, (-1, 6))
        corners, sized = np.floor(boxes[:, :4] * self.scale + 0.5), icons[:, 1:4] * self.scale
        image, tint = icons[:, (0, 5)].astype(np.int64).T
        strokes: list[Stroke] = [
            methodcaller("rect", corners[:, :2], corners[:, 2:], boxes[:, 4].astype(np.int64)),
            methodcaller("sprites", image, sized[:, :2], scale=sized[:, 2], angle=icons[:, 4], tint=tint),
        ]
        for size, lines in self._texts.items():
            texts, places, colors = map(np.array, zip(*lines, strict=True))
            strokes.append(methodcaller("text", texts, places, colors, size, anchor="left"))
        return strokes
