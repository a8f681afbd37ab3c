import math
from fractions import Fraction

import numpy as np
import pytest
import shapely

from rabble.engine import Grid
from rabble.engine.errors import InvalidValueError
from rabble.systems.perception import RayHit, line_of_sight, raycast


def grid_of(*rows):
    return Grid([[math.inf if c == "#" else 1.0 for c in row] for row in rows])


def exact_contacts(walls, start, end):
    """{wall cell: share of the way at which the segment first touches it}, by clipping in fractions."""
    a, b = [Fraction(v) for v in start], [Fraction(v) for v in end]
    xs, ys = (range(math.floor(min(a[k], b[k])), math.floor(max(a[k], b[k])) + 1) for k in (0, 1))
    contacts = {}
    for x in xs:
        for y in ys:
            if 0 <= x < walls.shape[1] and 0 <= y < walls.shape[0] and not walls[y, x]:
                continue
            enter, leave = Fraction(0), Fraction(1)
            for k, edge in enumerate((x, y)):
                if a[k] != b[k]:
                    near, far = sorted((side - a[k]) / (b[k] - a[k]) for side in (edge, edge + 1))
                    enter, leave = max(enter, near), min(leave, far)
            if enter <= leave:
                contacts[x, y] = enter
    return contacts


@pytest.mark.parametrize("step", [1, 0.5, 0.25, 2**-20])
def test_rays_agree_with_exact_arithmetic(step):
    rng = np.random.default_rng(1)
    hits = 0
    for _ in range(8):
        grid = Grid(np.where(rng.random((9, 13)) < 0.12, math.inf, 1.0))
        starts, ends = np.round(rng.uniform(-0.6, (13.6, 9.6), (2, 250, 2)) / step) * step
        clear, rays = line_of_sight(grid, starts, ends), raycast(grid, starts, ends)
        for i, (start, end) in enumerate(zip(starts, ends, strict=True)):
            contacts = exact_contacts(grid.walls, start, end)
            assert clear[i] == (not contacts) == (not rays.hit[i]), (start, end)
            share = min(contacts.values(), default=1)
            assert rays.point[i] == pytest.approx(start + float(share) * (end - start), abs=1e-9)
            assert rays.distance[i] == pytest.approx(float(share) * math.dist(start, end), abs=1e-9)
            if contacts:
                assert contacts[tuple(rays.cell[i])] == share
        hits += rays.hit.sum()
    assert 500 < hits < 1700


def test_rays_agree_with_shapely():
    rng = np.random.default_rng(4)
    grid = Grid(np.where(rng.random((30, 40)) < 0.06, math.inf, 1.0))
    y, x = grid.walls.nonzero()
    walls = shapely.union_all(shapely.box(x, y, x + 1, y + 1))
    starts, ends = rng.uniform(0, (40, 30), (2, 1000, 2)).astype(np.float32)
    inside = shapely.intersection(shapely.linestrings(np.stack([starts, ends], axis=1)), walls)
    clear = shapely.is_empty(inside)
    assert 0.1 < clear.mean() < 0.9
    assert (line_of_sight(grid, starts, ends) == clear).all()
    distances = shapely.distance(shapely.points(starts), inside)
    assert raycast(grid, starts, ends).distance[~clear] == pytest.approx(distances[~clear], abs=1e-9)


def test_symmetric_even_when_rounding_decides():
    rng = np.random.default_rng(2)
    grid = Grid(np.where(rng.random((40, 40)) < 0.1, math.inf, 1.0))
    corners, way = rng.integers(5, 35, (50_000, 2)), rng.uniform(-1, 1, (50_000, 2))
    starts, ends = corners + way * 3.3, corners - way * 1.7
    there = line_of_sight(grid, starts, ends)
    assert 0.2 < there.mean() < 0.8
    assert (there == line_of_sight(grid, ends, starts)).all()


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("step", [1, 0.5, 0.1])
def test_nothing_slips_through_a_diagonal_wall(mirrored, step):
    walls = np.eye(12, dtype=bool)[:, ::-1] if mirrored else np.eye(12, dtype=bool)
    points = np.round(np.random.default_rng(3).uniform(0, 11.4, (2, 30_000, 2)) / step) * step
    x, y = np.floor(points).transpose(2, 0, 1)
    sides = np.sign((11 - x if mirrored else x) - y)
    clear = line_of_sight(Grid(np.where(walls, math.inf, 1.0)), *points)
    assert clear.any()
    assert not clear[sides[0] != sides[1]].any()


