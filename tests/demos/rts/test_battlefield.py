import re
from itertools import pairwise

import numpy as np
import pytest
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from rabble.demos.rts.battlefield import generate, on_map
from rabble.engine import Grid, InvalidValueError, load_map

RADIUS, SPEED = 0.4, 2.5
SIZES = [(2, 0), (3, 1), (41, 2), (200, 3), *((2000, seed) for seed in range(8)), (9999, 4), (100_000, 5)]


def cells(points):
    return points[:, 1].astype(int), points[:, 0].astype(int)


def walking(grid, starts):
    """Each cell's distance from the nearest start, by scipy: eight directions, no corner cutting."""
    ground = np.pad(~grid.walls, 1)
    stride, is_open, here = ground.shape[1], ground.ravel(), np.flatnonzero(ground)
    edges = []
    for dx, dy in [(1, 0), (0, 1), (1, 1), (-1, 1)]:
        free = here[is_open[here + dx] & is_open[here + dy * stride] & is_open[here + dx + dy * stride]]
        edges.append((np.full(len(free), np.hypot(dx, dy)), free, free + dx + dy * stride))
    lengths, tails, heads = map(np.concatenate, zip(*edges, strict=True))
    graph = sparse.csr_array((lengths, (tails, heads)), shape=(ground.size, ground.size))
    ys, xs = cells(starts)
    found = dijkstra(graph, directed=False, indices=(ys + 1) * stride + xs + 1, min_only=True)
    return found.reshape(ground.shape)[1:-1, 1:-1]


