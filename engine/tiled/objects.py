"""Objects, with what they take from their templates and their tiles."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rabble.engine.maps import MapObject
from rabble.engine.tiled.files import Files
from rabble.engine.tiled.geometry import Pair, Transform
from rabble.engine.tiled.lettering import Lettering, read_lettering
from rabble.engine.tiled.limits import MAX_POINTS, Allowance
from rabble.engine.tiled.nodes import Node, read_properties
from rabble.engine.tiled.shapes import Ground, placed, read_ground, read_outline, shape_of
from rabble.engine.tiled.stand_ins import StandIns, read_stand_ins
from rabble.engine.tiled.tile_data import ID_BITS, MAX_GID
from rabble.engine.tiled.tilesets import Palette, Tile, Tileset


@dataclass
class PlacedObject:
    public: MapObject
    place: str
    ground: Ground
    tile: Tile | None
    gid: int
    pixels: Pair
    to_cells: Transform  # from the pixels of its own box
    opacity: float
    lettering: Lettering | None
    stand_ins: StandIns


class ObjectReader:
    def __init__(self, root: Node, cell: Pair) -> None:
        self._cell, self._files = cell, Files()
        self._tilesets: dict[Path, Tileset] = {}
        self._templates: dict[Path, tuple[Node, Palette, dict[str, Any]]] = {}
        self._allowance = Allowance(MAX_POINTS, "points, properties and frames in its objects")
        self.palette = Palette(root.children("tilesets"), self._files, self._tilesets)

    def read(self, node: Node, layer: str, layer_visible: bool, offset: Pair) -> PlacedObject:
        """`offset` is in pixels."""
        template, palette, inherited = (
            self._template(node) if "template" in node else (node, self.palette, {})
        )

        def giver(key: str) -> Node:
            return node if key in node else template

        gid, tile = giver("gid").whole("gid", 0, high=MAX_GID), None
        if gid & ID_BITS and (tile := (self.palette if "gid" in node else palette).tile(gid)) is None:
            raise giver("gid").error(f"no tileset has the tile {gid & ID_BITS}.")
        size = giver("width").number("width", 0), giver("height").number("height", 0)
        start = Transform()
        if tile:
            size = size[0] or tile.size[0], size[1] or tile.size[1]
            start = start.moved(-size[0] * tile.tileset.anchor[0], -size[1] * tile.tileset.anchor[1])
        shaper = node if shape_of(node) else template
        shape = "tile" if tile else shape_of(shaper) or "rectangle"
        degrees = giver("rotation").number("rotation", 0)
        to_cells = placed(node, degrees, start).moved(*offset).in_cells(self._cell)
        points = to_cells.points(read_outline(shaper, shape, size))
        points.flags.writeable = False

        properties = _merged(_merged(tile.properties if tile else {}, inherited), read_properties(node))
        stand_ins = read_stand_ins(node.place, properties, self.palette, tile) if tile else {}
        frames = sum(len(shown.animation) for shown in (tile, *stand_ins.values()) if shown)
        self._allowance.spend(len(points) + len(properties) + frames, node.place)
        types = (source.text(key, "") for source in (node, template) for key in ("type", "class"))
        width, height = self._cell
        public = MapObject(
            id=node.whole("id", 0),
            name=giver("name").text("name", ""),
            type=next(filter(None, types), tile.type if tile else ""),
            layer=layer,
            shape=shape,
            position=((node.number("x", 0) + offset[0]) / width, (node.number("y", 0) + offset[1]) / height),
            size=(size[0] / width, size[1] / height),
            angle=math.radians(degrees),
            points=points,
            visible=giver("visible").flag("visible", True) and layer_visible,
            text=giver("text").child("text").text("text", ""),
            properties=properties,
        )
        return PlacedObject(
            public,
            node.place,
            read_ground(node, properties),
            tile,
            gid,
            size,
            to_cells,
            opacity=giver("opacity").number("opacity", 1, 0, 1),
            lettering=read_lettering(giver("text").child("text")) if shape == "text" else None,
            stand_ins=stand_ins,
        )

    def _template(self, node: Node) -> tuple[Node, Palette, dict[str, Any]]:
        if (path := node.path("template")) not in self._templates:
            root = self._files.open(node, "template", "template")
            template = root.inner("object", root.value("object"))
            entries = [root.child("tileset")] if "tileset" in root else []
            properties = read_properties(template)
            read_ground(template, properties)  # a bad value is reported where it stands
            self._templates[path] = template, Palette(entries, self._files, self._tilesets), properties
        return self._templates[path]


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A class property holds only the members that were set, so it is merged too."""
    result = dict(base)
    for name, value in changes.items():
        both_classes = isinstance(value, dict) and isinstance(base.get(name), dict)
        result[name] = _merged(base[name], value) if both_classes else value
    return result
