"""Pickups, shots, doors, stains, and the HUD's signs."""

import math

import numpy as np
from PIL import Image

from rabble.demos.rts.art.brush import INK, WHITE, Brush, Colour, arc, mirrored, turn
from rabble.demos.topdown.art.props import box
from rabble.demos.topdown.art.textures import Field, noise

PIXELS = 64  # to a cell
STAINS = 4
SHOT_GLOWS = {
    "fireball": (3.0, 0xFF701870),
    "plasma": (2.2, 0x50FF9060),
    "beam": (2.2, 0xE060FF60),
    "rocket": (2.4, 0xFF904060),
    "slug": (1.2, 0xFF503060),
}


def things() -> dict[str, Image.Image]:
    brushes = _pickups() | _signs() | _doors()
    pictures = {name: brush.image(outline=0.03, pixels_per_cell=PIXELS) for name, brush in brushes.items()}
    return pictures | _shots() | _washes()


def _pickups() -> dict[str, Brush]:
    medkit, ammo, keycard = Brush(heading=-8), Brush(heading=10), Brush(heading=-15)
    medkit.polygon(box(0, 0.6, 0.48, 0.06), (232, 234, 230))
    for size in ((0.32, 0.11), (0.11, 0.32)):
        medkit.polygon(box(0, *size), (36, 168, 84), outlined=False)
    ammo.polygon(box(0, 0.62, 0.46, 0.04), (84, 98, 56))
    for x in (-0.18, -0.06, 0.06, 0.18):
        ammo.polygon(
            [x - 0.04 + 0.15j, x - 0.04 - 0.07j, x - 0.17j, x + 0.04 - 0.07j, x + 0.04 + 0.15j],
            (240, 196, 84),
        )
    keycard.polygon(box(0, 0.6, 0.4, 0.05), (250, 204, 70))
    keycard.polygon(box(-0.09j, 0.6, 0.08), INK, outlined=False)
    keycard.polygon(box(-0.15 + 0.08j, 0.14, 0.11), WHITE, outlined=False)
    keycard.stroke([0.08j, 0.2 + 0.08j], 0.035, (150, 110, 30), outlined=False)
    return {"medkit": medkit, "ammo": ammo, "keycard": keycard}


def _signs() -> dict[str, Brush]:
    signs = {name: Brush() for name in ("heart", "arrow", "sights", "exit", "checkpoint")}
    lobes = [*arc(-0.13 - 0.1j, 0.15, 140, 330), *arc(0.13 - 0.1j, 0.15, 210, 400)]
    signs["heart"].polygon([*lobes, 0.27j], WHITE)
    signs["arrow"].polygon(mirrored([0.34 + 0j, -0.22 + 0.28j, -0.08 + 0j]), WHITE)
    for quarter in range(4):
        way = turn(90 * quarter)
        signs["sights"].stroke([0.12 * way, 0.27 * way], 0.035, WHITE)
        signs["checkpoint"].stroke(arc(0, 0.7, 90 * quarter + 15, 90 * quarter + 75), 0.07, WHITE, False)
    signs["checkpoint"].polygon([0.3, 0.3j, -0.3, -0.3j], WHITE, outlined=False)
    door = signs["exit"]
    door.stroke(
        [0.1 - 0.3j, 0.1 - 0.6j, -0.55 - 0.6j, -0.55 + 0.6j, 0.1 + 0.6j, 0.1 + 0.3j], 0.1, WHITE, False
    )
    door.polygon(mirrored([0.72 + 0j, 0.36 + 0.3j, 0.36 + 0.09j, -0.25 + 0.09j]), WHITE, outlined=False)
    return signs


def _doors() -> dict[str, Brush]:
    """A leaf meets its twin at its right."""
    door, light, sill, barrier = Brush(), Brush(), Brush(), Brush()
    for brush in (door, light):
        brush.polygon(box(0, 0.5, 0.8), INK, outlined=False, opacity=1 if brush is door else 0)
    door.polygon(box(-0.005, 0.46, 0.72), (126, 134, 146), outlined=False)
    door.polygon(box(-0.04, 0.3, 0.52), (88, 96, 108), outlined=False)
    light.polygon(box(0.17, 0.07, 0.6), WHITE, outlined=False)
    sill.polygon(box(0, 1, 0.7), (44, 46, 52), outlined=False)
    for y in (-0.2j, 0.2j):
        sill.polygon(box(y, 1, 0.05), (96, 100, 108), outlined=False)
    barrier.polygon(box(0, 1, 1), (255, 60, 40), outlined=False, opacity=0.3)
    for at in (-0.33, 0, 0.33):
        barrier.polygon(box(at, 0.05, 1), (255, 170, 140), outlined=False)
        barrier.polygon(box(at * 1j, 1, 0.05), (255, 170, 140), outlined=False)
    return {"door": door, "door/light": light, "sill": sill, "barrier": barrier}


