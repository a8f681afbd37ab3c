"""Peasants and boats, seen from above and facing +x. A peasant's right hand is towards +y."""

from collections.abc import Callable

from PIL import Image

from rabble.demos.rts.art.brush import WHITE, Colour, arc, mirrored, mix, turn
from rabble.demos.rts.art.units import DUST, GOLD, SKIN, STEEL, TEAM_COLOURS, WOOD
from rabble.demos.skirmish.art.masonry import IRON, PLASTER, STRAW, TIMBER, Mason, box, lit
from rabble.demos.skirmish.art.measures import BLOW
from rabble.demos.skirmish.art.nature import nugget

Tool = Callable[[Mason, complex, complex], None]

# For each frame: the shoulders' twist, the lunge, where the tool points, and how long it looks from above.
_SWEEP = ((20, 0, 50, 1), (40, -0.03, 95, 1), (48, -0.05, 120, 1), (-22, 0.1, -8, 1), (-16, 0.08, -4, 1),
          (4, 0.03, 22, 1))  # fmt: skip
_OVERHEAD = ((8, 0, 0, 0.55), (16, -0.04, 0, -0.45), (20, -0.07, 0, -0.9), (-12, 0.13, -10, 1),
             (-10, 0.11, -10, 0.95), (0, 0.05, -5, 0.8))  # fmt: skip
_HULL = [1.25 + 0j, 1.04 + 0.25j, 0.7 + 0.47j, 0.2 + 0.57j, -0.4 + 0.57j, -0.88 + 0.46j, -1.14 + 0.16j]


def folk_images() -> dict[str, Image.Image]:
    images = {"oar": _oar()}
    for team, colour in TEAM_COLOURS.items():
        clips = {
            "idle": [_walker(colour, 0)],
            "walk": [_walker(colour, swing) for swing in (0, 1, 0, -1)],
            "gold": [_bearer(colour, twist, _sack) for twist in (-6, 6)],
            "wood": [_bearer(colour, twist, _logs) for twist in (-6, 6)],
            "chop": [_worker(colour, axe, *pose, trail=i == BLOW) for i, pose in enumerate(_SWEEP)],
            "dig": [_worker(colour, _pick, *pose) for pose in _OVERHEAD],
            "hammer": [_worker(colour, _mallet, *pose) for pose in _OVERHEAD],
        }
        for clip, frames in clips.items():
            images |= {f"{team}/peasant/{clip}/{i}": frame.image() for i, frame in enumerate(frames)}
        images[f"{team}/peasant/aim/0"] = images[f"{team}/peasant/chop/5"]
        for i, side in enumerate((1, -1)):
            images[f"{team}/peasant/corpse/{i}"] = _corpse(colour, side).image((DUST, 0.45), 0.02)
        images[f"{team}/boat/idle/0"] = images[f"{team}/boat/aim/0"] = _hull(colour).image()
        images[f"{team}/boat/sail"] = _sail(colour).image(outline=0.03)
    return images


def axe(m: Mason, end: complex, along: complex) -> None:
    blade = [0.03 + 0.05j, -0.09 + 0.05j, -0.1 - 0.08j, -0.17 - 0.22j, 0.11 - 0.22j, 0.04 - 0.08j]
    m.polygon([end + p * along for p in blade], lit(STEEL, 0.5))


def _pick(m: Mason, end: complex, along: complex) -> None:
    m.polygon(
        [end + p * along for p in mirrored([0.07 + 0j, 0.03 + 0.14j, -0.1 + 0.29j, -0.04 + 0.08j])], STEEL
    )


def _mallet(m: Mason, end: complex, along: complex) -> None:
    m.polygon([end + p * along for p in box(-0.11, -0.14, 0.06, 0.14)], lit(IRON, 0.6))


def _body(m: Mason, hands: tuple[complex, complex]) -> None:
    for side, hand in zip((-1, 1), hands, strict=True):
        m.stroke([0.27j * side, hand], 0.11, PLASTER)
        m.oval(hand, (0.06, 0.06), SKIN)
    m.dome(-0.09, (0.25, 0.41), lit(m.team, 0.25), shine=0.1)


def _hat(m: Mason, centre: complex = 0.04) -> None:
    m.oval(centre, (0.225, 0.225), lit(STRAW, 0.55))
    for angle in range(0, 360, 60):
        m.flat([centre, *arc(centre, 0.215, angle, angle + 30, 2)], lit(STRAW, 0.05))
    m.oval(centre, (0.04, 0.04), lit(STRAW, -0.45), outlined=False)


def _walker(colour: Colour, swing: int) -> Mason:
    m = Mason(colour)
    m.heading = 7 * swing
    _body(m, (0.18 + 0.16 * swing - 0.36j, 0.26 + 0.33j))
    m.stroke([0.36 + 0.33j, -0.42 + 0.3j], 0.06, WOOD)
    axe(m, -0.38 + 0.3j, -0.85)
    _hat(m)
    return m


