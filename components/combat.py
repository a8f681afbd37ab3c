"""Health, weapons, attack tokens and what flies between."""

import math

import numpy as np

from rabble.components.space import FAR, Facing, Position
from rabble.engine import NO_ENTITY, Angle, Column, Component, Entity, Vec2, column

NEVER = -(2**40)  # a tick long before any game began


class Health(Component):
    """An entity dies when `current` reaches 0. `maximum` starts as `current` unless it is given."""

    current: Column[float] = column(100.0)
    maximum: Column[float] = column(0.0, low=0)
    last_hit_tick: Column[int] = column(NEVER)
    last_attacker: Column[Entity] = column(NO_ENTITY)

    def __post_init__(self) -> None:
        if self.maximum == 0:
            self.maximum = max(self.current, 0.0)


class Weapon(Component, requires=(Position, Facing)):
    """Attacks `target` whenever it can. With a `projectile_speed` it shoots; without, it strikes.

    `reach` is measured between the edges of the two bodies. An attack lands `windup` seconds after it
    begins, and the next may begin `cooldown` seconds after this one did.
    """

    damage: Column[float] = column(10.0, low=0, high=1e30)
    reach: Column[float] = column(0.5, dtype=np.float32, low=0, high=FAR)
    cooldown: Column[float] = column(1.0, dtype=np.float32, low=0, high=FAR)
    windup: Column[float] = column(0.25, dtype=np.float32, low=0, high=FAR)
    projectile_speed: Column[float] = column(0.0, dtype=np.float32, low=0, high=FAR)
    projectile_image: Column[str] = column("circle")
    target: Column[Entity] = column(NO_ENTITY)
    # The rest is written by the combat systems.
    in_reach: Column[bool] = column(False)
    aim: Column[Angle] = column(0.0, dtype=np.float32, low=-math.tau, high=math.tau)
    striking: Column[Entity] = column(NO_ENTITY)
    last_attack_tick: Column[int] = column(NEVER)


class TokenPool(Component):
    """How many `TokenHolder`s may attack this entity at once."""

    size: Column[int] = column(3, dtype=np.int32, low=0)
    scale: Column[float] = column(1.0, low=0, high=FAR)  # of every kind's size, with `tokens_plugin`


class TokenHolder(Component, requires=(Weapon,)):
    """Attacks only with a token from its target's pool. `held_for` is that target while it has one.

    After `lease` seconds the token is free again: units in reach take turns, and else the nearest gets it.
    """

    lease: Column[float] = column(2.0, dtype=np.float32, low=0)
    held_for: Column[Entity] = column(NO_ENTITY)
    since: Column[int] = column(0)
    last_held_tick: Column[int] = column(NEVER)
    # These need `tokens_plugin`. The token goes back after `uses` attacks, unless that is 0.
    kind: Column[str] = column("")
    steals: Column[bool] = column(False)
    uses: Column[int] = column(0, low=0)
    used: Column[int] = column(0, low=0)
    held_kind: Column[str] = column("")


class Projectile(Component, requires=(Position, Facing)):
    """Flies at its target, or on to where that was last, unless a wall stops it."""

    target: Column[Entity] = column(NO_ENTITY)
    damage: Column[float] = column(10.0, low=0, high=1e30)
    speed: Column[float] = column(15.0, dtype=np.float32, low=1e-3, high=FAR)
    attacker: Column[Entity] = column(NO_ENTITY)
    bound_for: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-FAR, high=FAR)
