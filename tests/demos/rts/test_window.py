"""The battle in a real window, played with a real mouse and keyboard."""

import json
import subprocess
import sys
import time

import numpy as np
import pytest

# The game as `rabble demo rts` builds it, with one more draw function that reports on each frame.
GAME = """
import json, os, sys
from rabble.components import Position
from rabble.demos.rts import build
from rabble.demos.rts.armies import army
from rabble.demos.rts.commander import Bots
from rabble.demos.rts.ui import Interface
from rabble.engine.graphics import Camera, Playback

app = build(bot=False, units=120)
app.world.resource(Bots).attack_from.clear()

def report(world, canvas):
    blue, camera, interface = army(world, "blue"), world.resource(Camera), world.resource(Interface)
    state = dict(
        tick=world.tick, size=canvas.size, zoom=camera.zoom, center=camera.center, ids=blue.ids.tolist(),
        pixels=camera.to_screen(blue[Position.xy]).tolist(), selected=interface.selected.tolist(),
        shown=sorted(interface.shown), speed=world.resource(Playback).speed,
    )
    with open(sys.argv[1] + ".new", "w") as file:
        json.dump(state, file)
    os.replace(sys.argv[1] + ".new", sys.argv[1])

app.add_draw(report, order=1000)
app.run(title="battle-under-test", size=(960, 540))
"""


class Player:
    def __init__(self, process, report):
        self.process, self.report = process, report
        self.until(lambda state: state["tick"] > 1, seconds=240)  # the first run compiles kernels
        self.window = self.xdotool("search", "--name", "battle-under-test").split()[0]
        self.xdotool("windowfocus", "--sync", self.window)

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, check=True, capture_output=True, text=True, timeout=30).stdout

    def at(self, pixel, *words):
        self.xdotool("mousemove", "--window", self.window, round(pixel[0]), round(pixel[1]), *words)

    def until(self, wanted, seconds=120):
        state, deadline = None, time.monotonic() + seconds
        while time.monotonic() < deadline and self.process.poll() is None:
            if self.report.exists() and wanted(state := json.loads(self.report.read_text())):
                return state
            time.sleep(0.05)
        pytest.fail(f"It never happened. Exit code: {self.process.poll()}. Last frame: {state}")


@pytest.fixture
def player(xvfb, tmp_path):
    report = tmp_path / "frame.json"
    with subprocess.Popen([sys.executable, "-c", GAME, str(report)], cwd=tmp_path) as process:
        try:
            yield Player(process, report)
        finally:
            process.kill()


def test_drag_and_right_click_and_the_selected_units_go_there(player):
    start = player.until(lambda state: "help" in state["shown"])
    player.xdotool("key", "h", "equal", "equal")
    player.until(lambda state: not state["shown"] and state["speed"] == 4)

    # The front of the army: the box ends in the widest gap between two ranks.
    ids, pixels, zoom = np.array(start["ids"]), np.array(start["pixels"]), start["zoom"]
    xs = np.unique(pixels[:, 0])
    gap = np.diff(xs).argmax()
    split = xs[gap : gap + 2].mean()
    boxed = pixels[:, 0] > split
    assert 5 < boxed.sum() < len(ids) - 5
    player.at((split, pixels[:, 1].min() - zoom), "mousedown", 1)
    player.at(pixels.max(axis=0) + zoom, "mouseup", 1)
    assert player.until(lambda state: state["selected"])["selected"] == ids[boxed].tolist()

    goal = pixels[boxed].mean(axis=0) + np.array([9 * zoom, 0])
    player.at(goal, "click", 3)

    def arrived(state):
        there = np.array(state["pixels"])[boxed]
        return np.hypot(*(there - goal).T).max() < 5 * zoom and np.hypot(*(there.mean(0) - goal)) < 2.5 * zoom

    end = player.until(arrived)
    assert np.abs(np.array(end["pixels"]) - pixels)[~boxed].max() < 0.5 * zoom

    player.xdotool("key", "ctrl+a", "click", 4)
    player.until(lambda state: len(state["selected"]) == len(ids) and state["zoom"] > 1.1 * zoom)
    player.xdotool("key", "F10")
    assert player.process.wait(60) == 0
