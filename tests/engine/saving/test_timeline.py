import dataclasses

import numpy as np
import pytest

from rabble.components import Facing, Faction, Health, Position, Steering
from rabble.engine import (
    App,
    History,
    InvalidValueError,
    PopScene,
    PushScene,
    RabbleError,
    Scenes,
    load_replay,
)
from rabble.engine.saving.timeline import Timeline


@dataclasses.dataclass
class Push:
    by: float


def jitter(world, dt):
    units = world.query(Position)
    units[Position.x] += world.rng("jitter").random(len(units))
    if world.tick % 7 == 0:
        world.spawn(Position())
        world.send(Push(0.5))  # state, unlike a command from outside


def push(world, command):
    world.query(Position)[Position.y] += command.by


def build():
    app = App(seed=3)
    app.add_system(jitter)
    app.add_command(Push, push)
    app.world.spawn_batch(20, Position())
    return app


@pytest.fixture
def app():
    with build() as app:
        yield app


def play(app, ticks):
    """The checksum at each tick."""
    seen = {app.world.tick: app.checksum()}
    for _ in range(ticks):
        if app.world.tick % 3 == 0:
            app.send(Push(app.world.tick))
        app.step()
        seen[app.world.tick] = app.checksum()
    return seen


def assert_visits(app, timeline, seen, count=40):
    for tick in np.random.default_rng(1).integers(timeline.earliest, timeline.latest + 1, count).tolist():
        assert timeline.seek(tick)
        assert app.checksum() == seen[tick]


def test_any_tick_is_reached_either_way_and_nothing_is_lost(app):
    timeline = Timeline(app)
    seen = play(app, 100)
    assert_visits(app, timeline, seen)
    assert (timeline.earliest, timeline.latest, timeline.drift) == (0, 100, "")


def test_a_column_of_one_value_takes_no_room_and_comes_back_bit_for_bit(app):
    crowd = app.world.spawn_batch(2000, Steering(), Health(7), Faction("red"))
    app.world.get(crowd.ids[900], Facing).angle = -0.0
    app.world.get(crowd.ids[901], Health).maximum = 8
    timeline = Timeline(app, ticks_per_snapshot=10)
    with History(app) as history:
        assert max(timeline.nbytes, history.nbytes) < 0.6 * app.snapshot().nbytes
    assert_visits(app, timeline, play(app, 40), count=12)
    assert timeline.drift == ""


def test_playing_on_repeats_the_past_and_drops_new_commands(app):
    timeline = Timeline(app)
    seen = play(app, 70)
    timeline.seek(5)
    for tick in range(6, 71):
        app.send(Push(1000))
        app.step()
        assert app.checksum() == seen[tick]
    with build() as straight:
        assert play(app, 10)[80] == play(straight, 80)[80]
    assert (timeline.drift, app._observers) == ("", [])


def test_a_bot_and_an_autosave_do_not_act_twice(tmp_path):
    def with_bot():
        app = build()
        app.after_tick(lambda app: app.send(Push(app.world.tick)))
        return app

    with with_bot() as app, with_bot() as straight:
        app.after_tick(lambda app: app.world.tick % 20 or app.save(tmp_path / "auto.save"))
        timeline = Timeline(app)
        app.step(45)
        latest, saved = app.checksum(), (tmp_path / "auto.save").read_bytes()
        timeline.seek(10)
        timeline.seek(45)
        assert app.checksum() == latest
        timeline.seek(10)
        app.step(15)
        assert (tmp_path / "auto.save").read_bytes() == saved
        app.step(30)
        straight.step(55)
        assert app.checksum() == straight.checksum()


def test_a_seek_calls_no_observer(app):
    timeline, seen = Timeline(app), []
    app.step(50)
    app.after_tick(lambda app: seen.append(app.world.tick))
    timeline.seek(20)
    timeline.seek(48)
    app.step(3)
    assert seen == [49, 50, 51]


def test_an_edit_makes_a_new_future_and_other_commands_do_not(app):
    timeline = Timeline(app)
    play(app, 70)
    timeline.seek(40)
    app.send(Push(1000))
    timeline.drop_input()
    assert (timeline.take_over_if_sent(), timeline.latest) == (False, 70)
    app.send(Push(7))
    assert timeline.take_over_if_sent()
    assert (timeline.latest, timeline.forks) == (40, [40])
    app.step()
    with build() as straight:
        play(straight, 40)
        straight.send(Push(7))
        straight.step()
        assert app.checksum() == straight.checksum()
    seen = play(app, 40)
    timeline.seek(0)
    app.step(81)
    assert (app.checksum(), timeline.drift) == (seen[81], "")


@pytest.mark.parametrize("ticks_per_check", [0, 1, 16])
@pytest.mark.parametrize("ending", ["in the past", "played on", "taken over", "taken over at the start"])
def test_a_recording_still_verifies(app, tmp_path, ticks_per_check, ending):
    recorder = app.record_replay(tmp_path / "a.replay", ticks_per_check=ticks_per_check)
    play(app, 10)
    app.send(Push(3))
    timeline = Timeline(app)
    seen = play(app, 40)
    timeline.seek(10 if ending == "taken over at the start" else 25)
    if ending != "in the past":
        if ending != "played on":
            timeline.take_over()
            app.send(Push(9))
        app.step(40)
        seen = play(app, 5)
    recorder.close()
    replay = load_replay(tmp_path / "a.replay")
    with build() as other:
        replay.verify(other)
        assert (replay.start, replay.end, other.checksum()) == (0, max(seen), seen[max(seen)])


