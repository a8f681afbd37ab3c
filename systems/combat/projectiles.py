"""Arrows and the like: entities that home on their target."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import Facing, Health, Position, Projectile, Sprite, Steering, Weapon
from rabble.engine import NO_ENTITY, World
from rabble.engine.kernels import lean_kernel
from rabble.systems.combat.damage import land_hits
from rabble.systems.footprints.edges import edges_if_any
from rabble.systems.living import living_rows
from rabble.systems.perception.rays import line_of_fire

LAYER = 10  # above the built-in animation layers

_TEMPLATE = (Projectile(), Position(), Facing(), Sprite(layer=LAYER))


def launch(world: World, rows: NDArray[np.int64], target_rows: NDArray[np.int64]) -> None:
    # All is read first, since a spawn may move the rows.
    xy = world.array(Position.xy)
    values = (
        (Position.xy, xy.take(rows, 0)),
        (Facing.angle, world.array(Weapon.aim).take(rows)),
        (Sprite.image, world.array(Weapon.projectile_image).take(rows)),
        (Projectile.target, world.row_ids.take(target_rows)),
        (Projectile.damage, world.array(Weapon.damage).take(rows)),
        (Projectile.speed, world.array(Weapon.projectile_speed).take(rows)),
        (Projectile.attacker, world.row_ids.take(rows)),
        (Projectile.bound_for, xy.take(target_rows, 0)),
    )
    # A hook on one of their components may have removed some already.
    shots = world.rows(world.spawn_batch(len(rows), *_TEMPLATE))
    there = slice(None) if shots.min() >= 0 else shots >= 0
    for column, each in values:
        world.array(column)[shots[there]] = each[there]


def fly(world: World, dt: float) -> None:
    shots = world.query(Projectile, Position, Facing)
    if not shots:
        return
    rows, xy, target = shots.rows, world.array(Position.xy), world.array(Projectile.target)
    target_rows = world.rows(target.take(rows))
    starts, arrived = xy.take(rows, 0), np.empty(len(rows), np.bool_)
    # fmt: off
    _advance(
        rows, target_rows, edges_if_any(world, rows, target_rows), living_rows(world, Health),
        world.present(Position), world.present(Steering),
        world.array(Steering.radius), target, world.array(Projectile.speed),
        world.array(Projectile.bound_for), dt, xy, world.array(Facing.angle), arrived,
    )
    # fmt: on
    bound_for = world.array(Projectile.bound_for).take(rows, 0)
    clear = line_of_fire(world.grid, starts, bound_for, xy.take(rows, 0))
    if spent := shots.where(arrived | ~clear):
        hits = (arrived & clear & (target_rows >= 0)).nonzero()[0]
        if len(hits):
            landed = rows.take(hits)
            attackers, damage = world.array(Projectile.attacker), world.array(Projectile.damage)
            land_hits(world, target_rows.take(hits), attackers.take(landed), damage.take(landed))
        world.despawn(spent)


@lean_kernel
def _advance(
    rows: NDArray[np.int64],
    target_rows: NDArray[np.int64],
    edges: NDArray[np.float32],
    has_health: NDArray[np.bool_],
    has_position: NDArray[np.bool_],
    has_body: NDArray[np.bool_],
    radius: NDArray[np.float32],
    target: NDArray[np.int64],
    speed: NDArray[np.float32],
    bound_for: NDArray[np.float32],
    dt: float,
    xy: NDArray[np.float32],
    facing: NDArray[np.float32],
    arrived: NDArray[np.bool_],
) -> None:
    for place in range(len(rows)):
        row, other = rows[place], target_rows[place]
        size = 0.0
        if other >= 0 and has_health[other] and has_position[other]:
            bound_for[row, 0], bound_for[row, 1] = xy[other, 0], xy[other, 1]
            if edges.shape[1]:
                bound_for[row, 0], bound_for[row, 1] = edges[1, place, 0], edges[1, place, 1]
            size = radius[other] * has_body[other]
        else:
            target[row], target_rows[place] = NO_ENTITY, -1
        dx, dy = float(bound_for[row, 0] - xy[row, 0]), float(bound_for[row, 1] - xy[row, 1])
        distance, step = math.sqrt(dx * dx + dy * dy), speed[row] * dt
        arrived[place] = distance <= step + size
        if distance > 0:
            share = min(step / distance, 1.0)
            xy[row, 0] += dx * share
            xy[row, 1] += dy * share
            facing[row] = math.atan2(dy, dx)
