"""Maps made from a seed. A half turn maps each side onto the other, so they are fair."""

import itertools
import math
from collections.abc import Iterable

import numpy as np
from scipy import ndimage

from rabble.demos.skirmish.maps.layout import (
    HOME_GROVES,
    OTHER_GROVES,
    Floats,
    Furnisher,
    Layout,
    Mask,
    distances,
    grow,
    middles,
    part_at,
    shrink,
    with_water,
)

SIDE = 104
_SHAPE = (SIDE, SIDE)
_MIDDLE = np.array([SIDE / 2, SIDE / 2])
_CLEARING = 10.5  # no rock or water is nearer to the middle of a base


def generate(terrain: str, seed: int) -> Layout:
    rng = np.random.default_rng([seed % 2**64, terrain == "islands"])
    draw = _islands if terrain == "islands" else _land
    while (layout := draw(rng)) is None:  # now and then something finds no room
        pass
    return layout


def _land(rng: np.random.Generator) -> Layout | None:
    """A ring of valleys round a middle one, parted by ridges with passes. A home has two ways in."""
    count = int(rng.choice([3, 4], p=[0.4, 0.6]))  # in each half
    first = math.radians(rng.choice([135, 225]) + rng.uniform(-14, 14))
    angles = first + (np.arange(count) + np.append(0, rng.uniform(-0.1, 0.1, count - 1))) * math.pi / count
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    ways /= np.abs(ways).max(axis=1, keepdims=True)  # onto a square
    half = np.round(_MIDDLE + ways * np.append(33, rng.uniform(31, 36, count - 1))[:, None])
    ring = np.concatenate([half, SIDE - half])

    spread = np.array([distances(_SHAPE, site) for site in (*ring, _MIDDLE)])
    spread[[0, count]] -= 4  # homes are the roomiest
    nearest, next_nearest = np.sort(spread, axis=0)[:2]
    rough = _noise(9, rng) + 0.5 * _noise(3.5, rng)
    rock = next_nearest - nearest < np.maximum(5.5 + 3 * rough, 3.5)
    rock |= _from_edge() < 2 + 2 * _noise(7, rng)

    roads = [(ring[i], ring[i + 1]) for i in range(count)]
    inward = 1 + np.flatnonzero(rng.random(count - 1) < 0.7)
    roads += [(ring[i], _MIDDLE) for i in (inward if len(inward) else [1])]
    lanes = _lanes(roads, rng)
    clearings = _clearings(half)
    rock = _both_sides(rock) & ~lanes & ~clearings

    water = np.zeros(_SHAPE, dtype=bool)
    from_middle = distances(_SHAPE, _MIDDLE)
    if has_lake := rng.random() < 0.4:
        water = _both_sides(from_middle < 5 + 1.5 * rough) & ~rock
    else:
        rock |= _outcrops(shrink(~rock, 5) & ~grow(lanes | clearings, 2) & (from_middle > 12), 1, rng)
    ground = _tidy(~rock & ~water, half[:1])
    sites = half if has_lake else np.concatenate([half, [_MIDDLE]])
    return _furnish(ground, water, lanes & grow(~ground, 4), sites, rng)


def _islands(rng: np.random.Generator) -> Layout | None:
    """Each side has a long island with a ridge across it, and an islet with a mine lies between."""
    axis = math.radians(rng.choice([135, 180, 225]) + rng.uniform(-12, 12))
    out = np.array([math.cos(axis), math.sin(axis)])
    along = np.array([-out[1], out[0]]) * rng.choice([-1, 1])
    slant = abs(math.sin(2 * axis))  # there is more room toward a corner
    heart = _MIDDLE + out * (28 + 2 * slant)
    home, second = np.round(heart + along * 13 + out * 2), np.round(heart - along * 18)
    islet = np.round(_MIDDLE + along * (39 + 12 * slant) - out * rng.uniform(5, 9))

    rough = 2.5 * _noise(11, rng) + 1.2 * _noise(4.5, rng)
    from_spine = _from_line(home, second)
    land = (from_spine < 15.5 + rough) | (distances(_SHAPE, home) < 21 + rough)
    from_islet = distances(_SHAPE, islet)
    land &= (from_islet > 16) & (_from_edge() > 4.5 + 0.4 * rough) & (_along(out) > 7 + 0.5 * rough)
    land = _both_sides(land | (from_islet < 9.5 + 0.4 * rough) & (_from_edge() > 3))

    neck = (home + 1.3 * second) / 2.3
    ridge = (abs(_along(along) - (neck - _MIDDLE) @ along) < 2.3 + 0.3 * rough) & (from_spine < 12)
    lanes = _lanes([(home, second)], rng)
    clearings = _clearings([home, second])
    rock = _both_sides(ridge) & shrink(land, 1) & ~lanes & ~clearings
    ground = _tidy(land & ~rock, [home, islet])
    rock = grow(rock, 1) & land & ~ground
    sea = part_at(~ground & ~rock, _MIDDLE)
    if part_at(ground, home)[int(SIDE - home[1]), int(SIDE - home[0])]:
        return None
    beaches = ground & grow(sea, 2) & (abs(_along(out)) < np.hypot(*(heart - _MIDDLE)))
    return _furnish(ground, sea, lanes & grow(rock, 4) | beaches, np.array([home, second, islet]), rng)


