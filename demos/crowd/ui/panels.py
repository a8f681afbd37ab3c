"""The panels: the scenes and the clock above, and the figures below."""

import numpy as np

from rabble.components import Steering
from rabble.demos.crowd.scenes import SCENES, SPEED, TICK_RATE
from rabble.demos.crowd.state import Score, Show, Walker, walkers
from rabble.demos.crowd.ui.art import BAD, DIM, FAINT, GOLD, GOOD, TEXT
from rabble.demos.crowd.ui.controls import KEYS, SHAPE_KEYS
from rabble.demos.crowd.ui.state import Box, Interface, selected, shape_of
from rabble.demos.crowd.ui.view import BOTTOM, TOP
from rabble.engine import World
from rabble.engine.graphics import Canvas, Hud, Playback

_PANEL, _RULE, _BUTTON, _HOVERED, _LIT = 0x141A1EFF, 0x8A7440FF, 0x242D33FF, 0x39464FFF, 0x2F6F4AFF
_SMALL, _BARS = 12, 40
_KEY_OF = {action: key.upper() for key, action in KEYS.items()} | {"slower": "-", "faster": "+", "pause": ""}
_STORIES = {
    "circle": "250 cross to the opposite side, all at once.",
    "doorway": "500 leave by a door two bodies wide.",
    "counterflow": "Two streams of 200 meet on a bridge eight bodies wide.",
    "flock": "Only the golden leader knows the way to the fold.",
    "formations": "Four companies narrow for the gates, and form up again.",
}


class Panels(Hud):
    def __init__(self, world: World, canvas: Canvas, hovered: str | None) -> None:
        super().__init__(canvas)
        self._interface, self._show = world.resource(Interface), world.resource(Show)
        self._hovered = None if self._interface.watching else hovered
        self._panel((0, 0, self.width, TOP), rule=TOP)
        self._panel((0, self.height - BOTTOM, self.width, self.height), rule=self.height - BOTTOM - 1)
        self._tools(world.resource(Playback))
        self._story(len(selected(world)))
        self._figures(world)
        if self._show.scene.shapes and not self._interface.watching:
            x, lit = 12.0, shape_of(selected(world))
            for shape in SHAPE_KEYS.values():
                x = self._button(x, f"shape {shape}", shape.title(), shape == lit, y=TOP + 24)
        if (score := world.resource(Score)).done and not self._show.free:
            self._banner(f"All arrived in {score.ticks / TICK_RATE:.1f} s")

    def _panel(self, box: Box, rule: float) -> None:
        self.fill(box, _PANEL)
        self.fill((0, rule, self.width, rule + max(1, 1 / self.scale)), _RULE)
        self.claim(box)

    def _button(self, x: float, action: str, label: str, lit: bool = False, y: float = TOP / 2) -> float:
        key = _KEY_OF[action]
        indent = 22 if key else 9
        box = (x, y - 14, x + indent + (self.measure(label)[0] + 9 if label else 0), y + 14)
        self.fill(box, _LIT if lit else _HOVERED if action == self._hovered else _BUTTON)
        self.claim(box, action)
        self.text(key, x + 11, y, FAINT if self._interface.watching else GOLD, _SMALL, align=0.5)
        self.text(label, x + indent, y, TEXT)
        return box[2] + 3

    def _tools(self, playback: Playback) -> None:
        x = 12.0
        for name in SCENES:
            x = self._button(x, f"open {name}", name.title(), name == self._show.name)
        x = self._button(x + 12, "restart 0", "Again")
        x = self._button(x, "restart 1", "New seed")
        x = self._button(x + 12, "trails", "Trails", self._interface.trails)
        self._button(x, "strain", "Strain", self._interface.strain)
        x = self._button(self.width - 106 - self.measure("Pause")[0] - 21, "pause", "Pause", playback.paused)
        x = self._button(x, "slower", "")
        self.text(f"{playback.speed:g}x", x + 22, TOP / 2, TEXT if playback.speed == 1 else GOLD, align=0.5)
        self._button(x + 47, "faster", "")

    def _story(self, chosen: int) -> None:
        show, top = self._show, self.height - BOTTOM
        title = show.name.title()
        self.text(title, 14, top + 20, TEXT, 20)
        note = f"seed {show.seed}" + (", under your orders" if show.free else "")
        self.text(note, 26 + self.measure(title, 20)[0], top + 22, FAINT, _SMALL)
        self.text(_STORIES[show.name], 14, top + 43, DIM)
        if self._interface.watching:
            return
        who = f"the {chosen} selected" if chosen else "everyone"
        hints = [("Click, drag", "select"), ("Right click", f"send {who}")]
        if show.scene.has_leader:
            hints = [("Click or hold", "lead the flock")]
        elif show.scene.shapes:
            hints.append(("Right drag", "and face"))
        x = 14.0
        for keys, meaning in [*hints, ("Wheel, F", "zoom, fit")]:
            for words, color, gap in ((keys, GOLD, 5), (meaning, DIM, 14)):
                self.text(words, x, top + 63, color, _SMALL)
                x += self.measure(words, _SMALL)[0] + gap

    def _figures(self, world: World) -> None:
        score, units, top = world.resource(Score), walkers(world), self.height - BOTTOM
        arrived = np.count_nonzero(units[Walker.arrived])
        speed = np.hypot(*units[Steering.velocity].T).sum() / max(len(units), 1)
        figures = (
            ("ARRIVED", f"{arrived} / {len(units)}", GOOD if score.done else TEXT, 116),
            ("TIME", f"{score.ticks / TICK_RATE:.1f} s", TEXT, 92),
            ("MEAN SPEED", f"{speed / SPEED:.0%}", TEXT, 100),
            ("WORST OVERLAP", f"{score.overlap:.0%}", TEXT if score.overlap < 0.25 else BAD, 108),
        )
        x = self.width - 14 - sum(figure[3] for figure in figures)
        self._chart(score.shares, (x - 20 - 3 * _BARS, top + 14, x - 20, top + 62))
        for title, value, color, width in figures:
            self.text(title, x, top + 22, FAINT, _SMALL)
            self.text(value, x, top + 48, color, 22)
            x += width

    def _chart(self, shares: list[float], box: Box) -> None:
        """The share that had arrived, from the start to now."""
        left, top, _, bottom = box
        self.fill(box, _BUTTON)
        bars = np.linspace(0, len(shares) - 1, min(len(shares), _BARS)).round().astype(int)
        for number, second in enumerate(bars.tolist()):
            height = max(1, shares[second] * (bottom - top))
            self.fill((left + 3 * number, bottom - height, left + 3 * number + 2, bottom), GOOD)

    def _banner(self, text: str) -> None:
        half, middle = self.measure(text, 22)[0] / 2 + 24, self.width / 2
        box = (middle - half, TOP + 14, middle + half, TOP + 58)
        self.fill(box, _PANEL)
        self.outline(box, _RULE)
        self.text(text, middle, TOP + 36, GOLD, 22, align=0.5)
