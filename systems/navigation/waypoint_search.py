"""The searches on a graph. They differ only in the order in which they take nodes from the queue."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel

Floats = NDArray[np.float64]
Longs = NDArray[np.int64]

METHODS = ("astar", "dijkstra", "breadth-first", "depth-first")
_BREADTH_FIRST, _DEPTH_FIRST = 2, 3
_ARCS_PER_WORK = 20  # a unit of work is a node, or this many arcs
_UNSEEN, _CLOSED = -1, -2
_QUEUED, _EXPLORED, _PUSHES = range(3)


@dataclass(frozen=True, eq=False)
class Arcs:
    """Directed edges: those that leave node n are `first[n]` up to `first[n + 1]`."""

    nodes: Floats
    first: Longs
    heads: Longs
    costs: Floats
    edges: Longs
    lowest_rate: float  # A* must not overestimate, and an edge may cost less than the distance that it covers


def arcs_of(nodes: Floats, edges: Longs, costs: Floats, one_way: NDArray[np.bool_]) -> Arcs:
    count = 2 * len(edges) - np.count_nonzero(one_way)
    first, heads, of_edge = np.zeros(len(nodes) + 2, np.int64), *np.empty((2, count), np.int64)
    prices = np.empty(count)
    lowest_rate = _sort_arcs(nodes, edges, costs, one_way, first, heads, of_edge, prices)
    return Arcs(nodes, first[:-1], heads, prices, of_edge, lowest_rate)


@lean_kernel
def _sort_arcs(
    nodes: Floats,
    edges: Longs,
    costs: Floats,
    one_way: NDArray[np.bool_],
    first: Longs,
    heads: Longs,
    of_edge: Longs,
    prices: Floats,
) -> float:
    lowest_rate = 1.0
    for edge in range(len(edges)):
        tail, head = edges[edge, 0], edges[edge, 1]
        first[tail + 2] += 1
        first[head + 2] += not one_way[edge]
        dx, dy = nodes[head, 0] - nodes[tail, 0], nodes[head, 1] - nodes[tail, 1]
        if dx != 0 or dy != 0:
            lowest_rate = min(lowest_rate, costs[edge] / math.sqrt(dx * dx + dy * dy))
    for node in range(1, len(first)):
        first[node] += first[node - 1]
    for side in range(2):
        for edge in range(len(edges)):
            if side == 0 or not one_way[edge]:
                arc = first[edges[edge, side] + 1]
                first[edges[edge, side] + 1] += 1
                heads[arc], of_edge[arc], prices[arc] = edges[edge, 1 - side], edge, costs[edge]
    return lowest_rate


class GraphSearch:
    """One search, which can be run in slices. It enters the graph by any entry, and leaves by any exit.

    `entries` and `exits` are nodes and what it costs to use each. The goal is one more node, after the last.
    """

    def __init__(
        self,
        arcs: Arcs,
        entries: tuple[Longs, Floats],
        exits: tuple[Longs, Floats],
        goal: Floats,
        method: str,
        estimate_scale: float,
    ) -> None:
        self._arcs, self._entries, self._goal = arcs, entries, goal
        self._method = METHODS.index(method)
        self._estimate_scale = estimate_scale if method == "astar" else 0.0
        size = len(arcs.nodes) + 1
        self._exit_costs = np.full(size, np.inf)
        self._exit_costs[exits[0]] = exits[1]
        self.spent, self._keys = np.empty((2, size))
        self._came_from, self._came_by, self._heap, self._order = np.empty((4, size), np.int64)
        self._place = np.full(size, _UNSEEN, np.int64)
        self._counts = np.zeros(3, np.int64)

    def advance(self, budget: int = 2**62) -> bool:
        """Explore up to `budget` more nodes. Returns whether the search is over."""
        arcs = self._arcs
        return _explore(
            arcs.nodes, arcs.first, arcs.heads, arcs.costs, *self._entries, self._exit_costs,
            self._goal[0], self._goal[1], self._method, self._estimate_scale, budget,
            self.spent, self._came_from, self._came_by, self._place, self._heap, self._keys,
            self._order, self._counts,
        )  # fmt: skip

    def slices(self, size: int) -> Iterator[int]:
        """Run to the end, about `size` work at a time, and yield the work of each slice."""
        arcs = self._arcs
        each, done = 1 + len(arcs.heads) // (_ARCS_PER_WORK * len(arcs.nodes) + 1), 0
        while not self.advance(max(size // each, 1)):
            yield size
            done = int(self._counts[_EXPLORED])
        yield (int(self._counts[_EXPLORED]) - done) * each

    @property
    def found(self) -> bool:
        return bool(self._place[-1] == _CLOSED)

    @property
    def explored(self) -> Longs:
        return self._order[: self._counts[_EXPLORED]].copy()

    def trail(self, last: int | None = None) -> tuple[Longs, Longs]:
        """The nodes as far as `last`, or else the goal, and the arcs between them."""
        node = int(self._came_from[-1]) if last is None else last
        trail = []
        while node >= 0:
            trail.append(node)
            node = int(self._came_from[node])
        nodes = np.array(trail[::-1], np.int64)
        return nodes, self._came_by[nodes[1:]]


@lean_kernel
def _explore(
    nodes: Floats,
    first: Longs,
    heads: Longs,
    costs: Floats,
    entries: Longs,
    entry_costs: Floats,
    exit_costs: Floats,
    goal_x: float,
    goal_y: float,
    method: int,
    estimate_scale: float,
    budget: int,
    spent: Floats,
    came_from: Longs,
    came_by: Longs,
    place: Longs,
    heap: Longs,
    keys: Floats,
    order: Longs,
    counts: Longs,
) -> bool:
    goal = len(nodes)
    while place[goal] != _CLOSED:
        if counts[_PUSHES] == 0:  # the start, whose arcs are the entries
            node, so_far, begin, end, targets, prices = -1, 0.0, 0, len(entries), entries, entry_costs
            counts[_PUSHES] = 1
        elif counts[_QUEUED] == 0:
            break
        elif budget <= 0:
            return False
        else:
            counts[_QUEUED] -= 1
            node = _pop(heap, keys, place, counts[_QUEUED])
            if node == goal:
                break
            budget -= 1
            order[counts[_EXPLORED]] = node
            counts[_EXPLORED] += 1
            so_far, begin, end, targets, prices = spent[node], first[node], first[node + 1], heads, costs
        for arc in range(begin, end + (node >= 0)):  # one more than a node has: its exit
            other = targets[arc] if arc < end else goal
            total = so_far + (prices[arc] if arc < end else exit_costs[node])
            at = place[other]
            if at == _CLOSED or total == np.inf:
                continue
            if at == _UNSEEN:
                at = counts[_QUEUED]
                counts[_QUEUED] += 1
            elif method == _BREADTH_FIRST or (method != _DEPTH_FIRST and total >= spent[other]):
                continue
            spent[other], came_from[other], came_by[other] = total, node, arc
            counts[_PUSHES] += 1
            key = total
            if method >= _BREADTH_FIRST:
                key = float(counts[_PUSHES] if method == _BREADTH_FIRST else -counts[_PUSHES])
            elif other != goal:
                dx, dy = nodes[other, 0] - goal_x, nodes[other, 1] - goal_y
                key += estimate_scale * math.sqrt(dx * dx + dy * dy)
            while at > 0 and keys[(at - 1) >> 1] > key:
                parent = (at - 1) >> 1
                heap[at], keys[at], place[heap[parent]] = heap[parent], keys[parent], at
                at = parent
            heap[at], keys[at], place[other] = other, key, at
    return True


@inlined
def _pop(heap: Longs, keys: Floats, place: Longs, size: int) -> int:
    """Close and return the first node. `size` is how many stay."""
    best: int = heap[0]
    last, key = heap[size], keys[size]
    at, child = 0, 1
    while child < size:
        if child + 1 < size and keys[child + 1] < keys[child]:
            child += 1
        if keys[child] >= key:
            break
        heap[at], keys[at], place[heap[child]] = heap[child], keys[child], at
        at, child = child, 2 * child + 1
    heap[at], keys[at], place[last] = last, key, at
    place[best] = _CLOSED
    return best
