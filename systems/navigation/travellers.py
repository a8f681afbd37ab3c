"""`find_path` for someone in particular: a movement class, a wide body, or one that turns badly."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine.errors import InvalidValueError
from rabble.engine.grid import Grid
from rabble.systems.movement import PLAIN, Movement, route_grid
from rabble.systems.navigation.arguments import check_grid, check_number
from rabble.systems.navigation.clearance import body_size, clear_grid, shift
from rabble.systems.navigation.search import GridPath, find_path
from rabble.systems.navigation.terrain import Terrain

MAX_RADIUS = 64  # as that of `Steering`
MAX_TURN_COST = 1e9
EIGHTH = math.pi / 4
_ROUNDING = 1e-6  # of an angle that has been a float32


class Traveller:
    """The checked options of a path. `heading` is a direction, from 0 to 7 clockwise from east."""

    def __init__(
        self,
        movement: Movement | None,
        radius: float | None,
        turn_cost: float | None = None,
        max_turn: float | None = None,
        heading: float | None = None,
        directions: int = 8,
    ) -> None:
        if movement is not None and not isinstance(movement, Movement):
            raise InvalidValueError(f"movement must be a Movement, not {movement!r:.60}.")
        self.movement = PLAIN if movement is None else movement
        self.radius = 0.0 if radius is None else check_number(radius, "radius", 0, MAX_RADIUS)
        self.size = body_size(self.radius)
        self.turn_cost = 0.0 if turn_cost is None else check_number(turn_cost, "turn_cost", 0, MAX_TURN_COST)
        self.max_turn = math.pi + _ROUNDING
        if max_turn is not None:
            self.max_turn = check_number(max_turn, "max_turn, in radians,", 0, self.max_turn) + _ROUNDING
        self.heading = None
        if heading is not None:
            apart = 8 // directions
            self.heading = round(check_number(heading, "heading", -1e6, 1e6) / (apart * EIGHTH)) * apart % 8

    @property
    def minds_turning(self) -> bool:
        return self.turn_cost > 0 or self.max_turn < math.pi

    def grids(self, grid: Grid, footprints: bool = True) -> tuple[Grid, Grid]:
        """The costs of its class, and those with the walls thickened for its body."""
        route = route_grid(check_grid(grid), self.movement, footprints)
        return route, clear_grid(route, self.size)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TravellersPath(GridPath):
    """It remembers whom it is for, so that smoothing keeps to the same rules."""

    traveller: Traveller

    def __repr__(self) -> str:
        return repr(GridPath(self.cells, self.cost, self.status, self.explored))

    @property
    def points(self) -> NDArray[np.float64]:
        return super().points + shift(self.traveller.size)


def grid_for(
    grid: Grid, *, movement: Movement | None = None, radius: float | None = None, footprints: bool = True
) -> Grid:
    """The grid as a movement class or a wide body finds it, for any function that takes a grid.

    It is read-only. Ask again after an edit, which brings it up to date. Without `footprints` it is the
    ground as if nothing stood on it.
    """
    return Traveller(movement, radius).grids(grid, footprints)[1]


def find_travellers_path(
    grid: Grid, start: ArrayLike, goal: ArrayLike, traveller: Traveller, **options: Any
) -> GridPath:
    route, clear = traveller.grids(grid)
    terrain = clear.derived(Terrain)
    first = _place(route, clear, traveller.size, start, terrain.cell(start, "start"))
    last = _place(route, clear, traveller.size, goal, terrain.cell(goal, "goal"))
    if traveller.minds_turning:
        from rabble.systems.navigation.turning import find_turning_path

        path = find_turning_path(clear, first, last, traveller, **options)
    else:
        path = find_path(clear, first, last, **options)
    return TravellersPath(path.cells, path.cost, path.status, path.explored, traveller=traveller)


def _place(route: Grid, clear: Grid, size: int, point: Any, cell: int) -> tuple[int, int]:
    """The cell of the thickened grid for a body at `point`.

    A round body can stand where its square does not fit. It then takes the nearest place that does, within
    half its size and not through a wall.
    """
    y, x = divmod(cell, route.width)
    if size == 1:
        return x, y
    wanted = float(point[0]) - shift(size), float(point[1]) - shift(size)
    own = max(math.floor(wanted[0]), 0), max(math.floor(wanted[1]), 0)
    if not clear.walls[own[1], own[0]] or route.walls[y, x]:
        return own
    columns = range(max(own[0] - size // 2, 0), min(own[0] + size // 2 + 1, route.width))
    rows = range(max(own[1] - size // 2, 0), min(own[1] + size // 2 + 1, route.height))
    reached, seen = [(x, y)], {(x, y)}
    for x, y in reached:
        for near in ((x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)):
            if near[0] in columns and near[1] in rows and near not in seen and not route.walls[near[::-1]]:
                seen.add(near)
                reached.append(near)
    fitting = [each for each in reached if not clear.walls[each[::-1]]]
    return min(fitting, key=lambda each: math.dist((each[0] + 0.5, each[1] + 0.5), wanted), default=own)
