"""The steering system: one pass of kernels over every unit, each tick."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import Attached, Destination, Facing, Faction, Position, Steering, SteerMode, Travel
from rabble.engine import App, Batch, InvalidValueError, Phase, World
from rabble.systems.factions import Sides, factions_plugin
from rabble.systems.footprints.covering import footprints_plugin
from rabble.systems.living import living
from rabble.systems.movement import movement_plugin
from rabble.systems.steering.arrival import spread_arrival
from rabble.systems.steering.contacts import DISC_FIELDS, separate
from rabble.systems.steering.footing import find_footing
from rabble.systems.steering.giants import FASTER, clear_lanes
from rabble.systems.steering.jams import advance, sidestep
from rabble.systems.steering.limits import find_limits
from rabble.systems.steering.motion import make_wishes, measure, store_motion
from rabble.systems.steering.neighbours import (
    LANES,
    NEIGHBOURS,
    Indices,
    announce_giants,
    find_neighbours,
    sort_into_strips,
)
from rabble.systems.steering.orca import BODY_FIELDS, avoid
from rabble.systems.steering.passages import survey_passages
from rabble.systems.steering.queueing import MANNER_FIELDS, queue_up, take_manners
from rabble.systems.steering.yielding import settle_the_rest

STRIP = 4.0  # the height of a strip, in mean radii
GIANT = 1.5  # in mean radii

IDLE, ARRIVE, HOLD = map(int, (SteerMode.IDLE, SteerMode.ARRIVE, SteerMode.HOLD))
MOVING, ARRIVED = int(Travel.MOVING), int(Travel.ARRIVED)


class Scratch:
    """Working arrays, kept from tick to tick only to spare allocating them."""

    def __init__(self) -> None:
        self._allocate(0)

    def fit(self, count: int) -> None:
        if not count <= self.capacity <= 4 * count + 64:
            self._allocate(count + count // 4)

    def _allocate(self, capacity: int) -> None:
        self.capacity = capacity
        self.keys = np.empty(2 * capacity, np.int64)
        self.rows = np.empty(2 * capacity, np.uint32)
        self.numbers = np.empty((6, capacity), np.float32)
        self.wishes, self.detours, self.velocities = np.empty((3, capacity, 2), np.float32)
        self.roles = np.empty(capacity, np.uint8)
        self.walkers, self.jostled = np.empty((2, capacity), np.uint32)
        self.everyone = np.arange(capacity, dtype=np.uint32)
        self.bodies = np.empty((capacity, BODY_FIELDS), np.float32)
        self.discs = np.empty((2, capacity, DISC_FIELDS), np.float32)
        self.manners = np.empty((capacity, MANNER_FIELDS), np.float32)
        self.likeness, self.busy = np.empty(capacity, np.int64), np.empty(capacity, np.uint32)
        self.unsettled = np.empty((capacity, 2), np.uint32)
        self.dodges, self.pushes = np.empty((2, capacity, NEIGHBOURS), np.float32)
        self.neighbours = np.empty((capacity, NEIGHBOURS), np.uint32)


def steer(world: World, dt: float) -> None:
    units = living(world, Steering, Position, Facing, Destination, without=(Attached,))
    count = len(units)
    if count == 0:
        return
    scratch = world.resource(Scratch)
    scratch.fit(count)
    numbers = scratch.numbers[:, :count]  # by index: to unpack an array takes three times as long
    x, y, radii = numbers[0], numbers[1], numbers[2]
    limits, ranges, strains = numbers[3], numbers[4], numbers[5]
    wishes, detours, velocities = scratch.wishes, scratch.detours, scratch.velocities
    roles, bodies, neighbours = scratch.roles, scratch.bodies, scratch.neighbours
    manners, dodges = scratch.manners, scratch.dodges
    xy, velocity = world.array(Position.xy), world.array(Steering.velocity)
    target, swerve = world.array(Steering.target), world.array(Steering.swerve)
    radius, mode = world.array(Steering.radius), world.array(Steering.mode)
    strain, outlook = world.array(Steering.strain), world.array(Steering.outlook)
    max_speed = world.array(Steering.max_speed)

    both_keys = scratch.keys[: 2 * count].reshape(2, count)
    both_rows = scratch.rows[: 2 * count].reshape(2, count)
    both_rows[0] = units.rows
    mean_radius, largest = measure(both_rows[0], xy, velocity, target, radius, max_speed)
    if not 0 < mean_radius < math.inf:
        _refuse_unchecked_writes(units)
    footing = find_footing(world, units.rows)
    footing.leave_walls(xy, both_rows[0], radius)
    max_speed, costs = footing.speeds(xy, max_speed)
    strip, common_radius = STRIP * mean_radius, min(largest, GIANT * mean_radius)
    side = sort_into_strips(xy, strip, both_keys, both_rows)
    keys, rows = both_keys[side], both_rows[side]

    # fmt: off
    walking = make_wishes(
        rows, xy, velocity, target, radius, max_speed, world.array(Steering.pace), strain, outlook,
        mode, (IDLE, ARRIVE, HOLD), costs, common_radius, dt,
        scratch.numbers, roles, bodies, wishes, scratch.walkers,
    )
    walkers = scratch.walkers[:walking]
    if agility := find_limits(world, rows, dt):
        agility.brake(wishes)
    find_neighbours(x, y, ranges, keys, strip, LANES, neighbours)
    if largest > common_radius:
        announce_giants(common_radius, x, y, radii, ranges, keys, strip, neighbours)

    _settle_right_of_way(world, units, rows, scratch)
    sidestep(
        walkers, rows, neighbours, manners, dodges, strains, wishes, dt,
        world.array(Steering.thwarted), swerve, detours,
    )
    if largest > common_radius and _may_overtake(world, rows, radii > common_radius):
        clear_lanes(manners, limits, common_radius, strip, wishes, detours)
    avoid(bodies, walkers, neighbours, dodges, detours, limits, dt, velocities)
    jostling = advance(
        rows, world.row_ids, neighbours, roles, bodies, radii, limits, common_radius, strains,
        dodges, wishes, detours, velocities, world.tick, dt, scratch.discs, scratch.jostled,
    )
    jostled = scratch.jostled[:jostling]
    if agility:
        agility.restrain(limits, wishes, scratch.discs)
    # Twice, so that a unit pressed against a wall passes the push back.
    ends, spare = scratch.discs[0], scratch.discs[1]
    for sliding in (jostled, scratch.everyone[:count]):
        separate(ends, jostled, neighbours, scratch.pushes, x, y, limits, dt, spare)
        ends, spare = spare, ends
        footing.slide(sliding, rows, x, y, radii, ends)

    store_motion(
        rows, roles, neighbours, radii, limits, ranges, wishes, ends, dt,
        xy, velocity, world.array(Facing.angle), world.array(Steering.turn_rate), strain, outlook, swerve,
        world.array(Steering.stalled), world.array(Steering.thwarted),
        world.array(Steering.spot), world.array(Steering.lingered),
    )
    if agility:
        agility.settle()
    spread_arrival(
        walkers, rows, neighbours, roles, dodges,
        xy, radius, strain, world.array(Steering.stalled), world.array(Steering.thwarted), target, mode,
        world.array(Destination.goal), world.array(Destination.within), world.array(Destination.status),
        (IDLE, ARRIVE, HOLD, MOVING, ARRIVED),
    )
    # fmt: on


def _may_overtake(world: World, rows: Indices, giants: NDArray[np.bool_]) -> bool:
    """Most games have no giant that is faster than the rest, and are spared compiling a kernel for one."""
    speeds = world.array(Steering.max_speed).take(rows)
    return bool(speeds[giants].max(initial=0) > FASTER * speeds.mean())


def _settle_right_of_way(world: World, units: Batch, rows: Indices, scratch: Scratch) -> None:
    array, manners, confronted = world.array, scratch.manners, scratch.jostled
    opposed, stalled, thwarted = array(Steering.opposed), array(Steering.stalled), array(Steering.thwarted)
    busy = take_manners(
        rows, scratch.roles, scratch.numbers, scratch.wishes, array(Steering.velocity), array(Steering.mass),
        opposed, stalled, thwarted, array(Steering.lingered), world.present(Faction), array(Faction.name),
        scratch.neighbours, manners, scratch.likeness, scratch.dodges, scratch.pushes, scratch.busy,
    )  # fmt: skip
    left, facing = queue_up(
        scratch.busy[:busy], rows, scratch.neighbours, scratch.roles, manners, world.dt,
        opposed, stalled, scratch.dodges, scratch.pushes, scratch.unsettled, confronted,
    )  # fmt: skip
    if facing:
        survey_passages(world, units.rows, rows, confronted[:facing], manners)
    sides = world.resource(Sides)
    sides.follow(world)
    settle_the_rest(
        scratch.unsettled[:left], rows, scratch.neighbours, manners, sides.codes, sides.hostile,
        array(Steering.target), array(Destination.goal), array(Destination.status), MOVING, thwarted,
        world.dt, opposed, stalled, scratch.dodges, scratch.pushes,
    )  # fmt: skip


def _refuse_unchecked_writes(units: Batch) -> None:
    """A kernel may have written anything to `world.array`, and NaN would send ours outside their arrays."""
    for column in (Position.xy, Steering.velocity, Steering.target, Steering.radius, Steering.max_speed):
        units[column] = units[column].copy()  # raises, with the entity and the range
    raise InvalidValueError("Steering: a position, velocity, target, radius or speed is out of range.")


def steering_plugin(app: App) -> None:
    """Moves every entity that has `Steering`: round other units, and along walls."""
    app.require(factions_plugin)
    app.require(movement_plugin)
    app.require(footprints_plugin)
    app.add_resource(Scratch(), transient=True)
    app.add_system(steer, phase=Phase.STEERING, label="steering")
