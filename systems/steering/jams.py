"""What avoidance alone can't do: step round those who won't move, form lanes, and make way."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, kernel
from rabble.systems.steering.motion import Roles
from rabble.systems.steering.neighbours import Floats, Indices

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
X, Y, VX, VY, RADIUS = range(5)
SIZE, VEER, ROOM = 2, 14, 15  # of a manner
IDLING, WALKING, FIXED = range(3)

LOOK = 4  # the nearest neighbours, which alone can be in the way
# Turns at full strain, each as the tangent of half its angle.
ROUND_HOLDERS = 1.4  # past a right angle, to follow a line of them to its end
ROUND_ONCOMING = 0.6
SWIRL = 0.03  # all bear right a little, which unwinds a gridlock
KEEP_RIGHT = 0.1  # breaks the tie when one is dead ahead
CALM_TIME = 0.5  # after getting nowhere for these seconds, a unit keeps to the speed of the one ahead
SWERVE_TIME = 0.5  # seconds
PRESS = 0.1  # the part of its wish with which a unit that is held up leans on the others
MOOD_TIME = 2.0  # seconds for which it keeps to one strength of leaning
STEADYING = 0.1  # seconds over which its changes of velocity are smoothed
CONTACT_SIZE = 0.99  # so that units spaced exactly a diameter apart stay still
STEP_ASIDE = 0.6  # its speed out of a walker's way, as a part of that one's
SQUEEZED = 0.97  # the part of their summed radii below which idle units coast apart...
COASTING = 1.0  # ...for about this many seconds...
CREEP = 0.008  # ...unless under this many radii a tick, which friction would not stop
ZERO, ONE = np.float32(0.0), np.float32(1.0)


@inlined
def _scramble(a: int, b: int) -> int:
    """Sixteen well-mixed bits."""
    mixed = (a * 0x2545F491 + b * 0x61C88647) & 0xFFFFFFFF
    return ((mixed ^ mixed >> 15) * 0x2C1B3C6D) >> 16 & 0xFFFF


@inlined
def _side(blockers: int, lefts: int) -> np.float32:
    """1 to pass the nearest of `blockers` on the right, -1 on the left, and 0 if there is none."""
    nearest = blockers & -blockers
    return np.float32(int(nearest != 0) - 2 * int(nearest & lefts != 0))


@kernel
def sidestep(
    walkers: Indices,
    rows: Indices,
    neighbours: Indices,
    roles: Roles,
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
    blend = np.float32(min(dt / SWERVE_TIME, 1.0))
    for w in range(len(walkers)):
        i = walkers[w]
        wish_x, wish_y, felt = wishes[i, 0], wishes[i, 1], strains[i]
        detours[i, 0], detours[i, 1] = wish_x, wish_y
        kept = swerve[rows[i]]
        if felt < 0.02 and kept == 0:
            continue
        wished = wish_x * wish_x + wish_y * wish_y
        against = np.float32(-0.5) * wished
        holders = oncoming = 0  # a bit for each neighbour that is in the way...
        lefts = 0  # ...and for each that is better passed on the left
        for k in range(LOOK):
            j = neighbours[i, k]
            dx, dy = manners[j, X] - manners[i, X], manners[j, Y] - manners[i, Y]
            ahead, offset = dx * wish_x + dy * wish_y, wish_x * dy - wish_y * dx
            both = np.float32(0.965) * (manners[i, SIZE] + manners[j, SIZE])
            stands = (roles[j] != WALKING) & (dodges[i, k] == ONE)
            holders |= ((ahead > ZERO) & stands & (offset * offset < both * both * wished)) << k
            oncoming |= ((ahead > ZERO) & (wish_x * wishes[j, 0] + wish_y * wishes[j, 1] < against)) << k
            lefts |= (offset > np.float32(KEEP_RIGHT) * ahead) << k
        # Round holders it keeps to one side, or it would dither in the notch between two of them.
        side = _side(holders, lefts if kept == 0 else -int(kept < 0))
        kept += blend * (side * felt - kept)
        kept *= np.float32(abs(kept) > np.float32(0.02) * blend)
        swerve[rows[i]] = kept
        dodge = np.float32(ROUND_ONCOMING) * _side(oncoming, lefts) * np.float32(holders == 0)
        dodge += manners[i, VEER] * np.float32(holders | oncoming == 0)
        turn = np.float32(ROUND_HOLDERS) * kept + (dodge + np.float32(SWIRL)) * felt
        # One that has to wait for a friend ahead does so calmly, or the whole queue would mill about.
        # In a queue that moves it need not, and flows round to use the whole width of a pass.
        calm = min(thwarted[rows[i]] * np.float32(1 / CALM_TIME), ONE)
        calm *= ONE - min(np.float32(5.0) * manners[i, VEER], ONE)  # a roundabout must keep turning
        haste = ONE - calm * (ONE - min(manners[i, ROOM] / np.sqrt(max(wished, np.float32(1e-12))), ONE))
        scale = haste / (ONE + turn * turn)
        cos, sin = (ONE - turn * turn) * scale, (turn + turn) * scale
        detours[i, 0], detours[i, 1] = wish_x * cos - wish_y * sin, wish_y * cos + wish_x * sin


@kernel
def advance(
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
    """Write two copies of each unit's disc, where it would end the tick if nothing pushed it.

    Lists in `jostled` the units that something may push, and returns their number.
    """
    count = 0
    steadying, seconds = np.float32(STEADYING / (STEADYING + dt)), np.float32(dt)
    moods_a_tick = dt / MOOD_TIME
    coasting = np.float32(COASTING / (COASTING + dt))
    for i in range(len(rows)):
        x, y, r = bodies[i, X], bodies[i, Y], radii[i]
        vx = vy = ZERO
        nearest = np.uint32(i) if roles[i] == FIXED else neighbours[i, 0]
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
        end_x, end_y = x + vx * seconds, y + vy * seconds
        if (squared == 0) & (nearest != i):
            # Units on one point have no direction in which to part, so each picks one.
            bits = _scramble(ids[rows[i]], tick)
            end_x += r * np.float32((bits & 255) / 255 - 0.5)
            end_y += r * np.float32((bits >> 8) / 255 - 0.5)
        for copy in range(2):
            discs[copy, i, 0], discs[copy, i, 1] = end_x, end_y
            discs[copy, i, 2] = np.float32(CONTACT_SIZE) * r
        # No later neighbour is both nearer to touching and larger than is common. Pushing caps speeds too.
        near = r + max(radii[nearest], np.float32(common_radius)) + (limits[i] + limits[nearest]) * seconds
        too_fast = vx * vx + vy * vy > np.float32(1.001) * limits[i] * limits[i]
        jostled[np.uint64(count)] = i
        count += ((squared < near * near) & (nearest != i)) | too_fast
    return count
