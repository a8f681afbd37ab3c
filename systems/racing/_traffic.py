"""What a driver does about the cars and obstacles round it: a lane, room at its sides, and a top speed."""

import math
from typing import Any

import numpy as np

from rabble.engine.kernels import lean_kernel
from rabble.systems.racing.columns import Array, Bodies, Discs, Drivers, Machines, Racers
from rabble.systems.racing.course import ABREAST_LEFT, ABREAST_RIGHT, OVERTAKING, RACING, Course

# For each driver: the offsets that it must keep within and how fast those move, a speed limit, and the rows
# (or -1) of what is beside it, what holds it up, and what it has left its line for.
ADVICE = np.dtype(
    [
        (name, "f8")
        for name in ("leftmost", "rightmost", "left_drift", "right_drift", "speed_limit", "passing_speed")
    ]
    + [(name, "i8") for name in ("beside", "ahead", "passing")]
)
# A thing as one driver sees it, along and across the road. `long` and `wide` are the gaps at which the two
# would touch. They meet in `when` seconds, at the track's row `meeting`, where its offset will be `then`.
SEEN = np.dtype(
    [(name, "f8") for name in ("gap", "offset", "speed", "drift", "long", "wide", "when", "then")]
    + [("row", "i8"), ("meeting", "i8"), ("brakes", "i8")]
)
MOST_SEEN = 12

_ELBOW_ROOM = 0.45
_HORIZON = 2.0  # seconds
_SIDESTEP = 3.0  # cells a second that a driver counts on, across the road
_STOPPED = 2.0
_TIME_COST = 1.5  # of a second lost in a slower lane, where being blocked costs about 1


@lean_kernel
def _size_up(
    thing: Any, car: int, speed: float, row: int, nodes: Array, racing: Array, bodies: Bodies
) -> None:
    """Adds the driver's own size to the thing's, and foresees their meeting."""
    thing["long"] += bodies.length[car] / 2
    thing["wide"] += bodies.width[car] / 2
    gap, onward = thing["gap"], max(thing["speed"], 0.0)
    thing["when"] = max(0.0, gap - thing["long"]) / max(speed - onward, 2.0 if onward > _STOPPED else 6.0)
    first, count, wait = nodes[row]["first"], nodes[row]["count"], min(thing["when"], 0.8)
    thing["meeting"] = first + (row - first + max(0, int(gap + onward * wait))) % count
    thing["then"] = thing["offset"] + thing["drift"] * min(wait, 0.3)
    line = racing[first + (row - first + int(gap)) % count]["offset"]
    if onward > _STOPPED and abs(thing["offset"] - line) < 2:  # most cars go as the racing line does
        room = nodes[thing["meeting"]]["half_width"] - 0.5
        thing["then"] = min(max(thing["offset"] + racing[thing["meeting"]]["offset"] - line, -room), room)


@lean_kernel
def _leave_room(told: Any, seen: Array, found: int, speed: float, offset: float) -> int:
    """Returns the sides on which a car runs close by: 1 for the left, and 2 for the right."""
    sides = 0
    for index in range(found):
        thing = seen[index]
        gap, apart, wide = thing["gap"], thing["offset"] - offset, thing["wide"] + _ELBOW_ROOM
        closing = speed - thing["speed"] if gap > 0 else thing["speed"] - speed
        if abs(gap) > thing["long"] + 0.6 + max(0.0, 0.3 * closing) or abs(apart) < 0.5 * wide:
            continue
        if apart > 0 and thing["offset"] - wide < told["rightmost"]:
            told["rightmost"], told["right_drift"] = thing["offset"] - wide, thing["drift"]
        elif apart < 0 and thing["offset"] + wide > told["leftmost"]:
            told["leftmost"], told["left_drift"] = thing["offset"] + wide, thing["drift"]
        told["beside"] = thing["row"]
        if thing["speed"] > _STOPPED:
            sides |= 2 if apart > 0 else 1
    return sides


@lean_kernel
def _let_by(told: Any, thing: Any, offset: float) -> int:
    """Lifts off for a car that is coming past. Returns the side to leave it, as `_leave_room` does."""
    if not -6 < thing["gap"] < thing["long"]:
        return 0
    apart, told["beside"] = thing["offset"] - offset, thing["row"]
    if abs(apart) > thing["wide"]:
        told["speed_limit"], told["ahead"] = min(told["speed_limit"], 0.85 * thing["speed"]), thing["row"]
    return 2 if (apart > 0 if abs(apart) > 0.5 else offset < 0) else 1


