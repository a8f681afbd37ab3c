"""Makes the grid: each layer in turn says which of its cells are solid, their cost and their terrain."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine.errors import InvalidValueError
from rabble.engine.grid import MAX_TERRAINS, Grid
from rabble.engine.tiled.geometry import TINY, Cells, Pair, Points, Transform, covered
from rabble.engine.tiled.layers import Layer, Tiles
from rabble.engine.tiled.limits import MAX_SHAPE_CELLS, Allowance
from rabble.engine.tiled.objects import PlacedObject
from rabble.engine.tiled.shapes import OPEN_SHAPES, Ground
from rabble.engine.tiled.tilesets import Collider, Tile

_SHAPE_COST = 512  # the cells that take as long as starting on one shape


def build_grid(layers: list[Layer], size: tuple[int, int], cell: Pair) -> Grid:
    builder = _Builder(size, cell)
    for layer in layers:
        if layer.tiles:
            builder.add_tiles(layer, layer.tiles)
        for thing in layer.objects:
            builder.add_object(layer, thing)
    terrain = {name: builder.terrain == code for name, code in builder.terrain_codes.items() if name}
    return Grid(np.where(builder.solid, np.inf, builder.costs), terrain=terrain)


def _colliders(tile: Tile, ground: Ground) -> list[Collider]:
    """Where `solid` is given, it settles the matter."""
    return [shape for shape in tile.colliders if shape.ground != Ground()] if ground.solid is None else []


def _outline(shape: Collider, tile: Tile, to_cells: Transform) -> Points:
    # A line along the tile's edge belongs to this tile, not to its neighbour.
    inside = np.clip(shape.points, 1000 * TINY, np.subtract(tile.size, 1000 * TINY))
    return to_cells.points(shape.points if shape.closed else inside)


class _Builder:
    def __init__(self, size: tuple[int, int], cell: Pair) -> None:
        self._width, self._height = size
        self._cell = cell
        self._allowance = Allowance(MAX_SHAPE_CELLS, "cells to test against its shapes")
        self.solid = np.zeros(size[::-1], np.bool_)
        self.costs = np.ones(size[::-1])
        self.terrain = np.zeros(size[::-1], np.uint8)
        self.terrain_codes = {"": 0}
        self._targets: tuple[NDArray[Any], ...] = self.solid, self.costs, self.terrain

    def _values(self, ground: Ground, place: str) -> tuple[float | None, ...]:
        """What to write to each target. As with `Grid.set`, a wall or a cost alone leaves no terrain."""
        if ground == Ground():
            return None, None, None
        code = self.terrain_codes.setdefault(ground.terrain or "", len(self.terrain_codes))
        if code > MAX_TERRAINS:
            raise InvalidValueError(f"{place}: the map is past the limit of {MAX_TERRAINS} terrains.")
        return ground.solid, ground.cost, code

    def add_tiles(self, layer: Layer, tiles: Tiles) -> None:
        left, top = layer.corner(self._cell)
        grounds = [tile.ground.over(layer.ground).over(tile.tileset.ground) for _, tile in tiles.used]
        there, here = self._overlap(left, top, tiles.kinds.shape)
        by_kind = [self._values(ground, layer.node.place) for ground in grounds]
        for target, *values in zip(self._targets, *by_kind, strict=True):
            if any(said := [value is not None for value in values]):
                kinds = tiles.kinds[here]
                table = np.array([value or 0 for value in values], target.dtype)
                np.copyto(target[there], table[kinds], where=np.array([*said, False])[kinds])

        shapes = [_colliders(tile, ground) for (_, tile), ground in zip(tiles.used, grounds, strict=True)]
        rows, columns = np.array([*map(bool, shapes), False])[tiles.kinds].nonzero()
        kinds = tiles.kinds[rows, columns]
        order = np.argsort(kinds, kind="stable")
        starts = np.searchsorted(kinds[order], np.arange(len(shapes) + 1))
        reach = -self._width, -self._height, self._width, self._height
        for kind, (gid, tile) in enumerate(tiles.used):
            chosen = order[starts[kind] : starts[kind + 1]]
            for shape in shapes[kind]:
                points = _outline(shape, tile, tile.in_cell(gid, tile.size, self._cell))
                cells = self._covered(points, shape.closed, reach, layer.node.place)
                self._stamp(cells, columns[chosen] + left, rows[chosen] + top, shape.ground, layer.node.place)

    def add_object(self, layer: Layer, thing: PlacedObject) -> None:
        ground, tile = thing.ground.over(layer.ground), thing.tile
        if tile:
            ground = ground.over(tile.tileset.ground)
        shapes = [(thing.public.points, thing.public.shape not in OPEN_SHAPES, ground)]
        if tile:
            to_cells = tile.fitted(thing.gid, tile.size, thing.pixels).then(thing.to_cells)
            shapes += [(_outline(s, tile, to_cells), s.closed, s.ground) for s in _colliders(tile, ground)]
        for points, closed, ground in shapes:
            if ground != Ground():
                left, top, mask = self._covered(
                    points, closed, (0, 0, self._width, self._height), thing.place
                )
                there, _ = self._overlap(left, top, mask.shape)
                for target, value in zip(self._targets, self._values(ground, thing.place), strict=True):
                    if value is not None:
                        target[there][mask] = value

    def _covered(self, points: Points, closed: bool, limits: tuple[int, int, int, int], place: str) -> Cells:
        self._allowance.spend(_SHAPE_COST + len(points), place)
        return covered(points, closed, limits, self._allowance, place)

    def _stamp(
        self, cells: Cells, xs: NDArray[np.intp], ys: NDArray[np.intp], ground: Ground, place: str
    ) -> None:
        """Mark `cells` as seen from each of the places."""
        left, top, mask = cells
        self._allowance.spend(int(mask.sum()) * (len(xs) + _SHAPE_COST), place)
        values = self._values(ground, place)
        for row, column in np.argwhere(mask):
            x, y = xs + left + column, ys + top + row
            inside = (x >= 0) & (x < self._width) & (y >= 0) & (y < self._height)
            for target, value in zip(self._targets, values, strict=True):
                if value is not None:
                    target[y[inside], x[inside]] = value

    def _overlap(
        self, left: int, top: int, shape: tuple[int, ...]
    ) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
        """Where an array at (left, top) and the grid meet: as slices of the grid, and of the array."""
        there, here = [], []
        for start, length, limit in ((top, shape[0], self._height), (left, shape[1], self._width)):
            first = max(start, 0)
            count = max(0, min(start + length, limit) - first)
            there.append(slice(first, first + count))
            here.append(slice(first - start, first - start + count))
        return tuple(there), tuple(here)
