"""Optimal reciprocal collision avoidance (van den Berg, Guy, Lin and Manocha), 64 units at a time.

Each neighbour rules out a half-plane of velocities, and a unit takes the allowed velocity nearest
its wish. All loops over lanes are free of branches, so a crush costs no more than a stroll.
"""

import math

import numpy as np

from rabble.engine.kernels import lean_kernel
from rabble.systems.lanes import on_stack, to_lanes
from rabble.systems.sharing import shared_range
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
_ITS_X, _ITS_Y, _ITS_VX, _ITS_VY, _ITS_RADIUS, _ITS_HASTE = range(16 * LANES, 22 * LANES, LANES)
_SHARES = 24 * LANES
_BLOCK, _PLANES, _PICKS = _SHARES + NEIGHBOURS * LANES, 3 * NEIGHBOURS * LANES, (1 + NEIGHBOURS) * LANES

ZERO, ONE, TINY = np.float32(0.0), np.float32(1.0), np.float32(1e-12)
PARALLEL, FAR = np.float32(1e-5), np.float32(1e18)


@lean_kernel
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
    s = on_stack(_BLOCK, np.float32)
    planes = on_stack(_PLANES, np.float32)  # allowed: normal . velocity >= offset
    picks = on_stack(_PICKS, np.uint32)  # the units, then the nearest neighbour of each, and so on
    per_tick = np.float32(1.0 / dt)
    for start in shared_range(len(movers), LANES, 2 * LANES):
        for a in range(LANES):
            picks[a] = movers[np.uint64(min(start + a, len(movers) - 1))]  # the last fills spare lanes
        for field in range(0, BODY_FIELDS, 4):
            to_lanes(bodies, field, picks, 0, s, _X + field * LANES)
        for field in range(0, NEIGHBOURS, 4):
            k = min(field, NEIGHBOURS - 4)
            to_lanes(neighbours, k, picks, 0, picks, (1 + k) * LANES)
            to_lanes(dodges, k, picks, 0, s, _SHARES + k * LANES)
        for a in range(LANES):
            i = picks[a]
            s[_WISH_X + a], s[_WISH_Y + a], s[_LIMIT + a] = wishes[i, 0], wishes[i, 1], limits[i]
        for a in range(LANES):
            wish_x, wish_y, limit = s[_WISH_X + a], s[_WISH_Y + a], s[_LIMIT + a]
            squared = wish_x * wish_x + wish_y * wish_y
            scale = limit / np.float32(math.sqrt(squared))
            scale = scale if squared > np.float32(1.00001) * limit * limit else ONE
            s[_BEST_X + a], s[_BEST_Y + a] = wish_x * scale, wish_y * scale

        for k in range(NEIGHBOURS):
            for field in range(0, BODY_FIELDS, 4):
                to_lanes(bodies, field, picks, (1 + k) * LANES, s, _ITS_X + field * LANES)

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
                share = s[_SHARES + k * LANES + a]
                offset = s[_VX + a] * nx + s[_VY + a] * ny + share * change
                heeded = (squared > ZERO) & (share > ZERO)  # padding is the unit itself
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

        for a in range(LANES):
            velocities[picks[a], 0], velocities[picks[a], 1] = s[_BEST_X + a], s[_BEST_Y + a]
