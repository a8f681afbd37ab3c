from pathlib import Path

import pytest

from rabble.demos.topdown import TopDownGame
from rabble.systems.topdown import guide_bot


@pytest.fixture(scope="session")
def yard():
    """A small game on the shell, with one of everything."""
    return TopDownGame(
        title="The Yard",
        story="Find the keycard, and get out.",
        folder=Path(__file__).with_name("yard"),
        theme="streets",
        cast=("classic", "thrower"),
        objects={"@": "player", "z": "classic", "r": "thrower", "D": "door", "L": "gate", "X": "exit"}
        | {"h": "medkit", "a": "ammo", "k": "keycard"},
        begin=lambda world, level: guide_bot(world, [(35.5, 11.5), (36.5, 3.5)]),
        objective=lambda world: "Find the keycard",
        figures=lambda world: {"stamps": 3},
    )
