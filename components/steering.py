"""A round body that moves itself."""

import enum

import numpy as np

from rabble.components.destination import Destination
from rabble.components.space import FAR, Facing, Position
from rabble.engine import Angle, Column, Component, Vec2, column


class SteerMode(enum.IntEnum):
    IDLE = 0  # has no goal, and makes way for others
    SEEK = 1  # heads for the target at full speed
    ARRIVE = 2  # slows down, and stops at the target
    HOLD = 3  # stands its ground, and others go round


class Steering(Component, requires=(Position, Facing, Destination)):
    """A body of some radius that heads for `target`, round other bodies and along walls."""

    radius: Column[float] = column(0.5, dtype=np.float32, low=0.01, high=64)
    mass: Column[float] = column(0.0, dtype=np.float32, low=0, high=FAR)  # 0 for its diameter squared
    max_speed: Column[float] = column(2.0, dtype=np.float32, low=0, high=1000)
    velocity: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    target: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    mode: Column[SteerMode] = column(SteerMode.IDLE)
    turn_rate: Column[Angle] = column(8.0, dtype=np.float32, low=0, high=FAR)  # radians a second
    pace: Column[float] = column(1.0, dtype=np.float32, low=0, high=1)  # the part of top speed that it wants
    movement: Column[str] = column("")  # the name of a Movement, or none for the grid as it is
    # Kept by the steering system: how held up it has lately been, its news of an oncoming crowd,
    # how far it need look for neighbours, and how hard it turns right (left, below 0) round those who hold.
    strain: Column[float] = column(0.0, dtype=np.float32, low=0, high=1)
    opposed: Column[float] = column(0.0, dtype=np.float32, low=0, high=1)
    outlook: Column[float] = column(FAR, dtype=np.float32, low=0, high=FAR)
    swerve: Column[float] = column(0.0, dtype=np.float32, low=-1, high=1)
    # Roughly the seconds for which it has got nowhere; below 0, those for which it may still squeeze past.
    stalled: Column[float] = column(0.0, dtype=np.float32, low=-FAR, high=FAR)
    # The same over a longer time, whatever its neighbours do. Being shoved to and fro adds up in this one.
    thwarted: Column[float] = column(0.0, dtype=np.float32, low=0, high=FAR)
    # Where it has been held up, and for how many seconds. Rocking on the spot shows only in these.
    spot: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    lingered: Column[float] = column(0.0, dtype=np.float32, low=0, high=FAR)
