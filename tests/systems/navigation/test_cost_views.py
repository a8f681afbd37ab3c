"""The grids of movement classes and wide bodies, against their definitions."""

import gc
import math
import weakref

import numpy as np
import pytest

from rabble.engine import Grid, InvalidValueError
from rabble.engine.grid_views import MOST_KEPT
from rabble.systems.movement import body_grid, route_grid
from rabble.systems.navigation import Movement
from rabble.systems.navigation.clearance import body_size, clear_grid

INF = math.inf
CLASSES = [
    Movement("boat", terrain={"water": 1}, elsewhere=INF),
    Movement("wheels", terrain={"mud": 6, "forest": INF}, avoid={"danger": 2.0, "crowd": 0.5}),
    Movement("duck", terrain={"water": 0.5}, elsewhere=3, avoid={"danger": 1}),
    Movement("coward", avoid={"danger": 9}),
]


def by_definition(grid, movement, size):
    priced = grid.costs.copy()
    for y, x in np.ndindex(priced.shape):
        name = grid.terrain_at((x, y))[0]
        if name in movement.terrain:
            priced[y, x] = movement.terrain[name]
        elif movement.elsewhere is not None and priced[y, x] < INF:
            priced[y, x] = movement.elsewhere
    body = priced.copy()
    for name, weight in sorted(movement.avoid.items()):
        priced += weight * grid.layers.get(name, 0)
    clear = priced.copy()
    for y, x in np.ndindex(priced.shape):
        top, left = y - (size - 1) // 2, x - (size - 1) // 2
        square = priced[max(top, 0) : top + size, max(left, 0) : left + size]
        if square.shape != (size, size) or np.isinf(square).any():
            clear[y, x] = INF
    return body, priced, clear


def edit(grid, rng):
    cells = rng.integers(0, (grid.width, grid.height), (rng.choice([1, 2, 6, 150]), 2))
    layer = rng.choice(["danger", "crowd", "other"])
    match rng.integers(7):
        case 0:
            grid.set_layer(layer, rng.random(len(cells)), cells=cells)
        case 1:
            grid.set_layer(layer, None if rng.random() < 0.5 else rng.integers(0, 2, grid.costs.shape))
        case 2:
            grid.set(cells[:4], INF, terrain=rng.choice(["", "water"]))
        case 3:
            grid.set(np.argwhere(grid.walls.T)[::2], 1)
        case _:
            grid.set(cells, rng.choice([1, 2.5]), terrain=rng.choice(["", "water", "mud"]))


@pytest.mark.parametrize("seed", range(12))
def test_views_follow_edits_and_log_only_what_differs(seed):
    rng, grid = np.random.default_rng(seed), Grid(np.ones((11, 13)))
    movement, size = CLASSES[seed % 4], [2, 3, 4, 5, 11, 12][seed % 6]

    def views():
        route = route_grid(grid, movement)
        return body_grid(grid, movement), route, clear_grid(route, size)

    first = views()
    for _ in range(25):
        before = [(each.version, each.costs.copy()) for each in first]
        for _ in range(rng.choice([1, 1, 5])):
            edit(grid, rng)
        expected = by_definition(grid, movement, size)
        for each, same, costs, (version, earlier) in zip(views(), first, expected, before, strict=True):
            assert each is same and (each.costs == costs).all() and (each.walls == np.isinf(costs)).all()
            if each is not grid:
                assert each.changed_since(version).tolist() == np.argwhere(costs != earlier)[:, ::-1].tolist()


def test_a_view_outlasts_the_edit_log():
    grid = Grid(np.ones((40, 40)))
    wide = clear_grid(grid, 3)
    for turn in range(1101):
        grid.set((9, 9), 1 if turn & 1 else INF)
    assert clear_grid(grid, 3) is wide and wide.walls[8:11, 8:11].all() and len(wide.changed_since(0)) == 9


def test_what_is_equal_by_definition_is_the_same_grid():
    grid = Grid(np.ones((4, 4)))
    assert route_grid(grid, Movement("foot", avoid={"danger": 0})) is clear_grid(grid, 1) is grid
    assert body_grid(grid, CLASSES[3]) is grid
    barge = Movement("barge", terrain={"water": 1.0}, elsewhere=INF)
    assert route_grid(grid, barge) is route_grid(grid, CLASSES[0]) is body_grid(grid, barge)


def test_only_so_many_views_are_kept_and_they_go_with_their_grid():
    grid = Grid(np.ones((4, 4)))
    in_use, made = clear_grid(route_grid(grid, CLASSES[1]), 2), []
    for cost in range(1, 100):
        route = route_grid(grid, Movement("any", elsewhere=cost))
        made += [weakref.ref(route), weakref.ref(clear_grid(route, 2))]
        assert clear_grid(route_grid(grid, CLASSES[1]), 2) is in_use
    assert sum(each() is not None for each in made) == MOST_KEPT - 2
    gc.disable()
    try:
        del grid, route
        assert not any(each() for each in made)
    finally:
        gc.enable()


def test_a_view_refuses_edits_and_its_copy_takes_them():
    wide = clear_grid(Grid(np.ones((4, 4))), 2)
    with pytest.raises(InvalidValueError, match="worked out from another"):
        wide.set((0, 0), 2)
    own = wide.copy()
    own.set((0, 0), 2)
    assert (own.costs[0, 0], wide.costs[0, 0]) == (2, 1)


def test_the_size_of_a_body():
    radii = [0, 0.3, 0.5, 0.5004, 0.51, 1, np.float32(1.5), 1.6]
    assert list(map(body_size, radii)) == [1, 1, 1, 1, 2, 2, 3, 4]
