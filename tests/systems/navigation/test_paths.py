import itertools
import math
import subprocess
import sys

import numpy as np
import pytest
import shapely
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra

from rabble.engine import Grid, InvalidValueError, load_map
from rabble.systems.navigation import (
    PathStatus,
    SearchMethod,
    connected_regions,
    find_path,
    flow_directions,
    flow_field,
    frontier,
    jumps,
    smooth_path,
)
from rabble.systems.navigation.methods import Methods

OPTIMAL = [{}, {"method": "dijkstra"}, {"weight": 0.5}] + [
    {"heuristic": name} for name in ("octile", "euclidean", "chebyshev")
]


def random_grid(seed):
    """In turn: even ground, patches, every cell its own cost, and costs too far apart for buckets."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 40, 2)
    patches = np.kron(rng.choice([0.5, 1, 3], (7, 7)), np.ones((6, 6)))[: shape[0], : shape[1]]
    costs = [np.ones(shape), patches, rng.uniform(0.2, 9, shape), 10 ** rng.uniform(-4, 4, shape)][seed % 4]
    costs[rng.random(shape) < rng.choice([0.02, 0.15, 0.35])] = np.inf
    costs[0, 0] = 1
    return Grid(costs), rng


def graph_of(grid, directions=8):
    free, size = np.pad(~grid.walls, 1), grid.costs.size
    graph = sparse.lil_array((size, size))
    for y, x in np.argwhere(~grid.walls):
        for dx in (-1, 0, 1):
            for dy in (-1, 0, 1):
                if dx and dy and directions == 4:
                    continue
                if (dx or dy) and free[y + 1 + dy, x + 1 + dx] & free[y + 1, x + 1 + dx] & free[
                    y + 1 + dy, x + 1
                ]:
                    cost = math.hypot(dx, dy) * grid.costs[y + dy, x + dx]
                    graph[y * grid.width + x, (y + dy) * grid.width + x + dx] = cost
    return graph.tocsr()


def test_three_cells_in_a_row_cost_two():
    path = find_path(Grid(np.ones((1, 3))), (0, 0), (2, 0))
    assert (path.cells.tolist(), path.cost, path.status) == ([[0, 0], [1, 0], [2, 0]], 2, "complete")


def test_open_ground_gives_a_straight_line():
    path = find_path(Grid(np.ones((10, 10))), (0, 0), (7, 0))
    assert (path.cells.tolist(), path.cost) == ([[x, 0] for x in range(8)], 7)


def test_a_goal_in_a_wall_gives_a_partial_path_and_a_start_in_one_gives_none():
    grid = Grid([[1, 1, np.inf]])
    path = find_path(grid, (0, 0), (2, 0))
    assert (path.cells.tolist(), path.cost, path.status) == ([[0, 0], [1, 0]], 1, PathStatus.PARTIAL)
    path = find_path(grid, (2, 0), (0, 0))
    assert (path.cells.shape, path.cost, path.status) == ((0, 2), math.inf, PathStatus.NONE)


def test_a_query_gives_the_same_path_after_another():
    grid = Grid(np.ones((20, 20)))
    first = find_path(grid, (1, 2), (17, 9))
    cells = first.cells.tolist()
    find_path(grid, (19, 0), (0, 19))
    assert find_path(grid, (1.9, 2.5), (17, 9)).cells.tolist() == first.cells.tolist() == cells


@pytest.mark.parametrize("point", [(3, 0), (0, -0.1), (np.nan, 0), (np.inf, 0), (1,), "ab", None])
def test_an_end_that_is_no_cell_is_refused(point):
    grid = Grid(np.ones((2, 3)))
    with pytest.raises(InvalidValueError, match="The start"):
        find_path(grid, point, (0, 0))
    for call in (lambda *given: find_path(grid, (0, 0), given[1]), flow_field, flow_directions):
        with pytest.raises(InvalidValueError, match="The goal"):
            call(grid, point)


@pytest.mark.parametrize("seed", range(24))
def test_paths_agree_with_scipy_before_and_after_edits(seed):
    grid, rng = random_grid(seed)
    size = (grid.width, grid.height)
    for _ in range(2):
        graph = graph_of(grid)
        start = rng.choice(np.argwhere(~grid.walls.T))
        best = dijkstra(graph, indices=start[1] * grid.width + start[0]).reshape(grid.costs.shape)
        reachable = np.argwhere(np.isfinite(best).T)
        for goal in rng.integers(0, size, (15, 2)):
            path = find_path(grid, start, goal)
            end, nodes = path.cells[-1], path.cells @ (1, grid.width)
            assert path.status == ("complete" if np.isfinite(best[goal[1], goal[0]]) else "partial")
            assert (path.cells[0] == start).all()
            assert ((end - goal) ** 2).sum() == ((reachable - goal) ** 2).sum(axis=1).min()
            assert path.cost == pytest.approx(best[end[1], end[0]])
            steps = [graph[step] for step in itertools.pairwise(nodes)]
            assert all(steps)
            assert sum(steps) == pytest.approx(path.cost)
        grid.set(rng.integers(0, size, (20, 2)), rng.choice([0.3, 2, np.inf], 20))
        grid.set((0, 0), 1)


@pytest.mark.parametrize("seed", range(40))
def test_fields_agree_with_scipy(seed):
    grid, rng = random_grid(seed)
    graph = graph_of(grid)
    goal = rng.choice(np.argwhere(~grid.walls.T))
    best = dijkstra(graph.T, indices=goal[1] * grid.width + goal[0])
    field = flow_field(grid, goal)
    assert field.goal == tuple(goal)
    np.testing.assert_allclose(field.distances.ravel(), best)

    on_the_way = np.isfinite(best) & (best > 0)
    steps = field.directions.reshape(-1, 2).astype(int)
    assert np.array_equal(steps.any(axis=1), on_the_way)
    for cell in on_the_way.nonzero()[0][::7]:
        following = cell + steps[cell] @ (1, grid.width)
        assert 0 < graph[cell, following] == pytest.approx(best[cell] - best[following], abs=1e-9)
    np.testing.assert_allclose(
        np.linalg.norm(flow_directions(grid, goal), axis=2).ravel(), on_the_way, atol=1e-6
    )


def test_a_crowds_field_points_at_the_goal_from_any_angle():
    directions = flow_directions(Grid(np.ones((81, 81))), (40, 40))
    to_goal = 40 - np.mgrid[:81, :81][::-1].transpose(1, 2, 0)
    far = np.linalg.norm(to_goal, axis=2) > 0
    cosines = (directions * to_goal).sum(axis=2)[far] / np.linalg.norm(to_goal, axis=2)[far]
    assert cosines.min() > math.cos(math.radians(8))  # eight directions would be up to 22.5 degrees out


def test_a_field_to_a_wall():
    grid = Grid([[1, np.inf, 1, 1, np.inf]])
    with pytest.raises(InvalidValueError, match=r"\(4, 0\) is in a wall"):
        flow_field(grid, (4, 0))
    assert flow_directions(grid, (4, 0))[0, :, 0].tolist() == [0, 0, 1, 0, 0]
    assert not flow_directions(Grid([[np.inf, np.inf]]), (1, 0)).any()


def test_directions_are_kept_until_an_edit():
    grid = Grid(np.ones((1, 3)))
    assert flow_directions(grid, (2, 0)) is flow_directions(grid, (2.5, 0.5))
    grid.set((1, 0), np.inf)
    assert not flow_directions(grid, (2, 0)).any()


@pytest.mark.parametrize("seed", range(12))
def test_regions_agree_with_scipy_and_come_largest_first(seed):
    grid, _ = random_grid(seed)
    regions = connected_regions(grid)
    labels, count = ndimage.label(~grid.walls)
    assert np.array_equal(regions == 0, grid.walls)
    assert regions.max() == count == len(set(zip(regions[~grid.walls], labels[~grid.walls], strict=True)))
    assert (np.diff(np.bincount(regions.ravel())[1:]) <= 0).all()


def test_a_sample_of_the_published_lengths(shared_data):
    paths = sorted((shared_data / "maps").glob("*.map"))
    assert paths
    smoothed = []
    for path in paths:
        grid = load_map(path).grid
        skip = path.with_suffix(".map.skip")
        skipped = skip.read_text().splitlines() if skip.exists() else []
        rows = path.with_suffix(".map.scen").read_text().splitlines()[1:]
        for number in range(0, len(rows), len(rows) // 15):
            if str(number) not in skipped:
                *ends, length = map(float, rows[number].split()[-5:])
                found = find_path(grid, ends[:2], ends[2:])
                assert (found.status, found.cost) == ("complete", pytest.approx(length, abs=0.011)), path.name
                if number % 5 == 0:
                    for options in OPTIMAL[1:]:
                        assert find_path(grid, ends[:2], ends[2:], **options).cost == pytest.approx(
                            found.cost
                        )
                if length > 0:
                    rough = find_path(grid, ends[:2], ends[2:], method="hierarchical")
                    smoothed.append(smooth_path(grid, rough).cost / length)
    assert 0.92 < np.mean(smoothed) < 1.03


def checked_cost(grid, graph, path, start, goal):
    """The path's cost, once its ends, its steps and their sum are seen to be right."""
    assert (path.status, path.cells[0].tolist(), path.cells[-1].tolist()) == ("complete", [*start], [*goal])
    nodes = path.cells @ (1, grid.width)
    steps = graph[nodes[:-1], nodes[1:]] if len(nodes) > 1 else np.empty(0)
    assert steps.all() and steps.sum() == pytest.approx(path.cost)
    return path.cost


