"""What avoidance alone can't do: step round those who won't move, form lanes, and make way."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.lanes import on_stack, to_lanes
from rabble.systems.sharing import GAP, close_gaps, shared_range
from rabble.systems.steering.neighbours import Floats, Indices
from rabble.systems.steering.wishes import Roles

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
X, Y, VX, VY, RADIUS = range(5)
SIZE, VEER, ROOM = 2, 14, 15  # of a manner
IDLING, WALKING, FIXED = range(3)
LANES = 64

LOOK = 4  # the nearest neighbours, which alone can be in the way
# Turns at full strain, each as the tangent of half its angle.
ROUND_HOLDERS = 1.4  # past a right angle, to follow a line of them to its end
ROUND_ONCOMING = 0.6
SWIRL = 0.03  # all bear right a little, which unwinds a gridlock
KEEP_RIGHT = 0.1  # breaks the tie when one is dead ahead
CALM_TIME = 0.5  # after getting nowhere for these seconds, a unit keeps to the speed of the one ahead
POLITE = 20.0  # after these, it turns aside only for units that are close
SWERVE_TIME = 0.5  # seconds
PRESS = 0.1  # the part of its wish with which a unit that is held up leans on the others
MOOD_TIME = 2.0  # seconds for which it keeps to one strength of leaning
STEADYING = 0.1  # seconds over which its changes of velocity are smoothed
STEP_ASIDE = 0.6  # its speed out of a walker's way, as a part of that one's
SQUEEZED = 0.97  # the part of their summed radii below which idle units coast apart...
COASTING = 1.0  # ...for about this many seconds...
CREEP = 0.008  # ...unless under this many radii a tick, which friction would not stop
ZERO, HALF, ONE = np.float32(0.0), np.float32(0.5), np.float32(1.0)

# Offsets into blocks of scratch. Within one array the compiler can see that they never overlap.
_X, _Y, _SIZE, _, _ITS_X, _ITS_Y, _ITS_SIZE, _, _, _, _VEER, _ROOM = range(0, 12 * LANES, LANES)
_WISH_X, _WISH_Y, _ITS_WISH_X, _ITS_WISH_Y = range(12 * LANES, 16 * LANES, LANES)
_FELT, _KEPT, _THWARTED, _DODGES = range(16 * LANES, 20 * LANES, LANES)
_BLOCK, _PICKS = _DODGES + LOOK * LANES, (1 + LOOK) * LANES
# The first two have a bit for each neighbour that is in the way, and _LEFTS for each to pass on the left.
_HOLDERS, _ONCOMING, _LEFTS, _BITS = range(0, 4 * LANES, LANES)


@inlined
def _scramble(a: int, b: int) -> int:
    """Sixteen well-mixed bits."""
    mixed = (a * 0x2545F491 + b * 0x61C88647) & 0xFFFFFFFF
    return ((mixed ^ mixed >> 15) * 0x2C1B3C6D) >> 16 & 0xFFFF


@inlined
def _side(blockers: np.int32, lefts: np.int32) -> np.float32:
    """1 to pass the nearest of `blockers` on the right, -1 on the left, and 0 if there is none."""
    nearest = np.int32(blockers & -blockers)
    return np.float32(nearest != 0) - np.float32(2.0) * np.float32(np.int32(nearest & lefts) != 0)


@lean_kernel
def list_held_up(walkers: Indices, rows: Indices, strains: Floats, swerve: Floats, held_up: Indices) -> int:
    count = 0
    for at in range(len(walkers)):
        i = held_up[np.uint64(count)] = walkers[at]
        count += strains[i] >= 0.02 or swerve[rows[i]] != 0
    return count


@lean_kernel
def sidestep(
    held_up: Indices,
    rows: Indices,
    neighbours: Indices,
    manners: Floats,
    dodges: Floats,
    strains: Floats,
    wishes: Floats,
    dt: float,
    thwarted: Floats,
    swerve: Floats,
    detours: Floats,
) -> None:
    """Turn the wish of a unit held up by one that holds, or comes the other way. Others queue."""
    s, bits = on_stack(_BLOCK, np.float32), on_stack(_BITS, np.int32)
    picks = on_stack(_PICKS, np.uint32)  # the units, then the nearest neighbour of each, and so on
    blend = np.float32(min(dt / SWERVE_TIME, 1.0))
    for start in shared_range(len(held_up), LANES, 4 * LANES):
        lanes = min(LANES, len(held_up) - start)
        for a in range(LANES):
            picks[a] = i = held_up[np.uint64(start + min(a, lanes - 1))]  # the last fills spare lanes
            s[_WISH_X + a], s[_WISH_Y + a], s[_FELT + a] = wishes[i, 0], wishes[i, 1], strains[i]
            s[_KEPT + a], s[_THWARTED + a] = swerve[rows[i]], thwarted[rows[i]]
        to_lanes(manners, X, picks, 0, s, _X)
        to_lanes(manners, ROOM - 3, picks, 0, s, _ROOM - 3 * LANES)
        to_lanes(neighbours, 0, picks, 0, picks, LANES)
        to_lanes(dodges, 0, picks, 0, s, _DODGES)
        for a in range(_BITS):
            bits[a] = 0

        for k in range(LOOK):
            to_lanes(manners, X, picks, (1 + k) * LANES, s, _ITS_X)
            for a in range(LANES):
                j = picks[(1 + k) * LANES + a]
                s[_ITS_WISH_X + a], s[_ITS_WISH_Y + a] = wishes[j, 0], wishes[j, 1]
            for a in range(LANES):
                wish_x, wish_y = s[_WISH_X + a], s[_WISH_Y + a]
                wished = wish_x * wish_x + wish_y * wish_y
                dx, dy = s[_ITS_X + a] - s[_X + a], s[_ITS_Y + a] - s[_Y + a]
                ahead, offset = dx * wish_x + dy * wish_y, wish_x * dy - wish_y * dx
                both = np.float32(0.965) * (s[_SIZE + a] + s[_ITS_SIZE + a])
                stands = s[_DODGES + k * LANES + a] == ONE
                in_lane = offset * offset < both * both * wished
                against = wish_x * s[_ITS_WISH_X + a] + wish_y * s[_ITS_WISH_Y + a] < -HALF * wished
                # Or a unit could stand aside for ever, for one that it has not even come to.
                near = (s[_THWARTED + a] < POLITE) | (dx * dx + dy * dy < np.float32(2.0) * both * both)
                bit = np.int32(1 << k) * np.int32(near)
                bits[_HOLDERS + a] |= bit * np.int32((ahead > ZERO) & stands & in_lane)
                bits[_ONCOMING + a] |= bit * np.int32((ahead > ZERO) & against)
                bits[_LEFTS + a] |= np.int32(1 << k) * np.int32(offset > np.float32(KEEP_RIGHT) * ahead)

        for a in range(LANES):
            wish_x, wish_y, felt, kept = s[_WISH_X + a], s[_WISH_Y + a], s[_FELT + a], s[_KEPT + a]
            holders, oncoming, lefts = bits[_HOLDERS + a], bits[_ONCOMING + a], bits[_LEFTS + a]
            # Round holders it keeps to one side, or it would dither in the notch between two of them.
            side = _side(holders, np.int32(lefts * np.int32(kept == ZERO) - np.int32(kept < ZERO)))
            kept += blend * (side * felt - kept)
            kept *= np.float32(abs(kept) > np.float32(0.02) * blend)
            dodge = np.float32(ROUND_ONCOMING) * _side(oncoming, lefts) * np.float32(holders == 0)
            dodge += s[_VEER + a] * np.float32(holders | oncoming == 0)
            turn = np.float32(ROUND_HOLDERS) * kept + (dodge + np.float32(SWIRL)) * felt
            # One that has to wait for a friend ahead does so calmly, or the whole queue would mill about.
            # In a queue that moves it need not, and flows round to use the whole width of a pass.
            calm = min(s[_THWARTED + a] * np.float32(1 / CALM_TIME), ONE)
            calm *= ONE - min(np.float32(5.0) * s[_VEER + a], ONE)  # a roundabout must keep turning
            speed = np.sqrt(max(wish_x * wish_x + wish_y * wish_y, np.float32(1e-12)))
            scale = (ONE - calm * (ONE - min(s[_ROOM + a] / speed, ONE))) / (ONE + turn * turn)
            cos, sin = (ONE - turn * turn) * scale, (turn + turn) * scale
            s[_WISH_X + a], s[_WISH_Y + a] = wish_x * cos - wish_y * sin, wish_y * cos + wish_x * sin
            s[_KEPT + a] = kept
        for a in range(lanes):
            i = picks[a]
            detours[i, 0], detours[i, 1], swerve[rows[i]] = s[_WISH_X + a], s[_WISH_Y + a], s[_KEPT + a]


@lean_kernel
def advance(
    awake: Indices,
    rows: Indices,
    ids: NDArray[np.int64],
    neighbours: Indices,
    roles: Roles,
    bodies: Floats,
    radii: Floats,
    limits: Floats,
    common_radius: float,
    strains: Floats,
    dodges: Floats,
    wishes: Floats,
    detours: Floats,
    velocities: Floats,
    tick: int,
    dt: float,
    discs: Floats,
    jostled: Indices,
) -> int:
    """Move both copies of each unit's disc to where it would end the tick if nothing pushed it.

    Lists in `jostled` the units that something may push, and returns their number.
    """
    steadying, seconds = np.float32(STEADYING / (STEADYING + dt)), np.float32(dt)
    moods_a_tick = dt / MOOD_TIME
    coasting = np.float32(COASTING / (COASTING + dt))
    for at in shared_range(len(awake), 1, 256):
        i = awake[at]
        x, y, r = bodies[i, X], bodies[i, Y], radii[i]
        vx = vy = ZERO
        nearest = i if roles[i] == FIXED else neighbours[i, 0]
        dx, dy = x - bodies[nearest, X], y - bodies[nearest, Y]
        squared = dx * dx + dy * dy
        if roles[i] == WALKING:
            # Politeness alone would lock an arch across a door.
            vx, vy = velocities[i, 0], velocities[i, 1]
            # Each presses harder and softer by turns, or a ring of them would stay in balance.
            entity = ids[rows[i]]
            mood = np.float32(_scramble(entity, int((tick + entity) * moods_a_tick))) * np.float32(2**-15)
            press = np.float32(PRESS) * strains[i] * mood
            # One that is being carried off by an oncoming crowd digs in.
            wish_x, wish_y = wishes[i, 0], wishes[i, 1]
            lost = -(bodies[i, VX] * wish_x + bodies[i, VY] * wish_y)
            lost = min(max(lost, ZERO) / max(wish_x * wish_x + wish_y * wish_y, np.float32(1e-12)), ONE)
            press = min(press + lost * strains[i], ONE)
            vx, vy = vx + press * (detours[i, 0] - vx), vy + press * (detours[i, 1] - vy)
            keep = steadying * min(np.float32(5.0) * strains[i], ONE)
            vx, vy = vx + keep * (bodies[i, VX] - vx), vy + keep * (bodies[i, VY] - vy)
        elif roles[i] == IDLING:
            apart = np.float32(math.sqrt(squared)) / (r + radii[nearest])
            if apart < SQUEEZED and nearest != i:
                # With momentum a crush spreads as a wave. Without, it seeps, and a large one takes minutes.
                vx, vy = coasting * bodies[i, VX], coasting * bodies[i, VY]
                if (vx * vx + vy * vy) * seconds * seconds < np.float32(CREEP * CREEP) * r * r:
                    vx = vy = ZERO
            for k in range(LOOK):
                j = neighbours[i, k]
                if roles[j] == WALKING and dodges[i, k] > 0:
                    dx, dy, its_x, its_y = x - bodies[j, X], y - bodies[j, Y], detours[j, 0], detours[j, 1]
                    offset, both = its_x * dy - its_y * dx, r + radii[j]
                    lane = both * both * (its_x * its_x + its_y * its_y)
                    if dx * its_x + dy * its_y > 0 and offset * offset < np.float32(0.8) * lane:
                        aside = np.float32(math.copysign(STEP_ASIDE, offset))
                        vx, vy = -its_y * aside, its_x * aside
                        break
            if (wishes[i, 0] != 0) | (wishes[i, 1] != 0):  # it is leaving a giant's lane
                vx, vy = wishes[i, 0], wishes[i, 1]
        end_x, end_y = x + vx * seconds, y + vy * seconds
        sunk = (roles[i] == IDLING) & (roles[nearest] == IDLING) & (squared < r * r) & (r <= radii[nearest])
        wedged = sunk & (bodies[i, VX] == 0) & (bodies[i, VY] == 0)
        if ((squared == 0) | wedged) & (nearest != i):
            # Units on one point, or in line between walls, have no way in which to part, so each picks one.
            bits = _scramble(ids[rows[i]], tick)
            end_x += r * np.float32((bits & 255) / 255 - 0.5)
            end_y += r * np.float32((bits >> 8) / 255 - 0.5)
        for copy in range(2):
            discs[copy, i, 0], discs[copy, i, 1] = end_x, end_y
        # No later neighbour is both nearer to touching and larger than is common. Pushing caps speeds too.
        near = r + max(radii[nearest], np.float32(common_radius)) + (limits[i] + limits[nearest]) * seconds
        too_fast = vx * vx + vy * vy > np.float32(1.001) * limits[i] * limits[i]
        jostled[at] = i if ((squared < near * near) & (nearest != i)) | too_fast else GAP
    return close_gaps(jostled, len(awake))
