"""Steering behaviours: each is a reason to move, and a unit may have several."""

from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from rabble.components.declaring import amount32, point32
from rabble.components.space import FAR
from rabble.components.steering import Steering
from rabble.engine import NO_ENTITY, Angle, Column, Component, Entity, InvalidValueError, Vec2, column

UNSET = (-FAR, -FAR)


def _priority(default: int) -> Column[int]:
    return column(default, dtype=np.int32, low=-1000, high=1000)


class Blend(Component, requires=(Steering,)):
    """Every behaviour brings it. It ranks the unit's own journey among them, and shows the outcome."""

    journey_weight: Column[float] = amount32(1.0)
    journey_priority: Column[int] = _priority(0)
    wish: Column[Vec2] = point32()  # to read: the blended velocity of the last tick
    # Kept by the system: a body that stands on its point, and whether it rests in a file behind its group.
    kept_off_by: Column[Entity] = column(NO_ENTITY, internal=True)
    queued: Column[bool] = column(False, internal=True)


class Behaviour(Component, requires=(Blend,)):
    """The base of all behaviours. A subclass's own fields come first among its arguments."""

    _to_read: ClassVar[tuple[str, ...]] = ()  # what its system reports, which comes after the settings
    if TYPE_CHECKING:  # so that type checkers agree; subclasses hide their own defaults to keep it so
        _: KW_ONLY
    weight: Column[float] = amount32(1.0)  # among those of the same priority
    priority: Column[int] = _priority(0)  # a higher one is served first

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # Or `Pursue(wolf)` would set the weight.
        ranks = {"weight": 1, "priority": 1} | dict.fromkeys(cls._to_read, 2)
        cls._fields = tuple(sorted(cls._fields, key=lambda field: (field.internal, ranks.get(field.name, 0))))
        for index, field in enumerate(cls._fields):
            field.index = index


class Seek(Behaviour):
    """Head for a point at full speed, and stop there, or in the group that is packed round it."""

    point: Column[Vec2] = point32()
    _to_read = ("arrived",)
    arrived: Column[bool] = column(False)  # to read
    arrived_at: Column[Vec2] = point32(internal=True)


class Flee(Behaviour):
    """Run from a point that is within `range`."""

    point: Column[Vec2] = point32()
    range: Column[float] = amount32(8.0, low=0.01)
    if not TYPE_CHECKING:
        priority: Column[int] = _priority(1)


class Arrive(Behaviour):
    """Slow down and stop at a point, or in the group that is packed round it."""

    point: Column[Vec2] = point32()
    within: Column[float] = amount32(0.1)  # how near counts as there
    _to_read = ("arrived",)
    arrived: Column[bool] = column(False)  # to read
    arrived_at: Column[Vec2] = point32(internal=True)


class Pursue(Behaviour):
    """Cut off an entity, and keep up with it at a gap of `within`."""

    target: Column[Entity] = column(NO_ENTITY)
    within: Column[float] = amount32(0.5)  # between the edges of the two bodies
    foresight: Column[float] = amount32(3.0, high=1000)  # the most seconds that it aims ahead
    _to_read = ("arrived",)
    arrived: Column[bool] = column(False)  # to read
    seen_at: Column[Vec2] = point32(internal=True)


class Evade(Behaviour):
    """Run from where an entity within `range` is about to be."""

    threat: Column[Entity] = column(NO_ENTITY)
    range: Column[float] = amount32(8.0, low=0.01)
    foresight: Column[float] = amount32(1.0, high=1000)  # the most seconds that it looks ahead
    if not TYPE_CHECKING:
        priority: Column[int] = _priority(1)


class Wander(Behaviour):
    """Stroll at random headings and speeds, within `radius` of `home`."""

    home: Column[Vec2] = point32(UNSET)  # by default, where it starts
    radius: Column[float] = amount32(8.0, low=0.01)
    min_pace: Column[float] = amount32(0.3, high=1)  # a share of its top speed
    max_pace: Column[float] = amount32(0.7, high=1)  # a share of its top speed
    interval: Column[float] = amount32(2.0, low=0.01)  # the usual seconds of one stretch
    pauses: Column[float] = amount32(0.2, high=1)  # the share of stretches for which it stands
    if not TYPE_CHECKING:
        priority: Column[int] = _priority(-1)
    # Kept by the system: the present stretch, and the ticks on which it began and will end.
    heading: Column[Angle] = amount32(0.0, low=-FAR, internal=True)
    course: Column[Angle] = amount32(0.0, low=-FAR, internal=True)
    pace: Column[float] = amount32(0.0, high=1, internal=True)
    since: Column[int] = column(0, low=0, internal=True)
    until: Column[int] = column(0, low=0, internal=True)

    def __post_init__(self) -> None:
        if self.min_pace > self.max_pace:
            raise InvalidValueError(
                f"Wander.min_pace: expected no more than max_pace, which is {self.max_pace:g}, "
                f"got {self.min_pace:g}"
            )


class FollowTrack(Behaviour):
    """Walk along a line that `set_track` has named."""

    track: Column[str] = column("")
    lookahead: Column[float] = amount32(1.5, low=0.05)  # how far along the line it aims
    along: Column[float] = column(-1.0, low=-1, high=1e12)  # of its aim; below 0, it has yet to join
    _to_read = ("arrived",)
    arrived: Column[bool] = column(False)  # to read
    joined: Column[str] = column("", internal=True)


class AvoidObstacles(Behaviour):
    """Turn whatever else the unit wants away from the walls, and the bodies that hold, in its way."""

    foresight: Column[float] = amount32(1.5, high=60)  # seconds of travel that it looks ahead
    if not TYPE_CHECKING:
        priority: Column[int] = _priority(2)
    # The system's: 1 while it bears right.
    side: Column[int] = column(0, dtype=np.int32, low=-1, high=1, internal=True)


class Flock(Behaviour):
    """Move with those that have the same `leader`, and follow that one's trail."""

    leader: Column[Entity] = column(NO_ENTITY)
    gap: Column[float] = amount32(0.6, low=0.01, high=64)  # that it likes between bodies
    range: Column[float] = amount32(4.0, low=0.01, high=256)  # within which it heeds its mates
    separation: Column[float] = amount32(1.0, high=100)  # the weight of keeping apart
    alignment: Column[float] = amount32(1.0, high=100)  # the weight of going the same way
    cohesion: Column[float] = amount32(1.0, high=100)  # the weight of keeping together
    _to_read = ("resting", "lost")
    resting: Column[bool] = column(False)  # to read: it has settled round its leader
    lost: Column[int] = column(0, dtype=np.int32, low=0, high=255)  # to read: mates between it and the trail
    drift: Column[Vec2] = point32(internal=True)  # its wish, smoothed
    following: Column[Entity] = column(NO_ENTITY, internal=True)  # whose trail the rest are about
    # The number of the one that it heads for, or -1 for the leader.
    crumb: Column[int] = column(-1, low=-1, internal=True)
    last_crumb: Column[int] = column(0, low=0, internal=True)  # the newest that it has had in sight
    # The side away from the next corner.
    berth: Column[int] = column(0, dtype=np.int32, low=-1, high=1, internal=True)
    refuge: Column[Vec2] = point32(UNSET, internal=True)  # where it last saw the trail, or came to rest
    # Seconds for which it has been held up beside one that rests.
    waited: Column[float] = amount32(0.0, internal=True)
