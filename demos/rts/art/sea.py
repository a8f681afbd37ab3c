"""Tiles of sea, and of the beach round it."""

import numpy as np

from rabble.demos.rts.art.brush import Colour
from rabble.demos.rts.art.fields import Glaze, Indices, Pixels, corner_depths, facets, noise, ramp, split

SAND: Colour = (218, 198, 142)
SHALLOWS: Colour = (78, 172, 180)
DEEP: Colour = (26, 84, 130)
_FOAM: Colour = (240, 250, 246)

PERIOD = 4  # tiles before the texture repeats
_TILE = 32
_SIDE = _TILE * PERIOD


def sea_tiles(sand_cases: Indices, sea_cases: Indices, phases: Indices) -> Pixels:
    """One tile for each triple: which corners are sand, which of those are under water, and its phase."""
    rng = np.random.default_rng(11)
    shape = (_SIDE, _SIDE)
    fray = 0.11 * noise(shape, 28, rng) + 0.035 * noise(shape, 9, rng)
    grain = 0.6 * noise(shape, 2, rng) + 0.6 * noise(shape, 6, rng)
    _, gap, _ = facets(_SIDE, 6, rng)
    ripples = ramp(gap, 2.2, 0) * ramp(noise(shape, 14, rng), -0.4, 0.9)
    surf = ramp(noise(shape, 16, rng), -0.6, 0.4)
    fray, grain, ripples, surf = (split(texture, _TILE)[phases] for texture in (fray, grain, ripples, surf))

    depths = corner_depths(_TILE)
    sand, sea = depths[sand_cases] + 1.2 * fray, depths[sea_cases] + fray
    flooded = ramp(sea, -0.03, 0.02)
    glaze = Glaze(sea.shape)
    glaze.coat(SAND, ramp(sand + 0.12 * grain, -0.22, 0.22), 1 + 0.035 * grain)
    glaze.coat((132, 112, 76), 0.42 * ramp(sea, -0.3, -0.05))
    glaze.coat(SHALLOWS, flooded * (0.55 + 0.45 * ramp(sea, 0, 0.35)))
    foam = 0.85 * ramp(sea, 0.11, 0.04) + 0.5 * surf * ramp(abs(sea - 0.26), 0.05, 0.01)
    glaze.coat(_FOAM, flooded * np.maximum(foam, 0.16 * ripples))
    return glaze.pixels()
