"""How near a body that follows a graph of corners can get to a goal that it cannot reach."""

import math

import numpy as np

from rabble.engine import Grid
from rabble.systems.navigation.clearance import clear_grid, shift
from rabble.systems.navigation.terrain import Terrain
from rabble.systems.navigation.waypoint_search import Floats

_GRAZE = 1e-7  # as in the graph's own sight


def nearest_place(grid: Grid, radius: float, start: Floats, goal: Floats) -> Floats:
    """A square body passes between whole cells just where the next whole size of square does."""
    size = math.ceil(2 * (radius - _GRAZE))
    terrain, before = clear_grid(grid, size).derived(Terrain), (size - 1) // 2
    first = terrain.cell(np.floor(start - radius + _GRAZE).clip(0) + before, "start")
    if terrain.region(first) == 0:
        return start
    last = terrain.cell((goal - shift(size)).clip(0), "goal")
    if terrain.region(last) != terrain.region(first):
        last = terrain.nearest_reachable(first, last)
    corner = np.array(divmod(last, grid.width)[::-1]) - before
    return np.asarray(goal.clip(corner + radius, corner + size - radius))
