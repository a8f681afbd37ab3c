"""The player and its enemies, seen from above and facing right."""

import math
from dataclasses import dataclass

from PIL import Image

from rabble.demos.rts.art.brush import INK, WHITE, Brush, Colour, mirrored, mix, turn
from rabble.demos.topdown.art.props import box
from rabble.demos.topdown.art.things import PIXELS

WALK_FRAMES, ATTACK_FRAMES = 6, 4
_THRUSTS = (-0.6, -1.0, 1.0, 0.4)  # drawn back, and then out
_BONE, _STEEL, _GORE = (226, 214, 180), (52, 56, 64), (128, 20, 24)


@dataclass(frozen=True)
class Figure:
    clothes: Colour
    skin: Colour
    head: Colour
    arms: str  # "rifle", "pistol", "long", "cannons", "reaching", "claws" or "fire"
    features: str = ""
    size: float = 1.0
    breadth: float = 1.0
    glow: Colour = (255, 220, 90)
    fps: float = 10


FIGURES = {
    "player": Figure(
        (52, 126, 200), (232, 184, 146), (236, 240, 244), "rifle", "pack visor", glow=(255, 170, 40), fps=14
    ),
    "classic": Figure(
        (128, 104, 84), (140, 172, 116), (140, 172, 116), "reaching", "wounds hair eyes", 1.05, fps=6
    ),
    "agile": Figure(
        (190, 62, 54), (204, 200, 176), (204, 200, 176), "claws", "wounds eyes", 0.95, 0.85, (255, 60, 40), 16
    ),
    "marine": Figure(
        (92, 112, 62),
        (150, 170, 130),
        (70, 88, 50),
        "reaching",
        "pads pack visor wounds",
        1.1,
        1.05,
        (190, 255, 90),
    ),
    "scout": Figure(
        (226, 160, 44),
        (222, 176, 140),
        (50, 52, 60),
        "pistol",
        "aerial visor",
        0.95,
        0.88,
        (90, 240, 255),
        15,
    ),
    "grunt": Figure(
        (150, 44, 48), (60, 60, 66), (58, 60, 70), "rifle", "pads pack visor", 1.2, 1.12, (255, 70, 50), 8
    ),
    "swarmer": Figure(
        (196, 176, 70),
        (150, 120, 50),
        (214, 196, 96),
        "claws",
        "tail legs eyes",
        0.72,
        0.8,
        (255, 50, 30),
        18,
    ),
    "thrower": Figure((196, 98, 48), (196, 98, 48), (214, 120, 60), "fire", "horns spikes tail eyes"),
    "rifleman": Figure(
        (84, 124, 96), (176, 160, 140), (176, 160, 140), "rifle", "pads wounds eyes", glow=(90, 255, 140)
    ),
    "charger": Figure(
        (206, 96, 122),
        (176, 72, 98),
        (220, 120, 140),
        "claws",
        "tusks hump spikes tail eyes",
        1.4,
        1.1,
        fps=12,
    ),
    "sniper": Figure(
        (112, 76, 176), (190, 184, 206), (72, 48, 120), "long", "cloak visor", 1.0, 0.85, (250, 120, 255)
    ),
    "heavy": Figure(
        (150, 130, 108),
        (170, 60, 46),
        (186, 72, 52),
        "cannons",
        "horns pads hump spikes eyes",
        1.85,
        1.1,
        (120, 255, 110),
        6,
    ),
}


def frames_of(name: str) -> dict[str, Image.Image]:
    figure = FIGURES[name]
    poses = {
        name: _standing(figure),
        f"{name}/dead": _lying(figure, True),
        f"{name}/down": _lying(figure, False),
    }
    for number in range(WALK_FRAMES):
        poses[f"{name}/walk/{number}"] = _standing(
            figure, stride=math.sin(math.tau * (number + 0.5) / WALK_FRAMES)
        )
    for number, thrust in enumerate(_THRUSTS):
        poses[f"{name}/attack/{number}"] = _standing(figure, thrust=thrust)
    if name == "player":
        for number, twist in enumerate((55, -10, -60, -25)):
            poses[f"{name}/melee/{number}"] = _standing(figure, twist=twist)
    pixels = round(PIXELS * figure.size * 1.12)
    return {
        key: brush.image(outline=0.034 / figure.size, pixels_per_cell=pixels) for key, brush in poses.items()
    }


