"""Waypoint graphs: places joined by edges, put there by a designer or found from a grid's corners."""

import copy
import hashlib
import math
from collections.abc import Generator, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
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
from rabble.systems.navigation.slicing import UNLIMITED, finished
from rabble.systems.navigation.waypoint_edits import changed_boxes, renewed_corners, renewed_pairs
from rabble.systems.navigation.waypoint_search import METHODS, Floats, GraphSearch, Longs, arcs_of
from rabble.systems.navigation.waypoint_sight import (
    Sight,
    Walls,
    corner_nodes,
    lines_clear,
    lines_touch,
    standing_place,
)
from rabble.systems.perception._points import as_points

_RADII = (0.01, 64.0)  # those of `Steering.radius`
_LOOK = 100  # the work of one look round, in nodes searched


@dataclass(frozen=True, eq=False)
class WaypointPath:
    """`points` is the line to walk, with both ends. `nodes` are on it, and `explored` were searched."""

    points: Floats
    nodes: Longs
    cost: float
    status: PathStatus
    explored: Longs | None = None  # in order, if they were asked for


@dataclass(frozen=True, eq=False)
class _End:
    """A start or goal. `place` is where a body stands for it, and `node` is set if it is tied to one."""

    point: Floats
    place: Floats | None
    node: int | None = None


