import importlib
import runpy
import sys
from pathlib import Path

import pytest

from rabble.engine import NotFoundError, asset_path, set_game_folder

GAME = """
from rabble.engine import asset_path, load_map
found = asset_path("level.map")
def shape(path):
    return load_map(path).grid.costs.shape
"""


@pytest.fixture
def game(tmp_path, monkeypatch):
    """A package where a wheel would put it, and a working directory with maps of its own."""
    folder = tmp_path / "site-packages" / "a_game"
    (folder / "levels").mkdir(parents=True)
    for name in ("__main__.py", "levels/first.py"):
        (folder / name).write_text(GAME)
    (folder / "level.map").write_text("...")
    for name in ("level.map", "typed.map"):
        (tmp_path / name).write_text(".\n.")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(folder.parent)
    yield folder
    set_game_folder(None)
    for name in [name for name in sys.modules if name.startswith("a_game")]:
        del sys.modules[name]


def test_a_script_a_module_and_a_subpackage_find_the_same_file(game):
    for names in (
        runpy.run_path(str(game / "__main__.py"), run_name="__main__"),
        runpy.run_module("a_game", run_name="__main__"),
        vars(importlib.import_module("a_game.levels.first")),
    ):
        assert names["found"] == game / "level.map"


def test_a_map_is_the_games_or_else_that_of_the_working_directory(game):
    shape = runpy.run_module("a_game")["shape"]
    assert (shape("level.map"), shape("typed.map")) == ((1, 3), (2, 1))
    (game / "dungeon.txt").write_text(".")
    with pytest.raises(NotFoundError, match=r"a_game.dungon.txt: .* Did you mean 'dungeon.txt'"):
        shape("dungon.txt")


def test_the_folder_is_this_modules_until_it_is_set(game):
    assert asset_path("new.xyz") == Path(__file__).resolve().with_name("new.xyz")
    set_game_folder(game)
    assert asset_path("new.xyz") == game / "new.xyz"
    with pytest.raises(NotFoundError, match="Did you mean 'levels'"):
        set_game_folder(game / "level")
