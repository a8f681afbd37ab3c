"""Each unit's four nearest of either squad. Eight neighbouring units search together, as one SIMD vector."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.demos.squads.state import Floats, Ints
from rabble.engine import kernel

Four = tuple[int, int, int, int]
Point = tuple[int, int, int]  # x, y and a number

NEAREST = 4
LANES, BUNCH = 8, 4  # the units that search together, and the candidates that they rank in one go
SLOTS = 1024  # the most candidates of a search, which is more than can stand there. A power of two
NOBODY = 2**31 - 1

# Lengths are whole numbers, in which the range of sight is this. Its square times SLOTS fits 31 bits.
RANGE = 1024
LINE, COLUMN = RANGE // 2, RANGE // 4  # the height and the width of a cell of the sort

# Offsets into one block of scratch, within which the compiler can see that nothing overlaps.
_X, _Y, _NUMBER, _ITS = range(NEAREST * LANES, (NEAREST + 4) * LANES, LANES)


@kernel
def find_nearest(
    rows: Ints, xy: Floats, width: int, height: int, sight: float, found: NDArray[np.int32]
) -> None:
    """Fills `found` as `Battle.nearest` says. `rows` are by number, and -1 for the dead."""
    # A counting sort by side, line and column, after which any run of cells in a line is one slice.
    scale, count = RANGE / sight, len(rows)
    columns, lines = int(width * scale) // COLUMN + 1, int(height * scale) // LINE + 1
    starts, units = np.empty(2 * lines * columns + 2, np.int32), np.empty(6 * count, np.int32)
    for cell in range(len(starts)):
        starts[cell] = 0
    for place in range(count):
        row, at = rows[place], 3 * (count + place)
        if row < 0:
            continue
        x = units[at] = min(max(int(xy[row, 0] * scale), 0), columns * COLUMN - 1)
        y = units[at + 1] = min(max(int(xy[row, 1] * scale), 0), lines * LINE - 1)
        cell = units[at + 2] = ((2 * place >= count) * lines + y // LINE) * columns + x // COLUMN
        starts[cell + 2] += 1
    for cell in range(2, len(starts)):
        starts[cell] += starts[cell - 1]
    for place in range(count):
        if rows[place] < 0:
            continue
        at = 3 * (count + place)
        to = 3 * starts[units[at + 2] + 1]
        starts[units[at + 2] + 1] += 1
        units[to], units[to + 1], units[to + 2] = units[at], units[at + 1], place

    block = np.empty(_ITS + 3 * (SLOTS + BUNCH), np.int32)
    for line in range(2 * lines):
        first, end = int(starts[line * columns]), int(starts[(line + 1) * columns])
        while first < end:
            left = right = units[3 * first]
            top = bottom = units[3 * first + 1]
            members = 0
            for lane in range(LANES):
                members += first + members < end and units[3 * (first + members)] < left + 2 * RANGE
                at = 3 * (first + members - 1)
                block[_X + lane], block[_Y + lane] = units[at], units[at + 1]
                block[_NUMBER + lane] = units[at + 2]
                left, right = min(left, units[at]), max(right, units[at])
                top, bottom = min(top, units[at + 1]), max(bottom, units[at + 1])
            first += members
            west, east = max(left - RANGE, 0) // COLUMN, min((right + RANGE) // COLUMN + 1, columns)
            for side in range(2):
                filled = 0
                for near in range(max(top - RANGE, 0) // LINE, min((bottom + RANGE) // LINE + 1, lines)):
                    cell = (side * lines + near) * columns
                    start = 3 * starts[cell + west]
                    length = min(3 * starts[cell + east] - start, 3 * SLOTS - filled)
                    for place in range(length):
                        block[np.uint64(_ITS + filled + place)] = units[np.uint64(start + place)]
                    filled += length
                for place in range(BUNCH):  # the last bunch is made up with some that are out of sight
                    at = _ITS + filled + 3 * place
                    block[at], block[at + 1], block[at + 2] = left - 2 * RANGE, top, -1
                # Given LANES as a constant, the compiler would unroll the loop that it should make SIMD.
                _rank(block, filled // 3, found.shape[1] * found.shape[2])
                for lane in range(members):
                    number = np.uint32(block[_NUMBER + lane])
                    for place in range(NEAREST):
                        rank = block[place * LANES + lane]
                        nearest = block[_ITS + 3 * (rank & (SLOTS - 1)) + 2]
                        found[number, side, place] = -1 if rank == NOBODY else nearest


@kernel
def _rank(block: NDArray[np.int32], slots: int, lanes: int) -> None:
    """A rank is a squared distance with a slot in its low bits, so min and max keep the best in order."""
    for place in range(NEAREST * LANES):
        block[place] = NOBODY
    for bunch in range((slots + BUNCH - 1) // BUNCH):
        slot, at = bunch * BUNCH, _ITS + 3 * BUNCH * bunch
        one, two = (block[at], block[at + 1], block[at + 2]), (block[at + 3], block[at + 4], block[at + 5])
        three = block[at + 6], block[at + 7], block[at + 8]
        four = block[at + 9], block[at + 10], block[at + 11]
        for lane in range(lanes):
            unit = block[_X + lane], block[_Y + lane], block[_NUMBER + lane]
            ranks = block[lane], block[LANES + lane], block[2 * LANES + lane], block[3 * LANES + lane]
            ranks = _insert(_insert(ranks, unit, one, slot), unit, two, slot + 1)
            ranks = _insert(_insert(ranks, unit, three, slot + 2), unit, four, slot + 3)
            block[lane], block[LANES + lane], block[2 * LANES + lane], block[3 * LANES + lane] = ranks


@kernel
def _insert(ranks: Four, unit: Point, other: Point, slot: int) -> Four:
    dx, dy = other[0] - unit[0], other[1] - unit[1]
    squared = np.int32(dx * dx + dy * dy)
    seen = (squared <= RANGE * RANGE) & (other[2] != unit[2])
    rank: Any = np.int32(squared * SLOTS + slot) if seen else np.int32(NOBODY)
    first, rank = min(ranks[0], rank), max(ranks[0], rank)
    second, rank = min(ranks[1], rank), max(ranks[1], rank)
    third, rank = min(ranks[2], rank), max(ranks[2], rank)
    return first, second, third, min(ranks[3], rank)
