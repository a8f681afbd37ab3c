"""Drives real windows with xdotool. The game runs in a child process, and prints its state each frame."""

import json
import queue
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageGrab

EXAMPLE = Path(__file__).parents[3] / "examples" / "draw_and_click.py"

GAME = """
import json, runpy, sys
import numpy as np
from rabble.components import Position, Sprite
from rabble.engine import App, Grid
from rabble.engine.graphics import Camera, camera_controls
from rabble.systems.rendering import rendering_plugin

if sys.argv[1:]:
    app = runpy.run_path(sys.argv[1])["build"]()
else:
    app = App(Grid(np.ones((10, 20))))
    app.add_plugins(rendering_plugin)
    app.world.spawn(Position(15, 2), Sprite("square", tint=0xFF0000FF))
    app.add_controls(camera_controls)
log = []

def report(world, controls):
    camera = world.resource(Camera)
    log.extend([each.name, each.down, *camera.to_world(each.position).tolist()] for each in controls.events)
    state = {"size": controls.size, "view": camera.view, "log": log, "tick": world.tick}
    rings = world.query(Sprite)
    state["rings"] = rings.where(rings[Sprite.image] == "ring")[Position.xy].tolist()
    print(json.dumps({**state, "w": controls.held("w")}), flush=True)

app.add_controls(report)
app.run(title="under test", size=(400, 200))
"""


MENUS = """
import json, runpy, sys
from rabble.components import Position
from rabble.engine.ui.interface import Interface

game = runpy.run_path(sys.argv[1])
app = game["build"]()

def report(world, controls):
    hero, buttons = world.resource(game["Hero"]), {}
    for menu in world.resource(Interface)._open[-1:]:
        for node in menu.choices():
            left, top, right, bottom = (side * menu.pen.hud.scale for side in node.box)
            buttons[node.shown.text] = [round((left + right) / 2), round((top + bottom) / 2)]
    state = {"size": controls.size, "tick": world.tick, "buttons": buttons, "blinks": hero.blinks}
    state |= {"move": game["MOVE"].value(world), "at": world.get(hero.entity, Position).xy}
    print(json.dumps({**state, "mouse_down": "mouse_left" in controls._held}), flush=True)

app.add_controls(report)
app.run(title="under test", size=(480, 270))
"""


def xdotool(*words):
    return subprocess.check_output(["xdotool", *map(str, words)], text=True, timeout=30).strip()


class Game:
    def __init__(self, process):
        self.process, self.lines = process, queue.Queue()
        self.reader = threading.Thread(
            target=lambda: [*map(self.lines.put, process.stdout), self.lines.put("")]
        )
        self.reader.start()

    def show(self):
        self.until(lambda state: state["tick"] > 0)
        self.window = xdotool("search", "--name", "under test")
        xdotool("windowmove", self.window, 0, 0, "windowfocus", "--sync", self.window)
        return self

    def until(self, wanted):
        deadline, state = time.monotonic() + 40, None
        while time.monotonic() < deadline and (line := self.lines.get(timeout=60)):
            if wanted(state := json.loads(line)):
                return state
        pytest.fail(f"The game never got there. Its last state: {state}")


@pytest.fixture
def start(xvfb):
    games = []

    def start(*arguments, script=GAME):
        command = [sys.executable, "-P", "-c", script, *arguments]
        games.append(Game(subprocess.Popen(command, stdout=subprocess.PIPE, text=True)))
        return games[-1].show()

    yield start
    for game in games:
        game.process.kill()
        game.process.wait()
        game.reader.join()
        game.process.stdout.close()


def red_box(display):
    ys, xs = (np.asarray(ImageGrab.grab(xdisplay=display)) == (255, 0, 0)).all(axis=2).nonzero()
    return (xs.min(), ys.min(), xs.max() + 1, ys.max() + 1) if len(xs) else None


