"""What a squad battle is made of."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Column, Component, Vec2, column

TEAMS = BLUE, RED = "blue", "red"
SIGHT = 10.0  # cells
TOP_SPEED = 2.8
FULL_HEALTH = 100.0  # a soldier's
HURT_COSTS = 0.5  # as a part of what the same damage earns. Under 1, so that an even fight beats hiding
VICTORY = 1.0

# Standing, then the eight ways from "ahead" clockwise, as blue has them. For red, x is mirrored.
HEADINGS = np.array(
    [(0, 0), *((math.cos(turn * math.tau / 8), math.sin(turn * math.tau / 8)) for turn in range(8))], np.float32
).round(6)


class Fighter(Component):
    """It walks along `heading`, unless its weapon has a target."""

    red: Column[bool] = column(False)
    archer: Column[bool] = column(False)
    heading: Column[Vec2] = column((0.0, 0.0), dtype=np.float32, low=-1, high=1)


class Learner(Component):
    """It does nothing but what its orders say."""


@dataclass
class Orders:
    """For each unit: an enemy to attack, or else `NO_ENTITY` and one of `HEADINGS`, by its index."""

    units: NDArray[np.int64]
    headings: NDArray[np.int64]
    targets: NDArray[np.int64]


@dataclass
class Battle:
    size: int  # of each squad at the start
    first: int  # the id of the first fighter. The rest follow it, blue before red
    earned: NDArray[np.float64]  # by each of them in the last tick
    winner: str = ""
