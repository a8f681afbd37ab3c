"""The level as the bot knows it: a door that it can open is no wall."""

import math
from typing import NamedTuple

import numpy as np

from rabble.components import Doorway, TopDownPlayer
from rabble.engine import Grid, Vec2, World
from rabble.systems.navigation import flow_field
from rabble.systems.topdown.doors import cells_of
from rabble.systems.topdown.items import carries
from rabble.systems.topdown.nearness import Doubles

_MOST_CELLS = 2**22  # in all the fields that are kept


class Route(NamedTuple):
    end: Vec2  # the goal, or the nearest ground to it
    distances: Doubles  # of a walk from each cell. It is empty on the open plane

    def length_from(self, place: Vec2) -> float:
        if not self.distances.size:
            return math.dist(place, self.end)
        height, width = self.distances.shape
        x, y = min(max(int(place[0]), 0), width - 1), min(max(int(place[1]), 0), height - 1)
        return self.distances.item(y, x)


class Charts:
    """A transient resource. What it answers follows from the state alone."""

    def __init__(self) -> None:
        self._grid: Grid | None = None
        self._read: object = None
        self._fields: dict[tuple[int, int], tuple[tuple[int, int], Doubles]] = {}
        self.walls = np.zeros((0, 0), np.bool_)

    def follow(self, world: World, player: int) -> None:
        if (grid := world.grid) is None:
            self._grid, self._read, self.walls = None, None, np.zeros((0, 0), np.bool_)
            return
        doors, array = world.query(Doorway), world.array
        locks = (
            array(Doorway.locked).take(doors.rows).tobytes(),
            array(Doorway.needs).take(doors.rows).tobytes(),
        )
        read = grid, grid.version, locks, world.get(player, TopDownPlayer).items
        if read == self._read:
            return
        self._read, walls = read, grid.walls.copy()
        for door in doors.where(doors[Doorway.shut]):
            own = world.get(door, Doorway)
            if not own.locked or (own.needs and carries(world, player, own.needs)):
                for x, y in cells_of(world, grid, door):
                    walls[y, x] = False
        if self._grid is None or not np.array_equal(walls, self.walls):
            self._grid, self.walls = Grid(np.where(walls, np.inf, 1.0)), walls
            self._fields.clear()

    def route_to(self, goal: Vec2) -> Route:
        if (grid := self._grid) is None:
            return Route(goal, np.empty((0, 0)))
        cell = math.floor(goal[0]), math.floor(goal[1])
        if cell not in self._fields:
            if len(self._fields) >= max(4, _MOST_CELLS // self.walls.size):
                del self._fields[next(iter(self._fields))]
            self._fields[cell] = self._field(grid, *cell)
        (x, y), distances = self._fields[cell]
        return Route(goal if (x, y) == cell else (x + 0.5, y + 0.5), distances)

    def _field(self, grid: Grid, x: int, y: int) -> tuple[tuple[int, int], Doubles]:
        if not (0 <= x < grid.width and 0 <= y < grid.height) or self.walls[y, x]:
            rows, columns = np.nonzero(~self.walls)
            if not len(rows):
                return (x, y), np.full(self.walls.shape, np.inf)
            nearest = np.hypot(columns - x, rows - y).argmin()
            x, y = int(columns[nearest]), int(rows[nearest])
        return (x, y), np.array(flow_field(grid, (x, y)).distances, np.float64)
