"""Bodies in contact push each other apart, 64 units at a time."""

import math

import numpy as np

from rabble.engine.kernels import lean_kernel
from rabble.systems.lanes import on_stack, to_lanes
from rabble.systems.sharing import shared_range
from rabble.systems.steering.neighbours import Floats, Indices

CONTACTS = 6  # as many equal discs as fit round one
LANES = 64
X, Y, RADIUS = range(3)  # the fields of a disc
DISC_FIELDS = 4

FRICTION = 0.006  # a push under this part of its radius leaves a unit be, so that a crowd comes to rest
FIRMNESS = 1.3  # how many whole overlaps a unit may undo at once; from 2 up, a packed crowd shakes

# Offsets into one block of scratch. Within one array the compiler can see that they never overlap.
_X, _Y, _RADIUS, _, _ITS_X, _ITS_Y, _ITS_RADIUS, _ = range(0, 8 * LANES, LANES)
_PUSH_X, _PUSH_Y, _SHARES, _FROM_X, _FROM_Y, _MOST, _SHARE = range(8 * LANES, 15 * LANES, LANES)
_BLOCK, _PICKS = _SHARE + CONTACTS * LANES, (1 + CONTACTS) * LANES

ZERO, ONE, TINY = np.float32(0.0), np.float32(1.0), np.float32(1e-20)


@lean_kernel
def separate(
    discs: Floats,
    movers: Indices,
    neighbours: Indices,
    pushes: Floats,
    x: Floats,
    y: Floats,
    limits: Floats,
    dt: float,
    parted: Floats,
) -> None:
    """Write to `parted` where each of `movers` is pushed, within a tick's travel of (x, y)."""
    s = on_stack(_BLOCK, np.float32)
    picks = on_stack(_PICKS, np.uint32)  # the units, then the nearest neighbour of each, and so on
    for start in shared_range(len(movers), LANES, 4 * LANES):
        for a in range(LANES):
            picks[a] = i = movers[np.uint64(min(start + a, len(movers) - 1))]  # the last fills spare lanes
            s[_FROM_X + a], s[_FROM_Y + a], s[_MOST + a] = x[i], y[i], limits[i] * np.float32(dt)
        for a in range(LANES):
            s[_PUSH_X + a] = s[_PUSH_Y + a] = s[_SHARES + a] = ZERO
        to_lanes(discs, X, picks, 0, s, _X)
        for k in range(0, CONTACTS - 3, 2):
            to_lanes(neighbours, k, picks, 0, picks, (1 + k) * LANES)
            to_lanes(pushes, k, picks, 0, s, _SHARE + k * LANES)

        for k in range(CONTACTS):
            to_lanes(discs, X, picks, (1 + k) * LANES, s, _ITS_X)
            for a in range(LANES):
                dx, dy = s[_X + a] - s[_ITS_X + a], s[_Y + a] - s[_ITS_Y + a]
                distance = np.float32(math.sqrt(dx * dx + dy * dy))
                depth = s[_RADIUS + a] + s[_ITS_RADIUS + a] - distance
                share = s[_SHARE + k * LANES + a] * np.float32((depth > ZERO) & (distance > ZERO))
                push = share * depth / max(distance, TINY)
                s[_PUSH_X + a] += dx * push
                s[_PUSH_Y + a] += dy * push
                s[_SHARES + a] += share

        for a in range(LANES):
            scale = ONE / max(s[_SHARES + a] * np.float32(1 / FIRMNESS), ONE)
            push_x, push_y = s[_PUSH_X + a] * scale, s[_PUSH_Y + a] * scale
            least = np.float32(FRICTION) * s[_RADIUS + a]
            moves = np.float32(push_x * push_x + push_y * push_y > least * least)
            dx, dy = s[_X + a] - s[_FROM_X + a] + moves * push_x, s[_Y + a] - s[_FROM_Y + a] + moves * push_y
            scale = min(s[_MOST + a] / max(np.float32(math.sqrt(dx * dx + dy * dy)), TINY), ONE)
            s[_X + a], s[_Y + a] = s[_FROM_X + a] + dx * scale, s[_FROM_Y + a] + dy * scale
        for a in range(LANES):
            parted[picks[a], X], parted[picks[a], Y] = s[_X + a], s[_Y + a]
