"""Spent tokens, and their rests.

Each is noted with the end of its rest while it is still held, so that the rest begins by itself however the
holder lets go, even by being despawned. Every note runs out, so none can leak.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from rabble.components import TokenHolder, TokenPool, Weapon
from rabble.engine import NO_ENTITY, World
from rabble.systems.tokens.tuning import AttackTokens

Longs = NDArray[np.int64]

_TARGET, _HOLDER, _SINCE, _FREE_TICK = range(4)
_NO_NOTES = np.zeros((0, 4), np.int64)


@dataclass
class SpentTokens:
    """A resource. For each kind, a row for each spent token."""

    notes: dict[str, Longs] = field(default_factory=dict)


def count_uses(world: World, dt: float) -> None:
    if holders := world.query(TokenHolder, Weapon):
        began = holders[Weapon.last_attack_tick] == world.tick
        world.array(TokenHolder.used)[holders.rows] += began & (holders[TokenHolder.held_for] != NO_ENTITY)
    note_spent(world, world.tick + 1)


def note_spent(world: World, earliest: int) -> None:
    """`earliest` is the first tick on which what is held now could be given out again."""
    spent, kinds = world.resource(SpentTokens), world.resource(AttackTokens).kinds
    rests = {name: world.ticks(kind.cooldown) for name, kind in kinds.items() if kind.cooldown}
    holders, notes = world.query(TokenHolder), {}
    for name in sorted({*spent.notes, *rests}):
        rows = _resting(world, name)
        if name in rests:
            pools = world.rows(holders[TokenHolder.held_for])
            using = (pools >= 0) & world.present(TokenPool).take(pools) & (holders[TokenHolder.used] > 0)
            using &= world.array(TokenHolder.held_kind).take(holders.rows) == world.code(name)
            if users := holders.where(using):
                ends = np.full(len(users), earliest + rests[name])
                fresh = users[TokenHolder.held_for], users.ids, users[TokenHolder.since], ends
                rows = np.concatenate([rows, np.column_stack(fresh)])
        if len(rows):
            notes[name] = rows
    spent.notes = notes


def _resting(world: World, name: str) -> Longs:
    notes = world.resource(SpentTokens).notes.get(name, _NO_NOTES)
    if not len(notes):
        return notes
    rows = world.rows(notes[:, _HOLDER])
    held = (rows >= 0) & world.present(TokenHolder).take(rows)
    held &= world.array(TokenHolder.held_for).take(rows) == notes[:, _TARGET]
    held &= world.array(TokenHolder.since).take(rows) == notes[:, _SINCE]
    resting: Longs = notes[~held & (notes[:, _FREE_TICK] > world.tick) & world.exists(notes[:, _TARGET])]
    return resting


def resting_counts(world: World, name: str) -> Longs:
    """By the target's row."""
    targets = world.rows(_resting(world, name)[:, _TARGET])
    return np.bincount(targets, minlength=len(world.row_ids))
