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
_TO_MINE = 7.5  # from the middle of a hall
_YARD = 7.5  # no tree stands nearer to it
_TO_GROVE = 10.5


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
    return np.argwhere(mask)[:, ::-1] + 0.5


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

    def _near(self, site: Vec2 | Floats, reach: float) -> Mask:
        return part_at(self.free & (distances(self.free.shape, site) < reach), site)

    def add_mine(self, site: Vec2 | Floats) -> bool:
        """A short walk from a hall at `site`, and out of the way. False if there is no room."""
        shape = self.free.shape
        fits = shrink(self._near(site, _TO_MINE + 8), 2) & ~grow(self.kept | square(shape, site, HALL + 2), 1)
        if not fits.any():
            return False
        aside = np.minimum(ndimage.distance_transform_edt(~self.kept), 10)
        score = 0.3 * aside - 2 * abs(distances(shape, site) - _TO_MINE) + self._rng.random(shape)
        mine = middles(fits)[score[fits].argmax()]
        self.mines.append(mine)
        self.free &= ~square(shape, mine, MINE)
        self.kept |= square(shape, mine, MINE + 4) | square(shape, (mine + site) / 2, MINE + 3)
        return True

    def add_grove(self, site: Vec2 | Floats, count: int) -> int:
        """Up to `count` trees in a clump, by a wall if there is one. Returns how many found room."""
        shape = self.free.shape
        away = distances(shape, site)
        near = self._near(site, _TO_GROVE + 9)
        room = near & ~self.kept & (away > min(_YARD, 0.6 * away[near].max(initial=0)))
        from_wall = ndimage.distance_transform_edt(np.pad(self.free | self.trees, 1))[1:-1, 1:-1]
        score = -abs(away - _TO_GROVE) - 0.8 * from_wall + 6 * ndimage.uniform_filter(room * 1.0, 7)
        score += 1.5 * self._rng.random(shape)
        for _ in range(6):
            if not room.any():
                break
            heart = middles(room)[score[room].argmax()]
            order = distances(shape, heart) + 0.7 * from_wall + 1.2 * self._rng.random(shape)
            grove = room & (order <= np.sort(order[room])[:count][-1]) & (distances(shape, heart) < 9)
            # What it would cut off, or leave too narrow for an elephant, is planted too, if that is little.
            before, after = (_roomy_part(free, site) for free in (self.free, self.free & ~grove))
            lost = before & ~after
            if lost.sum() <= 1.6 * count and not (lost & self.kept).any():
                grove |= lost
                self.trees |= grove
                self.free &= ~grove
                self.kept |= grow(grove, 3) & self.free
                return int(grove.sum())
            room &= distances(shape, heart) > 4
        return 0


def _roomy_part(free: Mask, site: Vec2 | Floats) -> Mask:
    """What a body three cells wide can cover, from `site`."""
    return grow(part_at(shrink(free, 1), site), 1)