def _standing(figure: Figure, stride: float = 0, thrust: float = 0, twist: float = 0) -> Brush:
    brush, wide, has = Brush(), 0.33 * figure.breadth, figure.features.split()
    shoots = figure.arms in ("rifle", "pistol", "long", "cannons")
    dark = mix(figure.clothes, INK, 0.55)
    if "tail" in has:
        brush.stroke([-0.1, -0.38 + 0.06j * stride, -0.6 - 0.12j * stride], 0.08, mix(figure.skin, INK, 0.2))
    for side in (-1, 1):
        brush.oval(0.04 + 0.27 * stride * side + 0.14j * side, (0.16, 0.085), dark)
        for pair in (-1, 1) if "legs" in has else ():
            knee = complex(0.15 * pair - 0.1 + 0.1 * stride * side * pair, 0.42 * side)
            brush.stroke([-0.1, knee, knee + 0.2 * pair + 0.1j * side], 0.06, figure.skin)
    brush.heading = twist + stride * (3 if shoots else 9)
    brush.origin = -0.05 * thrust if shoots else 0.1 * thrust
    if "cloak" in has:
        brush.polygon(mirrored([0.28j, -0.3 + 0.3j, -0.55 + 0.14j, -0.42 + 0j]), dark)
    if "pack" in has:
        brush.polygon(box(-0.24, 0.24, 0.4, 0.05), mix(figure.clothes, _STEEL, 0.6))
    _arms(brush, figure, wide, stride, thrust)
    brush.dome(-0.03, (0.19, wide), figure.clothes, shine=0.15)
    _trimmings(brush, figure, wide)
    _head(brush, figure, 0.2 if "hump" in has or "legs" in has else 0.04 if shoots else 0.1)
    return brush


def _arms(brush: Brush, figure: Figure, wide: float, stride: float, thrust: float) -> None:
    def arm(side: int, elbow: complex, hand: complex) -> None:
        brush.stroke([elbow, hand], 0.1, figure.skin)
        brush.stroke([(wide - 0.07) * side * 1j, elbow], 0.14, mix(figure.clothes, INK, 0.12))
        brush.oval(hand, (0.065, 0.06), figure.skin)

    if figure.arms in ("rifle", "long", "pistol"):
        tip = {"rifle": 0.76, "long": 1.0, "pistol": 0.66}[figure.arms]
        arm(-1, 0.2 - 0.24j, 0.47 - 0.01j)
        arm(1, 0.12 + 0.3j, 0.3 + 0.07j)
        brush.stroke([0.4 + 0.03j, tip + 0.03j], 0.045, (120, 126, 136))
        brush.polygon(box(0.38 + 0.03j, 0.2 if figure.arms == "pistol" else 0.42, 0.1), _STEEL)
        brush.stroke([0.3 + 0.03j, 0.44 + 0.03j], 0.03, figure.glow, outlined=False)
        if thrust < 0:  # a glint gives warning of the shot
            brush.oval(tip + 0.03j, (-0.07 * thrust,) * 2, figure.glow, outlined=False)
        return
    for side in (-1, 1):
        out = wide * side * 1j
        if figure.arms == "cannons":
            brush.polygon(box(0.22 + out - 0.05 * stride * side, 0.56, 0.19, 0.04), _STEEL)
            brush.polygon(
                box(0.44 + out - 0.05 * stride * side, 0.06 + 0.08 * (thrust < 0), 0.12), figure.glow, False
            )
            continue
        ahead = (0.5 if figure.arms == "reaching" else 0.34) + 0.2 * thrust - 0.11 * stride * side
        hand = ahead + out * ((0.7 if figure.arms == "reaching" else 1.1) - 0.5 * thrust)
        for finger in (-28, 0, 28) if figure.arms != "reaching" else ():
            brush.stroke([hand, hand + 0.17 * turn(finger - 15 * side)], 0.028, _BONE)
        arm(side, ahead * 0.4 + out * 1.15, hand)
        if figure.arms == "fire" and side > 0 and thrust <= 0:
            for radius, colour in ((0.11, (255, 110, 20)), (0.065, (255, 232, 130))):
                brush.oval(hand + 0.06, (radius * (1 - 0.8 * thrust),) * 2, colour, outlined=False)


