"""The detail of a function that gives none: the columns that it read, and what lies behind some of them."""

from collections.abc import Mapping
from typing import Any

from rabble.components import Awareness, Sight, TokenHolder, Weapon
from rabble.engine import Column
from rabble.systems.standard import details
from rabble.systems.tokens.telling import token_in_words
from rabble.systems.unit import Unit

_MOST = 4


def readings_in_words(unit: Unit, reads: Mapping[Column[Any], Any]) -> str:
    words = dict.fromkeys(_in_words(unit, *each) for each in list(reads.items())[:_MOST])
    return "; ".join([*words, *(["..."] if len(reads) > _MOST else [])])


def _in_words(unit: Unit, column: Column[Any], value: Any) -> str:
    if column is Sight.visible or (column is Sight.target and (not value or unit[Sight.visible])):
        return details.sight(unit)
    if column is Awareness.in_sight and Sight in unit:
        return details.threat_in_sight(unit)
    if column is TokenHolder.held_for:
        return token_in_words(unit)
    if column is Weapon.in_reach and (target := unit[Weapon.target]):
        # Combat measured it a tick ago, so today's gap is given only where it agrees.
        gap = details.gap_to(unit, target, unit[Weapon.reach])
        if (" in reach" in gap) == bool(value):
            return gap
    return details.reading(column, value)
