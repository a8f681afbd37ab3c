"""The two searches: A* from edge to edge, and the any-angle search over intervals of edges.

A search owns all its arrays, and its kernel stops when a budget is spent or they are full, so it can be
run in slices. The any-angle search follows the idea of Polyanya (Cui, Harabor and Grastien, 2017).
"""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import lean_kernel
from rabble.systems.navigation.mesh.cells import Cells, Floats, Ints
from rabble.systems.navigation.mesh.changes import Point

# As in cells.py. They are repeated since the disk cache would miss a change made there.
AFTER, TWIN, CELL, CORNER = range(4)
# A node's numbers. (X, Y) is where its path was last at, and LEFT to RIGHT is the part of its edge in view.
KEY, SPENT, X, Y, LEFT, RIGHT = range(6)
# A node's indices. WAY is the edge that it came in by, -1 for a start, or beyond the edges for a hop.
PARENT, WAY, INTO, ROOT, EXPANDED = range(5)  # EXPANDED counts from 1 in the order of that, or is 0
STATE = ROOT  # A* has no roots, and keeps there the node's place in `least`
NODES, QUEUED, FINISH, EXPANSIONS = range(4)  # the counters
FROM_X, FROM_Y, TO_X, TO_Y, PRICE = range(5)  # a hop: one way of a link
GOAL_X, GOAL_Y, BEST, BEND_X, BEND_Y = range(5)
IS_START, IS_GOAL = 1, 2
_DONE, _PAUSED, _FULL = range(3)
_ON_LINE = 1e-9
_CLEARED_PER_NODE = 1000  # clearing this many entries takes about as long as expanding a node
_SPOTS = 3  # where the cost changes, an edge is tried on the way to the goal, nearest here, and nearest there


class Hops:
    """The ways along links, sorted by the cell that they leave: one for each pair of cells at their ends."""

    def __init__(self, cells: Cells, rows: list[tuple[int, int, int, Point, Point, float]]) -> None:
        rows = sorted(rows)
        self.firsts = np.searchsorted([row[0] for row in rows], np.arange(len(cells.sizes) + 1))
        self.into = np.array([row[1] for row in rows], np.int64)
        self.links = [row[2] for row in rows]
        self.table = np.array([(*row[3], *row[4], row[5]) for row in rows], np.float64).reshape(-1, 5)
        # The estimate must not exceed the cost of any link, or a lift would be overlooked.
        rates = (price / math.dist(start, end) for *_, start, end, price in rows if start != end)
        self.rate = min([cells.cheapest, *rates])
        self.spare: list[Floats] = []  # tables of `least` that finished searches have cleared
        self.onward: dict[int, list[int]] = {}
        for leaves, enters, *_ in rows:
            self.onward.setdefault(int(cells.regions[leaves]), []).append(int(cells.regions[enters]))


class Search:
    """A* over `hops` and the cells, or with no `hops` the any-angle search."""

    def __init__(
        self,
        cells: Cells,
        hops: Hops | None,
        start: Point,
        starts: Ints,
        goal: Point,
        goals: Ints,
        weight: float = 1.0,
    ) -> None:
        self.cells, self.hops = cells, hops
        self.rate = weight * hops.rate if hops else 0.0
        self.marks = np.zeros(len(cells.sizes), np.uint8)
        self.marks[starts] = IS_START
        self.marks[goals] |= IS_GOAL
        states = (len(cells.xy) + len(hops.into)) * (1 if cells.uniform else _SPOTS) if hops else 0
        size = states if hops else cells.corner_count
        self.least = hops.spare.pop() if hops and hops.spare else np.full(size, np.inf)
        self.target = np.array([*goal, np.inf, *goal])
        count = len(starts)
        self.numbers: Floats = np.empty((count + 1024, 6))
        self.indices: Ints = np.empty((count + 1024, 5), np.int64)
        self.heap: Ints = np.arange(count + 1024)
        self.numbers[:count] = (0.0, 0.0, *start, 0.0, 1.0)
        self.indices[:count] = (-1, -1, 0, -1, 0)
        self.indices[:count, INTO] = starts
        self.counters = np.array([count, count, -1, 0])
        self._unspent = 0

    def slices(self, size: int) -> Iterator[int]:
        """Run to the end, `size` nodes at a time, and yield the work of each slice."""
        yield len(self.marks if self.hops else self.least) // _CLEARED_PER_NODE
        while not self.run(size):
            yield size
        if self.hops:
            self.least[self.indices[: self.counters[NODES], STATE]] = np.inf
            self.hops.spare.append(self.least)
        yield size - self._unspent

    def run(self, budget: int = 2**62) -> bool:
        """Take at most `budget` more nodes from the queue. Returns whether the search is over."""
        cells, hops = self.cells, self.hops
        advance: Callable[..., tuple[int, int]] = _astar if hops else _any_angle
        while True:
            ways = (cells.costs, hops.firsts, hops.into, hops.table, self.rate) if hops else (cells.exits,)
            own = (self.marks, self.least, self.target, self.numbers, self.indices, self.heap, self.counters)
            outcome, budget = advance(cells.xy, cells.edges, cells.firsts, *ways, *own, budget)
            if outcome != _FULL:
                self._unspent = budget
                return outcome == _DONE
            self.numbers = np.concatenate([self.numbers, self.numbers])
            self.indices = np.concatenate([self.indices, self.indices])
            self.heap = np.concatenate([self.heap, self.heap])

    def explored(self) -> Ints:
        """The cell of each node that was expanded, in order and with repeats."""
        nodes = self.indices[: self.counters[NODES]]
        cells = np.empty(self.counters[EXPANSIONS] + 1, np.int64)
        cells[nodes[:, EXPANDED]] = nodes[:, INTO]
        return cells[1:]

    def chain(self) -> tuple[Floats, Ints, Ints]:
        """The point, way and cell of each node from the start to the goal's cell."""
        if self.counters[FINISH] < 0:
            raise RuntimeError("The search found no way between cells that are joined.")
        nodes = np.empty(self.counters[NODES], np.int64)
        nodes = nodes[: _ancestors(self.indices, self.counters[FINISH], nodes)][::-1]
        return self.numbers[nodes, X : Y + 1], self.indices[nodes, WAY], self.indices[nodes, INTO]


