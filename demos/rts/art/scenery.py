"""Tiles of whatever stands on the ground: cliffs, trees and small things. The sun is at the top left.

A tile lies between the centres of four cells, so that an edge runs through its middle and can be ragged.
"""

import functools

import numpy as np
from PIL import Image

from rabble.demos.rts.art.brush import INK, WHITE, Brush, Colour, mix, turn
from rabble.demos.rts.art.fields import (
    Field,
    Glaze,
    Indices,
    Pixels,
    corner_depths,
    facets,
    noise,
    ramp,
    split,
)
from rabble.demos.rts.art.ground import GRASS

ROCK: Colour = (160, 150, 134)
LEAF: Colour = (48, 104, 54)
SHADE: Colour = (12, 22, 28)

PERIOD = 4  # tiles before the rock and the trees repeat
TILE = 32

_FOLIAGE: list[Colour] = [LEAF, (54, 110, 50), (44, 102, 58), (58, 110, 50)]
_PETALS: list[Colour] = [(246, 244, 226), (248, 216, 96), (214, 186, 232)]


@functools.cache
def _rock_textures() -> tuple[Field, Field, Field]:
    """By phase: the light on a flat top, the light on a cliff's face, and how far the edge juts."""
    rng = np.random.default_rng(2)
    side = TILE * PERIOD
    shape = (side, side)
    crag, gap, slope = facets(side, 9, rng)
    jut, tone = rng.uniform(-1, 1, (2, 81)).astype(np.float32)
    slab, crack, tilt = facets(side, 5, rng)
    grain = 0.03 * noise(shape, 2, rng) + 0.03 * noise(shape, 7, rng)
    cracks = ramp(crack, 1.2, 0) * ramp(noise(shape, 18, rng), -0.4, 0.6)
    top = 1 + 0.04 * tone[slab] - 0.11 * tilt - 0.3 * cracks + grain
    face = (0.1 * tone[crag] - 0.26 * slope + grain - 0.25 * ramp(gap, 1.3, 0)).astype(np.float32)
    ragged = (0.06 * jut[crag] + 0.012 * np.minimum(gap, 4) + 0.06 * noise(shape, 20, rng)).astype(np.float32)
    return split(top.astype(np.float32), TILE), split(face, TILE), split(ragged, TILE)


def rock_tiles(cases: Indices, phases: Indices, on_rock: Indices) -> Pixels:
    """A step of cliff round the corners in `cases`, rising from the ground or from a lower step."""
    flat, face, rough = (texture[phases] for texture in _rock_textures())
    depths = corner_depths(TILE)
    down, right = (np.asarray(np.gradient(depths * TILE, axis=axis)) for axis in (1, 2))
    foot = depths[cases] + rough
    # The top sits a little up the screen from the foot, which shows more of the cliffs that face us.
    brow = corner_depths(TILE, (-0.02, -0.13))[cases] + rough
    cast = corner_depths(TILE, (0.17, 0.17))[cases] + rough
    sunny = (0.6 * right + 0.8 * down)[cases]

    light = (0.76 + 0.2 * sunny + face) * (0.4 + 0.6 * ramp(foot, -0.1, 0.02))
    rim = ramp(brow, 0.3, 0.2) * (0.13 + 0.05 * sunny)
    light += (flat + rim - light) * ramp(np.minimum(brow, foot + 0.04), 0.16, 0.2)

    glaze = Glaze(foot.shape)
    glaze.coat(ROCK, on_rock.astype(np.float32)[:, None, None], flat)
    glaze.coat(SHADE, 0.46 * ramp(cast, -0.24, -0.1))
    glaze.coat(ROCK, ramp(foot, -0.13, -0.1), light)
    return glaze.pixels()


def summit_tiles() -> list[Pixels]:
    """By phase: flat rock with boulders or a shrub on it."""
    rng = np.random.default_rng(9)
    phases = np.arange(PERIOD * PERIOD)
    tiles = []
    for phase, rock in enumerate(rock_tiles(np.zeros_like(phases), phases, np.ones_like(phases))):
        brush = Brush()
        is_shrub = phase % 3 == 0
        for size in (0.24, 0.16, 0.12):
            centre = complex(*rng.uniform(size - 0.42, 0.36 - size, 2))
            _lump(brush, centre * (0.7 if is_shrub else 1), size, _FOLIAGE[1] if is_shrub else ROCK, rng)
        tiles.append(np.asarray(Image.alpha_composite(Image.fromarray(rock), _as_tile(brush))))
    return tiles


def _lump(brush: Brush, centre: complex, size: float, colour: Colour, rng: np.random.Generator) -> None:
    start = rng.uniform(0, 60)
    edge = [size * rng.uniform(0.8, 1.1) * turn(start + 60 * i) for i in range(6)]
    brush.polygon([centre + 0.04 + 0.05j + p for p in edge], SHADE, outlined=False, opacity=0.35)
    brush.polygon([centre + p for p in edge], mix(colour, INK, 0.28))
    top = [centre - size * (0.14 + 0.2j) + p * 0.7 for p in edge]
    brush.polygon(top, mix(colour, WHITE, 0.12), outlined=False)


def _as_tile(brush: Brush) -> Image.Image:
    image = brush.image(outline=0.008, pixels_per_cell=TILE)
    left, top = (image.width - TILE) // 2, (image.height - TILE) // 2
    return image.crop((left, top, left + TILE, top + TILE))


