"""The director's curve, as three graphs over one axis of time."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rabble.engine import World
from rabble.engine.graphics import Canvas
from rabble.systems.director import Pacing, PacingCurve, PacingState

Box = tuple[float, float, float, float]
Numbers = NDArray[np.float64]

PHASES = ("build-up", "peak", "fade", "relax")
_PHASE_COLOURS = np.array([0xE0A03000, 0xF0403000, 0xA070E000, 0x40A0D000], np.uint32)
_BACK, _INK, _GRID = 0x12151BC8, 0xC8CED8FF, 0xFFFFFF22
_RATING, _INTENSITY, _LEVEL, _ENEMIES, _POINTS = 0x7CE08AFF, 0xFF7A60FF, 0xFFD860FF, 0xE8ECF4FF, 0xE070D0FF
_SHORTEST = 60.0  # seconds on the axis


def draw_pacing(world: World, screen: Canvas, box: Box, text_size: int) -> None:
    """`box` is in the pixels of `screen`."""
    curve, (low, high) = world.resource(PacingState).curve, world.resource(Pacing).thresholds
    screen.rect(box[:2], box[2:], _BACK)
    if len(curve.seconds) < 2:
        return
    left, right = box[0] + 3.2 * text_size, box[2] - 1.4 * text_size
    top, bottom = box[1] + 1.9 * text_size, box[3] - 3 * text_size
    times = curve.seconds[0], max(curve.seconds[-1], curve.seconds[0] + _SHORTEST)
    step = (bottom - top) / 3
    tops = 1, curve.level.max(), max(curve.enemies.max(), curve.points.max(), 10)
    rating, level, mobs = graphs = [
        _Graph(
            screen,
            (left, top + row * step + 1.8 * text_size, right, top + (row + 1) * step),
            times,
            most,
            text_size,
        )
        for row, most in enumerate(tops)
    ]
    _draw_phases(curve, graphs, top)
    rating.draw_axis(
        ("rating", _RATING), ("intensity", _INTENSITY), (f"level holds from {low:g} to {high:g}", _INK)
    )
    level.draw_axis(("difficulty level", _LEVEL))
    mobs.draw_axis(("enemies alive", _ENEMIES), ("points of each mob", _POINTS))
    mobs.draw_times()

    screen.rect(rating.at(times[0], high), rating.at(times[1], low), 0xFFFFFF1C)
    rating.plot(curve.seconds, curve.intensity, _INTENSITY)
    rating.plot(curve.seconds, curve.rating, _RATING)
    level.plot(curve.seconds, curve.level, _LEVEL)
    if (sent := curve.points > 0).any():
        when = curve.seconds[sent]
        screen.line(mobs.at(when, 0), mobs.at(when, curve.points[sent]), _POINTS, width=text_size / 4)
    mobs.plot(curve.seconds, curve.enemies, _ENEMIES)


def _draw_phases(curve: PacingCurve, graphs: list["_Graph"], top: float) -> None:
    first = graphs[0]
    starts = np.flatnonzero(np.diff(curve.phase, prepend=-1))
    edges = first.at(np.append(curve.seconds[starts], curve.seconds[-1]), 0)[:, 0]
    colours = _PHASE_COLOURS[curve.phase[starts]]
    for graph in graphs:
        corners = np.stack(np.broadcast_arrays(edges[:-1], graph.box[1]), -1)
        first.screen.rect(corners, np.stack(np.broadcast_arrays(edges[1:], graph.box[3]), -1), colours | 0x34)
    x = first.box[2]
    for name, colour in reversed(list(zip(PHASES, _PHASE_COLOURS.tolist(), strict=True))):
        first.label(name, x, top - 0.7 * first.text_size, _INK, "right")
        x -= first.screen.measure_text(name, first.text_size)[0] + 0.4 * first.text_size
        first.screen.rect(
            (x - first.text_size, top - 1.2 * first.text_size),
            (x, top - 0.2 * first.text_size),
            colour | 0xA0,
        )
        x -= 2 * first.text_size
    first.label("The director", first.box[0], top - 0.7 * first.text_size, 0xFFFFFFFF, "left")


@dataclass
class _Graph:
    screen: Canvas
    box: Box
    times: tuple[float, float]
    most: float
    text_size: int

    def __post_init__(self) -> None:
        self.step = _round_step(max(self.most, 0.1) / 3)
        self.most = max(math.ceil(self.most / self.step - 1e-9), 1) * self.step

    def at(self, seconds: Numbers | float, values: NDArray[np.generic] | float) -> Numbers:
        left, top, right, bottom = self.box
        x = left + (right - left) * (np.asarray(seconds) - self.times[0]) / (self.times[1] - self.times[0])
        return np.stack(np.broadcast_arrays(x, bottom - (bottom - top) * np.asarray(values) / self.most), -1)

    def label(
        self, text: str, x: float, y: float, colour: int, anchor: Literal["left", "right", "top"]
    ) -> None:
        self.screen.text(text, (x, y), colour, self.text_size, anchor=anchor, shadow=False)

    def plot(self, seconds: Numbers, values: NDArray[np.generic], colour: int) -> None:
        points = self.at(seconds, values)
        self.screen.line(points[:-1], points[1:], colour, width=self.text_size / 7)

    def draw_axis(self, *names: tuple[str, int]) -> None:
        x, top, right, _ = self.box
        for value in np.arange(0, self.most + self.step / 2, self.step).tolist():
            y = self.at(self.times[0], value)[1]
            self.screen.line((x, y), (right, y), _GRID)
            self.label(f"{value:g}", x - 0.5 * self.text_size, y, _INK, "right")
        for name, colour in names:
            self.label(name, x, top - 0.75 * self.text_size, colour, "left")
            x += self.screen.measure_text(name, self.text_size)[0] + 1.2 * self.text_size

    def draw_times(self) -> None:
        (first, last), (left, _, right, bottom) = self.times, self.box
        step = _round_step((last - first) / 8)
        for seconds in np.arange(math.ceil(first / step) * step, last + 1e-9, step).tolist():
            x = self.at(seconds, 0)[0]
            self.screen.line((x, bottom), (x, bottom + 0.3 * self.text_size), _INK)
            self.label(f"{seconds:g}", x, bottom + 0.4 * self.text_size, _INK, "top")
        self.label("seconds", (left + right) / 2, bottom + 1.6 * self.text_size, _INK, "top")


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least)
