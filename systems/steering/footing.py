"""What is under each unit: the walls that stop it and the ground that slows it, by its movement class."""

import numpy as np

from rabble.engine import Grid, World
from rabble.engine.rows import Rows
from rabble.systems.movement import Movements, body_grid
from rabble.systems.steering.neighbours import Floats, Indices
from rabble.systems.steering.walls import leave_walls, slide
from rabble.systems.steering.wishes import Doubles, slow_down

NO_COSTS = np.empty((0, 0))
NO_COSTS.flags.writeable = False  # like a grid's, so that the kernel is compiled once


class Footing:
    """Every unit stands on one grid, or on the open plane."""

    def __init__(self, grid: Grid | None) -> None:
        self._grid = grid

    def leave_walls(self, xy: Floats, rows: Indices, radius: Floats) -> None:
        if self._grid is not None:
            leave_walls(xy, rows, radius, self._grid.walls)

    def speeds(self, xy: Floats, max_speed: Floats) -> tuple[Floats, Doubles]:
        """Top speeds by row, and the costs by which they are still to be divided."""
        return max_speed, NO_COSTS if self._grid is None else self._grid.costs

    def slide(self, units: Indices, rows: Indices, x: Floats, y: Floats, radii: Floats, ends: Floats) -> None:
        if self._grid is not None:
            slide(units, x, y, radii, ends, self._grid.walls)


class MixedFooting(Footing):
    """Each class stands on a grid of its own."""

    def __init__(self, classes: list[tuple[Grid, Rows]], capacity: int) -> None:
        self._classes = [(grid, rows.astype(np.uint32)) for grid, rows in classes]
        self._class_of_row = np.empty(capacity, np.int32)
        for index, (_, rows) in enumerate(classes):
            self._class_of_row[rows] = index

    def leave_walls(self, xy: Floats, rows: Indices, radius: Floats) -> None:
        for grid, members in self._classes:
            leave_walls(xy, members, radius, grid.walls)

    def speeds(self, xy: Floats, max_speed: Floats) -> tuple[Floats, Doubles]:
        speeds = max_speed.copy()
        for grid, members in self._classes:
            slow_down(members, xy, grid.costs, speeds)
        return speeds, NO_COSTS

    def slide(self, units: Indices, rows: Indices, x: Floats, y: Floats, radii: Floats, ends: Floats) -> None:
        classes = self._class_of_row.take(rows.take(units))
        for index, (grid, _) in enumerate(self._classes):
            slide(units.compress(classes == index), x, y, radii, ends, grid.walls)


def find_footing(world: World, rows: Rows) -> Footing:
    grid, groups = world.grid, world.resource(Movements).split(world, rows)
    if grid is None:
        return Footing(None)
    if len(groups) == 1:
        return Footing(body_grid(grid, groups[0][0]))
    classes = [(body_grid(grid, movement), members) for movement, members in groups]
    first = classes[0][0]
    if all(own is first for own, _ in classes):
        return Footing(first)
    return MixedFooting(classes, len(world.row_ids))