def _furnish(ground: Mask, water: Mask, kept: Mask, sites: Floats, rng: np.random.Generator) -> Layout | None:
    """`sites` are blue's, home first. Each gets a mine and trees, and so does its twin."""
    if not all(ground[int(y), int(x)] for x, y in sites):
        return None
    furnisher = Furnisher(ground, kept, rng)
    for number, site in enumerate(sites):
        if not furnisher.add_mine(site):
            return None
        for count in OTHER_GROVES if number else HOME_GROVES:
            if furnisher.add_grove(site, count) < count / 2 and not number:
                return None
        furnisher.free &= furnisher.free[::-1, ::-1]
        furnisher.kept = _both_sides(furnisher.kept)
    mines = np.array(furnisher.mines)
    (x, y), trees = sites[0].tolist(), middles(furnisher.trees)
    grid = with_water(np.where(ground, 1.0, np.inf), water & ~ground)
    both = (np.concatenate([each, SIDE - each]) for each in (mines, trees))
    return Layout(grid, ((x, y), (SIDE - x, SIDE - y)), *both)


def _lanes(roads: Iterable[tuple[Floats, Floats]], rng: np.random.Generator) -> Mask:
    """A bent strip from one end of each road to the other, 5 to 8 cells wide."""
    lanes = np.zeros(_SHAPE, dtype=bool)
    for start, end in roads:
        across = np.array([start[1] - end[1], end[0] - start[0]]) / math.dist(start, end)
        bend, width = (start + end) / 2 + across * rng.uniform(-4, 4), rng.uniform(5.5, 8)
        for stretch in itertools.pairwise((start, bend, end)):
            lanes |= _from_line(*stretch) < width / 2
    return _both_sides(lanes)


def _clearings(sites: Iterable[Floats]) -> Mask:
    return _both_sides(np.logical_or.reduce([distances(_SHAPE, site) < _CLEARING for site in sites]))


def _outcrops(room: Mask, count: int, rng: np.random.Generator) -> Mask:
    rock = np.zeros(_SHAPE, dtype=bool)
    for spot in rng.permutation(middles(room))[:count]:
        rock |= distances(_SHAPE, spot) < rng.uniform(1.6, 2.6)
    return _both_sides(rock)


def _tidy(ground: Mask, sites: Iterable[Floats]) -> Mask:
    """Only what a body three cells wide can reach from a site: no cracks, and no sealed pockets."""
    roomy = shrink(ground, 1)
    return _both_sides(grow(np.logical_or.reduce([part_at(roomy, site) for site in sites]), 1))


def _both_sides(mask: Mask) -> Mask:
    return mask | mask[::-1, ::-1]


def _along(direction: Floats) -> Floats:
    """How far each cell is from the middle of the map, in that direction."""
    y, x = np.mgrid[:SIDE, :SIDE] + 0.5 - SIDE / 2
    far: Floats = x * direction[0] + y * direction[1]
    return far


def _from_edge() -> Floats:
    inward = np.minimum(np.arange(SIDE), np.arange(SIDE)[::-1]) + 0.5
    return np.minimum.outer(inward, inward)


def _from_line(start: Floats, end: Floats) -> Floats:
    y, x = np.mgrid[:SIDE, :SIDE] + 0.5
    (dx, dy), x, y = end - start, x - start[0], y - start[1]
    share = np.clip((x * dx + y * dy) / (dx * dx + dy * dy), 0, 1)
    apart: Floats = np.hypot(x - share * dx, y - share * dy)
    return apart


def _noise(scale: float, rng: np.random.Generator) -> Floats:
    """Smooth, mostly within -1..1, with bumps about `scale` cells apart, and the same after a half turn."""
    bumps = ndimage.gaussian_filter(rng.standard_normal(_SHAPE), scale / 2.5, mode="wrap")
    bumps = bumps + bumps[::-1, ::-1]
    noise: Floats = bumps / (2 * bumps.std())
    return noise
