"""War elephants, seen from above and facing +x."""

import math
from typing import NamedTuple

from PIL import Image

from rabble.demos.rts.art.brush import INK, WHITE, Brush, Colour, arc, mirrored, mix, turn
from rabble.demos.rts.art.units import DUST, GOLD, SKIN, STEEL, TEAM_COLOURS, WOOD

PIXELS_PER_CELL = 32  # less than the others have, as they are large and each pixel delays the first frame

_HIDE: Colour = (150, 146, 152)
_EAR: Colour = (186, 160, 162)
_IVORY: Colour = (252, 244, 218)
_OUTLINE = 0.06
_NECK = 0.85


class _Toss(NamedTuple):
    head: float  # degrees to the right
    lunge: float = 0.0
    curl: float = 12.0  # of the trunk, in degrees for each joint
    flare: float = 0.0  # of the ears
    trail: tuple[float, float] | None = None  # the angles that the tusks have just swept


_POSES = {
    "idle": [_Toss(0)],
    "aim": [_Toss(0, 0.05, -20, 1)],
    "strike": [
        _Toss(20, -0.05, 22, 0.6),
        _Toss(38, -0.12, 30, 1),
        _Toss(12, 0.1, 18, 1, (48, 16)),
        _Toss(-26, 0.22, 4, 1, (52, -22)),
        _Toss(-38, 0.12, -26, 0.7, (6, -40)),
        _Toss(-14, 0.03, -14, 0.3),
    ],
}


def elephant_images() -> dict[str, Image.Image]:
    legs = {"stand": [0.0], "walk": [math.sin(math.tau * (i + 0.25) / 8) for i in range(8)]}
    feet = {
        f"{clip}/{i}": _feet(stride) for clip, strides in legs.items() for i, stride in enumerate(strides)
    }
    images = {f"elephant/{name}": _image(brush) for name, brush in feet.items()}
    for team, colour in TEAM_COLOURS.items():
        for clip, poses in _POSES.items():
            images |= {
                f"{team}/elephant/{clip}/{i}": _image(_body(pose, colour)) for i, pose in enumerate(poses)
            }
        images[f"{team}/elephant/corpse/0"] = _corpse(colour).image((DUST, 0.45), 0.03, PIXELS_PER_CELL)
    return images


def _image(brush: Brush) -> Image.Image:
    return brush.image(outline=_OUTLINE, pixels_per_cell=PIXELS_PER_CELL)


def _feet(stride: float) -> Brush:
    brush = Brush()
    for x, pair in ((0.4, 1), (-1.15, -1)):
        for side in (-1, 1):
            _foot(brush, complex(x + 0.36 * stride * side * pair, 1.02 * side), 0)
    return brush


def _foot(brush: Brush, centre: complex, angle: float) -> None:
    brush.oval(centre, (0.38, 0.34), mix(_HIDE, INK, 0.3))
    for toe in (-40, 0, 40):
        brush.oval(centre + 0.29 * turn(angle + toe), (0.08, 0.08), _IVORY, outlined=False)


