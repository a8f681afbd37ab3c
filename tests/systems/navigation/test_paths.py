import itertools
import math

import numpy as np
import pytest
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra

from rabble.engine import Grid, InvalidValueError, load_map
from rabble.systems.navigation import PathStatus, connected_regions, find_path, flow_directions, flow_field


def random_grid(seed):
    """In turn: even ground, patches, every cell its own cost, and costs too far apart for buckets."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 40, 2)
    patches = np.kron(rng.choice([0.5, 1, 3], (7, 7)), np.ones((6, 6)))[: shape[0], : shape[1]]
    costs = [np.ones(shape), patches, rng.uniform(0.2, 9, shape), 10 ** rng.uniform(-4, 4, shape)][seed % 4]
    costs[rng.random(shape) < rng.choice([0.02, 0.15, 0.35])] = np.inf
    costs[0, 0] = 1
    return Grid(costs), rng


def graph_of(grid):
    free, size = np.pad(~grid.walls, 1), grid.costs.size
    graph = sparse.lil_array((size, size))
    for y, x in np.argwhere(~grid.walls):
        for dx in (-1, 0, 1):
            for dy in (-1, 0, 1):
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
