"""A formation's look, once a second, at the bodies that will not make way for it."""

import math
import zlib

import numpy as np

from rabble.components import Formation, InFormation, Position, Steering
from rabble.components.formation import Bypass, Duty
from rabble.engine import Batch, World
from rabble.engine.rows import Rows
from rabble.systems.formations.barriers import in_sight, touching
from rabble.systems.formations.ground import NO_DISCS, Ground, claimed_places, main_class, standing_bodies
from rabble.systems.formations.planning import ground_of, start_of
from rabble.systems.formations.routes import lengths_along, point_at
from rabble.systems.formations.shapes import Points
from rabble.systems.formations.state import COS, PROGRESS, SIN, SQUEEZE, Marches, X, Y
from rabble.systems.formations.surveying import Walls, measure_room
from rabble.systems.movement import Movements

LOOK, LOOK_TIME = 4.0, 1.5  # it looks this many cells beyond its front, and these seconds of its march more
NARROWED = 0.3  # bodies that take this much of the width of its route call for a new one
SWERVING = 0.1  # a member that turns this hard to get round standing bodies may need a way of its own...
CLOSE = 1.5  # ...unless its slot is within this many cells
PRESSED = 0.8  # the strain at which one that touches a body needs a way, though the cells show none barred
VIA_TIME = 2.5  # seconds along that way, to the point for which it heads
TRIES, RETRY = 6, 30  # the looks for which a wedged member tries, and between its later tries
MAKING_DO = 8.0  # cells from its place, within which it stays where it is
SEARCHES = 8  # for such ways, in one look


def watch_for_bodies(world: World, group: int, units: Batch, turn: int) -> None:
    """Have the formation plan again if bodies are in its way, or else lead its members round them."""
    formation = world.get(group, Formation)
    bodies = standing_bodies(world, units, own=True)
    look = formation.extent + LOOK + LOOK_TIME * float(world.array(Steering.max_speed).take(units.rows).min())
    xy = world.array(Position.xy).take(units.rows, 0)
    any_near = len(bodies) > 0 and len(_near(bodies, xy, look + formation.extent)) > 0
    if _way_has_opened(world, formation, units) or _is_hindered(world, group, units, look, any_near):
        formation.plan_tick, formation.routed_extent, formation.wary = world.tick, 0.0, True
    elif any_near or np.count_nonzero(world.array(InFormation.bypass).take(units.rows)):
        _lead_round(world, formation, units, bodies, turn)


def _way_has_opened(world: World, formation: Formation, units: Batch) -> bool:
    if not formation.waiting:
        return False
    ground = ground_of(world, units, formation)
    return not ground.way(start_of(world, units, ground), np.array(formation.point))[2]


def _is_hindered(world: World, group: int, units: Batch, look: float, any_bodies: bool) -> bool:
    """Whether bodies that it has not planned for narrow the route just ahead, or take its places."""
    formation, array, rows = world.get(group, Formation), world.array, units.rows
    ending = not formation.marching or formation.finish - formation.progress < look + formation.extent
    if not (ending or any_bodies):
        return False
    bodies = standing_bodies(world, units) if any_bodies else NO_DISCS
    found = []
    if ending:
        places, radii = array(InFormation.place).take(rows, 0), array(Steering.radius).take(rows)
        for discs in (
            bodies,
            claimed_places(world, group) if _has_neighbours(world, group, places) else NO_DISCS,
        ):
            if (
                len(discs)
                and len(near := _near(discs, places, float(radii.max())))
                and touching(places, radii, near).any()
            ):
                found.append(near)
    if formation.marching and len(bodies) and world.grid is not None:
        stations = world.resource(Marches).stations[formation.first + 1 : formation.last - 1]
        ahead = stations[np.abs(stations[:, PROGRESS] - formation.progress - look / 2) <= look / 2]
        near = _near(bodies, ahead[:, [X, Y]], formation.extent) if len(ahead) else bodies[:0]
        if len(near) and _narrow(world, units, ahead, near):
            found.append(near)
    # A plan may fail to get clear of them, and is not made again until they move.
    seen = zlib.crc32(b"".join(np.rint(4 * discs).astype("<i8").tobytes() for discs in found))
    new, formation.seen = bool(found) and seen != formation.seen, seen
    return new


def _has_neighbours(world: World, group: int, places: Points) -> bool:
    """Whether another formation ends near enough for their places to overlap."""
    array, groups = world.array, world.query(Formation)
    rows = groups.rows
    ends = np.where(
        array(Formation.marching)[rows, None], array(Formation.point)[rows], array(Formation.anchor)[rows]
    )
    reach = array(Formation.extent).take(rows) + world.get(group, Formation).extent
    near = np.hypot(*(ends - places[0]).T) < 2 * reach
    return bool(np.count_nonzero(near & (groups.ids != group)))


def _near(discs: Points, points: Points, margin: float) -> Points:
    (left, top), (right, bottom), (x, y, size) = points.min(axis=0), points.max(axis=0), discs.T
    reach = size + margin
    near: Points = discs[(x > left - reach) & (x < right + reach) & (y > top - reach) & (y < bottom + reach)]
    return near


