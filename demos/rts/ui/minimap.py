"""The minimap: the terrain, both armies and the view."""

from functools import partial
from operator import methodcaller

import numpy as np

from rabble.demos.rts import art
from rabble.demos.rts.ui.effects import MARKER_SECONDS, Effects
from rabble.demos.rts.ui.marks import FEW, dot_colors
from rabble.demos.rts.ui.pen import MARGIN, WHITE, Pen, Stroke
from rabble.demos.rts.ui.state import Box, map_box, scheme_of
from rabble.demos.rts.ui.troops import Troops
from rabble.engine import Grid, Vec2, World
from rabble.engine.graphics import Atlas, Camera, Canvas, Hud

ACTION = "minimap"
_FRAME = 5


class Painted:
    """A transient resource: the grid, and its version, that the minimap's picture shows."""

    grid: tuple[Grid, int] | None = None


def placement(world: World) -> tuple[float, float, float]:
    """The pixel of the map's top left corner, and the pixels to a cell."""
    size, (_, _, width, height) = world.resource(Camera).viewport, map_box(world)
    scale, largest = Hud.scale_for(size), scheme_of(world).minimap_size
    zoom, inset = scale * min(largest[0] / width, largest[1] / height), (MARGIN + _FRAME) * scale
    return inset, size[1] - inset - height * zoom, zoom


def covers(world: World) -> Box:
    """The pixels under the minimap and its frame."""
    left, top, right, bottom = _to_pixels(world, map_box(world))
    frame = _FRAME * Hud.scale_for(world.resource(Camera).viewport)
    return left - frame, top - frame, right + frame, bottom + frame


def to_world(world: World, pixel: Vec2) -> Vec2:
    (left, top, zoom), (_, _, width, height) = placement(world), map_box(world)
    return min(max((pixel[0] - left) / zoom, 0), width), min(max((pixel[1] - top) / zoom, 0), height)


def add_frame(world: World, pen: Pen) -> None:
    left, top, right, bottom = (side / pen.scale for side in _to_pixels(world, map_box(world)))
    pen.panel((left - _FRAME, top - _FRAME, right + _FRAME, bottom + _FRAME), ACTION)


def picture(world: World, troops: Troops) -> list[Stroke]:
    """The bare terrain, with the units on it."""
    grid, painted = world.grid, world.resource(Painted)
    if grid is None:
        return []
    if painted.grid != (grid, grid.version):
        world.resource(Atlas).add("minimap", art.minimap(grid), pivot=(0, 0))
        painted.grid = grid, grid.version
    return strokes(world, troops, 2 if len(troops.units) > FEW else 4)


def strokes(world: World, troops: Troops, dot_side: float) -> list[Stroke]:
    """The atlas's image "minimap", and one dot for each occupied square, however many units stand in it."""
    left, top, zoom = placement(world)
    width, height = (side * zoom for side in map_box(world)[2:])
    dot = max(2, round(dot_side * Hud.scale_for(world.resource(Camera).viewport)))
    columns, rows = int(width / dot) + 1, int(height / dot) + 1
    at = (troops.xy * np.float32(zoom / dot)).astype(np.int32)
    squares = np.zeros(rows * columns, np.uint32)
    squares.put(at[:, 1] * columns + at[:, 0], dot_colors(troops), mode="clip")
    taken = squares.nonzero()[0]
    x, y = taken % columns * dot + float(round(left)), taken // columns * dot + round(top) + dot / 2
    return [
        methodcaller("sprites", "minimap", (left, top), size=(width, height)),
        methodcaller("line", np.array([x, y]).T, np.array([x + dot, y]).T, squares.take(taken), dot),
        partial(draw_view_and_markers, world),
    ]


def draw_view_and_markers(world: World, screen: Canvas) -> None:
    seen, (_, _, width, height) = world.resource(Camera).view, map_box(world)
    box = _to_pixels(world, (max(seen[0], 0), max(seen[1], 0), min(seen[2], width), min(seen[3], height)))
    x0, y0, x1, y1 = (int(side) + 0.5 for side in box)
    screen.line([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], [(x1, y0), (x1, y1), (x0, y1), (x0, y0)], WHITE)
    if len(markers := world.resource(Effects).markers.recent(world, MARKER_SECONDS)):
        left, top, zoom = placement(world)
        tint, scale = markers[:, 3].astype(np.int64), 0.3 * Hud.scale_for(screen.size)
        screen.sprites("marker", markers[:, 1:3] * zoom + (left, top), scale=scale, tint=tint)


def _to_pixels(world: World, box: Box) -> Box:
    left, top, zoom = placement(world)
    return left + box[0] * zoom, top + box[1] * zoom, left + box[2] * zoom, top + box[3] * zoom
