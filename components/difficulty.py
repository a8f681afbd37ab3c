"""Whom a game is played for, and how hard it is."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge

from rabble.components.space import Position
from rabble.engine import Column, Component, column


class Protagonist(Component, requires=(Position,)):
    """A player's unit. Directors rate it, and send their enemies against it."""

    deaths: Column[int] = column(0, low=0)


class Ammunition(Component):
    """Rounds left, of the most that can be carried."""

    current: Column[int] = column(100, low=0)
    maximum: Column[int] = column(100, low=0)


@dataclass
class Difficulty:
    """A resource. 1 is normal. Token pools and directors' budgets grow with it; a pacing director moves it."""

    level: Annotated[float, Ge(0)] = 1.0
