"""Conditions for clips. Each is false for a unit that lacks the component that it looks at."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Health, HitReactions, Steering, Weapon
from rabble.engine import NO_ENTITY, Batch, World
from rabble.engine.kernels import lean_kernel
from rabble.systems.arguments import check_world
from rabble.systems.callbacks import Mask
from rabble.systems.living import living_rows
from rabble.systems.sharing import shared_range

Floats = NDArray[np.float32]
Longs = NDArray[np.int64]

WALKING = 0.15  # as a share of top speed; any slower is a unit being jostled
FLINCH = 0.2  # seconds


def is_moving(world: World, units: Batch) -> Mask:
    """Whether each unit is under way, by the velocity of its `Steering`."""
    holds, array = _room_for(world, units, "is_moving"), world._array
    _moving(units.rows, world.present(Steering), array(Steering.velocity), array(Steering.max_speed), holds)
    return holds


def is_aiming(world: World, units: Batch) -> Mask:
    """Whether the unit's weapon has a target."""
    holds = _room_for(world, units, "is_aiming")
    _above(units.rows, world.present(Weapon), world._array(Weapon.target), NO_ENTITY, holds)
    return holds


def is_striking(world: World, units: Batch) -> Mask:
    """Whether the unit is winding up, or following through for as long again."""
    holds, able = _room_for(world, units, "is_striking"), living_rows(world, Weapon)
    if HitReactions in world._stores:
        cut = world._array(HitReactions.interrupted_tick) >= world._array(Weapon.last_attack_tick)
        able = able & ~(cut & world.present(HitReactions))
    timing = world._array(Weapon.last_attack_tick), world._array(Weapon.windup), world._array(Weapon.cooldown)
    _striking(units.rows, able, *timing, world.tick, world.dt, holds)
    return holds


def is_hurt(world: World, units: Batch) -> Mask:
    """Whether the unit was hit in the last fifth of a second."""
    holds, since = _room_for(world, units, "is_hurt"), world.tick - max(1, world.ticks(FLINCH))
    _above(units.rows, world.present(Health), world._array(Health.last_hit_tick), since, holds)
    return holds


def _room_for(world: World, units: Batch, caller: str) -> Mask:
    if units._world is not world:  # its rows would send a kernel outside this one's arrays
        check_world(world, caller, units)
    return np.empty(len(units._ids), np.bool_)


FOR_ANYONE = (is_moving, is_aiming, is_striking, is_hurt)  # to ask all costs less than to pick some out


@lean_kernel
def _above(rows: Longs, able: Mask, values: Longs, limit: int, holds: Mask) -> None:
    for place in range(len(rows)):
        row = np.uint64(rows[place])
        holds[place] = able[row] & (values[row] > limit)


@lean_kernel
def _moving(rows: Longs, able: Mask, velocity: Floats, max_speed: Floats, holds: Mask) -> None:
    for place in range(len(rows)):
        row = np.uint64(rows[place])
        fast = velocity[row, 0] ** 2 + velocity[row, 1] ** 2 > (WALKING * max_speed[row]) ** 2
        holds[place] = able[row] & fast


@lean_kernel
def _striking(
    rows: Longs, able: Mask, last_attack_tick: Longs, windup: Floats, cooldown: Floats, tick: int, dt: float,
    holds: Mask,
) -> None:  # fmt: skip
    for place in shared_range(len(rows), 1, 2048):
        row = np.uint64(rows[place])
        ticks = tick - last_attack_tick[row]
        # It ends a tick before the next attack can begin, so that the clip starts over.
        swinging = (ticks + 0.5) * dt < min(2 * windup[row], cooldown[row] - dt)
        holds[place] = able[row] & ((ticks == 0) | swinging)
