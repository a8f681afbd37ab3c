"""What the command says of bad input. These run in this process, as they end before a game starts."""

import gc
import io
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from rabble.cli import main
from rabble.cli.exits import clean_exits
from rabble.cli.output import print_result
from rabble.cli.plugins import load_plugin
from rabble.cli.quick_saves import quick_save_path
from rabble.components import Health
from rabble.demos import rts
from rabble.engine import App, RabbleError

MINE = """\
from rabble.components import Health
from rabble.engine import App

LIMIT = 3

def system(world, dt):
    pass

def fine(app):
    pass

def asks_for_nobody(app):
    app.world.get(999_999, Health)

def misorders(app):
    app.add_system(system, after="deths")

def forgets_dt(app):
    app.add_system(lambda world: None)

def keeps_a_function(app):
    app.add_resource(system)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name, text in {
        "mine.py": MINE,
        "garbled.py": "x = 1\ndef plugin(:\n",
        "needy.py": "import not_installed_anywhere\n",
        "json.py": "def plugin(app):\n    return 'mine'\n",
        "ragged.txt": "...\n..\n",
        "tiny.txt": "....\n",
    }.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    thresholds = gc.get_threshold()
    yield tmp_path
    gc.set_threshold(*thresholds)
    for name in ("mine", "healing"):
        sys.modules.pop(name, None)


@pytest.fixture
def command(monkeypatch, capsys):
    def run(line):
        monkeypatch.setattr(sys, "argv", ["rabble", *line.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--map tinny.txt", ["tinny.txt", "no such file", "Did you mean 'tiny.txt'?"]),
        ("--map ragged.txt", ["ragged.txt, line 2"]),
        ("--map tiny.txt --units 500", ["tiny.txt", "4 x 1", "not 500"]),
        ("--units 1", ["units, not 1"]),
        ("--units 1000000000000", ["units, not 1"]),
        ("--units many", ["--units", "integer"]),
        ("--ticks -1", ["--ticks", "0"]),
        ("--seed 1.5", ["--seed", "integer"]),
        ("--unit 3", ["--unit", "--units"]),
        ("--screenshot nowhere/a.png", ["nowhere/a.png", "no folder"]),
        ("--screenshot .", ["it is a folder"]),
        ("--record a.png", ["a.png", ".gif"]),
        ("--save-replay nowhere/a.replay", ["nowhere/a.replay", "no folder"]),
        ("--map tiny.txt --save-replay ./tiny.txt", ["another flag names that file"]),
        ("--plugin mine", ["'mine'", "MODULE:NAME"]),
        ("--plugin mine.py", ["mine.py:my_plugin"]),
        ("--plugin mine:", ["expected MODULE:NAME"]),
        ("--plugin mien:fine", ["no module 'mien'", "Did you mean 'mine'?"]),
        ("--plugin gone.py:fine", ["no readable file", "gone.py"]),
        ("--plugin mine:fien", ["Did you mean 'fine'?"]),
        ("--plugin mine:system", ["mine:system", "app.add_system"]),
        ("--plugin mine:LIMIT", ["mine:LIMIT", "is 3"]),
        ("--plugin mine:App", ["mine:App", "takes the app alone"]),
        ("--plugin json:plugin", ["hides json.py", "json.py:plugin"]),
        ("--plugin garbled:plugin", ['garbled.py", line 2', "def plugin(:"]),
        ("--units 4 --plugin mine:fine --plugin mine.py:fine", ["'fine' was added twice"]),
        ("--units 4 --plugin mine:asks_for_nobody", ["999999", "mine.py, line 13"]),
        ("--units 4 --plugin mine:misorders", ["'system'", "Did you mean 'deaths'?"]),
        ("--units 4 --plugin mine:keeps_a_function", ["function"]),
    ],
)
def test_bad_input_is_named_without_a_traceback(command, flags, expected):
    status, out, err = command(f"demo rts --headless {flags}")
    assert (status, out) == (2, "")
    assert "Traceback" not in err
    for words in expected:
        assert words in err


@pytest.mark.parametrize(
    ("plugin", "expected"),
    [
        ("needy:plugin", ['needy.py", line 1', "not_installed_anywhere"]),
        ("mine:forgets_dt", ['mine.py", line 19', "(world, dt)"]),
    ],
)
def test_a_plugins_traceback_starts_in_its_own_file(command, plugin, expected):
    status, _, err = command(f"demo rts --headless --units 4 --plugin {plugin}")
    assert status == 2
    assert expected[0] in err.splitlines()[2]
    assert expected[1] in err


def test_an_unknown_demo_gets_a_near_match(command):
    assert command("demo rst") == (
        2,
        "",
        "rabble: error: There is no demo called 'rst'. Did you mean 'rts'?\n",
    )


def test_the_demos_and_the_version_are_listed(command):
    assert "  rts  " in command("demo")[1]
    assert command("--version") == (0, f"rabble {version('rabble')}\n", "")


def test_a_file_with_a_taken_name_can_be_a_plugin_and_hides_nothing():
    assert load_plugin("json.py:plugin")(None) == "mine"
    assert hasattr(sys.modules["json"], "dumps")


def test_an_installed_plugin_goes_by_its_name(folder):
    details = folder / "extra-1.0.dist-info"
    details.mkdir()
    (details / "METADATA").write_text("Name: extra\nVersion: 1.0\n")
    (details / "entry_points.txt").write_text("[rabble.plugins]\nextra = mine:fine\n")
    sys.path.append(str(folder))
    assert load_plugin("extra") is sys.modules["mine"].fine


def test_the_manuals_plugin_heals(folder):
    manual = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text()
    (folder / "healing.py").write_text(manual.split("```python")[1].split("```")[0])
    with App() as app:
        app.add_plugins(load_plugin("healing:plugin"))
        units = [app.world.spawn(Health(current, 100)) for current in (50, 99)]
        app.step(30)
        assert [app.world.get(unit, Health).current for unit in units] == pytest.approx([52, 100])


def as_rabble(source, **names):
    """Run `source` under clean_exits as if Rabble's own code had."""
    indented = "".join(f"    {line}\n" for line in source.splitlines())
    exec(f"with clean_exits():\n{indented}", {"__name__": "rabble.x", "clean_exits": clean_exits, **names})


