"""The ground as a formation finds it: walls, and the bodies that will not make way."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rabble.components import Faction, Formation, InFormation, Position, Relations, Steering, SteerMode
from rabble.engine import Batch, Grid, World
from rabble.engine.grid import Follower
from rabble.systems.formations.barriers import bar, in_sight, passes, touching
from rabble.systems.formations.routes import lengths_along, on_ground, point_at
from rabble.systems.formations.shapes import Points
from rabble.systems.formations.surveying import Walls
from rabble.systems.living import living
from rabble.systems.movement import PLAIN, Movement, Movements, body_grid, route_grid
from rabble.systems.navigation import PathStatus, find_path, smooth_path

NO_DISCS = np.empty((0, 3))
AMONG = 1.5  # cells from the edge of a standing body, within which a point is among them
_AROUND = np.mgrid[-2:3, -2:3].reshape(2, -1).T + 0.5


def main_class(world: World, units: Batch) -> tuple[Movement, Batch]:
    """The commonest movement class, by which the formation finds its way, and the units that have it."""
    classes = world.resource(Movements).split(world, units.rows)
    movement, rows = max(classes, key=lambda each: len(each[1]))
    return movement, units if len(classes) == 1 else world.batch(world.row_ids[rows])


def standing_bodies(world: World, units: Batch, *, own: bool = False) -> Points:
    """The discs of all that hold, are stunned, or are idle enemies of `units`. With `own`, of `units` too."""
    array, rows = world.array, living(world, Steering, Position).rows
    modes = array(Steering.mode).take(rows)
    standing = (modes == SteerMode.HOLD.value) | (array(Steering.max_speed).take(rows) == 0)
    codes = array(Faction.name) * world.present(Faction)
    sides, idle = codes.take(rows), modes == SteerMode.IDLE.value
    own_sides = codes.take(units.rows)
    if np.count_nonzero(idle & (sides != own_sides[0])):
        ours = np.bincount(own_sides).nonzero()[0]
        present = np.bincount(sides).nonzero()[0]
        hostile = world.resource(Relations).hostility([world.names[code] for code in present.tolist()])
        enemies = np.zeros(present[-1] + 1, np.bool_)
        enemies[present] = (hostile | hostile.T)[present.searchsorted(ours)].any(axis=0)
        enemies[ours] = False
        standing |= enemies.take(sides) & idle
    if not own:
        standing[rows.searchsorted(units.rows)] = False
    if not len(rows := rows[standing]):
        return NO_DISCS
    return discs_of(array(Position.xy).take(rows, 0), array(Steering.radius).take(rows))


def claimed_places(world: World, group: int) -> Points:
    """The discs on which other formations stand, or to which older ones march."""
    groups = world.query(Formation)
    first = (groups.ids < group) | ~world.array(Formation.marching).take(groups.rows)
    first &= (groups.ids != group) & (world.array(Formation.size).take(groups.rows) > 0)
    if not np.count_nonzero(first):
        return NO_DISCS
    rows = world.query(InFormation, Steering).rows
    at = groups.ids.searchsorted(world.array(InFormation.formation).take(rows))
    rows = rows[first.take(at, mode="clip")]
    return discs_of(world.array(InFormation.place).take(rows, 0), world.array(Steering.radius).take(rows))


def discs_of(points: NDArray[np.floating], radii: NDArray[np.floating]) -> Points:
    discs = np.empty((len(points), 3))
    discs[:, :2], discs[:, 2] = points, radii
    return discs.take(discs[:, 0].argsort(kind="stable"), 0)


def discs_near(discs: Points, points: Points, margin: float) -> Points:
    (left, top), (right, bottom), (x, y, size) = points.min(axis=0), points.max(axis=0), discs.T
    reach = size + margin
    near: Points = discs[(x > left - reach) & (x < right + reach) & (y > top - reach) & (y < bottom + reach)]
    return near


def with_bodies(walls: Walls, bodies: Points, radius: float) -> Walls:
    """The walls for a body of `radius`, with those that `bodies` make."""
    barred, given = walls.copy(), walls.view()
    given.flags.writeable = False  # like a grid's, so that kernels are compiled once
    bar(given, bodies, float(radius), barred)
    barred.flags.writeable = False
    return barred


class _Copy(Follower):
    """A grid to build on. It is kept, so that a search mends its tables and need not make them anew."""

    def __init__(self, source: Grid) -> None:
        self._grid = Grid(source.costs)

    def follow(self, grid: Grid, cells: NDArray[np.int64]) -> None:
        self._grid.set(np.column_stack(np.divmod(cells, grid.width)[::-1]), grid.costs.take(cells))

    def walled(self, source: Grid, walls: Walls) -> Grid:
        if len(cells := np.flatnonzero(walls != self._grid.walls)):
            costs = np.where(walls.take(cells), np.inf, source.costs.take(cells))
            self._grid.set(np.column_stack(np.divmod(cells, source.width)[::-1]), costs)
        return self._grid


class Ground:
    """Where one class can walk. A way is for the first of `radii` that gets there, or else for the last."""

    def __init__(
        self, world: World, movement: Movement, radii: list[float], bodies: Points = NO_DISCS
    ) -> None:
        self._grid = world.grid if movement.follows is None else None
        self._movement, self._radii, self.bodies = movement, list(dict.fromkeys(radii)), bodies
        self.bare_walls = None if self._grid is None else body_grid(self._grid, movement).walls

    @cached_property
    def walls(self) -> Walls | None:
        if self.bare_walls is None or not len(self.bodies):
            return self.bare_walls
        return with_bodies(self.bare_walls, self.bodies, self._radii[-1])

    def search(self, start: Points, goal: Points) -> tuple[Points, bool]:
        """The way round the bodies, and whether it gets there."""
        if self._grid is None or self.walls is None or not len(self.bodies):
            return self.bare_search(start, goal)
        source = route_grid(self._grid, self._movement)
        return _path(
            source.derived(_Copy).walled(source, self.walls), PLAIN, self._radii, self.foothold(start), goal
        )

    def bare_search(self, start: Points, goal: Points) -> tuple[Points, bool]:
        return _path(self._grid, self._movement, self._radii, start, goal)

    def way(self, start: Points, goal: Points) -> tuple[Points, bool, bool]:
        """The way to `goal`, or to the edge of the bodies that stand on it.

        Then whether walls let it get there, and whether it must wait short of there for bodies to leave.
        """
        path, through = self.search(start, goal)
        if through or self.walls is self.bare_walls:
            return path, through, False
        bare, reachable = self.bare_search(start, goal)
        if not reachable:
            return path, False, False
        along = lengths_along(bare)
        back = point_at(bare, along, np.arange(along[-1], -0.5, -0.5))
        among = touching(back, AMONG, self.bodies)
        if among[0]:
            beside, through = self.search(start, self.foothold(back[-1 if among.all() else among.argmin()]))
            if through:
                return beside, True, False
        return path, True, True

    def passes(self, start: Points, ends: Points) -> Walls:
        x, y = start.tolist()
        return passes(x, y, np.ascontiguousarray(ends), self._radii[-1], self.bodies)

    def foothold(self, point: Points) -> Points:
        """The point, or if a body bars its cell, the middle of a free one close by."""
        if self.walls is None or self.bare_walls is None or on_ground(self.walls, point[None])[0]:
            return point
        near = np.floor(point) + _AROUND
        near = near[on_ground(self.walls, near) & in_sight(self.bare_walls, np.full_like(near, point), near)]
        if (free := self.passes(point, near)).any():
            near = near[free]
        nearest: Points = min(near, key=lambda each: math.dist(each, point), default=point)
        return nearest


def _path(
    grid: Grid | None, movement: Movement, radii: list[float], start: Points, goal: Points
) -> tuple[Points, bool]:
    """The way for the first of `radii` that gets there, or else for the last, and whether it does."""
    if grid is None:
        return np.array((start, goal)), True
    limits = (grid.width - 1e-3, grid.height - 1e-3)
    start, inside = start.clip(0, limits), goal.clip(0, limits)
    for radius in radii:
        found = find_path(grid, start, inside, movement=movement, radius=radius)
        if found.status == PathStatus.COMPLETE:
            break
    if found.status == PathStatus.NONE:
        if radii[-1] > 0.5:
            return _path(grid, movement, [0.5], start, goal)
        return np.array((start, start)), False
    points, complete = smooth_path(grid, found).points, found.status == PathStatus.COMPLETE
    reachable = complete and bool((inside == goal).all())
    return np.vstack((start, points[1:-1], goal if reachable else points[-1])), reachable
