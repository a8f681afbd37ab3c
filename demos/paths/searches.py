"""Runs each method, and gives their answers one shape. Nothing here is state."""

import functools
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.demos.paths.state import (
    CELL_SEARCHES,
    CHOICES,
    MESH_SEARCHES,
    RADII,
    Floats,
    Ints,
    Method,
    Query,
    middle,
)
from rabble.engine import Grid
from rabble.systems.navigation import (
    GridPath,
    PathStatus,
    PotentialField,
    SmoothPath,
    WaypointGraph,
    find_path,
    flow_field,
    grid_for,
    smooth_path,
)
from rabble.systems.navigation.mesh import NavMesh

# The methods that each setting means something to.
_HEEDED_BY = {
    "heuristic": (Method.ASTAR, Method.HIERARCHICAL),
    "weight": (Method.ASTAR, Method.HIERARCHICAL, Method.WAYPOINTS, Method.FUNNEL),
    "directions": CELL_SEARCHES,
    "smooth": CELL_SEARCHES,
    "radius": tuple(Method),
    "turn_cost": (Method.ASTAR, Method.DIJKSTRA),
}
_TIMED_RUNS, _TIMING_BUDGET = 3, 0.03  # seconds


def _no_points() -> Floats:
    return np.empty((0, 2))


@dataclass(frozen=True, eq=False)
class Answer:
    status: PathStatus
    points: Floats = field(default_factory=_no_points)
    cost: float = math.inf
    explored: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """In the order searched: cells as (x, y), or else the numbers of a graph's nodes or a mesh's cells."""
    shift: float = 0.0  # of those cells, right and down: a body of even width is centred on a corner
    over: NavMesh | WaypointGraph | PotentialField | None = None
    arrows: NDArray[np.int8] | None = None  # a flow field's steps, [y, x]
    traps: Floats = field(default_factory=_no_points)  # the false peaks of a climb


@dataclass(frozen=True)
class Misfit:
    """Why a method cannot run, and what to change so that it can: a setting, or "ground"."""

    reason: str
    blames: str


def _timed_build(build: Callable[[Grid, float], Any], radius: float) -> Callable[[Grid], tuple[Any, float]]:
    def timed(grid: Grid) -> tuple[Any, float]:
        began = time.perf_counter()
        return build(grid, radius), time.perf_counter() - began

    return timed


# For `Grid.derived`, which knows a result by its function.
_MESHES = {radius: _timed_build(NavMesh.from_grid, radius) for radius in RADII}
_GRAPHS = {radius: _timed_build(WaypointGraph.from_corners, radius) for radius in RADII}


def mesh_of(grid: Grid, radius: float) -> NavMesh:
    mesh: NavMesh = grid.derived(_MESHES[radius])[0]
    return mesh


def graph_of(grid: Grid, radius: float) -> WaypointGraph:
    graph: WaypointGraph = grid.derived(_GRAPHS[radius])[0]
    return graph


def heeds(query: Query, setting: str) -> bool:
    if setting == "heuristic" and query.turn_cost and heeds(query, "turn_cost"):
        return False  # the search over cells and directions has an estimate of its own
    return query.method in _HEEDED_BY[setting]


def essentials(query: Query) -> Query:
    """The query with defaults for the settings that its method does not heed."""
    ignored = (setting for setting in _HEEDED_BY if not heeds(query, setting))
    defaults: dict[str, Any] = {setting: CHOICES[setting][0] for setting in ignored}
    return replace(query, **defaults)


def misfit(grid: Grid, query: Query) -> Misfit | None:
    if query.method == Method.JPS and query.directions != 8:
        return Misfit("needs eight directions", "directions")
    if query.method in (Method.JPS, Method.ANY_ANGLE) and not grid.derived(_is_uniform):
        return Misfit("needs ground of one cost", "ground")
    return None


def search(grid: Grid, query: Query) -> Answer:
    """The answer of a method that fits."""
    query = essentials(query)
    return _SEARCHES.get(query.method, _on_cells)(grid, query)[1]()


