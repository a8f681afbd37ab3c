"""A small vector brush: outlined, shaded shapes, drawn large and scaled down for smooth edges.

Points are complex numbers, in cells from the picture's centre: the real part is x and the imaginary part y.
"""

import cmath
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw

Colour = tuple[int, int, int]

PIXELS_PER_CELL = 48
INK: Colour = (22, 18, 26)
WHITE: Colour = (255, 255, 255)

_OVERSAMPLE = 3
_CIRCLE = [cmath.rect(1, math.tau * i / 18) for i in range(18)]


def mix(colour: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(colour, other, strict=True))
    return red, green, blue


def turn(degrees: float) -> complex:
    """Multiplying a point by this turns it clockwise on the screen."""
    return cmath.rect(1, math.radians(degrees))


def arc(centre: complex, radius: float, start: float, end: float, steps: int = 10) -> list[complex]:
    return [centre + radius * turn(start + (end - start) * i / steps) for i in range(steps + 1)]


def mirrored(half: Sequence[complex]) -> list[complex]:
    """A shape that is the same on both sides of the x axis."""
    return [*half, *(point.conjugate() for point in reversed(half))]


class _Shape(NamedTuple):
    points: list[complex]
    colour: Colour
    width: float  # of a stroke; 0 for a filled polygon
    outlined: bool
    opacity: float


class Brush:
    """Collects shapes, back to front. Each is turned by `heading`, then moved by `origin`."""

    def __init__(self, origin: complex = 0, heading: float = 0) -> None:
        self.origin, self.heading = origin, heading
        self._shapes: list[_Shape] = []

    def polygon(
        self, points: Iterable[complex], colour: Colour, outlined: bool = True, opacity: float = 1
    ) -> None:
        self.stroke(points, 0, colour, outlined, opacity)

    def stroke(
        self,
        points: Iterable[complex],
        width: float,
        colour: Colour,
        outlined: bool = True,
        opacity: float = 1,
    ) -> None:
        rotation = turn(self.heading)
        placed = [self.origin + point * rotation for point in points]
        self._shapes.append(_Shape(placed, colour, width, outlined, opacity))

    def oval(
        self,
        centre: complex,
        radii: tuple[float, float],
        colour: Colour,
        angle: float = 0,
        outlined: bool = True,
        opacity: float = 1,
    ) -> None:
        rotation = turn(angle)
        points = (centre + complex(p.real * radii[0], p.imag * radii[1]) * rotation for p in _CIRCLE)
        self.polygon(points, colour, outlined, opacity)

    def dome(
        self,
        centre: complex,
        radii: tuple[float, float],
        colour: Colour,
        angle: float = 0,
        shine: float = 0.3,
    ) -> None:
        """An oval lit from straight above, so that it looks right however its sprite is turned."""
        self.oval(centre, radii, mix(colour, INK, 0.25), angle)
        for scale, tone in ((0.82, colour), (0.45, mix(colour, WHITE, shine))):
            self.oval(centre + 0.01, (radii[0] * scale, radii[1] * scale), tone, angle, outlined=False)

    def image(
        self,
        wash: tuple[Colour, float] = (WHITE, 0),
        outline: float = 0.042,
        pixels_per_cell: int = PIXELS_PER_CELL,
    ) -> Image.Image:
        """The smallest picture that holds every shape and has the point 0 at its centre."""
        reach_x = reach_y = 0.0
        for shape in self._shapes:
            margin = shape.width / 2 + outline * shape.outlined
            reach_x = max(reach_x, margin + max(abs(point.real) for point in shape.points))
            reach_y = max(reach_y, margin + max(abs(point.imag) for point in shape.points))
        half_width, half_height = (math.ceil(r * pixels_per_cell) * _OVERSAMPLE for r in (reach_x, reach_y))
        scale = pixels_per_cell * _OVERSAMPLE
        canvas = Image.new("RGBa", (2 * half_width, 2 * half_height))
        draw = ImageDraw.Draw(canvas)
        paths = [
            [(p.real * scale + half_width, p.imag * scale + half_height) for p in shape.points]
            for shape in self._shapes
        ]

        def line(path: list[tuple[float, float]], width: float, ink: tuple[int, ...]) -> None:
            radius = width * scale / 2
            draw.line(path, ink, max(1, round(2 * radius)))
            if radius > 2.5:
                for x, y in path if len(path) < 14 else ():
                    draw.ellipse((x - radius, y - radius, x + radius - 1, y + radius - 1), ink)

        def trace(shape: _Shape, path: list[tuple[float, float]], thickness: float) -> None:
            line(path if shape.width else [*path, path[0]], shape.width + 2 * thickness, (*INK, 255))

        # A bold line round the whole figure keeps it readable when small; finer ones part its pieces.
        for shape, path in zip(self._shapes, paths, strict=True):
            if shape.outlined:
                trace(shape, path, outline)
        for shape, path in zip(self._shapes, paths, strict=True):
            if shape.outlined:
                trace(shape, path, outline * 0.4)
            ink = tuple(round(part * shape.opacity) for part in (*mix(shape.colour, *wash), 255))
            if shape.width:
                line(path, shape.width, ink)
            else:
                draw.polygon(path, ink)
        return canvas.reduce(_OVERSAMPLE).convert("RGBA")