def test_the_viewport_and_mouse_picking_follow_a_resize(start, xvfb):
    game = start()
    for count, (size, square) in enumerate(
        [((400, 200), (290, 30, 310, 50)), ((800, 600), (580, 160, 620, 200))]
    ):
        xdotool("windowsize", game.window, *size)
        game.until(lambda state, size=size: state["size"] == list(size))
        game.until(lambda state, square=square: red_box(xvfb) == square)
        xdotool("mousemove", *np.reshape(square, (2, 2)).sum(axis=0) // 2, "click", 1)
        log = game.until(lambda state, count=count: len(state["log"]) == 2 * count + 2)["log"]
        assert log[-2][:2] == ["mouse_left", True]
        assert log[-2][2:] == pytest.approx((15, 2), abs=0.06)


def test_losing_focus_releases_a_held_key(start):
    game = start()
    xdotool("keydown", "w")
    game.until(lambda state: state["w"])
    root = xdotool("search", "--maxdepth", 0, "--name", "")
    xdotool("windowfocus", root)
    log = game.until(lambda state: not state["w"])["log"]
    assert [event[:2] for event in log] == [["w", True], ["w", False]]
    xdotool("keyup", "w", "windowfocus", "--sync", game.window, "keydown", "w")
    game.until(lambda state: state["w"])


def test_the_wheel_zooms_and_the_keys_pan(start):
    game = start()
    xdotool("mousemove", 200, 100, "click", 4)
    left, _, right, _ = game.until(lambda state: state["view"][0] > 0)["view"]
    assert (right - left, right + left) == pytest.approx((20 / 1.2, 20), abs=0.05)
    xdotool("keydown", "Right")
    game.until(lambda state: state["view"][0] > left + 3)


def test_a_key_is_released_whatever_shift_did_meanwhile(start):
    game = start()
    # By key code: 50 is left shift, and 10 is the key that has 1 and the exclamation mark.
    xdotool("keydown", 10, "keydown", 50, "keyup", 10, "keyup", 50, "keydown", 50, "key", 10, "keyup", 50)
    xdotool("key", "q")
    log = game.until(lambda state: any(event[0] == "q" for event in state["log"]))["log"]
    assert [event[1] for event in log if event[0] == "1"] == [True, False] * 2


def test_the_example_is_playable(start):
    game = start(EXAMPLE)
    xdotool("mousemove", 200, 100, "click", 3)
    game.until(lambda state: state["log"] and not state["rings"])
    xdotool("mousemove", 300, 50, "click", 1)
    (ring,) = game.until(lambda state: state["rings"])["rings"]
    assert ring == pytest.approx((13.5, -6.75), abs=0.2)
    xdotool("key", "Escape")
    assert game.process.wait(timeout=30) == 0


def test_actions_and_menus_hold_through_a_loss_of_focus_a_resize_and_fullscreen(start, xvfb):
    game = start(EXAMPLE.with_name("actions_and_menus.py"), script=MENUS)
    root = xdotool("search", "--maxdepth", 0, "--name", "")
    xdotool("keydown", "d")
    game.until(lambda state: state["move"] == [1, 0])
    xdotool("windowfocus", root)
    game.until(lambda state: state["move"] == [0, 0])
    xdotool("keyup", "d", "windowfocus", "--sync", game.window, "key", "Escape")

    xdotool("mousemove", *game.until(lambda state: state["buttons"])["buttons"]["Quit"], "mousedown", 1)
    game.until(lambda state: state["mouse_down"])
    xdotool("windowfocus", root)
    game.until(lambda state: not state["mouse_down"])
    xdotool("mouseup", 1, "windowfocus", "--sync", game.window, "windowsize", game.window, 640, 480)
    xdotool(
        "mousemove", *game.until(lambda state: state["size"] == [640, 480])["buttons"]["Resume"], "click", 1
    )
    assert game.until(lambda state: not state["buttons"])["blinks"] == 3
    xdotool("mousemove", 160, 300, "click", 1)
    assert game.until(lambda state: state["blinks"] == 2)["at"] == pytest.approx((8, 12), abs=0.06)

    xdotool("keydown", "d", "key", "F11")
    game.until(lambda state: state["size"] == [1600, 1000] and state["move"] == [0, 0])
    xdotool("keyup", "d", "mousemove", 1200, 250, "click", 1)
    assert game.until(lambda state: state["blinks"] == 1)["at"] == pytest.approx((24, 4), abs=0.03)
    game.until(lambda state: ImageGrab.grab(xdisplay=xvfb).getpixel((1200, 250)) == (0x78, 0xB2, 0xFF))
    xdotool("key", "Escape", "Down", "Down", "Return")
    game.until(lambda state: state["size"] == [640, 480])
    xdotool("key", "Down", "Down", "Return")
    assert game.process.wait(timeout=30) == 0


def test_a_window_changes_no_result_and_draws_what_offscreen_draws(xvfb, tmp_path):
    script = """
import runpy, sys
build = runpy.run_path(sys.argv[1])["build"]
headless, shown = build(), build()
headless.step(12)
headless.screenshot("before.png", (320, 180))
shown.run(size=(320, 180), ticks=6)
shown.run(size=(320, 180), ticks=6, screenshot="window.png", record="window.gif")
shown.screenshot("after.png", (320, 180))
print(headless.checksum(), shown.checksum())
"""
    output = subprocess.check_output([sys.executable, "-c", script, EXAMPLE], cwd=tmp_path, timeout=120)
    headless, shown = output.split()
    assert headless == shown
    before, window, after = (
        np.asarray(Image.open(tmp_path / f"{name}.png"), int) for name in ("before", "window", "after")
    )
    assert before.max() > 200
    assert np.abs(before - window).mean() < 0.5  # the two may have different drivers
    assert np.abs(before - after).max() <= 1
    with Image.open(tmp_path / "window.gif") as gif:
        assert gif.n_frames >= 2
