"""Bodies in contact push each other apart, 64 units at a time."""

import math

import numpy as np

from rabble.engine.kernels import kernel
from rabble.systems.steering.neighbours import Floats, Indices

CONTACTS = 6  # as many equal discs as fit round one
LANES = 64
X, Y, RADIUS = range(3)  # the fields of a disc
DISC_FIELDS = 4

FRICTION = 0.006  # a push under this part of its radius leaves a unit be, so that a crowd comes to rest
FIRMNESS = 1.3  # how many whole overlaps a unit may undo at once; from 2 up, a packed crowd shakes

# Offsets into one block of scratch. Within one array the compiler can see that they never overlap.
_X, _Y, _RADIUS, _ITS_X, _ITS_Y, _ITS_RADIUS, _SHARE = range(0, 7 * LANES, LANES)
_PUSH_X, _PUSH_Y, _SHARES, _FROM_X, _FROM_Y, _MOST = range(7 * LANES, 13 * LANES, LANES)
_BLOCK = 13 * LANES

ZERO, ONE, TINY = np.float32(0.0), np.float32(1.0), np.float32(1e-20)


@kernel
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
    s = np.empty(_BLOCK, np.float32)
    for start in range(0, len(movers), LANES):
        lanes = min(LANES, len(movers) - start)
        for a in range(lanes):
            i = movers[np.uint64(start + a)]
            s[_X + a], s[_Y + a] = discs[i, X], discs[i, Y]
            s[_RADIUS + a] = discs[i, RADIUS]
            s[_FROM_X + a], s[_FROM_Y + a], s[_MOST + a] = x[i], y[i], limits[i] * np.float32(dt)
            s[_PUSH_X + a] = s[_PUSH_Y + a] = s[_SHARES + a] = ZERO

        for k in range(CONTACTS):
            for a in range(lanes):
                i = movers[np.uint64(start + a)]
                j = neighbours[i, k]
                s[_ITS_X + a], s[_ITS_Y + a] = discs[j, X], discs[j, Y]
                s[_ITS_RADIUS + a], s[_SHARE + a] = discs[j, RADIUS], pushes[i, k]
            for a in range(lanes):
                dx, dy = s[_X + a] - s[_ITS_X + a], s[_Y + a] - s[_ITS_Y + a]
                distance = np.float32(math.sqrt(dx * dx + dy * dy))
                depth = s[_RADIUS + a] + s[_ITS_RADIUS + a] - distance
                share = s[_SHARE + a] if (depth > ZERO) & (distance > ZERO) else ZERO
                push = share * depth / max(distance, TINY)
                s[_PUSH_X + a] += dx * push
                s[_PUSH_Y + a] += dy * push
                s[_SHARES + a] += share

        for a in range(lanes):
            scale = ONE / max(s[_SHARES + a] * np.float32(1 / FIRMNESS), ONE)
            push_x, push_y = s[_PUSH_X + a] * scale, s[_PUSH_Y + a] * scale
            least = np.float32(FRICTION) * s[_RADIUS + a]
            moves = np.float32(push_x * push_x + push_y * push_y > least * least)
            dx, dy = s[_X + a] - s[_FROM_X + a] + moves * push_x, s[_Y + a] - s[_FROM_Y + a] + moves * push_y
            scale = min(s[_MOST + a] / max(np.float32(math.sqrt(dx * dx + dy * dy)), TINY), ONE)
            s[_X + a], s[_Y + a] = s[_FROM_X + a] + dx * scale, s[_FROM_Y + a] + dy * scale
        for a in range(lanes):
            i = movers[np.uint64(start + a)]
            parted[i, X], parted[i, Y] = s[_X + a], s[_Y + a]
