"""A real window, driven by xdotool. The game runs in a child process, and prints its state as it goes."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import ImageGrab

from tests.engine.graphics.test_window import EXAMPLE, Game, xdotool

GOLD = (255, 210, 74)
GAME = """
import json, runpy, sys
from imgui_bundle import imgui
from rabble.components import Position
from rabble.engine.graphics import Camera, Playback
from rabble.engine.graphics.inspector_key import InspectorKey

example = runpy.run_path(sys.argv[1])
app, state = example["build"](), {"heard": [], "open": False}
world, playback = app.world, app.world.resource(Playback)
world.despawn(world.query(example["Firefly"]).ids[20:])
playback.speed = 4
drag_int, read = imgui.drag_int, InspectorKey.read

def noting_the_field(label, *arguments, **keywords):
    result = drag_int(label, *arguments, **keywords)
    if label == "##tick":
        state["field"] = [round(each) + 8 for each in imgui.get_item_rect_min()]
        state["typing"] = imgui.get_io().want_text_input
    return result

def noting_the_inspector(key, window):
    controls, inspector = read(key, window), key.inspector
    state["heard"] += [event.name for event in controls.events if event.down]
    state.update(open=bool(inspector and inspector.is_open), size=window.size)
    if state["open"]:
        view, unit = inspector.router.screen.view, world.get(7, Position).xy
        state.update(view=view, selected=inspector.inspection.selected)
        state["unit"] = (world.resource(Camera).to_screen(unit) + view[:2]).round().astype(int).tolist()
    report(app)
    return controls

def report(app):
    state.update(tick=world.tick, checksum=app.checksum(), paused=playback.paused)
    print(json.dumps({**state, "beacons": len(world.query(example["Beacon"]))}), flush=True)

imgui.drag_int, InspectorKey.read = noting_the_field, noting_the_inspector
app.after_tick(report)
app.run(title="under test", size=(960, 540))
"""


@pytest.fixture
def game(xvfb, tmp_path):
    command = [sys.executable, "-P", "-c", GAME, EXAMPLE]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as process:
        game = Game(process)
        try:
            yield game.show()
        finally:
            process.kill()
            game.reader.join()


def has_gold_near(display, x, y):
    around = np.asarray(ImageGrab.grab((x - 20, y - 20, x + 20, y + 20), xdisplay=display))
    return (around == GOLD).all(axis=2).sum() > 20


def test_click_a_unit_rewind_100_ticks_and_play_on_to_the_same_checksum(game, xvfb):
    xdotool("key", "F12")
    opened = game.until(lambda state: state["open"])
    game.until(lambda state: state["tick"] > opened["tick"] + 100)
    xdotool("key", "space")
    paused = game.until(lambda state: state["paused"])
    middle = np.reshape(paused["view"], (2, 2)).sum(axis=0) // 2
    xdotool("key", "F8", "mousemove", *middle, "click", 1, "key", "F8", "key", "period")
    present = game.until(lambda state: state["beacons"] == 4)
    present = game.until(lambda state: state["tick"] == present["tick"])  # a frame after that tick

    xdotool("mousemove", *present["unit"], "click", 1)
    game.until(lambda state: state["selected"] == 7 and has_gold_near(xvfb, *present["unit"]))

    xdotool("mousemove", *present["field"], "keydown", "ctrl", "click", 1, "keyup", "ctrl")
    game.until(lambda state: state["typing"])
    xdotool("type", present["tick"] - 100)
    xdotool("key", "Return")
    past = game.until(lambda state: state["tick"] == present["tick"] - 100 and not state["typing"])
    assert past["beacons"] == 3, "the click that was played lies in the stretch that is played again"

    xdotool("key", "space")
    again = game.until(lambda state: state["tick"] == present["tick"])
    assert (again["checksum"], again["selected"]) == (present["checksum"], 7)

    xdotool("key", "F11")
    game.until(lambda state: state["size"] == [1600, 1000] and state["view"][2] > 960)
    xdotool("key", "F12")
    assert game.until(lambda state: not state["open"])["heard"] == ["mouse_left"]