@pytest.mark.parametrize("directions", [4, 8])
@pytest.mark.parametrize("seed", range(16))
def test_every_method_keeps_its_promise_before_and_after_edits(seed, directions):
    grid, rng = random_grid(seed)
    for _ in range(2):
        graph = graph_of(grid, directions)
        start = rng.choice(np.argwhere(~grid.walls.T))
        best, fewest = (dijkstra(graph, indices=start @ (1, grid.width), unweighted=each) for each in (0, 1))
        for node in rng.choice(np.flatnonzero(np.isfinite(best)), 5):
            goal = (node % grid.width, node // grid.width)
            for options in [*OPTIMAL, {"weight": 2}, {"heuristic": "manhattan"}] + [
                {"method": name} for name in ("breadth-first", "depth-first", "hierarchical")
            ]:
                path = find_path(grid, start, goal, directions=directions, **options)
                cost = checked_cost(grid, graph, path, start, goal)
                if options in OPTIMAL or (directions == 4 and "heuristic" in options):
                    assert cost == pytest.approx(best[node]), options
                elif "method" not in options:
                    assert cost <= options.get("weight", math.sqrt(2)) * best[node] * (1 + 1e-9)
                elif options["method"] == "breadth-first":
                    assert len(path.cells) - 1 == fewest[node]
        grid.set(rng.integers(0, (grid.width, grid.height), (20, 2)), rng.choice([1, np.inf], 20))
        grid.set((0, 0), 1)


@pytest.mark.parametrize("seed", range(30))
def test_jumps_are_optimal_and_the_same_with_or_without_their_table(seed):
    rng = np.random.default_rng(seed)
    grid = Grid(np.where(rng.random(rng.integers(1, 36, 2)) < seed / 75, np.inf, 2.5))
    grid.set((0, 0), 2.5)
    graph, tabled = graph_of(grid), Methods(grid)
    tabled.build_jumps()
    for start in rng.choice(np.argwhere(~grid.walls.T), 3):
        first = int(start @ (1, grid.width))
        best = dijkstra(graph, indices=first)
        for node in rng.choice(np.flatnonzero(np.isfinite(best)), 10).tolist():
            goal = (node % grid.width, node // grid.width)
            fresh = find_path(grid.copy(), start, goal, method="jps", explored=True)
            assert checked_cost(grid, graph, fresh, start, goal) == pytest.approx(best[node])
            used = find_path(grid, start, goal, explored=True)  # gets its table in the middle of a search
            for cells, cost, explored in (
                (*tabled.jump(first, node), tabled.explored()),
                (used.cells, used.cost, used.explored),
            ):
                assert cost == fresh.cost and np.array_equal(cells, fresh.cells)
                assert np.array_equal(explored, fresh.explored)


def walled():
    costs = np.ones((100, 100))
    costs[:80, 50] = np.inf
    return Grid(costs)


def test_the_jump_table_is_built_once_it_pays_and_outlives_small_edits(monkeypatch):
    built, fill = [], jumps.fill_jumps
    monkeypatch.setattr(jumps, "fill_jumps", lambda *given: built.append(fill(*given)))
    grid = walled()
    find_path(grid, (5, 5), (95, 5))
    assert not built
    for y in range(60):
        find_path(grid, (5, 5), (95, 5))
        if built:
            grid.set((70, y), np.inf)
    assert len(built) == 1 and grid.version > 30


def test_a_grid_too_long_for_the_jump_table_gets_a_star():
    grid = Grid(np.ones((1, 40_000)))
    assert {find_path(grid, (0, 0), (39_999, 0)).cost for _ in range(10)} == {39_999}


def test_explored_cells_show_how_each_method_works():
    grid, counts = walled(), {}
    assert find_path(grid, (5, 5), (95, 5)).explored is None
    for method in SearchMethod:
        explored = find_path(grid, (5, 5), (95, 5), method=method, explored=True).explored
        assert explored[0].tolist() == [5, 5] and [95, 5] in explored[-8:].tolist()
        assert len(np.unique(explored, axis=0)) == len(explored) and not grid.walls.T[*explored.T].any()
        counts[method] = len(explored)
    assert counts["jps"] < 10 < counts["astar"] < counts["dijkstra"]
    assert len(find_path(grid, (5, 5), (95, 5), weight=3, explored=True).explored) < counts["astar"]

    spread = find_path(grid, (20, 20), (30, 20), method="breadth-first", explored=True).explored
    assert (np.diff(np.abs(spread - 20).max(axis=1)) >= 0).all()
    row = Grid(np.ones((1, 5)))
    assert find_path(row, (2, 0), (0, 0), method="depth-first", explored=True).explored[:, 0].tolist() == [
        2,
        3,
        4,
        1,
        0,
    ]


def test_a_weaker_heuristic_explores_more():
    grid = Grid(np.ones((60, 60)))
    counts = [
        len(find_path(grid, (5, 5), (50, 30), heuristic=name, explored=True).explored)
        for name in ("octile", "euclidean", "chebyshev")
    ]
    assert 46 == counts[0] < counts[1] < counts[2]


def test_the_hierarchy_keeps_the_search_out_of_dead_ends():
    costs = np.ones((256, 256))
    costs[:240, 200] = np.inf
    flat, coarse = (
        find_path(Grid(costs), (5, 5), (250, 5), method=name, explored=True)
        for name in ("astar", "hierarchical")
    )
    assert len(coarse.explored) < len(flat.explored) / 2 and coarse.cost < 1.03 * flat.cost


@pytest.mark.parametrize("method", SearchMethod)
def test_every_method_meets_walls_and_ends_that_coincide(method):
    grid = walled()
    grid.set([(50, y) for y in range(80, 100)], np.inf)
    path = find_path(grid, (48, 5), (95, 5), method=method, explored=True)
    assert (path.status, path.cells.tolist()) == ("partial", [[48, 5], [49, 5]])
    assert len(path.explored) < 10  # no flood
    path = find_path(grid, (50, 5), (95, 5), method=method, explored=True)
    assert (path.status, path.explored.shape, smooth_path(grid, path).points.shape) == (
        "none",
        (0, 2),
        (0, 2),
    )
    path = find_path(grid, (3, 4), (3, 4), method=method)
    assert (path.cells.tolist(), path.cost, smooth_path(grid, path).points.tolist()) == (
        [[3, 4]],
        0,
        [[3.5, 4.5]],
    )


@pytest.mark.parametrize("name", ["best_first", "jump_points", "blind"])
def test_a_search_can_be_paused_after_every_step(monkeypatch, name):
    method = {"best_first": "astar", "jump_points": "jps", "blind": "breadth-first"}[name]
    whole = find_path(walled(), (45, 70), (55, 70), method=method, explored=True)
    search, calls = getattr(frontier, name), []

    def in_slices(*given):
        result = (0, 0, 0)
        while not result[2]:
            calls.append(result := search(*given[:-3], result[0], result[1], result[1] + 1))
        return result

    monkeypatch.setattr(frontier, name, in_slices)
    sliced = find_path(walled(), (45, 70), (55, 70), method=method, explored=True)
    assert len(calls) > 2 and sliced.cost == whole.cost
    assert np.array_equal(sliced.cells, whole.cells) and np.array_equal(sliced.explored, whole.explored)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "dijkstar"}, "no method 'dijkstar'. Did you mean 'dijkstra'"),
        ({"method": []}, "no method"),
        ({"heuristic": "taxi"}, "no heuristic 'taxi'. Known: chebyshev"),
        ({"directions": 6}, "4 or 8, not 6"),
        ({"directions": np.array([4, 8])}, "4 or 8"),
        *(({"weight": bad}, "weight must be") for bad in (-1, math.nan, math.inf, "2")),
        ({"method": "dijkstra", "weight": 2}, "'dijkstra' takes no heuristic or weight"),
        ({"method": "jps"}, "costs from 1 to 3"),
        ({"method": "jps", "directions": 4}, "4 directions"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InvalidValueError, match=message):
        find_path(Grid([[1, 3]]), (0, 0), (1, 0), **options)


