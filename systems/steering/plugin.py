"""The steering system: one pass of kernels over every unit, each tick."""

import numpy as np

from rabble.components import Destination, Facing, Position, Steering, SteerMode, Travel
from rabble.engine import App, Phase, World
from rabble.systems.steering.arrival import spread_arrival
from rabble.systems.steering.contacts import advance, separate, sidestep
from rabble.systems.steering.motion import make_wishes, store_motion
from rabble.systems.steering.neighbours import (
    LANES,
    NEIGHBOURS,
    announce_giants,
    find_neighbours,
    sort_into_strips,
)
from rabble.systems.steering.orca import BODY_FIELDS, avoid
from rabble.systems.steering.walls import leave_walls, slide

STRIP = 3.0  # the height of a strip, in mean radii
GIANT = 1.5  # in mean radii

IDLE, SEEK, ARRIVE, HOLD = map(int, (SteerMode.IDLE, SteerMode.SEEK, SteerMode.ARRIVE, SteerMode.HOLD))
MOVING, ARRIVED = int(Travel.MOVING), int(Travel.ARRIVED)

NO_COSTS = np.empty((0, 0))
NO_COSTS.flags.writeable = False  # like a grid's, so that the kernel is compiled once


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
        self.vectors = np.empty((3, capacity, 2), np.float32)
        self.roles = np.empty(capacity, np.uint8)
        self.walkers = np.empty(capacity, np.uint32)
        self.bodies = np.empty((capacity, BODY_FIELDS), np.float32)
        self.neighbours = np.empty((capacity, NEIGHBOURS), np.uint32)
        self.pairs = np.empty((capacity * NEIGHBOURS, 2), np.uint32)


def steer(world: World, dt: float) -> None:
    units = world.query(Steering, Position, Facing, Destination)
    count = len(units)
    if count == 0:
        return
    scratch = world.resource(Scratch)
    scratch.fit(count)
    x, y, radii, limits, ranges, give = scratch.numbers[:, :count]
    wishes, velocities, ends = scratch.vectors[:, :count]
    roles, bodies, neighbours = scratch.roles, scratch.bodies, scratch.neighbours
    xy, velocity = world.array(Position.xy), world.array(Steering.velocity)
    target = world.array(Steering.target)
    radius, mode = world.array(Steering.radius), world.array(Steering.mode)
    strain, rest_mark = world.array(Steering.strain), world.array(Steering.rest_mark)
    grid = world.grid

    both_keys = scratch.keys[: 2 * count].reshape(2, count)
    both_rows = scratch.rows[: 2 * count].reshape(2, count)
    both_rows[0] = units.rows
    if grid is not None:
        leave_walls(xy, both_rows[0], radius, grid.walls)
    mean_radius = float(radius.take(units.rows).sum()) / count
    strip = STRIP * mean_radius
    side = sort_into_strips(xy, strip, both_keys, both_rows)
    keys, rows = both_keys[side], both_rows[side]

    # fmt: off
    walking = make_wishes(
        rows, xy, velocity, target, radius, world.array(Steering.max_speed), strain, rest_mark,
        mode, (IDLE, ARRIVE, HOLD), NO_COSTS if grid is None else grid.costs, dt,
        x, y, radii, limits, ranges, roles, bodies, wishes, scratch.walkers,
    )
    walkers = scratch.walkers[:walking]
    find_neighbours(x, y, ranges, keys, strip, LANES, neighbours)
    giants = (radii > GIANT * mean_radius).nonzero()[0].astype(np.uint32)
    announce_giants(giants, x, y, radii, ranges, keys, strip, neighbours)

    detours = ends  # not yet in use
    sidestep(walkers, rows, neighbours, roles, bodies, x, y, strain, wishes, detours)
    avoid(bodies, walkers, neighbours, detours, limits, dt, velocities)
    touching = advance(
        rows, world.row_ids, neighbours, roles, bodies, x, y, radii, ranges, strain, wishes, velocities,
        world.tick, dt, ends, give, scratch.pairs,
    )
    pairs = scratch.pairs[:touching]
    # Twice, so that a unit pressed against a wall passes the push back.
    for _ in range(2):
        separate(pairs, x, y, radii, give, limits, dt, ends)
        if grid is not None:
            slide(x, y, radii, ends, grid.walls)

    store_motion(
        rows, roles, limits, wishes, ends, dt,
        xy, velocity, world.array(Facing.angle), world.array(Steering.turn_rate), radius, strain, rest_mark,
    )
    spread_arrival(
        pairs, rows, xy, radius, strain, target, mode,
        world.array(Destination.goal), world.array(Destination.within), world.array(Destination.status),
        (IDLE, SEEK, ARRIVE, MOVING, ARRIVED),
    )
    # fmt: on


def steering_plugin(app: App) -> None:
    """Moves every entity that has `Steering`: round other units, and along walls."""
    app.add_resource(Scratch(), transient=True)
    app.add_system(steer, phase=Phase.STEERING, label="steering")
