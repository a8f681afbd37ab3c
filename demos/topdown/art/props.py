"""What stands on a level's cells, and what lies about on them."""

import numpy as np
from PIL import Image

from rabble.demos.rts.art.brush import INK, WHITE, Brush, Colour, mix, turn
from rabble.demos.topdown.art.textures import TILE
from rabble.demos.topdown.art.themes import Theme

VARIANTS = 4
_CARS: tuple[Colour, ...] = ((142, 48, 48), (56, 92, 140), (176, 170, 152), (190, 150, 50))


def box(middle: complex, width: float, height: float, cut: float = 0.0) -> list[complex]:
    """A rectangle, with its corners cut."""
    x, y = width / 2, height / 2
    half = [complex(x, cut - y), complex(x, y - cut), complex(x - cut, y), complex(cut - x, y)]
    return [middle + point for point in (*half, *(-each for each in half))]


def _done(brush: Brush) -> Image.Image:
    return brush.image(outline=0.03, pixels_per_cell=TILE)


def prop(theme: Theme, kind: str, variant: int) -> Image.Image:
    brush, rng = Brush(), np.random.default_rng(variant)
    if kind == "crate":
        wood = {"streets": (138, 104, 66), "lab": (96, 118, 104)}.get(theme.name, (104, 92, 84))
        brush.heading = (0, 4, 90, -3)[variant]
        brush.polygon(box(0, 0.92, 0.92, 0.03), wood)
        brush.polygon(box(0, 0.68, 0.68), mix(wood, INK, 0.3))
        for x in (-0.17, 0, 0.17):
            brush.stroke([x - 0.33j, x + 0.33j], 0.015, mix(wood, INK, 0.6), outlined=False)
        brush.stroke([-0.3 - 0.3j, 0.3 + 0.3j], 0.11, mix(wood, WHITE, 0.1))
    elif kind == "barrel":
        steel = ((150, 56, 44), (60, 98, 132), (150, 56, 44), (150, 132, 48))[variant]
        brush.oval(0, (0.45, 0.45), mix(steel, WHITE, 0.15))
        brush.oval(0, (0.36, 0.36), mix(steel, INK, 0.2))
        brush.oval(0.03 + 0.03j, (0.3, 0.3), steel, outlined=False)
        brush.oval(0.17 * turn(100 * variant), (0.06, 0.06), (170, 170, 170))
    elif kind == "pillar":
        brush.polygon(box(0, 0.96, 0.96, 0.12), mix(theme.rim, INK, 0.5))
        brush.polygon(box(-0.08j, 0.78, 0.74, 0.14), theme.rim)
        brush.polygon(box(-0.08j, 0.5, 0.46, 0.1), mix(theme.rim, INK, 0.25))
    elif theme.name == "foundry":
        brush.polygon(box(0, 0.92, 0.92, 0.25), (58, 46, 46))
        brush.oval(0, (0.33, 0.33), (120, 30, 12))
        for radius, fire in ((0.11, (240, 90, 20)), (0.07, (255, 190, 60)), (0.04, (255, 244, 190))):
            for _ in range(7):
                brush.oval(
                    complex(*rng.normal(0, radius, 2).clip(-0.16, 0.16)), (radius,) * 2, fire, outlined=False
                )
    elif theme.name == "lab":
        brush.polygon(box(0, 0.86, 0.86, 0.12), (190, 192, 188))
        brush.polygon(box(0, 0.68, 0.68, 0.1), (58, 44, 36))
        for number in range(13):
            angle = number * 137.5 + 40 * variant
            green = mix((40, 112, 62), (120, 190, 96), number / 13)
            brush.oval((0.28 - number * 0.013) * turn(angle), (0.22, 0.08), green, angle)
    else:
        for tier, (reach, green) in enumerate(
            ((0.42, (30, 62, 44)), (0.27, (44, 86, 54)), (0.1, (66, 112, 66)))
        ):
            for number in range(8 - 2 * tier):
                place = reach * turn(number * 360 / (8 - 2 * tier) + rng.uniform(0, 30)) - tier * (
                    0.04 + 0.04j
                )
                brush.oval(place, (0.27 - 0.03 * tier,) * 2, green, outlined=tier == 0)
    return _done(brush)


