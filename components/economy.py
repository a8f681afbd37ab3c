"""Workers, what they gather, and the buildings that they raise."""

import enum

import numpy as np

from rabble.components.faction import Faction
from rabble.components.footprint import Footprint
from rabble.components.space import FAR, Position
from rabble.components.steering import Steering
from rabble.engine import NO_ENTITY, Column, Component, Entity, Vec2, column

MOST_GOODS = 10**12


def _point() -> Column[Vec2]:
    return column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)


class Job(enum.IntEnum):
    NONE = 0
    GATHER = 1
    BUILD = 2
    REPAIR = 3


class Doing(enum.IntEnum):
    NOTHING = 0
    WALKING = 1  # to its work
    WORKING = 2
    RETURNING = 3  # with a load
    WAITING = 4  # for room at its work, or for a depot
    DEFENDING = 5


class Labourer(Component, requires=(Steering, Faction)):
    """Gathers `rate` goods a second, `capacity` to a load, and builds and repairs at `skill` times the pace.

    When it, or a fellow within `helps` cells, is hit, it fights back within `leash` cells of where it stood.
    """

    capacity: Column[int] = column(10, low=1, high=MOST_GOODS)
    rate: Column[float] = column(2.0, low=0, high=FAR)
    skill: Column[float] = column(1.0, low=0, high=FAR)
    leash: Column[float] = column(6.0, dtype=np.float32, low=0, high=FAR)
    helps: Column[float] = column(3.0, dtype=np.float32, low=0, high=FAR)
    # The rest is written by the economy. Anything may set `job` to `NONE`, which ends it.
    job: Column[Job] = column(Job.NONE)
    doing: Column[Doing] = column(Doing.NOTHING)
    target: Column[Entity] = column(NO_ENTITY)  # a deposit, a site, or what it repairs
    plan: Column[int] = column(0, low=0)  # the number of the site that it is on its way to begin
    load: Column[int] = column(0, low=0, high=MOST_GOODS)
    carrying: Column[str] = column("")  # the good of its load
    progress: Column[float] = column(0.0, low=0)  # goods toward its next load
    # What it gathers and where, which it goes back to after building.
    good: Column[str] = column("")
    patch: Column[Vec2] = _point()
    depot: Column[Entity] = column(NO_ENTITY)
    # Its goal. Any other shows that someone else has taken over.
    sent_to: Column[Vec2] = _point()
    # Where it last made headway, or began to fight, and the seconds since.
    post: Column[Vec2] = _point()
    held_up: Column[float] = column(0.0, dtype=np.float32, low=0, high=FAR)
    tries: Column[int] = column(0, dtype=np.int32, low=0)  # how often it has set out on this trip


class Deposit(Component, requires=(Footprint,)):
    """Holds `amount` of a good, and goes with the last. At most `room` work it at once, unless that is 0."""

    good: Column[str] = column("")
    amount: Column[int] = column(1000, low=0, high=MOST_GOODS)
    ease: Column[float] = column(1.0, low=0, high=FAR)  # multiplies the rate of those who work it
    room: Column[int] = column(0, dtype=np.int32, low=0)


class Depot(Component, requires=(Footprint, Faction)):
    """Takes its faction's loads: of one good, or with "" of any."""

    good: Column[str] = column("")


class UnderConstruction(Component):
    """A site. It makes, takes, provides and shoots nothing until `progress` is 1."""

    progress: Column[float] = column(0.0, low=0, high=1)
    time: Column[float] = column(10.0, low=0, high=FAR)  # for one worker to build all of it


class ProductionQueue(Component, requires=(Position, Faction)):
    """Trains and researches, one thing at a time, with at most `size` in its queue."""

    size: Column[int] = column(5, dtype=np.int32, low=1)
    speed: Column[float] = column(1.0, low=0, high=FAR)
    rallies: Column[bool] = column(False)
    rally: Column[Vec2] = _point()
    # The rest is written by the economy. `length` counts what it is `making` too.
    making: Column[str] = column("")
    progress: Column[float] = column(0.0, low=0, high=1)
    pace: Column[float] = column(0.0, low=0)  # progress a second, at a speed of 1
    length: Column[int] = column(0, dtype=np.int32, low=0)
