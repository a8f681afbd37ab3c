"""Each tick, members are steered to their slots, left to navigation, or kept standing."""

import math

import numpy as np

from rabble.components import SteerMode, Travel
from rabble.components.formation import Bypass, Duty
from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.formations.columns import Bools, Doubles, Floats, Groups, Longs, Members

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
PACE, NEEDS, MUDDLED, LAG, COUNT, STEP, TURN, PART, ASTIR = range(9)
BRAKES, TURNS, LEEWAY = range(3)
FAR = 1e6
CLOSING_TIME = 0.4  # seconds in which a member means to make up a gap
WAITING_TIME = 4.0  # seconds for which it would wait for its slot to come

_MOVING, _ARRIVED, _BLOCKED, _HALTED = map(int, (Travel.MOVING, Travel.ARRIVED, Travel.BLOCKED, Travel.IDLE))
_IDLE, _SEEK, _ARRIVE, _HOLD = map(int, SteerMode)
_LED, _ALONE, _SETTLED, _RETURNING = map(int, Duty)
_NO_BYPASS, _ROUND, _WAIT = map(int, Bypass)

RESIGNING = 0.15  # the part of that leeway which it accepts for each second of trying
REST_TICKS = 8  # between the looks of members that stand
AT_PLACE = 0.02
PUSHED_OFF = 0.1  # in radii
HELD_UP, STUCK = 0.75, 0.9  # strains
ALONE_TIME = 0.5  # seconds between a member's looks for its slot
NEW_GOAL = 2.0  # cells that its slot moves before one that is alone heads for it anew
TRIES = 2  # to get back to a place that is taken, before it makes do
QUIET_TIME = 10.0  # seconds in place, after which a member forgets that it was pushed
AMBLE = 0.25  # the part of the march's pace below which a member does not turn
SIDESTEP = 2.0  # in radii: it steps this far to its place without turning to it
TURNING_TIME = 0.1  # seconds over which a turn eases out


@inlined
def _length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@inlined
def _turned(angle: float, wanted: float, most: float) -> float:
    turn = wanted - angle
    turn -= math.tau * math.floor(turn / math.tau + 0.5)
    angle += min(max(turn, -most), most)
    return angle - math.tau * math.floor(angle / math.tau + 0.5)


@inlined
def _aim(units: Members, row: int, x: float, y: float, least: float, dt: float) -> None:
    """Have a member turn toward (x, y) in this tick, or keep its facing if that is no longer than `least`."""
    angle, wanted = float(units.angle[row]), math.atan2(y, x)
    left = abs(wanted - angle - math.tau * math.floor((wanted - angle) / math.tau + 0.5))
    rate = min(units.turn_rate[row], left / max(TURNING_TIME, dt)) if _length(x, y) > least else 0.0
    units.aimed[row], units.aim[row] = True, _turned(angle, wanted, rate * dt)


@inlined
def _gap(dx: float, dy: float, vx: float, vy: float, spacing: float) -> tuple[float, float]:
    """The way to a moving slot. A member that is a little ahead lets it come, and does not walk back."""
    speed = _length(vx, vy)
    seconds = -(dx * vx + dy * vy) / max(speed * speed, 1e-12)
    if seconds > CLOSING_TIME and (seconds < WAITING_TIME or seconds * speed < spacing):
        return dx + (seconds - CLOSING_TIME) * vx, dy + (seconds - CLOSING_TIME) * vy
    return dx, dy


@lean_kernel
def _clear_part(walls: Bools, x: float, y: float, to_x: float, to_y: float) -> float:
    """How much of a line comes before the first wall, or 2 if there is none. An empty grid is the plane."""
    if walls.shape[0] == 0:
        return 2.0
    dx, dy, part = to_x - x, to_y - y, 0.0
    i, j = math.floor(x), math.floor(y)
    next_x = (i + (dx > 0) - x) / dx if dx != 0 else np.inf
    next_y = (j + (dy > 0) - y) / dy if dy != 0 else np.inf
    while part <= 1:
        if not (0 <= i < walls.shape[1] and 0 <= j < walls.shape[0]) or walls[j, i]:
            return part
        if next_x < next_y:
            part, next_x, i = next_x, next_x + 1 / abs(dx), i + (1 if dx > 0 else -1)
        else:
            part, next_y, j = next_y, next_y + 1 / abs(dy), j + (1 if dy > 0 else -1)
    return 2.0


