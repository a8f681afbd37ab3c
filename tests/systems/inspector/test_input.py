"""The inspector's keys and clicks never reach the game."""

import random
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from imgui_bundle import imgui

from rabble.engine import load_replay
from rabble.engine.graphics import Camera, Controls, Playback
from rabble.engine.graphics.replay_viewer import viewing
from rabble.engine.graphics.timeline import Timeline
from rabble.engine.ui.interface import Interface
from rabble.systems.inspector import add_panel
from rabble.systems.inspector.shell.routing import Router, Screen

EXAMPLE = Path(__file__).parents[3] / "examples" / "actions_and_menus.py"
SIZE = (640, 360)
IN_GAME, ON_PANEL = (150, 200), (600, 300)

pytestmark = [pytest.mark.gl, pytest.mark.usefixtures("bare")]


@pytest.fixture
def game():
    """Actions, a HUD with a button, and a pause menu. `heard` is all that its controls were given."""
    found = SimpleNamespace(**runpy.run_path(str(EXAMPLE)), heard=[], name="", clicks=0)

    def panel(inspection):
        found.name = imgui.input_text("Name", found.name)[1]
        found.clicks += imgui.button("Count")

    def listen(world, controls):
        found.heard += [(event.name, event.down) for event in controls.events + controls._taken_releases]
        found.heard += [("scroll", controls.scroll)] * bool(controls.scroll)

    with found.build() as found.app:
        found.world, found.hero = found.app.world, found.app.world.resource(found.Hero)
        found.app.controls.insert(0, listen)
        add_panel(found.app, "Form", panel)
        yield found


def open_menus(game):
    return len(game.world.resource(Interface)._open)


def test_nothing_done_in_the_inspector_reaches_the_game(inspect, game):
    driver = inspect(game.app, size=SIZE, paused=False)
    driver.click("Count")
    driver.click("Name")
    for key in "wasdr":
        driver.controls.press(key)
        driver.type(key)
        driver.controls.release(key)
    driver.press("enter")
    driver.press("escape")
    driver.click_unit(game.hero.entity)
    driver.click((driver.inspector.router.screen.view[2] - 20, 35))  # the HUD's button
    for button in ("mouse_left", "mouse_middle", "mouse_right"):
        driver.drag(IN_GAME, ON_PANEL, button)
    for place in (IN_GAME, ON_PANEL):
        driver.controls.scroll = 2
        driver.point(place)
    driver.press("f12")
    assert (game.clicks, game.name, game.heard, open_menus(game)) == (1, "wasdr", [], 0)
    driver.controls.mouse_inside = False
    with game.build() as untouched:
        untouched.step(game.world.tick)
        assert game.hero == untouched.world.resource(game.Hero)


def test_the_game_does_not_learn_where_the_mouse_is(inspect, game):
    driver = inspect(game.app, size=SIZE, paused=False)
    driver.drag(IN_GAME, (200, 100))
    with game.build() as untouched:
        untouched.step(game.world.tick)
        assert game.app.checksum() == untouched.checksum()


def test_keys_held_at_the_opening_are_released_once(inspect, game):
    driver = inspect(game.app, size=SIZE, opened=False)
    driver.controls.press("d")
    driver.frame(2)
    assert game.MOVE.value(game.world) == (1, 0)
    driver.press("f12")
    assert game.MOVE.value(game.world) == (0, 0)
    driver.press("f12")
    driver.controls.release("d")
    driver.frame()
    assert game.heard == [("d", True), ("d", False)]


def test_a_menus_button_that_is_held_at_the_opening_is_not_clicked(inspect, game):
    driver = inspect(game.app, size=SIZE, opened=False)
    driver.press("escape")
    driver.frame(12)
    menu = game.world.resource(Interface)._open[0]
    left, top, right, bottom = (side * menu.pen.hud.scale for side in next(iter(menu.choices())).box)
    resume = (left + right) / 2, (top + bottom) / 2
    driver.point(resume)
    driver.controls.press("mouse_left")
    driver.frame()
    driver.press("f12")
    driver.controls.release("mouse_left")
    driver.press("f12")
    assert open_menus(game) == 1
    driver.click(resume)
    assert open_menus(game) == 0


def test_a_key_that_went_down_in_the_inspector_stays_out_after_it_closes(inspect, game):
    driver = inspect(game.app, size=SIZE)
    driver.controls.press("w")
    driver.press("f12")
    assert not driver.games_controls.held("w")
    driver.controls.release("w")
    driver.press("a")
    assert game.heard == [("a", True), ("a", False)]


