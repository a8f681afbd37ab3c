import dataclasses

import numpy as np
import pytest

from rabble.components import Difficulty, Health, TopDownPlayer
from rabble.demos.topdown import Match, end_game, notify
from rabble.demos.topdown.art.figures import FIGURES, frames_of
from rabble.demos.topdown.show import Show
from rabble.engine import InvalidValueError, NotFoundError, Scenes
from rabble.engine.audio import Audio
from rabble.engine.graphics import Controls
from rabble.engine.testing import assert_survives_save


def press(scenes, *keys):
    """Each key in a frame of its own, after the menu's moment of grace."""
    for key in keys:
        for name in (None, None, None, key):
            if scenes.app.draws:
                scenes.screenshot(size=(320, 180))
            controls = Controls()
            controls.dt, controls.size = 0.25, (320, 180)
            if name:
                controls.press(name)
            for read in scenes.app.controls:
                read(scenes.app.world, controls)
        scenes.step()


def test_the_bot_wins_unseen_and_unheard_and_a_watched_game_is_the_same(yard):
    game = dataclasses.replace(yard)
    with game.build() as app, game.build() as watched:
        report = game.play_out(app, 60)
        assert (report["outcome"], report["stamps"]) == ("won", 3) and report["kills"] > 0 < report["shots"]
        assert not app.world.resource(Audio).played and not {"_set", "_cast"} & set(vars(game.look))
        watched.world.resource(Show).is_seen = True
        assert game.play_out(watched, 60) == report and watched.checksum() == app.checksum()
        heard = [each.name for each in watched.world.resource(Audio).played]
        assert heard.count("shot") == report["shots"] and {"door", "pickup", "hit", "win"} <= set(heard)


def test_a_player_who_stands_still_loses_every_life(yard):
    with yard.build(bot=False) as app:
        app.world.query(TopDownPlayer)[TopDownPlayer.grace] = 0
        report = yard.play_out(app, 60)
        assert (report["outcome"], report["deaths"], report["kills"]) == ("lost", 2, 0)
        assert report["damage_taken"] >= 200
        end_game(app.world, won=True)
        app.step(30)
        assert yard.report(app.world) == report


def test_a_game_survives_a_save(yard):
    with yard.build() as app:
        app.step(50)
        assert_survives_save(app, lambda: yard.build(difficulty="hard", bot=False), ticks=40)


def test_the_rules_set_the_levels_of_difficulty(yard, tmp_path):
    rules = tmp_path / "rules.yaml"
    rules.write_text((yard.folder / "rules.yaml").read_text() + "tuning: {DifficultyLevels: {hard: 3}}")
    with yard.build(difficulty="hard", rules=rules) as app:
        assert app.world.resource(Difficulty).level == 3


def test_bad_settings_are_refused(yard):
    with pytest.raises(NotFoundError, match="easy, normal, hard"):
        yard.build(difficulty="brutal")
    with pytest.raises(InvalidValueError, match="skill"):
        yard.build(skill=float("nan"))
    with pytest.raises(NotFoundError, match="no figure 'imp'"):
        dataclasses.replace(yard, cast=["imp"]).build()


@pytest.mark.gl
def test_the_menus_lead_through_play_pause_and_a_loss(yard):
    with Scenes(*yard.scenes(difficulty="easy")) as scenes:
        press(scenes, "down", "enter", "up", "enter")
        assert scenes.names == ["play"] and scenes.app.world.resource(Match).difficulty == "normal"
        press(scenes, "escape")
        assert scenes.names == ["play", "pause"]
        press(scenes, "escape")
        players = scenes.app.world.query(TopDownPlayer)
        players[TopDownPlayer.lives], players[Health.current] = 1, 0
        scenes.step(50)
        assert scenes.names == ["play", "lost"]
        press(scenes, "enter")
        assert scenes.names == ["play"] and scenes.app.world.resource(Match) == Match("normal")


@pytest.mark.gl
def test_each_theme_has_a_look_of_its_own_and_a_barrier_shows(yard):
    def shot(app):
        return np.asarray(app.screenshot(size=(320, 180)).convert("RGB"), float)

    colours = []
    for theme in ("streets", "lab", "foundry"):
        with dataclasses.replace(yard, theme=theme, cast=["classic", "thrower"]).build() as app:
            app.step(30)
            before = shot(app)
            colours.append(before.mean((0, 1)))
            app.world.grid.set((15, 6), np.inf)
            assert np.abs(shot(app) - before).max() > 60
    assert all(np.abs(colours[i] - colours[i - 1]).max() > 8 for i in range(3))


@pytest.mark.gl
def test_a_notice_has_a_dark_ground_on_any_floor(yard):
    with yard.build() as app:
        app.add_draw(lambda world, canvas: canvas.screen.rect((0, 0), canvas.size, 0xFFFFFFFF), order=99)
        notify(app.world, "Get round behind them")
        app.step()
        picture = np.asarray(app.screenshot(size=(1280, 720)).convert("L"))
    assert np.median(picture[98:122, 560:720]) < 100 < 200 < picture[200:220, 560:720].min()


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_moves_in_each_of_its_clips(name):
    frames = frames_of(name)
    keys = [
        name,
        *(f"{name}/{clip}" for clip in ("walk/1", "walk/4", "attack/1", "attack/2", "dead", "down")),
    ]
    assert len({frames[key].tobytes() for key in keys}) == len(keys)
