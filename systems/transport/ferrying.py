"""The transport system: it brings boats and units together at the shore, and has the units step across."""

import math

import numpy as np

from rabble.components import (
    Boarding,
    Destination,
    Faction,
    Ferry,
    OrderQueue,
    Passenger,
    Position,
    Steering,
    Travel,
)
from rabble.engine import Batch, Entity, World
from rabble.systems.commanding import Order, halt
from rabble.systems.commanding.obeying import send_on
from rabble.systems.living import living
from rabble.systems.orders.steps import review_ticks
from rabble.systems.transport.aboard import embark
from rabble.systems.transport.commands import Landed, boarders, passengers, stop_boarding
from rabble.systems.transport.shores import (
    Doubles,
    Ground,
    Points,
    as_points,
    can_cross,
    find_meetings,
    look_up,
)

PATIENCE = 2.0  # seconds in which nobody moves or steps across, after which they try another place
_HELD_UP = 2.0  # seconds of getting nowhere, after which one that travels counts as standing
_AT_PLACE = 0.2
_NEAR_BERTH = 1.5
_VOYAGE_WEIGHT = 0.1  # against the walk from the beach: the order names the place, wherever the boat is
_BEACH = 3.0  # how far inland a unit may step, to find room


def ferry(world: World, dt: float) -> None:
    if world.tick % review_ticks(world):
        return
    boats, walking, array = living(world, Ferry, Steering, Position), world.query(Boarding), world.array
    if not (walking or np.count_nonzero(array(Ferry.unloading).take(boats.rows))):
        return
    booked = array(Boarding.boat).take(walking.rows)[:, None] == boats.ids
    loading = booked.any(axis=0)
    busy = loading | array(Ferry.unloading).take(boats.rows)
    if stranded := walking.where(~booked.any(axis=1)):
        _give_up(world, stranded)
    for boat, is_loading in zip(boats.ids[busy].tolist(), loading[busy].tolist(), strict=True):
        (_load if is_loading else _unload)(world, boat)


def _load(world: World, boat: Entity) -> None:
    own, units = world.get(boat, Ferry), boarders(world, boat)
    room = own.capacity - len(passengers(world, boat))
    if room <= 0 or not units:
        walking = world.query(Boarding)
        _give_up(world, walking.where(walking[Boarding.boat] == boat))
        own.has_berth = False
        return
    here, places = _place_of(world, boat), as_points(units[Position.xy])
    gaps = np.abs(places - here) - units[Steering.radius] - world.get(boat, Steering).radius
    if gaps.min() <= own.reach and (turns := min(_turns(world, own), room)):
        sea, order = Ground(world, boat), gaps.argsort(kind="stable")
        stepping = []
        for place in order[gaps[order] <= own.reach].tolist():
            unit = int(units.ids[place])
            land = Ground(world, unit)
            by_quay = _is_berthed(own, here) and can_cross(complex(*own.quay), places[[place]], land.thin)[0]
            if by_quay or can_cross(here, places[[place]], sea.thin, land.thin)[0]:
                stepping.append(unit)
            if len(stepping) == turns:
                break
        if stepping:
            own.stepped_tick = world.tick
            embark(world, world.batch(stepping), boat)
            if not (units := boarders(world, boat)):
                own.has_berth = False
                send_on(world, world.batch([boat]), _pair(here), Order.MOVE, own.reach)
                return
    if not own.has_berth or (_has_waited(world, own) and not _under_way(world, [boat, *units])):
        _choose_meeting(world, boat, units)
    elif abs(here - complex(*own.berth)) < _NEAR_BERTH:
        # Those who stopped at the back of the crowd come up as it thins.
        if idle := units.where(world.gather(OrderQueue.tag, units) != Order.MOVE):
            send_on(world, idle, own.quay, Order.MOVE, _AT_PLACE)
    else:
        _call_up(world, units, own)


