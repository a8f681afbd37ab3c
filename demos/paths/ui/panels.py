"""The panels: the methods and their settings, the tools, and the verdict on the path."""

import textwrap

from rabble.demos.paths.commands import Brush, Layout
from rabble.demos.paths.searches import Misfit, heeds
from rabble.demos.paths.state import CHOICES, Method, Playground, Query, grid_of
from rabble.demos.paths.ui import art, words
from rabble.demos.paths.ui.art import DIM, FAINT, PATH, TEXT, WARNING
from rabble.demos.paths.ui.controls import KEYS
from rabble.demos.paths.ui.marks import BRUSH_COLORS
from rabble.demos.paths.ui.results import Result, Results, chosen_result
from rabble.demos.paths.ui.state import Box, Interface, player_edits
from rabble.demos.paths.ui.view import BOTTOM, SIDE, TOP
from rabble.engine import World
from rabble.engine.graphics import Canvas, Hud
from rabble.systems.navigation import PathStatus

_PANEL, _RULE, _BUTTON, _HOVERED, _LIT, _LIT_IDLE = (
    0x11161FFF, 0x283143FF, 0x1E2634FF, 0x313D53FF, 0x2F5FD0FF, 0x2B3750FF,
)  # fmt: skip
_LEFT, _VALUES, _RIGHT = 14, 120, SIDE - 14
_SMALL = 12
_KEY_OF = {
    action: {"bracketleft": "[", "bracketright": "]"}.get(key, key.upper()) for key, action in KEYS.items()
}
_FIRST_OF_A_KIND = (Method.FLOW, Method.WAYPOINTS)


