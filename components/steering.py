"""A round body that moves itself."""

import enum

import numpy as np

from rabble.components.declaring import amount32, point32
from rabble.components.destination import Destination
from rabble.components.space import FAR, Facing, Position
from rabble.engine import Angle, Column, Component, Vec2, column


class SteerMode(enum.IntEnum):
    """What a unit's steering does with its target."""

    IDLE = 0  # has no goal, and makes way for others
    SEEK = 1  # heads for the target at full speed
    ARRIVE = 2  # slows down, and stops at the target
    HOLD = 3  # stands its ground, and others go round


class Steering(Component, requires=(Position, Facing, Destination)):
    """A body of some radius that heads for `target`, round other bodies and along walls."""

    radius: Column[float] = amount32(0.5, low=0.01, high=64)
    max_speed: Column[float] = amount32(2.0, high=1000)  # cells a second
    mass: Column[float] = amount32(0.0)  # 0 for its diameter squared
    turn_rate: Column[Angle] = amount32(8.0)  # radians a second
    movement: Column[str] = column("")  # the name of a Movement, or none for the grid as it is
    pace: Column[float] = amount32(1.0, high=1)  # the part of top speed that it wants
    mode: Column[SteerMode] = column(SteerMode.IDLE)
    target: Column[Vec2] = point32()
    velocity: Column[Vec2] = point32()
    strain: Column[float] = amount32(0.0, high=1)  # to read: how held up it has lately been
    opposed: Column[float] = amount32(0.0, high=1, internal=True)  # its news of an oncoming crowd
    outlook: Column[float] = amount32(FAR, internal=True)  # how far it need look for neighbours
    swerve: Column[float] = amount32(
        0.0, low=-1, high=1, internal=True
    )  # its turn right, round those who hold
    # Roughly the seconds for which it has got nowhere; below 0, those for which it may still squeeze past.
    stalled: Column[float] = amount32(0.0, low=-FAR, internal=True)
    # The same over a longer time, whatever its neighbours do. Being shoved to and fro adds up in this one.
    thwarted: Column[float] = amount32(0.0, internal=True)
    # Where it has been held up, and for how many seconds. Rocking on the spot shows only in these.
    spot: Column[Vec2] = point32(internal=True)
    lingered: Column[float] = amount32(0.0, internal=True)
    rested: Column[int] = column(
        0, dtype=np.uint8, internal=True
    )  # ticks for which it has been left in peace
    left_at: Column[Vec2] = point32(internal=True)  # by steering: if it is elsewhere, other code has moved it
