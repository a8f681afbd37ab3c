"""A small game on the shell, with one of everything."""

from pathlib import Path

from rabble.demos.topdown import TopDownGame
from rabble.systems.topdown import guide_bot

GAME = TopDownGame(
    title="The Yard",
    story="Find the keycard, and get out. The dead do not want you to.",
    folder=Path(__file__).parent,
    theme="streets",
    cast=("classic", "thrower"),
    objects={"@": "player", "z": "classic", "r": "thrower", "D": "door", "L": "gate", "X": "exit"}
    | {"h": "medkit", "a": "ammo", "k": "keycard"},
    begin=lambda world, level: guide_bot(world, [(35.5, 11.5), (36.5, 3.5)]),
    objective=lambda world: "Find the keycard",
    figures=lambda world: {"tick": world.tick},
)
