"""Flow fields: the way to one goal from every cell.

A field is a byte for each cell, its heading. The high four bits are a direction, and the low four
say how many steps in sixteen take the next direction clockwise instead.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine.errors import InvalidValueError
from rabble.engine.grid import Grid
from rabble.engine.kernels import lean_kernel
from rabble.systems.navigation.arguments import check_grid
from rabble.systems.navigation.terrain import DIRECTIONS, Terrain, connected_regions

OPEN = 16  # a copy, checked by a test: a kernel's disk cache would miss an edit to an imported constant
SQRT2 = math.sqrt(2.0)
NO_HEADING = 255
_QUEUED = 128  # added to a direction, until its cell is settled
# Past this ratio of costs, most buckets would be empty.
_MAX_BUCKETED_RATIO = 4096
_KEPT_DIRECTIONS_BYTES = 16 * 2**20

Field = tuple[NDArray[np.float64], NDArray[np.uint8]]


@dataclass(frozen=True, eq=False)
class FlowField:
    """The cheapest way to the cell `goal`, indexed `[y, x]`.

    `distances` is the cost that `find_path` would give, or inf. `directions` holds the step (dx, dy)
    to take, which is (0, 0) at the goal and wherever there is no way.
    """

    goal: tuple[int, int]
    distances: NDArray[np.float64]
    directions: NDArray[np.int8]


def flow_field(grid: Grid, goal: ArrayLike) -> FlowField:
    """The cost and first step of the cheapest path to `goal` from every cell, by the rules of `find_path`."""
    terrain = check_grid(grid).derived(Terrain)
    cell = terrain.cell(goal, "goal")
    y, x = divmod(cell, grid.width)
    if grid.walls[y, x]:
        raise InvalidValueError(f"The goal ({x}, {y}) is in a wall, so no cell leads to it.")
    if terrain.highest_cost > _MAX_BUCKETED_RATIO * terrain.lowest_cost:
        distances, headings = _by_heap(terrain, cell)
    else:
        distances, headings = _whole_field(terrain, cell, any_angle=False)
    steps = np.zeros((256, 2), np.int8)
    steps[:_QUEUED:16] = DIRECTIONS
    directions = np.empty((grid.height, grid.width, 2), np.int8)
    _look_up(steps.view(np.int16).reshape(-1), headings, directions.view(np.int16).reshape(-1))
    return FlowField((x, y), distances.reshape(grid.height, grid.width), directions)


@lean_kernel
def _look_up(table: NDArray[np.int16], codes: NDArray[np.uint8], found: NDArray[np.int16]) -> None:
    """`take` would first widen every code to 64 bits."""
    for place in range(len(codes)):
        found[place] = table[codes[place]]


def flow_directions(grid: Grid, goal: ArrayLike) -> NDArray[np.float32]:
    """The field that a crowd follows to `goal`: read-only unit vectors at any angle, indexed `[y, x]`.

    They are (0, 0) at the goal and wherever there is no way. A goal in a wall stands for the nearest cell
    of the main region. Recent results are kept, so an overlay may ask for every frame.
    """
    cell = check_grid(grid).derived(Terrain).cell(goal, "goal")
    kept = grid.derived(_kept_directions)
    directions = kept.pop(cell, None)
    if directions is None:
        directions = _directions_toward(grid, cell)
        if kept and (len(kept) + 1) * directions.nbytes > _KEPT_DIRECTIONS_BYTES:
            del kept[next(iter(kept))]
    kept[cell] = directions
    return directions


def _kept_directions(grid: Grid) -> dict[int, NDArray[np.float32]]:
    return {}


def _directions_toward(grid: Grid, cell: int) -> NDArray[np.float32]:
    if grid.walls.flat[cell]:
        inside = np.argmax(connected_regions(grid) == 1)
        cell = grid.derived(Terrain).nearest_reachable(int(inside), cell)
    heading = np.arange(_QUEUED)
    share = (heading & 15)[:, None] / 16
    blend = DIRECTIONS[heading >> 4] * (1 - share) + DIRECTIONS[((heading >> 4) + 1) & 7] * share
    vectors = np.zeros((256, 2), np.float32)
    vectors[:_QUEUED] = blend / np.linalg.norm(blend, axis=1, keepdims=True)
    headings = _whole_field(grid.derived(Terrain), cell, any_angle=True)[1]
    directions = vectors.take(headings.reshape(grid.height, grid.width), axis=0)
    directions.flags.writeable = False
    return directions


def _whole_field(terrain: Terrain, goal: int, *, any_angle: bool) -> Field:
    def clear() -> Field:
        return np.full(terrain.costs.size, np.inf), np.full(terrain.costs.size, NO_HEADING, np.uint8)

    spread = Spread(terrain, goal, clear, terrain.lowest_cost, terrain.highest_cost, any_angle=any_angle)
    spread.run(2**62)
    return spread.field


def _by_heap(terrain: Terrain, goal: int) -> Field:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    size = terrain.costs.size
    cells, direction = np.nonzero(terrain.moves[:, None] >> np.arange(8, dtype=np.uint8) & 1)
    others = cells + terrain.offsets[direction]
    backward = (terrain.costs[cells] * np.where(direction & 1, SQRT2, 1.0), (cells, others))
    (distances,), (nexts,) = dijkstra(
        csr_array(backward, (size, size)), indices=[goal], return_predecessors=True
    )
    headings = np.full(size, NO_HEADING, np.uint8)
    taken = nexts[cells] == others
    headings[cells[taken]] = direction[taken] << 4
    return distances, headings


class Spread:
    """A field that can be built a slice at a time, in the distances and headings that `clear` makes ready.

    With `any_angle`, fronts are round and not eight-sided. Costs are capped at what the buckets allow.
    """

    def __init__(
        self,
        terrain: Terrain,
        goal: int,
        clear: Callable[[], Field],
        lowest: float,
        highest: float,
        *,
        any_angle: bool,
    ) -> None:
        self._terrain, self._goal, self._clear, self._any_angle = terrain, goal, clear, any_angle
        self._lowest, self._highest = lowest, min(highest, _MAX_BUCKETED_RATIO * lowest)
        self._start(16 * (terrain.width + terrain.height))

    @property
    def work(self) -> int:
        return int(self._progress[-1])

    def run(self, until: int) -> bool:
        """Go on until that much work has been done in all. Returns whether the field is finished."""
        terrain = self._terrain
        while not _spread(
            terrain.costs, terrain.moves, terrain.ground, terrain.offsets, self._goal, self._any_angle,
            self._lowest, self._highest, *self.field, self._buckets, self._queue, self._progress, until,
        ):  # fmt: skip
            self._start(8 * len(self._queue))
        if self._progress[0] > 0:
            return False
        self.field[1][self._goal] = NO_HEADING
        return True

    def _start(self, queue_size: int) -> None:
        self.field = self._clear()
        self.field[0][self._goal] = 0.0
        self._buckets = np.full(1 << math.ceil(math.log2(2 * self._highest / self._lowest + 3)), -1, np.int32)
        self._queue = np.empty((queue_size, 2), np.int32)
        self._buckets[0], self._queue[0] = 0, (self._goal, -1)
        self._progress = np.array([1, 1, -1, 0, 0])


@lean_kernel
def _spread(
    costs: NDArray[np.float64],
    moves: NDArray[np.uint8],
    ground: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    goal: int,
    any_angle: bool,
    cheapest: float,
    dearest: float,
    distances: NDArray[np.float64],
    headings: NDArray[np.uint8],
    buckets: NDArray[np.int32],
    queue: NDArray[np.int32],
    progress: NDArray[np.int64],
    until: int,
) -> bool:
    """Dijkstra on a ring of buckets, each a linked list in `queue`. Returns False if that overflows.

    A bucket is no wider than the cheapest step, so the order within one doesn't matter.
    """
    ring = len(buckets) - 1
    per_bucket = 1.0 / (cheapest / SQRT2 if any_angle else cheapest)
    is_even = cheapest == dearest  # then no cost is read, which spares a large map many cache misses
    waiting, used, free, current, work = progress[0], progress[1], progress[2], progress[3], progress[4]
    while waiting > 0 and work < until:
        entry = buckets[np.uint64(current & ring)]
        if entry < 0:
            current += 1
            work += current & 7 == 0
            continue
        cell = queue[np.uint64(entry), 0]
        at = np.uint64(cell)
        buckets[np.uint64(current & ring)] = queue[np.uint64(entry), 1]
        queue[np.uint64(entry), 1] = free
        free = entry
        waiting -= 1
        if headings[at] < _QUEUED:
            continue
        work += 1
        legal = np.int64(moves[at])
        toward = np.int64(headings[at]) & 7
        heading = toward << 4
        distance = distances[at]

        if any_angle and cell != goal:
            # The front may have come from between this neighbour and the nearer of those beside it.
            left, right = (toward - 1) & 7, (toward + 1) & 7
            on_left = np.uint64(cell + offsets[left] * (legal >> left & 1))
            on_right = np.uint64(cell + offsets[right] * (legal >> right & 1))
            leftward = distances[on_left] < distances[on_right]
            ahead, beside = np.uint64(cell + offsets[toward]), on_left if leftward else on_right
            straight, diagonal = (beside, ahead) if toward & 1 else (ahead, beside)
            cost = dearest if is_even else min(costs[straight], dearest)
            across = distances[straight] - distances[diagonal]
            if (
                0.0 < across * SQRT2 < cost
                and headings[beside] < _QUEUED
                and (is_even or costs[diagonal] == costs[straight])
            ):
                along = math.sqrt(cost * cost - across * across)
                if along > across and distances[straight] + along < distance:
                    distances[at] = distance = distances[straight] + along
                    share = int(16.0 * across / along + 0.5)
                    first = left if leftward else toward
                    heading = ((first << 4) + (16 - share if first & 1 else share)) & 127
        headings[at] = heading

        # Amid plain ground no cheapest way turns by more than an eighth.
        turn = 1 if ground[at] >= OPEN and cell != goal else 4
        cost = dearest if is_even else min(costs[at], dearest)
        for unwrapped in range(toward + 4 - min(turn, 3), toward + 5 + turn):
            direction = unwrapped & 7
            other = np.uint64(cell + offsets[direction] * (legal >> direction & 1))
            total = distance + (cost * SQRT2 if direction & 1 else cost)
            if total < distances[other] and headings[other] >= _QUEUED:
                distances[other] = total
                headings[other] = _QUEUED + (direction ^ 4)
                if free >= 0:
                    entry = free
                    free = queue[np.uint64(entry), 1]
                elif used < len(queue):
                    entry = used
                    used += 1
                else:
                    return False
                bucket = np.uint64(max(int(total * per_bucket), current) & ring)
                queue[np.uint64(entry), 0], queue[np.uint64(entry), 1] = other, buckets[bucket]
                buckets[bucket] = entry
                waiting += 1
    progress[0], progress[1], progress[2], progress[3], progress[4] = waiting, used, free, current, work
    return True
