"""What a unit sees: itself, the two squads as wholes, and its nearest enemies and friends."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import Health, Position, Steering, Weapon
from rabble.demos.squads.nearest import NEAREST
from rabble.demos.squads.state import (
    FULL_HEALTH,
    SIGHT,
    TOP_SPEED,
    Battle,
    Doubles,
    Fighter,
    Floats,
    Ints,
    Mask,
)
from rabble.engine import Batch, World, kernel

OWN, OTHER = 11, 5  # numbers about itself, and about each of the nearest
SIZE = OWN + 2 * NEAREST * OTHER


def observe(world: World, units: Batch) -> Floats:
    assert world.grid is not None
    battle, array, (height, width) = world.resource(Battle), world.array, world.grid.costs.shape
    seen = np.empty((len(units), SIZE), np.float32)
    _describe(
        units.ids - battle.ids[0], world.rows(battle.ids), battle.nearest, array(Position.xy),
        array(Steering.velocity), array(Fighter.archer), array(Health.current),
        array(Weapon.last_attack_tick), array(Weapon.cooldown), world.tick, world.dt, width, height,
        SIGHT, TOP_SPEED, FULL_HEALTH, seen,
    )  # fmt: skip
    return seen


@kernel
def _describe(
    numbers: Ints,
    rows: Ints,
    nearest: NDArray[np.int32],
    xy: Floats,
    velocity: Floats,
    archer: Mask,
    health: Doubles,
    last_attack: Ints,
    cooldown: Floats,
    tick: int,
    dt: float,
    width: int,
    height: int,
    sight: float,
    top_speed: float,
    full: float,
    seen: Floats,
) -> None:
    size, squads = len(rows) // 2, np.zeros((2, 3))
    for number in range(len(rows)):
        row, side = rows[number], np.int64(number >= size)
        if row >= 0:
            squads[side, 0] += xy[row, 0]
            squads[side, 1] += xy[row, 1]
            squads[side, 2] += 1
    per_sight, per_speed, per_health = np.float32(1 / sight), np.float32(1 / top_speed), 1 / full
    for place in range(len(numbers)):
        number = min(max(numbers[place], 0), len(rows) - 1)
        row = np.uint64(max(rows[number], 0))
        side, x, y = np.int64(number >= size), xy[row, 0], xy[row, 1]
        ahead, foes = np.float32(1 - 2 * side), squads[1 - side, 2]
        waited = (tick - last_attack[row]) * dt
        dx, dy = squads[1 - side, 0] - x * foes, squads[1 - side, 1] - y * foes
        scale = 1 / max(math.sqrt(dx * dx + dy * dy), sight * foes, 1.0)
        seen[place, 0], seen[place, 1] = health[row] * per_health, archer[row]
        seen[place, 2] = 1.0 if waited >= cooldown[row] else waited / cooldown[row]
        seen[place, 3], seen[place, 4] = ahead * (x * (2 / width) - 1), y * (2 / height) - 1
        seen[place, 5], seen[place, 6] = ahead * velocity[row, 0] * per_speed, velocity[row, 1] * per_speed
        seen[place, 7], seen[place, 8] = ahead * dx * scale, dy * scale
        seen[place, 9], seen[place, 10] = squads[side, 2] / size, foes / size
        for slot in range(2 * NEAREST):
            near = nearest[number, side if slot >= NEAREST else 1 - side, slot % NEAREST]
            is_there = (near >= 0) & (rows[near] >= 0)
            other, there = np.uint64(rows[near]) if is_there else row, np.float32(is_there)
            at = OWN + slot * OTHER
            seen[place, at] = there
            seen[place, at + 1] = ahead * (xy[other, 0] - x) * per_sight
            seen[place, at + 2] = (xy[other, 1] - y) * per_sight
            seen[place, at + 3] = there * np.float32(health[other] * per_health)
            seen[place, at + 4] = there * np.float32(archer[other])
    flat = seen.reshape(seen.size)
    for place in range(len(flat)):
        flat[place] = min(max(flat[place], np.float32(-1)), np.float32(1))
