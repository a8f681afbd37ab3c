"""Bodies that are told their velocity."""

import numpy as np

from rabble.components import Attached, Collider, Facing, Mover, Position, Steering, SteerMode
from rabble.components.space import FAR
from rabble.engine import Batch, World
from rabble.systems.collisions import _sweeps
from rabble.systems.collisions._tree import HALF_X, HALF_Y, PATH, RADIUS
from rabble.systems.collisions.space import Space, gather_shapes
from rabble.systems.steering.walls import leave_walls


def stand_ground(world: World, dt: float) -> None:
    """To steering, a mover is a unit that holds: crowds go round it, and never push it."""
    if movers := world.query(Mover, Collider, Steering, Position):
        shapes = gather_shapes(world, movers)
        # The circle inside a box, since steering would push a wider one away from walls.
        radii = shapes[:, RADIUS] + np.minimum(shapes[:, HALF_X], shapes[:, HALF_Y])
        world.array(Steering.radius)[movers.rows] = np.minimum(np.maximum(radii, 0.01), 64)
        world.array(Steering.mode)[movers.rows] = SteerMode.HOLD


def stand_down(world: World, movers: Batch) -> None:
    movers.having(Steering)[Steering.mode] = SteerMode.IDLE


def free_movers(world: World) -> Batch:
    """Those that move themselves. Any that is in a wall is first put on the nearest ground."""
    movers = world.query(Mover, Collider, Steering, Position, without=Attached)
    if movers and world.grid is not None:
        rows = movers.rows.astype(np.uint32)
        leave_walls(world.array(Position.xy), rows, world.array(Steering.radius), world.grid.walls)
    return movers


def slide(world: World, space: Space, movers: Batch, dt: float) -> None:
    rows, array = movers.rows, world.array
    indices = space.colliders.ids.searchsorted(movers.ids)
    wishes = array(Mover.velocity).take(rows, 0).astype(np.float64) * dt
    lengths = np.hypot(wishes[:, 0], wishes[:, 1])
    pads = np.zeros(len(space.shapes))
    pads[indices] = lengths + 2 * array(Steering.radius).take(rows)  # the rest is for being pushed out
    space.fit(pads)
    space.bends = np.ones((len(rows), *space.bends.shape[1:]))
    moves, obstacles = np.empty((len(rows), 2)), np.empty(len(rows), np.int64)
    _sweeps.move(space.scene(world), indices, wishes, moves, obstacles)
    space.tags[indices, PATH] = np.arange(len(rows))
    array(Position.xy)[rows] = space.shapes[indices, :2]
    array(Mover.moved)[rows] = array(Steering.velocity)[rows] = np.minimum(np.maximum(moves / dt, -FAR), FAR)
    array(Mover.blocked)[rows] = obstacles != _sweeps.NOTHING
    array(Mover.blocked_by)[rows] = space.entities(obstacles)
    turning = array(Mover.turns).take(rows) & (lengths > 0)
    array(Facing.angle)[rows[turning]] = np.arctan2(wishes[turning, 1], wishes[turning, 0])
