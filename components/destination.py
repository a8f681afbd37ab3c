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


class Leg(enum.IntEnum):
    """What lies at the end of the straight stretch that a unit is on."""

    AHEAD = 0
    CORNER_ON_LEFT = 1
    CORNER_ON_RIGHT = 2
    LAST = 3


class Destination(Component, requires=(Position,)):
    """The goal of `MoveTo` and `move_to`, and how the journey stands."""

    goal: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    within: Column[float] = column(0.1, dtype=np.float32, low=0, high=FAR)
    status: Column[Travel] = column(Travel.IDLE)
    # Kept by the navigation system. `end` is the place nearest `planned_goal` where the body can stand.
    planned_goal: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    end: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    reachable: Column[bool] = column(True)  # whether reaching `end` counts as arriving
    waypoint: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    leg: Column[Leg] = column(Leg.AHEAD)
    recheck_tick: Column[int] = column(0, low=0)
    # Two cells name a path, which is searched again if it is not cached. `route_to` alone names a field.
    route_from: Column[int] = column(-1, dtype=np.int32, low=-1)
    route_to: Column[int] = column(-1, dtype=np.int32, low=-1)
    route_step: Column[int] = column(0, dtype=np.int32, low=0)
