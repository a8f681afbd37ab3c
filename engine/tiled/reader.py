"""From a Tiled file to a `GameMap`."""

from pathlib import Path

from rabble.engine.maps import MAX_MAP_SIDE, GameMap
from rabble.engine.tiled.costs import build_grid
from rabble.engine.tiled.drawing import MapDrawing
from rabble.engine.tiled.files import parse
from rabble.engine.tiled.layers import Layer, read_layers, span
from rabble.engine.tiled.limits import MAX_TILES, Allowance
from rabble.engine.tiled.nodes import read_properties
from rabble.engine.tiled.objects import ObjectReader


def read_tiled_map(file: Path, text: str) -> GameMap:
    root = parse(file, text, "map")
    if "orientation" not in root:
        raise root.error("this is not a Tiled map: it has no 'orientation'.")
    if (orientation := root.text("orientation")) != "orthogonal":
        raise root.error(f"the map is {orientation!r:.60}, and only orthogonal maps can be loaded.")
    cell = root.whole("tilewidth", low=1), root.whole("tileheight", low=1)

    def stated_size() -> tuple[int, int]:
        return root.whole("width", None, 1, MAX_MAP_SIDE), root.whole("height", None, 1, MAX_MAP_SIDE)

    infinite = root.flag("infinite")
    objects = ObjectReader(root, cell)
    allowance = Allowance(MAX_TILES, "tiles in all its layers")
    layers = list(read_layers(Layer(root), objects.palette, (0, 0) if infinite else stated_size(), allowance))
    boxes = [(*layer.corner(cell), layer.tiles.kinds.shape) for layer in layers if layer.tiles]
    left, top, width, height = span(root, boxes) if infinite and boxes else (0, 0, *stated_size())
    for layer in layers:
        layer.offset = layer.offset[0] - left * cell[0], layer.offset[1] - top * cell[1]
        nodes = layer.node.children("objects")
        layer.objects = [objects.read(node, layer.name, layer.visible, layer.offset) for node in nodes]

    for layer in layers:
        if layer.stand_ins and layer.node.text("type") == "tilelayer":
            allowance.spend(width * height, layer.node.place)
    grid = build_grid(layers, (width, height), cell)
    return GameMap(
        grid,
        objects=tuple(thing.public for layer in layers for thing in layer.objects),
        properties=read_properties(root),
        origin=(left, top),
        tile_size=cell,
        draw=MapDrawing(root, layers, cell, (left, top), grid.walls.copy()),
    )
