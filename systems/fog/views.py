"""Which cells eyes can see, on a bare grid."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components.space import FAR
from rabble.engine import Grid, InvalidValueError
from rabble.engine.grid import Follower
from rabble.systems.fog._scanning import SLOT_BITS, Bits, Floats, add_walls, reveal_ground
from rabble.systems.perception._points import as_floats, as_points

Mask = NDArray[np.bool_]

_SPANS_KEPT = 2**20  # besides room for the largest view


def packed(cells: Mask) -> Bits:
    """Bit `x % 64` of word `[y, x // 64]` is the cell `[y, x]`."""
    height, width = cells.shape
    octets = np.zeros((height, -(-width // 64) * 8), np.uint8)
    octets[:, : -(-width // 8)] = np.packbits(cells, axis=1, bitorder="little")
    return octets.view("<u8").astype(np.uint64, copy=False)


def unpacked(bits: Bits, width: int) -> Mask:
    octets = bits.astype("<u8", copy=False).view(np.uint8)
    return np.unpackbits(octets, axis=1, count=width, bitorder="little").view(np.bool_)


class Walls(Follower):
    """A grid's walls, as the scan reads them, and the views that have been found among them."""

    def __init__(self, grid: Grid) -> None:
        self.runs, self.bits = _runs(grid.walls), packed(grid.walls)
        self._slopes = np.empty((2, grid.width + 4, 2))  # a shadow is at least a cell wide
        self._slots = np.zeros((1 << SLOT_BITS, 3), np.int64)
        self._spans, self._used = np.empty((_SPANS_KEPT + grid.walls.size, 3), np.int16), 0

    def follow(self, grid: Grid, cells: NDArray[np.int64]) -> None:
        lines = np.unique(cells // grid.width)
        if ((bits := packed(grid.walls[lines])) != self.bits[lines]).any():
            self.runs[lines], self.bits[lines] = _runs(grid.walls[lines]), bits
            self._slots[:, 0], self._used = 0, 0

    def seen_by(
        self, rows: NDArray[np.int64], xy: Floats, ranges: Floats, facings: Floats, angles: Floats
    ) -> Bits:
        ground, seen = np.zeros(self.bits.shape, np.uint64), np.empty_like(self.bits)
        self._used = reveal_ground(
            rows, xy, ranges, facings, angles, self.runs, self._slopes, self._slots, self._spans, self._used,
            ground,
        )  # fmt: skip
        add_walls(ground, self.bits, seen)
        return seen


def _runs(walls: Mask) -> NDArray[np.int32]:
    width = walls.shape[1]
    ends = np.full(walls.shape, width, np.int32)
    np.copyto(ends[:, :-1], np.arange(1, width, dtype=np.int32), where=walls[:, 1:] != walls[:, :-1])
    ends = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
    return np.ascontiguousarray(np.where(walls, -ends, ends))


def field_of_view(
    grid: Grid, eyes: ArrayLike, ranges: ArrayLike, *, facing: ArrayLike = 0.0, angle: ArrayLike = math.tau
) -> Mask:
    """The cells, `[y, x]`, that one eye or any of n x 2 sees. The rest are one for all, or one for each."""
    if not isinstance(grid, Grid):
        raise InvalidValueError(f"field_of_view: expected a Grid, got {grid!r:.60}")
    points = np.floor(as_points(eyes, "field_of_view: eyes")[0]).clip(-1, FAR).astype(np.float32)
    columns = [
        one_each("field_of_view", name, given, len(points), low).clip(-FAR, FAR).astype(np.float32)
        for name, given, low in (("ranges", ranges, 0.0), ("facing", facing, -FAR), ("angle", angle, 0.0))
    ]
    return unpacked(grid.derived(Walls).seen_by(np.arange(len(points)), points, *columns), grid.width)


def one_each(caller: str, name: str, given: ArrayLike, count: int, low: float) -> NDArray[np.float64]:
    values = as_floats(given, f"{caller}: {name}")
    if values.shape not in ((), (count,)):
        raise InvalidValueError(
            f"{caller}: expected one number or {count} as {name}, got an array of shape {values.shape}"
        )
    if not (values >= low).all():
        raise InvalidValueError(
            f"{caller}: expected {name} of at least {low:g}, got {values[~(values >= low)][0]}"
        )
    return np.broadcast_to(values, count).copy()
