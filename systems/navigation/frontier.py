"""The kernels of `find_path`, which share one heap and one way to trace a path.

A search is paused once it has expanded `until` nodes. It goes on when it is called again with the same
`stamp`, and the `size` (of its heap) and `expanded` that it returned; it begins when `expanded` is 0.
The third result is the length of the path, written to the end of `trail`, or 0 if it is paused.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel

# A node holds only while its stamp is that of the search. `place` is its place in the heap, or _CLOSED.
NODE = np.dtype([("stamp", np.int64), ("spent", np.float64), ("parent", np.uint32), ("place", np.int32)])
ENTRY = np.dtype([("key", np.float64), ("node", np.uint64)])
Records = NDArray[Any]

SQRT2 = math.sqrt(2.0)
# Prefers the node nearer the goal among equally good ones, by a margin just above rounding noise.
TIE_BREAK = 1.0 + 1e-11
EUCLIDEAN = -1.0
_CLOSED = -1
_STEP_X = np.array((1, 1, 0, -1, -1, -1, 0, 1))
_STEP_Y = np.array((0, 1, 1, 1, 0, -1, -1, -1))


@lean_kernel
def best_first(
    costs: NDArray[np.float64],
    moves: NDArray[np.uint8],
    allowed_moves: int,
    zones: NDArray[np.int32],
    open_zones: NDArray[np.bool_],
    width: int,
    start: int,
    goal: int,
    scale: float,
    shorter_share: float,
    nodes: Records,
    heap: Records,
    order: NDArray[np.int32],
    trail: NDArray[np.int64],
    stamp: int,
    size: int,
    expanded: int,
    until: int,
) -> tuple[int, int, int]:
    """A*, kept to the `open_zones` if there are any zones.

    The estimate is `scale` times the longer side plus `shorter_share` of the other, or else EUCLIDEAN.
    """
    if expanded == 0:
        size = _begin(nodes, heap, start, stamp)
    goal_y = goal // width
    goal_x = goal - goal_y * width
    while size > 0 and expanded < until:
        size -= 1
        cell = _pop(nodes, heap, size)
        if len(zones) > 0 and not open_zones[zones[cell]]:
            continue
        order[expanded] = cell
        expanded += 1
        if cell == goal:
            return size, expanded, _trace(nodes, width, start, goal, trail)
        y = np.int64(np.uint32(cell) // np.uint32(width))
        x = cell - y * width
        legal = moves[np.uint64(cell)] & allowed_moves
        spent = nodes[np.uint64(cell)]["spent"]
        for direction in range(8):
            if not legal >> direction & 1:
                continue
            step_x, step_y = _STEP_X[direction], _STEP_Y[direction]
            other = np.uint64(cell + step_y * width + step_x)
            total = spent + costs[other] * (SQRT2 if direction & 1 else 1.0)
            if _improves(nodes, other, total, stamp):
                dx, dy = abs(x + step_x - goal_x), abs(y + step_y - goal_y)
                if shorter_share == EUCLIDEAN:
                    left = math.sqrt(dx * dx + dy * dy)
                else:
                    left = max(dx, dy) + shorter_share * min(dx, dy)
                size = _push(nodes, heap, size, other, cell, total, total + scale * left, stamp)
    return size, expanded, 0


@lean_kernel
def jump_points(
    moves: NDArray[np.uint8],
    jumps: NDArray[np.int16],
    may_scan: NDArray[np.int64],
    width: int,
    start: int,
    goal: int,
    nodes: Records,
    heap: Records,
    order: NDArray[np.int32],
    trail: NDArray[np.int64],
    stamp: int,
    size: int,
    expanded: int,
    until: int,
) -> tuple[int, int, int, float]:
    """JPS+, which also returns the path's length in cells. Only the ends of straight jumps are nodes.

    While `jumps` is empty it scans `moves` instead, finds the very same nodes, and pauses when it has
    used up `may_scan[0]` cells.
    """
    if expanded == 0:
        size = _begin(nodes, heap, start, stamp)
    goal_y = goal // width
    goal_x = goal - goal_y * width
    scanning = len(jumps) == 0
    while size > 0 and expanded < until and not (scanning and may_scan[0] < 0):
        size -= 1
        cell = _pop(nodes, heap, size)
        order[expanded] = cell
        expanded += 1
        spent = nodes[np.uint64(cell)]["spent"]
        if cell == goal:
            return size, expanded, _trace(nodes, width, start, goal, trail), spent
        y = np.int64(np.uint32(cell) // np.uint32(width))
        x = cell - y * width
        wanted = np.int64(moves[np.uint64(cell)])
        if cell != start:
            parent = nodes[np.uint64(cell)]["parent"]
            parent_y = np.int64(parent // np.uint32(width))
            dx, dy = x - (parent - parent_y * width), y - parent_y
            came = (0 if dx > 0 else 4) if abs(dx) > abs(dy) else (2 if dy > 0 else 6)
            # Straight on, and round the end of a wall that has just been passed.
            opened = wanted & ~np.int64(moves[np.uint64(cell - _STEP_Y[came] * width - _STEP_X[came])])
            left, right = opened >> ((came - 2) & 7) & 1, opened >> ((came + 2) & 7) & 1
            turns = (3 * left + 4 + 24 * right) << ((came - 2) & 7)
            wanted &= turns | turns >> 8

        for direction in range(8):
            if not wanted >> direction & 1:
                continue
            diagonal = direction & 1
            at, to_x, to_y, slanted = cell, goal_x - x, goal_y - y, np.int64(0)
            while True:
                if diagonal:
                    step_x, step_y = _STEP_X[direction], _STEP_Y[direction]
                    if scanning:
                        steps = np.int64(moves[np.uint64(at)]) >> direction & 1
                    else:
                        steps = np.int64(jumps[np.uint64(at * 8 + direction)])
                    to_goal_line = min(to_x * step_x, to_y * step_y)
                    if 0 < to_goal_line <= abs(steps):
                        steps = to_goal_line
                    if steps <= 0:
                        break
                    at += steps * (step_y * width + step_x)
                    to_x, to_y, slanted = to_x - steps * step_x, to_y - steps * step_y, slanted + steps
                for side in range(1 + diagonal):
                    straight = (direction - diagonal + 2 * side) & 7
                    step_x, step_y = _STEP_X[straight], _STEP_Y[straight]
                    offset = step_y * width + step_x
                    if scanning:
                        steps = _scan(moves, at, straight, offset)
                        may_scan[0] -= 1 + abs(steps)
                    else:
                        steps = np.int64(jumps[np.uint64(at * 8 + straight)])
                    ahead = to_x * step_x + to_y * step_y
                    if to_x * step_y == to_y * step_x and 0 <= ahead <= abs(steps):
                        steps = ahead
                    elif steps <= 0:
                        continue
                    other = np.uint64(at + steps * offset)
                    total = spent + (slanted * SQRT2 + steps)
                    if _improves(nodes, other, total, stamp):
                        dx, dy = abs(to_x - steps * step_x), abs(to_y - steps * step_y)
                        key = total + TIE_BREAK * (max(dx, dy) + (SQRT2 - 1.0) * min(dx, dy))
                        size = _push(nodes, heap, size, other, cell, total, key, stamp)
                if not diagonal:
                    break
    return size, expanded, 0, 0.0


@inlined
def _scan(moves: NDArray[np.uint8], cell: int, direction: int, offset: int) -> Any:
    """What the table of jumps would hold for a straight direction."""
    sides = 0x44 if direction & 2 == 0 else 0x11
    steps = 0
    here = np.int64(moves[np.uint64(cell)])
    while here >> direction & 1:
        steps += 1
        there = np.int64(moves[np.uint64(cell + steps * offset)])
        if there & ~here & sides:
            return steps
        here = there
    return -steps


@lean_kernel
def blind(
    costs: NDArray[np.float64],
    moves: NDArray[np.uint8],
    allowed_moves: int,
    width: int,
    start: int,
    goal: int,
    depth_first: bool,
    nodes: Records,
    heap: Records,
    order: NDArray[np.int32],
    trail: NDArray[np.int64],
    stamp: int,
    size: int,
    expanded: int,
    until: int,
) -> tuple[int, int, int]:
    """Breadth or depth first. `expanded` counts the cells reached, and `size` says which is the next to
    spread from: its place in `order`, or with `depth_first` the cell itself.
    """
    if expanded == 0:
        _begin(nodes, heap, start, stamp)
        order[0], expanded, size = start, 1, start if depth_first else 0
    while nodes[goal]["stamp"] != stamp:
        if expanded >= until:
            return size, expanded, 0
        cell = size if depth_first else np.int64(order[size])
        size = int(np.int64(nodes[cell]["parent"])) if depth_first else size + 1
        legal = moves[cell] & allowed_moves
        for turn in range(8):
            direction = (2 * turn + (turn >> 2)) & 7  # straight steps first, so that paths don't zigzag
            other = cell + _STEP_Y[direction] * width + _STEP_X[direction]
            if legal >> direction & 1 and nodes[np.uint64(other)]["stamp"] != stamp:
                node = nodes[np.uint64(other)]
                node["stamp"], node["parent"] = stamp, cell
                node["spent"] = nodes[cell]["spent"] + costs[other] * (SQRT2 if direction & 1 else 1.0)
                order[expanded] = other
                expanded += 1
                if depth_first:
                    size = other
                    break
    return size, expanded, _trace(nodes, width, start, goal, trail)


@lean_kernel
def _begin(nodes: Records, heap: Records, start: int, stamp: int) -> int:
    node = nodes[start]
    node["stamp"], node["spent"], node["parent"] = stamp, 0.0, start
    heap[0]["node"] = start
    return 1


@inlined
def _improves(nodes: Records, index: Any, total: Any, stamp: int) -> Any:
    node = nodes[index]
    return (node["stamp"] != stamp) | ((total < node["spent"]) & (node["place"] != _CLOSED))


@inlined
def _push(
    nodes: Records, heap: Records, size: int, index: Any, parent: Any, total: Any, key: Any, stamp: int
) -> int:
    """Add a node to the heap, or move it up. Returns the new size."""
    node = nodes[index]
    new = node["stamp"] != stamp
    at = size if new else np.int64(node["place"])
    while at > 0:
        above, entry = heap[np.uint64((at - 1) >> 1)], heap[np.uint64(at)]
        if above["key"] <= key:
            break
        entry["key"], entry["node"] = above["key"], above["node"]
        nodes[above["node"]]["place"] = at
        at = (at - 1) >> 1
    entry = heap[np.uint64(at)]
    entry["key"], entry["node"] = key, index
    node["stamp"], node["spent"], node["parent"], node["place"] = stamp, total, parent, at
    return size + int(new)


@inlined
def _pop(nodes: Records, heap: Records, size: int) -> Any:
    """Close and return the best node. `size` is what is left without it."""
    best, last, key = heap[0]["node"], heap[size]["node"], heap[size]["key"]
    at, child = 0, 1
    while child < size:
        # This may look at the old last entry, which then ends the loop.
        child += heap[np.uint64(child + 1)]["key"] < heap[np.uint64(child)]["key"]
        below, entry = heap[np.uint64(child)], heap[np.uint64(at)]
        if below["key"] >= key:
            break
        entry["key"], entry["node"] = below["key"], below["node"]
        nodes[below["node"]]["place"] = at
        at, child = child, 2 * child + 1
    entry = heap[np.uint64(at)]
    entry["key"], entry["node"] = key, last
    nodes[last]["place"] = at
    nodes[best]["place"] = _CLOSED
    return np.int64(best)


@lean_kernel
def _trace(nodes: Records, width: int, start: int, goal: int, trail: NDArray[np.int64]) -> int:
    """Write the path so that it ends in the last row. From a parent it goes aslant, and then straight."""
    y = goal // width
    x = goal - y * width
    row = len(trail) - 1
    trail[row, 0], trail[row, 1] = x, y
    cell = goal
    while cell != start:
        cell = nodes[np.uint64(cell)]["parent"]
        to_y = int(np.int64(np.uint32(cell) // np.uint32(width)))
        to_x = cell - to_y * width
        dx, dy = abs(to_x - x), abs(to_y - y)
        sign_x, sign_y = 1 if to_x > x else -1, 1 if to_y > y else -1
        for left in range(max(dx, dy) - 1, -1, -1):
            x, y = to_x - sign_x * min(dx, left), to_y - sign_y * min(dy, left)
            row -= 1
            trail[np.uint64(row), 0], trail[np.uint64(row), 1] = x, y
    return len(trail) - row
