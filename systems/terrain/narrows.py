"""Finds where the ground narrows.

Clearance is taken as height, so that open places are hills. Every cell climbs to a top, and hills with a
high pass between them are joined. A pass that is left is a chokepoint, and is spanned by its shortest line.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree

from rabble.systems.terrain.clearance import clearances, without_clutter
from rabble.systems.terrain.features import Point
from rabble.systems.terrain.settings import Sizes
from rabble.systems.terrain.tiles import (
    Floats,
    Ints,
    Labels,
    Mask,
    Tile,
    best_of_each,
    cell_tile,
    groups,
    label,
    look_up_points,
    relabel,
    tiles,
)

Heights = NDArray[np.uint16]
Line = tuple[Point, Point]

_OPPOSITE = -0.5  # the cosine of the least angle between a chokepoint's ends, seen from its pass
_STRAIGHT, _SLANTING = ((1, 0), (0, 1)), ((1, 1), (-1, 1))
_LONGEST_SLIDE = 512
_NOOK_SHARE = 0.5  # of the width of the map's usual region


def find_narrows(walls: Mask, clearance: Heights, sizes: Sizes) -> list[Line]:
    shaping = without_clutter(walls, sizes)
    heights = clearance if shaping is walls else clearances(shaping, sizes)
    hills, count = label(~shaping, sizes.tile, links=lambda tile: _climbs(heights, tile))
    relabel(hills, _joined_hills(hills, count, heights, sizes), sizes.tile)
    lines = (
        narrowest_line(shaping, x, y, math.sqrt(height)) for x, y, height in _passes(hills, heights, sizes)
    )
    found = {line for line in lines if line and math.dist(*line) <= sizes.widest}
    return sorted(found, key=lambda line: (line[0][1] + line[1][1], line[0][0] + line[1][0], line))


def _climbs(heights: Heights, tile: Tile) -> tuple[Mask, Mask]:
    """Each cell is linked to its highest neighbour. On the level, it goes down the map or to the right."""
    window = tile.window(heights, 2, 0).astype(np.int32) * 8
    here = window[1:-1, 1:-1]
    up, left, right, down = (
        window[:-2, 1:-1],
        window[1:-1, :-2] + 1,
        window[1:-1, 2:] + 3,
        window[2:, 1:-1] + 4,
    )
    step = np.maximum.reduce([up, left, here + 2, right, down]) & 7
    step[here == 0] = 2
    own = step[1:-1, 1:-1]
    return (own == 3) | (step[1:-1, 2:] == 1), (own == 4) | (step[2:, 1:-1] == 0)


def _borders(hills: Labels, heights: Heights, tile: Tile, steps: Sequence[tuple[int, int]]) -> Ints:
    """For each step from one hill to another: the hills, the lower height, its cell, and the other cell."""
    owners, levels, found = tile.window(hills, 1, -1), tile.window(heights, 1, 0), []
    own = owners[1:-1, 1:-1]
    rows, columns = own.shape
    for dx, dy in steps:
        beside = np.s_[1 + dy : 1 + dy + rows, 1 + dx : 1 + dx + columns]
        differ = (own != owners[beside]) & (own >= 0) & (owners[beside] >= 0)
        differ &= (owners[beside[0], 1:-1] >= 0) & (owners[1:-1, beside[1]] >= 0)  # no corner is cut
        step = dy * hills.shape[1] + dx
        x, y = tile.where(differ)
        first, second = own[differ], owners[beside][differ]
        here, there = levels[1:-1, 1:-1][differ], levels[beside][differ]
        cells = y * hills.shape[1] + x + step * np.stack([there < here, there >= here])
        found.append([np.minimum(first, second), np.maximum(first, second), np.minimum(here, there), *cells])
    return np.hstack(found)


def _highest(borders: Ints, keys: NDArray[np.integer]) -> Ints:
    return borders[:, best_of_each(keys, -borders[2], borders[3])]


def _joined_hills(hills: Labels, count: int, heights: Heights, sizes: Sizes) -> Labels:
    peaks, areas, found = np.zeros(count + 1, np.uint16), np.zeros(count + 1, np.int32), []
    for tile in tiles(hills.shape, sizes.tile):
        np.maximum.at(peaks, hills[tile.cells].ravel(), heights[tile.cells].ravel())
        np.add.at(areas, hills[tile.cells].ravel(), np.int32(1))
        borders = _borders(hills, heights, tile, _STRAIGHT + _SLANTING)
        found.append(_highest(borders, borders[0] * count + borders[1])[:3].astype(np.int32))
    passes = np.hstack(found)
    del found
    passes = passes[:, np.lexsort((passes[1], passes[0], -passes[2]))]
    tops = 2 * np.sqrt(peaks[:-1], dtype=np.float64) - 1  # as widths
    joined = _join(passes, tops, lambda gap, lower, higher: not _is_narrow(gap, lower, higher, sizes))
    # A small room is a nook only on a map of larger ones.
    np.maximum.at(widths := np.zeros(joined.max(initial=-1) + 1), joined, tops)
    usual = np.quantile(widths[joined], 0.5, weights=areas[:-1], method="inverted_cdf") if count else 0
    nook = min(sizes.nook, usual * _NOOK_SHARE)
    # A yard that is strewn with rocks is no nook, however little room there is between them.
    is_yard = (np.bincount(joined, areas[:-1]) >= 3 * nook**2) & (widths >= nook / 2)
    widths[is_yard] = np.maximum(widths[is_yard], nook)
    passes[:2] = joined[passes[:2]]
    return _join(passes[:, passes[0] != passes[1]], widths, lambda gap, lower, higher: lower < nook)[joined]


def _join(passes: NDArray[np.int32], tops: Floats, joins: Callable[[float, float, float], bool]) -> Labels:
    """From the highest pass down, ask `joins(gap, lower top, higher top)` of the hills on its sides."""
    parents = np.arange(len(tops), dtype=np.int32)
    top: Any = tops.data  # these views index as fast as lists, in less memory
    parent, stands = parents.data, bytearray(len(tops))
    for first, second, height in zip(*(np.ascontiguousarray(row).data for row in passes), strict=True):
        while (above := parent[first]) != first:
            parent[first], first = parent[above], parent[above]
        while (above := parent[second]) != second:
            parent[second], second = parent[above], parent[above]
        if first != second:
            if top[first] < top[second]:
                first, second = second, first
            # A hill that stands apart at one pass does so at all the narrower ones.
            if not stands[second] and joins(2 * math.sqrt(height) - 1, top[second], top[first]):
                parent[second] = first
            else:
                stands[second] = True
    return groups(len(tops), np.arange(len(tops)), parents)


def _is_narrow(gap: float, lower: float, higher: float, sizes: Sizes) -> bool:
    if lower - gap < 2 or gap > sizes.widest:  # less is only the grain of the grid, as at a corridor's bend
        return False
    return gap <= sizes.narrowing * math.sqrt(lower * min(higher, lower / sizes.narrowing))


def _passes(hills: Labels, heights: Heights, sizes: Sizes) -> list[tuple[int, int, int]]:
    """The x, y and height of the highest cell of each stretch of border."""
    borders = np.hstack(
        [_borders(hills, heights, tile, _STRAIGHT) for tile in tiles(hills.shape, sizes.tile)]
    )
    y, x = np.divmod(borders[3:], hills.shape[1])
    places = np.column_stack([x.mean(axis=0), y.mean(axis=0), borders[0] * 2, borders[1] * 2])
    touching = KDTree(places).query_pairs(1.01, output_type="ndarray")
    _, _, levels, cells, _ = _highest(borders, groups(len(places), touching[:, 0], touching[:, 1]))
    y, x = np.divmod(cells, hills.shape[1])
    return list(zip(x.tolist(), y.tolist(), levels.tolist(), strict=True))


def narrowest_line(walls: Mask, x: int, y: int, clearance: float) -> Line | None:
    """The shortest line between walls on opposite sides of a cell, or of one beside it."""
    best = _narrowest_gap(walls, x, y, clearance)
    # In a tight place, such as a door in a room's corner, the pass may be a cell or two from the gap.
    for _ in range(3 if clearance <= 4 else 0):
        if best and best.is_square:
            break
        beside = np.array([(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)])
        cells = beside[~look_up_points(walls, beside, True)].tolist()
        gaps = [(gap, cell) for cell in cells if (gap := _narrowest_gap(walls, cell[0], cell[1], clearance))]
        if not gaps or (best and min(gaps)[0].size >= best.size):
            break
        best, (x, y) = min(gaps)
    return best and _between(walls, best.first, best.second)


class _Gap(NamedTuple):
    size: tuple[int, int]  # squared, between the cells' edges and between their middles
    first: tuple[int, int]
    second: tuple[int, int]

    @property
    def is_square(self) -> bool:
        return self.first[0] == self.second[0] or self.first[1] == self.second[1]


def _narrowest_gap(walls: Mask, x: int, y: int, clearance: float) -> _Gap | None:
    margin = math.ceil(clearance * 1.25) + 2
    window = cell_tile(x, y).window(walls, margin + 1, True)
    buried = window[:-2, 1:-1] & window[2:, 1:-1] & window[1:-1, :-2] & window[1:-1, 2:]
    dy, dx = np.array(np.nonzero(window[1:-1, 1:-1] & ~buried)) - margin
    away = np.hypot(dx, dy)
    dx, dy, away = dx[away <= margin], dy[away <= margin], away[away <= margin]
    firsts, seconds = np.nonzero(
        np.triu(np.outer(dx, dx) + np.outer(dy, dy) <= _OPPOSITE * np.outer(away, away))
    )
    across, down = abs(dx[firsts] - dx[seconds]), abs(dy[firsts] - dy[seconds])
    gaps = np.maximum(across - 1, 0) ** 2 + np.maximum(down - 1, 0) ** 2
    # A line along one wall, or over a bay in it, does not cross the way.
    rows, columns = np.ogrid[-margin - 1 : margin + 2, -margin - 1 : margin + 2]
    pieces = ndimage.label(window & (rows**2 + columns**2 <= margin**2), np.ones((3, 3)))[0]
    piece = pieces[dy + margin + 1, dx + margin + 1]
    halfway = (margin + 1 + (along[firsts] + along[seconds]) // 2 for along in (dy, dx))
    crosses = (piece[firsts] != piece[seconds]) & ~window[tuple(halfway)]
    if not crosses.any():
        return None
    apart = across**2 + down**2
    best = np.lexsort((away[firsts] + away[seconds], apart, gaps, ~crosses))[0]
    first, second = ((x + dx.item(end[best]), y + dy.item(end[best])) for end in (firsts, seconds))
    return _Gap((gaps.item(best), apart.item(best)), first, second)


def _between(walls: Mask, first: tuple[int, int], second: tuple[int, int]) -> Line:
    """The shortest line between two wall cells. In a straight passage, it is put halfway along."""
    (x, y), (far_x, far_y) = first, second
    if y == far_y:
        middle = _halfway(walls, y, min(x, far_x), max(x, far_x))
        return (min(x, far_x) + 1.0, middle), (float(max(x, far_x)), middle)
    if x == far_x:
        middle = _halfway(walls.T, x, min(y, far_y), max(y, far_y))
        return (middle, min(y, far_y) + 1.0), (middle, float(max(y, far_y)))
    ends = (
        (float(x + (far_x > x)), float(y + (far_y > y))),
        (float(far_x + (x > far_x)), float(far_y + (y > far_y))),
    )
    return min(ends), max(ends)


def _halfway(walls: Mask, row: int, left: int, right: int) -> float:
    section = Tile(left, row, right + 1, row + 1).window(walls, 0, True)
    ends = []
    for step in (-1, 1):
        end = row
        while abs(end - row) < _LONGEST_SLIDE and 0 <= end + step < len(walls):
            if (Tile(left, end + step, right + 1, end + step + 1).window(walls, 0, True) != section).any():
                break
            end += step
        ends.append(end)
    return (ends[0] + ends[1] + 1) / 2
