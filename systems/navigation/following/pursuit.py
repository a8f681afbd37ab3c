"""The kernels that lead units along their paths, hand paths out, and find those that a change affects."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from rabble.components import SteerMode, Travel
from rabble.components.destination import Leg
from rabble.engine.kernels import inlined, lean_kernel

Singles = NDArray[np.float32]
Floats = NDArray[np.float64]
Codes = NDArray[np.int32]
Longs = NDArray[np.int64]
Flags = NDArray[np.bool_]
Point = tuple[float, float]
Body = tuple[int, float, float, float, float, float]  # its cell, x, y, radius, strain, and a tick's walk

MESH, CORNERS, ROADS = range(3)
AFTER, TWIN, CELL = range(3)  # as in cells.py, whose edits the disk cache would miss
_MOVING, _BLOCKED, _IDLE = int(Travel.MOVING), int(Travel.BLOCKED), int(SteerMode.IDLE)
_AHEAD, _LAST = int(Leg.AHEAD), int(Leg.LAST)

_LOOK_SECONDS = 0.25  # between looks ahead, for a unit that is not near a corner
_REST_SECONDS = 0.5  # between searches for one journey, at the least...
_CHASE_SECONDS = 3.0  # ...and at the most, after a goal far away
_CHASE_SHARE = 0.25  # of the time that it would take to get there
_NEW_GOAL = 4.0  # a goal that has moved further, and by half its distance, is another journey's
_GAIN = 0.95  # an opening is worth a search if it may bring the cost below this share
_SHARED = 0.15  # a unit takes another's path from within this share of its length
_ON_POINT = 0.02
_GENTLE = 0.3  # the cosine of a bend
_HELD_UP = 0.8  # the strain at which a unit no longer trusts its line
_HAIR = 2e-6
_GRAZE = 0.02  # of a radius: a body may touch a wall
_SQUARE = 0.65  # of a radius: a square that the round body surely covers
# In radii. Those that name a second number grow by so much at full strain, to let a crowd through.
_NEAR, _NEAR_CROWDED = 3.0, 6.0  # of a corner, where it looks ahead each tick
_TURN, _TURN_CROWDED = 1.0, 6.0  # of a point that it may not cut, where it turns for the next
_WIDE, _WIDE_CROWDED = 0.6, 8.0  # outside a corner, where it aims
_BOARD, _BOARD_CROWDED = 0.5, 4.0  # of a link's start
_LANE_CROWDED = 6.0  # to the side of a road
_ON_LINE = 0.25  # of its line, where it needs no sight of the end: a gap may be too tight to see through
_CARROT = 4.0  # along a road
_BESIDE = 4.0  # of another's start, or of a goal off the road


class Ground(NamedTuple):
    """A mesh's tables, or a graph's walls and radius."""

    kind: int
    xy: Floats
    edges: Longs
    firsts: Longs
    costs: Floats
    walls: Flags
    radius: float
    cheapest: float
    has_short_cuts: bool


class Units(NamedTuple):
    """Columns, by row. From `routed` on they are those of `WayRoute`."""

    ids: Longs
    crossing: Flags
    xy: Singles
    radius: Singles
    max_speed: Singles
    strain: Singles
    mode: Codes
    status: Codes
    goal: Singles
    within: Singles
    planned_goal: Singles
    stop_at: Singles
    reachable: Flags
    waypoint: Singles
    leg: Codes
    routed: Flags
    first: Codes
    step: Codes
    last: Codes
    end: Floats
    rate: Floats
    stale: Flags
    asked: Longs
    served: Longs
    at: Floats
    cell: Codes


# numba's own int() and float() keep a column's 32 bits, and each width would compile the helpers again.
_whole: Callable[[Any], int] = cast(Any, np.int64)
_wide: Callable[[Any], float] = cast(Any, np.float64)


@inlined
def _length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@lean_kernel
def _across_cells(
    xy: Floats,
    edges: Longs,
    firsts: Longs,
    costs: Floats,
    cell: int,
    x: float,
    y: float,
    to_x: float,
    to_y: float,
) -> float:
    """The dearest cost on a straight walk from a point of `cell`, or inf if it meets a wall."""
    if not 0 <= cell < len(costs):
        return math.inf
    # Begun just inside its cell, a walk along a wall stays on the open side.
    sum_x = sum_y = 0.0
    for a in range(firsts[cell], firsts[cell + 1]):
        sum_x, sum_y = sum_x + xy[a, 0] - x, sum_y + xy[a, 1] - y
    x, y = x + 1e-8 * sum_x, y + 1e-8 * sum_y
    dx, dy, start = to_x - x, to_y - y, cell
    hair = _HAIR * _length(dx, dy)
    for shift in (0.0, hair, -hair):  # one that grazes a corner is tried on both sides of it
        cell, dearest, grazes = start, 0.0, True
        for _ in range(len(costs)):
            dearest, out = max(dearest, costs[cell]), -1
            a = firsts[cell + 1] - 1
            tail = head = dx * (xy[a, 1] - y) - dy * (xy[a, 0] - x) + shift
            for b in range(firsts[cell], firsts[cell + 1]):
                head = dx * (xy[b, 1] - y) - dy * (xy[b, 0] - x) + shift
                if tail <= 0 < head:
                    out = b
                    break
                a, tail = b, head
            if out < 0:
                break
            ex, ey = xy[out, 0] - xy[a, 0], xy[out, 1] - xy[a, 1]
            short = ex * (to_y - xy[a, 1]) - ey * (to_x - xy[a, 0])
            if short >= 0 or short * short <= 1e-14 * (ex * ex + ey * ey):
                return dearest
            if edges[a, TWIN] < 0:
                grazes = min(-tail, head) <= hair
                break
            cell = edges[edges[a, TWIN], CELL]
        if shift == 0 and not grazes:
            break
    return math.inf


@lean_kernel
def _among_walls(walls: Flags, reach: float, x0: float, y0: float, x1: float, y1: float) -> float:
    """1 if a square body can go straight, or else inf. It is round, so it fits at its start anyway."""
    height, width = walls.shape
    length = _length(x1 - x0, y1 - y0)
    if height == 0 or length <= reach:
        return 1.0
    x0, y0 = x0 + (x1 - x0) * reach / length, y0 + (y1 - y0) * reach / length
    if x0 > x1:
        x0, y0, x1, y1 = x1, y1, x0, y0
    if not (x0 >= reach and x1 + reach < width and min(y0, y1) >= reach and max(y0, y1) + reach < height):
        return math.inf
    for x in range(int(x0 - reach), int(x1 + reach) + 1):
        enter = y0 + (y1 - y0) * min((x - reach - x0) / (x1 - x0), 1.0) if x - reach > x0 else y0
        leave = y0 + (y1 - y0) * max((x + 1 + reach - x0) / (x1 - x0), 0.0) if x + 1 + reach < x1 else y1
        for y in range(int(min(enter, leave) - reach), min(int(max(enter, leave) + reach) + 1, height)):
            if walls[y, x]:
                return math.inf
    return 1.0


@lean_kernel
def _look(ground: Ground, cell: int, x: float, y: float, to_x: float, to_y: float, share: float) -> float:
    """The dearest ground on the straight way, or inf. Among walls, `share` of the body must fit."""
    if ground.kind == MESH:
        return _across_cells(ground.xy, ground.edges, ground.firsts, ground.costs, cell, x, y, to_x, to_y)
    return _among_walls(ground.walls, (share - _GRAZE) * ground.radius, x, y, to_x, to_y)


@inlined
def _place(kind: int, xy: Singles, at: Floats, row: int) -> tuple[float, float]:
    return (at[row, 0], at[row, 1]) if kind == MESH else (_wide(xy[row, 0]), _wide(xy[row, 1]))


@inlined
def _point(points: Floats, step: int, last: int, end: Point) -> Point:
    return (points[step, 0], points[step, 1]) if 0 <= step < last else end


@inlined
def _ask(asked: Longs, row: int, due: int) -> None:
    if asked[row] == 0 or due < asked[row]:
        asked[row] = due


@lean_kernel
def review_goals(ground: Ground, u: Units, rows: Longs, now: int, dt: float) -> None:
    """Give a straight line to each unit with a new goal in sight. Queue the rest, when their time comes."""
    period, rest = max(int(_LOOK_SECONDS / dt), 1), int(_REST_SECONDS / dt)
    for row in rows:
        if u.status[row] != _MOVING:
            u.routed[row] = False
            if u.status[row] != _BLOCKED:
                u.asked[row] = 0
            continue
        gx, gy = _wide(u.goal[row, 0]), _wide(u.goal[row, 1])
        drift = _length(gx - u.planned_goal[row, 0], gy - u.planned_goal[row, 1])
        if (u.routed[row] and drift == 0) or u.crossing[row]:
            continue
        x, y = _place(ground.kind, u.xy, u.at, row)
        distance, cell = _length(gx - x, gy - y), _whole(u.cell[row])
        anew = drift > max(_NEW_GOAL, distance / 2)
        u.routed[row] &= not anew
        ending = u.routed[row] and u.step[row] == u.last[row]
        first_sight = not u.routed[row] and (drift > 0 or u.asked[row] == 0 or u.asked[row] == now)
        may_cut = (
            distance <= _BESIDE * u.radius[row]
            if ground.kind == ROADS
            else ending or not ground.has_short_cuts
        )
        if may_cut and (ending or first_sight or (now + u.ids[row]) % period == 0):
            dearest = _look(ground, cell, x, y, gx, gy, 1.0)
            underfoot = ground.costs[cell] if ending and 0 <= cell < len(ground.costs) else ground.cheapest
            if dearest <= underfoot:
                u.first[row] = u.step[row] = u.last[row] = -1
                u.routed[row], u.reachable[row], u.stale[row], u.asked[row] = True, True, False, 0
                u.planned_goal[row, 0] = u.stop_at[row, 0] = u.end[row, 0] = gx
                u.planned_goal[row, 1] = u.stop_at[row, 1] = u.end[row, 1] = gy
                u.rate[row] = dearest
                continue
        if not u.routed[row]:
            u.planned_goal[row, 0], u.planned_goal[row, 1], u.reachable[row] = gx, gy, True
            _ask(u.asked, row, now if anew or u.served[row] == 0 else max(now, u.served[row] + rest))
        elif ending or drift > u.radius[row]:
            wait = min(_CHASE_SHARE * distance / max(u.max_speed[row], 1e-6), _CHASE_SECONDS)
            _ask(u.asked, row, max(now, u.served[row] + max(int(wait / dt), rest)))


@lean_kernel
def hand_out(
    ground: Ground,
    u: Units,
    waiting: Longs,
    owner: int,
    goal: tuple[float, float],
    points: Floats,
    links: Codes,
    first: int,
    length: float,
    rate: float,
    reaches: bool,
    now: int,
) -> None:
    """Give the path from `points[first]` on to its owner, and to all near it that wait for the same goal."""
    last = len(points) - 1
    second = first if first == last or links[first] >= 0 else first + 1
    for row in waiting:
        if row != owner and (u.goal[row, 0] != goal[0] or u.goal[row, 1] != goal[1]):
            continue
        x, y = _place(ground.kind, u.xy, u.at, row)
        cell, step = _whole(u.cell[row]), second
        if row != owner:
            reach = _BESIDE * u.radius[row] + (0.0 if ground.kind == ROADS else _SHARED * length)
            if _length(points[first, 0] - x, points[first, 1] - y) > reach:
                continue
            if _look(ground, cell, x, y, points[second, 0], points[second, 1], 1.0) > ground.cheapest:
                if _look(ground, cell, x, y, points[first, 0], points[first, 1], 1.0) == math.inf:
                    continue
                step = first
        elif ground.kind == MESH and cell < 0:
            step = first
        u.asked[row], u.served[row] = 0, now
        if u.status[row] == _BLOCKED:
            before = _length(u.stop_at[row, 0] - goal[0], u.stop_at[row, 1] - goal[1])
            after = _length(points[last, 0] - goal[0], points[last, 1] - goal[1])
            if not reaches and after > min(before, _length(x - goal[0], y - goal[1])) - u.radius[row]:
                continue
            u.status[row] = _MOVING
        u.first[row], u.step[row], u.last[row], u.rate[row] = first, step, last, rate
        u.routed[row], u.reachable[row], u.stale[row] = True, reaches, False
        u.planned_goal[row, 0], u.planned_goal[row, 1] = goal
        u.stop_at[row, 0] = u.end[row, 0] = points[last, 0]
        u.stop_at[row, 1] = u.end[row, 1] = points[last, 1]


@inlined
def _towards(x: float, y: float, to_x: float, to_y: float) -> tuple[float, float]:
    length = max(_length(to_x - x, to_y - y), 1e-9)
    return (to_x - x) / length, (to_y - y) / length


@inlined
def _off_line(x: float, y: float, tail: Point, head: Point) -> float:
    dx, dy = head[0] - tail[0], head[1] - tail[1]
    share = min(max(((x - tail[0]) * dx + (y - tail[1]) * dy) / max(dx * dx + dy * dy, 1e-18), 0.0), 1.0)
    return _length(tail[0] + share * dx - x, tail[1] + share * dy - y)


@lean_kernel
def _may_turn(ground: Ground, body: Body, before: Point, corner: Point, after: Point) -> bool:
    """Whether a unit is done with a corner, and may head for the point after it."""
    cell, x, y, r, strain, stride = body
    cx, cy = corner
    distance = _length(cx - x, cy - y)
    in_x, in_y = _towards(before[0], before[1], cx, cy)
    out_x, out_y = _towards(cx, cy, after[0], after[1])
    # Just short of a gentle bend, sliding along the wall takes it round.
    gentle = (cx - x) * out_x + (cy - y) * out_y > _GENTLE * distance
    if distance <= _ON_POINT + (r * _ON_LINE if gentle else 0.0):
        return True
    past = (x - cx) * (in_x + out_x) + (y - cy) * (in_y + out_y) > 1e-6
    there = past or distance < r * (_TURN + _TURN_CROWDED * strain) + stride
    if ground.kind == ROADS:
        ahead = min(r * _CARROT, _length(after[0] - cx, after[1] - cy))
        return there and _look(ground, cell, x, y, cx + ahead * out_x, cy + ahead * out_y, _SQUARE) < math.inf
    dearest = _look(ground, cell, x, y, after[0], after[1], 1.0)
    if not there:
        return dearest <= ground.cheapest
    return dearest < math.inf or _rejoin(ground, body, corner, after)[1]


@lean_kernel
def _rejoin(ground: Ground, body: Body, tail: Point, head: Point) -> tuple[Point, bool]:
    """A point in sight ahead on the line from `tail` to `head`, if there is one."""
    cell, x, y, r, _, _ = body
    ux, uy = _towards(tail[0], tail[1], head[0], head[1])
    along = max((x - tail[0]) * ux + (y - tail[1]) * uy, 0.0)
    for lead in (along + 4 * r * _CARROT, along + r * _CARROT):
        tx, ty = tail[0] + lead * ux, tail[1] + lead * uy
        if (head[0] - tx) * ux + (head[1] - ty) * uy > 0 and _look(
            ground, cell, x, y, tx, ty, 1.0
        ) < math.inf:
            return (tx, ty), True
    return head, False


@lean_kernel
def _along_road(ground: Ground, body: Body, tail: Point, head: Point) -> Point:
    """A point a little way ahead on the road. In a crowd it is in the unit's own lane."""
    cell, x, y, r, strain, stride = body
    ux, uy = _towards(tail[0], tail[1], head[0], head[1])
    along = max((x - tail[0]) * ux + (y - tail[1]) * uy, 0.0) + r * _CARROT + stride
    lane = r * _LANE_CROWDED * strain
    side = min(max((y - tail[1]) * ux - (x - tail[0]) * uy, -lane), lane)
    tx, ty = tail[0] + along * ux - side * uy, tail[1] + along * uy + side * ux
    if (head[0] - tx) * ux + (head[1] - ty) * uy > 0 and _look(
        ground, cell, x, y, tx, ty, _SQUARE
    ) < math.inf:
        return tx, ty
    return head


