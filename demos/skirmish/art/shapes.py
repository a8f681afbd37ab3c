"""Buildings, deposits, peasants, boats and icons."""

from PIL import Image

from rabble.demos.rts.art.brush import INK, WHITE, Brush, Colour, mirrored, mix
from rabble.demos.rts.art.units import GOLD, SKIN, STEEL, TEAM_COLOURS, WOOD

_SIDES = {"hall": 4, "farm": 2, "barracks": 3, "forge": 3, "tower": 2, "dock": 3}
_ROOFS: dict[str, Colour] = {
    "hall": (222, 206, 170),
    "farm": (214, 190, 90),
    "barracks": (150, 84, 64),
    "forge": (84, 84, 96),
    "tower": STEEL,
    "dock": WOOD,
}
_UPGRADES = ("sharp swords", "longbows", "armour", "wheelbarrows")


def images() -> dict[str, Image.Image]:
    found = {"mine": _block(3, (110, 100, 92), GOLD), "tree": _disc(0.55, (40, 110, 50))}
    found |= {"good/gold": _disc(0.4, GOLD), "good/wood": _disc(0.4, WOOD), "good/supply": _disc(0.4, SKIN)}
    found |= {f"upgrade/{name}": _disc(0.4, STEEL) for name in _UPGRADES}
    for team, colour in TEAM_COLOURS.items():
        for kind, side in _SIDES.items():
            found[f"{team}/{kind}"] = found[f"{team}/{kind}/icon"] = _block(side, _ROOFS[kind], colour)
        for kind, image in (("peasant", _peasant(colour)), ("boat", _boat(colour))):
            found |= {f"{team}/{kind}/{clip}": image for clip in ("idle/0", "aim/0", "icon")}
    return found


def _block(side: int, roof: Colour, badge: Colour) -> Image.Image:
    brush, half = Brush(), side / 2 - 0.1
    brush.polygon(mirrored([complex(-half, half), complex(half, half)]), roof)
    brush.dome(0, (half / 2, half / 2), badge)
    return brush.image()


def _disc(radius: float, colour: Colour) -> Image.Image:
    brush = Brush()
    brush.dome(0, (radius, radius), colour)
    return brush.image()


def _peasant(colour: Colour) -> Image.Image:
    brush = Brush()
    brush.stroke([0.3j, 0.55 + 0.3j], 0.08, WOOD)
    brush.dome(0, (0.22, 0.38), mix(colour, WHITE, 0.2))
    brush.dome(0.03, (0.2, 0.2), mix(GOLD, WHITE, 0.3))
    return brush.image()


def _boat(colour: Colour) -> Image.Image:
    brush = Brush()
    brush.polygon(mirrored([-1.1 + 0.45j, 0.4 + 0.6j, 1.25 + 0j]), mix(WOOD, INK, 0.2))
    brush.stroke([-0.75j, 0.2, 0.75j], 0.2, colour)
    return brush.image()
