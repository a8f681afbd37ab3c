import contextlib
import dataclasses
import os

import pytest

from rabble.cli import own_games
from rabble.cli.launching import GameFlags
from rabble.cli.scene_replays import ScenesPlayer, ScenesRecorder, read_scenes
from rabble.components import BrainFSM, BTree, Health, Position, Steering
from rabble.engine import App, PopScene, PushScene, ReplaceScene, Scenes, load_replay
from rabble.engine.graphics import Playback
from rabble.engine.graphics.inspector_key import open_with_the_window
from rabble.engine.graphics.playback import Pacer
from rabble.engine.graphics.replay_viewer import viewing
from rabble.engine.saving.timeline import Timeline
from rabble.engine.testing import assert_survives_save
from rabble.systems import default_plugins
from rabble.systems.decision import BehaviourTree, Condition, State, StateMachine, Transition, add_brains
from rabble.systems.explain import outlines, recall
from rabble.systems.inspector import Inspection, add_panel, keep_history
from rabble.systems.inspector.time_breakpoints import Breakpoints, breakpoints_on, toggle_breakpoint
from rabble.systems.inspector.time_control import TimeControl
from rabble.systems.rules import add_rules, spawn

SETUP = {"scene": "game", "seed": 0, "plugins": []}


@dataclasses.dataclass
class Heal:
    by: float


def wounded(unit):
    return unit[Health.current] < 50.5


def is_fit(unit):
    return unit[Health.current] > 20.5


def bleed(world, dt):
    world.query(Health)[Health.current] -= 1


def heal(world, command):
    world.query(Health)[Health.current] += command.by


def build(seed=0):
    """Entities 1, 2 and 3 flee in ticks 70, 50 and 90, and entity 4 is unfit from tick 80."""
    app = App(seed=seed)
    watch = State("watch", transitions=[Transition("flee", when=wounded)])
    add_brains(app, StateMachine("guard", watch, State("flee")), BehaviourTree("medic", Condition(is_fit)))
    for health in (120, 100, 140):
        app.world.spawn(Position(health / 10, 0), Health(health), BrainFSM("guard"))
    app.world.spawn(Position(), Health(100), BTree("medic"))
    app.add_system(bleed)
    app.add_command(Heal, heal)
    return app


@pytest.fixture
def app():
    with build() as app:
        yield app


def opened(app):
    inspection = Inspection(app)
    inspection.keep(Breakpoints, inspection)
    return inspection, inspection.keep(TimeControl)


def frames(inspection, count=1):
    """The window's loop, with nothing drawn."""
    app = inspection.app
    for _ in range(count):
        for look in app._each_frame:
            look()
        Pacer(app.world.dt, lambda: 0).advance(0.25, app.world.resource(Playback), app.step, 10_000)
        for hook in inspection._frame_hooks:
            hook()


def part(app, name):
    return next(each for outline in outlines(app.world) for each in outline.walk() if name in each.label)


def test_a_breakpoint_stops_at_its_very_tick_at_any_speed_and_says_why(app):
    inspection, control = opened(app)
    toggle_breakpoint(inspection, part(app, "flee"))
    control.playback.speed, stops = 16, []
    for _ in range(3):
        control.play()
        frames(inspection, 3)
        stops.append((app.world.tick, inspection.selected))
    assert stops == [(51, 2), (71, 1), (91, 3)]
    said = str(inspection.keep(Breakpoints).stop)
    assert said == "Entity 3 entered flee in tick 90, because wounded became true (Health.current is 50)."
    with build() as straight:
        straight.step(91)
        assert app.checksum() == straight.checksum()


@pytest.mark.parametrize(("name", "entity", "stop"), [("flee", 3, (91, 3)), ("is_fit", None, (81, 4))])
def test_a_breakpoint_for_one_unit_and_for_a_node(app, name, entity, stop):
    inspection, control = opened(app)
    toggle_breakpoint(inspection, part(app, name), entity)
    control.playback.speed = 16
    frames(inspection, 2)
    assert (app.world.tick, inspection.selected) == stop


def test_a_breakpoint_lets_a_seek_pass_and_stops_the_past_that_is_played(app):
    inspection, control = opened(app)
    app.step(100)
    toggle_breakpoint(inspection, part(app, "flee"), 1)
    for tick in (10, 80, 10):
        control.go_to(tick)
        frames(inspection, 20)
        assert (app.world.tick, inspection.selected) == (tick, 0)
    control.play()
    frames(inspection, 20)
    assert (app.world.tick, inspection.selected, inspection.timeline.latest) == (71, 1, 100)
    toggle_breakpoint(inspection, part(app, "flee"), 1)
    assert breakpoints_on(inspection, part(app, "flee")) == []


