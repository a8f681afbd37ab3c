"""Where a boat and a walker can meet: a berth on the water, beside a quay on the land."""

import math
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components import Steering
from rabble.engine import Entity, Grid, World
from rabble.systems.movement import Movements, route_grid
from rabble.systems.navigation import flow_field
from rabble.systems.navigation.clearance import body_size, clear_grid, shift
from rabble.systems.navigation.terrain import Terrain, with_neighbours

T = TypeVar("T", bound=np.generic)
Mask = NDArray[np.bool_]
Doubles = NDArray[np.float64]
Points = NDArray[np.complex128]  # x + iy

POCKET = 24  # a region of fewer cells is no place to land, unless the order names it
SAMPLES = 8  # of a line, to each cell of its length
_TAKEN = 8.0  # how much further it is worth going for a place where nobody else is
_SNUG = 2.0  # and for each cell less between the boat and the quay


class Ground:
    """The map as one unit finds it. A place is where its centre is when it stands on a cell."""

    def __init__(self, world: World, entity: Entity) -> None:
        assert world.grid is not None
        body = world.get(entity, Steering)
        ((movement, _),) = world.resource(Movements).split(world, world.rows([entity]))
        self.radius, self.size = body.radius, body_size(body.radius)
        self.thin = route_grid(world.grid, movement)
        self.clear = clear_grid(self.thin, self.size)
        self.middle = (0.5 + shift(self.size)) * (1 + 1j)

    def cells(self, places: Points) -> Points:
        return _floor(places - self.middle + (0.5 + 0.5j))

    def fitting_near(self, point: complex, within: float) -> Points:
        """The places where its body fits, nearest first."""
        span = math.ceil(within) + 1
        y, x = np.mgrid[-span : span + 1, -span : span + 1].reshape(2, -1)
        cells = self.cells(np.array([point])) + x + 1j * y
        places = cells[~look_up(self.clear.walls, cells, True)] + self.middle
        distances = np.abs(places - point)
        order = distances.argsort(kind="stable")
        found: Points = places[order[distances[order] <= within]]
        return found

    def distances_from(self, point: complex) -> Doubles:
        """The cost of the way to each cell, for a body that stands about there."""
        if not len(starts := self.cells(self.fitting_near(point, self.size + 0.5))):
            return np.full(self.clear.costs.shape, np.inf)
        return flow_field(self.clear, (starts[0].real, starts[0].imag)).distances

    def regions_at(self, points: Points) -> NDArray[np.int32]:
        zones = self.clear.derived(Terrain).zones
        return zones.regions.take(
            look_up(zones.of_cell.reshape(self.clear.costs.shape), self.cells(points), 0)
        )

    def nearest_open_place(self, point: complex) -> complex | None:
        """Where to make for when sent to `point`, which may be in the sea or under a house."""
        if len(places := self.fitting_near(point, self.size * math.sqrt(0.5))):
            return complex(places[0])
        zones = self.clear.derived(Terrain).zones
        regions = zones.regions.take(zones.of_cell)
        areas = np.bincount(regions)
        areas[0] = 0
        y, x = np.divmod(
            np.flatnonzero(areas.take(regions) >= np.clip(areas.max(), 1, POCKET)), self.clear.width
        )
        places = x + 1j * y + self.middle
        return complex(places[np.abs(places - point).argmin()]) if len(places) else None


@dataclass
class Meetings:
    """Each berth that a boat can sail to, with the length of the voyage, once for each quay beside it."""

    berths: Points
    quays: Points
    voyages: Doubles
    gaps: Doubles

    def best(self, costs: Doubles, others: Points, radii: Doubles, sea: Ground, land: Ground) -> int | None:
        """The cheapest, counting against those where any of the `others` stands."""
        costs = costs + _SNUG * self.gaps
        if not np.isfinite(least := costs.min(initial=np.inf)):
            return None
        (short,) = np.nonzero(costs <= least + 2 * _TAKEN)
        berths, quays = self.berths[short], self.quays[short]
        near = (
            np.abs(others - berths[0])
            < np.abs(berths - berths[0]).max() + np.abs(berths - quays).max() + radii + sea.radius
        )
        others, radii = others[near], radii[near]
        taken = (np.abs(berths[:, None] - others) < sea.radius + radii).any(axis=1) * _TAKEN
        taken += (np.abs(quays[:, None] - others) < land.radius + radii).any(axis=1) * _TAKEN
        return int(short[(costs[short] + taken).argmin()])


def find_meetings(sea: Ground, land: Ground, boat_at: complex, reach: float) -> Meetings:
    voyages = sea.distances_from(boat_at)
    # Short of its reach, since neither will stand just on its place.
    furthest = max(reach - 0.5, 0.7 * reach) + sea.radius + land.radius
    span = math.ceil(furthest) + 1
    y, x = np.nonzero(np.isfinite(voyages) & _widened(~land.clear.walls, span))
    dy, dx = np.mgrid[-span : span + 1, -span : span + 1].reshape(2, -1)
    lengths = np.abs(dx + 1j * dy + land.middle - sea.middle)
    usable = (lengths <= furthest) & (lengths >= 0.9 * (sea.radius + land.radius))
    dx, dy, lengths = dx[usable], dy[usable], lengths[usable]
    free = np.pad(~land.clear.walls, span)
    which, step = np.nonzero(free[y[:, None] + dy + span, x[:, None] + dx + span])
    x, y = x[which], y[which]
    berths, quays = x + 1j * y + sea.middle, x + dx[step] + 1j * (y + dy[step]) + land.middle
    clear = can_cross(berths, quays, sea.thin, land.thin)
    gaps = lengths[step] - sea.radius - land.radius
    return Meetings(berths[clear], quays[clear], voyages[y, x][clear], gaps[clear])


def can_cross(starts: Points | complex, ends: Points, *grids: Grid) -> Mask:
    """Whether each line keeps to what is open on at least one of the grids."""
    ways = ends - starts
    shares = np.linspace(0, 1, math.ceil(SAMPLES * np.abs(ways).max(initial=0)) + 2)
    points = (ends - ways * shares[:, None]).T
    shut = np.logical_and.reduce([look_up(grid.walls, points, True) for grid in grids])
    clear: Mask = ~shut.any(axis=1)
    return clear


def look_up(table: NDArray[T], points: Points, outside: float) -> NDArray[T]:
    x, y = np.floor(points.real).astype(np.int64), np.floor(points.imag).astype(np.int64)
    height, width = table.shape
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    found: NDArray[T] = table.take(y * width + x, mode="clip")
    found[~inside] = outside
    return found


def as_points(xy: ArrayLike) -> Points:
    return np.ascontiguousarray(xy, np.float64).reshape(-1, 2).view(np.complex128)[:, 0]


def _floor(points: Points) -> Points:
    return np.floor(points.real) + 1j * np.floor(points.imag)


def _widened(mask: Mask, span: int) -> Mask:
    for _ in range(span):
        mask = with_neighbours(mask)
    return mask
