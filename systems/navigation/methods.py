"""Runs each method of `find_path` on one grid, and keeps their tables and scratch arrays."""

from functools import cached_property
from itertools import count
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from rabble.engine.grid import Grid
from rabble.systems.navigation import frontier
from rabble.systems.navigation.searcher import Searcher
from rabble.systems.navigation.terrain import Terrain
from rabble.systems.navigation.zones import Zones

_UNLIMITED = 2**62
_LONGEST_JUMP = 2**15 - 1
# Scanning the grid this many times takes about as long as building the table of jumps.
_SCANS_BEFORE_TABLE = 6
_ALLOWED_MOVES = {4: 0x55, 8: 0xFF}
_SHORTER_SHARE = {
    "octile": frontier.SQRT2 - 1.0,
    "euclidean": frontier.EUCLIDEAN,
    "manhattan": 1.0,
    "chebyshev": 0.0,
}
_NO_ZONES = (np.empty(0, np.int32), np.empty(0, np.bool_))
# Nodes outlive a grid's edits, as clearing them would take longer than most searches.
_NODES: WeakKeyDictionary[Grid, frontier.Records] = WeakKeyDictionary()
_STAMPS = count(1)

Found = tuple[NDArray[np.int64], float]


class Methods:
    """Each search takes two cells of one region, and returns the path's cells and its cost."""

    def __init__(self, grid: Grid) -> None:
        self.terrain = terrain = grid.derived(Terrain)
        self.can_jump = (
            terrain.highest_cost <= terrain.lowest_cost and max(grid.width, grid.height) <= _LONGEST_JUMP
        )
        size = terrain.costs.size
        self.jumps = np.empty(0, np.int16)
        self._may_scan = np.array([_SCANS_BEFORE_TABLE * size])
        if grid not in _NODES:
            _NODES[grid] = np.zeros(size, frontier.NODE)
        self._nodes = _NODES[grid]
        self._heap = np.empty(size, frontier.ENTRY)
        self._order = np.empty(size, np.int32)
        self._trail = np.empty((size, 2), np.int64)
        self._expanded = 0
        self._searcher = grid.derived(Searcher)

    @cached_property
    def zones(self) -> Zones:
        return Zones(self.terrain)

    def nearest_reachable(self, start: int, goal: int) -> int:
        return int(self._searcher.nearest_reachable(np.array([start]), np.array([goal]))[0])

    def explored(self) -> NDArray[np.int64]:
        """The cells of the last search, in order."""
        y, x = np.divmod(self._order[: self._expanded].astype(np.int64), self.terrain.width)
        return np.column_stack((x, y))

    def jump(self, start: int, goal: int) -> Found:
        """The table is built once scanning has cost as much, so an edit between queries never pays for it."""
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
        jumps = np.zeros(8 * self.terrain.costs.size, np.int16)
        frontier.fill_jumps(self.terrain.moves, self.terrain.width, jumps)
        self.jumps = jumps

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
        zones = self.zones
        first, last = int(zones.of_cell[start]), int(zones.of_cell[goal])
        dx, dy = zones.x - zones.x[last], zones.y - zones.y[last]
        open_zones = np.zeros(len(dx), np.bool_)
        frontier.open_corridor(
            zones.first_link, zones.linked, zones.link_costs,
            np.sqrt(dx * dx + dy * dy) * self.terrain.lowest_cost,
            first, last, self._nodes, self._heap, next(_STAMPS), open_zones,
        )  # fmt: skip
        return self.a_star(start, goal, directions, heuristic, weight, (zones.of_cell, open_zones))

    def blind(self, start: int, goal: int, directions: int, *, depth_first: bool) -> Found:
        terrain = self.terrain
        _, self._expanded, length = frontier.blind(
            terrain.costs, terrain.moves, _ALLOWED_MOVES[directions], terrain.width, start, goal, depth_first,
            self._nodes, self._heap, self._order, self._trail, next(_STAMPS), 0, 0, _UNLIMITED,
        )  # fmt: skip
        return self._found(goal, length)

    def _found(self, goal: int, length: int) -> Found:
        return self._trail[-length:].copy(), float(self._nodes["spent"][goal])
