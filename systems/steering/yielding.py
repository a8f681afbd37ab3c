"""Of two units that meet, who gives way. With equal shares a crowd locks solid, at a door or head on.

In a jam, the one behind gives way to the one ahead. So the front of a queue is always free to move, and a
push from the front is passed back through the whole of it. Head on, the passage decides: see `passages.py`.
"""

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, kernel
from rabble.systems.steering.motion import Codes, Roles
from rabble.systems.steering.neighbours import Floats, Indices

Number = np.float32

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
IDLING, WALKING, FIXED = range(3)
NEIGHBOURS, CONTACTS = 10, 6

# The fields of a manner: what others see of a unit when they settle who gives way. The way is a unit vector.
X, Y, RADIUS, WAY_X, WAY_Y, MASS, JAM, OPPOSED, RANK, PASSAGE, ASTRAY, VEER = range(12)
STALLED, DESPERATE, CLAIM = range(12, 15)
MANNER_FIELDS = 16
UNSEEN, OPEN, CORRIDOR, NARROWS = range(4)  # a PASSAGE. Of two units' the higher counts

JAM_FROM, JAM_AT = 0.3, 0.6  # between these strains, equal shares give way to the rules
HEAD_ON = -0.5  # the cosine between two ways
CROSSING = 0.3  # below this one, two that each stand in the other's way are not a queue
QUEUE = 4.0  # how sharply being ahead counts
LANE = 0.5  # the right of way of one's own side. With more, stragglers are swept along
ROUNDABOUT = 0.4  # how far a crowd that is opposed in the open bears right, as the tangent of half the angle
WORD_OF_MOUTH, NEWS_TIME = 0.95, 0.15  # how well that is passed back by each unit, and in how many seconds
IDLE_GIVE = 9.0  # how much more easily an idle unit is pushed than a walking one
TOO_HEAVY = 3.0  # an idle unit this many times as heavy is walked round
OVERBEARING = 4.5  # a walker this many times as heavy need not wait its turn
UNHEEDED = 0.1  # a unit with a smaller share than this walks on
FIRM, SOLID = 0.05, 0.13  # between these overlaps, in diameters, friends go back to equal shares...
IDLE_SOFTNESS = 0.03  # ...or this much later if one is idle
LOCKED = 8.0  # after getting nowhere for these seconds, a unit squeezes past the friends that lock it in
DESPAIR = 60.0  # so it does after these, even if the crowd heaves to and fro
SQUEEZE_TIME = 0.75  # it does so for this long, and then until it is clear of them
HOPE = 1.5  # it counts at most this many seconds more than any neighbour, so a queue that moves is not locked
ZERO, HALF, ONE, TINY = np.float32(0.0), np.float32(0.5), np.float32(1.0), np.float32(1e-12)


@inlined
def _clamp(value: Number, low: Number) -> Number:
    return min(max(value, low), ONE)


@kernel
def take_manners(
    rows: Indices,
    neighbours: Indices,
    roles: Roles,
    numbers: Floats,
    wishes: Floats,
    mass: Floats,
    opposed: Floats,
    stalled: Floats,
    thwarted: Floats,
    target: Floats,
    goal: Floats,
    status: Codes,
    moving: int,
    has_faction: NDArray[np.bool_],
    faction: Codes,
    manners: Floats,
    factions: Codes,
    confronted: Indices,
) -> int:
    """Gather the manners and factions. Lists those held up by one that is oncoming, and counts them."""
    for i in range(len(rows)):
        row, radius = rows[i], numbers[2, i]
        scale = ONE / np.sqrt(max(wishes[i, 0] * wishes[i, 0] + wishes[i, 1] * wishes[i, 1], TINY))
        manners[i, X], manners[i, Y], manners[i, RADIUS] = numbers[0, i], numbers[1, i], radius
        manners[i, WAY_X], manners[i, WAY_Y] = wishes[i, 0] * scale, wishes[i, 1] * scale
        manners[i, MASS] = max(mass[row], np.float32(1e-6)) if mass[row] > 0 else 4 * radius * radius
        manners[i, JAM] = _clamp(
            (numbers[5, i] - np.float32(JAM_FROM)) * np.float32(1 / (JAM_AT - JAM_FROM)), ZERO
        )
        manners[i, OPPOSED], manners[i, PASSAGE], manners[i, ASTRAY] = opposed[row], UNSEEN, 0.0
        manners[i, STALLED] = stalled[row]
        manners[i, DESPERATE] = (stalled[row] >= LOCKED) | ((thwarted[row] >= DESPAIR) & (stalled[row] >= 0))
        # A light unit that has long been swept along is heeded as an equal.
        manners[i, CLAIM] = _clamp(thwarted[row] * np.float32(2 / DESPAIR) - ONE, ZERO)
        # By its goal, so that a group has one rank for its whole journey. Few goals tie on this axis.
        if status[row] == moving or (roles[i] == IDLING and status[row] != 0):
            manners[i, RANK] = np.float32(0.8317) * goal[row, 0] + np.float32(0.5552) * goal[row, 1]
        else:
            manners[i, RANK] = np.float32(0.8317) * target[row, 0] + np.float32(0.5552) * target[row, 1]
        factions[i] = faction[row] * has_faction[row]
    count = 0
    for i in range(len(rows)):
        if manners[i, JAM] > 0 and (manners[i, WAY_X] != 0 or manners[i, WAY_Y] != 0):
            oncoming = False
            for k in range(CONTACTS):
                j = neighbours[i, k]
                cosine = manners[i, WAY_X] * manners[j, WAY_X] + manners[i, WAY_Y] * manners[j, WAY_Y]
                dx, dy = manners[j, X] - manners[i, X], manners[j, Y] - manners[i, Y]
                mine = dx * manners[i, WAY_X] + dy * manners[i, WAY_Y]
                its = dx * manners[j, WAY_X] + dy * manners[j, WAY_Y]
                crossing = (cosine < np.float32(CROSSING)) & (mine > 0) & (its < 0)
                oncoming |= (cosine < np.float32(HEAD_ON)) | crossing
            confronted[np.uint64(count)] = i
            count += oncoming
    return count


