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
    led: Column[bool] = column(False)  # a formation has charge of it, until its next order
    # Kept by the navigation system. `end` is the place nearest `planned_goal` where the body can stand.
    planned_goal: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    end: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    reachable: Column[bool] = column(True)  # whether reaching `end` counts as arriving
    waypoint: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    leg: Column[Leg] = column(Leg.AHEAD)
    recheck_tick: Column[int] = column(0, low=0)
    # The rest serve routes on the grid. `planned_for` stands for a movement class and a size of body.
    planned_for: Column[int] = column(0, low=0)
    detouring: Column[bool] = column(False)  # its route goes round standing bodies
    asked_tick: Column[int] = column(0, low=0)  # one more than when it joined the queue for a search, or 0
    outdated: Column[bool] = column(False)  # it follows its route only until it gets a new one
    route_to: Column[int] = column(-1, dtype=np.int32, low=-1)  # the last cell of its route or field
    # A route of its own is a run of `Routes.cells`, of which it has seen `route_step`.
    route_first: Column[int] = column(0, dtype=np.int32, low=0)
    route_coarse: Column[int] = column(0, dtype=np.int32, low=0)
    route_end: Column[int] = column(0, dtype=np.int32, low=0)
    route_step: Column[int] = column(0, dtype=np.int32, low=0)
