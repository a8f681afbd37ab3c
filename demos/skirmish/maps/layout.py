"""A map that is ready for a game, and how a place on it is given its mine and its trees."""

from dataclasses import dataclass
from math import inf

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from rabble.engine import Grid, Vec2
from rabble.systems.navigation import Movement

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

WATER = "water"
FOOT = Movement("foot", terrain={WATER: inf})
BOAT = Movement("boat", terrain={WATER: 1}, elsewhere=inf)

HALL, MINE = 4, 3  # cells a side, of the room that is kept for each
HOME_GROVES, OTHER_GROVES = (26, 20), (16,)  # trees in each
_TO_MINE = 7.5  # from the middle of a hall
_YARD = 7.5  # no tree stands nearer to it
_TO_GROVE = 10.5
_WINDOW = 30


@dataclass(frozen=True, eq=False)
class Layout:
    """`homes` are the middles of blue's hall and red's. `mines` and `trees` are n x 2 middles."""

    grid: Grid
    homes: tuple[Vec2, Vec2]
    mines: Floats
    trees: Floats


def with_water(costs: Floats, water: Mask) -> Grid:
    """Water is no wall of the grid, so that sight and arrows cross it. `FOOT` keeps walkers out."""
    return Grid(np.where(water, 1.0, costs), terrain={WATER: water})


def islands(grid: Grid) -> NDArray[np.int32]:
    """A number from 1 for each stretch of ground that walkers could cover, were nothing standing on it."""
    return np.asarray(ndimage.label(~grid.walls & ~grid.terrain_mask(WATER))[0], dtype=np.int32)


def distances(shape: tuple[int, ...], point: Vec2 | Floats) -> Floats:
    """From the middle of each cell."""
    y, x = np.ogrid[: shape[0], : shape[1]]
    apart: Floats = np.hypot(x + 0.5 - point[0], y + 0.5 - point[1])
    return apart


def square(shape: tuple[int, ...], middle: Vec2 | Floats, side: float) -> Mask:
    y, x = np.ogrid[: shape[0], : shape[1]]
    inside: Mask = (abs(x + 0.5 - middle[0]) < side / 2) & (abs(y + 0.5 - middle[1]) < side / 2)
    return inside


def grow(mask: Mask, cells: int) -> Mask:
    grown: Mask = ndimage.maximum_filter(mask, 2 * cells + 1, mode="constant")
    return grown


def shrink(mask: Mask, cells: int) -> Mask:
    shrunk: Mask = ndimage.minimum_filter(mask, 2 * cells + 1, mode="constant")
    return shrunk


def middles(mask: Mask) -> Floats:
    return np.argwhere(mask)[:, ::-1].astype(np.float64) + 0.5


def part_at(mask: Mask, point: Vec2 | Floats) -> Mask:
    """The cells of `mask` that are joined, side to side, to the one under `point`."""
    labels = ndimage.label(mask)[0]
    joined: Mask = mask & (labels == labels[int(point[1]), int(point[0])])
    return joined


class Furnisher:
    """Places mines and groves on `ground`, off the cells in `kept`, and never across a way."""

    def __init__(self, ground: Mask, kept: Mask, rng: np.random.Generator) -> None:
        self.free, self.kept, self._rng = ground.copy(), kept.copy(), rng
        self.mines: list[Floats] = []
        self.trees = np.zeros_like(ground)

    def add_mine(self, base: Vec2 | Floats) -> bool:
        """A short walk from a hall at `base`, and out of the way. False if there is no room."""
        window, site = _window(base)
        free, kept = self.free[window], self.kept[window]
        away = distances(free.shape, site)
        fits = shrink(part_at(free & (away < _TO_MINE + 8), site), 2)
        fits &= ~grow(kept | square(free.shape, site, HALL + 2), 1)
        if not fits.any():
            return False
        aside = np.minimum(ndimage.distance_transform_edt(~kept), 10) if kept.any() else 0
        score = 0.3 * aside - 2 * abs(away - _TO_MINE) + self._rng.random(free.shape)
        mine = middles(fits)[score[fits].argmax()]
        self.mines.append(mine + base - site)
        free &= ~square(free.shape, mine, MINE)
        kept |= square(free.shape, mine, MINE + 4) | square(free.shape, (mine + site) / 2, MINE + 3)
        return True

    def add_grove(self, base: Vec2 | Floats, count: int) -> int:
        """About `count` trees in a clump, by a wall if there is one. Returns how many found room."""
        window, site = _window(base)
        free, kept, trees = self.free[window], self.kept[window], self.trees[window]
        away = distances(free.shape, site)
        near = part_at(free & (away < _TO_GROVE + 9), site)
        room = near & ~kept & (away > np.clip(0.6 * away[near].max(initial=0), HALL + 0.5, _YARD))
        from_wall = np.minimum(ndimage.distance_transform_edt(np.pad(free | trees, 1))[1:-1, 1:-1], 8)
        score = -abs(away - _TO_GROVE) - 0.5 * from_wall + 6 * ndimage.uniform_filter(room * 1.0, 7)
        score += 1.5 * self._rng.random(free.shape)
        if kept.any():
            score += 0.3 * np.minimum(ndimage.distance_transform_edt(~kept), 10)
        for _ in range(8):
            if not room.any():
                break
            from_heart = distances(free.shape, middles(room)[score[room].argmax()])
            order = from_heart + 0.7 * from_wall + 1.2 * self._rng.random(free.shape)
            grove = room & (order <= np.sort(order[room])[:count][-1]) & (from_heart < 9)
            # What it would leave too narrow for an elephant, or cut off, is planted too, if that is little.
            grove |= _roomy_part(free, site) & ~_roomy_part(free & ~grove, site)
            grove |= part_at(free, site) & ~part_at(free & ~grove, site)
            if grove.sum() <= 1.6 * count and not (grove & kept).any():
                trees |= grove
                free &= ~grove
                kept |= grow(grove, 3) & free
                return int(grove.sum())
            room &= from_heart > 4
        return 0


def _window(point: Vec2 | Floats) -> tuple[tuple[slice, slice], Floats]:
    """The cells round a point, and its place among them."""
    left, top = (max(0, int(each) - _WINDOW) for each in point)
    rows, columns = slice(top, int(point[1]) + _WINDOW), slice(left, int(point[0]) + _WINDOW)
    return (rows, columns), np.subtract(point, (left, top), dtype=np.float64)


def _roomy_part(free: Mask, site: Vec2 | Floats) -> Mask:
    """What a body three cells wide can cover, from `site`."""
    return grow(part_at(shrink(free, 1), site), 1)
