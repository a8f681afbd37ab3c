"""Draws a map as Tiled shows it. Tiles that fill their cells become `TileLayer`s; all else is sprites."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from rabble.engine.graphics import Atlas, Canvas, TileLayer
from rabble.engine.graphics.tiles import MAX_IMAGES
from rabble.engine.tiled.geometry import Pair, Points, Transform
from rabble.engine.tiled.layers import Layer, Tiles
from rabble.engine.tiled.nodes import Node
from rabble.engine.tiled.pictures import Pictures, Pixels
from rabble.engine.tiled.tile_data import DIAGONAL, HORIZONTAL, VERTICAL
from rabble.engine.tiled.tilesets import ImageSource, Tile
from rabble.engine.world import World

_ORDERS = ("right-down", "right-up", "left-down", "left-up")
_IMAGE_PIECE = 2040  # a large image layer is cut up to fit the atlas
_MOST_REPEATS = 256


@dataclass
class _Squares:
    layer: TileLayer
    origin: Pair

    def draw(self, canvas: Canvas, shift: Points) -> None:
        self.layer.origin = self.origin[0] + shift[0], self.origin[1] + shift[1]
        canvas.tiles(self.layer)


@dataclass
class _Sprites:
    rows: NDArray[np.float64]  # atlas index, x, y, angle, width, height
    period: Pair = (0.0, 0.0)  # how far apart it repeats, on each axis where it does

    def draw(self, canvas: Canvas, shift: Points) -> None:
        rows, view = self.rows, canvas.view
        for axis, period in enumerate(self.period):
            if period:
                first = math.floor((view[axis] - shift[axis] - rows[:, 1 + axis].max()) / period)
                count = min(math.ceil((view[axis + 2] - view[axis]) / period) + 3, _MOST_REPEATS)
                steps = np.repeat(float(first) + np.arange(count), len(rows))
                rows = np.tile(rows, (count, 1))
                rows[:, 1 + axis] += steps * period
        canvas.sprites(rows[:, 0].astype(np.intp), rows[:, 1:3] + shift, angle=rows[:, 3], size=rows[:, 4:])


_Part = _Squares | _Sprites


class MapDrawing:
    """A draw function. It opens the images at its first call."""

    def __init__(
        self, root: Node, layers: list[Layer], cell: Pair, origin: tuple[int, int], size: tuple[int, int]
    ) -> None:
        self._layers = [layer for layer in layers if layer.visible and layer.tint[3] > 0]
        self._cell, self._size = cell, size
        self._order = root.choice("renderorder", _ORDERS, "right-down")
        self._background = root.color("backgroundcolor")
        pixels = root.number("parallaxoriginx", 0), root.number("parallaxoriginy", 0)
        self._parallax_origin = np.divide(pixels, cell) - origin
        self._parts: WeakKeyDictionary[Atlas, list[tuple[Pair, _Part]]] = WeakKeyDictionary()

    def __call__(self, world: World, canvas: Canvas) -> None:
        atlas = world.resource(Atlas)
        if atlas not in self._parts:
            self._parts[atlas] = list(self._prepare(Pictures(atlas, max(self._cell))))
        left, top, right, bottom = canvas.view
        away = np.array([left + right, top + bottom]) / 2 - self._parallax_origin
        for parallax, part in self._parts[atlas]:
            part.draw(canvas, away * np.subtract(1, parallax))

    def _prepare(self, pictures: Pictures) -> Iterator[tuple[Pair, _Part]]:
        if self._background:
            name = pictures.add(np.array([[list(self._background.to_bytes(4))]], np.uint8), (1, 1, 1, 1))
            yield (1, 1), _Squares(TileLayer([name], np.zeros(self._size[::-1], np.int16)), (0, 0))
        for layer in self._layers:
            if layer.tiles:
                yield from ((layer.parallax, part) for part in self._tile_parts(pictures, layer, layer.tiles))
            elif layer.image:
                yield layer.parallax, self._image_part(pictures, layer, layer.image)
            elif rows := list(_object_rows(pictures, layer)):
                yield layer.parallax, _Sprites(np.array(rows))

    def _tile_parts(self, pictures: Pictures, layer: Layer, tiles: Tiles) -> Iterator[_Part]:
        origin = tiles.left + layer.offset[0] / self._cell[0], tiles.top + layer.offset[1] / self._cell[1]
        art = [(gid, tile, pictures.tile(tile)) for gid, tile in tiles.used]
        places = [tile.in_cell(gid, _size(pixels), self._cell) for gid, tile, pixels in art]
        if all(_fills_cell(place, pixels) for place, (_, _, pixels) in zip(places, art, strict=True)):
            names = [pictures.add(_flipped(pixels, gid), layer.tint) for gid, _, pixels in art]
            for first in range(0, len(names), MAX_IMAGES):
                some, kinds = names[first : first + MAX_IMAGES], tiles.kinds - first
                # A lone image is drawn as one that wraps round, which would bleed at its edges.
                some *= 2 if len(some) == 1 else 1
                yield _Squares(
                    TileLayer(some, np.where((kinds >= 0) & (kinds < MAX_IMAGES), kinds, -1)), origin
                )
            return
        table = np.array(
            [_row(pictures, pixels, layer, place) for place, (_, _, pixels) in zip(places, art, strict=True)]
        )
        y, x = (tiles.kinds >= 0).nonzero()
        order = np.lexsort((-x if "left" in self._order else x, -y if "up" in self._order else y))
        rows = table[tiles.kinds[y, x]]
        rows[:, 1:3] += np.column_stack([x, y]) + np.array(origin)
        yield _Sprites(rows[order])

    def _image_part(self, pictures: Pictures, layer: Layer, source: ImageSource) -> _Part:
        image = pictures.image(source)
        width, height = _size(image)
        rows = []
        for y in range(0, height, _IMAGE_PIECE):
            for x in range(0, width, _IMAGE_PIECE):
                place = Transform(dx=x, dy=y).moved(*layer.offset).in_cells(self._cell)
                rows.append(_row(pictures, image[y : y + _IMAGE_PIECE, x : x + _IMAGE_PIECE], layer, place))
        period = layer.repeats[0] * width / self._cell[0], layer.repeats[1] * height / self._cell[1]
        return _Sprites(np.array(rows), period)


def _object_rows(pictures: Pictures, layer: Layer) -> Iterator[tuple[float, ...]]:
    things = layer.objects
    indices: dict[Tile, int] = {}
    for thing in sorted(things, key=lambda thing: thing.public.position[1]) if layer.by_height else things:
        if (tile := thing.tile) and thing.public.visible:
            pixels = pictures.tile(tile)
            if tile not in indices:
                indices[tile] = pictures.atlas.index(pictures.add(pixels, layer.tint))
            place = tile.fitted(thing.gid, _size(pixels), thing.pixels).then(thing.to_cells)
            yield indices[tile], *_pose(pixels, place)


def _row(pictures: Pictures, pixels: Pixels, layer: Layer, place: Transform) -> tuple[float, ...]:
    return pictures.atlas.index(pictures.add(pixels, layer.tint)), *_pose(pixels, place)


def _pose(pixels: Pixels, place: Transform) -> tuple[float, ...]:
    """A sprite's x, y, angle, width and height. A height below 0 mirrors it."""
    width, height = _size(pixels)
    angle = math.atan2(place.yx, place.xx)
    down = place.yy * math.cos(angle) - place.xy * math.sin(angle)
    return *place.point(width / 2, height / 2), angle, width * math.hypot(place.xx, place.yx), height * down


def _size(pixels: Pixels) -> tuple[int, int]:
    return pixels.shape[1], pixels.shape[0]


def _fills_cell(place: Transform, pixels: Pixels) -> bool:
    corners = np.sort([place.point(0, 0), place.point(*_size(pixels))], axis=0)
    return bool(np.abs(corners - ((0, 0), (1, 1))).max() < 1e-9)


def _flipped(pixels: Pixels, gid: int) -> Pixels:
    if gid & DIAGONAL:
        pixels = pixels.swapaxes(0, 1)
    return pixels[:: -1 if gid & VERTICAL else 1, :: -1 if gid & HORIZONTAL else 1]