def test_a_recall_up_to_the_present_leaves_the_game_live(app, tmp_path):
    timeline = opened(app)[0].timeline
    with app.record_replay(tmp_path / "a.replay"):
        app.step(60)
        app.send(Heal(9))
        present = app.checksum()
        assert recall(timeline, 2).decisions[-1].tick == 50
        assert app.checksum() == present
        app.step(5)
    with build() as other:
        load_replay(tmp_path / "a.replay").verify(other)
        assert other.checksum() == app.checksum()


def test_closed_it_leaves_nothing_in_the_tick_and_keeps_its_breakpoints(app):
    def hooks():
        return [len(each) for each in (app._watchers, app._observers, app._each_frame, app.draws)]

    before, (inspection, control) = hooks(), opened(app)
    toggle_breakpoint(inspection, part(app, "flee"))
    app.step(20)
    for tick in (5, 20):
        control.go_to(tick)
        frames(inspection, 20)
    inspection.close()
    assert (hooks(), control.playback.paused) == (before, False)
    inspection, _ = opened(app)
    frames(inspection, 10)
    assert app.world.tick == 51


def test_closed_in_the_past_it_plays_to_the_present_first(app):
    inspection, control = opened(app)
    app.send(Heal(5))
    app.step(40)
    latest, timeline = app.checksum(), inspection.timeline
    control.go_to(0)
    frames(inspection)
    inspection.close()
    frames(inspection)
    assert Timeline.of(app) is timeline
    app.step(40 - app.world.tick)
    assert app.checksum() == latest
    frames(inspection)
    assert Timeline.of(app) is None


def test_keep_history_reaches_back_to_before_the_first_opening(app):
    app.add_plugins(keep_history)
    app.world.spawn(Health(7))
    start = app.checksum()
    app.step(40)
    opened(app)[0].close()
    inspection, _ = opened(app)
    inspection.timeline.seek(0)
    assert app.checksum() == start


def test_keep_history_survives_the_save_fork():
    def game():
        app = build()
        app.add_plugins(keep_history)
        return app

    with game() as app:
        app.step(45)
        assert_survives_save(app, game, 20)


@pytest.mark.parametrize("saved_at", ["the present", "the past"])
def test_saved_rules_are_tried_in_the_new_future_and_recorded(tmp_path, saved_at):
    path = tmp_path / "rules.yaml"

    def save(speed):
        path.write_text(f"archetypes: {{orc: {{components: {{Steering: {{max_speed: {speed}}}}}}}}}")
        os.utime(path, (1000.5, 1000.5))

    def game():
        app = App()
        app.add_plugins(*default_plugins())
        add_rules(app, path, watch=True)
        return app

    save(2)
    with game() as app:
        orc = spawn(app.world, "orc")
        with app.record_replay(tmp_path / "a.replay"):
            timeline = opened(app)[0].timeline
            app.step(20)
            save(5)
            app.step(1 if saved_at == "the present" else 0)
            timeline.seek(10)
            assert (app.world.get(orc, Steering).max_speed, timeline.in_past) == (2, True)
            if saved_at == "the present":
                timeline.take_over()
            app.step(2)
        assert (app.world.get(orc, Steering).max_speed, timeline.forks) == (5, [10])
        with game() as other:
            load_replay(tmp_path / "a.replay").verify(other)
            assert other.checksum() == app.checksum()


def test_a_recording_of_scenes_verifies_after_a_new_future(tmp_path):
    def game(seed):
        app = build(seed)
        app.add_system(lambda world, dt: world.send(PushScene("menu")) if world.tick == 10 else None)
        return app

    def menu(seed):
        app = App(seed=seed)
        app.add_system(lambda world, dt: world.send(PopScene()))
        return app

    with Scenes(game, menu) as scenes:
        with contextlib.closing(ScenesRecorder(scenes, tmp_path / "a", SETUP)):
            timeline = Timeline(scenes.app)
            scenes.step(30)
            timeline.seek(5)
            timeline.take_over()
            scenes.send(Heal(3))
            scenes.step(20)
        latest = scenes.checksum()
    with Scenes(game, menu) as scenes:
        player = ScenesPlayer(scenes, read_scenes(tmp_path / "a"))
        scenes.step(100)
        assert (player.mismatch, scenes.checksum()) == (None, latest)


