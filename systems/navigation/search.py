"""A* on the grid, and the nearest cell that can be reached."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine.grid import Grid
from rabble.engine.kernels import inlined, kernel
from rabble.systems.navigation.terrain import Terrain

SQRT2 = math.sqrt(2.0)
UNLIMITED = 2**62
# Prefers the cell nearer the goal among equally good ones, by a margin just above rounding noise.
_TIE_BREAK = 1.0 + 1e-11
_CLOSED = -1
_MEMO_SIZE = 1021


class PathStatus(StrEnum):
    COMPLETE = "complete"
    PARTIAL = "partial"
    NONE = "none"


@dataclass(frozen=True, eq=False)
class GridPath:
    """`cells` is n x 2, as (x, y), with both ends. With the status `none` it is empty and `cost` is inf."""

    cells: NDArray[np.int64]
    cost: float
    status: PathStatus


def find_path(grid: Grid, start: ArrayLike, goal: ArrayLike) -> GridPath:
    """The cheapest path in eight directions that cuts no corner.

    A step costs its length times the cost of the cell entered. If the goal can't be reached, the path
    is `partial`, and ends at the reachable cell nearest to it. From a start in a wall it is `none`.
    """
    searcher = grid.derived(Searcher)
    terrain = searcher.terrain
    first, last = terrain.cell(start, "start"), terrain.cell(goal, "goal")
    if terrain.regions[first] == 0:
        return GridPath(np.empty((0, 2), np.int64), math.inf, PathStatus.NONE)
    status = PathStatus.COMPLETE
    if terrain.regions[first] != terrain.regions[last]:
        status = PathStatus.PARTIAL
        last = int(searcher.nearest_reachable(np.array([first]), np.array([last]))[0])
    trail, _ = searcher.trail(first, last)
    cells = np.empty((len(trail), 2), np.int64)
    np.divmod(trail, terrain.width, cells[:, 1], cells[:, 0])
    return GridPath(cells, float(searcher.spent[last]), status)


class Searcher:
    """Scratch arrays for the searches on one grid. They are stamped with each search, never cleared."""

    def __init__(self, grid: Grid) -> None:
        self.terrain = grid.derived(Terrain)
        size = self.terrain.costs.size
        self.spent = np.empty(size)
        self.came_by = np.empty(size, np.uint8)
        self.stamps = np.zeros(size, np.int64)
        self.stamp = 0
        self._heap_place = np.empty(size, np.int32)
        self._heap_cells = np.empty(size, np.int32)
        self._heap_keys = np.empty(size)
        self._trail = np.empty(size, np.int32)
        self._nearest_memo = np.zeros((_MEMO_SIZE, 3), np.int64)

    def trail(self, start: int, goal: int, greed: float = _TIE_BREAK) -> tuple[NDArray[np.int32], int]:
        """The cells of one path, and how many the search expanded. It costs at most `greed` times the best."""
        spans, work = self._run(np.array([start]), np.array([goal]), self._trail, greed, UNLIMITED, UNLIMITED)
        return self._trail[: spans[0, 1]].copy(), work

    def short_trails(
        self, starts: NDArray[np.int64], goals: NDArray[np.int64], greed: float, limit: int, budget: int
    ) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """Many searches of at most `limit` cells each, until `budget` cells in all have been expanded.

        Returns the paths end to end, and each one's (offset, length). The length is 0 where the search
        gave up, and -1 where it never began.
        """
        trails = np.empty(budget + limit, np.int32)
        return trails, self._run(starts, goals, trails, greed, limit, budget)[0]

    def flood_toward(self, goal: int) -> NDArray[np.bool_]:
        """Dijkstra backward from `goal`. Returns the cells for which `spent` and `came_by` now hold."""
        self._run(np.array([goal]), np.array([-1]), self._trail, 0.0, UNLIMITED, UNLIMITED)
        return np.asarray(self.stamps == self.stamp)

    def nearest_reachable(self, starts: NDArray[np.int64], goals: NDArray[np.int64]) -> NDArray[np.int64]:
        """For each start, the cell of its region that is nearest its goal. A start in a wall keeps its goal."""
        found = goals.copy()
        _move_into_region(self.terrain.regions, self.terrain.width, starts, found, self._nearest_memo)
        return found

    def _run(
        self,
        starts: NDArray[np.int64],
        goals: NDArray[np.int64],
        trails: NDArray[np.int32],
        greed: float,
        limit: int,
        budget: int,
    ) -> tuple[NDArray[np.int64], int]:
        terrain = self.terrain
        spans = np.empty((len(starts), 2), np.int64)
        self.stamp += len(starts)
        work = _a_star(
            terrain.costs, terrain.moves, terrain.offsets, terrain.width, greed * terrain.lowest_cost,
            starts, goals, limit, budget, trails, spans,
            self.spent, self.came_by, self.stamps, self.stamp,
            self._heap_place, self._heap_cells, self._heap_keys,
        )  # fmt: skip
        return spans, work


_STEP_X = (1, 1, 0, -1, -1, -1, 0, 1)
_STEP_Y = (0, 1, 1, 1, 0, -1, -1, -1)


@kernel
def _a_star(
    costs: NDArray[np.float64],
    moves: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    width: int,
    estimate_scale: float,
    starts: NDArray[np.int64],
    goals: NDArray[np.int64],
    limit: int,
    budget: int,
    trails: NDArray[np.int32],
    spans: NDArray[np.int64],
    spent: NDArray[np.float64],
    came_by: NDArray[np.uint8],
    stamps: NDArray[np.int64],
    last_stamp: int,
    place: NDArray[np.int32],
    heap: NDArray[np.int32],
    keys: NDArray[np.float64],
) -> int:
    """One search for each start. A goal of -1 floods backward: each step then pays for the cell it leaves."""
    work = 0
    filled = 0
    for query in range(len(starts)):
        spans[query, 0] = filled
        spans[query, 1] = -1 if work >= budget else 0
        if work >= budget:
            continue
        start, goal, stamp = starts[query], goals[query], last_stamp - query
        goal_x, goal_y = goal % width, goal // width
        stamps[start], spent[start], heap[0] = stamp, 0.0, start
        size = 1
        give_up = work + limit
        while size > 0 and work < give_up:
            work += 1
            cell = heap[0]
            place[cell] = _CLOSED
            if cell == goal:
                spans[query, 1] = _write_trail(came_by, offsets, start, goal, trails, filled)
                filled += spans[query, 1]
                break
            size -= 1
            if size > 0:
                _sink_last(heap, keys, place, size)
            y = cell // width
            x = cell - y * width
            for direction in range(8):
                if not moves[cell] >> direction & 1:
                    continue
                other = cell + offsets[direction]
                seen = stamps[other] == stamp
                if seen and place[other] == _CLOSED:
                    continue
                total = spent[cell] + costs[cell if goal < 0 else other] * (SQRT2 if direction & 1 else 1.0)
                if seen and total >= spent[other]:
                    continue
                stamps[other], spent[other], came_by[other] = stamp, total, direction
                dx, dy = abs(x + _STEP_X[direction] - goal_x), abs(y + _STEP_Y[direction] - goal_y)
                key = total + estimate_scale * (max(dx, dy) + (SQRT2 - 1.0) * min(dx, dy))
                at = place[other] if seen else size
                size += not seen
                while at > 0 and keys[(at - 1) >> 1] > key:
                    parent = (at - 1) >> 1
                    heap[at], keys[at], place[heap[parent]] = heap[parent], keys[parent], at
                    at = parent
                heap[at], keys[at], place[other] = other, key, at
    return work


@inlined
def _sink_last(heap: NDArray[np.int32], keys: NDArray[np.float64], place: NDArray[np.int32], size: int) -> None:
    cell, key = heap[size], keys[size]
    at = 0
    child = 1
    while child < size:
        child += keys[child + 1] < keys[child]  # may look at the old last entry, which then ends the loop
        if keys[child] >= key:
            break
        heap[at], keys[at], place[heap[child]] = heap[child], keys[child], at
        at = child
        child = 2 * at + 1
    heap[at], keys[at], place[cell] = cell, key, at


@inlined
def _write_trail(
    came_by: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    start: int,
    goal: int,
    trails: NDArray[np.int32],
    offset: int,
) -> int:
    length = 1
    cell = goal
    while cell != start:
        cell -= offsets[came_by[cell]]
        length += 1
    cell = goal
    for index in range(length - 1, 0, -1):
        trails[offset + index] = cell
        cell -= offsets[came_by[cell]]
    trails[offset] = start
    return length


@kernel
def _move_into_region(
    regions: NDArray[np.int32],
    width: int,
    starts: NDArray[np.int64],
    goals: NDArray[np.int64],
    memo: NDArray[np.int64],
) -> None:
    height = len(regions) // width
    for query in range(len(starts)):
        region, goal = regions[starts[query]], goals[query]
        if region == 0 or region == regions[goal]:
            continue
        slot = (goal * 31 + region) % len(memo)
        if memo[slot, 0] != region or memo[slot, 1] != goal:
            goal_x, goal_y = goal % width, goal // width
            best = UNLIMITED
            ring = 1
            while ring * ring < best:
                for y in range(max(goal_y - ring, 0), min(goal_y + ring + 1, height)):
                    stride = 1 if abs(y - goal_y) == ring else 2 * ring
                    x = goal_x - ring
                    while x <= goal_x + ring:
                        squared = (x - goal_x) * (x - goal_x) + (y - goal_y) * (y - goal_y)
                        if 0 <= x < width and squared < best and regions[y * width + x] == region:
                            best = squared
                            memo[slot, 2] = y * width + x
                        x += stride
                ring += 1
            memo[slot, 0], memo[slot, 1] = region, goal
        goals[query] = memo[slot, 2]
