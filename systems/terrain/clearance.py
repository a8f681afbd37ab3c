"""How far each cell is from a wall, and which walls are too small to shape the map."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from rabble.systems.terrain.settings import Sizes
from rabble.systems.terrain.tiles import Ints, Labels, Mask, Tile, extents, groups, label, tiles

_NEAR = 2  # an obstacle forms a gap with what is within this many times its own length


def clearances(walls: Mask, sizes: Sizes) -> NDArray[np.uint16]:
    """The squared distance from each cell's middle to that of the nearest wall, up to a limit."""
    found, most = np.empty(walls.shape, np.uint16), sizes.most_clearance
    for tile in tiles(walls.shape, sizes.tile):
        window, own = _framed(walls, tile, most, True)
        if window.any():
            rows, columns = _nearest(window)[(slice(None), *own)]
            y, x = np.ogrid[own]
            found[tile.cells] = np.minimum((rows - y) ** 2 + (columns - x) ** 2, most**2)
        else:
            found[tile.cells] = most**2
    return found


def without_clutter(walls: Mask, sizes: Sizes) -> Mask:
    """The walls less the rocks and thickets that stand free in open ground."""
    obstacles, count = label(walls, sizes.tile, corners=True)
    height, width = walls.shape
    # The last obstacle is what lies beyond the map.
    boxes = np.vstack([extents(obstacles, count, sizes.tile).boxes, (-1e6, -1e6, 1e6, 1e6)])
    lengths = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    lengths[(boxes[:, :2] == 0).any(axis=1) | (boxes[:, 2] == width) | (boxes[:, 3] == height)] = np.inf
    if not (lengths <= sizes.clutter).any():
        return walls
    pairs = np.hstack(
        [_near_pairs(obstacles, lengths, tile, sizes) for tile in tiles(walls.shape, sizes.tile)]
    )
    group = groups(count + 1, pairs[0], pairs[1])
    lows, highs = np.full((count + 1, 2), np.inf), np.full((count + 1, 2), -np.inf)
    np.minimum.at(lows, group, boxes[:, :2])
    np.maximum.at(highs, group, boxes[:, 2:])
    longest = np.zeros(count + 1)
    np.maximum.at(longest, group, lengths)
    stays = ((longest > sizes.clutter) | ((highs - lows).max(axis=1) > 2 * sizes.clutter))[group]
    kept = walls.copy()
    for tile in tiles(walls.shape, sizes.tile):
        kept[tile.cells] &= stays[obstacles[tile.cells]]
    return kept


def _near_pairs(obstacles: Labels, lengths: NDArray[np.float64], tile: Tile, sizes: Sizes) -> Ints:
    """Each small obstacle, with those that it faces across a narrow gap."""
    widest = sizes.clutter * 2 / 3
    window, (rows, columns) = _framed(obstacles, tile, math.ceil(widest) + 4, len(lengths) - 1)
    found = [np.empty((2, 0), np.int64)]
    if not (window >= 0).any():
        return found[0]
    nearest = _nearest(window >= 0)[:, rows.start : rows.stop + 1, columns.start : columns.stop + 1]
    owners = window[nearest[0], nearest[1]]
    for beside in (np.s_[:-1, 1:], np.s_[1:, :-1]):
        differ = owners[:-1, :-1] != owners[beside]
        pairs = np.stack([owners[:-1, :-1][differ], owners[beside][differ]])
        apart = [np.maximum(abs(along[:-1, :-1][differ] - along[beside][differ]) - 1, 0) for along in nearest]
        shorter = lengths[pairs].min(axis=0)
        near = (shorter <= sizes.clutter) & (np.hypot(*apart) <= np.minimum(_NEAR * shorter, widest))
        found.append(
            np.stack(
                np.divmod(np.unique(pairs[0, near] * np.int64(len(lengths)) + pairs[1, near]), len(lengths))
            )
        )
    return np.hstack(found)


def _framed(
    plane: NDArray[np.generic], tile: Tile, margin: int, outside: float
) -> tuple[NDArray[np.int32], tuple[slice, slice]]:
    """The tile with a margin that ends one cell beyond the map, and the tile's place in that."""
    height, width = plane.shape
    left, top = max(tile.left - margin, -1), max(tile.top - margin, -1)
    frame = Tile(left, top, min(tile.right + margin, width + 1), min(tile.bottom + margin, height + 1))
    own = Tile(tile.left - left, tile.top - top, tile.right - left, tile.bottom - top)
    return frame.window(plane, 0, outside), own.cells


def _nearest(walls: NDArray[np.generic]) -> NDArray[np.int32]:
    """The row and column of each cell's nearest wall."""
    found = ndimage.distance_transform_edt(np.logical_not(walls), return_distances=False, return_indices=True)
    return np.asarray(found)
