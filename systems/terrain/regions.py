"""Cuts the ground along lines, and describes the pieces. Lines that were found or typed are treated alike."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from rabble.systems.terrain.features import Chokepoint, Island, Point, Region
from rabble.systems.terrain.narrows import Heights, Line
from rabble.systems.terrain.settings import Sizes
from rabble.systems.terrain.tiles import (
    Floats,
    Ints,
    Labels,
    Mask,
    Tile,
    extents,
    groups,
    label,
    look_up,
    relabel,
    tiles,
)

_NUDGE = np.array([1e-5, 1.618e-5])  # so that no line passes exactly through a cell's middle or corner
_SMALLEST_REGION = 5
_SLIGHT = 0.78  # of the `narrowing`


@dataclass(frozen=True)
class Layout:
    labels: Labels
    regions: tuple[Region, ...]
    islands: tuple[Island, ...]
    chokepoints: tuple[Chokepoint, ...]


def severed_steps(line: Line, walls: Mask) -> Ints:
    """The steps between ground cells that a line crosses, as rows of the cells on its left and right."""
    start, end = np.array(line) + _NUDGE
    found = []
    for axis in (0, 1):
        low, high = sorted((start[axis], end[axis]))
        along = np.arange(math.ceil(low - 0.5), math.ceil(high - 0.5))
        beside = start[1 - axis] + (along + 0.5 - start[axis]) * (end - start)[1 - axis] / (
            end[axis] - start[axis] or 1
        )
        before = np.floor(beside - 0.5).astype(np.int64)
        sides = np.stack([before, before + 1])[:: 1 if (end[axis] > start[axis]) == (axis == 0) else -1]
        found.append(np.stack([np.stack([along, along]), sides])[:: 1 - 2 * axis])
    x, y = np.concatenate(found, axis=2)
    return np.asarray((y * walls.shape[1] + x)[:, ~look_up(walls, x, y, True).any(axis=0)])


def lay_out(walls: Mask, clearance: Heights, lines: list[Line], sizes: Sizes, *, prune: bool) -> Layout:
    """With `prune`, lines that part nothing, or nothing that matters, are dropped."""
    cuts = {line: steps for line in lines if (steps := severed_steps(line, walls)).size}
    while True:
        labels, count = _cut(walls, list(cuts.values()), sizes)
        sides = [_sides(labels, steps) for steps in cuts.values()]
        if not prune:
            break
        areas = extents(labels, count, sizes.tile).areas.tolist()
        rooms = (2 * np.sqrt(_tops(labels, count, clearance, sizes)[:-1], dtype=np.float64) - 1).tolist()
        if all(worthwhile := _worthwhile(sides, [math.dist(*line) for line in cuts], areas, rooms, sizes)):
            break
        cuts = {line: cuts[line] for line in itertools.compress(cuts, worthwhile)}
        del labels
    chokepoints = tuple(Chokepoint(id, line, *_span(line, walls), sides[id]) for id, line in enumerate(cuts))
    return _described(labels, count, clearance, chokepoints, sizes)


def _cut(walls: Mask, cuts: list[Ints], sizes: Sizes) -> tuple[Labels, int]:
    steps = np.hstack([np.empty((2, 0), np.int64), *cuts])
    y, x = np.divmod(steps.min(axis=0), walls.shape[1])
    is_down = abs(steps[0] - steps[1]) == walls.shape[1]

    def links(tile: Tile) -> tuple[Mask, Mask]:
        joined = np.ones((2, tile.bottom - tile.top, tile.right - tile.left), np.bool_)
        own = (x >= tile.left) & (x < tile.right) & (y >= tile.top) & (y < tile.bottom)
        joined[is_down[own].astype(np.intp), y[own] - tile.top, x[own] - tile.left] = False
        return joined[0], joined[1]

    labels, count = label(~walls, sizes.tile, links=links)
    while True:
        sides = np.sort(np.array([_sides(labels, each) for each in cuts], np.int64).reshape(-1, 2).T, axis=0)
        pairs = np.sort(labels.reshape(-1)[steps].astype(np.int64), axis=0)
        is_stray = ~np.isin(pairs[0] * count + pairs[1], sides[0] * count + sides[1]) & (pairs[0] != pairs[1])
        if not is_stray.any():
            return labels, count
        # Regions may meet only at a chokepoint of theirs. Slivers, which a line leaves where it grazes a
        # rock, are mended first: each joins one neighbour.
        pairs = np.hstack([pairs[:, is_stray], pairs[::-1, is_stray]])
        if (is_sliver := ~np.isin(pairs[0], sides)).any():
            pairs = pairs[:, is_sliver][:, np.unique(pairs[0, is_sliver], return_index=True)[1]]
        whole = groups(count, pairs[0], pairs[1])
        relabel(labels, whole, sizes.tile)
        count = int(whole.max()) + 1


def _sides(labels: Labels, steps: Ints) -> tuple[int, int]:
    left, right = labels.reshape(-1)[steps].tolist()
    return Counter(zip(left, right, strict=True)).most_common(1)[0][0]


def _worthwhile(
    sides: list[tuple[int, int]], widths: list[float], areas: list[int], rooms: list[float], sizes: Sizes
) -> list[bool]:
    """A slight narrowing is worth holding only if it is one of at most two ways into a place."""
    parents = list(range(len(areas)))
    ways = [Counter[int]() for _ in areas]  # to each neighbour
    for first, second in sides:
        if first != second:
            ways[first][second] += 1
            ways[second][first] += 1

    def root(region: int) -> int:
        while parents[region] != region:
            region = parents[region]
        return region

    def is_shut_off(region: int, width: float) -> bool:
        if ways[region].total() == 1:
            return areas[region] >= 1.5 * width**2
        is_place = areas[region] >= 2.5 * width**2 and width <= sizes.narrowing * rooms[region]
        return is_place and ways[region].total() == 2

    shares = [width / math.sqrt(rooms[a] * rooms[b]) for width, (a, b) in zip(widths, sides, strict=True)]
    for place in sorted(range(len(sides)), key=lambda place: -shares[place]):
        small, large = sorted(map(root, sides[place]), key=areas.__getitem__)
        width = widths[place]
        is_slight = width - 0.5 > _SLIGHT * sizes.narrowing * math.sqrt(rooms[small] * rooms[large])
        is_idle = is_slight and not (is_shut_off(small, width) or is_shut_off(large, width))
        if small != large and (is_idle or areas[small] < max(width**2 / 2, _SMALLEST_REGION)):
            parents[small], rooms[large] = large, max(rooms[small], rooms[large])
            areas[large] += areas[small]
            for other, count in ways[small].items():
                del ways[other][small]
                if other != large:
                    ways[other][large] += count
                    ways[large][other] += count
    return [root(first) != root(second) for first, second in sides]


def _span(line: Line, walls: Mask) -> tuple[Point, float]:
    """The line's centre, on the ground, and how much of its length is not in a wall."""
    marks, is_free = stretches(line, walls)
    start, end = np.array(line)
    free = np.flatnonzero(is_free) if is_free.any() else np.arange(len(is_free))
    share = (marks[free[0]] + marks[free[-1] + 1]) / 2
    center = (start + share * (end - start)).round(6)
    if look_up(walls, center[:1], center[1:], True)[0]:
        cells = severed_steps(line, walls).ravel()
        middles = np.column_stack(np.divmod(cells, walls.shape[1])[::-1]) + 0.5
        center = middles[np.hypot(*(middles - center).T).argmin()]
    return (center.item(0), center.item(1)), round(float(np.diff(marks)[free].sum()) * math.dist(*line), 2)


