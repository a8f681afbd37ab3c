"""The kernels by which standing bodies count as walls. Discs are rows of x, y and radius, in order of x."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, kernel, lean_kernel
from rabble.systems.formations.shapes import Points
from rabble.systems.formations.surveying import Walls

SQUEEZE = 0.97  # the part of its width that a body needs of a gap
GRAZE = 0.9  # the part of their summed radii at which one body still slips past another


@inlined
def _draw(barred: Walls, x: float, y: float, to_x: float, to_y: float) -> None:
    """A line with no diagonal gap."""
    steps = int(4 * (abs(to_x - x) + abs(to_y - y))) + 1
    before = math.floor(y)
    for step in range(steps + 1):
        i, j = math.floor(x + (to_x - x) * step / steps), math.floor(y + (to_y - y) * step / steps)
        for line in (before, j):
            if 0 <= i < barred.shape[1] and 0 <= line < barred.shape[0]:
                barred[line, i] = True
        before = j


@lean_kernel
def bar(walls: Walls, discs: Points, radius: float, barred: Walls) -> None:
    """Mark the cells under the discs, and each gap beside one that is too narrow for a body of `radius`."""
    width, largest = 2 * SQUEEZE * radius, 0.0
    for k in range(len(discs)):
        largest = max(largest, discs[k, 2])
    for k in range(len(discs)):
        x, y, size = discs[k, 0], discs[k, 1], discs[k, 2]
        reach = size + width
        _draw(barred, x, y, x, y)
        for j in range(max(math.floor(y - reach), -1), min(math.floor(y + reach), walls.shape[0]) + 1):
            for i in range(max(math.floor(x - reach), -1), min(math.floor(x + reach), walls.shape[1]) + 1):
                if 0 <= i < walls.shape[1] and 0 <= j < walls.shape[0] and not walls[j, i]:
                    barred[j, i] |= (i + 0.5 - x) ** 2 + (j + 0.5 - y) ** 2 < size * size
                else:
                    to_x, to_y = min(max(x, i + 1e-3), i + 0.999), min(max(y, j + 1e-3), j + 0.999)
                    if (to_x - x) ** 2 + (to_y - y) ** 2 < reach * reach:
                        _draw(barred, x, y, to_x, to_y)
        for other in range(k + 1, len(discs)):
            dx, dy = discs[other, 0] - x, discs[other, 1] - y
            if dx >= reach + largest:
                break
            if dx * dx + dy * dy < (reach + discs[other, 2]) ** 2:
                _draw(barred, x, y, x + dx, y + dy)


@kernel
def _touching(points: Points, radii: Points, firsts: NDArray[np.int64], discs: Points, most: float) -> Walls:
    found = np.zeros(len(points), np.bool_)
    for i in range(len(points)):
        for k in range(firsts[i], len(discs)):
            dx, dy = discs[k, 0] - points[i, 0], discs[k, 1] - points[i, 1]
            if found[i] or dx > radii[i] + most:
                break
            found[i] = dx * dx + dy * dy < (radii[i] + discs[k, 2] - 1e-3) ** 2
    return found


def touching(points: Points, radii: Points | float, discs: Points) -> Walls:
    """Which bodies at `points`, of any shape that ends in 2, would overlap one of the discs."""
    shape = points.shape[:-1]
    if not len(discs):
        return np.zeros(shape, np.bool_)
    flat, most = np.array(points, np.float64, order="C").reshape(-1, 2), float(discs[:, 2].max())
    sizes = np.full(shape, radii, np.float64).reshape(-1)
    return _touching(flat, sizes, discs[:, 0].searchsorted(flat[:, 0] - sizes - most), discs, most).reshape(
        shape
    )


@kernel
def in_sight(walls: Walls, starts: Points, ends: Points) -> Walls:
    """Which of these lines keep to the ground."""
    clear = np.ones(len(starts), np.bool_)
    for k in range(len(starts)):
        x, y, dx, dy = starts[k, 0], starts[k, 1], ends[k, 0] - starts[k, 0], ends[k, 1] - starts[k, 1]
        steps = int(4 * math.sqrt(dx * dx + dy * dy)) + 1
        for step in range(steps + 1):
            i, j = math.floor(x + dx * step / steps), math.floor(y + dy * step / steps)
            if not (0 <= i < walls.shape[1] and 0 <= j < walls.shape[0]) or walls[j, i]:
                clear[k] = False
                break
    return clear


@kernel
def passes(x: float, y: float, ends: Points, radius: float, discs: Points) -> Walls:
    """To which of `ends` a body walks straight from (x, y), with no disc in its way."""
    clear = np.ones(len(ends), np.bool_)
    for i in range(len(ends)):
        dx, dy = ends[i, 0] - x, ends[i, 1] - y
        for k in range(len(discs)):
            to_x, to_y = discs[k, 0] - x, discs[k, 1] - y
            part = min((to_x * dx + to_y * dy) / max(dx * dx + dy * dy, 1e-12), 1.0)
            if (
                part > 0
                and (to_x - part * dx) ** 2 + (to_y - part * dy) ** 2 < (GRAZE * (radius + discs[k, 2])) ** 2
            ):
                clear[i] = False
                break
    return clear