def test_a_games_own_history_goes_on(app):
    history, timeline = History(app, ticks_per_snapshot=10), Timeline(app)
    seen = play(app, 50)
    timeline.seek(15)
    app.step(40)
    history.rewind_to(13)
    assert app.checksum() == seen[13]
    assert timeline.latest == 13


def test_direct_changes_are_kept_and_a_lost_value_is_reported(app):
    timeline = Timeline(app)
    app.step(10)
    unit = app.world.spawn(Position(5, 5))
    seen = play(app, 35)
    timeline.seek(0)
    app.step(45)
    assert (app.checksum(), timeline.drift) == (seen[45], "")
    app.world.get(unit, Position).x = 99
    app.step()
    app.world.get(unit, Position).x = -99
    seen = play(app, 5)
    timeline.seek(0)
    app.step(51)
    assert app.checksum() == seen[51]
    assert "by tick 51" in timeline.drift
    assert "Position" in timeline.drift


def test_memory_is_bounded_and_the_older_half_is_thinned_first(app):
    limit = 25 * app.snapshot().nbytes
    timeline = Timeline(app, ticks_per_snapshot=2, max_bytes=limit)
    seen = play(app, 200)
    assert 0 < timeline.earliest < 200 - 2 * len(timeline._past._frames.kept)
    assert_visits(app, timeline, seen)
    assert timeline.nbytes <= limit


def test_a_seek_can_be_spread_over_frames(app):
    timeline = Timeline(app)
    seen = play(app, 40)
    assert [timeline.seek(3, seconds=0) for _ in range(3)] == [False, False, True]
    assert app.checksum() == seen[3]


def test_a_revisit_plays_every_tick_and_returns(app):
    timeline, ran = Timeline(app), []
    app.add_system(lambda world, dt: ran.append(world.tick))
    seen = play(app, 100)
    with timeline.revisit(12):
        assert app.checksum() == seen[12]
        ran.clear()
    assert (ran, app.checksum(), timeline.in_past) == (list(range(12, 100)), seen[100], False)


def test_a_load_in_the_past_starts_over(app, tmp_path):
    app.step(5)
    app.save(tmp_path / "a.save")
    recorder, timeline = app.record_replay(tmp_path / "a.replay"), Timeline(app)
    play(app, 40)
    timeline.seek(20)
    app.load(tmp_path / "a.save")
    assert (timeline.earliest, timeline.latest) == (5, 5)
    seen = play(app, 10)
    assert_visits(app, timeline, seen, 5)
    timeline.close()
    recorder.close()
    with build() as other:
        load_replay(tmp_path / "a.replay").verify(other)
        assert other.checksum() == app.checksum() == seen[15]


def test_a_replay_is_all_there_and_can_be_taken_over(app, tmp_path):
    with app.record_replay(tmp_path / "a.replay"):
        seen = play(app, 150)
    with build() as other:
        player = load_replay(tmp_path / "a.replay").play(other)
        timeline = Timeline(other)
        assert (timeline.earliest, timeline.latest, timeline.is_replay) == (0, 150, True)
        assert_visits(other, timeline, seen)
        assert player.mismatch is None
        timeline.seek(100)
        timeline.take_over()
        other.send(Push(9))
        other.step()
        seen = {tick: each for tick, each in seen.items() if tick <= 100} | play(other, 70)
        assert (timeline.latest, timeline.is_replay) == (171, False)
        assert_visits(other, timeline, seen)


def test_a_scene_is_not_opened_twice():
    opened = []

    def game(seed):
        app = build()
        app.add_system(lambda world, dt: world.send(PushScene("menu")) if world.tick == 10 else None)
        return app

    def menu(seed):
        opened.append(seed)
        app = App()
        app.add_system(lambda world, dt: world.send(PopScene()))
        return app

    with Scenes(game, menu) as scenes:
        timeline = Timeline(scenes.app)
        scenes.step(31)
        latest = scenes.checksum()
        timeline.seek(5)
        scenes.step(25)
        assert (len(opened), scenes.checksum(), scenes.ticks) == (1, latest, 31)
        timeline.seek(5)
        timeline.take_over()
        scenes.step(6)
        assert scenes.names == ["game", "menu"]


def test_a_game_that_cannot_be_kept_goes_on(app):
    @dataclasses.dataclass
    class Held:
        what: object = None

    held, timeline = app.add_resource(Held()), Timeline(app)
    app.step(5)
    held.what = object()
    app.step(40)
    assert (app.world.tick, Timeline.of(app)) == (45, None)
    assert "Held" in timeline.problem


def test_refusals(app):
    timeline = Timeline(app)
    app.step(5)
    with pytest.raises(InvalidValueError, match="from 0 to 5, got 6"):
        timeline.seek(6)
    with pytest.raises(RabbleError, match="has a Timeline already"):
        Timeline(app)
    timeline.close()
    with pytest.raises(RabbleError, match="closed"):
        timeline.seek(2)


def test_with_full_memory_the_earliest_tick_is_still_reached(app):
    limit = 5 * app.snapshot().nbytes
    timeline, seen = Timeline(app, ticks_per_snapshot=4, max_bytes=limit), {}
    for _ in range(25):
        seen |= play(app, 3)
        earliest, latest = timeline.earliest, timeline.latest
        timeline.seek(earliest)
        assert app.checksum() == seen[earliest]
        assert timeline.nbytes <= limit + app.snapshot().nbytes
        timeline.seek(latest)
