"""From `Carver` components to volumes."""

import math
from functools import lru_cache

import numpy as np

from rabble.components import Carver, Facing, Position
from rabble.components.ways import WayRoute
from rabble.engine import Batch, World
from rabble.systems.navigation.mesh import Volume
from rabble.systems.navigation.mesh.cells import Floats
from rabble.systems.navigation.mesh.changes import FARTHEST

_PLAY = 0.25  # how far a carver's corner may move before it is cut in again
_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_NO_CARVERS = np.empty((0, 6))


def place_carvers(world: World) -> None:
    carvers = _carvers(world)
    if not carvers:
        return
    xy, angles = carvers[Position.xy], world.gather(Facing.angle, carvers, default=0.0)
    turns = np.abs((angles - carvers[Carver.cut_angle] + math.pi) % math.tau - math.pi)
    shifts = np.hypot(*(xy - carvers[Carver.cut_at]).T) + turns * np.hypot(*carvers[Carver.size].T) / 2
    moved = (shifts > _PLAY) | ~carvers[Carver.is_cut]
    if moved.any():
        cut = carvers.where(moved)
        cut[Carver.cut_at], cut[Carver.cut_angle], cut[Carver.is_cut] = xy[moved], angles[moved], True


def carver_table(world: World) -> Floats:
    """The place, angle, size and cost of each that has been cut in, in order of id."""
    carvers = _carvers(world)
    if not carvers:
        return _NO_CARVERS
    columns = (Carver.cut_at, Carver.cut_angle, Carver.size, Carver.cost)
    rows = carvers.rows[carvers[Carver.is_cut]]
    return np.column_stack([world.array(column).take(rows, axis=0) for column in columns])


def volumes_of(table: Floats) -> list[Volume]:
    in_range = np.abs(table[:, :2]).max(axis=1) + table[:, 3:5].sum(axis=1) < FARTHEST
    return [_volume(*row) for row in table[in_range].tolist()]


def _carvers(world: World) -> Batch:
    # A unit that carved its own mesh would throw itself off it.
    return world.query(Carver, Position, without=WayRoute)


@lru_cache(maxsize=4096)
def _volume(x: float, y: float, angle: float, width: float, height: float, cost: float) -> Volume:
    # A quarter turn in float32 would leave slivers along walls that it should lie flush with.
    cos, sin = round(math.cos(angle), 6), round(math.sin(angle), 6)
    across, down = (_CORNERS * (width, height)).T
    return Volume(np.column_stack([x + cos * across - sin * down, y + sin * across + cos * down]), cost)
