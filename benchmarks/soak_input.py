"""Random input for every demo, through the loop that serves a real window.

`python -m benchmarks.soak_input DEMO,DEMO FIRST_SEED SEEDS FRAMES` plays some, and prints what went wrong.
"""

import contextlib
import gc
import importlib.resources
import io
import json
import math
import os
import random
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

import numpy as np

from rabble.cli import replayer
from rabble.cli.demo import DEMOS, load_demo
from rabble.cli.flags import TunedFlags
from rabble.cli.replay import ReplayFlags
from rabble.cli.scene_demos import kind_of_game
from rabble.engine import App, Scenes
from rabble.engine.graphics import Camera, Controls, context, frames, playback, window
from rabble.engine.graphics.canvas import Canvas, Shapes
from rabble.engine.graphics.controls import NAMES, PAD_NAMES, STICKS, TRIGGERS
from rabble.engine.graphics.quick_save import QuickSave
from rabble.engine.saving.timeline import Timeline
from rabble.engine.scenes.stack import top_app
from rabble.engine.state import capture

SIZES = [(1280, 720), (1280, 720), (1920, 1080), (640, 360), (300, 900), (2000, 120), (33, 17), (1, 1)]
KEYS = sorted(name for name in NAMES - PAD_NAMES - {"f11", "f12", "escape"} if not name.startswith("mouse"))
USUAL_KEYS = [*"wasdrnp123", "space", "enter", "enter", "tab", "up", "down", "left", "right", "shift", "ctrl"]
PAD_BUTTONS = sorted(name for name in PAD_NAMES if name.startswith(("pad", "dpad")) or "shoulder" in name)
WAIT = 900  # ticks
MOUSE = ["mouse_left"] * 5 + ["mouse_right"] * 3 + ["mouse_middle"]
FLAGS: dict[str, dict[str, list[Any]]] = {
    "rts": {"units": [60, 200, 2]},
    "skirmish": {"terrain": ["land", "islands"], "blue": ["player", "player", "easy"]},
    "crowd": {"scene": ["formations", "doorway", "flock", "counterflow", "circle"]},
    "race": {"laps": [1]},
    "vgdl": {"agent": ["one-step", "random"], "mode": ["one", "two", "watch"]},
}


class Player:
    """Stands in for the window and the clock. Half of its clicks are on something that was drawn."""

    scale = 1.0

    def __init__(self, seed: int, frames: int) -> None:
        self.random, self.frames_left, self.now = random.Random(seed), frames, 0.0
        self.done: Counter[str] = Counter()
        self.size, self._clipboard = SIZES[0], ""
        self._canvas: Canvas | None = None
        self._until: dict[str, int] = {}  # for how many more frames each key is held
        self._inspecting = False

    def open(self, game: App | Scenes) -> "Player":
        self.game, self.controls = game, Controls(self.size)
        self.renderer = context.on_screen = context.current_renderer()
        self._inspecting = False
        return self

    def close(self) -> None:
        context.on_screen, window._closing = None, False

    def paste(self) -> str:
        return self._clipboard

    def copy(self, text: str) -> None:
        self._clipboard = text

    def see(self, canvas: Canvas) -> None:
        self._canvas = canvas
        for step in canvas._steps:
            if isinstance(step, Shapes):
                assert not any(np.isnan(part[:, :5]).any() for part in step.parts), f"NaN in a {step.kind}"

    def show(self, frame: object) -> None:
        self.now += self.random.choice([1 / 144, 1 / 60, 1 / 30, 1 / 30, 1 / 15, 0.1])
        if self.frames_left % 20 == 0:
            check_numbers(top_app(self.game))

    def poll(self) -> Controls:
        controls, chance = self.controls, self.random.random
        controls.next_frame()
        self.frames_left -= 1
        self.done["frames"] += 1
        for name in list(self._until):
            self._until[name] -= 1
            if self._until[name] <= 0:
                del self._until[name]
                controls.release(name)
        while chance() < 0.55:
            self._act()
        self._act_seldom()
        if self.frames_left <= 0 or window._closing:
            controls.quit()
        return controls

    def _act(self) -> None:
        controls, pick, roll = self.controls, self.random.choice, self.random.random()
        if roll < 0.35:
            controls.move(self._point())
            self._press(pick(MOUSE))
        elif roll < 0.5:
            controls.move(self._point())
        elif roll < 0.8:
            self._press(key := pick(pick([KEYS, USUAL_KEYS])))
            if len(key) == 1:
                controls._typed.append((len(controls.events), pick([key, key, "-", ".", "é", "e9"])))
        elif roll < 0.86:
            controls.scroll += pick([1, -1, 1, -1, 0.1, 5, -5, 120, -120])
        elif roll < 0.92:
            self._press(pick(PAD_BUTTONS))
        elif roll < 0.97:
            controls.tilt(pick(STICKS), (pick([0, 0, 1, -1, 0.3]), pick([0, 0, 1, -1, -0.5])))
        else:
            controls.pull(pick(TRIGGERS), pick([0, 0.5, 1]))

    def _act_seldom(self) -> None:
        controls, chance = self.controls, self.random.random
        for key, share in {"f5": 0.01, "f9": 0.01, "escape": 0.008}.items():
            if chance() < share:
                self._press(key)
        if chance() < (0.015 if self._inspecting else 0.004):
            self._inspecting = not self._inspecting
            self._press("f12", 0)
        if self._inspecting and chance() < 0.02:
            self._press("f8", 0)
        if chance() < (0.015 if self.size == SIZES[0] else 0.08):
            self.size = controls.size = self.random.choice(SIZES) if self.size == SIZES[0] else SIZES[0]
            self.done["resizes"] += 1
        if chance() < 0.005:  # the focus is lost
            controls.release()
            controls.mouse_inside = False

    def _press(self, name: str, frames: int | None = None) -> None:
        self.controls.press(name)
        self.done["presses"] += 1
        if frames := self.random.choice([0, 0, 0, 1, 1, 3, 8, 30]) if frames is None else frames:
            self._until[name] = frames
        else:
            self.controls.release(name)

    def _point(self) -> tuple[float, float]:
        pick, (width, height) = self.random.choice, self.size
        drawn = [step for step in self._canvas._steps if isinstance(step, Shapes)] if self._canvas else []
        if drawn and not self._inspecting and self.random.random() < 0.5:
            rows = pick(pick(drawn).parts)
            x, y = pick(rows)[:2].tolist() if len(rows) else (0, 0)
            if 0 <= x < width and 0 <= y < height:
                return x, y
        if self.random.random() < 0.1:  # the very edge, and beyond it as in a drag
            return pick([-400, 0, width - 1, width + 400]), pick([-400, 0, height - 1, height + 400])
        return self.random.uniform(0, width), self.random.uniform(0, height)


