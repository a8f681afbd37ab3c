import json
import shlex
import statistics
import subprocess
import time

import pytest
from PIL import Image

from rabble.cli.vgdl_games import find_game, our_games
from rabble.cli.vgdl_play import PlayFlags
from rabble.cli.vgdl_playing import for_people
from rabble.cli.vgdl_playing import play as run
from rabble.cli.vgdl_watch import WatchFlags, watch
from rabble.engine import App, RabbleError
from rabble.lab.planning import play
from rabble.lab.vgdl import Playthrough, load_playthrough
from rabble.lab.vgdl.viewing import start_game, tap
from tests.lab.vgdl.small_games import write_games

AGENTS = """\
def right(model, turn):
    print("thinking")
    return 2

def broken(model, turn):
    return [2][model.tick]
"""


@pytest.fixture(autouse=True)
def games(tmp_path, monkeypatch):
    write_games(tmp_path)
    (tmp_path / "vgdl_bots.py").write_text(AGENTS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISPLAY", raising=False)


def headless(game, **flags):
    result, failure = run(PlayFlags(game, **{"headless": True, **flags}))
    assert failure is None
    return result


def test_episodes_are_summed_up_as_one_json_object(rabble):
    flags = "--agent random --episodes 30 --headless --json --seed 4 --save-replay last.replay"
    done = rabble("vgdl", "coins.txt", "coins_lvl1.txt", *flags.split())
    result, game = json.loads(done.stdout), find_game("coins", 1)
    played = [play(game.start(seed), "random", seed=seed) for seed in range(4, 34)]
    scores = [each.scores[0] for each in played]
    assert done.returncode == 0 and result["episodes"] == 30
    assert result["level"] == "1" == watch(WatchFlags("last.replay", verify=True))["level"]
    assert 0 < result["wins"] == sum(each.outcomes == (1,) for each in played) < 30
    assert (result["mean_score"], result["sd_score"]) == (statistics.fmean(scores), statistics.stdev(scores))
    assert result["mean_ticks"] == statistics.fmean(each.ticks for each in played)
    assert load_playthrough("last.replay").actions.tolist() == played[-1].actions.tolist()
    assert watch(WatchFlags("last.replay", verify=True))["checksum"] == result["checksum"]


def test_with_no_agent_a_bot_plays_and_the_seed_repeats():
    first, again, other = (headless("coins", level="1", seed=seed) for seed in (1, 1, 2))
    assert first == again and first["checksum"] != other["checksum"]
    assert (first["agent"], first["wins"], first["mean_score"]) == ("mcts", 1, 4)


def test_each_of_two_players_has_its_figures():
    result = headless("race", agent=["vgdl_bots.py:right"])
    assert [(each["wins"], each["mean_score"]) for each in result["players"]] == [(1, 3), (0, 0)]
    assert for_people(result)["second_player"]["agent"] == "vgdl_bots.py:right"
    stopped = headless("race", agent=["random", "person"], ticks=1)
    assert [each["agent"] for each in stopped["players"]] == ["random", "mcts"]
    assert (stopped["mean_ticks"], stopped["unfinished"], stopped["wins"]) == (1, 1, 0)


def test_our_games_are_found_by_name_unless_a_file_has_it(tmp_path):
    assert len(our_games()) == 3 and find_game("thinice", 2).players == 2
    (tmp_path / "coins.txt").rename("thinice.txt")
    assert find_game("thinice", "coins_lvl0.txt").players == 1


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"game": "wildfir"}, "Did you mean 'wildfire'"),
        ({"game": "coin.txt"}, r"no such file\. Did you mean 'coins\.txt'"),
        ({"game": "tournamnet"}, "Did you mean `rabble vgdl tournament`"),
        ({"game": "."}, "is a folder"),
        ({"game": "coins_lvl0.txt"}, r"is a level\. Its game comes first: coins\.txt coins_lvl0\.txt"),
        ({"level": "7"}, r"no coins_lvl7\.txt beside coins\.txt\. Its levels are 0, 1\."),
        ({"agent": ["mtcs"]}, "Did you mean 'mcts'"),
        ({"agent": ["random", "random"]}, "this game has one player"),
        ({"ms": 5, "steps": 5}, "not both"),
        ({"ms": float("nan")}, "--ms nan"),
        ({"episodes": 2, "headless": False}, "--episodes needs --headless"),
        ({"save_replay": "coins_lvl0.txt"}, "that is the game, its level"),
        ({"screenshot": "nowhere/a.png"}, "there is no folder"),
    ],
)
def test_bad_input_is_named(flags, words):
    with pytest.raises(RabbleError, match=words):
        headless(**{"game": "coins"} | flags)


