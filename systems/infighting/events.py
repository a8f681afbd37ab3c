"""What infighting tells the rest of the game."""

from dataclasses import dataclass

from rabble.engine import Entity


@dataclass(frozen=True)
class FeudBegan:
    """A unit has turned on `foe`. `reason` is "strays", "kin" or "retaliation"."""

    entity: Entity
    foe: Entity
    reason: str


@dataclass(frozen=True)
class FeudEnded:
    """`reason` is "faded", "foe gone", "lost", "switched" or "died"."""

    entity: Entity
    foe: Entity
    reason: str


@dataclass(frozen=True)
class WarBegan:
    """Stray hits on the faction `victim` have made it and `attacker` hostile to each other."""

    victim: str
    attacker: str


@dataclass(frozen=True)
class WarEnded:
    """The two regard each other as they did before."""

    victim: str
    attacker: str
