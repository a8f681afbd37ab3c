"""Weapons: aiming, winding up, and striking or shooting."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import Facing, Flight, Health, Position, Steering, TokenHolder, Weapon
from rabble.engine import NO_ENTITY, Batch, World
from rabble.engine.kernels import lean_kernel
from rabble.systems.combat.damage import land_hits
from rabble.systems.combat.projectiles import launch
from rabble.systems.footprints.edges import edges_if_any, nearest_points
from rabble.systems.living import living_rows, out_of_action
from rabble.systems.perception.rays import line_of_fire
from rabble.systems.sharing import shared_range
from rabble.systems.targets import rows_named

SLACK = 1.0  # how far past its reach, in cells, a target may get before an attack under way is lost
STANDING = 0.25  # the share of its top speed under which a unit turns to face its target


def attack(world: World, dt: float) -> None:
    armed = world.query(Weapon, Position, Facing)
    if not armed:
        return
    rows, xy = armed.rows, world._array(Position.xy)
    target, striking = world._array(Weapon.target), world._array(Weapon.striking)
    in_reach, aim = world._array(Weapon.in_reach), world._array(Weapon.aim)
    has_body = world.present(Steering)
    pairs = np.empty((2, len(rows)), np.int64)
    target_rows = rows_named(world, Weapon.target, rows)
    # fmt: off
    count = _take_aim(
        rows, target_rows, edges_if_any(world, rows, target_rows), living_rows(world, Health),
        world.present(Position), xy, has_body, world._array(Steering.radius), world._array(Weapon.reach),
        target, striking, in_reach, aim, pairs,
    )
    if not count:
        return
    near, near_targets = pairs[0, :count], pairs[1, :count]
    clear = line_of_fire(world.grid, *nearest_points(world, near, near_targets))
    if (unable := out_of_action(world)) is not None:
        clear &= ~unable.take(near)
    count = _swing(
        near, near_targets, clear, world.present(TokenHolder), world._array(TokenHolder.held_for),
        target, striking, in_reach, world._array(Weapon.cooldown), world._array(Weapon.windup),
        world._array(Weapon.last_attack_tick), world.tick, dt,
        aim, world._array(Facing.angle), world.present(Flight), has_body, world._array(Steering.velocity),
        world._array(Steering.max_speed), world._array(Steering.turn_rate),
    )
    # fmt: on
    if count:
        _release(world, near[:count], near_targets[:count])


def _release(world: World, rows: NDArray[np.int64], target_rows: NDArray[np.int64]) -> None:
    shoots = world._array(Weapon.projectile_speed).take(rows) > 0
    flags = shoots.tobytes()
    if 0 in flags:
        strikers, struck = (rows[~shoots], target_rows[~shoots]) if 1 in flags else (rows, target_rows)
        land_hits(world, struck, world.row_ids.take(strikers), world._array(Weapon.damage).take(strikers))
    if 1 in flags:
        launch(world, rows[shoots], target_rows[shoots])


def cease_fire(world: World, units: Batch) -> None:
    """A unit that loses its brain drops its target, and with it its token."""
    world._array(Weapon.target)[units.rows] = NO_ENTITY
    world._array(TokenHolder.held_for)[units.rows] = NO_ENTITY


@lean_kernel
def _take_aim(
    rows: NDArray[np.int64],
    target_rows: NDArray[np.int64],
    edges: NDArray[np.float32],
    has_health: NDArray[np.bool_],
    has_position: NDArray[np.bool_],
    xy: NDArray[np.float32],
    has_body: NDArray[np.bool_],
    radius: NDArray[np.float32],
    reach: NDArray[np.float32],
    target: NDArray[np.int64],
    striking: NDArray[np.int64],
    in_reach: NDArray[np.bool_],
    aim: NDArray[np.float32],
    pairs: NDArray[np.int64],
) -> int:
    """List the attackers that are near enough to begin or go on, with their targets' rows."""
    for place in shared_range(len(rows), 1, 512):
        row, other = np.uint64(rows[place]), target_rows[place]
        if other < 0 or other == rows[place] or not (has_health[other] and has_position[other]):
            if (target[row] | striking[row] != NO_ENTITY) | in_reach[row]:  # most have had no target for long
                target[row] = striking[row] = NO_ENTITY
                in_reach[row] = False
            continue
        dx, dy = float(xy[other, 0] - xy[row, 0]), float(xy[other, 1] - xy[row, 1])
        if edges.shape[1]:
            dx, dy = (
                float(edges[1, place, 0] - edges[0, place, 0]),
                float(edges[1, place, 1] - edges[0, place, 1]),
            )
        aim[row] = math.atan2(dy, dx)
        gap = math.sqrt(dx * dx + dy * dy) - radius[row] * has_body[row] - radius[other] * has_body[other]
        in_reach[row] = gap <= reach[row]
        if striking[row] != target[row] or gap > reach[row] + SLACK:
            striking[row] = NO_ENTITY
    count = 0
    for place in range(len(rows)):
        if target_rows[place] >= 0 and (in_reach[rows[place]] | (striking[rows[place]] != NO_ENTITY)):
            pairs[0, count], pairs[1, count] = rows[place], target_rows[place]
            count += 1
    return count


@lean_kernel
def _swing(
    rows: NDArray[np.int64],
    target_rows: NDArray[np.int64],
    clear: NDArray[np.bool_],
    needs_token: NDArray[np.bool_],
    held_for: NDArray[np.int64],
    target: NDArray[np.int64],
    striking: NDArray[np.int64],
    in_reach: NDArray[np.bool_],
    cooldown: NDArray[np.float32],
    windup: NDArray[np.float32],
    last_attack_tick: NDArray[np.int64],
    tick: int,
    dt: float,
    aim: NDArray[np.float32],
    facing: NDArray[np.float32],
    flies: NDArray[np.bool_],
    has_body: NDArray[np.bool_],
    velocity: NDArray[np.float32],
    max_speed: NDArray[np.float32],
    turn_rate: NDArray[np.float32],
) -> int:
    """Begin and finish attacks. Those that land now are moved to the front of both lists."""
    count = 0
    for place in range(len(rows)):
        row = rows[place]
        if not clear[place]:
            in_reach[row], striking[row] = False, NO_ENTITY
            continue
        if not has_body[row]:
            facing[row] = facing[row] if flies[row] else aim[row]
        elif math.hypot(velocity[row, 0], velocity[row, 1]) <= STANDING * max_speed[row]:
            turn = (aim[row] - facing[row] + math.pi) % math.tau - math.pi
            turn = max(-turn_rate[row] * dt, min(turn, turn_rate[row] * dt))
            facing[row] = (facing[row] + turn + math.pi) % math.tau - math.pi
        if needs_token[row] and held_for[row] != target[row]:
            striking[row] = NO_ENTITY
            continue
        # The half tick rounds each time to the nearest whole number of ticks.
        if not striking[row] and (tick - last_attack_tick[row] + 0.5) * dt > cooldown[row]:
            striking[row], last_attack_tick[row] = target[row], tick
        if striking[row] and (tick - last_attack_tick[row] + 0.5) * dt > windup[row]:
            striking[row] = NO_ENTITY
            rows[count], target_rows[count] = row, target_rows[place]
            count += 1
    return count
