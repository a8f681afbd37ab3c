"""The controls and the panels, with no window."""

import random

import numpy as np
import pytest

from rabble.components import Destination, Formation, InFormation, Position
from rabble.demos.crowd import build, report, watch_only
from rabble.demos.crowd.state import Score, Show, Walker, walkers
from rabble.demos.crowd.ui import Interface
from rabble.demos.crowd.ui.controls import KEYS
from rabble.demos.crowd.ui.state import selected
from rabble.engine import load_replay
from rabble.engine.graphics import Atlas, Camera, Canvas, Controls, Playback


class Session:
    """The demo, played through `Controls` frame by frame as a window would."""

    def __init__(self, app):
        self.app, self.world, self.controls = app, app.world, Controls()
        self.ui, self.camera = self.world.resource(Interface), self.world.resource(Camera)
        self.show = self.world.resource(Show)
        self.frame()

    def frame(self):
        for read in self.app.controls:
            read(self.world, self.controls)
        self.controls.next_frame()
        self.app.step(0 if self.world.resource(Playback).paused else 1)
        for draw in self.app.draws:
            draw(self.world, Canvas(self.world.resource(Atlas), self.camera))

    def keys(self, *names):
        for name in names:
            self.controls.press(name)
            self.controls.release(name)
            self.frame()

    def point_at(self, point):
        self.controls.move(tuple(self.camera.to_screen(point)))

    def drag(self, first, last, button="mouse_left"):
        self.point_at(first)
        self.controls.press(button)
        self.point_at(last)
        self.controls.release(button)
        self.frame()

    def press_button(self, action):
        left, top, right, bottom = next(box for box, does in self.ui.hud.claims if does == action)
        self.controls.move(((left + right) / 2, (top + bottom) / 2))
        self.keys("mouse_left")


@pytest.fixture
def s():
    with build(bot=False) as app:
        yield Session(app)


def test_keys_and_buttons_change_the_scene_the_seed_and_the_speed(s):
    playback = s.world.resource(Playback)
    s.keys("space", "equal", "equal", "minus")
    assert playback.paused and playback.speed == 2
    s.press_button("open counterflow")
    s.keys("n", "n", "r")
    assert (s.show.name, s.show.seed, len(walkers(s.world))) == ("counterflow", 2, 400)
    assert not playback.paused and s.world.resource(Score).ticks == 1


def test_a_box_selects_and_a_right_click_sends_only_those(s):
    s.keys("2")
    units = walkers(s.world)
    s.drag((8, 22.3), (10.2, 27.7))
    chosen = selected(s.world)
    assert len(chosen) == 5
    s.drag((4, 25), (4, 25), "mouse_right")
    assert units.ids[np.isclose(units[Destination.goal][:, 0], 4)].tolist() == chosen.ids.tolist()
    s.app.step(200)
    assert np.hypot(*(chosen[Position.xy] - (4, 25)).T).max() < 3
    assert report(s.world)["share_arrived"] == 0.01


def test_a_company_is_picked_placed_faced_and_reshaped(s):
    s.keys("5")
    s.drag(*[walkers(s.world)[Position.xy][80]] * 2)
    company = selected(s.world)
    assert len(company) == 36 and set(company[Walker.team]) == {2}
    s.drag((30, 44), (30, 34), "mouse_right")
    formation = s.world.get(int(company[InFormation.formation][0]), Formation)
    assert formation.shape == "wedge" and formation.point == pytest.approx((30, 44))
    assert formation.facing == pytest.approx(-np.pi / 2)
    s.keys("escape", "b")
    s.app.step(2)
    groups = s.world.batch(walkers(s.world)[InFormation.formation])
    assert list(groups[Formation.shape]) == ["box"] * 4


def test_the_flock_follows_the_pointer_and_comes_to_rest(s):
    s.keys("4")
    s.point_at((14, 44))
    s.controls.press("mouse_left")
    s.frame()
    assert walkers(s.world)[Destination.goal][0] == pytest.approx((14, 44))
    s.app.step(5 * 30)
    assert report(s.world)["share_arrived"] == 0
    s.app.step(40 * 30)
    assert report(s.world)["share_arrived"] == 1 and walkers(s.world)[Position.y].min() > 18


def test_the_camera_follows_until_it_is_moved(s):
    far = s.camera.zoom
    s.app.step(300)
    s.frame()
    assert s.camera.zoom > 1.2 * far
    s.controls.scroll = 3
    s.frame()
    mine = s.camera.zoom
    s.keys("t", "t")
    assert s.camera.zoom == mine
    s.keys("f")
    assert s.camera.zoom < mine


def test_a_replays_viewer_gives_no_orders(s):
    watch_only(s.world)
    s.keys("3", "n", "s")
    s.drag((70, 70), (70, 70), "mouse_right")
    assert s.show == Show("circle", 0) and s.ui.strain


def test_random_input_breaks_nothing_and_replays_exactly(s, tmp_path):
    rng, seen = random.Random(1), set()
    names = [*KEYS, *"455", "shift", "left", "mouse_middle", *["mouse_left", "mouse_right"] * 14]
    with s.app.record_replay(tmp_path / "random.replay"):
        for _ in range(80):
            for _ in range(rng.randrange(6)):
                s.controls.move((rng.uniform(-50, 1330), rng.uniform(-50, 770)))
                name = rng.choice(names)
                s.controls.press(name)
                if name in KEYS or rng.random() < 0.6:
                    s.controls.release(name)
            s.controls.scroll = rng.choice([0, 0, 0, -4, 4])
            s.frame()
            seen.add((s.show.name, s.show.free))
    assert len(seen) >= 6
    with build(bot=False) as unseen:
        player = load_replay(tmp_path / "random.replay").play(unseen)
        unseen.step(s.world.tick - 1)
        assert player.mismatch is None and unseen.checksum() == s.app.checksum()


@pytest.mark.gl
def test_each_stream_is_drawn_in_its_colour_on_its_own_side():
    with build(scene="counterflow") as app:
        red, _, blue = np.asarray(app.screenshot().convert("RGB")).astype(int)[345 - 25 : 345 + 25].T
    reds, blues = (red > blue + 120).sum(axis=1), (blue > red + 140).sum(axis=1)
    assert reds[:640].sum() > 3000 and blues[640:].sum() > 3000 and reds[640:].sum() == blues[:640].sum() == 0
