"""Cover points, who holds them, and who is on the way round a threat."""

import enum
import math

import numpy as np

from rabble.components.behaviours import UNSET
from rabble.components.combat import NEVER
from rabble.components.senses import Awareness
from rabble.components.space import FAR, Position
from rabble.engine import NO_ENTITY, Angle, Column, Component, Entity, Vec2, column


def _point() -> Column[Vec2]:
    return column(UNSET, dtype=np.float32, low=-FAR, high=FAR)


class CoverStatus(enum.IntEnum):
    """How a unit's request for a point or a route stands."""

    NONE = 0
    ASKED = 1
    HELD = 2
    REFUSED = 3


class CoverUse(enum.IntEnum):
    HIDING = 0
    FIRING = 1
    AMBUSH = 2


class FlankSide(enum.IntEnum):
    """As the threat has it. A unit that sneaks may come from `ANY` side."""

    LEFT = 0
    RIGHT = 1
    BEHIND = 2
    ANY = 3


class CoverPoint(Component, requires=(Position,)):
    """A cover point of the game's own, which seems `bonus` cells nearer than it is."""

    bonus: Column[float] = column(0.0, dtype=np.float32, low=-1000, high=1000)


class Covering(Component, requires=(Awareness,)):
    """While `status` is HELD, no other unit can have the cell of `point`. The cover words write all of it."""

    status: Column[CoverStatus] = column(CoverStatus.NONE)
    use: Column[CoverUse] = column(CoverUse.HIDING)
    point: Column[Vec2] = _point()
    exposure: Column[float] = column(0.0, low=0, high=1)
    there: Column[bool] = column(False)
    source: Column[Entity] = column(NO_ENTITY)  # its CoverPoint, if it is one of the game's
    radius: Column[float] = column(0.0, low=0, high=FAR)
    keep_away: Column[float] = column(0.0, low=0, high=FAR)
    shunned: Column[Vec2] = _point()  # the last point that it could not reach
    asked_tick: Column[int] = column(0)
    there_tick: Column[int] = column(0)
    good_tick: Column[int] = column(0)  # when the point last served its use
    cold_tick: Column[int] = column(NEVER)  # of the news that it has waited on in vain
    # When it last found nothing, for each use.
    no_hiding_tick: Column[int] = column(NEVER)
    no_firing_tick: Column[int] = column(NEVER)
    no_ambush_tick: Column[int] = column(NEVER)


class Flanking(Component, requires=(Awareness,)):
    """While `status` is HELD, the unit follows a route to `end`. `flank` and `sneak` write all of it."""

    status: Column[CoverStatus] = column(CoverStatus.NONE)
    side: Column[FlankSide] = column(FlankSide.ANY)
    end: Column[Vec2] = _point()
    centre: Column[Vec2] = _point()  # where the threat was when the route was found
    front: Column[Angle] = column(0.0, low=-math.tau, high=math.tau)
    distance: Column[float] = column(0.0, low=0, high=FAR)
    caution: Column[float] = column(0.0, low=0, high=FAR)
    asked_tick: Column[int] = column(0)
    no_flank_tick: Column[int] = column(NEVER)
    no_sneak_tick: Column[int] = column(NEVER)
    # What is left of its route is a run of `FlankRoutes.points`.
    first: Column[int] = column(0, low=0)
    count: Column[int] = column(0, low=0)
