"""The six buildings, the stages of raising them, and what is left of them."""

import functools
from collections.abc import Callable

from PIL import Image

from rabble.demos.rts.art.brush import WHITE, Colour, arc, mix, turn
from rabble.demos.rts.art.units import GOLD, STEEL, TEAM_COLOURS, WOOD
from rabble.demos.skirmish.art.masonry import (
    GLOOM,
    IRON,
    LAMP,
    STONE,
    STRAW,
    TIMBER,
    Mason,
    between,
    box,
    lit,
    on_the_ground,
)
from rabble.demos.skirmish.art.measures import CHIMNEY, RUBBLE_SIDE, SIDES, SITE_STAGES, TOWER_TOP

_SLATE: Colour = (92, 98, 116)
_BRICK: Colour = (172, 104, 76)
_SOIL: Colour = (108, 76, 48)
_ASH: Colour = (52, 46, 44)


def building_images() -> dict[str, Image.Image]:
    images = {}
    for team, colour in TEAM_COLOURS.items():
        for kind, paint in _PAINTERS.items():
            paint(mason := Mason(colour))
            figure = mason.picture()
            images[f"{team}/{kind}"] = on_the_ground(figure, SIDES[kind])
            images[f"{team}/{kind}/icon"] = figure
    return images


def site_images() -> dict[str, Image.Image]:
    """Until its walls are up, a site looks like any other of its size."""
    alike = {side: kind for kind, side in SIDES.items()}
    paint = functools.cache(_site)
    return {
        f"{team}/{kind}/site/{stage}": paint(team, alike[side] if stage < 2 else kind, stage)
        for team in TEAM_COLOURS
        for kind, side in SIDES.items()
        for stage in range(SITE_STAGES)
    }


def _site(team: str, kind: str, stage: int) -> Image.Image:
    mason, half = Mason(TEAM_COLOURS[team], finished=False), SIDES[kind] / 2 - 0.14
    if stage < 2:
        (_footings, _frame)[stage](mason, half)
    else:
        _PAINTERS[kind](mason)
        _scaffold(mason, half)
    return on_the_ground(mason.picture(), SIDES[kind], (0.07 + 0.05j) * (1 + stage))


def rubble_image() -> Image.Image:
    side = RUBBLE_SIDE
    mason, half = Mason(), side / 2 - 0.35
    rng = mason.rng

    def somewhere(reach: float) -> complex:
        return complex(rng.uniform(-reach, reach), rng.uniform(-reach, reach))

    for opacity, reach in ((0.3, 1), (0.55, 0.7), (0.75, 0.4)):
        for _ in range(4 * side):
            radii = rng.uniform(0.3, 0.55), rng.uniform(0.25, 0.4)
            mason.oval(somewhere(half * reach), radii, _ASH, rng.uniform(0, 180), False, opacity)
    for _ in range(2 * side):
        middle, along = somewhere(0.75 * half), rng.uniform(0.25, 0.5) * turn(rng.uniform(0, 180))
        mason.stroke([middle - along, middle + along], 0.09, lit(TIMBER, rng.uniform(-0.8, -0.1)))
    for _ in range(9 * side):  # most lie where the walls stood
        place = complex(rng.uniform(-half, half), half * rng.uniform(0.55, 1)) * 1j ** rng.randrange(4)
        mason.boulder(place, rng.uniform(0.06, 0.18), lit(STONE, rng.uniform(-0.65, -0.2)))
    return mason.image(outline=0.015)


def _hall(m: Mason) -> None:
    for x in (-1.42, 1.42):
        m.drum(complex(x, -0.85), 0.4, 0.6)
        m.spire(complex(x, -1.48), 0.47, 0.62)
    m.stonework(-1.55, 0.45, 1.55, 1.45)
    m.hipped_roof(box(-1.62, -1.6, 1.62, 0.55), m.team, GOLD)
    m.stonework(-0.36, -1.15, 0.36, -0.52)
    m.arch(-0.62j, 0.26, 0.36, GLOOM, 0.03)
    if m.finished:
        m.dome(-0.75j, (0.08, 0.1), GOLD)
    m.spire(-1.3j, 0.5, 0.62)
    for step, half in enumerate((0.62, 0.52)):
        m.polygon(box(-half, 1.6, half, 1.94 - 0.13 * step), lit(STONE, 0.2 * step))
    m.stonework(-0.56, 0.85, 0.56, 1.68, lit(STONE, 0.3))
    m.gabled_roof(box(-0.66, 0.2, 0.66, 0.92), m.team, lit(STONE, 0.6))
    m.oval(0.76j, (0.1, 0.1), GOLD)
    m.door(1.68j, 0.5, 0.62)
    for side in (-1, 1):
        m.window(complex(0.8 * side, 1.15))
        m.drum(complex(1.44 * side, 1.5), 0.47, 1.1)
        if m.finished:
            m.hanging(complex(1.44 * side, 0.95), 0.3, 0.65)
        m.spire(complex(1.44 * side, 0.42), 0.55, 0.8)
    if m.finished:
        m.pennant(-1.92j, 0.45, 0.6)


