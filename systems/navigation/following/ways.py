"""A mesh and a graph as following sees them, and the cache that keeps each movement's up to date."""

import hashlib
import math
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from numbers import Integral
from typing import Any

import numpy as np

from rabble.engine import Grid, InvalidValueError, NotFoundError, World
from rabble.systems.movement import Movement, body_grid
from rabble.systems.navigation.following.carving import carver_table, volumes_of
from rabble.systems.navigation.following.nearing import nearest_place
from rabble.systems.navigation.following.pursuit import CORNERS, MESH, ROADS, Ground
from rabble.systems.navigation.following.roads import Roads
from rabble.systems.navigation.following.state import (
    MARK_FIELDS,
    FollowedWays,
    Guides,
    WayLayout,
    WaySearch,
)
from rabble.systems.navigation.mesh import Link, NavMesh, Volume
from rabble.systems.navigation.mesh.cells import AFTER, TWIN, Floats
from rabble.systems.navigation.search import PathStatus
from rabble.systems.navigation.waypoint_edits import changed_boxes
from rabble.systems.navigation.waypoints import WaypointGraph

SLICE = 2_500
HARMS, HELPS = 1, 2  # a change may spoil the paths through its box, or give better ones
_LOOK = 100  # the work of looking round for the nodes in sight
_MARGIN = 1.42  # in radii: the widest that a mesh's margin gets
_NOOK = 3.0  # in radii: how far into a sharp corner a goal counts as reached
_AT_NODE = 4.0  # in radii
_EVERYWHERE = np.array([[-1e9, -1e9, 1e9, 1e9]])
_NO_WALLS = np.empty((0, 0), np.bool_)
_NO_CELLS = (np.empty((0, 2)), np.empty((0, 4), np.int64), np.empty(0, np.int64), np.empty(0))

Mark = tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Found:
    """A path of at least one point. `links` has the kind of each that leads from a point to the next."""

    points: Floats
    cost: float
    reaches: bool
    links: tuple[tuple[int, str], ...] = ()


Planning = Generator[int, None, Found]


class MeshWay:
    def __init__(self, mesh: NavMesh) -> None:
        self.current = mesh
        cells = mesh._cells
        self.lowest_rate = mesh._hops.rate
        self.ground = Ground(
            MESH, *mesh._tables, _NO_WALLS, 0.0, cells.cheapest, self.lowest_rate < cells.cheapest
        )

    @cached_property
    def layout(self) -> WayLayout:
        mesh = self.current
        costs = (mesh._baked or mesh).costs
        span = (float(costs.min()), float(costs.max())) if len(costs) else (1.0, 1.0)
        marks = [_volume_mark(volume, mesh.radius, *span) for volume in mesh._volumes]
        marks += [mark for link in mesh._links for mark in _link_marks(link, mesh.radius)]
        return WayLayout(mesh._digest, marks=np.array(marks).reshape(-1, MARK_FIELDS))

    def planning(self, search: WaySearch) -> Planning:
        mesh = self.current
        exact = mesh._cells.uniform and search.weight == 1
        path = yield from mesh._planning(search.start, search.goal, math.inf, exact, search.weight, SLICE, [])
        if path.status == PathStatus.NONE:
            return Found(np.array([search.start]), 0.0, False)
        reaches = self._in_margin(search.goal, path.points[-1])
        return Found(path.points, path.cost, reaches, tuple((at, link.kind) for at, link in path.links))

    def _in_margin(self, goal: tuple[float, float], end: Floats) -> bool:
        """Whether a goal is on the open ground between `end` and the walls, which may meet in a corner."""
        mesh, beyond = self.current, goal - end
        distance, depth = math.hypot(*beyond), 1.1 * mesh.radius + 1e-3
        if not depth < distance <= _NOOK * mesh.radius:
            return distance <= depth
        xy, edges, firsts, _ = mesh._tables
        sides = np.array(
            [a for cell in mesh._locate(tuple(end)) for a in range(*firsts[cell : cell + 2])], int
        )
        sides = sides[edges[sides, TWIN] < 0]
        tails, heads = xy[sides] - end, xy[edges[sides, AFTER]] - end
        dx, dy = (heads - tails)[np.minimum(np.hypot(*tails.T), np.hypot(*heads.T)) < 1e-6].T
        return len(dx) > 1 and bool((dy * beyond[0] - dx * beyond[1] <= depth * np.hypot(dx, dy)).all())


