"""Waypoint graphs: places joined by edges, put there by a designer or found from a grid's corners."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine.errors import InvalidValueError, NotFoundError
from rabble.engine.grid import Grid
from rabble.systems.navigation.arguments import (
    check_choice,
    check_grid,
    check_inside,
    check_number,
    check_search,
    one_each,
    refuse_unless,
)
from rabble.systems.navigation.search import PathStatus, SearchMethod
from rabble.systems.navigation.waypoint_search import METHODS, Arcs, Floats, GraphSearch, Longs
from rabble.systems.navigation.waypoint_sight import Sight, corner_nodes, lines_clear, standing_place
from rabble.systems.perception._points import as_points

_RADII = (0.01, 64.0)  # those of `Steering.radius`


@dataclass(frozen=True, eq=False)
class WaypointPath:
    """`points` is the line to walk, with both ends. `nodes` are on it, and `explored` were searched."""

    points: Floats
    nodes: Longs
    cost: float
    status: PathStatus
    explored: Longs


@dataclass(frozen=True, eq=False)
class _End:
    """A start or goal. `place` is where a body stands for it, and `node` is set if it is tied to one."""

    point: Floats
    place: Floats | None
    node: int | None = None


class WaypointGraph:
    """Nodes, and the edges between them. It never changes: it keeps the walls as they were when it was made.

    With no `edges`, each two nodes that see each other are joined. An edge that a wall blocks follows the
    shortest way round, and is closed if there is none. It costs its length, unless `costs` gives a price.
    """

    def __init__(
        self,
        nodes: ArrayLike,
        edges: ArrayLike | None = None,
        *,
        costs: ArrayLike | None = None,
        one_way: ArrayLike = False,
        grid: Grid | None = None,
        radius: float = 0.5,
        join: str = "nearest",
    ) -> None:
        self._nodes = as_points(nodes, "nodes")[0]
        self._join = check_choice(join, "join", ("nearest", "all"))
        self._of_corners = False
        radius = _checked_radius(radius)
        self._sight = None if grid is None else _sight_of(check_grid(grid), radius, self._nodes)
        self._detours: dict[int, Floats] = {}
        if edges is not None:
            pairs = _checked_edges(edges, len(self._nodes))
        elif costs is not None or np.any(one_way):
            raise InvalidValueError("costs and one_way describe edges, so give the edges too.")
        elif self._sight:
            pairs = self._sight.pairs()
        else:
            pairs = np.column_stack(np.triu_indices(len(self._nodes), 1))
        lengths = self._spans(pairs)
        if grid is not None and edges is not None:
            self._find_detours(grid, radius, pairs, lengths)
        if costs is not None:
            prices = one_each(costs, "costs", len(pairs), "edges")
            refuse_unless(prices >= 0, prices, "costs", "0 or more, or inf for a closed edge")
            lengths = np.where(np.isinf(lengths), np.inf, prices)
        ways = one_each(one_way, "one_way", len(pairs), "edges")
        refuse_unless((ways == 0) | (ways == 1), ways, "one_way", "True or False")
        self._connect(pairs, lengths, ways == 1)

    @classmethod
    def from_corners(cls, grid: Grid, radius: float = 0.5) -> "WaypointGraph":
        """A node at each outer corner of the walls, and the edges that shortest paths between them use."""
        nodes, bends = corner_nodes(check_grid(grid).walls.copy(), _checked_radius(radius))
        graph = cls(nodes, (), grid=grid, radius=radius, join="all")
        assert graph._sight
        pairs = graph._sight.pairs(bends)
        graph._connect(pairs, graph._spans(pairs), np.zeros(len(pairs), np.bool_))
        graph._of_corners = True
        return graph

    @property
    def nodes(self) -> Floats:
        """The place of each node, n x 2. Read-only."""
        return _read_only(self._nodes)

    @property
    def edges(self) -> Longs:
        """The two nodes of each edge, m x 2. Read-only."""
        return _read_only(self._edges)

    @property
    def costs(self) -> Floats:
        """What each edge costs, or `inf` if it is closed. Read-only."""
        return _read_only(self._costs)

    def local_path(self, edge: int) -> Floats:
        """The line to walk along `edges[edge]`, with both its nodes. It is empty if walls leave no way."""
        edge = _checked_index(edge, "edge", len(self._edges))
        return self._detours[edge].copy() if edge in self._detours else self._nodes[self._edges[edge]]

    def find_path(
        self,
        start: int | ArrayLike,
        goal: int | ArrayLike,
        *,
        method: SearchMethod | str | None = None,
        weight: float | None = None,
    ) -> WaypointPath:
        """A path between two ends, each a node's number or a point (x, y).

        If the goal can't be reached, the path is `partial`, and ends at the reachable node nearest to it.
        From a start in a wall it is `none`.
        """
        weight = check_search(method, weight, METHODS)
        return self._path(self._end(start, "start"), self._end(goal, "goal"), method or "astar", weight)

    def __repr__(self) -> str:
        return f"<WaypointGraph of {len(self._nodes)} nodes and {len(self._edges)} edges>"

    def _spans(self, pairs: Longs) -> Floats:
        return _lengths(self._nodes[pairs[:, 1]] - self._nodes[pairs[:, 0]])

    def _find_detours(self, grid: Grid, radius: float, pairs: Longs, lengths: Floats) -> None:
        assert self._sight
        starts, ends = self._nodes[pairs[:, 0]], self._nodes[pairs[:, 1]]
        blocked = np.flatnonzero(~lines_clear(self._sight.walls, radius, starts, ends)).tolist()
        if blocked:
            corners = WaypointGraph.from_corners(grid, radius)
            for edge in blocked:
                way = corners.find_path(starts[edge], ends[edge])
                whole = way.status == PathStatus.COMPLETE
                self._detours[edge] = way.points if whole else np.empty((0, 2))
                lengths[edge] = way.cost if whole else np.inf

    def _connect(self, pairs: Longs, costs: Floats, one_way: NDArray[np.bool_]) -> None:
        self._edges, self._costs = pairs, costs
        back = np.flatnonzero(~one_way)
        tails = np.concatenate([pairs[:, 0], pairs[back, 1]])
        order = np.argsort(tails, kind="stable")
        self._edge_of_arc = np.concatenate([np.arange(len(pairs)), back])[order]
        first = np.searchsorted(tails[order], np.arange(len(self._nodes) + 1))
        heads = np.concatenate([pairs[:, 1], pairs[back, 0]])[order]
        self._arcs = Arcs(self._nodes, first, heads, costs[self._edge_of_arc])
        # A* must not overestimate, and an edge may cost less than the distance that it covers.
        spans = self._spans(pairs)
        self._lowest_rate = float((costs[spans > 0] / spans[spans > 0]).min(initial=1.0))

    def _end(self, given: int | ArrayLike, role: str) -> _End:
        if isinstance(given, Integral):
            node = _checked_index(given, "node", len(self._nodes))
            # A corner has only the edges that pass it, so a path that ends there joins by sight.
            return _End(self._nodes[node], self._nodes[node], None if self._of_corners else node)
        try:
            point = np.array(given, np.float64)
        except (TypeError, ValueError, OverflowError):
            point = np.empty(0)
        if point.shape != (2,):
            raise InvalidValueError(
                f"The {role} must be a node's number or two numbers (x, y), not {given!r:.60}."
            )
        points = as_points(point, f"The {role}")[0]
        if self._sight is None:
            return _End(point, point)
        check_inside(points, f"The {role}", self._sight.walls.shape)
        return _End(point, standing_place(self._sight.walls, self._sight.radius, point))

    def _links(self, end: _End) -> tuple[Longs, Floats]:
        """The nodes by which an end joins the graph, and the distance to each."""
        if end.node is not None:
            return np.array([end.node]), np.zeros(1)
        if end.place is None:
            return np.empty(0, np.int64), np.empty(0)
        seen = self._sight.seen_from(end.place) if self._sight else np.arange(len(self._nodes))
        distances = _lengths(self._nodes[seen] - end.place) + _length(end.point, end.place)
        if self._join == "nearest" and len(seen):
            nearest = [distances.argmin()]
            return seen[nearest], distances[nearest]
        return seen, distances

    def _straight(self, start: _End, goal: _End) -> WaypointPath | None:
        """The line between two points, where they may join each other and nothing is in the way."""
        if start.place is None or goal.place is None or start.node is not None or goal.node is not None:
            return None
        nowhere = np.empty(0, np.int64)
        if (start.point == goal.point).all():
            return WaypointPath(np.array([start.point]), nowhere, 0.0, PathStatus.COMPLETE, nowhere)
        sight, line = self._sight, np.array([start.point, start.place, goal.place, goal.point])
        if self._join != "all" or (
            sight and not lines_clear(sight.walls, sight.radius, line[1:2], line[2:3])[0]
        ):
            return None
        return WaypointPath(_tidy(line), nowhere, _length(*line), PathStatus.COMPLETE, nowhere)

    def _path(self, start: _End, goal: _End, method: str, weight: float) -> WaypointPath:
        nowhere = np.empty(0, np.int64)
        if start.place is None:
            return WaypointPath(np.empty((0, 2)), nowhere, math.inf, PathStatus.NONE, nowhere)
        straight = self._straight(start, goal)
        # Only a cheap edge can beat a straight line, and only for a method that looks at costs.
        if straight and (straight.cost == 0 or self._lowest_rate >= 1 or method not in METHODS[:2]):
            return straight
        aim = goal.point if goal.place is None else goal.place
        scale = weight * self._lowest_rate
        search = GraphSearch(self._arcs, self._links(start), self._links(goal), aim, method, scale)
        search.advance()
        explored = search.explored
        if straight and not (search.found and search.spent[-1] < straight.cost):
            return replace(straight, explored=explored)
        if search.found:
            nodes, arcs = search.trail()
            line = np.vstack([start.point, start.place, *self._line(nodes, arcs), aim, goal.point])
            return WaypointPath(_tidy(line), nodes, float(search.spent[-1]), PathStatus.COMPLETE, explored)

        reached = np.sort(explored)
        gaps = _lengths(self._nodes[reached] - goal.point)
        if len(reached) == 0 or (start.node is None and _length(start.point, goal.point) <= gaps.min()):
            return WaypointPath(np.array([start.point]), nowhere, 0.0, PathStatus.PARTIAL, explored)
        nearest = self._end(int(reached[gaps.argmin()]), "goal")
        way = self._path(start, nearest, method, weight)
        return replace(way, status=PathStatus.PARTIAL, explored=explored)

    def _line(self, nodes: Longs, arcs: Longs) -> list[Floats]:
        if not self._detours:
            return [self._nodes[nodes]]
        pieces = [self._nodes[nodes[:1]]]
        for tail, edge in zip(nodes[:-1], self._edge_of_arc[arcs], strict=True):
            pieces.append(self.local_path(edge)[:: 1 if self._edges[edge, 0] == tail else -1])
        return pieces


def _sight_of(grid: Grid, radius: float, nodes: Floats) -> Sight:
    walls = grid.walls.copy()
    check_inside(nodes, "Node {}", walls.shape)
    fits = lines_clear(walls, radius, nodes, nodes)
    if not fits.all():
        node = int(fits.argmin())
        raise InvalidValueError(
            f"Node {node} ({nodes[node, 0]:g}, {nodes[node, 1]:g}) is in a wall, or too near one for a body "
            f"of radius {radius:g}. The middle of the cell (x, y) is (x + 0.5, y + 0.5)."
        )
    return Sight(walls, radius, nodes)


def _checked_radius(radius: float) -> float:
    # A float32 from `Steering.radius` is a little off the number that was written there.
    return check_number(round(float(radius), 6) if isinstance(radius, Real) else radius, "radius", *_RADII)


def _checked_edges(edges: ArrayLike, count: int) -> Longs:
    try:
        pairs = np.asarray(edges)
    except ValueError:
        pairs = np.array(None)
    if pairs.shape in ((0,), (0, 2)):
        return np.empty((0, 2), np.int64)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu":
        raise InvalidValueError(f"edges must be pairs of node numbers, m x 2, not {edges!r:.60}.")
    unknown = (pairs < 0) | (pairs >= count)
    if unknown.any():
        edge, side = np.argwhere(unknown)[0]
        raise NotFoundError(f"edges[{edge}] names node {pairs[edge, side]}, but there are {count}, from 0.")
    return pairs.astype(np.int64)


def _checked_index(index: object, kind: str, count: int) -> int:
    if not isinstance(index, Integral) or isinstance(index, bool) or not 0 <= int(index) < count:
        raise NotFoundError(f"There is no {kind} {index!s:.60}: the graph has {count}, from 0.")
    return int(index)


def _lengths(steps: Floats) -> Floats:
    return np.sqrt(steps[:, 0] * steps[:, 0] + steps[:, 1] * steps[:, 1])


def _length(*points: Floats) -> float:
    return math.fsum(math.dist(one.tolist(), other.tolist()) for one, other in pairwise(points))


def _tidy(line: Floats) -> Floats:
    return line.compress(np.concatenate([[True], (line[1:] != line[:-1]).any(axis=1)]), axis=0)


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view
