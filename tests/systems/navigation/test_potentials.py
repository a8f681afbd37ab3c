"""Potential fields, against plain numpy and scipy."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from rabble.components import Position
from rabble.engine import Grid, InvalidValueError
from rabble.engine.testing import assert_survives_save
from rabble.systems.navigation import PotentialField

EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "sheep_and_wolves.py"


def at(table, points):
    return table[points[:, 1].astype(int), points[:, 0].astype(int)]


def pen():
    costs = np.ones((20, 30))
    costs[5:15, 15] = costs[5, 8:16] = costs[14, 8:16] = np.inf
    return Grid(costs)


def test_the_field_is_the_sum_of_its_cones():
    rng = np.random.default_rng(0)
    points, strengths, reaches = (
        rng.uniform(-10, 40, (40, 2)),
        rng.uniform(0, 9, 40),
        rng.uniform(0.2, 25, 40),
    )
    points[0], reaches[1] = (1e100, -1e100), 1e100
    field = PotentialField(pen())
    field.attract(points[:20], strengths[:20], reaches[:20])
    field.repel(points[20:], strengths[20:], reaches[20:])
    field.repel([], 1, 1)
    gaps = np.linalg.norm(np.mgrid[:30, :20].T[:, :, None] + 0.5 - points, axis=-1)
    cones = np.repeat([1, -1], 20) * strengths * np.maximum(1 - gaps / reaches, 0)
    assert field.values == pytest.approx(cones.sum(axis=-1))


@pytest.mark.parametrize("seed", range(8))
def test_a_step_is_the_steepest_and_an_escape_the_nearest(seed):
    rng = np.random.default_rng(seed)
    walls = rng.random((14, 19)) < 0.3
    field, sources = PotentialField(Grid(np.where(walls, np.inf, 1))), rng.uniform(0, 14, (2, 2))
    field.attract(sources, (5, 3), rng.uniform(3, 20))
    field.repel(rng.uniform(0, 14, (3, 2)), 4, 4)
    values, free = field.values, np.pad(~walls, 1)

    def uphill(x, y):
        steps = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]
        slopes = {
            (x + dx, y + dy): (values[y + dy, x + dx] - values[y, x]) / np.hypot(dx, dy)
            for dx, dy in steps
            if free[y + 1 + dy, x + 1 + dx] and free[y + 1, x + 1 + dx] and free[y + 1 + dy, x + 1]
        }
        return max(slopes, key=slopes.get) if slopes and max(slopes.values()) > 0 else (x, y)

    cells = np.argwhere(~walls.T)
    climb = field.climb(cells + 0.5, steps=2)
    assert climb.stuck.any() and climb.settled.any()
    for cell, target, stuck, settled in zip(cells, climb.targets, climb.stuck, climb.settled, strict=True):
        x, y = end = uphill(*uphill(*cell))
        target = tuple(target.astype(int))
        if uphill(*end) != end:
            assert (target, stuck, settled) == (end, False, False)
            continue
        near, higher = np.zeros_like(walls), values > values[y, x]
        near[y, x] = True
        while (
            not (near & higher).any() and (wider := ndimage.binary_dilation(near) & ~walls).sum() > near.sum()
        ):
            near = wider
        if (near & higher).any() and not (np.abs(sources - 0.5 - end) < 1).all(axis=1).any():
            assert stuck and not settled and (near & higher)[target[::-1]]
        else:
            assert (target, stuck, settled) == (end, False, True)
    for row in np.flatnonzero(climb.stuck)[::5]:
        assert np.array_equal(field.climb(cells[row] + 0.5, steps=2).targets[0], climb.targets[row])


@pytest.mark.parametrize("reach", [4, 60])
def test_every_climber_gets_out_of_the_pen_and_off_the_flat(reach):
    grid = pen()
    field = PotentialField(grid)
    field.attract((25.5, 10.5), 10, reach)
    points = np.argwhere(~grid.walls.T) + 0.5
    assert field.climb((14.5, 10.5)).stuck.tolist() == [True]
    for _ in range(30):
        climb = field.climb(points)
        assert (at(field.values, climb.targets) > at(field.values, points))[~climb.settled].all()
        points = climb.targets
    assert climb.settled.all() and (points == (25.5, 10.5)).all()


def test_a_lesser_attractor_holds_its_climbers():
    field = PotentialField(pen())
    field.attract([(3, 3), (25, 10)], [2, 9], 6)
    climb = field.climb((4.2, 4.2))
    assert climb.settled[0] and np.abs(climb.targets - 3).max() == 0.5


def test_one_that_has_fled_far_enough_stays_where_it_is():
    field = PotentialField(pen())
    field.repel((3, 3), 5, 4)
    climb = field.climb([(25.2, 10.7), (4.5, 3.5), (15.2, 10.2)], steps=9)
    assert climb.settled.tolist() == [True, True, False] and climb.stuck.tolist() == [False, False, True]
    assert climb.targets[[0, 2]].tolist() == [[25.2, 10.7], [15.2, 10.2]]
    assert np.linalg.norm(climb.targets[1] - 3) >= 4
    assert field.climb([]).targets.shape == (0, 2)


def test_a_field_follows_edits_of_the_walls():
    grid = pen()
    field = PotentialField(grid)
    field.attract((25.5, 10.5), 10, 60)
    assert field.climb((14.5, 10.5)).stuck[0]
    grid.set([(8, y) for y in range(5, 15)], np.inf)
    assert field.climb((14.5, 10.5)).settled[0]
    grid.set((15, 10), 1)
    assert field.climb((14.5, 10.5)).targets.tolist() == [[17.5, 10.5]]


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda field: PotentialField(None), "must be a Grid"),
        (lambda field: field.attract([(1, 1), (np.nan, 1)], 1, 1), r"points\[1\]"),
        (lambda field: field.attract([(1, 1), (2, 2)], [1, -1], 5), r"strength\[1\] is -1"),
        (lambda field: field.repel((1, 1), np.inf, 5), r"strength\[0\] is inf"),
        (lambda field: field.repel((1, 1), 1, 0), r"reach\[0\] is 0"),
        (lambda field: field.repel((1, 1), 1, [2, 3]), "each of the 1 points"),
        (lambda field: field.climb([(1, 1), (30, 2)]), r"points\[1\] \(30, 2\) is outside the 30 x 20"),
        (lambda field: field.climb((1, 1), steps=0), "steps must be"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(call, message):
    field = PotentialField(pen())
    with pytest.raises(InvalidValueError, match=message):
        call(field)
    assert not field.values.any()


def test_sheep_leave_the_pen_reach_the_clover_and_survive_a_save():
    example = runpy.run_path(str(EXAMPLE))
    app, sheep = example["build"](), example["Sheep"]
    flock = app.world.query(sheep)
    app.step(240)
    assert flock[sheep.detouring].sum() > 10
    assert_survives_save(app, example["build"], 90)
    app.step(1500)
    assert np.linalg.norm(flock[Position.xy] - (58.5, 18.5), axis=1).max() < 9
    app.send(example["MoveClover"](5, 5))
    app.step(1500)
    assert np.linalg.norm(flock[Position.xy] - (5, 5), axis=1).max() < 9
