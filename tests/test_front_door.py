"""The program that introduces Rabble. Its names and meanings are a contract."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

REPO = Path(__file__).resolve().parents[1]

PROGRAM = """\
import numpy as np

from rabble.components import Health, Position, Steering
from rabble.engine import App, Column, Component, Phase, World, column, load_map
from rabble.systems import default_plugins
from rabble.systems.navigation import MoveTo


class Poison(Component):
    damage: Column[float] = column(2.0)


def poison(world: World, dt: float) -> None:
    units = world.query(Poison, Health)
    units[Health.current] -= units[Poison.damage] * dt


def poison_plugin(app: App) -> None:
    app.add_system(poison, phase=Phase.UPDATE)


app = App(grid=load_map("level.map").grid, seed=1, tick_rate=30)
app.add_plugins(*default_plugins(), poison_plugin)

hero = app.world.spawn(Position(3.5, 4.5), Health(100), Poison())      # an esper entity id
army = app.world.spawn_batch(500, Position(), Steering(radius=0.4, max_speed=2.0))
army[Position.xy] = np.mgrid[5:30, 5:25].reshape(2, -1).T + 0.5
app.send(MoveTo(army.ids, (40.5, 12.5)))

app.step(300)                                                          # no window, no GL
print(app.world.get(hero, Health).current, app.checksum())
app.run()                                                              # a window
"""
HEADLESS = PROGRAM[: PROGRAM.index("app.run()")]

ARMY_IS_ON_ITS_WAY = """
import sys
assert not {"moderngl", "pyglet.gl", "pyglet.window"} & sys.modules.keys()
start = np.mgrid[5:30, 5:25].reshape(2, -1).T + 0.5
before, after = (np.linalg.norm(xy - (40.5, 12.5), axis=1) for xy in (start, army[Position.xy]))
assert after.mean() < before.mean() - 8 and after.min() < 1.5
"""

# Runs ahead of the program, to close its window after ten ticks as a player would.
PLAYER = """
from rabble.engine import App

def leave(world, controls):
    if world.tick >= 310:
        print("window", *controls.size)
        controls.quit()

step = App.step
def step_once_watched(app, ticks=1):
    App.step = step
    app.add_controls(leave)
    step(app, ticks)
App.step = step_once_watched
"""


@pytest.fixture
def folder(tmp_path):
    rows = ["#" * 56, *["#" + "." * 54 + "#"] * 30, "#" * 56]
    (tmp_path / "level.map").write_text("\n".join(rows))
    return tmp_path


def python(folder, *arguments, **environment):
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.split()


def play(folder, program, **environment):
    (folder / "game.py").write_text(program)
    return python(folder, "game.py", **environment)


def test_it_runs_with_no_gl_and_repeats(folder):
    first = play(folder, HEADLESS + ARMY_IS_ON_ITS_WAY, PYTHONHASHSEED="1")
    assert float(first[0]) == pytest.approx(80)
    assert play(folder, HEADLESS, PYTHONHASHSEED="2") == first


def test_it_opens_a_window_which_changes_no_result(folder, xvfb):
    _, _, *window, tick, checksum = play(folder, PLAYER + PROGRAM + "print(app.world.tick, app.checksum())")
    assert window[:3] == ["window", "1280", "720"] and int(tick) >= 310
    rest = f"app.step({int(tick) - 300})\nprint(app.checksum())"
    assert play(folder, HEADLESS + rest)[-1] == checksum


TYPES = """
from typing import assert_type
assert_type(app.world.get(hero, Health).current, float)
assert_type(app.world.get(hero, Position).xy, tuple[float, float])
assert_type(Poison.damage, Column[float])
from numpy.typing import NDArray
from rabble.components import BrainFSM, Destination, Travel
assert_type(army[Destination.status] == Travel.ARRIVED, NDArray[np.bool_])
assert_type(army[BrainFSM.state] != "flee", NDArray[np.bool_])
# With --strict, an ignore that is not needed is an error.
Poison(damage="much")  # type: ignore[arg-type]
Poison(damge=1.0)  # type: ignore[call-arg]
army[Health]  # type: ignore[call-overload]
"""


def test_it_passes_mypy_strict(folder):
    # Type checkers do not follow an editable install's mapping of folders to packages.
    (folder / "links" / "rabble").mkdir(parents=True)
    for package in ("engine", "components", "systems"):
        (folder / "links" / "rabble" / package).symlink_to(REPO / package, target_is_directory=True)
    (folder / "game.py").write_text(PROGRAM + TYPES)
    (folder / "mypy.ini").write_text("[mypy]\nmypy_path = links\n[mypy-numba.*]\nfollow_imports = skip\n")
    options = ["--strict", "--follow-imports=silent", "--cache-dir", str(REPO / ".mypy_cache" / "front-door")]
    assert python(folder, "-m", "mypy", *options, "game.py")[0] == "Success:"