def _plane(width: float, height: float) -> tuple[Field, Field]:
    """x and y, each from -1 to 1."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, round(side * PIXELS)) for side in (height, width)), indexing="ij")
    return x, y


def _wash(opacity: Field, colour: Colour = WHITE) -> Image.Image:
    return Image.fromarray(
        np.dstack([np.full((*opacity.shape, 3), colour), 255 * opacity.clip(0, 1)]).astype(np.uint8)
    )


def _hot(heat: Field, colour: Colour) -> Image.Image:
    """White where it is hottest."""
    core = ((heat - 0.55) / 0.35).clip(0, 1)[..., None]
    pixels = np.dstack([np.array(colour) * (1 - core) + 255 * core, 255 * (heat * 2.2).clip(0, 1)])
    return Image.fromarray(pixels.astype(np.uint8))


def _streak(length: float, width: float, colour: Colour) -> Image.Image:
    x, y = _plane(length, width)
    nose = 1 - width / length
    tail = ((x + 1) / (nose + 1)).clip(0, 1)
    return _hot(
        (1 - np.hypot(y / (0.3 + 0.7 * tail), (x - nose).clip(0) / (1 - nose))).clip(0) * tail, colour
    )


def _shots() -> dict[str, Image.Image]:
    x, y = _plane(1.1, 1.1)
    spikes = 0.3 + 0.7 * np.exp(-((np.arctan2(y, x) / 0.35) ** 2)) + 0.1 * np.cos(7 * np.arctan2(y, x))
    rocket = Brush()
    rocket.polygon(mirrored([-0.2 + 0.08j, -0.6 + 0j]), (255, 180, 60), outlined=False)
    rocket.polygon(mirrored([0.32 + 0j, 0.16 + 0.09j, -0.12 + 0.09j, -0.24 + 0.17j]), (150, 146, 140))
    return {
        "tracer": _streak(1.2, 0.16, (255, 208, 96)),
        "slug": _streak(0.8, 0.26, (255, 84, 48)),
        "fireball": _streak(1.1, 0.7, (255, 112, 20)),
        "plasma": _streak(0.8, 0.45, (70, 240, 130)),
        "beam": _streak(2.2, 0.24, (220, 90, 255)),
        "rocket": rocket.image(outline=0.025, pixels_per_cell=PIXELS),
        "muzzle": _hot((1.15 - 1.15 * np.hypot(x, y) / spikes).clip(0), (255, 176, 56)),
    }


def _washes() -> dict[str, Image.Image]:
    x, y = _plane(1, 1)
    out = np.hypot(x, y)
    washes = {
        "shadow": _wash(0.5 * ((1 - out) * 2).clip(0, 1) ** 1.5, (0, 0, 0)),
        "light": _wash((1 - out).clip(0) ** 1.8),
        "vignette": _wash(((out - 0.4) / 0.95).clip(0, 1) ** 1.5),
        "fade": _wash(((1 - x) / 1.2).clip(0, 1) ** 1.5),
    }
    x, y = _plane(1.5, 1.5)
    for number in range(STAINS):
        ragged = 0.1 * noise(number, 7, len(x)) + 0.1 * noise(number + 9, 2.5, len(x)) * np.hypot(x, y) * 2
        washes[f"stain/{number}"] = _wash((0.5 - np.hypot(x, y) + ragged) * 14 * (np.hypot(x, y) < 0.98))
        cracks = np.exp(-((noise(number + 20, 6, len(x)) * 5) ** 2))
        washes[f"lava/{number}"] = _wash(cracks * (2.5 - 2.6 * np.hypot(x, y)).clip(0, 1))
    x, y = _plane(2.8, 2.8)
    sweep = np.arctan2(y, x) / math.radians(65)
    edge = 0.95 - np.hypot(x, y)
    washes["slash"] = _wash((edge > 0) * (1 - edge / 0.3).clip(0) ** 2 * (1 - sweep**2).clip(0))
    return washes