class WaypointGraph:
    """Nodes, and the edges between them. It never changes: `changed` gives another, with other walls.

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
        self._nodes = np.ascontiguousarray(as_points(nodes, "nodes")[0])
        self._join = check_choice(join, "join", ("nearest", "all"))
        self._bends: NDArray[np.uint8] | None = None  # only a graph of corners has them
        radius = _checked_radius(radius)
        self._sight = None if grid is None else _sight_of(check_grid(grid), radius, self._nodes)
        self._by_sight = edges is None
        if edges is not None:
            self._edges = _checked_edges(edges, len(self._nodes))
        elif costs is not None or np.any(one_way):
            raise InvalidValueError("costs and one_way describe edges, so give the edges too.")
        elif self._sight:
            self._edges = self._sight.pairs()
        else:
            self._edges = np.column_stack(np.triu_indices(len(self._nodes), 1))
        self._prices = None
        if costs is not None:
            self._prices = one_each(costs, "costs", len(self._edges), "edges")
            refuse_unless(self._prices >= 0, self._prices, "costs", "0 or more, or inf for a closed edge")
        ways = one_each(one_way, "one_way", len(self._edges), "edges")
        refuse_unless((ways == 0) | (ways == 1), ways, "one_way", "True or False")
        self._one_way: NDArray[np.bool_] = ways == 1
        self._closed: tuple[tuple[int, int], ...] = ()
        self._detours: dict[int, Floats] = {}
        self._corners: WaypointGraph | None = None  # finds the detours
        self._latest: WaypointGraph | None = None
        parts = (self._nodes, ways if edges is not None else None, self._prices, radius, join == "all")
        given = (np.asarray(part, np.float64).tobytes() for part in parts if part is not None)
        # Tells graphs apart whatever their walls, in any process.
        self._digest = hashlib.sha256(
            b"".join([*given, b"" if edges is None else self._edges.tobytes()])
        ).hexdigest()
        if self._sight and edges is not None:
            self._find_detours(np.arange(len(self._edges)))
        self._connect()

    @classmethod
    def from_corners(cls, grid: Grid, radius: float = 0.5) -> "WaypointGraph":
        """A node at each outer corner of the walls, and the edges that shortest paths between them use."""
        return cls._of_corners(check_grid(grid).walls.copy(), _checked_radius(radius))

    @classmethod
    def _of_corners(cls, walls: Walls, radius: float) -> "WaypointGraph":
        graph = cls(np.empty((0, 2)), radius=radius, join="all")
        graph._nodes, graph._bends = corner_nodes(walls, radius)
        graph._sight = Sight(walls, radius, graph._nodes)
        graph._edges = graph._sight.pairs(graph._bends)
        graph._connect()
        return graph

    def changed(self, grid: Grid | None = None, *, closed: Iterable[tuple[int, int]] = ()) -> "WaypointGraph":
        """This graph among the walls that `grid` has now, less the edges between the nodes in `closed`.

        It redoes only what lies near the walls that differ from its latest answer's.
        """
        shut = tuple(
            sorted(
                {
                    *self._closed,
                    *map(self._checked_pair, _checked_edges(_listed(closed), len(self._nodes)).tolist()),
                }
            )
        )
        graph = self._latest or self
        if self._sight:
            walls = self._sight.walls if grid is None else check_grid(grid).walls
            if walls.shape != self._sight.walls.shape:
                raise InvalidValueError(
                    "The graph was made on a grid of {1} x {0}, and this is {3} x {2}.".format(
                        *self._sight.walls.shape, *walls.shape
                    )
                )
            graph = graph._among(walls, shut)
        elif grid is not None:
            raise InvalidValueError("The graph was made with no grid, so it has no walls to change.")
        if graph._closed != shut:
            graph = graph._copy(shut)
            graph._connect()
        self._latest = None if graph is self else graph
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
        explored: bool = False,
    ) -> WaypointPath:
        """A path between two ends, each a node's number or a point (x, y).

        If the goal can't be reached, the path is `partial`, and ends at the reachable node nearest to it.
        From a start in a wall it is `none`.
        """
        weight = check_search(method, weight, METHODS)
        ends = self._end(start, "start"), self._end(goal, "goal")
        path = finished(self._planning(*ends, method or "astar", weight, UNLIMITED))
        return path if explored else WaypointPath(path.points, path.nodes, path.cost, path.status)

    def __repr__(self) -> str:
        return f"<WaypointGraph of {len(self._nodes)} nodes and {len(self._edges)} edges>"

    def _checked_pair(self, pair: list[int]) -> tuple[int, int]:
        if self._bends is not None:
            raise InvalidValueError(
                "Corners are numbered afresh after an edit, so close their way with a wall."
            )
        if not self._by_sight and not self._joining(*pair).any():
            raise NotFoundError(f"No edge joins the nodes {pair[0]} and {pair[1]}.")
        return min(pair), max(pair)

    def _joining(self, one: int, other: int) -> NDArray[np.bool_]:
        tails, heads = self._edges.T
        return np.asarray(((tails == one) & (heads == other)) | ((tails == other) & (heads == one)))

    def _copy(self, closed: tuple[tuple[int, int], ...]) -> "WaypointGraph":
        graph = copy.copy(self)
        graph._latest, graph._closed = None, closed
        vars(graph).pop("_islands", None)
        return graph

    def _among(self, walls: Walls, closed: tuple[tuple[int, int], ...]) -> "WaypointGraph":
        """The same as a graph made anew among `walls`, but that a node in one is merely cut off."""
        assert self._sight
        radius = self._sight.radius
        boxes = changed_boxes(self._sight.walls, walls, radius)
        if len(boxes) == 0:
            return self
        graph, walls = self._copy(closed), walls.copy()
        renumbered = np.arange(len(self._nodes))
        if self._bends is not None:
            graph._nodes, graph._bends, renumbered = renewed_corners(
                self._nodes, self._bends, walls, radius, boxes
            )
        graph._sight = Sight(walls, radius, graph._nodes)
        if self._by_sight:
            graph._edges = renewed_pairs(
                self._nodes, self._edges, renumbered, graph._sight, graph._bends, boxes
            )
        else:
            near = np.flatnonzero(lines_touch(self._nodes, self._edges, boxes))
            graph._find_detours(np.union1d(near, np.array(list(self._detours), np.int64)))
        graph._connect()
        return graph

    def _find_detours(self, doubtful: Longs) -> None:
        """No edge but those that are `doubtful` can be blocked."""
        assert self._sight
        walls, radius = self._sight.walls, self._sight.radius
        starts, ends = self._nodes[self._edges[doubtful, 0]], self._nodes[self._edges[doubtful, 1]]
        blocked = ~lines_clear(walls, radius, starts, ends)
        self._detours = {edge: np.empty((0, 2)) for edge in doubtful[blocked].tolist()}
        blocked &= lines_clear(walls, radius, starts, starts) & lines_clear(walls, radius, ends, ends)
        if blocked.any():
            known = self._corners
            self._corners = known._among(walls, ()) if known else self._of_corners(walls, radius)
            for edge, start, end in zip(
                doubtful[blocked].tolist(), starts[blocked], ends[blocked], strict=True
            ):
                way = self._corners.find_path(start, end)
                if way.status == PathStatus.COMPLETE:
                    self._detours[edge] = way.points

    def _connect(self) -> None:
        if self._by_sight:
            self._one_way = np.zeros(len(self._edges), np.bool_)
        ends = self._nodes.view(np.complex128)[:, 0].take(self._edges)
        costs = _lengths((ends[:, 1] - ends[:, 0]).view(np.float64).reshape(-1, 2))
        for edge, line in self._detours.items():
            costs[edge] = _length(*line) if len(line) else np.inf
        if self._prices is not None:
            costs = np.where(np.isinf(costs), np.inf, self._prices)
        for pair in self._closed:
            costs[self._joining(*pair)] = np.inf
        self._costs, self._arcs = costs, arcs_of(self._nodes, self._edges, costs, self._one_way)

    @cached_property
    def _islands(self) -> Longs:
        """For each node, the lowest that edges join it to."""
        from rabble.systems.navigation.mesh.cells import groups

        return groups(len(self._nodes), *self._edges.T)

    def _end(self, given: int | ArrayLike, role: str) -> _End:
        if isinstance(given, Integral):
            node = _checked_index(given, "node", len(self._nodes))
            # A corner has only the edges that pass it, so a path that ends there joins by sight.
            return _End(self._nodes[node], self._nodes[node], node if self._bends is None else None)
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

    def _planning(
        self, start: _End, goal: _End, method: str, weight: float, size: int
    ) -> Generator[int, None, WaypointPath]:
        """`find_path`, in slices of about `size` work. It yields the work of each."""
        nowhere = np.empty(0, np.int64)
        if start.place is None:
            return WaypointPath(np.empty((0, 2)), nowhere, math.inf, PathStatus.NONE, nowhere)
        straight = self._straight(start, goal)
        # Only a cheap edge can beat a straight line, and only for a method that looks at costs.
        if straight and (straight.cost == 0 or self._arcs.lowest_rate >= 1 or method not in METHODS[:2]):
            return straight
        aim = goal.point if goal.place is None else goal.place
        scale = weight * self._arcs.lowest_rate
        search = GraphSearch(self._arcs, self._links(start), self._links(goal), aim, method, scale)
        yield from search.slices(size)
        explored = search.explored
        if straight and not (search.found and search.spent[-1] < straight.cost):
            return replace(straight, explored=explored)
        if search.found:
            nodes, arcs = search.trail()
            line = np.vstack([start.point, start.place, *self._line(nodes, arcs), aim, goal.point])
            return WaypointPath(_tidy(line), nodes, float(search.spent[-1]), PathStatus.COMPLETE, explored)

        reached = np.sort(explored)
        if self._bends is not None and len(reached):
            reached = yield from self._with_nearest_in_sight(reached, goal.point)
        gaps = _lengths(self._nodes[reached] - goal.point)
        if len(reached) == 0 or (start.node is None and _length(start.point, goal.point) <= gaps.min()):
            return WaypointPath(np.array([start.point]), nowhere, 0.0, PathStatus.PARTIAL, explored)
        nearest = self._end(int(reached[gaps.argmin()]), "goal")
        way = yield from self._planning(start, nearest, method, weight, size)
        return replace(way, status=PathStatus.PARTIAL, explored=explored)

    def _with_nearest_in_sight(self, reached: Longs, goal: Floats) -> Generator[int, None, Longs]:
        """A corner that no edge leads to may yet be in sight of one that was reached, and nearer the goal."""
        assert self._sight
        gaps, known = _lengths(self._nodes - goal), np.zeros(len(self._nodes), np.bool_)
        known[reached] = True
        nearer = np.flatnonzero(gaps < gaps[reached].min())
        nearer = nearer[np.argsort(gaps[nearer], kind="stable")]
        for node in nearer[np.sort(np.unique(self._islands[nearer], return_index=True)[1])].tolist():
            yield _LOOK
            if known[self._sight.seen_from(self._nodes[node])].any():
                return np.append(reached, node)
        return reached

    def _line(self, nodes: Longs, arcs: Longs) -> list[Floats]:
        if not self._detours:
            return [self._nodes[nodes]]
        pieces = [self._nodes[nodes[:1]]]
        for tail, edge in zip(nodes[:-1], self._arcs.edges[arcs], strict=True):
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


def _listed(closed: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    if not isinstance(closed, Iterable):
        raise InvalidValueError(f"closed must be a list of pairs of node numbers, not {closed!r:.60}.")
    return list(closed)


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
    return pairs.astype(np.int64, order="C")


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
