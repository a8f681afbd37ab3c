"""Tilesets: each tile's picture, properties and collision shapes. No image is opened here."""

import bisect
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from rabble.engine.tiled.animation import FOR_EVER
from rabble.engine.tiled.files import Files
from rabble.engine.tiled.geometry import Pair, Points, Transform
from rabble.engine.tiled.nodes import Node, read_properties
from rabble.engine.tiled.shapes import OPEN_SHAPES, Ground, placed, read_ground, read_outline, shape_of
from rabble.engine.tiled.tile_data import DIAGONAL, HORIZONTAL, ID_BITS, VERTICAL, from_base64

# The point of a tile object that its x and y give, in fractions of its size.
_ANCHORS = {
    "unspecified": (0.0, 1.0),
    "topleft": (0.0, 0.0),
    "top": (0.5, 0.0),
    "topright": (1.0, 0.0),
    "left": (0.0, 0.5),
    "center": (0.5, 0.5),
    "right": (1.0, 0.5),
    "bottomleft": (0.0, 1.0),
    "bottom": (0.5, 1.0),
    "bottomright": (1.0, 1.0),
}


class ImageSource(NamedTuple):
    content: Path | bytes
    clear_color: int | None
    place: str


def read_image_source(node: Node) -> ImageSource | None:
    content: Path | bytes
    if node.text("image", ""):
        content = node.path("image").absolute()  # it is opened later, perhaps from another folder
    elif "imagedata" in node:
        content = from_base64(node, node.text("imagedata"))
    else:
        return None
    return ImageSource(content, node.color("transparentcolor"), node.place)


class Collider(NamedTuple):
    points: Points  # in the tile's pixels
    closed: bool
    ground: Ground


@dataclass(eq=False)
class Tile:
    tileset: "Tileset"
    id: int
    size: Pair
    type: str = ""
    properties: dict[str, Any] = field(default_factory=dict)
    ground: Ground = field(default_factory=Ground)
    colliders: list[Collider] = field(default_factory=list)
    image: ImageSource | None = None  # its own, in a collection of images
    part: tuple[int, int, int, int] = (0, 0, 0, 0)  # x, y, width and height in that image; 0 for all of it
    animation: tuple[tuple[int, int], ...] = ()  # each frame's tile id and milliseconds
    place: str = ""

    def frames(self) -> list[tuple["Tile", int]]:
        """The tile that is shown in each frame, and for how many milliseconds."""
        frames = []
        for number, duration in self.animation or [(self.id, 0)]:
            frames.append((self.tileset.tile(number) or self, duration or FOR_EVER))
            if not duration:  # Tiled stops at such a frame
                break
        return frames

    def fitted(self, gid: int, size: Pair, target: Pair) -> Transform:
        """From the pixels of a picture of `size` to a box of the size `target`, flipped as `gid` says."""
        scale_x, scale_y = target[0] / size[0], target[1] / size[1]
        if self.tileset.keeps_aspect:
            scale_x = scale_y = min(scale_x, scale_y)
        result = Transform(dx=-size[0] / 2, dy=-size[1] / 2).scaled(scale_x, scale_y)
        x = target[0] / 2 + self.tileset.offset[0] * scale_x
        y = target[1] / 2 + self.tileset.offset[1] * scale_y
        if gid & DIAGONAL:
            result = result.then(Transform(0, 1, 1, 0))
            shift = (target[1] - target[0]) / 2  # keeps the bottom left corner in its place
            x, y = x + shift, y + shift
        return result.scaled(-1 if gid & HORIZONTAL else 1, -1 if gid & VERTICAL else 1).moved(x, y)

    def in_cell(self, gid: int, size: Pair, cell: Pair) -> Transform:
        """From the pixels of its picture to cells, from the top left of the cell that it stands in."""
        target = cell if self.tileset.fills_cell else size
        return self.fitted(gid, size, target).moved(0, cell[1] - target[1]).in_cells(cell)


