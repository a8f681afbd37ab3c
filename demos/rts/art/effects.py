"""Every sprite that is not a unit: shadows, arrows, sparks, stains, markers and banners."""

import math

import numpy as np
from PIL import Image

from rabble.demos.rts.art.brush import INK, PIXELS_PER_CELL, WHITE, Brush, arc, mirrored, mix, turn
from rabble.demos.rts.art.units import GOLD, TEAM_COLOURS, WOOD, arrow


def effect_images() -> dict[str, Image.Image]:
    return {
        "shadow": _shadow(),
        "arrow": _arrow(),
        "ring": _ring(),
        "halo": _halo(),
        "marker": _marker(),
        **_symbols(),
        **{f"hit/{i}": _spark(i) for i in range(4)},
        **{f"blood/{i}": _stain(i) for i in range(3)},
        **{f"{team}/banner": _banner(team) for team in TEAM_COLOURS},
    }


def _shadow() -> Image.Image:
    half = round(0.68 * PIXELS_PER_CELL)
    y, x = (np.mgrid[-half:half, -half:half] + 0.5) / PIXELS_PER_CELL
    pixels = np.zeros((2 * half, 2 * half, 4), dtype=np.uint8)
    pixels[..., :3] = (8, 14, 16)
    pixels[..., 3] = 125 * np.clip((0.49 - np.hypot(x - 0.15, y - 0.18)) / 0.16, 0, 1)
    return Image.fromarray(pixels)


def _arrow() -> Image.Image:
    brush = Brush()
    # The streak behind it is what shows from afar.
    for start, opacity in ((-1.3, 0.14), (-0.9, 0.32)):
        streak = mirrored([start + 0j, -0.4 + 0.06j, -0.2 + 0j])
        brush.polygon(streak, (255, 248, 220), outlined=False, opacity=opacity)
    arrow(brush, -0.45, 0.45, 1.15)
    return brush.image(outline=0.028)


def _ring() -> Image.Image:
    brush = Brush()
    brush.stroke(arc(0, 0.54, 0, 370, 37), 0.1, WHITE)
    return brush.image(outline=0.015)


def _halo() -> Image.Image:
    brush = Brush()
    brush.oval(0, (0.5, 0.5), WHITE, outlined=False, opacity=0.2)
    brush.stroke(arc(0, 0.47, 0, 370, 37), 0.12, WHITE, outlined=False)
    return brush.image()


def _marker() -> Image.Image:
    brush = Brush()
    brush.stroke(arc(0, 0.42, 0, 370, 37), 0.07, WHITE)
    brush.oval(0, (0.09, 0.09), WHITE)
    for brush.heading in (45, 135, 225, 315):
        brush.polygon(mirrored([0.26 + 0j, 0.72 + 0.19j, 0.62 + 0j]), WHITE)
    return brush.image(outline=0.03)


def _symbols() -> dict[str, Image.Image]:
    """White, to be tinted, and about a cell across."""
    dot, diamond, pointer = Brush(), Brush(), Brush()
    dot.oval(0, (0.46, 0.46), WHITE)
    diamond.polygon(mirrored([-0.56 + 0j, 0.56j, 0.56 + 0j]), WHITE)
    pointer.polygon(mirrored([-0.45 + 0.03j, 0.05 + 0.05j, 0.21j, 0.48 + 0j]), WHITE)
    return {
        "dot": dot.image(outline=0.08),
        "diamond": diamond.image(outline=0.08),
        "pointer": pointer.image(),
    }


def _spark(frame: int) -> Image.Image:
    brush = Brush()
    reach = (0.34, 0.52, 0.56, 0.6)[frame]
    rays = [turn(i * 360 / 7 + 14 * (i % 3)) * (1 - 0.14 * (i * 2 % 3)) for i in range(7)]
    if frame < 2:
        for scale, colour in ((1, (255, 150, 40)), (0.78, (255, 232, 120)), (0.5, WHITE)):
            star = [p * reach * scale for ray in rays for p in (ray, ray * turn(26) * 0.42)]
            brush.polygon(star, colour, outlined=False)
    else:
        start, colour, opacity = ((0.4, (255, 232, 130), 1), (0.75, (255, 176, 70), 0.75))[frame - 2]
        for ray in rays:
            streak = mirrored([start + 0j, 0.88 + 0.075j, 1 + 0j])
            brush.polygon([p * ray * reach for p in streak], colour, outlined=False, opacity=opacity)
    return brush.image()


def _stain(variant: int) -> Image.Image:
    rng = np.random.default_rng(variant)
    brush = Brush()
    for count, spread, size, opacity in ((9, 0.4, 0.035, 0.7), (7, 0.18, 0.13, 0.6), (3, 0.08, 0.09, 0.75)):
        for angle, far, scale in rng.uniform((0, 0.5, 0.6), (360, 1, 1.2), (count, 3)):
            radii = (size * scale * 1.3, size * scale)
            brush.oval(
                spread * far * turn(angle), radii, (136, 10, 22), angle, outlined=False, opacity=opacity
            )
    return brush.image()


def _banner(team: str) -> Image.Image:
    """Seen from the side, as map markers are. Draw it unrotated."""
    colour = TEAM_COLOURS[team]
    brush = Brush(-0.7 + 1.05j)
    brush.oval(0.25 + 0.04j, (0.48, 0.14), INK, outlined=False, opacity=0.35)
    brush.dome(0, (0.2, 0.11), (140, 134, 124))
    brush.stroke([0, -2.1j], 0.08, WOOD)

    def cloth(x: float, y: float) -> complex:
        return complex(0.05 + 1.45 * x, -1.55 + y * (0.45 - 0.08 * x) + 0.09 * math.sin(7 * x))

    top = [cloth(i / 10, -1) for i in range(11)]
    bottom = [cloth(i / 10, 1) for i in range(11)]
    brush.polygon([*top, cloth(0.78, 0), *reversed(bottom)], colour)
    brush.polygon([*top[3:7], *bottom[6:2:-1]], mix(colour, INK, 0.2), outlined=False)
    for edge in (-0.8, 0.8):
        brush.stroke([cloth(i * 0.093, edge) for i in range(11)], 0.045, GOLD, outlined=False)
    emblem = [cloth(0.36, 0) + (0.11 if i % 2 else 0.26) * turn(36 * i - 90) for i in range(10)]
    brush.polygon(emblem, WHITE, outlined=False)
    brush.dome(-2.14j, (0.09, 0.09), GOLD)
    return brush.image(outline=0.03, pixels_per_cell=PIXELS_PER_CELL * 3 // 2)  # so, half as large again
