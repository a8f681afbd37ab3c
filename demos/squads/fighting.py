"""The rules: orders, the built-in AI, and what each unit earns. Steering and combat do the rest."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import Health, Position, Steering, SteerMode, Weapon
from rabble.demos.squads.nearest import find_nearest
from rabble.demos.squads.state import (
    FULL_HEALTH,
    ORDERS,
    SIGHT,
    TEAMS,
    Battle,
    Doubles,
    Fighter,
    Floats,
    Ints,
    Learner,
    Mask,
    Orders,
)
from rabble.engine import InvalidValueError, World, kernel

HURT_COSTS = 0.5  # as a part of what the same damage earns. Under 1, so that an even fight beats hiding
VICTORY = 1.0
ATTACK = 9  # the first of the orders to attack

_SEEK, _HOLD = int(SteerMode.SEEK), int(SteerMode.HOLD)
_SLANT = math.sqrt(0.5)
_AHEAD = (0.0, 1.0, _SLANT, 0.0, -_SLANT, -1.0, -_SLANT, 0.0, _SLANT)
_DOWN = (0.0, 0.0, _SLANT, 1.0, _SLANT, 0.0, -_SLANT, -1.0, -_SLANT)


def take_orders(world: World, command: Orders) -> None:
    rows, orders = world.query(Learner).rows, np.asarray(command.orders, np.int64)
    if rows.shape != orders.shape or not _take_orders(rows, orders, ORDERS, world.array(Fighter.order)):
        raise InvalidValueError(f"Orders: expected a number from 0 to {ORDERS - 1} for each learner.")


@kernel
def _take_orders(rows: Ints, orders: Ints, count: int, order: Ints) -> bool:
    for given in orders:
        if not 0 <= given < count:
            return False
    for place in range(len(rows)):
        order[rows[place]] = orders[place]
    return True


def carry_out(world: World, dt: float) -> None:
    battle, array = world.resource(Battle), world.array
    _carry_out(
        world.rows(battle.ids), battle.ids, battle.nearest, world.present(Learner), array(Fighter.order),
        array(Position.xy), array(Steering.radius), array(Weapon.reach), _SEEK, _HOLD,
        array(Weapon.target), array(Steering.mode), array(Steering.target),
    )  # fmt: skip


@kernel
def _carry_out(
    rows: Ints,
    ids: Ints,
    nearest: NDArray[np.int32],
    learns: Mask,
    order: Ints,
    xy: Floats,
    radius: Floats,
    reach: Floats,
    seek: int,
    hold: int,
    target: Ints,
    mode: NDArray[np.int32],
    goal: Floats,
) -> None:
    """The built-in AI leads red: it attacks the nearest enemy in sight, or else marches on blue's middle."""
    size = len(rows) // 2
    blue_x = blue_y = blues = 0.0
    for row in rows[:size]:
        if row >= 0:
            blue_x, blue_y, blues = blue_x + xy[row, 0], blue_y + xy[row, 1], blues + 1
    for number in range(len(rows)):
        row, red = rows[number], np.int64(number >= size)
        if row < 0:
            continue
        given = order[row] if learns[row] else ATTACK
        enemy = nearest[number, 1 - red, given - ATTACK] if given >= ATTACK else -1
        dx = dy = near_enough = 0.0
        target[row] = 0
        if enemy >= 0 and rows[enemy] >= 0:
            other, target[row] = rows[enemy], ids[enemy]
            dx, dy = float(xy[other, 0] - xy[row, 0]), float(xy[other, 1] - xy[row, 1])
            near_enough = 0.9 * reach[row] + radius[row] + radius[other]
        elif given < ATTACK:
            dx, dy = (4 - 8 * red) * _AHEAD[given], 4 * _DOWN[given]
        elif blues > 0 and not learns[row]:
            dx, dy = blue_x / blues - xy[row, 0], blue_y / blues - xy[row, 1]
        mode[row] = seek if dx * dx + dy * dy > near_enough * near_enough else hold
        goal[row, 0], goal[row, 1] = xy[row, 0] + dx, xy[row, 1] + dy


def take_stock(world: World, dt: float) -> None:
    """After the blows, and before the dead are removed: what each has earned, and whom it now sees."""
    assert world.grid is not None
    battle, array = world.resource(Battle), world.array
    rows, (height, width) = world.rows(battle.ids), world.grid.costs.shape
    blue, red = _keep_score(
        rows, battle.ids, array(Weapon.target), array(Weapon.last_attack_tick), array(Weapon.damage),
        array(Health.current), world.tick, FULL_HEALTH, battle.earned,
    )  # fmt: skip
    if not ((blue and red) or battle.winner):
        battle.winner = TEAMS[red > 0] if blue or red else "nobody"
        battle.earned[rows >= 0] += VICTORY
    find_nearest(rows, array(Position.xy), width, height, SIGHT, battle.nearest)


@kernel
def _keep_score(
    rows: Ints,
    ids: Ints,
    target: Ints,
    last_attack: Ints,
    damage: Doubles,
    health: Doubles,
    tick: int,
    full: float,
    earned: Doubles,
) -> tuple[int, int]:
    """Sets the rows of the dying to -1, and returns how many of each squad still stand.

    The weapons have no wind-up, so an attack that began in this tick has landed. Damage counts only as far
    as there was health to take.
    """
    suffered = np.zeros(len(rows))
    for turn in range(2):
        for number in range(len(rows)):
            row = rows[number]
            if turn == 0:
                earned[number] = 0
            if row < 0 or last_attack[row] != tick:
                continue
            struck = target[row] - ids[0]
            if not (0 <= struck < len(rows) and rows[struck] >= 0 and damage[row] > 0):
                continue
            if turn == 0:
                suffered[struck] += damage[row]
            else:
                taken = damage[row] * max(1 + min(health[rows[struck]], 0.0) / suffered[struck], 0.0) / full
                earned[number] += taken
                earned[struck] -= HURT_COSTS * taken
    standing = reds = 0
    for number in range(len(rows)):
        if rows[number] >= 0 and health[rows[number]] > 0:
            standing, reds = standing + 1, reds + (2 * number >= len(rows))
        else:
            rows[number] = -1
    return standing - reds, reds
