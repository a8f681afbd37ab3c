"""Mines and trees, and what is left of them."""

import numpy as np
from PIL import Image, ImageChops

from rabble.demos.rts.art.brush import WHITE, Colour, arc, mix, turn
from rabble.demos.rts.art.scenery import ROCK, crown
from rabble.demos.rts.art.units import GOLD, WOOD
from rabble.demos.skirmish.art.masonry import GLOOM, IRON, LAMP, TIMBER, Mason, box, lit, on_the_ground
from rabble.demos.skirmish.art.measures import TREES

_LEAVES: list[Colour] = [(52, 116, 54), (66, 126, 50), (42, 106, 62), (104, 142, 44)]
_NEEDLES: Colour = (34, 96, 68)
_ORE: Colour = (255, 200, 40)
_CRAGS = (
    (-0.6 - 0.8j, 0.68),
    (0.6 - 0.75j, 0.7),
    (-0.95 - 0.05j, 0.55),
    (0.95 + 0.0j, 0.55),
    (0.0 - 0.45j, 0.88),
    (-0.9 + 0.7j, 0.52),
    (0.88 + 0.68j, 0.54),
    (0.0 + 0.25j, 0.68),
)
_VEINS = (-0.85 - 1.0j, 0.75 - 0.95j, -0.1 - 0.72j, 1.05 - 0.1j, -1.05 - 0.12j, 0.3 - 0.2j, -0.95 + 0.6j)


def nature_images() -> dict[str, Image.Image]:
    rng = np.random.default_rng(3)
    figures = [*(_leafy(rng, colour) for colour in _LEAVES), _pine()]
    kinds = [on_the_ground(figure, shadow=0.26 + 0.24j) for figure in figures]
    # Each stands a little off its cell's middle, so that a grove shows no rows.
    shifts = [7 * turn(137 * i) for i in range(TREES)]
    images = {
        f"tree/{i}": ImageChops.offset(kinds[i % len(kinds)], round(shift.real), round(0.7 * shift.imag))
        for i, shift in enumerate(shifts)
    }
    mine = _mine()
    return images | {
        "tree": images["tree/0"],
        "tree/icon": figures[0],
        "stump": on_the_ground(_stump(), shadow=0.06 + 0.05j),
        "mine": on_the_ground(mine, 3),
        "mine/icon": mine,
    }


def _leafy(rng: np.random.Generator, colour: Colour) -> Image.Image:
    trunk = Mason()
    trunk.polygon([-0.1 + 0.2j, 0.1 + 0.2j, 0.1 + 0.48j, 0.19 + 0.6j, -0.19 + 0.6j, -0.1 + 0.48j], TIMBER)
    parts = (trunk.picture(), 0), (crown(rng, colour, 42), -12)
    tree = Image.new("RGBA", (80, 104))
    for part, down in parts:
        tree.alpha_composite(part, ((tree.width - part.width) // 2, (tree.height - part.height) // 2 + down))
    return tree


def _pine() -> Image.Image:
    m = Mason()
    m.stroke([0.2j, 0.52j], 0.16, TIMBER)
    for tier, radius in enumerate((0.78, 0.6, 0.42, 0.24)):
        middle, start = -0.14j - 0.17j * tier, m.rng.uniform(0, 36)
        ways = [turn(start + 18 * i) * radius * (0.76 if i % 2 else 1) for i in range(20)]
        rim = [middle + complex(way.real, 0.82 * way.imag) for way in ways]
        colour = mix(_NEEDLES, (120, 176, 84), 0.12 * tier)
        m.polygon(rim, colour, outlined=tier == 0)
        for i, way in enumerate(ways):
            light = -0.3 * (way.real + 0.7 * way.imag) / radius + 0.12 * (i % 2) - 0.14
            m.flat([middle - 0.15j, rim[i - 1], rim[i]], lit(colour, light))
    return m.image(outline=0.025)


def _stump() -> Image.Image:
    m = Mason()
    for angle in (20, 95, 165):
        m.polygon([0.15 * turn(angle - 50), 0.32 * turn(angle), 0.15 * turn(angle + 50)], TIMBER)
    m.oval(0.02j, (0.2, 0.19), TIMBER)
    m.oval(-0.06j, (0.18, 0.14), lit(WOOD, 0.55))
    m.stroke(arc(-0.06j, 0.07, 0, 360), 0.02, lit(WOOD, -0.2), outlined=False)
    return m.image(outline=0.018)


def nugget(m: Mason, centre: complex, size: float) -> None:
    m.boulder(centre, size, _ORE)
    m.oval(centre - size * (0.25 + 0.35j), (size * 0.24, size * 0.18), mix(GOLD, WHITE, 0.8), outlined=False)


def _mine() -> Image.Image:
    m = Mason()
    for centre, size in _CRAGS:
        m.boulder(centre, size, lit(ROCK, m.rng.uniform(-0.42, -0.12)))
    for vein in _VEINS:
        for offset, size in ((0.2 + 0.04j, 0.13), (-0.13 + 0.16j, 0.11), (0, 0.21)):
            nugget(m, vein + offset, size)
    m.polygon(box(-0.4, 0.3, 0.4, 1.05), GLOOM)
    for y in (1.02, 1.19, 1.36):
        m.line(complex(-0.3, y), complex(0.3, y), 0.07, TIMBER)
    for side in (-1, 1):
        m.line(complex(0.12 * side, 0.8), complex(0.2 * side, 1.45), 0.04, lit(IRON, 0.6))
        m.stroke([complex(0.42 * side, 1.05), complex(0.38 * side, 0.3)], 0.13, WOOD)
    m.stroke([-0.54 + 0.28j, 0.54 + 0.28j], 0.16, lit(WOOD, 0.2))
    m.oval(0.48j, (0.06, 0.08), LAMP)
    for offset in (-0.14, 0.14, -0.08j):
        nugget(m, 0.95 + 0.98j + offset, 0.13)
    m.polygon([0.62 + 1.02j, 1.28 + 1.02j, 1.2 + 1.3j, 0.7 + 1.3j], lit(TIMBER, 0.2))
    for x in (0.79, 1.11):
        m.dome(complex(x, 1.32), (0.09, 0.09), IRON)
    return m.picture()
