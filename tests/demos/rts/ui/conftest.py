import functools

import pytest

from rabble.demos.rts import build
from rabble.demos.rts.art import elephants
from rabble.demos.rts.art import units as unit_art
from rabble.demos.rts.commander import Bots
from tests.demos.rts.ui.session import Session


@pytest.fixture(scope="module")
def painted_once():
    """Painting the units takes longer than any test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(unit_art, "unit_images", functools.cache(unit_art.unit_images))
        patch.setattr(elephants, "elephant_images", functools.cache(elephants.elephant_images))
        yield


@pytest.fixture
def play(painted_once):
    """Plays an app that the test has built itself."""
    return Session


@pytest.fixture
def start(painted_once):
    apps = []

    def start(**flags):
        apps.append(build(**{"bot": False, "units": 120, **flags}))
        session = Session(apps[-1])
        session.keys("h")
        return session

    yield start
    for app in apps:
        app.close()


@pytest.fixture
def s(start):
    session = start()
    session.world.resource(Bots).attack_from.clear()
    return session
