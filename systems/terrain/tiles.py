"""Works through a map one square at a time, so that no scratch array is as large as the map."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

Mask: TypeAlias = NDArray[np.bool_]
Labels: TypeAlias = NDArray[np.int32]
Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Links: TypeAlias = Callable[["Tile"], tuple[Mask, Mask]]

NO_LABEL = -1


class Tile(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def cells(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def window(self, plane: NDArray[Any], margin: int, outside: float) -> NDArray[Any]:
        """A copy of the tile's part of `plane`, with a margin that may reach beyond the map."""
        left, top = self.left - margin, self.top - margin
        found = np.full((self.bottom + margin - top, self.right + margin - left), outside, plane.dtype)
        part = plane[max(top, 0) : max(self.bottom + margin, 0), max(left, 0) : max(self.right + margin, 0)]
        found[max(-top, 0) :, max(-left, 0) :][: part.shape[0], : part.shape[1]] = part
        return found

    def where(self, mask: Mask) -> tuple[Ints, Ints]:
        """The x and y on the map of the set cells of a mask of this tile."""
        y, x = np.nonzero(mask)
        return x + self.left, y + self.top


def tiles(shape: tuple[int, ...], size: int) -> Iterator[Tile]:
    height, width = shape
    for top in range(0, height, size):
        for left in range(0, width, size):
            yield Tile(left, top, min(left + size, width), min(top + size, height))


def cell_tile(x: int, y: int) -> Tile:
    return Tile(x, y, x + 1, y + 1)


def look_up(plane: NDArray[Any], x: NDArray[Any], y: NDArray[Any], outside: float) -> NDArray[Any]:
    """The values at some points, which may lie beyond the map."""
    height, width = plane.shape
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    found = plane[np.clip(y, 0, height - 1).astype(np.intp), np.clip(x, 0, width - 1).astype(np.intp)]
    return np.asarray(np.where(inside, found, plane.dtype.type(outside)))


def look_up_points(plane: NDArray[Any], points: NDArray[Any], outside: float) -> NDArray[Any]:
    """The last axis of `points` is x and y."""
    return look_up(plane, points[..., 0], points[..., 1], outside)


def groups(count: int, firsts: NDArray[Any], seconds: NDArray[Any]) -> Labels:
    """A label for each of `count` things, shared by those that some chain of pairs joins."""
    pairs = coo_array((np.ones(len(firsts), np.bool_), (firsts, seconds)), (count, count))
    return np.asarray(connected_components(pairs, directed=False)[1], np.int32)


def best_of_each(keys: NDArray[Any], *ranks: NDArray[Any]) -> Ints:
    """For each key, in order, the place of its lowest rank. Later ranks settle ties."""
    order = np.lexsort((*ranks[::-1], keys))
    return order[np.flatnonzero(np.diff(keys[order], prepend=keys[order[:1]] - 1))]


def relabel(labels: Labels, table: NDArray[Any], size: int) -> None:
    with_walls = np.append(table, NO_LABEL).astype(np.int32)
    for tile in tiles(labels.shape, size):
        labels[tile.cells] = with_walls[labels[tile.cells]]


def label(
    inside: Mask, size: int, *, links: Links | None = None, corners: bool = False
) -> tuple[Labels, int]:
    """The joined parts of `inside`, numbered by their first cells, and how many there are.

    Cells are joined at their sides, and with `corners` there too. `links(tile)` narrows that: it says which
    cells are joined to the one on their right, and which to the one below.
    """
    labels, width = np.empty(inside.shape, np.int32), inside.shape[1]
    firsts, seams, count = [], [np.empty((2, 0), np.int64)], 0
    for tile in tiles(inside.shape, size):
        own = inside[tile.cells]
        if links is None:
            right = down = own
            local, found = ndimage.label(own, np.ones((3, 3)) if corners else None)
        else:
            right, down = links(tile)
            spaced = np.zeros((2 * own.shape[0], 2 * own.shape[1]), np.bool_)
            spaced[::2, ::2], spaced[::2, 1::2], spaced[1::2, ::2] = own, right & own, down & own
            local, found = ndimage.label(spaced)
            local = local[::2, ::2]
        labels[tile.cells] = np.where(own, local + (count - 1), NO_LABEL)
        x, y = tile.where(own)
        first = np.full(found, inside.size)
        np.minimum.at(first, local[own] - 1, y * width + x)
        firsts.append(first)
        count += found
        seams += _seams(tile, inside, right & own, down & own, corners)
    ends = labels.reshape(-1)[np.hstack(seams)]
    whole = groups(count, ends[0], ends[1])
    first = np.full(whole.max(initial=-1) + 1, inside.size)
    np.minimum.at(first, whole, np.concatenate(firsts))
    relabel(labels, np.argsort(np.argsort(first))[whole], size)
    return labels, len(first)


def _seams(tile: Tile, inside: Mask, right: Mask, down: Mask, corners: bool) -> Iterator[Ints]:
    """The pairs of cells that are joined across the tile's right and lower edges."""
    width = inside.shape[1]
    on_right = tile._replace(left=tile.right - 1).where(right[:, -1:])
    below = tile._replace(top=tile.bottom - 1).where(down[-1:])
    for aside in (-1, 0, 1) if corners else (0,):
        for (x, y), dx, dy in ((on_right, 1, aside), (below, aside, 1)):
            cells = (y * width + x)[look_up(inside, x + dx, y + dy, False)]
            yield np.stack([cells, cells + dy * width + dx])


class Extents(NamedTuple):
    """For each label, its cells' number, mean (x, y), and box as left, top, right and bottom."""

    areas: Ints
    middles: Floats
    boxes: Ints


def extents(labels: Labels, count: int, size: int) -> Extents:
    areas, sums = np.zeros(count, np.int64), np.zeros((2, count), np.int64)
    lows, highs = np.full((2, count), labels.size), np.zeros((2, count), np.int64)
    for tile in tiles(labels.shape, size):
        inside = labels[tile.cells] >= 0
        owners = labels[tile.cells][inside]
        np.add.at(areas, owners, 1)
        for axis, along in enumerate(tile.where(inside)):
            np.add.at(sums[axis], owners, along)
            np.minimum.at(lows[axis], owners, along)
            np.maximum.at(highs[axis], owners, along + 1)
    return Extents(areas, (sums / np.maximum(areas, 1)).T + 0.5, np.vstack([lows, highs]).T)
