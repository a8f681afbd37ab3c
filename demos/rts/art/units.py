"""Soldiers and archers, seen from above and facing +x. Their right hand is towards +y."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from PIL import Image

from rabble.demos.rts.art.brush import INK, WHITE, Brush, Colour, arc, mirrored, mix, turn
from rabble.demos.rts.art.palette import TEAM_COLORS

TEAM_COLOURS: dict[str, Colour] = {
    team: (packed >> 24, packed >> 16 & 255, packed >> 8 & 255) for team, packed in TEAM_COLORS.items()
}
_ARCHER_COLOURS: dict[str, Colour] = {"blue": (70, 164, 255), "red": (255, 92, 56)}

STEEL: Colour = (190, 200, 214)
GOLD: Colour = (244, 200, 84)
WOOD: Colour = (200, 152, 92)
_LEATHER: Colour = (122, 78, 44)
SKIN: Colour = (240, 192, 150)
_LINEN: Colour = (244, 238, 220)
DUST: Colour = (70, 66, 54)


class _Swing(NamedTuple):
    twist: float  # of the shoulders, in degrees
    lunge: float
    hand: complex
    blade: float  # where the sword points
    shield: complex
    shield_angle: float  # where the shield faces
    trail: tuple[float, float] | None = None  # the angles that the blade has just swept


class _Draw(NamedTuple):
    twist: float
    lunge: float
    grip: complex
    bow_angle: float
    hand: complex
    nocked: bool = False  # the hand holds an arrow on the string


Pose = TypeVar("Pose", _Swing, _Draw)

_SOLDIER_POSES = {
    "idle": [_Swing(0, 0, 0.17 + 0.36j, -8, 0.14 - 0.31j, -52)],
    "aim": [_Swing(12, 0, 0.16 + 0.33j, -20, 0.27 - 0.16j, -28)],
    "strike": [
        _Swing(24, -0.02, 0.10 + 0.39j, 22, 0.25 - 0.18j, -34),
        _Swing(38, -0.05, 0.06 + 0.40j, 58, 0.24 - 0.20j, -42),
        _Swing(2, 0.04, 0.30 + 0.30j, 26, 0.18 - 0.27j, -42, (72, 32)),
        _Swing(-30, 0.12, 0.34 + 0.24j, 14, 0.10 - 0.33j, -52, (84, 22)),
        _Swing(-42, 0.08, 0.34 + 0.14j, -14, 0.08 - 0.33j, -56, (30, -2)),
        _Swing(-10, 0.02, 0.24 + 0.29j, -14, 0.20 - 0.24j, -38),
    ],
    "hurt": [
        _Swing(-16, -0.09, 0.10 + 0.40j, 32, 0.14 - 0.31j, -50),
        _Swing(-7, -0.04, 0.14 + 0.37j, 12, 0.20 - 0.25j, -40),
    ],
}
_ARCHER_POSES = {
    "idle": [_Draw(0, 0, 0.36 - 0.15j, -22, 0.16 + 0.28j)],
    "aim": [_Draw(26, 0, 0.49 - 0.02j, 0, 0.26 + 0.00j, True)],
    "strike": [
        _Draw(32, 0, 0.52 + 0j, 0, 0.20 + 0j, True),
        _Draw(40, -0.02, 0.55 + 0j, 0, 0.09 + 0j, True),
        _Draw(46, -0.04, 0.57 + 0j, 0, -0.02 + 0j, True),
        _Draw(46, 0.02, 0.60 + 0j, 0, -0.14 + 0.26j),
        _Draw(36, 0.01, 0.54 - 0.03j, -7, -0.27 + 0.22j),
        _Draw(28, 0, 0.50 - 0.03j, -3, 0.14 + 0.22j),
    ],
    "hurt": [
        _Draw(-16, -0.09, 0.28 - 0.27j, -44, 0.10 + 0.37j),
        _Draw(-7, -0.04, 0.33 - 0.20j, -30, 0.14 + 0.32j),
    ],
}


def unit_images() -> dict[str, Image.Image]:
    images: dict[str, Image.Image] = {}
    for team in TEAM_COLOURS:
        for kind, colour in (("soldier", TEAM_COLOURS[team]), ("archer", _ARCHER_COLOURS[team])):
            clips = {
                "stand": [_legs(kind, colour, 0)],
                "walk": [_legs(kind, colour, math.sin(math.tau * (i + 0.25) / 8)) for i in range(8)],
                "corpse": [_corpse(kind, colour, side) for side in (1, -1)],
            }
            if kind == "soldier":
                clips |= _torsos(_soldier, _SOLDIER_POSES, colour)
            else:
                clips |= _torsos(_archer, _ARCHER_POSES, colour)
            for clip, frames in clips.items():
                images |= {f"{team}/{kind}/{clip}/{i}": frame for i, frame in enumerate(frames)}
    return images


def _torsos(
    paint: Callable[[Pose, Colour], Brush], poses: dict[str, list[Pose]], colour: Colour
) -> dict[str, list[Image.Image]]:
    return {
        clip: [
            paint(pose, colour).image(wash=(WHITE, 0.72 / (1 + i) if clip == "hurt" else 0))
            for i, pose in enumerate(frames)
        ]
        for clip, frames in poses.items()
    }


def _legs(kind: str, colour: Colour, stride: float) -> Image.Image:
    brush = Brush()
    boot = (96, 100, 116) if kind == "soldier" else _LEATHER
    for side in (-1, 1):
        foot = complex(0.04 + 0.34 * stride * side, 0.14 * side)
        brush.dome(foot + 0.05, (0.14, 0.08), boot, 8 * side, shine=0.2)
        brush.stroke([0.12j * side, foot - 0.04], 0.15, mix(colour, INK, 0.45))
    return brush.image()


def _soldier(pose: _Swing, colour: Colour) -> Brush:
    brush = Brush(pose.lunge, pose.twist)
    if pose.trail:
        start, end = pose.trail
        for inset, opacity in ((0.3, 0.3), (0.12, 0.8)):
            edge = arc(0.1j, 0.92, start, end)
            inner = [0.1j + (p - 0.1j) * (1 - inset * i / 10) for i, p in enumerate(edge)]
            brush.polygon([*edge, *reversed(inner)], WHITE, outlined=False, opacity=opacity)
    cape = mirrored([-0.02 + 0.31j, -0.24 + 0.33j, -0.38 + 0.25j, -0.40 + 0.12j, -0.45 + 0.02j])
    brush.polygon(cape, colour)
    for side in (-1, 1):
        fold = [complex(x, y * side) for x, y in ((-0.12, 0.08), (-0.40, 0.16), (-0.42, 0.07))]
        brush.polygon(fold, mix(colour, INK, 0.3), outlined=False)
    brush.stroke([0.29j, pose.hand], 0.13, mix(STEEL, INK, 0.35))
    brush.stroke([-0.29j, pose.shield], 0.13, mix(STEEL, INK, 0.35))
    _sword(brush, pose.hand, pose.blade)
    brush.oval(pose.hand, (0.065, 0.065), _LEATHER)
    brush.oval(0, (0.2, 0.33), colour)
    for side in (-1, 1):
        brush.dome(-0.02 + 0.27j * side, (0.155, 0.135), colour)
    _shield(brush, pose.shield, pose.shield_angle, colour, 0.15)
    brush.heading = pose.twist * 0.3
    _helmet(brush, 0.01, colour)
    return brush


def _archer(pose: _Draw, colour: Colour) -> Brush:
    brush = Brush(pose.lunge)
    shoulder = 0.24j * turn(pose.twist)
    brush.stroke([-shoulder, pose.grip - 0.04], 0.11, mix(colour, INK, 0.2))
    elbow = (shoulder + pose.hand) / 2 + 0.1j - 0.04
    brush.stroke([shoulder, elbow, pose.hand], 0.11, mix(colour, INK, 0.2))
    _bow(brush, pose.grip, pose.bow_angle, pose.hand if pose.nocked else None)
    if pose.nocked:
        arrow(brush, pose.hand, pose.hand + 0.68, 0.7)
    for hand in (pose.grip - 0.02, pose.hand):
        brush.oval(hand, (0.055, 0.055), SKIN)
    brush.heading = pose.twist
    brush.dome(-0.07, (0.28, 0.39), mix(colour, INK, 0.08), shine=0.05)
    _quiver(brush, -0.27 - 0.13j, -0.25 + 0.17j)
    brush.heading = pose.twist * 0.15
    _hood(brush, 0.02, colour)
    return brush


def _corpse(kind: str, colour: Colour, side: int) -> Image.Image:
    """Sprawled on its back, and dulled so that the living stand out."""

    def at(x: float, y: float) -> complex:
        return complex(x, y * side)

    brush = Brush(heading=180 + 12 * side)
    cloth = mix(colour, INK, 0.25)
    for hip, knee, foot in (
        (at(-0.1, 0.08), at(-0.28, 0.2), at(-0.46, 0.17)),
        (at(-0.1, -0.08), at(-0.3, -0.1), at(-0.48, -0.16)),
    ):
        brush.stroke([hip, knee, foot], 0.12, mix(cloth, INK, 0.3))
        brush.oval(foot, (0.06, 0.09), _LEATHER)
    brush.stroke([at(0.16, 0.15), at(0.17, 0.33), at(0.33, 0.38)], 0.1, cloth)
    brush.stroke([at(0.16, -0.15), at(0.02, -0.33)], 0.1, cloth)
    brush.dome(0.05, (0.25, 0.19), colour, shine=0.1)
    brush.stroke([-0.08 - 0.15j, -0.08 + 0.15j], 0.05, _LEATHER, outlined=False)
    if kind == "soldier":
        _sword(brush, at(0.33, 0.38), 180 - 4 * side)
        _shield(brush, at(-0.04, -0.29), 90, colour, 0.18, 0.2)
        brush.dome(at(0.36, 0.02), (0.14, 0.13), STEEL)
    else:
        _bow(brush, at(-0.02, -0.44), -84 * side, None)
        brush.dome(at(0.36, 0.02), (0.15, 0.13), colour)
        brush.oval(at(0.33, 0.03), (0.08, 0.07), SKIN)
    return brush.image(wash=(DUST, 0.45), outline=0.02)


def _sword(brush: Brush, hand: complex, angle: float) -> None:
    along = turn(angle)
    blade = [hand + point * along for point in mirrored([0.08 + 0.042j, 0.46 + 0.04j, 0.57 + 0j])]
    brush.polygon(blade, (244, 248, 255))
    brush.polygon([hand + 0.08 * along, *blade[:3]], STEEL, outlined=False)
    brush.stroke([hand + (0.09 - 0.085j) * along, hand + (0.09 + 0.085j) * along], 0.045, GOLD)


def _shield(
    brush: Brush, centre: complex, angle: float, colour: Colour, depth: float, radius: float = 0.27
) -> None:
    outwards = turn(angle)
    brush.oval(centre, (depth, radius), _LINEN, angle)
    face = centre + 0.012 * outwards
    brush.oval(face, (depth - 0.028, radius - 0.035), colour, angle, outlined=False)
    brush.oval(face, (depth * 0.55, radius * 0.6), mix(colour, WHITE, 0.18), angle, outlined=False)
    brush.oval(centre + 0.035 * outwards, (0.05, 0.062), GOLD, angle)


def _helmet(brush: Brush, centre: complex, colour: Colour) -> None:
    brush.polygon([centre + p for p in mirrored([0.1 + 0.13j, 0.235 + 0.02j])], mix(STEEL, INK, 0.3))
    brush.dome(centre, (0.17, 0.16), STEEL, shine=0.6)
    brush.dome(centre - 0.17, (0.17, 0.05), mix(colour, WHITE, 0.15))


def _hood(brush: Brush, centre: complex, colour: Colour) -> None:
    brush.oval(centre + 0.125, (0.1, 0.105), SKIN)
    outline = mirrored([0.11 + 0.03j, 0.14 + 0.12j, 0.04 + 0.18j, -0.08 + 0.17j, -0.19 + 0.1j, -0.33 + 0j])
    brush.polygon([centre + p for p in outline], mix(colour, WHITE, 0.15))
    brush.polygon([centre + p * 0.6 for p in outline], mix(colour, WHITE, 0.55), outlined=False)


def _quiver(brush: Brush, foot: complex, mouth: complex) -> None:
    for spread in (-0.075, 0.075, 0):
        brush.stroke([mouth + spread * 0.4, mouth + spread - 0.03 + 0.17j], 0.05, _LINEN)
    brush.stroke([foot, mouth], 0.11, mix(_LEATHER, WOOD, 0.35))
    brush.stroke([mouth - 0.06 - 0.04j, mouth + 0.07 - 0.03j], 0.035, GOLD, outlined=False)


def _bow(brush: Brush, grip: complex, angle: float, nock: complex | None) -> None:
    bend = 0.2 if nock is None else 0.13 + 0.27 * abs(grip - nock)
    spans = [i / 4 for i in range(-4, 5)]
    limbs = [grip + complex(-bend * t * t, (0.56 - 0.5 * bend) * t) * turn(angle) for t in spans]
    string = [limbs[0], limbs[-1]] if nock is None else [limbs[0], nock, limbs[-1]]
    brush.stroke(string, 0.02, _LINEN, outlined=False)
    brush.stroke(limbs, 0.06, WOOD)


def arrow(brush: Brush, tail: complex, tip: complex, size: float) -> None:
    """An arrow that points along +x."""
    brush.stroke([tail + 0.03, tip - 0.08], 0.055 * size, (255, 232, 170))
    brush.polygon([tail + p * size for p in mirrored([0.04 + 0j, 0.075j, 0.13 + 0.075j, 0.22 + 0j])], WHITE)
    brush.polygon([tip + p * size for p in mirrored([-0.17 + 0.075j, 0j])], (236, 242, 250))
