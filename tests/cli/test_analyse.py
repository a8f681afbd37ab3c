import json
import sys

import pytest
from PIL import Image
from typer.testing import CliRunner

from rabble.cli import analyse
from rabble.cli.root import rabble as command

MAP = """\
.........~...........#.....
.G.......~...........#.....
.........~...........#.....
.....................#.....
.....................######
.........~.................
.........~.................
.........~.................
"""
LETTERS = "--water", "~", "--deposit", "G"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """In this process, which saves a second a call."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(analyse, "reserve_stdout", lambda: sys.stdout)
    (tmp_path / "ford.map").write_text(MAP)
    return lambda *flags: CliRunner().invoke(command, ["analyse", *flags])


def test_it_draws_saves_and_prints_and_then_takes_corrections(run, tmp_path):
    done = run("ford.map", *LETTERS, "--image", "ford.png", "--save", "ford.yaml", "--json")
    found = json.loads(done.stdout)
    assert ([9.5, 4], 2) in [(each["center"], each["width"]) for each in found["chokepoints"]]
    assert found["deposits"] == [[1.5, 1.5]] and len(found["islands"]) == 2
    assert found["thin_obstacles"][0]["saved"] is None and "Infinity" not in done.stdout
    with Image.open(tmp_path / "ford.png") as picture:
        assert picture.width > 25 * 24
    (tmp_path / "ford.yaml").write_text("chokepoints: []")
    counts = run("ford.map", *LETTERS, "--load", "ford.yaml").stdout.split()
    assert counts[4:10] == ["regions", "2", "islands", "2", "chokepoints", "0"]
    refused = run("ford.map", *LETTERS, "--save", "ford.yaml")
    assert refused.exit_code == 2 and (tmp_path / "ford.yaml").read_text() == "chokepoints: []"
    assert run("ford.map", *LETTERS, "--save", "ford.yaml", "--force", "--set", "widest=9").exit_code == 0
    assert "settings: {widest: 9}" in (tmp_path / "ford.yaml").read_text()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--image", "ford.txt"], "must end in .png"),
        (["--save", "ford.map"], "must end in .yaml"),
        (["--image", "a.png", "--show", "site"], "Did you mean 'sites'"),
        (["--show", "sites"], "Give that too"),
        (["--set", "wide=3"], "Did you mean 'widest'"),
        (["--set", "widest"], "expected a number"),
        (["--set", "widest=nan"], "widest must be a finite number"),
        (["--set", "jump=3", "--load", "a.yaml"], "Put them under `settings:`"),
        (["--load", "a.yaml"], "no such file"),
        (["--deposit", "mine"], "has no such object"),
        (["--water", "lake"], "has no such terrain"),
    ],
)
def test_bad_flags_are_named_and_write_nothing(run, tmp_path, flags, words):
    done = run("ford.map", *LETTERS, *flags)
    assert done.exit_code == 2 and words in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["ford.map"]


def test_a_maps_own_letters_can_be_named_as_ground_or_wall(run, tmp_path):
    (tmp_path / "own.map").write_text(MAP.replace("#", "T").replace(".G.", "1G2"))
    assert "--ground" in run("own.map", *LETTERS).output
    done = run("own.map", *LETTERS, "--ground", "12", "--wall", "T", "--json")
    assert json.loads(done.stdout) == json.loads(run("ford.map", *LETTERS, "--json").stdout)
