"""Fixtures and markers that all tests share.

A test marked `gl` draws offscreen. One marked `window`, or that uses `xvfb`, opens a real window.
Each is skipped where it cannot run, unless RABBLE_REQUIRE_GL=1 makes that a failure.
"""

import contextlib
import functools
import gc
import os
import select
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
os.environ.setdefault("PYGLET_AUDIO", "silent")  # no test is to reach the speakers
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every child process compiles Rabble's source again
sys.dont_write_bytecode = False
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and every core has a worker
os.environ.setdefault("RABBLE_THREADS", "1")  # likewise
gc.set_threshold(50_000)  # compiling and collecting make many objects, and little garbage

ORDER = (
    # One worker compiles the commonest kernels, while the others take what needs none.
    ("tests/demos/rts/test_battle.py", "tests/demos/rts/test_repeatable.py"),
    ("tests/engine/", "tests/lab/workers/test_local.py", "tests/test_dev.py", "tests/test_manual.py"),
    ("tests/demos/", "tests/cli/", "tests/engine/saving/"),  # The long files come next,
    ("tests/test_",),
    ("",),  # and the short ones last, so that the workers end together.
)
# A test that starts a process or opens a window is long, but for these samples of both...
SAMPLES = ("tests/test_front_door.py", "tests/cli/test_launch.py", "tests/cli/test_new.py")
# ...and so are all that install Rabble, use a cluster, or play a demo at length.
LONG = (
    "tests/test_install.py",
    "tests/lab/workers/test_cluster.py",
    "tests/lab/evolution/test_interruptions.py",
    "tests/systems/inspector/test_in_the_demos.py",
    "tests/demos/crowd/test_interface.py",
    "tests/demos/dogfight/test_pilots.py",
    "tests/demos/keycard/test_game.py",
    "tests/demos/race/test_training.py",
    "tests/demos/rts/test_art.py",
    "tests/demos/rts/test_battle.py::test_the_battle_runs_on_each_shared_map",
    "tests/demos/rts/test_saves.py",
    "tests/demos/rts/ui/",
    "tests/demos/skirmish/ui/",
    "tests/demos/topdown/test_shell.py",
)


@functools.cache
def gl_problem():
    from rabble.engine.graphics import NoOpenGLError, context

    try:
        context.current_renderer()
    except NoOpenGLError as error:
        return str(error)
    return None


def window_problem():
    if missing := [program for program in ("Xvfb", "xdotool") if not shutil.which(program)]:
        return f"Window tests need {' and '.join(missing)}: apt-get install xvfb xdotool"
    return gl_problem()


def cannot_run(reason):
    if os.environ.get("RABBLE_REQUIRE_GL") == "1":
        pytest.fail(f"RABBLE_REQUIRE_GL=1 forbids skipping this test. {reason}", pytrace=False)
    pytest.skip(reason)


def share_out(items):
    """Put the files in the order in which xdist's workers should take them."""
    files = Counter(item.nodeid.partition("::")[0] for item in items)

    def turn(file):
        starts = [(start, stage) for stage, each in enumerate(ORDER) for start in each]
        _, stage = max(each for each in starts if file.startswith(each[0]))  # the longest start decides
        return stage, -files[file], file  # which also parts neighbours, who would compile the same kernels

    turns = {file: turn(file) for file in files}
    items.sort(key=lambda item: turns[item.nodeid.partition("::")[0]])


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):
        share_out(items)
    for item in items:
        fixtures = getattr(item, "fixturenames", ())
        if "xvfb" in fixtures:
            item.add_marker(pytest.mark.window)
        is_end_to_end = "python" in fixtures or item.get_closest_marker("window")
        if item.nodeid.startswith(LONG) or (is_end_to_end and not item.nodeid.startswith(SAMPLES)):
            item.add_marker(pytest.mark.long)


def pytest_runtest_setup(item):
    for marker, problem in (("window", window_problem), ("gl", gl_problem)):
        if item.get_closest_marker(marker) and (reason := problem()):
            cannot_run(reason)


@pytest.fixture(scope="session")
def python():
    """`python(*arguments, cwd=folder)` runs a script or `-m` a module to its end. It starts quickly."""
    from tests.forking import Python

    with contextlib.closing(Python()) as run:
        yield run


@pytest.fixture(scope="session")
def has_gl():
    """For a test that is worth running without its drawing."""
    if gl_problem() and os.environ.get("RABBLE_REQUIRE_GL") == "1":
        cannot_run(gl_problem())
    return not gl_problem()


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public test data, beside the repo."""
    if not SHARED_DATA.is_dir():
        pytest.skip("There is no ../shared/data beside the repo")
    return SHARED_DATA


@pytest.fixture
def xvfb(monkeypatch, tmp_path_factory):
    """A 1600 x 1000 screen for this test alone. Sets DISPLAY, and returns its value.

    Open the window in a child process: Xlib ends a process whose display goes away.
    """
    log = tmp_path_factory.mktemp("xvfb") / "log"
    with log.open("wb") as errors:
        # With -displayfd it picks a free number, and prints it once it takes connections.
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
    with server:
        try:
            ready, _, _ = select.select([server.stdout], [], [], 60)
            number = server.stdout.readline().strip() if ready else ""
            if not number:
                cannot_run(f"Xvfb did not start. {log.read_text()}")
            monkeypatch.setenv("DISPLAY", f":{number}")
            yield f":{number}"
        finally:
            server.terminate()
