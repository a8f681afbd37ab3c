"""The playground's colours and tiles."""

import numpy as np
from numpy.typing import NDArray

from rabble.engine.graphics import Atlas, rgba

TEXT, DIM, FAINT, INK = 0xEEF2F8FF, 0x9AA7BCFF, 0x6B7890FF, 0x090C12FF
PATH, START, GOAL, WARNING = 0xFFD447FF, 0x4BE08AFF, 0xFF5C6CFF, 0xFFA149FF
WALL, SWAMP, GROUND = 0x9AA6BCFF, 0x7C9A3EFF, 0x2A3446FF

SHADES = 48
_STOPS = np.array([(74, 48, 170), (52, 88, 214), (30, 150, 222), (64, 214, 214)])
_RAMP = np.column_stack([np.interp(np.linspace(0, 3, SHADES), range(4), part) for part in _STOPS.T])
_RAMP = np.vstack([_RAMP, (226, 255, 250)]).astype(np.int64)
RAMP = np.asarray(rgba(*_RAMP.T), np.int64)
"""From the first explored to the last, and then the colour of the front."""

GROUND_TILES = ["paths/ground", "paths/swamp", "paths/road"]
COVER_TILES = [*(f"paths/wall/{sides}" for sides in range(16)), "paths/reeds/0", "paths/reeds/1"]
HINT_TILES = ["paths/hint/wall", "paths/hint/swamp"]
CELL_TILES = [f"paths/cell/{shade}" for shade in range(SHADES + 1)]
FLAT_TILES = [*(f"paths/flat/{shade}" for shade in range(SHADES + 1)), "paths/flat/unexplored"]
_SIDE = 32

Image = NDArray[np.float64]


def paint(atlas: Atlas) -> None:
    images = [_squared((22, 28, 40), 1.45), _squared((58, 74, 34), 1.12), _squared((66, 58, 48), 1.2)]
    images += [*map(_wall, range(16)), _reeds(((10, 15), (22, 27))), _reeds(((21, 16), (9, 27)))]
    images += [_flat((8, 10, 16), 110), _flat((110, 140, 40), 80)]
    images += [_inset(color) for color in _RAMP]
    images += [*(_flat(color, 150) for color in _RAMP), _flat((120, 150, 200), 34)]
    names = GROUND_TILES + COVER_TILES + HINT_TILES + CELL_TILES + FLAT_TILES
    for name, image in zip(names, images, strict=True):
        atlas.add(name, np.clip(image, 0, 255).astype(np.uint8), len(image))
    y, x = (np.indices((64, 64)) + 0.5) / 64 - 0.5
    depth = np.minimum(0.07 - np.abs(x + np.abs(y) - 0.2) * 0.7, 0.3 - np.abs(y))
    chevron = np.dstack([np.full((64, 64, 3), 255), 255 * np.clip(depth * 64 + 0.5, 0, 1)])
    atlas.add("paths/arrow", chevron.astype(np.uint8), 64)


def _flat(color: object, opacity: int = 255, side: int = 1) -> Image:
    return np.tile(np.append(np.array(color, np.float64), opacity), (side, side, 1))


def _squared(color: tuple[int, int, int], line: float) -> Image:
    image = _flat(color, side=_SIDE)
    image[:2, :, :3] *= line
    image[2:, :2, :3] *= line
    return image


def _inset(color: object) -> Image:
    image = _flat(color, 165, _SIDE)
    image[:2, :, 3] = image[:, :2, 3] = 95
    return image


def _wall(open_sides: int) -> Image:
    """The bits are for ground above, to the left, to the right and below."""
    light = np.ones((_SIDE, _SIDE, 1))
    edges = (light[:3], 1.3), (light[:, :2], 1.15), (light[:, -2:], 0.8), (light[-8:], 0.55)
    for bit, (edge, brightness) in enumerate(edges):
        if open_sides >> bit & 1:
            edge[:] = brightness
    return light * (114, 127, 152)


def _reeds(roots: tuple[tuple[int, int], ...]) -> Image:
    """They are drawn over the explored cells, so that swamp can still be told from ground."""
    y, x = np.indices((_SIDE, _SIDE)) + 0.5
    cover = np.zeros((_SIDE, _SIDE))
    for root_x, root_y in roots:
        for lean, height in ((-0.55, 7), (0.0, 10), (0.55, 7)):
            up = root_y - y
            blade = np.clip(1.3 - np.abs(x - root_x - lean * up), 0, 1) * (up > 0) * (up < height)
            cover = np.maximum(cover, blade)
    share = cover[:, :, None]
    return np.asarray(_flat((70, 96, 28), 105, _SIDE) * (1 - share) + share * (158, 190, 84, 230))