def _farm(m: Mason) -> None:
    m.polygon(box(-0.88, 0.2, 0.88, 0.9), _SOIL)
    m.timbered(-0.8, -0.3, 0.42, 0.24)
    m.polygon(box(-0.32, -0.08, -0.06, 0.24), m.team)
    m.window(0.2 + 0.1j)
    m.hipped_roof(box(-0.92, -1.05, 0.54, -0.16), STRAW, m.team, (0.09, 0.24))
    if not m.finished:
        return
    m.stroke([-0.56 - 0.76j, 0.18 - 0.76j], 0.2, m.team)
    m.line(-0.56 - 0.8j, 0.18 - 0.8j, 0.05, lit(m.team, 0.6))
    m.dome(0.7 - 0.05j, (0.22, 0.25), STRAW)
    m.pennant(0.68 - 0.25j, 0.7, 0.38)
    for y in (0.46, 0.66, 0.86):
        for i in range(19):
            root = complex(-0.8 + 0.089 * i, y)
            ear = root + m.rng.uniform(0.13, 0.18) * turn(m.rng.uniform(-100, -70))
            m.line(root, ear, 0.04, (150, 146, 56))
            m.oval(ear, (0.034, 0.06), lit((238, 196, 72), m.rng.uniform(-0.15, 0.5)), outlined=False)
    _fence(m, -0.9 + 0.95j, 0.9 + 0.95j, 5)


def _fence(m: Mason, start: complex, end: complex, bays: int) -> None:
    m.stroke([start - 0.08j, end - 0.08j], 0.035, WOOD)
    for bay in range(bays + 1):
        foot = between(start, end, bay / bays)
        m.stroke([foot, foot - 0.15j], 0.05, lit(WOOD, -0.25))


def _palisade(m: Mason, start: complex, end: complex) -> None:
    count = round(abs(end - start) / 0.14)
    for i in range(count + 1):
        foot = between(start, end, i / count)
        stake = [-0.065, -0.065 - 0.26j, -0.38j, 0.065 - 0.26j, 0.065]
        m.polygon([foot + p for p in stake], lit(WOOD, m.rng.uniform(-0.45, -0.05)))


def _barracks(m: Mason) -> None:
    m.stonework(-1.3, -0.45, 1.35, 0.2)
    m.hipped_roof(box(-1.4, -1.55, 1.44, -0.36), m.team, STEEL)
    m.stonework(-1.36, 0.6, -0.12, 1.4, lit(STONE, 0.2))
    m.gabled_roof(box(-1.45, -0.55, -0.03, 0.66), m.team, lit(STONE, 0.5))
    m.door(-0.74 + 1.4j, 0.52, 0.58)
    if not m.finished:
        return
    for side in (-1, 1):
        along = turn(-90 + 42 * side)
        m.stroke([-0.74 + 0.52j - 0.24 * along, -0.74 + 0.52j + 0.26 * along], 0.055, WHITE)
    for x in (0.25, 0.68, 1.11):
        m.oval(complex(x, -0.08), (0.15, 0.15), WHITE)
        m.oval(complex(x, -0.08), (0.115, 0.115), m.team, outlined=False)
        m.oval(complex(x, -0.08), (0.04, 0.04), GOLD, outlined=False)
    m.stroke([0.12 + 0.62j, 0.56 + 0.62j], 0.05, TIMBER)
    for x in (0.18, 0.34, 0.5):
        m.stroke([complex(x, 0.85), complex(x, 0.4)], 0.03, WOOD)
        m.polygon([complex(x - 0.04, 0.42), complex(x, 0.27), complex(x + 0.04, 0.42)], STEEL)
    m.stroke([0.8 + 0.92j, 0.94 + 0.55j, 1.08 + 0.92j], 0.04, TIMBER)
    for radius, colour in ((0.23, STRAW), (0.17, WHITE), (0.115, m.team), (0.05, GOLD)):
        m.oval(0.94 + 0.6j, (radius, radius), colour, outlined=colour == STRAW)
    _palisade(m, 1.37 + 0.42j, 1.37 + 1.3j)
    _palisade(m, 0.0 + 1.42j, 1.37 + 1.42j)
    m.pennant(0.94 - 1.16j, 0.6)