class Forest:
    """One tree to a cell. None reaches past the four tiles that meet at its cell's centre."""

    def __init__(self) -> None:
        rng = np.random.default_rng(3)
        crowns = [crown(rng, colour) for colour in _FOLIAGE]
        self._trees = []
        for index in range(PERIOD * PERIOD):
            row, column = divmod(index, PERIOD)
            size = round(rng.uniform(1.35, 1.72) * TILE)
            slack = TILE - size // 2 - 1
            stagger = np.array([row % 2, column % 2]) - 0.5
            x, y = np.rint(slack * np.clip(1.1 * stagger + rng.uniform(-0.6, 0.6, 2), -1, 0.7)).astype(int)
            leaves = crowns[(2 * row + column + rng.integers(2)) % len(crowns)]
            tree = Image.new("RGBA", (2 * TILE, 2 * TILE))
            corner = (TILE + x - size // 2, TILE + y - size // 2)
            tree.paste(leaves.resize((size, size), Image.Resampling.BICUBIC), corner)
            self._trees.append(tree)
        y, x = (np.indices((2 * TILE, 2 * TILE)) + 0.5) / TILE - 1
        shadow = Glaze(x.shape)
        shadow.coat(SHADE, 0.55 * ramp(np.hypot(x - 0.16, y - 0.16), 0.85, 0.62))
        self._shadow = Image.fromarray(shadow.pixels())

    def plant(self, tile: Pixels, case: int, phase: int) -> Pixels:
        """`tile`, with a quarter of a tree in each corner of `case`."""
        image = Image.fromarray(tile)
        row, column = divmod(phase, PERIOD)
        corners = [divmod(bit, 2) for bit in range(4) if case >> bit & 1]
        for is_crown in (False, True):
            for down, right in corners:
                tree = self._trees[(row + down) % PERIOD * PERIOD + (column + right) % PERIOD]
                x, y = TILE * (1 - right), TILE * (1 - down)
                quarter = (tree if is_crown else self._shadow).crop((x, y, x + TILE, y + TILE))
                image = Image.alpha_composite(image, quarter)
        return np.asarray(image)


def crown(rng: np.random.Generator, colour: Colour, pixels_per_cell: int = TILE) -> Image.Image:
    brush = Brush()
    sun = -0.6 - 0.8j
    deep, sunlit = mix(colour, SHADE, 0.5), mix(colour, (190, 220, 100), 0.42)
    for count, reach, size, height in ((9, 0.56, 0.26, 0), (6, 0.33, 0.26, 0.3), (2, 0.12, 0.24, 0.55)):
        for i in range(count):
            centre = reach * rng.uniform(0.85, 1.05) * turn((i + rng.uniform(0, 0.5)) * 360 / count)
            centre += 0.14 * height * sun
            radius = size * rng.uniform(0.85, 1.1)
            lit = float(np.clip(0.32 + 0.55 * height + 0.55 * (centre * sun.conjugate()).real, 0, 1))
            brush.oval(centre, (radius, radius), mix(deep, colour, lit), outlined=height == 0)
            brush.oval(centre + 0.05 * sun, (radius - 0.04,) * 2, mix(deep, sunlit, lit), outlined=False)
            for dx, dy in rng.uniform(-0.11, 0.11, (3, 2)):
                leaf = mix(colour, sunlit, lit + 0.35)
                brush.oval(centre + complex(dx, dy) + 0.08 * sun, (0.06, 0.04), leaf, 900 * dx, False)
    return brush.image(outline=0.025, pixels_per_cell=pixels_per_cell)


def decorations() -> list[list[Pixels]]:
    """Tiles of tufts, of flowers, of stones and of reeds, each too small to look like an obstacle."""
    rng = np.random.default_rng(4)

    def spots(count: int) -> list[complex]:
        return [complex(x, y) for x, y in sorted(rng.uniform(-0.28, 0.28, (count, 2)), key=lambda p: p[1])]

    tufts, flowers, stones, reeds = [], [], [], []
    for variant in range(6):
        brush = Brush(0.1j)
        for root in spots(1 + variant % 3):
            brush.oval(root + 0.04, (0.15, 0.05), SHADE, outlined=False, opacity=0.2)
            for blade, angle in enumerate((-50, 48, -26, 24, -3)):
                tip = root + rng.uniform(0.18, 0.28) * turn(angle - 90)
                colour = mix(GRASS, (190, 210, 110) if blade % 2 else (36, 84, 40), 0.7)
                brush.polygon([root - 0.045, tip, root + 0.045], colour, outlined=False)
        tufts.append(brush)

        brush = Brush()
        for centre in spots(3 + variant // 2):
            brush.oval(centre + 0.03 + 0.05j, (0.08, 0.05), mix(GRASS, INK, 0.3), outlined=False)
            brush.oval(centre, (0.056, 0.056), _PETALS[variant % 3], outlined=False)
        flowers.append(brush)

        brush = Brush()
        for centre in spots(1 + variant % 3):
            _lump(brush, centre, rng.uniform(0.06, 0.14), ROCK, rng)
        stones.append(brush)

        brush = Brush(0.25j)
        for i, root in enumerate(spots(6 + variant // 2)):
            root = complex(root.real, 0.6 * root.imag)
            tip = root + rng.uniform(0.32, 0.48) * turn(60 * root.real - 90)
            brush.polygon([root - 0.04, tip, root + 0.04], mix(LEAF, (176, 196, 96), rng.random()), False)
            if i % 2:
                brush.oval(tip, (0.03, 0.07), (92, 56, 32), outlined=False)
        reeds.append(brush)
    return [[np.asarray(_as_tile(brush)) for brush in kind] for kind in (tufts, flowers, stones, reeds)]