@lean_kernel
def _in_sight(walls: Bools, x: float, y: float, to_x: float, to_y: float, radius: float) -> bool:
    """Whether both sides of a body get there."""
    scale = 0.6 * radius / max(_length(to_x - x, to_y - y), 1e-9)
    side_x, side_y = (y - to_y) * scale, (to_x - x) * scale
    return (
        _clear_part(walls, x + side_x, y + side_y, to_x + side_x, to_y + side_y) > 1
        and _clear_part(walls, x - side_x, y - side_y, to_x - side_x, to_y - side_y) > 1
        and (radius <= 0.5 or _clear_part(walls, x, y, to_x, to_y) > 1)
    )


@lean_kernel
def direct(
    groups: Groups,
    group_rows: Longs,
    units: Members,
    rows: Longs,
    ids: Longs,
    chosen: Longs,
    group_of: Longs,
    speeds: Doubles,
    motions: Doubles,
    sums: Doubles,
    limits: Floats,
    walls: Bools,
    sighted: bool,
    tick: int,
    dt: float,
) -> None:
    """Steer the `chosen` members, who share these walls, or leave them to navigation.

    Those that it steers are `IDLE` until navigation has run, so that it passes them over.
    """
    looks = max(int(ALONE_TIME / dt), 1)
    for i in chosen:
        row, g = rows[i], group_of[i]
        at, duty = group_rows[g], units.duty[row]
        x, y, radius = float(units.xy[row, 0]), float(units.xy[row, 1]), float(units.radius[row])
        marching, spacing = groups.marching[at], groups.spacing[at]
        looking, leeway = (tick + ids[i]) % looks == 0, limits[i, LEEWAY]
        units.aimed[row] = False
        if duty >= _SETTLED and units.status[row] == _MOVING:  # it was cut off, and a way has opened
            duty = units.duty[row] = _ALONE
        if duty < _SETTLED:
            sums[g, ASTIR] = 1
        if groups.plan_tick[at] == 0 and duty < _SETTLED:  # its turn to plan has not come
            units.status[row] = _HALTED
            continue
        if not marching:
            units.slot[row, 0], units.slot[row, 1] = units.place[row, 0], units.place[row, 1]
        to_x, to_y = units.slot[row, 0], units.slot[row, 1]

        if duty >= _SETTLED:
            rate = min(units.turn_rate[row], limits[i, TURNS])
            if _stand(units, row, groups.facing[at], groups.reachable[at], rate, leeway, tick, dt):
                sums[g, ASTIR] = 1
            if units.duty[row] == _RETURNING:
                _aim(units, row, units.rest[row, 0] - x, units.rest[row, 1] - y, 2 * SIDESTEP * radius, dt)
            continue
        if duty == _ALONE and leeway == 0 and speeds[i] > 0 and _SEEK <= units.mode[row] <= _ARRIVE:
            _aim(units, row, units.target[row, 0] - x, units.target[row, 1] - y, radius, dt)
        if units.bypass[row] != _NO_BYPASS:
            turning = (tick - units.duty_tick[row] - 2) * dt * units.turn_rate[row] < math.pi
            _bypass(units, row, groups.facing[at], groups.waiting[at] and leeway == 0 and turning, dt)
            continue

        vx = vy = 0.0
        if marching:
            vx, vy = motions[i, 0], motions[i, 1]
            if _clear_part(walls, to_x, to_y, to_x, to_y) <= 1:
                to_x, to_y = _out_of_wall(walls, to_x, to_y, vx, vy, motions[i, 2], motions[i, 3], radius)
                if to_x < 0:  # the slot has yet to come out of a wall
                    to_x, to_y, vx, vy = x, y, 0.0, 0.0
                units.slot[row, 0], units.slot[row, 1] = to_x, to_y
        dx, dy = to_x - x, to_y - y
        away = _length(dx, dy)
        if duty == _LED and (marching or away > leeway):
            units.duty_tick[row] = tick
        close = max(AT_PLACE, RESIGNING * leeway * (tick - units.duty_tick[row]) * dt)
        there = away <= min(close, max(leeway, AT_PLACE)) or (
            units.strain[row] > STUCK and away <= 2.5 * radius
        )
        # Only a journey to its place ends the march, and not one to where its slot once was.
        if _length(units.goal[row, 0] - to_x, units.goal[row, 1] - to_y) > radius:
            units.status[row] = _MOVING
        if not marching and groups.waiting[at] and (there or units.status[row] != _MOVING):
            units.bypass[row], units.duty_tick[row] = _WAIT, tick
            _bypass(units, row, groups.facing[at], False, dt)
            continue
        if not marching and (there or units.status[row] != _MOVING):
            reached = groups.reachable[at] and (there or units.status[row] != _BLOCKED)
            units.status[row] = _ARRIVED if reached else _BLOCKED
            units.duty[row], units.duty_tick[row], units.returns[row] = _SETTLED, tick, 0
            units.rest[row, 0], units.rest[row, 1] = (to_x, to_y) if away <= 2.5 * radius else (x, y)
            units.mode[row], units.recheck_tick[row] = _IDLE, 0
            units.pace[row] = units.set_pace[row] = units.own_pace[row]
            continue

        if duty == _LED or looking:
            held_up = units.strain[row] > HELD_UP and away > 2.5 * radius
            alone = not sighted or held_up or not _in_sight(walls, x, y, to_x, to_y, radius)
            if alone != (duty == _ALONE):
                duty = units.duty[row] = _ALONE if alone else _LED
                units.duty_tick[row] = tick
        pace = float(units.own_pace[row])
        if duty == _ALONE:
            lead = min(1.0, NEW_GOAL / max(_length(vx, vy), 1e-9))
            if _clear_part(walls, to_x, to_y, to_x + lead * vx, to_y + lead * vy) > 1:
                to_x, to_y = to_x + lead * vx, to_y + lead * vy
            moved = _length(to_x - units.goal[row, 0], to_y - units.goal[row, 1])
            if not marching or moved > NEW_GOAL or units.duty_tick[row] == tick or looking:
                units.goal[row, 0], units.goal[row, 1] = min(max(to_x, -FAR), FAR), min(max(to_y, -FAR), FAR)
            units.within[row] = AT_PLACE
            if not sighted and speeds[i] > 0:
                pace = min(pace, sums[g, PACE] / units.max_speed[row])
        else:
            units.goal[row, 0], units.goal[row, 1] = units.place[row, 0], units.place[row, 1]
            units.status[row], units.recheck_tick[row] = _HALTED, 0
            if marching:
                dx, dy = _gap(dx, dy, vx, vy, spacing)
                # One that is slow to brake closes in no faster than lets it stop.
                haste = min(1 / CLOSING_TIME, math.sqrt(0.5 * limits[i, BRAKES] / max(_length(dx, dy), 1e-9)))
                wish_x, wish_y = vx + dx * haste, vy + dy * haste
                wish = _length(wish_x, wish_y)
                if leeway == 0 and speeds[i] > 0:
                    _aim(units, row, wish_x + vx, wish_y + vy, 2 * AMBLE * sums[g, PACE], dt)
                reach = max(away, spacing) / max(wish, 1e-9)
                to_x, to_y, units.mode[row] = x + wish_x * reach, y + wish_y * reach, _SEEK
            else:
                # All reach their places at about one time.
                wish = max(
                    away / max(sums[g, NEEDS], dt), min(sums[g, PACE], away / (0.5 * CLOSING_TIME) + 0.3)
                )
                units.mode[row] = _ARRIVE
                if leeway == 0 and speeds[i] > 0:
                    _aim(units, row, dx, dy, SIDESTEP * radius, dt)
            units.target[row, 0], units.target[row, 1] = min(max(to_x, -FAR), FAR), min(max(to_y, -FAR), FAR)
            pace = min(pace, wish / max(speeds[i], 1e-9))
        units.pace[row] = units.set_pace[row] = pace


