import contextlib
from dataclasses import dataclass

import numpy as np
import pytest

from rabble.components import Position
from rabble.engine import App, InvalidValueError, load_replay
from rabble.engine.graphics import Camera, Controls, Playback, quick_save_plugin, replay_viewer, watch_replay
from rabble.engine.graphics.playback import Pacer
from rabble.engine.graphics.timeline import Timeline

END = 400
TIMELINE = Timeline((1280, 720))


@dataclass
class Push:
    by: float


def push(world, command):
    world.query(Position)[Position.y] += command.by


def drift(world, dt):
    world.query(Position)[Position.x] += world.rng("drift").random()


def build():
    app = App()
    app.add_command(Push, push)
    app.add_system(drift)
    app.world.spawn(Position())
    return app


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A replay, and the checksum at each of its ticks."""
    path = tmp_path_factory.mktemp("replay") / "a.replay"
    with build() as app:
        app.record_replay(path)
        checksums = [app.checksum()]
        for tick in range(END):
            if tick % 7 == 0:
                app.send(Push(tick))
            app.step()
            checksums.append(app.checksum())
    return load_replay(path), checksums


class Watching:
    """The viewer, frame by frame as a window would run it. A frame lasts one tick."""

    def __init__(self, app, viewer, checksums):
        self.app, self.viewer, self.checksums = app, viewer, checksums
        self.controls, self.pacer, self.playback = (
            Controls(),
            Pacer(app.world.dt),
            app.world.resource(Playback),
        )

    def frame(self):
        self.controls.dt = self.app.world.dt
        for read in self.app.controls:
            read(self.app.world, self.controls)
        self.pacer.advance(self.controls.dt, self.playback, self.app.step, 10**9)
        self.controls.next_frame()
        return self.app.world.tick

    def keys(self, *names):
        for name in names:
            self.controls.press(name)
            self.controls.release(name)
        return self.settle()

    def settle(self):
        """Returns the tick, having checked that the game is the recorded one."""
        self.frame()
        while self.viewer.target is not None:
            self.frame()
        assert self.app.checksum() == self.checksums[self.app.world.tick]
        return self.app.world.tick

    def point_at(self, share):
        left, top, right, _ = TIMELINE.track
        self.controls.move((left + share * (right - left), top))


@pytest.fixture
def watch(recorded):
    with contextlib.ExitStack() as opened:

        def watch(*plugins, tick=None):
            app = opened.enter_context(build())
            app.add_plugins(*plugins)
            return Watching(
                app, opened.enter_context(replay_viewer.viewing(app, recorded[0], tick)), recorded[1]
            )

        yield watch


def test_it_plays_at_the_speed_asked_stops_at_the_end_and_plays_again(watch):
    w = watch()
    assert [w.frame(), w.frame(), w.keys("space"), w.frame()] == [1, 2, 2, 2]
    assert [w.keys("space", "equal", "plus"), w.keys("minus")] == [6, 8]
    w.keys(*["plus"] * 9)
    for _ in range(END):
        w.frame()
    assert (w.settle(), w.playback.paused) == (END, True)
    assert 0 < w.keys("space") < 20


def test_keys_seek_and_stay_within_the_replay(watch):
    w = watch(tick=100)
    assert w.settle() == 100
    presses = ["l", "period", "comma", "comma", "j", "j", "comma", "end", "period", "l", "home"]
    assert [w.keys(key) for key in presses] == [250, 251, 250, 249, 99, 0, 0, END, END, END, 0]
    assert w.keys("l", "l", "comma") == 299
    assert w.viewer.player.mismatch is None


def test_the_timeline_is_clicked_and_dragged_and_play_then_goes_on(watch):
    w = watch()
    w.point_at(0.5)
    w.controls.press("mouse_left")
    assert [w.settle(), w.settle()] == [200, 200]
    w.point_at(0.25)
    assert w.settle() == 100
    w.controls.move((-50, 0))
    assert w.settle() == 0
    w.point_at(0.75)
    w.controls.release()
    assert [w.settle(), w.settle()] == [301, 302]
    w.controls.move(TIMELINE.button[:2])
    assert w.keys("mouse_left") == w.settle() == 302


def test_a_long_seek_is_spread_over_frames_and_lands_exactly(watch, monkeypatch):
    monkeypatch.setattr(replay_viewer, "STEP_BUDGET", -1)
    w = watch()
    w.playback.speed = 16
    w.controls.press("l")
    assert [w.frame() for _ in range(149)] == list(range(1, 150))
    assert w.frame() == 150 + 16


def test_a_game_without_controls_keeps_the_default_camera(watch, tmp_path):
    alone, with_keys = watch(), watch(quick_save_plugin(tmp_path / "quick.save"))
    for w in (alone, with_keys):
        w.controls.press("right")
        w.frame()
    assert alone.app.world.resource(Camera).center == with_keys.app.world.resource(Camera).center != (0, 0)


def test_the_games_controls_hear_the_rest_and_give_no_orders(watch):
    heard = []

    def read(world, controls):
        heard.extend(event.name for event in controls.events if event.down)
        world.send(Push(1))
        if controls.pressed("q"):
            controls.quit()

    w = watch(lambda app: app.add_controls(read))
    w.point_at(0.1)
    w.keys("mouse_left", "space", "plus", "a")
    w.controls.move((5, 5))
    w.keys("mouse_left", "space", "q")
    assert (heard, w.controls.quitting) == (["a", "mouse_left", "q"], True)


def test_no_load_derails_it(watch, tmp_path):
    def own_key(app):
        app.add_controls(lambda world, controls: controls.pressed("o") and app.load(tmp_path / "quick.save"))

    w = watch(quick_save_plugin(tmp_path / "quick.save"), own_key, tick=3)
    w.keys("f5", "l")
    assert [w.keys("f9"), w.keys("o"), w.keys("end")] == [153, 153, END]


@pytest.mark.gl
def test_a_game_that_departs_gets_a_banner_and_plays_on(watch):
    def meddle(world, dt):
        if world.tick == 20:
            push(world, Push(1))

    w = watch(lambda app: app.add_system(meddle), tick=20)
    w.settle()
    before = np.asarray(w.app.screenshot())[:300]
    w.controls.press("space")
    assert [w.frame(), w.frame()] == [21, 22]
    assert (w.viewer.player.mismatch.tick, w.viewer.player.mismatch.parts) == (20, ("component Position",))
    assert (np.asarray(w.app.screenshot())[:300] != before).any(axis=2).sum() > 10_000


def test_the_app_is_its_own_again_afterwards(recorded):
    with build() as app:
        with replay_viewer.viewing(app, recorded[0], END) as viewer:
            Watching(app, viewer, recorded[1]).settle()
        app.step(2)
        assert (app.controls, app.draws, app.world.resource(Playback).paused) == ([], [], False)


def test_bad_arguments_are_refused_before_a_window_opens(recorded):
    with build() as app:
        with pytest.raises(InvalidValueError, match="from 0 to 400, got 401"):
            watch_replay(app, recorded[0], tick=END + 1)
        with pytest.raises(TypeError, match="load_replay"):
            watch_replay(app, "a.replay")
