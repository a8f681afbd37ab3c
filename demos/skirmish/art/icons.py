"""Pictures for the menus: portraits of the units, the goods and the upgrades. Each is about a cell across."""

from collections.abc import Callable

from PIL import Image

from rabble.demos.rts.art.brush import INK, WHITE, Colour, arc, mirrored, mix, turn
from rabble.demos.rts.art.units import GOLD, SKIN, STEEL, TEAM_COLOURS, WOOD, arrow
from rabble.demos.skirmish.art.folk import axe
from rabble.demos.skirmish.art.masonry import IRON, PLASTER, STRAW, TIMBER, Mason, box, lit
from rabble.demos.skirmish.art.nature import nugget

_HIDE: Colour = (156, 152, 160)


def icon_images() -> dict[str, Image.Image]:
    def painted(paint: Callable[[Mason], None], colour: Colour = WHITE) -> Image.Image:
        paint(mason := Mason(colour))
        image = mason.image(outline=0.03, pixels_per_cell=64)
        return image.crop(image.getbbox())

    units = {
        "peasant": _peasant,
        "soldier": _soldier,
        "archer": _archer,
        "elephant": _elephant,
        "boat": _boat,
    }
    things = {
        "good/gold": _gold,
        "good/wood": _wood,
        "good/supply": _bread,
        "upgrade/sharp swords": _swords,
        "upgrade/longbows": _longbow,
        "upgrade/armour": _armour,
        "upgrade/wheelbarrows": _wheelbarrow,
    }
    return {name: painted(paint) for name, paint in things.items()} | {
        f"{team}/{kind}/icon": painted(paint, colour)
        for team, colour in TEAM_COLOURS.items()
        for kind, paint in units.items()
    }


def _upright(half: list[complex]) -> list[complex]:
    """A shape that is the same to the left as to the right."""
    return [*half, *(-point.conjugate() for point in reversed(half))]


def _bust(m: Mason) -> None:
    m.polygon(_upright([0.12 + 0.16j, 0.34 + 0.24j, 0.42 + 0.5j]), m.team)


def _face(m: Mason) -> None:
    m.oval(-0.02j, (0.19, 0.23), SKIN)
    for x in (-0.075, 0.075):
        m.oval(complex(x, -0.02), (0.025, 0.032), INK, outlined=False)
    m.line(-0.05 + 0.11j, 0.05 + 0.11j, 0.02, lit(SKIN, -0.7))


def _sword(m: Mason, hilt: complex, angle: float, length: float) -> None:
    along = turn(angle)
    blade = [hilt + p * along for p in mirrored([0.06j, length - 0.13 + 0.06j, length + 0j])]
    m.stroke([hilt, hilt - 0.17 * along], 0.07, TIMBER)
    m.polygon(blade, WHITE)
    m.flat([hilt, *blade[:3]], STEEL)
    m.stroke([hilt - 0.14j * along, hilt + 0.14j * along], 0.06, GOLD)


def _peasant(m: Mason) -> None:
    _bust(m)
    m.flat([-0.12 + 0.18j, 0.12 + 0.18j, 0.38j], PLASTER)
    _face(m)
    m.oval(-0.19j, (0.37, 0.1), STRAW)
    m.polygon(arc(-0.21j, 0.2, 180, 360), lit(STRAW, 0.5))
    m.line(-0.19 - 0.23j, 0.19 - 0.23j, 0.05, m.team)
    m.stroke([0.36 + 0.5j, 0.47 - 0.02j], 0.06, WOOD)
    axe(m, 0.46 + 0.04j, turn(-78) * 0.8)


def _soldier(m: Mason) -> None:
    _bust(m)
    m.dome(-0.38j, (0.08, 0.14), m.team)
    m.polygon([0.24 + 0.16j, -0.24 + 0.16j, *arc(-0.1j, 0.25, 180, 360)], lit(STEEL, -0.2))
    _face(m)
    m.polygon(arc(-0.09j, 0.25, 180, 360), lit(STEEL, 0.4))
    m.stroke([-0.3j, 0.03j], 0.04, GOLD)
    _sword(m, 0.42 + 0.3j, -88, 0.75)
    m.oval(-0.27 + 0.33j, (0.22, 0.22), PLASTER)
    m.oval(-0.27 + 0.33j, (0.18, 0.18), m.team, outlined=False)
    m.dome(-0.27 + 0.33j, (0.06, 0.06), GOLD)


def _archer(m: Mason) -> None:
    _bust(m)
    m.line(-0.26 + 0.22j, 0.15 + 0.49j, 0.07, TIMBER)
    m.polygon(_upright([-0.48j, 0.22 - 0.27j, 0.29 + 0.02j, 0.17 + 0.26j]), lit(m.team, 0.4))
    _face(m)
    m.flat(_upright([-0.3j, 0.2 - 0.2j, 0.22 - 0.04j, -0.15j]), lit(m.team, 0.1))
    limbs = arc(-0.15 + 0.03j, 0.68, -44, 44)
    m.line(limbs[0], limbs[-1], 0.02, WHITE)
    m.stroke(limbs, 0.06, WOOD)


