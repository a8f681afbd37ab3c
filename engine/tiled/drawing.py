"""Draws a map as Tiled shows it. Tiles that fill their cells become `TileLayer`s; all else is sprites."""

import dataclasses
import functools
import math
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from rabble.engine.graphics import Atlas, Canvas
from rabble.engine.tiled.animation import FOR_EVER, Timeline
from rabble.engine.tiled.geometry import Pair, Transform
from rabble.engine.tiled.layers import Layer, Tiles, span
from rabble.engine.tiled.lettering import paint_lettering
from rabble.engine.tiled.nodes import Node
from rabble.engine.tiled.parts import ImagePieces, Looks, Moment, Part, Sprites, Squares
from rabble.engine.tiled.pictures import Pictures, Pixels
from rabble.engine.tiled.stand_ins import AS_MADE, BLOCKED, OPENED, StandIns
from rabble.engine.tiled.tile_data import DIAGONAL, HORIZONTAL, ID_BITS, VERTICAL
from rabble.engine.tiled.tilesets import ImageSource, Tile
from rabble.engine.world import World

_ORDERS = ("right-down", "right-up", "left-down", "left-up")
_CHANGES = (AS_MADE, OPENED, BLOCKED)
_IMAGE_PIECE = 2040  # a large image layer is cut up to fit the atlas


class _Look(NamedTuple):
    tile: Tile
    flips: int


class MapDrawing:
    """A draw function. It opens the images at its first call."""

    def __init__(
        self, root: Node, layers: list[Layer], cell: Pair, origin: tuple[int, int], walls: NDArray[np.bool_]
    ) -> None:
        self._layers = [layer for layer in layers if layer.visible and layer.tint[3] > 0]
        self._cell, self._walls = cell, walls
        self._order = root.choice("renderorder", _ORDERS, "right-down")
        self._background = root.color("backgroundcolor")
        pixels = root.number("parallaxoriginx", 0), root.number("parallaxoriginy", 0)
        self._parallax_origin = np.divide(pixels, cell) - origin
        self._parts: WeakKeyDictionary[Atlas, list[tuple[Pair, Part]]] = WeakKeyDictionary()

    def __call__(self, world: World, canvas: Canvas) -> None:
        atlas, grid = world.resource(Atlas), world.grid
        if atlas not in self._parts:
            self._parts[atlas] = list(self._prepare(Pictures(atlas, max(self._cell))))
        moment = Moment(
            int(max(0, world.tick - 1 + canvas.blend) * world.dt * 1000 + 1e-6),
            self._walls,
            grid if grid is not None and grid.walls.shape == self._walls.shape else None,
        )
        left, top, right, bottom = canvas.view
        away = np.array([left + right, top + bottom]) / 2 - self._parallax_origin
        for parallax, part in self._parts[atlas]:
            part.draw(canvas, away * np.subtract(1, parallax), moment)

    def _prepare(self, pictures: Pictures) -> Iterator[tuple[Pair, Part]]:
        if self._background:
            name = pictures.add(np.array([[list(self._background.to_bytes(4))]], np.uint8), (1, 1, 1, 1))
            looks = Looks(np.zeros((len(_CHANGES), 1), np.int32), Timeline([[FOR_EVER]]))
            yield (1, 1), Squares([name], np.zeros(self._walls.shape, np.int8), looks, (0, 0), (0, 0))
        for layer in self._layers:
            part: Part | None
            if layer.node.text("type") == "tilelayer":
                part = self._tile_part(pictures, layer)
            elif layer.image:
                part = self._image_part(pictures, layer, layer.image)
            else:
                part = _object_part(pictures, layer)
            if part:
                yield layer.parallax, part

    def _tile_part(self, pictures: Pictures, layer: Layer) -> Part | None:
        if any(layer.stand_ins.values()):
            layer = self._over_the_whole_grid(layer)
        if (tiles := layer.tiles) is None:
            return None
        kinds = [
            _looks(tile, gid, layer.stand_ins | layer.tile_stand_ins[tile]) for gid, tile in tiles.used
        ] + [_looks(None, 0, layer.stand_ins)]
        distinct = list(dict.fromkeys(look for kind in kinds for look in kind if look))
        numbers = {None: -1} | {look: number for number, look in enumerate(distinct)}
        looks = Looks(
            np.array([[numbers[look] for look in kind] for kind in kinds], np.int32).T,
            Timeline([[duration for _, duration in look.tile.frames()] for look in distinct]),
        )
        art = [(flips, shown, pictures.tile(shown)) for tile, flips in distinct for shown, _ in tile.frames()]
        places = [tile.in_cell(flips, _size(pixels), self._cell) for flips, tile, pixels in art]
        origin = tiles.left + layer.offset[0] / self._cell[0], tiles.top + layer.offset[1] / self._cell[1]
        corner = layer.corner(self._cell)
        if all(_fills_cell(place, pixels) for place, (_, _, pixels) in zip(places, art, strict=True)):
            names = [pictures.add(_flipped(pixels, flips), layer.tint) for flips, _, pixels in art]
            return Squares(names, tiles.kinds, looks, origin, corner)
        poses = [
            _row(pictures, pixels, layer, place) for place, (_, _, pixels) in zip(places, art, strict=True)
        ]
        y, x = (looks.by_change.max(axis=0)[tiles.kinds] >= 0).nonzero()
        order = np.lexsort((-x if "left" in self._order else x, -y if "up" in self._order else y))
        cells = np.column_stack([x, y])[order]
        return Sprites(
            np.array(poses), tiles.kinds[y, x][order], looks, cells + origin, np.add(cells, corner)
        )

    def _over_the_whole_grid(self, layer: Layer) -> Layer:
        """Empty cells have stand-ins too, and the reader has trimmed them away."""
        old = layer.tiles or Tiles(0, 0, np.empty((0, 0), np.int32), [])
        x, y = dataclasses.replace(layer, tiles=old).corner(self._cell)
        grid = old.left - x, old.top - y, self._walls.shape
        boxes = [grid, (old.left, old.top, old.kinds.shape)] if layer.tiles else [grid]
        left, top, width, height = span(layer.node, boxes)
        kinds = np.full((height, width), -1, np.int32)
        if layer.tiles:
            kinds[old.top - top :, old.left - left :][: len(old.kinds), : old.kinds.shape[1]] = old.kinds
        return dataclasses.replace(layer, tiles=Tiles(left, top, kinds, old.used))

    def _image_part(self, pictures: Pictures, layer: Layer, source: ImageSource) -> Part:
        image = pictures.image(source)
        width, height = _size(image)
        rows = []
        for y in range(0, height, _IMAGE_PIECE):
            for x in range(0, width, _IMAGE_PIECE):
                place = Transform(dx=x, dy=y).moved(*layer.offset).in_cells(self._cell)
                rows.append(_row(pictures, image[y : y + _IMAGE_PIECE, x : x + _IMAGE_PIECE], layer, place))
        period = layer.repeats[0] * width / self._cell[0], layer.repeats[1] * height / self._cell[1]
        return ImagePieces(np.array(rows), period)


