"""The end of a tick: from final places back to columns.

Columns are indexed by row. Everything else is in strip order, and `rows` leads from one to the other.
"""

import math

import numpy as np

from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.sharing import shared_range
from rabble.systems.steering.neighbours import Floats, Indices
from rabble.systems.steering.wishes import Roles

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
X, Y = range(2)
IDLING, WALKING, FIXED = range(3)
NEIGHBOURS = 10
FAR = 1e6

STRAIN_TIME = 0.4  # seconds over which a lack of progress is averaged
CRAWL = 0.01  # a wish under this part of top speed, both squared, is too slight to be thwarted
CREEP = 0.1  # the part of its wish that a unit must make good, or it is getting nowhere
# So is one over this strain, within these radii, after these seconds.
HELD_UP, SPOT, LINGERING = 0.5, 3.0, 20.0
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
def store_motion(
    awake: Indices,
    rows: Indices,
    spans: Roles,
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
    for at in shared_range(len(awake), 1, 256):
        i = awake[at]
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
        seconds = dt * spans[row]
        wasted = seconds * (1.0 - progress * (1 / CREEP))
        if felt <= HELD_UP:
            lingered[row] = 0.0
        else:
            dx, dy = x - spot[row, 0], y - spot[row, 1]
            if lingered[row] == 0 or dx * dx + dy * dy > SPOT * SPOT * radii[i] * radii[i]:
                spot[row, 0], spot[row, 1], lingered[row] = x, y, 0.0
            lingered[row] = min(lingered[row] + seconds, MOST_THWARTED)
            if lingered[row] > LINGERING:
                wasted = seconds
                if lingered[row] <= LINGERING + seconds:  # it has been trying the side where a wall is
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
