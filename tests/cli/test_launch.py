"""`python main.py`, for a game that ends in `launch(...)`."""

import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from rabble.cli.scene_replays import ScenesPlayer, ScenesRecorder, read_scenes
from rabble.engine import App, InvalidValueError, PopScene, PushScene, Scenes, load_replay
from rabble.engine.saving import archive

GAME = """\
import os
from dataclasses import dataclass
from rabble.cli import launch
from rabble.engine import App, PopScene, PushScene, Quit

@dataclass
class Purse:
    coins: int = 0

@dataclass
class Dig:
    depth: int

def dig(world, command):
    world.resource(Purse).coins += command.depth * int(world.rng("luck").integers(1, 100))

def rules(world, dt):
    if world.tick == 12:
        world.resource(Purse).coins += int(os.environ.get("BONUS", 0))
        1 / int(os.environ.get("DIVISOR", 1))
    if world.tick == 20:
        world.send(PushScene("over", coins=world.resource(Purse).coins))

def title(seed):
    return App(seed=seed)

def play(seed):
    app = App(seed=seed)
    app.add_resource(Purse())
    app.add_command(Dig, dig)
    app.add_system(rules)
    app.add_draw(lambda world, canvas: canvas.screen.rect((0, 0), (world.tick, 99), 0xFF0000FF))
    return app

def pause(seed):
    return App(seed=seed)

def over(seed, coins):
    return App(seed=seed)

def digger(world):
    world.send(PushScene("pause") if world.tick == 5 else Dig(world.tick))

def waiter(world):
    if world.tick == 3:
        world.send(PopScene())

def cheat(app):
    app.add_system(lambda world, dt: print("cheating"))
"""
WITH_A_KERNEL = """\
import sys
from rabble.cli import launch
from rabble.engine import App, kernel

@kernel
def double(number):
    return 2 * number

def play(seed):
    app = App()
    app.add_system(lambda world, dt: print("tick", double(world.tick), file=sys.stderr))
    return app

def needs_a_save(seed):
    raise FileNotFoundError

launch(play, needs_a_save, size=(64, 36))
"""
WITH_SIDE_EFFECTS = """\
from pathlib import Path
from rabble.cli import launch
from rabble.engine import App
from rabble.engine.input import Bindings, ButtonAction

KEYS = Bindings(ButtonAction("fire", "space"), file="keys.yaml")

def title(seed):
    print("fire is", *KEYS["fire"])
    app = App()
    app.after_tick(lambda app: app.save("title.save"))
    return app

def play(seed):
    app = App()
    app.save("kept.save")
    app.record_replay("play.replay")
    KEYS.rebind("fire", "x")
    app.add_system(lambda world, dt: print("playing"))
    app.after_tick(lambda app: Path("score.txt").write_text("0"))
    return app

def broken(seed):
    App().record_replay("broken.replay")
    raise FileNotFoundError

launch(title, play, broken, size=(64, 36))
"""
SCENES = 'launch(title, play, pause, over, size=(64, 36), bot={"play": digger, "pause": waiter})'


@pytest.fixture
def main(tmp_path, python):
    def run(*flags, ending=SCENES, status=0, **variables):
        (tmp_path / "main.py").write_text(f"{GAME}\nif __name__ == '__main__':\n    {ending}\n")
        done = python("main.py", *flags, cwd=tmp_path, env={**variables, "DISPLAY": None})
        assert done.returncode == status, done.stderr
        done.result = json.loads(done.stdout) if "--json" in flags and done.stdout else None
        return done

    return run


def test_a_bot_plays_across_scenes_and_its_replay_finds_a_changed_rule(main, rabble):
    played = main("--headless", "--json", "--seed", 3, "--save-replay", "game.replay").result
    with App(seed=3) as app:
        luck = app.world.rng("luck")
        coins = sum(tick * int(luck.integers(1, 100)) for tick in range(21) if tick != 5)
    assert (played["ticks"], played["scenes"], played["arguments"]) == (
        25,
        ["play", "over"],
        {"coins": coins},
    )
    assert played.keys() >= {"checksum", "units_start", "units_end"} and played["tick_ms"]["median"] > 0

    again = main("--replay", "game.replay", "--verify", "--json").result
    assert again == {"mismatch": None, "error": None, **{key: played[key] for key in again.keys() & played}}

    changed = main("--replay", "game.replay", "--verify", "--json", BONUS="1", status=1)
    assert changed.result["mismatch"] == {"scene": "play", "tick": 12, "parts": ["resource Purse"]}
    for flags in ([], ["--game", "main:play"]):
        assert "python main.py --replay game.replay" in rabble("replay", "game.replay", *flags).stderr


def test_a_crash_is_shown_from_the_games_own_line_and_its_replay_repeats_it(main):
    died = main("--headless", "--save-replay", "game.replay", DIVISOR="0", status=2)
    assert "the game raised ZeroDivisionError" in died.stderr and "runner.py" not in died.stderr
    assert "To reproduce it: python main.py --replay game.replay --verify" in died.stderr
    flags = "--replay", "game.replay", "--verify", "--json"
    assert main(*flags, DIVISOR="0", status=1).result["error"].startswith("ZeroDivisionError")
    assert "and this one does not" in main(*flags, status=1).stderr


