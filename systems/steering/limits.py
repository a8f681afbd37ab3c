"""`Agility`: a unit slows down in time, and changes its own motion no faster than it can.

Columns are indexed by row. `limited` lists places in strip order, and `rows` leads from those to rows.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.components import Agility, Destination, Facing, Position, Steering, SteerMode, Travel
from rabble.engine import World
from rabble.engine.kernels import inlined, lean_kernel
from rabble.systems.steering.neighbours import Floats, Indices

Codes = NDArray[np.int32]
Places = NDArray[np.int64]

WAY_X, WAY_Y = 3, 4  # of a manner, as in queueing.py
GRIP = 0.7  # the part of its acceleration that it plans to brake or to turn with, so that it can do both
BEND = 1.5  # cells: it comes to each corner of a route slowly enough to turn on a circle of this radius
ROLLING = 0.5  # the part of its speed that one with a turning circle keeps while it comes about
NEAR_MISS = 0.05  # a target no deeper than this in its turning circle is worth turning for
CRAWL = 0.11  # as a part of top speed, the least wish that counts as thwarted
WEDGED = 0.5  # the strain at which one with a turning circle may shuffle round where it stands

_double: Callable[[Any], float] = np.float64  # to numba, float() leaves a float32 as it is
_IDLE, _ARRIVE, _MOVING = int(SteerMode.IDLE), int(SteerMode.ARRIVE), int(Travel.MOVING)
_TO_X, _TO_Y, _ANGLE = range(3)  # the fields of a plan


class Limits:
    """One tick's three steps, for the units that have `Agility`."""

    def __init__(self, world: World, rows: Indices, dt: float) -> None:
        array = self._array = world.array
        self._limited = world.present(Agility).take(rows).nonzero()[0]
        self._plans = np.empty((len(self._limited), 3), np.float32)
        self._shared = (
            self._limited, rows, dt, array(Position.xy), array(Facing.angle), array(Agility.turn_rate),
            array(Agility.turn_radius),
        )  # fmt: skip

    def brake(self, wishes: Floats, detours: Floats, manners: Floats) -> None:
        """Before avoidance: shorten each wish to a speed from which the unit can stop or turn in time."""
        array = self._array
        _brake(
            *self._shared, array(Agility.acceleration), array(Steering.target), array(Steering.mode),
            array(Destination.status), array(Destination.end), wishes, detours, manners,
        )  # fmt: skip

    def restrain(self, top_speeds: Floats, wishes: Floats, discs: Floats) -> None:
        """Before contacts: move both copies of each disc to where the unit can get by itself."""
        array = self._array
        _restrain(
            *self._shared, array(Agility.acceleration), array(Agility.velocity), array(Steering.target),
            array(Steering.mode), array(Steering.strain), top_speeds, wishes, discs, self._plans,
        )  # fmt: skip

    def settle(self) -> None:
        """After the move: face the way that it drove, and lose the speed that a wall or a body took."""
        array = self._array
        _settle(*self._shared, array(Agility.velocity), array(Steering.velocity), self._plans)


def find_limits(world: World, rows: Indices, dt: float) -> Limits | None:
    return Limits(world, rows, dt) if len(world.query(Agility)) else None


@inlined
def _stoppable(distance: float, braking: float, dt: float) -> float:
    """The speed from which whole ticks of braking cover this distance."""
    half = 0.5 * braking * dt
    return math.sqrt(half * half + 2.0 * braking * distance) - half


@lean_kernel
def _brake(
    limited: Places,
    rows: Indices,
    dt: float,
    xy: Floats,
    angle: Floats,
    turn_rate: Floats,
    turn_radius: Floats,
    acceleration: Floats,
    target: Floats,
    mode: Codes,
    status: Codes,
    end: Floats,
    wishes: Floats,
    detours: Floats,
    manners: Floats,
) -> None:
    for i in limited:
        row = rows[i]
        speed = math.hypot(wishes[i, 0], wishes[i, 1])
        dx, dy = target[row, 0] - xy[row, 0], target[row, 1] - xy[row, 1]
        distance = math.hypot(dx, dy)
        if speed == 0 or distance == 0:
            continue
        grip, most = GRIP * min(acceleration[row], 1e6), _double(speed)
        if mode[row] == _ARRIVE:
            most = _stoppable(distance, grip, dt)
        elif status[row] == _MOVING:
            onward = math.hypot(end[row, 0] - target[row, 0], end[row, 1] - target[row, 1])
            bend = max(BEND, turn_radius[row])
            cornering = min(math.sqrt(grip * bend), turn_rate[row] * bend)
            most = math.sqrt(cornering * cornering + 2.0 * grip * distance)
            most = min(most, _stoppable(distance + onward, grip, dt))
        if turn_rate[row] < math.inf or turn_radius[row] > 0:
            # Any faster, and it could not keep to the circle that leads through the target: it would orbit.
            aside = abs(math.cos(angle[row]) * dy - math.sin(angle[row]) * dx)
            circle = max(distance * distance / max(2.0 * aside, 1e-12), turn_radius[row])
            most = min(most, GRIP * turn_rate[row] * circle, math.sqrt(GRIP * grip * circle))
        if most < speed:
            wishes[i, 0] *= most / speed
            wishes[i, 1] *= most / speed
            detours[i, 0], detours[i, 1] = wish_x, wish_y = wishes[i, 0], wishes[i, 1]
            to_unit = np.float32(1.0) / np.sqrt(max(wish_x * wish_x + wish_y * wish_y, np.float32(1e-12)))
            manners[i, WAY_X], manners[i, WAY_Y] = wish_x * to_unit, wish_y * to_unit