@lean_kernel
def _ancestors(indices: Ints, node: int, found: Ints) -> int:
    count = 0
    while node >= 0:
        found[count] = node
        count += 1
        node = indices[node, PARENT]
    return count


@lean_kernel
def _push(numbers: Floats, heap: Ints, counters: Ints) -> None:
    """Queue the node that was just written."""
    node, place = counters[NODES], counters[QUEUED]
    counters[NODES] += 1
    counters[QUEUED] += 1
    while place > 0 and numbers[heap[(place - 1) >> 1], KEY] >= numbers[node, KEY]:
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place] = node


@lean_kernel
def _pop(numbers: Floats, heap: Ints, counters: Ints) -> int:
    counters[QUEUED] -= 1
    size = counters[QUEUED]
    first, last, place = heap[0], heap[size], 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and numbers[heap[child + 1], KEY] < numbers[heap[child], KEY]:
            child += 1
        if numbers[heap[child], KEY] >= numbers[last, KEY]:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = last
    return int(first)


@lean_kernel
def _length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@lean_kernel
def _crossing(ax: float, ay: float, dx: float, dy: float, x: float, y: float, gx: float, gy: float) -> float:
    """The share of the line from a to a + d at which to touch it, going from (x, y) to g."""
    near, far = abs(dx * (y - ay) - dy * (x - ax)), abs(dx * (gy - ay) - dy * (gx - ax))
    mix = near / (near + far) if near > 0 else 0.0
    return ((x + mix * (gx - x) - ax) * dx + (y + mix * (gy - y) - ay) * dy) / (dx * dx + dy * dy)


