"""What kind of place it is where two friends meet head on, which decides who has the right of way.

In the open neither has, and both bear right. In a corridor each has it on its own right-hand side, so lanes
form. In the narrows one rank has it, so that one stream goes through and then the other.
"""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine import World
from rabble.engine.kernels import inlined, lean_kernel
from rabble.engine.rows import Rows
from rabble.systems.movement import Movements, body_grid
from rabble.systems.sharing import shared_range
from rabble.systems.steering.neighbours import Floats, Indices

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
X, Y, RADIUS, WAY_X, WAY_Y, PASSAGE, ASTRAY = 0, 1, 2, 3, 4, 12, 13

UNSEEN, OPEN, CORRIDOR, NARROWS = range(4)  # a PASSAGE. Of two units' the higher counts

FURTHEST_WALL = 24.0  # in radii: to either side, for a corridor...
NEAR_WALL = 12.0  # ...and in any direction, for the narrows
TWO_LANES = 7.0  # the width of a corridor, at least, in radii
_COSINES = np.cos(np.arange(8) * math.pi / 4)


def survey_passages(
    world: World, everyone: Rows, rows: Indices, confronted: Indices, manners: Floats
) -> None:
    groups = world.resource(Movements).split(world, everyone)
    for movement, members in groups:
        units = confronted
        if len(groups) > 1:
            own = rows.take(confronted)
            units = confronted[members.take(members.searchsorted(own), mode="clip") == own]
        if movement.follows is not None:  # the walls of a mesh are not seen from here
            manners[units, PASSAGE] = NARROWS
        elif world.grid is None:
            manners[units, PASSAGE] = OPEN
        else:
            _survey(units, body_grid(world.grid, movement).walls, manners)


@inlined
def _room(walls: NDArray[np.bool_], x: float, y: float, dx: float, dy: float, most: float) -> float:
    step = 0.5
    while step < most:
        column, row = math.floor(x + dx * step), math.floor(y + dy * step)
        if not (0 <= column < walls.shape[1] and 0 <= row < walls.shape[0]) or walls[row, column]:
            return step - 0.25
        step += 0.5
    return math.inf


@lean_kernel
def _survey(units: Indices, walls: NDArray[np.bool_], manners: Floats) -> None:
    for at in shared_range(len(units), 1, 32):
        i = units[at]
        x, y, radius = manners[i, X], manners[i, Y], manners[i, RADIUS]
        way_x, way_y = manners[i, WAY_X], manners[i, WAY_Y]
        right = left = nearest = math.inf
        for eighth in range(8):
            cos, sin = _COSINES[eighth], _COSINES[(eighth - 2) & 7]
            most = (FURTHEST_WALL if eighth & 3 == 2 else NEAR_WALL) * max(radius, 0.25)
            if eighth & 3 == 2 or nearest == math.inf:
                room = _room(walls, x, y, way_x * cos - way_y * sin, way_y * cos + way_x * sin, most)
                right, left = room if eighth == 2 else right, room if eighth == 6 else left
                nearest = min(nearest, room)
        if TWO_LANES * radius <= right + left < math.inf:
            manners[i, PASSAGE], manners[i, ASTRAY] = CORRIDOR, 0.5 * (right - left)
        else:
            manners[i, PASSAGE] = NARROWS if nearest < math.inf else OPEN
