"""Every picture by its name. Each is painted once, however many games are played."""

import functools

from PIL.Image import Image

from rabble.demos.rts.art.brush import PIXELS_PER_CELL
from rabble.demos.rts.art.landscape import Landscape, survey_coast
from rabble.demos.skirmish.art.buildings import building_images, rubble_image, site_images
from rabble.demos.skirmish.art.folk import folk_images
from rabble.demos.skirmish.art.icons import icon_images
from rabble.demos.skirmish.art.nature import nature_images
from rabble.demos.skirmish.art.wisps import wisp_images
from rabble.demos.skirmish.maps import WATER
from rabble.engine import Grid
from rabble.engine.graphics import Atlas


@functools.cache
def scenery() -> dict[str, Image]:
    return building_images() | nature_images() | wisp_images()


@functools.cache
def life() -> dict[str, Image]:
    return site_images() | folk_images() | icon_images() | {"rubble": rubble_image()}


def hang(atlas: Atlas, images: dict[str, Image]) -> None:
    for name, image in images.items():
        atlas.add(name, image, PIXELS_PER_CELL)


def survey(grid: Grid) -> Landscape:
    return survey_coast(grid, grid.terrain_mask(WATER))
