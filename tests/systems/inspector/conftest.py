import pytest

from rabble.engine.graphics import Playback


@pytest.fixture
def inspect(monkeypatch):
    """`inspect(game)` opens the inspector offscreen, and returns its `Driver`. Mark the test `gl`."""
    from tests.systems.inspector.driver import Driver

    drivers = []

    def start(game, *, paused=True, opened=True, **options):
        driver = Driver(game, monkeypatch, **options)
        drivers.append(driver)
        driver.app.world.resource(Playback).paused = paused
        if opened:
            driver.press("f12")
        return driver

    yield start
    for driver in drivers:
        driver.close()


@pytest.fixture
def bare(monkeypatch):
    """No built-in panels or overlays."""
    from rabble.systems.inspector import builtin

    for name in ("PANELS", "OVERLAYS", "ON_OPEN"):
        monkeypatch.setattr(builtin, name, [])