def _call_up(world: World, units: Batch, own: Ferry) -> None:
    """Those that were told to board after the place was chosen."""
    if late := units.where(as_points(units[Destination.goal]) != complex(*own.quay)):
        send_on(world, late, own.quay, Order.MOVE, _AT_PLACE)


def _choose_meeting(world: World, boat: Entity, units: Batch) -> None:
    """Where both get soonest. It suits the widest of them; any on another island have their turn later."""
    if _another_has_chosen(world):
        return
    own, here, places = world.get(boat, Ferry), _place_of(world, boat), as_points(units[Position.xy])
    from_middle = np.abs(places - places.mean())
    first = int(np.lexsort((from_middle, -np.ceil(2 * units[Steering.radius])))[0])
    sea, land = Ground(world, boat), Ground(world, int(units.ids[first]))
    meetings = find_meetings(sea, land, here, own.reach)
    walks = look_up(land.distances_from(places[first]), land.cells(meetings.quays), np.inf)
    walking = walks / max(float(units[Steering.max_speed][first]), 1e-3)
    speed = max(world.get(boat, Steering).max_speed, 1e-3)
    sailing = meetings.voyages / speed
    costs = (np.maximum(walking, sailing) + 0.25 * (walking + sailing)) * max(speed, 1.0)
    best = meetings.best(costs, *_in_the_way(world, boat), sea, land)
    if best is None:
        regions, radii = land.regions_at(places), units[Steering.radius]
        alike = (regions == regions[first]) & (radii == radii[first])
        _give_up(world, units.where(alike & (units[Steering.movement] == units[Steering.movement][first])))
        own.has_berth = False
        return
    _make_for(world, boat, meetings.berths[best], meetings.quays[best])
    send_on(world, units, own.quay, Order.MOVE, _AT_PLACE)


def _unload(world: World, boat: Entity) -> None:
    own = world.get(boat, Ferry)
    if not own.has_berth:
        _choose_beach(world, boat)
        return
    here, is_sailing = _place_of(world, boat), _under_way(world, [boat])
    if is_sailing and abs(here - complex(*own.berth)) > _NEAR_BERTH:
        return
    aboard, landed = _widest_first(world, boat), 0
    for unit in aboard[: _turns(world, own)]:
        if (place := _landing_place(world, boat, unit)) is None:
            break
        _land(world, unit, boat, place)
        own.stepped_tick, landed = world.tick, landed + 1
    if landed == len(aboard):
        own.unloading = own.has_berth = False
    elif not is_sailing and _has_waited(world, own):
        _choose_beach(world, boat)


def _choose_beach(world: World, boat: Entity) -> None:
    """That with the shortest walk to the point; or, if the boat can get to none, the nearest."""
    if _another_has_chosen(world):
        return
    own, sea = world.get(boat, Ferry), Ground(world, boat)
    for unit in _widest_first(world, boat)[:1]:
        land = Ground(world, unit)
        if (goal := land.nearest_open_place(complex(*own.bound_for))) is None:
            break
        meetings = find_meetings(sea, land, _place_of(world, boat), own.reach)
        walks = look_up(land.distances_from(goal), land.cells(meetings.quays), np.inf)
        if not np.isfinite(walks).any():
            walks = np.abs(meetings.quays - goal)
        costs = walks + _VOYAGE_WEIGHT * meetings.voyages
        if (best := meetings.best(costs, *_in_the_way(world, boat), sea, land)) is not None:
            own.bound_for = _pair(goal)
            _make_for(world, boat, meetings.berths[best], meetings.quays[best])
            return
    own.unloading = own.has_berth = False