def _body(pose: _Toss, colour: Colour) -> Brush:
    brush = Brush(pose.lunge)
    if pose.trail:
        edge = arc(0, 2.85, *pose.trail)
        inner = [point * (1 - 0.022 * i) for i, point in enumerate(edge)]
        brush.polygon([*edge, *reversed(inner)], WHITE, outlined=False, opacity=0.6)
    brush.stroke([-1.7 + 0j, -2.0 + pose.head * 0.003j, -2.15 + 0.12j + pose.head * 0.007j], 0.11, _HIDE)
    brush.dome(-0.4, (1.5, 1.17), _HIDE, shine=0.15)
    cloth = mirrored([0.38 + 1.02j, -0.05 + 1.2j, -0.8 + 1.2j, -1.28 + 0.98j])
    brush.polygon(cloth, GOLD)
    brush.polygon([-0.45 + (point + 0.45) * 0.89 for point in cloth], colour, outlined=False)
    tower = mirrored([0.08 + 0.55j, -1.0 + 0.55j])
    brush.polygon(tower, WOOD)
    brush.polygon([-0.46 + (point + 0.46) * 0.76 for point in tower], mix(WOOD, INK, 0.5))
    for side in (-1, 1):
        for x in (-0.2, -0.72):
            brush.dome(complex(x, 0.62 * side), (0.22, 0.12), mix(colour, WHITE, 0.25))
        brush.oval(-0.2 + 0.22j * side, (0.06, 0.06), SKIN)
    brush.dome(-0.48, (0.2, 0.34), colour)
    brush.dome(-0.46, (0.16, 0.15), STEEL, shine=0.6)
    brush.origin, brush.heading = pose.lunge + _NECK, pose.head
    _head(brush, pose, colour)
    return brush


def _head(brush: Brush, pose: _Toss, colour: Colour) -> None:
    for side in (-1, 1):
        ear, angle = (
            complex(-0.08 + 0.16 * pose.flare, (0.88 + 0.12 * pose.flare) * side),
            35 - 25 * pose.flare,
        )
        brush.oval(ear, (0.36, 0.62), _HIDE, angle * side)
        brush.oval(ear + 0.05, (0.2, 0.44), _EAR, angle * side, outlined=False)
        tusk = [(0.6, 0.26), (1.2, 0.44), (1.75, 0.4), (1.22, 0.62), (0.55, 0.48)]
        brush.polygon([complex(x, y * side) for x, y in tusk], _IVORY)
        brush.stroke([complex(0.95, 0.38 * side), complex(0.92, 0.54 * side)], 0.08, GOLD, outlined=False)
    joints = [0.7 + 0j]
    for joint in range(5):
        joints.append(joints[-1] + 0.23 * turn(pose.curl * joint * joint / 4))
    brush.stroke(joints, 0.2, _HIDE)
    brush.stroke(joints[:4], 0.29, _HIDE)
    brush.dome(0.32, (0.6, 0.58), _HIDE, shine=0.2)
    plate = mirrored([0.02 + 0.3j, 0.5 + 0.27j, 0.98 + 0j])
    brush.polygon(plate, GOLD)
    brush.polygon([0.4 + (point - 0.4) * 0.72 for point in plate], colour, outlined=False)
    for side in (-1, 1):
        brush.oval(0.6 + 0.42j * side, (0.06, 0.045), INK, outlined=False)


def _corpse(colour: Colour) -> Brush:
    """On its side."""
    brush = Brush()
    for hip, foot in ((0.3 + 0.5j, 0.75 + 1.5j), (0.1 + 0.5j, 0.05 + 1.65j), (-1.1 + 0.5j, -1.3 + 1.55j)):
        brush.stroke([hip, foot], 0.55, _HIDE)
        _foot(brush, foot, 90)
    brush.dome(-0.4, (1.5, 1.05), _HIDE, shine=0.1)
    brush.polygon([0.3 - 0.95j, 0.25 + 0.3j, -1.1 + 0.35j, -1.2 - 0.9j], colour)
    brush.polygon([0.05 - 1.0j, -0.1 - 1.6j, -1.05 - 1.45j, -0.9 - 0.95j], WOOD)
    brush.stroke([1.6 + 0.1j, 2.05 + 0.45j, 2.1 + 0.95j, 1.8 + 1.2j], 0.25, _HIDE)
    brush.dome(1.25, (0.62, 0.55), _HIDE, shine=0.1)
    brush.polygon([1.5 + 0.2j, 2.1 + 0.15j, 2.5 - 0.15j, 2.15 + 0.35j, 1.5 + 0.42j], _IVORY)
    brush.oval(0.85 - 0.05j, (0.4, 0.58), _EAR, 15)
    return brush
