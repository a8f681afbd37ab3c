"""The start of a tick: from columns to each unit's body, manner and wish.

Columns are indexed by row. Everything else is in strip order, and `rows` leads from one to the other.
"""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import lean_kernel
from rabble.systems.lanes import from_lanes, on_stack
from rabble.systems.sharing import shared_range
from rabble.systems.steering.neighbours import Floats, Indices

Bools = NDArray[np.bool_]
Codes = NDArray[np.int32]
Doubles = NDArray[np.float64]
Roles = NDArray[np.uint8]

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
X, Y, VX, VY, RADIUS, HASTE = range(6)  # of a body
SIZE, PASSAGE = 2, 12  # of a manner
BODY_FIELDS, DISC_FIELDS, MANNER_FIELDS, LANES = 8, 4, 16, 64
IDLING, WALKING, FIXED = range(3)
LOCKED, DESPAIR = 8.0, 60.0

# The bits of a stance.
AWAKE, SETTLED, BY_HAND = 1, 2, 4

BRAKING = 4.0  # top speeds a second
HORIZON = 2.0  # seconds of look-ahead in the open
RANGE = 8.0  # how far a walker looks, in radii
CROWDED_HASTE = 6.0  # added to 1 / HORIZON at full strain: in a crush, looking far ahead only stalls
WALKER_SIZE = 0.93  # the part of a radius that avoidance respects; contacts see to the rest
CONTACT_SIZE = 0.99  # the part that they do, so that units exactly a diameter apart stay still
FIXED_HASTE = 2.0  # those who hold are approached closely, as to fight beside them
JAM_FROM, JAM_AT = 0.4, 0.7  # between these strains, equal shares give way to the rules of a queue...
JAM_TIME = 1.5  # ...once a unit has got nowhere for these seconds. A crowd that moves does better without
ZERO, ONE, TINY = np.float32(0.0), np.float32(1.0), np.float32(1e-12)

# Offsets into blocks of scratch. Within one array the compiler can see that they never overlap.
_X, _Y, _SIZE, _WAY_X, _WAY_Y, _MASS, _JAM, _OPPOSED, _STALLED, _KINDS, _VX, _VY = range(0, 12 * LANES, LANES)
_BODY = MANNER_FIELDS * LANES  # the fields above begin a manner
_DISC = _BODY + BODY_FIELDS * LANES
_WISH_X = _DISC + DISC_FIELDS * LANES
_WISH_Y, _LIMIT, _REACH, _STRAIN, _PACE, _THWARTED, _LINGERED, _BLOCK = range(
    _WISH_X + LANES, _WISH_X + 9 * LANES, LANES
)
_MODE, _STATUS, _SPAN, _KIND, _ROLE, _STANCE, _CODES = range(0, 7 * LANES, LANES)
_PICKS = 2 * LANES  # the units, and then their rows