def test_saving_a_replay_changes_no_result_and_a_game_that_is_cut_short_is_saved(tmp_path):
    path, flags = tmp_path / "a.replay", {"agent": ["mcts"], "steps": 30, "ticks": 15}
    assert headless("wildfire", save_replay=path, **flags) == headless("wildfire", **flags)
    with pytest.raises(RabbleError, match="IndexError"):
        headless("coins", agent=["vgdl_bots.py:broken"], save_replay=path)
    assert load_playthrough(path).actions.tolist() == [[2]]


@pytest.mark.long
def test_an_agents_error_has_its_line_and_seed_and_no_traceback(rabble):
    done = rabble("vgdl", "--agent", "vgdl_bots:broken", "coins", "--headless", "--seed", 3)
    assert (done.returncode, done.stdout) == (2, "") and "Traceback" not in done.stderr
    assert "IndexError" in done.stderr and "vgdl_bots.py, line 6" in done.stderr and "--seed 3" in done.stderr


@pytest.mark.long
def test_rabble_replay_checks_a_vgdl_replay_too(rabble, tmp_path):
    headless("coins", agent=["vgdl_bots.py:right"], save_replay=(path := tmp_path / "won.replay"))
    assert watch(WatchFlags(path, verify=True, to=1))["scores"] == [2]
    with pytest.raises(RabbleError, match="no display"):
        watch(WatchFlags(path))
    path.write_text(path.read_text().replace('"rr"', '"rl"'))
    done = rabble("replay", path, "--verify", "--json")
    assert done.returncode == 1 and json.loads(done.stdout)["mismatch"] == {"tick": 2}
    assert "was won with a score of 4 after 2 ticks, and is now unfinished" in done.stderr


@pytest.mark.long
def test_a_tournament_runs_on_workers_resumes_and_says_how_to_repeat_a_failure(rabble, tmp_path):
    words = ["vgdl", "tournament", ".", "--seeds", 2, "--steps", 50, "--agent", "vgdl_bots.py:right"]
    done = rabble(*words, "--agent", "random", "--workers", 2, "--json", "--runs-csv", "workers.csv")
    result = json.loads(done.stdout)
    assert done.returncode == 0 and (result["episodes"], result["reused"]) == (12, 0)
    assert [each["agent"] for each in result["ranking"]] == ["vgdl_bots.py:right", "random"]
    rabble(*words, "--agent", "random", "--workers", 0, "--store", "other", "--runs-csv", "here.csv")
    assert (tmp_path / "here.csv").read_text() == (tmp_path / "workers.csv").read_text()

    done = rabble(*words, "--agent", "vgdl_bots.py:broken", "--levels", 0, "--workers", 0)
    assert (
        done.returncode == 1 and "used again: 2." in done.stderr and "6 of 8 episodes failed" in done.stdout
    )
    again = rabble(*shlex.split(done.stdout.splitlines()[-1])[1:])
    assert again.returncode == 2 and "IndexError" in again.stderr


