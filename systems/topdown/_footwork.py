"""The bot's kernels: what it sees, and which way it steps. Empty `walls` are the open plane."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import lean_kernel

Flags = NDArray[np.bool_]
Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

_WAYS = 16
_PROBE = 0.25  # cells between tests of a body against the walls
_LOOK_AHEAD = 10  # cells of its route


@lean_kernel
def _touches(walls: Flags, x: float, y: float, radius: float) -> bool:
    if not walls.size:
        return False
    for row in range(math.floor(y - radius), math.floor(y + radius) + 1):
        for column in range(math.floor(x - radius), math.floor(x + radius) + 1):
            if not (0 <= row < walls.shape[0] and 0 <= column < walls.shape[1]) or walls[row, column]:
                dx, dy = max(column - x, x - column - 1, 0.0), max(row - y, y - row - 1, 0.0)
                if dx * dx + dy * dy < radius * radius:
                    return True
    return False


@lean_kernel
def _free_run(walls: Flags, x: float, y: float, dx: float, dy: float, radius: float, most: float) -> float:
    """How far a disc can go along a unit vector."""
    run = 0.0
    while run < most:
        further = min(run + _PROBE, most)
        if _touches(walls, x + dx * further, y + dy * further, radius):
            break
        run = further
    return run


@lean_kernel
def find_enemies(
    rows: Ints,
    xy: Floats,
    health: Doubles,
    faction: NDArray[np.int32],
    spared: Ints,
    boxes: Doubles,
    found: Ints,
) -> int:
    """Lists the rows of living enemies that are on screen."""
    count = 0
    for row in rows:
        hostile, shown = health[row] > 0, False
        for code in spared:
            hostile &= faction[row] != code
        for i in range(len(boxes)):
            shown |= boxes[i, 0] <= xy[row, 0] <= boxes[i, 2] and boxes[i, 1] <= xy[row, 1] <= boxes[i, 3]
        if hostile and shown:
            found[count] = row
            count += 1
    return count


@lean_kernel
def heading(
    walls: Flags, distances: Doubles, x: float, y: float, radius: float, end_x: float, end_y: float
) -> tuple[float, float]:
    """The offset of the furthest point of the route that the body can walk straight to."""
    column, row = math.floor(x), math.floor(y)
    if not (0 <= row < distances.shape[0] and 0 <= column < distances.shape[1]):
        return end_x - x, end_y - y
    best_x, best_y = column + 0.5 - x, row + 0.5 - y
    for step in range(_LOOK_AHEAD):
        least, next_column, next_row = math.inf, column, row
        for j in range(max(row - 1, 0), min(row + 2, walls.shape[0])):
            for i in range(max(column - 1, 0), min(column + 2, walls.shape[1])):
                through = distances[j, i] + math.hypot(float(i - column), float(j - row))
                downhill = distances[j, i] < distances[row, column]
                if downhill and through < least and not (walls[j, column] or walls[row, i]):
                    least, next_column, next_row = through, i, j
        column, row = next_column, next_row
        at_end = distances[row, column] == 0
        dx, dy = (end_x - x, end_y - y) if at_end else (column + 0.5 - x, row + 0.5 - y)
        length = math.hypot(dx, dy)
        fits = (
            length == 0 or _free_run(walls, x, y, dx / length, dy / length, 0.95 * radius, length) == length
        )
        if fits or step == 0:  # the body slides into the next cell in any case
            best_x, best_y = dx, dy
        if at_end or least == math.inf or not fits:
            break
    return best_x, best_y


@lean_kernel
def best_step(
    walls: Flags,
    x: float,
    y: float,
    radius: float,
    wish_x: float,
    wish_y: float,
    enemies: Doubles,
    keep: float,
    shots: Doubles,
) -> tuple[float, float]:
    """The way that best trades the wish against enemies nearer than `keep`, and the lines of bullets.

    A row of `enemies` is a place, and one of `shots` a place and a unit vector.
    """
    best, best_x, best_y = -math.inf, 0.0, 0.0
    for way in range(-1, _WAYS):
        dx = dy = run = 0.0
        if way >= 0:
            dx, dy = math.cos(way * math.tau / _WAYS), math.sin(way * math.tau / _WAYS)
            run = _free_run(walls, x, y, dx, dy, 0.9 * radius, 3.0)
            if run < 2 * _PROBE:
                continue
        stride = min(run, 1.0)
        to_x, to_y = x + dx * stride, y + dy * stride
        danger = 0.0
        for i in range(len(enemies)):
            gap = math.hypot(enemies[i, 0] - to_x, enemies[i, 1] - to_y)
            danger += 4 * max(0.0, 1 - gap / keep) ** 2
        for i in range(len(shots)):
            ahead_x, ahead_y = to_x - shots[i, 0], to_y - shots[i, 1]
            if ahead_x * shots[i, 2] + ahead_y * shots[i, 3] > -radius:
                danger += 2 * max(
                    0.0, 1 - abs(ahead_x * shots[i, 3] - ahead_y * shots[i, 2]) / (2.5 * radius)
                )
        # When pressed it prefers open ground, so as not to back into a corner. Else it would rather stand.
        score = (dx * wish_x + dy * wish_y) * stride - danger + min(danger, 1.0) * run / 6 - 0.05 * stride
        if score > best:
            best, best_x, best_y = score, dx, dy
    return best_x, best_y