def test_notes_are_printed(capsys):
    error = RabbleError("Too far.")
    error.add_note("In system 'march', at tick 4.")
    with pytest.raises(SystemExit):
        as_rabble("raise error", error=error)
    assert capsys.readouterr().err == "rabble: error: Too far.\n  In system 'march', at tick 4.\n"


def test_a_fault_of_our_own_is_not_blamed_on_a_plugin_even_inside_a_library():
    with pytest.raises(ValueError, match="stack"):
        as_rabble("import numpy\nnumpy.stack([])")


def test_ctrl_c_that_surfaces_as_another_error_is_quiet(capsys):
    with pytest.raises(SystemExit) as ended:
        as_rabble("try:\n    raise KeyboardInterrupt\nfinally:\n    raise SystemError")
    assert (ended.value.code, capsys.readouterr().err) == (130, "")


def test_output_that_cannot_be_written_is_an_error(folder):
    with (folder / "tiny.txt").open("rb") as read_only:
        stream = io.TextIOWrapper(io.FileIO(read_only.fileno(), "w", closefd=False))
        with pytest.raises(RabbleError, match="standard output"):
            print_result("result", stream)
        stream.close()


def record(setup):
    with rts.build(units=4) as app:
        app.record_replay("a.replay", setup=setup)
        app.step(3)


RTS = {"demo": "rts", "flags": {"units": 4}}


