import functools
from dataclasses import dataclass

import esper
import numpy as np
import pytest

from rabble.engine import (
    App,
    InvalidValueError,
    NotFoundError,
    PopScene,
    PushScene,
    Quit,
    RabbleError,
    ReplaceScene,
    ResetScenes,
    Scenes,
    graphics,
    scenes_plugin,
)
from rabble.engine.testing import assert_survives_save


@dataclass
class Score:
    points: int = 0


def title(seed):
    return App(seed=seed)


def score(world, dt):
    total = world.resource(Score)
    total.points += int(world.rng("points").integers(1, 1000))
    if world.tick >= 20:
        world.send(PushScene("over", points=total.points))


def play(seed):
    app = App(seed=seed)
    app.add_resource(Score())
    app.add_system(score)
    app.add_draw(lambda world, canvas: canvas.screen.rect((0, 0), (canvas.size[0] / 2, 999), 0xFF0000FF))
    return app


def pause(seed):
    app = App(seed=seed, tick_rate=60)
    app.add_draw(lambda world, canvas: canvas.screen.rect((0, 0), (999, 10), 0x0000FFFF))
    return app


def over(seed, points):
    app = App(seed=seed)
    app.add_resource(Score(points))
    return app


@pytest.fixture
def game():
    with Scenes(title, play, pause, over, seed=5) as scenes:
        yield scenes


def change(game, command):
    game.send(command)
    game.step()
    return game.names


def test_each_change_does_what_it_says(game):
    first = game.app
    assert change(game, ReplaceScene("play")) == ["play"]
    assert change(game, PushScene("pause")) == ["play", "pause"]
    assert change(game, ReplaceScene("over", points=1)) == ["play", "over"]
    assert change(game, PopScene()) == ["play"]
    change(game, PushScene("pause"))
    assert change(game, ResetScenes("title")) == ["title"]
    assert game.app is not first and game.ticks == 6 and not game.has_quit
    with pytest.raises(RabbleError, match="closed"):
        first.step()


@pytest.mark.parametrize("command", [Quit(), PopScene()])
def test_no_tick_runs_after_quitting(game, command):
    game.send(command)
    game.step(10)
    assert game.has_quit and game.ticks == game.app.world.tick == 1


def test_a_rule_ends_its_scene_in_the_tick_that_it_asks_and_passes_a_score(game):
    change(game, ReplaceScene("play"))
    game.step(50)
    assert game.names == ["play", "over"] and game["play"].world.tick == 21
    assert game.app.world.resource(Score) == game["play"].world.resource(Score) != Score()


def test_a_pause_changes_nothing_in_the_game():
    def ending(pause_for):
        with Scenes(play, pause, over, seed=3) as game:
            game.step(5)
            if pause_for:
                change(game, PushScene("pause"))
                game.step(pause_for)
                change(game, PopScene())
            game.step(30)
            return game["play"].checksum()

    assert ending(0) == ending(1) == ending(100)


def test_a_second_try_has_the_next_seed_however_it_was_reached(game):
    def points(game):
        game.step(21)
        return game.app.world.resource(Score).points

    change(game, PushScene("pause"))
    change(game, ResetScenes("play"))
    first = points(game)
    change(game, ResetScenes("play"))
    second = points(game)
    for seed, expected in ((5, first), (6, second)):
        with Scenes(title, play, over, seed=seed, start="play") as direct:
            assert points(direct) == expected
    assert first != second


def test_a_repeat_is_dropped_and_another_change_waits_its_turn(game):
    for command in (PushScene("pause"), PushScene("pause"), ReplaceScene("play")):
        game.send(command)
    game.step(3)
    assert game.names == ["title", "pause"]
    assert change(game, PopScene()) == ["title"]
    game.step()
    assert game.names == ["play"]


def test_the_checksum_covers_frozen_scenes(game):
    change(game, ReplaceScene("play"))
    assert game.checksum() == game.app.checksum()
    change(game, PushScene("pause"))
    before = game.checksum()
    game["play"].world.resource(Score).points += 1
    assert game.checksum() != before


def test_a_waiting_change_survives_a_save():
    def build():
        app = play(1)
        app.add_plugins(scenes_plugin)
        return app

    with build() as app:
        app.step(21)
        app.send(ReplaceScene("over", points=np.arange(3)))
        assert_survives_save(app, build, ticks=3)


def test_raw_esper_calls_go_to_the_scene_on_top(game):
    for command in (PushScene("pause"), PopScene()):
        change(game, command)
        assert game.app.world.has(esper.create_entity(Score()), Score)


def test_plugins_reach_every_scene():
    seen = []
    with Scenes(title, functools.partial(over, points=2), plugins=[seen.append]) as game:
        change(game, PushScene("over"))
        assert seen == [game["title"], game["over"]]


@pytest.mark.parametrize(
    ("command", "error", "words"),
    [
        (ReplaceScene("paly"), NotFoundError, "Did you mean 'play'"),
        (ResetScenes("over", score=1), InvalidValueError, r"takes \(seed, points\).*given \(seed, score\)"),
    ],
)
def test_a_scene_that_cannot_be_opened_costs_no_game(game, command, error, words):
    with pytest.raises(error, match=words) as caught:
        change(game, command)
    assert "Scene 'title' asked for" in caught.value.__notes__[0]
    assert change(game, ReplaceScene("play")) == ["play"]


def test_misuse_is_named(game):
    kept = App()

    def same(seed):
        return kept

    for scenes, words in (
        ((), "needs a scene"),
        ((kept,), "A scene is a function"),
        ((title, title), "Two scenes"),
        ((lambda seed: None,), "must return an App"),
        ((lambda: None,), r"takes \(\)"),
    ):
        with pytest.raises(InvalidValueError, match=words):
            Scenes(*scenes)
    with Scenes(same) as twice, pytest.raises(InvalidValueError, match="a new App each time"):
        change(twice, PushScene("same"))
    with pytest.raises(InvalidValueError, match="as in 'play'"):
        PushScene(play)
    with pytest.raises(NotFoundError, match="These are: title"):
        game["play"]
    with pytest.raises(InvalidValueError, match="64 scenes are open"):
        for _ in range(64):
            change(game, PushScene("title"))


@pytest.mark.gl
def test_a_pushed_scene_is_drawn_over_the_frozen_ones_at_any_size(game):
    change(game, ReplaceScene("play"))
    alone = np.asarray(game.screenshot(size=(200, 100)))
    change(game, PushScene("pause"))
    change(game, PushScene("title"))
    before = game.checksum()
    paused = np.asarray(game.screenshot(size=(200, 100)))
    assert (paused[10:] == alone[10:]).all() and (paused[:10] == (0, 0, 255)).all()
    wide = np.asarray(game.screenshot(size=(2400, 100)))
    assert wide[50, 1190].tolist() == [255, 0, 0] and wide[50, 1210, 0] < 50
    assert game.checksum() == before
    change(game, PopScene())
    change(game, PopScene())
    assert (np.asarray(game.screenshot(size=(200, 100))) == alone).all()


@pytest.mark.gl
def test_a_recording_stops_when_the_game_quits(game, tmp_path):
    game.send(Quit())
    graphics.record(game, tmp_path / "game.gif", 10_000_000, size=(32, 18))
    assert game.ticks == 1 and (tmp_path / "game.gif").stat().st_size
