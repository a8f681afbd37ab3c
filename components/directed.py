"""The units that a resource director commands, and the places that it thinks in."""

import enum

import numpy as np

from rabble.components.combat import NEVER, Health
from rabble.components.senses import Awareness
from rabble.components.space import FAR, Position
from rabble.components.steering import Steering
from rabble.engine import Column, Component, Vec2, column


class Directive(enum.StrEnum):
    """An order that a resource director can buy."""

    NONE = "none"
    GO = "go"
    FLANK = "flank"
    TOGETHER = "together"
    FALL_BACK = "fall_back"


class Landmark(Component, requires=(Position,)):
    """A place where a resource director posts units, and of which it keeps a record."""


class Directed(Component, requires=(Awareness, Health, Steering)):
    """A resource director's unit: it is given orders and patrols, and its encounters are recorded."""

    # The order that it has yet to carry out: where to, and from and until which tick.
    order: Column[Directive] = column(Directive.NONE)
    goal: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    start_tick: Column[int] = column(0)
    end_tick: Column[int] = column(NEVER)
    news_tick: Column[int] = column(NEVER)  # of the report behind its last order
    patrol_tick: Column[int] = column(0)  # when it is next given waypoints
    # Who has the credit for its damage: its own purchase, and until `end_tick` its order and who reported.
    cost: Column[int] = column(0, low=0)
    band: Column[str] = column("")
    last_order: Column[Directive] = column(Directive.NONE)
    informant: Column[str] = column("")
    # The encounter that it is in.
    engaged: Column[bool] = column(False)
    contact_tick: Column[int] = column(NEVER)
    place: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    distance: Column[float] = column(0.0, low=0)
    hits_dealt: Column[int] = column(0, low=0)
    hits_taken: Column[int] = column(0, low=0)
    damage_dealt: Column[float] = column(0.0, low=0)
    damage_taken: Column[float] = column(0.0, low=0)