def _looks(tile: Tile | None, gid: int, stand_ins: StandIns) -> list[_Look | None]:
    """By what has become of the cell. A stand-in is flipped as the tile is."""
    shown = (stand_ins.get(change, tile) for change in _CHANGES)
    return [_Look(one, gid & ~ID_BITS) if one else None for one in shown]


def _object_part(pictures: Pictures, layer: Layer) -> Part | None:
    things = [thing for thing in layer.objects if thing.public.visible and (thing.tile or thing.lettering)]
    if not things:
        return None
    if layer.by_height:
        things.sort(key=lambda thing: thing.public.position[1])

    @functools.cache
    def image(tile: Tile, opacity: float) -> tuple[int, Pixels]:
        pixels = pictures.tile(tile)
        return pictures.atlas.index(pictures.add(pixels, (*layer.tint[:3], layer.tint[3] * opacity))), pixels

    poses: list[tuple[float, ...]] = []
    durations: list[list[int]] = []
    by_change = np.empty((len(_CHANGES), len(things)), np.int32)
    for kind, thing in enumerate(things):
        if thing.lettering:
            pixels, to_box = paint_lettering(thing.lettering, thing.pixels)
            name = pictures.add(pixels, (1, 1, 1, layer.tint[3] * thing.opacity), smooth=True)
            poses.append((pictures.atlas.index(name), *_pose(pixels, to_box.then(thing.to_cells))))
            by_change[:, kind] = len(durations)
            durations.append([FOR_EVER])
            continue
        looks = _looks(thing.tile, thing.gid, layer.stand_ins | thing.stand_ins)
        numbers: dict[_Look | None, int] = {None: -1}
        for look in dict.fromkeys(filter(None, looks)):
            numbers[look], frames = len(durations), look.tile.frames()
            durations.append([duration for _, duration in frames])
            for tile, _ in frames:
                index, pixels = image(tile, thing.opacity)
                place = tile.fitted(look.flips, _size(pixels), thing.pixels).then(thing.to_cells)
                poses.append((index, *_pose(pixels, place)))
        by_change[:, kind] = [numbers[look] for look in looks]
    cells = np.floor([thing.public.center for thing in things]).astype(np.int64)
    all_looks = Looks(by_change, Timeline(durations))
    return Sprites(np.array(poses), np.arange(len(things)), all_looks, np.zeros(cells.shape), cells)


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
