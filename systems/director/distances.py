"""How far it is to walk to the nearest protagonist."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components import Health, Position, Protagonist
from rabble.engine import Batch, Grid, InvalidValueError, World
from rabble.systems.arguments import check_world
from rabble.systems.navigation import flow_field
from rabble.systems.navigation.arguments import check_grid, check_number
from rabble.systems.navigation.clearance import body_size, clear_grid, shift
from rabble.systems.perception import line_of_sight
from rabble.systems.perception._points import as_points

Floats = NDArray[np.float64]
_KEPT_CELLS = 2**22  # in all the fields that one grid keeps, unless that is under eight of them


def as_places(points: Batch | ArrayLike, what: str) -> Floats:
    """A batch, one point or many, as n x 2."""
    return as_points(points[Position.xy] if isinstance(points, Batch) else points, what)[0]


def living_protagonists(world: World) -> Batch:
    heroes = world.query(Protagonist)
    return heroes.where(world.gather(Health.current, heroes.ids, default=1.0) > 0)


def origins_of(world: World, origins: Batch | ArrayLike | None, caller: str) -> Floats:
    if origins is None:  # while all are dead, they still tell which ground is the players'
        origins = living_protagonists(world) or world.query(Protagonist)
    return as_places(origins, f"{caller}: origins")


def ways_of(world: World, grid: Grid | None, caller: str) -> Grid | None:
    if grid is None:
        return world.grid
    if world.grid is None or check_grid(grid).costs.shape != world.grid.costs.shape:
        raise InvalidValueError(f"{caller}: grid is {grid!r}, but the world's is {world.grid!r}.")
    return grid


def distance_field(
    world: World, *, radius: float = 0.5, origins: Batch | ArrayLike | None = None, grid: Grid | None = None
) -> Floats:
    """The cost of the walk from each cell, `[y, x]`, to the nearest protagonist, or inf. It is read-only."""
    check_world(world, "distance_field")
    if (ways := ways_of(world, grid, "distance_field")) is None:
        raise InvalidValueError("distance_field needs a grid. On the open plane, use walking_distances.")
    size = body_size(check_number(radius, "distance_field: radius", 0.0))
    return field_to(ways, size, origins_of(world, origins, "distance_field"))


def walking_distances(
    world: World,
    points: Batch | ArrayLike,
    *,
    radius: float = 0.5,
    origins: Batch | ArrayLike | None = None,
    grid: Grid | None = None,
) -> Floats:
    """From each point or entity to the nearest protagonist, or of `origins`; inf where there is no way."""
    check_world(world, "walking_distances", points)
    places = as_places(points, "walking_distances: points")
    size = body_size(check_number(radius, "walking_distances: radius", 0.0))
    sources = origins_of(world, origins, "walking_distances")
    if (ways := ways_of(world, grid, "walking_distances")) is None:
        return straight_distances(places, sources)
    cells = np.floor(places - shift(size))
    inside = np.all((cells >= 0) & (cells < (ways.width, ways.height)), axis=1)
    xs, ys = np.where(inside[:, None], cells, 0).astype(np.int64).T
    return np.where(inside, field_to(ways, size, sources)[ys, xs], np.inf)


def straight_distances(places: Floats, sources: Floats) -> Floats:
    """To the nearest source."""
    nearest = np.full(len(places), np.inf)
    step = max(1, 2**18 // max(len(places), 1))
    for first in range(0, len(sources), step):
        apart = places[:, None] - sources[first : first + step]
        np.minimum(nearest, np.hypot(apart[..., 0], apart[..., 1]).min(axis=1), out=nearest)
    return nearest


def field_to(grid: Grid, size: int, sources: Floats) -> Floats:
    ground = clear_grid(grid, size)
    cells = [cell for source in sources if (cell := _standing_cell(grid, ground, size, source))]
    fields = [_field(ground, cell) for cell in dict.fromkeys(cells)]
    if len(fields) == 1:
        return fields[0]
    nearest: Floats = np.minimum.reduce(fields) if fields else np.full(grid.costs.shape, np.inf)
    nearest.flags.writeable = False
    return nearest


def _standing_cell(grid: Grid, ground: Grid, size: int, place: Floats) -> tuple[int, int] | None:
    """The nearest cell that has room for the body: a wide one can't stand just where a narrow one does."""
    x, y = np.floor(place - shift(size)).astype(np.int64).tolist()
    if 0 <= x < grid.width and 0 <= y < grid.height and not ground.walls[y, x]:
        return x, y
    left, top = max(x - size, 0), max(y - size, 0)
    window = ground.walls[top : max(y + size + 1, 0), left : max(x + size + 1, 0)]
    cells = np.argwhere(~window)[:, ::-1] + (left, top)
    centres = cells + 0.5 + shift(size)
    # From inside a wall nothing is in sight, and the nearest cell will do.
    walled = not line_of_sight(grid, tuple(place), tuple(place))
    usable = walled | line_of_sight(grid, place, centres)
    if not usable.any():
        return None
    x, y = cells[np.where(usable, np.hypot(*(centres - place).T), np.inf).argmin()].tolist()
    return x, y


def _kept_fields(grid: Grid) -> dict[tuple[int, int], Floats]:
    return {}


def _field(ground: Grid, cell: tuple[int, int]) -> Floats:
    kept = ground.derived(_kept_fields)
    if (field := kept.pop(cell, None)) is None:
        field = flow_field(ground, cell).distances
        field.flags.writeable = False
        if len(kept) >= min(max(8, _KEPT_CELLS // field.size), 64):
            del kept[next(iter(kept))]
    kept[cell] = field
    return field