def _trimmings(brush: Brush, figure: Figure, wide: float) -> None:
    has = figure.features.split()
    if "hump" in has:
        brush.dome(-0.13, (0.25, 0.25), figure.skin, shine=0.15)
    if "wounds" in has:
        for at, radius in ((-0.1 + 0.17j, 0.06), (-0.03 + 0.23j, 0.04), (-0.08 - 0.2j, 0.045)):
            brush.oval(at, (radius * 1.3, radius), _GORE, 30, outlined=False)
    for side in (-1j, 1j):
        if "pads" in has:
            brush.dome(-0.02 + side * (wide - 0.04), (0.14, 0.11), mix(figure.clothes, WHITE, 0.12))
        for at in (-0.12 + side * 0.2, -0.22 + side * 0.08) if "spikes" in has else ():
            brush.polygon([at + 0.04j, at - 0.04j, at - 0.17 + side * 0.06], _BONE)
    if "aerial" in has:
        brush.stroke([-0.12 - 0.14j, -0.46 - 0.24j], 0.025, _STEEL)
        brush.oval(-0.46 - 0.24j, (0.045, 0.045), figure.glow)


def _head(brush: Brush, figure: Figure, at: complex) -> None:
    has = figure.features.split()
    for side in (-1j, 1j):
        if "horns" in has:
            brush.polygon(
                [at + side * 0.1 - 0.06, at + side * 0.26, at + 0.24 + side * 0.22, at + 0.06 + side * 0.1],
                _BONE,
            )
        if "tusks" in has:
            brush.polygon(
                [at + side * 0.16, at + 0.2 + side * 0.2, at + 0.38 + side * 0.08, at + 0.1 + side * 0.06],
                _BONE,
            )
    brush.dome(at, (0.165, 0.15), figure.head, shine=0.22)
    if "hair" in has:
        brush.oval(at - 0.06 - 0.02j, (0.09, 0.11), (64, 54, 44), 20, outlined=False)
    if "visor" in has:
        brush.stroke([at + 0.125 * turn(angle) for angle in (-50, -18, 18, 50)], 0.06, figure.glow, False)
    for side in (-1j, 1j) if "eyes" in has else ():
        brush.oval(at + 0.11 + side * 0.06, (0.032, 0.028), figure.glow, outlined=False)


def _lying(figure: Figure, is_dead: bool) -> Brush:
    """On its back, with its head away from where it faced, once a body's quarter turn is added."""
    brush = Brush(heading=90)
    if is_dead:
        brush.oval(0.12 + 0.05j, (0.44, 0.34), _GORE, 20, outlined=False, opacity=0.8)
    for leg in ([-0.1 - 0.09j, -0.36 - 0.2j, -0.6 - 0.16j], [-0.1 + 0.09j, -0.38 + 0.13j, -0.56 + 0.3j]):
        brush.stroke(leg, 0.14, mix(figure.clothes, INK, 0.45))
    for arm in ([0.18 - 0.18j, 0.3 - 0.4j, 0.5 - 0.44j], [0.18 + 0.18j, 0.08 + 0.4j, -0.1 + 0.48j]):
        brush.stroke(arm[1:], 0.09, figure.skin)
        brush.stroke(arm[:2], 0.13, figure.clothes)
    brush.dome(0.06, (0.28, 0.22 * figure.breadth), figure.clothes, shine=0.1)
    if is_dead:
        brush.oval(0.08 + 0.04j, (0.1, 0.07), _GORE, 40, outlined=False)
    _head(brush, figure, 0.42 + 0.03j)
    return brush
