"""Tables worked out from a grid, which every search shares. A cell is the index `y * width + x`."""

import math
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine.errors import InvalidValueError
from rabble.engine.grid import Follower, Grid
from rabble.systems.navigation.arguments import check_grid
from rabble.systems.navigation.ground import BLOCK, find_moves, shape_ground
from rabble.systems.navigation.zones import Zones

# Clockwise from east, so odd directions are diagonal and `d ^ 4` is the opposite of `d`.
DIRECTIONS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])


class Terrain(Follower):
    """Get it with `grid.derived(Terrain)`, which after an edit works out again the blocks around it."""

    def __init__(self, grid: Grid) -> None:
        self.width, self.height = grid.width, grid.height
        self.costs = grid.costs.reshape(-1)
        self.offsets = DIRECTIONS[:, 1] * self.width + DIRECTIONS[:, 0]
        self.moves = np.empty(self.costs.size, np.uint8)
        self.zones = Zones(self.width, self.height)
        self._free = np.pad(~grid.walls, 1).view(np.uint8)
        self._survey(np.ones(self.zones.shape, np.bool_))

    def follow(self, grid: Grid, cells: NDArray[np.int64]) -> None:
        y, x = np.divmod(cells, self.width)
        self._free[y + 1, x + 1] = ~grid.walls[y, x]
        edited = np.zeros(self.zones.shape, np.bool_)
        edited[y // BLOCK, x // BLOCK] = True
        self._survey(edited)

    def cell(self, point: ArrayLike, role: str) -> int:
        """The cell that holds a caller's point, which an error calls `role`."""
        try:
            x, y = cast(tuple[float, float], point)
            if 0 <= x < self.width and 0 <= y < self.height:
                return math.floor(y) * self.width + math.floor(x)
        except (TypeError, ValueError):
            raise InvalidValueError(f"The {role} must be two numbers (x, y), not {point!r:.60}.") from None
        raise InvalidValueError(
            f"The {role} ({x!s}, {y!s}) is outside the {self.width} x {self.height} grid."
        )

    def region(self, cell: int) -> int:
        """A label shared by the cells that a path joins, or 0 in a wall."""
        return int(self.zones.regions.item(self.zones.of_cell.item(cell)))

    def nearest_reachable(self, start: int, goal: int) -> int:
        return int(self.zones.nearest_reachable(np.array([start]), np.array([goal]))[0])

    @cached_property
    def ground(self) -> NDArray[np.uint8]:
        """What a straight line needs to know of each cell: see OPEN and WALL."""
        ground = np.empty(self.costs.size, np.uint8)
        self._shape(np.ones(self.zones.shape, np.bool_), ground)
        return ground

    def _survey(self, edited: NDArray[np.bool_]) -> None:
        zones, around = self.zones, with_neighbours(edited)
        find_moves(self._free, around, self.moves.reshape(self.height, self.width))
        zones.survey(self.costs, self.moves, np.flatnonzero(edited), np.flatnonzero(around))
        self.lowest_cost, self.highest_cost = float(zones.lowest.min()), float(zones.highest.max())
        self.digest = int(zones.digests.sum())
        if "ground" in vars(self):
            self._shape(around, self.ground)

    def _shape(self, dirty: NDArray[np.bool_], ground: NDArray[np.uint8]) -> None:
        shape, weighted = (self.height, self.width), self.highest_cost > self.lowest_cost
        moves, costs = self.moves.reshape(shape), self.costs.reshape(shape)
        shape_ground(self._free, moves, costs, weighted, dirty, ground.reshape(shape))


def with_neighbours(blocks: NDArray[np.bool_]) -> NDArray[np.bool_]:
    taller = blocks.copy()
    taller[1:] |= blocks[:-1]
    taller[:-1] |= blocks[1:]
    wider = taller.copy()
    wider[:, 1:] |= taller[:, :-1]
    wider[:, :-1] |= taller[:, 1:]
    return wider


def connected_regions(grid: Grid) -> NDArray[np.int32]:
    """Label the cells `[y, x]` so that two share a label if a path joins them.

    Walls are 0. Regions count from 1, largest first, so `connected_regions(grid) == 1` is the main one.
    """
    zones = check_grid(grid).derived(Terrain).zones
    regions = zones.regions.take(zones.of_cell)
    sizes = np.bincount(regions)[1:]
    label = np.zeros(len(sizes) + 1, np.int32)
    label[np.argsort(-sizes, kind="stable") + 1] = np.arange(1, len(sizes) + 1)
    return label[regions].reshape(grid.height, grid.width)
