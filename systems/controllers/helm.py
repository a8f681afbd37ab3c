"""Carries out what controllers ask of the `Helm`: for craft, for walkers, and for what only turns."""

import math

import numpy as np

from rabble.components import Agility, Behaviour, Facing, Flight, Helm, Position, Steering
from rabble.components.controllers import NO_WISH
from rabble.components.space import FAR
from rabble.engine import Batch, Column, InvalidValueError, World, column
from rabble.systems.controllers.aiming import Numbers, along, wrapped


class Driven(Behaviour):
    """Enters `Helm.speed` in a walker's blend. It comes with the first such wish."""

    priority: Column[int] = column(1, dtype=np.int32, low=-1000, high=1000)


def clear_wishes(world: World, units: Batch) -> None:
    for wish in (Helm.heading, Helm.speed, Helm.course):
        world.array(wish)[units.rows] = NO_WISH


def _or(world: World, rows: Numbers, field: Column[float], otherwise: Numbers | float) -> Numbers:
    if not world.query(field.owner):
        return np.full(len(rows), otherwise)
    return np.where(world.present(field.owner).take(rows), world.array(field).take(rows), otherwise)


def most_turn(world: World, units: Batch) -> Numbers:
    """The angle by which each can turn in this tick."""
    rows = units.rows
    body = _or(world, rows, Steering.turn_rate, math.inf)
    if world.query(Agility):
        own, circle = _or(world, rows, Agility.turn_rate, math.inf), _or(world, rows, Agility.turn_radius, 0)
        speed = np.hypot(*world.array(Agility.velocity).take(rows, 0).T)
        own = np.minimum(own, np.where(circle > 0, speed / np.maximum(circle, 1e-9), math.inf))
        body = np.where(own < math.inf, own, body)
    rate = np.minimum(_or(world, rows, Flight.turn_rate, body), world.array(Helm.turn_rate).take(rows))
    most: Numbers = np.minimum(rate * world.dt, math.pi)
    return most


def usual_speed(world: World, units: Batch) -> Numbers:
    return _or(world, units.rows, Flight.cruise_speed, _or(world, units.rows, Steering.max_speed, 0))


def acceleration(world: World, units: Batch) -> Numbers:
    return _or(world, units.rows, Flight.acceleration, _or(world, units.rows, Agility.acceleration, FAR))


def velocities(world: World, ids: Numbers) -> Numbers:
    """Of entities that exist."""
    rows = world.rows(ids)
    motion = along(world.array(Facing.angle).take(rows)) * _or(world, rows, Flight.speed, 0)[:, None]
    if world.query(Steering):
        motion = np.where(
            world.present(Steering).take(rows)[:, None], world.array(Steering.velocity).take(rows, 0), motion
        )
    return motion


def limit_wishes(world: World, units: Batch) -> None:
    """Make each heading one that this tick can reach, before steering turns the walkers its own way."""
    if turning := units.where(units[Helm.heading] < NO_WISH):
        facing, most = turning[Facing.angle].astype(np.float64), most_turn(world, turning)
        turning[Helm.heading] = wrapped(
            facing + np.clip(wrapped(turning[Helm.heading] - facing), -most, most)
        )
    if walkers := world.query(Helm, Steering, without=Driven):
        world.add(walkers.where(walkers[Helm.speed] < NO_WISH), Driven())


def drive(world: World, units: Batch) -> tuple[Numbers, Numbers]:
    """The wish of the behaviour `Driven`."""
    speed, course, heading = (world.gather(each, units) for each in (Helm.speed, Helm.course, Helm.heading))
    ahead = np.where(heading < NO_WISH, heading, units[Facing.angle])
    wishing = speed < NO_WISH
    way = along(np.where(course < NO_WISH, course, ahead))
    return way * np.where(wishing, speed, 0).clip(-FAR, FAR)[:, None], wishing


def obey_helm(world: World, dt: float) -> None:
    units = world.query(Helm, Facing)
    if not units:
        return
    turning = units.where(units[Helm.heading] < NO_WISH)
    turning[Facing.angle] = turning[Helm.heading]
    if craft := world.query(Flight, Helm, Facing, Position):
        _fly(world, craft, dt)


def _fly(world: World, craft: Batch, dt: float) -> None:
    if both := world.query(Flight, Steering):
        raise InvalidValueError(
            f"Entity {both.ids[0]} has both Flight and Steering, and each would move it. Give it one of them."
        )
    wish, speed, change = craft[Helm.speed], craft[Flight.speed], craft[Flight.acceleration] * dt
    wish = np.where(wish < NO_WISH, wish, craft[Flight.cruise_speed])
    wish = np.minimum(np.maximum(wish, craft[Flight.min_speed]), craft[Flight.max_speed])
    craft[Flight.speed] = speed = np.clip(wish, speed - change, speed + change)
    step = along(craft[Facing.angle]) * (speed * dt)[:, None]
    craft[Position.xy] = (craft[Position.xy] + step).clip(-FAR, FAR)
