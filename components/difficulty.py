"""Whom a game is played for, and how hard it is."""

import math
from dataclasses import dataclass

from rabble.components.space import Position
from rabble.engine import Column, Component, InvalidValueError, column


class Protagonist(Component, requires=(Position,)):
    """A player's unit. Directors rate it, and send their enemies against it."""

    deaths: Column[int] = column(0, low=0)


class Ammunition(Component):
    """Rounds left, of the most that can be carried."""

    current: Column[int] = column(100, low=0)
    maximum: Column[int] = column(100, low=0)


@dataclass
class Difficulty:
    """A resource. 1 is normal. Token pools and budgets grow with it, and a pacing director moves it."""

    level: float = 1.0

    def __post_init__(self) -> None:
        if not 0 <= self.level < math.inf:
            raise InvalidValueError(f"Difficulty.level: expected a number from 0 up, got {self.level!r}")