def measure(grid: Grid, query: Query) -> tuple[float, float | None]:
    """Seconds for the search once its tables are there, and for building its mesh or graph."""
    query = essentials(query)
    run, times = _SEARCHES.get(query.method, _on_cells)(grid, query)[0], [0.0]
    while len(times) <= _TIMED_RUNS and sum(times) < _TIMING_BUDGET:
        began = time.perf_counter()
        run()
        times.append(time.perf_counter() - began)
    builds = (
        _MESHES if query.method in MESH_SEARCHES else _GRAPHS if query.method == Method.WAYPOINTS else None
    )
    return min(times[1:]), grid.derived(builds[query.radius])[1] if builds else None


@functools.cache
def compile_for(method: Method) -> None:
    """Run a method every way on a small map, so that no time measured afterwards is the compiler's."""
    costs = np.ones((12, 20))
    costs[:7, 8:10] = costs[10, 16:] = costs[10:, 16] = np.inf
    for swamp in (1, 3):
        costs[7:, 5:7] = swamp
        grid = Grid(costs)
        for goal in ((16, 3), (18, 11)):
            plain = Query((3, 3), goal, method)
            for query in (plain, replace(plain, smooth=True, radius=RADII[1], turn_cost=1.0)):
                if not misfit(grid, essentials(query)):
                    search(grid, query)
    if method == Method.JPS:  # which builds its table only after many searches, and mends it after an edit
        grid = Grid(np.ones((4, 4)))
        for number in range(40):
            grid.set((0, 3), 1 if number < 39 else np.inf)
            search(grid, Query((0, 0), (3, 2), method))


def ground_cost(grid: Grid, points: Floats) -> float:
    """The length of a line, with each stretch weighed by the ground under it."""
    total = 0.0
    for a, b in pairwise(points):
        lines = [np.arange(math.floor(min(p, q)) + 1, max(p, q)) for p, q in zip(a, b, strict=True)]
        cuts = np.unique(
            np.concatenate([(0, 1), *((at - p) / (q - p) for at, p, q in zip(lines, a, b, strict=True))])
        )
        x, y = (a + np.outer((cuts[:-1] + cuts[1:]) / 2, b - a)).astype(np.int64).T
        total += math.dist(a, b) * float(np.diff(cuts) @ grid.costs[y, x])
    return total


# Each gives the bare search, to be timed, and the same with all that is drawn of it.
Runs = tuple[Callable[[], object], Callable[[], Answer]]


def _on_cells(grid: Grid, query: Query) -> Runs:
    options: dict[str, Any] = {"method": str(query.method), "directions": query.directions}
    options |= {name: getattr(query, name) for name in ("heuristic", "weight") if heeds(query, name)}
    if query.radius > 0.5:
        options["radius"] = query.radius
    if query.turn_cost:
        options["turn_cost"] = query.turn_cost

    def run(explored: bool = False) -> tuple[GridPath, GridPath | SmoothPath]:
        path = find_path(grid, middle(query.start), middle(query.goal), explored=explored, **options)
        return path, smooth_path(grid, path) if query.smooth else path

    def answer() -> Answer:
        path, line = run(explored=True)
        assert path.explored is not None
        return Answer(path.status, line.points, line.cost, path.explored, _shift(path))

    return run, answer


def _shift(path: GridPath) -> float:
    return float(path.points[0, 0] - path.cells[0, 0] - 0.5) if len(path.cells) else 0.0


def _for_a_field(grid: Grid, query: Query) -> tuple[Grid, GridPath]:
    """The grid as the body finds it, and a path whose ends are where it can start and how far it can get."""
    way = find_path(grid, middle(query.start), middle(query.goal), radius=query.radius)
    return grid_for(grid, radius=query.radius), way


