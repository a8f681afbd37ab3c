"""The figures, seen from above and facing +x, and the colours."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.graphics import Atlas

TEXT, DIM, FAINT, GOLD, GOOD, BAD = 0xF4F1E8FF, 0xAEB6B8FF, 0x76828AFF, 0xFFD447FF, 0x62E08CFF, 0xFF6A5CFF
TEAM_COLORS = np.array([
    0xF04A42FF, 0x3F8CFFFF, 0xFFD23CFF, 0xB66CFFFF, 0x2FD6C0FF,
    0xFF8A2EFF, 0x8CDC3CFF, 0xFF70B8FF, 0xF2F2F2FF, 0x5A5CE6FF,
])  # fmt: skip

STEPS = 8  # pictures in a stride, of which the first is standing
TREES = 4
_PIXELS = 64  # to a cell
_INK, _WHITE = (24, 20, 28), (255, 255, 255)

Colour = tuple[int, int, int]
Oval = tuple[float, float, float, float, Colour]  # centre, radii and colour
Image = NDArray[np.float64]


def paint_figures(atlas: Atlas) -> None:
    """A figure is a `body`, which is tinted, and a `head` on top, which is not."""
    for step in range(STEPS):
        swing = math.sin(math.tau * step / STEPS)
        atlas.add(f"crowd/person/body/{step}", _picture(_person(swing)), _PIXELS)
        atlas.add(f"crowd/sheep/body/{step}", _picture(_sheep(swing)), _PIXELS)
    head: list[Oval] = [(0.1, 0, 0.17, 0.16, (250, 196, 150)), (0, 0, 0.16, 0.18, (255, 244, 220))]
    atlas.add("crowd/person/head", _picture(head, line=1), _PIXELS)
    for kind in range(TREES):
        atlas.add(f"crowd/tree/{kind}", _picture(_tree(kind), line=1), _PIXELS)
    dark = (66, 56, 58)
    head = [(0.3, side * 0.19, 0.06, 0.11, dark) for side in (-1, 1)]
    head += [(0.39, 0, 0.18, 0.14, dark), (0.27, 0, 0.1, 0.11, (250, 246, 236))]
    atlas.add("crowd/sheep/head", _picture(head), _PIXELS)


def _person(swing: float) -> list[Oval]:
    feet = [(0.06 + 0.26 * swing * side, 0.15 * side, 0.16, 0.1, (70, 64, 70)) for side in (-1, 1)]
    arms = [(0.04 - 0.17 * swing * side, 0.35 * side, 0.2, 0.12, (235, 235, 235)) for side in (-1, 1)]
    return [*feet, *arms, (-0.04, 0, 0.33, 0.41, _WHITE)]


def _sheep(swing: float) -> list[Oval]:
    hooves = [
        (x + 0.1 * swing * side * math.copysign(1, x), 0.3 * side, 0.1, 0.06, (66, 56, 58))
        for x in (-0.24, 0.16)
        for side in (-1, 1)
    ]
    angles = np.arange(9) * math.tau / 9
    curls = [(-0.06 + 0.27 * math.cos(a), 0.2 * math.sin(a), 0.17, 0.17, _WHITE) for a in angles]
    return [*hooves, (-0.5, 0.04 * swing, 0.08, 0.06, _WHITE), *curls, (-0.06, 0, 0.3, 0.23, _WHITE)]


def _tree(kind: int) -> list[Oval]:
    rng, ovals = np.random.default_rng(kind), []
    for count, out, size, light in ((10, 0.38, 0.18, 0.75), (7, 0.22, 0.17, 1.0), (3, 0.07, 0.14, 1.22)):
        for angle in (np.arange(count) + rng.uniform(0, 0.6, count)) * math.tau / count:
            red, green, blue = (
                int(part * light * rng.uniform(0.95, 1.05)) for part in (46 + 6 * kind, 104, 52)
            )
            ovals.append((out * math.cos(angle), out * math.sin(angle), size, size, (red, green, blue)))
    return ovals


def _picture(ovals: list[Oval], line: float = 2) -> NDArray[np.uint8]:
    """Ovals, back to front, lit from straight above and with one line round them all."""
    side = _PIXELS * 5 // 4
    y, x = (np.indices((side, side)) + 0.5 - side / 2) / _PIXELS
    colour, cover = np.full((side, side, 3), _INK, np.float64), np.zeros((side, side))
    for centre_x, centre_y, across, down, paint in ovals:
        out = np.hypot((x - centre_x) / across, (y - centre_y) / down)
        inside = (1 - out) * min(across, down) * _PIXELS
        cover = np.maximum(cover, np.clip(inside + 0.5 + line, 0, 1))
        share = np.clip(inside + 0.5, 0, 1)[..., None]
        colour += share * ((1 - 0.16 * out[..., None] ** 3) * paint - colour)
    return np.dstack([colour, 255 * cover]).astype(np.uint8)