@lean_kernel
def measure(
    rows: Indices, xy: Floats, velocity: Floats, target: Floats, radius: Floats, max_speed: Floats
) -> tuple[float, float, float]:
    """The mean radius, the largest, and the mean top speed. The first is NaN if any number is not finite."""
    total = largest = speeds = 0.0
    for i in range(len(rows)):
        row = rows[i]
        probe = xy[row, 0] + xy[row, 1] + velocity[row, 0] + velocity[row, 1]
        probe += target[row, 0] + target[row, 1] + max_speed[row]
        total += radius[row] + (probe - probe)
        largest, speeds = max(largest, radius[row]), speeds + max_speed[row]
    return total / len(rows), largest, speeds / len(rows)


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
    rows: Indices, spans: Roles, xy: Floats, velocity: Floats, target: Floats, radius: Floats,
    max_speed: Floats, mass: Floats, pace: Floats, strain: Floats, outlook: Floats, opposed: Floats,
    stalled: Floats, thwarted: Floats, lingered: Floats, mode: Codes, status: Codes, has_faction: Bools,
    faction: Codes, codes: tuple[int, ...], costs: Doubles, common_radius: float, dt: float,
    numbers: Floats, roles: Roles, stances: Roles, bodies: Floats, manners: Floats,
    likeness: NDArray[np.int64], wishes: Floats, detours: Floats, discs: Floats, awake: Indices,
    walkers: Indices,
) -> tuple[int, int]:  # fmt: skip
    """Gather all that the tick needs of each unit. Lists and counts those `awake`, and the `walkers` of them.

    The rows of `numbers` are x, y, radius, top speed here, search range and strain. Units that are at ease
    have the same `likeness` if they can share every push equally, and the others have one below 0.
    """
    idle, arrive, hold, moving, arrived = codes
    s, n = on_stack(_BLOCK, np.float32), on_stack(_CODES, np.int32)
    ground, picks = on_stack(LANES, np.float64), on_stack(_PICKS, np.uint32)
    for start in shared_range(len(rows), LANES, 8 * LANES):
        # A few columns to a loop, so that their misses of the cache overlap.
        for a in range(LANES):
            picks[a] = i = min(start + a, len(rows) - 1)  # the last fills spare lanes
            row = picks[LANES + a] = rows[np.uint64(i)]
            s[_X + a], s[_Y + a], s[_VX + a], s[_VY + a] = (
                xy[row, 0],
                xy[row, 1],
                velocity[row, 0],
                velocity[row, 1],
            )
            s[_WISH_X + a], s[_WISH_Y + a] = target[row, 0], target[row, 1]
        for a in range(LANES):
            row = picks[LANES + a]
            s[_SIZE + a], s[_LIMIT + a], s[_MASS + a] = radius[row], max_speed[row], mass[row]
            s[_PACE + a], s[_STRAIN + a], s[_REACH + a] = pace[row], strain[row], outlook[row]
            s[_OPPOSED + a], s[_STALLED + a] = opposed[row], stalled[row]
        for a in range(LANES):
            row = picks[LANES + a]
            s[_THWARTED + a], s[_LINGERED + a], n[_MODE + a] = thwarted[row], lingered[row], mode[row]
            n[_STATUS + a], n[_SPAN + a], n[_KIND + a] = (
                status[row],
                spans[row],
                faction[row] * has_faction[row],
            )
        for a in range(LANES):
            x, y, ground[a] = s[_X + a], s[_Y + a], 1.0
            if (x >= 0) & (x < costs.shape[1]) & (y >= 0) & (y < costs.shape[0]):
                ground[a] = costs[np.uint32(y), np.uint32(x)]

        for a in range(LANES):
            r, its_mode = s[_SIZE + a], n[_MODE + a]
            limit = np.float32(s[_LIMIT + a] / max(ground[a], 1.0))
            fixed = (its_mode == hold) | (limit == 0)
            walks = (not fixed) & (its_mode != idle)
            dx, dy, part = s[_WISH_X + a] - s[_X + a], s[_WISH_Y + a] - s[_Y + a], s[_PACE + a]
            distance = np.sqrt(dx * dx + dy * dy)
            speed = min(
                np.float64(limit * (part if (part >= 0) & (part < 1) else ONE)), distance * (1.0 / dt)
            )
            stoppable = min(speed, math.sqrt(2.0 * BRAKING * limit * distance))
            speed = stoppable if (its_mode == arrive) & (2.0 * BRAKING * distance < limit) else speed
            scale = speed / max(np.float64(distance), 1e-30)
            wish_x, wish_y = np.float32(dx * scale), np.float32(dy * scale)
            s[_WISH_X + a], s[_WISH_Y + a] = wish_x if walks else ZERO, wish_y if walks else ZERO
            outlook_now = min(RANGE * r, np.float64(s[_REACH + a])) * walks
            reach = max(outlook_now, 1.1 * (r + common_radius) + 2.0 * limit * dt)
            s[_REACH + a] = reach * ((not fixed) & (n[_SPAN + a] > 0))
            s[_LIMIT + a], n[_ROLE + a] = limit * np.float32(not fixed), WALKING * walks + FIXED * fixed

        for a in range(LANES):
            role, r, felt, vx, vy = n[_ROLE + a], s[_SIZE + a], s[_STRAIN + a], s[_VX + a], s[_VY + a]
            s[_BODY + X * LANES + a] = s[_DISC + X * LANES + a] = s[_X + a]
            s[_BODY + Y * LANES + a] = s[_DISC + Y * LANES + a] = s[_Y + a]
            s[_BODY + VX * LANES + a] = ZERO if role == FIXED else vx
            s[_BODY + VY * LANES + a] = ZERO if role == FIXED else vy
            s[_BODY + RADIUS * LANES + a] = (WALKER_SIZE if role == WALKING else 1.0) * r
            haste = 1.0 / HORIZON + CROWDED_HASTE * felt if role == WALKING else FIXED_HASTE
            s[_BODY + HASTE * LANES + a] = min(haste, 1.0 / dt)
            s[_DISC + SIZE * LANES + a] = np.float32(CONTACT_SIZE) * r

            stall, wasted, wish_x, wish_y = s[_STALLED + a], s[_THWARTED + a], s[_WISH_X + a], s[_WISH_Y + a]
            to_unit = ONE / np.sqrt(max(wish_x * wish_x + wish_y * wish_y, TINY))
            s[_WAY_X + a], s[_WAY_Y + a] = wish_x * to_unit, wish_y * to_unit
            jam = (felt - np.float32(JAM_FROM)) * np.float32(1 / (JAM_AT - JAM_FROM))
            s[_JAM + a] = min(max(min(jam, wasted * np.float32(1 / JAM_TIME)), ZERO), ONE)
            desperate = (stall >= LOCKED) | (stall < 0) | (wasted >= DESPAIR)
            kind = np.int32(role + 4 * desperate + 8 * (s[_LINGERED + a] >= DESPAIR) + 16 * n[_KIND + a])
            given = s[_MASS + a]
            weight = max(given, np.float32(1e-6)) if given > 0 else np.float32(4 * r * r)
            s[_MASS + a], s[_KINDS + a] = weight, kind
            at_ease = (wasted == 0) & (stall == 0) & (s[_OPPOSED + a] == 0) & (role != FIXED)
            n[_KIND + a] = kind if at_ease else np.int32(-1)

            # One that holds may have arrived first.
            its_mode, travels = n[_MODE + a], n[_STATUS + a] == moving
            settled = (its_mode == idle) & (n[_STATUS + a] == arrived) | (its_mode == hold) & (not travels)
            by_hand = (its_mode == arrive) & (not travels)
            n[_STANCE + a] = AWAKE * (n[_SPAN + a] > 0) + SETTLED * settled + BY_HAND * by_hand
            for field in range(PASSAGE, MANNER_FIELDS):
                s[field * LANES + a] = ZERO

        for field in range(0, MANNER_FIELDS, 4):
            from_lanes(manners, field, picks, 0, s, field * LANES)
        for field in range(0, BODY_FIELDS, 4):
            from_lanes(bodies, field, picks, 0, s, _BODY + field * LANES)
        for copy in range(2):
            from_lanes(discs[copy], 0, picks, 0, s, _DISC)
        lanes = min(LANES, len(rows) - start)
        for field, at in enumerate((_X, _Y, _SIZE, _LIMIT, _REACH, _STRAIN)):
            for a in range(lanes):
                numbers[np.uint64(field), np.uint64(start + a)] = s[np.uint64(at + a)]
        for a in range(lanes):
            i, kind = picks[a], n[_KIND + a]
            wishes[i, 0], wishes[i, 1] = detours[i, 0], detours[i, 1] = s[_WISH_X + a], s[_WISH_Y + a]
            roles[i], stances[i] = n[_ROLE + a], n[_STANCE + a]
            likeness[i] = kind << 32 | np.float32(s[_MASS + a]).view(np.int32)

    count = walking = 0
    for i in range(len(rows)):
        awake[np.uint64(count)] = walkers[np.uint64(walking)] = i
        count += stances[i] & AWAKE
        walking += stances[i] & AWAKE & (roles[i] == WALKING)
    return count, walking