class GraphWay:
    def __init__(self, graph: WaypointGraph, grid: Grid | None) -> None:
        self.current, self._grid, sight = graph, grid, graph._sight
        self.lowest_rate = graph._arcs.lowest_rate
        kind = ROADS if graph._bends is None else CORNERS
        walls, radius = (sight.walls, sight.radius) if sight else (_NO_WALLS, 0.0)
        self.ground = Ground(kind, *_NO_CELLS, walls, radius, 1.0, False)

    @cached_property
    def layout(self) -> WayLayout:
        graph, marks = self.current, []
        for pair in graph._closed:
            for edge in np.flatnonzero(graph._joining(*pair)).tolist():
                line = graph.local_path(edge)
                if len(line):
                    x, y = line[len(line) // 2 - 1 : len(line) // 2 + 1].mean(axis=0).tolist()
                    marks.append((_digest(pair), HARMS, HELPS, *_box([(x, y)], 1e-3)))
        walls = self.ground.walls
        return WayLayout(
            f"{graph._digest} {walls.shape}", np.packbits(walls), np.array(marks).reshape(-1, MARK_FIELDS)
        )

    @cached_property
    def _roads(self) -> Roads:
        return Roads(self.current)

    def planning(self, search: WaySearch) -> Planning:
        graph, walls = self.current, self.ground.walls
        points = np.array([search.start, search.goal])
        inside = np.clip(points, 0, np.array(walls.shape[::-1]) - 1e-3) if walls.size else points
        start, goal = graph._end(inside[0], "start"), graph._end(inside[1], "goal")
        path = None
        if graph._join == "nearest" and start.place is not None:
            aim = goal.point if goal.place is None else goal.place
            path = yield from self._roads.planning(start.place, aim, _AT_NODE * search.radius, SLICE)
        if path is None or path.status != PathStatus.COMPLETE:  # an end's nearest road may lead nowhere
            yield 2 * _LOOK
            by_nodes = yield from graph._planning(start, goal, "astar", search.weight, SLICE)
            if path is None or by_nodes.status == PathStatus.COMPLETE:
                path = by_nodes
        if path.status == PathStatus.NONE:
            return Found(points[:1], 0.0, False)
        line, whole = path.points, path.status == PathStatus.COMPLETE
        if whole and goal.place is not None:  # a body gets no nearer to a wall than that
            line = np.vstack([line[:-1], goal.place])
        elif not whole and self.ground.kind == CORNERS and start.place is not None:
            yield 2 * _LOOK
            self._grid = self._grid or Grid(np.where(walls, np.inf, 1.0))
            place = nearest_place(self._grid, self.ground.radius, start.place, goal.point)
            nearer = yield from graph._planning(
                start, graph._end(place, "goal"), "astar", search.weight, SLICE
            )
            if nearer.status == PathStatus.COMPLETE:
                path, line = nearer, nearer.points
        line = line[np.append(True, np.abs(np.diff(line, axis=0)).max(axis=1) > 1e-6)]
        return Found(line, path.cost, whole and bool((inside[1] == points[1]).all()))


Way = MeshWay | GraphWay


def differences(old: WayLayout, way: Way) -> tuple[Floats, Floats] | None:
    """The boxes where a way has got worse, and those where it has got better. None if it is the same."""
    new, walls = way.layout, way.ground.walls
    if old.digest != new.digest or old.walls.shape != new.walls.shape:
        return _EVERYWHERE, _EVERYWHERE
    same_walls = np.array_equal(old.walls, new.walls)
    if same_walls and np.array_equal(old.marks, new.marks):
        return None
    came, gone = (a[~np.isin(a[:, 0], b[:, 0])] for a, b in ((new.marks, old.marks), (old.marks, new.marks)))
    effects, boxes = np.append(came[:, 1], gone[:, 2]).astype(np.int64), np.vstack([came, gone])[:, 3:]
    worse, better = boxes[effects & HARMS > 0], boxes[effects & HELPS > 0]
    if not same_walls:
        before = np.unpackbits(old.walls, count=walls.size).view(np.bool_).reshape(walls.shape)
        reach = way.ground.radius - 0.01  # a path may touch a wall
        worse = np.vstack([worse, changed_boxes(before, before | walls, reach)])
        better = np.vstack([better, changed_boxes(walls, before | walls, reach)])
    return np.ascontiguousarray(worse), np.ascontiguousarray(better)


@dataclass(eq=False)
class Guide:
    """One movement's cache. State is known by identity here, since a load or a rewind replaces it."""

    made_from: tuple[Any, ...]
    way: Way
    compared: WayLayout | None = None  # the layout in the state, once it is known to be this way's
    running: tuple[WaySearch, Planning] | None = None


def guide_of(world: World, movement: Movement) -> Guide:
    given, guides = _given(world, movement), world.resource(Guides)
    state = world.resource(FollowedWays).by_movement.get(movement.name)
    closed, guide = tuple(state.closed) if state else (), guides.get(movement.name)
    way: Way
    if isinstance(given, NavMesh):
        table = carver_table(world)
        made_from: tuple[Any, ...] = (given, closed, table.tobytes())
        if guide and guide.made_from == made_from:
            return guide
        way = MeshWay(
            given.changed(volumes_of(table), closed=[each for each in closed if isinstance(each, Link)])
        )
    else:
        grid = body_grid(world.grid, movement) if given._sight and world.grid else None
        made_from = (given, closed, grid, grid and grid.version)
        if guide and guide.made_from == made_from:
            return guide
        pairs = []
        for each in closed:
            with suppress(InvalidValueError, NotFoundError):  # a function has since given another graph
                pairs.append(_pair(given, each))
        try:
            way = GraphWay(given.changed(grid, closed=pairs), grid)
        except InvalidValueError as error:
            raise InvalidValueError(f"Movement {movement.name!r}: {error}") from None
    guides[movement.name] = Guide(made_from, way, running=guide.running if guide else None)
    return guides[movement.name]


def closable(world: World, movement: Movement, way: object) -> object:
    """A link or an edge as `WayState.closed` holds it."""
    given = _given(world, movement)
    if isinstance(given, WaypointGraph):
        return _pair(given, way)
    if not isinstance(way, Link):
        raise InvalidValueError(f"{movement.name!r} follows a mesh, so give a Link, not {way!r:.60}.")
    if way not in given._links:
        raise NotFoundError(f"The mesh of {movement.name!r} has no {way}.")
    return way


def _given(world: World, movement: Movement) -> NavMesh | WaypointGraph:
    given = movement.follows(world) if callable(movement.follows) else movement.follows
    if not isinstance(given, NavMesh | WaypointGraph):
        raise InvalidValueError(
            f"Movement {movement.name!r}: follows must be a NavMesh, a WaypointGraph, or a function of the "
            f"world that returns one, not {given!r:.60}."
        )
    return given


def _pair(graph: WaypointGraph, way: Any) -> tuple[int, int]:
    nodes = list(way) if isinstance(way, tuple | list | np.ndarray) else []
    if len(nodes) != 2 or not all(isinstance(node, Integral) for node in nodes):
        raise InvalidValueError(f"An edge is given as the numbers of its two nodes, not as {way!r:.60}.")
    for node in nodes:
        if not 0 <= node < len(graph.nodes):
            raise NotFoundError(f"There is no node {node}: the graph has {len(graph.nodes)}, from 0.")
    return graph._checked_pair([int(node) for node in nodes])


@lru_cache(maxsize=4096)
def _volume_mark(volume: Volume, radius: float, cheapest: float, dearest: float) -> Mark:
    dearer, cheaper = volume.cost > cheapest, volume.cost < dearest
    box = _box(volume.outline, _MARGIN * radius if math.isinf(volume.cost) else 0.0)
    return _digest(volume), HARMS * dearer + HELPS * cheaper, HELPS * dearer + HARMS * cheaper, *box


def _link_marks(link: Link, radius: float) -> list[Mark]:
    digest, margin = _digest(link), radius + 1e-3
    ends = [(digest, 0, HARMS, *_box([end], margin)) for end in (link.start, link.end)]
    return [(digest, HELPS, 0, *_box([link.start, link.end], margin)), *ends]


def _box(points: Any, margin: float) -> Mark:
    xs, ys = zip(*points, strict=True)
    return min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin


def _digest(value: object) -> float:
    # Equal values must agree, and -0.0 equals 0.0.
    text = repr(value).replace("-0.0,", "0.0,").replace("-0.0)", "0.0)")
    return float(int.from_bytes(hashlib.sha256(text.encode()).digest()[:6], "little"))
