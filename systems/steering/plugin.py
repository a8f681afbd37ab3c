"""The steering system: one pass of kernels over every unit, each tick."""

import math

from rabble.components import Attached, Destination, Facing, Faction, Position, Steering, SteerMode, Travel
from rabble.engine import App, Batch, InvalidValueError, Phase, World
from rabble.systems.factions import Sides, factions_plugin
from rabble.systems.footprints.covering import footprints_plugin
from rabble.systems.helper import CROWD, check_threads, helped
from rabble.systems.living import living
from rabble.systems.movement import movement_plugin
from rabble.systems.steering.arrival import list_nearing, spread_arrival
from rabble.systems.steering.contacts import separate
from rabble.systems.steering.footing import find_footing
from rabble.systems.steering.giants import FASTER, clear_lanes
from rabble.systems.steering.jams import advance, list_held_up, sidestep
from rabble.systems.steering.limits import find_limits
from rabble.systems.steering.motion import store_motion
from rabble.systems.steering.neighbours import (
    LANES,
    Indices,
    announce_giants,
    find_neighbours,
    sort_into_strips,
    wake_round_the_displaced,
)
from rabble.systems.steering.orca import avoid
from rabble.systems.steering.passages import survey_passages
from rabble.systems.steering.queueing import queue_up, share_equally
from rabble.systems.steering.resting import let_doze, wake_up
from rabble.systems.steering.scratch import Scratch
from rabble.systems.steering.wishes import make_wishes, measure
from rabble.systems.steering.yielding import settle_the_rest

STRIP = 4.0  # the height of a strip, in mean radii
GIANT = 1.5  # in mean radii

MOVING = int(Travel.MOVING)
CODES = tuple(map(int, (SteerMode.IDLE, SteerMode.ARRIVE, SteerMode.HOLD, Travel.MOVING, Travel.ARRIVED)))


def steer(world: World, dt: float) -> None:
    units = living(world, Steering, Position, Facing, Destination, without=(Attached,))
    if len(units) >= CROWD:
        with helped():
            _move(world, units, dt)
    elif units:
        _move(world, units, dt)


