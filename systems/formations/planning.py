"""Turning an order into a route, a slot for each member, and the place where each will stand."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from rabble.components import Formation, InFormation, Position, Steering
from rabble.components.space import FAR
from rabble.engine import Batch, World
from rabble.systems.formations.assignment import Order, assign
from rabble.systems.formations.barriers import touching
from rabble.systems.formations.ground import (
    NO_DISCS,
    Ground,
    discs_of,
    main_class,
    standing_bodies,
    with_bodies,
)
from rabble.systems.formations.layout import Layout, fit, lay_out
from rabble.systems.formations.routes import ease, lengths_along, make_stations, on_ground, point_at
from rabble.systems.formations.shapes import Points, turned
from rabble.systems.formations.state import COS, PROGRESS, SIN, STATION_FIELDS, Marches, X, Y
from rabble.systems.formations.surveying import Walls

NO_ROUTE = np.empty((0, STATION_FIELDS))
ABOUT_TURN = math.radians(100)  # a sharper turn is made by facing about, and wheeling the rest
LOPSIDED = 0.22  # a shape with smaller moments than this looks the same after a quarter turn
OUTGROWN = 1.2  # a formation that grows by more than this needs a new route
LARGEST_PATCH = 512  # cells from its middle to its edge

Search: TypeAlias = Callable[[Points, Points], tuple[Points, bool]]


class Plan(NamedTuple):
    places: Points
    offsets: Points
    rooms: Points
    spacing: float
    facing: float
    reachable: bool
    centre: Points
    waiting: bool
    stations: Points = NO_ROUTE
    progress: float = 0.0
    twist: float = 0.0
    last_twist: float = 0.0
    wheel_from: float = 0.0
    rerouted: bool = True


def ground_of(world: World, units: Batch, order: Formation, layout: Layout | None = None) -> Ground:
    movement, guides = main_class(world, units)
    largest = float(guides[Steering.radius].max())
    common = (
        layout.radius
        if layout
        else float(units[Steering.radius][units[InFormation.room] == 0].max(initial=0.01))
    )
    bodies = standing_bodies(world, units) if order.wary else NO_DISCS
    return Ground(world, movement, [largest, min(largest, common)], bodies)


def make_plan(
    world: World, units: Batch, order: Formation, shape: Callable[[int], Points], claimed: Points = NO_DISCS
) -> Plan:
    xy = np.array(units[Position.xy], np.float64)
    layout = lay_out(shape, np.array(units[Steering.radius], np.float64), order.given_spacing)
    ground, taken = ground_of(world, units, order, layout), NO_DISCS
    if order.wary:
        taken = np.vstack((ground.bodies, claimed))
        taken = discs_of(taken[:, :2], taken[:, 2])
    walls, search, extent = ground.walls, ground.search, extent_of(layout.offsets, layout.spacing)
    if order.marching and order.routed_extent * OUTGROWN >= extent:
        return _close_ranks(world, units, order, layout, ground, taken)

    path, reachable, waiting = ground.way(start_of(world, units, ground), np.array(order.point))
    along = lengths_along(path)
    # A short move is a step to the side or the rear. A long one ends facing the way that it came.
    thickness = float(np.abs(layout.offsets).max(axis=0).min())
    short = along[-1] < (thickness + 2 * layout.spacing if order.formed else extent / 2)
    stands = (
        order.size > 0 and not order.marching and order.reachable >= reachable and order.waiting <= waiting
    )
    facing = order.facing
    if not (order.faces or stands):
        back = point_at(path, along, along[-1] - max(extent / 2, 3.0))
        facing = order.heading if order.formed and short else _angle(path[-1] - back, order.heading)
    path, centre, places = _make_camp(ground, taken, layout, path, facing)
    plan = Plan(
        places.clip(-FAR, FAR),
        layout.offsets,
        layout.needs,
        layout.spacing,
        facing,
        reachable,
        centre,
        waiting,
    )
    if stands or main_class(world, units)[0].follows is not None or (short and not order.formed):
        chosen = _paired(xy, places, layout)
        return plan._replace(places=plan.places[chosen], offsets=layout.offsets[chosen])

    route = _ending_at(path, centre, walls)
    # Those who must change their shape anyway don't wheel.
    stance = order.heading if order.formed and (short or _in_shape(xy, order.heading, layout)) else None
    plan, heading, last_heading = _route(plan, stance, layout, route, short, walls, search)
    chosen = _paired(xy, turned(layout.offsets, heading), layout)
    return _placed(plan, layout, chosen, last_heading)


def _make_camp(
    ground: Ground, taken: Points, layout: Layout, path: Points, facing: float
) -> tuple[Points, Points, Points]:
    """The path, cut short if others leave no room at its end, and the centre and places there."""
    centre, places = _fit(ground, taken, layout, path[-1], facing)
    along, radii = lengths_along(path), np.maximum(layout.rooms, layout.radius)
    end, back = path[-1], 0.0
    while len(taken) and back < along[-1]:
        if len(np.unique(places, axis=0)) == len(places) and not touching(places, radii, taken).any():
            break
        back = min(1.5 * back + 2 * layout.spacing, along[-1])
        end = point_at(path, along, along[-1] - back)
        centre, places = _fit(ground, taken, layout, end, facing)
    if back:
        path = np.vstack((path[0], path[1:][along[1:] < along[-1] - back], end))
    return path, centre, places


def _fit(
    ground: Ground, taken: Points, layout: Layout, point: Points, facing: float
) -> tuple[Points, Points]:
    walls, corner = ground.walls, np.zeros(2)
    if walls is not None:
        point = ground.foothold(point)
        walls = walls if on_ground(walls, point[None])[0] else None
    elif len(taken) and (half := int(3 * extent_of(layout.offsets, layout.spacing) + 8)) <= LARGEST_PATCH:
        # With no grid, a patch of one shows what the bodies enclose.
        corner = np.floor(point) - half
        patch = np.zeros((2 * half + 1, 2 * half + 1), np.bool_)
        walls = with_bodies(patch, ground.bodies - (*corner, 0), layout.radius)
    centre, places = fit(walls, layout, point - corner, facing, taken - (*corner, 0))
    return centre + corner, places + corner


def extent_of(offsets: Points, spacing: float) -> float:
    return float(np.hypot(*offsets.T).max()) + spacing


def _in_shape(xy: Points, heading: float, layout: Layout) -> bool:
    """Whether the units stand about as deep and as wide as their slots."""
    now, wanted = turned(xy, -heading).std(axis=0), layout.offsets.std(axis=0)
    return bool((np.abs(now - wanted) <= 0.3 * wanted + 0.5 * layout.spacing).all())


def _route(
    plan: Plan,
    stance: float | None,
    layout: Layout,
    path: Points,
    short: bool,
    walls: Walls | None,
    search: Search,
) -> tuple[Plan, float, float]:
    """The plan with its route and wheels, and the headings with which it sets out and arrives."""
    along, extent = lengths_along(path), extent_of(layout.offsets, layout.spacing)
    depth, half = np.abs(layout.offsets).max(axis=0).tolist()
    setting_out = _angle(point_at(path, along, max(extent / 2, 3.0)) - path[0], plan.facing)
    heading = setting_out if stance is None else stance
    wanted = plan.facing if short else setting_out
    heading = wanted - _least_wheel(wanted - heading, layout.offsets)
    lead = 0.0
    if short or along[-1] < 1e-3:
        way = _angle(path[-1] - path[0], plan.facing)
        points, walls = np.array((path[0], path[-1] + 1e-3 * _unit(way))), None
    else:
        # A column turns where its head is, and the rest follow.
        berth = max(half, min(depth, 2 * layout.spacing)) + layout.spacing
        kept = 0.0
        if stance is not None and depth > 2 * half and along[-1] > 2 * (depth + berth):
            head = path[0] + depth * _unit(heading)
            turn = _wrapped(_angle(point_at(path, along, 3 * (depth + berth)) - head, heading) - heading)
            bend = np.vstack((path[0] - depth * _unit(heading), _arc(head, heading, turn, berth)))
            if walls is None or (_in_sight(walls, bend[0], head) and on_ground(walls, bend).all()):
                path = np.vstack((bend[:-1], search(bend[-1], path[-1])[0]))
                lead, kept = depth, 2 * depth + abs(turn) * berth
        points = ease(walls, path, berth, kept)
    stations = make_stations(walls, points, half, layout.radius, layout.spacing, 2 * extent)
    first_way, last_way = (math.atan2(stations[end, SIN], stations[end, COS]) for end in (0, -1))
    if stance is None:
        heading = first_way
    twist = _wrapped(heading - first_way)
    if short:
        last_twist, wheel_from = twist + _wrapped(plan.facing - heading), -1.0
    else:
        last_twist = _least_wheel(plan.facing - last_way, layout.offsets)
        wheel_from = stations[-2, PROGRESS] - abs(last_twist) * extent / 2
    plan = plan._replace(
        stations=stations, progress=lead, twist=twist, last_twist=last_twist, wheel_from=wheel_from
    )
    return plan, heading, last_way + last_twist


def _least_wheel(turn: float, offsets: Points) -> float:
    """What is left of a turn once the members have faced about, or in a square faced to one side."""
    turn, spots = _wrapped(turn), offsets[:, 0] + 1j * offsets[:, 1]
    if all(abs((spots**power).sum()) <= LOPSIDED * (abs(spots) ** power).sum() for power in (2, 3)):
        return math.remainder(turn, math.pi / 2) if abs(turn) > ABOUT_TURN / 2 else turn
    return _wrapped(turn + math.pi) if abs(turn) > ABOUT_TURN else turn


def _close_ranks(
    world: World, units: Batch, order: Formation, layout: Layout, ground: Ground, taken: Points
) -> Plan:
    """The same march for other members. They keep their order, wherever the route has strung them out."""
    stations = world.resource(Marches).stations[order.first : order.last]
    end = stations[-2, [X, Y]]
    centre, places = _fit(ground, taken, layout, end, order.facing)
    plan = Plan(
        places.clip(-FAR, FAR), layout.offsets, layout.needs, layout.spacing, order.facing, order.reachable,
        centre, order.waiting, stations, order.progress, order.twist, order.last_twist, order.wheel_from,
        rerouted=False,
    )  # fmt: skip
    chosen = _paired(np.array(units[InFormation.offset]), layout.offsets, layout)
    return _placed(plan, layout, chosen, math.atan2(stations[-1, SIN], stations[-1, COS]) + order.last_twist)


def _placed(plan: Plan, layout: Layout, chosen: Order, last_heading: float) -> Plan:
    """Each member gets its `chosen` slot, and the place that suits where that slot will arrive."""
    offsets = layout.offsets[chosen]
    if np.abs(plan.centre + turned(layout.offsets, last_heading) - plan.places).max() > 1e-3:
        chosen = _paired(turned(offsets, last_heading), plan.places, layout)
    return plan._replace(places=plan.places[chosen], offsets=offsets)


def _paired(xy: Points, slots: Points, layout: Layout) -> Order:
    needs, rooms = layout.needs, layout.rooms
    if not needs.any():
        return assign(xy, slots)
    chosen = np.empty(len(xy), np.int64)
    for size in np.unique(needs):
        fitting = np.flatnonzero(rooms == size)
        chosen[needs == size] = fitting[assign(xy[needs == size], slots[fitting])]
    return chosen


def start_of(world: World, units: Batch, ground: Ground) -> Points:
    """The middle of the group, or the unit nearest to it if a wall lies between the two."""
    middle: Points = np.array(units[Position.xy], np.float64).mean(axis=0)
    walls, guides = ground.walls, np.array(main_class(world, units)[1][Position.xy], np.float64)
    if walls is None:
        return middle
    grounded = on_ground(walls, guides)
    nearest: Points = guides[(np.hypot(*(guides - middle).T) + FAR * ~grounded).argmin()]
    return middle if _in_sight(walls, nearest, middle) else nearest


def _in_sight(walls: Walls, one: Points, other: Points) -> bool:
    parts = np.linspace(0, 1, min(int(4 * math.dist(one, other)), 4096) + 2)
    return bool(on_ground(walls, one + parts[:, None] * (other - one)).all())


def _ending_at(path: Points, centre: Points, walls: Walls | None) -> Points:
    """The path, for a formation that has stepped aside from its last point."""
    if (centre == path[-1]).all():
        return path
    if walls is None:
        return np.array((path[0], centre))
    along = lengths_along(path)
    fork = along[-1] - 2 * math.dist(centre, path[-1])
    turning = point_at(path, along, fork)
    if _in_sight(walls, turning, centre):
        return np.vstack((path[along < fork], turning, centre))
    return np.vstack((path, centre)) if _in_sight(walls, path[-1], centre) else path


def _arc(start: Points, heading: float, turn: float, radius: float) -> Points:
    angles = np.linspace(0, abs(turn), int(2 * abs(turn) * radius) + 2)
    ahead, aside = np.sin(angles), math.copysign(1, turn) * (1 - np.cos(angles))
    return start + radius * turned(np.column_stack((ahead, aside)), heading)


def _unit(angle: float) -> Points:
    return np.array((math.cos(angle), math.sin(angle)))


def _angle(way: Points, otherwise: float) -> float:
    return math.atan2(way[1], way[0]) if math.hypot(*way) > 1e-3 else otherwise


def _wrapped(angle: float) -> float:
    return math.remainder(angle, math.tau)