def _worker(
    colour: Colour, tool: Tool, twist: float, lunge: float, angle: float, length: float, trail: bool = False
) -> Mason:
    m = Mason(colour)
    m.origin = lunge
    if trail:
        m.polygon([*arc(0, 0.9, 70, 8), *arc(0, 0.68, 8, 45)], WHITE, outlined=False, opacity=0.55)
    along = turn(angle)
    grip = 0.2 + 0.1 * length + 0.16j + 0.1j * along.imag
    end = grip + 0.52 * length * along
    m.heading = twist
    _body(m, (grip / turn(twist), (grip + 0.1 * length * along) / turn(twist)))
    m.heading = 0
    _hat(m)
    m.stroke([grip, end], 0.06, WOOD)
    tool(m, end, along if length > 0 else -along)
    return m


def _bearer(colour: Colour, twist: float, load: Callable[[Mason], None]) -> Mason:
    m = Mason(colour)
    m.heading = twist
    _body(m, (0.3 - 0.27j, 0.3 + 0.27j))
    load(m)
    _hat(m, 0)
    return m


def _sack(m: Mason) -> None:
    m.oval(0.4, (0.23, 0.27), lit(TIMBER, 0.2))
    for place in (0.38 - 0.11j, 0.38 + 0.12j, 0.49):
        nugget(m, place, 0.14)


def _logs(m: Mason) -> None:
    for x, shift in ((0.47, 0.04), (0.31, -0.04)):
        m.log(complex(x, shift - 0.44), complex(x, shift + 0.44), 0.16)


def _corpse(colour: Colour, side: int) -> Mason:
    m = Mason(colour)
    m.heading = 180 + 14 * side
    for hip, foot in ((0.08j, -0.46 + 0.2j), (-0.08j, -0.48 - 0.1j)):
        m.stroke([hip * side - 0.1, complex(foot.real, foot.imag * side)], 0.12, TIMBER)
    for hand in (0.32 + 0.38j, -0.02 - 0.36j):
        m.stroke([0.15, complex(hand.real, hand.imag * side)], 0.1, PLASTER)
    m.dome(0.04, (0.25, 0.18), colour, shine=0.1)
    m.dome(0.35, (0.12, 0.12), SKIN)
    _hat(m, complex(0.5, -0.3 * side))
    return m


def _hull(colour: Colour) -> Mason:
    m = Mason(colour)
    outline = mirrored(_HULL)
    m.polygon(outline, lit(TIMBER, 0.15))
    m.flat([complex(p.real * 0.93, p.imag * 0.9) for p in outline], lit(WOOD, 0.35))
    m.polygon([complex(p.real * 0.8, p.imag * 0.72) for p in outline], lit(WOOD, -0.25))
    for y, half in ((-0.26, 0.62), (-0.09, 0.92), (0.09, 0.92), (0.26, 0.62)):
        m.line(complex(-half, y), complex(half, y), 0.018, TIMBER)
    for x, half in ((-0.68, 0.33), (-0.3, 0.4), (0.08, 0.4), (0.46, 0.36)):
        m.line(complex(x, -half), complex(x, half), 0.13, lit(WOOD, 0.3))
        for side in (-1, 1):
            m.oval(complex(x + 0.1, (half + 0.16) * side), (0.13, 0.07), lit(colour, 0.3))
    m.stroke([-0.98, -1.22], 0.09, WOOD)
    m.stroke([1.05, 1.26], 0.1, WOOD)
    m.dome(1.26, (0.13, 0.08), GOLD)
    return m


def _sail(colour: Colour) -> Mason:
    m = Mason(colour)

    def belly(y: float) -> complex:
        return complex(0.72 + 0.46 * (1 - (y / 0.95) ** 2), y)

    edges = [0.85 * (i / 3.5 - 1) for i in range(8)]
    m.polygon([0.7 - 0.85j, *map(belly, edges), 0.7 + 0.85j], colour)
    for i in range(7):
        near, far = edges[i], edges[i + 1]
        cloth = mix(colour, WHITE, 0.9 * (i % 2))
        m.flat([complex(0.7, near), belly(near), belly(far), complex(0.7, far)], cloth)
        m.flat(box(0.7, near, 0.8, far), lit(cloth, -0.3))
    m.stroke([0.68 - 0.92j, 0.68 + 0.92j], 0.06, WOOD)
    m.dome(0.68, (0.08, 0.08), GOLD)
    return m


def _oar() -> Image.Image:
    """It turns about its picture's centre."""
    m = Mason()
    m.stroke([0, 0.5], 0.04, WOOD)
    m.oval(0.52, (0.15, 0.055), lit(WOOD, 0.3))
    return m.image(outline=0.02)
