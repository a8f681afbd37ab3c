"""Paths for movement classes, wide bodies and poor turners, against scipy, brute force and shapely."""

import math
from itertools import pairwise

import numpy as np
import pytest
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from rabble.engine import Grid, InvalidValueError
from rabble.systems.navigation import (
    Movement,
    connected_regions,
    find_path,
    flow_field,
    grid_for,
    smooth_path,
)

INF, EIGHTH = math.inf, math.pi / 4
STEPS = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
WADER = Movement("wader", terrain={"water": 2, "mud": INF}, avoid={"danger": 3})


def drawn(*rows):
    return Grid([[INF if letter == "#" else 1 for letter in row] for row in rows])


def random_land(rng, shape, walls):
    """A grid, and the wader's costs on it."""
    water, mud, wall = rng.random((3, *shape)) < np.array([0.2, walls / 2, walls / 2])[:, None, None]
    costs = np.where(wall | water, INF, rng.choice([0.5, 1, 4], shape))
    grid, danger = (
        Grid(costs, terrain={"water": water, "mud": mud}),
        rng.random(shape) * (rng.random(shape) < 0.3),
    )
    grid.set_layer("danger", danger)
    return grid, np.where(mud, INF, np.where(water, 2, costs)) + 3 * danger


def thickened(costs, size):
    padded = np.pad(costs, ((size - 1) // 2, size // 2), constant_values=INF)
    squares = np.lib.stride_tricks.sliding_window_view(padded, (size, size))
    return np.where(np.isinf(squares).any(axis=(2, 3)), INF, costs)


def cheapest(costs, start, turn_cost=0, max_turn=math.pi, heading=None, directions=8):
    """By cell, from scipy's Dijkstra on a graph with a node for each cell and direction."""
    free, ways = np.pad(costs < INF, (0, 1)), range(0, 8, 8 // directions)
    nodes, edges = np.arange(8 * costs.size).reshape(*costs.shape, 8), []
    for y, x in np.argwhere(free).tolist():
        for way in ways:
            dx, dy = STEPS[way]
            if free[y + dy, x + dx] and free[y, x + dx] and free[y + dy, x]:
                step = math.hypot(dx, dy) * costs[y + dy, x + dx]
                for before in ways:
                    if (turn := abs(math.remainder((way - before) * EIGHTH, math.tau))) <= max_turn + 1e-9:
                        edges.append(
                            (nodes[y, x, before], nodes[y + dy, x + dx, way], step + turn_cost * turn)
                        )
    sources, targets, weights = np.array(edges).T
    graph = csr_array(
        (weights, (sources.astype(np.int32), targets.astype(np.int32))), shape=(nodes.size,) * 2
    )
    first = nodes[start[1], start[0], list(ways) if heading is None else [round(heading / EIGHTH) % 8]]
    return dijkstra(graph, indices=first, min_only=True).reshape(nodes.shape).min(axis=2)


def turns(points, heading=None):
    angles = [math.atan2(*(b - a)[::-1]) for a, b in pairwise(points)]
    return [abs(math.remainder(b - a, math.tau)) for a, b in pairwise([heading, *angles]) if a is not None]


@pytest.mark.parametrize("seed", range(24))
def test_paths_agree_with_scipy(seed):
    rng, size = np.random.default_rng(seed), 1 + seed % 4
    grid, own = random_land(rng, (12, 15), 0.2 / size**2)
    costs, options = thickened(own, size), {"directions": 4 if seed % 5 == 4 else 8}
    assert (grid_for(grid, movement=WADER, radius=size / 2).costs == costs).all()
    if seed >= 4:
        options["turn_cost"] = rng.choice([0, 0.7, 9])
        options["max_turn"] = rng.choice([0, 1, 1.3, 2, 3, 4, 4]) * EIGHTH
        options["heading"] = rng.choice([None, math.pi, -math.pi / 2])
    free, middle = np.argwhere(costs.T < INF), 0.5 if size & 1 else 1.0
    start = rng.choice(free)
    best = cheapest(costs, start, **options)
    for goal in rng.choice(free, 12):
        method = rng.choice([None, "dijkstra"])
        path = find_path(
            grid, start + middle, goal + middle, movement=WADER, radius=size / 2, method=method, **options
        )
        end = path.cells[-1]
        assert path.status == ("complete" if best[goal[1], goal[0]] < INF else "partial")
        assert ((end - goal) ** 2).sum() == ((np.argwhere(best.T < INF) - goal) ** 2).sum(axis=1).min()
        assert path.cost == pytest.approx(best[end[1], end[0]])
        assert (path.cells[0] == start).all() and (path.points == path.cells + middle).all()
        bends = turns(path.cells, options.get("heading"))
        steps = sum(math.dist(a, b) * costs[b[1], b[0]] for a, b in pairwise(path.cells))
        assert steps + options.get("turn_cost", 0) * sum(bends) == pytest.approx(path.cost)
        assert max(bends, default=0) <= options.get("max_turn", math.pi) + 1e-9


@pytest.mark.parametrize("radius", [0.2, 0.5, 0.8, 1, 1.3, 1.5, 2])
def test_a_smooth_path_keeps_its_clearance_and_its_turn_limit(radius):
    rng = np.random.default_rng(int(10 * radius))
    mud = rng.random((40, 50)) < 0.025 / max(radius, 0.5) ** 2
    grid = Grid(np.ones(mud.shape), terrain={"mud": mud})
    xs, ys = np.nonzero(np.pad(mud, 1, constant_values=True).T)
    walls = shapely.union_all(shapely.box(xs - 1, ys - 1, xs, ys))
    gaps, saved = [], []
    for trip in range(40):
        rules = {"max_turn": EIGHTH, "heading": math.pi, "turn_cost": 0.5} if trip & 1 else {}
        path = find_path(grid, *rng.random((2, 2)) * (50, 40), movement=WADER, radius=radius, **rules)
        if len(path.cells) < 2:
            continue
        smooth = smooth_path(grid, path)
        line, bends = shapely.LineString(smooth.points), turns(smooth.points, rules.get("heading"))
        assert (smooth.points[[0, -1]] == path.points[[0, -1]]).all()
        assert smooth.cost == pytest.approx(line.length + rules.get("turn_cost", 0) * sum(bends))
        assert max(bends, default=0) <= rules.get("max_turn", math.pi) + 1e-5
        gaps.append(min(line.distance(walls), shapely.LineString(path.points).distance(walls)))
        saved.append(1 - smooth.cost / path.cost)
    assert radius - 1e-3 <= min(gaps) < radius + 0.1
    assert min(saved) > -1e-9 and np.mean(saved) > 0.01


def test_smoothing_does_not_cut_through_danger():
    grid, danger = Grid(np.ones((20, 20))), np.zeros((20, 20))
    danger[5:15, 5:15] = 1
    grid.set_layer("danger", danger)
    careful = smooth_path(grid, find_path(grid, (2, 2), (17, 17), movement=WADER)).points
    assert shapely.LineString(careful).intersection(shapely.box(5, 5, 15, 15)).length < 0.5
    assert len(smooth_path(grid, find_path(grid, (2, 2), (17, 17))).points) == 2


def test_a_path_that_a_new_wall_leaves_too_narrow_is_refused():
    grid = Grid(np.ones((3, 9)))
    path = find_path(grid, (1, 1), (7, 1), radius=1.5)
    grid.set((5, 0), INF)
    with pytest.raises(InvalidValueError, match=r"A wall blocks the path at \(4, 1\)"):
        smooth_path(grid, path)


def test_a_wide_body_takes_the_gap_that_fits():
    grid = drawn("....#....", ".........", "....#....", "....#....", ".........", ".........")
    assert find_path(grid, (1, 1), (8, 1), radius=0.5).cost == 7
    wide = find_path(grid, (1, 1), (8, 1), radius=1)
    assert wide.status == "complete" and [4, 5] in wide.points.tolist()
    assert wide.points[[0, -1]].tolist() == [[1, 1], [8, 1]]
    assert find_path(grid, (1.5, 1.5), (7.5, 1.5), radius=1.5).status == "partial"
    assert find_path(grid, (1, 1), (8, 1), radius=64).status == "none"
    assert connected_regions(grid_for(grid, radius=1.5)).max() == 2
    assert flow_field(grid_for(grid, radius=1), wide.cells[-1]).distances[0, 0] == pytest.approx(wide.cost)


def test_ends_beside_a_wall_move_to_where_the_body_fits_but_never_through_it():
    grid = drawn("......#.", "......#.", "......#.", "......#.")
    path = find_path(grid, (0.2, 0.1), (5.9, 3.9), radius=1.5)
    assert path.status == "complete" and path.points[[0, -1]].tolist() == [[1.5, 1.5], [4.5, 2.5]]
    assert find_path(grid, (7.1, 2), (2, 2), radius=2).status == "none"
    assert find_path(grid, (6.0, 2), (2, 2), radius=1).status == "none"


def test_a_turn_limit_makes_a_loop_or_ends_short():
    field = find_path(Grid(np.ones((9, 9))), (4, 4), (3, 4), max_turn=EIGHTH, heading=0, explored=True)
    assert field.status == "complete" and field.cost == pytest.approx(3 + 4 * math.sqrt(2))
    assert len(np.unique(field.explored, axis=0)) == len(field.explored) > len(field.cells)
    bend = drawn("....", "###.", "###.")
    assert find_path(bend, (0, 0), (3, 2), max_turn=math.pi / 2).cost == 5
    short = find_path(bend, (0, 0), (3, 2), max_turn=EIGHTH)
    assert short.status == "partial" and short.cells[-1].tolist() == [3, 0]
    assert find_path(bend, (0, 1), (3, 2), turn_cost=1).status == "none"
    assert find_path(bend, (0, 0), (0, 0), turn_cost=1, heading=2).cost == 0


def test_a_weight_keeps_its_bound_when_turning():
    grid, _ = random_land(np.random.default_rng(1), (30, 30), 0.1)
    best, quick = (
        find_path(grid, (1, 1), (28, 27), movement=WADER, turn_cost=1, weight=weight, explored=True)
        for weight in (1, 4)
    )
    assert best.cost <= quick.cost <= 4 * best.cost and len(quick.explored) < len(best.explored)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"movement": "boat"}, "movement must be a Movement, not 'boat'"),
        ({"radius": -1}, "radius must be a finite number from 0 to 64"),
        ({"radius": math.nan}, "radius must be"),
        ({"turn_cost": INF}, "turn_cost must be"),
        ({"max_turn": 45}, "max_turn, in radians, must be a finite number from 0 to 3.14159"),
        ({"heading": (1, 0)}, "heading must be"),
        ({"turn_cost": 1, "method": "jps"}, "the method is 'astar' or 'dijkstra'"),
        ({"turn_cost": 1, "weight": -1}, "weight must be"),
        ({"radius": 1, "goal": (9, 1)}, r"The goal \(9, 1\) is outside the 4 x 4 grid"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InvalidValueError, match=message):
        find_path(Grid(np.ones((4, 4))), **{"start": (1, 1), "goal": (2, 2), **options})