def _landing_place(world: World, boat: Entity, unit: Entity) -> complex | None:
    own, here = world.get(boat, Ferry), _place_of(world, boat)
    sea, land = Ground(world, boat), Ground(world, unit)
    edge = land.fitting_near(here, own.reach + sea.radius + land.radius)
    # Not on the next islet, nor in a nook that it is too wide to leave.
    shore = land.regions_at(land.fitting_near(complex(*own.quay), land.size)[:1]).max(initial=0)
    start = complex(*own.berth) if _is_berthed(own, here) else here
    edge = edge[(land.regions_at(edge) == shore) & can_cross(start, edge, sea.thin, land.thin)]
    if not len(edge):
        return None
    places = land.fitting_near(edge[0], _BEACH + land.radius)
    places = places[(land.regions_at(places) == shore) & can_cross(edge[0], places, land.thin)]
    bodies = living(world, Steering, Position)
    others, radii = as_points(bodies[Position.xy]), bodies[Steering.radius]
    near = np.abs(others - edge[0]) < _BEACH + 2 * land.radius + radii
    free = (np.abs(places[:, None] - others[near]) >= 0.9 * (land.radius + radii[near])).all(axis=1)
    return complex(places[free.argmax()]) if free.any() else None


def _land(world: World, unit: Entity, boat: Entity, place: complex) -> None:
    world.remove(unit, Passenger)
    world.add(unit, Position(*_pair(place)))
    world.emit(Landed(unit, boat, world.gather(Faction.name, [unit])[0], _pair(place)))
    send_on(world, world.batch([unit]), world.get(boat, Ferry).bound_for, Order.ATTACK_MOVE)


def _another_has_chosen(world: World) -> bool:
    """A choice takes two searches of the map, so the boats of a fleet take turns."""
    boats = world.query(Ferry)
    return bool((boats[Ferry.has_berth] & (boats[Ferry.since] == world.tick)).any())


def _make_for(world: World, boat: Entity, berth: complex, quay: complex) -> None:
    own = world.get(boat, Ferry)
    own.has_berth, own.berth, own.quay, own.since = True, _pair(berth), _pair(quay), world.tick
    send_on(world, world.batch([boat]), own.berth, Order.MOVE, _AT_PLACE)


def _in_the_way(world: World, boat: Entity) -> tuple[Points, Doubles]:
    """The places and radii of bodies that stand, and of the berths that other boats have chosen."""
    bodies = living(world, Steering, Position)
    bodies = bodies.where(bodies.ids != boat)
    bound = world.gather(Ferry.has_berth, bodies)
    places = np.where(bound[:, None], world.gather(Ferry.berth, bodies), bodies[Position.xy])
    counts = bound | (bodies[Destination.status] != Travel.MOVING)
    counts &= world.gather(Boarding.boat, bodies) != boat
    return as_points(places[counts]), bodies[Steering.radius][counts].astype(np.float64)


def _widest_first(world: World, boat: Entity) -> list[Entity]:
    aboard = passengers(world, boat).having(Steering)
    ids: list[Entity] = aboard.ids[(-aboard[Steering.radius]).argsort(kind="stable")].tolist()
    return ids


def _turns(world: World, own: Ferry) -> int:
    """How many may step across now."""
    if (world.tick - own.stepped_tick + 0.5) * world.dt < own.interval:
        return 0
    return math.ceil(review_ticks(world) * world.dt / max(own.interval, 1e-9) - 1e-3)


def _is_berthed(own: Ferry, here: complex) -> bool:
    """The way from berth to quay is known to be clear, though one a little off it may graze a rock."""
    return own.has_berth and abs(here - complex(*own.berth)) < 2 * _AT_PLACE


def _has_waited(world: World, own: Ferry) -> bool:
    return (world.tick - max(own.since, own.stepped_tick)) * world.dt > PATIENCE + own.interval


def _under_way(world: World, ids: list[Entity]) -> bool:
    rows, array = world.rows(ids), world.array
    moving = array(Destination.status).take(rows) == Travel.MOVING.value
    return bool((moving & (array(Steering.thwarted).take(rows) < _HELD_UP)).any())


def _give_up(world: World, units: Batch) -> None:
    stop_boarding(world, units)
    halt(world, units.having(Steering, Position))


def _place_of(world: World, entity: Entity) -> complex:
    return complex(*world.get(entity, Position).xy)


def _pair(point: complex) -> tuple[float, float]:
    return float(point.real), float(point.imag)
