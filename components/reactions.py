"""How a unit takes a hit, what it leaves when it dies, and whom it has fallen out with."""

import enum
import math

import numpy as np

from rabble.components.combat import NEVER, Health
from rabble.components.space import FAR, Facing, Position
from rabble.engine import NO_ENTITY, Angle, Column, Component, Entity, Vec2, column


class Reaction(enum.IntEnum):
    """From the weakest to the strongest."""

    NONE = 0
    LIGHT_TWITCH = 1
    HEAVY_TWITCH = 2
    FALTER = 3  # from here on, it cannot attack
    PUSHBACK = 4  # from here on, it cannot move
    KNOCKDOWN = 5
    STAGGER = 6


class HitReactions(Component, requires=(Health, Position, Facing)):
    """The damage that brings on each reaction, and how long each lasts.

    A twitch goes by the damage of one tick. The rest go by `pain`, the sum of hits that come within `window`
    seconds of each other. For `grace` seconds after one of those the unit only twitches.
    """

    light_twitch: Column[float] = column(0.0, low=0)
    heavy_twitch: Column[float] = column(math.inf, low=0)
    falter: Column[float] = column(math.inf, low=0)
    pushback: Column[float] = column(math.inf, low=0)
    knockdown: Column[float] = column(math.inf, low=0)
    stagger: Column[float] = column(math.inf, low=0)
    stagger_below: Column[float] = column(0.0, low=0, high=1)  # a share of its maximum health
    window: Column[float] = column(0.0, low=0, high=FAR)
    grace: Column[float] = column(1.0, low=0, high=FAR)
    twitch_seconds: Column[float] = column(0.15, low=0, high=FAR)
    falter_seconds: Column[float] = column(0.4, low=0, high=FAR)
    pushback_seconds: Column[float] = column(0.4, low=0, high=FAR)
    knockdown_seconds: Column[float] = column(1.5, low=0, high=FAR)
    stagger_seconds: Column[float] = column(3.0, low=0, high=FAR)
    push: Column[float] = column(1.2, low=0, high=1000)
    hit_tint: Column[int] = column(0xFF5040FF, dtype=np.uint32)
    stagger_tint: Column[int] = column(0xFFB020FF, dtype=np.uint32)
    sways: Column[bool] = column(True)
    # The rest is written by the reactions' systems. It lasts from the tick `since` to just before `until`.
    reaction: Column[Reaction] = column(Reaction.NONE)
    since: Column[int] = column(NEVER)
    until: Column[int] = column(NEVER)
    away: Column[Angle] = column(0.0, low=-math.tau, high=math.tau)  # the direction of the blow
    pain: Column[float] = column(0.0, low=0)
    hurt_tick: Column[int] = column(NEVER)
    interrupted_tick: Column[int] = column(NEVER)
    safe_until: Column[int] = column(NEVER)
    worn_down: Column[bool] = column(False)  # it has had its stagger for low health


class LeavesBody(Component, requires=(Health, Position, Facing)):
    """At 0 health it stays as a `DeadBody`: it slides, lies until `seconds` are over, and is removed."""

    seconds: Column[float] = column(5.0, low=0)
    slide: Column[float] = column(0.8, low=0, high=1000)
    slide_seconds: Column[float] = column(0.3, low=0, high=FAR)
    fade: Column[float] = column(1.0, low=0, high=FAR)
    tint: Column[int] = column(0x888080FF, dtype=np.uint32)
    tilt: Column[Angle] = column(math.pi / 2, low=-math.tau, high=math.tau)
    sink: Column[int] = column(3, dtype=np.int16, low=0, high=1000)  # layers, so that the living walk over it


class DeadBody(Component, requires=(LeavesBody,)):
    """What is left of a unit since the tick `since`. It has left its `faction`."""

    since: Column[int] = column(0)
    faction: Column[str] = column("")
    killer: Column[Entity] = column(NO_ENTITY)
    slide: Column[Vec2] = column((0.0, 0.0), low=-FAR, high=FAR)
    facing: Column[Angle] = column(0.0, dtype=np.float32, low=-FAR, high=FAR)


class Feuding(Component, requires=(Position,)):
    """It has turned on `foe` until the tick `until`. Infighting adds, fills in and removes this."""

    foe: Column[Entity] = column(NO_ENTITY)
    since: Column[int] = column(0)
    until: Column[int] = column(0)
    patience: Column[int] = column(0)  # the ticks for which it goes on without news of the foe
    place: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
    sensed_tick: Column[int] = column(0)
    retaliation: Column[bool] = column(True)  # whether the foe hits back
    # Shots at its last foe may still be in the air.
    former: Column[Entity] = column(NO_ENTITY)
    ended_tick: Column[int] = column(NEVER)
