"""The cached searches of units, and the nearest cell that can be reached."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rabble.engine.grid import Grid
from rabble.engine.kernels import inlined, kernel
from rabble.systems.navigation.terrain import Terrain

SQRT2 = math.sqrt(2.0)
UNLIMITED = 2**62
_CLOSED = -1
_MEMO_SIZE = 1021
_GREED = 1.15  # a unit's own path may cost this many times the best, which spares most of the search
_CACHED_CELLS = 2**21
_CACHED_TRAILS = 32749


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
        self._nearest_memo = np.zeros((_MEMO_SIZE, 3), np.int64)
        self._exact = _TrailStore(size, 1)

    @cached_property
    def _cache(self) -> "_TrailStore":
        return _TrailStore(self.terrain.costs.size + _CACHED_CELLS, _CACHED_TRAILS)

    def cached_trails(
        self, starts: NDArray[np.int64], goals: NDArray[np.int64], charged: NDArray[np.bool_], budget: int
    ) -> tuple[NDArray[np.int32], NDArray[np.int64], int]:
        """Good paths end to end, each one's (offset, length), and what is left of `budget`.

        A `charged` path costs the cells that its search expands, cached or not, and has the length 0 once
        the budget is spent. If the cache fills up there are fewer spans than starts: ask again for the rest.
        """
        if self._cache.filled > _CACHED_CELLS:
            self._cache.clear()
        return self._cache.cells, *self._run(self._cache, starts, goals, charged, _GREED, budget)

    def flood_toward(self, goal: int) -> NDArray[np.bool_]:
        """Dijkstra backward from `goal`. Returns the cells for which `spent` and `came_by` now hold."""
        self._exact.clear()
        self._run(self._exact, np.array([goal]), np.array([-1]), _FREE, 0.0, 0)
        return np.asarray(self.stamps == self.stamp)

    def nearest_reachable(self, starts: NDArray[np.int64], goals: NDArray[np.int64]) -> NDArray[np.int64]:
        """For each start, the cell of its region nearest its goal. A start in a wall keeps its goal."""
        found = goals.copy()
        _move_into_region(self.terrain.regions, self.terrain.width, starts, found, self._nearest_memo)
        return found

    def _run(
        self,
        store: "_TrailStore",
        starts: NDArray[np.int64],
        goals: NDArray[np.int64],
        charged: NDArray[np.bool_],
        greed: float,
        budget: int,
    ) -> tuple[NDArray[np.int64], int]:
        terrain = self.terrain
        spans = np.empty((len(starts), 2), np.int64)
        self.stamp += len(starts)
        done, store.filled, budget = _a_star(
            terrain.costs, terrain.moves, terrain.offsets, terrain.width, greed * terrain.lowest_cost,
            starts, goals, charged, budget, store.cells, store.filled, store.index, spans,
            self.spent, self.came_by, self.stamps, self.stamp,
            self._heap_place, self._heap_cells, self._heap_keys,
        )  # fmt: skip
        return spans[:done], budget


class _TrailStore:
    """Paths end to end in `cells`. A row of `index` is a path's start, goal, offset, length and work."""

    def __init__(self, cells: int, trails: int) -> None:
        self.cells = np.empty(cells, np.int32)
        self.index = np.full((trails, 5), -1, np.int32)
        self.filled = 0

    def clear(self) -> None:
        self.index.fill(-1)
        self.filled = 0


_FREE = np.zeros(1, np.bool_)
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
    charged: NDArray[np.bool_],
    budget: int,
    trails: NDArray[np.int32],
    filled: int,
    index: NDArray[np.int32],
    spans: NDArray[np.int64],
    spent: NDArray[np.float64],
    came_by: NDArray[np.uint8],
    stamps: NDArray[np.int64],
    last_stamp: int,
    place: NDArray[np.int32],
    heap: NDArray[np.int32],
    keys: NDArray[np.float64],
) -> tuple[int, int, int]:
    """One search for each start, while `trails` has room. Returns how many, `filled` and `budget`.

    A goal of -1 floods backward: each step then pays for the cell it leaves.
    """
    for query in range(len(starts)):
        if filled + len(costs) > len(trails):
            return query, filled, budget
        spans[query, 0] = spans[query, 1] = 0
        if charged[query] and budget <= 0:
            continue
        start, goal, stamp = starts[query], goals[query], last_stamp - query
        slot = (start * 40503 + goal) % len(index)
        size = 0
        if index[slot, 0] != start or index[slot, 1] != goal:
            index[slot, 0], index[slot, 1], index[slot, 2] = start, goal, filled
            index[slot, 3] = index[slot, 4] = 0
            stamps[start], spent[start], heap[0] = stamp, 0.0, start
            size = 1
        goal_x, goal_y = goal % width, goal // width
        while size > 0:
            index[slot, 4] += 1
            cell = heap[0]
            place[cell] = _CLOSED
            if cell == goal:
                index[slot, 3] = _write_trail(came_by, offsets, start, goal, trails, filled)
                filled += index[slot, 3]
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
        spans[query, 0], spans[query, 1] = index[slot, 2], index[slot, 3]
        if charged[query]:
            budget -= index[slot, 4]
    return len(starts), filled, budget


@inlined
def _sink_last(
    heap: NDArray[np.int32], keys: NDArray[np.float64], place: NDArray[np.int32], size: int
) -> None:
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
