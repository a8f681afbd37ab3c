"""Finds each car on the track, keeps it inside the barriers, and counts its laps."""

import math

from rabble.engine.kernels import lean_kernel
from rabble.systems.racing.columns import Array, Bodies, Racers
from rabble.systems.racing.course import Course

LAP, FINISH, FALSE_START, BUMP = 1, 2, 4, 8
NOTABLE_BUMP = 1.0  # gentler ones send no event

_JUMP = 3.0  # a move this much longer than its speed explains was not driven
_HOP = 5.0  # the most that a jump may gain, so that a game can set a car back on the road
_GRID_SLACK = 0.25
_BARRIER_BOUNCE, _BARRIER_FRICTION = 0.2, 0.4
_BARRIER_TURN = 0.35  # the spin, for each unit of closing speed, that swings a car along the barrier


@lean_kernel
def _nearest(nodes: Array, row: int, x: float, y: float) -> tuple[int, float, float]:
    """Walks from `row`, so that another stretch that passes close by is never taken for this one."""
    least = (nodes[row]["x"] - x) ** 2 + (nodes[row]["y"] - y) ** 2
    for way in range(2):
        while True:
            step = nodes[row]["behind"] if way else nodes[row]["ahead"]
            squared = (nodes[step]["x"] - x) ** 2 + (nodes[step]["y"] - y) ** 2
            if squared >= least:
                break
            row, least = step, squared
    node = nodes[row]
    dx, dy = x - node["x"], y - node["y"]
    return row, dx * node["tx"] + dy * node["ty"], dy * node["tx"] - dx * node["ty"]


@lean_kernel
def _search(nodes: Array, x: float, y: float) -> int:
    best, least = 0, math.inf
    for row in range(len(nodes)):
        squared = (nodes[row]["x"] - x) ** 2 + (nodes[row]["y"] - y) ** 2
        if squared < least:
            best, least = row, squared
    return best


@lean_kernel
def follow(
    rows: Array,
    bodies: Bodies,
    racers: Racers,
    course: Course,
    laps: int,
    runoff: float,
    time: float,
    dt: float,
    news: Array,
) -> int:
    """`time` is the race's, at the tick's start. Returns all of the cars' `news` together."""
    nodes, length, all_news = course.nodes, course.length, 0
    for index in range(len(rows)):
        car = rows[index]
        x, y = float(bodies.xy[car, 0]), float(bodies.xy[car, 1])
        vx, vy = bodies.velocity[car, 0], bodies.velocity[car, 1]
        is_new = not 0 <= racers.row[car] < len(nodes)
        moved = math.sqrt((x - racers.found_at[car, 0]) ** 2 + (y - racers.found_at[car, 1]) ** 2)
        jumped = is_new or moved > _JUMP + (abs(vx) + abs(vy) + bodies.impact[car]) * dt
        row, along, offset = _nearest(nodes, _search(nodes, x, y) if jumped else racers.row[car], x, y)
        beyond = abs(offset) - nodes[row]["half_width"]
        if beyond > 0 and nodes[row]["twin"] >= 0:
            twin, twin_along, twin_offset = _nearest(nodes, int(nodes[row]["twin"]), x, y)
            if abs(twin_offset) - nodes[twin]["half_width"] < beyond - 0.05:
                row, along, offset = twin, twin_along, twin_offset
                beyond = abs(offset) - nodes[row]["half_width"]
        node = nodes[row]
        tx, ty = node["tx"], node["ty"]

        if beyond + max(bodies.length[car], bodies.width[car]) / 2 > runoff:
            side = 1.0 if offset > 0 else -1.0
            nx, ny = -ty * side, tx * side
            cos, sin = math.cos(float(bodies.angle[car])), math.sin(float(bodies.angle[car]))
            into = cos * nx + sin * ny
            reach = (abs(into) * max(0.0, bodies.length[car] - bodies.width[car]) + bodies.width[car]) / 2
            depth = beyond + reach - runoff
            if depth > 0:
                x -= nx * depth
                y -= ny * depth
                offset -= side * depth
                beyond -= depth
                bodies.xy[car, 0], bodies.xy[car, 1] = x, y
                closing = vx * nx + vy * ny
                if closing > 0:
                    sliding = vx * tx + vy * ty
                    rubbed = min(max(sliding, -_BARRIER_FRICTION * closing), _BARRIER_FRICTION * closing)
                    vx -= nx * closing * (1 + _BARRIER_BOUNCE) + tx * rubbed
                    vy -= ny * closing * (1 + _BARRIER_BOUNCE) + ty * rubbed
                    bodies.velocity[car, 0], bodies.velocity[car, 1] = vx, vy
                    swing = (cos * ny - sin * nx) * (-1.0 if into > 0 else 1.0) * min(1.0, 2 * abs(into))
                    bodies.spin[car] += swing * min(_BARRIER_TURN * closing, 3.0)
                    if closing > bodies.impact[car]:
                        bodies.impact[car], bodies.struck[car] = closing, 0
                        bodies.contact[car, 0], bodies.contact[car, 1] = x + nx * reach, y + ny * reach

        before = racers.progress[car]
        gained = node["progress"] + along * node["gain"] - before
        # A jump counts as having driven backwards to where the car now is.
        gained -= length * (
            math.ceil((gained - _HOP) / length) if jumped else math.floor(gained / length + 0.5)
        )
        progress = before + gained
        if is_new:
            racers.placed_at[car], racers.lap_began[car] = progress, max(time, 0.0)
        racers.progress[car], racers.row[car], racers.along[car] = progress, row, along
        racers.offset[car], racers.on_road[car] = offset, beyond <= 0
        racers.surface_grip[car] = node["grip"] if beyond <= 0 else course.verge_grip
        racers.found_at[car, 0], racers.found_at[car, 1] = x, y
        onward = vx * tx + vy * ty
        racers.wrong_way[car] = onward < (0.5 if racers.wrong_way[car] else -3.0) and (
            math.cos(float(bodies.angle[car])) * tx + math.sin(float(bodies.angle[car])) * ty < 0
        )

        told = BUMP if bodies.impact[car] >= NOTABLE_BUMP else 0
        line = (racers.laps[car] + 1) * length
        if time < 0:
            if progress > racers.placed_at[car] + _GRID_SLACK and not racers.false_start[car]:
                racers.false_start[car] = True
                told |= FALSE_START
        elif progress >= line and not racers.finished[car]:
            crossed = time + dt * min(max((line - before) / max(gained, 1e-9), 0.0), 1.0)
            racers.last_lap[car] = crossed - racers.lap_began[car]
            racers.best_lap[car] = min(racers.best_lap[car], racers.last_lap[car])
            racers.lap_began[car] = crossed
            racers.laps[car] += 1
            told |= LAP
            if 0 < laps <= racers.laps[car]:
                racers.finished[car], racers.finish_time[car] = True, crossed
                told |= FINISH
        news[index] = told
        all_news |= told
    return all_news
