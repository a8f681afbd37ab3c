"""Hands the art to the engine. The painters are imported late, since they load Pillow."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rabble.engine import App, Grid, InvalidValueError, World
from rabble.engine.graphics import Atlas, Canvas, TileLayer, graphics_plugin

if TYPE_CHECKING:
    from PIL.Image import Image

_UNDER_EVERYTHING = -1000


class PaintedTerrain:
    """A transient resource: the tile layers, and the grid as it was when they were painted."""

    def __init__(self) -> None:
        self.source: tuple[Grid, int] | None = None
        self.layers: list[TileLayer] = []


def art_plugin(app: App) -> None:
    """Adds the battle's sprites to the atlas, and draws the world's grid as a landscape."""
    app.require(graphics_plugin)
    app.world.resource(Atlas).add_lazily(_paint_sprites)
    app.add_resource(PaintedTerrain(), transient=True)
    app.add_draw(draw_landscape, order=_UNDER_EVERYTHING)


def minimap(grid: Grid, longest_side: int = 256) -> Image:
    """A picture of the whole grid and no more, subdued so that units show up on it."""
    if not isinstance(longest_side, int) or longest_side < 1:
        raise InvalidValueError(f"A minimap's longest_side is 1 or more pixels, not {longest_side!r:.60}.")
    from rabble.demos.rts.art.terrain import paint_minimap

    return paint_minimap(grid, longest_side)


def draw_landscape(world: World, canvas: Canvas) -> None:
    grid, painted = world.grid, world.resource(PaintedTerrain)
    if grid is None:
        return
    if painted.source != (grid, grid.version):
        from rabble.demos.rts.art.terrain import paint_terrain

        painted.layers = paint_terrain(world.resource(Atlas), grid)
        painted.source = grid, grid.version
    for layer in painted.layers:
        canvas.tiles(layer)


def _paint_sprites(atlas: Atlas) -> None:
    from rabble.demos.rts.art.brush import PIXELS_PER_CELL
    from rabble.demos.rts.art.effects import effect_images
    from rabble.demos.rts.art.units import unit_images

    for name, image in (unit_images() | effect_images()).items():
        atlas.add(name, image, PIXELS_PER_CELL)
