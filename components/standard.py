"""What the standard library's actions remember about each unit."""

import math

import numpy as np

from rabble.components.behaviours import UNSET
from rabble.components.combat import NEVER, Weapon
from rabble.components.space import FAR, Facing, Position
from rabble.components.steering import Steering
from rabble.engine import NO_ENTITY, Angle, Column, Component, Entity, Vec2, column


def _point(default: Vec2 = (0.0, 0.0)) -> Column[Vec2]:
    return column(default, dtype=np.float32, low=-FAR, high=FAR)


class Home(Component, requires=(Position,)):
    """Where a unit belongs. Unless it is given, that is where it stood in its first tick with this."""

    point: Column[Vec2] = _point(UNSET)


class Errand(Component, requires=(Steering,)):
    """A standard action that moves the unit fails after it has been stuck for `patience` seconds."""

    patience: Column[float] = column(10.0, dtype=np.float32, low=0)
    # The rest belongs to the action under way. Any other goal or pace shows that someone has taken over.
    active: Column[bool] = column(False)
    goal: Column[Vec2] = _point()
    within: Column[float] = column(0.0, dtype=np.float32, low=0, high=FAR)
    pace: Column[float] = column(1.0, dtype=np.float32, low=0, high=1)
    pace_before: Column[float] = column(1.0, dtype=np.float32, low=0, high=1)
    # The nearest that it has been to the goal, and the seconds that it has been held up since.
    nearest: Column[float] = column(math.inf, dtype=np.float32)
    wasted: Column[float] = column(0.0, low=0)
    checked_tick: Column[int] = column(0)
    arrived_at: Column[Vec2] = _point(UNSET)
    pausing: Column[bool] = column(False)
    resume_tick: Column[int] = column(0)
    misses: Column[int] = column(0, dtype=np.int32, low=0)  # goals in a row that it could not reach
    tried: Column[int] = column(0, low=0)  # a bit for each refuge that it could not reach
    # Whom and where it is about, the tick of its latest news of that, and when a search ends (0: not begun).
    whom: Column[Entity] = column(NO_ENTITY)
    centre: Column[Vec2] = _point()
    news_tick: Column[int] = column(0)
    end_tick: Column[int] = column(0)
    cold_tick: Column[int] = column(NEVER)  # of the news that a chase has followed to its end


class Patrolling(Component):
    """A unit's place in a patrol, which outlasts the action."""

    route: Column[int] = column(-1)  # a digest of the patrol that the next three are about
    point: Column[int] = column(0, dtype=np.int32, low=0)
    returning: Column[bool] = column(False)
    visited: Column[int] = column(0, low=0)  # a bit for each point
    # Its own points are a run of `Beats.points`.
    first: Column[int] = column(0, low=0)
    count: Column[int] = column(0, low=0)


class Turning(Component, requires=(Facing,)):
    """How far the unit has yet to turn on the spot, and how fast."""

    left: Column[Angle] = column(0.0, low=-math.tau, high=math.tau)
    rate: Column[Angle] = column(0.0, low=0)
    since: Column[int] = column(0)


class Attacking(Component, requires=(Weapon,)):
    """The target that `attack` gave the weapon, and when."""

    target: Column[Entity] = column(NO_ENTITY)
    since: Column[int] = column(0)
