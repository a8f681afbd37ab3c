"""Turning an order into a route, a slot for each member, and the place where each will stand."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rabble.components import Formation, Position, Steering
from rabble.components.space import FAR
from rabble.engine import Batch, Grid, World
from rabble.systems.formations.assignment import Order, assign
from rabble.systems.formations.layout import fit, lay_out, turned
from rabble.systems.formations.routes import ease, lengths_along, make_stations, on_ground, point_at
from rabble.systems.formations.shapes import Points
from rabble.systems.formations.state import COS, PROGRESS, SIN, STATION_FIELDS
from rabble.systems.formations.surveying import Walls
from rabble.systems.movement import Movement, Movements, body_grid
from rabble.systems.navigation import PathStatus, find_path, smooth_path

NO_ROUTE = np.empty((0, STATION_FIELDS))
ABOUT_TURN = math.radians(100)  # a sharper turn is made by facing about, and wheeling the rest
FAR_APART = 48  # beyond this many cells, dear ground is searched by zones


class Plan(NamedTuple):
    places: Points
    offsets: Points
    rooms: Points
    spacing: float
    facing: float
    reachable: bool
    centre: Points
    stations: Points = NO_ROUTE
    progress: float = 0.0
    twist: float = 0.0
    last_twist: float = 0.0
    wheel_from: float = 0.0


def main_class(world: World, units: Batch) -> tuple[Movement, Batch]:
    """The commonest movement class, by which the formation finds its way, and the units that have it."""
    classes = world.resource(Movements).split(world, units.rows)
    movement, rows = max(classes, key=lambda each: len(each[1]))
    return movement, units if len(classes) == 1 else world.batch(world.row_ids[rows])


def make_plan(
    world: World, units: Batch, order: Formation, shape: Callable[[int], Points], *, preview: bool = False
) -> Plan:
    xy = np.array(units[Position.xy], np.float64)
    layout = lay_out(shape, np.array(units[Steering.radius], np.float64), order.given_spacing)
    movement, guides = main_class(world, units)
    grid = world.grid if movement.follows is None else None
    walls = None if grid is None else body_grid(grid, movement).walls
    start = _start(xy, np.array(guides[Position.xy], np.float64), walls, layout.spacing)
    if order.formed and order.marching and (walls is None or on_ground(walls, np.array([order.anchor]))[0]):
        start = np.array(order.anchor)
    radius = min(float(guides[Steering.radius].max()), layout.radius)
    radii = dict.fromkeys((float(guides[Steering.radius].max()), radius))
    path, reachable = _path(grid, movement, start, np.array(order.point), list(radii))
    along = lengths_along(path)
    depth, half = np.abs(layout.offsets).max(axis=0).tolist()
    extent = math.hypot(depth, half) + layout.spacing

    # A short move is a step to the side or the rear. A long one ends facing the way that it came.
    short = along[-1] < (min(depth, half) + 2 * layout.spacing if order.formed else extent / 2)
    facing = order.facing
    if not order.faces:
        back = point_at(path, along, along[-1] - max(extent / 2, 3.0))
        facing = order.heading if order.formed and short else _angle(path[-1] - back, order.heading)
    centre, places = fit(walls, layout, path[-1], facing)
    places = places.clip(-FAR, FAR)
    standing = Plan(places, layout.offsets, layout.needs, layout.spacing, facing, reachable, centre)
    if movement.follows is not None or (short and not order.formed):
        chosen = _paired(xy, places, layout.needs, layout.rooms)
        return standing._replace(places=places[chosen], offsets=layout.offsets[chosen])

    path = _ending_at(path, centre, walls)
    along = lengths_along(path)
    setting_out = _angle(point_at(path, along, max(extent / 2, 3.0)) - path[0], facing)
    heading = order.heading if order.formed else setting_out
    if abs(_wrapped((facing if short else setting_out) - heading)) > ABOUT_TURN:
        heading += math.pi
    lead = 0.0
    if order.formed and not short and depth > 2 * half and along[-1] > 2 * depth:
        path, lead = _from_the_head(grid, movement, path, heading, depth - half, list(radii))
    if short or along[-1] < 1e-3:
        way = _angle(centre - start, facing)
        points = np.array((start, centre + 1e-3 * np.array((math.cos(way), math.sin(way)))))
        stations = make_stations(None, points, half, layout.radius, layout.spacing, 2 * extent)
    else:
        points = ease(walls, path, half + layout.radius + 0.3 * layout.spacing)
        stations = make_stations(walls, points, half, layout.radius, layout.spacing, 2 * extent)
    first_way, last_way = (math.atan2(*stations[end, [SIN, COS]]) for end in (0, -1))
    twist, last_twist = _wrapped(heading - first_way), _wrapped(facing - last_way)
    if not order.formed:
        heading, twist = first_way, 0.0
    finish = stations[-2, PROGRESS]
    if short:
        last_twist, wheel_from = twist + _wrapped(facing - heading), -1.0
    else:
        if abs(last_twist) > ABOUT_TURN:
            last_twist = _wrapped(last_twist + math.pi)
        wheel_from = finish - abs(last_twist) * extent / 2

    chosen = _paired(xy, turned(layout.offsets, heading), layout.needs, layout.rooms)
    offsets = layout.offsets[chosen]
    if abs(_wrapped(last_way + last_twist - facing)) > 1 or not np.allclose(
        places, centre + turned(layout.offsets, facing), rtol=0, atol=1e-6
    ):
        chosen = _paired(turned(offsets, last_way + last_twist), places, layout.needs, layout.rooms)
    return standing._replace(
        places=places[chosen], offsets=offsets, stations=stations, progress=lead,
        twist=twist, last_twist=last_twist, wheel_from=wheel_from,
    )  # fmt: skip


def _paired(xy: Points, slots: Points, needs: Points, rooms: Points) -> Order:
    if not needs.any():
        return assign(xy, slots)
    chosen = np.empty(len(xy), np.int64)
    for size in np.unique(needs):
        fitting = np.flatnonzero(rooms == size)
        chosen[needs == size] = fitting[assign(xy[needs == size], slots[fitting])]
    return chosen


def _start(xy: Points, guides: Points, walls: Walls | None, spacing: float) -> Points:
    """The middle of the group, or the unit nearest to it if a wall lies between the two."""
    middle: Points = xy.mean(axis=0)
    if walls is None:
        return middle
    grounded = on_ground(walls, guides)
    nearest: Points = guides[(np.hypot(*(guides - middle).T) + FAR * ~grounded).argmin()]
    return middle if _in_sight(walls, nearest, middle) else nearest


def _in_sight(walls: Walls, one: Points, other: Points) -> bool:
    parts = np.linspace(0, 1, min(int(4 * math.dist(one, other)), 4096) + 2)
    return bool(on_ground(walls, one + parts[:, None] * (other - one)).all())


def _path(
    grid: Grid | None, movement: Movement, start: Points, goal: Points, radii: list[float]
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
            return _path(grid, movement, start, goal, [0.5])
        return np.array((start, start)), False
    points, complete = smooth_path(grid, found).points, found.status == PathStatus.COMPLETE
    reachable = complete and bool((inside == goal).all())
    return np.vstack((start, points[1:-1], goal if reachable else points[-1])), reachable


def _ending_at(path: Points, centre: Points, walls: Walls | None) -> Points:
    """The path, for a formation that has stepped aside from its last point."""
    if walls is None or (centre == path[-1]).all():
        return path
    along = lengths_along(path)
    fork = along[-1] - 2 * math.dist(centre, path[-1])
    turning = point_at(path, along, fork)
    if _in_sight(walls, turning, centre):
        return np.vstack((path[along < fork], turning, centre))
    return np.vstack((path, centre))


def _from_the_head(
    grid: Grid | None, movement: Movement, path: Points, heading: float, ahead: float, radii: list[float]
) -> tuple[Points, float]:
    """A column turns where its head is, and the rest follow. Also gives the anchor's progress."""
    reach = ahead * np.array((math.cos(heading), math.sin(heading)))
    tail, head = path[0] - reach, path[0] + reach
    if grid is not None and not _in_sight(body_grid(grid, movement).walls, tail, head):
        return path, 0.0
    return np.vstack((tail, _path(grid, movement, head, path[-1], radii)[0])), ahead


def _angle(way: Points, otherwise: float) -> float:
    return math.atan2(way[1], way[0]) if math.hypot(*way) > 1e-3 else otherwise


def _wrapped(angle: float) -> float:
    return math.remainder(angle, math.tau)
