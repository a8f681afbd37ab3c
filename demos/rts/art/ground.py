"""Tiles of grass, and of the bare earth that is worn through it."""

import numpy as np
from PIL import Image, ImageDraw

from rabble.demos.rts.art.brush import INK, Colour, mix
from rabble.demos.rts.art.fields import Field, Indices, Pixels, corner_depths, noise, ramp, split

GRASS: Colour = (104, 142, 68)
EARTH: Colour = (166, 140, 98)

TILE_CELLS = 2
PERIOD = 4  # tiles before the texture repeats
_TILE = 32 * TILE_CELLS
_SHAPE = (_TILE * PERIOD, _TILE * PERIOD)


def ground_tiles(cases: Indices, phases: Indices) -> Pixels:
    """One tile for each pair: which corners are earth, and which part of the texture it shows."""
    rng = np.random.default_rng(1)
    grass, blades = _grass(rng)
    earth = _earth(rng)
    fray = 0.17 * noise(_SHAPE, 30, rng) + 0.12 * noise(_SHAPE, 10, rng) + 0.07 * noise(_SHAPE, 3, rng)
    depth = corner_depths(_TILE)[cases] + split(fray - 0.12 * blades, _TILE)[phases]
    bare = 0.4 * ramp(depth, -0.32, 0) + 0.6 * ramp(depth, -0.03, 0.12)
    tiles = np.empty((len(cases), _TILE, _TILE, 3), dtype=np.uint8)
    for channel in range(3):
        green, brown = (split(texture[..., channel], _TILE)[phases] for texture in (grass, earth))
        tiles[..., channel] = green + (brown - green) * bare
    return tiles


def _grass(rng: np.random.Generator) -> tuple[Field, Field]:
    """Its colours, and where its lit blades are."""
    side = _SHAPE[0]
    strokes = np.zeros(_SHAPE, dtype=np.float32)
    x, y = rng.integers(0, side, (2, 1500))
    lean, strength = rng.uniform(-0.6, 0.6, len(x)), rng.uniform(0.3, 1, len(x))
    for step in range(5):
        rows, columns = (y - step) % side, np.rint(x + lean * step).astype(np.intp)
        strokes[rows, (columns + 1) % side] = -strength * (1 - step / 6)
        strokes[rows, columns % side] = strength * (0.2 + step / 5)
    strokes = 0.7 * strokes + 0.3 * np.roll(strokes, 1, axis=1)
    light = 0.024 * noise(_SHAPE, 6, rng) + 0.035 * noise(_SHAPE, 2.5, rng)  # coarser would show the repeat
    shade = (light + 0.17 * strokes)[..., None] * np.array([1.25, 1, 0.85], np.float32)
    return np.array(GRASS, np.float32) * (1 + shade), np.maximum(strokes, 0)


def _earth(rng: np.random.Generator) -> Field:
    light = 0.025 * noise(_SHAPE, 26, rng) + 0.03 * noise(_SHAPE, 7, rng) + 0.035 * noise(_SHAPE, 2, rng)
    image = Image.fromarray((np.array(EARTH, np.float32) * (1 + light[..., None])).astype(np.uint8))
    draw = ImageDraw.Draw(image)
    for x, y, size in rng.uniform((0, 0, 0.5), (_SHAPE[0] - 6, _SHAPE[0] - 6, 1.9), (130, 3)):
        draw.ellipse((x + 1, y + 1, x + 1 + size**2, y + 1 + size * 1.4), mix(EARTH, INK, 0.2))
        draw.ellipse((x, y, x + size**2, y + size * 1.4), mix(EARTH, (214, 204, 184), 0.5))
    return np.asarray(image, dtype=np.float32)
