"""For the tests of games and plugins."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from rabble.engine.app import App
from rabble.engine.errors import InvalidValueError
from rabble.engine.saving.differences import first_difference
from rabble.engine.state import capture

__all__ = ["assert_survives_save"]

_USUAL_CAUSES = (
    "The usual causes: a system keeps state of its own, in a global, a closure, a processor or a transient "
    "resource; randomness comes from elsewhere than world.rng; one list or array is held in two places, "
    "which a load makes two; or an order comes from a set or a raw esper query (world.query is ordered)."
)


def assert_survives_save(
    app: App, build: Callable[[], App], ticks: int = 60, *, play: Callable[[App], object] | None = None
) -> None:
    """Save `app`, load that into a new app from `build()`, and step both, comparing all state at each tick.

    The AssertionError names the first field that differs. `play` is called with each app before each tick,
    to send commands. `app` ends `ticks` further on.
    """
    __tracebackhide__ = True
    fork = build()
    if not isinstance(fork, App) or fork is app:
        raise InvalidValueError(
            f"assert_survives_save: expected build() to return a new App, got {fork!r:.60}"
        )
    try:
        with tempfile.TemporaryDirectory() as folder:
            app.save(Path(folder) / "fork.save")
            fork.load(Path(folder) / "fork.save")
        forked_at = app.world.tick
        for tick in range(ticks + 1):
            for each in (app, fork) if tick else ():
                each.activate()
                if play:
                    play(each)
                each.step()
            if difference := first_difference(capture(app.world), capture(fork.world)):
                when = f"in tick {app.world.tick - 1}" if tick else "at once"
                raise AssertionError(
                    f"The game and a copy loaded from its save of tick {forked_at} differ {when}: "
                    f"{difference}.\n{_USUAL_CAUSES}"
                )
    finally:
        fork.close()
        app.activate()
