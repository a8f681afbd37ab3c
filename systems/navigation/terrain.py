"""Tables worked out from a grid, which every search shares. A cell is the index `y * width + x`."""

import math
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine.errors import InvalidValueError
from rabble.engine.grid import Grid
from rabble.engine.kernels import kernel

# Clockwise from east, so odd directions are diagonal and `d ^ 4` is the opposite of `d`.
DIRECTIONS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])

# A byte of `Terrain.ground` is WALL, or OPEN + n where the n cells on every side are plain too,
# or else one bit for each of the cell's four vertices that is the outer corner of a wall.
OPEN = 16
WALL = 255


class Terrain:
    """Get it with `grid.derived(Terrain)`, so that it is rebuilt after an edit."""

    def __init__(self, grid: Grid) -> None:
        self.width, self.height = grid.width, grid.height
        self.costs = grid.costs.reshape(-1)
        self.lowest_cost = float(self.costs.min())
        self.highest_cost = float(self.costs.max(where=~grid.walls.reshape(-1), initial=0.0))
        self.offsets = DIRECTIONS[:, 1] * self.width + DIRECTIONS[:, 0]
        self._free = np.pad(~grid.walls, 1)
        self.moves = self._legal_moves()
        self.regions = label_regions(self.costs, self.moves, self.offsets)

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
        return int(self.regions.item(cell))

    @cached_property
    def ground(self) -> NDArray[np.uint8]:
        """What a straight line needs to know of each cell: see OPEN and WALL."""
        plain = self.moves.reshape(self.height, self.width) == 0xFF
        if self.highest_cost > self.lowest_cost:
            costs = self.costs.reshape(plain.shape)
            padded = np.pad(costs, 1)
            for dx, dy in DIRECTIONS:
                plain &= padded[1 + dy : 1 + dy + self.height, 1 + dx : 1 + dx + self.width] == costs
        room = plain * np.uint8(WALL - OPEN)
        _shrink_to_edge_distance(room)

        wall = (~self._free).view(np.uint8)
        top_left, bottom_right = wall[:-1, :-1], wall[1:, 1:]
        count = top_left + wall[:-1, 1:] + wall[1:, :-1] + bottom_right
        juts = ((count == 1) | ((count == 2) & (top_left == bottom_right))).view(np.uint8)
        corners = juts[:-1, :-1] + 2 * juts[:-1, 1:] + 4 * juts[1:, :-1] + 8 * juts[1:, 1:]
        ground = (plain * (room + (OPEN - 1)) + corners) | (wall[1:-1, 1:-1] * WALL)
        return np.asarray(ground, np.uint8).reshape(-1)

    def _legal_moves(self) -> NDArray[np.uint8]:
        """Bit d says that a step in direction d enters no wall and cuts no corner."""

        def free(dx: int, dy: int) -> NDArray[np.bool_]:
            return self._free[1 + dy : 1 + dy + self.height, 1 + dx : 1 + dx + self.width]

        moves = np.zeros((self.height, self.width), np.uint8)
        for direction, (dx, dy) in enumerate(DIRECTIONS):
            moves |= (free(0, 0) & free(dx, dy) & free(dx, 0) & free(0, dy)) * np.uint8(1 << direction)
        return moves.reshape(-1)


def connected_regions(grid: Grid) -> NDArray[np.int32]:
    """Label the cells `[y, x]` so that two share a label if a path joins them.

    Walls are 0. Regions count from 1, largest first, so `connected_regions(grid) == 1` is the main one.
    """
    regions = grid.derived(Terrain).regions
    sizes = np.bincount(regions)[1:]
    label = np.zeros(len(sizes) + 1, np.int32)
    label[np.argsort(-sizes, kind="stable") + 1] = np.arange(1, len(sizes) + 1)
    return label[regions].reshape(grid.height, grid.width)


def label_regions(
    costs: NDArray[np.float64], moves: NDArray[np.uint8], offsets: NDArray[np.int64]
) -> NDArray[np.int32]:
    """A label from 1 for each set of cells that `moves` joins, and 0 for walls."""
    regions = np.zeros(costs.size, np.int32)
    _label_regions(costs, moves, offsets, regions, np.empty(costs.size, np.int32))
    return regions


@kernel
def _label_regions(
    costs: NDArray[np.float64],
    moves: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    regions: NDArray[np.int32],
    stack: NDArray[np.int32],
) -> None:
    label = 0
    for seed in range(len(regions)):
        if regions[seed] != 0 or costs[seed] == np.inf:
            continue
        label += 1
        regions[seed] = label
        stack[0] = seed
        size = 1
        while size > 0:
            size -= 1
            cell = stack[size]
            # No corner is cut, so diagonals join nothing new. Rows come last, to be taken first.
            for direction in (2, 6, 4, 0):
                other = cell + offsets[direction]
                if moves[cell] >> direction & 1 and regions[other] == 0:
                    regions[other] = label
                    stack[size] = other
                    size += 1


@kernel
def _shrink_to_edge_distance(room: NDArray[np.uint8]) -> None:
    """Lower each value to its chessboard distance from the nearest 0. The border is all 0."""
    height, width = room.shape
    for sign in (1, -1):
        for row in range(1, height - 1):
            y = row if sign > 0 else height - 1 - row
            for column in range(1, width - 1):
                x = column if sign > 0 else width - 1 - column
                behind = min(room[y - sign, x - 1], room[y - sign, x], room[y - sign, x + 1])
                room[y, x] = min(room[y, x], min(behind, room[y, x - sign]) + 1)
