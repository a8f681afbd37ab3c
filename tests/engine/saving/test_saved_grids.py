"""Terrain and layers in a save."""

import numpy as np
import pytest

from rabble.engine import App, Grid, RabbleError


@pytest.fixture
def saved(path):
    with App(Grid(np.ones((3, 4)), terrain={"вода": np.eye(3, 4, dtype=bool)})) as app:
        app.world.grid.set((3, 0), 2, terrain="mud")
        app.world.grid.set_layer("danger", [0.1, 7], cells=[(1, 0), (3, 2)])
        app.world.grid.set_layer("calm", 0)
        app.save(path)
        return app.checksum()


@pytest.mark.parametrize(
    "grid", [None, Grid([[1]]), Grid(np.ones((3, 4)), terrain={"ice": np.ones((3, 4), bool)})]
)
def test_they_replace_whatever_the_app_had(saved, path, grid):
    with App(grid) as app:
        if grid:
            app.world.grid.set_layer("other", 1)
        app.load(path)
        grid = app.world.grid
        assert app.checksum() == saved and list(grid.layers) == ["calm", "danger"]
        assert grid.terrain_at([(1, 1), (3, 0), (1, 0)]).tolist() == ["вода", "mud", ""]
        assert grid.layers["danger"][[0, 2], [1, 3]].tolist() == [0.1, 7]


def test_a_plain_grid_is_saved_without_them(path, opened):
    with App(Grid([[1]], terrain={"mud": [[True]]})) as app:
        app.world.grid.set((0, 0), 1)
        app.save(path)
    assert not {"terrain", "layers"} & opened(path).state.keys()


def danger(file, part):
    return file.arrays[file.state["layers"]["danger"][part]]


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda file: file.state["terrain"]["names"].pop(), "does not match its list of names"),
        (lambda file: file.state["terrain"].update(names=["a", "a"]), "does not match its list of names"),
        (lambda file: file.state["terrain"].update(names=["a", 5]), "A terrain needs a name"),
        (lambda file: file.state["terrain"].update(names=["a", []]), "damaged"),
        (lambda file: file.state.update(layers=[1]), "the grid's layers"),
        (lambda file: file.state["layers"]["danger"].pop("cells"), "damaged"),
        (lambda file: danger(file, "cells").put(0, 12), r"Cell \(0, 3\) is outside"),
        (lambda file: danger(file, "cells").put(0, -1), "is outside"),
        (lambda file: danger(file, "values").put(0, np.nan), r"'danger' can't hold nan at \(1, 0\)"),
    ],
)
def test_wrong_ones_are_refused(saved, path, opened, spoil, said):
    file = opened(path)
    spoil(file)
    file.seal()
    with App(Grid([[1]])) as app:
        before = app.checksum()
        with pytest.raises(RabbleError, match=said):
            app.load(path)
        assert app.checksum() == before
