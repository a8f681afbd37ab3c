"""A tick of formations: `lead_formations` comes before navigation, and `report` after it."""

import numpy as np

from rabble.components import (
    Agility,
    Destination,
    Facing,
    Formation,
    InFormation,
    LeftFormation,
    Position,
    Steering,
    SteerMode,
    Travel,
)
from rabble.components.formation import Bypass, Duty
from rabble.engine import Batch, World
from rabble.engine.batch import all_true
from rabble.systems.formations.advancing import advance
from rabble.systems.formations.assignment import improve
from rabble.systems.formations.columns import (
    ASTIR,
    BRAKES,
    GROUPS,
    LEEWAY,
    MEMBERS,
    MUDDLED,
    SUM_FIELDS,
    TURNS,
    Bools,
    Floats,
    Groups,
    Longs,
    Members,
)
from rabble.systems.formations.directing import AT_PLACE, REST_TICKS, direct
from rabble.systems.formations.ground import NO_DISCS, claimed_places, main_class
from rabble.systems.formations.orders import shape_of
from rabble.systems.formations.planning import extent_of, make_plan
from rabble.systems.formations.routes import on_ground
from rabble.systems.formations.shapes import Points
from rabble.systems.formations.state import FREE, PROGRESS, Marches, X, Y, store_routes
from rabble.systems.formations.watching import watch_for_bodies
from rabble.systems.movement import Movements, body_grid
from rabble.systems.navigation import grid_for
from rabble.systems.navigation.terrain import Terrain

BUDGET = 1000  # the work of a tick's plans: one for each member and station...
PLAN_WORK = 120  # ...and this much for each plan
ORDER_WORK = 15  # what each order that came in this tick has used of it
REVIEW_TIME = 1.0  # seconds between a formation's looks at its holes, its route and who has which slot


_NO_WALLS = np.empty((0, 0), np.bool_)
_NO_WALLS.flags.writeable = False  # like a grid's, so that the kernel is compiled once


def _members(world: World) -> Batch:
    return world.query(InFormation, Steering, Position, Facing, Destination)


def lead_formations(world: World, groups: Batch, dt: float) -> None:
    members, group_of = _muster(world, groups)
    array, rows, group_rows, tick = world.array, members.rows, groups.rows, world.tick
    period = max(world.ticks(REVIEW_TIME), 1)
    reviewing = (groups.ids + tick) % period == 0
    if tick % REST_TICKS and _at_rest(world, groups) and not np.count_nonzero(reviewing):
        return
    counts = np.bincount(group_of, minlength=len(groups))
    _plan_due(world, groups, members, group_of, counts, reviewing)
    if members:
        columns, units = Groups(*map(array, GROUPS)), Members(*map(array, MEMBERS))
        speeds, classes = _footing(world, rows)
        motions, sums = np.zeros((len(rows), 4)), np.zeros((len(groups), SUM_FIELDS))
        stations, limits = world.resource(Marches).stations, _limits(world, members)
        advance(columns, group_rows, units, rows, group_of, speeds, stations, dt, motions, sums)
        for walls, sighted, chosen in classes:
            direct(
                columns, group_rows, units, rows, members.ids, chosen, group_of, speeds, motions, sums,
                limits, walls, sighted, tick, dt,
            )  # fmt: skip
        array(Formation.resting)[group_rows] = sums[:, ASTIR] == 0
        busy = np.bincount(group_of, units.duty.take(rows) < Duty.SETTLED.value, len(groups)) > 0
        ended = np.where(columns.reachable.take(group_rows), int(Travel.ARRIVED), int(Travel.BLOCKED))
        columns.status[group_rows] = np.where(
            busy | columns.marching.take(group_rows), int(Travel.MOVING), ended
        )
        for index in np.flatnonzero(reviewing & (counts > 0)).tolist():
            _review(
                world, int(groups.ids[index]), members, group_of == index, bool(sums[index, MUDDLED]), period
            )
    else:
        groups[Formation.resting] = True
    if np.count_nonzero(empty := reviewing & (counts == 0)):
        remembered = world.query(LeftFormation)[LeftFormation.formation]
        world.despawn(groups.ids[empty & ~np.isin(groups.ids, remembered)])
        store_routes(world, {})


def _at_rest(world: World, groups: Batch) -> bool:
    return all_true(world.array(Formation.resting).take(groups.rows))


