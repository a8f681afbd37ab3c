"""A second process for a first launch: it puts steering's kernels, which take longest, in the cache."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator


@contextlib.contextmanager
def compiling_ahead() -> Iterator[None]:
    """Nothing waits for it: the launch compiles whatever it has not got to."""
    if (os.cpu_count() or 1) < 2:
        yield
        return
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as helper:
        try:
            yield
        finally:
            helper.kill()


def route_some_units() -> None:
    """Have navigation's kernels come first. A game would begin with steering's, and race the helper."""
    import numpy as np

    from rabble.components import Position, Steering
    from rabble.engine import App, Grid
    from rabble.systems.navigation import MoveTo, navigation_plugin

    costs = np.ones((40, 40))
    costs[1:, 20] = np.inf
    with App(Grid(costs)) as app:
        app.add_plugins(navigation_plugin)
        units = app.world.spawn_batch(20, Position(2.5, 30.5), Steering())
        app.send(MoveTo(units.ids, (38.5, 30.5)))
        app.step(5)


def _steer_a_unit() -> None:
    import numpy as np

    from rabble.components import Position, Steering
    from rabble.engine import App, Grid
    from rabble.systems.steering import steering_plugin

    with App(Grid(np.ones((4, 4)))) as app:
        app.add_plugins(steering_plugin)
        app.world.spawn(Position(2, 2), Steering())
        app.step()


if __name__ == "__main__":
    _steer_a_unit()
