"""Each kind of token is shared out by itself, from what is left of each pool beside those that rest."""

from dataclasses import dataclass

import numpy as np

from rabble.components import Position, TokenHolder, TokenPool, Weapon
from rabble.engine import NO_ENTITY, Batch, Entity, World
from rabble.systems.arguments import check_world
from rabble.systems.combat.tokens import share_out, wanted_rows
from rabble.systems.tokens.resting import note_spent, resting_counts
from rabble.systems.tokens.stealing import steal
from rabble.systems.tokens.tuning import kind_named, pool_sizes


@dataclass(frozen=True)
class TokenGranted:
    """A unit has a new lease on a token of a pool. `stolen_from` is `NO_ENTITY` if the token was free."""

    holder: Entity
    target: Entity
    kind: str
    stolen_from: Entity


@dataclass(frozen=True)
class TokenCount:
    """How one pool stands."""

    size: int
    held: int
    resting: int


def count_tokens(world: World, target: int, kind: str = "") -> TokenCount:
    """The tokens of one kind in the pool of `target`."""
    check_world(world, "count_tokens")
    world.get(target, TokenPool)
    holders, row = world.query(TokenHolder, Weapon), world.rows([target])[0]
    held = (holders[TokenHolder.held_for] == target) & (holders[TokenHolder.held_kind] == kind)
    size = int(pool_sizes(world, kind_named(world, kind, "count_tokens: the kind"))[row])
    taken, resting = int(np.count_nonzero(held)), int(resting_counts(world, kind)[row])
    return TokenCount(size, taken, min(resting, max(size - taken, 0)))  # the pool may have shrunk


def grant_by_kind(world: World, dt: float) -> None:
    holders = world.query(TokenHolder, Weapon, Position)
    if not holders:
        return
    note_spent(world, world.tick)  # a clip's blow may have spent one since
    _take_back(world, holders)
    codes = world.array(TokenHolder.kind).take(holders.rows)
    for code in sorted(np.flatnonzero(np.bincount(codes)).tolist(), key=world.names.__getitem__):
        _grant(world, holders.where(codes == code), world.names[code])


def _take_back(world: World, holders: Batch) -> None:
    """Before anything is given out, so that a spent token rests even if its holder would win it again."""
    array, rows = world.array, holders.rows
    held_for, uses, wanted = (
        holders[TokenHolder.held_for],
        holders[TokenHolder.uses],
        wanted_rows(world, rows),
    )
    lasts = (world.tick - holders[TokenHolder.since] + 0.5) * world.dt < holders[TokenHolder.lease]
    lasts &= (uses == 0) | (holders[TokenHolder.used] < uses)
    lasts |= (holders[Weapon.striking] == held_for) | ~world.present(TokenPool).take(wanted)
    keeps = lasts & (wanted >= 0) & (held_for == holders[Weapon.target])
    keeps &= array(TokenHolder.held_kind).take(rows) == array(TokenHolder.kind).take(rows)
    lost = rows[~keeps]
    array(TokenHolder.held_for)[lost], array(TokenHolder.used)[lost] = NO_ENTITY, 0
    array(Weapon.striking)[lost] = NO_ENTITY


def _grant(world: World, holders: Batch, name: str) -> None:
    array, kind = world.array, kind_named(world, name, f"TokenHolder.kind of entity {holders.ids[0]}")
    # If a pool has shrunk, attacks under way keep their tokens first. The rest stay in order of id, for ties.
    rows = holders.rows[np.argsort(holders[Weapon.striking] == NO_ENTITY, kind="stable")]
    targets, sizes = wanted_rows(world, rows), pool_sizes(world, kind)
    kept = np.bincount(targets[array(TokenHolder.held_for).take(rows) != NO_ENTITY], minlength=len(sizes))
    free = np.maximum(sizes - resting_counts(world, name), np.minimum(kept, sizes)).astype(np.int32)
    share_out(world, rows, targets, free)
    thieves, victims = steal(world, rows, targets, kind.cooldown > 0)
    held_for, ids = array(TokenHolder.held_for).take(rows), world.row_ids.take(rows)
    new = (held_for != NO_ENTITY) & (array(TokenHolder.since).take(rows) == world.tick)
    array(TokenHolder.used)[rows[new | (held_for == NO_ENTITY)]] = 0
    array(TokenHolder.held_kind)[rows] = world.code(name)
    if count := np.count_nonzero(new := new & world.present(TokenPool).take(targets)):
        robbed = np.full(len(rows), NO_ENTITY)
        robbed[thieves] = ids[victims]
        kinds = np.full(count, name, object)
        world.emit_many(
            TokenGranted, holder=ids[new], target=held_for[new], kind=kinds, stolen_from=robbed[new]
        )
