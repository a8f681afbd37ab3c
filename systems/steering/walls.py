"""Moves that slide along walls and never enter one."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import lean_kernel
from rabble.systems.sharing import shared_range
from rabble.systems.steering.neighbours import Floats, Indices

Walls = NDArray[np.bool_]

LONGEST_STEP = 0.4  # under half a cell, so that a move can't skip one
INSET = 0.01  # how far a centre stays from a wall's edge, where float32 might round it across
TOUCH = 1e-4  # a body this little into a wall is only touching it
WEDGED = 0.02  # the part of its radius that a body may squeeze into a gap too narrow for it


@lean_kernel
def _solid(walls: Walls, column: int, row: int) -> bool:
    if column < 0 or row < 0 or column >= walls.shape[1] or row >= walls.shape[0]:
        return True
    return bool(walls[np.uint64(row), np.uint64(column)])


@lean_kernel
def _way_out(walls: Walls, x: float, y: float, radius: float) -> tuple[float, float, float]:
    """How deep a body is in the nearest wall, and the shortest move that frees it."""
    span = min(radius, float(min(walls.shape[0], walls.shape[1])))
    least, away_x, away_y = radius * radius, 0.0, 0.0
    for row in range(math.floor(y - span), math.floor(y + span) + 1):
        for column in range(math.floor(x - span), math.floor(x + span) + 1):
            if _solid(walls, column, row):
                dx, dy = x - min(max(x, column), column + 1.0), y - min(max(y, row), row + 1.0)
                if dx * dx + dy * dy < least:
                    least, away_x, away_y = dx * dx + dy * dy, dx, dy
                    if least == 0:  # on the very edge
                        away_x, away_y = (math.floor(x) - column) * 1e-9, (math.floor(y) - row) * 1e-9
    distance = math.sqrt(away_x * away_x + away_y * away_y)
    if distance == 0:
        return 0.0, 0.0, 0.0
    depth = radius - distance
    return depth, away_x * depth / distance, away_y * depth / distance


@lean_kernel
def _step(walls: Walls, x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """Move a centre by under a cell, one axis at a time, so it can't pass between diagonal walls."""
    column, row = math.floor(x), math.floor(y)
    x += min(max(dx, -LONGEST_STEP), LONGEST_STEP)
    y += min(max(dy, -LONGEST_STEP), LONGEST_STEP)
    x = np.float64(np.float32(x))
    if _solid(walls, math.floor(x), row):
        x = min(max(x, column + INSET), column + 1 - INSET)
    y = np.float64(np.float32(y))
    if _solid(walls, math.floor(x), math.floor(y)):
        y = min(max(y, row + INSET), row + 1 - INSET)
    return x, y


@lean_kernel
def _nearest_ground(walls: Walls, x: float, y: float, inset: float) -> tuple[float, float]:
    """The nearest point that is `inset` inside a free cell, or NaN if there is none."""
    height, width = walls.shape
    x, y = min(max(x, 0.0), width - INSET), min(max(y, 0.0), height - INSET)
    least, best_x, best_y = math.inf, math.nan, math.nan
    for ring in range(max(width, height)):
        if ring - 1 > least:
            break
        for row in range(max(int(y) - ring, 0), min(int(y) + ring + 1, height)):
            column = int(x) - ring
            while column <= int(x) + ring:
                if not _solid(walls, column, row):
                    to_x = min(max(x, column + inset), column + 1 - inset)
                    to_y = min(max(y, row + inset), row + 1 - inset)
                    distance = math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2)
                    if distance < least:
                        least, best_x, best_y = distance, to_x, to_y
                column += 1 if abs(row - int(y)) == ring else 2 * ring
    return best_x, best_y


@lean_kernel
def leave_walls(xy: Floats, rows: Indices, radius: Floats, walls: Walls) -> None:
    """Put each unit whose centre is in a wall, or outside the grid, on the nearest ground."""
    (height, width), any_ground = walls.shape, True
    for i in shared_range(len(rows), 1, 1024):
        row = rows[i]
        x, y = float(xy[row, 0]), float(xy[row, 1])
        if (not (0 <= x < width and 0 <= y < height) or walls[np.uint32(y), np.uint32(x)]) and any_ground:
            x, y = _nearest_ground(walls, x, y, min(max(float(radius[row]), INSET), 0.5))
            any_ground = not math.isnan(x)
            if any_ground:
                xy[row, 0], xy[row, 1] = x, y


@lean_kernel
def slide(units: Indices, x: Floats, y: Floats, radius: Floats, ends: Floats, walls: Walls) -> None:
    """Cut the move of each of `units`, from (x, y) to `ends`, down to what the walls allow."""
    height, width = walls.shape
    for u in shared_range(len(units), 1, 512):
        i = units[u]
        to_x, to_y = ends[i, 0], ends[i, 1]
        left, right = min(x[i], to_x) - radius[i], max(x[i], to_x) + radius[i]
        top, bottom = min(y[i], to_y) - radius[i], max(y[i], to_y) + radius[i]
        if left >= 0 and top >= 0 and right < width and bottom < height:
            west, east, north, south = np.uint32(left), np.uint32(right), np.uint32(top), np.uint32(bottom)
            if right - left < 2 and bottom - top < 2:  # nine cells at most, so no loop to mispredict
                column, row = np.uint32((west + east) >> 1), np.uint32((north + south) >> 1)
                hit = walls[north, west] | walls[north, column] | walls[north, east]
                hit |= walls[row, west] | walls[row, column] | walls[row, east]
                hit |= walls[south, west] | walls[south, column] | walls[south, east]
            else:
                hit = False
                for cell_y in range(north, np.uint32(south + 1)):
                    for cell_x in range(west, np.uint32(east + 1)):
                        hit |= walls[cell_y, cell_x]
            if not hit:
                continue
        # To numba, float() leaves a float32 as it is, and the helpers would be compiled for both widths.
        at_x, at_y, r = float(np.float64(x[i])), float(np.float64(y[i])), float(np.float64(radius[i]))
        if 0 <= at_x < width and 0 <= at_y < height and not walls[np.uint64(at_y), np.uint64(at_x)]:
            dx, dy = to_x - at_x, to_y - at_y
            steps = int(min(math.sqrt(dx * dx + dy * dy), 1e15) / min(LONGEST_STEP, max(0.5 * r, 0.1))) + 1
            for _ in range(min(steps, 10 * (width + height))):
                new_x, new_y = _step(walls, at_x, at_y, dx / steps, dy / steps)
                depth = 0.0
                for _push in range(5):
                    depth, out_x, out_y = _way_out(walls, new_x, new_y, r)
                    if depth < TOUCH or _push == 4:
                        break
                    new_x, new_y = _step(walls, new_x, new_y, out_x, out_y)
                if depth > WEDGED * r and depth > _way_out(walls, at_x, at_y, r)[0] + TOUCH:
                    break
                at_x, at_y = new_x, new_y
        ends[i, 0], ends[i, 1] = at_x, at_y
