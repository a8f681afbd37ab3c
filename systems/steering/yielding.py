"""Of two units that meet, who gives way. With equal shares a crowd locks solid, at a door or head on.

In a jam, the one behind gives way to the one ahead. So the front of a queue is always free to move, and a
push from the front is passed back through the whole of it. Head on, the passage decides: see `passages.py`.
"""

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, kernel
from rabble.systems.steering.motion import Codes, Roles
from rabble.systems.steering.neighbours import Floats, Indices

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
IDLING, WALKING, FIXED = range(3)
NEIGHBOURS, CONTACTS = 10, 6

# The fields of a manner: what others see of a unit when they settle who gives way. The way is a unit vector.
X, Y, RADIUS, WAY_X, WAY_Y, MASS, JAM, OPPOSED, RANK, PASSAGE, ASTRAY, VEER, STALLED, DESPERATE, CLAIM = (
    range(15)
)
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
def _clamp(value: np.float32, low: np.float32) -> np.float32:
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
        side, other_side = (
            place if listed[place] == one else side,
            place if listed[place] == other else other_side,
        )
    return bool(hostile[side, other_side] | hostile[other_side, side])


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
        my_stall = hope = manners[i, STALLED]
        for k in range(NEIGHBOURS if role == WALKING else CONTACTS):
            j = neighbours[i, k]
            its_role, its_mass, jam = roles[j], manners[j, MASS], max(my_jam, manners[j, JAM])
            if its_role == WALKING and manners[j, STALLED] >= 0:
                hope = min(hope, manners[j, STALLED] + np.float32(HOPE))
            squeezing = min(my_stall, manners[j, STALLED]) < 0
            if (
                not squeezing
                and its_role == role
                and its_mass == mass
                and jam == 0
                and factions[j] == faction
            ):
                dodges[i, k] = pushes[i, k] = HALF
                continue
            if its_role == FIXED:
                dodges[i, k] = pushes[i, k] = ONE
                continue
            dx, dy = manners[j, X] - x, manners[j, Y] - y
            distance = np.sqrt(max(dx * dx + dy * dy, TINY))
            its_x, its_y = manners[j, WAY_X], manners[j, WAY_Y]
            if factions[j] != faction and _are_enemies(faction, factions[j], listed, hostile):
                # Each undoes as much of an overlap as it is making, so that neither shoves the other.
                mine = max(dx * way_x + dy * way_y, ZERO) + np.float32(0.05) * distance * (role >= its_role)
                its = max(-dx * its_x - dy * its_y, ZERO) + np.float32(0.05) * distance * (its_role >= role)
                dodges[i, k], pushes[i, k] = (
                    (HALF if its_role == WALKING else ONE) * (role == WALKING),
                    mine / (mine + its),
                )
                continue

            smaller, larger = min(radius, manners[j, RADIUS]), max(radius, manners[j, RADIUS])
            depth = (smaller + larger - distance) / (smaller + min(larger, smaller + smaller))
            cosine, rank = way_x * its_x + way_y * its_y, manners[j, RANK] - manners[i, RANK]
            in_my_way, in_its_way = dx * way_x + dy * way_y > 0, dx * its_x + dy * its_y < 0
            # Some knots no shoving can undo, such as idle units in a tunnel, or two files at a junction.
            if its_role != role or (role == WALKING and cosine < np.float32(CROSSING) and rank != 0):
                if my_stall < 0 and depth > np.float32(SOLID):
                    stalled[rows[i]] = min(stalled[rows[i]], np.float32(-3 * dt))
                stuck = (its_role == IDLING and (rank != 0 or my_stall >= LOCKED)) or manners[
                    j, DESPERATE
                ] != 0
                if (
                    manners[i, DESPERATE] != 0
                    and my_jam == 1
                    and stuck
                    and in_my_way
                    and depth > np.float32(-0.1)
                ):
                    stalled[rows[i]] = -SQUEEZE_TIME
                if squeezing:
                    dodges[i, k], pushes[i, k] = ZERO, np.float32(my_stall >= 0 and not in_its_way)
                    continue

            if its_role != role:
                walker, idler = (mass, its_mass) if role == WALKING else (its_mass, mass)
                heavy = idler > np.float32(TOO_HEAVY) * walker
                push = idler / (idler + (walker if heavy else np.float32(IDLE_GIVE) * walker))
                dodge, push = np.float32(heavy), push if role == WALKING else ONE - push
                if role == IDLING:
                    # It steps aside, but not at once for one that is much lighter or shares its goal.
                    dodge = np.float32((jam == 1 or not heavy) if rank != 0 else manners[j, STALLED] > 2)
                depth -= np.float32(IDLE_SOFTNESS)
            else:
                lose, passage = ZERO, max(manners[i, PASSAGE], manners[j, PASSAGE])
                head_on = cosine < np.float32(HEAD_ON)
                crossing = cosine < np.float32(CROSSING) and in_my_way and in_its_way
                if passage == NARROWS and rank != 0 and (head_on or crossing):
                    lose = np.sign(rank)
                elif not head_on or rank == 0:
                    sum_x, sum_y = way_x + its_x, way_y + its_y
                    ahead = (dx * sum_x + dy * sum_y) / (
                        distance * np.sqrt(max(sum_x * sum_x + sum_y * sum_y, TINY))
                    )
                    lose = _clamp(np.float32(QUEUE) * ahead, -ONE)
                    heard = max(
                        heard, np.float32(WORD_OF_MOUTH) * manners[j, OPPOSED] * (ahead > np.float32(0.2))
                    )
                elif passage == CORRIDOR:
                    lose = np.float32(LANE) * _clamp(manners[i, ASTRAY] - manners[j, ASTRAY], -ONE)
                elif passage == OPEN and k < CONTACTS and (in_my_way or in_its_way):
                    heard = max(heard, jam)
                # A light unit that has long been swept along is heeded as an equal.
                push = its_mass * its_mass / (its_mass * its_mass + mass * mass)
                push += (manners[i, CLAIM] if mass < its_mass else manners[j, CLAIM]) * (HALF - push)
                loser, winner = (mass, its_mass) if lose > 0 else (its_mass, mass)
                if loser < np.float32(OVERBEARING) * winner:
                    push += jam * abs(lose) * (HALF + np.float32(0.49) * np.sign(lose) - push)
                dodge = push if push > np.float32(UNHEEDED) else ZERO
            # One that has nowhere to go pushes back, or it would be crushed against a wall.
            firm = _clamp((depth - np.float32(FIRM)) * np.float32(1 / (SOLID - FIRM)), ZERO)
            dodges[i, k] = dodge + firm * (HALF - dodge) * (its_role == role)
            pushes[i, k] = push + firm * (HALF - push)
        stalled[rows[i]] = min(stalled[rows[i]], hope)
        news = manners[i, OPPOSED] + blend * (heard - manners[i, OPPOSED])
        news = news if news > np.float32(0.01) and role == WALKING else ZERO
        opposed[rows[i]], manners[i, VEER] = news, np.float32(ROUNDABOUT) * news