class Tileset:
    def __init__(self, node: Node) -> None:
        self.name, self.place = node.text("name", ""), node.place
        self.image = read_image_source(node)
        least = 1 if self.image else 0
        self.size = node.whole("tilewidth", low=least), node.whole("tileheight", low=least)
        self.margin, self.spacing = node.whole("margin", 0), node.whole("spacing", 0)
        self.columns = node.whole("columns", 0)
        self.count = node.whole("tilecount", 0) or ID_BITS
        offset = node.child("tileoffset")
        self.offset = offset.number("x", 0), offset.number("y", 0)
        self.anchor = _ANCHORS[node.choice("objectalignment", _ANCHORS, "unspecified")]
        self.fills_cell = node.choice("tilerendersize", ("tile", "grid"), "tile") == "grid"
        self.keeps_aspect = (
            node.choice("fillmode", ("stretch", "preserve-aspect-fit"), "stretch") != "stretch"
        )
        self.ground = read_ground(node, read_properties(node))
        self._tiles = {tile.id: tile for tile in map(self._read_tile, _tile_nodes(node))}
        self.classes = {tile.type: tile for tile in reversed(self._tiles.values()) if tile.type}

    def tile(self, number: int) -> Tile | None:
        if number not in self._tiles and self.image and number < self.count:
            self._tiles[number] = Tile(self, number, self.size)
        return self._tiles.get(number)

    def _read_tile(self, node: Node) -> Tile:
        properties, frames = read_properties(node), node.children("animation")
        part = node.whole("x", 0), node.whole("y", 0), node.whole("width", 0), node.whole("height", 0)
        size = (
            part[2] or node.whole("imagewidth", 0) or self.size[0] or 1,
            part[3] or node.whole("imageheight", 0) or self.size[1] or 1,
        )
        return Tile(
            self,
            node.whole("id"),
            size,
            node.text("type", "") or node.text("class", ""),
            properties,
            read_ground(node, properties),
            [_read_collider(shape) for shape in node.child("objectgroup").children("objects")],
            read_image_source(node),
            part,
            tuple((frame.whole("tileid"), frame.whole("duration", 0)) for frame in frames),
            node.place,
        )


def _tile_nodes(tileset: Node) -> list[Node]:
    if not isinstance(tileset.value("tiles", []), dict) and "tileproperties" not in tileset:
        return tileset.children("tiles")
    # The JSON of Tiled 1.1 and earlier has two tables by id.
    tiles, properties = tileset.child("tiles"), tileset.child("tileproperties")
    return [
        tiles.inner(key, {**tiles.child(key).fields, "id": key, "properties": properties.value(key, [])})
        for key in {**tiles.fields, **properties.fields}
        if isinstance(key, str)
    ]


def _read_collider(node: Node) -> Collider:
    shape = shape_of(node) or "rectangle"
    outline = read_outline(node, shape, (node.number("width", 0), node.number("height", 0)))
    ground = read_ground(node, read_properties(node))
    if ground == Ground() and shape != "point":  # a point marks a place, such as a muzzle
        ground = Ground(solid=True)
    points = placed(node, node.number("rotation", 0), Transform()).points(outline)
    return Collider(points, shape not in OPEN_SHAPES, ground)


class Palette:
    """The tiles that the numbers of one file, a map or a template, stand for."""

    def __init__(self, entries: list[Node], files: Files, opened: dict[Path, Tileset]) -> None:
        tilesets: dict[int, Tileset] = {}
        for entry in entries:
            if (first := entry.whole("firstgid", low=1, high=ID_BITS)) in tilesets and (
                tilesets[first].image or tilesets[first]._tiles  # an empty tileset takes no numbers
            ):
                raise entry.error(f"two tilesets have the 'firstgid' {first}.")
            if "source" not in entry:
                tilesets[first] = Tileset(entry)
                continue
            if (path := entry.path("source")) not in opened:
                opened[path] = Tileset(files.open(entry, "source", "tileset"))
            tilesets[first] = opened[path]
        self._tilesets, self._firsts = tilesets, sorted(tilesets)
        self.classes = {
            name: tile for first in self._firsts[::-1] for name, tile in tilesets[first].classes.items()
        }
        """The first tile of each class."""

    def tile(self, gid: int) -> Tile | None:
        if not (index := bisect.bisect_right(self._firsts, gid & ID_BITS)):
            return None
        first = self._firsts[index - 1]
        return self._tilesets[first].tile((gid & ID_BITS) - first)
