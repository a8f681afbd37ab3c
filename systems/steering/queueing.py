"""Of two units that meet, who gives way: the common case, 64 units at a time. `yielding.py` has the rest.

With equal shares a crowd locks solid. So in a jam the one behind gives way to the one ahead. The front of a
queue is then always free to move, and a push from the front is passed back through the whole of it.
"""

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.lanes import from_lanes, on_stack, to_lanes
from rabble.systems.sharing import GAP, close_gaps, shared_range
from rabble.systems.steering.neighbours import Floats, Indices
from rabble.systems.steering.wishes import Roles

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
IDLING, WALKING, FIXED = range(3)
NEIGHBOURS, CONTACTS, LANES = 10, 6, 64

# The fields of a manner: what others see of a unit when they settle who gives way. Its way is a unit vector,
# and its KIND is its role, plus 4 if it is squeezing past or may soon, plus 8 if it has long been on one
# spot, plus 16 times its faction's code.
X, Y, RADIUS, WAY_X, WAY_Y, MASS, JAM, OPPOSED, STALLED, KIND, VX, VY = range(12)
# These it alone uses, or few others. ROOM is the speed that those ahead of it allow.
PASSAGE, ASTRAY, VEER, ROOM = range(12, 16)
MANNER_FIELDS = 16

CROSSING = 0.3  # below this cosine between their ways, two units need not be in one queue
QUEUE = 4.0  # how sharply being ahead counts
HEADWAY = 0.3  # a unit that waits closes a gap in these seconds...
STANDOFF = 1.04  # ...down to this part of their summed radii
ROUNDABOUT = 0.4  # how far a crowd that is opposed in the open bears right, as the tangent of half the angle
WORD_OF_MOUTH, NEWS_TIME = 0.95, 0.15  # how well that is passed back by each unit, and in how many seconds
TOO_HEAVY = 3.0  # a unit this many times as heavy is walked round
UNHEEDED = 0.1  # a unit with a smaller share than this walks on
FIRM, SOLID = 0.05, 0.13  # between these overlaps, in diameters, friends go back to equal shares
HOPE = 1.5  # a unit is stalled at most these seconds longer than a neighbour, so a moving queue is not locked
ZERO, HALF, ONE, TINY = np.float32(0.0), np.float32(0.5), np.float32(1.0), np.float32(1e-12)
FAR = np.float32(1e18)

# Offsets into one block of scratch. Within one array the compiler can see that they never overlap.
_MY, _ITS = 0, 12 * LANES
_HEARD, _STALL, _ROOM, _OTHERS, _FACING, _DODGES = range(24 * LANES, 30 * LANES, LANES)
_PUSHES = _DODGES + CONTACTS * LANES
_BLOCK, _PICKS = _PUSHES + CONTACTS * LANES, (1 + CONTACTS) * LANES


@inlined
def _clamp(value: np.float32, low: np.float32) -> np.float32:
    return min(max(value, low), ONE)


@lean_kernel
def share_equally(
    awake: Indices,
    roles: Roles,
    neighbours: Indices,
    likeness: NDArray[np.int64],
    dodges: Floats,
    pushes: Floats,
    busy: Indices,
) -> int:
    """Give equal shares to each unit that is at ease among its like. Lists the others, and counts them."""
    for at in shared_range(len(awake), 1, 1024):
        i = awake[at]
        unlike = np.int64(likeness[i] < 0)
        if not unlike:
            for k in range(NEIGHBOURS):
                unlike |= likeness[neighbours[i, k]] ^ likeness[i]
                dodges[i, k], pushes[i, k] = HALF, HALF
        elif roles[i] == FIXED:  # it has no list
            for k in range(CONTACTS):
                neighbours[i, k] = i
        busy[at] = i if unlike else GAP
    return close_gaps(busy, len(awake))


