"""Arrival spreads through a group, since only one of them can stand on the goal."""

import math

from rabble.engine.kernels import lean_kernel
from rabble.systems.sharing import GAP, close_gaps, shared_range
from rabble.systems.steering.neighbours import Floats, Indices
from rabble.systems.steering.wishes import Codes, Doubles, Roles

WALKING, SETTLED, BY_HAND = 1, 2, 4  # a role and two bits of a stance, as in wishes.py
CONTACTS = 6
BAULKED = 0.6  # the strain at which it stops beside a body that stands on its goal and will not move
CIRCLED, ENCLOSED = 12.0, 12.0  # so it does after these seconds of circling them, within these radii
NEAR = 1.1  # units within this many times their summed radii are touching
PACKING = 0.75  # the part of the ground that a group covers...
LOOSENESS = 0.1  # ...less this much for a unit that is at full strain
AMID = 2  # it also settles for less if it is baulked while touching this many that have arrived
HELD_UP = 1.5  # after getting nowhere for these seconds a unit settles for less...
CRAMPED = 2.2  # ...namely this many group radii, as in a corner
STUCK = 3.0  # and after these for a place in single file, as in a dead end


@lean_kernel
def _slot(owners: Codes, goal: Floats, x: float, y: float) -> int:
    """The place of a goal in an open-addressed table, which holds a row that has that goal."""
    mixed = (int(x * 7919.13 + y * 104729.7) * 0x61C88647) & 0xFFFFFFFF
    slot = mixed * len(owners) >> 32
    while owners[slot] >= 0 and (goal[owners[slot], 0] != x or goal[owners[slot], 1] != y):
        slot = (slot + 1) % len(owners)
    return slot


@lean_kernel
def list_nearing(
    walkers: Indices, neighbours: Indices, roles: Roles, stances: Roles, nearing: Indices
) -> int:
    """The few that could arrive in this tick: beside one that stands, or steered by hand."""
    for at in shared_range(len(walkers), 1, 512):
        i = walkers[at]
        near = stances[i] & BY_HAND
        near |= (roles[neighbours[i, 0]] != WALKING) | (roles[neighbours[i, 1]] != WALKING)
        for k in range(CONTACTS):
            near |= stances[neighbours[i, k]] & SETTLED
        nearing[at] = i if near else GAP
    return close_gaps(nearing, len(walkers))


@lean_kernel
def spread_arrival(
    nearing: Indices,
    rows: Indices,
    neighbours: Indices,
    roles: Roles,
    stances: Roles,
    dodges: Floats,
    xy: Floats,
    radius: Floats,
    strain: Floats,
    stalled: Floats,
    thwarted: Floats,
    target: Floats,
    mode: Codes,
    goal: Floats,
    within: Floats,
    status: Codes,
    codes: tuple[int, ...],
    owners: Codes,
    areas: Doubles,
) -> None:
    """Stop each walker that touches one that has arrived at its goal, if the group can reach that far.

    `owners` and `areas` are room for a table of goals, with the summed squared radii of those at each.
    """
    idle, arrive, _, moving, arrived = codes
    tallied = False
    for w in range(len(nearing)):
        i = nearing[w]
        me = rows[i]
        beside_standing = (roles[neighbours[i, 0]] != WALKING) | (roles[neighbours[i, 1]] != WALKING)
        baulked = beside_standing and mode[me] == arrive and strain[me] >= BAULKED
        if status[me] == moving:
            x, y, close = goal[me, 0], goal[me, 1], float(within[me])
        elif mode[me] == arrive:
            x, y, close = target[me, 0], target[me, 1], 0.0
        else:
            continue
        squared = (xy[me, 0] - x) * (xy[me, 0] - x) + (xy[me, 1] - y) * (xy[me, 1] - y)
        # Steered by hand, a group has no navigation to declare its first arrival.
        first = status[me] != moving and squared < 4 * radius[me] * radius[me]
        near = first or baulked
        for k in range(CONTACTS):
            near |= stances[neighbours[i, k]] & SETTLED != 0
        if not near:
            continue
        joins, beside, fellows = False, 0.0, 0
        for k in range(CONTACTS):
            j = neighbours[i, k]
            other = rows[j]
            dx, dy, both = xy[other, 0] - xy[me, 0], xy[other, 1] - xy[me, 1], radius[me] + radius[other]
            if j != i and dx * dx + dy * dy < NEAR * NEAR * both * both:
                if stances[j] & SETTLED and goal[other, 0] == x and goal[other, 1] == y:
                    beside, fellows = radius[other], fellows + 1
                if baulked and roles[j] != WALKING and dodges[i, k] == 1:
                    covered = (xy[other, 0] - x) ** 2 + (xy[other, 1] - y) ** 2 < both * both
                    joins |= covered and squared < (both + 2 * radius[me]) ** 2
                    joins |= thwarted[me] > CIRCLED and squared < (ENCLOSED * radius[me]) ** 2
                joins |= first and mode[other] == arrive and target[other, 0] == x and target[other, 1] == y
        if beside > 0:
            if not tallied:
                tallied = True
                goals = 0
                for j in range(len(rows)):
                    goals += stances[j] & SETTLED != 0
                owners = owners[: 2 * goals + 1]
                for slot in range(len(owners)):
                    owners[slot], areas[slot] = -1, 0.0
                for j in range(len(rows)):
                    if stances[j] & SETTLED:
                        row = rows[j]
                        slot = _slot(owners, goal, goal[row, 0], goal[row, 1])
                        owners[slot] = row
                        areas[slot] += radius[row] * radius[row]
            area = areas[_slot(owners, goal, x, y)]
            reach = math.sqrt(close * close + area / (PACKING - LOOSENESS * strain[me])) + radius[me]
            if not 0 <= stalled[me] <= STUCK:  # below 0 it has begun to squeeze past
                reach = max(CRAMPED * reach, close + 2.2 * (area / beside + radius[me]))
            elif stalled[me] > HELD_UP or (fellows >= AMID and strain[me] > BAULKED):
                reach = close + CRAMPED * (reach - close)
            joins |= squared <= reach * reach
        if joins:
            goal[me, 0], goal[me, 1], mode[me], status[me] = x, y, idle, arrived
