"""Draws a brain's graph, with what the unit is doing lit."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from imgui_bundle import imgui

from rabble.components import Status
from rabble.systems.explain import Outcome
from rabble.systems.inspector import style
from rabble.systems.inspector.readings.graph_layout import HEADER, INSET, NODE, Box, Graph, Line, Point, Shape

TEXT_SIZE = 14.0
RUNNING, SUCCEEDED, FAILED, HALTED = style.GOLD, style.GOOD, style.ALARM, style.ACCENT
_FRAME, _STATE, _LIT_STATE, _NODE, _EDGE, _WIRE = (
    0x181B23FF,
    0x242936FF,
    0x37331FFF,
    0x2A2F3DFF,
    0x454D61FF,
    0x5C657CFF,
)
_LEAST_TEXT = 5  # pixels


@dataclass
class Lighting:
    """How the unit stands. A status from before `fresh_from`, a tick, is drawn faint."""

    active: set[Hashable]
    outcomes: Mapping[str, Outcome]
    fresh_from: int
    breakpoints: set[str]
    captions: dict[Hashable, str]  # at the right of a name
    hovered: Shape | None = None


def status_of(outcome: Outcome) -> tuple[str, int]:
    """Of a node that is not running now."""
    if outcome.halted or outcome.status is Status.RUNNING:
        return "was halted", HALTED
    return ("succeeded", SUCCEEDED) if outcome.status is Status.SUCCESS else ("failed", FAILED)


def text_width(label: str) -> float:
    # Small sizes round each letter's width, so they run a little wide.
    return 1.04 * imgui.calc_text_size(style.printable(label)).x * TEXT_SIZE / imgui.get_font_size()


class Painting:
    def __init__(self, origin: Point, zoom: float, lighting: Lighting) -> None:
        self._pen, self._origin, self._zoom, self._lit = imgui.get_window_draw_list(), origin, zoom, lighting

    def draw(self, graph: Graph) -> None:
        for box in graph.boxes:
            {"node": self._node, "exit": self._exit}.get(box.shape.role, self._state)(box)
        for _, color, line in sorted(
            ((*self._rank(line), line) for line in graph.lines), key=lambda each: each[0]
        ):
            self._line(line, color)
        for box in graph.boxes:
            if box.shape.key in self._lit.breakpoints:
                middle = self._at(box.x, box.y + NODE / 2)
                self._pen.add_circle_filled(middle, 5.5 * self._zoom, style.packed(0x12141AFF))
                self._pen.add_circle_filled(middle, 4.5 * self._zoom, style.packed(0xFF3B30FF))

    def _at(self, x: float, y: float) -> Point:
        return round(self._origin[0] + x * self._zoom), round(self._origin[1] + y * self._zoom)

    def _panel(self, box: Box, fill: int, edge: int, thickness: float = 1) -> None:
        corners, rounding = (
            (self._at(box.x, box.y), self._at(box.x + box.width, box.y + box.height)),
            4 * self._zoom,
        )
        edge = style.TEXT if box.shape is self._lit.hovered else edge
        self._pen.add_rect_filled(*corners, style.packed(fill), rounding)
        self._pen.add_rect(*corners, style.packed(edge), rounding, thickness=thickness)

    def _text(self, words: str, x: float, middle: float, color: int) -> None:
        if (size := math.floor(TEXT_SIZE * self._zoom + 0.2)) >= _LEAST_TEXT:
            left, y = self._at(x, middle)
            self._pen.add_text(
                imgui.get_font(), size, (left, y - size // 2), style.packed(color), style.printable(words)
            )

    def _state(self, box: Box) -> None:
        shape, middle = box.shape, box.y + HEADER / 2
        is_active = shape.key in self._lit.active
        if shape.role == "machine":
            self._panel(box, _FRAME, 0x323848FF)
        elif is_active:
            is_innermost = not any(each.role == "state" for each in shape.children)
            self._panel(
                box, _LIT_STATE if is_innermost else _FRAME, RUNNING if is_innermost else 0xFFD24A90, 1.5
            )
        else:
            self._panel(box, _STATE, _EDGE)
        color = RUNNING if is_active else style.DIM if shape.role == "machine" else style.TEXT
        self._text(shape.label, box.x + INSET, middle, color)
        self._caption(box, middle)

    def _caption(self, box: Box, middle: float) -> None:
        if caption := self._lit.captions.get(box.shape.key):
            self._text(caption, box.x + box.width - INSET - text_width(caption), middle, style.DIM)

    def _exit(self, box: Box) -> None:
        color = style.TEXT if box.shape is self._lit.hovered else 0x9CC4F2FF
        self._text(box.shape.label, box.x + 2, box.y + box.height / 2, color)

    def _node(self, box: Box) -> None:
        shape, lit = box.shape, self._lit
        fill, edge, ink = _NODE, _EDGE, style.DIM if shape.children and not shape.folds else style.TEXT
        if shape.key in lit.active:
            fill, edge, ink = (_NODE, RUNNING, RUNNING) if shape.children else (RUNNING, RUNNING, 0x12141AFF)
        elif outcome := lit.outcomes.get(str(shape.key)):
            edge = status_of(outcome)[1]
            edge, ink = (edge, edge) if outcome.tick >= lit.fresh_from else (edge & 0xFFFFFFA0, ink)
        self._panel(box, fill, edge)
        self._text(shape.label, box.x + INSET, box.y + NODE / 2, ink)
        self._caption(box, box.y + NODE / 2)

    def _rank(self, line: Line) -> tuple[int, int]:
        """How far in front it is drawn, and its colour."""
        lit = self._lit
        if not line.exits:
            is_lit = line.end.key in lit.active or (
                line.end.role == "machine" and line.start.key in lit.active
            )
            return (1, RUNNING) if is_lit else (0, _WIRE)
        if lit.hovered and lit.hovered.role != "machine" and lit.hovered in (line.start, *line.exits):
            return 2, style.TEXT
        return (
            (1, style.ACCENT) if line.start.key in lit.active or line.start.role == "machine" else (0, _WIRE)
        )

    def _line(self, line: Line, rgba: int) -> None:
        pen, color, width = self._pen, style.packed(rgba), 1.0 if rgba == _WIRE else 1.6
        points = [complex(*self._at(*each)) + (0.5 + 0.5j) for each in line.points]
        pen.path_line_to(_pair(points[0]))
        # Round corners tell a line that joins a lane from one that crosses it.
        for before, corner, after in zip(points, points[1:], points[2:], strict=False):
            if radius := min(5 * self._zoom, abs(corner - before) / 2, abs(after - corner) / 2):
                begin, end = (
                    corner + radius * (each - corner) / abs(each - corner) for each in (before, after)
                )
                pen.path_line_to(_pair(begin))
                pen.path_bezier_quadratic_curve_to(_pair(corner), _pair(end), 4)
        pen.path_line_to(_pair(tip := points[-1]))
        pen.path_stroke(color, thickness=width)
        if line.exits:
            upper, lower = (tip + self._zoom * each for each in (6 - 3.5j, 6 + 3.5j))
            pen.add_triangle_filled(_pair(tip), _pair(upper), _pair(lower), color)


def _pair(point: complex) -> Point:
    return point.real, point.imag
