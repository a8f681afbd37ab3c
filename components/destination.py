"""Where a unit has been told to go."""

import enum

import numpy as np

from rabble.components.space import FAR, Position
from rabble.engine import Column, Component, Vec2, column


class Travel(enum.IntEnum):
    IDLE = 0
    MOVING = 1
    ARRIVED = 2
    BLOCKED = 3


class Destination(Component, requires=(Position,)):
    """The goal of `MoveTo` and `move_to`, and how the journey stands."""

    goal: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    within: Column[float] = column(0.1, dtype=np.float32, low=0, high=FAR)
    status: Column[Travel] = column(Travel.IDLE)