def report(world: World, groups: Batch) -> None:
    """A member is `MOVING` until it settles, though navigation has seen it idle, or at a passing goal."""
    if not all_true(world.array(Formation.reachable).take(groups.rows)):
        _keep_blocked(world)
    if _at_rest(world, groups):
        return
    array, rows = world.array, _members(world).rows
    duty, status = array(InFormation.duty).take(rows), array(Destination.status)
    busy = (duty < Duty.SETTLED.value) & array(Destination.led).take(rows)
    ended = busy & (duty == Duty.ALONE.value) & (status.take(rows) > Travel.MOVING.value)
    alone = np.flatnonzero(ended & (array(InFormation.bypass).take(rows) == Bypass.NONE.value))
    if len(alone):
        # At the end of the march its verdict stands, if the goal was the member's place.
        at = rows[alone]
        marching = world.gather(Formation.marching, array(InFormation.formation)[at])
        short = np.hypot(*(array(Destination.goal)[at] - array(InFormation.place)[at]).T)
        marching = marching | (short > array(Steering.radius)[at])
        busy[alone] = marching
        # One that has come to where it is to wait has not arrived.
        if (waiting := world.gather(Formation.waiting, array(InFormation.formation)[at]) & ~marching).any():
            busy[alone[waiting]], array(InFormation.bypass)[at[waiting]] = True, Bypass.WAIT
            array(InFormation.duty_tick)[at[waiting]] = world.tick
        blocked = ~marching & ~world.gather(Formation.reachable, array(InFormation.formation)[at])
        status[at[blocked]] = int(Travel.BLOCKED)
    status[rows[busy]] = int(Travel.MOVING)


def face(world: World, groups: Batch) -> None:
    """Steering turns a unit with each small dodge, which in close ranks is a twitch."""
    if not _at_rest(world, groups):
        rows = _members(world).rows
        rows = rows[world.array(InFormation.aimed).take(rows)]
        world.array(Facing.angle)[rows] = world.array(InFormation.aim).take(rows)


def _keep_blocked(world: World) -> None:
    """Navigation wakes a blocked unit that can reach its goal, but a member's goal is only its place."""
    members = _members(world)
    reachable = world.gather(Formation.reachable, members[InFormation.formation])
    settled = world.array(InFormation.duty).take(members.rows) == Duty.SETTLED.value
    members = members.where(settled & ~reachable & members[Destination.led])
    members.where(members[Destination.status] == Travel.MOVING)[Steering.mode] = SteerMode.IDLE
    members[Destination.status] = Travel.BLOCKED


def _muster(world: World, groups: Batch) -> tuple[Batch, Longs]:
    """Let go of those with other orders. Returns the rest, and the index in `groups` of each one's."""
    members = _members(world)
    wanted = world.array(InFormation.formation).take(members.rows)
    group_of = np.minimum(groups.ids.searchsorted(wanted), len(groups) - 1)
    known = groups.ids.take(group_of) == wanted
    staying = known & world.array(Destination.led).take(members.rows)
    if np.count_nonzero(staying) == len(staying):
        return members, group_of
    leavers = members.where(known & ~staying)
    world.remove(members.where(~staying), InFormation)
    world.add(leavers, LeftFormation())
    leavers[LeftFormation.formation] = wanted[known & ~staying]
    return members.where(staying), group_of[staying]


def _limits(world: World, members: Batch) -> Floats:
    limits = np.empty((len(members), 3), np.float32)
    limits[:] = np.inf, np.inf, 0.0
    if world.query(Agility):
        limits[:, BRAKES] = world.gather(Agility.acceleration, members)
        limits[:, TURNS] = world.gather(Agility.turn_rate, members)
        circle = world.gather(Agility.turn_radius, members)
        clumsy = (circle > 0) | (limits[:, TURNS] < np.inf)
        limits[:, LEEWAY] = clumsy * (members[Steering.radius] + 2 * circle)
    return limits


def _footing(world: World, rows: Longs) -> tuple[Points, list[tuple[Bools, bool, Longs]]]:
    """Each member's top speed where it stands. For each class: its walls, whether it has any, and who."""
    speeds, classes, grid = world.array(Steering.max_speed).take(rows).astype(np.float64), [], world.grid
    for movement, own in world.resource(Movements).split(world, rows):
        chosen = np.arange(len(rows)) if len(own) == len(rows) else rows.searchsorted(own)
        walls = _NO_WALLS
        if grid is not None:
            ground = body_grid(grid, movement)
            x, y = world.array(Position.xy).take(own, 0).astype(np.int64).T
            costs = ground.costs.take(y * grid.width + x, mode="clip")
            speeds[chosen] /= np.where(costs < np.inf, np.maximum(costs, 1.0), 1.0)
            walls = ground.walls
        classes.append((walls, movement.follows is None, chosen))
    return speeds, classes


