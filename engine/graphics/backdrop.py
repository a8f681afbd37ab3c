"""The picture of the frozen scenes, which the scene above them draws first."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from rabble.engine.graphics.atlas import Atlas
from rabble.engine.graphics.sheet import Picture

if TYPE_CHECKING:
    from PIL.Image import Image

    from rabble.engine.app import App
    from rabble.engine.graphics.canvas import Canvas
    from rabble.engine.world import World

_NAME = "the scenes beneath"
_LONGEST_SIDE = 2040  # a larger picture would double the atlas's side


def hold_backdrop(app: App, image: Image) -> None:
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    app.require(_backdrop_plugin)
    pixels = np.array(image.convert("RGBA"))
    app.world.resource(Atlas)._put(Picture(_NAME, pixels, 1.0, (0.0, 0.0), scalable=False))


def _backdrop_plugin(app: App) -> None:
    app.add_draw(_draw_backdrop, order=-math.inf)


def _draw_backdrop(world: World, canvas: Canvas) -> None:
    canvas.screen.sprites(_NAME, (0, 0), size=canvas.size)