@inlined
def _bypass(units: Members, row: int, facing: float, turning: bool, dt: float) -> None:
    """Send a member on its way round standing bodies, or have it wait for them to leave."""
    units.duty[row] = _ALONE
    units.pace[row] = units.set_pace[row] = units.own_pace[row]
    if units.bypass[row] == _ROUND:
        units.goal[row, 0], units.goal[row, 1] = units.via[row, 0], units.via[row, 1]
        units.status[row], units.within[row] = _MOVING, AT_PLACE
    else:
        units.status[row], units.recheck_tick[row] = _HALTED, 0
        units.mode[row] = _HOLD if units.mode[row] == _HOLD else _IDLE
        if turning:
            units.angle[row] = _turned(units.angle[row], facing, units.turn_rate[row] * dt)


@inlined
def _out_of_wall(
    walls: Bools, x: float, y: float, vx: float, vy: float, route_x: float, route_y: float, radius: float
) -> tuple[float, float]:
    """Ground for a slot that is in a wall: just past a tree, or else toward the route. (-1, -1) for none."""
    scale = 1.0 / max(_length(vx, vy), 1e-9)
    far = _length(x - route_x, y - route_y)
    part = _clear_part(walls, route_x, route_y, x, y)
    if part == 0:
        return -1.0, -1.0
    if (1 - part) * far > 1.5 + radius:
        for cells in range(1, 4):
            to_x, to_y = x + vx * scale * cells, y + vy * scale * cells
            if _clear_part(walls, to_x, to_y, to_x, to_y) > 1:
                return to_x, to_y
    part = max(part - radius / max(far, 1e-9), 0.0)
    return route_x + part * (x - route_x), route_y + part * (y - route_y)