def check_numbers(app: App) -> None:
    for members in capture(app.world).components.values():
        for column, values in members.columns.items():
            assert values.dtype.kind != "f" or not np.isnan(values).any(), f"NaN in {column}"
    camera = app.world.resource(Camera)
    assert math.isfinite(sum(camera.center) + camera.zoom), "The camera is lost"


@contextlib.contextmanager
def _in_place_of_a_window(player: Player, folder: str) -> Iterator[None]:
    """What the inspector and the quick-save keys would only show counts as a fault too."""
    draw, fail = type(context.current_renderer()).draw, QuickSave._fail

    def draw_seen(renderer: Any, canvas: Canvas) -> None:
        player.see(canvas)
        draw(renderer, canvas)

    def fail_loudly(keys: QuickSave, text: str) -> None:
        assert text.startswith("There is no save yet"), text
        fail(keys, text)

    clock = SimpleNamespace(perf_counter=lambda: player.now, sleep=lambda seconds: None)
    with (
        contextlib.chdir(folder),
        mock.patch.dict(os.environ, RABBLE_DATA_DIR=folder),
        mock.patch.object(frames, "Window", lambda title, size: player),
        mock.patch.object(frames, "time", clock),
        mock.patch.object(playback, "STEP_BUDGET", math.inf),
        mock.patch.object(type(context.current_renderer()), "draw", draw_seen),
        mock.patch.object(QuickSave, "_fail", fail_loudly),
        warnings.catch_warnings(),
        contextlib.redirect_stderr(io.StringIO()) as said,
    ):
        warnings.simplefilter("error", RuntimeWarning)
        yield
    assert "Traceback" not in said.getvalue(), said.getvalue()[:4000]


def _run(game: App | Scenes, player: Player) -> None:
    """A window that the player closes is opened again, on the same game."""
    while player.frames_left > 0 and not frames._has_quit(game):
        with mock.patch.object(frames, "Window", lambda title, size: player.open(game)):
            game.run(size=player.size)
        check_numbers(top_app(game))
        if timeline := Timeline.of(top_app(game)):
            timeline.close()


def play(name: str, seed: int, frame_count: int, plugins: tuple[Any, ...] = ()) -> Counter[str]:
    """Raises at the first fault. In every third seed the game first runs a while, so that it may end."""
    player, demo, kind = Player(seed, frame_count), load_demo(name), DEMOS[name]
    own = {flag: values[seed % len(values)] for flag, values in FLAGS.get(name, {}).items()}
    with tempfile.TemporaryDirectory() as folder, _in_place_of_a_window(player, folder):
        replay = Path(folder, "played.replay")
        if issubclass(kind, TunedFlags):  # a copy, since the inspector's edits are written to it
            own["rules"] = Path(folder, "rules.yaml")
            own["rules"].write_bytes(
                (importlib.resources.files("rabble.demos") / name / "rules.yaml").read_bytes()
            )
        flags = kind(seed=seed, save_replay=replay, **own)
        while player.frames_left > 0:
            with kind_of_game(demo, bot=False)(name, demo, flags, plugins, False) as game:
                game.launched()
                later, player.frames_left = player.frames_left // 2, (player.frames_left + 1) // 2
                _run(game.app, player)
                if seed % 3 == 2 and not player.done["waits"]:
                    player.done["waits"] += 1
                    game.app.step(WAIT)
                player.frames_left += later
                _run(game.app, player)
                game.result()
                player.done["ticks"] += game.ticks
            if replay.exists():
                result = replayer.play(ReplayFlags(replay, verify=True))
                assert not (result["mismatch"] or result["error"]), f"The replay differs: {result}"
                player.done.update(replays=1, checks=result["checks"])
                replay.unlink()
            gc.unfreeze()  # the command freezes its one game for good
    return player.done


def main(name: str, first: int, seeds: int, frame_count: int) -> None:
    done: Counter[str] = Counter()
    for seed in range(first, first + seeds):
        try:
            done.update(play(name, seed, frame_count), seeds=1)
        except Exception:
            done["faults"] += 1
            print(f"{name}, seed {seed}:\n{traceback.format_exc()}", file=sys.stderr)
    print(json.dumps({"demo": name, **done, "cpu": round(time.process_time())}), flush=True)


if __name__ == "__main__":
    os.environ.setdefault("GALLIUM_NOOP", "1")
    for each in sys.argv[1].split(","):
        main(each, *map(int, sys.argv[2:]))