@pytest.mark.parametrize(
    ("setup", "flags", "expected"),
    [
        ({}, "", "--game MODULE:NAME"),
        ({"demo": "mine"}, "", "no demo called 'mine'"),
        ({"demo": "rts.game"}, "", "no demo called"),
        ({"demo": ["rts"]}, "", "the demo to be of type str"),
        ({**RTS, "flags": 3}, "", "the flags to be of type dict"),
        ({**RTS, "flags": {"units": "4"}}, "", "units to be of type int"),
        ({**RTS, "flags": {"units": 10**30}}, "", "a.replay. A battle takes 2 to 100,000"),
        ({**RTS, "flags": {"seed": -1}}, "", "seed is below 0"),
        ({**RTS, "flags": {"plugin": ["mine:fine"]}}, "", "the flag 'plugin'"),
        ({**RTS, "bot": None}, "", "bot to be of type bool"),
        ({**RTS, "plugins": "mine:fine"}, "", "plugins to be of type list"),
        ({**RTS, "plugins": [None]}, "", "a plugin to be of type str"),
        ({**RTS, "plugins": ["mine:fine", "extra"]}, "", "add: --plugin mine:fine --plugin extra\n"),
        ({**RTS, "plugins": ["mine:fine", "a:b"]}, "--plugin a:b", "add: --plugin mine:fine\n"),
        ({**RTS, "plugins": ["[b]\x1b[2J\n$(x)\u202e\ud800"]}, "", r"'[b]\x1b[2J\n$(x)\u202e\ud800'"),
        (RTS, "--to 4", "holds ticks 0 to 3"),
        (RTS, "--record a.png", ".gif"),
    ],
)
def test_a_replays_setup_is_refused_in_one_line_and_imports_nothing(command, setup, flags, expected):
    record(setup)
    status, out, err = command(f"replay a.replay --verify {flags}")
    assert (status, out) == (2, "")
    assert expected in err
    assert err.rstrip("\n").isprintable()
    assert "mine" not in sys.modules


@pytest.mark.parametrize(
    ("game", "setup", "expected"),
    [
        ("mine", {}, "expected MODULE:NAME"),
        ("mine:fien", {}, "has no game 'fien'. Did you mean 'fine'?"),
        ("mine:LIMIT", {}, "expected a function that returns an App"),
        ("mine:fine", {"app": 1, "\x1b\n": 2}, r"holds app, \x1b\n."),
        ("mine:fine", {"app": 1}, "must return an App, and returned None"),
        ("mine:asks_for_nobody", {"app": 1}, "mine.py, line 13: 'int' object has no attribute"),
    ],
)
def test_a_game_that_cannot_be_built_is_refused_in_one_line(command, game, setup, expected):
    record(setup)
    status, _, err = command(f"replay a.replay --verify --game {game}")
    assert status == 2
    assert expected in err
    assert err.rstrip("\n").isprintable()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("gone", "No such file"),
        ("mine.py", "not a Rabble replay"),
        (".", "not a file"),
        ("a.replay", "damaged"),
    ],
)
def test_a_bad_replay_file_is_named(command, folder, name, expected):
    record(RTS)
    (folder / "a.replay").write_bytes((folder / "a.replay").read_bytes()[:-1])
    status, _, err = command(f"replay {name} --verify")
    assert status == 2
    assert f"replay {name}." in err
    assert expected in err


@pytest.mark.skipif(sys.platform != "linux", reason="only X11 has DISPLAY")
def test_a_replay_with_no_display_names_the_flags_that_need_none(command, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    record(RTS)
    status, _, err = command("replay a.replay")
    assert status == 2
    assert all(words in err for words in ("no display", "--verify", "--screenshot", "--record"))


def test_quick_saves_go_where_the_environment_says(monkeypatch, folder):
    monkeypatch.delenv("RABBLE_DATA_DIR", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", "relative")
    assert quick_save_path("rts").is_relative_to(Path.home())
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))
    assert quick_save_path("rts") == folder / "rabble" / "rts-quick.save"
    monkeypatch.setenv("RABBLE_DATA_DIR", str(folder / "mine"))
    assert quick_save_path("rts") == folder / "mine" / "rts-quick.save"
