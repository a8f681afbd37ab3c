"""The rules: orders, the built-in AI, and what each unit earns. Steering and combat do the rest."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Health, Position, Sight, Steering, SteerMode, Weapon
from rabble.demos.squads.state import FULL_HEALTH, HEADINGS, HURT_COSTS, TEAMS, VICTORY, Battle, Fighter, Orders
from rabble.engine import NO_ENTITY, InvalidValueError, World, kernel
from rabble.systems.combat import Hit

Ints, Floats, Mask = NDArray[np.int64], NDArray[np.float32], NDArray[np.bool_]

_SEEK, _HOLD = int(SteerMode.SEEK), int(SteerMode.HOLD)


def take_orders(world: World, orders: Orders) -> None:
    rows, headings = world.rows(orders.units), np.asarray(orders.headings, np.int64)
    target_rows, array = world.rows(orders.targets), world.array
    if rows.shape != headings.shape or rows.shape != target_rows.shape:
        raise InvalidValueError("Orders: expected as many headings and targets as units.")
    if not _take_orders(
        rows, headings, target_rows, HEADINGS, world.row_ids, world.present(Fighter), array(Fighter.red),
        array(Fighter.heading), array(Weapon.target),
    ):  # fmt: skip
        raise InvalidValueError(f"Orders: expected each heading to be from 0 to {len(HEADINGS) - 1}.")


@kernel
def _take_orders(
    rows: Ints,
    headings: Ints,
    target_rows: Ints,
    ways: Floats,
    ids: Ints,
    fights: Mask,
    red: Mask,
    heading: Floats,
    target: Ints,
) -> bool:
    for way in headings:
        if not 0 <= way < len(ways):
            return False
    for place in range(len(rows)):
        row, other, way = rows[place], target_rows[place], headings[place]
        if row >= 0 and fights[row]:
            heading[row, 0], heading[row, 1] = -ways[way, 0] if red[row] else ways[way, 0], ways[way, 1]
            target[row] = ids[other] if other >= 0 and fights[other] and red[other] != red[row] else 0
    return True


def lead_bots(world: World, dt: float) -> None:
    """Each attacks the nearest enemy in its sight, and with none in sight marches on the enemy's middle."""
    bots, enemies = world.query(Fighter, Sight), world.query(Fighter, without=Sight)
    if bots and enemies:
        rows, xy = bots.rows, world.array(Position.xy)
        targets = world.array(Weapon.target)[rows] = world.array(Sight.target).take(rows)
        way = xy.take(enemies.rows, 0).mean(0) - xy.take(rows, 0)
        marches = (targets == NO_ENTITY) / np.maximum(np.hypot(way[:, 0], way[:, 1]), 1)
        world.array(Fighter.heading)[rows] = (way * marches[:, None]).clip(-1, 1)


def carry_out(world: World, dt: float) -> None:
    rows, array = world.query(Fighter).rows, world.array
    _carry_out(
        rows, world.rows(array(Weapon.target).take(rows)), array(Fighter.heading), array(Position.xy),
        array(Steering.radius), array(Weapon.reach), _SEEK, _HOLD, array(Steering.mode), array(Steering.target),
    )  # fmt: skip


@kernel
def _carry_out(
    rows: Ints,
    target_rows: Ints,
    heading: Floats,
    xy: Floats,
    radius: Floats,
    reach: Floats,
    seek: int,
    hold: int,
    mode: NDArray[np.int32],
    goal: Floats,
) -> None:
    for place in range(len(rows)):
        row, other = rows[place], target_rows[place]
        if other >= 0:
            dx, dy = xy[other, 0] - xy[row, 0], xy[other, 1] - xy[row, 1]
            walks = dx * dx + dy * dy > (0.9 * reach[row] + radius[row] + radius[other]) ** 2
        else:
            dx, dy = 4 * heading[row, 0], 4 * heading[row, 1]
            walks = dx != 0 or dy != 0
        mode[row] = seek if walks else hold
        goal[row, 0], goal[row, 1] = xy[row, 0] + dx, xy[row, 1] + dy


def keep_score(world: World, dt: float) -> None:
    battle = world.resource(Battle)
    battle.earned.fill(0)
    struck, strikers, damage = world.event_arrays(Hit, "target", "attacker", "damage")
    if not len(struck) or battle.winner:
        return
    fighters, health = world.query(Fighter), world.array(Health.current)
    blue, red = _keep_score(
        struck - battle.first, strikers - battle.first, damage, health.take(world.rows(struck)), FULL_HEALTH,
        HURT_COSTS, fighters.rows, health, world.array(Fighter.red), battle.earned,
    )  # fmt: skip
    if not (blue and red):
        battle.winner = TEAMS[red > 0] if blue or red else "nobody"
        battle.earned[fighters.ids[fighters[Health.current] > 0] - battle.first] += VICTORY


@kernel
def _keep_score(
    struck: Ints,
    strikers: Ints,
    damage: NDArray[np.float64],
    left: NDArray[np.float64],
    full: float,
    hurt_costs: float,
    rows: Ints,
    health: NDArray[np.float64],
    red: Mask,
    earned: NDArray[np.float64],
) -> tuple[int, int]:
    """Damage counts only as far as there was health to take. Returns how many of each squad still stand."""
    totals = np.zeros(len(earned))
    for hit in range(len(struck)):
        if 0 <= struck[hit] < len(earned):
            totals[struck[hit]] += damage[hit]
    for hit in range(len(struck)):
        if 0 <= struck[hit] < len(earned) and 0 <= strikers[hit] < len(earned) and damage[hit] > 0:
            taken = damage[hit] * max(1 + min(left[hit], 0.0) / totals[struck[hit]], 0.0) / full
            earned[strikers[hit]] += taken
            earned[struck[hit]] -= hurt_costs * taken
    standing = reds = 0
    for row in rows:
        standing += health[row] > 0
        reds += health[row] > 0 and red[row]
    return standing - reds, reds
