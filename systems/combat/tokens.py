"""Attack tokens. Pools keep no count: it is taken from the holders each tick, so no token can leak."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Position, TokenHolder, TokenPool, Weapon
from rabble.engine import NO_ENTITY, World
from rabble.engine.kernels import kernel


def grant_tokens(world: World, dt: float) -> None:
    holders = world.query(TokenHolder, Weapon, Position)
    if not holders:
        return
    rows, target = holders.rows, world.array(Weapon.target)
    # fmt: off
    _grant(
        rows, world.rows(target.take(rows)), target, world.array(Weapon.striking), world.array(Position.xy),
        world.present(TokenPool), world.array(TokenPool.size),
        world.array(TokenHolder.lease), world.array(TokenHolder.held_for), world.array(TokenHolder.since),
        world.tick, dt, np.zeros((2, len(target)), np.int32), np.empty(len(rows), np.int32),
        np.empty(len(rows), np.float32),
    )
    # fmt: on


@kernel
def _grant(
    rows: NDArray[np.int64],
    target_rows: NDArray[np.int64],
    target: NDArray[np.int64],
    striking: NDArray[np.int64],
    xy: NDArray[np.float32],
    has_pool: NDArray[np.bool_],
    size: NDArray[np.int32],
    lease: NDArray[np.float32],
    held_for: NDArray[np.int64],
    since: NDArray[np.int64],
    tick: int,
    dt: float,
    pools: NDArray[np.int32],
    behind: NDArray[np.int32],
    distances: NDArray[np.float32],
) -> None:
    # Each pool's queue is a linked list of places in `rows`, counted from 1 so that 0 ends it.
    taken, queue = pools[0], pools[1]
    for place in range(len(rows)):
        row, other = rows[place], target_rows[place]
        if other < 0:
            held_for[row] = NO_ENTITY
            continue
        holds = held_for[row] == target[row]
        if not has_pool[other]:
            if not holds:
                held_for[row], since[row] = target[row], tick
            continue
        lasts = striking[row] == target[row] or (tick - since[row] + 0.5) * dt < lease[row]
        if holds and lasts and taken[other] < size[other]:
            taken[other] += 1
            continue
        held_for[row] = NO_ENTITY
        dx, dy = xy[other, 0] - xy[row, 0], xy[other, 1] - xy[row, 1]
        distances[place] = dx * dx + dy * dy
        behind[place] = queue[other]
        queue[other] = place + 1

    for other in target_rows:
        while other >= 0 and queue[other] and taken[other] < size[other]:
            # The queue runs from the highest id to the lowest, so `<=` gives a tie to the lowest.
            best, before_best = queue[other] - 1, -1
            place = best
            while behind[place]:
                before, place = place, behind[place] - 1
                if distances[place] <= distances[best]:
                    best, before_best = place, before
            if before_best < 0:
                queue[other] = behind[best]
            else:
                behind[before_best] = behind[best]
            row = rows[best]
            held_for[row], since[row] = target[row], tick
            taken[other] += 1
