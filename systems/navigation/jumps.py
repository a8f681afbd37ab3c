"""The table of JPS+.

At `8 * cell + direction` are the steps to the next jump point, or else minus the steps to a wall.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel

_STEP_X = np.array((1, 1, 0, -1, -1, -1, 0, 1))
_STEP_Y = np.array((0, 1, 1, 1, 0, -1, -1, -1))


@lean_kernel
def fill_jumps(moves: NDArray[np.uint8], width: int, jumps: NDArray[np.int16]) -> None:
    # An entry is made from those of the next cell, so each sweep runs against its directions.
    for sweep in range(3):
        directions = 0x50 if sweep == 0 else 0x0F if sweep == 1 else 0xA0
        for index in range(len(moves)):
            cell = len(moves) - 1 - index if sweep == 1 else index
            for direction in range(8):
                if (moves[np.uint64(cell)] & directions) >> direction & 1:
                    jumps[np.uint64(8 * cell + direction)] = _entry(moves, width, jumps, cell, direction)


@lean_kernel
def mend_jumps(
    moves: NDArray[np.uint8], width: int, jumps: NDArray[np.int16], cells: NDArray[np.int64]
) -> None:
    """`cells` are all whose moves may have changed, and their neighbours. Each change is passed back."""
    for diagonal in range(2):
        for direction in range(diagonal, 8, 2):
            for index in range(len(cells)):
                # Against the direction, so that no line is walked twice.
                cell = cells[len(cells) - 1 - index if direction < 4 else index]
                while True:
                    old = jumps[8 * cell + direction]
                    if not _mend(moves, width, jumps, cell, direction):
                        break
                    # A diagonal jump stops where a straight one beside it would find a jump point.
                    for side in range(
                        -1, 2 if not diagonal and (old > 0) != (jumps[8 * cell + direction] > 0) else -1, 2
                    ):
                        slant, behind = (direction + side) & 7, cell
                        while moves[behind] >> (slant ^ 4) & 1:
                            behind -= _STEP_Y[slant] * width + _STEP_X[slant]
                            if not _mend(moves, width, jumps, behind, slant):
                                break
                    if not moves[cell] >> (direction ^ 4) & 1:
                        break
                    cell -= _STEP_Y[direction] * width + _STEP_X[direction]


@lean_kernel
def _mend(moves: NDArray[np.uint8], width: int, jumps: NDArray[np.int16], cell: int, direction: int) -> bool:
    steps = _entry(moves, width, jumps, cell, direction) if moves[cell] >> direction & 1 else 0
    changed = bool(steps != jumps[8 * cell + direction])
    jumps[8 * cell + direction] = steps
    return changed


@inlined
def _entry(moves: NDArray[np.uint8], width: int, jumps: NDArray[np.int16], cell: int, direction: int) -> Any:
    other = cell + _STEP_Y[direction] * width + _STEP_X[direction]
    if direction & 1:
        left, right = 8 * other + direction - 1, 8 * other + ((direction + 1) & 7)
        stops = jumps[np.uint64(left)] > 0 or jumps[np.uint64(right)] > 0
    else:
        here = np.int64(moves[np.uint64(cell)])
        stops = moves[np.uint64(other)] & ~here & (0x44 if direction & 2 == 0 else 0x11) != 0
    beyond = np.int64(jumps[np.uint64(8 * other + direction)])
    return 1 if stops else beyond + 1 if beyond > 0 else beyond - 1
