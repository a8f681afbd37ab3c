"""What combat tells the rest of the game."""

from dataclasses import dataclass

from rabble.engine import Entity, Vec2


@dataclass(frozen=True)
class Hit:
    """A blow or a projectile has landed. `position` is the target's."""

    target: Entity
    attacker: Entity
    damage: float
    position: Vec2


@dataclass(frozen=True)
class Died:
    """An entity ran out of health. `killer` is whoever hit it last, or `NO_ENTITY`."""

    entity: Entity
    position: Vec2
    faction: str
    killer: Entity
