"""Distances, and the places that conditions and actions are about."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rabble.components import Awareness, Position, Steering
from rabble.components.space import FAR
from rabble.engine import Batch, Column, InvalidValueError, Vec2, World
from rabble.engine.rows import Ids, Rows
from rabble.systems.callbacks import Mask
from rabble.systems.footprints.edges import nearest_points
from rabble.systems.movement import Movements, body_grid
from rabble.systems.perception import raycast
from rabble.systems.perception.rays import line_of_fire
from rabble.systems.standard.checks import as_points, holds_entities

Floats: TypeAlias = NDArray[np.floating[Any]]

_TRIES = 4


class Places(NamedTuple):
    """One for each unit. `bodies` is the radii of the unit and of what stands there, together."""

    points: Floats
    known: Mask
    bodies: Floats | float = 0.0


Locate: TypeAlias = Callable[[World, Batch], Places]


def lengths(offsets: Floats) -> Floats:
    squared: Floats = offsets[..., 0] * offsets[..., 0] + offsets[..., 1] * offsets[..., 1]
    return np.sqrt(squared)


def positions(world: World, units: Batch) -> NDArray[np.float32]:
    return world.array(Position.xy).take(units.rows, 0)


def radii(world: World, rows: Rows) -> Floats:
    found: Floats = world.array(Steering.radius).take(rows) * world.present(Steering).take(rows)
    return found


def everywhere(points: Floats) -> Places:
    return Places(points, np.ones(len(points), np.bool_))


def whereabouts(world: World, units: Batch, others: Ids) -> Places:
    rows = world.rows(others)
    known = (rows >= 0) & world.present(Position).take(rows)
    points = np.where(known[:, None], nearest_points(world, units.rows, rows)[1], positions(world, units))
    return Places(points, known, radii(world, units.rows) + radii(world, rows) * known)


def last_known(world: World, units: Batch) -> Places:
    rows = units.rows
    return Places(
        world.array(Awareness.place).take(rows, 0), world.array(Awareness.confidence).take(rows) > 0
    )


def locator(entry: str, role: str, place: Vec2 | Column[Any]) -> Locate:
    """`place` is a point, or a column of points or of entities."""
    if not isinstance(place, Column):
        point = as_points(entry, role, place, 1)
        return lambda world, units: everywhere(point[None].repeat(len(units), 0))
    if holds_entities(place):
        return lambda world, units: whereabouts(world, units, np.asarray(units[place]))
    if place.kind.shape == (2,):
        return lambda world, units: everywhere(np.asarray(units[place], np.float32))
    raise InvalidValueError(f"{entry}: expected a column of points or of entities as {role}, got {place}")


def close_to(world: World, units: Batch, places: Places, gap: Floats | float) -> Mask:
    """Whether each unit is within `gap` of its place, between the edges of bodies, with no wall between."""
    here = positions(world, units)
    close = places.known & (lengths(places.points - here) - places.bodies <= gap)
    if world.grid is not None and np.count_nonzero(close):
        close[close] = line_of_fire(world.grid, here[close], places.points[close].astype(np.float32))
    return close


def short_of_walls(world: World, units: Batch, starts: Floats, ends: Floats) -> Floats:
    """Each unit has one start and several ends. Those that a wall cuts off are brought back to before it."""
    ends, rows = ends.clip(-FAR, FAR), units.rows
    if world.grid is None:
        return ends
    for movement, members in world.resource(Movements).split(world, rows):
        some = rows.searchsorted(members)
        ways = ends[some] - starts[some, None]
        grid = body_grid(world.grid, movement)
        rays = raycast(grid, starts[some].repeat(ends.shape[1], 0), ends[some].reshape(-1, 2))
        room = (rays.distance.reshape(ways.shape[:2]) - radii(world, members)[:, None] - 0.1).clip(0)
        share = np.where(rays.hit.reshape(room.shape), room / np.maximum(lengths(ways), 1e-9), 1)
        ends[some] = starts[some, None] + ways * share[..., None]
    return ends


def random_spots(world: World, units: Batch, centres: Floats, radius: float) -> Floats:
    """A place within `radius` of each centre, in plain view of the unit, or if it is outside, of that."""
    draws = world.rng("standard").random((2, len(units), _TRIES))
    angles, reach = draws[0] * math.tau, np.sqrt(draws[1]) * radius
    wanted = centres[:, None] + np.stack([np.cos(angles), np.sin(angles)], -1) * reach[..., None]
    here = positions(world, units)
    starts = np.where((lengths(here - centres) <= radius)[:, None], here, centres)
    spots = short_of_walls(world, units, starts, wanted)
    # The first that is a fair walk away, so that it does not shuffle against a wall.
    best = np.minimum(lengths(spots - here[:, None]), radius / 2).argmax(1)
    chosen: Floats = spots[np.arange(len(units)), best]
    return chosen
