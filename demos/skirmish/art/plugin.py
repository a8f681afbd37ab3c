"""Hands the art to the engine. The painters are imported late, since they load Pillow."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from rabble.components import Torso
from rabble.demos import rts
from rabble.demos.skirmish.maps import WATER
from rabble.demos.skirmish.state import TEAMS
from rabble.engine import App, Grid
from rabble.engine.graphics import Atlas, TileLayer
from rabble.systems.animation import Clip, Rig
from rabble.systems.rendering import Terrain

if TYPE_CHECKING:
    from PIL.Image import Image

_WET = 3.0  # the cost that the battle's art draws as water


def art_plugin(app: App) -> None:
    app.require(rts.art.art_plugin)
    app.world.resource(Atlas).add_lazily(_paint_sprites)
    painted: dict[bytes, list[TileLayer]] = {}

    def paint(atlas: Atlas, grid: Grid) -> list[TileLayer]:
        from rabble.demos.rts.art.terrain import paint_terrain

        shown = _as_shown(grid)
        if (key := shown.costs.tobytes()) not in painted:
            painted.clear()
            painted[key] = paint_terrain(atlas, shown)
        return painted[key]

    app.world.resource(Terrain).use(paint)


def rig(team: str, kind: str) -> Rig:
    if kind in rts.armies.KINDS:
        return rts.armies._rig(team, kind)
    return Rig(f"{team}/{kind}", {Torso: [Clip("idle", [f"{team}/{kind}/idle/0"])]})


def minimap(grid: Grid, longest_side: int = 256) -> Image:
    """A picture of the whole grid and no more, subdued so that units show up on it."""
    return rts.art.minimap(_as_shown(grid), longest_side)


def _as_shown(grid: Grid) -> Grid:
    return Grid(np.where(grid.terrain_mask(WATER), _WET, grid.costs))


def _paint_sprites(atlas: Atlas) -> None:
    from rabble.demos.rts.art import elephants, units
    from rabble.demos.rts.art.brush import PIXELS_PER_CELL
    from rabble.demos.skirmish.art.shapes import images

    figures = units.unit_images() | elephants.elephant_images()
    icons = {
        f"{team}/{kind}/icon": figures[f"{team}/{kind}/aim/0"] for team in TEAMS for kind in rts.armies.KINDS
    }
    for name, image in (images() | icons).items():
        atlas.add(name, image, PIXELS_PER_CELL)