@lean_kernel
def _clash(thing: Any, goal: float, astray: float, speed: float) -> float:
    """How much the thing is in the way of a lane that is at `goal` where they meet."""
    then, when, is_stopped = thing["then"], thing["when"], thing["speed"] < _STOPPED
    wide = thing["wide"] + _ELBOW_ROOM * (1.5 if is_stopped else 1.0)
    reached = goal + astray - min(max(astray, -_SIDESTEP * when), _SIDESTEP * when)
    overlap = 1 - abs(goal - then) / wide
    clash = 0.3 + 0.7 * overlap if overlap > 0 else 0.0
    if (goal - then) * (reached - then) < 0:  # it would have to go through the thing
        clash += min(1.0, 2 * abs(reached - then) / wide)
    clash += (0.6 if is_stopped else 0.2) * max(0.0, 1 - abs(reached - then) / wide)
    weight = 4.0 if is_stopped else 1 + 0.1 * max(0.0, speed - thing["speed"])
    return float(clash * weight * (1.2 - when / _HORIZON))


@lean_kernel
def _keep_distance(
    told: Any,
    thing: Any,
    goal: float,
    astray: float,
    offset: float,
    speed: float,
    braking: float,
    queues: bool,
) -> None:
    onward, wide, room = max(0.0, thing["speed"]), thing["wide"], thing["gap"] - thing["long"]
    sidestep = min(0.7 * _SIDESTEP * thing["when"], 0.3 * max(room, 0.0) + onward)
    reached = goal + astray - min(max(astray, -sidestep), sidestep)
    reached = min(max(reached, told["leftmost"]), told["rightmost"])
    is_in_line = room < 0.5 + 0.15 * (speed - onward) and abs(offset - thing["offset"]) < wide
    is_clear = not is_in_line and (abs(reached - thing["then"]) > wide + 0.15 or room < 0)
    if is_clear and not (queues and onward > _STOPPED):
        return
    room -= 1.5 if onward < _STOPPED else 0.3 + 0.02 * speed
    limit = math.sqrt(max(0.0, onward * onward + 2 * braking * room))  # from which it stops behind the other
    if onward < _STOPPED:
        if abs(goal - thing["then"]) > wide:
            limit = max(limit, 2.5)  # a car steers round nothing while it stands
    elif room > 0:  # it closes up on a car that goes on, or it would never get a run at it
        limit = max(limit, onward + math.sqrt(braking * room * (0.15 if thing["brakes"] else 0.8)))
    if limit < told["speed_limit"]:
        told["speed_limit"], told["ahead"] = limit, thing["row"]


