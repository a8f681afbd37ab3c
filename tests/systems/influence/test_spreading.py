import numpy as np
import pytest
from scipy.ndimage import label
from scipy.sparse import dok_array
from scipy.sparse.csgraph import dijkstra

from rabble.engine import Grid, InvalidValueError
from rabble.systems.influence import patches, spread_influence


def grid_of(walls):
    return Grid(np.where(walls, np.inf, 1.0))


def middles(shape):
    return np.argwhere(np.ones(shape))[:, ::-1] + 0.5


def walks(walls, cells):
    """From each cell to every other: eight directions, and no corner cut."""
    height, width = walls.shape
    graph = dok_array((walls.size, walls.size))
    for y, x in np.argwhere(~walls).tolist():
        for to_x, to_y in ((x + 1, y), (x - 1, y + 1), (x, y + 1), (x + 1, y + 1)):
            if 0 <= to_x < width and to_y < height and not walls[np.ix_((y, to_y), (x, to_x))].any():
                graph[y * width + x, to_y * width + to_x] = np.hypot(to_x - x, to_y - y)
    return dijkstra(graph.tocsr(), directed=False, indices=cells @ (1, width))


@pytest.mark.parametrize("pool", [0, 2**19])
def test_on_single_cells_it_is_the_sum_over_scipys_distances(pool, monkeypatch):
    monkeypatch.setattr(patches, "_POOL", pool)
    rng = np.random.default_rng(1)
    walls = rng.random((17, 23)) < 0.25
    grid, ground = grid_of(walls), np.argwhere(~walls)[:, ::-1]
    for spread in (3, 14, 6):  # walks that were kept are too short, and then longer than needed
        cells, strengths, reach = rng.choice(ground[:60], 40), rng.normal(0, 9, 40), rng.integers(0, 5, 40)
        shares = (1 - (walks(walls, cells) - reach[:, None]) / spread).clip(0, 1)
        found = spread_influence(grid, cells + 0.5, strengths, reach=reach, spread=spread, cell=1)
        assert found.own.ravel() == pytest.approx(strengths.clip(0) @ shares, abs=1e-3)
        assert found.threat.ravel() == pytest.approx((-strengths).clip(0) @ shares, abs=1e-3)


@pytest.mark.parametrize("cell", [2, 4, 7, 64])
def test_it_reaches_all_that_can_be_walked_to_and_nothing_else(cell):
    rng = np.random.default_rng(2)
    for _ in range(10):
        walls = rng.random((21, 30)) < 0.38
        y, x = rng.choice(np.argwhere(~walls))
        found = spread_influence(grid_of(walls), (x, y), 1, spread=4000, cell=cell)
        reached, parts = found.own_at(middles(walls.shape)).reshape(walls.shape) > 0, label(~walls)[0]
        assert (reached == (parts == parts[y, x]))[~walls].all()


def test_coarse_squares_keep_close_to_the_true_walk_round_a_thin_wall():
    walls = np.zeros((32, 40), bool)
    walls[:26, 18] = True  # in the middle of a square
    found = spread_influence(grid_of(walls), (17.5, 6.5), 100, spread=100)
    error = (100 - found.own_at(middles(walls.shape)) - walks(walls, np.array([(17, 6)]))[0])[~walls.ravel()]
    assert np.abs(error).max() < 6 and np.abs(error).mean() < 2
    assert found.own.shape == (8, 10) and found.own[1, 4] == 100 and found.own_at((19.5, 6.5)) < 60


def test_it_follows_edits_of_the_grid():
    grid = grid_of(np.zeros((8, 20), bool))
    for cost, crosses in ((1, True), (np.inf, False), (3, True)):
        grid.set([(9, y) for y in range(8)], cost)
        assert (spread_influence(grid, (6, 4), 5).own_at((12, 4)) > 0) == crosses


@pytest.mark.parametrize("cell", [1, 3, 4])
def test_after_edits_it_is_exactly_as_on_a_new_grid(cell):
    rng = np.random.default_rng(3)
    grid, places = grid_of(rng.random((22, 27)) < 0.3), middles((22, 27))
    for step in range(40):
        grid.set((rng.random(2) * (25, 20)) + rng.random((4, 2)) * 2, rng.choice([1, np.inf], 4))
        if step in (32, 36):
            grid.set(places, np.inf if step == 32 else 1)
        strengths = rng.normal(0, 9, len(places[::29]))
        edited, new = (
            spread_influence(each, places[::29], strengths, cell=cell) for each in (grid, grid.copy())
        )
        assert (edited.threat_at(places) == new.threat_at(places)).all()
        assert np.array_equal(edited.front, new.front) and edited._patches.shape == new._patches.shape


def test_a_point_in_a_wall_counts_on_the_nearest_ground_and_one_off_the_grid_not_at_all():
    walls = np.zeros((8, 24), bool)
    walls[:, 8:] = True
    found = spread_influence(grid_of(walls), [(9, 2), (20, 2), (-1, 2)], [1, 10, 100], cell=4)
    assert found.own_at([(6, 2), (9, 2), (20, 2), (-0.1, 2), (1e99, 2)]).tolist() == [1, 1, 0, 0, 0]
    assert not spread_influence(grid_of(np.ones((3, 3), bool)), (1, 1), 5).own.any()


def test_the_front_lies_nearer_the_weaker_side():
    grid, armies = grid_of(np.zeros((12, 60), bool)), [(20.5, 6.5), (40.5, 6.5)]
    even, stronger = (spread_influence(grid, armies, [ours, -10], spread=20, cell=1) for ours in (10.1, 30))
    assert [max(x for x, y in each.front if y == 6.5) for each in (even, stronger)] == [30.5, 35.5]
    assert len(spread_influence(grid, armies, [10, -10], spread=2).front) == 0


def test_weak_spots_are_the_least_guarded_and_exposed_ones_the_most_outmatched():
    things = {(6, 6): -50, (10, 6): -1, (50, 6): -20, (90, 6): -1, (14, 6): 1, (54, 6): 2, (86, 6): 9}
    found = spread_influence(grid_of(np.zeros((12, 100), bool)), list(things), list(things.values()))
    assert (found.weak_spots[:, 0] // 4 * 4 + 2).tolist() == [90, 50, 10, 6]
    assert (found.exposed[:, 0] // 4 * 4 + 2).tolist() == [14, 54]
    assert found.threat_along([(30, 6), (70, 6)]) == 20 and found.threat_along([(30, 0), (30, 11)]) == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"cell": 2.5}, "whole number from 1 to 64 as cell"),
        ({"spread": -1}, "as spread"),
        ({"reach": [1, 2]}, "one number or 1 as reach"),
        ({"strengths": np.nan}, "strengths"),
    ],
)
def test_bad_arguments_are_named(options, words):
    with pytest.raises(InvalidValueError, match=words):
        spread_influence(Grid(np.ones((4, 4))), (1, 1), **{"strengths": 1, **options})
