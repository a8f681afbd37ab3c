"""The cheapest path where turning has a price or a limit: A* over pairs of a cell and a direction."""

import heapq
import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.errors import InvalidValueError
from rabble.engine.grid import Grid
from rabble.engine.kernels import kernel
from rabble.systems.navigation.arguments import check_search
from rabble.systems.navigation.fields import flow_field
from rabble.systems.navigation.search import GridPath, PathStatus, find_path
from rabble.systems.navigation.terrain import Terrain
from rabble.systems.navigation.travellers import EIGHTH, Traveller

SQRT2 = math.sqrt(2.0)
# A byte of `marks` is 0 until its pair is seen, and then holds the direction before it in its low bits.
_SEEN, _FIRST, _CLOSED = 8, 16, 32
# A search that takes up one pair for this many cells of the grid has cost a good part of a flow field.
_CELLS_PER_PAIR = 32

Found = tuple[NDArray[np.int64], float, NDArray[np.int64]]


def find_turning_path(
    grid: Grid,
    start: tuple[int, int],
    goal: tuple[int, int],
    traveller: Traveller,
    *,
    method: str | None,
    directions: int,
    heuristic: str | None,
    weight: float | None,
    explored: bool,
) -> GridPath:
    if method not in (None, "astar", "dijkstra") or heuristic is not None:
        raise InvalidValueError(
            "With turn_cost or max_turn the method is 'astar' or 'dijkstra', with no heuristic given."
        )
    greed = check_search(method, weight, ("astar", "dijkstra")) * (method != "dijkstra")
    terrain = grid.derived(Terrain)
    first, wanted = terrain.cell(start, "start"), terrain.cell(goal, "goal")
    last = wanted
    if terrain.region(first) != terrain.region(wanted) or terrain.region(first) == 0:
        plain = find_path(grid, start, goal, explored=explored)
        if plain.status == PathStatus.NONE:
            return plain
        last = terrain.cell(plain.cells[-1], "goal")

    def search(distances: NDArray[np.float64], budget: int) -> Found:
        states = 8 * terrain.costs.size
        return _search(
            terrain.costs, terrain.moves, terrain.offsets, terrain.width, first, last, wanted,
            -1 if traveller.heading is None else traveller.heading, 8 // int(directions),
            int(traveller.max_turn / EIGHTH), traveller.turn_cost * EIGHTH,
            greed, terrain.lowest_cost, distances, budget, np.empty(states), np.zeros(states, np.uint8),
        )  # fmt: skip

    trail, cost, taken = search(np.empty(0), 64 + terrain.costs.size // _CELLS_PER_PAIR if greed else -1)
    if not len(trail):
        # What the rest would cost with no turning is a far closer guess than the straight line.
        field = flow_field(grid, (last % grid.width, last // grid.width))
        trail, cost, taken = search(field.distances.reshape(-1), -1)
    status = PathStatus.COMPLETE if trail[0] == wanted else PathStatus.PARTIAL
    return GridPath(_points(trail[::-1], grid), cost, status, _points(taken, grid) if explored else None)


def _points(cells: NDArray[np.int64], grid: Grid) -> NDArray[np.int64]:
    return np.column_stack((cells % grid.width, cells // grid.width))


@kernel
def _search(
    costs: NDArray[np.float64],
    moves: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    width: int,
    start: int,
    target: int,
    wanted: int,
    heading: int,
    apart: int,
    sharpest: int,
    price: float,
    greed: float,
    lowest_cost: float,
    distances: NDArray[np.float64],
    budget: int,
    spent: NDArray[np.float64],
    marks: NDArray[np.uint8],
) -> Found:
    """Returns the path from its end, its cost, and the cells taken up. Turns are in eighths of a circle.

    If `target` is never reached, the path leads to the cell nearest to `wanted`. It is empty if
    `budget` pairs were not enough; -1 is no limit. `distances` to the target may be empty.
    """
    target_x, target_y = target % width, target // width
    queue = [(0.0, 0.0, start)]
    queue.pop()
    for direction in range(0, 8, apart):
        if heading < 0 or direction == heading:
            state = 8 * start + direction
            spent[state], marks[state] = 0.0, _FIRST
            queue.append((0.0, 0.0, state))
    taken = [start]
    best, nearest = queue[0][2], 1 << 62
    while queue:
        state = heapq.heappop(queue)[2]
        if marks[state] & _CLOSED:
            continue
        cell, facing, so_far = state >> 3, state & 7, spent[state]
        fresh, outdone = cell != start, False
        for other in range(8):
            if marks[8 * cell + other] & _CLOSED:
                fresh = False
                # With no limit, turning here from a cheaper arrival does all that this one could.
                turn = min((facing - other) & 7, (other - facing) & 7)
                outdone |= sharpest >= 4 and spent[8 * cell + other] + turn * price <= so_far
        marks[state] |= _CLOSED
        if outdone:
            continue
        if budget == 0:
            return np.empty(0, np.int64), 0.0, np.empty(0, np.int64)
        budget -= 1
        if fresh:
            taken.append(cell)
        y, x = cell // width, cell % width
        away = (x - wanted % width) ** 2 + (y - wanted // width) ** 2
        if cell == target or away < nearest or (away == nearest and so_far < spent[best]):
            best, nearest = state, away
        if cell == target:
            break
        for direction in range(0, 8, apart):
            turn = min((facing - direction) & 7, (direction - facing) & 7)
            if turn > sharpest or not moves[cell] >> direction & 1:
                continue
            onward = cell + offsets[direction]
            after = 8 * onward + direction
            total = so_far + turn * price + costs[onward] * (SQRT2 if direction & 1 else 1.0)
            if marks[after] == 0 or (total < spent[after] and not marks[after] & _CLOSED):
                spent[after], marks[after] = total, _SEEN | facing
                dx, dy = abs(onward % width - target_x), abs(onward // width - target_y)
                left = lowest_cost * (max(dx, dy) + min(dx, dy) * (SQRT2 - 1.0 if apart == 1 else 1.0))
                left = greed * (max(left, distances[onward]) if len(distances) else left)
                heapq.heappush(queue, (total + left, left, after))
    trail, state = [best >> 3], best
    while not marks[state] & _FIRST:
        state = 8 * ((state >> 3) - offsets[state & 7]) + (marks[state] & 7)
        trail.append(state >> 3)
    return np.array(trail), spent[best], np.array(taken)
