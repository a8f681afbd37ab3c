"""Who gives way, where two units are not simply in a queue: by side, by mass, and head on."""

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.sharing import shared_range
from rabble.systems.steering.neighbours import Floats, Indices
from rabble.systems.steering.wishes import Codes

Number = np.float32

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
IDLING, WALKING, FIXED = range(3)
X, Y, RADIUS, WAY_X, WAY_Y, MASS, JAM, OPPOSED, STALLED, KIND, VX, VY, PASSAGE, ASTRAY = range(14)
UNSEEN, OPEN, CORRIDOR, NARROWS = range(4)
CONTACTS, CROSSING, QUEUE, NEWS_TIME, TOO_HEAVY, UNHEEDED = 6, 0.3, 4.0, 0.15, 3.0, 0.1
FIRM, SOLID = 0.05, 0.13

LOCKED = 8.0  # after getting nowhere for these seconds, a unit squeezes past the friends that lock it in
DESPAIR = 60.0  # so it does after these, even if the crowd heaves to and fro
HEAD_ON = -0.5  # the cosine between two ways
LANE = 0.5  # the right of way of one's own side. With more, stragglers are swept along
SWEPT = 15.0  # the seconds of getting nowhere, more than the other, from which a unit counts as swept along
IDLE_GIVE = 9.0  # how much more easily an idle unit is pushed than a walking one
IDLE_SOFTNESS = 0.03  # how much deeper an overlap it bears before it pushes back
PRESSED = 0.04  # the overlap with a comrade at which an idle unit takes the whole of an enemy's push
OVERBEARING = 4.5  # a walker this many times as heavy need not wait its turn
SQUEEZE_TIME = 0.75  # a unit squeezes past for these seconds, and then until it is clear
ZERO, HALF, ONE, TINY = np.float32(0.0), np.float32(0.5), np.float32(1.0), np.float32(1e-12)


@inlined
def _clamp(value: Number, low: Number) -> Number:
    return min(max(value, low), ONE)


@inlined
def _claim(thwarted: Number) -> Number:
    """A light unit that has long been swept along is heeded as an equal."""
    return _clamp(thwarted * np.float32(2 / DESPAIR) - ONE, ZERO)


@inlined
def _rank(by_goal: bool, goal_x: Number, goal_y: Number, target_x: Number, target_y: Number) -> Number:
    """By its goal, so that a group has one rank for its whole journey. Few goals tie on this axis."""
    x, y = (goal_x, goal_y) if by_goal else (target_x, target_y)
    return np.float32(0.8317) * x + np.float32(0.5552) * y


@lean_kernel
def _are_enemies(one: int, other: int, listed: NDArray[np.int64], hostile: NDArray[np.bool_]) -> bool:
    side = other_side = len(listed)
    for place in range(len(listed)):
        side = place if listed[place] == one else side
        other_side = place if listed[place] == other else other_side
    return bool(hostile[side, other_side] | hostile[other_side, side])


@inlined
def _of_enemies(
    role: int, its_role: int, closing: Number, its_closing: Number, depth: Number, pressed: Number
) -> tuple[Number, Number]:
    """Each undoes as much of an overlap as it is making, so that neither shoves the other."""
    mine, its = max(closing, ZERO) + np.float32(1e-3), max(its_closing, ZERO) + np.float32(1e-3)
    share = mine / (mine + its)
    if role == WALKING:
        return (share, share) if its_role == WALKING else (ONE, ONE)
    # Nothing here may switch at once, or one that its friends press on an enemy would tremble for good.
    deep = HALF * _clamp((depth - np.float32(SOLID + FIRM)) * np.float32(1 / FIRM), ZERO)
    push = max(deep, _clamp(max(pressed * np.float32(1 / PRESSED), closing + closing), ZERO))
    return ZERO, push if its_role == IDLING else ZERO


