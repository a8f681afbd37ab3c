"""Sharing out the places in the ring round each target, and leading each attacker round to its own.

Points are complex numbers. A ring is cut into as many equal places as fit, turned to suit the first comer.
"""

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import Place, SteerMode, Travel
from rabble.engine.kernels import kernel, lean_kernel

Longs = NDArray[np.int64]
Codes = NDArray[np.int32]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
Points = NDArray[np.complex64]

KEEP_ON, GO, STAND, WAIT = range(4)  # what an attacker is to do

_WAITING, _CLAIMED, _TAKEN = int(Place.WAITING), int(Place.CLAIMED), int(Place.TAKEN)
_IDLE, _HOLD, _MOVING = int(SteerMode.IDLE), int(SteerMode.HOLD), int(Travel.MOVING)
_BLOCKED = int(Travel.BLOCKED)
_FREE, _OCCUPIED, _WALLED = range(3)

# In the attacker's radii:
_CLAIM_FROM = 14.0  # from the ring
_WAIT_AT = 5.0  # from the ring, which leaves a lane...
_LANE = 2.2  # ...here
_LOYALTY = 1.5  # how much nearer a rival must be to take a claim over
_WAY_ROUND = 8.0  # from the ring, within which a way to its far side must lie
_THERE, _NEARLY_THERE, _STILL_THERE = 0.08, 0.63, 0.7

_SQUEEZE = 0.85  # the part of their summed radii at which two bodies are in each other's way
_MOST_PLACES = 512
_TURNS = 24  # ways to turn a new ring by a wall, of which that with the most places is taken
_STEP_ROUND = 0.7  # radians
_LEAD = 0.5  # seconds by which the place of a moving target is led
_WALKING = 0.15  # the part of an attacker's top speed from which its target counts as moving
_HELD_UP, _CROWDED = 0.4, 0.6  # strains
_PATIENCE, _RESPITE = 2.5, 4.0  # seconds: one that is held up so long leaves the places to others so long
_LAST_TRY = 4.0  # seconds, beyond a walk half round the ring, after which empty places count as out of reach
_QUEUE = 4.0  # how far out those who are stuck wait, in radii of all the attackers' joint area
_SECTORS = 48
_MOST_CELLS = 64  # from the target, within which a way round is looked for


