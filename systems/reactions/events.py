"""What hit reactions tell the rest of the game."""

from dataclasses import dataclass

from rabble.components import Reaction
from rabble.engine import Entity, Vec2


@dataclass(frozen=True)
class Reacted:
    """A reaction has begun. `cause` is "damage", "health" or "forced", and `damage` the sum that counted."""

    entity: Entity
    reaction: Reaction
    cause: str
    damage: float
    attacker: Entity
    position: Vec2


@dataclass(frozen=True)
class Recovered:
    """A falter, pushback, knockdown or stagger has run its course."""

    entity: Entity
    reaction: Reaction


@dataclass(frozen=True)
class FinishedOff:
    """A finishing move has killed a staggered unit. Its `Hit` and `Died` come as well."""

    entity: Entity
    finisher: Entity
    position: Vec2
