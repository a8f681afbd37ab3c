"""The little that the standard library does between a unit's turns to think."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from rabble.components import Facing, Home, Position
from rabble.components.behaviours import UNSET
from rabble.components.standard import Turning
from rabble.engine import App, Batch, Phase, World


@dataclass
class Beats:
    """A resource: the points that `assign_patrol` has given out, end to end."""

    points: NDArray[np.float32] = field(default_factory=lambda: np.zeros((0, 2), np.float32))


def standard_plugin(app: App) -> None:
    """Notes each new `Home`, turns units on the spot, and keeps their patrols. Brains bring it."""
    app.add_resource(Beats())
    app.add_system(settle_in, phase=Phase.NAVIGATION, label="standard")
    app.add_system(turn_on_the_spot, phase=Phase.NAVIGATION, label="standard")


def settle_in(world: World, dt: float) -> None:
    if units := world.query(Home, Position):
        homes_of(world, units)


def homes_of(world: World, units: Batch) -> NDArray[np.float32]:
    homes, rows = world.array(Home.point), units.rows
    points = homes.take(rows, 0)
    new = (points[:, 0] == UNSET[0]) & (points[:, 1] == UNSET[1])
    if np.count_nonzero(new):
        homes[rows[new]] = points[new] = world.array(Position.xy)[rows[new]]
    return points


def turn_on_the_spot(world: World, dt: float) -> None:
    if units := world.query(Turning, Facing):
        left, facing = world.array(Turning.left), world.array(Facing.angle)
        if len(rows := units.rows[left.take(units.rows) != 0]):
            most = world.array(Turning.rate).take(rows) * dt
            turn = left.take(rows).clip(-most, most)
            left[rows] -= turn
            facing[rows] = (facing.take(rows) + turn + math.pi) % math.tau - math.pi
