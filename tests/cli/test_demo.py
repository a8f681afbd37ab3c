"""`rabble demo rts`, run as a process."""

import json
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rabble.demos import rts

NO_DISPLAY = {"DISPLAY": None}


def result_of(run):
    assert run.returncode == 0, run.stderr
    assert run.stdout.count("\n") == 1
    return json.loads(run.stdout)


def checksum_after(ticks, **options):
    with rts.build(units=40, **options) as app:
        app.step(ticks)
        return app.checksum()


def imported(run):
    lines = [line for line in run.stderr.splitlines() if line.startswith("import time:")]
    return {line.split("|")[-1].strip().split(".")[0] for line in lines}


def colours(image):
    return len(np.unique(np.asarray(image.convert("RGB")).reshape(-1, 3) @ [65536, 256, 1]))


@pytest.fixture
def no_opengl(tmp_path_factory):
    """Variables under which no context can be made, as on a machine without libEGL and libGL."""
    folder = tmp_path_factory.mktemp("no-gl")
    (folder / "moderngl.py").write_text("raise OSError('libEGL.so.1: cannot open shared object file')")
    return {**NO_DISPLAY, "PYTHONPATH": str(folder)}


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ("demo rts", "seed ticks headless json screenshot record save-replay plugin units map"),
        ("demo skirmish", "seed ticks headless json save-replay rules print-rules blue red terrain map"),
        ("demo crowd", "seed ticks headless json screenshot record save-replay plugin scene"),
        (
            "demo dogfight",
            "seed ticks headless json screenshot record save-replay plugin rules print-rules difficulty",
        ),
        ("demo zombies", "seed ticks headless json screenshot record rules print-rules difficulty skill"),
        (
            "demo zombies",
            "seed ticks headless json screenshot record save-replay plugin rules difficulty skill",
        ),
        ("demo paths", "seed ticks headless json screenshot record save-replay plugin map"),
        ("replay", "verify to json screenshot record plugin game"),
    ],
)
def test_help_lists_every_flag_and_imports_nothing_heavy(rabble, command, flags):
    run = rabble(*command.split(), "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert run.returncode == 0
    manual = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text()
    for flag in flags.split():
        assert f"--{flag} " in run.stdout
        assert f"`--{flag}" in manual
    assert "typer" in imported(run)
    assert not imported(run) & {"numpy", "numba", "pyglet", "moderngl", "PIL", "rich", "esper"}


def test_headless_json_is_the_librarys_game_and_loads_no_gl(rabble):
    run = rabble.battle(
        "--headless", "--json", "--ticks", 50, "--seed", 7, env={"PYTHONPROFILEIMPORTTIME": "1"}
    )
    result = result_of(run)
    assert (result["ticks"], result["units_start"]) == (50, 40)
    assert result["checksum"] == checksum_after(50, seed=7) != checksum_after(50, seed=8)
    assert 0 < result["tick_ms"]["median"] <= result["tick_ms"]["p99"]
    assert "numba" in imported(run)
    assert not imported(run) & {"pyglet", "moderngl"}
    assert not list(rabble.folder.iterdir())


def test_with_no_tick_limit_the_battle_on_a_given_map_is_fought_to_its_end(rabble):
    (rabble.folder / "поле.txt").write_text(("." * 30 + "\n") * 12)
    result = result_of(rabble("demo", "rts", "--headless", "--json", "--units", 8, "--map", "поле.txt"))
    assert result["winner"] is not None
    assert result["units_end"] == sum(result["survivors"].values()) < 8
    with rts.build(units=8, map_path=rabble.folder / "поле.txt") as app:
        app.step(result["ticks"])
        assert app.checksum() == result["checksum"]


def test_json_stands_alone_whatever_a_plugin_prints(rabble):
    (rabble.folder / "noisy.py").write_text(
        "import atexit, os\n"
        "print('importing')\n"
        "atexit.register(print, 'leaving')\n"
        "def plugin(app):\n"
        "    app.add_system(lambda world, dt: os.write(1, b'ticking'))\n"
    )
    run = rabble.battle("--headless", "--json", "--ticks", 3, "--plugin", "noisy:plugin")
    assert result_of(run)["ticks"] == 3
    assert [run.stderr.count(word) for word in ("importing", "ticking", "leaving")] == [1, 3, 1]


def test_compiling_shows_progress_only_once(rabble):
    (rabble.folder / "quick.py").write_text(
        "from rabble.engine.kernels import kernel\n"
        "@kernel\n"
        "def twice(x):\n"
        "    return 2 * x\n"
        "def plugin(app):\n"
        "    twice(1)\n"
    )
    first, second = (rabble.battle("--headless", "--ticks", 0, "--plugin", "quick:plugin") for _ in range(2))
    assert "Compiling kernels" in first.stderr
    assert "\n  quick\n" in first.stderr
    assert second.stderr == ""
    assert "units start  40\n" in second.stdout


@pytest.mark.gl
def test_screenshot_and_recording_leave_the_game_as_it_is(rabble):
    run = rabble.battle("--headless", "--json", "--ticks", 6, "--screenshot", "a.png", "--record", "b.gif")
    assert result_of(run)["checksum"] == checksum_after(6)
    with Image.open(rabble.folder / "a.png") as still, Image.open(rabble.folder / "b.gif") as gif:
        assert still.size == (1280, 720)
        assert colours(still) > 1000
        assert gif.n_frames == 4


@pytest.mark.gl
def test_with_no_display_it_says_so_and_writes_a_gif_over_no_other(rabble):
    (rabble.folder / "rabble-rts.gif").write_text("mine")
    run = rabble.battle("--json", "--ticks", 6, env=NO_DISPLAY)
    assert result_of(run)["checksum"] == checksum_after(6)
    assert "no display" in run.stderr
    assert f"Wrote {rabble.folder / 'rabble-rts-2.gif'}" in run.stderr
    assert (rabble.folder / "rabble-rts.gif").read_text() == "mine"
    with Image.open(rabble.folder / "rabble-rts-2.gif") as gif:
        assert gif.n_frames == 4
        assert colours(gif) > 50


def test_with_a_display_the_player_has_a_window(rabble, xvfb):
    run = rabble.battle("--json", "--ticks", 5, "--screenshot", "last.png")
    assert result_of(run)["checksum"] == checksum_after(5, bot=False) != checksum_after(5, bot=True)
    with Image.open(rabble.folder / "last.png") as still:
        assert colours(still) > 1000


def test_with_no_gl_it_simulates_and_names_what_to_install(rabble, no_opengl):
    run = rabble.battle("--json", "--ticks", 6, env=no_opengl)
    assert result_of(run)["checksum"] == checksum_after(6)
    assert "apt-get install libegl1 libgl1" in run.stderr
    assert "Recording" not in run.stderr
    assert not list(rabble.folder.iterdir())


def test_with_no_gl_a_picture_that_was_asked_for_is_an_error_after_the_result(rabble, no_opengl):
    run = rabble.battle("--headless", "--json", "--ticks", 6, "--screenshot", "a.png", env=no_opengl)
    assert (run.returncode, json.loads(run.stdout)["ticks"]) == (2, 6)
    assert run.stderr.endswith("rabble: error: Cannot write a.png without OpenGL.\n")


def test_an_exception_in_a_plugin_shows_its_line_and_none_of_the_command_lines(rabble):
    (rabble.folder / "mine.py").write_text(
        "def share(world, dt):\n    1 / (2 - world.tick)\ndef plugin(app):\n    app.add_system(share)\n"
    )
    run = rabble.battle("--headless", "--json", "--plugin", "mine:plugin")
    assert (run.returncode, run.stdout) == (2, "")
    assert 'mine.py", line 2, in share' in run.stderr
    assert "ZeroDivisionError" in run.stderr
    assert "In system 'share', at tick 2." in run.stderr
    assert run.stderr.count('  File "') == 1


def test_ctrl_c_is_quiet(rabble):
    (rabble.folder / "ready.py").write_text(
        "def plugin(app):\n    app.after_tick(lambda app: app.world.tick == 1 and print('go', flush=True))\n"
    )
    flags = ["--units", 40, "--headless", "--ticks", 10**9, "--plugin", "ready:plugin"]
    # A shell's background jobs inherit an ignored SIGINT.
    listen = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with rabble.start("demo", "rts", *flags, stderr=subprocess.STDOUT, **listen) as process:
        try:
            assert "go\n" in iter(process.stdout.readline, "")
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
            assert process.stdout.read() == ""
        finally:
            process.kill()


SWALLOWED = """
import signal
import numpy as np

class Probed:
    def __getattr__(cls, name):  # numpy asks an enum's class for __array_ufunc__, and drops any error
        del Probed.__getattr__
        signal.raise_signal({number})

class Operand(int, metaclass=type("Meta", (Probed, type), {{}})):
    pass

def plugin(app):
    app.after_tick(lambda app: np.zeros(2) == Operand(1))
"""


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_an_interrupt_that_numpy_swallows_still_ends_the_run(rabble, number, status):
    (rabble.folder / "probe.py").write_text(SWALLOWED.format(number=int(number)))
    flags = ["--units", 2, "--headless", "--ticks", 20_000, "--plugin", "probe:plugin"]
    run = rabble("demo", "rts", *flags, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert (run.returncode, run.stdout, run.stderr) == (status, "", "")


def test_a_closed_standard_output_does_not_hide_the_real_error(rabble):
    run = rabble.battle("--json", "--units", 1, "--headless", preexec_fn=lambda: os.close(1))
    assert run.stderr.startswith("rabble: error: A battle takes")


@pytest.mark.parametrize("line", ["--version", "demo", "demo rts --headless --units 2 --ticks 0 --json"])
def test_a_closed_pipe_is_quiet(rabble, line):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        run = rabble(*line.split(), stdout=pipe)
    assert run.returncode == (141 if "rts" in line else 1)
    assert "Error" not in run.stderr
