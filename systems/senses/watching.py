"""Whether a unit's `Sight` covers one place that is known already."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import Facing, Position, Sight
from rabble.engine import World
from rabble.engine.rows import Rows


def in_sight_of(
    world: World, rows: Rows, places: NDArray[np.float32], *, cone: bool = True
) -> NDArray[np.bool_]:
    """By range and cone, not walls. A unit with no `Sight` sees all round, and any distance."""
    dx, dy = (places - world.array(Position.xy).take(rows, 0)).astype(np.float64).T
    covered: NDArray[np.bool_] = np.hypot(dx, dy) <= world.array(Sight.range).take(rows)
    if cone:
        off = (np.arctan2(dy, dx) - world.array(Facing.angle).take(rows) + math.pi) % math.tau - math.pi
        covered &= np.abs(off) <= world.array(Sight.angle).take(rows) / 2 + 1e-6
    covered |= ~world.present(Sight).take(rows)
    return covered
