"""The kernels with which planning feels for walls. Outside the grid is wall."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import kernel
from rabble.systems.formations.shapes import Points

Walls = NDArray[np.bool_]

CLUMP = 6  # a formation flows round this many cells of wall, and narrows for more


@kernel
def _is_clump(walls: Walls, x: int, y: int, found: NDArray[np.int64]) -> bool:
    """Whether this wall is a lone tree or rock."""
    found[0, 0], found[0, 1], count, done = x, y, 1, 0
    while done < count:
        for around in range(9):
            i, j = found[done, 0] + around % 3 - 1, found[done, 1] + around // 3 - 1
            if not (0 <= i < walls.shape[1] and 0 <= j < walls.shape[0]):
                return False
            new = walls[j, i]
            for k in range(count if new else 0):
                new &= found[k, 0] != i or found[k, 1] != j
            if new:
                if count == CLUMP:
                    return False
                found[count, 0], found[count, 1] = i, j
                count += 1
        done += 1
    return True


@kernel
def measure_room(walls: Walls, points: Points, ways: Points, reach: float) -> Points:
    """How far it is to a wall on the left and on the right of each point, up to `reach`. In a wall, 0."""
    room = np.empty((2, len(points)))
    found = np.empty((CLUMP, 2), np.int64)
    for index in range(len(points)):
        for side in range(2):
            dx, dy = (1 - 2 * side) * ways[index, 1], (2 * side - 1) * ways[index, 0]
            x, y, far = points[index, 0], points[index, 1], 0.0
            i, j = math.floor(x), math.floor(y)
            next_x = (i + (dx > 0) - x) / dx if dx != 0 else np.inf
            next_y = (j + (dy > 0) - y) / dy if dy != 0 else np.inf
            while far < reach and 0 <= i < walls.shape[1] and 0 <= j < walls.shape[0]:
                if walls[j, i] and not _is_clump(walls, i, j, found):
                    break
                if next_x < next_y:
                    far, next_x, i = next_x, next_x + 1 / abs(dx), i + (1 if dx > 0 else -1)
                else:
                    far, next_y, j = next_y, next_y + 1 / abs(dy), j + (1 if dy > 0 else -1)
            room[side, index] = min(far, reach)
    return room


@kernel
def count_steps(walls: Walls, x: int, y: int) -> NDArray[np.int32]:
    """The straight steps from one cell to each other, or -1 where there is no way."""
    height, width = walls.shape
    steps, queue = np.empty((height, width), np.int32), np.empty(height * width, np.int32)
    for cell in range(height * width):
        steps[cell // width, cell % width] = -1
    steps[y, x], queue[0], count, done = 0, y * width + x, 1, 0
    while done < count:
        x, y = queue[done] % width, queue[done] // width
        done += 1
        for i, j in ((x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)):
            if 0 <= i < width and 0 <= j < height and not walls[j, i] and steps[j, i] < 0:
                steps[j, i], queue[count] = steps[y, x] + 1, j * width + i
                count += 1
    return steps
