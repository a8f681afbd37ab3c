import pytest

from rabble.engine import App
from rabble.systems import default_plugins
from rabble.systems.decision import add_brains


@pytest.fixture
def game():
    """`game(*brains, grid=None)` is an app at 10 ticks a second."""
    apps = []

    def build(*brains, grid=None, plugins=True, seed=0):
        apps.append(app := App(grid, seed=seed, tick_rate=10))
        app.add_plugins(*default_plugins() if plugins else ())
        add_brains(app, *brains)
        return app

    yield build
    for app in apps:
        app.close()