@inlined
def _stand(
    units: Members, row: int, facing: float, reachable: bool, rate: float, leeway: float, tick: int, dt: float
) -> bool:
    """Turn a settled member to the facing, and bring it back when it is pushed. Returns whether it stirs."""
    x, y, radius, duty = units.xy[row, 0], units.xy[row, 1], units.radius[row], units.duty[row]
    dx, dy = units.rest[row, 0] - x, units.rest[row, 1] - y
    off, waited = _length(dx, dy), (tick - units.duty_tick[row]) * dt
    # It waits twice as long after each push, so that two who want one place don't keep jostling.
    patience = (1 << min(units.returns[row], 30)) - 1
    if duty == _RETURNING:
        if off <= AT_PLACE or units.strain[row] > STUCK or units.mode[row] != _ARRIVE:
            units.duty[row], units.duty_tick[row] = _SETTLED, tick
            units.mode[row] = _HOLD if units.mode[row] == _HOLD else _IDLE
            if off > PUSHED_OFF * radius and units.returns[row] >= TRIES:
                units.rest[row, 0], units.rest[row, 1] = x, y
            if not reachable:  # steering may have called its return an arrival
                units.status[row] = _BLOCKED
    elif off <= max(PUSHED_OFF * radius, AT_PLACE):
        if tick % REST_TICKS == 0 and waited > QUIET_TIME + 2 * patience:
            units.returns[row] = 0
    elif tick % REST_TICKS == 0 and units.mode[row] == _IDLE and waited > patience and leeway == 0:
        units.duty[row], units.mode[row] = _RETURNING, _ARRIVE
        units.target[row, 0], units.target[row, 1] = x + dx, y + dy
        units.returns[row] += 1
    # Once it has had time to face about, the game may turn it as it likes.
    turning = duty == _SETTLED and rate > 0 and (waited - 2 * dt - leeway) * rate < math.pi
    if turning:
        units.angle[row] = _turned(units.angle[row], facing, rate * dt)
    stirs: bool = turning or duty == _RETURNING or units.duty[row] == _RETURNING
    return stirs
