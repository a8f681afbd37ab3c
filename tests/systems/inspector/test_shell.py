"""The key, the layout, the view of the game, and what plugins add."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from imgui_bundle import imgui

from rabble.components import Health, Position, Sprite, Steering, View
from rabble.engine import App, Grid, InvalidValueError, NotFoundError, PopScene, PushScene, Scenes
from rabble.engine.graphics import Camera, inspector_key, set_inspector_key
from rabble.engine.testing import assert_survives_save
from rabble.systems.camera import camera_plugin
from rabble.systems.inspector import add_overlay, add_panel
from rabble.systems.inspector.shell.viewing import pick
from rabble.systems.rendering import rendering_plugin

EXAMPLE = Path(__file__).parents[3] / "examples" / "an_inspector_panel.py"
SIZE = (640, 360)
RED, GREEN, GOLD = (255, 0, 0), (0, 255, 0), (255, 210, 74)
NEAR, FAR = 1, 2

pytestmark = [pytest.mark.gl, pytest.mark.usefixtures("bare")]


def field(seed=0):
    app = App(Grid(np.ones((40, 200))), seed=seed)
    app.add_plugins(rendering_plugin, camera_plugin)
    app.world.spawn(Position(20, 20), Sprite("square", tint=0xFF0000FF), View(size=(32, 18)))
    app.world.spawn(Position(150, 10), Sprite("square", tint=0x00FF00FF))
    add_panel(app, "Notes", lambda inspection: imgui.text(f"selected {inspection.selected}"))
    return app


@pytest.fixture
def app():
    with field() as app:
        yield app


def middle_of(driver, color):
    ys, xs = (np.asarray(driver.screenshot()) == color).all(axis=2).nonzero()
    return (xs.mean() + 0.5, ys.mean() + 0.5) if len(xs) else None


def middle_of_view(driver):
    return pytest.approx(np.reshape(driver.inspector.router.screen.view, (2, 2)).mean(axis=0), abs=1.5)


@pytest.mark.parametrize("scale", [1.0, 1.5, 2.0])
def test_a_click_selects_what_is_drawn_there_at_any_size_and_density(inspect, app, scale):
    driver = inspect(app, size=(round(500 * scale), round(300 * scale)), scale=scale)
    for size in (driver.controls.size, (900, 500)):
        driver.controls.size = size
        driver.frame(2)
        x, y = middle_of(driver, RED)
        assert driver.screenshot().size == size and (x, y) == middle_of_view(driver)
        driver.click((x + 60, y + 60))
        assert "selected 0" in driver.text and middle_of(driver, GOLD) is None
        driver.click((x, y))
        assert "selected 1" in driver.text and middle_of(driver, GOLD) == pytest.approx((x, y), abs=1.5)
    assert driver.inspector.router.screen.view[1] == pytest.approx(21 * scale, abs=1)
    driver.click("Panels")
    assert "Reset the layout" in driver.text


def test_a_window_of_no_size_is_survived(inspect, app):
    driver = inspect(app, size=(1, 1))
    for size in ((30, 20), (1, 500), SIZE):
        driver.controls.size = size
        driver.frame(2)
    driver.click("Panels")
    driver.click("Reset the layout")
    assert middle_of(driver, RED) == middle_of_view(driver)


def test_closing_gives_back_the_very_picture_and_leaves_no_file(inspect, app, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = app.screenshot(size=SIZE).tobytes()
    driver = inspect(app, size=SIZE)
    driver.click_unit(NEAR)
    driver.drag((100, 100), (160, 130))
    driver.controls.scroll = -3
    driver.frame()
    driver.press("f12")
    assert driver.screenshot().tobytes() == before
    driver.close()
    assert not list(tmp_path.iterdir())


def test_the_selection_outlasts_closing(inspect, app):
    checksum, driver = app.checksum(), inspect(app, size=SIZE)
    driver.click_unit(NEAR)
    first = driver.inspection
    driver.press("f12")
    driver.press("f12")
    assert driver.inspection is not first and driver.inspection.selected == NEAR
    assert app.checksum() == checksum


def test_the_free_camera_reaches_what_the_games_view_never_shows(inspect, app):
    driver = inspect(app, size=SIZE)
    view, (x, y) = app.world.resource(Camera).view, middle_of(driver, RED)
    driver.drag((100, 100), (160, 130))
    assert middle_of(driver, RED) == pytest.approx((x + 60, y + 30), abs=1) and not driver.inspection.selected
    assert middle_of(driver, GREEN) is None
    driver.controls.scroll = -12
    driver.point((10, 200))
    driver.click_unit(FAR)
    assert driver.inspection.selected == FAR and app.world.resource(Camera).view == view
    driver.press("g")
    assert middle_of(driver, RED) == (x, y)


def test_a_game_that_moves_its_camera_as_it_draws_moves_only_its_own(inspect, app):
    wanted = [20, 20]
    app.world.remove(NEAR, View)
    app.add_draw(lambda world, canvas: setattr(world.resource(Camera), "center", wanted), order=-500)
    driver = inspect(app, size=SIZE)
    driver.inspection.select(FAR, look=True)
    wanted[0] = 30
    driver.frame(2)
    assert middle_of(driver, GREEN) == middle_of_view(driver)
    assert app.world.resource(Camera).center == (30, 20)


def test_the_camera_looks_at_a_unit_once_or_follows_it(inspect, app):
    driver, far = inspect(app, size=SIZE), app.world.get(FAR, Position)
    driver.inspection.select(FAR, look=True)
    driver.frame()
    assert middle_of(driver, GREEN) == middle_of_view(driver)
    far.x -= 50
    driver.frame()
    assert middle_of(driver, GREEN) is None
    driver.press("f")
    far.y += 5
    driver.frame()
    assert middle_of(driver, GREEN) == middle_of_view(driver)


def test_a_unit_that_is_gone_is_selected_again_when_it_is_back(inspect, app):
    driver, alive = inspect(app, size=SIZE), app.snapshot()
    driver.click_unit(NEAR)
    app.world.despawn(NEAR)
    driver.press("f")
    assert "selected 0" in driver.text and "entity 1 is not there" in driver.text
    app.restore(alive)
    driver.frame()
    assert "selected 1" in driver.text


def test_picking_prefers_units_to_scenery_and_knows_their_size():
    with App() as app:
        world = app.world
        assert pick(world, (0, 0), 1) == 0
        stone, player = world.spawn(Position(0, 0)), world.spawn(Position(0.6, 0), Health(1))
        giant = world.spawn(Position(10, 0), Steering(radius=3))
        picked = [pick(world, (x, 0), 0.1) for x in (-0.3, 0.2, 7.5, 5)]
        assert picked == [stone, player, giant, 0]


def test_each_scene_has_its_own_inspection_until_it_closes(inspect):
    def pause(seed):
        app = App()
        add_panel(app, "Other", lambda inspection: imgui.text("in the pause"), place="left")
        return app

    closed = []
    with Scenes(field, pause) as scenes:
        driver = inspect(scenes, size=SIZE, paused=False)
        driver.click_unit(NEAR)
        driver.inspection.on_close(lambda: closed.append("field"))
        scenes.send(PushScene("pause"))
        driver.frame(3)
        driver.inspection.on_close(lambda: closed.append("pause"))
        assert "in the pause" in driver.text and "selected" not in driver.text
        scenes.send(PopScene())
        driver.frame(3)
        assert "selected 1" in driver.text and closed == ["pause"]
        driver.press("f12")
        assert closed == ["pause", "field"]


def test_the_menus_switch_panels_overlays_and_the_hud(inspect, app):
    add_overlay(app, "50% ## green", lambda inspection, canvas: canvas.circle((25, 20), 1, 0x00FF00FF))
    app.add_draw(lambda world, canvas: canvas.screen.rect((0, 300), (20, 320), 0x0000FFFF), order=100)
    driver = inspect(app, size=SIZE)
    assert middle_of(driver, GREEN) is None and middle_of(driver, (0, 0, 255))
    driver.click("Overlays")
    driver.click("50% ## green")
    driver.click("The game's HUD and menus (H)")
    driver.click("Overlays")
    assert middle_of(driver, GREEN) and middle_of(driver, (0, 0, 255)) is None
    for is_shown in (False, True):
        driver.click("Panels")
        driver.click("Notes")
        assert ("selected" in driver.text) == is_shown == (driver.inspector.router.screen.view[2] < SIZE[0])


def test_what_raises_shows_its_error_and_the_game_goes_on(inspect, app):
    broken = [True]

    def panel(inspection):
        imgui.begin_child("left open")
        imgui.push_id("too")
        if broken:
            raise ValueError("100% ## wrong")
        imgui.text("mended")
        imgui.pop_id()
        imgui.end_child()

    add_panel(app, "Broken", panel, place="left")
    add_overlay(app, "Torn", lambda inspection, canvas: 1 / 0, shown=True)
    driver = inspect(app, size=SIZE, paused=False, strict=False)
    assert any(widget.label.startswith("ValueError: 100% ## wrong") for widget in driver.widgets)
    assert "Torn is switched off. ZeroDivisionError" in driver.notices[0]
    assert len(driver.errors) == 2 and app.world.tick == 3 and "selected 0" in driver.text
    broken.clear()
    driver.click("Try again")
    assert "mended" in driver.text


def test_the_example_feeds_the_hungriest_by_a_command(inspect):
    found = runpy.run_path(str(EXAMPLE))
    level = found["Hunger"].level
    with found["build"]() as app:
        flock, driver = app.world.query(found["Hunger"]), inspect(app, size=(800, 450))
        hungriest, before = flock[level].argmax(), app.checksum()
        driver.click("Find the hungriest")
        assert app.checksum() == before
        driver.click("Feed it")
        assert_survives_save(app, found["build"], ticks=3)
        assert flock[level].argmin() == hungriest


def test_bad_panels_and_overlays_are_refused(app):
    with pytest.raises(InvalidValueError, match="already has one named 'Notes'"):
        add_panel(app, "Notes", lambda inspection: None)
    with pytest.raises(InvalidValueError, match="expected a name"):
        add_overlay(app, "", lambda inspection, canvas: None)
    with pytest.raises(NotFoundError, match="'right'"):
        add_panel(app, "A", lambda inspection: None, place="rigth")
    with pytest.raises(TypeError, match="inspection, canvas"):
        add_overlay(app, "A", lambda canvas: None)


def test_the_key_can_be_changed_or_switched_off(inspect, app, monkeypatch):
    monkeypatch.setattr(inspector_key, "_key", "f12")
    heard = []
    app.add_controls(lambda world, controls: heard.extend(e.name for e in controls.events if e.down))
    set_inspector_key(None)
    driver = inspect(app, size=SIZE)
    assert driver.inspector is None
    set_inspector_key("grave")
    driver.press("grave")
    assert driver.inspector.is_open and heard == ["f12"]
    with pytest.raises(NotFoundError, match="f11"):
        set_inspector_key("f11")


WITHOUT_THE_EXTRA = """
import functools, runpy, sys, types
from rabble.engine.graphics import Controls, context, frames
from rabble.engine.graphics.inspector_key import InspectorKey

app = runpy.run_path(sys.argv[1])["build"]()
renderer, controls = context.current_renderer(), Controls((640, 360))
key = InspectorKey(app, types.SimpleNamespace(renderer=renderer))

def frame(seconds):
    controls.dt = seconds
    events = key.read(controls).events
    shown = key.draw(controls.size, functools.partial(frames._draw_game, app, renderer))
    controls.next_frame()
    return events, shown.read()

before = frame(0)
assert not [name for name in sys.modules if "imgui" in name or "inspector.shell" in name]
sys.modules["imgui_bundle"] = None
controls.press("f12")
events, picture = frame(0)
assert not events and picture != before[1] and frame(11) == before
"""


def test_without_the_extra_the_key_gives_the_line_that_installs_it():
    done = subprocess.run(
        [sys.executable, "-P", "-c", WITHOUT_THE_EXTRA, EXAMPLE], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert 'pip install "rabble[inspector]"' in done.stderr and "Traceback" not in done.stderr