def _by_flow(grid: Grid, query: Query) -> Runs:
    clear, way = _for_a_field(grid, query)
    if way.status == PathStatus.NONE:
        return lambda: None, lambda: Answer(PathStatus.NONE)

    def answer() -> Answer:
        flow, cells, shift = flow_field(clear, way.cells[-1]), [tuple(way.cells[0].tolist())], _shift(way)
        while cells[-1] != flow.goal:
            x, y = cells[-1]
            dx, dy = flow.directions[y, x].tolist()
            cells.append((x + dx, y + dy))
        cost, order = float(flow.distances[cells[0][::-1]]), _lowest_first(flow.distances)
        return Answer(way.status, np.add(cells, 0.5 + shift), cost, order, shift, arrows=flow.directions)

    return lambda: flow_field(clear, way.cells[-1]), answer


def _by_potential(grid: Grid, query: Query) -> Runs:
    clear, way = _for_a_field(grid, query)
    if way.status == PathStatus.NONE:
        return lambda: None, lambda: Answer(PathStatus.NONE)
    top = way.cells[-1] + 0.5 if way.status == PathStatus.COMPLETE else middle(query.goal)

    def run() -> tuple[PotentialField, list[list[int]], list[list[int]]]:
        slope, reach = PotentialField(clear), 2.0 * (grid.width + grid.height)
        slope.attract(top, strength=reach, reach=reach)
        cells = [way.cells[0].tolist()]
        traps: list[list[int]] = []
        while True:
            climb = slope.climb([np.add(cells[-1], 0.5)], steps=1)
            target = climb.targets[0].astype(int).tolist()
            if target == cells[-1]:
                return slope, cells, traps
            if climb.stuck[0]:
                traps.append(cells[-1])
                cells += find_path(clear, cells[-1], target).cells[1:].tolist()
            else:
                cells.append(target)

    def answer() -> Answer:
        slope, trail, traps = run()
        cells, shift = np.array(trail), _shift(way)
        cost = float(np.hypot(*np.diff(cells, axis=0).T) @ grid.costs[cells[1:, 1], cells[1:, 0]])
        order = _lowest_first(np.where(clear.walls, np.inf, -slope.values))
        points, peaks = (np.add(np.reshape(each, (-1, 2)), 0.5 + shift) for each in (trail, traps))
        return Answer(way.status, points, cost, order, shift, over=slope, traps=peaks)

    return run, answer


def _on_graph(grid: Grid, query: Query) -> Runs:
    graph = graph_of(grid, query.radius)
    run = functools.partial(graph.find_path, middle(query.start), middle(query.goal), weight=query.weight)

    def answer() -> Answer:
        path = run(explored=True)
        assert path.explored is not None
        # A graph does not see swamp. Its path is priced as the others are, so that they can be compared.
        cost = ground_cost(grid, path.points) if len(path.points) else math.inf
        return Answer(path.status, path.points, cost, path.explored, over=graph)

    return run, answer


def _on_mesh(grid: Grid, query: Query) -> Runs:
    mesh = mesh_of(grid, query.radius)
    method, weight = ("astar", query.weight) if query.method == Method.FUNNEL else ("any-angle", None)
    if grid.walls[query.start[::-1]]:  # or a wide body would be moved out of the wall, to either side
        return lambda: None, lambda: Answer(PathStatus.NONE, over=mesh)
    run = functools.partial(
        mesh.find_path, middle(query.start), middle(query.goal), method=method, weight=weight
    )

    def answer() -> Answer:
        path = run(explored=True)
        assert path.explored is not None
        return Answer(path.status, path.points, path.cost, path.explored, over=mesh)

    return run, answer


_SEARCHES: dict[Method, Callable[[Grid, Query], Runs]] = {
    Method.FLOW: _by_flow,
    Method.POTENTIAL: _by_potential,
    Method.WAYPOINTS: _on_graph,
    Method.FUNNEL: _on_mesh,
    Method.ANY_ANGLE: _on_mesh,
}


def _is_uniform(grid: Grid) -> bool:
    ground = grid.costs[~grid.walls]
    return not len(ground) or bool(ground.min() == ground.max())


def _lowest_first(values: Floats) -> Ints:
    y, x = np.nonzero(np.isfinite(values))
    return np.column_stack((x, y))[values[y, x].argsort(kind="stable")]
