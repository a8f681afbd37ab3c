"""Wandering: stretches of random heading, speed and length, which bend back at a distance from home."""

import math

import numpy as np

from rabble.components import Facing, Steering, Wander
from rabble.components.behaviours import UNSET
from rabble.systems.behaviours.wishes import Movers, Numbers, Wishes, dot

SWING = 3.0  # radians a second at which its heading comes round to a new course
VEER = 1.0  # the standard deviation of a change of course, in radians
THWARTED = 0.4  # the strain at which it tries another way...
PATIENCE = 1.0  # ...but no more often than once in these seconds
HEARTH = 0.5  # the part of the radius into which it heads when it turns back


def wander(units: Movers) -> Wishes:
    world = units.world
    home, heading, course = units[Wander.home], units[Wander.heading], units[Wander.course]
    until, reach = units[Wander.until], units[Wander.radius]
    if (homeless := home == complex(*UNSET)).any():
        units[Wander.home] = home = np.where(homeless, units.xy, home)
    if not until.all():
        heading = np.where(until == 0, units[Facing.angle], heading)
        course = np.where(until == 0, heading, course)

    out = (units.xy - home).astype(np.complex128)
    pace, strayed = units[Wander.pace], abs(out) > reach
    leaving = _room(out, _way(course), reach) < np.minimum(units.top * pace, 0.4 * reach)
    thwarted = units[Steering.strain] > THWARTED
    thwarted &= world.tick - units[Wander.since] >= world.ticks(PATIENCE)
    due = (world.tick >= until) | thwarted | leaving | (strayed & (pace == 0))
    if len(picks := due.nonzero()[0]):
        random, rows = world.rng("behaviours.wander"), units.rows[picks]
        bearing, depth, speed, length, pause = random.random((5, len(picks)))
        fresh = course[picks] + VEER * random.standard_normal(len(picks))
        fresh = np.where(thwarted[picks] | (until[picks] == 0), math.tau * bearing, fresh)
        spot = HEARTH * reach[picks] * np.sqrt(depth) * _way(math.tau * bearing)
        back = (strayed | leaving)[picks] & ~thwarted[picks]
        course[picks] = _wrapped(np.where(back, np.angle(spot - out[picks]), fresh))
        slowest, fastest = world.array(Wander.min_pace)[rows], world.array(Wander.max_pace)[rows]
        moving = (pause >= world.array(Wander.pauses)[rows]) | strayed[picks]
        pace[picks] = np.clip(slowest + speed * (fastest - slowest), 0, 1) * moving
        ticks = world.array(Wander.interval)[rows] * (0.5 + length) / world.dt
        world.array(Wander.since)[rows] = world.tick
        world.array(Wander.until)[rows] = world.tick + 1 + ticks.astype(np.int64)
        units[Wander.pace] = pace
    most = SWING * world.dt
    heading = _wrapped(heading + np.clip(_wrapped(course - heading), -most, most))
    units[Wander.heading], units[Wander.course] = heading, course

    way = _way(heading)
    room = np.where(strayed, reach * (dot(out, way) < 0), _room(out, way, reach) - 0.02 * reach)
    return Wishes(way * np.minimum(units.top * pace, units.stoppable(room)))


def _room(out: Numbers, way: Numbers, reach: Numbers) -> Numbers:
    """How far it is this way to the far edge of the range; 0 or less if the way misses it."""
    outward = dot(out, way)
    square = outward * outward + reach * reach - dot(out, out)
    room: Numbers = np.where(square > 0, np.sqrt(abs(square)) - outward, 0)
    return room


def _way(angle: Numbers) -> Numbers:
    way: Numbers = np.cos(angle) + 1j * np.sin(angle)
    return way


def _wrapped(angle: Numbers) -> Numbers:
    wrapped: Numbers = angle - math.tau * np.rint(angle / math.tau)
    return wrapped
