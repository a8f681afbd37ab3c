"""The game's own components and resources. rules.yaml gives and explains their numbers."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from annotated_types import Interval, MaxLen
from numpy.typing import ArrayLike, NDArray

from rabble.components import Car, PlannedOutcome
from rabble.engine import Column, Component, InvalidValueError, column
from rabble.systems.rules import ArchetypeName

DIFFICULTIES = ("easy", "normal", "hard")
MOST_LAPS = 20

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


class Livery(Component, requires=(Car,)):
    number: Column[int] = column(0, low=0)


class Player(Component, requires=(Car,)):
    """What stands between the player's keys and the pedals."""

    lock: Column[float] = column(0.8, low=0.1, high=1)
    least_grip: Column[float] = column(0.35, low=0.05, high=10)
    at_wheel: Column[bool] = column(True)  # not behind the title, nor after the flag


class PlannedPace(Component, requires=(PlannedOutcome,)):
    """A finishing time that suits any track: so many times the soonest that the driver could finish."""

    slowness: Column[float] = column(1.05, low=1, high=10)


Pace = Annotated[float, Interval(ge=0.4, le=1.5)]


@dataclass
class Paces:
    easy: Pace
    normal: Pace
    hard: Pace


@dataclass
class Entries:
    """Tuning."""

    rivals: Annotated[list[ArchetypeName], MaxLen(11)]
    player_starts: Annotated[int, Interval(ge=1, le=12)]
    paces: Paces
    barrels: Annotated[int, Interval(ge=0, le=40)]


@dataclass
class Meeting:
    """A resource: which race this is."""

    circuit: int  # the seed of the last track that was generated
    laps: int
    difficulty: str
    bot: bool
    is_own_track: bool = False
    is_title: bool = False  # the cars only circle behind the title


def check_choices(difficulty: str, laps: int) -> None:
    if difficulty not in DIFFICULTIES:
        raise InvalidValueError(f"The difficulty must be easy, normal or hard, not {difficulty!r:.60}.")
    if type(laps) is not int or not 1 <= laps <= MOST_LAPS:
        raise InvalidValueError(f"A race has 1 to {MOST_LAPS} laps, not {laps!r:.60}.")


def ahead(angles: ArrayLike) -> Floats:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def right_of(ways: Floats) -> Floats:
    return np.stack([-ways[..., 1], ways[..., 0]], axis=-1)


def heading(ways: Floats) -> Floats:
    angles: Floats = np.arctan2(ways[..., 1], ways[..., 0])
    return angles