@pytest.mark.parametrize("by_key", [True, False])
def test_the_game_can_be_played_until_a_panel_is_clicked(inspect, game, by_key):
    driver = inspect(game.app, size=SIZE)
    driver.click("Name")
    driver.press("f8") if by_key else driver.click("the game")
    assert game.heard == []
    driver.click(game.world.resource(Camera).to_screen((5, 7)) + driver.inspector.router.screen.view[:2])
    assert game.hero.blinks == 2 and game.AIM.value(game.world) == pytest.approx((5, 7), abs=0.01)
    assert not driver.inspection.selected
    driver.controls.press("d")
    driver.type("d")
    driver.frame()
    assert game.MOVE.value(game.world) == (1, 0) and game.name == ""
    driver.click("Count")
    assert game.MOVE.value(game.world) == (0, 0) and (game.clicks, game.hero.blinks) == (1, 2)


def test_a_drag_from_the_game_ends_there_even_over_a_panel(inspect, game):
    driver = inspect(game.app, size=SIZE)
    driver.press("f8")
    driver.drag(IN_GAME, "Count")
    assert game.heard == [("mouse_left", True), ("mouse_left", False)] and game.clicks == 0


def test_a_click_that_closes_a_menu_of_the_inspector_picks_nothing(inspect, game):
    driver = inspect(game.app, size=SIZE)
    driver.click("Panels")
    driver.click_unit(game.hero.entity)
    assert not driver.inspection.selected
    driver.click_unit(game.hero.entity)
    assert driver.inspection.selected == game.hero.entity


def test_losing_the_focus_clicks_nothing(inspect, game):
    driver = inspect(game.app, size=SIZE)
    for target in ("Count", driver.pixel_of(game.hero.entity)):
        driver.point(target)
        driver.controls.press("mouse_left")
        driver.frame()
        driver.controls.release()
        driver.frame(2)
    assert game.clicks == 0 and not driver.inspection.selected


def test_the_gamepad_and_the_close_button_still_reach_the_game(inspect, game):
    driver = inspect(game.app, size=SIZE)
    driver.controls.tilt("left_stick", (0, 1))
    driver.frame(2)
    assert game.MOVE.value(game.world) == (0, 1)
    driver.controls.quit()
    driver.frame()
    assert driver.games_controls.quitting


def test_typing_keeps_its_order_within_a_frame_and_uses_the_clipboard(inspect, game):
    driver = inspect(game.app, size=SIZE)
    driver.click("Name")
    driver.controls._typed.append((0, "ax"))
    driver.controls.press("backspace")
    driver.controls.release("backspace")
    driver.type("é\r")
    driver.frame(4)
    driver.press("ctrl", "a")
    driver.press("ctrl", "c")
    assert game.name == driver.clipboard == "aé"
    driver.clipboard = "pasted"
    driver.press("ctrl", "v")
    assert game.name == "pasted"


def test_the_replay_viewer_hears_nothing_until_it_is_played(inspect, game, tmp_path):
    with game.build() as recorded:
        recorded.record_replay(tmp_path / "a.replay")
        recorded.step(50)
    del game.app.controls[-1]  # the example's own pausing
    with viewing(game.app, load_replay(tmp_path / "a.replay"), 10):
        driver = inspect(game.app, size=SIZE)
        screen = driver.inspector.router.screen
        timeline, (width, height) = Timeline(screen.view_size), screen.view_size
        y = next(y for y in range(height) if timeline.on_track((width / 2, y))) + 2
        on_track = screen.view[0] + width / 2, screen.view[1] + y
        driver.press("space")
        driver.press("end")
        driver.click(on_track)
        assert game.world.tick == 10 and game.world.resource(Playback).paused
        driver.press("f8")
        driver.click(on_track)
        assert 15 < game.world.tick < 35


@pytest.mark.parametrize("seed", range(20))
def test_in_any_input_the_game_hears_its_own_presses_and_a_release_for_each(seed):
    rng, window, router = random.Random(seed), Controls(SIZE), Router(lambda: None)
    is_open = playing = False
    expected, presses, held = [], [], set()
    for frame in range(101):
        for _ in range(rng.randrange(5) if frame < 100 else 0):
            name = rng.choice(["w", "shift", "mouse_left", "mouse_right", "f8", "f12", "pad_a"])
            window.move(place := rng.choice([IN_GAME, ON_PANEL]))
            if window.held(name):
                window.release(name)
                continue
            window.press(name)
            if name == "f12":
                is_open, playing = not is_open, False
                break  # the frame in which it opens has no view yet
            if name == "f8" and is_open:
                playing = not playing
            elif name.startswith("mouse") and is_open and place == ON_PANEL:
                playing = False
            elif playing or not is_open or name == "pad_a":
                expected.append(name)
        if frame == 100 or rng.random() < 0.05:
            window.release()
        router.screen = Screen((0, 20, 400, 360))
        games = router.route(window)
        for event in games.events:
            assert event.down != (event.name in held)
            held ^= {event.name}
            presses += [event.name] * event.down
        assert held == games._held <= window._held
        assert playing or not is_open or held <= {"pad_a"}
        window.next_frame()
    assert presses == expected and not held
