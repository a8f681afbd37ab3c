"""Quick questions about one point and many entities."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Faction, Position, Relations, Stance
from rabble.engine import Batch, Column, Vec2, World

Doubles = NDArray[np.float64]


def offsets(world: World, batch: Batch, point: Vec2) -> NDArray[np.complex128]:
    """From the point to each entity."""
    places = world.array(Position.xy).view(np.complex64).take(batch.rows)
    return np.subtract(places, complex(*point), dtype=np.complex128)


def gaps_to_boxes(world: World, batch: Batch, size: Column[Vec2], point: Vec2) -> Doubles:
    """From the point to a box round each entity: 0 inside it."""
    apart = np.abs(world.array(Position.xy).take(batch.rows, 0) - point)
    apart -= world.array(size).take(batch.rows, 0) / 2
    np.maximum(apart, 0, out=apart)
    gaps: Doubles = np.hypot(apart[:, 0], apart[:, 1])
    return gaps


def spared_factions(world: World, player: int) -> NDArray[np.int64]:
    """The codes of the factions that are not the player's enemies."""
    own, relations = world.get(player, Faction).name, world.resource(Relations)
    names = [own, "", *(toward for faction, toward in relations.table if faction == own)]
    return np.array(
        [world.code(each) for each in names if relations.get(own, each) != Stance.HOSTILE], np.int64
    )
