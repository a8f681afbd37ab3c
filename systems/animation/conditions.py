"""Conditions for clips. Each is false for a unit that lacks the component that it looks at."""

import numpy as np

from rabble.components import Health, Steering, Weapon
from rabble.engine import NO_ENTITY, Batch, World
from rabble.systems.callbacks import Mask

WALKING = 0.15  # as a share of top speed; any slower is a unit being jostled
FLINCH = 0.2  # seconds


def is_moving(world: World, units: Batch) -> Mask:
    rows = units.rows
    velocity = world.array(Steering.velocity).take(rows, 0)
    velocity *= velocity
    least = WALKING * world.array(Steering.max_speed).take(rows)
    return _if_it_has(world, units, Steering, velocity[:, 0] + velocity[:, 1] > least * least)


def is_aiming(world: World, units: Batch) -> Mask:
    """Whether the unit's weapon has a target."""
    return _if_it_has(world, units, Weapon, world.array(Weapon.target).take(units.rows) != NO_ENTITY)


def is_striking(world: World, units: Batch) -> Mask:
    """Whether the unit is winding up, or following through for as long again."""
    rows = units.rows
    ticks = (world.tick - world.array(Weapon.last_attack_tick).take(rows)).astype(np.float32)
    # It ends a tick before the next attack can begin, so that the clip starts over.
    length = np.minimum(
        2 * world.array(Weapon.windup).take(rows), world.array(Weapon.cooldown).take(rows) - world.dt
    )
    return _if_it_has(world, units, Weapon, (ticks == 0) | ((ticks + 0.5) * world.dt < length))


def is_hurt(world: World, units: Batch) -> Mask:
    """Whether the unit was hit in the last fifth of a second."""
    last_hit = world.array(Health.last_hit_tick).take(units.rows)
    return _if_it_has(world, units, Health, last_hit > world.tick - max(1, world.ticks(FLINCH)))


def _if_it_has(world: World, units: Batch, kind: type, holds: Mask) -> Mask:
    return holds & world.present(kind).take(units.rows)
