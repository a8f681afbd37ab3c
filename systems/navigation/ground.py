"""What each cell's neighbours allow: the steps that leave it, and the straight lines that cross it.

`free` has a border of wall one cell wide. `dirty` marks the square blocks of cells to work out again.
"""

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel

Bytes = NDArray[np.uint8]

BLOCK = 16
# A byte of `ground` is WALL, or OPEN + n where the n cells on every side are plain too,
# or else one bit for each of the cell's four vertices that is the outer corner of a wall.
OPEN = 16
WALL = 255
_MOST_OPEN = OPEN + BLOCK - 2  # so that an edit reaches no further than the next block


@lean_kernel
def find_moves(free: Bytes, dirty: NDArray[np.bool_], moves: Bytes) -> None:
    """Bit d says that a step in direction d enters no wall and cuts no corner."""
    height, width = moves.shape
    for y in range(height):
        above, level, below, line = free[y], free[y + 1], free[y + 2], moves[y]
        for column in range(dirty.shape[1]):
            if not dirty[y // BLOCK, column]:
                continue
            for x in range(np.uint32(column * BLOCK), np.uint32(min((column + 1) * BLOCK, width))):
                east, south, west, north = level[x + 2], below[x + 1], level[x], above[x + 1]
                straight = east | south << 2 | west << 4 | north << 6
                lower = (east & south & below[x + 2]) << 1 | (south & west & below[x]) << 3
                upper = (west & north & above[x]) << 5 | (north & east & above[x + 2]) << 7
                line[x] = (straight | lower | upper) * level[x + 1]


@lean_kernel
def shape_ground(
    free: Bytes,
    moves: Bytes,
    costs: NDArray[np.float64],
    weighted: bool,
    dirty: NDArray[np.bool_],
    ground: Bytes,
) -> None:
    """Two sweeps give each plain cell its chessboard distance from one that is not."""
    height, width = moves.shape
    for y in range(height):
        for column in range(dirty.shape[1]):
            if not dirty[y // BLOCK, column]:
                continue
            for x in range(column * BLOCK, min((column + 1) * BLOCK, width)):
                kind = WALL
                if moves[y, x] == 0xFF:
                    kind = _widened(ground, x, y, -1, _MOST_OPEN)
                    for around in range(9 if weighted else 0):
                        if costs[y - 1 + around // 3, x - 1 + around % 3] != costs[y, x]:
                            kind = 0
                elif free[y + 1, x + 1]:
                    kind = 0
                    for vertex in range(4):
                        top, left = y + (vertex >> 1), x + (vertex & 1)
                        first, last = free[top, left], free[top + 1, left + 1]
                        count = first + free[top, left + 1] + free[top + 1, left] + last
                        kind |= int(count == 3 or (count == 2 and first == last)) << vertex
                ground[y, x] = kind
    for y in range(height - 1, -1, -1):
        for column in range(dirty.shape[1] - 1, -1, -1):
            if not dirty[y // BLOCK, column]:
                continue
            for x in range(min((column + 1) * BLOCK, width) - 1, column * BLOCK - 1, -1):
                if OPEN < ground[y, x] < WALL:
                    ground[y, x] = _widened(ground, x, y, 1, int(ground[y, x]))


@inlined
def _widened(ground: Bytes, x: int, y: int, side: int, most: int) -> int:
    """One more than the least of four neighbours. A plain cell has no wall beside it."""
    row, left, here, right = np.uint64(y + side), np.uint64(x - 1), np.uint64(x), np.uint64(x + 1)
    least = min(ground[row, left], ground[row, here], ground[row, right], ground[y, np.uint64(x + side)])
    return min(max(int(least) + 1, OPEN), most)
