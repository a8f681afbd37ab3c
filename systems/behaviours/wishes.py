"""What a behaviour answers, and the arithmetic that several of them share.

Points and velocities are complex numbers here: numpy is several times faster on those than on n x 2 arrays.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rabble.components import Agility, Position, Steering
from rabble.engine import Batch, Column, Vec2, World
from rabble.systems.steering.limits import GRIP
from rabble.systems.steering.wishes import BRAKING

Numbers = NDArray[Any]

ONWARD = 64.0  # the distance of a wish that leads to no point in particular
TINY = 1e-20


class Wishes(NamedTuple):
    velocity: Numbers
    urgency: Numbers | float = 1.0  # from 0, for no opinion, to 1
    distance: Numbers | float = ONWARD  # how far it means to go that way
    firm: Numbers | None = None  # which stand their ground, if the blend leaves them standing


def points(world: World, column: Column[Vec2]) -> NDArray[np.complex64]:
    """A float32 point column by row. Writes go through."""
    return world.array(column).view(np.complex64)[:, 0]


class Movers:
    """A batch, with quick reads and unchecked writes of its columns."""

    def __init__(self, world: World, units: Batch) -> None:
        self.world, self.units, self.rows = world, units, units.rows
        self.xy = self[Position.xy]
        self.top = self[Steering.max_speed] * self[Steering.pace]

    def __getitem__(self, column: Column[Any]) -> Numbers:
        return self._array(column).take(self.rows)

    def __setitem__(self, column: Column[Any], values: Numbers) -> None:
        self._array(column)[self.rows] = values

    def _array(self, column: Column[Any]) -> Numbers:
        return points(self.world, column) if column.kind.shape else self.world.array(column)

    def stoppable(self, distance: Numbers) -> Numbers:
        """The highest speed, up to its top, from which each can stop in this distance."""
        braking, dt = BRAKING * self[Steering.max_speed], self.world.dt
        agile = self.world.present(Agility).take(self.rows)
        distance = np.maximum(distance, 0)
        speed: Numbers = np.sqrt(2 * braking * distance)
        if agile.any():
            braking = np.minimum(braking, GRIP * self[Agility.acceleration])
            half = 0.5 * dt * braking
            speed = np.where(agile, np.sqrt(half * half + 2 * braking * distance) - half, speed)
        allowed: Numbers = np.minimum(np.minimum(speed, distance / dt), self.top)
        return allowed


def toward(offset: Numbers, speed: Numbers) -> Numbers:
    scaled: Numbers = offset * (speed / np.maximum(abs(offset), TINY))
    return scaled


def dot(a: Numbers, b: Numbers) -> Numbers:
    product: Numbers = a.real * b.real + a.imag * b.imag
    return product
