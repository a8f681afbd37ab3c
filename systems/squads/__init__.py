"""Squads: blackboards that a group of units shares, and messages to the group."""

from rabble.systems.squads.boards import SquadBoard, SquadBoards, squad_of
from rabble.systems.squads.roster import squad_members, squads_plugin
from rabble.systems.squads.vocabulary import (
    add_to_squad,
    copy_from_squad,
    copy_to_squad,
    in_squad,
    set_squad,
    squad_above,
    squad_below,
    squad_is,
    tell_squad,
)

__all__ = [
    "SquadBoard",
    "SquadBoards",
    "add_to_squad",
    "copy_from_squad",
    "copy_to_squad",
    "in_squad",
    "set_squad",
    "squad_above",
    "squad_below",
    "squad_is",
    "squad_members",
    "squad_of",
    "squads_plugin",
    "tell_squad",
]