def assert_armies_stand_clear(field, units):
    assert [len(army) for army in field.places] == [(units + 1) // 2, units // 2]
    everyone = np.concatenate(field.places)
    walls = np.pad(field.grid.walls, 1, constant_values=True)
    for corner in [(-1, -1), (-1, 1), (1, -1), (1, 1)]:
        assert not walls[cells(everyone + 1 + RADIUS * np.array(corner))].any()
    assert not KDTree(everyone).query_pairs(2 * RADIUS)
    labels, _ = ndimage.label(~field.grid.walls)
    largest = np.bincount(labels[labels > 0]).argmax()
    assert (labels[cells(np.vstack([everyone, field.camps]))] == largest).all()


def assert_front_rank_first(field):
    """Returns the walk between the two fronts."""
    for army, enemy in (field.places, field.places[::-1]):
        walk = walking(field.grid, enemy)[cells(army)]
        thirds = [part.mean() for part in np.array_split(walk, 3)]
        assert thirds == sorted(thirds)
    return walk.min()


@pytest.mark.parametrize(("units", "seed"), SIZES)
def test_generated_ground_is_fair_connected_and_free_of_cracks(units, seed):
    field = generate(units, seed)
    assert_armies_stand_clear(field, units)
    grid, (blue, red) = field.grid, field.places
    assert grid.width / grid.height == pytest.approx(16 / 9, rel=0.05)
    assert (grid.costs == grid.costs[::-1, ::-1]).all()
    assert np.allclose(red, (grid.width, grid.height) - blue[: len(red)])
    assert 0 < grid.width / 2 - blue[:, 0].max() <= 10 * SPEED

    roomy = ndimage.binary_erosion(~grid.walls, np.ones((3, 3)))
    assert ndimage.label(roomy)[1] == 1
    assert (ndimage.binary_dilation(roomy, np.ones((3, 3))) == ~grid.walls).all()


@pytest.mark.parametrize(("units", "passes"), [(200, 2), (2000, 3), (50_000, 9)])
@pytest.mark.parametrize("seed", range(3))
def test_the_ridge_is_crossed_only_by_passes(units, passes, seed):
    walls = generate(units, seed).grid.walls
    middle = walls.shape[1] // 2
    labels, _ = ndimage.label(walls)
    ridge = [rock for rock in dict.fromkeys(labels[:, middle]) if rock]
    assert len(ridge) - 1 >= passes
    for upper, lower in pairwise(ridge):
        between_centres = KDTree(np.argwhere(labels == upper)).query(np.argwhere(labels == lower))[0].min()
        assert 6 <= between_centres - 1 <= 0.55 * len(walls) / passes


@pytest.mark.parametrize(("units", "seed"), [(2, 0), (200, 1), (2000, 0), (2000, 1), (50_000, 2)])
def test_marshes_lie_clear_of_the_armies_and_the_passes(units, seed):
    field = generate(units, seed)
    costs, middle = field.grid.costs, field.grid.width // 2
    assert set(np.unique(costs)) == {1, 2, 3, np.inf}
    assert (costs[cells(np.concatenate(field.places))] == 1).all()
    assert set(np.unique(costs[:, middle - 2 : middle + 2])) == {1, np.inf}


def test_generated_armies_are_listed_from_the_front():
    assert_front_rank_first(generate(2000, 1))


def test_the_seed_alone_decides_the_terrain():
    first, again, other = generate(500, 7), generate(500, 7), generate(500, -8)
    assert np.array_equal(first.grid.costs, again.grid.costs)
    assert np.array_equal(first.places, again.places)
    assert not np.array_equal(first.grid.costs, other.grid.costs)


@pytest.mark.parametrize("units", [-5, 0, 1, 100_001, 20.5, float("nan"), "200"])
def test_impossible_numbers_of_units_are_refused(units):
    with pytest.raises(InvalidValueError, match="2 to 100,000"):
        generate(units, 0)
    with pytest.raises(InvalidValueError, match="2 to 100,000"):
        on_map(Grid(np.ones((9, 9))), units)


@pytest.mark.parametrize("seed", range(25))
def test_a_map_holds_exactly_as_many_as_its_error_says(seed):
    rng = np.random.default_rng(seed)
    grid = Grid(np.where(rng.random(rng.integers(8, 70, 2)) < rng.uniform(0, 0.35), np.inf, 1.0))
    with pytest.raises(InvalidValueError, match="holds") as refusal:
        on_map(grid, 50_000)
    holds = int(re.search(r"holds ([\d,]+)", str(refusal.value))[1].replace(",", ""))
    for units in (2, 3, holds // 4 + 2, holds):
        assert_armies_stand_clear(on_map(grid, units), units)
    with pytest.raises(InvalidValueError, match=f"holds {holds:,} units"):
        on_map(grid, holds + 1)


@pytest.mark.parametrize("costs", [[[np.inf]], [[1.0]], [[1.0, np.inf, 1.0]]])
def test_a_map_with_no_room_holds_nobody(costs):
    with pytest.raises(InvalidValueError, match="holds 0 units"):
        on_map(Grid(costs), 2)


def test_armies_find_the_one_field_among_a_hundred_thousand_pockets():
    costs = np.where(np.indices((512, 512)).sum(axis=0) % 2, np.inf, 1.0)
    costs[:60, :90] = 1
    assert_armies_stand_clear(on_map(Grid(costs), 500), 500)


def test_a_published_map_takes_a_huge_battle_or_says_what_it_holds(shared_data):
    assert_armies_stand_clear(on_map(load_map(shared_data / "maps/Aurora.map").grid, 50_000), 50_000)
    with pytest.raises(InvalidValueError, match=r"49 x 49 map holds 1,\d{3} units, not 5,000"):
        on_map(load_map(shared_data / "maps/arena.map").grid, 5000)


def test_armies_on_the_published_maps_are_apart_but_within_a_minute(shared_data):
    paths = sorted((shared_data / "maps").glob("*.map"))
    assert paths
    for path in paths:
        grid = load_map(path).grid
        units = min(2000, int((~grid.walls).sum() * 0.8))
        field = on_map(grid, units)
        assert_armies_stand_clear(field, units)
        assert 6 <= assert_front_rank_first(field) <= 60 * SPEED, path.name
        assert np.array_equal(np.concatenate(field.places), np.concatenate(on_map(grid, units).places))


def test_the_error_for_too_many_units_names_the_file():
    with pytest.raises(InvalidValueError, match=r"^yard\.map: this 10 x 5 map holds"):
        on_map(Grid(np.ones((5, 10))), 2000, "yard.map")
