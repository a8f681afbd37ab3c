"""In a large crowd, units that stand idle or wait in a queue doze: they are steered only now and then.

Whoever moves wakes those that it touches. Neighbours take their turn together, so that each of a pair
does its share of a push, and so that they can search for neighbours together.
"""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Agility, Position, Steering, SteerMode
from rabble.engine import World
from rabble.engine.kernels import lean_kernel
from rabble.systems.lanes import on_stack
from rabble.systems.sharing import shared_range
from rabble.systems.steering.neighbours import Floats, Indices
from rabble.systems.steering.scratch import Scratch
from rabble.systems.steering.wishes import ZERO, Bools, Codes, Roles

Ticks = NDArray[np.uint8]

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
IDLING, WALKING, FIXED = range(3)
NEIGHBOURS, CONTACTS = 10, 6
X, Y, RADIUS, JAM, ROOM = 0, 1, 2, 6, 15  # of a manner

CROWD = 1000  # a smaller one would save no time
TURN_TIME = 0.2  # seconds between the turns of a unit that dozes, and for which it must first have rested
STIR, STRIDE = 0.1, 0.6  # a walker is on the move from this part of its top speed, or these radii a second
CRUSHED = 0.92  # the part of their summed radii within which two units stay awake, to part when they can
PATCH = 4.0  # the height, in strips, of the ground whose units take their turn together

_PATCHES = 64  # a power of two, after which their order repeats
_IDLE, _HOLD = int(SteerMode.IDLE), int(SteerMode.HOLD)


def let_doze(world: World, rows: Indices, strip: float, room: Scratch) -> bool:
    """Set `room.spans`: how many ticks each unit is steered for now. Returns whether any may doze."""
    array, period = world._array, min(world.ticks(TURN_TIME), 255)
    if len(rows) < CROWD or period < 2:
        array(Steering.rested).fill(0)
        room.spans.fill(1)
        return False
    room.any_displaced[0] = False
    _take_turns(
        rows, array(Position.xy), array(Steering.mode), array(Steering.thwarted), world.present(Agility),
        array(Steering.rested), array(Steering.left_at), array(Steering.velocity), 1 / (PATCH * strip),
        world.tick % period, period, room.spans, room.any_displaced,
    )  # fmt: skip
    return True


@lean_kernel
def _take_turns(
    rows: Indices,
    xy: Floats,
    mode: Codes,
    thwarted: Floats,
    agile: Bools,
    rested: Ticks,
    left_at: Floats,
    velocity: Floats,
    per_patch: float,
    phase: int,
    period: int,
    spans: Ticks,
    any_displaced: Bools,
) -> None:
    """Only a unit that other code has placed or moved is left with a `rested` of 0."""
    turns = on_stack(_PATCHES, np.uint8)
    for patch in range(_PATCHES):
        turns[patch] = period * ((patch + phase) % period == 0)
    down, across = np.float32(per_patch), np.float32(per_patch / 4)
    for at in shared_range(len(rows), 1, 1024):
        row = rows[at]
        stayed = (xy[row, 0] == left_at[row, 0]) & (xy[row, 1] == left_at[row, 1])
        rest = rested[row] = min(rested[row] + 1, period) * stayed
        if not (stayed or any_displaced[0]):
            any_displaced[0] = True
        # One that has just been sent off has wasted no time yet. One just stopped must first forget its jam.
        content = ((mode[row] == _IDLE) | (mode[row] == _HOLD)) != (thwarted[row] > 0)
        dozes = (rest == period) & content & (not agile[row])
        patch = int(xy[row, 1] * down) + 2 * int(xy[row, 0] * across)
        span = spans[row] = 1 + dozes * (turns[patch & (_PATCHES - 1)] - 1)
        moves = np.float32(span > 0)
        velocity[row, 0], velocity[row, 1] = velocity[row, 0] * moves + ZERO, velocity[row, 1] * moves + ZERO


@lean_kernel
def wake_up(
    awake: Indices,
    rows: Indices,
    roles: Roles,
    neighbours: Indices,
    open_contacts: Roles,
    manners: Floats,
    limits: Floats,
    xy: Floats,
    velocity: Floats,
    rested: Ticks,
    left_at: Floats,
    woken: Bools,
) -> None:
    """End the rest of each unit that has moved or has more to do than wait, and of those that it touches."""
    for at in shared_range(len(awake), 1, 512):
        i = awake[at]
        row, walking = rows[i], roles[i] == WALKING
        left_at[row, 0], left_at[row, 1] = xy[row, 0], xy[row, 1]
        least = min(np.float32(STIR) * limits[i], np.float32(STRIDE) * manners[i, RADIUS])
        least *= np.float32(walking)
        moved = velocity[row, 0] * velocity[row, 0] + velocity[row, 1] * velocity[row, 1] > least * least
        jammed = walking & (manners[i, JAM] == 1)
        j = neighbours[i, 0]
        dx, dy = manners[j, X] - manners[i, X], manners[j, Y] - manners[i, Y]
        apart = np.float32(CRUSHED) * (manners[i, RADIUS] + manners[j, RADIUS])
        crushed = (dx * dx + dy * dy < apart * apart) & (j != i)
        stirs = (moved | crushed | (jammed & (open_contacts[i] != 0))) & (roles[i] != FIXED)
        if stirs | (walking & (not (jammed & (manners[i, ROOM] < limits[i])))):
            woken[i] = True
            # The idle must make way for it however slowly it comes, and before it touches them.
            for k in range(NEIGHBOURS):
                j = neighbours[i, k]
                if (stirs & (k < CONTACTS)) | (roles[j] == IDLING):
                    woken[j] = True
    for i in range(len(rows)):
        rested[rows[i]] *= not woken[i]
