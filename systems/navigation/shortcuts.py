"""The kernel of `smooth_path`."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import kernel

_ROUNDING = 1.0 + 1e-12


@kernel
def take_shortcuts(
    costs: NDArray[np.float64], cells: NDArray[np.int64], kept: NDArray[np.bool_]
) -> tuple[float, int]:
    """Mark the cells to keep. Returns the cost, and the first cell that a wall blocks, or -1."""
    anchor = 0
    settled = stretch = 0.0
    kept[0] = kept[-1] = True
    for index in range(len(cells)):
        before = max(index - 1, 0)
        x, y = cells[index, 0], cells[index, 1]
        step = _line_cost(costs, cells[before, 0], cells[before, 1], x, y)
        if step == np.inf:
            return np.inf, index
        direct = _line_cost(costs, cells[anchor, 0], cells[anchor, 1], x, y)
        if direct <= (stretch + step) * _ROUNDING:
            stretch = direct
        else:
            anchor, kept[before] = before, True
            settled, stretch = settled + stretch, step
    return settled + stretch, -1


@kernel
def _line_cost(costs: NDArray[np.float64], x: int, y: int, end_x: int, end_y: int) -> float:
    """From the middle of one cell to that of another. It is inf if the line so much as touches a wall."""
    dx, dy = abs(end_x - x), abs(end_y - y)
    sign_x, sign_y = 1 if end_x > x else -1, 1 if end_y > y else -1
    # The line is cut into `whole` parts, so that it crosses each edge after a whole number of them.
    half_x, half_y = max(dy, 1), max(dx, 1)
    whole = 2 * half_x * half_y
    next_x, next_y = half_x if dx else whole, half_y if dy else whole
    done, total = 0, 0.0
    while costs[y, x] != np.inf:
        crossing = min(next_x, next_y, whole)
        total += costs[y, x] * ((crossing - done) / whole)
        done = crossing
        if done == whole:
            return float(total * math.sqrt(dx * dx + dy * dy))
        if next_x == next_y and max(costs[y, x + sign_x], costs[y + sign_y, x]) == np.inf:
            break
        if next_x == done:
            x, next_x = x + sign_x, next_x + 2 * half_x
        if next_y == done:
            y, next_y = y + sign_y, next_y + 2 * half_y
    return np.inf
