"""Decides what each cell of a grid looks like: walls are crags or woods, and slow ground is marsh."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from rabble.demos.rts.art.fields import Field, Indices, Mask, blur, grow, noise, ramp, shrink
from rabble.engine import Grid

BORDER = 8  # cells of scenery beyond each edge of the grid

_FORD_COST = 3  # from this cost up, slow ground is under water
_STEPS = 4  # of cliff, from the ground to a summit


@dataclass(frozen=True)
class Landscape:
    """Each array covers the grid and the border round it, and has even sides."""

    trees: Mask
    steps: Indices  # of rock; neighbours differ by one at most
    earth: Mask
    mud: Mask  # includes the water
    water: Mask
    dryness: Field
    sea: Mask


def survey(grid: Grid) -> Landscape:
    rng = np.random.default_rng(5)
    border = ((BORDER, BORDER + grid.height % 2), (BORDER, BORDER + grid.width % 2))
    costs = np.pad(grid.costs, border, constant_values=np.inf)
    walls = np.isinf(costs)
    shape = walls.shape
    patches, specks = noise(shape, 9, rng), noise(shape, 3.5, rng)

    bulk = blur(walls, 6)
    massif = blur(bulk, 6)
    crags = grow(massif > 0.8, 4) & (noise(shape, 34, rng) + 0.15 * specks > 0.55)
    slender = ~grow(bulk > 0.42, 4)
    tier = walls & (crags | slender)
    wear = 0.3 * specks + 0.5 * np.maximum(0, patches + noise(shape, 23, rng) - 0.7)
    if _has_ridge(grid.walls):
        tier |= _ridge(walls, patches)
        wear += blur(_tracks(grid.walls, shape, rng), 1)

    steps = _terraces(tier, massif, patches, specks, rng)

    # Marsh runs on under the walls beside it, so that no dry strip parts the two.
    mud, water = (
        wet | grow(wet, 1) & walls for wet in (~walls & (costs > 1), ~walls & (costs >= _FORD_COST))
    )
    earth = (wear + 1.2 * blur(steps > 0, 4) > 0.5) | (costs < 1)
    dryness = _dryness(shape, rng) - 1.5 * blur(mud, 6)
    return Landscape(walls & (steps == 0), steps, earth, mud, water, dryness, np.zeros_like(walls))


def survey_coast(grid: Grid, sea: Mask) -> Landscape:
    """For a game whose trees can be felled: every wall is rock, and the `sea` runs on past the map's edge."""
    rng = np.random.default_rng(5)
    border = ((BORDER, BORDER + grid.height % 2), (BORDER, BORDER + grid.width % 2))
    costs, sea = np.pad(grid.costs, border, constant_values=np.inf), np.pad(sea, border, mode="edge")
    walls = np.isinf(costs) & ~sea
    shape = walls.shape
    patches, specks = noise(shape, 9, rng), noise(shape, 3.5, rng)
    steps = _terraces(walls, blur(walls, 10), patches, specks, rng)
    mud = ~walls & ~sea & (costs > 1)
    wear = 0.3 * specks + 0.5 * np.maximum(0, patches + noise(shape, 23, rng) - 0.7)
    earth = (wear + 1.2 * blur(walls, 4) > 0.5) | (costs < 1)
    dryness = _dryness(shape, rng) + blur(sea, 4)
    flooded = mud & (costs >= _FORD_COST)
    return Landscape(np.zeros_like(walls), steps, earth, mud, flooded, dryness, sea | grow(sea, 1) & walls)


def _terraces(rock: Mask, massif: Field, patches: Field, specks: Field, rng: np.random.Generator) -> Indices:
    steps = rock.astype(np.intp)
    peaks = 0.7 * noise(rock.shape, 17, rng) + 0.45 * patches + 0.15 * specks
    rugged, massif = specks + 0.6 * patches, massif**16
    for step in range(1, _STEPS):
        rock = shrink(rock) & (rugged > 0.22 * step - 1.3) & (peaks > massif * (0.3 * step + 0.4) - 1)
        steps += rock
    return steps


def _dryness(shape: tuple[int, ...], rng: np.random.Generator) -> Field:
    dryness: Field = 0.65 * noise(shape, 27, rng) + 0.35 * noise(shape, 11, rng) + 0.2 * noise(shape, 4, rng)
    return dryness


def _has_ridge(walls: Mask) -> bool:
    """Whether a barrier runs down the middle of the map, with open country on both sides."""
    middle = walls.shape[1] // 2
    return bool(
        middle > 20 and walls[:, middle].mean() > 0.4 and walls[:, [middle - 18, middle + 18]].mean() < 0.35
    )


def _ridge(walls: Mask, patches: Field) -> Mask:
    from_middle = np.abs(np.arange(walls.shape[1]) + 0.5 - walls.shape[1] / 2)
    allowed = walls & (from_middle < 14 + 3 * patches)
    ridge: Mask = walls & (from_middle < 4)
    for _ in range(13):
        ridge = grow(ridge, 1) & allowed
    return ridge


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
            points = np.column_stack([width / 2 + side * out, y]) + BORDER - 0.5
            draw.line(points.ravel().tolist(), 1, 3)
    return np.asarray(image)