@kernel
def _are_enemies(one: int, other: int, listed: NDArray[np.int64], hostile: NDArray[np.bool_]) -> bool:
    side = other_side = len(listed)
    for place in range(len(listed)):
        side = place if listed[place] == one else side
        other_side = place if listed[place] == other else other_side
    return bool(hostile[side, other_side] | hostile[other_side, side])


@inlined
def _of_enemies(role: int, its_role: int, toward: Number, its_toward: Number) -> tuple[Number, Number]:
    """Each undoes as much of an overlap as it is making, so that neither shoves the other."""
    mine = max(toward, ZERO) + (np.float32(0.05) if role >= its_role else ZERO)
    its = max(its_toward, ZERO) + (np.float32(0.05) if its_role >= role else ZERO)
    return ZERO if role == IDLING else HALF if its_role == WALKING else ONE, mine / (mine + its)


@inlined
def _of_walker_and_idler(mass: Number, its_mass: Number, walking: bool) -> tuple[bool, Number]:
    """Whether the idle one is too heavy to brush aside, and the share of a push."""
    walker, idler = (mass, its_mass) if walking else (its_mass, mass)
    heavy = bool(idler > np.float32(TOO_HEAVY) * walker)
    push = idler / (idler + (walker if heavy else np.float32(IDLE_GIVE) * walker))
    return heavy, push if walking else ONE - push


@inlined
def _by_mass(mass: Number, its_mass: Number, claim: Number, its_claim: Number, lose: Number) -> Number:
    """A unit's share, given how clearly it must give way, from -1 to 1."""
    if mass == its_mass:
        return HALF + np.float32(0.49) * lose
    share = its_mass * its_mass / (its_mass * its_mass + mass * mass)
    share += (claim if mass < its_mass else its_claim) * (HALF - share)
    loser, winner = (mass, its_mass) if lose > 0 else (its_mass, mass)
    weight = abs(lose) if loser < np.float32(OVERBEARING) * winner else ZERO
    return np.float32(share + weight * (HALF + np.copysign(np.float32(0.49), lose) - share))