@lean_kernel
def _outside(ground: Ground, body: Body, before: Point, corner: Point, after: Point, dearest: float) -> Point:
    """A point a little outside a corner, from where the next comes into sight with room to spare."""
    cell, x, y, r, strain, _ = body
    cx, cy = corner
    in_x, in_y = _towards(x, y, cx, cy)
    out_x, out_y = _towards(cx, cy, after[0], after[1])
    hx, hy = _towards(0.0, 0.0, in_x + out_x, in_y + out_y)
    wide = min(r * (_WIDE + _WIDE_CROWDED * strain), 0.7 * _length(cx - x, cy - y))
    wide = math.copysign(wide, (cy - before[1]) * out_x - (cx - before[0]) * out_y)
    for share in (1.0, 0.3):
        tx, ty = cx - share * wide * hy, cy + share * wide * hx
        if _look(ground, cell, x, y, tx, ty, 1.0) <= dearest * (1 + 1e-9):
            return tx, ty
    return corner


@lean_kernel
def pursue(
    ground: Ground, u: Units, rows: Longs, points: Floats, links: Codes, now: int, dt: float, boarding: Longs
) -> int:
    """Set each traveller's waypoint. Fills `boarding` with those now at a link, and counts them."""
    period, rest, count = max(int(_LOOK_SECONDS / dt), 1), int(_REST_SECONDS / dt), 0
    on_roads = ground.kind == ROADS
    for row in rows:
        if u.status[row] != _MOVING:
            continue
        u.leg[row] = _AHEAD
        if u.crossing[row] or not u.routed[row] or (on_roads and u.stale[row]):
            # With no path yet it sets out for the goal, unless that would take it off its road.
            stays = u.crossing[row] or on_roads
            u.waypoint[row, 0] = u.xy[row, 0] if stays else u.goal[row, 0]
            u.waypoint[row, 1] = u.xy[row, 1] if stays else u.goal[row, 1]
            continue
        x, y = _place(ground.kind, u.xy, u.at, row)
        first, step, last = _whole(u.first[row]), _whole(u.step[row]), _whole(u.last[row])
        r, strain, cell = _wide(u.radius[row]), _wide(u.strain[row]), _whole(u.cell[row])
        end, stride = (u.end[row, 0], u.end[row, 1]), u.max_speed[row] * dt
        body, corner = (cell, x, y, r, strain, stride), _point(points, step, last, end)
        aim = corner if step < 0 else (_wide(u.waypoint[row, 0]), _wide(u.waypoint[row, 1]))
        looks = u.served[row] == now or (now + u.ids[row]) % period == 0
        looks |= _length(aim[0] - x, aim[1] - y) < 2 * stride + _ON_POINT
        near = r * (_NEAR + _NEAR_CROWDED * strain) + stride
        looks |= step < last and _length(corner[0] - x, corner[1] - y) < near

        if looks or on_roads:
            before = _point(points, step - 1, last, end) if step > first else corner
            after = _point(points, step + 1, last, end)
            while step < last and links[step] < 0 and _may_turn(ground, body, before, corner, after):
                step, before, corner, after = step + 1, corner, after, _point(points, step + 2, last, end)
            distance, aim = _length(corner[0] - x, corner[1] - y), corner
            on_line = strain < _HELD_UP and _off_line(x, y, before, corner) <= r * _ON_LINE + _ON_POINT
            embarking = ground.kind == MESH and cell < 0 and step == first >= 0
            trusts = not looks or on_line or embarking
            if not trusts and _look(ground, cell, x, y, corner[0], corner[1], _SQUARE) == math.inf:
                # It has been pushed behind something: back to its line, or its last corner, or a new search.
                aim, found = _rejoin(ground, body, before, corner)
                walked_from = not found and step > first and links[step - 1] < 0
                if walked_from and _look(ground, cell, x, y, before[0], before[1], _SQUARE) < math.inf:
                    step, aim, found = step - 1, before, step - 1 > first
                if not found:
                    _ask(u.asked, row, max(now, u.served[row] + rest))
            elif step < last and links[step] >= 0:
                if not u.stale[row] and distance <= r * (_BOARD + _BOARD_CROWDED * strain):
                    boarding[count], aim = row, (x, y)
                    count += 1
            elif on_roads and step > first:
                aim = _along_road(ground, body, before, corner)
            elif first < step < last:
                aim = _outside(ground, body, before, corner, after, u.rate[row])
        u.step[row], u.waypoint[row, 0], u.waypoint[row, 1] = step, aim[0], aim[1]

        if step == last:
            gx, gy = u.goal[row, 0], u.goal[row, 1]
            settled = gx == u.planned_goal[row, 0] and gy == u.planned_goal[row, 1]
            straight = u.waypoint[row, 0] == u.stop_at[row, 0] and u.waypoint[row, 1] == u.stop_at[row, 1]
            if (settled and straight) or _length(gx - x, gy - y) <= u.within[row]:
                u.leg[row] = _LAST
    return count


