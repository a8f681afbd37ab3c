"""Arrival spreads through a group, since only one of them can stand on the goal."""

import math

import numpy as np

from rabble.engine.kernels import inlined, kernel
from rabble.systems.steering.motion import Codes
from rabble.systems.steering.neighbours import Floats, Indices

PACKING = 0.75  # the part of the ground that a group covers
HELD_UP = 0.7  # the strain at which a unit settles for less...
CRAMPED = 2.2  # ...namely this many group radii, as in a corner
STUCK = 0.95  # the strain at which it settles for a place in single file, as in a dead end


@inlined
def _slot(owners: Codes, goal: Floats, x: float, y: float) -> int:
    """The place of a goal in an open-addressed table, which holds a row that has that goal."""
    slot = int(min(abs(x * 7919.13 + y * 104729.7), 1e18)) % len(owners)
    while owners[slot] >= 0 and (goal[owners[slot], 0] != x or goal[owners[slot], 1] != y):
        slot = (slot + 1) % len(owners)
    return slot


@kernel
def spread_arrival(
    pairs: Indices,
    rows: Indices,
    xy: Floats,
    radius: Floats,
    strain: Floats,
    target: Floats,
    mode: Codes,
    goal: Floats,
    within: Floats,
    status: Codes,
    codes: tuple[int, int, int, int, int],
) -> None:
    """Stop each unit that touches one that has arrived at its goal, if the group can reach that far."""
    idle, seek, arrive, moving, arrived = codes
    owners = np.empty(0, np.int32)
    areas = np.empty(0, np.float64)  # summed squared radii
    for p in range(2 * len(pairs)):
        me, other = rows[pairs[p >> 1, p & 1]], rows[pairs[p >> 1, 1 - (p & 1)]]
        at_rest = mode[other] == idle and status[other] == arrived
        if status[me] == moving:
            if not at_rest or (mode[me] != seek and mode[me] != arrive):
                continue
            x, y, close = goal[me, 0], goal[me, 1], float(within[me])
        elif mode[me] == arrive:
            x, y, close = target[me, 0], target[me, 1], 0.0
        else:
            continue
        distance = math.sqrt((xy[me, 0] - x) ** 2 + (xy[me, 1] - y) ** 2)
        if not at_rest:
            # Steered by hand, a group has no navigation to declare its first arrival.
            rival = mode[other] == arrive and target[other, 0] == x and target[other, 1] == y
            if not rival or distance > radius[me] + radius[other]:
                continue
        elif goal[other, 0] != x or goal[other, 1] != y:
            continue
        else:
            if len(owners) == 0:
                owners = np.empty(2 * len(rows) + 1, np.int32)
                areas = np.empty(len(owners), np.float64)
                for slot in range(len(owners)):
                    owners[slot], areas[slot] = -1, 0.0
                for i in range(len(rows)):
                    row = rows[i]
                    if mode[row] == idle and status[row] == arrived:
                        slot = _slot(owners, goal, goal[row, 0], goal[row, 1])
                        owners[slot] = row
                        areas[slot] += radius[row] * radius[row]
            area = areas[_slot(owners, goal, x, y)]
            reach = math.sqrt(close * close + area / PACKING) + radius[me]
            if strain[me] > STUCK:
                reach = max(CRAMPED * reach, close + 2.2 * (area / radius[other] + radius[me]))
            elif strain[me] > HELD_UP:
                reach = close + CRAMPED * (reach - close)
            if distance > reach:
                continue
        goal[me, 0], goal[me, 1], mode[me], status[me] = x, y, idle, arrived
