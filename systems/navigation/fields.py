"""Flow fields: the way to one goal from every cell.

A field is a byte for each cell, its heading. The high four bits are a direction, and the low four
say how many steps in sixteen take the next direction clockwise instead.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine.errors import InvalidValueError
from rabble.engine.grid import Grid
from rabble.engine.kernels import kernel
from rabble.systems.navigation.searcher import Searcher
from rabble.systems.navigation.terrain import DIRECTIONS, OPEN, Terrain, connected_regions

SQRT2 = math.sqrt(2.0)
NO_HEADING = 255
_QUEUED = 128  # added to a direction, until its cell is settled
# Past this ratio of costs, most buckets are empty and a heap is faster.
_MAX_BUCKETED_RATIO = 4096
_KEPT_DIRECTIONS_BYTES = 16 * 2**20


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
    terrain = grid.derived(Terrain)
    cell = terrain.cell(goal, "goal")
    y, x = divmod(cell, grid.width)
    if grid.walls[y, x]:
        raise InvalidValueError(f"The goal ({x}, {y}) is in a wall, so no cell leads to it.")
    distances, headings = build_field(grid, cell, any_angle=False)
    steps = np.zeros((256, 2), np.int8)
    steps[:_QUEUED:16] = DIRECTIONS
    shape = (grid.height, grid.width)
    return FlowField((x, y), distances.reshape(shape), steps.take(headings.reshape(shape), axis=0))


def flow_directions(grid: Grid, goal: ArrayLike) -> NDArray[np.float32]:
    """The field that a crowd follows to `goal`: read-only unit vectors at any angle, indexed `[y, x]`.

    They are (0, 0) at the goal and wherever there is no way. A goal in a wall stands for the nearest cell
    of the main region. Recent results are kept, so an overlay may ask for every frame.
    """
    cell = grid.derived(Terrain).cell(goal, "goal")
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
        cell = int(grid.derived(Searcher).nearest_reachable(np.array([inside]), np.array([cell]))[0])
    heading = np.arange(_QUEUED)
    share = (heading & 15)[:, None] / 16
    blend = DIRECTIONS[heading >> 4] * (1 - share) + DIRECTIONS[((heading >> 4) + 1) & 7] * share
    vectors = np.zeros((256, 2), np.float32)
    vectors[:_QUEUED] = blend / np.linalg.norm(blend, axis=1, keepdims=True)
    headings = build_field(grid, cell, any_angle=True)[1]
    directions = vectors.take(headings.reshape(grid.height, grid.width), axis=0)
    directions.flags.writeable = False
    return directions


def build_field(grid: Grid, goal: int, *, any_angle: bool) -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
    """Distances and headings by cell. With `any_angle`, fronts are round and not eight-sided."""
    terrain = grid.derived(Terrain)
    ratio = terrain.highest_cost / terrain.lowest_cost
    if not 1 <= ratio <= _MAX_BUCKETED_RATIO:  # under 1 if all is wall
        searcher = grid.derived(Searcher)
        reached = searcher.flood_toward(goal)
        distances = np.where(reached, searcher.spent, np.inf)
        headings = np.where(reached, (searcher.came_by ^ 4) << 4, NO_HEADING).astype(np.uint8)
    else:
        bucket_count = 1 << math.ceil(math.log2(2 * ratio + 3))
        queue_size = 16 * (grid.width + grid.height)
        while True:
            distances = np.full(terrain.costs.size, np.inf)
            headings = np.full(terrain.costs.size, NO_HEADING, np.uint8)
            if _spread(
                terrain.costs, terrain.moves, terrain.ground, terrain.offsets, goal, any_angle,
                terrain.lowest_cost / SQRT2 if any_angle else terrain.lowest_cost,
                distances, headings,
                np.full(bucket_count, -1, np.int32), np.empty((queue_size, 2), np.int32),
            ):  # fmt: skip
                break
            queue_size *= 8
    headings[goal] = NO_HEADING
    return distances, headings


@kernel
def _spread(
    costs: NDArray[np.float64],
    moves: NDArray[np.uint8],
    ground: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    goal: int,
    any_angle: bool,
    bucket_width: float,
    distances: NDArray[np.float64],
    headings: NDArray[np.uint8],
    buckets: NDArray[np.int32],
    queue: NDArray[np.int32],
) -> bool:
    """Dijkstra on a ring of buckets, each a linked list in `queue`. Returns False if that overflows.

    A bucket is no wider than the cheapest step, so the order within one doesn't matter.
    """
    ring = len(buckets) - 1
    per_bucket = 1.0 / bucket_width
    distances[goal] = 0.0
    buckets[0], queue[0, 0], queue[0, 1] = 0, goal, -1
    waiting, used, free = 1, 1, -1
    current = 0
    while waiting > 0:
        entry = buckets[np.uint64(current & ring)]
        if entry < 0:
            current += 1
            continue
        cell = queue[np.uint64(entry), 0]
        at = np.uint64(cell)
        buckets[np.uint64(current & ring)] = queue[np.uint64(entry), 1]
        queue[np.uint64(entry), 1] = free
        free = entry
        waiting -= 1
        if headings[at] < _QUEUED:
            continue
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
            cost = costs[straight]
            across = distances[straight] - distances[diagonal]
            if 0.0 < across * SQRT2 < cost and headings[beside] < _QUEUED and costs[diagonal] == cost:
                along = math.sqrt(cost * cost - across * across)
                if along > across and distances[straight] + along < distance:
                    distances[at] = distance = distances[straight] + along
                    share = int(16.0 * across / along + 0.5)
                    first = left if leftward else toward
                    heading = ((first << 4) + (16 - share if first & 1 else share)) & 127
        headings[at] = heading

        # Amid plain ground no cheapest way turns by more than an eighth.
        turn = 1 if ground[at] >= OPEN and cell != goal else 4
        cost = costs[at]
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
    return True
