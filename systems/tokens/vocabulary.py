"""Words for brains. They work with the plain tokens of combat too."""

from rabble.components import Awareness, TokenHolder, Weapon
from rabble.engine import NO_ENTITY, Batch, World
from rabble.systems.callbacks import Effect, Mask, Question
from rabble.systems.standard.entries import entry
from rabble.systems.tokens.telling import token_in_words


def has_token() -> Question:
    """It holds a token for its weapon's target. One that needs none has only to have a target."""

    def holds(world: World, units: Batch) -> Mask:
        target, rows = units[Weapon.target], units.rows
        granted = world.array(TokenHolder.held_for).take(rows) == target
        found: Mask = (target != NO_ENTITY) & (granted | ~world.present(TokenHolder).take(rows))
        return found

    return entry("has_token", holds, Weapon, detail=token_in_words)


def request_token() -> Effect:
    """Ask for a token to attack the threat, by making that its weapon's target."""

    def effect(world: World, units: Batch) -> None:
        free = units.where(units[Weapon.striking] == NO_ENTITY)  # a change of target would waste the blow
        free[Weapon.target] = free[Awareness.threat]

    return entry("request_token", effect, Awareness, Weapon)


def release_token() -> Effect:
    """Give back its token, and stop asking for one."""

    def effect(world: World, units: Batch) -> None:
        for column in (Weapon.target, Weapon.striking, TokenHolder.held_for):
            world.array(column)[units.rows] = NO_ENTITY

    return entry("release_token", effect, Weapon)
