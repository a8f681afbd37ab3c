"""What avoidance alone can't do: step round those who won't move, break jams, and undo overlaps."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, kernel
from rabble.systems.steering.motion import Roles
from rabble.systems.steering.neighbours import Floats, Indices

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
NEIGHBOURS = 10
VX, VY = 2, 3
RESTING, YIELDING, WALKING, FIXED = range(4)

NEAR = 1.1  # pairs within this many times their summed radii may touch by the end of the tick
SLACK = 0.98  # pairs are left alone down to this part of their summed radii...
RELIEF = 0.99  # ...and then parted to this, so that a packed crowd comes to a full stop
IDLE_GIVE = 6.0  # how much more easily an idle unit is pushed than a walking one
SIDESTEP = 3.0  # the tangent of the widest turn round a blocker
SHOVE_STRAIN = 0.75
SHOVE_TIME = 0.5  # seconds
SHOVE_ODDS = 4  # one jammed unit in this many shoves at a time
SHOVE_SPEED = 0.5
SHOVE_GIVE = 0.25
STEADYING = 0.1  # seconds over which a held-up unit's changes of velocity are smoothed


@inlined
def _scramble(a: int, b: int) -> int:
    """Sixteen well-mixed bits."""
    mixed = (a * 0x2545F491 + b * 0x61C88647) & 0xFFFFFFFF
    return ((mixed ^ mixed >> 15) * 0x2C1B3C6D) >> 16 & 0xFFFF


@kernel
def sidestep(
    walkers: Indices,
    rows: Indices,
    neighbours: Indices,
    roles: Roles,
    bodies: Floats,
    x: Floats,
    y: Floats,
    strain: Floats,
    wishes: Floats,
    detours: Floats,
) -> None:
    """Turn the wish of a unit held up by one that holds, or comes the other way. Others queue."""
    for w in range(len(walkers)):
        i = walkers[w]
        wish_x, wish_y, felt = wishes[i, 0], wishes[i, 1], strain[rows[i]]
        detours[i, 0], detours[i, 1] = wish_x, wish_y
        if felt < 0.02:
            continue
        wished = wish_x * wish_x + wish_y * wish_y
        for k in range(4):
            j = neighbours[i, k]
            dx, dy = x[j] - x[i], y[j] - y[i]
            ahead = dx * wish_x + dy * wish_y
            oncoming = wish_x * wishes[j, 0] + wish_y * wishes[j, 1] < np.float32(-0.5) * wished
            if (ahead > 0) & (oncoming | (roles[j] == FIXED)):
                # Keep to the side already taken, or else the nearer way round, or else the right.
                drift = wish_x * bodies[i, VY] - wish_y * bodies[i, VX]
                offset = wish_y * dx - wish_x * dy
                side = 1.0 if oncoming or 4.0 * drift / wished + offset / ahead > -0.05 else -1.0
                turn = side * SIDESTEP * felt
                scale = 1.0 / math.sqrt(1.0 + turn * turn)
                detours[i, 0] = (wish_x - turn * wish_y) * scale
                detours[i, 1] = (wish_y + turn * wish_x) * scale
                break


@kernel
def advance(
    rows: Indices,
    ids: NDArray[np.int64],
    neighbours: Indices,
    roles: Roles,
    bodies: Floats,
    x: Floats,
    y: Floats,
    radii: Floats,
    ranges: Floats,
    strain: Floats,
    wishes: Floats,
    velocities: Floats,
    tick: int,
    dt: float,
    ends: Floats,
    give: Floats,
    pairs: Indices,
) -> int:
    """Find where each unit would end the tick, and list the pairs that may touch. Returns their number."""
    count = 0
    shove_ticks = max(int(SHOVE_TIME / dt), 1)
    steadying = STEADYING / (STEADYING + dt)
    for i in range(len(rows)):
        vx = vy = 0.0
        ease = 0.0 if roles[i] == FIXED else IDLE_GIVE
        if roles[i] == WALKING:
            vx, vy, ease, felt = velocities[i, 0], velocities[i, 1], 1.0, strain[rows[i]]
            if felt > SHOVE_STRAIN:
                # Politeness locks an arch across a door. If all pushed, the crowd would be crushed.
                entity = ids[rows[i]]
                if _scramble(entity, int((tick + entity) / shove_ticks)) % SHOVE_ODDS == 0:
                    vx, vy, ease = SHOVE_SPEED * wishes[i, 0], SHOVE_SPEED * wishes[i, 1], SHOVE_GIVE
            keep = steadying * min(5.0 * felt, 1.0)
            vx, vy = vx + keep * (bodies[i, VX] - vx), vy + keep * (bodies[i, VY] - vy)
        ends[i, 0], ends[i, 1] = x[i] + vx * dt, y[i] + vy * dt
        give[i] = ease / (radii[i] * radii[i])
        if ranges[i] == 0:
            continue
        for k in range(NEIGHBOURS):
            j = neighbours[i, k]
            dx, dy, both = x[j] - x[i], y[j] - y[i], radii[i] + radii[j]
            squared = dx * dx + dy * dy
            near = squared < np.float32(NEAR * NEAR) * both * both
            # Each pair once, unless the other may not list this one: asleep, larger, or in a heap.
            mine = (j > i) | (ranges[j] == 0) | (radii[j] > radii[i]) | (squared * 2 < both * both)
            pairs[count, 0], pairs[count, 1] = i, j
            count += near & mine & (j != i)
    return count


@kernel
def separate(
    pairs: Indices, x: Floats, y: Floats, radii: Floats, give: Floats, limits: Floats, dt: float, ends: Floats
) -> None:
    """Push overlapping pairs apart, each unit by its share of their `give`, within its speed limit."""
    for _ in range(2):
        for p in range(len(pairs)):
            i, j = pairs[p, 0], pairs[p, 1]
            dx, dy, both = ends[j, 0] - ends[i, 0], ends[j, 1] - ends[i, 1], radii[i] + radii[j]
            squared, total = dx * dx + dy * dy, give[i] + give[j]
            if squared < np.float32(SLACK * SLACK) * both * both and total > 0:
                if squared < np.float32(1e-8) * both * both:
                    dx = np.float32(((_scramble(i, j) & 255) - 127.5) * 1e-5 * both)
                    dy = np.float32(((_scramble(i, j) >> 8) - 127.5) * 1e-5 * both)
                    squared = dx * dx + dy * dy
                distance = np.float32(math.sqrt(squared))
                push = (np.float32(RELIEF) * both - distance) / (distance * total)
                ends[i, 0] -= dx * push * give[i]
                ends[i, 1] -= dy * push * give[i]
                ends[j, 0] += dx * push * give[j]
                ends[j, 1] += dy * push * give[j]
    for i in range(len(x)):
        dx, dy, most = ends[i, 0] - x[i], ends[i, 1] - y[i], limits[i] * np.float32(dt)
        squared = dx * dx + dy * dy
        if squared > most * most:
            scale = most / np.float32(math.sqrt(squared))
            ends[i, 0], ends[i, 1] = x[i] + dx * scale, y[i] + dy * scale
