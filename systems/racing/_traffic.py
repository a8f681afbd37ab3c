"""What a driver does about the cars and obstacles round it: a lane, room at its sides, and a top speed."""

import math

import numpy as np

from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.lanes import on_stack
from rabble.systems.racing.columns import Array, Bodies, Discs, Drivers, Machines, Racers
from rabble.systems.racing.course import Course

# The columns of `advice`, which has a row for each driver.
LEFTMOST, RIGHTMOST, SPEED_LIMIT, BESIDE, AHEAD, PASSING, PASSING_SPEED = range(7)
ADVICE = 7

_RACING, _OVERTAKING = 0, 2
_MOST_SEEN = 12
_ROW, _GAP, _OFFSET, _SPEED, _DRIFT, _LONG, _WIDE, _WHEN, _THEN, _MEETING = range(10)
_SEEN_SIZE = _MOST_SEEN * 10
_ELBOW_ROOM = 0.45
_HORIZON = 1.8  # seconds
_SIDESTEP = 3.0  # cells a second that a driver counts on, across the road
_STOPPED = 2.0


@inlined
def _towards(value: float, most: float) -> float:
    return min(max(value, -most), most)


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
    course: Course,
    scratch: Array,
    advice: Array,
) -> None:
    """`scratch` chains the cars and then the obstacles by whole cells of progress: links, then heads."""
    nodes, lanes, things = course.nodes, course.lanes, len(cars) + len(obstacles)
    cells = len(scratch) - things
    for cell in range(cells):
        scratch[things + cell] = -1
    for index in range(things):
        if index >= len(cars):
            progress = discs.progress[obstacles[index - len(cars)]]
        elif bodies.ghost[cars[index]]:
            continue
        else:
            progress = racers.progress[cars[index]]
        head = things + min(int(progress % course.length), cells - 1)
        scratch[index], scratch[head] = scratch[head], index

    seen = on_stack(_SEEN_SIZE, np.float64)
    for index in range(len(rows)):
        car, told = rows[index], advice[index]
        told[LEFTMOST], told[RIGHTMOST], told[SPEED_LIMIT] = -math.inf, math.inf, math.inf
        told[BESIDE] = told[AHEAD] = told[PASSING] = -1
        row = racers.row[car]
        if not 0 <= row < len(nodes):
            continue
        first, count, offset = nodes[row]["first"], nodes[row]["count"], racers.offset[car]
        vx, vy = bodies.velocity[car, 0], bodies.velocity[car, 1]
        speed = max(0.0, vx * nodes[row]["tx"] + vy * nodes[row]["ty"])
        traction = machines.grip[car] * racers.surface_grip[car]
        braking = 0.6 * min(machines.braking[car], traction)

        found, back = 0, 3 + int(bodies.length[car])
        at = first + (row - first - back) % count
        cell = min(int(nodes[at]["progress"]), cells - 1)
        for step in range(-back, min(10 + int(max(speed * 1.4, speed * speed / (2 * braking))), count // 2)):
            node = nodes[at]
            at = node["ahead"]
            last = min(int(nodes[at]["progress"]), cells - 1)
            while cell != last:
                thing = scratch[things + cell]
                cell = cell + 1 if cell + 1 < cells else 0
                while thing >= 0 and found < _MOST_SEEN:
                    is_car = thing < len(cars)
                    other = cars[thing] if is_car else obstacles[thing - len(cars)]
                    thing = scratch[thing]
                    if other == car or (is_car and bodies.ghost[car]):
                        continue
                    tx, ty = node["tx"], node["ty"]
                    dx, dy = bodies.xy[other, 0] - node["x"], bodies.xy[other, 1] - node["y"]
                    across, past = dy * tx - dx * ty, dx * tx + dy * ty
                    if abs(across) > node["half_width"] + 4 + (0 if is_car else discs.radius[other]):
                        continue  # it is on the other road of a fork
                    gap = step + past - racers.along[car]
                    if abs(gap) < 6:  # rows crowd together on the inside of a bend
                        dx, dy = (
                            bodies.xy[other, 0] - bodies.xy[car, 0],
                            bodies.xy[other, 1] - bodies.xy[car, 1],
                        )
                        gap = (dx * (tx + nodes[row]["tx"]) + dy * (ty + nodes[row]["ty"])) / 2
                    onward = drift = 0.0
                    long = wide = discs.radius[other]
                    if is_car:
                        onward = bodies.velocity[other, 0] * tx + bodies.velocity[other, 1] * ty
                        drift = bodies.velocity[other, 1] * tx - bodies.velocity[other, 0] * ty
                        cos, sin = math.cos(float(bodies.angle[other])), math.sin(float(bodies.angle[other]))
                        spine, wide = (
                            max(0.0, bodies.length[other] - bodies.width[other]),
                            bodies.width[other],
                        )
                        long = (wide + spine * abs(cos * tx + sin * ty)) / 2
                        wide = (wide + spine * abs(sin * tx - cos * ty)) / 2
                    long += bodies.length[car] / 2
                    when = max(0.0, gap - long) / max(speed - onward, 2.0 if onward > _STOPPED else 6.0)
                    # Where across the road it will be when they meet: most cars keep to the racing line.
                    wait = min(when, 1.0)
                    meeting = first + (row - first + max(0, int(gap + max(onward, 0.0) * wait))) % count
                    line = lanes[_RACING, node["behind"]]["offset"]
                    then = across + drift * min(wait, 0.3)
                    if onward > _STOPPED and abs(across - line) < 0.8:
                        then = across + lanes[_RACING, meeting]["offset"] - line
                    to = found * 10
                    seen[to + _ROW], seen[to + _GAP], seen[to + _OFFSET] = other, gap, across
                    seen[to + _SPEED], seen[to + _DRIFT], seen[to + _LONG] = onward, drift, long
                    seen[to + _WIDE] = wide + bodies.width[car] / 2 + _ELBOW_ROOM
                    seen[to + _WHEN], seen[to + _THEN], seen[to + _MEETING] = when, then, meeting
                    found += 1

        own = int(drivers.line[car])
        if found == 0:
            drivers.lane[car] = own
            continue

        for to in range(0, found * 10, 10):
            gap, across, closing = seen[to + _GAP], seen[to + _OFFSET], speed - seen[to + _SPEED]
            if abs(gap) < seen[to + _LONG] + 0.3 + max(0.0, 0.25 * (closing if gap > 0 else -closing)):
                if abs(across - offset) < 0.5 * seen[to + _WIDE]:
                    continue  # nose to tail
                if across > offset:
                    edge = across + min(0.0, 0.3 * seen[to + _DRIFT]) - seen[to + _WIDE]
                    told[RIGHTMOST] = min(told[RIGHTMOST], edge)
                else:
                    edge = across + max(0.0, 0.3 * seen[to + _DRIFT]) + seen[to + _WIDE]
                    told[LEFTMOST] = max(told[LEFTMOST], edge)
                told[BESIDE] = seen[to + _ROW]

        best, least, worst = own, math.inf, 0.0
        for lane in range(len(lanes)):
            cost = 0.0 if lane == own else 0.08 if lane == _OVERTAKING else 0.14
            cost -= 0.05 if lane == drivers.lane[car] else 0.0
            astray = offset - lanes[lane, row]["offset"]
            cost += 0.01 * abs(astray)
            for to in range(0, found * 10, 10):
                gap, onward, when = seen[to + _GAP], seen[to + _SPEED], seen[to + _WHEN]
                is_stopped = onward < _STOPPED
                if gap < (-seen[to + _LONG] if is_stopped else 0.0) or when > _HORIZON:
                    continue
                if not is_stopped and (onward > speed + 1.5 or not drivers.overtakes[car]):
                    continue
                goal = lanes[lane, int(seen[to + _MEETING])]["offset"]
                goal = min(max(goal, told[LEFTMOST]), told[RIGHTMOST]) if when < 0.5 else goal
                then, wide = seen[to + _THEN], seen[to + _WIDE]
                reached = goal + astray - _towards(astray, _SIDESTEP * when)
                overlap = max(0.0, 1 - abs(goal - then) / wide)
                clash = (0.5 + 0.5 * overlap) if overlap > 0 else 0.0
                if (goal - then) * (reached - then) < 0:  # it would have to go through the thing
                    clash += min(1.0, abs(reached - then) / wide)
                clash += 0.2 * max(0.0, 1 - abs(reached - then) / wide)
                clash *= (1.2 - when / _HORIZON) * (3.0 if is_stopped else 1 + 0.1 * max(0.0, speed - onward))
                cost += clash
                if lane == own and clash > worst:
                    worst, told[PASSING], told[PASSING_SPEED] = clash, seen[to + _ROW], onward
            if cost < least:
                best, least = lane, cost
        drivers.lane[car] = best

        astray = offset - lanes[best, row]["offset"]
        for to in range(0, found * 10, 10):
            gap, onward, wide = seen[to + _GAP], max(0.0, seen[to + _SPEED]), seen[to + _WIDE] - _ELBOW_ROOM
            if gap < 0.5 * seen[to + _LONG]:
                continue
            room = gap - seen[to + _LONG]
            goal = lanes[best, int(seen[to + _MEETING])]["offset"]
            sidestep = min(0.7 * _SIDESTEP * seen[to + _WHEN], 0.3 * max(room, 0.0) + onward)
            reached = min(max(goal + astray - _towards(astray, sidestep), told[LEFTMOST]), told[RIGHTMOST])
            is_in_line = room < 1 + 0.15 * (speed - onward) and abs(offset - seen[to + _OFFSET]) < wide
            if is_in_line or abs(reached - seen[to + _THEN]) < wide + 0.15:
                kept = 1.5 if onward < _STOPPED else 0.5 + 0.02 * speed
                limit = math.sqrt(max(0.0, onward * onward + 2 * braking * (room - kept)))
                if onward < _STOPPED and abs(goal - seen[to + _THEN]) > wide:
                    limit = max(limit, 2.5)  # a car steers round nothing while it stands
                if limit < told[SPEED_LIMIT]:
                    told[SPEED_LIMIT], told[AHEAD] = limit, seen[to + _ROW]