def _move(world: World, units: Batch, dt: float) -> None:
    room, array = world.resource(Scratch), world._array
    room.fit(len(units), len(world.row_ids))
    x, y, radii, limits, ranges, strains = room.number_rows
    wishes, detours, velocities, discs = room.wishes, room.detours, room.velocities, room.discs
    roles, bodies, neighbours = room.roles, room.bodies, room.neighbours
    manners, dodges = room.manners, room.dodges
    xy, velocity, target = array(Position.xy), array(Steering.velocity), array(Steering.target)
    radius, max_speed, mode = array(Steering.radius), array(Steering.max_speed), array(Steering.mode)
    strain, outlook, swerve = array(Steering.strain), array(Steering.outlook), array(Steering.swerve)
    stalled, thwarted, lingered = array(Steering.stalled), array(Steering.thwarted), array(Steering.lingered)
    status = array(Destination.status)

    by_row = room.both_rows[0]
    by_row[:] = units.rows
    mean_radius, largest, mean_speed = measure(by_row, xy, velocity, target, radius, max_speed)
    if not 0 < mean_radius < math.inf:
        _refuse_unchecked_writes(units)
    footing = find_footing(world, units.rows)
    footing.leave_walls(xy, by_row, radius)
    max_speed, costs = footing.speeds(xy, max_speed)
    strip, common_radius = STRIP * mean_radius, min(largest, GIANT * mean_radius)
    may_doze = let_doze(world, by_row, strip, room)
    side = sort_into_strips(xy, strip, room.both_keys, room.both_rows)
    keys, rows = room.both_keys[side], room.both_rows[side]
    if may_doze and room.any_displaced[0]:
        wake_round_the_displaced(
            rows, keys, strip, xy, radius, common_radius, array(Steering.rested), room.spans
        )

    # fmt: off
    steered, walking = make_wishes(
        rows, room.spans, xy, velocity, target, radius, max_speed, array(Steering.mass),
        array(Steering.pace), strain, outlook, array(Steering.opposed), stalled, thwarted, lingered, mode,
        status, world.present(Faction), array(Faction.name), CODES, costs, common_radius, dt, room.numbers,
        roles, room.stances, bodies, manners, room.likeness, wishes, detours, discs, room.awake, room.walkers,
    )
    awake, walkers = room.awake[:steered], room.walkers[:walking]
    if agility := find_limits(world, rows, dt):
        agility.brake(wishes, detours, manners)
    find_neighbours(x, y, ranges, keys, strip, LANES, neighbours)
    fastest_giant = 0.0
    if largest > common_radius:
        fastest_giant = announce_giants(
            common_radius, x, y, radii, ranges, keys, strip, rows, array(Steering.max_speed), neighbours
        )

    _settle_right_of_way(world, units, rows, awake, room)
    held_up = room.some[: list_held_up(walkers, rows, strains, swerve, room.some)]
    sidestep(held_up, rows, neighbours, manners, dodges, strains, wishes, dt, thwarted, swerve, detours)
    # Most games have no giant that is faster than the rest, and are spared compiling a kernel for one.
    if fastest_giant > FASTER * mean_speed:
        clear_lanes(manners, limits, common_radius, strip, wishes, detours)
    avoid(bodies, walkers, neighbours, dodges, detours, limits, dt, velocities)
    jostling = advance(
        awake, rows, world.row_ids, neighbours, roles, bodies, radii, limits, common_radius, strains,
        dodges, wishes, detours, velocities, world.tick, dt, discs, room.some,
    )
    jostled = room.some[:jostling]
    if agility:
        agility.restrain(limits, wishes, discs)
    # Twice, so that a unit pressed against a wall passes the push back.
    ends, spare = room.disc_copies
    for sliding in (jostled, awake):
        separate(ends, jostled, neighbours, room.pushes, x, y, limits, dt, spare)
        ends, spare = spare, ends
        footing.slide(sliding, rows, x, y, radii, ends)

    store_motion(
        awake, rows, room.spans, roles, neighbours, radii, limits, ranges, wishes, ends, dt, xy, velocity,
        array(Facing.angle), array(Steering.turn_rate), strain, outlook, swerve, stalled, thwarted,
        array(Steering.spot), lingered,
    )
    if agility:
        agility.settle()
    if may_doze:
        room.woken.fill(False)
        wake_up(
            awake, rows, roles, neighbours, room.open_contacts, manners, limits, xy, velocity,
            array(Steering.rested), array(Steering.left_at), room.woken,
        )
    nearing = list_nearing(walkers, neighbours, roles, room.stances, room.some)
    spread_arrival(
        room.some[:nearing], rows, neighbours, roles, room.stances, dodges, xy, radius, strain, stalled,
        thwarted, target, mode, array(Destination.goal), array(Destination.within), status, CODES,
        room.goal_owners, room.goal_areas,
    )
    # fmt: on


def _settle_right_of_way(world: World, units: Batch, rows: Indices, awake: Indices, room: Scratch) -> None:
    array, manners, neighbours = world._array, room.manners, room.neighbours
    dodges, pushes = room.dodges, room.pushes
    opposed, stalled, sides = array(Steering.opposed), array(Steering.stalled), world.resource(Sides)
    busy = share_equally(awake, room.roles, neighbours, room.likeness, dodges, pushes, room.some)
    left, facing = queue_up(
        room.some[:busy], rows, neighbours, room.roles, manners, world.dt, opposed, stalled, dodges, pushes,
        room.open_contacts, room.unsettled, room.confronted,
    )  # fmt: skip
    if facing:
        survey_passages(world, units.rows, rows, room.confronted[:facing], manners)
    sides.follow(world)
    settle_the_rest(
        room.unsettled[:left], room.open_contacts, rows, neighbours, manners, sides.codes, sides.hostile,
        array(Steering.target), array(Destination.goal), array(Destination.status), MOVING,
        array(Steering.thwarted), world.dt, opposed, stalled, dodges, pushes,
    )  # fmt: skip


def _refuse_unchecked_writes(units: Batch) -> None:
    """A kernel may have written anything to `world.array`, and NaN would send ours outside their arrays."""
    for column in (Position.xy, Steering.velocity, Steering.target, Steering.radius, Steering.max_speed):
        units[column] = units[column].copy()  # raises, with the entity and the range
    raise InvalidValueError("Steering: a position, velocity, target, radius or speed is out of range.")


def steering_plugin(app: App) -> None:
    """Moves every entity that has `Steering`: round other units, and along walls."""
    check_threads()
    app.require(factions_plugin)
    app.require(movement_plugin)
    app.require(footprints_plugin)
    app.add_resource(Scratch(), transient=True)
    app.add_system(steer, phase=Phase.STEERING, label="steering")