def test_one_ray_gives_plain_values():
    grid = grid_of("...#.", ".....")
    assert line_of_sight(grid, (0.5, 1.5), (4.5, 1.5)) is True
    assert line_of_sight(grid, (0.5, 0.5), (4.5, 0.5)) is False
    assert raycast(grid, (0.5, 0.5), (4.5, 0.5)) == RayHit(True, (3.0, 0.5), (3, 0), 2.5)
    assert raycast(grid, (4.5, 0.5), (0.5, 0.5)) == RayHit(True, (4.0, 0.5), (3, 0), 0.5)
    assert raycast(grid, (0.5, 0.5), (2.5, 0.5)) == RayHit(False, (2.5, 0.5), (2, 0), 2.0)
    assert raycast(grid, (3.5, 0.5), (0.5, 0.5)) == RayHit(True, (3.5, 0.5), (3, 0), 0.0)


def test_a_point_on_an_edge_belongs_to_one_cell():
    grid = grid_of("#..", "...")
    assert line_of_sight(grid, (1, 0), (2, 0))
    assert line_of_sight(grid, (0, 1), (2, 1))
    assert not line_of_sight(grid, (1, 1), (3, 1))


def test_outside_is_wall_however_far():
    grid = grid_of("...", "...")
    assert raycast(grid, (0.5, 0.5), (1e100, 0.5)) == RayHit(True, (3.0, 0.5), (3, 0), 2.5)
    assert raycast(grid, (0.5, 0.5), (0.5, -1e100)) == RayHit(True, (0.5, 0.0), (0, -1), 0.5)
    assert raycast(grid, (-7.5, 9.5), (0.5, 0.5)) == RayHit(True, (-7.5, 9.5), (-8, 9), 0.0)
    assert raycast(grid, (1e100, 0), (0.5, 0.5)).hit


def test_the_plane_is_open():
    assert line_of_sight(None, (-5, -5), (1e9, 3))
    assert raycast(None, (0, 0), (-3, 4)) == RayHit(False, (-3.0, 4.0), (-3, 4), 5.0)


def test_one_point_against_many_or_none():
    grid = grid_of(".#.", "...")
    ends = np.array([(2.5, 0.5), (0.5, 1.5)])
    assert line_of_sight(grid, (0.5, 0.5), ends).tolist() == [False, True]
    assert line_of_sight(grid, ends, (0.5, 0.5)).tolist() == [False, True]
    assert raycast(grid, (0.5, 0.5), ends).point.tolist() == [[1.0, 0.5], [0.5, 1.5]]
    assert ends[0, 0] == 2.5
    assert line_of_sight(grid, (0.5, 0.5), []).shape == (0,)
    assert raycast(grid, [], []).cell.shape == (0, 2)


def test_rays_follow_edits():
    grid = grid_of("...")
    assert line_of_sight(grid, (0.5, 0.5), (2.5, 0.5))
    grid.set((1, 0), math.inf)
    assert not line_of_sight(grid, (0.5, 0.5), (2.5, 0.5))


@pytest.mark.parametrize("cast", [line_of_sight, raycast])
@pytest.mark.parametrize(
    ("starts", "ends", "message"),
    [
        ((math.nan, 0), (1, 1), r"starts is \(nan, 0.0\)"),
        ((0, 0), [(1, 1), (1, math.inf)], r"ends\[1\] is \(1.0, inf\)"),
        ((0, 0, 0), (1, 1), r"starts must be one \(x, y\)"),
        (np.zeros((2, 2)), np.zeros((3, 2)), "starts has 2 points and ends has 3"),
        ("here", (1, 1), "starts must be numbers"),
    ],
)
def test_bad_points_are_refused(cast, starts, ends, message):
    with pytest.raises(InvalidValueError, match=message):
        cast(None, starts, ends)


def test_something_else_in_place_of_a_grid_is_refused():
    with pytest.raises(InvalidValueError, match="grid must be a Grid"):
        line_of_sight(np.ones((3, 3)), (0, 0), (1, 1))
