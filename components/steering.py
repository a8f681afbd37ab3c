"""A round body that moves itself."""

import enum

import numpy as np

from rabble.components.destination import Destination
from rabble.components.space import FAR, Facing, Position
from rabble.engine import Column, Component, Vec2, column


class SteerMode(enum.IntEnum):
    IDLE = 0
    SEEK = 1
    ARRIVE = 2
    HOLD = 3


class Steering(Component, requires=(Position, Facing, Destination)):
    """A body of some radius that heads for `target`, round other bodies and along walls."""

    radius: Column[float] = column(0.5, dtype=np.float32, low=0.01, high=64)
    max_speed: Column[float] = column(2.0, dtype=np.float32, low=0, high=1000)
    velocity: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    target: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    mode: Column[SteerMode] = column(SteerMode.IDLE)
    turn_rate: Column[float] = column(8.0, dtype=np.float32, low=0, high=FAR)  # radians a second
    # Kept by the steering system: how held up it has lately been, and where it last came to rest.
    strain: Column[float] = column(0.0, dtype=np.float32, low=0, high=1)
    rest_mark: Column[float] = column(0.0)
