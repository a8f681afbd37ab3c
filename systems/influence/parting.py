"""Parts the ground into patches: each is a connected part of one coarse square.

A wall through a square parts it, so influence never leaks through a wall, however thin. Patches are
numbered as the items of an array `[rank, y, x]`, the largest of each square having rank 0. So an edit
renumbers only those of the squares that it touches, and only the squares round those are parted again.
"""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Mask = NDArray[np.bool_]
Squares = tuple[int, int, int, int]  # left, top, right and bottom

_BITS = 32  # a link is its two patches in one number


class Parts:
    """Once made, it never changes."""

    def __init__(self, walls: Mask, cell: int) -> None:
        self.cell, self.size = cell, walls.shape
        self.down, self.across = (-(-side // cell) for side in walls.shape)
        self.labels: Ints = np.full(walls.shape, -1, np.int32)
        self.nearest: Ints = self.labels.copy()
        """As `labels`, but a wall has the patch of the nearest ground within a square's side."""
        self.areas: Longs = np.zeros(0, np.int64)
        self.middles: NDArray[np.float64] = np.zeros((0, 2))
        self.anchors: Longs = np.zeros(0, np.int64)
        """The cell nearest to the middle, which itself may be in a wall."""
        self.links: Longs = np.zeros(0, np.int64)
        """Both ways, in order."""
        self.lengths: NDArray[np.float64] = np.zeros(0)
        self._part(walls, (0, 0, self.across, self.down))

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.areas) // (self.down * self.across), self.down, self.across

    def after(self, walls: Mask, changed: Longs) -> "Parts":
        """The same as if they were made anew."""
        y, x = np.divmod(changed, walls.shape[1])
        left, top, right, bottom = (int(each) // self.cell for each in (x.min(), y.min(), x.max(), y.max()))
        later = copy.copy(self)
        later.labels, later.nearest = self.labels.copy(), self.nearest.copy()
        later._part(walls, (left, top, right + 1, bottom + 1))
        return later

    def _cells(self, squares: Squares, margin: int = 0) -> tuple[slice, slice]:
        left, top, right, bottom = squares
        return tuple(  # type: ignore[return-value]
            slice(max(first - margin, 0) * self.cell, min((end + margin) * self.cell, side))
            for first, end, side in ((top, bottom, self.size[0]), (left, right, self.size[1]))
        )

    def _part(self, walls: Mask, squares: Squares) -> None:
        place, count = self._cells(squares), self.down * self.across
        y, x = (~walls[place]).nonzero()
        parts = _components(walls[place], self.cell)[y, x] - 1
        y, x = y + place[0].start, x + place[1].start
        areas, homes = np.bincount(parts), np.zeros(parts.max(initial=-1) + 1, np.int64)
        homes[parts] = y // self.cell * self.across + x // self.cell
        order, numbers = np.lexsort((-areas, homes)), np.empty_like(homes)
        numbers[order] = (np.arange(len(order)) - homes[order].searchsorted(homes[order])) * count + homes[
            order
        ]
        middle_x, middle_y = (np.bincount(parts, each + 0.5) / areas for each in (x, y))
        off = (x + 0.5 - middle_x.take(parts)) ** 2 + (y + 0.5 - middle_y.take(parts)) ** 2
        keys = np.full(len(areas), np.iinfo(np.int64).max)
        np.minimum.at(keys, parts, (off * 16).astype(np.int64) * walls.size + y * walls.shape[1] + x)

        is_new = np.zeros((self.down, self.across), np.bool_)
        is_new[squares[1] : squares[3], squares[0] : squares[2]] = True
        stale = np.tile(is_new.ravel(), self.shape[0])
        kept = ((self.areas > 0) & ~stale).nonzero()[0]
        size = (max(int(kept.max(initial=0)), int(numbers.max(initial=0))) // count + 1) * count
        self.areas = _spliced(size, self.areas, kept, numbers, areas)
        self.middles = _spliced(size, self.middles, kept, numbers, np.column_stack([middle_x, middle_y]))
        self.anchors = _spliced(size, self.anchors, kept, numbers, keys % walls.size)
        self.labels[place] = -1
        self.labels[y, x] = numbers.take(parts)
        self._link(squares, stale)

        wide, near = self._cells(squares, 2), self._cells(squares, 1)
        inner = tuple(slice(a.start - b.start, a.stop - b.start) for a, b in zip(near, wide, strict=True))
        self.nearest[near] = _grown(self.labels[wide], self.cell)[inner]

    def _link(self, squares: Squares, stale: Mask) -> None:
        """A link past a corner depends on all four squares there, so those round the edit are linked anew."""
        place, inside = self._cells(squares, 1), np.zeros((self.down, self.across), np.bool_)
        inside[max(squares[1] - 1, 0) : squares[3] + 1, max(squares[0] - 1, 0) : squares[2] + 1] = True
        within = np.tile(inside.ravel(), len(stale) // inside.size)
        tails, heads = ends_of(self.links)
        kept = ~(within.take(tails) & within.take(heads))
        links, new = self.links[kept], _links(self.labels[place], self.cell)
        tails, heads = ends_of(new)
        lengths, places = (
            np.hypot(*(self.middles[tails] - self.middles[heads]).T).clip(0.5),
            links.searchsorted(new),
        )
        self.links, self.lengths = (
            np.insert(links, places, new),
            np.insert(self.lengths[kept], places, lengths),
        )


def ends_of(links: Longs) -> tuple[Longs, Longs]:
    return links >> _BITS, links & (2**_BITS - 1)


def _spliced(size: int, old: NDArray[Any], kept: Longs, places: Longs, new: NDArray[Any]) -> NDArray[Any]:
    whole = np.zeros((size, *old.shape[1:]), old.dtype)
    whole[kept], whole[places] = old.take(kept, 0), new
    return whole


def _components(walls: Mask, cell: int) -> Ints:
    from scipy.ndimage import label

    # A line of wall between the squares lets one pass label them all.
    y, x = (np.arange(side) + np.arange(side) // cell for side in walls.shape)
    parted = np.zeros((y[-1] + 1, x[-1] + 1), np.bool_)
    parted[np.ix_(y, x)] = ~walls
    labelled: Any = label(parted)
    parts: Ints = labelled[0][np.ix_(y, x)]
    return parts


def _links(labels: Ints, cell: int) -> Longs:
    """Squares that meet at a corner are linked if the four cells there are open."""
    before, after = np.s_[cell - 1 : -1 : cell], np.s_[cell::cell]
    a, b, c, d = (labels[lines, columns] for lines in (before, after) for columns in (before, after))
    clear = (a >= 0) & (b >= 0) & (c >= 0) & (d >= 0)
    sides = (labels[:, before], labels[:, after]), (labels[before], labels[after])
    keys = []
    for one, other in (*sides, (a[clear], d[clear]), (b[clear], c[clear])):
        both = (one >= 0) & (other >= 0)
        tails, heads = one[both].astype(np.int64), other[both].astype(np.int64)
        keys += [tails << _BITS | heads, heads << _BITS | tails]
    ordered = np.sort(np.concatenate(keys))
    distinct: Longs = ordered[np.diff(ordered, prepend=-1) != 0]
    return distinct


def _grown(labels: Ints, steps: int) -> Ints:
    grown = np.pad(labels, 1, constant_values=-1)
    inner = grown[1:-1, 1:-1]
    for _ in range(steps):
        beside = np.maximum(
            np.maximum(grown[:-2, 1:-1], grown[2:, 1:-1]), np.maximum(grown[1:-1, :-2], grown[1:-1, 2:])
        )
        np.copyto(inner, beside, where=inner < 0)
    return inner
