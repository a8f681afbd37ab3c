"""Tiles of slow ground: mud, and the shallow water that stands in it."""

import numpy as np

from rabble.demos.rts.art.brush import Colour
from rabble.demos.rts.art.fields import Glaze, Indices, Pixels, corner_depths, facets, noise, ramp, split

MUD: Colour = (116, 96, 64)
WATER: Colour = (112, 164, 156)

PERIOD = 4  # tiles before the texture repeats
_TILE = 24
_SIDE = _TILE * PERIOD


def marsh_tiles(mud_cases: Indices, water_cases: Indices, phases: Indices) -> Pixels:
    """One tile for each triple: which corners are muddy, which of those are flooded, and its phase."""
    rng = np.random.default_rng(8)
    shape = (_SIDE, _SIDE)
    fray = 0.13 * noise(shape, 20, rng) + 0.06 * noise(shape, 7, rng)
    clods = noise(shape, 7, rng) + 0.5 * noise(shape, 3, rng)
    relief = clods - np.roll(clods, (1, 1), axis=(0, 1))
    _, ripple, _ = facets(_SIDE, 6, rng)
    glint = ramp(ripple, 1.5, 0) * ramp(noise(shape, 12, rng), -0.5, 0.8)
    fray, clods, relief, glint = (split(texture, _TILE)[phases] for texture in (fray, clods, relief, glint))

    depths = corner_depths(_TILE)
    mud, water = depths[mud_cases] + fray, depths[water_cases] + fray
    flooded = ramp(water, -0.04, 0.02)
    glaze = Glaze(mud.shape)
    glaze.coat(MUD, 0.92 * ramp(mud + 0.12 * clods, -0.24, 0.2), 1 + 0.13 * relief + 0.04 * clods)
    glaze.coat((120, 132, 128), 0.6 * ramp(clods, -0.8, -1) * ramp(mud, 0.1, 0.3))  # puddles
    glaze.coat((40, 34, 26), 0.4 * ramp(water, -0.3, 0))
    glaze.coat(WATER, flooded * (0.55 + 0.35 * ramp(water, 0, 0.3)), 1 + 0.015 * clods)
    glaze.coat((214, 238, 232), flooded * (0.45 * ramp(water, 0.12, 0.03) + 0.2 * glint))
    return glaze.pixels()
