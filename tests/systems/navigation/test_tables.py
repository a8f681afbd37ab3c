"""The tables under every search: right when built, and the same after an edit as if built anew."""

import numpy as np
import pytest
from scipy import ndimage

from rabble.components import space
from rabble.engine import Grid
from rabble.systems.navigation import (
    clearance,
    corridors,
    edits,
    fields,
    find_path,
    ground,
    lookahead,
    orders,
    routes,
    shared_fields,
    sorting,
    zones,
)
from rabble.systems.navigation.methods import Methods
from rabble.systems.navigation.terrain import Terrain


def random_grid(rng, kinds):
    shape = rng.integers(1, 90, 2)
    scale = rng.choice([1, 3, 20])
    patches = rng.choice(kinds, shape // scale + 1)
    return Grid(np.kron(patches, np.ones((scale, scale)))[: shape[0], : shape[1]])


def edit(rng, grid, kinds):
    corner = rng.integers(0, (grid.width, grid.height))
    cells = np.minimum(
        corner + rng.integers(0, 6, (rng.integers(1, 20), 2)), (grid.width - 1, grid.height - 1)
    )
    grid.set(cells, rng.choice(kinds))


def tables(terrain):
    held = terrain.zones
    numbers = np.unique(held.of_cell[held.of_cell > 0])
    links = [slice(*held.table[zone, 2:]) for zone in numbers]
    return {
        "numbers": [terrain.lowest_cost, terrain.highest_cost, terrain.digest],
        "cells": [each.tolist() for each in (terrain.moves, terrain.ground, held.of_cell, held.ease)],
        "zones": [held.table[numbers].tolist(), held.regions[numbers].tolist()],
        "links": [(held.linked[span].tolist(), held.link_costs[span].tolist()) for span in links],
    }


@pytest.mark.parametrize("seed", range(40))
def test_tables_that_follow_edits_equal_new_ones(seed):
    rng = np.random.default_rng(seed)
    kinds = [1, 1, 1, np.inf] + [0.5, 4] * (seed % 2)
    grid = random_grid(rng, kinds)
    terrain, methods = grid.derived(Terrain), grid.derived(Methods)
    tables(terrain)
    methods.build_jumps()
    for _ in range(8):
        for _ in range(rng.integers(1, 4)):
            edit(rng, grid, [1, np.inf, *kinds[4:]])
        if grid.derived(Methods) is not methods:  # a tiny grid soon forgets its edits
            assert grid.costs.size < 60
            return
        fresh = Methods(grid.copy())
        fresh.build_jumps()
        assert tables(terrain) == tables(fresh.terrain)
        assert np.array_equal(methods.jumps, fresh.jumps)


def test_a_door_touches_only_the_blocks_around_it(monkeypatch):
    grid = Grid(np.ones((160, 160)))
    held, surveyed = grid.derived(Terrain).zones, []
    monkeypatch.setattr(held, "survey", lambda costs, moves, *blocks: surveyed.extend(map(len, blocks)))
    grid.set([(80, y) for y in range(70, 74)], np.inf)
    grid.derived(Terrain)
    assert surveyed == [1, 9]


@pytest.mark.parametrize("seed", range(20))
def test_regions_nearest_cells_and_open_ground_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    grid = random_grid(rng, [1, 1, np.inf])
    terrain = grid.derived(Terrain)
    labels, count = ndimage.label(~grid.walls)
    ours = terrain.zones.regions[terrain.zones.of_cell]
    assert len(set(zip(labels.ravel().tolist(), ours.tolist(), strict=True))) == len(set(ours.tolist()))
    assert ours.max() == count

    y, x = np.divmod(np.arange(grid.costs.size), grid.width)
    for start in rng.choice(np.flatnonzero(labels), 10) if count else ():
        goal = rng.integers(grid.costs.size)
        squared = (x - x[goal]) ** 2 + (y - y[goal]) ** 2
        found = terrain.nearest_reachable(start, goal)
        assert labels.flat[found] == labels.flat[start]
        assert squared[found] == squared[labels.ravel() == labels.flat[start]].min()

    room = ndimage.distance_transform_cdt(np.pad(~grid.walls, 1), "chessboard")[1:-1, 1:-1].ravel()
    assert np.array_equal(terrain.ground[room > 1], ground.OPEN + np.minimum(room[room > 1] - 2, 14))
    assert (terrain.ground[room == 1] < ground.OPEN).all()


@pytest.mark.parametrize("seed", range(6))
def test_a_link_costs_what_the_way_between_its_anchors_does(seed):
    grid = Grid(np.where(np.random.default_rng(seed).random((16, 32)) < 0.3, np.inf, 2.0))
    held = grid.derived(Terrain).zones
    for zone in np.unique(held.of_cell[held.of_cell > 0]):
        for link in range(*held.table[zone, 2:]):
            best = find_path(grid, held.table[zone, :2], held.table[held.linked[link], :2]).cost
            assert best - 1e-3 <= held.link_costs[link] <= 2 * best


def test_copies_of_constants_agree():
    for original, copies, names in (
        (ground, (zones, shared_fields, edits), "BLOCK"),
        (ground, (lookahead,), "OPEN WALL"),
        (ground, (fields,), "OPEN"),
        (zones, (corridors, edits), "X Y FIRST_LINK END_LINK"),
        (lookahead, (corridors,), "ROW CELL END NEED NEEDS_PIECE"),
        (routes, (sorting,), "SIZES"),
        (clearance, (sorting,), "SQUEEZE"),
        (space, (orders,), "FAR"),
    ):
        for name in names.split():
            assert {getattr(copy, name) for copy in copies} == {getattr(original, name)}