@kernel
def share_out(
    rows: Indices,
    neighbours: Indices,
    roles: Roles,
    manners: Floats,
    factions: Codes,
    listed: NDArray[np.int64],
    hostile: NDArray[np.bool_],
    dt: float,
    opposed: Floats,
    stalled: Floats,
    dodges: Floats,
    pushes: Floats,
) -> None:
    """For each neighbour, a unit's share of avoiding it, and of being pushed when they touch."""
    blend = np.float32(min(dt / NEWS_TIME, 1.0))
    for i in range(len(rows)):
        role, heard = roles[i], ZERO
        if role == FIXED:
            opposed[rows[i]] = 0.0
            for k in range(CONTACTS):
                pushes[i, k] = 0.0
            continue
        x, y, radius, mass = manners[i, X], manners[i, Y], manners[i, RADIUS], manners[i, MASS]
        way_x, way_y, my_jam, faction = manners[i, WAY_X], manners[i, WAY_Y], manners[i, JAM], factions[i]
        my_stall = new_stall = manners[i, STALLED]
        for k in range(CONTACTS, NEIGHBOURS if role == WALKING else CONTACTS):
            # These are further off, and are only to be avoided.
            j = neighbours[i, k]
            light = manners[j, MASS] * np.float32(TOO_HEAVY) < mass
            heavy = manners[j, MASS] > np.float32(TOO_HEAVY) * mass
            walks = np.float32(roles[j] == WALKING)
            dodges[i, k] = max(np.float32(heavy | (roles[j] == FIXED)), HALF * walks * np.float32(not light))
        for k in range(CONTACTS):
            j = neighbours[i, k]
            its_role, its_stall, its_mass = roles[j], manners[j, STALLED], manners[j, MASS]
            if its_role == FIXED:
                dodges[i, k] = pushes[i, k] = ONE
                continue
            jam = max(my_jam, manners[j, JAM])
            hopeful = (its_role == WALKING) & (its_stall >= 0)
            new_stall = min(new_stall, its_stall + np.float32(HOPE) if hopeful else new_stall)
            squeezing = min(my_stall, its_stall) < 0
            dx, dy = manners[j, X] - x, manners[j, Y] - y
            distance = np.sqrt(max(dx * dx + dy * dy, TINY))
            its_x, its_y, closeness = manners[j, WAY_X], manners[j, WAY_Y], ONE / distance
            toward, its_toward = (dx * way_x + dy * way_y) * closeness, (-dx * its_x - dy * its_y) * closeness
            if factions[j] != faction and _are_enemies(faction, factions[j], listed, hostile):
                dodges[i, k], pushes[i, k] = _of_enemies(role, its_role, toward, its_toward)
                continue

            smaller, larger = min(radius, manners[j, RADIUS]), max(radius, manners[j, RADIUS])
            depth = (smaller + larger - distance) / (smaller + min(larger, smaller + smaller))
            cosine, rank = way_x * its_x + way_y * its_y, manners[j, RANK] - manners[i, RANK]
            opposite = (role == WALKING) & (cosine < np.float32(CROSSING)) & (rank != 0)
            # Some knots no shoving can undo, such as idle units in a tunnel, or two files at a junction.
            if (squeezing | (manners[i, DESPERATE] != 0)) & (opposite | (its_role != role)):
                if squeezing:
                    if my_stall < 0 and depth > np.float32(SOLID):
                        new_stall = min(new_stall, np.float32(-3 * dt))
                    dodges[i, k], pushes[i, k] = ZERO, np.float32(my_stall >= 0 and its_toward <= 0)
                    continue
                stuck = (
                    (rank != 0 or my_stall >= LOCKED) if its_role == IDLING else manners[j, DESPERATE] != 0
                )
                if stuck and my_jam == 1 and toward > 0 and depth > np.float32(-0.1):
                    new_stall = np.float32(-SQUEEZE_TIME)

            if its_role != role:
                heavy, push = _of_walker_and_idler(mass, its_mass, role == WALKING)
                # An idle unit steps aside, but not at once for one that is much lighter or shares its goal.
                steps = its_stall > 2 if rank == 0 else jam == 1 or not heavy
                dodge = np.float32(heavy if role == WALKING else steps)
                depth -= np.float32(IDLE_SOFTNESS)
            else:
                lose, passage = ZERO, max(manners[i, PASSAGE], manners[j, PASSAGE])
                head_on = opposite & (cosine < np.float32(HEAD_ON))
                if (passage == NARROWS) & (head_on | (opposite & (toward > 0) & (its_toward > 0))):
                    lose = np.sign(rank)
                elif not head_on:
                    ahead = (toward - its_toward) / np.sqrt(
                        max(np.float32(2.0) * (ONE + cosine), np.float32(1e-4))
                    )
                    lose = _clamp(np.float32(QUEUE) * ahead, -ONE)
                    heard = max(heard, manners[j, OPPOSED] if ahead > np.float32(0.2) else ZERO)
                elif passage == CORRIDOR:
                    lose = np.float32(LANE) * _clamp(manners[i, ASTRAY] - manners[j, ASTRAY], -ONE)
                elif passage == OPEN and k < CONTACTS and max(toward, its_toward) > 0:
                    heard = max(heard, jam)
                push = _by_mass(mass, its_mass, manners[i, CLAIM], manners[j, CLAIM], jam * lose)
                dodge = push if push > np.float32(UNHEEDED) else ZERO
            # One that has nowhere to go pushes back, or it would be crushed against a wall.
            firm = _clamp((depth - np.float32(FIRM)) * np.float32(1 / (SOLID - FIRM)), ZERO)
            dodges[i, k] = dodge + firm * (HALF - dodge) if its_role == role else dodge
            pushes[i, k] = push + firm * (HALF - push)
        news = manners[i, OPPOSED] + blend * (np.float32(WORD_OF_MOUTH) * heard - manners[i, OPPOSED])
        news = news if news > np.float32(0.01) and role == WALKING else ZERO
        stalled[rows[i]], opposed[rows[i]], manners[i, VEER] = new_stall, news, np.float32(ROUNDABOUT) * news