@kernel
def assign(
    order: Longs,
    rows: Longs,
    others: Longs,
    bodies: Longs,
    has_body: Mask,
    faction: Codes,
    walls: Mask,
    xy: Points,
    velocity: Points,
    radius: Floats,
    max_speed: Floats,
    mode: Codes,
    pace: Floats,
    strain: Floats,
    stuck_for: Floats,
    status: Codes,
    sent_to: Points,
    gap: Floats,
    place: Codes,
    bearing: Floats,
    thwarted: Floats,
    vacant: Codes,
    in_vain: Floats,
    seconds: float,
    moves: NDArray[np.int8],
    goals: Points,
    within: Floats,
) -> None:
    """`order` sorts `rows` into rings: by target, then largest body first, then by gap and id."""
    # Bodies that stand are hashed by cell, but for large ones, which all hang on the last chain.
    cell = 0.0
    for row in rows:
        cell += 4.0 * radius[row] / len(rows)
    buckets = 2 * len(bodies) + 1
    heads, chain = np.empty(buckets + 1, np.int64), np.empty(len(xy), np.int64)
    for bucket in range(buckets + 1):
        heads[bucket] = -1
    for row in bodies:
        if mode[row] == _HOLD or mode[row] == _IDLE or max_speed[row] == 0:
            bucket = buckets
            if radius[row] <= cell / 2:
                bucket = _hash(math.floor(xy[row].real / cell), math.floor(xy[row].imag / cell), buckets)
            chain[row], heads[bucket] = heads[bucket], row

    states, sides = np.empty(_MOST_PLACES, np.int64), np.empty(_SECTORS, np.int64)
    ring_of, slots = np.empty(len(xy), np.int64), np.empty(len(rows), np.int64)
    for row in bodies:
        ring_of[row] = -1
    angles, offs, scores = np.empty(len(rows)), np.empty(len(rows)), np.empty(len(rows))
    choices, spots = np.empty(len(rows), np.int64), np.empty(len(rows), np.complex128)
    first, first_of_target, area = 0, 0, 0.0
    while first < len(order):
        other, r, space = others[order[first]], float(radius[rows[order[first]]]), gap[rows[order[first]]]
        if other != others[order[first_of_target]]:
            first_of_target, area = first, 0.0
        for at in range(first, len(order) if area == 0 else 0):
            if others[order[at]] != other:
                break
            area += radius[rows[order[at]]] ** 2
        centre = complex(xy[other])
        size = float(radius[other]) if has_body[other] else 0.0
        ring = size + r + space
        count = min(int(math.pi / math.asin(r / ring) + 1e-4), _MOST_PLACES)
        step, side = math.tau / count, faction[rows[order[first]]]

        # Who is near enough to want a place, and by whose the ring is turned.
        end, anchor, rank, quiet = first, -1, np.inf, True
        while end < len(order):
            row = rows[order[end]]
            if others[order[end]] != other or radius[row] != r or gap[row] != space:
                break
            away = complex(xy[row]) - centre
            angles[end], offs[end] = math.atan2(away.imag, away.real), abs(away) - ring
            ring_of[row], slots[end], scores[end], choices[end] = first, -1, np.inf, -1
            quiet &= place[row] != _CLAIMED
            stuck = place[row] == _CLAIMED and strain[row] > _HELD_UP
            thwarted[row] = thwarted[row] + seconds if stuck or thwarted[row] < 0 else 0.98 * thwarted[row]
            if thwarted[row] > _PATIENCE:
                thwarted[row] = -_RESPITE
            near = offs[end] < _CLAIM_FROM * r and _in_sight(walls, centre, size, complex(xy[row]))
            held_up = strain[row] > _HELD_UP and (near or in_vain[row] > 0)
            if held_up or status[row] != _MOVING or (near and offs[end] < _WAIT_AT * r):
                in_vain[row] = min(in_vain[row] + seconds, 1e4)
            left_behind = place[row] == _WAITING and abs(sent_to[row] - centre) > 2 * r
            if left_behind or _walks(has_body[other], mode[other], velocity[other], max_speed[row]):
                in_vain[row] = 0.0
            if near and thwarted[row] >= 0:
                scores[end] = 0.0
                own = -2.0 if place[row] == _TAKEN else -1.0 if place[row] == _CLAIMED else abs(offs[end])
                own = min(own, -0.5) if in_vain[row] > _LAST_TRY else own
                if own < rank:
                    anchor, rank = end, own
            end += 1

        phase = 0.0
        if anchor >= 0:
            start = float(bearing[rows[order[anchor]]]) if rank < 0 else angles[anchor]
            turns = 1 if rank < 0 or end - first == 1 else _TURNS
            most, phase = -1, start
            # The last pass looks again at the best turn.
            for tried in range(turns + 1):
                trial, free = (
                    start + step * (tried / turns - (2 * tried > turns)) if tried < turns else phase,
                    0,
                )
                for slot in range(count):
                    spot = centre + cmath.rect(ring, trial + slot * step)
                    state = _FREE
                    if not (_fits(walls, spot, r) and _in_sight(walls, centre, size, spot)):
                        state = _WALLED
                    else:
                        reach = r + cell / 2
                        left, top = (
                            math.floor((spot.real - reach) / cell),
                            math.floor((spot.imag - reach) / cell),
                        )
                        across = math.floor((spot.real + reach) / cell) - left + 1
                        cells = across * (math.floor((spot.imag + reach) / cell) - top + 1)
                        for at in range(cells + 1):
                            body = heads[
                                _hash(left + at % across, top + at // across, buckets)
                                if at < cells
                                else buckets
                            ]
                            while body >= 0:
                                # An idle friend makes way.
                                firm = mode[body] == _HOLD or max_speed[body] == 0 or faction[body] != side
                                on_it = abs(xy[body] - spot) < _SQUEEZE * (r + radius[body])
                                if on_it and firm and body != other and ring_of[body] != first:
                                    state = _OCCUPIED
                                body = chain[body]
                        for at in range(first_of_target, first):
                            both = r + radius[rows[order[at]]]
                            if slots[at] >= 0 and abs(spots[at] - spot) < _SQUEEZE * both:
                                state = _OCCUPIED
                    states[slot] = state
                    free += state != _WALLED
                if free > most:
                    most, phase = free, trial
                if free == count or turns == 1:
                    break

            # Those in their places keep them. The rest go to the shortest walks, one by one.
            for at in range(first, end):
                row = rows[order[at]]
                if scores[at] == 0 and place[row] == _TAKEN:
                    slot = math.floor((bearing[row] - phase) / step + 0.5) % count
                    spot = centre + cmath.rect(ring, phase + slot * step)
                    if states[slot] == _FREE and abs(xy[row] - spot) < _STILL_THERE * r:
                        slots[at], states[slot], scores[at] = slot, _OCCUPIED, np.inf
            # So does one that has given up, but has been pushed into a place since.
            for at in range(first, end):
                row = rows[order[at]]
                idle = place[row] == _WAITING and status[row] != _MOVING
                if idle and in_vain[row] > _LAST_TRY / 2 and abs(offs[at]) < r / 2:
                    slot = math.floor((angles[at] - phase) / step + 0.5) % count
                    spot = centre + cmath.rect(ring, phase + slot * step)
                    if states[slot] == _FREE and abs(xy[row] - spot) < _NEARLY_THERE * r:
                        slots[at], states[slot], scores[at] = slot, _OCCUPIED, np.inf
                        place[row], thwarted[row] = _TAKEN, 0.0
            # A place in the angle of a wall is shut off once its neighbour is taken, but to one who is in.
            for slot in range(count):
                before, after = states[(slot - 1) % count], states[(slot + 1) % count]
                if states[slot] == _FREE and before * after == _WALLED * _OCCUPIED:
                    beside = phase + (slot + (1 if before == _WALLED else -1)) * step
                    shut = not _fits(walls, centre + cmath.rect(ring, beside), 3 * r)
                    shut &= not _fits(walls, centre + cmath.rect(ring + _LANE * r, phase + slot * step), r)
                    for at in range(first, end):
                        shut &= math.hypot(offs[at], ring * _wrap(phase + slot * step - angles[at])) > r
                    states[slot] = _OCCUPIED if shut else _FREE
            empty = _count_free(states, count)
            for at in range(first, end):
                row = rows[order[at]]
                # Places that come and go with their own jostling are no news.
                if empty < vacant[row] or (empty > vacant[row] and quiet):
                    vacant[row], in_vain[row] = empty, 0.0
                if _resigned(in_vain[row], ring, r, max_speed[row]):
                    scores[at] = np.inf
            if empty:
                _find_sides(walls, centre, ring, r, sides)
            while True:
                best = -1
                for at in range(first, end):
                    if scores[at] < np.inf and (choices[at] < 0 or states[choices[at]] != _FREE):
                        row, scores[at] = rows[order[at]], np.inf
                        for slot in range(count):
                            if states[slot] == _FREE:
                                angle = phase + slot * step
                                walk = math.hypot(offs[at], (ring + r) * _wrap(angle - angles[at]))
                                if walk > 2 * r and sides[_sector(angle)] != sides[_sector(angles[at])]:
                                    continue
                                if place[row] != _WAITING and abs(_wrap(angle - bearing[row])) < step / 2:
                                    walk -= _LOYALTY * r
                                if walk < scores[at]:
                                    scores[at], choices[at] = walk, slot
                    if scores[at] < (np.inf if best < 0 else scores[best]):
                        best = at
                if best < 0:
                    break
                slots[best], states[choices[best]], scores[best] = choices[best], _OCCUPIED, np.inf

        # Those who have stopped farther out are called in for a place that nobody nearer is left to take.
        wanted = anchor < 0 or _count_free(states, count) > 0
        for at in range(first, end):
            if wanted and slots[at] < 0 and offs[at] < _WAIT_AT * r:
                wanted = not _in_sight(walls, centre, size, complex(xy[rows[order[at]]]))
        for at in range(first, end):
            index = order[at]
            row, slot = rows[index], slots[at]
            walks = _walks(has_body[other], mode[other], velocity[other], max_speed[row])
            drift = complex(velocity[other]) * _LEAD if walks else 0j
            moving, had_place = status[row] == _MOVING, place[row] != _WAITING
            if slot < 0:
                bearing[row] = _wrap(phase) if anchor >= 0 else bearing[row]
                place[row], pace[row], goals[index], within[index] = (
                    _WAITING,
                    1.0,
                    centre,
                    ring + _WAIT_AT * r,
                )
                moved = abs(sent_to[row] - centre)
                crowded = strain[row] > _CROWDED and not walks
                near = offs[at] <= (_CLAIM_FROM if crowded else _WAIT_AT) * r
                near = near and _in_sight(walls, centre, size, complex(xy[row]))
                near |= stuck_for[row] > _PATIENCE and not walks and offs[at] < _QUEUE * math.sqrt(area)
                if near or thwarted[row] < 0 or _resigned(in_vain[row], ring, r, max_speed[row]):
                    moves[index] = WAIT if moving or mode[row] != _IDLE or moved > r else KEEP_ON
                elif had_place or moved > (0.1 * offs[at] if moving else 2 * r):
                    moves[index] = GO
                elif not moving and _WAIT_AT * r < offs[at] and wanted:
                    moves[index] = GO if status[row] != _BLOCKED else KEEP_ON
                continue
            angle = _wrap(phase + slot * step)
            spots[at] = spot = centre + cmath.rect(ring, angle)
            # One that stopped to the side of its place would shut its neighbour out.
            aside, standing = ring * abs(_wrap(angle - angles[at])), place[row] == _TAKEN and not moving
            loose = standing or thwarted[row] > _PATIENCE / 4
            there = abs(xy[row] - spot) < (_STILL_THERE if walks else _THERE) * r
            there |= (
                loose and aside < (_STILL_THERE if standing else 2 * _THERE) * r and abs(offs[at]) < r / 2
            )
            # When nothing else stirs, it settles for as near as walls and neighbours let it get.
            settles = in_vain[row] > _LAST_TRY / 2 and abs(offs[at]) < r / 2
            settles &= strain[row] > _HELD_UP or not moving
            there |= settles and abs(xy[row] - spot) < _NEARLY_THERE * r
            place[row], bearing[row], pace[row] = _TAKEN if there else _CLAIMED, angle, 1.0
            if there and not walks:
                moves[index], goals[index] = STAND if moving or mode[row] != _HOLD else KEEP_ON, spot
                continue
            # The way round is the shorter, unless only the longer is free of walls.
            turn = _wrap(angle - angles[at])
            sign = 1 if turn > 0 else -1
            passed = int(abs(turn) / step)
            if _walled(states, count, slot, -sign, passed):
                other_way = not _walled(states, count, slot, sign, int((math.tau - abs(turn)) / step))
                turn = turn - sign * math.tau if other_way else 0.0
            if abs(turn) > 0.6 * step:
                for eighths in range(8, 0, -1):
                    ahead = angles[at] + min(max(turn, -_STEP_ROUND), _STEP_ROUND) * eighths / 8
                    lane = centre + cmath.rect((ring + _LANE * r) / math.cos(_STEP_ROUND / 3), ahead)
                    if _fits(walls, lane, r):
                        spot = lane if abs(lane - xy[row]) > r else spot
                        break
            if walks:
                spot = spot + drift if _fits(walls, spot + drift, r) else spot
                pace[row] = min(abs(spot - xy[row]) / (_LEAD * max(max_speed[row], 1e-6)), 1.0)
            goals[index] = spot
            moves[index] = KEEP_ON if moving and abs(sent_to[row] - spot) < 0.05 * r else GO
        first = end


@lean_kernel
def _hash(x: int, y: int, buckets: int) -> int:
    return ((x * 0x2545F491 + y * 0x61C88647) & 0xFFFFFFFF) * buckets >> 32


@lean_kernel
def _wrap(angle: float) -> float:
    return (angle + math.pi) % math.tau - math.pi


@lean_kernel
def _walks(has_body: bool, mode: int, velocity: complex, attackers_speed: float) -> bool:
    return has_body and mode != _IDLE and abs(velocity) > _WALKING * attackers_speed


@lean_kernel
def _resigned(in_vain: float, ring: float, radius: float, speed: float) -> bool:
    """Whether it has stopped trying, until a place is taken or freed."""
    return (in_vain - _LAST_TRY) * speed > _WAIT_AT * radius + math.pi * (ring + _LANE * radius)


@lean_kernel
def _count_free(states: Longs, count: int) -> int:
    free = 0
    for slot in range(count):
        free += states[slot] == _FREE
    return free


@lean_kernel
def _sector(angle: float) -> int:
    return math.floor(angle * (_SECTORS / math.tau) + 0.5) % _SECTORS


@kernel
def _find_sides(walls: Mask, centre: complex, ring: float, radius: float, sides: Longs) -> None:
    """Number the parts into which walls and a full ring cut the ground nearby, as at a door, by sector."""
    sides[:] = -1
    if not walls.size:
        return
    half = min(int(ring + _WAY_ROUND * radius) + 2, _MOST_CELLS)
    left, top, across = math.floor(centre.real) - half, math.floor(centre.imag) - half, 2 * half + 1
    parts, stack = np.empty(across * across, np.int64), np.empty(across * across, np.int64)
    for y in range(across):
        for x in range(across):
            off_x, off_y = left + x + 0.5 - centre.real, top + y + 0.5 - centre.imag
            shut = off_x * off_x + off_y * off_y < (ring + radius) ** 2 or _is_wall(walls, left + x, top + y)
            parts[y * across + x] = -1 if shut else _SECTORS
    for sector in range(_SECTORS):
        lane = centre + cmath.rect(ring + _LANE * radius, sector * (math.tau / _SECTORS))
        x, y = math.floor(lane.real) - left, math.floor(lane.imag) - top
        if not (0 <= x < across and 0 <= y < across):
            continue
        first, waiting = y * across + x, 0
        if parts[first] == _SECTORS:
            parts[first], stack[0], waiting = sector, first, 1
        while waiting:
            waiting -= 1
            y, x = divmod(stack[waiting], across)
            for to_x, to_y in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
                if 0 <= to_x < across and 0 <= to_y < across and parts[to_y * across + to_x] == _SECTORS:
                    parts[to_y * across + to_x], stack[waiting] = sector, to_y * across + to_x
                    waiting += 1
        sides[sector] = parts[first]
    # The sectors of a wall go to the nearer side.
    open_sides = sides.copy()
    for sector in range(_SECTORS):
        for apart in range(1, _SECTORS // 2 + 1):
            if sides[sector] >= 0:
                break
            sides[sector] = max(open_sides[(sector + apart) % _SECTORS], open_sides[sector - apart])


@lean_kernel
def _walled(states: Longs, count: int, slot: int, sign: int, places: int) -> bool:
    walled = False
    for apart in range(1, places + 1):
        walled |= states[(slot + sign * apart) % count] == _WALLED
    return walled


@lean_kernel
def _is_wall(walls: Mask, x: int, y: int) -> bool:
    return not (0 <= x < walls.shape[1] and 0 <= y < walls.shape[0]) or bool(walls[y, x])


@lean_kernel
def _fits(walls: Mask, spot: complex, radius: float) -> bool:
    """Whether a body can stand there, or so nearly that a wall pushes it only a little."""
    reach = 0.93 * radius
    for y in range(
        math.floor(spot.imag - reach), math.floor(spot.imag + reach) + 1 if walls.size else -(2**40)
    ):
        for x in range(math.floor(spot.real - reach), math.floor(spot.real + reach) + 1):
            if _is_wall(walls, x, y):
                dx, dy = (
                    max(x - spot.real, spot.real - x - 1, 0.0),
                    max(y - spot.imag, spot.imag - y - 1, 0.0),
                )
                if dx * dx + dy * dy < reach * reach:
                    return False
    return True


@lean_kernel
def _in_sight(walls: Mask, centre: complex, size: float, spot: complex) -> bool:
    """From the target's edge. Its own cell does not count, so that it may be a tower on a wall."""
    distance = abs(spot - centre)
    for sample in range(int(2 * (distance - size)) if walls.size else 0):
        point = spot + (centre - spot) * (0.5 * (sample + 1) / distance)
        x, y = math.floor(point.real), math.floor(point.imag)
        if _is_wall(walls, x, y) and (x != math.floor(centre.real) or y != math.floor(centre.imag)):
            return False
    return True
