"""What a heavy blow does to the living and the dead alike: it stops what they do, and shoves them."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import Attached, Facing, Position, TokenHolder, Weapon
from rabble.engine import NO_ENTITY, Batch, World
from rabble.systems.animation.cues import cut_short
from rabble.systems.animation.root_motion import shift

Longs = NDArray[np.int64]
Doubles = NDArray[np.float64]


def ticks_of(world: World, seconds: NDArray[np.floating]) -> Longs:
    """To the nearest, and at least one."""
    ticks: Longs = np.maximum(np.floor(seconds / world.dt + 0.5), 1).astype(np.int64)
    return ticks


def away_from(world: World, units: Batch, attackers: Longs) -> Doubles:
    """The angle in which each is thrown. It is backwards if the attacker is gone, or on the same spot."""
    here = units[Position.xy]
    dx, dy = (here - world.gather(Position.xy, attackers, default=here)).astype(np.float64).T
    backwards = units[Facing.angle].astype(np.float64) % math.tau - math.pi
    return np.where((dx != 0) | (dy != 0), np.arctan2(dy, dx), backwards)


def interrupt(world: World, units: Batch) -> None:
    """They lose the attack under way, their token and the clip that they were playing out."""
    world.array(Weapon.striking)[units.rows] = NO_ENTITY
    world.array(TokenHolder.held_for)[units.rows] = NO_ENTITY
    cut_short(world, units)


def skid(world: World, units: Batch, ways: NDArray[np.complex128], age: Longs, ticks: Longs) -> None:
    """Move each by one tick's part of its way, slowing evenly to a stop. `age` is 0 on the first tick."""
    moving = (age >= 0) & (age < ticks) & (ways != 0) & ~world.present(Attached).take(units.rows)
    if np.count_nonzero(moving):
        shares = (2 * (ticks - age) - 1) / np.square(ticks, dtype=np.float64)
        shift(world, units.rows[moving], (ways * shares)[moving])
