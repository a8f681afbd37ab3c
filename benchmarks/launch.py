"""Launch to first frame: `rabble demo rts` in a window, the first time and every later time.

The clock runs from starting the process until its first frame is on screen. The first launch has an
empty kernel cache; the later ones use what it left there. With no display, the window opens on Xvfb.
These are times on the wall, so they want an idle machine.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rabble.engine import App, World
    from rabble.engine.graphics import Controls

TARGET_SECONDS = 3.0
FIRST_TARGET_SECONDS = 45.0
REPEATS = 3
SIGNAL = "first frame"


def quit_after_one_frame(app: "App") -> None:
    """The plugin that the launched game is given. Controls are read before each frame is drawn."""
    frames = 0

    def count(world: "World", controls: "Controls") -> None:
        nonlocal frames
        if frames == 1:
            print(SIGNAL, flush=True)
            controls.quit()
        frames += 1

    app.add_controls(count)


@contextlib.contextmanager
def screen() -> Iterator[dict[str, str]]:
    """The variables that give a process a screen."""
    if sys.platform != "linux" or os.environ.get("DISPLAY"):
        yield {}
        return
    if not shutil.which("Xvfb"):
        raise RuntimeError("Timing a launch needs a display, or Xvfb: apt-get install xvfb")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout is not None
            if not (number := server.stdout.readline().strip()):
                raise RuntimeError("Xvfb did not start")
            yield {"DISPLAY": f":{number}"}
        finally:
            server.terminate()


def seconds_to_first_frame(variables: dict[str, str]) -> float:
    # --ticks and the temporary folder matter only if no window opens, and the demo falls back on a GIF.
    command = [sys.executable, "-P", "-m", "rabble.cli", "demo", "rts", "--ticks", "10"]
    command += ["--plugin", f"{__file__}:{quit_after_one_frame.__name__}"]
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        with subprocess.Popen(
            command, cwd=folder, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as game:
            assert game.stdout is not None
            lines = [(line.rstrip(), time.perf_counter() - began) for line in game.stdout]
    seconds = dict(lines).get(SIGNAL)
    if seconds is None or game.returncode:
        raise RuntimeError("\n".join(["The demo did not run in a window:", *(line for line, _ in lines)]))
    return seconds


def measure() -> dict[str, float]:
    """Seconds to the first frame: on the first launch, and the best of a few later ones."""
    with screen() as display, tempfile.TemporaryDirectory() as cache:
        variables = {**os.environ, **display, "NUMBA_CACHE_DIR": cache}
        variables.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        first = seconds_to_first_frame(variables)
        later = min(seconds_to_first_frame(variables) for _ in range(REPEATS))
    return {
        "launch_s": later,
        "target_s": TARGET_SECONDS,
        "first_launch_s": first,
        "first_target_s": FIRST_TARGET_SECONDS,
    }


if __name__ == "__main__":
    print(json.dumps(measure()))