@pytest.mark.gl
def test_scrub_back_and_play_on_to_the_same_checksum(app, inspect):
    driver = inspect(app)
    app.step(60)
    app.send(Heal(9))
    app.step(40)
    latest = app.checksum()
    left, top, right, bottom = driver.find("##track").box
    driver.drag((right - 20, top + 9), ((left + right) / 2, bottom))
    assert app.world.tick == 50
    assert "in the past" in driver.text
    driver.click("##back")
    driver.press("comma")
    driver.click("##step")
    assert app.world.tick == 49
    driver.fill("##tick", "92")
    driver.click("##latest")
    assert app.checksum() == latest
    driver.fill("##tick", "58")
    driver.press("space")
    app.step(100 - app.world.tick)
    assert app.checksum() == latest
    driver.frame()
    assert "Live. Keeping ticks 0 to 101" in driver.text


@pytest.mark.gl
def test_a_panels_command_takes_over_and_the_games_does_not(app, inspect):
    to_send = []
    add_panel(app, "Medic", lambda inspection: to_send and app.send(to_send.pop()), place="left")
    app.add_controls(lambda world, controls: world.send(Heal(1)))
    app.add_controls(lambda world, controls: setattr(world.resource(Playback), "paused", False))
    driver = inspect(app)
    driver.show("Medic")
    app.step(30)
    driver.click("##earliest")
    timeline = driver.inspection.timeline
    first, latest = timeline.earliest, timeline.latest
    driver.frame(3)
    assert (app.world.tick, timeline.latest) == (first, latest)
    to_send.append(Heal(100))
    driver.frame(2)
    assert timeline.latest == first
    assert f"in a new future since tick {first}" in driver.text


@pytest.mark.gl
def test_breakpoints_are_added_and_removed_in_their_panel(app, inspect):
    driver = inspect(app)
    driver.show("Breakpoints")
    driver.click("Add for any unit")
    driver.type("fle")
    driver.frame(2)
    driver.click("enters flee")
    app.step(45)
    driver.press("space")
    driver.frame(8)
    assert (app.world.tick, driver.inspection.selected) == (51, 2)
    assert "any unit enters flee\nin the machine guard\n1 stop" in driver.text
    driver.click("##remove")
    assert "any unit enters flee" not in driver.text


@pytest.mark.gl
def test_a_replay_is_scrubbed_and_taken_over(app, inspect, tmp_path):
    with app.record_replay(tmp_path / "a.replay"):
        app.step(30)
        app.send(Heal(9))
        app.step(70)
    with build() as other, viewing(other, load_replay(tmp_path / "a.replay")) as viewer:
        driver = inspect(other)
        driver.press("end")
        driver.frame(3)
        driver.press("period")
        assert (other.checksum(), viewer.player.mismatch) == (app.checksum(), None)
        driver.press("comma")
        driver.click("##take over")
        driver.press("space")
        assert other.world.tick > 100
        driver.press("f12")


@pytest.mark.gl
def test_the_replay_of_a_game_of_scenes(inspect, tmp_path, monkeypatch):
    def game(seed):
        app = build(seed)
        app.add_system(lambda world, dt: world.send(ReplaceScene("build")) if world.tick == 20 else None)
        return app

    with Scenes(game, build) as scenes, contextlib.closing(ScenesRecorder(scenes, tmp_path / "a", SETUP)):
        for _ in range(30):
            scenes.send(Heal(2))
            scenes.step()
        latest = scenes.checksum()
    monkeypatch.setattr(Scenes, "run", lambda *_, **__: None)
    with Scenes(game, build) as scenes:
        player = ScenesPlayer(scenes, read_scenes(tmp_path / "a"))
        own_games._watch(own_games.describe([game], "", (64, 64), None, ()), player, GameFlags())
        driver = inspect(scenes)
        scenes.step(20)
        driver.fill("##tick", "19")
        assert "Take over" not in driver.text
        for _ in range(2):
            driver.press("period")
        assert scenes.name == "build"
        scenes.step(9)
        driver.press("comma")
        driver.press("space")
        driver.frame(3)
        assert (scenes.checksum(), player.mismatch) == (latest, None)


@pytest.mark.gl
def test_a_step_into_another_scene_stays_paused_until_the_inspector_closes(inspect):
    def title(seed):
        app = App()
        app.add_system(lambda world, dt: world.send(ReplaceScene("build")))
        return app

    with Scenes(title, build) as scenes:
        driver = inspect(scenes)
        driver.press("period")
        driver.frame(2)
        assert (scenes.name, scenes.app.world.tick) == ("build", 0)
        driver.press("f12")
        assert scenes.app.world.tick > 0


@pytest.mark.gl
def test_inspect_opens_it_before_the_first_tick(app, inspect):
    open_with_the_window(True)
    driver = inspect(app, paused=False, opened=False)
    driver.frame(3)
    assert "Keeping ticks 0 to 3" in driver.text
