"""The two ends of a tick: from columns to wishes, and from final places back to columns.

Columns are indexed by row. Everything else is in strip order, and `rows` leads from one to the other.
"""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, kernel
from rabble.systems.steering.neighbours import Floats, Indices

Codes = NDArray[np.int32]
Doubles = NDArray[np.float64]
Roles = NDArray[np.uint8]

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
X, Y, VX, VY, RADIUS, SHARE, HASTE = range(7)
RESTING, YIELDING, WALKING, FIXED = range(4)

BRAKING = 4.0  # top speeds a second
HORIZON = 1.5  # seconds of look-ahead in the open
CROWDED_HASTE = 4.0  # added to 1 / HORIZON at full strain: in a crush, looking far ahead only stalls
WALKER_SIZE = 0.96  # the part of a radius that avoidance respects; contacts see to the rest
IDLER_SIZE = 0.75  # walkers lean on idle units, which is what makes those give way
IDLER_HASTE = 10.0
STRAIN_TIME = 0.4  # seconds over which a lack of progress is averaged
PURPOSEFUL = 0.2  # the part of top speed, made good toward the wish, below which a unit does not turn


@inlined
def _rest_mark(x: float, y: float, radius: float, mode: int) -> float:
    """A number that changes when a unit is moved, resized, or stops holding."""
    return float(x) + 1021.7 * float(y) + 65537.3 * float(radius) + 0.37 * mode + 0.11


@inlined
def _heading(x: float, y: float) -> float:
    """atan2 to within 1e-5, at a fraction of its cost (Abramowitz and Stegun, 4.4.47)."""
    ratio = min(abs(x), abs(y)) / max(abs(x), abs(y))
    s = ratio * ratio
    angle = ratio * (0.9998660 + s * (-0.3302995 + s * (0.1801410 + s * (-0.0851330 + s * 0.0208351))))
    angle = 0.5 * math.pi - angle if abs(y) > abs(x) else angle
    return math.copysign(math.pi - angle if x < 0 else angle, y)


@kernel
def make_wishes(
    rows: Indices,
    xy: Floats,
    velocity: Floats,
    target: Floats,
    radius: Floats,
    max_speed: Floats,
    strain: Floats,
    rest_mark: Doubles,
    mode: Codes,
    codes: tuple[int, int, int],
    costs: Doubles,
    dt: float,
    x: Floats,
    y: Floats,
    radii: Floats,
    limits: Floats,
    ranges: Floats,
    roles: Roles,
    bodies: Floats,
    wishes: Floats,
    walkers: Indices,
) -> int:
    """Gather each unit's body, role and wished-for velocity. Returns the number of `walkers`."""
    idle, arrive, hold = codes
    walking = 0
    for i in range(len(rows)):
        row = rows[i]
        here_x, here_y, r, limit = xy[row, 0], xy[row, 1], radius[row], max_speed[row]
        if 0 <= here_x < costs.shape[1] and 0 <= here_y < costs.shape[0]:
            limit = np.float32(limit / max(costs[np.uint64(here_y), np.uint64(here_x)], 1.0))
        vx, vy = velocity[row, 0], velocity[row, 1]
        wish_x = wish_y = 0.0
        size, share, haste = 1.0, 1.0, 0.0
        if mode[row] == hold or mode[row] == idle or limit == 0:
            role = YIELDING if mode[row] == idle and limit > 0 else FIXED
            disturbed = rest_mark[row] != _rest_mark(here_x, here_y, r, role)
            reach = 3.0 * r if disturbed else 0.0
            if role == FIXED:
                vx = vy = limit = np.float32(0.0)
                haste = 2.0
            else:
                role = YIELDING if disturbed else RESTING
                size, haste = IDLER_SIZE, IDLER_HASTE
        else:
            role = WALKING
            walkers[walking] = i
            walking += 1
            dx, dy = float(target[row, 0]) - here_x, float(target[row, 1]) - here_y
            distance = math.sqrt(dx * dx + dy * dy)
            speed = min(limit, distance * (1.0 / dt))
            if mode[row] == arrive and 2.0 * BRAKING * distance < limit:
                speed = min(speed, math.sqrt(2.0 * BRAKING * limit * distance))
            scale = speed / max(distance, 1e-30)
            wish_x, wish_y = dx * scale, dy * scale
            # Who is held up has close neighbours, and need not look far for them.
            reach = min(max(2.0 * r + limit * (1.0 - strain[row]), 3.5 * r), 7.0 * r)
            size, share, haste = WALKER_SIZE, 0.5, 1.0 / HORIZON + CROWDED_HASTE * strain[row]
        x[i], y[i], radii[i], limits[i], ranges[i], roles[i] = here_x, here_y, r, limit, reach, role
        bodies[i, X], bodies[i, Y], bodies[i, VX], bodies[i, VY] = here_x, here_y, vx, vy
        bodies[i, RADIUS], bodies[i, SHARE], bodies[i, HASTE] = size * r, share, min(haste, 1.0 / dt)
        wishes[i, 0], wishes[i, 1] = wish_x, wish_y
    return walking


@kernel
def store_motion(
    rows: Indices,
    roles: Roles,
    limits: Floats,
    wishes: Floats,
    ends: Floats,
    dt: float,
    xy: Floats,
    velocity: Floats,
    angle: Floats,
    turn_rate: Floats,
    radius: Floats,
    strain: Floats,
    rest_mark: Doubles,
) -> None:
    """Move the units to `ends`, and record their velocity, facing, strain and rest."""
    per_tick, blend = np.float32(1.0 / dt), min(dt / STRAIN_TIME, 1.0)
    for i in range(len(rows)):
        row = rows[i]
        vx, vy = (ends[i, 0] - xy[row, 0]) * per_tick, (ends[i, 1] - xy[row, 1]) * per_tick
        xy[row, 0], xy[row, 1] = ends[i, 0], ends[i, 1]
        moved, squared = vx != 0 or vy != 0, vx * vx + vy * vy
        if squared > np.float32(1.001) * limits[i] * limits[i]:  # a wall's push is not its own motion
            scale = limits[i] / np.float32(math.sqrt(squared))
            vx, vy = vx * scale, vy * scale
        velocity[row, 0], velocity[row, 1] = vx, vy
        if roles[i] != WALKING:
            role = FIXED if roles[i] == FIXED else YIELDING
            rest_mark[row] = 0.0 if moved else _rest_mark(xy[row, 0], xy[row, 1], radius[row], role)
            strain[row] = 0.0
            continue
        rest_mark[row] = 0.0
        wish_x, wish_y = wishes[i, 0], wishes[i, 1]
        wished, made = wish_x * wish_x + wish_y * wish_y, vx * wish_x + vy * wish_y
        lag = min(max(1.0 - made / wished, 0.0), 1.0) if wished > 0 else 0.0
        felt = strain[row] + blend * (lag - strain[row])
        strain[row] = felt if felt > 1e-4 else 0.0
        if made > PURPOSEFUL * limits[i] * limits[i]:
            # The more it is jostled, the more it faces where it wants to go, and not where it is pushed.
            lean = 3.0 * felt
            turn = _heading(vx + lean * wish_x, vy + lean * wish_y) - angle[row]
            turn -= math.tau * np.rint(turn * (1.0 / math.tau))
            most = turn_rate[row] * dt
            facing = angle[row] + min(max(turn, -most), most)
            angle[row] = facing - math.tau * np.rint(facing * (1.0 / math.tau))