@lean_kernel
def advise(
    rows: Array,
    cars: Array,
    obstacles: Array,
    bodies: Bodies,
    machines: Machines,
    racers: Racers,
    drivers: Drivers,
    discs: Discs,
    hurrying: Array,
    course: Course,
    chains: Array,
    seen: Array,
    advice: Array,
) -> None:
    """`chains` is room to file the cars and obstacles by whole cells of progress: links, and then heads."""
    nodes, lanes, things = course.nodes, course.lanes, len(cars) + len(obstacles)
    cells = len(chains) - things
    for cell in range(cells):
        chains[things + cell] = -1
    for link in range(things):
        if link >= len(cars):
            progress = discs.progress[obstacles[link - len(cars)]]
        elif bodies.ghost[cars[link]]:
            continue
        else:
            progress = racers.progress[cars[link]]
        head = things + min(max(int(progress % course.length), 0), cells - 1)
        chains[link], chains[head] = chains[head], link

    for index in range(len(rows)):
        car, told = rows[index], advice[index]
        told["leftmost"], told["rightmost"], told["speed_limit"] = -math.inf, math.inf, math.inf
        told["beside"] = told["ahead"] = told["passing"] = -1
        told["left_drift"] = told["right_drift"] = told["passing_speed"] = 0.0
        row = racers.row[car]
        if not 0 <= row < len(nodes):
            continue
        first, count, offset = nodes[row]["first"], nodes[row]["count"], racers.offset[car]
        speed = max(
            0.0, bodies.velocity[car, 0] * nodes[row]["tx"] + bodies.velocity[car, 1] * nodes[row]["ty"]
        )
        braking = 0.6 * min(machines.braking[car], machines.grip[car] * max(racers.surface_grip[car], 0.01))

        found, back = 0, 4 + int(bodies.length[car])
        at = first + (row - first - back) % count
        cell = min(int(nodes[at]["progress"]), cells - 1)
        for step in range(-back, min(10 + int(max(speed * 1.6, speed * speed / (2 * braking))), count // 2)):
            node, at = nodes[at], nodes[at]["ahead"]
            last, tx, ty = min(int(nodes[at]["progress"]), cells - 1), node["tx"], node["ty"]
            while cell != last:
                link = chains[things + cell]
                cell = cell + 1 if cell + 1 < cells else 0
                while link >= 0 and found < len(seen):
                    is_car = link < len(cars)
                    other = cars[link] if is_car else obstacles[link - len(cars)]
                    link, thing = chains[link], seen[found]
                    dx, dy = bodies.xy[other, 0] - node["x"], bodies.xy[other, 1] - node["y"]
                    thing["row"], thing["offset"] = other, dy * tx - dx * ty
                    thing["long"] = thing["wide"] = 0.0 if is_car else discs.radius[other]
                    is_elsewhere = abs(thing["offset"]) > node["half_width"] + 4 + thing["wide"]
                    if is_elsewhere or other == car or (is_car and bodies.ghost[car]):
                        continue
                    thing["gap"] = step + dx * tx + dy * ty - racers.along[car]
                    if abs(thing["gap"]) < 6:  # rows crowd together on the inside of a bend
                        dx, dy = (
                            bodies.xy[other, 0] - bodies.xy[car, 0],
                            bodies.xy[other, 1] - bodies.xy[car, 1],
                        )
                        thing["gap"] = (dx * (tx + nodes[row]["tx"]) + dy * (ty + nodes[row]["ty"])) / 2
                    thing["speed"] = thing["drift"] = 0.0
                    thing["brakes"] = is_car and machines.brake[other] > 0.1
                    if is_car:
                        thing["speed"] = bodies.velocity[other, 0] * tx + bodies.velocity[other, 1] * ty
                        thing["drift"] = bodies.velocity[other, 1] * tx - bodies.velocity[other, 0] * ty
                        cos, sin = math.cos(float(bodies.angle[other])), math.sin(float(bodies.angle[other]))
                        spine = max(0.0, bodies.length[other] - bodies.width[other])
                        thing["long"] = (bodies.width[other] + spine * abs(cos * tx + sin * ty)) / 2
                        thing["wide"] = (bodies.width[other] + spine * abs(sin * tx - cos * ty)) / 2
                    _size_up(thing, car, speed, row, nodes, lanes[RACING], bodies)
                    found += 1

        own = best = drivers.line[car] + 0  # as a whole word, whatever the column's width
        if found == 0:
            drivers.lane[car] = own
            continue
        sides, soon = _leave_room(told, seen, found, speed, offset), first + (row - first + 6) % count
        for each in range(found):
            other = seen[each]["row"]
            has_priority = hurrying[other] or (racers.finished[car] and not racers.finished[other])
            if has_priority and seen[each]["speed"] > _STOPPED and not hurrying[car]:
                sides |= _let_by(told, seen[each], offset)
        least, worst = math.inf, 0.0
        for lane in range(len(lanes)):
            astray = offset - lanes[lane, row]["offset"]
            cost = 0.0 if lane == own else 0.06 if lane == OVERTAKING else 0.12
            cost += 0.02 * abs(astray) - (0.05 if lane == drivers.lane[car] else 0.0)
            cost += _TIME_COST * max(0.0, lanes[lane, row]["time"] - lanes[own, row]["time"])
            if sides & 1:
                cost += max(0.0, lanes[ABREAST_RIGHT, soon]["offset"] - lanes[lane, soon]["offset"])
            if sides & 2:
                cost += max(0.0, lanes[lane, soon]["offset"] - lanes[ABREAST_LEFT, soon]["offset"])
            now = lanes[lane, row]["offset"]
            cost += 0.5 * max(0.0, now - told["rightmost"], told["leftmost"] - now)
            for each in range(found):
                thing = seen[each]
                if thing["speed"] < _STOPPED:
                    matters = thing["gap"] > -thing["long"]
                else:
                    matters = drivers.overtakes[car] and thing["gap"] > 1 and thing["speed"] < speed + 1.5
                if matters and thing["when"] < _HORIZON:
                    clash = _clash(thing, lanes[lane, thing["meeting"]]["offset"], astray, speed)
                    cost += clash
                    if lane == own and clash > worst:
                        worst, told["passing"], told["passing_speed"] = clash, thing["row"], thing["speed"]
            if cost < least:
                best, least = lane, cost
        drivers.lane[car], astray = best, offset - lanes[best, row]["offset"]
        for each in range(found):
            thing = seen[each]
            if thing["gap"] > 0.5 * thing["long"]:
                goal = lanes[best, thing["meeting"]]["offset"]
                _keep_distance(told, thing, goal, astray, offset, speed, braking, not drivers.overtakes[car])
