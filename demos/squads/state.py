"""What a squad battle is made of."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Column, Component, column

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Mask = NDArray[np.bool_]

TEAMS = BLUE, RED = "blue", "red"
SIGHT = 8.0  # cells
TOP_SPEED = 2.8
FULL_HEALTH = 100.0  # a soldier's
ORDERS = 13  # stand; walk one of eight ways, clockwise from ahead; attack one of the four nearest enemies


class Fighter(Component):
    red: Column[bool] = column(False)
    archer: Column[bool] = column(False)
    order: Column[int] = column(0, low=0, high=ORDERS - 1)


class Learner(Component):
    """It does only what its order says. A fighter without this fights by itself."""


@dataclass
class Orders:
    """A command: an order for each `Learner`, in the order of their ids."""

    orders: Ints

    def __deepcopy__(self, memo: object) -> "Orders":
        """`send` copies a command, and this is several times quicker than its general way."""
        return Orders(np.array(self.orders))


@dataclass
class Battle:
    """Its arrays are by a fighter's number, and keep the dead. The first half are blue."""

    ids: Ints  # they count up by one
    earned: Doubles  # in the last tick
    nearest: NDArray[np.int32]  # [number, side]: the numbers of those in sight, nearest first, and then -1
    winner: str = ""
