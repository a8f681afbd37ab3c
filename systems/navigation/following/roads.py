"""Paths for units on a graph of roads. An end joins the nearest road, which may be in mid-edge."""

import math
from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from rabble.systems.navigation.search import PathStatus
from rabble.systems.navigation.waypoint_search import Floats, GraphSearch, Longs
from rabble.systems.navigation.waypoint_sight import lines_clear
from rabble.systems.navigation.waypoints import WaypointGraph, WaypointPath

_TRIED = 16  # of the nearest stretches, for one in sight
_STRETCHES_PER_WORK = 8
_NO_NODES = np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class _Spot:
    """A place on an edge, `along` its `line`. `marks` is how far along each point of that is."""

    edge: int
    point: Floats
    along: float
    line: Floats
    marks: Floats

    def stretch(self, to: float) -> Floats:
        """The edge's bends from here to another distance along it."""
        low, high = sorted((self.along, to))
        return self.line[(self.marks > low) & (self.marks < high)][:: 1 if to > self.along else -1]


class Roads:
    def __init__(self, graph: WaypointGraph) -> None:
        self._graph = graph
        straight = np.delete(np.arange(len(graph.edges)), list(graph._detours))
        bent = [(edge, line) for edge, line in graph._detours.items() if len(line)]
        ends = graph.nodes[graph.edges[straight]]
        self._tails = np.vstack([ends[:, 0], *(line[:-1] for _, line in bent)])
        self._steps = np.vstack([ends[:, 1], *(line[1:] for _, line in bent)]) - self._tails
        self._squares = np.maximum((self._steps**2).sum(axis=1), 1e-30)
        self._edges = np.concatenate([straight, *(np.full(len(line) - 1, edge) for edge, line in bent)])
        self._places = np.concatenate([0 * straight, *(np.arange(len(line) - 1) for _, line in bent)])

    def planning(
        self, start: Floats, goal: Floats, slack: float, size: int
    ) -> Generator[int, None, WaypointPath | None]:
        """None if an end sees no road. Within `slack` of a node, a unit is at it, whichever way edges run."""
        graph = self._graph
        first, last = self._spot(start), self._spot(goal)
        yield len(self._edges) // _STRETCHES_PER_WORK
        if first is None or last is None:
            return None
        entries, exits = self._ends(first, slack, leaving=True), self._ends(last, slack, leaving=False)
        price, length = float(graph.costs[first.edge]), first.marks[-1]
        if first.edge == last.edge:
            onward = last.along >= first.along - slack or not graph._one_way[first.edge]
            if onward and (price < math.inf or (2 * first.along < length) == (2 * last.along < length)):
                line = np.vstack([start, first.point, first.stretch(last.along), last.point, goal])
                cost = abs(last.along - first.along) * self._rate(first)
                return WaypointPath(line, _NO_NODES, cost, PathStatus.COMPLETE, _NO_NODES)

        search = GraphSearch(graph._arcs, entries, exits, last.point, "astar", graph._arcs.lowest_rate)
        yield from search.slices(size)
        end, ending = None, []
        if not search.found:
            reached = np.sort(search.explored)
            gaps = np.hypot(*(graph.nodes[reached] - goal).T)
            if math.dist(start, goal) <= gaps.min(initial=math.inf):
                return WaypointPath(start[None], _NO_NODES, 0.0, PathStatus.PARTIAL, _NO_NODES)
            end = int(reached[gaps.argmin()])
        nodes, arcs = search.trail(end)
        if search.found:
            ending = [self._to_node(last, int(nodes[-1]))[::-1], last.point, goal]
        opening = [start, first.point, self._to_node(first, int(nodes[0]))]
        line = np.vstack([*opening, *graph._line(nodes, arcs), *ending])
        status = PathStatus.COMPLETE if search.found else PathStatus.PARTIAL
        return WaypointPath(line, nodes, float(search.spent[-1 if end is None else end]), status, _NO_NODES)

    def _spot(self, point: Floats) -> _Spot | None:
        shares = np.clip(((point - self._tails) * self._steps).sum(axis=1) / self._squares, 0, 1)
        feet = self._tails + shares[:, None] * self._steps
        nearest: Longs = np.argsort(((feet - point) ** 2).sum(axis=1), kind="stable")[:_TRIED]
        if sight := self._graph._sight:
            starts = point[None].repeat(len(nearest), axis=0)
            nearest = nearest[lines_clear(sight.walls, sight.radius, starts, feet[nearest])]
        if len(nearest) == 0:
            return None
        found = nearest[0]
        line = self._graph.local_path(int(self._edges[found]))
        marks = np.append(0.0, np.cumsum(np.hypot(*(line[1:] - line[:-1]).T)))
        along = marks[self._places[found]] + shares[found] * math.sqrt(self._squares[found])
        return _Spot(int(self._edges[found]), feet[found], min(along, marks[-1]), line, marks)

    def _rate(self, spot: _Spot) -> float:
        price = self._graph.costs[spot.edge]
        return float(price / spot.marks[-1]) if price < math.inf and spot.marks[-1] > 0 else 1.0

    def _ends(self, spot: _Spot, slack: float, *, leaving: bool) -> tuple[Longs, Floats]:
        """The nodes by which a spot is left or reached, and the cost of each."""
        graph, length = self._graph, spot.marks[-1]
        gaps = np.array([spot.along, length - spot.along])
        usable = gaps <= min(slack, length / 2)
        one_way, onward = graph._one_way[spot.edge], int(leaving)
        if graph.costs[spot.edge] < math.inf:
            usable[onward] = True
            usable[1 - onward] |= not one_way
        elif leaving and not usable.any():  # it was closed under the unit, which may still get off it
            usable[1 if one_way else gaps.argmin()] = True
        return graph.edges[spot.edge][usable], gaps[usable] * self._rate(spot)

    def _to_node(self, spot: _Spot, node: int) -> Floats:
        return spot.stretch(0.0 if node == self._graph.edges[spot.edge, 0] else spot.marks[-1])
