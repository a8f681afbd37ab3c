"""A formation's look, once a second, at the bodies that will not make way for it."""

import zlib

import numpy as np

from rabble.components import Formation, InFormation, Position, Steering
from rabble.engine import Batch, World
from rabble.systems.formations.barriers import touching
from rabble.systems.formations.bypassing import lead_round
from rabble.systems.formations.ground import (
    NO_DISCS,
    Ground,
    claimed_places,
    discs_near,
    main_class,
    standing_bodies,
)
from rabble.systems.formations.planning import ground_of, start_of
from rabble.systems.formations.shapes import Points
from rabble.systems.formations.state import COS, PROGRESS, SIN, SQUEEZE, Marches, X, Y
from rabble.systems.formations.surveying import measure_room

LOOK, LOOK_TIME = 4.0, 1.5  # it looks this many cells beyond its front, and these seconds of its march more
NARROWED = 0.3  # bodies that take this much of the width of its route call for a new one


def watch_for_bodies(world: World, group: int, units: Batch, turn: int) -> None:
    """Have the formation plan again if bodies are in its way, or else lead its members round them."""
    formation = world.get(group, Formation)
    bodies = standing_bodies(world, units, own=True)
    look = formation.extent + LOOK + LOOK_TIME * float(world.array(Steering.max_speed).take(units.rows).min())
    xy = world.array(Position.xy).take(units.rows, 0)
    any_near = len(bodies) > 0 and len(discs_near(bodies, xy, look + formation.extent)) > 0
    if _way_has_opened(world, formation, units) or _is_hindered(world, group, units, look, any_near):
        formation.plan_tick, formation.routed_extent, formation.wary = world.tick, 0.0, True
    elif any_near or np.count_nonzero(world.array(InFormation.bypass).take(units.rows)):
        lead_round(world, formation, units, bodies, turn)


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
                and len(near := discs_near(discs, places, float(radii.max())))
                and touching(places, radii, near).any()
            ):
                found.append(near)
    if formation.marching and len(bodies) and world.grid is not None:
        stations = world.resource(Marches).stations[formation.first + 1 : formation.last - 1]
        ahead = stations[np.abs(stations[:, PROGRESS] - formation.progress - look / 2) <= look / 2]
        near = discs_near(bodies, ahead[:, [X, Y]], formation.extent) if len(ahead) else bodies[:0]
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