@inlined
def _meets(boxes: Floats, box: int, x0: float, y0: float, x1: float, y1: float) -> bool:
    left, top, right, bottom = boxes[box, 0], boxes[box, 1], boxes[box, 2], boxes[box, 3]
    dx, dy = x1 - x0, y1 - y0
    off_line = abs(dx * (top + bottom - 2 * y0) - dy * (left + right - 2 * x0))
    overlaps = (max(x0, x1) >= left) & (min(x0, x1) <= right) & (max(y0, y1) >= top) & (min(y0, y1) <= bottom)
    return bool(overlaps & (off_line <= abs(dx) * (bottom - top) + abs(dy) * (right - left)))


@inlined
def _gap(boxes: Floats, box: int, x: float, y: float) -> float:
    return _length(
        max(boxes[box, 0] - x, x - boxes[box, 2], 0.0), max(boxes[box, 1] - y, y - boxes[box, 3], 0.0)
    )


@lean_kernel
def disturb(
    u: Units,
    rows: Longs,
    points: Floats,
    worse: Floats,
    better: Floats,
    lowest_rate: float,
    now: int,
    dt: float,
) -> None:
    """Queue the units whose paths cross a box that is `worse`, or could gain by one that is `better`."""
    for row in rows:
        soon = max(now, u.served[row] + int(_REST_SECONDS / dt))
        if u.status[row] == _BLOCKED and len(better):
            _ask(u.asked, row, soon)
        if u.status[row] != _MOVING or not u.routed[row]:
            continue
        here_x, here_y = _wide(u.xy[row, 0]), _wide(u.xy[row, 1])
        x, y, remaining = here_x, here_y, 0.0
        for step in range(u.step[row], u.last[row] + 1):
            to_x, to_y = _point(points, step, u.last[row], (u.end[row, 0], u.end[row, 1]))
            for box in range(len(worse)):
                if _meets(worse, box, x, y, to_x, to_y):
                    u.stale[row] = True
                    _ask(u.asked, row, now)
            x, y, remaining = to_x, to_y, remaining + _length(to_x - x, to_y - y)
        for box in range(len(better)):
            least = max(
                _gap(better, box, here_x, here_y) + _gap(better, box, x, y), _length(x - here_x, y - here_y)
            )
            if not u.reachable[row] or least * lowest_rate < _GAIN * remaining * u.rate[row]:
                _ask(u.asked, row, soon)
