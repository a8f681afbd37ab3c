"""The two ends of a tick: from columns to wishes, and from final places back to columns.

Columns are indexed by row. Everything else is in strip order, and `rows` leads from one to the other.
"""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.steering.neighbours import Floats, Indices

Codes = NDArray[np.int32]
Doubles = NDArray[np.float64]
Roles = NDArray[np.uint8]

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
X, Y, VX, VY, RADIUS, HASTE = range(6)
IDLING, WALKING, FIXED = range(3)
NEIGHBOURS = 10
FAR = 1e6

BRAKING = 4.0  # top speeds a second
HORIZON = 2.0  # seconds of look-ahead in the open
RANGE = 8.0  # how far a walker looks, in radii
CROWDED_HASTE = 6.0  # added to 1 / HORIZON at full strain: in a crush, looking far ahead only stalls
WALKER_SIZE = 0.93  # the part of a radius that avoidance respects; contacts see to the rest
FIXED_HASTE = 2.0  # those who hold are approached closely, as to fight beside them
STRAIN_TIME = 0.4  # seconds over which a lack of progress is averaged
CRAWL = 0.01  # a wish under this part of top speed, both squared, is too slight to be thwarted
CREEP = 0.1  # the part of its wish that a unit must make good, or it is getting nowhere
HELD_UP, SPOT, LINGERING = (
    0.5,
    3.0,
    20.0,
)  # so is one over this strain, within these radii, after these seconds
LONGEST_STALL, MOST_THWARTED = 10.0, 100.0  # seconds
POISE = 0.25  # seconds over which a unit among others makes a slight turn
PURPOSEFUL = 0.2  # the part of top speed, made good toward the wish, below which a unit does not turn


@inlined
def _heading(x: float, y: float) -> float:
    """atan2 to within 1e-5, at a fraction of its cost (Abramowitz and Stegun, 4.4.47)."""
    ratio = min(abs(x), abs(y)) / max(abs(x), abs(y))
    s = ratio * ratio
    angle = ratio * (0.9998660 + s * (-0.3302995 + s * (0.1801410 + s * (-0.0851330 + s * 0.0208351))))
    angle = 0.5 * math.pi - angle if abs(y) > abs(x) else angle
    return math.copysign(math.pi - angle if x < 0 else angle, y)


@lean_kernel
def measure(
    rows: Indices, xy: Floats, velocity: Floats, target: Floats, radius: Floats, max_speed: Floats
) -> tuple[float, float]:
    """The mean radius and the largest. The mean is NaN if any of these columns holds NaN or infinity."""
    total = largest = 0.0
    for i in range(len(rows)):
        row = rows[i]
        probe = xy[row, 0] + xy[row, 1] + velocity[row, 0] + velocity[row, 1]
        probe += target[row, 0] + target[row, 1] + max_speed[row]
        total += radius[row] + (probe - probe)
        largest = max(largest, radius[row])
    return total / len(rows), largest


@lean_kernel
def slow_down(rows: Indices, xy: Floats, costs: Doubles, speeds: Floats) -> None:
    """Divide speeds by the cost of the ground, as `make_wishes` does where one grid serves all."""
    for i in range(len(rows)):
        row = rows[i]
        x, y = xy[row, 0], xy[row, 1]
        if 0 <= x < costs.shape[1] and 0 <= y < costs.shape[0]:
            speeds[row] = speeds[row] / max(costs[np.uint32(y), np.uint32(x)], 1.0)


@lean_kernel
def make_wishes(
    rows: Indices,
    xy: Floats,
    velocity: Floats,
    target: Floats,
    radius: Floats,
    max_speed: Floats,
    pace: Floats,
    strain: Floats,
    outlook: Floats,
    mode: Codes,
    codes: tuple[int, int, int],
    costs: Doubles,
    common_radius: float,
    dt: float,
    numbers: Floats,
    roles: Roles,
    bodies: Floats,
    wishes: Floats,
    walkers: Indices,
) -> int:
    """Gather each unit's body, role and wished-for velocity. Returns the number of `walkers`.

    The rows of `numbers` are x, y, radius, top speed here, search range and strain.
    """
    idle, arrive, hold = codes
    walking = 0
    for i in range(len(rows)):
        row = rows[i]
        x, y, r, limit = xy[row, 0], xy[row, 1], radius[row], max_speed[row]
        if 0 <= x < costs.shape[1] and 0 <= y < costs.shape[0]:
            limit = np.float32(limit / max(costs[np.uint32(y), np.uint32(x)], 1.0))
        vx, vy = velocity[row, 0], velocity[row, 1]
        wish_x = wish_y = 0.0
        reach = 1.1 * (r + common_radius) + 2.0 * limit * dt
        if mode[row] == hold or limit == 0:
            role, size, haste, reach = FIXED, 1.0, FIXED_HASTE, 0.0
            vx = vy = limit = np.float32(0.0)
        elif mode[row] == idle:
            role, size, haste = IDLING, 1.0, FIXED_HASTE
        else:
            role, size, haste = WALKING, WALKER_SIZE, 1.0 / HORIZON + CROWDED_HASTE * strain[row]
            dx, dy = float(target[row, 0]) - x, float(target[row, 1]) - y
            distance = math.sqrt(dx * dx + dy * dy)
            speed = min(limit * (pace[row] if 0 <= pace[row] < 1 else np.float32(1.0)), distance * (1.0 / dt))
            if mode[row] == arrive and 2.0 * BRAKING * distance < limit:
                speed = min(speed, math.sqrt(2.0 * BRAKING * limit * distance))
            scale = speed / max(distance, 1e-30)
            wish_x, wish_y = dx * scale, dy * scale
            reach = max(min(RANGE * r, outlook[row]), reach)
        walkers[np.uint64(walking)] = i
        walking += role == WALKING
        numbers[0, i], numbers[1, i], numbers[2, i] = x, y, r
        numbers[3, i], numbers[4, i], numbers[5, i], roles[i] = limit, reach, strain[row], role
        bodies[i, X], bodies[i, Y], bodies[i, VX], bodies[i, VY] = x, y, vx, vy
        bodies[i, RADIUS], bodies[i, HASTE] = size * r, min(haste, 1.0 / dt)
        wishes[i, 0], wishes[i, 1] = wish_x, wish_y
    return walking


