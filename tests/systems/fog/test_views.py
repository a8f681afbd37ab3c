import math

import numpy as np
import pytest
from scipy.ndimage import binary_dilation

from rabble.engine import Grid, InvalidValueError
from rabble.systems.fog import field_of_view
from rabble.systems.perception import line_of_sight


def by_rays(walls, eye, reach, facing=0.0, angle=math.tau):
    """A ray from the middle of the eye's cell to the middle of every other."""
    x, y = map(int, eye)
    clear = walls.copy()
    clear[y, x] = False
    ys, xs = np.indices(walls.shape)
    ends = np.column_stack([xs.ravel(), ys.ravel()]) + 0.5
    ground = line_of_sight(Grid(np.where(clear, np.inf, 1.0)), (x + 0.5, y + 0.5), ends).reshape(walls.shape)
    ground &= np.hypot(xs - x, ys - y) <= reach + 0.5
    ground &= np.abs(np.angle(((xs - x) + 1j * (ys - y)) * np.exp(-1j * facing))) <= angle / 2
    ground[y, x] = True
    return ground | walls & binary_dilation(ground, np.ones((3, 3)))


@pytest.mark.parametrize("density", [0, 0.02, 0.1, 0.35])
def test_it_sees_the_cells_that_rays_reach(density):
    rng = np.random.default_rng(1)
    for _ in range(120):
        walls = rng.random((rng.integers(1, 40), rng.choice([1, 7, 30, 64, 65, 140]))) < density
        eye, reach = rng.random(2) * walls.shape[::-1], rng.choice([0, 1, 4.25, 9, 12, 70, 1e6])
        seen = field_of_view(Grid(np.where(walls, np.inf, 1.0)), eye, reach)
        assert (seen == by_rays(walls, eye, reach)).all(), (eye, reach)


def test_many_eyes_with_cones_see_what_each_does():
    rng = np.random.default_rng(2)
    for _ in range(20):
        walls = rng.random((40, 90)) < 0.04
        eyes, (reaches, facings, angles) = (
            rng.random((5, 2)) * (90, 40),
            rng.random((3, 5)) * [[20], [9], [6]],
        )
        seen = field_of_view(Grid(np.where(walls, np.inf, 1.0)), eyes, reaches, facing=facings, angle=angles)
        each = [by_rays(walls, *one) for one in zip(eyes, reaches, facings, angles, strict=True)]
        assert (seen == np.any(each, axis=0)).all()


def test_it_follows_edits_of_the_grid():
    rng, grid = np.random.default_rng(3), Grid(np.ones((20, 70)))
    for _ in range(40):
        grid.set(rng.random((6, 2)) * (70, 20), rng.choice([np.inf, 1.0, 3.0], 6))
        assert (field_of_view(grid, (60, 9), 30) == by_rays(grid.walls.copy(), (60, 9), 30)).all()


def test_eyes_off_the_grid_see_nothing():
    grid = Grid(np.ones((5, 5)))
    assert not field_of_view(grid, [(-0.2, 2), (5, 2), (2, 1e100)], np.inf).any()
    assert not field_of_view(grid, [], 3).any()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (((1, 1), -1), "ranges of at least 0"),
        (((1, 1), math.nan), "ranges of at least 0"),
        (([(1, 1), (2, 2)], [1, 2, 3]), "one number or 2 as ranges"),
        (((math.nan, 1), 3), "eyes"),
    ],
)
def test_bad_arguments_are_named(arguments, words):
    with pytest.raises(InvalidValueError, match=words):
        field_of_view(Grid(np.ones((5, 5))), *arguments)