@lean_kernel
def _pressure(neighbours: Indices, manners: Floats, i: np.uint32, dx: Number, dy: Number) -> Number:
    """The deepest overlap, in diameters, with a comrade behind a unit as it looks along (dx, dy)."""
    deepest = ZERO
    for k in range(CONTACTS):
        j = neighbours[i, k]
        x, y = manners[j, X] - manners[i, X], manners[j, Y] - manners[i, Y]
        if x * dx + y * dy < 0 and int(manners[j, KIND]) >> 4 == int(manners[i, KIND]) >> 4:
            deepest = max(deepest, ONE - np.sqrt(x * x + y * y) / (manners[i, RADIUS] + manners[j, RADIUS]))
    return deepest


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


@lean_kernel
def settle_the_rest(
    unsettled: Indices,
    open_contacts: NDArray[np.uint8],
    rows: Indices,
    neighbours: Indices,
    manners: Floats,
    listed: NDArray[np.int64],
    hostile: NDArray[np.bool_],
    target: Floats,
    goal: Floats,
    status: Codes,
    moving: int,
    thwarted: Floats,
    dt: float,
    opposed: Floats,
    stalled: Floats,
    dodges: Floats,
    pushes: Floats,
) -> None:
    """Write the shares of the contacts that `queue_up` left."""
    blend = np.float32(min(dt / NEWS_TIME, 1.0))
    for entry in shared_range(len(unsettled), 1, 64):
        i = unsettled[entry]
        me, kind = rows[i], int(manners[i, KIND])
        role, radius, mass, my_stall = kind & 3, manners[i, RADIUS], manners[i, MASS], manners[i, STALLED]
        way_x, way_y = manners[i, WAY_X], manners[i, WAY_Y]
        by_goal = status[me] == moving or (role == IDLING and status[me] != 0)
        my_rank = _rank(by_goal, goal[me, 0], goal[me, 1], target[me, 0], target[me, 1])
        for k in range(CONTACTS):
            if not open_contacts[i] >> k & 1:
                continue
            j = neighbours[i, k]
            other, its_kind = rows[j], int(manners[j, KIND])
            its_role, its_mass, its_stall = its_kind & 3, manners[j, MASS], manners[j, STALLED]
            dx, dy = manners[j, X] - manners[i, X], manners[j, Y] - manners[i, Y]
            distance = np.sqrt(max(dx * dx + dy * dy, TINY))
            its_x, its_y, closeness = manners[j, WAY_X], manners[j, WAY_Y], ONE / distance
            toward, its_toward = (dx * way_x + dy * way_y) * closeness, (-dx * its_x - dy * its_y) * closeness
            if kind >> 4 != its_kind >> 4 and _are_enemies(kind >> 4, its_kind >> 4, listed, hostile):
                closing = (dx * manners[i, VX] + dy * manners[i, VY]) * closeness
                its_closing = (-dx * manners[j, VX] - dy * manners[j, VY]) * closeness
                depth = ONE - distance / (radius + manners[j, RADIUS])
                pressed = _pressure(neighbours, manners, i, dx, dy) if role == IDLING else ZERO
                dodges[i, k], pushes[i, k] = _of_enemies(role, its_role, closing, its_closing, depth, pressed)
                if role == WALKING and min(thwarted[me], thwarted[other]) >= LOCKED and toward > 0:
                    dodges[i, k] = ONE  # neither will give way, so each takes the other for one that holds
                continue

            by_goal = status[other] == moving or (its_role == IDLING and status[other] != 0)
            rank = (
                _rank(by_goal, goal[other, 0], goal[other, 1], target[other, 0], target[other, 1]) - my_rank
            )
            both, jam = radius + manners[j, RADIUS], max(manners[i, JAM], manners[j, JAM])
            depth = (both - distance) / min(both, np.float32(3.0) * min(radius, manners[j, RADIUS]))
            cosine = way_x * its_x + way_y * its_y
            opposite = role == WALKING and cosine < np.float32(CROSSING) and rank != 0
            # Some knots no shoving can undo, such as idle units in a tunnel, or two files at a junction.
            # Where one is much heavier or larger, the other can mostly still get out of the way.
            alike = max(mass, its_mass) <= np.float32(TOO_HEAVY) * min(mass, its_mass)
            alike &= both <= np.float32(3.0) * min(radius, manners[j, RADIUS])
            knotted = alike or (kind | its_kind) & 8 != 0 or depth > np.float32(3 * SOLID)
            if (kind | its_kind) & 4 and knotted and (opposite or its_role != role):
                if min(my_stall, its_stall) < 0:
                    if my_stall < 0 and depth > np.float32(SOLID):
                        stalled[me] = min(stalled[me], np.float32(-3 * dt))
                    dodges[i, k], pushes[i, k] = ZERO, np.float32(my_stall >= 0 and its_toward <= 0)
                    continue
                stuck = (
                    my_stall >= (LOCKED if rank == 0 else LOCKED / 2)
                    if its_role == IDLING
                    else its_kind & 4 != 0
                )
                in_the_way = depth > np.float32(-0.1 if toward > 0 else FIRM if its_role == IDLING else 1)
                if kind & 4 and stuck and manners[i, JAM] == 1 and in_the_way:
                    stalled[me] = -SQUEEZE_TIME

            if its_role != role:
                heavy, push = _of_walker_and_idler(mass, its_mass, role == WALKING)
                # An idle unit steps aside, but not at once for one that is much lighter or shares its goal.
                steps = its_stall > 2 if rank == 0 else jam == 1 or not heavy
                dodge = np.float32(heavy and kind & 8 == 0 if role == WALKING else steps)
                depth -= np.float32(IDLE_SOFTNESS)
            else:
                lose, passage = ZERO, max(manners[i, PASSAGE], manners[j, PASSAGE])
                head_on = opposite and cosine < np.float32(HEAD_ON)
                if passage == NARROWS and (head_on or (opposite and min(toward, its_toward) > 0)):
                    # One that has waited very long goes first, or an endless stream would starve it.
                    overdue = int(thwarted[other] >= DESPAIR) - int(thwarted[me] >= DESPAIR)
                    lose = np.float32(overdue) if overdue else np.sign(rank)
                elif not (head_on or (opposite and passage == OPEN)):
                    summed = np.sqrt(max(np.float32(2.0) * (ONE + cosine), np.float32(1e-4)))
                    lose = _clamp(np.float32(QUEUE) * (toward - its_toward) / summed, -ONE)
                elif passage == CORRIDOR:
                    lose = np.float32(LANE) * _clamp(manners[i, ASTRAY] - manners[j, ASTRAY], -ONE)
                    # A straggler that is being swept along gets the right of way, and the stream parts.
                    swept = (thwarted[other] - thwarted[me]) * np.float32(1 / SWEPT)
                    lose = _clamp(lose + np.copysign(_clamp(abs(swept) - ONE, ZERO), swept), -ONE)
                    news = blend * (np.float32(LANE) * jam - manners[i, OPPOSED])
                    opposed[me] = max(opposed[me], manners[i, OPPOSED] + news)
                elif passage == OPEN and head_on and max(toward, its_toward) > 0:
                    opposed[me] = max(opposed[me], manners[i, OPPOSED] + blend * (jam - manners[i, OPPOSED]))
                push = _by_mass(mass, its_mass, _claim(thwarted[me]), _claim(thwarted[other]), jam * lose)
                dodge = push if push > np.float32(UNHEEDED) else ZERO
            firm = _clamp((depth - np.float32(FIRM)) * np.float32(1 / (SOLID - FIRM)), ZERO)
            firm *= np.float32(opposite or kind & its_kind & 8 == 0)  # as in `queue_up`
            dodges[i, k] = dodge + firm * (HALF - dodge) if its_role == role else dodge
            pushes[i, k] = push + firm * (HALF - push)
