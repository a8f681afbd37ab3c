"""The parts that buildings are made of. They are seen from above and a little from the south, as cliffs are.

The sun is at the top left. What is higher is drawn further up the screen.
"""

import itertools
import math
import random
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFilter

from rabble.demos.rts.art.brush import INK, PIXELS_PER_CELL, WHITE, Brush, Colour, arc, mix, turn
from rabble.demos.rts.art.ground import EARTH
from rabble.demos.rts.art.scenery import SHADE
from rabble.demos.rts.art.units import GOLD, WOOD

STONE: Colour = (186, 180, 168)
PLASTER: Colour = (236, 222, 188)
TIMBER: Colour = (104, 68, 42)
STRAW: Colour = (222, 184, 96)
IRON: Colour = (78, 82, 96)
GLOOM: Colour = (38, 28, 30)
LAMP: Colour = (255, 214, 110)

_SUNLIGHT: Colour = (255, 246, 220)
_SUN = -0.6 - 0.8j


def lit(colour: Colour, light: float) -> Colour:
    """From -1, in deep shade, to 1."""
    return mix(colour, _SUNLIGHT, 0.4 * light) if light > 0 else mix(colour, INK, -0.6 * light)


def box(left: float, top: float, right: float, bottom: float) -> list[complex]:
    return [complex(left, top), complex(right, top), complex(right, bottom), complex(left, bottom)]


def between(start: complex, end: complex, share: float) -> complex:
    return start + (end - start) * share