def test_a_scene_that_could_not_be_built_and_now_can_is_a_mismatch(main):
    main(
        "--headless",
        "--save-replay",
        "r",
        ending=f"over = lambda seed: 0; over.__name__ = 'over'; {SCENES}",
        status=2,
    )
    mended = main("--replay", "r", "--verify", "--json", status=1)
    assert mended.result["mismatch"] == {"scene": "play", "tick": 20, "parts": []}
    assert "It opens the scene 'over' in tick 20" in mended.stderr and "Traceback" not in mended.stderr


def test_the_games_own_plugins_are_in_every_scene_and_in_its_replay(main):
    ending = f"{SCENES[:-1]}, plugins=[cheat])"
    for flags in (["--headless", "--save-replay", "r"], ["--replay", "r", "--verify"]):
        assert main(*flags, ending=ending).stdout.count("cheating") == 25


def test_a_single_app_ends_when_it_quits_and_takes_plugins(main):
    ending = "launch(title, bot=lambda world: world.tick == 6 and world.send(Quit()))"
    done = main("--headless", "--json", "--plugin", "main:cheat", "--save-replay", "r", ending=ending)
    assert done.result["ticks"] == done.stderr.count("cheating") == 7
    assert "--plugin main:cheat" in main("--replay", "r", "--verify", ending=ending, status=2).stderr


@pytest.mark.gl
def test_pictures_show_the_top_scene_over_the_frozen_one(main, tmp_path):
    main("--headless", "--ticks", 30, "--record", "run.gif", "--screenshot", "run.png", "--save-replay", "r")
    main("--replay", "r", "--screenshot", "again.png")
    picture = np.asarray(Image.open(tmp_path / "run.png"))
    assert picture.shape == (36, 64, 3) and (picture[18, :, 0] == 255).sum() == 21
    assert (picture == np.asarray(Image.open(tmp_path / "again.png"))).all()
    with Image.open(tmp_path / "run.gif") as gif:
        assert gif.n_frames > 5


def test_a_first_launch_plays_longer_before_the_window_opens(xvfb, tmp_path):
    (tmp_path / "main.py").write_text(WITH_A_KERNEL)

    def ticks_rehearsed():
        command = [sys.executable, "main.py", "--ticks", "0"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stderr.count(b"tick ")

    assert (ticks_rehearsed(), ticks_rehearsed()) == (610, 10)


def test_the_warm_up_leaves_no_trace(xvfb, tmp_path):
    (tmp_path / "main.py").write_text(WITH_SIDE_EFFECTS)
    (tmp_path / "kept.save").write_text("the player's")
    command = [sys.executable, "main.py", "--ticks", "1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout == "fire is space\n"
    assert {path.name for path in tmp_path.iterdir()} == {"main.py", "kept.save", "title.save"}
    assert (tmp_path / "kept.save").read_text() == "the player's"


@pytest.mark.parametrize(
    ("flags", "ending", "words"),
    [
        (["--verify"], SCENES, "give --replay FILE too"),
        (["--headless", "--scene", "paws"], SCENES, "Did you mean 'pause'?"),
        (["--headless"], "launch(play, bot={'ply': digger})", "Did you mean 'play'?"),
        (["--headless"], "launch(play(0))", "A scene is a function"),
        (["--headless"], "launch(play, plugins=cheat)", "expected a list as plugins"),
    ],
)
def test_bad_input_is_named(main, flags, ending, words):
    message = main(*flags, ending=ending, status=2).stderr
    assert words in message and "Traceback" not in message


def level(seed):
    return App(seed=seed)


def menu(seed, ticks):
    app = App(seed=seed)
    app.add_system(lambda world, dt: world.tick == ticks and world.send(PopScene()))
    return app


@pytest.fixture
def recorded(tmp_path):
    """A game in which a restore takes back the opening of a menu."""
    with Scenes(level, menu) as game:
        recorder = ScenesRecorder(game, tmp_path / "r", {"scene": "level", "seed": 0, "plugins": []})
        game.step(2)
        earlier = game.app.snapshot()
        game.send(PushScene("menu", ticks=1))
        game.step(5)
        game.app.restore(earlier)
        game.send(PushScene("menu", ticks=3))
        game.step(9)
        recorder.close()
        return tmp_path / "r", game.checksum()


def test_a_replay_leaves_out_the_scenes_that_a_load_took_back(recorded):
    path, checksum = recorded
    with Scenes(level, menu) as game:
        player = ScenesPlayer(game, read_scenes(path))
        game.step(100)
        assert (player.mismatch, game.ticks, game.checksum()) == (None, 2 + 9, checksum)
    assert load_replay(path).end == 7


@pytest.mark.parametrize("later", [[[0, 3, "menu", 999]], [[0, 3]], [[[], 3, "menu", 0]], 7])
def test_a_damaged_list_of_scenes_is_refused(recorded, later):
    path, _ = recorded
    document, arrays = archive.read(path, archive.REPLAY)
    archive.write(path, archive.REPLAY, document | {"scenes": {"ticks": 1, "later": later}}, arrays)
    with pytest.raises(InvalidValueError, match="damaged"):
        read_scenes(path)
