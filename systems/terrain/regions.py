"""Cuts the ground along lines, and describes the pieces. Lines that were found or typed are treated alike."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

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


@dataclass(frozen=True)
class Layout:
    labels: Labels
    regions: tuple[Region, ...]
    islands: tuple[Island, ...]
    chokepoints: tuple[Chokepoint, ...]


def severed_steps(line: Line, walls: Mask) -> Ints:
    """The steps between neighbouring ground cells that a line crosses: the cell on its left, and on its right."""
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
    """With `prune`, lines that part nothing, or only a scrap, are dropped."""
    cuts = {line: steps for line in lines if (steps := severed_steps(line, walls)).size}
    labels, count = _cut(walls, list(cuts.values()), sizes)
    if prune:
        sides = [_sides(labels, steps) for steps in cuts.values()]
        areas = extents(labels, count, sizes.tile).areas.tolist()
        worthwhile = _worthwhile(sides, [math.dist(*line) for line in cuts], areas)
        if not all(worthwhile):
            cuts = {line: steps for (line, steps), kept in zip(cuts.items(), worthwhile, strict=True) if kept}
            del labels
            labels, count = _cut(walls, list(cuts.values()), sizes)
    sides = [_sides(labels, steps) for steps in cuts.values()]
    spans = [_span(line, walls) for line in cuts]
    chokepoints = [
        Chokepoint(id, *each)
        for id, each in enumerate(zip(cuts, *zip(*spans, strict=True), sides, strict=False))
    ]
    return _described(labels, count, clearance, tuple(chokepoints), sizes)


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
    # A line that grazes a rock leaves a sliver, which joins what lies across the line.
    is_side = np.zeros(count, np.bool_)
    is_side[[side for each in cuts for side in _sides(labels, each)]] = True
    pairs = labels.reshape(-1)[steps]
    pairs = np.hstack([pairs, pairs[::-1]])
    pairs = pairs[:, ~is_side[pairs[0]]]
    slivers, first = np.unique(pairs[0], return_index=True)
    whole = groups(count, slivers, pairs[1, first])
    if len(slivers):
        relabel(labels, whole, sizes.tile)
    return labels, int(whole.max(initial=-1)) + 1


def _sides(labels: Labels, steps: Ints) -> tuple[int, int]:
    left, right = labels.reshape(-1)[steps].tolist()
    return Counter(zip(left, right, strict=True)).most_common(1)[0][0]


def _worthwhile(sides: list[tuple[int, int]], widths: list[float], areas: list[int]) -> list[bool]:
    """Two lines across one gap leave a scrap between them, and then the wider goes."""
    parents = list(range(len(areas)))

    def root(region: int) -> int:
        while parents[region] != region:
            region = parents[region]
        return region

    for place in sorted(range(len(sides)), key=lambda place: -widths[place]):
        small, large = sorted(map(root, sides[place]), key=areas.__getitem__)
        if small != large and areas[small] < max(widths[place] ** 2 / 2, _SMALLEST_REGION):
            parents[small] = large
            areas[large] += areas[small]
    return [root(first) != root(second) for first, second in sides]


def _span(line: Line, walls: Mask) -> tuple[Point, float]:
    """The line's centre, on the ground, and how much of its length is not in a wall."""
    start, end = np.array(line)
    shares: list[Floats] = [np.array([0.0, 0.5, 1.0])]
    for low, high in zip(start, end, strict=True):
        if low != high:
            shares.append((np.arange(math.ceil(min(low, high)), max(low, high)) - low) / (high - low))
    marks = np.unique(np.concatenate(shares).round(9))
    middles = (marks[:-1] + marks[1:]) / 2
    points = start + middles[:, None] * (end - start)
    is_free = ~look_up(walls, *(points + _NUDGE).T, True)
    center = (start + end) / 2
    if look_up(walls, *center[:, None], True)[0] and is_free.any():
        center = np.floor(points[is_free][np.argmin(abs(middles[is_free] - 0.5))] + _NUDGE) + 0.5
    return (center.item(0), center.item(1)), round(float(np.diff(marks)[is_free].sum()) * math.dist(*line), 2)


def _described(
    labels: Labels, count: int, clearance: Heights, chokepoints: tuple[Chokepoint, ...], sizes: Sizes
) -> Layout:
    areas, middles, _ = extents(labels, count, sizes.tile)
    y, x = np.divmod(_most_open(labels, clearance, middles, sizes), labels.shape[1])
    radii = np.sqrt(clearance[y, x], dtype=np.float64) - 0.5
    sides = np.array([each.regions for each in chokepoints], np.int64).reshape(-1, 2)
    joined = _touching(labels, count, sides, sizes)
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


def _touching(labels: Labels, count: int, sides: Ints, sizes: Sizes) -> Labels:
    """A label for each region, shared by those that a walk joins. Typed lines may cross, so `sides` is not all."""
    pairs: list[NDArray[np.integer]] = [sides.T]
    for tile in tiles(labels.shape, sizes.tile):
        window = tile.window(labels, 1, -1)
        own = window[1:-1, 1:-1]
        for beside in (window[1:-1, 2:], window[2:, 1:-1]):
            differ = (own != beside) & (own >= 0) & (beside >= 0)
            pairs.append(np.stack([own[differ], beside[differ]]))
    return groups(count, *np.hstack(pairs))


def _most_open(labels: Labels, clearance: Heights, middles: Floats, sizes: Sizes) -> Ints:
    """Each region's cell furthest from a wall. Of several, it is the one nearest the region's middle."""
    tops, best = np.zeros(len(middles) + 1, np.uint16), np.full(len(middles), np.iinfo(np.int64).max)
    for tile in tiles(labels.shape, sizes.tile):
        np.maximum.at(tops, labels[tile.cells].ravel(), clearance[tile.cells].ravel())
    for tile in tiles(labels.shape, sizes.tile):
        own = labels[tile.cells]
        on_top = (own >= 0) & (clearance[tile.cells] == tops[own])
        (x, y), owners = tile.where(on_top), own[on_top]
        away = np.hypot(x + 0.5 - middles[owners, 0], y + 0.5 - middles[owners, 1])
        np.minimum.at(
            best, owners, np.rint(away * 64).astype(np.int64) * labels.size + y * labels.shape[1] + x
        )
    return best % labels.size
