"""Draws each scene's setting."""

import numpy as np
from numpy.typing import NDArray

from rabble.demos.crowd.scenes import Floats, Scene
from rabble.demos.crowd.state import Show
from rabble.demos.crowd.ui.art import TREES
from rabble.demos.crowd.ui.textures import EDGES, MATERIALS, REPEAT, TILES
from rabble.engine import World
from rabble.engine.graphics import Camera, Canvas, TileLayer

_BEYOND = 12 * REPEAT  # cells of scenery round the scene
_GRASS, _MOWN, _SAND, _PAVING, _BOARDS, _WATER, _STONE, _HEDGE = range(len(MATERIALS))
_CHALK, _KERB = 0xFFFFFF28, 0xA8A296FF
_ARENA = 69  # the radius of the paving under the circle

Trees = tuple[Floats, Floats, NDArray[np.str_]]  # places, scales and images


class Ground:
    """A transient resource: the tiles of the scene that was last drawn."""

    def __init__(self) -> None:
        self._layers: list[TileLayer] = []
        self._trees: Trees
        self._painted = ""

    def draw(self, world: World, canvas: Canvas) -> None:
        show = world.resource(Show)
        if self._painted != show.name:
            (self._layers, self._trees), self._painted = _paint(show.name, show.scene), show.name
        for layer in self._layers:
            canvas.tiles(layer)
        if not show.scene.walls:
            centre, zoom = np.array(show.scene.size) / 2, world.resource(Camera).zoom
            canvas.circle(centre, _ARENA * np.array([0.08, 0.3, 0.6]), _CHALK, width=2)
            canvas.circle(centre, _ARENA + 1, _KERB, width=2.6 * zoom)  # it hides the steps of the tiles
        places, scales, images = self._trees
        canvas.sprites("circle", places + 0.6, scale=1.1 * scales, tint=0x00000050)
        canvas.sprites(images, places, scale=scales, angle=scales * 40)


def _paint(name: str, scene: Scene) -> tuple[list[TileLayer], Trees]:
    width, height = scene.size
    y, x = np.indices((height + 2 * _BEYOND, width + 2 * _BEYOND)) - _BEYOND
    walls = np.pad(np.isinf(scene.costs()), _BEYOND, constant_values=True)
    outside = (x < 0) | (x >= width) | (y < 0) | (y >= height)
    left, top, right, bottom = scene.passage or (0, 0, 0, 0)
    match name:
        case "circle":
            rules = [
                (outside, _HEDGE),
                (np.hypot(x + 0.5 - width / 2, y + 0.5 - height / 2) < _ARENA, _PAVING),
            ]
        case "doorway":
            hall = (x >= -1) & (x < right) & (y >= -1) & (y <= height)
            rules = [(hall & walls, _STONE), (hall, _PAVING), (outside, _HEDGE)]
        case "counterflow":
            river = (x >= left) & (x < right)
            rails = river & ((y == top - 1) | (y == bottom))
            rules = [(rails, _STONE), (river & walls, _WATER), (river, _BOARDS), (outside, _HEDGE)]
        case "flock":
            fold = (x >= left) & (x <= width) & (y >= -1) & (y <= height)
            rules = [(fold & walls, _STONE), (fold, _SAND), (walls, _HEDGE)]
        case _:
            rules = [(outside, _HEDGE), (walls, _STONE), (x // 6 % 2 == 0, _MOWN)]
    material = np.select([where for where, _ in rules], [what for _, what in rules], _GRASS)
    heights = np.pad(np.select([material >= _STONE, material == _WATER], [2, 0], 1), 1, "edge")
    beside = heights[:-2, 1:-1], heights[1:-1, :-2], heights[1:-1, 2:], heights[2:, 1:-1]
    sides = np.sum([(other > heights[1:-1, 1:-1]) << bit for bit, other in enumerate(beside)], axis=0)
    tiles = (material * REPEAT + y % REPEAT) * REPEAT + x % REPEAT
    origin = (-_BEYOND, -_BEYOND)
    layers = [TileLayer(TILES, tiles, origin), TileLayer(EDGES, np.where(sides, sides, -1), origin)]
    return layers, _plant(material == _HEDGE, scene)


def _plant(hedges: NDArray[np.bool_], scene: Scene) -> Trees:
    """A belt of wood round the scene, which overhangs none of it."""
    rng = np.random.default_rng(0)
    places = (np.argwhere(hedges[::4, ::4])[:, ::-1] * 4 - _BEYOND).astype(float)
    places += rng.uniform(-1.5, 1.5, places.shape)
    out = np.maximum(-places, places - scene.size).max(axis=1)
    places = places[(out > 4) & (rng.uniform(8, 40, len(out)) > out)]
    images = np.array([f"crowd/tree/{kind}" for kind in range(TREES)])
    return places, rng.uniform(3.5, 5.5, len(places)), rng.choice(images, len(places))
