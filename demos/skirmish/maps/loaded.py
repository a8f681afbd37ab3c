"""A game on a map from a file. What its objects do not place, the terrain analysis does."""

import math
import os
from collections.abc import Iterable

import numpy as np
from scipy import ndimage

from rabble.demos.skirmish.maps.layout import (
    FOOT,
    HALL,
    HOME_GROVES,
    MINE,
    OTHER_GROVES,
    WATER,
    Floats,
    Furnisher,
    Layout,
    Mask,
    grow,
    islands,
    middles,
    shrink,
    with_water,
)
from rabble.engine import GameMap, Grid, InvalidValueError, load_map
from rabble.systems.terrain import TerrainAnalysis, analyse_terrain

LETTERS = {"H": "start", "$": "mine", "t": "tree"}
LARGEST_SIDE = 1024
MOST_DEPOSITS = 20_000

_ROOM = {"start": HALL + 2, "mine": MINE, "tree": 1}  # a start has its peasants round it
_LEAST_APART = 24  # starts; any nearer, and they see each other
_BEST_WALK = 120.0  # between starts, however large the map
_LEAST_ISLAND = 250  # cells, for a start
_BASES_APART = 22
_MOST_EXPANSIONS = 8
_MOST_TRIED = 12


class _UnfitError(Exception):
    pass


def on_map(path: str | os.PathLike[str], seed: int) -> Layout:
    level = _read(path)
    try:
        return _lay_out(level, np.random.default_rng(seed % 2**64))
    except _UnfitError as error:
        size = f"{level.grid.width} x {level.grid.height}"
        raise InvalidValueError(f"{os.fspath(path)}: this {size} map cannot hold a game. {error}") from None


def _read(path: str | os.PathLike[str]) -> GameMap:
    try:
        return load_map(path, legend={"~": (WATER, np.inf)}, objects=LETTERS)
    except InvalidValueError as error:
        if "takes no legend" not in str(error):
            raise
    return load_map(path)  # a Tiled map, which has objects and terrains of its own


def _lay_out(level: GameMap, rng: np.random.Generator) -> Layout:
    if max(level.grid.width, level.grid.height) > LARGEST_SIDE:
        raise _UnfitError(f"A side may be at most {LARGEST_SIDE:,} cells.")
    water = level.grid.terrain_mask(WATER)
    grid = with_water(level.grid.costs, water)
    free = ~grid.walls & ~water
    mines, trees = (_placed(level, kind, free) for kind in ("mine", "tree"))
    starts = _placed(level, "start", free.copy())
    if len(starts) not in (0, 2):
        raise _UnfitError(f"It needs two starts, or none to have them chosen, and it has {len(starts)}.")

    terrain = analyse_terrain(grid, deposits=mines, movement=FOOT)
    sites = _sites(terrain, free, anywhere=not len(mines))
    if len(starts) and (problem := _why_not(grid, starts)):
        raise _UnfitError(problem)
    problem = (
        f"It needs two bases, each with {HALL + 4} x {HALL + 4} cells of open ground"
        f"{' near a mine' if len(mines) else ''}, on land of {_LEAST_ISLAND} cells or more, "
        f"at least {_LEAST_APART} apart and joined by land or water."
    )
    for homes in [starts] if len(starts) else _pairs(grid, terrain, sites, rng):
        furnisher = Furnisher(free, _passes(terrain, free.shape, mines), rng)
        if not (problem := _supply_homes(furnisher, homes, len(mines) > 0, len(trees) > 0)):
            for site in _expansions(terrain, sites, homes):
                if (len(mines) or furnisher.add_mine(site)) and not len(trees):
                    for count in OTHER_GROVES:
                        furnisher.add_grove(site, count)
            mines = np.concatenate([mines, np.reshape(furnisher.mines, (-1, 2))])
            trees = np.concatenate([trees, middles(furnisher.trees)])
            _check_deposits(grid, homes, {"mine": mines, "tree": trees})
            (blue_x, blue_y), (red_x, red_y) = homes.tolist()
            return Layout(grid, ((blue_x, blue_y), (red_x, red_y)), mines, trees)
    raise _UnfitError(problem)


