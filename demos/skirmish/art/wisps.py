"""What has no outline: smoke, fire, scorch marks, glints and foam."""

import math

import numpy as np
from PIL import Image, ImageFilter

from rabble.demos.rts.art.brush import PIXELS_PER_CELL, WHITE, Brush, arc, mirrored, turn
from rabble.demos.rts.art.fields import Glaze, noise, ramp
from rabble.demos.skirmish.art.masonry import GLOOM, TIMBER, lit
from rabble.demos.skirmish.art.measures import FLAMES


def wisp_images() -> dict[str, Image.Image]:
    images = {"smoke": _smoke(), "scorch": _scorch(), "glint": _glint(), "wake": _wake(), "wave": _wave()}
    return images | {f"flame/{i}": _flame(math.tau * i / FLAMES) for i in range(FLAMES)}


def _smoke() -> Image.Image:
    """White, to be tinted, and a cell across."""
    y, x = (np.indices((PIXELS_PER_CELL,) * 2) + 0.5) / PIXELS_PER_CELL * 2 - 1
    billows = noise(x.shape, 11, np.random.default_rng(1))
    glaze = Glaze(x.shape)
    glaze.coat(WHITE, ramp(np.hypot(x, y) + 0.16 * billows, 0.84, 0.4), 0.88 - 0.1 * billows - 0.1 * y)
    return Image.fromarray(glaze.pixels())


def _scorch() -> Image.Image:
    """A hole burnt in a roof."""
    brush = Brush()
    rim = [turn(30 * i) * (1 - 0.2 * (i * 5 % 3)) for i in range(12)]
    for size, opacity in ((0.5, 0.25), (0.42, 0.55), (0.3, 1)):
        brush.polygon([p * size for p in rim], GLOOM, outlined=False, opacity=opacity)
    for x in (-0.09, 0.08):
        brush.stroke([complex(x, -0.2), complex(x, 0.18 + x)], 0.05, lit(TIMBER, 0.1), outlined=False)
    return brush.image()


def _flame(phase: float) -> Image.Image:
    """Its foot is at the centre."""
    brush = Brush()
    for size, colour in ((1, (226, 68, 24)), (0.76, (255, 150, 36)), (0.46, (255, 232, 130))):
        for x, height, lag in ((-0.15, 0.52, 2), (0.16, 0.6, 4), (0, 0.88, 0)):
            tall = height * (1 + 0.16 * math.sin(phase + lag))
            ups = [i / 6 for i in range(7)]
            spine = [complex(x + 0.08 * up * math.sin(5 * up - phase + lag), 0.1 - tall * up) for up in ups]
            halves = [0.19 * math.sin(math.pi * (0.2 + 0.8 * up) ** 0.8) for up in ups]
            left, right = ([p + s * half for p, half in zip(spine, halves, strict=True)] for s in (-1, 1))
            brush.polygon([p * size for p in (*left, *reversed(right))], colour, outlined=False)
    return brush.image()


def _glint() -> Image.Image:
    brush = Brush()
    brush.polygon([turn(45 * i) * (0.1 if i % 2 else 0.5) for i in range(8)], WHITE, outlined=False)
    return brush.image()


def _wake() -> Image.Image:
    """Of a boat at the centre that sails along +x."""
    brush = Brush()
    for step in range(14):
        fading = 1 - step / 14
        x = 1.38 - 0.34 * step
        y, next_y = (0.62 * (0.34 * at) ** 0.55 for at in (step, step + 1))
        if x < -0.8:
            churn = mirrored([complex(x + 0.02, 0.2 + 0.015 * step), complex(x - 0.36, 0.22 + 0.015 * step)])
            brush.polygon(churn, WHITE, outlined=False, opacity=fading)
        for side in (-1, 1):
            crest = [complex(x, y * side), complex(x - 0.4, (next_y + 0.05) * side)]
            brush.stroke(crest, 0.2 - 0.06 * (step % 2), WHITE, outlined=False, opacity=fading**0.6)
    return brush.image().convert("RGBa").filter(ImageFilter.BoxBlur(1)).convert("RGBA")


def _wave() -> Image.Image:
    brush = Brush()
    for x in (-0.21, 0.21):
        brush.stroke(arc(complex(x, -0.25), 0.3, 45, 135, 6), 0.045, WHITE, outlined=False)
    return brush.image()