def _forge(m: Mason) -> None:
    m.courses(box(-1.35, 0.3, 1.35, 1.38), lit(STONE, -0.35), (0.34, 0.27))
    m.stonework(-1.32, -0.15, 0.5, 0.6, lit(STONE, -0.2))
    m.hipped_roof(box(-1.42, -1.45, 0.75, -0.05), _SLATE, m.team, (0.28, 0.2))
    m.courses(box(0.3, -0.2, 1.38, 0.8), lit(_BRICK, -0.15), (0.22, 0.12))
    m.courses([0.3 - 0.2j, 1.38 - 0.2j, 1.12 - 0.65j, 0.56 - 0.65j], lit(_BRICK, 0.25), (0.22, 0.12))
    m.courses(box(0.56, CHIMNEY.imag, 1.12, -0.65), _BRICK, (0.22, 0.12))
    m.polygon([CHIMNEY + p for p in box(-0.35, -0.22, 0.35, 0.22)], STONE)
    m.flat([CHIMNEY + p for p in box(-0.22, -0.12, 0.22, 0.1)], GLOOM)
    m.arch(0.84 + 0.8j, 0.6, 0.66, GLOOM, 0.08)
    if not m.finished:
        return
    for size, colour in ((0.27, (214, 64, 24)), (0.2, (255, 150, 40)), (0.11, LAMP)):
        flames = [-1, -1 - 1.1j, -0.5 - 0.8j, -1.9j, 0.45 - 0.9j, 0.9 - 1.3j, 1]
        m.flat([0.84 + 0.79j + size * p for p in flames], colour)
    for x in (-1.3, 0.1):
        m.stroke([complex(x, 0.4), complex(x, 0.95)], 0.06, TIMBER)
    m.polygon(box(-1.38, -0.2, 0.18, 0.42), m.team)
    for i in range(7):
        left, colour = -1.38 + i * 1.56 / 7, mix(m.team, WHITE, 0.85 * (i % 2))
        m.flat(box(left, -0.2, left + 0.223, 0.42), colour)
        m.flat(arc(complex(left + 0.111, 0.42), 0.111, 0, 180, 5), lit(colour, -0.3))
    m.stroke([-0.25 + 1.2j, -0.25 + 1.15j], 0.3, TIMBER)
    anvil = [-0.4 - 0.2j, 0.26 - 0.22j, 0.26 - 0.08j, 0.1 - 0.03j, 0.17 + 0.1j, -0.17 + 0.1j, -0.1 - 0.05j]
    m.polygon([-0.25 + 1.05j + p for p in anvil], IRON)
    m.line(-0.55 + 0.87j, -0.02 + 0.86j, 0.06, STEEL)
    m.barrel(-1.0 + 1.28j, (96, 160, 190))
    for place in (1.15 + 1.12j, 0.95 + 1.2j, 1.18 + 1.26j):
        m.boulder(place, 0.12, lit(IRON, -0.4))


def _tower(m: Mason) -> None:
    m.drum(0.28j, 0.84, 0.2)
    m.oval(0.08j, (0.84, 0.67), lit(STONE, 0.1))
    m.drum(0.16j, 0.7, 0.85)
    m.door(0.76j, 0.26, 0.36)
    if m.finished:
        for x in (-0.42, 0.42):
            m.hanging(complex(x, 0.02), 0.24, 0.52)
    m.drum(TOWER_TOP + 0.2j, 0.84, 0.2)
    m.oval(TOWER_TOP, (0.84, 0.67), lit(STONE, 0.15))
    m.oval(TOWER_TOP, (0.64, 0.49), lit(TIMBER, -0.5))
    if not m.finished:
        return
    m.oval(TOWER_TOP + 0.04 + 0.06j, (0.58, 0.42), lit(WOOD, -0.2), outlined=False)
    for way in sorted((turn(18 + 36 * i) for i in range(10)), key=lambda way: way.imag):
        place = TOWER_TOP + complex(0.73 * way.real, 0.57 * way.imag)
        m.polygon([place + p for p in box(-0.115, -0.2, 0.115, 0.08)], lit(STONE, -0.3))
        m.flat([place + p for p in box(-0.115, -0.2, 0.115, -0.03)], lit(m.team, 0.25))


