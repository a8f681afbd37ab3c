"""Whether a block of cells may be built on, on bare arrays.

A building may never cut the ground in two, nor take the last way up to anything else. So nobody is ever
walled in, wherever they are by the time that it stands. Boxes are left, top, right, bottom.
"""

import enum
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import lean_kernel

Mask = NDArray[np.bool_]
Ints = NDArray[np.integer[Any]]


class Flaw(enum.IntEnum):
    NONE = 0
    OFF_MAP = 1
    UNEXPLORED = 2
    GROUND = 3
    TAKEN = 4
    NOT_BESIDE = 5
    CUTS = 6
    SHUTS = 7
    NO_EXIT = 8


def owners(shape: tuple[int, ...], boxes: Ints) -> NDArray[np.int32]:
    """Each cell's place in `boxes`, or -1."""
    found = np.full(shape, -1, np.int32)
    _paint(np.array(boxes, np.int32), found)
    return found


@lean_kernel
def _paint(boxes: NDArray[np.int32], found: NDArray[np.int32]) -> None:
    for place in range(len(boxes)):
        for y in range(max(boxes[place, 1], 0), min(boxes[place, 3], found.shape[0])):
            for x in range(max(boxes[place, 0], 0), min(boxes[place, 2], found.shape[1])):
                found[y, x] = place


def label(cells: Mask, *, diagonally: bool = False) -> NDArray[np.int32]:
    from scipy import ndimage

    return np.asarray(ndimage.label(cells, np.ones((3, 3), np.bool_) if diagonally else None)[0], np.int32)


def framed(cells: NDArray[Any], by: int, value: int = 0) -> NDArray[Any]:
    found = np.full((cells.shape[0] + 2 * by, cells.shape[1] + 2 * by), value, cells.dtype)
    found[by:-by, by:-by] = cells
    return found


@lru_cache(maxsize=64)
def ring(width: int, height: int) -> tuple[Ints, Ints, Mask]:
    """The steps from a block's top left cell to each cell round it, in order, and which are corners."""
    cells = [(x, -1) for x in range(-1, width)] + [(width, y) for y in range(-1, height)]
    cells += [(x, height) for x in range(width, -1, -1)] + [(-1, y) for y in range(height, -1, -1)]
    xs, ys = np.array(cells).T
    return xs, ys, ((xs < 0) | (xs == width)) & ((ys < 0) | (ys == height))


def under(cells: NDArray[Any], corners: Ints, size: tuple[int, int]) -> NDArray[Any]:
    """For each block inside the map, a row of what is under it."""
    steps = (np.arange(size[1])[:, None] * cells.shape[1] + np.arange(size[0])).ravel()
    return np.asarray(cells.take((corners[:, 1] * cells.shape[1] + corners[:, 0])[:, None] + steps))


def round_about(cells: NDArray[Any], corners: Ints, size: tuple[int, int], by: int = 1) -> NDArray[Any]:
    """For each block, a row of what is round it. `cells` has a frame `by` wide."""
    xs, ys, _ = ring(*size)
    across = cells.shape[1]
    firsts = (corners[:, 1] + by) * across + corners[:, 0] + by
    return np.asarray(cells.take(firsts[:, None] + (ys * across + xs)))


def room_for(free: Mask, side: int) -> Mask:
    """The top left cells of the free squares of this side, in a frame as wide."""
    padded = framed(free, side)
    fits = padded.copy()
    for step in range(1, side):
        fits[:, :-step] &= padded[:, step:]
    padded = fits.copy()
    for step in range(1, side):
        fits[:-step] &= padded[step:]
    return fits


def doorsteps(box: Any, side: int) -> Ints:
    """The top left cells of the squares of this side that lie against a box, n x 2."""
    left, top, right, bottom = (int(each) for each in box)
    xs, ys, corner = ring(right - left + side - 1, bottom - top + side - 1)
    return np.column_stack([xs[~corner] + left - side + 1, ys[~corner] + top - side + 1])


def at(cells: NDArray[Any], places: Ints, by: int) -> NDArray[Any]:
    """What an array with a frame `by` wide has at some cells. Those beyond the frame count as on it."""
    xs, ys = (places + by).T
    found: NDArray[Any] = cells[ys.clip(0, cells.shape[0] - 1), xs.clip(0, cells.shape[1] - 1)]
    return found


