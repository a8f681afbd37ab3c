import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import moderngl
import numpy as np
import pytest

from rabble.components import Position, Steering
from rabble.engine import App, Grid, History, InvalidValueError
from rabble.engine.graphics import Atlas, Camera, TileLayer
from rabble.systems.rendering import Terrain, plain_terrain, rendering_plugin

pytestmark = pytest.mark.gl


@dataclass
class Edit:
    cells: list
    costs: list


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


def picture(app, view=((19.3, 14.6), 7.3)):
    camera = app.world.resource(Camera)
    camera.center, camera.zoom = view
    return np.asarray(app.screenshot(size=(320, 200)))


def painted_anew(grid, *view):
    with App(grid) as app:
        app.add_plugins(rendering_plugin)
        return picture(app, *view)


def test_edits_rewinds_and_loads_give_the_picture_of_a_full_repaint(tmp_path):
    rng, costs = np.random.default_rng(3), [0.5, 1, 1, 3, np.inf, np.inf]
    with App(Grid(rng.choice(costs, (41, 37)))) as app:
        app.add_plugins(rendering_plugin)
        app.add_command(Edit, lambda world, edit: world.grid.set(edit.cells, edit.costs))
        history, shots = History(app), []

        def look():
            shots.append((picture(app), app.world.grid.copy()))

        look()
        for count in (1, 1, 1, 2, 5, 30, 60, 900, 1):
            cells = rng.integers(0, (37, 41), (count, 2)).tolist() + [[0, 0], [36, 20]] * (count == 2)
            app.send(Edit(cells, rng.choice(costs, len(cells)).tolist()))
            app.step()
            look()
        app.save(tmp_path / "game.save")
        for tick in (8, 5, 4, 0):
            history.rewind_to(tick)
            look()
            assert (shots[-1][0] == shots[tick][0]).all()
        history.close()
        app.load(tmp_path / "game.save")
        look()
        for edit in range(1101):  # more than the grid remembers
            app.world.grid.set((9, 9), (1, np.inf)[edit % 2])
        look()
    assert len({shot.tobytes() for shot, _ in shots}) > 6
    for shot, grid in shots:
        assert (shot == painted_anew(grid)).all()


def test_a_door_repaints_and_uploads_only_the_cells_beside_it(monkeypatch):
    with App(Grid(np.ones((200, 300)))) as app:
        app.add_plugins(rendering_plugin)
        picture(app)
        painted, sent = [], []
        tiles, write = plain_terrain._tiles, moderngl.Texture.write
        monkeypatch.setattr(plain_terrain, "_tiles", lambda *a: painted.append(a[0].size) or tiles(*a))
        monkeypatch.setattr(
            moderngl.Texture, "write", lambda *a, **k: sent.append(a[1].size) or write(*a, **k)
        )
        app.world.grid.set([(10, 10), (250, 150)], np.inf)
        picture(app)
    assert (painted, sent) == ([10], [2, 2])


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


def test_floor_and_wall_images_follow_edits_small_and_large():
    rng = np.random.default_rng(0)
    with App(Grid(np.where(rng.random((10, 20)) < 0.3, np.inf, 2))) as app:
        app.add_plugins(rendering_plugin)
        grid, terrain = app.world.grid, app.world.resource(Terrain)
        for name, color in (("moss", (0, 255, 0)), ("brick", (255, 0, 0))):
            app.world.resource(Atlas).add(name, np.full((4, 4, 3), color, np.uint8))
        terrain.use_images("moss", "brick")
        for edits in (1, 5, 150, 5):
            grid.set(rng.permutation(np.argwhere(grid.costs.T))[:edits], rng.choice([1, np.inf], edits))
            middles = np.asarray(app.screenshot(size=(200, 100)))[5::10, 5::10]
            assert (middles == np.where(grid.walls[..., None], (255, 0, 0), (0, 255, 0))).all()
        with pytest.raises(InvalidValueError, match="two images' names"):
            terrain.use_images(["moss", "brick"], None)


def test_water_and_other_terrain_that_costs_what_turf_does_look_different_from_it():
    with App(Grid(np.ones((3, 6)))) as app:
        app.add_plugins(rendering_plugin)
        picture(app)
        app.world.grid.set((2, 1), 1, terrain="water")
        app.world.grid.set((4, 1), 1, terrain="lake")
        assert (picture(app, ((3, 1.5), 20)) == painted_anew(app.world.grid, ((3, 1.5), 20))).all()
        turf, water, lake = cells(app)[::2]
    assert water.argmax() == 2 and min(np.abs(lake - other).sum() for other in (turf, water)) > 30
