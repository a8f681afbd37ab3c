"""How much is seen from where: hidden spots, vantage points, and lines of fire."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from rabble.systems.terrain.features import Point, Spot
from rabble.systems.terrain.regions import Layout
from rabble.systems.terrain.settings import Sizes
from rabble.systems.terrain.tiles import Floats, Ints, Mask, best_of_each, look_up, look_up_points, tiles

_RAYS = 32
_FULL = 10_000  # the view of a whole circle, in whole numbers, which add up the same in any order
_HIDDEN = 0.5  # of the map's median view
_WATCH_BONUS, _MOST_WATCHED = 0.25, 3  # for each chokepoint in sight


def _rays(sight: float) -> Iterator[list[tuple[int, int, int]]]:
    """The cells that each ray enters, as dx, dy and the share of the circle that it stands for there."""
    for ray in range(_RAYS):
        angle = (ray + 0.5) * math.tau / _RAYS
        dx, dy = math.cos(angle), math.sin(angle)
        x = y = counted = 0
        cells = []
        while counted < _FULL // _RAYS:
            across, down = (abs(x) + 0.5) / abs(dx), (abs(y) + 0.5) / abs(dy)
            swept = round(min(across, down, sight) ** 2 / sight**2 * (_FULL // _RAYS))
            cells.append((x, y, swept - counted))
            x, y = (x + (1 if dx > 0 else -1), y) if across < down else (x, y + (1 if dy > 0 else -1))
            counted = swept
        yield cells


def views_at(opaque: Mask, points: Floats, sizes: Sizes) -> Floats:
    x, y = np.floor(points).T
    total = np.zeros(len(points), np.int64)
    for ray in _rays(sizes.sight):
        dx, dy, shares = np.array(ray).T
        total += (
            np.logical_and.accumulate(~look_up(opaque, x[:, None] + dx, y[:, None] + dy, True), axis=1)
            @ shares
        )
    return total / (_FULL // _RAYS * _RAYS)


def _sampled_views(opaque: Mask, stride: int, sizes: Sizes) -> NDArray[np.uint16]:
    """The view from every `stride`th cell. A step of a ray is taken by all of a tile's cells at once."""
    found = np.empty(opaque[::stride, ::stride].shape, np.uint16)
    rays, margin = list(_rays(sizes.sight)), math.ceil(sizes.sight) + 1
    for tile in tiles(opaque.shape, math.ceil(sizes.tile / stride) * stride):
        clear = ~tile.window(opaque, margin, True)
        phases = [[clear[y::stride, x::stride].copy() for x in range(stride)] for y in range(stride)]
        total = found[
            tile.top // stride : -(-tile.bottom // stride), tile.left // stride : -(-tile.right // stride)
        ]
        summed, (height, width) = np.zeros(total.shape, np.uint16), total.shape
        for ray in rays:
            going = np.ones(total.shape, np.bool_)
            for dx, dy, share in ray:
                (top, row), (left, column) = divmod(margin + dy, stride), divmod(margin + dx, stride)
                going &= phases[row][column][top : top + height, left : left + width]
                summed += going * np.uint16(share)
        total[:] = summed
    return found


def in_sight(opaque: Mask, starts: Floats, ends: Floats, longest: float) -> Mask:
    """Whether each line is short enough, and meets no wall. The last axis of both is x and y."""
    clear: Mask = np.hypot(*np.moveaxis(ends - starts, -1, 0)) <= longest
    starts, ends = (np.broadcast_to(each, (*clear.shape, 2))[clear] for each in (starts, ends))
    unblocked = np.ones(len(starts), np.bool_)
    for share in np.linspace(0, 1, math.ceil(2 * longest), endpoint=False):
        unblocked &= ~look_up_points(opaque, starts + share * (ends - starts), True)
    clear[clear] = unblocked
    return clear


def spread_out(points: Floats, spacing: float) -> list[int]:
    """The places of the points that no earlier one, itself kept, is near."""
    tree, crowded, kept = KDTree(points), np.zeros(len(points), np.bool_), []
    for place in range(len(points)):
        if not crowded[place]:
            kept.append(place)
            crowded[tree.query_ball_point(points[place], spacing)] = True
    return kept


def find_spots(opaque: Mask, layout: Layout, sizes: Sizes) -> tuple[list[Point], list[Point]]:
    """The hidden spots and the vantage points, best first. Specks of land have neither."""
    stride = round(sizes.scale)
    views, labels = _sampled_views(opaque, stride, sizes), layout.labels[::stride, ::stride]
    largest = layout.islands[0].area if layout.islands else 0
    counts = np.array(
        [
            *(layout.islands[each.island].area >= min(sizes.speck, largest) for each in layout.regions),
            False,
        ]
    )
    block = max(round(sizes.sight / 4 / stride), 1)
    tally, found = np.zeros(_FULL + 1, np.int64), []
    for tile in tiles(views.shape, math.ceil(sizes.tile / stride / block) * block):
        ground = counts[labels[tile.cells]]
        (x, y), seen = tile.where(ground), views[tile.cells][ground].astype(np.int64)
        tally += np.bincount(seen, minlength=len(tally))
        blocks, rows = y // block * views.shape[1] + x // block, np.stack([x * stride, y * stride, seen])
        found.append([rows[:, best_of_each(blocks, rank)].astype(np.int32) for rank in (seen, -seen)])
    least, most = (np.hstack(each) for each in zip(*found, strict=True))
    median = int(np.searchsorted(tally.cumsum(), tally.sum() / 2))
    least, most = least[:, least[2] <= _HIDDEN * median], most[:, most[2] >= median]
    gates = np.array([each.center for each in layout.chokepoints]).reshape(-1, 2)
    # Little is seen from a doorway, but everybody comes through it.
    least = least[:, KDTree(gates).query(least[:2].T + 0.5)[0] > sizes.sight / 2]
    worth = most[2] * (
        1 + _WATCH_BONUS * np.minimum(_watched(opaque, most[:2].T + 0.5, gates, sizes), _MOST_WATCHED)
    )
    return _best(least, least[2], sizes.sight), _best(most, -worth, 1.5 * sizes.sight)


def _watched(opaque: Mask, points: Floats, gates: Floats, sizes: Sizes) -> Ints:
    tree, counts = KDTree(gates), np.zeros(len(points), np.int64)
    for first in range(0, len(points) if len(gates) else 0, 4096):
        some = points[first : first + 4096]
        away, nearest = tree.query(some, k=2 * _MOST_WATCHED, distance_upper_bound=sizes.sight)
        whose, rank = np.nonzero(np.isfinite(away))
        seen = in_sight(opaque, some[whose], gates[np.asarray(nearest)[whose, rank]], sizes.sight)
        np.add.at(counts, first + whose[seen], 1)
    return counts


def _best(rows: Ints, ranks: NDArray[np.number], spacing: float) -> list[Point]:
    points = rows[:2, np.lexsort((rows[0], rows[1], ranks))].T.astype(np.float64) + 0.5
    return [(x, y) for x, y in points[spread_out(points, spacing)].tolist()]


def described_spots(opaque: Mask, layout: Layout, points: Iterable[Point], sizes: Sizes) -> tuple[Spot, ...]:
    listed = list(points)
    views = views_at(opaque, np.array(listed).reshape(-1, 2), sizes).tolist()
    return tuple(
        Spot((x, y), round(view, 3), layout.labels.item(int(y), int(x)))
        for (x, y), view in zip(listed, views, strict=True)
    )
