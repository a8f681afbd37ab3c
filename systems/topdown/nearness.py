"""Quick questions about one point and many entities."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import Faction, Position, Relations, Stance
from rabble.engine import Batch, Column, Vec2, World
from rabble.engine.kernels import lean_kernel

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]


def offsets(world: World, batch: Batch, point: Vec2) -> NDArray[np.complex128]:
    """From the point to each entity."""
    places = world.array(Position.xy).view(np.complex64).take(batch.rows)
    return np.subtract(places, complex(*point), dtype=np.complex128)


def nearest_box(world: World, batch: Batch, size: Column[Vec2], point: Vec2) -> tuple[int, float]:
    """Of boxes round these entities, the nearest one's entity, and the gap to it. There must be one."""
    place, gap = _nearest_box(batch.rows, world.array(Position.xy), world.array(size), *point)
    return batch.ids.item(place), gap


@lean_kernel
def _nearest_box(rows: Ints, xy: Floats, size: Doubles, x: float, y: float) -> tuple[int, float]:
    nearest, least = 0, math.inf
    for place in range(len(rows)):
        row = rows[place]
        dx, dy = abs(xy[row, 0] - x) - size[row, 0] / 2, abs(xy[row, 1] - y) - size[row, 1] / 2
        gap = math.hypot(max(dx, 0.0), max(dy, 0.0))
        if gap < least:
            nearest, least = place, gap
    return nearest, least


def spared_factions(world: World, player: int) -> NDArray[np.int64]:
    """The codes of the factions that are not the player's enemies."""
    own, relations = world.get(player, Faction).name, world.resource(Relations)
    names = [own, "", *(toward for faction, toward in relations.table if faction == own)]
    return np.array(
        [world.code(each) for each in names if relations.get(own, each) != Stance.HOSTILE], np.int64
    )