@pytest.mark.parametrize("seed", range(16))
def test_smoothed_paths_touch_no_wall_and_cost_what_shapely_measures(seed):
    grid, rng = random_grid(seed)
    y, x = np.indices(grid.costs.shape).reshape(2, -1)
    squares, walls = shapely.box(x, y, x + 1, y + 1), grid.walls.ravel()

    def cost_of(points):
        line = shapely.LineString(points)
        assert not shapely.intersects(line, squares[walls]).any()
        under = shapely.intersects(line, squares)
        return shapely.length(shapely.intersection(line, squares[under])) @ grid.costs.ravel()[under]

    for start, goal in rng.choice(np.argwhere(~grid.walls.T), (4, 2)):
        path = find_path(grid, start, goal, method="hierarchical")
        smooth = smooth_path(grid, path)
        assert smooth.status == path.status
        assert np.array_equal(smooth.points[[0, -1]], path.cells[[0, -1]] + 0.5)
        if len(path.cells) > 1:
            assert smooth.cost == pytest.approx(sum(map(cost_of, itertools.pairwise(smooth.points))))
            assert smooth.cost <= cost_of(path.cells + 0.5) * (1 + 1e-9)


def test_smoothing_makes_one_line_of_open_ground_and_refuses_a_stale_path():
    grid = Grid(np.ones((20, 20)))
    path = find_path(grid, (0, 0), (12, 5))
    smooth = smooth_path(grid, path)
    assert (smooth.points.tolist(), smooth.cost) == ([[0.5, 0.5], [12.5, 5.5]], pytest.approx(13))
    grid.set((12, 5), np.inf)
    with pytest.raises(InvalidValueError, match=r"wall blocks the path at \(12, 5\)"):
        smooth_path(grid, path)
    with pytest.raises(InvalidValueError, match="outside the 3 x 3 grid"):
        smooth_path(Grid(np.ones((3, 3))), path)
    with pytest.raises(InvalidValueError, match="what find_path returns"):
        smooth_path(grid, path.cells)


def test_the_kernels_are_loaded_only_when_a_path_is_asked_for():
    code = "import sys, rabble.systems.navigation; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "navigation.search" in loaded
    assert not [name for name in ("frontier", "jumps", "shortcuts") if f"navigation.{name}" in loaded]
