"""The game's components and resources. rules.yaml gives and explains their numbers."""

import enum
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components import Controller, Facing, Faction, Flight, Health, Position, Targeting
from rabble.engine import NO_ENTITY, Angle, Batch, Column, Component, Entity, InvalidValueError, World, column

CONVOY, RAIDERS = "blue", "red"
DIFFICULTIES = ("easy", "normal", "hard")

Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


class Task(enum.Enum):
    DOGFIGHT = "dogfight"
    BOMB = "bomb"


def _amount(default: float, low: float = 0, high: float = 1000) -> Column[float]:
    return column(default, low=low, high=high)


class Hull(Component, requires=(Flight, Health, Faction)):
    radius: Column[float] = _amount(1.0)


class Gun(Component, requires=(Hull,)):
    damage: Column[float] = _amount(10.0)
    range: Column[float] = _amount(30.0)
    shot_speed: Column[float] = _amount(30.0, low=1)
    cooldown: Column[float] = _amount(0.3)
    trigger: Column[bool] = column(False)  # pulled anew in each tick
    ready_at: Column[int] = column(0)


class Shot(Component, requires=(Position, Facing, Faction)):
    shooter: Column[Entity] = column(NO_ENTITY)
    damage: Column[float] = _amount(10.0)
    speed: Column[float] = _amount(30.0)
    range: Column[float] = _amount(30.0)  # what is left of it


class Fighter(Component, requires=(Gun,)):
    boost: Column[float] = _amount(1.5)
    brake: Column[float] = _amount(0.4)


class Pilot(Component, requires=(Fighter, Targeting)):
    cone: Column[Angle] = _amount(math.radians(5), high=math.pi)
    aim_error: Column[Angle] = _amount(0.0, high=1)
    aim_every: Column[float] = _amount(0.6, low=0.05)
    run_pace: Column[float] = _amount(0.5)
    break_at: Column[float] = _amount(5.0)
    engage_within: Column[float] = _amount(20.0)
    tail_angle: Column[Angle] = _amount(1.2, high=math.pi)
    tail_range: Column[float] = _amount(9.0)
    patience: Column[float] = _amount(3.0)
    extend_for: Column[float] = _amount(2.5)
    gives_up_at: Column[int] = column(0)  # the tick on which it has had enough of turning


class Goal(Component, requires=(Pilot,)):
    """`task` is what the pilot is to do now: its `orders`, unless it has been hit or has no such target."""

    orders: Column[Task] = column(Task.DOGFIGHT)
    grudge: Column[float] = _amount(8.0)
    task: Column[Task] = column(Task.DOGFIGHT)


class Freighter(Component, requires=(Hull,)):
    turn_every: Column[float] = _amount(5.0, low=0.1)
    bolt_pace: Column[float] = _amount(2.0)
    bolt_for: Column[float] = _amount(15.0)


class Player(Component, requires=(Fighter,)):
    repair: Column[float] = _amount(0.0)
    repair_after: Column[float] = _amount(4.0)
    spares: Column[int] = column(2, low=0, high=99)
    relaunch: Column[float] = _amount(3.0)


class Stick(Controller):
    """The player's keys, as a controller."""

    turn: Column[int] = column(0, low=-1, high=1)
    throttle: Column[int] = column(0, low=-1, high=1)
    fire: Column[bool] = column(False)
    swing: Column[float] = _amount(0.0, -1, 1)  # the part of its turn rate that the ship has come to


class Fleet(Component, requires=(Faction,)):
    """A side: what it starts with, and how soon it replaces a fighter."""

    freighters: Column[int] = column(3, low=1, high=12)
    fighters: Column[int] = column(3, low=0, high=200)
    bombers: Column[int] = column(0, low=0, high=200)
    relaunch: Column[float] = _amount(10.0)
    waited: Column[float] = column(0.0, low=0)


@dataclass
class Mission:
    """A resource."""

    difficulty: str = "normal"
    bot: bool = False
    wing: Task = Task.DOGFIGHT  # the player's orders to it
    spares: int = 0  # -1 once the last ship is lost
    lost_at: int | None = None  # the tick on which the player was shot down
    outcome: str = ""  # "won" or "lost"
    ticks: int = 0
    kills: int = 0
    shots: int = 0
    hits: int = 0


def check_difficulty(name: str) -> None:
    if name not in DIFFICULTIES:
        raise InvalidValueError(f"The difficulty must be easy, normal or hard, not {name!r:.60}.")


def of_side(units: Batch, side: str) -> Batch:
    return units.where(units[Faction.name] == side)


def ahead(angles: ArrayLike) -> Floats:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def velocities(world: World, ids: Batch | NDArray[np.int64]) -> Floats:
    return ahead(world.gather(Facing.angle, ids)) * world.gather(Flight.speed, ids)[:, None]
