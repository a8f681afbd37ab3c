"""What hits do besides damage: twitches, falls and staggers, finishing moves, and the bodies of the dead."""

from rabble.systems.reactions.events import FinishedOff, Reacted, Recovered
from rabble.systems.reactions.finishing import FinishOff, finish_off, finishable
from rabble.systems.reactions.plugin import bodies_plugin, reactions_plugin
from rabble.systems.reactions.reacting import force_reaction
from rabble.systems.reactions.vocabulary import (
    can_finish,
    finishing_move,
    is_dead,
    is_reacting,
    is_stunned,
    react,
)

__all__ = [
    "FinishOff",
    "FinishedOff",
    "Reacted",
    "Recovered",
    "bodies_plugin",
    "can_finish",
    "finish_off",
    "finishable",
    "finishing_move",
    "force_reaction",
    "is_dead",
    "is_reacting",
    "is_stunned",
    "react",
    "reactions_plugin",
]
