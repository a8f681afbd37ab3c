"""Dresses any grid as a landscape, in three layers of tiles: ground, scenery and light."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from rabble.demos.rts.art import ground, scenery
from rabble.demos.rts.art.brush import Colour
from rabble.demos.rts.art.fields import (
    Field,
    Glaze,
    Indices,
    Mask,
    Pixels,
    blur,
    corner_cases,
    noise,
    phases,
    ramp,
    shrink,
)
from rabble.engine import Grid
from rabble.engine.graphics import Atlas, TileLayer

BACKDROP: Colour = (20, 22, 28)
"""What the scenery round the map fades to: the colour of an empty frame."""

_BORDER = 8  # cells of scenery beyond each edge of the grid
_STEPS = 4  # of cliff, from the ground to a summit
_LIGHT_SIDE = 512  # the most pixels across the light layer


@dataclass(frozen=True)
class Landscape:
    """What each cell of a grid, and of the border round it, looks like."""

    trees: Mask
    steps: Indices  # of rock; neighbours differ by one at most
    earth: Mask
    mud: Field
    dryness: Field


def survey(grid: Grid) -> Landscape:
    """Walls become crags down the middle of the map, and mostly woods elsewhere."""
    rng = np.random.default_rng(5)
    border = ((_BORDER, _BORDER + grid.height % 2), (_BORDER, _BORDER + grid.width % 2))
    walls = np.pad(grid.walls, border, constant_values=True)
    costs = np.pad(np.where(grid.walls, 1, grid.costs), border, constant_values=1)
    shape = walls.shape
    patches, specks = noise(shape, 9, rng), noise(shape, 3.5, rng)

    from_middle = np.abs(np.arange(shape[1]) + 0.5 - shape[1] / 2)
    bulk = blur(walls, 6)
    stony = (from_middle < 12 + 3 * patches) | (noise(shape, 34, rng) + 0.15 * specks > 0.5)
    tier = walls & (stony | (bulk < 0.3))
    steps = tier.astype(np.intp)
    peaks = 0.7 * noise(shape, 17, rng) + 0.45 * patches + 0.25 * specks
    massif = blur(walls, 12) ** 8
    for step in range(1, _STEPS):
        tier = (
            shrink(tier)
            & (specks + 0.6 * patches > 0.22 * step - 1.05)
            & (peaks > massif * (0.3 * step + 0.4) - 1)
        )
        steps += tier

    wear = 0.9 * blur(steps > 0, 4) + blur(_tracks(grid.walls, shape, rng), 1)
    wear += 0.3 * specks + 0.5 * np.maximum(0, patches + noise(shape, 23, rng) - 0.7)
    earth = (wear > 0.5) | (costs != 1)
    dryness = 0.65 * noise(shape, 27, rng) + 0.35 * noise(shape, 11, rng) + 0.2 * noise(shape, 4, rng)
    return Landscape(walls & (steps == 0), steps, earth, ramp(costs.astype(np.float32), 1, 3), dryness)


def _tracks(walls: Mask, shape: tuple[int, ...], rng: np.random.Generator) -> Mask:
    """Paths that wander away on both sides of each narrow gap down the middle of the map."""
    height, width = walls.shape
    changes = np.flatnonzero(np.diff(np.pad(walls[:, width // 2], 1, constant_values=True)))
    image = Image.new("1", (shape[1], shape[0]))
    draw = ImageDraw.Draw(image)
    for top, bottom in changes.reshape(-1, 2):
        if not 3 <= bottom - top <= 16:
            continue
        gap = (top + bottom) / 2
        for side in (-1, 1):
            out = np.arange(0, min(width / 2 - 8, rng.uniform(42, 64)), 2)
            bend = ramp(out, 8, 56)
            y = gap + np.clip(height / 2 - gap, -20, 20) * bend * bend * (3 - 2 * bend)
            y += 2.2 * ramp(out, 6, 16) * np.sin(out / rng.uniform(5, 8) + rng.uniform(0, math.tau))
            points = np.column_stack([width / 2 + side * out, y]) + _BORDER - 0.5
            draw.line(points.ravel().tolist(), 1, 3)
    return np.asarray(image)


def paint_terrain(atlas: Atlas, grid: Grid) -> list[TileLayer]:
    """Add the tiles that `grid` needs to the atlas, and return its layers, lowest first."""
    land = grid.derived(survey)

    def layer(name: str, images: list[Pixels], tiles: Indices, inset: float, size: float) -> TileLayer:
        names = [f"terrain/{name}/{i}" for i in range(len(images))]
        for tile_name, image in zip(names, images, strict=True):
            atlas.add(tile_name, image, len(image) / size)
        return TileLayer(names, tiles, (inset - _BORDER, inset - _BORDER), size)

    return [
        layer("ground", *_ground(land), 0, ground.TILE_CELLS),
        layer("scenery", *_scenery(land), 0.5, 1),
        layer("light", *_light(land)),
    ]


def paint_minimap(grid: Grid, longest_side: int) -> Image.Image:
    land = grid.derived(survey)
    inside = np.s_[_BORDER : _BORDER + grid.height, _BORDER : _BORDER + grid.width]
    palette = np.float32([ground.GRASS, ground.EARTH, scenery.LEAF, scenery.ROCK])
    palette *= np.float32([[0.8], [0.72], [0.55], [0.5]])
    material = np.select([land.steps > 0, land.trees, land.earth], [3, 2, 1])[inside]
    light = 1 + 0.07 * land.dryness + 0.12 * land.steps - 0.3 * land.mud
    image = Image.fromarray((palette[material] * light[inside][..., None]).astype(np.uint8))
    scale = longest_side / max(grid.width, grid.height)
    size = max(1, round(grid.width * scale)), max(1, round(grid.height * scale))
    return image.resize(size, Image.Resampling.HAMMING)


def _distinct(keys: Indices) -> tuple[Indices, Indices]:
    """The different keys, and the place of each of `keys` among them."""
    used = np.bincount(keys.ravel()) > 0
    return np.flatnonzero(used), (np.cumsum(used) - 1)[keys]


def _ground(land: Landscape) -> tuple[list[Pixels], Indices]:
    cells = np.pad(land.earth, 1, mode="edge").astype(np.uint8)
    cases = corner_cases(cells[::2, ::2] + cells[1::2, ::2] + cells[::2, 1::2] + cells[1::2, 1::2] >= 2)
    keys, tiles = _distinct(cases + 16 * phases(cases.shape, ground.PERIOD))
    return list(ground.ground_tiles(keys % 16, keys // 16)), tiles


def _scenery(land: Landscape) -> tuple[list[Pixels], Indices]:
    steps = land.steps
    corners = [steps[:-1, :-1], steps[:-1, 1:], steps[1:, :-1], steps[1:, 1:]]
    lowest = np.minimum.reduce(corners)
    cliffs = sum((corner > lowest) << bit for bit, corner in enumerate(corners))
    woods = corner_cases(land.trees)
    layout = (2, 16, 16, scenery.PERIOD**2)
    phase = phases(woods.shape, scenery.PERIOD)
    keys, tiles = _distinct(np.asarray(np.ravel_multi_index((lowest > 0, cliffs, woods, phase), layout)))
    on_rock, cliff_cases, tree_cases, tile_phases = np.unravel_index(keys, layout)
    images = np.zeros((len(keys), scenery.TILE, scenery.TILE, 4), dtype=np.uint8)
    rocky = (on_rock > 0) | (cliff_cases > 0)
    images[rocky] = scenery.rock_tiles(cliff_cases[rocky], tile_phases[rocky], on_rock[rocky])
    forest = scenery.Forest()
    for i in np.flatnonzero(tree_cases):
        images[i] = forest.plant(images[i], int(tree_cases[i]), int(tile_phases[i]))

    clear = (lowest == 0) & (cliffs == 0) & (woods == 0)
    tiles[clear] = -1
    rng = np.random.default_rng(6)
    grassy = blur(land.earth, 1)[:-1, :-1] < 0.1
    chances = (
        grassy * (0.03 + 0.14 * ramp(-land.dryness[:-1, :-1], 0, 0.6) + 0.5 * blur(woods > 0, 2)),
        grassy * (0.003 + 0.3 * ramp(noise(clear.shape, 6, rng), 0.6, 1)),
        0.005 + 0.02 * ~grassy + 0.5 * blur(cliffs > 0, 2),
    )
    listed = list(images)
    for variants, chance in zip(scenery.decorations(), chances, strict=True):
        chosen = clear & (rng.random(clear.shape, dtype=np.float32) < chance)
        tiles[chosen] = len(listed) + rng.integers(len(variants), size=chosen.sum())
        listed += variants
    return listed, tiles


def _light(land: Landscape) -> tuple[list[Pixels], Indices, float, float]:
    """One soft, translucent picture over the whole map, which hides the tiles' repeats and gives it relief."""
    rng = np.random.default_rng(7)
    shape = land.trees.shape
    rock, trees = blur(land.steps > 0, 1), blur(land.trees, 1)
    grass = (1 - rock) * (1 - trees) * (1 - 0.6 * blur(land.earth, 1))
    hills = blur(2.2 * noise(shape, 19, rng) + 0.5 * noise(shape, 7, rng), 1)
    height = hills + blur(0.75 * land.steps + land.trees * (1.2 + 0.7 * noise(shape, 3, rng)), 1)
    padded = np.pad(height, 1, mode="edge")
    sunny = 0.5 * height + 0.5 * padded[2:, 2:] - 0.7 * padded[:-2, :-2] - 0.3 * height
    autumn = noise(shape, 6, rng) + 0.6 * noise(shape, 2, rng)
    low = 1 - np.maximum(rock, trees)

    glaze = Glaze(shape)
    glaze.coat((186, 180, 84), 0.34 * grass * ramp(land.dryness, 0, 0.9))
    glaze.coat((36, 96, 56), 0.34 * grass * ramp(land.dryness, 0, -0.9))
    glaze.coat((58, 46, 32), 0.5 * land.mud)
    glaze.coat((170, 160, 40), 0.24 * trees**2 * ramp(autumn, 0.1, 1.1))
    glaze.coat((8, 44, 44), 0.34 * trees**2 * ramp(autumn, 0, -1))
    glaze.coat((84, 116, 52), 0.4 * rock**2 * ramp(autumn - 0.12 * land.steps.astype(np.float32), -0.1, 0.9))
    glaze.coat((255, 246, 224), 0.06 * rock * blur(np.maximum(land.steps - 1, 0), 1))
    glaze.coat((255, 240, 190), 0.13 * ramp(sunny, 0, 1.2))
    glaze.coat(scenery.SHADE, 0.3 * ramp(sunny, 0, -1.4) + 0.3 * low * blur(1 - low, 2))

    rows, columns = (np.minimum(np.arange(n), np.arange(n)[::-1]).astype(np.float32) for n in shape)
    fade = 1 - np.outer(ramp(rows, 1, _BORDER), ramp(columns, 1, _BORDER))
    glaze.coat(BACKDROP, fade**1.5)

    side = max(shape)
    square = Image.new("RGBA", (side, side), (*BACKDROP, 255))
    square.paste(Image.fromarray(glaze.pixels()))
    pixels = min(3 * side, max(side, _LIGHT_SIDE), 2048)
    image = np.asarray(square.resize((pixels, pixels), Image.Resampling.BICUBIC))
    return [image], np.zeros((1, 1), dtype=np.intp), 0, side