def _narrow(world: World, units: Batch, stations: Points, bodies: Points) -> bool:
    movement, guides = main_class(world, units)
    radius = float(np.median(guides[Steering.radius]))
    ground = Ground(world, movement, [radius], bodies)
    if ground.walls is None or ground.bare_walls is None:
        return False
    points, ways = (np.ascontiguousarray(stations[:, pair]) for pair in ([X, Y], [COS, SIN]))
    half = float(np.abs(units[InFormation.offset][:, 1]).max())
    was, now = (
        measure_room(walls, points, ways, half + radius) for walls in (ground.bare_walls, ground.walls)
    )
    return bool(
        (now < np.minimum(was, half * stations[:, SQUEEZE] + radius) - min(NARROWED, radius / 2)).any()
    )


def _lead_round(world: World, formation: Formation, units: Batch, bodies: Points, turn: int) -> None:
    """Members that bodies keep from their slots get a way of their own, or wait if there is none."""
    array, rows = world.array, units.rows
    bypass = array(InFormation.bypass)
    duty, before = array(InFormation.duty).take(rows), bypass.take(rows)
    away = np.hypot(*(array(InFormation.slot).take(rows, 0) - array(Position.xy).take(rows, 0)).T)
    swerving = np.abs(array(Steering.swerve).take(rows)) > SWERVING
    troubled = (before != Bypass.NONE.value) | (duty == Duty.ALONE.value) | swerving
    troubled &= (duty < Duty.SETTLED.value) & (away > CLOSE) & (array(Steering.max_speed).take(rows) > 0)
    drawn_up = formation.waiting & (before == Bypass.WAIT.value) & (away <= formation.spacing + CLOSE)
    bypass[rows[~troubled & ~drawn_up]] = Bypass.NONE
    rows = rows[troubled & ~drawn_up]
    rows = rows[~_give_up(world, formation, rows, bodies)]
    if not len(rows):
        return
    for movement, own in world.resource(Movements).split(world, rows):
        radii = np.ceil(array(Steering.radius).take(own) * 10 - 1e-3).astype(np.float64) / 10
        for radius in np.unique(radii).tolist():
            some = own[radii == radius]
            _find_ways(world, Ground(world, movement, [radius], bodies), np.roll(some, turn * SEARCHES))


def _give_up(world: World, formation: Formation, rows: Rows, bodies: Points) -> Walls:
    """Those that stay wedged among bodies make do near their places, or else rest between tries."""
    array, bypass, tries = world.array, world.array(InFormation.bypass), world.array(InFormation.wedged)
    xy, radii = array(Position.xy).take(rows, 0), array(Steering.radius).take(rows)
    failing = (array(Steering.strain).take(rows) > PRESSED) | (tries.take(rows) > TRIES)
    tries[rows] = (tries.take(rows) + failing) * touching(xy, radii + 0.5, bodies)
    resting: Walls = (tries.take(rows) > TRIES) & (tries.take(rows) % RETRY < RETRY - 3)
    bypass[rows[resting]] = Bypass.WAIT
    if not (formation.marching or formation.waiting):
        near = resting & (np.hypot(*(array(InFormation.place).take(rows, 0) - xy).T) < MAKING_DO)
        bypass[rows[near]], array(InFormation.place)[rows[near]] = Bypass.NONE, xy[near]
        array(InFormation.duty)[rows[near]] = Duty.LED
    return resting


def _find_ways(world: World, ground: Ground, rows: Rows) -> None:
    array, bypass = world.array, world.array(InFormation.bypass)
    if ground.walls is None or ground.bare_walls is None:
        bypass[rows] = Bypass.NONE
        return
    xy, slots = array(Position.xy).take(rows, 0).astype(np.float64), array(InFormation.slot).take(rows, 0)
    pressed = (array(Steering.strain).take(rows) > PRESSED) & touching(
        xy, 1.1 * array(Steering.radius).take(rows), ground.bodies
    )
    left = (pressed | ~in_sight(ground.walls, xy, slots)) & (len(ground.bodies) > 0)
    bypass[rows[~left]] = Bypass.NONE
    for _ in range(SEARCHES):
        if not left.any():
            return
        one = int(left.argmax())
        path, through = ground.search(xy[one], ground.foothold(slots[one]))
        via = xy[one]
        if through:
            # Navigation will take it there round walls, but not round bodies.
            along, far = lengths_along(path), max(VIA_TIME * float(array(Steering.max_speed)[rows[one]]), 3.0)
            spots = point_at(path, along, np.linspace(0, min(far, along[-1]), 24))
            free = ground.passes(xy[one], spots)
            if pressed[one]:
                free &= in_sight(ground.bare_walls, np.full_like(spots, xy[one]), spots)
            # A cell's middle may be close to a body, past which steering will slide it.
            onward = np.hypot(*(spots - xy[one]).T) > 0.8
            onward[-1] = True
            via = spots[max(np.flatnonzero(free).max(initial=0), onward.argmax())]
            outcome = Bypass.ROUND
        else:  # where walls cut it off too, navigation has it
            outcome = Bypass.WAIT if ground.bare_search(xy[one], slots[one])[1] else Bypass.NONE
        # One search serves all who stand with this one, and have a slot near its own.
        alike = left & (np.hypot(*(slots - slots[one]).T) < math.dist(slots[one], via))
        alike &= np.hypot(*(xy - xy[one]).T) < max(math.dist(xy[one], via), LOOK)
        alike &= ~pressed
        alike[alike] = in_sight(ground.walls, xy[alike], np.full_like(xy[alike], xy[one]))
        alike[one] = True
        bypass[rows[alike]], array(InFormation.via)[rows[alike]] = outcome, via
        left &= ~alike
