"""Layers, lowest first, each with what its groups pass down to it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from rabble.engine.maps import MAX_MAP_SIDE
from rabble.engine.tiled.geometry import Pair
from rabble.engine.tiled.limits import MAX_NUMBER, Allowance
from rabble.engine.tiled.nodes import Node, read_properties
from rabble.engine.tiled.objects import PlacedObject
from rabble.engine.tiled.shapes import Ground, read_ground
from rabble.engine.tiled.stand_ins import StandIns, read_stand_ins
from rabble.engine.tiled.tile_data import ID_BITS, Gids, decode
from rabble.engine.tiled.tilesets import ImageSource, Palette, Tile, read_image_source


@dataclass
class Tiles:
    """A rectangle of tiles. `kinds[y, x]` is an index into `used`, or -1 for none."""

    left: int
    top: int
    kinds: NDArray[np.int32]
    used: list[tuple[int, Tile]]  # each number that occurs, flips included, and its tile


@dataclass
class Layer:
    node: Node
    name: str = ""
    offset: Pair = (0.0, 0.0)  # pixels
    parallax: Pair = (1.0, 1.0)
    tint: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    visible: bool = True
    ground: Ground = field(default_factory=Ground)
    tiles: Tiles | None = None
    objects: list[PlacedObject] = field(default_factory=list)
    by_height: bool = True
    image: ImageSource | None = None
    repeats: tuple[bool, bool] = (False, False)
    stand_ins: StandIns = field(default_factory=dict)
    tile_stand_ins: dict[Tile, StandIns] = field(default_factory=dict)

    def corner(self, cell: Pair) -> tuple[int, int]:
        """The cell that the first of its tiles mostly lies in."""
        assert self.tiles is not None
        x, y = (math.floor(offset / side + 0.5) for offset, side in zip(self.offset, cell, strict=True))
        return self.tiles.left + x, self.tiles.top + y


def read_layers(
    group: Layer, palette: Palette, size: tuple[int, int], allowance: Allowance
) -> Iterator[Layer]:
    """Objects are left for later: their places depend on where the tiles of an infinite map begin."""
    for node in group.node.children("layers"):
        kind = node.choice("type", ("tilelayer", "objectgroup", "imagelayer", "group"))
        layer = _within(group, node)
        if kind == "group":
            yield from read_layers(layer, palette, size, allowance)
            continue
        layer.stand_ins = read_stand_ins(node.place, read_properties(node), palette)
        if kind == "tilelayer":
            layer.tiles = _read_tiles(node, palette, size, allowance)
            for _, tile in layer.tiles.used if layer.tiles else ():
                own = layer.tile_stand_ins[tile] = read_stand_ins(tile.place, tile.properties, palette, tile)
                frames = sum(len(shown.animation) for shown in (tile, *own.values()) if shown)
                allowance.spend(64 * frames, node.place)
        elif kind == "imagelayer":
            layer.image, layer.repeats = read_image_source(node), (node.flag("repeatx"), node.flag("repeaty"))
            layer.offset = layer.offset[0] + node.number("x", 0), layer.offset[1] + node.number("y", 0)
        else:
            layer.by_height = node.choice("draworder", ("topdown", "index"), "topdown") == "topdown"
        yield layer


def _within(group: Layer, node: Node) -> Layer:
    name, color = node.text("name", ""), node.color("tintcolor")
    tint = [channel / 255 for channel in (0xFFFFFFFF if color is None else color).to_bytes(4)]
    tint[3] *= node.number("opacity", 1, 0, 1)
    parallax = [node.number(key, 1, -1000, 1000) for key in ("parallaxx", "parallaxy")]
    return Layer(
        node,
        f"{group.name}/{name}" if group.name else name,
        (group.offset[0] + node.number("offsetx", 0), group.offset[1] + node.number("offsety", 0)),
        (group.parallax[0] * parallax[0], group.parallax[1] * parallax[1]),
        tuple(outer * inner for outer, inner in zip(group.tint, tint, strict=True)),
        node.flag("visible", True) and group.visible,
        read_ground(node, read_properties(node)).over(group.ground),
    )


def _read_tiles(layer: Node, palette: Palette, size: tuple[int, int], allowance: Allowance) -> Tiles | None:
    """`size` is the map's, or (0, 0) if it is infinite."""
    holders = layer.children("chunks") if "chunks" in layer else [layer]
    if size == (0, 0) and "chunks" not in layer and not str(layer.value("data", "")).strip():
        return None
    pieces = []
    for holder in holders:
        width = holder.whole("width", size[0] or None, 1, MAX_MAP_SIDE)
        height = holder.whole("height", size[1] or None, 1, MAX_MAP_SIDE)
        x, y = holder.whole("x", 0, -MAX_NUMBER), holder.whole("y", 0, -MAX_NUMBER)
        allowance.spend(width * height, holder.place)
        gids = decode(layer, holder, width, height)
        present = (gids & ID_BITS) != 0
        if present.any():
            rows, columns = present.any(axis=1).nonzero()[0], present.any(axis=0).nonzero()[0]
            trimmed = np.where(present, gids, 0)[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
            pieces.append((x + int(columns[0]), y + int(rows[0]), trimmed))
    if not pieces:
        return None
    left, top, gids = _joined(layer, pieces, allowance)

    numbers = np.unique(gids)
    used = []
    for gid in (numbers := numbers[numbers != 0]).tolist():
        if (tile := palette.tile(gid)) is None:
            row, column = np.argwhere(gids == gid)[0]
            raise layer.error(
                f"no tileset has the tile {gid & ID_BITS}, at ({left + column}, {top + row}) "
                f"in the layer {layer.text('name', '')!r:.60}."
            )
        used.append((gid, tile))
    allowance.spend(64 * len(used), layer.place)  # each costs far more than one cell does
    return Tiles(left, top, (np.searchsorted(numbers, gids, side="right") - 1).astype(np.int32), used)


def _joined(layer: Node, pieces: list[tuple[int, int, Gids]], allowance: Allowance) -> tuple[int, int, Gids]:
    if len(pieces) == 1:
        return pieces[0]
    left, top, width, height = span(layer, [(x, y, gids.shape) for x, y, gids in pieces])
    allowance.spend(max(0, width * height - sum(gids.size for _, _, gids in pieces)), layer.place)
    whole = np.zeros((height, width), np.uint32)
    for x, y, gids in pieces:
        whole[y - top : y - top + gids.shape[0], x - left : x - left + gids.shape[1]] = gids
    return left, top, whole


def span(owner: Node, boxes: list[tuple[int, int, tuple[int, ...]]]) -> tuple[int, int, int, int]:
    """The left, top, width and height that hold every (x, y, array shape)."""
    left, top = min(x for x, _, _ in boxes), min(y for _, y, _ in boxes)
    width = max(x + shape[1] for x, _, shape in boxes) - left
    height = max(y + shape[0] for _, y, shape in boxes) - top
    if max(width, height) > MAX_MAP_SIDE:
        raise owner.error(
            f"the tiles span {width:,} x {height:,} cells, past the limit of {MAX_MAP_SIDE} x {MAX_MAP_SIDE}."
        )
    return left, top, width, height
