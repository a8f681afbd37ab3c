"""Attack tokens. Pools keep no count: it is taken from the holders each tick, so no token can leak."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import Position, Steering, TokenHolder, TokenPool, Weapon
from rabble.engine import NO_ENTITY, Batch, InvalidValueError, World
from rabble.engine.kernels import lean_kernel
from rabble.systems.footprints.edges import nearest_points
from rabble.systems.living import living_rows, out_of_action
from rabble.systems.perception.rays import line_of_fire
from rabble.systems.targets import rows_named

_OUT_OF_REACH = 2**63 - 1  # in place of the tick of a rival's last turn, it ranks behind all who are in reach


class PoolsByKind:
    """A transient resource, by which `tokens_plugin` says that it does the granting."""


def grant_tokens(world: World, dt: float) -> None:
    holders = world.query(TokenHolder, Weapon, Position)
    if holders and PoolsByKind not in world._resources:
        rows = holders.rows
        share_out(world, rows, wanted_rows(world, rows), world._array(TokenPool.size))


def check_plain(world: World, units: Batch) -> None:
    """What only `tokens_plugin` heeds would otherwise do nothing, in silence."""
    if PoolsByKind not in world._resources:
        for column in (TokenHolder.kind, TokenHolder.steals, TokenHolder.uses, TokenPool.scale):
            having = units.having(column.owner)
            if len(odd := having.ids[having[column] != column.default]):
                raise InvalidValueError(
                    f"{column} of entity {odd[0]} needs tokens_plugin, from rabble.systems.tokens."
                )


def wanted_rows(world: World, rows: NDArray[np.int64]) -> NDArray[np.int64]:
    """The row of each one's target, or -1 if it cannot ask for a token."""
    wanted = rows_named(world, Weapon.target, rows)
    if (unable := out_of_action(world)) is None:
        return wanted
    return np.where(unable.take(rows) | ~living_rows(world, Position).take(wanted), -1, wanted)


def share_out(
    world: World, rows: NDArray[np.int64], target_rows: NDArray[np.int64], size: NDArray[np.int32]
) -> None:
    """`size` is by row. If a pool has too many holders, those that come first in `rows` keep theirs."""
    array, dt = world._array, world.dt
    target = array(Weapon.target)
    held_for, since = array(TokenHolder.held_for), array(TokenHolder.since)
    last_held = array(TokenHolder.last_held_tick)
    pools, pairs = np.zeros((3, len(target)), np.int32), np.empty((2, len(rows)), np.int64)
    # fmt: off
    count = _renew(
        rows, target_rows, target, array(Weapon.striking), world.present(TokenPool), size,
        array(TokenHolder.lease), held_for, since, last_held, world.tick, dt, pools, pairs,
    )
    if not count:
        return
    # `Weapon.in_reach` will not do: it is a tick old, and may be about another target.
    rivals, wanted = pairs[0, :count], pairs[1, :count]
    here, there = nearest_points(world, rivals, wanted)
    _award(
        rivals, wanted, line_of_fire(world.grid, here, there), target, here, there,
        world.present(Steering), array(Steering.radius), array(Weapon.reach), size,
        held_for, since, last_held, world.tick, pools, np.empty((2, count), np.int64), np.empty(count),
    )
    # fmt: on


@lean_kernel
def _renew(
    rows: NDArray[np.int64],
    target_rows: NDArray[np.int64],
    target: NDArray[np.int64],
    striking: NDArray[np.int64],
    has_pool: NDArray[np.bool_],
    size: NDArray[np.int32],
    lease: NDArray[np.float32],
    held_for: NDArray[np.int64],
    since: NDArray[np.int64],
    last_held: NDArray[np.int64],
    tick: int,
    dt: float,
    pools: NDArray[np.int32],
    pairs: NDArray[np.int64],
) -> int:
    """End leases, and grant what is not contested. Lists the rivals for the rest, and their targets."""
    taken, asking = pools[0], pools[1]
    waiting = 0
    for place in range(len(rows)):
        row, other = rows[place], target_rows[place]
        if other < 0:
            held_for[row] = NO_ENTITY
            continue
        holds = held_for[row] == target[row]
        if not has_pool[other]:
            if not holds:
                held_for[row], since[row] = target[row], tick
            last_held[row] = tick
            continue
        lasts = striking[row] == target[row] or (tick - since[row] + 0.5) * dt < lease[row]
        if holds and lasts and taken[other] < size[other]:
            taken[other] += 1
            last_held[row] = tick
            continue
        held_for[row] = NO_ENTITY
        asking[other] += 1
        pairs[0, waiting], pairs[1, waiting] = row, other
        waiting += 1

    count = 0
    for place in range(waiting):
        row, other = pairs[0, place], pairs[1, place]
        if taken[other] + asking[other] <= size[other]:
            held_for[row], since[row], last_held[row] = target[row], tick, tick
        elif taken[other] < size[other]:
            pairs[0, count], pairs[1, count] = row, other
            count += 1
    return count


@lean_kernel
def _award(
    rows: NDArray[np.int64],
    target_rows: NDArray[np.int64],
    clear: NDArray[np.bool_],
    target: NDArray[np.int64],
    here: NDArray[np.float32],
    there: NDArray[np.float32],
    has_body: NDArray[np.bool_],
    radius: NDArray[np.float32],
    reach: NDArray[np.float32],
    size: NDArray[np.int32],
    held_for: NDArray[np.int64],
    since: NDArray[np.int64],
    last_held: NDArray[np.int64],
    tick: int,
    pools: NDArray[np.int32],
    room: NDArray[np.int64],
    distances: NDArray[np.float64],
) -> None:
    # Each pool's queue is a linked list of places in `rows`, counted from 1 so that 0 ends it.
    taken, queue, behind, turns = pools[0], pools[2], room[0], room[1]
    for place in range(len(rows)):
        row, other = rows[place], target_rows[place]
        dx, dy = float(there[place, 0] - here[place, 0]), float(there[place, 1] - here[place, 1])
        distances[place] = squared = dx * dx + dy * dy
        gap = math.sqrt(squared) - radius[row] * has_body[row] - radius[other] * has_body[other]
        turns[place] = last_held[row] if clear[place] and gap <= reach[row] else _OUT_OF_REACH
        behind[place] = queue[other]
        queue[other] = place + 1

    for other in target_rows:
        while queue[other] and taken[other] < size[other]:
            # The queue runs from the highest id to the lowest, so `<=` gives a tie to the lowest.
            best, before_best = queue[other] - 1, -1
            place = best
            while behind[place]:
                before, place = place, behind[place] - 1
                nearer = distances[place] <= distances[best]
                if turns[place] < turns[best] or (turns[place] == turns[best] and nearer):
                    best, before_best = place, before
            if before_best < 0:
                queue[other] = behind[best]
            else:
                behind[before_best] = behind[best]
            row = rows[best]
            held_for[row], since[row], last_held[row] = target[row], tick, tick
            taken[other] += 1