def _elephant(m: Mason) -> None:
    for side in (-1, 1):
        m.oval(0.33 * side - 0.1j, (0.21, 0.3), _HIDE, 14 * side)
        m.oval(0.33 * side - 0.08j, (0.13, 0.2), (196, 160, 164), 14 * side, outlined=False)
    m.dome(-0.1j, (0.25, 0.3), _HIDE, shine=0.1)
    m.stroke([0.08j, 0.36j, 0.05 + 0.46j, 0.14 + 0.46j], 0.14, _HIDE)
    for side in (-1, 1):
        tusk = (0.1 + 0.12j, 0.19 + 0.08j, 0.24 + 0.27j, 0.38 + 0.38j, 0.18 + 0.33j)
        m.polygon([complex(p.real * side, p.imag) for p in tusk], PLASTER)
        m.oval(0.14 * side - 0.05j, (0.028, 0.032), INK, outlined=False)
    m.polygon(_upright([0.15 - 0.39j, 0.18 - 0.24j, -0.04j]), m.team)
    m.oval(-0.24j, (0.045, 0.045), GOLD, outlined=False)


def _boat(m: Mason) -> None:
    m.stroke([0.25j, -0.5j], 0.05, WOOD)
    m.polygon(box(-0.3, -0.4, 0.3, 0.1), m.team)
    for left in (-0.18, 0.06):
        m.flat(box(left, -0.4, left + 0.12, 0.1), WHITE)
    m.stroke([-0.35 - 0.41j, 0.35 - 0.41j], 0.04, WOOD)
    m.polygon(_upright([0.36 + 0.2j, 0.53 + 0.02j, 0.47 + 0.3j, 0.3 + 0.45j]), lit(TIMBER, 0.3))
    for x in (-0.24, -0.08, 0.08, 0.24):
        m.oval(complex(x, 0.27), (0.06, 0.06), GOLD)
    m.stroke([complex(i / 10 - 0.5, 0.46 + 0.03 * (i % 2)) for i in range(11)], 0.06, (130, 206, 224))


def _gold(m: Mason) -> None:
    for place, size in ((-0.14j, 0.3), (-0.25 + 0.18j, 0.24), (0.22 + 0.19j, 0.27)):
        nugget(m, place, size)


def _wood(m: Mason) -> None:
    for end in (0.02 + 0.26j, 0.34 + 0.22j, 0.16 - 0.03j):
        m.log(end - 0.42 - 0.22j, end, 0.3)
        m.oval(end, (0.05, 0.05), lit(WOOD, -0.2), outlined=False)


def _bread(m: Mason) -> None:
    m.dome(0, (0.48, 0.3), (222, 156, 76), -25)
    for along in (-0.22, 0, 0.22):
        middle = along * turn(-25)
        m.line(middle - 0.06 - 0.13j, middle + 0.05 + 0.08j, 0.06, PLASTER)


def _swords(m: Mason) -> None:
    for side in (-1, 1):
        _sword(m, 0.27 * side + 0.27j, -90 - 45 * side, 0.98)


def _longbow(m: Mason) -> None:
    m.heading = -45
    limbs = arc(-0.42, 0.68, -58, 58)
    m.stroke([limbs[0], -0.4, limbs[-1]], 0.025, WHITE)
    m.stroke(limbs, 0.08, WOOD)
    arrow(m, -0.45, 0.6, 1.2)


def _armour(m: Mason) -> None:
    half = [-0.28j, 0.14 - 0.42j, 0.32 - 0.36j, 0.32 + 0j, 0.24 + 0.24j, 0.32 + 0.42j, 0.48j]
    m.polygon(_upright(half), lit(STEEL, 0.5))
    m.flat(half, lit(STEEL, -0.25))
    m.stroke([-0.24 + 0.24j, 0.24 + 0.24j], 0.06, GOLD)
    for side in (-1, 1):
        m.dome(0.36 * side - 0.26j, (0.16, 0.14), STEEL, shine=0.6)
    m.flat([0.09 * turn(a) - 0.06j for a in (0, 90, 180, 270)], GOLD)


def _wheelbarrow(m: Mason) -> None:
    for place in (-0.08 - 0.2j, 0.26 - 0.2j, 0.09 - 0.28j):
        nugget(m, place, 0.15)
    m.stroke([-0.52 - 0.14j, 0.28 + 0.24j], 0.06, WOOD)
    m.stroke([-0.14 + 0.08j, -0.2 + 0.38j], 0.06, WOOD)
    m.polygon([-0.28 - 0.16j, 0.48 - 0.16j, 0.3 + 0.14j, -0.16 + 0.1j], mix(TIMBER, WOOD, 0.5))
    m.oval(0.28 + 0.25j, (0.17, 0.17), IRON)
    m.dome(0.28 + 0.25j, (0.11, 0.11), WOOD)
