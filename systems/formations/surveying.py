"""The kernels with which planning feels for walls. Outside the grid is wall."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import kernel, lean_kernel
from rabble.systems.formations.shapes import Points

Walls = NDArray[np.bool_]
Field = NDArray[np.float32]

BLOCK = 16  # the side of a block of the field, in half cells
PUSH = 0.18  # of the walls on a route, against its own tension
TIGHT = 0.6  # with less than this part of the room that it seeks, tension draws it no nearer to a wall
CLUMP = 6  # a formation flows round this many cells of wall, and narrows for more


@lean_kernel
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


@kernel
def measure_nearness(walls: Walls, left: int, top: int, blocks: Walls, reach: float, field: Field) -> None:
    """Fill the `blocks` of a field of zeros with `reach` less the distance to a wall, at every half cell."""
    found = np.empty((CLUMP, 2), np.int64)
    full, straight, slanted = np.float32(reach), np.float32(0.5), np.float32(0.5 * math.sqrt(2))
    for y in range(1, field.shape[0] - 1, 2):
        for block in range(blocks.shape[1]):
            if blocks[y // BLOCK, block]:
                for x in range(block * BLOCK + 1, (block + 1) * BLOCK, 2):
                    i, j = left + x // 2, top + y // 2
                    if 0 <= i < walls.shape[1] and 0 <= j < walls.shape[0]:
                        if not walls[j, i]:
                            continue
                        joined = (x > 1 and field[y, x - 2] > 0) or (y > 1 and field[y - 2, x] > 0)
                        if not joined and _is_clump(walls, i, j, found):
                            continue
                    for node in range(9):
                        field[y - 1 + node // 3, x - 1 + node % 3] = full
    height, width = field.shape
    for way in (1, -1):
        for line in range(1, height - 1):
            y = line if way > 0 else height - 1 - line
            for count in range(blocks.shape[1]):
                block = count if way > 0 else blocks.shape[1] - 1 - count
                if blocks[y // BLOCK, block]:
                    low, high = max(block * BLOCK, 1), min((block + 1) * BLOCK, width - 1)
                    for step in range(high - low):
                        x = low + step if way > 0 else high - 1 - step
                        beside = max(field[y - way, x], field[y, x - way]) - straight
                        across = max(field[y - way, x - 1], field[y - way, x + 1]) - slanted
                        field[y, x] = max(field[y, x], beside, across)


@lean_kernel
def _nearness(field: Field, x: float, y: float) -> float:
    if not (0 <= 2 * x < field.shape[1] - 1 and 0 <= 2 * y < field.shape[0] - 1):
        return 0.0
    i, j = int(2 * x), int(2 * y)
    across, down = 2 * x - i, 2 * y - j
    upper: float = field[j, i] + across * (field[j, i + 1] - field[j, i])
    lower: float = field[j + 1, i] + across * (field[j + 1, i + 1] - field[j + 1, i])
    return upper + down * (lower - upper)


@lean_kernel
def relax(points: Points, pinned: int, step: float, field: Field, reach: float, sweeps: int) -> None:
    """An elastic band, which walls push away. No point moves as far as the wall is, so none crosses one."""
    last = len(points) - 1
    for sweep in range(sweeps):
        for count in range(pinned, last):
            i = count if sweep & 1 else last - 1 - count + pinned
            x, y = points[i, 0], points[i, 1]
            room = reach - _nearness(field, x, y)
            span = min(max(int(0.6 * room / step), 2), i, last - i)
            dx, dy = points[i + span, 0] - points[i - span, 0], points[i + span, 1] - points[i - span, 1]
            scale = 1.0 / max(math.sqrt(dx * dx + dy * dy), 1e-9)
            side_x, side_y, pull = -dy * scale, dx * scale, 0.0
            for apart in (1, (span + 1) // 2, span):
                pull += (points[i - apart, 0] + points[i + apart, 0] - 2 * x) * side_x / 6
                pull += (points[i - apart, 1] + points[i + apart, 1] - 2 * y) * side_y / 6
            feel = 0.1 + 0.4 * room
            push = _nearness(field, x - feel * side_x, y - feel * side_y)
            push -= _nearness(field, x + feel * side_x, y + feel * side_y)
            most = 0.05 + 0.5 * room
            push *= PUSH * min(min(i, last - i) * step / reach, 1.0)  # the ends stay, and get no kink
            move = min(max(pull + push, -most), most)
            x, y = x + move * side_x, y + move * side_y
            if reach - _nearness(field, x, y) >= min(room, TIGHT * reach):
                points[i, 0], points[i, 1] = x, y
