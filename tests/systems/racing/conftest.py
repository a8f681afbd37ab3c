import numpy as np
import pytest

from rabble.engine import App
from rabble.systems.racing import Track, racing_plugin


@pytest.fixture
def new_app():
    apps = []

    def build(**options):
        apps.append(App(**options))
        apps[-1].add_plugins(racing_plugin)
        return apps[-1]

    yield build
    for app in apps:
        app.close()


@pytest.fixture
def app(new_app):
    return new_app()


@pytest.fixture(scope="session")
def stadium():
    """Straights of 100 along y = 20 and y = 50, driven clockwise from (50, 20), and bends of radius 15."""
    turn = np.linspace(-np.pi / 2, np.pi / 2, 7)[1:-1]
    bend = 15 * np.column_stack([np.cos(turn), np.sin(turn)])
    middles = np.array([(30, 35), (130, 35)])
    top, bottom = [(x, 20) for x in range(30, 131, 10)], [(x, 50) for x in range(130, 29, -10)]
    return Track([*top[2:], *(bend + middles[1]), *bottom, *(middles[0] - bend), *top[:2]], widths=9)


@pytest.fixture
def play():
    """Steps until `until(world)` or for `seconds`, and returns the events of these kinds in order."""

    def play(app, seconds, *kinds, until=None):
        events = []
        for _ in range(app.world.ticks(seconds)):
            app.step()
            events += [event for kind in kinds for event in app.world.events(kind)]
            if until and until(app.world):
                return events
        assert until is None, f"not within {seconds} s"
        return events

    return play
