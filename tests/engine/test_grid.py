import copy

import numpy as np
import pytest

from rabble.engine import App, Grid, InvalidValueError


def test_arrays_are_indexed_y_then_x_and_cells_x_then_y():
    grid = Grid(np.ones((2, 3)))
    grid.set((2, 0), np.inf)
    assert (grid.width, grid.height) == (3, 2)
    assert grid.costs.tolist() == [[1, 1, np.inf], [1, 1, 1]]
    assert grid.walls.tolist() == [[False, False, True], [False, False, False]]


def test_a_grid_keeps_its_own_costs_and_lends_them_read_only():
    source = np.ones((2, 2))
    grid = Grid(source)
    source[0, 0] = 9
    assert grid.costs[0, 0] == 1
    for view in (grid.costs, grid.walls):
        with pytest.raises(ValueError, match="read-only"):
            view[0, 0] = 2


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        ([1.0, 2.0], "2-D"),
        (np.ones((0, 3)), "at least one cell"),
        ([[1, 1], [1]], "rows of one length"),
        ([[1, 1], [0, 1]], r"Cell \(0, 1\) has the cost 0"),
        ([[1, np.nan]], r"Cell \(1, 0\) has the cost nan"),
        ([[-np.inf]], "above 0"),
        ([[True, False]], "not booleans"),
        (["..", "#."], "numbers"),
    ],
)
def test_bad_costs_are_refused(costs, message):
    with pytest.raises(InvalidValueError, match=message):
        Grid(costs)


def test_set_takes_one_cost_each_and_points_inside_cells():
    grid = Grid(np.full((2, 2), np.inf))
    walls = grid.walls
    grid.set([(0.5, 1.9), (1, 0), (1, 0)], [2, np.inf, 3])
    grid.set([], 5)
    assert grid.costs.tolist() == [[np.inf, 3], [2, np.inf]]
    assert walls.tolist() == [[True, False], [False, True]]


@pytest.mark.parametrize(
    ("cells", "cost", "message"),
    [
        ([(0, 0), (3, 0)], 2, r"\(3, 0\) is outside the 3 x 2"),
        ([(0, 0), (-0.5, 0)], 2, "outside"),
        ([(0, 0), (np.nan, 0)], 2, "outside"),
        ([(0, 0), (1, 0)], [2, 0], "can't cost 0"),
        ([(0, 0), (1, 0)], [2, 2, 2], "each of the 2 cells"),
        ([0, 0, 0], 2, "n x 2"),
    ],
)
def test_a_refused_edit_changes_nothing(cells, cost, message):
    grid = Grid(np.ones((2, 3)))
    with pytest.raises(InvalidValueError, match=message):
        grid.set(cells, cost)
    assert (grid.costs == 1).all()
    assert grid.version == 0


def test_derived_tables_last_until_an_edit():
    def totals(grid):
        return [grid.costs.sum()]

    grid = Grid(np.ones((2, 2)))
    assert grid.derived(totals) is grid.derived(totals)
    grid.set((0, 0), 3)
    assert grid.derived(totals) == [6]


@pytest.mark.parametrize(
    "duplicate", [Grid.copy, copy.copy, copy.deepcopy, lambda grid: App(grid).world.grid]
)
def test_a_copy_is_edited_independently(duplicate):
    grid = Grid(np.ones((1, 2)))
    other = duplicate(grid)
    other.set((1, 0), np.inf)
    assert other.walls.tolist() == [[False, True]]
    assert other.costs.tolist() == [[1, np.inf]]
    assert not grid.walls.any()