@lean_kernel
def _astar(
    xy: Floats,
    edges: Ints,
    firsts: Ints,
    costs: Floats,
    hop_firsts: Ints,
    hop_into: Ints,
    hops: Floats,
    rate: float,
    marks: NDArray[np.uint8],
    least: Floats,
    target: Floats,
    numbers: Floats,
    indices: Ints,
    heap: Ints,
    counters: Ints,
    budget: int,
) -> tuple[int, int]:
    """Each edge and each hop is a state of its own, so links that share a cell never hide one another."""
    gx, gy = target[GOAL_X], target[GOAL_Y]
    while counters[QUEUED] > 0 and numbers[heap[0], KEY] < target[BEST]:
        cell = indices[heap[0], INTO]
        sides, links = firsts[cell + 1] - firsts[cell], hop_firsts[cell + 1] - hop_firsts[cell]
        if budget <= 0 or counters[NODES] + _SPOTS * sides + links > len(heap):
            return (_PAUSED if budget <= 0 else _FULL), budget
        budget -= 1
        node = _pop(numbers, heap, counters)
        came, x, y, spent = indices[node, WAY], numbers[node, X], numbers[node, Y], numbers[node, SPENT]
        if came >= 0:
            if numbers[node, KEY] > least[indices[node, STATE]]:
                continue
            least[indices[node, STATE]] = -1.0  # closed
        counters[EXPANSIONS] += 1
        indices[node, EXPANDED] = counters[EXPANSIONS]
        if marks[cell] & IS_GOAL:
            total = spent + costs[cell] * _length(gx - x, gy - y)
            if total < target[BEST]:
                target[BEST], counters[FINISH] = total, node
        for choice in range(sides + links):
            a, hop, spots = firsts[cell] + choice, hop_firsts[cell] + choice - sides, 1
            if choice >= sides:
                way, into = len(edges) + hop, hop_into[hop]
            else:
                way = edges[a, TWIN]
                if way < 0:
                    continue
                into = edges[way, CELL]
                if costs[into] != costs[cell]:
                    spots = _SPOTS
                if a == came and costs[into] <= costs[cell]:  # going back pays only after a stretch of road
                    continue
            for spot in range(spots):
                if choice >= sides:
                    to_x, to_y = hops[hop, TO_X], hops[hop, TO_Y]
                    total = spent + costs[cell] * _length(hops[hop, FROM_X] - x, hops[hop, FROM_Y] - y)
                    total += hops[hop, PRICE]
                else:
                    ax, ay = xy[a, 0], xy[a, 1]
                    dx, dy = xy[edges[a, AFTER], 0] - ax, xy[edges[a, AFTER], 1] - ay
                    from_x, from_y = (gx, gy) if spot == 2 else (x, y)
                    aim_x, aim_y = (x, y) if spot == 1 else (gx, gy)
                    share = min(1.0, max(0.0, _crossing(ax, ay, dx, dy, from_x, from_y, aim_x, aim_y)))
                    to_x, to_y = ax + share * dx, ay + share * dy
                    total = spent + costs[cell] * _length(to_x - x, to_y - y)
                key = total + rate * _length(gx - to_x, gy - to_y)
                state = way + spot * (len(edges) + len(hops))
                if key < least[state]:
                    least[state], new = key, counters[NODES]
                    numbers[new, KEY], numbers[new, SPENT] = key, total
                    numbers[new, X], numbers[new, Y] = to_x, to_y
                    indices[new, PARENT], indices[new, WAY], indices[new, STATE] = node, way, state
                    indices[new, INTO], indices[new, EXPANDED] = into, 0
                    _push(numbers, heap, counters)
    return _DONE, budget


@lean_kernel
def _offside(ux: float, uy: float, x: float, y: float) -> float:
    """How far (x, y) is to the left of the unit vector u, with 0 for what is all but on its line."""
    side = ux * y - uy * x
    return side if abs(side) > _ON_LINE else 0.0


@lean_kernel
def _clip(low: float, high: float, at_0: float, at_1: float) -> tuple[float, float]:
    """The part of low..high where a linear function is not negative."""
    if at_0 < 0:
        return (max(low, at_0 / (at_0 - at_1)) if at_1 > 0 else 1.0), high
    if at_1 < 0:
        return low, min(high, at_0 / (at_0 - at_1))
    return low, high


