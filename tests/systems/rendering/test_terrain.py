import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from rabble.components import Position, Steering
from rabble.engine import App, Grid, InvalidValueError
from rabble.engine.graphics import Camera, TileLayer
from rabble.systems.rendering import Terrain, rendering_plugin

pytestmark = pytest.mark.gl


@pytest.fixture
def app():
    with App(Grid([[1, 1, np.inf, 0.5, 2, 9]] * 3)) as app:
        app.add_plugins(rendering_plugin)
        yield app


def cells(app):
    """The colour in the middle of each cell of the middle row."""
    return np.asarray(app.screenshot(size=(120, 60)))[30, 10::20].astype(int)


def test_the_default_fits_the_grid_tells_costs_apart_and_follows_edits(app):
    colors = cells(app)
    assert app.world.resource(Camera).view == (0, 0, 6, 3)
    differences = np.abs(colors[:, None] - colors).sum(axis=2)
    assert differences[0, 1] < 10
    assert differences[1:, 1:][~np.eye(5, dtype=bool)].min() > 20
    app.world.grid.set((0, 1), np.inf)
    assert (cells(app)[0] == colors[2]).all()


def test_a_game_paints_its_own_once_for_each_state_of_the_grid(app):
    calls = []

    def paint(atlas, grid):
        calls.append(grid.version)
        return [TileLayer(["square"], np.where(grid.walls, 0, -1))]

    app.world.resource(Terrain).use(paint)
    app.step()
    assert not calls
    for _ in range(2):
        assert (cells(app)[:, 0] == 255).tolist() == [0, 0, 1, 0, 0, 0]
    app.world.grid.set((5, 1), np.inf)
    assert (cells(app)[:, 0] == 255).tolist() == [0, 0, 1, 0, 0, 1]
    assert len(calls) == 2
    app.world.resource(Terrain).use([TileLayer(["square"], [[0]], origin=(1, 1))])
    assert (cells(app)[:, 0] == 255).tolist() == [0, 1, 0, 0, 0, 0]


def test_terrain_that_is_not_layers_is_refused(app):
    terrain = app.world.resource(Terrain)
    with pytest.raises(InvalidValueError, match="list of TileLayers"):
        terrain.use(TileLayer(["square"], [[0]]))
    terrain.use(lambda atlas, grid: None)
    with pytest.raises(InvalidValueError, match="must return a list of TileLayers"):
        cells(app)


def test_on_the_plane_the_view_holds_the_bodies_until_it_is_moved():
    with App() as app:
        app.add_plugins(rendering_plugin)
        camera = app.world.resource(Camera)
        app.world.spawn(Position(1000, 500), Steering())
        runner = app.world.get(app.world.spawn(Position(1010, 500), Steering()), Position)
        for runner.x in (1010, 1060):
            pixels = np.asarray(app.screenshot(size=(640, 360)))
            xs, ys = camera.to_screen([(1000, 500), runner.xy]).astype(int).T
            assert pixels[ys, xs].min() > 150
        camera.pan(1, 0)
        view, runner.x = camera.view, 2000
        app.screenshot(size=(640, 360))
        assert camera.view == view


def test_the_code_in_the_manual_runs(tmp_path):
    page = (Path(__file__).parents[3] / "docs" / "rendering.md").read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True, timeout=120)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["game.gif", "game.png"]
