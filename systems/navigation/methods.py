"""Runs each method of `find_path` on one grid, and keeps their tables and scratch arrays."""

from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from rabble.engine.grid import Follower, Grid
from rabble.systems.navigation import frontier, jumps
from rabble.systems.navigation.corridors import ZoneSearch
from rabble.systems.navigation.terrain import Terrain

_UNLIMITED = 2**62
_LONGEST_JUMP = 2**15 - 1
# Scanning the grid this many times takes about as long as building the table of jumps.
_SCANS_BEFORE_TABLE = 6
_CELLS_PER_MENDED = 1000  # a larger edit drops the table
_ALLOWED_MOVES = {4: 0x55, 8: 0xFF}
_SHORTER_SHARE = {
    "octile": frontier.SQRT2 - 1.0,
    "euclidean": frontier.EUCLIDEAN,
    "manhattan": 1.0,
    "chebyshev": 0.0,
}
_NO_ZONES = (np.empty(0, np.int32), np.empty(0, np.bool_))
_STAMPS = count(1)

Found = tuple[NDArray[np.int64], float]


class Methods(Follower):
    """Each search takes two cells of one region, and returns the path's cells and its cost."""

    def __init__(self, grid: Grid) -> None:
        self.terrain = terrain = grid.derived(Terrain)
        size = terrain.costs.size
        self._nodes = np.zeros(size, frontier.NODE)
        self._heap = np.empty(size, frontier.ENTRY)
        self._order = np.empty(size, np.int32)
        self._trail = np.empty((size, 2), np.int64)
        self._expanded = 0
        self._drop_jumps()

    def follow(self, grid: Grid, cells: NDArray[np.int64]) -> None:
        terrain = grid.derived(Terrain)
        if len(self.jumps) == 0 or len(cells) > 64 + terrain.costs.size // _CELLS_PER_MENDED:
            self._drop_jumps()
            return
        # Past the end of a row this names cells of another, which does no harm.
        around = np.unique(cells[:, None, None] + np.arange(-2, 3)[:, None] * grid.width + np.arange(-2, 3))
        around = around[(around >= 0) & (around < terrain.costs.size)]
        jumps.mend_jumps(terrain.moves, terrain.width, self.jumps, around)

    def _drop_jumps(self) -> None:
        self.jumps = np.empty(0, np.int16)
        self._may_scan = np.array([_SCANS_BEFORE_TABLE * self.terrain.costs.size])

    @property
    def can_jump(self) -> bool:
        terrain = self.terrain
        return (
            terrain.highest_cost <= terrain.lowest_cost
            and max(terrain.width, terrain.height) <= _LONGEST_JUMP
        )

    @cached_property
    def _zone_search(self) -> ZoneSearch:
        return ZoneSearch(self.terrain)

    def explored(self) -> NDArray[np.int64]:
        """The cells of the last search, in order."""
        y, x = np.divmod(self._order[: self._expanded].astype(np.int64), self.terrain.width)
        return np.column_stack((x, y))

    def jump(self, start: int, goal: int) -> Found:
        """The table is built once scanning has cost as much, so a few queries never pay for it."""
        terrain = self.terrain
        stamp, size, expanded = next(_STAMPS), 0, 0
        while True:
            size, expanded, length, distance = frontier.jump_points(
                terrain.moves, self.jumps, self._may_scan, terrain.width, start, goal,
                self._nodes, self._heap, self._order, self._trail, stamp, size, expanded, _UNLIMITED,
            )  # fmt: skip
            if length:
                self._expanded = expanded
                return self._trail[-length:].copy(), distance * terrain.lowest_cost
            self.build_jumps()

    def build_jumps(self) -> None:
        self.jumps = np.zeros(8 * self.terrain.costs.size, np.int16)
        jumps.fill_jumps(self.terrain.moves, self.terrain.width, self.jumps)

    def a_star(
        self,
        start: int,
        goal: int,
        directions: int,
        heuristic: str,
        weight: float,
        corridor: tuple[NDArray[np.int32], NDArray[np.bool_]] = _NO_ZONES,
    ) -> Found:
        """With a weight of 0 it is Dijkstra."""
        terrain = self.terrain
        _, self._expanded, length = frontier.best_first(
            terrain.costs, terrain.moves, _ALLOWED_MOVES[directions], *corridor, terrain.width, start, goal,
            weight * terrain.lowest_cost * frontier.TIE_BREAK, _SHORTER_SHARE[heuristic],
            self._nodes, self._heap, self._order, self._trail, next(_STAMPS), 0, 0, _UNLIMITED,
        )  # fmt: skip
        return self._found(goal, length)

    def hierarchical(self, start: int, goal: int, directions: int, heuristic: str, weight: float) -> Found:
        opened = self._zone_search.corridor(goal, np.array([start]))[0]
        return self.a_star(start, goal, directions, heuristic, weight, (self.terrain.zones.of_cell, opened))

    def blind(self, start: int, goal: int, directions: int, *, depth_first: bool) -> Found:
        terrain = self.terrain
        _, self._expanded, length = frontier.blind(
            terrain.costs, terrain.moves, _ALLOWED_MOVES[directions], terrain.width, start, goal, depth_first,
            self._nodes, self._heap, self._order, self._trail, next(_STAMPS), 0, 0, _UNLIMITED,
        )  # fmt: skip
        return self._found(goal, length)

    def _found(self, goal: int, length: int) -> Found:
        return self._trail[-length:].copy(), float(self._nodes["spent"][goal])
