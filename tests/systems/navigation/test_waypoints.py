"""Waypoint graphs, against scipy's searches and a visibility graph made by brute force with shapely."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import shapely
from scipy.sparse import csgraph

from rabble.engine import Grid, InvalidValueError, NotFoundError, load_map
from rabble.systems.navigation import WaypointGraph
from rabble.systems.navigation.waypoint_search import GraphSearch

METHODS = ["astar", "dijkstra", "breadth-first", "depth-first"]
EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "one_way_streets.py"


def drawn(*rows):
    return Grid([[np.inf if letter == "#" else 1 for letter in row] for row in rows])


def random_grid(rng, density):
    return Grid(np.where(rng.random(rng.integers(8, 17, 2)) < density, np.inf, 1))


def length(line):
    return np.linalg.norm(np.diff(line, axis=0), axis=1).sum()


def grown_walls(grid, reach):
    x, y = np.argwhere(np.pad(grid.walls, 1, constant_values=True).T).T - 1
    grown = shapely.union_all(shapely.box(x - reach, y - reach, x + 1 + reach, y + 1 + reach))
    shapely.prepare(grown)
    return grown


def free_points(rng, grid, walls, count):
    points = rng.uniform(0, (grid.width, grid.height), (300, 2))
    points[::3] = points[::3].astype(int) + 0.5
    points = np.unique(points, axis=0)
    return rng.permutation(points[~shapely.intersects_xy(walls, *points.T)])[:count]


def sight_table(walls, points):
    """The distance between each two points, or inf where a wall lies between."""
    one, other = np.triu_indices(len(points), 1)
    clear = ~shapely.intersects(walls, shapely.linestrings(np.stack([points[one], points[other]], axis=1)))
    one, other = one[clear], other[clear]
    table = np.full((len(points), len(points)), np.inf)
    table[one, other] = table[other, one] = np.linalg.norm(points[one] - points[other], axis=1)
    return table


def distances(table, **options):
    return csgraph.dijkstra(csgraph.csgraph_from_dense(table, null_value=np.inf), **options)


def random_graph(seed):
    rng = np.random.default_rng(seed)
    nodes, edges = rng.uniform(-50, 50, (30, 2)), rng.integers(0, 30, (55, 2))
    costs = np.linalg.norm(nodes[edges[:, 0]] - nodes[edges[:, 1]], axis=1)
    costs *= rng.uniform(0.2 if seed % 2 else 1, 3, 55)
    costs[0], costs[1] = np.inf, 0 if seed == 3 else costs[1]
    one_way = rng.random(55) < 0.5
    table = np.full((30, 30), np.inf)
    np.minimum.at(table, tuple(edges.T), costs)
    np.minimum.at(table, tuple(edges[~one_way, ::-1].T), costs[~one_way])
    return WaypointGraph(nodes, edges, costs=costs, one_way=one_way), table


@pytest.mark.parametrize("seed", range(4))
def test_each_method_keeps_its_promise_on_one_way_and_priced_edges(seed):
    graph, table = random_graph(seed)
    best, hops = distances(table), distances(table, unweighted=True)
    assert np.isinf(best).any()
    for start, goal in np.random.default_rng(seed).integers(0, 30, (100, 2)):
        paths = {method: graph.find_path(start, goal, method=method) for method in METHODS}
        paths["greedy"] = graph.find_path(start, goal, weight=1.5)
        reachable = np.flatnonzero(np.isfinite(best[start]))
        end = reachable[np.linalg.norm(graph.nodes[reachable] - graph.nodes[goal], axis=1).argmin()]
        for path in paths.values():
            assert path.status == ("complete" if end == goal else "partial")
            assert (path.nodes[0], path.nodes[-1]) == (start, end)
            assert np.array_equal(path.points, graph.nodes[path.nodes])
            assert table[path.nodes[:-1], path.nodes[1:]].sum() <= path.cost + 1e-9 < np.inf
        assert paths["astar"].cost == pytest.approx(best[start, end])
        assert paths["dijkstra"].cost == pytest.approx(best[start, end])
        assert paths["greedy"].cost <= 1.5 * best[start, end] + 1e-9
        assert len(paths["breadth-first"].nodes) - 1 == hops[start, end]


def test_the_methods_explore_in_their_own_orders():
    nodes = [(0, 0), (-1, 1), (1, 1), (-2, 2), (2, 2), (9, 9)]
    graph = WaypointGraph(nodes, [(0, 1), (0, 2), (1, 3), (2, 4)], costs=[9, 2, 2, 2])
    explored = {
        method: graph.find_path(0, 5, method=method, explored=True).explored.tolist() for method in METHODS
    }
    assert explored["breadth-first"] == [0, 1, 2, 3, 4]
    assert explored["depth-first"] == explored["dijkstra"] == [0, 2, 4, 1, 3]

    graph = WaypointGraph.from_corners(
        Grid(np.where(np.random.default_rng(0).random((60, 60)) < 0.1, np.inf, 1)), 0.3
    )
    options = [{"weight": 2}, {}, {"method": "dijkstra"}]
    greedy, exact, blind = (
        len(graph.find_path(9, len(graph.nodes) - 9, **each, explored=True).explored) for each in options
    )
    assert greedy < exact < blind


@pytest.mark.parametrize("method", METHODS)
def test_a_search_in_slices_is_the_same_search(method):
    graph, _ = random_graph(0)
    goal = int(graph.find_path(0, 1, method=method, explored=True).explored[-1])
    whole = graph.find_path(0, goal, method=method, explored=True)
    ends = [(np.array([node]), np.zeros(1)) for node in (0, goal)]
    search = GraphSearch(graph._arcs, *ends, graph.nodes[goal], method, graph._arcs.lowest_rate)
    slices = 0
    while not search.advance(1):
        slices += 1
        assert len(search.explored) == slices
    assert slices > 2 and np.array_equal(search.explored, whole.explored)
    assert np.array_equal(search.trail()[0], whole.nodes)


@pytest.mark.parametrize(
    "radius, density", [(0.05, 0.35), (0.3, 0.25), (0.5, 0.25), (0.8, 0.06), (1.0, 0.05)]
)
def test_paths_round_corners_are_the_shortest(radius, density):
    rng = np.random.default_rng(int(radius * 100))
    bent = 0
    for _ in range(6):
        grid = random_grid(rng, density)
        walls = grown_walls(grid, radius - 1e-6)
        graph = WaypointGraph.from_corners(grid, radius)
        points = free_points(rng, grid, walls, 7)
        ends = np.vstack([points, graph.nodes[:2]])
        vertices = np.unique(shapely.get_coordinates(grown_walls(grid, radius - 5e-7)), axis=0)
        best = distances(sight_table(walls, np.vstack([points, graph.nodes, vertices])))
        for one, other in zip(*np.triu_indices(len(ends), 1), strict=True):
            path = graph.find_path(ends[one], ends[other])
            assert path.cost == pytest.approx(length(path.points))
            assert len(path.points) == 1 or not walls.intersects(shapely.LineString(path.points))
            if np.isfinite(best[one, other]):
                assert path.status == "complete" and path.cost == pytest.approx(best[one, other], abs=1e-4)
                assert np.array_equal(path.points[[0, -1]], ends[[one, other]])
                bent += len(path.points) > 2
            else:
                stops = graph.nodes[np.isfinite(best[one, len(points) :][: len(graph.nodes)])]
                gaps = np.linalg.norm(np.array([path.points[-1], ends[one], *stops]) - ends[other], axis=1)
                assert path.status == "partial" and gaps[0] == gaps[1:].min()
    assert bent > 30


@pytest.mark.parametrize("seed", range(10))
def test_nodes_with_no_edges_given_are_joined_by_sight(seed):
    rng = np.random.default_rng(seed)
    grid, radius = random_grid(rng, 0.15), rng.choice([0.01, 0.25, 0.5])
    walls = grown_walls(grid, radius - 1e-6)
    points = free_points(rng, grid, walls, 50)
    nodes, table = points[2:], sight_table(walls, points)
    graph = WaypointGraph(nodes, grid=grid, radius=radius, join="all")
    expected = np.argwhere(np.triu(np.isfinite(table[2:, 2:]))).tolist()
    assert sorted(np.sort(graph.edges).tolist()) == expected != []
    path = graph.find_path(points[0], points[1])
    assert (path.cost if path.status == "complete" else np.inf) == pytest.approx(distances(table)[0, 1])


@pytest.mark.parametrize("name", ["arena", "den520d", "16room_000", "Aftershock"])
def test_real_maps_give_paths_no_longer_than_the_published_ones(shared_data, name):
    file = shared_data / "maps" / f"{name}.map"
    graph = WaypointGraph.from_corners(load_map(file).grid)
    for row in Path(f"{file}.scen").read_text().splitlines()[1::23]:
        *ends, published = map(float, row.split()[4:])
        path = graph.find_path(*np.reshape(ends, (2, 2)) + 0.5)
        assert path.status == "complete" and 0.9 * published <= path.cost <= published + 0.01


def test_a_point_joins_the_nearest_node_in_sight_or_else_all():
    grid = drawn("..#....", "..#....", ".......")
    nodes, edges = [(3.5, 0.5), (0.5, 2.5), (6.5, 2.5)], [(1, 2), (2, 0)]
    roads = WaypointGraph(nodes, edges, grid=grid)
    path = roads.find_path((1.5, 0.5), (4.5, 0.5))
    assert path.nodes.tolist() == [1, 2, 0] and path.cost == pytest.approx(length(path.points))
    assert roads.find_path((4.5, 0.5), (5.5, 2.5)).nodes.tolist() == [0, 2]
    direct = WaypointGraph(nodes, edges, grid=grid, join="all").find_path((4.5, 0.5), (5.5, 2.5))
    assert direct.points.tolist() == [[4.5, 0.5], [5.5, 2.5]] and len(direct.nodes) == 0


def test_a_cheap_edge_beats_the_straight_line_only_if_it_is_worth_the_walk():
    graph = WaypointGraph([(0, 3), (100, 3)], [(0, 1)], costs=1, join="all")
    assert graph.find_path((0, 0), (100, 0)).cost == 7
    assert graph.find_path((0, 0), (2, 0)).cost == 2


def test_a_blocked_edge_follows_a_local_path_or_is_closed():
    grid = drawn(".#.#.", ".#.#.", "...#.")
    graph = WaypointGraph([(0.5, 0.5), (2.5, 0.5), (4.5, 0.5)], [(0, 1), (1, 2)], grid=grid)
    way = [[0.5, 0.5], [0.5, 2.5], [2.5, 2.5], [2.5, 0.5]]
    assert graph.costs.tolist() == [6, np.inf]
    assert graph.local_path(0).tolist() == way and len(graph.local_path(1)) == 0
    assert graph.find_path(1, 0).points.tolist() == way[::-1]
    path = graph.find_path(0, 2)
    assert (path.status, path.cost, path.points.tolist()) == ("partial", 6, way)
    assert WaypointGraph(graph.nodes, graph.edges, costs=1, grid=grid).costs.tolist() == [1, np.inf]


def test_ends_in_walls_and_beside_them():
    grid = drawn(".....", ".###.", ".....", "#####", ".....")
    graph = WaypointGraph.from_corners(grid, np.float32(0.4))
    none = graph.find_path((2.5, 1.5), (0.5, 0.5))
    assert (none.status, none.cost, none.points.shape) == ("none", np.inf, (0, 2))
    for goal in ((3.9, 3.5), (4.5, 4.5)):
        path = graph.find_path((0.5, 0.5), goal)
        assert path.status == "partial" and path.points[-1] == pytest.approx((4.4, 2.4))
    assert graph.find_path((0.5, 4.5), (0.5, 0.5)).points.tolist() == [[0.5, 4.5]]
    pressed = graph.find_path((2, 0.9), (2, 2))
    assert pressed.status == "complete" and pressed.cost == pytest.approx(length(pressed.points))
    assert pressed.points[:2] == pytest.approx(np.array([(2, 0.9), (2, 0.6)]))
    assert graph.find_path((2, 0.9), (2, 0.9)).cost == 0


def test_a_graph_keeps_the_walls_that_it_was_made_with():
    grid = drawn("...", "...")
    graph = grid.derived(WaypointGraph.from_corners)
    grid.set((1, 0), np.inf)
    assert len(graph.nodes) == 0 and graph.find_path((0.5, 0.5), (2.5, 0.5)).cost == 2
    assert grid.derived(WaypointGraph.from_corners).find_path((0.5, 0.5), (2.5, 0.5)).cost == 4


TWO, ROOM = [(0.5, 0.5), (2.5, 0.5)], drawn("...", ".#.")


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: WaypointGraph([(0, 0), (np.nan, 1)]), r"nodes\[1\]"),
        (lambda: WaypointGraph(TWO, [(0, 1), (1, 2)]), r"edges\[1\] names node 2"),
        (lambda: WaypointGraph(TWO, [(0, 0.5)]), "pairs of node numbers"),
        (lambda: WaypointGraph(TWO, [(0, 1), (1,)]), "pairs of node numbers"),
        (lambda: WaypointGraph(TWO, [(0, 1)], costs=-1), r"costs\[0\] is -1"),
        (lambda: WaypointGraph(TWO, [(0, 1)], costs=np.nan), r"costs\[0\] is nan"),
        (lambda: WaypointGraph(TWO, [(0, 1)], one_way=[True, True]), "each of the 1 edges"),
        (lambda: WaypointGraph(TWO, one_way=True), "give the edges"),
        (lambda: WaypointGraph(TWO, join="nearst"), "Did you mean 'nearest'"),
        (lambda: WaypointGraph([(0.5, 0.5), (1.5, 1.5)], grid=ROOM), r"Node 1 \(1.5, 1.5\) is in a wall"),
        (lambda: WaypointGraph([(7, 0)], grid=ROOM), r"Node 0 \(7, 0\) is outside the 3 x 2"),
        (lambda: WaypointGraph.from_corners(ROOM, 0), "radius must be"),
        (lambda: WaypointGraph.from_corners(None), "must be a Grid"),
        (lambda: WaypointGraph(TWO).find_path(0, 2), "no node 2"),
        (lambda: WaypointGraph(TWO).find_path(-1, 0), "no node -1"),
        (lambda: WaypointGraph(TWO).find_path(0, "inn"), "The goal must be"),
        (lambda: WaypointGraph(TWO).find_path((np.inf, 0), 1), "The start is"),
        (lambda: WaypointGraph(TWO, grid=ROOM).find_path((3, 0), 1), r"start \(3, 0\) is outside"),
        (lambda: WaypointGraph(TWO).find_path(0, 1, method="a-star"), "Did you mean 'astar'"),
        (lambda: WaypointGraph(TWO).find_path(0, 1, weight=-1), "at least 0"),
        (lambda: WaypointGraph(TWO).find_path(0, 1, method="dijkstra", weight=2), "takes no weight"),
        (lambda: WaypointGraph(TWO).local_path(1), "no edge 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((InvalidValueError, NotFoundError), match=message):
        call()


def test_a_game_that_uses_neither_imports_neither():
    code = "import sys, rabble.systems.navigation; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "navigation.plugin" in loaded
    assert "navigation.waypoint" not in loaded and "navigation.potentials" not in loaded


def edit(grid, rng):
    corner = rng.integers(0, (grid.width - 2, grid.height - 2), (rng.integers(1, 3), 1, 2))
    cells = (corner + rng.integers(0, 3, (1, 3, 2))).reshape(-1, 2)
    grid.set(cells, rng.choice([1, np.inf], len(cells)))


@pytest.mark.parametrize("radius", [0.05, 0.3, 0.5, 0.8, 1.0])
def test_a_graph_of_corners_follows_edits_as_if_made_anew(radius):
    rng = np.random.default_rng(int(100 * radius))
    grid = Grid(np.where(rng.random((24, 40)) < 0.06, np.inf, 1))
    first = WaypointGraph.from_corners(grid, radius)
    assert first.changed(grid) is first
    for _ in range(15):
        edit(grid, rng)
        graph, anew = first.changed(grid), WaypointGraph.from_corners(grid, radius)
        for part in ("nodes", "edges", "costs"):
            assert np.array_equal(getattr(graph, part), getattr(anew, part))
    assert first.changed(grid) is graph and np.array_equal(first.changed().edges, first.edges)


@pytest.mark.parametrize("given", [True, False])
def test_placed_nodes_follow_edits_and_one_in_a_wall_is_cut_off(given):
    rng = np.random.default_rng(2)
    grid, nodes = Grid(np.ones((12, 14))), rng.permutation(np.argwhere(np.ones((14, 12))))[:14] + 0.5
    edges = np.column_stack([np.arange(13), np.arange(1, 14)])
    first, buried = WaypointGraph(nodes, edges if given else None, grid=grid, radius=0.4), 0
    for _ in range(25):
        edit(grid, rng)
        graph, free = first.changed(grid), ~grid.walls[tuple(nodes.astype(int).T[::-1])]
        usable = free[graph.edges].all(axis=1)
        pairs = (np.cumsum(free) - 1)[graph.edges[usable]]
        anew = WaypointGraph(nodes[free], pairs if given else None, grid=grid, radius=0.4)
        assert np.array_equal(pairs, anew.edges) and np.array_equal(graph.costs[usable], anew.costs)
        assert np.isinf(graph.costs[~usable]).all()
        buried += not free.all()
    assert buried > 5


def test_edges_are_closed_by_their_nodes():
    graph = WaypointGraph([(0, 0), (4, 0), (4, 3)], [(0, 1), (1, 2), (2, 0)])
    assert graph.changed(closed=[(0, 2)]).find_path(0, 2).cost == 7
    assert graph.changed(closed=[(0, 2)]).changed(closed=[(1, 2)]).find_path(0, 2).status == "partial"
    assert graph.changed().find_path(0, 2).cost == 5
    for call, message in [
        (lambda: WaypointGraph(TWO, []).changed(closed=[(0, 1)]), "No edge joins the nodes 0 and 1"),
        (lambda: graph.changed(closed=(0, 1)), "pairs of node numbers"),
        (lambda: graph.changed(ROOM), "made with no grid"),
        (lambda: WaypointGraph(TWO, grid=ROOM).changed(drawn("....")), "3 x 2, and this is 4 x 1"),
        (lambda: WaypointGraph.from_corners(ROOM).changed(closed=[(0, 1)]), "with a wall"),
    ]:
        with pytest.raises((InvalidValueError, NotFoundError), match=message):
            call()
