"""The game's parts, and its figures."""

from pathlib import Path
from typing import Any

from rabble.demos.keycard import errand, lockers
from rabble.demos.keycard.exit import exit_plugin
from rabble.demos.keycard.ledger import ledger_plugin
from rabble.demos.topdown import TopDownGame
from rabble.engine import World
from rabble.systems.cover import cover_plugin
from rabble.systems.director import DirectorLedger, resource_director_plugin
from rabble.systems.tokens import tokens_plugin


def _status(world: World) -> str:
    hunted = "They know where you are" if world.resource(DirectorLedger).sightings else "Unseen"
    return f"{hunted}\nTab: the director's ledger"


def _figures(world: World) -> dict[str, Any]:
    ledger = world.resource(DirectorLedger)
    return {
        "lockers_searched": lockers.count_searched(world),
        "points_spent": ledger.spent,
        "damage_per_point": round(ledger.damage / max(ledger.spent, 1), 2),
    }


GAME = TopDownGame(
    title="Keycard",
    story="The way out is locked, and the keycard is in one of the lockers. Scouts tell their director where "
    "you are, and it learns what hurts you.",
    folder=Path(__file__).parent,
    theme="lab",
    cast=("scout", "grunt"),
    objects={
        "@": "player",
        "K": "locker",
        "L": "landmark",
        "R": "reader",
        "D": "door",
        "X": "exit",
        "+": "medkit",
        "a": "ammo",
    },
    plugins=(
        tokens_plugin,
        cover_plugin,
        resource_director_plugin,
        lockers.lockers_plugin,
        exit_plugin,
        errand.errand_plugin,
        ledger_plugin,
    ),
    begin=lambda world, level: lockers.hide_keycard(world),
    objective=errand.objective,
    status=_status,
    pointer=errand.next_place,
    figures=_figures,
    won_text="You got out",
    lost_text="They got you",
)
