"""Every example runs, and so does every Python block of the README and the manual."""

import os
import re
import runpy
import sys
import textwrap
import types
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rabble.components import Health, Unguided
from rabble.engine import App
from rabble.engine.graphics import Camera, Controls, NoOpenGLError

REPO = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^( *)```python\n(.*?)^\1```", re.MULTILINE | re.DOTALL)


def blocks(page):
    """Each block, padded so that a traceback gives its line in the page."""
    text = page.read_text(encoding="utf-8")
    return [
        "\n" * text.count("\n", 0, match.start(2)) + textwrap.dedent(match[2])
        for match in BLOCK.finditer(text)
    ]


EXAMPLES = sorted(REPO.glob("examples/*.py"))
PAGES = [page for page in [REPO / "README.md", *sorted(REPO.glob("docs/*.md"))] if blocks(page)]
PAGES.remove(REPO / "docs/tutorial.md")  # its blocks are parts of files, which test_tutorial.py puts together


@pytest.fixture(autouse=True)
def no_window(monkeypatch, tmp_path):
    def run(app, *, title="", size=(320, 180), ticks=None, screenshot=None, record=None):
        app.step(5)
        try:
            app.screenshot(screenshot, size)
        except NoOpenGLError:
            return

    monkeypatch.setattr(App, "run", run)
    quantize = Image.Image.quantize  # its k-means takes seconds, to refine a picture that nobody sees
    monkeypatch.setattr(Image.Image, "quantize", lambda *given, kmeans=0, **rest: quantize(*given, **rest))
    monkeypatch.setattr(sys, "argv", ["game.py"])
    monkeypatch.chdir(tmp_path)


def run_example(name):
    return runpy.run_path(str(REPO / "examples" / name), run_name="__main__")


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_an_example_runs(example):
    run_example(example.name)


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_the_code_of_a_page_runs(page, monkeypatch):
    module = types.ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", module)
    try:
        for block in blocks(page):
            exec(compile(block, f"<{page.relative_to(REPO)}>", "exec"), vars(module))
    except NoOpenGLError as error:
        if os.environ.get("RABBLE_REQUIRE_GL") == "1":
            raise
        pytest.skip(f"The rest of this page draws. {error}")


def test_poison_takes_its_damage_each_second():
    found = run_example("poison.py")
    health, bitten = found["Health"].current, found["bitten"]
    assert bitten[health] == pytest.approx(100 - 20 * bitten[found["Poison"].damage])
    assert (found["crowd"][health] == 100).sum() == 10_000 - len(bitten) > 0


def test_a_click_builds_a_tower_and_fewer_creeps_escape():
    def escaped(*places):
        found = run_example("tower.py")
        game, controls = found["game"], Controls((320, 180))
        for place in places:
            controls.move(tuple(game.world.resource(Camera).to_screen(place)))
            controls.press("mouse_left")
        found["read_controls"](game.world, controls)
        game.step(900)
        assert len(game.world.query(found["Tower"])) == 2 + len(places)
        return game.world.resource(found["Score"]).escaped

    assert escaped((5, 9.5)) < escaped()


def test_the_knights_come_to_help_and_run_away_when_told():
    found = run_example("knight.py")
    game, state, seen = found["game"], found["BrainFSM"].state, []
    knights = game.world.query(found["Speech"])
    game.after_tick(lambda app: seen.append(knights[state].tolist()))
    game.step(900)
    assert ["attack", "assist", "assist"] in seen and seen[-1] == ["patrol"] * 3
    assert len(game.world.query(found["Health"])) == 3
    game.send(found["SoundRetreat"]())
    game.step()
    assert seen[-1] == ["run away"] * 3


def test_no_link_of_the_rope_is_longer_than_its_length():
    found = run_example("a_numba_system.py")
    found["game"].step(60)
    gaps = np.hypot(*np.diff(found["rope"][found["Position"].xy], axis=0).T)
    assert gaps.max() == pytest.approx(0.3, abs=1e-4) and gaps.sum() > 15


def test_the_miners_bank_whole_sacks():
    found = run_example("a_tree_leaf.py")
    assert set(found["miners"][found["Sack"].banked]) <= {20, 30}


def test_only_the_replaced_sight_finds_the_fox(capsys):
    run_example("replace_a_system.py")
    assert capsys.readouterr().out == "By sight: hidden\nBy smell: caught\n"


def test_each_step_from_esper_gives_the_same_game():
    old, in_an_app, in_columns = (step() for step in run_example("moving_from_esper.py")["STEPS"])
    assert old == in_an_app == in_columns and len(set(old)) > 1000


def test_esper_and_the_world_count_the_same_sparks(capsys):
    run_example("esper_habits.py")
    counts = re.findall(r"counts (\d+) sparks and the world (\d+)", capsys.readouterr().out)
    assert ("200", "200") in counts and all(by_esper == by_world for by_esper, by_world in counts)


def test_holding_r_winds_the_crowd_back():
    found = run_example("rewind.py")
    game, controls = found["game"], Controls()
    before = game.checksum()
    game.step(12)
    controls.press("r")
    for _ in range(12):
        found["read_controls"](game.world, controls)
    assert game.checksum() == before


def test_the_villagers_cross_the_bridge_to_the_treasure():
    found = run_example("a_tiled_map.py")
    found["game"].step(600)
    away = found["villagers"][found["Position"].xy] - found["places"]["treasure"].center
    assert abs(away).max() < 4


def test_the_gunners_bring_on_every_reaction_and_leave_a_body():
    found = run_example("taking_hits.py")
    game, reactions = found["build"](), found["HitReactions"]
    game.step(20)
    assert game.world.query(reactions)[reactions.reaction].tolist() == list(found["DAMAGE"])
    game.step(70)
    assert (game.world.query(reactions)[found["Health"].current] == 0).tolist() == [False] * 5 + [True]


def test_brutes_in_the_crossfire_wound_the_spitters():
    game = run_example("crossfire.py")["game"]
    game.step(330)
    spitters = game.world.query(Unguided, Health)
    assert (spitters[Health.current] < 40).sum() >= 2
