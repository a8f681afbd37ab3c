"""What every travelling unit costs each tick: is it time to plan again, and is it there yet?"""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import SteerMode, Travel
from rabble.components.destination import Leg
from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.lanes import on_stack
from rabble.systems.sharing import GAP, close_gaps, shared_range

Floats = NDArray[np.float32]
Codes = NDArray[np.int32]
Longs = NDArray[np.int64]

_MOVING, _ARRIVED, _BLOCKED = int(Travel.MOVING), int(Travel.ARRIVED), int(Travel.BLOCKED)
_IDLE, _SEEK, _ARRIVE = int(SteerMode.IDLE), int(SteerMode.SEEK), int(SteerMode.ARRIVE)
_AHEAD, _LAST = int(Leg.AHEAD), int(Leg.LAST)

_PLANS = 1024  # a tick's plans are at most these, and one more for each...
_UNITS_PER_PLAN = 8  # ...this many units
_DRIFT = 4.0  # a goal that has moved no further is served by the old plan meanwhile
_AT_WAYPOINT = 0.3
_AT_END = 0.01  # as near as `within=0` needs to get
_HELD_UP = 0.6  # the strain at which a unit joins those already blocked...
_STUCK = 0.9  # ...and at which it gives up a goal that another body stands on
_BLOCKED_SPREAD = (
    2.5  # in radii of the blocked bodies' joint area: a wall leaves them a half or a quarter disc
)
_TALLIES = 256


@lean_kernel
def find_due(
    rows: Longs,
    tick: int,
    view: int,
    size: int,
    xy: Floats,
    status: Codes,
    goal: Floats,
    planned_goal: Floats,
    planned_for: Longs,
    end: Floats,
    can_reach: NDArray[np.bool_],
    waypoint: Floats,
    leg: Codes,
    recheck_tick: Longs,
    zones: Codes,
    regions: Codes,
    width: int,
    crowd: Longs,
    crowd_stamp: int,
    marks: Longs,
    due: Longs,
) -> tuple[int, int]:
    """Fill `due` with the row, cell and goal cell of each unit that must plan, and mark walkers in `crowd`.

    Returns how many must plan, and how many of those have a goal in another region.
    """
    shift = np.float32(0.0 if size & 1 else 0.5)
    height = len(zones) // width
    # Each unit's mark: its place in `crowd`, times 8, plus its leg times 2, plus 1 if it must plan.
    for index in shared_range(len(rows), 1, 1024):
        row = np.uint64(rows[index])
        column, line = _clamp(xy[row, 0] - shift, width), _clamp(xy[row, 1] - shift, height)
        at_waypoint = (_squared(xy, waypoint, row) < _AT_WAYPOINT * _AT_WAYPOINT) & (leg[row] != _LAST)
        moved = _squared(goal, planned_goal, row) > 0
        must = (tick >= recheck_tick[row]) | moved | at_waypoint | (planned_for[row] != view)
        mark = ((line >> 1) * ((width + 1) >> 1) + (column >> 1)) * 8 + (leg[row] & 3) * 2 + must
        marks[index] = mark if status[row] == _MOVING else -1

    count = cut_off = 0
    most = _PLANS + len(rows) // _UNITS_PER_PLAN
    # Starting somewhere else each tick, by the golden ratio, so that no budget starves anyone.
    first = (tick * 40503 & 65535) * len(rows) >> 16
    for turn in range(first, first + len(rows)):
        at = np.uint64(turn if turn < len(rows) else turn - len(rows))
        mark = marks[at]
        if mark < 0:
            continue
        crowd[np.uint64(mark >> 3)] = crowd_stamp + (mark >> 1 & 3)
        if not mark & 1:
            continue
        row = np.uint64(rows[at])
        column, line = _clamp(xy[row, 0] - shift, width), _clamp(xy[row, 1] - shift, height)
        drift = _squared(goal, planned_goal, row)
        if count < most:
            here = line * width + column
            # A wide body is round, and fits closer to a corner than the square that stands for it.
            reach, nearest = size // 2 if zones[here] == 0 else 0, np.inf
            for y in range(max(line - reach, 0), min(line + reach + 1, height) if reach else 0):
                for x in range(max(column - reach, 0), min(column + reach + 1, width)):
                    dx, dy = x + 0.5 + shift - xy[row, 0], y + 0.5 + shift - xy[row, 1]
                    if zones[y * width + x] != 0 and dx * dx + dy * dy < nearest:
                        here, nearest = y * width + x, dx * dx + dy * dy
            there = _clamp(goal[row, 1] - shift, height) * width + _clamp(goal[row, 0] - shift, width)
            due[0, count], due[1, count], due[2, count] = row, here, there
            count += 1
            cut_off += regions[zones[here]] != regions[zones[there]]
            continue
        unplanned = recheck_tick[row] == 0 or drift > _DRIFT * _DRIFT
        if unplanned or (drift > 0 and leg[row] == _LAST):
            waypoint[row, 0] = end[row, 0] = goal[row, 0]
            waypoint[row, 1] = end[row, 1] = goal[row, 1]
            can_reach[row] = True
            if unplanned:
                leg[row], recheck_tick[row] = _AHEAD, 0
    return count, cut_off


