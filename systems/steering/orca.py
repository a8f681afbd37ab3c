"""Optimal reciprocal collision avoidance (van den Berg, Guy, Lin and Manocha), 64 units at a time.

Each neighbour rules out a half-plane of velocities, and a unit takes the allowed velocity nearest
its wish. All loops over lanes are free of branches, so a crush costs no more than a stroll.
"""

import math

import numpy as np

from rabble.engine.kernels import kernel
from rabble.systems.steering.neighbours import Floats, Indices

# As in neighbours.py. A kernel's disk cache would miss an edit to a constant imported from there.
NEIGHBOURS = 10
LANES = 64

# The fields of a body: what others see of a unit. HASTE is the least inverse time horizon to use for it.
X, Y, VX, VY, RADIUS, HASTE = range(6)
BODY_FIELDS = 8

# Offsets into one block of scratch. Within one array the compiler can see that they never overlap.
_X, _Y, _VX, _VY, _RADIUS, _HASTE, _WISH_X, _WISH_Y, _LIMIT = range(0, 9 * LANES, LANES)
_BEST_X, _BEST_Y, _LOW, _HIGH, _NX, _NY, _OFFSET = range(9 * LANES, 16 * LANES, LANES)
_ITS_X, _ITS_Y, _ITS_VX, _ITS_VY, _ITS_RADIUS, _ITS_SHARE, _ITS_HASTE = range(16 * LANES, 23 * LANES, LANES)
_BLOCK = 23 * LANES

ZERO, ONE, TINY = np.float32(0.0), np.float32(1.0), np.float32(1e-12)
PARALLEL, FAR = np.float32(1e-5), np.float32(1e18)


@kernel
def avoid(
    bodies: Floats,
    movers: Indices,
    neighbours: Indices,
    dodges: Floats,
    wishes: Floats,
    limits: Floats,
    dt: float,
    velocities: Floats,
) -> None:
    """Write the velocity of each of `movers`, which takes its share in `dodges` of avoiding each neighbour.

    Neighbours are taken nearest first, and one that can't be satisfied along with those
    before it is passed over.
    """
    s = np.zeros(_BLOCK, np.float32)
    planes = np.empty(3 * NEIGHBOURS * LANES, np.float32)  # allowed: normal . velocity >= offset
    per_tick = np.float32(1.0 / dt)
    for start in range(0, len(movers), LANES):
        lanes = min(LANES, len(movers) - start)
        for a in range(lanes):
            i = movers[np.uint64(start + a)]
            s[_X + a], s[_Y + a] = bodies[i, X], bodies[i, Y]
            s[_VX + a], s[_VY + a] = bodies[i, VX], bodies[i, VY]
            s[_RADIUS + a], s[_HASTE + a] = bodies[i, RADIUS], bodies[i, HASTE]
            wish_x, wish_y, limit = wishes[i, 0], wishes[i, 1], limits[i]
            s[_WISH_X + a], s[_WISH_Y + a], s[_LIMIT + a] = wish_x, wish_y, limit
            squared = wish_x * wish_x + wish_y * wish_y
            scale = ONE
            if squared > np.float32(1.00001) * limit * limit:
                scale = limit / np.float32(math.sqrt(squared))
            s[_BEST_X + a], s[_BEST_Y + a] = wish_x * scale, wish_y * scale

        for k in range(NEIGHBOURS):
            for a in range(lanes):
                i = movers[np.uint64(start + a)]
                j = neighbours[i, k]
                s[_ITS_X + a], s[_ITS_Y + a] = bodies[j, X], bodies[j, Y]
                s[_ITS_VX + a], s[_ITS_VY + a] = bodies[j, VX], bodies[j, VY]
                s[_ITS_RADIUS + a], s[_ITS_SHARE + a] = bodies[j, RADIUS], dodges[i, k]
                s[_ITS_HASTE + a] = bodies[j, HASTE]

            # The half-plane, and the stretch of its edge that lies within the speed limit.
            for a in range(LANES):
                px, py = s[_ITS_X + a] - s[_X + a], s[_ITS_Y + a] - s[_Y + a]
                vx, vy = s[_VX + a] - s[_ITS_VX + a], s[_VY + a] - s[_ITS_VY + a]
                both = s[_RADIUS + a] + s[_ITS_RADIUS + a]
                squared = px * px + py * py
                touching = squared <= both * both
                haste = max(s[_HASTE + a], s[_ITS_HASTE + a])
                haste = per_tick if touching else haste
                wx, wy = vx - haste * px, vy - haste * py
                w_squared, ahead = wx * wx + wy * wy, wx * px + wy * py
                on_cap = touching | ((ahead < ZERO) & (ahead * ahead > both * both * w_squared))
                root = np.float32(math.sqrt(w_squared if on_cap else squared - both * both))
                leg = root if px * wy - py * wx > ZERO else -root
                scale = ONE / max(root if on_cap else squared, TINY)
                nx = (wx if on_cap else -px * both - py * leg) * scale
                ny = (wy if on_cap else px * leg - py * both) * scale
                change = both * haste - root if on_cap else -(vx * nx + vy * ny)
                offset = s[_VX + a] * nx + s[_VY + a] * ny + s[_ITS_SHARE + a] * change
                heeded = (squared > ZERO) & (s[_ITS_SHARE + a] > ZERO)  # padding is the unit itself
                offset = offset if heeded else -FAR
                room = s[_LIMIT + a] * s[_LIMIT + a] - offset * offset
                half = np.float32(math.sqrt(abs(room)))
                half = half if room >= ZERO else -ONE
                s[_NX + a], s[_NY + a], s[_OFFSET + a] = nx, ny, offset
                s[_LOW + a], s[_HIGH + a] = -half, half

            # Earlier half-planes cut that stretch shorter.
            for earlier in range(k):
                at = 3 * LANES * earlier
                for a in range(LANES):
                    mx, my = planes[at + a], planes[at + LANES + a]
                    nx, ny = s[_NX + a], s[_NY + a]
                    slope = my * nx - mx * ny
                    slope = slope if abs(slope) > PARALLEL else PARALLEL
                    cut = (planes[at + 2 * LANES + a] - s[_OFFSET + a] * (mx * nx + my * ny)) / slope
                    side = math.copysign(FAR, slope)
                    # Adding zero keeps these from becoming masked stores, which are slow on AMD.
                    s[_LOW + a] = max(s[_LOW + a], min(cut, side)) + ZERO
                    s[_HIGH + a] = min(s[_HIGH + a], max(cut, side)) + ZERO

            at = 3 * LANES * k
            for a in range(LANES):
                nx, ny, offset = s[_NX + a], s[_NY + a], s[_OFFSET + a]
                low, high = s[_LOW + a], s[_HIGH + a]
                best_x, best_y = s[_BEST_X + a], s[_BEST_Y + a]
                broken = best_x * nx + best_y * ny < offset
                along = min(max(s[_WISH_Y + a] * nx - s[_WISH_X + a] * ny, low), high)
                move = np.float32(broken & (low <= high))
                s[_BEST_X + a] = move * (offset * nx - along * ny) + (ONE - move) * best_x
                s[_BEST_Y + a] = move * (offset * ny + along * nx) + (ONE - move) * best_y
                s[_OFFSET + a] = offset - FAR * np.float32(broken & (low > high))
            for a in range(3 * LANES):
                planes[at + a] = s[_NX + a]

        for a in range(lanes):
            i = movers[np.uint64(start + a)]
            velocities[i, 0], velocities[i, 1] = s[_BEST_X + a], s[_BEST_Y + a]