@lean_kernel
def queue_up(
    busy: Indices,
    rows: Indices,
    neighbours: Indices,
    roles: Roles,
    manners: Floats,
    dt: float,
    opposed: Floats,
    stalled: Floats,
    dodges: Floats,
    pushes: Floats,
    open_contacts: NDArray[np.uint8],
    unsettled: Indices,
    confronted: Indices,
) -> tuple[int, int]:
    """For each neighbour, a unit's share of avoiding it, and of being pushed when they touch.

    `open_contacts` gets a bit for every contact that needs more thought. Lists in `unsettled` the units with
    any, and in `confronted` those that are held up by one that goes another way. Returns the number of each.
    """
    s = on_stack(_BLOCK, np.float32)
    picks = on_stack(_PICKS, np.uint32)  # the units, then the nearest neighbour of each, and so on
    blend = np.float32(min(dt / NEWS_TIME, 1.0))
    for start in shared_range(len(busy), LANES, 2 * LANES):
        for a in range(LANES):
            picks[a] = busy[np.uint64(min(start + a, len(busy) - 1))]  # the last fills spare lanes
        for field in range(0, PASSAGE, 4):
            to_lanes(manners, field, picks, 0, s, _MY + field * LANES)
        for k in range(0, CONTACTS - 3, 2):
            to_lanes(neighbours, k, picks, 0, picks, (1 + k) * LANES)
        for a in range(LANES):
            s[_HEARD + a] = s[_OTHERS + a] = s[_FACING + a] = ZERO
            s[_STALL + a], s[_ROOM + a] = s[_MY + STALLED * LANES + a], np.inf

        for k in range(CONTACTS):
            for field in range(0, PASSAGE, 4):
                to_lanes(manners, field, picks, (1 + k) * LANES, s, _ITS + field * LANES)
            bit = np.float32(1 << k)
            for a in range(LANES):
                my, its = _MY + a, _ITS + a
                dx, dy = s[its + X * LANES] - s[my + X * LANES], s[its + Y * LANES] - s[my + Y * LANES]
                way_x, way_y = s[my + WAY_X * LANES], s[my + WAY_Y * LANES]
                its_x, its_y = s[its + WAY_X * LANES], s[its + WAY_Y * LANES]
                kind, its_kind = np.int32(s[my + KIND * LANES]), np.int32(s[its + KIND * LANES])
                radius, its_radius = s[my + RADIUS * LANES], s[its + RADIUS * LANES]
                mass, its_mass = s[my + MASS * LANES], s[its + MASS * LANES]
                jam, its_stall = max(s[my + JAM * LANES], s[its + JAM * LANES]), s[its + STALLED * LANES]

                distance, both = np.sqrt(dx * dx + dy * dy), radius + its_radius
                along, cosine = dx * way_x + dy * way_y, way_x * its_x + way_y * its_y
                summed = np.sqrt(max(np.float32(2.0) * (ONE + cosine), TINY))
                ahead = (along + dx * its_x + dy * its_y) / max(distance * summed, TINY)
                lose = jam * _clamp(np.float32(QUEUE) * ahead, -ONE)
                smaller = min(radius, its_radius)
                depth = (both - distance) / min(both, np.float32(3.0) * smaller)
                # One that has nowhere to go pushes back, or it would be crushed against a wall.
                soft = _clamp((np.float32(SOLID) - depth) * np.float32(1 / (SOLID - FIRM)), ZERO)
                # But equal shares would hold up for ever an arch that has locked.
                soft = max(soft, np.float32(kind & its_kind & 8 != 0))
                push = HALF + np.float32(0.49) * lose * soft
                dodge = HALF - HALF * soft if HALF + np.float32(0.49) * lose <= np.float32(UNHEEDED) else push
                fixed, walks = (its_kind & 3) == FIXED, (its_kind & 3) == WALKING
                s[_DODGES + k * LANES + a] = ONE if fixed else dodge
                s[_PUSHES + k * LANES + a] = ZERO if (kind & 3) == FIXED else ONE if fixed else push

                crossing = walks & ((kind & 3) == WALKING) & (cosine < np.float32(CROSSING))
                unlike = ((kind | 12) != (its_kind | 12)) | (mass != its_mass)
                other = (unlike | (crossing & ((jam > ZERO) | ((kind | its_kind) & 4 != 0)))) & (not fixed)
                s[_OTHERS + a] += bit * np.float32(other)
                s[_FACING + a] += s[my + JAM * LANES] * np.float32(crossing)

                in_file = (
                    walks & (not crossing) & ((kind | 15) == (its_kind | 15)) & (ahead > np.float32(0.2))
                )
                # Products, since a choice of what to load or store becomes a masked move: slow on AMD.
                s[_HEARD + a] = max(s[_HEARD + a], s[its + OPPOSED * LANES] * np.float32(in_file)) + ZERO
                hope = its_stall + np.float32(HOPE) + FAR * np.float32(not (walks & (its_stall >= ZERO)))
                s[_STALL + a] = min(s[_STALL + a], hope) + ZERO
                in_lane = (along > ZERO) & (
                    distance * distance - along * along < np.float32(0.88) * both * both
                )
                waits = in_file & in_lane & (mass < np.float32(TOO_HEAVY) * its_mass)
                allowed = max(s[its + VX * LANES] * way_x + s[its + VY * LANES] * way_y, ZERO)
                allowed += max(distance - np.float32(STANDOFF) * both, ZERO) * np.float32(1 / HEADWAY)
                s[_ROOM + a] = min(s[_ROOM + a], allowed + FAR * np.float32(not waits)) + ZERO
        for k in range(0, CONTACTS - 3, 2):
            from_lanes(dodges, k, picks, 0, s, _DODGES + k * LANES)
            from_lanes(pushes, k, picks, 0, s, _PUSHES + k * LANES)

        for a in range(min(LANES, len(busy) - start)):
            i = np.uint64(picks[a])
            walking = roles[i] == WALKING
            if walking:  # the rest are too far off to be more than avoided, and a giant does not even do that
                giant = manners[i, MASS] > np.float32(TOO_HEAVY) * manners[neighbours[i, 0], MASS]
                for k in range(CONTACTS, NEIGHBOURS):
                    role = roles[neighbours[i, k]]
                    dodges[i, k] = HALF * np.float32(2 * (role == FIXED) + ((role == WALKING) & (not giant)))
            news = manners[i, OPPOSED] + blend * (
                np.float32(WORD_OF_MOUTH) * s[_HEARD + a] - manners[i, OPPOSED]
            )
            news *= np.float32((news > np.float32(0.01)) & walking)
            stalled[rows[i]], opposed[rows[i]] = s[_STALL + a], news
            manners[i, VEER], manners[i, ROOM] = np.float32(ROUNDABOUT) * news, s[_ROOM + a]
            open_contacts[i] = s[_OTHERS + a]
            unsettled[start + a] = i if s[_OTHERS + a] > 0 else GAP
            confronted[start + a] = i if s[_FACING + a] > 0 else GAP
    return close_gaps(unsettled, len(busy)), close_gaps(confronted, len(busy))
