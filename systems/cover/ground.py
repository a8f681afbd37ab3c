"""What the searches need of their arguments and of the world."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components import Awareness, Health, Steering
from rabble.components.space import FAR
from rabble.engine import Batch, Grid, InvalidValueError, World
from rabble.systems.arguments import check_world
from rabble.systems.callbacks import Mask
from rabble.systems.movement import Movements, body_grid

Doubles: TypeAlias = NDArray[np.float64]


def as_grid(caller: str, given: Grid | ArrayLike) -> Grid:
    if isinstance(given, Grid):
        return given
    try:
        walls = np.asarray(given)
    except ValueError:
        walls = np.empty(0)
    if walls.dtype != np.bool_ or walls.ndim != 2 or not walls.size:
        raise InvalidValueError(
            f"{caller}: expected a Grid, or a 2-D array of bools that is True at walls, got {given!r:.60}"
        )
    return Grid(np.where(walls, np.inf, 1.0))


def as_places(caller: str, role: str, given: Any, count: int | None = None) -> Doubles:
    """One point or a list of them, as n x 2. With a `count`, one point serves for all."""
    try:
        points = np.asarray(given)
    except ValueError:
        points = np.empty(0, object)
    points = points.reshape(-1, 2) if points.shape in ((2,), (0,)) else points
    shaped = points.dtype.kind in "fiu" and points.ndim == 2 and points.shape[1] == 2
    if not (shaped and (count is None or len(points) in (1, count)) and (np.abs(points) <= FAR).all()):
        many = "a list of them" if count is None else f"one for each of {count}"
        raise InvalidValueError(f"{caller}: expected a point (x, y), or {many}, as {role}, got {given!r:.60}")
    return np.array(points if count is None else np.broadcast_to(points, (count, 2)), np.float64, order="C")


def check_units(world: World, caller: str, units: Batch) -> None:
    check_world(world, caller, units)
    if not isinstance(units, Batch):
        raise TypeError(f"{caller}: expected a Batch, as in world.batch(ids), got {units!r:.60}")


def known_places(world: World, units: Batch) -> Doubles:
    return world.array(Awareness.place).take(units.rows, 0).astype(np.float64)


def is_living(world: World, units: Batch) -> Mask:
    rows = units.rows
    return ~(world.present(Health).take(rows) & (world.array(Health.current).take(rows) <= 0))


def grounds_of(world: World, grid: Grid, units: Batch) -> tuple[list[Grid], NDArray[np.intp]]:
    """The grids that the units' bodies move on, and which is each one's."""
    layers, grids, walkers = np.zeros(len(units), np.intp), [grid], units.having(Steering)
    if walkers and Movements in world._resources:
        for movement, rows in world.resource(Movements).split(world, walkers.rows):
            if (ground := body_grid(grid, movement)) is not grid:
                layers[np.isin(units.rows, rows)] = len(grids)
                grids.append(ground)
    return grids, layers
