"""Hands the art to the engine. The painters are imported late, since they load Pillow."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from rabble.engine import App, Grid
from rabble.engine.graphics import Atlas, TileLayer
from rabble.systems.rendering import Terrain, rendering_plugin

if TYPE_CHECKING:
    from PIL.Image import Image


def art_plugin(app: App) -> None:
    """Adds the battle's sprites to the atlas, and draws the world's grid as a landscape."""
    app.require(rendering_plugin)
    app.world.resource(Atlas).add_lazily(_paint_sprites)
    app.world.resource(Terrain).use(_paint_terrain)


def minimap(grid: Grid, longest_side: int = 256) -> Image:
    """A picture of the whole grid and no more, subdued so that units show up on it."""
    from rabble.demos.rts.art.terrain import paint_minimap

    return paint_minimap(grid, longest_side)


def _paint_terrain(atlas: Atlas, grid: Grid) -> list[TileLayer]:
    from rabble.demos.rts.art.terrain import paint_terrain

    return paint_terrain(atlas, grid)


def _paint_sprites(atlas: Atlas) -> None:
    for sprite in _sprites():
        atlas.add(*sprite)


@functools.cache
def _sprites() -> list[tuple[str, Image, int]]:
    """Each with its pixels to a cell. They are painted once, however many scenes show them."""
    from rabble.demos.rts.art import elephants
    from rabble.demos.rts.art.brush import PIXELS_PER_CELL
    from rabble.demos.rts.art.effects import effect_images
    from rabble.demos.rts.art.units import unit_images

    small, large = unit_images() | effect_images(), elephants.elephant_images()
    return [
        *((name, image, PIXELS_PER_CELL) for name, image in small.items()),
        *((name, image, elephants.PIXELS_PER_CELL) for name, image in large.items()),
    ]