def stretches(line: Line, walls: Mask) -> tuple[Floats, Mask]:
    """The shares of a line's length at which it changes cell, and which stretches between are clear."""
    start, end = np.array(line)
    shares: list[Floats] = [np.array([0.0, 1.0])]
    for low, high in zip(start, end, strict=True):
        if low != high:
            shares.append((np.arange(math.ceil(min(low, high)), max(low, high)) - low) / (high - low))
    marks = np.unique(np.concatenate(shares).round(9))
    x, y = (
        start + (marks[:-1, None] + marks[1:, None]) / 2 * (end - start) + np.array([[_NUDGE], [-_NUDGE]])
    ).T
    return marks, np.asarray(~look_up(walls, x, y, True).any(axis=1))


def _described(
    labels: Labels, count: int, clearance: Heights, chokepoints: tuple[Chokepoint, ...], sizes: Sizes
) -> Layout:
    areas, middles, _ = extents(labels, count, sizes.tile)
    y, x = np.divmod(_most_open(labels, clearance, middles, sizes), labels.shape[1])
    radii = np.sqrt(clearance[y, x], dtype=np.float64) - 0.5
    sides = np.array([each.regions for each in chokepoints], np.int64).reshape(-1, 2)
    joined = groups(count, sides[:, 0], sides[:, 1])
    totals = np.bincount(joined, areas).astype(np.int64)
    order = np.argsort(-totals, kind="stable")
    island_of = np.argsort(order)[joined].tolist()
    doors: list[list[int]] = [[] for _ in range(count)]
    for each in chokepoints:
        for side in sorted(set(each.regions)):
            doors[side].append(each.id)
    regions = tuple(
        Region(
            id,
            (x.item(id) + 0.5, y.item(id) + 0.5),
            areas.item(id),
            round(radii.item(id), 2),
            island,
            tuple(doors[id]),
        )
        for id, island in enumerate(island_of)
    )
    members: list[list[Region]] = [[] for _ in order]
    for region in regions:
        members[region.island].append(region)
    islands = tuple(
        Island(
            id,
            max(own, key=lambda each: each.radius).center,
            totals.item(order[id]),
            tuple(each.id for each in own),
        )
        for id, own in enumerate(members)
    )
    return Layout(labels, regions, islands, chokepoints)


def _tops(labels: Labels, count: int, clearance: Heights, sizes: Sizes) -> Heights:
    """Each region's most clearance, and last that of the walls."""
    tops = np.zeros(count + 1, np.uint16)
    for tile in tiles(labels.shape, sizes.tile):
        np.maximum.at(tops, labels[tile.cells].ravel(), clearance[tile.cells].ravel())
    return tops


def _most_open(labels: Labels, clearance: Heights, middles: Floats, sizes: Sizes) -> Ints:
    """Each region's cell furthest from a wall. Of several, it is the one nearest the region's middle."""
    tops, best = _tops(labels, len(middles), clearance, sizes), np.full(len(middles), np.iinfo(np.int64).max)
    for tile in tiles(labels.shape, sizes.tile):
        own = labels[tile.cells]
        on_top = (own >= 0) & (clearance[tile.cells] == tops[own])
        (x, y), owners = tile.where(on_top), own[on_top]
        away = np.hypot(x + 0.5 - middles[owners, 0], y + 0.5 - middles[owners, 1])
        np.minimum.at(
            best, owners, np.rint(away * 64).astype(np.int64) * labels.size + y * labels.shape[1] + x
        )
    return np.asarray(best % labels.size)