@lean_kernel
def go_straight(
    rows: Longs, goal: Floats, end: Floats, can_reach: NDArray[np.bool_], waypoint: Floats, leg: Codes
) -> None:
    """The whole plan of a unit on the open plane."""
    for index in range(len(rows)):
        row = np.uint64(rows[index])
        waypoint[row, 0] = end[row, 0] = goal[row, 0]
        waypoint[row, 1] = end[row, 1] = goal[row, 1]
        leg[row], can_reach[row] = _LAST, True


@lean_kernel
def drive(
    rows: Longs,
    xy: Floats,
    status: Codes,
    goal: Floats,
    within: Floats,
    end: Floats,
    can_reach: NDArray[np.bool_],
    waypoint: Floats,
    leg: Codes,
    recheck_tick: Longs,
    planned_goal: Floats,
    radius: Floats,
    strain: Floats,
    target: Floats,
    mode: Codes,
    nearing: NDArray[np.uint32],
) -> None:
    """Steer each travelling unit for its waypoint, or end its journey."""
    for index in shared_range(len(rows), 1, 1024):
        row = np.uint64(rows[index])
        nearing[index] = GAP
        if status[row] == _MOVING:
            last = leg[row] == _LAST
            target[row, 0], target[row, 1] = waypoint[row, 0], waypoint[row, 1]
            mode[row] = _ARRIVE if last else _SEEK
            near = _squared(xy, goal, row) <= within[row] * within[row]
            near |= _squared(xy, end, row) <= 9 * radius[row] * radius[row] + 2 * _AT_END * _AT_END
            if (last & near) | (not can_reach[row]):
                nearing[index] = row

    blocked_area = on_stack(_TALLIES, np.float64)
    tallied = False
    for index in range(close_gaps(nearing, len(rows))):
        row = np.uint64(nearing[index])
        last = leg[row] == _LAST
        to_end = math.sqrt(_squared(xy, end, row))
        reachable = can_reach[row]
        outcome = _MOVING
        if last and _squared(xy, goal, row) <= within[row] * within[row]:
            outcome = _ARRIVED
        elif last and to_end <= (2.5 * radius[row] if strain[row] > _STUCK else _AT_END):
            outcome = _ARRIVED if reachable else _BLOCKED
        elif not reachable and strain[row] > _HELD_UP and _squared(goal, planned_goal, row) == 0:
            # Steering packs a group round a goal; this packs it round the place short of one.
            if not tallied:
                tallied = True
                for slot in range(_TALLIES):
                    blocked_area[slot] = 0.0
                for other in rows:
                    if status[other] == _BLOCKED:
                        blocked_area[_tally(end, other)] += radius[other] * radius[other]
            if to_end <= _BLOCKED_SPREAD * (math.sqrt(blocked_area[_tally(end, row)]) + radius[row]):
                outcome = _BLOCKED
        if outcome != _MOVING:
            status[row], mode[row], recheck_tick[row] = outcome, _IDLE, 0


@inlined
def _clamp(value: float, size: int) -> int:
    return min(max(int(value), 0), size - 1)


@inlined
def _squared(one: Floats, other: Floats, row: np.uint64) -> float:
    dx: float = one[row, 0] - other[row, 0]
    dy: float = one[row, 1] - other[row, 1]
    return dx * dx + dy * dy


@inlined
def _tally(end: Floats, row: np.uint64) -> int:
    return (int(end[row, 0]) * 37 + int(end[row, 1]) * 101) & (_TALLIES - 1)