class Lots:
    """Ground with `walls`, and with `boxes` on it. It is worked out once, for any number of questions."""

    def __init__(self, walls: Mask, boxes: Ints) -> None:
        self.walls, self.owner = walls, owners(walls.shape, boxes)
        self.free = ~walls & (self.owner < 0)
        self._wide: dict[int, tuple[NDArray[np.int32], Ints]] = {}

    @cached_property
    def regions(self) -> NDArray[np.int32]:
        return label(self.free)

    @cached_property
    def _masses(self) -> NDArray[np.int32]:
        """What is not free, by the lumps that nothing can walk between. The frame is one of them."""
        return label(~framed(self.free, 1), diagonally=True)

    @cached_property
    def _frontages(self) -> tuple[Ints, Ints]:
        """Each pair of a box and a region that touch, and along how many cells."""
        owner, regions, pairs = self.owner, self.regions, []
        head, tail, whole = slice(1, None), slice(None, -1), slice(None)
        for one, other in ((head, tail), (tail, head)):
            for here, there in (((one, whole), (other, whole)), ((whole, one), (whole, other))):
                touch = (owner[here] >= 0) & self.free[there]
                pairs.append(self._pair(owner[here][touch], regions[there][touch]))
        keys, counts = np.unique(np.concatenate([*pairs, [2**62]]), return_counts=True)
        return keys, counts

    def _pair(self, owner: Ints, region: Ints) -> Ints:
        return owner.astype(np.int64) * (self.free.size + 1) + region

    def cuts(self, corners: Ints, size: tuple[int, int]) -> Mask:
        """Whether each free block would part a region, or fill one.

        It would if it joined a lump to itself: that is, if one lump comes up to it in two separate places.
        """
        lumps, corner = round_about(self._masses, corners, size), ring(*size)[2]
        before, after = np.roll(lumps, 1, axis=1), np.roll(lumps, -1, axis=1)
        # A free corner between two walls is no way past.
        shut = (lumps > 0) | (corner & (before > 0) & (after > 0))
        starts = np.sort(np.where(shut & ~np.roll(shut, 1, axis=1), lumps, 0), axis=1)
        found: Mask = ((starts[:, 1:] == starts[:, :-1]) & (starts[:, 1:] > 0)).any(axis=1) | shut.all(axis=1)
        return found

    def shuts(self, corners: Ints, size: tuple[int, int]) -> Mask:
        """Whether each free block would cover all that is left of the way up to some box."""
        neighbours = round_about(framed(self.owner, 1, -1), corners, size)[:, ~ring(*size)[2]]
        found = np.zeros(len(corners), np.bool_)
        if len(touching := np.flatnonzero((neighbours >= 0).any(axis=1))):
            neighbours, (xs, ys) = neighbours[touching], corners[touching].T
            keys, counts = self._frontages
            frontage = counts[keys.searchsorted(self._pair(neighbours, self.regions[ys, xs][:, None]))]
            covered = (neighbours[:, :, None] == neighbours[:, None, :]).sum(axis=2)
            found[touching] = ((neighbours >= 0) & (covered >= frontage)).any(axis=1)
        return found

    def wide_regions(self, side: int) -> tuple[NDArray[np.int32], Ints]:
        """The regions of a body `side` cells wide, in a frame as wide, and their sizes. 0 has none."""
        if side not in self._wide:
            self._wide[side] = _sized(label(room_for(self.free, side)))
        return self._wide[side]

    def traps(self, box: tuple[int, int, int, int], side: int, stands: list[Ints], has_door: bool) -> bool:
        """Whether a free box would leave a wide body no way out into the larger part of its region.

        Each of `stands` is the cells that one may start from. With `has_door`, one starts beside the box.
        """
        regions, sizes = self.wide_regions(side)
        left, top, right, bottom = box[0] - side + 1, box[1] - side + 1, box[2], box[3]
        size = (right - left, bottom - top)
        around = round_about(regions, np.array([(left, top)]), size, side)[0] > 0
        if has_door and not around[~ring(*size)[2]].any():
            return True
        if np.count_nonzero(around[1:] != around[:-1]) + (around[0] != around[-1]) <= 2:
            # Whatever went through it can go round, so only those that start under it are in doubt.
            cells = np.concatenate([np.empty((0, 2), np.int64), *stands])
            if not ((cells >= (left, top)) & (cells < (right, bottom))).all(axis=1).any():
                return False
        fits = regions > 0
        fits[top + side : bottom + side, left + side : right + side] = False
        parts, part_sizes = _sized(label(fits))
        whole_of = np.zeros(len(part_sizes), np.int64)
        whole_of[parts[fits]] = regions[fits]
        for cells in [*stands, *[doorsteps(box, side)] * has_door]:
            before = at(regions, cells, side)
            if region := before[sizes[before].argmax()]:
                main = np.where(whole_of == region, part_sizes, 0).argmax()
                if not main or main not in at(parts, cells, side):
                    return True
        return False


def _sized(labels: NDArray[np.int32]) -> tuple[NDArray[np.int32], Ints]:
    sizes = np.bincount(labels.ravel())
    sizes[0] = 0
    return labels, sizes