def _placed(level: GameMap, kind: str, free: Mask) -> Floats:
    """The middles of the map's objects of one kind, on whole cells, which are taken out of `free`."""
    points = [each.center for each in level.objects if (each.type or each.name) == kind]
    if len(points) > MOST_DEPOSITS:
        raise _UnfitError(f"It has {len(points):,} objects of the type {kind}, of at most {MOST_DEPOSITS:,}.")
    side, found = _ROOM[kind], []
    for x, y in points:
        left, top = (math.floor(each - side / 2 + 0.5) for each in (x, y))
        cells = free[max(top, 0) : max(top + side, 0), max(left, 0) : max(left + side, 0)]
        if cells.sum() < side * side:
            raise _UnfitError(f"The {kind} at {_cell((x, y))} needs {side} x {side} cells of open ground.")
        cells[:] = False
        found.append((left + side / 2, top + side / 2))
    return np.reshape(found, (-1, 2))


def _sites(terrain: TerrainAnalysis, free: Mask, anywhere: bool) -> Floats:
    """Places for a hall, best first. A region may be wide enough for more than the one that is ranked."""
    roomy = shrink(free, HALL // 2 + 2)
    ranked = [_nearest(roomy, site.position) for site in terrain.base_sites]
    sites = [site for site in ranked if site is not None]
    if anywhere:
        room = np.minimum(ndimage.distance_transform_edt(np.pad(free, 1))[1:-1, 1:-1], 10)
        reach = 2 if free.sum() < 5000 else _BASES_APART // 3
        for x, y in sites:
            _clear(roomy, x, y, reach)
        lattice = np.argwhere(roomy[::2, ::2]) * 2
        for y, x in lattice[np.argsort(-room[tuple(lattice.T)], kind="stable")].tolist():
            if roomy[y, x]:
                sites.append((x, y))
                _clear(roomy, x, y, reach)
    return np.array(sites, dtype=np.float64).reshape(-1, 2)


def _clear(mask: Mask, x: float, y: float, reach: int) -> None:
    mask[max(0, int(y) - reach) : int(y) + reach + 1, max(0, int(x) - reach) : int(x) + reach + 1] = False


def _nearest(mask: Mask, point: tuple[float, float], reach: int = 4) -> tuple[float, float] | None:
    left, top = (max(0, int(each) - reach) for each in point)
    near = np.add(middles(mask[top : top + 2 * reach + 1, left : left + 2 * reach + 1]), (left, top))
    if not len(near):
        return None
    x, y = np.floor(near[np.hypot(*(near - point).T).argmin()]).tolist()
    return x, y


def _pairs(grid: Grid, terrain: TerrainAnalysis, sites: Floats, rng: np.random.Generator) -> Iterable[Floats]:
    """Starts to try, best first: roomy, on large stretches of land, and a fair march apart."""
    labels = grid.derived(islands)
    x, y = sites.astype(np.intp).T
    areas = np.bincount(labels.ravel())[labels[y, x]]
    room = ndimage.uniform_filter((labels > 0) * 1.0, 25, mode="constant")[y, x]
    merit = room + np.minimum(areas / 2000, 1) + 0.2 * rng.random(len(sites))
    merit += 0.3 * (np.arange(len(sites)) < len(terrain.base_sites))
    fit = np.flatnonzero(areas >= _LEAST_ISLAND)
    scored = []
    for first in fit[np.argsort(-merit[fit], kind="stable")[:_MOST_TRIED]]:
        straight = np.hypot(*(sites[fit] - sites[first]).T)
        walk = terrain.distances_from(sites[first])[y[fit], x[fit]]
        way = np.where(np.isfinite(walk), walk, straight)
        best = min(_BEST_WALK, way.max())
        score = merit[first] + merit[fit] - 2 * abs(way - best) / max(best, 1) + np.minimum(straight / 60, 1)
        score -= 0.5 * np.isinf(walk)
        scored += [(-each, first, second) for each, second in zip(score, fit, strict=True)]
    pairs = (sites[sorted((first, second), key=x.__getitem__)] for _, first, second in sorted(scored))
    tried = 0
    for pair in pairs:
        if not _why_not(grid, pair):
            yield pair
            if (tried := tried + 1) == _MOST_TRIED:
                return


def _why_not(grid: Grid, starts: Floats) -> str:
    both = f"The starts at {_cell(starts[0])} and {_cell(starts[1])}"
    if math.dist(*starts) < _LEAST_APART:
        return f"{both} are less than {_LEAST_APART} cells apart."
    first, second = (int(grid.derived(islands)[int(y), int(x)]) for x, y in starts)
    coasts = grid.derived(_coasts)
    if first != second and not any((first, sea) in coasts and (second, sea) in coasts for _, sea in coasts):
        return f"{both} are joined neither by land nor by water that a boat fits."
    return ""


def _coasts(grid: Grid) -> set[tuple[int, int]]:
    """Each island with each sea that it touches."""
    seas = ndimage.maximum_filter(ndimage.label(shrink(grid.terrain_mask(WATER), 1))[0], 5)
    land = grid.derived(islands)
    shore = (seas > 0) & (land > 0)
    return set(zip(land[shore].tolist(), seas[shore].tolist(), strict=True))


def _passes(terrain: TerrainAnalysis, shape: tuple[int, ...], mines: Floats) -> Mask:
    """Where nothing is to be put: across a chokepoint, or by a mine."""
    kept = np.zeros(shape, dtype=bool)
    lines = [np.linspace(*each.ends, 2 * math.ceil(each.width) + 2) for each in terrain.chokepoints]
    x, y = np.concatenate([mines, *lines]).astype(np.intp).T
    kept[y.clip(0, shape[0] - 1), x.clip(0, shape[1] - 1)] = True
    return grow(kept, 3)


def _supply_homes(furnisher: Furnisher, homes: Floats, has_mines: bool, has_trees: bool) -> str:
    """Returns what went wrong, if anything."""
    for x, y in homes.astype(np.intp).tolist():
        furnisher.kept[max(y - HALL, 0) : y + HALL, max(x - HALL, 0) : x + HALL] = True
    for home in homes:
        if not has_mines and not furnisher.add_mine(home):
            return f"There is no room for a mine near the start at {_cell(home)}."
    for home in homes:
        if not has_trees and sum(furnisher.add_grove(home, count) for count in HOME_GROVES) < 10:
            return f"There is no room for trees near the start at {_cell(home)}."
    return ""


def _expansions(terrain: TerrainAnalysis, sites: Floats, homes: Floats) -> list[Floats]:
    """The sides take turns to pick the nearest that is left, and get as many."""
    x, y = sites.astype(np.intp).T
    walks = [terrain.distances_from(home)[y, x] for home in homes]
    chosen = list(homes)
    for turn in range(_MOST_EXPANSIONS):
        apart = np.hypot(*(sites[:, None] - np.array(chosen)).T).min(axis=0, initial=np.inf)
        own, other = walks[turn % 2], walks[1 - turn % 2]
        walk = np.where((apart >= _BASES_APART) & (own <= other), own, np.inf)
        if np.isinf(walk.min(initial=np.inf)):
            break
        chosen.append(sites[walk.argmin()])
    return chosen[2 : len(chosen) // 2 * 2]


def _check_deposits(grid: Grid, homes: Floats, deposits: dict[str, Floats]) -> None:
    labels = grid.derived(islands)
    for home in homes:
        for kind, places in deposits.items():
            x, y = places.astype(np.intp).T
            if labels[int(home[1]), int(home[0])] not in labels[y, x]:
                raise _UnfitError(f"No {kind} can be reached from the start at {_cell(home)}.")


def _cell(point: Iterable[float]) -> str:
    x, y = point
    return f"({math.floor(x)}, {math.floor(y)})"
