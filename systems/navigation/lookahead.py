"""Choosing a unit's next waypoint: the furthest point of its way that its body can walk straight to."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.components.destination import Leg
from rabble.engine.kernels import lean_kernel
from rabble.systems.lanes import on_stack
from rabble.systems.sharing import shared_range

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
OPEN, WALL = 16, 255

# The rows of `due`, which has a column for each unit that must plan. The lowest RANK is served first.
DUE_FIELDS = 5
ROW, CELL, END, NEED, RANK = range(DUE_FIELDS)
# What a unit needs, or has. A number from 0 up is the slot of the field that it follows.
NEEDS_ROUTE, NEEDS_PIECE, _OWN_ROUTE, _NOTHING = -2, -3, -4, -5

NEAR = 16.0  # a goal this close borrows no field that leads elsewhere
MAX_RECHECK_SECONDS = 2.0
_SHARE = 0.25  # a route also serves the goals in sight of its end, up to this part of the way from it...
_DRIFT = 4.0  # ...or this many cells
FIELD_LOOKAHEAD = 48
_PATH_LOOKAHEAD = 128
_PIECE_MARGIN = 24  # a unit asks for the next piece of its route when it sees this near the end of one...
_PIECE_SIGHT = 64.0  # ...from no further off than this
_PATIENCE_SECONDS = 1.0  # in the queue, the start given to those that have no route at all
_ASK_AGAIN_TICKS = 8
_BODY_SLACK = 0.9  # so that a body exactly as wide as a door sees through it
_CORNER_MARGIN = 0.25
_MAX_LANE_SINE = 0.64  # a lane leaves the shortest way by at most 40 degrees
_MAX_GAP = 32

_AHEAD, _LEFT, _RIGHT, _LAST = map(int, Leg)
_long: Callable[[Any], int] = np.int64  # type: ignore[assignment]  # so that a helper is compiled once
_STEP_X = (1, 1, 0, -1, -1, -1, 0, 1)
_STEP_Y = (0, 1, 1, 1, 0, -1, -1, -1)


@lean_kernel
def choose_waypoints(
    due: NDArray[np.int64],
    count: int,
    new_field: bool,
    tick: int,
    dt: float,
    view: int,
    size: int,
    ids: NDArray[np.int64],
    xy: NDArray[np.float32],
    radius: NDArray[np.float32],
    max_speed: NDArray[np.float32],
    goal: NDArray[np.float32],
    planned_goal: NDArray[np.float32],
    planned_for: NDArray[np.int64],
    end_point: NDArray[np.float32],
    reachable: NDArray[np.bool_],
    waypoint: NDArray[np.float32],
    leg: NDArray[np.int32],
    recheck_tick: NDArray[np.int64],
    asked_tick: NDArray[np.int64],
    outdated: NDArray[np.bool_],
    pool: NDArray[np.int32],
    route_first: NDArray[np.int32],
    route_coarse: NDArray[np.int32],
    route_end: NDArray[np.int32],
    route_step: NDArray[np.int32],
    route_to: NDArray[np.int32],
    ground: NDArray[np.uint8],
    costs: NDArray[np.float64],
    zones: NDArray[np.int32],
    regions: NDArray[np.int32],
    width: int,
    lowest_cost: float,
    weighted: bool,
    field_goals: NDArray[np.int64],
    field_used: NDArray[np.int64],
    field_stamps: NDArray[np.int64],
    built: NDArray[np.int64],
    fields: NDArray[np.uint8],
    crowd: NDArray[np.int64],
    crowd_stamp: int,
) -> tuple[int, int]:
    """Plan for those of the first columns of `due` whose NEED is 0 or more.

    A unit whose field is not cached is left as it was, and the result is 0 and that field's slot. Once there
    is none, those that need a search are moved to the front, and the result is their number and -1.
    """
    height = len(ground) // width
    shift, excess = 0.0 if size & 1 else 0.5, 0.5 * (size - 1)
    field_trail = on_stack(FIELD_LOOKAHEAD, np.int32)
    for index in shared_range(count, 1, 32):
        if due[NEED, index] < 0:
            continue
        due[NEED, index] = _NOTHING
        row, here, end = due[ROW, index], due[CELL, index], due[END, index]
        same_goal = goal[row, 0] == planned_goal[row, 0] and goal[row, 1] == planned_goal[row, 1]
        queued = asked_tick[row] > 0 and route_to[row] < 0 and recheck_tick[row] > 0
        if queued and same_goal and planned_for[row] == view and not new_field:
            due[NEED, index], due[RANK, index] = NEEDS_ROUTE, asked_tick[row]
            continue
        x, y = xy[row, 0] - shift, xy[row, 1] - shift
        on_ground = ground[here] != WALL and (size > 1 or (0.0 <= x < width and 0.0 <= y < height))
        if size > 1:
            x, y = (
                min(max(x, here % width), here % width + 0.999),
                min(max(y, here // width), here // width + 0.999),
            )
        slim = max(radius[row] - excess, 0.0)
        body = _BODY_SLACK * slim
        to_x, to_y = _end_point(ground, width, height, goal[row, 0] - shift, goal[row, 1] - shift, end, slim)
        distance = _length(to_x - x, to_y - y)
        first, coarse, old_end = route_first[row], route_coarse[row], _long(route_to[row])
        known = planned_for[row] == view and 0 <= old_end < len(ground)
        if not known or (not same_goal and _apart(old_end, end, width) > max(_SHARE * distance, _DRIFT)):
            old_end = -1

        way = _NOTHING if on_ground else NEEDS_ROUTE
        if on_ground and here != end:
            fair_cost = 0.55 * (costs[here] + costs[end]) if weighted and distance <= NEAR else lowest_cost
            price = _line(ground, costs, width, weighted, x, y, to_x, to_y, body)[0]
            if price == np.inf or (weighted and price > 1.001 * fair_cost * distance):
                way = _pick_route(
                    ground, costs, zones, regions, width, here, end, distance, old_end,
                    0 <= first < coarse <= route_end[row] <= len(pool),
                    field_goals, field_stamps, built, fields,
                )  # fmt: skip
                if way >= 0 and built[way] != field_stamps[way]:
                    due[NEED, index] = way
                    continue

        # While it waits for a route, it keeps to its old waypoint, or else heads straight on.
        if not same_goal or recheck_tick[row] == 0 or leg[row] == _LAST or planned_for[row] != view:
            waypoint[row, 0], waypoint[row, 1], leg[row] = to_x + shift, to_y + shift, _AHEAD
        if recheck_tick[row] == 0:
            asked_tick[row] = 0
        planned_goal[row, 0], planned_goal[row, 1], planned_for[row] = goal[row, 0], goal[row, 1], view
        end_point[row, 0], end_point[row, 1], route_to[row] = to_x + shift, to_y + shift, old_end
        left, top = end % width - (size - 1) // 2, end // width - (size - 1) // 2
        reachable[row] = left <= goal[row, 0] < left + size and top <= goal[row, 1] < top + size
        recheck_tick[row] = tick + 1
        if not on_ground:
            asked_tick[row] = 0
            # Steering is about to push it out. One with no room here, or anywhere, gives up once it sticks.
            if size > 1 or lowest_cost == np.inf:
                end_point[row, 0], end_point[row, 1], reachable[row] = xy[row, 0], xy[row, 1], False
                leg[row] = _LAST if lowest_cost == np.inf else leg[row]
            continue

        trail, base, last, need = field_trail, 0, -1, _NOTHING
        if way >= 0:
            route_to[row], route_end[row], outdated[row] = field_goals[way], first, False
            if field_used[way] != tick:  # a write would take the line from the other thread's cache
                field_used[way] = tick
            last = _walk_field(fields, way, width, here, field_trail)
        elif way == _OWN_ROUTE:
            # It looks on from where it looked last, or from a little before if it was pushed aside.
            trail, base, back = pool, min(first + max(route_step[row], 0), coarse - 1), 1
            while base >= first and pool[base] != here:
                at_x, at_y = _centre(_long(pool[base]), width)
                if _line(ground, costs, width, weighted, x, y, at_x, at_y, body)[0] < np.inf:
                    break
                base = -1 if base == first or back > _PATH_LOOKAHEAD else max(base - back, first)
                back *= 2
            last = min(coarse - 1, base + _PATH_LOOKAHEAD)
        if way == NEEDS_ROUTE or base < 0:
            route_to[row], route_end[row], need = -1, first, NEEDS_ROUTE
        else:
            kind = _LAST
            if last >= 0:
                seen, block = _furthest_seen(ground, costs, width, weighted, x, y, body, trail, base, last)
                if trail[seen] == here and seen < last:
                    seen += 1
                to_x, to_y = _centre(_long(trail[seen]), width)
                if way == _OWN_ROUTE:
                    route_step[row] = seen - first
                    outdated[row] |= ground[pool[min(seen + 1, coarse - 1)]] == WALL
                    if seen >= coarse - _PIECE_MARGIN and _length(to_x - x, to_y - y) <= _PIECE_SIGHT:
                        if coarse < route_end[row]:
                            need = NEEDS_PIECE
                        elif pool[coarse - 1] != old_end:  # the route was too long to keep whole
                            outdated[row] = True
                    if outdated[row]:
                        need = NEEDS_ROUTE
                kind = _AHEAD
                if block >= 0:
                    to_x, to_y, kind = _give_berth(
                        ground, costs, width, weighted, crowd, crowd_stamp, x, y, to_x, to_y, body, block
                    )
                distance = _length(to_x - x, to_y - y)
            waypoint[row, 0], waypoint[row, 1], leg[row] = to_x + shift, to_y + shift, kind
            # Look again after part of the way, at a time that differs from unit to unit.
            seconds = min(max(0.35 * distance, 1.0) / max(max_speed[row], 1e-6), MAX_RECHECK_SECONDS)
            ticks = int(seconds * (0.6 + 0.4 / 64 * ((ids[row] * 39 + tick) & 63)) / dt)
            recheck_tick[row] += ticks if need == _NOTHING else min(ticks, ids[row] % _ASK_AGAIN_TICKS + 4)

        if need == _NOTHING:
            asked_tick[row] = 0
            continue
        asked_tick[row] = asked_tick[row] or tick + 1
        due[NEED, index] = need
        due[RANK, index] = asked_tick[row] + (route_to[row] >= 0) * int(_PATIENCE_SECONDS / dt)

    for index in range(count):
        if due[NEED, index] >= 0:
            return 0, due[NEED, index]
    waiting = 0
    for index in range(count):
        if due[NEED, index] != _NOTHING:
            for field in range(DUE_FIELDS):
                due[field, waiting] = due[field, index]
            waiting += 1
    return waiting, -1


@lean_kernel
def _line(
    ground: NDArray[np.uint8],
    costs: NDArray[np.float64],
    width: int,
    weighted: bool,
    x: float,
    y: float,
    to_x: float,
    to_y: float,
    body: float,
) -> tuple[float, int]:
    """The cost of a straight walk, or inf; and the cell of what is in the way (a wall, dearer ground) or -1.

    Between two clear ends a body can only touch a wall at an outer corner, so only those are measured.
    The cost is 0 unless `weighted`.
    """
    dx, dy = to_x - x, to_y - y
    squared = dx * dx + dy * dy
    per_x, per_y = 1.0 / abs(dx), 1.0 / abs(dy)
    sign_x, sign_y = (1 if dx >= 0.0 else -1), (1 if dy >= 0.0 else -1)
    column, row = int(x), int(y)
    total, done = 0.0, 0.0
    dearer, previous_cost = -1, np.inf
    while True:
        cell = row * width + column
        kind = _long(ground[np.uint64(cell)])
        if kind == WALL:
            return np.inf, cell
        if 0 < kind < OPEN:
            for vertex in range(4):
                if kind >> vertex & 1:
                    corner_x, corner_y = column + (vertex & 1), row + (vertex >> 1)
                    across = dx * (corner_y - y) - dy * (corner_x - x)
                    along = dx * (corner_x - x) + dy * (corner_y - y)
                    if 0.0 < along < squared and across * across < body * body * squared:
                        # An outer corner is never on the grid's edge, so all four cells are there.
                        for around in range(4):
                            cell = (corner_y - (around >> 1)) * width + corner_x - (around & 1)
                            if ground[np.uint64(cell)] == WALL:
                                break
                        return np.inf, cell

        # Cross the whole square of plain cells around this one in one stride.
        reach = max(int(kind) - OPEN, 0)
        next_column, next_row = column + sign_x * (reach + 1), row + sign_y * (reach + 1)
        leave_x = abs(next_column + (sign_x < 0) - x) * per_x
        leave_y = abs(next_row + (sign_y < 0) - y) * per_y
        leave = min(leave_x, leave_y)
        if weighted:
            cost = costs[np.uint64(cell)]
            total += (min(leave, 1.0) - done) * cost
            if cost > previous_cost and dearer < 0:
                dearer = cell
            done, previous_cost = leave, cost
        if leave >= 1.0:
            return total * math.sqrt(squared), dearer
        if leave_x < leave_y:
            column, row = next_column, min(max(int(y + dy * leave), row - reach), row + reach)
        else:
            column, row = min(max(int(x + dx * leave), column - reach), column + reach), next_row
        if not (0 <= column < width and 0 <= row * width < len(ground)):
            return np.inf, cell


@lean_kernel
def _length(dx: float, dy: float) -> float:
    return math.sqrt(dx * dx + dy * dy)


@lean_kernel
def _apart(cell: int, other: int, width: int) -> float:
    (x, y), (other_x, other_y) = _centre(cell, width), _centre(other, width)
    return _length(x - other_x, y - other_y)


@lean_kernel
def _centre(cell: int, width: int) -> tuple[float, float]:
    row = int((cell + 0.5) / width)  # faster than an integer division
    return cell - row * width + 0.5, row + 0.5


@lean_kernel
def _end_point(
    ground: NDArray[np.uint8], width: int, height: int, goal_x: float, goal_y: float, end: int, radius: float
) -> tuple[float, float]:
    """The point nearest the goal where a body in the cell `end` can stand."""
    row = end // width
    column = end - row * width
    x: float = np.float64(goal_x)
    y: float = np.float64(goal_y)
    if ground[end] >= OPEN and column <= x < column + 1 and row <= y < row + 1:
        return x, y
    keep = min(radius, 0.5)
    x, y = min(max(x, column), column + 0.999), min(max(y, row), row + 0.999)
    if column == 0 or ground[end - 1] == WALL:
        x = max(x, column + keep)
    if column == width - 1 or ground[end + 1] == WALL:
        x = min(x, column + 1 - keep)
    if row == 0 or ground[end - width] == WALL:
        y = max(y, row + keep)
    if row == height - 1 or ground[end + width] == WALL:
        y = min(y, row + 1 - keep)
    for vertex in range(4):
        corner_x, corner_y = column + (vertex & 1), row + (vertex >> 1)
        near = (x - corner_x) * (x - corner_x) + (y - corner_y) * (y - corner_y) < keep * keep
        if near and ground[end] >> vertex & 1 and ground[end] < OPEN:
            x, y = column + 0.5, row + 0.5
    return x, y


@lean_kernel
def _pick_route(
    ground: NDArray[np.uint8],
    costs: NDArray[np.float64],
    zones: NDArray[np.int32],
    regions: NDArray[np.int32],
    width: int,
    here: int,
    end: int,
    distance: float,
    old_end: int,
    has_route: bool,
    field_goals: NDArray[np.int64],
    field_stamps: NDArray[np.int64],
    built: NDArray[np.int64],
    fields: NDArray[np.uint8],
) -> int:
    """The slot of a field that the unit should follow or that is not cached, _OWN_ROUTE or NEEDS_ROUTE."""
    slots = len(field_goals)
    end_x, end_y = _centre(end, width)
    # A field to the very goal; its old way, so that it never dithers between two; from afar, any field.
    for slot in range(-2, slots if distance > NEAR else 0):
        other = end if slot == -2 else old_end if slot == -1 else field_goals[slot]
        if other < 0 or regions[zones[other]] != regions[zones[here]]:
            continue
        if other != end:
            other_x, other_y = _centre(other, width)
            if (
                (slot >= 0 and _length(other_x - end_x, other_y - end_y) > _SHARE * distance)
                or _apart(other, here, width) <= _DRIFT
                or _line(ground, costs, width, width < 0, other_x, other_y, end_x, end_y, 0.1)[0] == np.inf
            ):
                continue
        if slot == -1 and has_route:
            return _OWN_ROUTE
        for held in range(slots):
            if field_goals[held] == other and (built[held] != field_stamps[held] or fields[held, here] < 128):
                return held
    return NEEDS_ROUTE


@lean_kernel
def _walk_field(fields: NDArray[np.uint8], slot: int, width: int, cell: int, trail: NDArray[np.int32]) -> int:
    """Write the cells that the field leads through from `cell`, and return the index of the last."""
    owed = 8
    for index in range(FIELD_LOOKAHEAD):
        trail[index] = cell
        heading = fields[np.uint64(slot), np.uint64(cell)]
        if heading >= 128:
            return index
        owed += heading & 15
        direction = ((heading >> 4) + (owed >> 4)) & 7
        owed &= 15
        # Two bits for each direction, which is faster than a table.
        cell += ((0x01A9 >> 2 * direction & 3) - 1) * width + (0x901A >> 2 * direction & 3) - 1
    return FIELD_LOOKAHEAD - 1


@lean_kernel
def _furthest_seen(
    ground: NDArray[np.uint8],
    costs: NDArray[np.float64],
    width: int,
    weighted: bool,
    x: float,
    y: float,
    body: float,
    trail: NDArray[np.int32],
    base: int,
    last: int,
) -> tuple[int, int]:
    """Bisect for a cell of the trail that is no dearer to walk straight to, and what hides the next."""
    seen, hidden, probe, block = base, last + 1, last, -1
    cost_to_seen = 0.0
    if weighted:
        to_x, to_y = _centre(trail[base], width)
        cost_to_seen = _line(ground, costs, width, weighted, x, y, to_x, to_y, 0.0)[0]
    while probe > seen + ((seen - base) >> 3):  # far off, a cell or two short makes no odds
        by_trail = cost_to_seen
        for step in range(seen, probe if weighted else seen):
            cell, following = trail[np.uint64(step)], trail[np.uint64(step + 1)]
            stride = abs(following - cell)
            half_length = 0.5 if stride == 1 or stride == width else 0.7072
            by_trail += half_length * (costs[np.uint64(cell)] + costs[np.uint64(following)])
        to_x, to_y = _centre(trail[probe], width)
        price, obstacle = _line(ground, costs, width, weighted, x, y, to_x, to_y, body)
        if price <= by_trail * 1.0001 and price < np.inf:
            seen, cost_to_seen = probe, price
        else:
            hidden, block = probe, obstacle
        probe = (seen + hidden) >> 1
    return seen, block


@lean_kernel
def _give_berth(
    ground: NDArray[np.uint8],
    costs: NDArray[np.float64],
    width: int,
    weighted: bool,
    crowd: NDArray[np.int64],
    crowd_stamp: int,
    x: float,
    y: float,
    to_x: float,
    to_y: float,
    body: float,
    block: int,
) -> tuple[float, float, int]:
    """Move a waypoint out from the corner at `block`, leaving room for those who walk on the inside.

    Shortest ways all meet at the corner. Here each unit keeps its place across the crowd, scaled to the gap.
    """
    height = len(ground) // width
    length = max(_length(to_x - x, to_y - y), 1e-6)
    ahead_x, ahead_y = (to_x - x) / length, (to_y - y) / length
    block_x, block_y = _centre(block, width)
    on_right = ahead_x * (block_y - y) > ahead_y * (block_x - x)
    kind = _RIGHT if on_right else _LEFT
    out_x, out_y = (ahead_y, -ahead_x) if on_right else (-ahead_y, ahead_x)
    to_corner = max(ahead_x * (block_x - x) + ahead_y * (block_y - y), 0.5)

    inside, across = 0.0, 0.0
    for side in (-1.0, 1.0):
        extent, empty, step = 0.0, 0, 2.0
        while empty < 2 and step <= _MAX_GAP:
            at_x, at_y = x + side * step * out_x, y + side * step * out_y
            if not (0.0 <= at_x < width and 0.0 <= at_y < height):
                break
            if ground[int(at_y) * width + int(at_x)] == WALL:
                break
            walker = crowd[int(at_y) >> 1, int(at_x) >> 1] - crowd_stamp
            empty += 1
            if walker == kind or (side > 0.0 and walker >= 0):
                extent, empty = step, 0
            step += 2.0
        across += extent
        if side < 0.0:
            inside = extent
            if inside == 0.0:
                break

    gap = int(across) + 2
    for direction in range(8 if inside > 0.0 else 0):
        step_x, step_y = _STEP_X[direction], _STEP_Y[direction]
        if step_x * out_x + step_y * out_y > 0.0 and step_x * ahead_x + step_y * ahead_y > -0.3:
            run = 1
            while run <= gap:
                column, row = int(block_x) + run * step_x, int(block_y) + run * step_y
                if not (0 <= column < width and 0 <= row < height) or ground[row * width + column] == WALL:
                    if run > 1:
                        gap = min(gap, int((run - 1) * (1.42 if direction & 1 else 1.0)))
                    break
                run += 1 + max(ground[row * width + column] - OPEN, 0)
    berth = _CORNER_MARGIN + inside * max(gap - 2.0, 0.0) / max(across, 1.0)

    reach = min(to_corner + 1.0, length)
    for _ in range(2):
        sine = min(berth / to_corner, _MAX_LANE_SINE)
        cosine = math.sqrt(1.0 - sine * sine)
        wide_x, wide_y = (
            x + reach * (cosine * ahead_x + sine * out_x),
            y + reach * (cosine * ahead_y + sine * out_y),
        )
        price, obstacle = _line(ground, costs, width, weighted, x, y, wide_x, wide_y, body)
        if price < np.inf and obstacle < 0 and reach > 1.0:
            return wide_x, wide_y, kind
        berth = 0.4 * sine * to_corner
    return to_x, to_y, kind