@lean_kernel
def store_motion(
    rows: Indices,
    roles: Roles,
    neighbours: Indices,
    radii: Floats,
    limits: Floats,
    ranges: Floats,
    wishes: Floats,
    ends: Floats,
    dt: float,
    xy: Floats,
    velocity: Floats,
    angle: Floats,
    turn_rate: Floats,
    strain: Floats,
    outlook: Floats,
    swerve: Floats,
    stalled: Floats,
    thwarted: Floats,
    spot: Floats,
    lingered: Floats,
) -> None:
    """Move the units to `ends`, and record their velocity, facing and what the next tick needs."""
    per_tick, blend = np.float32(1.0 / dt), min(dt / STRAIN_TIME, 1.0)
    edge = np.float32(FAR)
    for i in range(len(rows)):
        row = rows[i]
        x, y = min(max(ends[i, X], -edge), edge), min(max(ends[i, Y], -edge), edge)
        vx, vy = (x - xy[row, 0]) * per_tick, (y - xy[row, 1]) * per_tick
        xy[row, 0], xy[row, 1] = x, y
        squared = vx * vx + vy * vy
        if squared > np.float32(1.001) * limits[i] * limits[i]:  # a wall's push is not its own motion
            scale = limits[i] / np.float32(math.sqrt(squared))
            vx, vy = vx * scale, vy * scale
        velocity[row, 0], velocity[row, 1] = vx, vy
        if roles[i] != WALKING:
            strain[row] = swerve[row] = stalled[row] = thwarted[row] = lingered[row] = 0.0
            outlook[row] = edge
            continue
        # Next tick it need look little farther than its last neighbour is now.
        last = neighbours[i, NEIGHBOURS - 1]
        dx, dy = ends[last, X] - x, ends[last, Y] - y
        farthest = np.float32(math.sqrt(dx * dx + dy * dy))
        outlook[row] = min(np.float32(1.05) * (ranges[i] * np.float32(1.2) if last == i else farthest), edge)

        wish_x, wish_y, top = wishes[i, 0], wishes[i, 1], limits[i] * limits[i]
        wished, made = wish_x * wish_x + wish_y * wish_y, vx * wish_x + vy * wish_y
        # Lost ground counts too, or being jostled to and fro would pass for progress.
        lag = min(max(1.0 - made / wished, 0.0), 2.0) if wished > np.float32(CRAWL) * top else 0.0
        felt = min(strain[row] + blend * (lag - strain[row]), 1.0)
        strain[row] = felt if felt > 1e-4 else 0.0
        progress = max(made / wished, -1.0) if wished > np.float32(CRAWL) * top else 1.0
        wasted = dt * (1.0 - progress * (1 / CREEP))
        if felt <= HELD_UP:
            lingered[row] = 0.0
        else:
            dx, dy = x - spot[row, 0], y - spot[row, 1]
            if lingered[row] == 0 or dx * dx + dy * dy > SPOT * SPOT * radii[i] * radii[i]:
                spot[row, 0], spot[row, 1], lingered[row] = x, y, 0.0
            lingered[row] = min(lingered[row] + dt, MOST_THWARTED)
            if lingered[row] > LINGERING:
                wasted = dt
                if lingered[row] <= LINGERING + dt:  # it has been trying the side where a wall is
                    swerve[row] = -swerve[row]
        thwarted[row] = min(max(thwarted[row] + wasted, 0.0), MOST_THWARTED)
        if stalled[row] < 0:  # it is squeezing past, and will soon try again if that does not free it
            stalled[row] = stalled[row] + dt if stalled[row] < -dt else 0.6 * LONGEST_STALL
        else:
            stalled[row] = min(max(stalled[row] + wasted, 0.0), LONGEST_STALL)
        if made > PURPOSEFUL * top:
            # The more it is jostled, the more it faces where it wants to go, and not where it is pushed.
            lean = 3.0 * felt
            turn = _heading(vx + lean * wish_x, vy + lean * wish_y) - angle[row]
            turn -= math.tau * np.rint(turn * (1.0 / math.tau))
            if neighbours[i, 0] != i:  # dodging wavers from tick to tick, and its facing need not
                turn *= min(dt * (1 / POISE) + turn * turn, 1.0)
            most = turn_rate[row] * dt
            facing = angle[row] + min(max(turn, -most), most)
            angle[row] = facing - math.tau * np.rint(facing * (1.0 / math.tau))
