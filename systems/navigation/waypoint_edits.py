"""Brings the nodes and edges that follow from walls up to date, by redoing those near an edit."""

import numpy as np
from numpy.typing import NDArray

from rabble.systems.navigation.waypoint_sight import Floats, Longs, Sight, Walls, corner_nodes, lines_touch

Bends = NDArray[np.uint8]

_TILE = 16
_MOST_BOXES = 64
_FEW_LOOKS = 256
_MARGIN = 1e-3


def changed_boxes(before: Walls, after: Walls, radius: float = 0.0) -> Floats:
    """A few boxes (left, top, right, bottom) that hold every place where a body touches a changed cell."""
    cells = np.column_stack(np.divmod(np.flatnonzero(before != after), before.shape[1])[::-1])
    if len(cells) == 0:
        return np.empty((0, 4))
    tile = _TILE
    while True:
        tiles = cells[:, 1] // tile * before.shape[1] + cells[:, 0] // tile
        order = np.argsort(tiles, kind="stable")
        firsts = np.flatnonzero(np.diff(tiles[order], prepend=-1))
        if len(firsts) <= _MOST_BOXES:
            break
        tile *= 2
    lows, highs = (bound.reduceat(cells[order], firsts) for bound in (np.minimum, np.maximum))
    return np.hstack([lows - radius - _MARGIN, highs + 1 + radius + _MARGIN])


def renewed_corners(
    nodes: Floats, bends: Bends, walls: Walls, radius: float, boxes: Floats
) -> tuple[Floats, Bends, Longs]:
    """The corners of `walls`, their bends, and the new number of each old node that is outside `boxes`."""
    kept = np.flatnonzero(~_inside(nodes, boxes))
    found = [(nodes[kept], bends[kept])]
    for index, box in enumerate(boxes):
        points, ways = corner_nodes(walls, radius, box)
        own = _inside(points, boxes[index : index + 1]) & ~_inside(points, boxes[:index])
        found.append((points[own], ways[own]))
    points, ways = (np.concatenate(parts) for parts in zip(*found, strict=True))
    order = np.argsort(points.round(9).view(np.complex128)[:, 0], kind="stable")
    places, renumbered = np.empty(len(order), np.int64), np.full(len(nodes), -1)
    places[order] = np.arange(len(order))
    renumbered[kept] = places[: len(kept)]
    return points[order], ways[order], renumbered


def renewed_pairs(
    nodes: Floats, pairs: Longs, renumbered: Longs, sight: Sight, bends: Bends | None, boxes: Floats
) -> Longs:
    """`sight.pairs(bends)`, from the `pairs` that the old `nodes` had."""
    count = len(sight.nodes)
    if sight.looks_for(boxes) > max(count / 2, _FEW_LOOKS):
        return sight.pairs(bends)
    kept = renumbered.take(pairs.compress(~lines_touch(nodes, pairs, boxes), axis=0))
    fresh = sight.pairs(bends, boxes)
    places = np.searchsorted(kept[:, 0] * count + kept[:, 1], fresh[:, 0] * count + fresh[:, 1])
    return np.insert(kept.reshape(-1), 2 * places.repeat(2), fresh.reshape(-1)).reshape(-1, 2)


def _inside(points: Floats, boxes: Floats) -> NDArray[np.bool_]:
    return lines_touch(points, np.arange(len(points)).repeat(2).reshape(-1, 2), boxes)