class Panels(Hud):
    def __init__(self, world: World, canvas: Canvas, hovered: str | None) -> None:
        super().__init__(canvas)
        self._interface, self._edits = world.resource(Interface), player_edits(world)
        self._hovered = hovered if self._edits else None
        query = world.resource(Playground).query
        self._panel((SIDE, 0, self.width, TOP))
        self._panel((SIDE, self.height - BOTTOM, self.width, self.height))
        self._panel((0, 0, SIDE, self.height))
        self.text("Paths", _LEFT, 24, TEXT, 22)
        grid = grid_of(world)
        self.text(f"{grid.width} x {grid.height} cells", _VALUES - 32, 27, DIM, _SMALL)
        y = self._methods(query, world.resource(Results).rows, TOP + 4)
        self._settings(query, y + 10)
        self._help()
        self._tools()
        self._verdict(query, chosen_result(world))
        if note := textwrap.fill(self._interface.note, 100, max_lines=4):
            width, height = self.measure(note, _SMALL)
            self.fill((SIDE + 8, TOP + 8, SIDE + 28 + width, TOP + 20 + height), _PANEL)
            self.text(note, SIDE + 18, TOP + 14 + height / 2, WARNING, _SMALL)

    def _panel(self, box: Box) -> None:
        left, top, right, bottom = box
        line = max(1, 1 / self.scale)
        self.fill((left - line, top - line, right + line, bottom + line), _RULE)
        self.fill(box, _PANEL)
        self.claim(box)

    def _rule(self, y: float) -> None:
        self.fill((_LEFT, y, _RIGHT, y + max(1, 1 / self.scale)), _RULE)

    def _button(self, box: Box, action: str, lit: int = 0, idle: int = _BUTTON) -> None:
        self.fill(box, lit or (_HOVERED if action == self._hovered else idle))
        self.claim(box, action)

    def _key(self, action: str, x: float, y: float) -> None:
        self.text(_KEY_OF[action], x, y, PATH if self._edits else FAINT, _SMALL, align=0.5)

    def _methods(self, query: Query, rows: dict[Method, Result | Misfit], y: float) -> float:
        timed = self._interface.in_window
        columns = (232, 298, _RIGHT - 6) if timed else (280, _RIGHT - 6)
        self.text("METHOD", _LEFT, y + 8, FAINT, _SMALL)
        for title, x in zip(("cost", "explored", "ms"), columns, strict=False):
            self.text(title, x, y + 8, DIM, _SMALL, align=1)
        complete = (row for row in rows.values() if isinstance(row, Result))
        least = min((row.answer.cost for row in complete if row.answer.status == "complete"), default=0.0)
        y += 20
        for number, method in enumerate(Method):
            if method in _FIRST_OF_A_KIND:
                self._rule(y + 3)
                y += 7
            action, chosen, row = f"choose method {number}", method == query.method, rows.get(method)
            self._button((_LEFT, y, _RIGHT, y + 24), action, _LIT * chosen, _PANEL)
            self._key(action, _LEFT + 11, y + 12)
            dimmed = isinstance(row, Misfit) and not chosen
            self.text(words.METHODS[method][0], _LEFT + 25, y + 12, DIM if dimmed else TEXT)
            if isinstance(row, Misfit):
                self.text(row.reason, columns[-1], y + 12, FAINT if dimmed else TEXT, _SMALL, align=1)
            elif row:
                for x, (figure, color) in zip(columns, _figures(row, least), strict=False):
                    self.text(figure, x, y + 12, TEXT if chosen else color, _SMALL, align=1)
            y += 24
        return y

    def _settings(self, query: Query, y: float) -> None:
        self.text("SETTINGS", _LEFT, y + 8, FAINT, _SMALL)
        y += 20
        for setting, title in words.SETTINGS.items():
            heeded, choices = heeds(query, setting), CHOICES[setting]
            self._key(f"cycle {setting}", _LEFT + 11, y + 12)
            self.text(title, _LEFT + 25, y + 12, TEXT if heeded else FAINT)
            labels = [words.choice(setting, value) for value in choices]
            widths = [self.measure(label, _SMALL)[0] for label in labels]
            left, spare = float(_VALUES), (_RIGHT + 2 - _VALUES - sum(widths)) / len(choices)
            for number, (value, label) in enumerate(zip(choices, labels, strict=True)):
                lit = (_LIT if heeded else _LIT_IDLE) * (value == getattr(query, setting))
                right = left + widths[number] + spare
                self._button((left, y, right - 2, y + 24), f"choose {setting} {number}", lit)
                color = (TEXT if lit else DIM) if heeded else (DIM if lit else FAINT)
                self.text(label, (left + right) / 2 - 1, y + 12, color, _SMALL, align=0.5)
                left = right
            y += 28

    def _help(self) -> None:
        lines = words.MOUSE_HELP if self._edits else words.WATCHING_HELP
        y = self.height - 18 * len(lines) - 4
        self._rule(y - 17)
        for number, (keys, meaning) in enumerate(lines):
            self.text(keys, _LEFT + 6, y + 18 * number, PATH, _SMALL)
            self.text(meaning, _VALUES, y + 18 * number, DIM, _SMALL)

    def _tools(self) -> None:
        x = SIDE + 12.0
        if not self._edits:
            self.text("A replay" if self._interface.watching else "A bot is playing", x + 2, TOP / 2, DIM)
            return
        for brush in Brush:
            x = self._tool(
                x, f"brush {brush}", brush.title(), brush == self._interface.brush, BRUSH_COLORS[brush]
            )
        x = self._tool(x + 6, "size -1", "")
        self.text(str(self._interface.size), x + 9, TOP / 2, TEXT, align=0.5)
        x = self._tool(x + 22, "size 1", "") + 14
        for layout in Layout:
            x = self._tool(x, f"remake {layout}", layout.title())
        self._tool(_RIGHT - 31 - self.measure("Send units")[0], "send", "Send units")

    def _tool(self, x: float, action: str, label: str, lit: bool = False, swatch: int = 0) -> float:
        width = 22 + (self.measure(label)[0] + 9 if label else 0) + 15 * bool(swatch)
        self._button((x, 9, x + width, TOP - 9), action, _LIT * lit)
        self._key(action, x + 11, TOP / 2)
        self.text(label, x + 22, TOP / 2, TEXT)
        if swatch:
            box = (x + width - 18, TOP / 2 - 5, x + width - 8, TOP / 2 + 5)
            self.fill(box, swatch)
            self.outline(box, art.INK if lit else FAINT)
        return x + width + 3

    def _verdict(self, query: Query, result: Result | Misfit) -> None:
        name, things, meaning = words.METHODS[query.method]
        left, top, right = SIDE + 16, self.height - BOTTOM, self.width - 16
        self.text(name, left, top + 27, TEXT, 22)
        x = left + self.measure(name, 22)[0] + 14
        if isinstance(result, Misfit):
            self._badge(x, top + 28, "does not fit", WARNING)
            self.text(f"It {result.reason}. {_remedy(result)}", left, top + 60, WARNING)
            return
        answer = result.answer
        if answer.status == PathStatus.NONE:
            self._badge(x, top + 28, "blocked", art.GOAL)
            meaning = "There is no room for the body at the start. Drag S clear of the walls."
            self.text(meaning, left, top + 60, art.GOAL)
            return
        if answer.status == PathStatus.PARTIAL:
            self._badge(x, top + 28, "partial", WARNING)
            self.text(
                "The goal cannot be reached. The path ends as near to it as it can.", left, top + 60, WARNING
            )
        else:
            self._badge(x, top + 28, "complete", art.START)
            self.text(meaning, left, top + 60, DIM)
        figures = [(f"{answer.cost:,.1f}", "cost"), (f"{len(answer.explored):,}", things)]
        if result.seconds is not None:
            figures.append((words.duration(result.seconds), "ms"))
        if result.build_seconds is not None:
            figures.append((words.duration(result.build_seconds), "ms to build"))
        for figure, unit in reversed(figures):
            self.text(unit, right, top + 30, DIM, _SMALL, align=1)
            right -= self.measure(unit, _SMALL)[0] + 4
            self.text(figure, right, top + 28, PATH if unit == "cost" else TEXT, 18, align=1)
            right -= self.measure(figure, 18)[0] + 16
        self._legend(top + 60, *words.SHADES.get(query.method, ("first", "last")))

    def _badge(self, x: float, y: float, text: str, color: int) -> None:
        self.fill((x, y - 10, x + self.measure(text, _SMALL)[0] + 16, y + 10), color & 0xFFFFFF30)
        self.text(text, x + 8, y, color, _SMALL)

    def _legend(self, y: float, first: str, last: str) -> None:
        left = self.width - 16 - 32 - 2 * art.SHADES
        self.text(first, left - 6, y, DIM, _SMALL, align=1)
        for shade, color in enumerate(art.RAMP[:-1].tolist()):
            self.fill((left + 2 * shade, y - 4, left + 2 * shade + 2, y + 4), color)
        self.text(last, self.width - 16, y, DIM, _SMALL, align=1)


def _figures(row: Result, least: float) -> list[tuple[str, int]]:
    """A row of the table, with each figure's colour. The cheapest whole paths stand out."""
    answer = row.answer
    if answer.status == PathStatus.NONE:
        return [("blocked", art.GOAL)]
    color = (
        WARNING if answer.status == PathStatus.PARTIAL else art.START if answer.cost < least + 0.05 else DIM
    )
    time = [] if row.seconds is None else [(words.duration(row.seconds), DIM)]
    return [(f"{answer.cost:,.1f}", color), (f"{len(answer.explored):,}", DIM), *time]


def _remedy(misfit: Misfit) -> str:
    if misfit.blames == "ground":
        return f"Press {_KEY_OF['remake drain']} to drain the swamp."
    return f"Press {_KEY_OF[f'cycle {misfit.blames}']} to change that."
