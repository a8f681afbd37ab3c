"""What the end of a plan is worth: its points, its outcome, and how new its ground is."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import lean_kernel
from rabble.lab.planning.model import Rollouts

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int32]

DISCOUNT = 0.95
RIVALRY = 0.5  # what the others' points take from one's own; below 1, so that shared points still count

_SIDE = 256  # the trail wraps round, so it serves a world of any size
_FADING = 0.995
_AROUND = np.arange(-8, 9)
# The last bit of `np.exp` depends on the processor.
_FOOTPRINT = np.vectorize(math.exp)(-np.hypot(_AROUND[:, None], _AROUND) / 1.5)


class Trail:
    """Where a player has been lately. Where no points are in sight, new ground is the best bet."""

    def __init__(self) -> None:
        self.trodden = np.zeros((_SIDE, _SIDE))
        self.weight = 1.0  # new steps weigh ever more, which spares fading the old ones

    def tread(self, x: float, y: float) -> None:
        self.weight /= _FADING
        if self.weight > 1e100:
            self.trodden /= self.weight
            self.weight = 1.0
        rows, columns = (_cell(float(y)) + _AROUND) % _SIDE, (_cell(float(x)) + _AROUND) % _SIDE
        self.trodden[rows[:, None], columns] += self.weight * _FOOTPRINT

    def freshness(self, x: float, y: float) -> float:
        """From 1 on new ground down towards 0."""
        return self.weight / (self.weight + self.trodden.item(_cell(float(y)), _cell(float(x))))


def worth_of(ends: Rollouts, player: int, trail: Trail, win: float, loss: float, curiosity: float) -> Floats:
    """`[plan, player]`. The trail is that of `player`, so only its worth has curiosity in it."""
    worth = np.array(ends.gains, np.float64, order="C")
    places = np.ascontiguousarray(ends.places, np.float64).reshape(*worth.shape, 2)
    weights = win, loss, curiosity, trail.weight, DISCOUNT
    _judge(worth, *outcomes_and_steps(ends, worth.shape), places, player, trail.trodden, weights)
    return worth


def outcomes_and_steps(ends: Rollouts, shape: tuple[int, ...]) -> tuple[NDArray[np.int8], Ints]:
    """As kernels take them, whatever a model's own `rollouts` made."""
    outcomes, steps = np.ascontiguousarray(ends.outcomes, np.int8), np.ascontiguousarray(ends.steps, np.int32)
    return outcomes.reshape(shape), steps.reshape(shape[0])


@lean_kernel
def _cell(coordinate: float) -> int:
    return math.floor(coordinate + 0.5) % _SIDE if abs(coordinate) < 1e15 else 0


@lean_kernel
def _judge(
    worth: Floats,
    outcomes: NDArray[np.int8],
    steps: Ints,
    places: Floats,
    me: int,
    trodden: Floats,
    weights: tuple[float, float, float, float, float],
) -> None:
    win, loss, curiosity, weight, discount = weights
    players = worth.shape[1]
    for row in range(len(worth)):
        all_gains, delay = 0.0, discount ** (steps[row] - 1.0)
        for player in range(players):
            all_gains += worth[row, player]
        for player in range(players):
            worth[row, player] -= RIVALRY * (all_gains - worth[row, player]) / max(players - 1, 1)
            if outcomes[row, player]:
                worth[row, player] += delay * (win if outcomes[row, player] > 0 else -loss)
            elif player == me:
                wear = trodden[_cell(places[row, me, 1]), _cell(places[row, me, 0])]
                worth[row, me] += delay * curiosity * weight / (weight + wear)