def furniture(theme: Theme, length: int, depth: int, variant: int) -> Image.Image:
    """Lying along x."""
    brush, x, y = Brush(), length - 0.08, depth - 0.1
    if theme.name == "streets" and length > 1:
        paint, glass = _CARS[variant], (26, 36, 52)
        for wheel in (complex(a * x * 0.3, b * y * 0.46) for a in (-1, 1) for b in (-1, 1)):
            brush.polygon(box(wheel, x * 0.16, y * 0.12), (20, 20, 22))
        brush.polygon(box(0, x, y * 0.96, y * 0.17), mix(paint, INK, 0.2))
        brush.polygon(box(0, x * 0.94, y * 0.8, y * 0.15), paint, outlined=False)
        brush.polygon(box(-0.06 * x, x * 0.58, y * 0.78, y * 0.14), glass)
        brush.polygon(box(-0.09 * x, x * 0.32, y * 0.66, y * 0.05), mix(paint, WHITE, 0.14))
        brush.stroke([complex(0.12 * x, -0.2 * y), complex(0.17 * x, 0)], 0.03, (110, 134, 160), False)
        for side in (-1j, 1j):
            brush.polygon(box(0.465 * x + side * y * 0.27, 0.07, y * 0.16), (250, 240, 190), False)
            brush.polygon(box(-0.475 * x + side * y * 0.27, 0.06, y * 0.16), (200, 40, 30), False)
        return _done(brush)
    is_desk = theme.name == "lab"
    top = ((168, 140, 104), (186, 192, 196))[variant % 2] if is_desk else (74, 70, 76)
    brush.polygon(box(0, x, y, 0.05), mix(top, INK, 0.35))
    brush.polygon(box(0, x - 0.1, y - 0.1, 0.04), top, outlined=False)
    for number in range(length * depth):
        at = complex(number % length - (length - 1) / 2, number // length - (depth - 1) / 2)
        if is_desk and (number + variant) % 2:
            brush.polygon(box(at - 0.18j, 0.56, 0.16), (34, 38, 46))
            brush.polygon(box(at - 0.14j, 0.48, 0.07), (110, 220, 240), False)
            brush.polygon(box(at + 0.15j, 0.44, 0.16), (70, 74, 84))
        elif is_desk:
            for tilt in (-14, 9):
                brush.polygon([at - 0.08 + p * turn(tilt) for p in box(0, 0.28, 0.38)], (232, 232, 224))
            brush.oval(at + 0.26 + 0.14j, (0.07, 0.07), (190, 70, 56))
        elif (number + variant) % 2:
            brush.oval(at, (0.32, 0.32), (26, 22, 24))
            for blade in range(5):
                brush.oval(
                    at + 0.15 * turn(72 * blade), (0.14, 0.06), (120, 112, 112), 72 * blade + 30, False
                )
        else:
            for slot in (-0.2j, 0j, 0.2j):
                brush.stroke([at - 0.26 + slot, at + 0.26 + slot], 0.07, (255, 128, 36))
    return _done(brush)


def litter(theme: Theme, variant: int) -> Image.Image:
    """A crack, a drain, papers or bones."""
    brush, rng = Brush(), np.random.default_rng(variant + 7)
    if variant == 0:
        brush.polygon(box(0, 0.5, 0.5, 0.14 * (theme.name != "lab")), (64, 66, 72))
        for x in (-0.13, 0, 0.13):
            brush.stroke([x - 0.14j, x + 0.14j], 0.05, (24, 24, 28), outlined=False)
    elif variant == 1:
        for _ in range(3):
            at, way = complex(*rng.uniform(-0.3, 0.3, 2)), turn(rng.uniform(0, 180))
            if theme.name == "foundry":
                brush.stroke([at - 0.14 * way, at + 0.14 * way], 0.05, (176, 164, 140))
            else:
                brush.polygon([at + p * way for p in box(0, 0.2, 0.27)], (200, 200, 192), False, 0.7)
    else:
        for branch in range(3):
            steps = [0.13 * turn(120 * branch + rng.normal(0, 35)) for _ in range(5)]
            brush.stroke([0, *np.cumsum(steps)], 0.022, INK, outlined=False, opacity=0.45)
    return brush.image(outline=0.015, pixels_per_cell=TILE)


def roof_unit(variant: int) -> Image.Image:
    brush = Brush()
    brush.polygon(box(0.08 + 0.1j, 0.9, 0.7), INK, False, 0.6)
    brush.polygon(box(0, 0.86, 0.66, 0.03), (58, 60, 70))
    if variant % 2:
        brush.oval(0, (0.24, 0.24), (28, 28, 34))
        brush.stroke([-0.2 - 0.1j, 0.2 + 0.1j], 0.05, (70, 72, 82), False)
    else:
        for x in (-0.24, -0.08, 0.08, 0.24):
            brush.stroke([x - 0.2j, x + 0.2j], 0.06, (32, 32, 40), False)
    return _done(brush)


def marking(theme: Theme, kind: str) -> Image.Image:
    """Paint on the ground, running along x."""
    y, x = (np.indices((TILE, TILE)) + 0.5) / TILE
    worn = np.random.default_rng(3).uniform(0.55, 0.85, (TILE, TILE))
    colour = np.full((TILE, TILE, 3), theme.paint, float)
    if kind == "line":
        painted = (np.abs(y - 0.5) < 0.06) & ((np.abs(x - 0.5) < 0.3) | (theme.name != "streets"))
    elif theme.name == "streets":
        painted = np.abs(y % 0.5 - 0.25) < 0.13
    else:
        painted = np.ones_like(x, bool)
        colour[:] = np.where(((x + y) % 0.5 < 0.25)[..., None], (196, 156, 40), (30, 28, 28))
    return Image.fromarray(np.dstack([colour, 255 * worn * painted]).astype(np.uint8))


def lamp() -> Image.Image:
    brush = Brush()
    brush.oval(0, (0.17, 0.17), (70, 70, 76))
    brush.oval(0, (0.11, 0.11), (255, 250, 226), outlined=False)
    return _done(brush)