@pytest.mark.long
@pytest.mark.gl
def test_with_no_display_it_records_a_bot_and_pictures_change_no_result(rabble, tmp_path):
    done = rabble("vgdl", "coins", 1, "--json", env={"DISPLAY": None})
    assert done.returncode == 0 and "Running offscreen instead, with a bot in your place" in done.stderr
    assert json.loads(done.stdout) == headless("coins", level="1")
    with Image.open(tmp_path / "rabble-vgdl.gif") as gif:
        assert gif.n_frames > 1
    headless("coins", screenshot=tmp_path / "end.png", save_replay=tmp_path / "a.replay")
    for name, to in (("again", None), ("start", 0)):
        watch(WatchFlags(tmp_path / "a.replay", to=to, screenshot=tmp_path / f"{name}.png"))
    end, again, start = ((tmp_path / f"{name}.png").read_bytes() for name in ("end", "again", "start"))
    assert end == again != start
    Playthrough(find_game("coins"), 0, [0] * 3, ["person"]).save("long.replay")
    Playthrough(find_game("coins"), 0, [0], ["person"]).save("short.replay")
    for name in ("long", "short"):
        watch(WatchFlags(tmp_path / f"{name}.replay", to=1, screenshot=tmp_path / f"{name}.png"))
    # No banner covers the board of a game that was only cut short.
    assert (tmp_path / "long.png").read_bytes() == (tmp_path / "short.png").read_bytes()


@pytest.mark.parametrize(
    ("command", "advice"),
    [("check", "rabble replay --verify checks one"), ("explain", "rabble replay shows it")],
)
def test_commands_that_take_no_vgdl_replay_say_which_does(rabble, tmp_path, command, advice):
    Playthrough(find_game("coins"), 0, [0], ["person"]).save(tmp_path / "a.replay")
    done = rabble(command, "a.replay")
    assert done.returncode == 2 and advice in done.stderr


@pytest.mark.long
def test_an_agent_plays_in_a_window_and_is_watched_in_one(rabble, xvfb):
    flags = "--agent vgdl_bots.py:right --ticks 6 --json --save-replay a.replay"
    done = rabble("vgdl", "coins", *flags.split(), env={"DISPLAY": xvfb})
    assert done.returncode == 0 and "offscreen" not in done.stderr, done.stderr
    assert json.loads(done.stdout)["mean_score"] == 4 == load_playthrough("a.replay").end().scores[0]
    with rabble.start("vgdl", "watch", "a.replay", "--json", env={"DISPLAY": xvfb}) as watching:
        try:
            deadline = time.monotonic() + 120
            while watching.poll() is None and time.monotonic() < deadline:
                press = "search --name a.replay windowfocus key Escape"
                subprocess.run(["xdotool", *press.split()], capture_output=True, timeout=30)
                time.sleep(0.3)
        finally:
            watching.kill()
        assert json.loads(watching.stdout.read())["outcomes"] == [1]


def test_a_restart_that_is_never_played_loses_no_game(monkeypatch, tmp_path):
    def win_restart_and_quit(app, **window):
        for _ in range(2):
            tap(app.world, 2)
        app.step(3)
        start_game(app.world, find_game("coins"), seed=1)
        app.step(3)

    monkeypatch.setattr("rabble.cli.runner.require_display", lambda: None)
    monkeypatch.setattr(App, "run", win_restart_and_quit)
    result, _ = run(PlayFlags("coins", save_replay=tmp_path / "won.replay"))
    assert (result["wins"], result["seed"]) == (1, 0)
    assert load_playthrough("won.replay").actions.tolist() == [[2], [2]]


def test_a_near_miss_is_told_the_way(tmp_path):
    headless("coins", agent=["random"], ticks=1, save_replay=tmp_path / "a.replay")
    with pytest.raises(RabbleError, match=r"`rabble vgdl watch a\.replay` shows it"):
        headless("a.replay")
    with pytest.raises(RabbleError, match="write --agent person"):
        headless("coins", agent=["human"])
    with pytest.raises(RabbleError, match="no player 2: this game has players 0 and 1"):
        find_game("race").actions(2)
