"""The terrain of a game that brings no art: turf, slow and fast ground, water, and raised walls."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Grid
from rabble.engine.graphics import Atlas, TileLayer

_SIDE = 32
_BESIDE = ((0, -1), (-1, 0), (1, 0), (0, 1))
_WALL = (122, 128, 142)
# By cost: under 1, 1, and then each doubling.
_GROUND = ((104, 100, 80), (56, 78, 60), (72, 74, 48), (76, 62, 42), (62, 46, 36))
# Ground that its cost would not tell from turf: water, and any other terrain.
_WATER, _NAMED = len(_GROUND), len(_GROUND) + 1
_COLORS = (*_GROUND, (44, 82, 122), (62, 92, 98))
_COST_STEPS = (1, np.nextafter(1, 2), np.nextafter(2, 3), np.nextafter(4, 5))
_NAMES = [f"rabble/terrain/{number}" for number in range(16 + 4 * len(_COLORS))]


def paint_plain_terrain(atlas: Atlas, grid: Grid) -> list[TileLayer]:
    if _NAMES[0] not in atlas:
        images = [_wall(open_sides) for open_sides in range(16)]
        images += [_ground(color, odd, shaded) for color in _COLORS for shaded in (0, 1) for odd in (0, 1)]
        for name, image in zip(_NAMES, images, strict=True):
            atlas.add(name, np.clip(image, 0, 255).astype(np.uint8), _SIDE)
    walls = np.pad(grid.walls, 1, mode="edge")
    beside = walls[:-2, 1:-1], walls[1:-1, :-2], walls[1:-1, 2:], walls[2:, 1:-1]  # as in _BESIDE
    odd = np.add.outer(np.arange(grid.height), np.arange(grid.width)) & 1
    shades = np.digitize(grid.costs, _COST_STEPS)
    for name in grid.terrain_names:
        cells = grid.terrain_mask(name)
        shades[cells] = _shades(grid.costs[cells], name)
    return [TileLayer(_NAMES, _tiles(grid.walls, shades, beside, odd))]


def repaint_plain_terrain(layer: TileLayer, grid: Grid, cells: NDArray[np.int64]) -> None:
    """Bring the picture up to date after an edit of `cells`, n x 2."""
    last = grid.width - 1, grid.height - 1
    around = np.clip(np.add(cells[:, None], [(0, 0), *_BESIDE]), 0, last).reshape(-1, 2)
    beside = [grid.walls[y, x] for x, y in (np.clip(around + step, 0, last).T for step in _BESIDE)]
    x, y = around.T
    shades = _shades(grid.costs[y, x], np.asarray(grid.terrain_at(around)))
    layer.tiles[y, x] = _tiles(grid.walls[y, x], shades, beside, (x + y) & 1)


def _shades(costs: NDArray[np.float64], terrain: str | NDArray[Any]) -> NDArray[np.int64]:
    by_cost = np.where((costs == 1) & (terrain != ""), _NAMED, np.digitize(costs, _COST_STEPS))
    return np.where(terrain == "water", _WATER, by_cost)


def _tiles(
    walls: NDArray[np.bool_],
    shades: NDArray[np.int64],
    beside: Sequence[NDArray[np.bool_]],
    odd: NDArray[np.int64],
) -> NDArray[np.int64]:
    open_sides = sum(~wall * np.int16(1 << bit) for bit, wall in enumerate(beside))
    ground = 16 + 4 * shades + 2 * beside[0] + odd
    return np.where(walls, open_sides, ground)


def _wall(open_sides: int) -> NDArray[np.float64]:
    light = np.ones((_SIDE, _SIDE, 1))
    edges = (light[:3], 1.3), (light[:, :3], 1.15), (light[:, -3:], 0.78), (light[-8:], 0.58)
    for bit, (edge, brightness) in enumerate(edges):
        if open_sides >> bit & 1:
            edge[:] = brightness
    return light * _WALL


def _ground(color: tuple[int, int, int], odd: int, shaded: int) -> NDArray[np.float64]:
    light = np.full((_SIDE, _SIDE, 1), 1 + 0.04 * odd)
    if shaded:
        light[:12] *= np.linspace(0.6, 1, 12)[:, None, None]
    return np.asarray(light * color)