def _plan_due(
    world: World, groups: Batch, members: Batch, group_of: Longs, counts: Longs, reviewing: Bools
) -> None:
    """New orders come first, and then formations that have holes or a route that no longer serves."""
    rows, plan_tick = groups.rows, world.array(Formation.plan_tick)
    holed = reviewing & (counts != world.array(Formation.size).take(rows)) & (plan_tick.take(rows) < 0)
    plan_tick[rows[holed]] = world.tick
    since = plan_tick.take(rows)
    due = np.flatnonzero((since >= 0) & (counts > 0))
    if not len(due):
        return
    ordered = np.bincount(
        group_of, world.array(InFormation.duty_tick).take(members.rows) == world.tick, len(rows)
    )
    budget, routes = BUDGET - ORDER_WORK * np.count_nonzero(ordered[since == 0]), {}
    try:
        for index in due[since[due].argsort(kind="stable")].tolist():
            group = int(groups.ids[index])
            routes[group] = _plan(world, group, members.where(group_of == index))
            budget -= PLAN_WORK + counts[index] + len(routes[group])
            if budget <= 0:
                break
    finally:
        if routes:
            store_routes(world, routes)


def _plan(world: World, group: int, units: Batch) -> Points:
    formation = world.get(group, Formation)
    claimed = claimed_places(world, group) if formation.wary else NO_DISCS
    plan = make_plan(world, units, formation, shape_of(world, group), claimed)
    formation.waiting, units[InFormation.bypass] = plan.waiting, Bypass.NONE
    marching = len(plan.stations) > 0
    formation.plan_tick, formation.size, formation.formed = -1, len(units), True
    formation.facing, formation.reachable, formation.spacing = plan.facing, plan.reachable, plan.spacing
    formation.extent = extent_of(plan.offsets, plan.spacing)
    if plan.rerouted:
        formation.routed_extent = formation.extent
    formation.marching, formation.progress, formation.twist = marching, plan.progress, plan.twist
    formation.last_twist, formation.wheel_from = plan.last_twist, plan.wheel_from
    if marching:
        formation.finish = plan.stations[-2, PROGRESS]
    else:
        formation.anchor, formation.heading = tuple(plan.centre), plan.facing
    units[InFormation.offset], units[InFormation.room] = plan.offsets, plan.rooms
    units[InFormation.place] = plan.places
    if not marching:
        units[InFormation.slot] = plan.places
        # In a formation that stands, those who are in place or hold their ground stay as they are.
        placed = np.hypot(*(plan.places - units[Position.xy]).T) <= AT_PLACE
        staying = placed | (units[Steering.mode] == SteerMode.HOLD)
        units = units.where(~staying | (units[InFormation.duty] != Duty.SETTLED))
    units[InFormation.duty], units[Destination.status] = Duty.LED, Travel.MOVING
    return plan.stations


def _review(world: World, group: int, members: Batch, own: Bools, muddled: bool, period: int) -> None:
    formation = world.get(group, Formation)
    moving = formation.status == Travel.MOVING
    if formation.plan_tick >= 0 or not (moving or muddled or not formation.reachable):
        return
    units = members.where(own)
    if muddled:
        _reshuffle(units, world.tick // period)
        formation.resting = False
    if moving:
        watch_for_bodies(world, group, units, world.tick // period)
    if world.grid is None:
        return
    movement, _ = main_class(world, units)
    if formation.marching:
        stations = world.resource(Marches).stations[formation.first : formation.last]
        ahead = stations[(stations[:, PROGRESS] > formation.progress) & (stations[:, FREE] > 0)]
        if not on_ground(body_grid(world.grid, movement).walls, ahead[:, [X, Y]]).all():
            formation.plan_tick, formation.routed_extent = world.tick, 0.0
    if not formation.reachable and movement.follows is None:
        radius = float(units[Steering.radius][units[InFormation.room] == 0].max(initial=0.0))
        ground = grid_for(world.grid, movement=movement, radius=radius)
        ends = np.array((formation.anchor, formation.point))
        if on_ground(ground.walls, ends).all():
            terrain = ground.derived(Terrain)
            if len({terrain.region(terrain.cell(end, "point")) for end in ends}) == 1:
                formation.plan_tick, formation.routed_extent = world.tick, 0.0


def _reshuffle(units: Batch, turn: int) -> None:
    """Those who have got out of order swap slots, sooner than push past each other."""
    units = units.where((units[Steering.mode] != SteerMode.HOLD) & (units[Steering.max_speed] > 0))
    rooms = units[InFormation.room]
    for room in np.unique(rooms).tolist():
        if len(peers := units.where(rooms == room)) > 1:
            _swap_slots(peers, turn)


def _swap_slots(units: Batch, turn: int) -> None:
    chosen = improve(np.array(units[Position.xy], np.float64), np.array(units[InFormation.slot]), turn)
    for column in (InFormation.slot, InFormation.place, InFormation.offset):
        units[column] = units[column][chosen]
    moved = units.where((chosen != np.arange(len(units))) & (units[InFormation.duty] != Duty.ALONE))
    moved[InFormation.duty], moved[Destination.status] = Duty.LED, Travel.MOVING