@lean_kernel
def _any_angle(
    xy: Floats,
    edges: Ints,
    firsts: Ints,
    exits: Ints,
    marks: NDArray[np.uint8],
    least: Floats,
    target: Floats,
    numbers: Floats,
    indices: Ints,
    heap: Ints,
    counters: Ints,
    budget: int,
) -> tuple[int, int]:
    """A node is a root, where its paths last turned, and the part of an edge that is seen from there.

    Expanding it carries that view across the next cell. What lies beside the view is reached only by
    turning at an end of the edge, if a wall juts out there and no path has come to it as cheaply.
    """
    gx, gy = target[GOAL_X], target[GOAL_Y]
    while counters[QUEUED] > 0 and numbers[heap[0], KEY] < target[BEST]:
        cell = indices[heap[0], INTO]
        if budget <= 0 or counters[NODES] + 3 * (firsts[cell + 1] - firsts[cell]) > len(heap):
            return (_PAUSED if budget <= 0 else _FULL), budget
        budget -= 1
        node = _pop(numbers, heap, counters)
        came, root = indices[node, WAY], indices[node, ROOT]
        x, y, spent = numbers[node, X], numbers[node, Y], numbers[node, SPENT]
        if root >= 0 and spent > least[root]:
            continue

        # The view's two ends, the unit vectors to them, and the corners there. Zero vectors hide nothing.
        lx, ly, rx, ry = x, y, x, y
        lux = luy = rux = ruy = 0.0
        left_corner = right_corner = -1
        if came >= 0:
            head = edges[came, AFTER]
            ax, ay, bx, by = xy[came, 0], xy[came, 1], xy[head, 0], xy[head, 1]
            dx, dy = bx - ax, by - ay
            if abs(dx * (y - ay) - dy * (x - ax)) > _ON_LINE * _length(dx, dy):
                left, right = numbers[node, LEFT], numbers[node, RIGHT]
                lx, ly = ax + left * dx, ay + left * dy
                rx, ry = bx - (1 - right) * dx, by - (1 - right) * dy
                to_left, to_right = _length(lx - x, ly - y), _length(rx - x, ry - y)
                lux, luy = (lx - x) / to_left, (ly - y) / to_left
                rux, ruy = (rx - x) / to_right, (ry - y) / to_right
                left_corner = edges[came, CORNER] if left == 0 else -1
                right_corner = edges[head, CORNER] if right == 1 else -1
            elif (ax - x) * (bx - x) + (ay - y) * (by - y) > 0:  # seen end on: turn at its near end
                end = came if (ax - x) * dx + (ay - y) * dy > 0 else head
                root = edges[end, CORNER]
                spent += _length(xy[end, 0] - x, xy[end, 1] - y)
                if root < 0 or spent >= least[root] - _ON_LINE:
                    continue
                least[root], x, y = spent, xy[end, 0], xy[end, 1]
        counters[EXPANSIONS] += 1
        indices[node, EXPANDED] = counters[EXPANSIONS]

        if marks[cell] & IS_GOAL:
            via_x, via_y = x, y
            if _offside(lux, luy, gx - x, gy - y) > 0:
                via_x, via_y = lx, ly
            elif _offside(rux, ruy, gx - x, gy - y) < 0:
                via_x, via_y = rx, ry
            total = spent + _length(via_x - x, via_y - y) + _length(gx - via_x, gy - via_y)
            if total < target[BEST] - _ON_LINE:
                target[BEST], target[BEND_X], target[BEND_Y], counters[FINISH] = total, via_x, via_y, node
            continue

        for part in range(3):  # what is in view, what is to its left, and what is to its right
            from_x, from_y, corner, so_far = x, y, root, spent
            if part > 0:
                from_x, from_y, corner = (lx, ly, left_corner) if part == 1 else (rx, ry, right_corner)
                so_far += _length(from_x - x, from_y - y)
                if corner < 0 or so_far >= least[corner] - _ON_LINE:
                    continue
            for a in range(firsts[cell], firsts[cell + 1]):
                way, b = edges[a, TWIN], edges[a, AFTER]
                if way < 0 or a == came:
                    continue
                into = edges[way, CELL]
                if marks[into] & IS_START or (exits[into] == 1 and marks[into] == 0):
                    continue
                # From here on the edge is its twin, which runs from left to right.
                px, py, qx, qy = xy[b, 0] - x, xy[b, 1] - y, xy[a, 0] - x, xy[a, 1] - y
                left_p, left_q = _offside(lux, luy, px, py), _offside(lux, luy, qx, qy)
                right_p, right_q = _offside(rux, ruy, px, py), _offside(rux, ruy, qx, qy)
                if part == 0:
                    low, high = _clip(0.0, 1.0, -left_p, -left_q)
                    low, high = _clip(low, high, right_p, right_q)
                else:
                    out_p, out_q = (left_p, left_q) if part == 1 else (-right_p, -right_q)
                    low, high = _clip(0.0, 1.0 if max(out_p, out_q) > 0 else 0.0, out_p, out_q)
                if low >= high:
                    continue
                if part > 0:
                    least[corner] = so_far
                dx, dy = xy[a, 0] - xy[b, 0], xy[a, 1] - xy[b, 1]
                share = min(high, max(low, _crossing(xy[b, 0], xy[b, 1], dx, dy, from_x, from_y, gx, gy)))
                to_x, to_y = xy[b, 0] + share * dx, xy[b, 1] + share * dy
                new = counters[NODES]
                ahead = _length(to_x - from_x, to_y - from_y) + _length(gx - to_x, gy - to_y)
                numbers[new, KEY], numbers[new, SPENT] = so_far + ahead, so_far
                numbers[new, X], numbers[new, Y] = from_x, from_y
                numbers[new, LEFT], numbers[new, RIGHT] = low, high
                indices[new, PARENT], indices[new, WAY], indices[new, INTO] = node, way, into
                indices[new, ROOT], indices[new, EXPANDED] = corner, 0
                _push(numbers, heap, counters)
    return _DONE, budget
