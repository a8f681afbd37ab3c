"""The kernel of `smooth_path`."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel

_ROUNDING = 1.0 + 1e-12


@lean_kernel
def take_shortcuts(
    costs: NDArray[np.float64],
    walls: NDArray[np.bool_],
    cells: NDArray[np.int64],
    middle: float,
    radius: float,
    heading: float,
    max_turn: float,
    kept: NDArray[np.bool_],
) -> tuple[float, int]:
    """Mark the cells to keep. Returns the cost, and the first cell that a wall blocks, or -1.

    `costs` has the walls thickened, and `walls` does not. A body's centre is `middle` into its cell.
    """
    anchor = 0
    settled = stretch = 0.0
    kept[0] = kept[-1] = True
    for index in range(len(cells)):
        before = max(index - 1, 0)
        x, y = cells[index, 0], cells[index, 1]
        step = _line_cost(costs, cells[before, 0], cells[before, 1], x, y)
        if step == np.inf:
            return np.inf, index
        from_x, from_y = cells[anchor, 0], cells[anchor, 1]
        direct = _line_cost(costs, from_x, from_y, x, y)
        good = direct <= (stretch + step) * _ROUNDING
        if good and anchor < before and max_turn < math.pi:
            # The next step too must be a legal turn from here, as the next shortcut may be refused.
            line = _angle(cells, anchor, index)
            onward = _angle(cells, index, index + 1) if index + 1 < len(cells) else line
            good = direct > 0 and not (_turn(heading, line) > max_turn or _turn(line, onward) > max_turn)
        if good and anchor < before and radius > 0:
            good = _has_room(walls, from_x + middle, from_y + middle, x - from_x, y - from_y, radius)
        if good:
            stretch = direct
        else:
            heading = _angle(cells, anchor, before)
            anchor, kept[before] = before, True
            settled, stretch = settled + stretch, step
    return settled + stretch, -1


@inlined
def _angle(cells: NDArray[np.int64], start: int, end: int) -> float:
    return math.atan2(float(cells[end, 1] - cells[start, 1]), float(cells[end, 0] - cells[start, 0]))


@inlined
def _turn(one: float, other: float) -> float:
    return abs((other - one + math.pi) % math.tau - math.pi)


@lean_kernel
def _has_room(walls: NDArray[np.bool_], x: float, y: float, dx: int, dy: int, radius: float) -> bool:
    """Whether a line keeps `radius` from every wall, given that it crosses none and that its ends have room.

    Then only a wall's corner can come too near, and only beside the line.
    """
    height, width = walls.shape
    squared = float(dx * dx + dy * dy)
    reach = radius * math.sqrt(squared)
    for row in range(math.ceil(min(y, y + dy) - radius), math.floor(max(y, y + dy) + radius) + 1):
        left, right = min(x, x + dx) - radius, max(x, x + dx) + radius
        if dy != 0:
            across = x + (row - y) * dx / dy
            left, right = max(left, across - reach / abs(dy)), min(right, across + reach / abs(dy))
        for column in range(math.ceil(left), math.floor(right) + 1):
            beside = 0 < (column - x) * dx + (row - y) * dy < squared
            if beside and 0 < row < height and 0 < column < width:
                above = walls[row - 1, column - 1] | walls[row - 1, column]
                if above | walls[row, column - 1] | walls[row, column]:
                    return False
    return True


@lean_kernel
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