class Mason(Brush):
    """While a building is not `finished`, its roofs are open rafters and it has no furnishings."""

    def __init__(self, team: Colour = WHITE, finished: bool = True) -> None:
        super().__init__()
        self.team, self.finished = team, finished
        self.rng = random.Random(1)

    def flat(self, points: Sequence[complex], colour: Colour) -> None:
        self.polygon(points, colour, outlined=False)

    def line(self, start: complex, end: complex, width: float, colour: Colour) -> None:
        self.stroke([start, end], width, colour, outlined=False)

    def courses(self, quad: Sequence[complex], colour: Colour, size: tuple[float, float]) -> None:
        """Rows of bricks, tiles or planks of a (length, depth), each its own tone, along the first side."""
        first, second, third, fourth = quad
        self.polygon(quad, lit(colour, -0.42))
        rows = max(1, round(abs(first + second - third - fourth) / 2 / size[1]))
        for row in range(rows):
            near, far = (row + 0.06) / rows, (row + 0.88) / rows
            edges = [(between(first, fourth, at), between(second, third, at)) for at in (near, far)]
            count = max(1, round(abs(edges[0][1] - edges[0][0]) / size[0]))
            joints = sorted({0, 1, *((i + row % 2 / 2) / count for i in range(count))})
            for start, end in itertools.pairwise(joints):
                end -= 0.012 / size[0] / count
                corners = [(0, start), (0, end), (1, end), (1, start)]
                tone = lit(colour, self.rng.uniform(-0.12, 0.14))
                self.flat([between(*edges[edge], at) for edge, at in corners], tone)

    def stonework(self, left: float, top: float, right: float, bottom: float, colour: Colour = STONE) -> None:
        self.courses(box(left, top, right, bottom), lit(colour, -0.12), (0.3, 0.16))

    def timbered(self, left: float, top: float, right: float, bottom: float) -> None:
        self.polygon(box(left, top, right, bottom), lit(PLASTER, -0.1))
        self.flat(box(left, top, right, top + 0.18), lit(PLASTER, -0.5))
        self.flat(box(left, bottom - 0.1, right, bottom), lit(STONE, -0.35))
        bays = max(1, round((right - left) / 0.45))
        for bay in range(bays + 1):
            x = left + 0.03 + (right - left - 0.06) * bay / bays
            self.line(complex(x, top), complex(x, bottom - 0.08), 0.06, TIMBER)

    def slope(
        self, quad: Sequence[complex], colour: Colour, size: tuple[float, float] = (0.22, 0.18)
    ) -> None:
        """One face of a roof: the two ends of its eave, then those of its ridge, going round."""
        if self.finished:
            self.courses(quad, colour, size)
            return
        first, second, third, fourth = quad
        self.polygon(quad, lit(TIMBER, -0.5))
        count = max(2, round(abs(second - first) / 0.28))
        for at in (i / count for i in range(count + 1)):
            self.line(between(first, second, at), between(fourth, third, at), 0.07, WOOD)
        self.courses([first, second, between(second, third, 0.3), between(first, fourth, 0.3)], colour, size)

    def hipped_roof(
        self,
        corners: Sequence[complex],
        colour: Colour,
        ridge: Colour,
        size: tuple[float, float] = (0.22, 0.18),
    ) -> None:
        """Over a `box`, with its ridge from west to east."""
        north_west, north_east, south_east, south_west = corners
        depth = (south_west - north_west).imag
        inset = min(0.42 * depth, (north_east - north_west).real / 2)
        west, east = north_west + complex(inset, 0.33 * depth), north_east + complex(-inset, 0.33 * depth)
        self.slope([north_west, north_east, east, west], lit(colour, 0.3), size)
        self.slope([south_west, north_west, west, west], lit(colour, 0.5), size)
        self.slope([north_east, south_east, east, east], lit(colour, -0.55), size)
        self.slope([south_east, south_west, west, east], lit(colour, -0.08), size)
        for end, corner in zip((west, east, east, west), corners, strict=True):
            self.line(end, corner, 0.05, lit(colour, -0.45))
        self.stroke([west, east], 0.1, ridge)

    def gabled_roof(self, corners: Sequence[complex], colour: Colour, wall: Colour = PLASTER) -> None:
        """Over a `box`, with its gable to the south."""
        north_west, north_east, south_east, south_west = corners
        rise = -0.36j * (north_east - north_west).real
        back, peak = (north_west + north_east) / 2 + rise, (south_west + south_east) / 2 + rise
        self.flat([south_west + 0.06 + 0.04j, peak, south_east - 0.06 + 0.04j], lit(wall, -0.3))
        self.slope([south_west, north_west, back, peak], lit(colour, 0.4))
        self.slope([north_east, south_east, peak, back], lit(colour, -0.45))
        self.stroke([back, peak], 0.06, TIMBER)
        self.stroke([south_west, peak, south_east], 0.07, WOOD)

    def drum(self, foot: complex, radius: float, height: float) -> None:
        """A round stone wall that stands on the circle about `foot`."""

        def at(degrees: float, up: float) -> complex:
            way = turn(min(max(degrees, 0), 180))
            return foot + radius * complex(way.real, 0.8 * way.imag) - up * 1j

        self.polygon(
            [*(at(a, 0) for a in range(0, 181, 15)), at(180, height), at(0, height)], lit(STONE, -0.7)
        )
        rows, step = round(height / 0.17), max(20, round(16 / radius))
        for row in range(rows):
            low, high = (row + 0.1) * height / rows, (row + 0.96) * height / rows
            for start in range(-(row % 2) * step // 2, 180, step):
                end = start + step - 2
                light = -0.2 - 0.5 * turn(start + step / 2).real + self.rng.uniform(-0.1, 0.1)
                self.flat([at(start, low), at(end, low), at(end, high), at(start, high)], lit(STONE, light))

    def spire(self, centre: complex, radius: float, height: float) -> None:
        if not self.finished:
            self.oval(centre, (radius * 0.85, radius * 0.7), STONE)
            self.oval(centre, (radius * 0.6, radius * 0.46), GLOOM, outlined=False)
            return
        tip = centre - height * 1j
        rim = [centre + complex(p.real, 0.8 * p.imag) for p in arc(0, radius, 0, 360, 12)]
        for start, end in sorted(itertools.pairwise(rim), key=lambda side: (side[0] + side[1]).imag):
            light = (((start + end) / 2 - centre) / radius * (-0.9 + 0.4j)).real
            self.polygon([start, end, tip], lit(self.team, 0.6 * light + 0.05))
        self.dome(tip, (0.07, 0.07), GOLD)

    def arch(self, foot: complex, width: float, height: float, colour: Colour, rim: float = 0.06) -> None:
        for grown, tone in ((rim, lit(STONE, 0.35)), (0, colour)):
            half = width / 2 + grown
            outline = [foot - half, *arc(foot - (height - width / 2) * 1j, half, 180, 360, 8), foot + half]
            self.polygon(outline, tone, outlined=grown > 0)

    def door(self, foot: complex, width: float, height: float) -> None:
        self.arch(foot, width, height, lit(TIMBER, 0.15) if self.finished else GLOOM)
        self.line(foot, foot - height * 1j, 0.025, GLOOM)
        for up in (0.22, 0.55):
            self.line(foot - width / 2 - height * up * 1j, foot + width / 2 - height * up * 1j, 0.03, GLOOM)

    def window(self, sill: complex) -> None:
        self.arch(sill, 0.14, 0.24, LAMP if self.finished else GLOOM, 0.025)

    def pennant(self, foot: complex, height: float, length: float = 0.5) -> None:
        top = foot - height * 1j
        self.stroke([foot, top], 0.04, WOOD)
        wave = [top + length * i / 6 + 0.04j * math.sin(1.3 * i) + 0.16j for i in range(7)]
        halves = [0.15j * (1 - i / 6.5) for i in range(7)]
        upper, lower = ([p + side * half for p, half in zip(wave, halves, strict=True)] for side in (-1, 1))
        self.polygon([*upper, *reversed(lower)], lit(self.team, 0.25))
        self.oval(top, (0.04, 0.04), GOLD)

    def hanging(self, top: complex, width: float, length: float) -> None:
        half = width / 2
        cloth = [-half, half, complex(half, 0.75 * length), length * 1j, complex(-half, 0.75 * length)]
        self.polygon([top + p for p in cloth], self.team)
        self.flat([top + 0.45j * length + 0.5 * half * turn(a) for a in (0, 90, 180, 270)], GOLD)

    def barrel(self, foot: complex, filling: Colour = WOOD) -> None:
        self.stroke([foot - 0.06j, foot - 0.16j], 0.27, lit(WOOD, -0.4))
        self.line(foot - 0.13 - 0.04j, foot + 0.13 - 0.04j, 0.03, IRON)
        self.oval(foot - 0.2j, (0.12, 0.09), filling)

    def log(self, start: complex, end: complex, width: float = 0.15) -> None:
        self.stroke([start, end], width, lit(TIMBER, 0.12))
        self.line(start - 0.2j * width, end - 0.2j * width, 0.3 * width, lit(TIMBER, 0.45))
        self.oval(end, (0.48 * width, 0.5 * width), lit(WOOD, 0.55))

    def boulder(self, centre: complex, size: float, colour: Colour) -> None:
        start = self.rng.uniform(0, 60)
        edge = [size * self.rng.uniform(0.85, 1.1) * turn(start + 60 * i) for i in range(6)]
        top = [size * (-0.08 - 0.24j) + p * 0.58 for p in edge]
        self.polygon([centre + p for p in edge], colour)
        for i in range(6):
            light = ((edge[i] + edge[i - 1]) / size / 2 * _SUN.conjugate()).real
            facet = edge[i - 1], edge[i], top[i], top[i - 1]
            self.flat([centre + p for p in facet], lit(colour, 0.45 * light - 0.22))
        self.flat([centre + p for p in top], lit(colour, 0.3))

    def picture(self) -> Image.Image:
        return self.image(outline=0.032)


def on_the_ground(figure: Image.Image, yard: float = 0, shadow: complex = 0.2 + 0.14j) -> Image.Image:
    """With its shadow, on trodden earth that is `yard` cells a side. The centre stays the centre."""
    coarse, scale = 4, PIXELS_PER_CELL  # what is blurred needs few pixels
    width, height = (
        2 * coarse * math.ceil((max(side, yard * scale) / 2 + 0.42 * scale) / coarse) for side in figure.size
    )
    left, top = (width - figure.width) // 2, (height - figure.height) // 2
    cast, earth = Image.new("L", (width, height)), Image.new("L", (width, height))
    outline = figure.getchannel("A")
    for share in (0, 0.5, 1):
        shift = shadow * share * scale
        cast.paste(125, (left + round(shift.real), top + round(shift.imag)), outline)
    if yard:
        half = (yard / 2 + 0.12) * scale
        corners = width / 2 - half, height / 2 - half, width / 2 + half, height / 2 + half
        ImageDraw.Draw(earth).rounded_rectangle(corners, 0.5 * scale, 215)
    ground = Image.new("RGBA", (width // coarse, height // coarse))
    for colour, mask, softness in ((EARTH, earth, 1.5), (SHADE, cast, 0.5)):
        coat = Image.new("RGBA", ground.size, colour)
        coat.putalpha(mask.reduce(coarse).filter(ImageFilter.GaussianBlur(softness)))
        ground.alpha_composite(coat)
    whole = ground.resize((width, height), Image.Resampling.BILINEAR)
    whole.alpha_composite(figure, (left, top))
    return whole
