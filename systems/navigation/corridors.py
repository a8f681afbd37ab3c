"""The two-level search: a corridor of zones to the goal, and then the cells of its next few zones.

A unit's route is a run of `Routes.cells`: the cells of one piece, then the anchors of the zones to come.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.navigation.terrain import Terrain

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Records = NDArray[Any]

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
X, Y, FIRST_LINK, END_LINK = range(4)
ROW, CELL, END, NEED = range(4)
NEEDS_PIECE = -3

# A node is open while its stamp is the search's, and closed while it is one more.
NODE = np.dtype([("stamp", np.int64), ("spent", np.float32), ("parent", np.int32)])
# The fields of `ZoneSearch.progress`...
STAMP, SIZE, WORK = range(3)
# ...and of a search that has been paused, whose row is -1 if there is none.
PAUSED_ROW, PAUSED_START, PAUSED_GOAL, PAUSED_WORK = range(4)

UNLIMITED = 2**62
# In the units of the budget, where a cell of a flow field is 1.
ZONE_WORK, CELL_WORK, ROUTE_WORK = 4, 4, 100
ZONE_GREED, CELL_GREED = 1.4, 1.15  # factors on the estimates, which spare most of each search
MOST_ANCHORS = 512
_WHOLE_ROUTE, _FIRST_PIECE, _NEXT_PIECE = 5, 2, 4  # in zones ahead
_WINDOW = 256  # a piece stays within a square of this many cells, so that its scratch is small
_SQRT2 = math.sqrt(2.0)
_long: Callable[[Any], int] = np.int64  # type: ignore[assignment]  # so that a helper is compiled once
_STEP_X = np.array((1, 1, 0, -1, -1, -1, 0, 1))
_STEP_Y = np.array((0, 1, 1, 1, 0, -1, -1, -1))


class ZoneSearch:
    """Scratch for one search over zones at a time."""

    def __init__(self, terrain: Terrain) -> None:
        self._terrain = terrain
        self.nodes = np.zeros(len(terrain.zones.table), NODE)
        self.heap = np.empty(len(terrain.zones.linked) + len(terrain.zones.table), np.int64)
        self.progress = np.zeros(3, np.int64)

    def corridor(self, goal: int, starts: Longs) -> tuple[NDArray[np.bool_], float, int]:
        """The zones on the way to `goal` from each start that has one, and their neighbours.

        Also returns what the dearest of those ways costs, and the work done.
        """
        zones = self._terrain.zones
        opened = np.zeros(len(zones.table), np.bool_)
        cost = _open_corridor(
            zones.table, zones.linked, zones.link_costs, self._terrain.lowest_cost,
            zones.of_cell.item(goal), zones.of_cell.take(starts),
            self.nodes, self.heap, self.progress, opened,
        )  # fmt: skip
        return opened, cost, int(self.progress[WORK])

    def costs_from(self, sources: Ints) -> tuple[Records, int]:
        """Nodes whose `spent` is the cost from the nearest source, and the stamp of those that have one."""
        zones = self._terrain.zones
        _flood(zones.table, zones.linked, zones.link_costs, sources, self.nodes, self.heap, self.progress)
        return self.nodes, int(self.progress[STAMP]) + 1


class PieceSearch:
    """Scratch for the search over cells."""

    def __init__(self, terrain: Terrain) -> None:
        self.nodes = np.zeros(_WINDOW * _WINDOW, NODE)
        self.heap = np.empty(8 * _WINDOW * _WINDOW + 2, np.int64)
        self.opened = np.zeros(len(terrain.zones.table), np.int64)
        self.stamp = np.zeros(1, np.int64)
        self.anchors = np.empty(MOST_ANCHORS + 1, np.int32)


@lean_kernel
def serve_requests(
    queue: Longs,
    first: int,
    budget: int,
    paused: Longs,
    resumed: bool,
    pool: Ints,
    filled: int,
    route_first: Ints,
    route_coarse: Ints,
    route_end: Ints,
    route_step: Ints,
    route_to: Ints,
    asked_tick: Longs,
    outdated: NDArray[np.bool_],
    costs: Doubles,
    moves: NDArray[np.uint8],
    width: int,
    lowest_cost: float,
    block_lowest: Doubles,
    of_cell: Ints,
    table: Ints,
    linked: Ints,
    link_costs: Floats,
    zone_nodes: Records,
    zone_heap: Longs,
    progress: Longs,
    nodes: Records,
    heap: Longs,
    opened: Longs,
    stamps: Longs,
    anchors: Ints,
) -> tuple[int, int, int, int]:
    """Search for the columns of `queue` from `first`, until the budget or the pool runs out.

    Column -1 is the `paused` search, which is run again as far as it had come unless it can be `resumed`.
    Returns the next column, the budget left, `filled`, and how much room the pool lacks.
    """
    for index in range(first, queue.shape[1]):
        if budget <= 0:
            return index, budget, filled, 0
        if index < 0:
            row, start, goal, paid = paused[0], paused[1], paused[2], paused[3]
        else:
            row, start, goal, paid = queue[ROW, index], queue[CELL, index], queue[END, index], 0
        stamps[0] += 2
        stamp, work, count = stamps[0], ROUTE_WORK, 0
        _open(table, linked, opened, stamp, of_cell[start])
        if index >= 0 and queue[NEED, index] == NEEDS_PIECE:
            goal, ahead = route_to[row], _NEXT_PIECE
            count = min(route_end[row] - route_coarse[row], MOST_ANCHORS)
            for at in range(count):
                anchors[at] = pool[route_coarse[row] + at]
            # The unit has left its cells, to walk straight at the one that it sees.
            seen = min(route_first[row] + route_step[row], route_coarse[row] - 1)
            _open_line(table, linked, opened, stamp, of_cell, width, start, _long(pool[seen]))
            for at in range(seen, route_coarse[row]):
                _open(table, linked, opened, stamp, of_cell[pool[at]])
        else:
            # From the goal, so that the parents lead the way that the unit goes.
            source, zone = _long(of_cell[goal]), _long(of_cell[start])
            if index >= 0 or not resumed:
                _begin(zone_nodes, zone_heap, progress, source)
            scale = ZONE_GREED * lowest_cost
            found = _reach(
                table, linked, link_costs, scale, zone, zone, zone_nodes, zone_heap, progress, paid + budget
            )
            if not found and progress[SIZE] > 0:
                paused[0], paused[1], paused[2], paused[3] = row, start, goal, progress[WORK]
                return max(index, 0), 0, filled, 0
            work += max(progress[WORK] - paid, 0)
            while found and count < MOST_ANCHORS:
                zone = _long(zone_nodes[zone]["parent"])
                anchors[count] = goal if zone == source else table[zone, Y] * width + table[zone, X]
                count += 1
                found = zone != source
            ahead = _FIRST_PIECE
            if count <= _WHOLE_ROUTE:  # over so short a way, the zones may have missed a better one
                ahead = count
                _open_line(table, linked, opened, stamp, of_cell, width, start, goal)

        length = end = 0
        target = min(ahead, count) - 1
        if count > 0:
            least = np.inf
            for at in range(target + 1):
                _open(table, linked, opened, stamp, of_cell[anchors[at]])
                least = min(least, block_lowest[of_cell[anchors[at]] % len(block_lowest)])
            end, expanded = _find_piece(
                costs, moves, width, of_cell, opened, stamp, CELL_GREED * least,
                start, _long(anchors[target]), target == count - 1, nodes, heap,
            )  # fmt: skip
            work += CELL_WORK * expanded
            node = end
            while node >= 0:
                node, length = _long(nodes[node]["parent"]), length + 1
        left = count - target - 1 if length > 0 else 0
        if filled + length + left > len(pool):
            return index, budget, filled, length + left
        budget -= work
        if index < 0:
            paused[PAUSED_ROW] = -1
        corner = _window(width, start, _long(anchors[target])) if length > 0 else 0
        for at in range(length - 1, -1, -1):
            pool[filled + at] = corner + end // _WINDOW * width + end % _WINDOW
            end = _long(nodes[end]["parent"])
        for at in range(left):
            pool[filled + length + at] = anchors[target + 1 + at]
        route_first[row], route_coarse[row], route_end[row] = filled, filled + length, filled + length + left
        route_to[row], route_step[row] = goal if length > 0 else -1, 0
        asked_tick[row], outdated[row] = 0, False
        filled += length + left
    return queue.shape[1], budget, filled, 0


@lean_kernel
def _open_corridor(
    table: Ints,
    linked: Ints,
    link_costs: Floats,
    lowest_cost: float,
    goal: int,
    starts: Ints,
    nodes: Records,
    heap: Longs,
    progress: Longs,
    opened: NDArray[np.bool_],
) -> float:
    _begin(nodes, heap, progress, goal)
    aim, dearest = _long(starts[0]), 0.0
    for index in range(len(starts)):
        zone = _long(starts[index])
        unlimited = _long(UNLIMITED + index)  # not a literal, for which numba would compile it again
        if not _reach(table, linked, link_costs, lowest_cost, aim, zone, nodes, heap, progress, unlimited):
            continue
        dearest = max(dearest, nodes[zone]["spent"])
        while True:
            opened[zone] = True
            for link in range(table[zone, FIRST_LINK], table[zone, END_LINK]):
                opened[linked[link]] = True
            if zone == goal:
                break
            zone = _long(nodes[zone]["parent"])
    return dearest


@lean_kernel
def _flood(
    table: Ints, linked: Ints, link_costs: Floats, sources: Ints, nodes: Records, heap: Longs, progress: Longs
) -> None:
    progress[STAMP] += 2
    progress[SIZE], progress[WORK] = len(sources), 0
    for index in range(len(sources)):  # in rising order, so they are a heap already
        heap[index] = zone = sources[index]
        nodes[zone]["stamp"], nodes[zone]["spent"] = progress[STAMP], 0.0
    wall = progress[WORK]  # 0, which is never reached; not a literal, for which numba would compile it again
    _reach(table, linked, link_costs, 0.0, wall, wall, nodes, heap, progress, UNLIMITED + wall)


@lean_kernel
def _begin(nodes: Records, heap: Longs, progress: Longs, source: int) -> None:
    progress[STAMP] += 2
    progress[SIZE], progress[WORK], heap[0] = source != 0, 0, source
    nodes[source]["stamp"], nodes[source]["spent"], nodes[source]["parent"] = progress[STAMP], 0.0, source


@lean_kernel
def _reach(
    table: Ints,
    linked: Ints,
    link_costs: Floats,
    scale: float,
    aim: int,
    wanted: int,
    nodes: Records,
    heap: Longs,
    progress: Longs,
    until: int,
) -> bool:
    """Go on with A* toward the zone `aim`, until `wanted` is closed or that much work has been done."""
    stamp, size, work = progress[STAMP], progress[SIZE], progress[WORK]
    aim_x, aim_y = table[aim, X], table[aim, Y]
    while nodes[wanted]["stamp"] <= stamp and size > 0 and work < until:
        size -= 1
        zone = _pop(heap, size)
        if nodes[zone]["stamp"] > stamp:
            continue
        nodes[zone]["stamp"] = stamp + 1
        work += ZONE_WORK
        for link in range(np.uint32(table[zone, FIRST_LINK]), np.uint32(table[zone, END_LINK])):
            other = np.uint64(linked[link])
            node, total = nodes[other], nodes[zone]["spent"] + link_costs[link]
            if (node["stamp"] < stamp) | ((node["stamp"] == stamp) & (total < node["spent"])):
                node["stamp"], node["spent"], node["parent"] = stamp, total, zone
                dx, dy = np.float32(table[other, X] - aim_x), np.float32(table[other, Y] - aim_y)
                _push(heap, size, total + scale * np.sqrt(dx * dx + dy * dy), other)
                size += 1
    progress[SIZE], progress[WORK] = size, work
    return bool(nodes[wanted]["stamp"] > stamp)


@lean_kernel
def _open(table: Ints, linked: Ints, opened: Longs, stamp: int, zone: Any) -> None:
    """Let a piece into a zone, whose mark is one more than `stamp`, and into its neighbours."""
    if opened[zone] <= stamp:
        opened[zone] = stamp + 1
        for link in range(table[zone, FIRST_LINK], table[zone, END_LINK]):
            opened[linked[link]] = max(opened[linked[link]], stamp)


@lean_kernel
def _open_line(
    table: Ints, linked: Ints, opened: Longs, stamp: int, of_cell: Ints, width: int, start: int, goal: int
) -> None:
    x, y = start % width, start // width
    dx, dy = goal % width - x, goal // width - y
    steps = max(abs(dx), abs(dy))
    for step in range(steps):
        _open(
            table, linked, opened, stamp, of_cell[(y + dy * step // steps) * width + x + dx * step // steps]
        )


@inlined
def _window_corner(width: int, start: int, goal: int) -> tuple[int, int]:
    return (start % width + goal % width - _WINDOW) // 2, (start // width + goal // width - _WINDOW) // 2


@inlined
def _window(width: int, start: int, goal: int) -> int:
    left, top = _window_corner(width, start, goal)
    return top * width + left


@lean_kernel
def _find_piece(
    costs: Doubles,
    moves: NDArray[np.uint8],
    width: int,
    of_cell: Ints,
    opened: Longs,
    stamp: int,
    scale: float,
    start: int,
    goal: int,
    exactly: bool,
    nodes: Records,
    heap: Longs,
) -> tuple[int, int]:
    """A* through the opened zones, to the goal or its zone. Returns the last node or -1, and a count."""
    left, top = _window_corner(width, start, goal)
    goal_x, goal_y, goal_zone = goal % width - left, goal // width - top, of_cell[goal]
    if goal_zone == 0 or not (1 < goal_x < _WINDOW - 2 and 1 < goal_y < _WINDOW - 2):
        return -1, 0
    first = (start // width - top) * _WINDOW + start % width - left
    nodes[first]["stamp"], nodes[first]["spent"], nodes[first]["parent"], heap[0] = stamp, 0.0, -1, first
    size, expanded = 1, 0
    while size > 0:
        size -= 1
        at = _pop(heap, size)
        if nodes[at]["stamp"] > stamp:
            continue
        nodes[at]["stamp"] = stamp + 1
        x, y = _long(at) % _WINDOW, _long(at) // _WINDOW
        cell = (top + y) * width + left + x
        zone = of_cell[np.uint64(cell)]
        if cell == goal or (zone == goal_zone and not exactly):
            return _long(at), expanded
        if opened[np.uint64(zone)] < stamp or not (0 < x < _WINDOW - 1 and 0 < y < _WINDOW - 1):
            continue
        expanded += 1
        legal, spent = moves[np.uint64(cell)], nodes[at]["spent"]
        for direction in range(8):
            if not legal >> direction & 1:
                continue
            step_x, step_y = _STEP_X[direction], _STEP_Y[direction]
            other = np.uint64(_long(at) + step_y * _WINDOW + step_x)
            cost = costs[np.uint64(cell + step_y * width + step_x)]
            node, total = nodes[other], np.float32(spent + cost * (_SQRT2 if direction & 1 else 1.0))
            if (node["stamp"] < stamp) | ((node["stamp"] == stamp) & (total < node["spent"])):
                node["stamp"], node["spent"], node["parent"] = stamp, total, at
                dx, dy = abs(x + step_x - goal_x), abs(y + step_y - goal_y)
                _push(heap, size, total + scale * (max(dx, dy) + (_SQRT2 - 1.0) * min(dx, dy)), other)
                size += 1
    return -1, expanded


@inlined
def _push(heap: Longs, size: int, key: Any, node: Any) -> None:
    """An entry is one number, with the key above the node. A node that improves is simply pushed again."""
    entry = _long(np.float32(key).view(np.int32)) << 32 | _long(node)
    at = size
    while at > 0 and heap[np.uint64((at - 1) >> 1)] > entry:
        heap[np.uint64(at)] = heap[np.uint64((at - 1) >> 1)]
        at = (at - 1) >> 1
    heap[np.uint64(at)] = entry


@inlined
def _pop(heap: Longs, size: int) -> Any:
    """The best node. `size` is what is left without it."""
    best, last = heap[0], heap[np.uint64(size)]
    at, child = 0, 1
    while child < size:
        child += heap[np.uint64(child + 1)] < heap[np.uint64(child)]  # the old last entry ends the loop
        if heap[np.uint64(child)] >= last:
            break
        heap[np.uint64(at)] = heap[np.uint64(child)]
        at, child = child, 2 * child + 1
    heap[np.uint64(at)] = last
    return np.uint64(best & 0xFFFFFFFF)