def _dock(m: Mason) -> None:
    m.polygon(box(-1.42, 1.2, 1.42, 1.42), lit(TIMBER, -0.3))
    m.courses(box(-1.42, -1.35, 1.42, 1.3), lit(WOOD, -0.12), (1.0, 0.19))
    for x in (-1.36, 1.36):
        for y in (-1.25, 0.1, 1.4):
            m.stroke([complex(x, y), complex(x, y - 0.2)], 0.17, TIMBER)
            m.oval(complex(x, y - 0.22), (0.08, 0.065), lit(WOOD, 0.4))
    m.timbered(-1.2, -0.3, 0.2, 0.3)
    m.gabled_roof(box(-1.3, -1.1, 0.3, -0.25), m.team)
    m.arch(-0.5 + 0.3j, 0.6, 0.6, GLOOM, 0.04)
    if not m.finished:
        return
    hull = [0.8, 0.35 + 0.3j, -0.45 + 0.3j, -0.8, -0.45 - 0.3j, 0.35 - 0.3j]
    m.polygon([-0.3 + 0.85j + p for p in hull], lit(TIMBER, -0.35))
    for x, half in ((-0.85, 0.22), (-0.62, 0.32), (-0.39, 0.33), (-0.16, 0.33), (0.07, 0.28), (0.27, 0.16)):
        m.line(complex(x, 0.85 - half), complex(x, 0.85 + half), 0.06, lit(WOOD, 0.6))
    m.stroke([-1.14 + 0.85j, 0.56 + 0.85j], 0.07, lit(WOOD, 0.6))
    m.barrel(1.0 + 0.85j)
    m.barrel(0.82 + 1.1j)
    m.stroke([0.62 + 0.15j, 0.62 - 1.3j], 0.12, TIMBER)
    m.stroke([0.62 - 0.55j, 1.05 - 1.22j], 0.06, TIMBER)
    m.stroke([0.45 - 1.1j, 1.2 - 1.3j], 0.09, WOOD)
    m.stroke([1.1 - 1.25j, 1.1 - 0.6j], 0.02, WHITE)
    m.polygon(box(0.9, -0.6, 1.3, -0.22), lit(WOOD, 0.4))
    m.line(0.9 - 0.6j, 1.3 - 0.22j, 0.04, TIMBER)
    m.line(1.3 - 0.6j, 0.9 - 0.22j, 0.04, TIMBER)
    m.pennant(0.62 - 1.3j, 0.42)


_PAINTERS: dict[str, Callable[[Mason], None]] = {
    "hall": _hall,
    "farm": _farm,
    "barracks": _barracks,
    "forge": _forge,
    "tower": _tower,
    "dock": _dock,
}


def _footings(m: Mason, half: float) -> None:
    corners = box(-half, -half, half, half)
    m.stroke([*corners, corners[0]], 0.03, WHITE, outlined=False)
    m.stroke([*(p * 0.78 for p in corners), corners[0] * 0.78], 0.2, _SOIL, outlined=False)
    m.stonework(-0.78 * half - 0.1, -0.78 * half - 0.14, 0.3 * half, -0.78 * half + 0.14)
    for corner in corners:
        m.stroke([corner, corner - 0.2j], 0.07, WOOD)
    _supplies(m, half)
    m.pennant(corners[0], 0.6, 0.42)


def _supplies(m: Mason, half: float) -> None:
    for row in range(3):
        start = complex(-0.55 * half + 0.04 * row, 0.15 * row - 0.1)
        m.log(start, start + 0.6 * half, 0.13)
    for place in (0.4, 0.3 + 0.3j, 0.48 + 0.34j):
        m.boulder(place * half, 0.1 + 0.04 * half, STONE)


def _frame(m: Mason, half: float) -> None:
    inner = half - 0.12
    m.courses(box(-inner, -inner, inner, inner), lit(WOOD, -0.35), (0.9, 0.2))
    m.stonework(-inner, -inner - 0.15, inner, -inner + 0.2)
    for x in (-inner, inner - 0.18):
        m.courses(box(x, -inner - 0.15, x + 0.18, inner - 0.3), lit(STONE, 0.3), (0.2, 0.28))
    _supplies(m, 0.9 * half)
    for left, right in ((-inner, -0.25), (0.25, inner)):
        m.stonework(left, inner - 0.34, right, inner)
    tops = box(0.1 - inner, -inner - 0.45, inner - 0.1, inner - 0.85)
    for top in tops:
        m.stroke([top, top + 0.5j], 0.09, lit(WOOD, -0.1))
    m.stroke([*tops, tops[0]], 0.08, lit(WOOD, 0.4))
    m.pennant(tops[0], 0.4, 0.42)


def _scaffold(m: Mason, half: float) -> None:
    bays, height = round(half * 2), 0.5 + 0.2 * half
    feet = [complex(half * (2 * bay / bays - 1), half + 0.06) for bay in range(bays + 1)]
    for x in (-half, half):
        m.stroke([complex(x, 0.4 - half), complex(x, -half - 0.3)], 0.06, WOOD)
        m.stroke([complex(x, -half - 0.1), complex(x, half - 0.7 * height)], 0.14, lit(WOOD, 0.35))
    for bay in range(0, bays, 2):
        m.stroke([feet[bay], feet[bay + 1] - 0.7j * height], 0.04, lit(WOOD, -0.2))
    m.stroke([feet[0] - 0.7j * height, feet[-1] - 0.7j * height], 0.14, lit(WOOD, 0.35))
    for foot in feet:
        m.stroke([foot, foot - height * 1j], 0.06, WOOD)
    m.pennant(complex(-half, -half - 0.2), 0.4, 0.42)
