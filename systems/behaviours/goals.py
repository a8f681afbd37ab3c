"""The behaviours that are about one point or one entity."""

import numpy as np

from rabble.components import (
    Arrive,
    Evade,
    Facing,
    Flee,
    Position,
    Pursue,
    Seek,
    Steering,
    SteerMode,
)
from rabble.systems.behaviours.wishes import TINY, Movers, Numbers, Wishes, dot, points, toward

FADE = 0.25  # the outer part of a range, over which fear fades: at a sharp edge a unit would dither


def journey(units: Movers) -> Wishes:
    """What navigation, or the game, has told `Steering`."""
    mode, offset = units[Steering.mode], units[Steering.target] - units.xy
    distance, arriving = abs(offset), mode == int(SteerMode.ARRIVE)
    speed = np.minimum(units.top, distance / units.world.dt)
    if arriving.any():
        speed = np.where(arriving, units.stoppable(distance), speed)
    return Wishes(toward(offset, speed), arriving | (mode == int(SteerMode.SEEK)), distance)


def seek(units: Movers) -> Wishes:
    offset = units[Seek.point] - units.xy
    distance = abs(offset)
    return Wishes(toward(offset, np.minimum(units.top, distance / units.world.dt)), 1.0, distance)


def flee(units: Movers) -> Wishes:
    away = units.xy - units[Flee.point]
    return _run(units, away, abs(away) / units[Flee.range])


def arrive(units: Movers) -> Wishes:
    point = units[Arrive.point]
    before = units[Arrive.arrived] & (units[Arrive.arrived_at] == point)
    arrived = units.settled(point, units[Arrive.within], before)
    units[Arrive.arrived], units[Arrive.arrived_at] = arrived, point
    offset = point - units.xy
    distance = abs(offset)
    return Wishes(toward(offset, units.stoppable(distance) * ~arrived), 1.0, distance)


def pursue(units: Movers) -> Wishes:
    known, offset, velocity, radius = _other(units, units[Pursue.quarry])
    distance = abs(offset)
    # The first time t at which |offset + velocity * t| = top * t, in the form that holds at equal speeds too.
    receding, faster = dot(offset, velocity), units.top**2 - abs(velocity) ** 2
    square = receding * receding + faster * distance * distance
    divisor = np.sqrt(np.maximum(square, 0)) - receding
    meets = (square >= 0) & (divisor > 1e-6)
    time = np.where(meets, distance * distance / np.where(meets, divisor, 1), np.inf)
    aim = offset + velocity * np.minimum(time, units[Pursue.foresight])
    gap = distance - radius - units[Steering.radius] - units[Pursue.within]
    # Its quarry's pace, and as much more as it can shed in the gap. Too close, it drops back.
    pace = np.maximum(dot(aim, velocity) / np.maximum(abs(aim), TINY) + np.minimum(gap, 0) * 4, 0)
    speed = np.minimum(pace + units.stoppable(gap), units.top)
    return Wishes(toward(aim, speed), known, np.maximum(abs(aim), distance))


def evade(units: Movers) -> Wishes:
    known, offset, velocity, _ = _other(units, units[Evade.threat])
    distance, speed = abs(offset), abs(velocity)
    # No further than halfway to their closest approach, or the unit would run from a point behind it.
    nearest = np.maximum(-dot(offset, velocity), 0) / np.maximum(speed * speed, TINY)
    away = -offset - velocity * np.minimum(0.5 * nearest, units[Evade.foresight])
    return _run(units, away, np.where(known, distance / units[Evade.range], 1))


def _run(units: Movers, away: Numbers, part_of_range: Numbers) -> Wishes:
    if not away.all():  # from the very spot, it runs the way that it faces
        away = np.where(away == 0, np.exp(1j * units[Facing.angle]), away)
    return Wishes(toward(away, units.top), np.clip((1 - part_of_range) / FADE, 0, 1))


def _other(units: Movers, ids: Numbers) -> tuple[Numbers, Numbers, Numbers, Numbers]:
    """Whether each of these is somewhere; and its offset, velocity and radius."""
    world = units.world
    rows = world.rows(ids)
    known = (rows >= 0) & world.present(Position).take(rows) & (rows != units.rows)
    moves = known & world.present(Steering).take(rows)
    return (
        known,
        np.where(known, points(world, Position.xy).take(rows) - units.xy, 0).astype(np.complex128),
        np.where(moves, points(world, Steering.velocity).take(rows), 0).astype(np.complex128),
        np.where(moves, world.array(Steering.radius).take(rows), 0),
    )
