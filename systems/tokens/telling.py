"""Why a unit has no token, in words for a trace."""

from rabble.components import TokenHolder, TokenPool, Weapon
from rabble.systems.combat.tokens import PoolsByKind
from rabble.systems.tokens.granting import TokenCount, count_tokens
from rabble.systems.unit import Unit


def token_in_words(unit: Unit) -> str:
    world, target = unit.world, unit[Weapon.target]
    if not target:
        return "it has asked for no token, as its weapon has no target"
    if TokenHolder not in unit:
        return "it needs no token"
    if unit[TokenHolder.held_for] == target:
        return f"it holds a token for entity {target}"
    if not world.has(target):
        return f"no token, as entity {target} is gone"
    if world.has(target, TokenPool):
        if PoolsByKind in world._resources:
            pool = count_tokens(world, target, unit[TokenHolder.kind])
        else:
            held = world.query(TokenHolder)[TokenHolder.held_for] == target
            pool = TokenCount(world.get(target, TokenPool).size, int(held.sum()), 0)
        if pool.held + pool.resting >= pool.size:
            resting = f" and {pool.resting} resting" if pool.resting else ""
            return (
                f"no token, as {pool.held} of {pool.size} {'is' if pool.held == 1 else 'are'} held{resting}"
            )
    return f"no token for entity {target} yet"
