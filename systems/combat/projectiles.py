"""Arrows and the like: entities that home on their target."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.components import Facing, Health, Position, Projectile, Sprite, Steering, Weapon
from rabble.engine import NO_ENTITY, Column, World
from rabble.engine.kernels import lean_kernel
from rabble.engine.kinds import Array
from rabble.systems.combat.damage import land_hits
from rabble.systems.footprints.edges import edges_if_any
from rabble.systems.living import living_rows
from rabble.systems.perception.rays import line_of_fire
from rabble.systems.targets import rows_named

LAYER = 10  # above the built-in animation layers

_TEMPLATE = (Projectile(), Position(), Facing(), Sprite(layer=LAYER))


def launch(world: World, rows: NDArray[np.int64], target_rows: NDArray[np.int64]) -> None:
    # All is read first, since a spawn may move the rows.
    xy = world._array(Position.xy)
    values: list[tuple[Column[Any], Array]] = [
        (Position.xy, xy.take(rows, 0)),
        (Facing.angle, world._array(Weapon.aim).take(rows)),
        (Sprite.image, world._array(Weapon.projectile_image).take(rows)),
        (Projectile.target, world.row_ids.take(target_rows)),
        (Projectile.damage, world._array(Weapon.damage).take(rows)),
        (Projectile.speed, world._array(Weapon.projectile_speed).take(rows)),
        (Projectile.attacker, world.row_ids.take(rows)),
        (Projectile.bound_for, xy.take(target_rows, 0)),
    ]
    # A hook on one of their components may have removed some already.
    spawned = world.spawn_batch(len(rows), *_TEMPLATE)
    shots = spawned.alive()
    if shots is not spawned:
        there = np.isin(spawned.ids, shots.ids)
        values = [(column, each[there]) for column, each in values]
    own = shots.rows
    for column, each in values:
        world._array(column)[own] = each


def fly(world: World, dt: float) -> None:
    shots = world.query(Projectile, Position, Facing)
    if not shots:
        return
    rows, xy, target = shots.rows, world._array(Position.xy), world._array(Projectile.target)
    target_rows = rows_named(world, Projectile.target, rows)
    starts, arrived = xy.take(rows, 0), np.empty(len(rows), np.bool_)
    # fmt: off
    _advance(
        rows, target_rows, edges_if_any(world, rows, target_rows), living_rows(world, Health),
        world.present(Position), world.present(Steering),
        world._array(Steering.radius), target, world._array(Projectile.speed),
        world._array(Projectile.bound_for), dt, xy, world._array(Facing.angle), arrived,
    )
    # fmt: on
    bound_for = world._array(Projectile.bound_for).take(rows, 0)
    clear = line_of_fire(world.grid, starts, bound_for, xy.take(rows, 0))
    if spent := shots._narrowed(arrived | ~clear):
        hits = (arrived & clear & (target_rows >= 0)).nonzero()[0]
        if len(hits):
            landed = rows.take(hits)
            attackers, damage = world._array(Projectile.attacker), world._array(Projectile.damage)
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