@lean_kernel
def _restrain(
    limited: Places,
    rows: Indices,
    dt: float,
    xy: Floats,
    angle: Floats,
    turn_rate: Floats,
    turn_radius: Floats,
    acceleration: Floats,
    own: Floats,
    target: Floats,
    mode: Codes,
    strain: Floats,
    top_speeds: Floats,
    wishes: Floats,
    discs: Floats,
    plans: Floats,
) -> None:
    for place in range(len(limited)):
        i = limited[place]
        row = rows[i]
        x, y, top = _double(xy[row, 0]), _double(xy[row, 1]), _double(top_speeds[i])
        vx, vy, heading = _double(own[row, 0]), _double(own[row, 1]), _double(angle[row])
        speed, idle = math.hypot(vx, vy), mode[row] == _IDLE
        if not speed <= top:  # mud, a stun and an order to hold all act at once
            vx, vy, speed = (vx * top / speed, vy * top / speed, top) if speed < math.inf else (0.0, 0.0, 0.0)
        plans[place, _TO_X], plans[place, _TO_Y], plans[place, _ANGLE] = x, y, heading
        if top == 0 or (idle and speed == 0):  # making way counts as being pushed
            own[row, 0] = own[row, 1] = 0.0
            continue
        want_x = want_y = 0.0
        if not idle:
            want_x, want_y = (discs[0, i, 0] - x) / dt, (discs[0, i, 1] - y) / dt
        wanted, change = math.hypot(want_x, want_y), min(acceleration[row], 1e6) * dt
        if wanted > top:
            want_x, want_y, wanted = want_x * top / wanted, want_y * top / wanted, top

        circle = turn_radius[row]
        if turn_rate[row] == math.inf and circle == 0:
            part = min(change / max(math.hypot(want_x - vx, want_y - vy), 1e-12), 1.0)
            vx, vy = vx + part * (want_x - vx), vy + part * (want_y - vy)
        else:
            # The more avoidance slows it, the more it faces its wish: a crawl has no steady direction.
            wished = math.hypot(wishes[i, 0], wishes[i, 1])
            lean = 0.0 if idle else max(1.0 - 2.0 * wanted / max(wished, 1e-12), 0.0)
            aim_x, aim_y = want_x + lean * wishes[i, 0], want_y + lean * wishes[i, 1]
            cos, sin = math.cos(heading), math.sin(heading)
            off = 0.0
            if aim_x != 0 or aim_y != 0:
                off = math.atan2(cos * aim_y - sin * aim_x, cos * aim_x + sin * aim_y)
            most = turn_rate[row] * dt
            if GRIP * change < speed:
                most = min(most, math.asin(GRIP * change / speed))
            elif change < speed:
                most = min(most, math.asin(GRIP))
            shuffling = strain[row] > WEDGED
            if circle > 0:
                most = min(most, max(speed, ROLLING * top * shuffling) * dt / circle)
                dx, dy = target[row, 0] - x, target[row, 1] - y
                ahead, aside = cos * dx + sin * dy, (cos * dy - sin * dx) * math.copysign(1.0, off)
                # It draws away from a target inside its turning circle, and comes round with room to spare.
                clear = circle - NEAR_MISS if ahead > 0 else 1.15 * circle
                if math.hypot(ahead, aside - circle) < clear and abs(off) > 0.05 and not shuffling:
                    most = 0.0
            turn = min(max(off, -most), most)
            heading += turn
            drive = wanted * max(math.cos(off - turn), ROLLING * (circle > 0 and not shuffling))
            kept, lost = speed * math.cos(turn), speed * math.sin(turn)
            spare = math.sqrt(max(change * change - lost * lost, 0.0))
            speed = max(min(max(drive, kept - spare), kept + spare), 0.0)
            vx, vy = speed * math.cos(heading), speed * math.sin(heading)
            plans[place, _ANGLE] = heading - math.tau * np.rint(heading / math.tau)

        own[row, 0], own[row, 1] = vx, vy
        plans[place, _TO_X], plans[place, _TO_Y] = x + vx * dt, y + vy * dt
        for copy in range(2):
            discs[copy, i, 0], discs[copy, i, 1] = plans[place, _TO_X], plans[place, _TO_Y]
        # Its own slowness must not count as being held up, which would end or re-route its journey.
        wish_x, wish_y = wishes[i, 0], wishes[i, 1]
        if 2.0 * (want_x * wish_x + want_y * wish_y) > wish_x * wish_x + wish_y * wish_y > 0:
            speed = math.hypot(vx, vy)
            if speed < 2.0 * change and speed > 0 and (circle > 0 or vx * wish_x + vy * wish_y > 0):
                speed = max(speed, min(CRAWL * top, wanted))  # a wall may be what keeps it so slow
            scale = speed / max(math.hypot(vx, vy), 1e-12)
            wishes[i, 0], wishes[i, 1] = vx * scale, vy * scale


@lean_kernel
def _settle(
    limited: Places,
    rows: Indices,
    dt: float,
    xy: Floats,
    angle: Floats,
    turn_rate: Floats,
    turn_radius: Floats,
    own: Floats,
    velocity: Floats,
    plans: Floats,
) -> None:
    for place in range(len(limited)):
        row = rows[limited[place]]
        steers = turn_rate[row] < math.inf or turn_radius[row] > 0
        if steers:
            angle[row] = plans[place, _ANGLE]
        if xy[row, 0] == plans[place, _TO_X] and xy[row, 1] == plans[place, _TO_Y]:
            continue
        speed, made = math.hypot(own[row, 0], own[row, 1]), math.hypot(velocity[row, 0], velocity[row, 1])
        if made < 0.98 * speed:
            for axis in range(2):
                own[row, axis] = own[row, axis] * made / speed if steers else velocity[row, axis]
