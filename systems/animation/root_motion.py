"""Clips that move their unit: as drawn, or bent so as to end at a target. Walls stop them."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Attached, Collider, Facing, Mover, Position, Steering, Weapon
from rabble.components.space import FAR
from rabble.engine import NO_ENTITY, Batch, World
from rabble.systems.animation.advancing import SOON
from rabble.systems.animation.blows import radii
from rabble.systems.animation.tables import LayerTable, Records
from rabble.systems.movement import Movements, body_grid
from rabble.systems.steering.walls import slide

THINNEST = 0.05  # the radius, against walls, of a unit that has no body

Rows = NDArray[np.int64]
Points = NDArray[np.complex128]  # x + iy, so that turning is multiplying


def move_roots(world: World, table: LayerTable, units: Batch, reports: Records) -> None:
    head, moves = table.companions.head, table.clips["moves"]
    moving = moves.take(reports["old"]) & (reports["until"] > reports["began"])
    if np.count_nonzero(moving):
        _move(world, table, units.rows[moving], reports[moving])
    world.array(head.travelled)[units.rows[reports["entered"]]] = 0


def _move(world: World, table: LayerTable, rows: Rows, reports: Records) -> None:
    clips, travelled = table.clips.take(reports["old"]), world.array(table.companions.head.travelled)
    length = clips["length"]
    passes = np.floor((reports["until"] + SOON) / length)
    began, whole = table.path_at(clips, reports["began"]), table.path_at(clips, length)
    step = passes * whole + table.path_at(clips, reports["until"] - passes * length) - began
    left = whole - began

    here = _points(world.array(Position.xy).take(rows, 0))
    there, body, known = _goals(world, table, rows)
    bent = clips["bends"] & known & (left[2] > SOON)
    way, facing = there - here, world.array(Facing.angle)
    distance = np.abs(way)
    turning = bent & (distance > 1e-3)
    facing[rows[turning]] = np.angle(way[turning])
    heading = np.exp(1j * facing.take(rows).astype(np.float64))
    move = (step[0] + 1j * step[1]) * heading
    if np.count_nonzero(bent):
        # What the clip's own way would miss by is made up in step with that way, and all of it by the end.
        wanted = np.minimum(distance - body - clips["gap"], clips["farthest"] - travelled.take(rows)).clip(0)
        needed = way * wanted / np.maximum(distance, 1e-30)
        share = np.minimum(step[2] / np.maximum(left[2], SOON), 1)
        missing = needed - (left[0] + 1j * left[1]) * heading
        move = np.where(bent, np.where(passes > 0, needed, move + missing * share), move)
    travelled[rows] = np.where(passes > 0, 0, travelled.take(rows) + (move / heading).real)
    shift(world, rows, move)


def shift(world: World, rows: Rows, move: Points) -> None:
    """Move these rows, which are in the order of their ids, as far as walls and a mover's mask allow."""
    here = _points(world.array(Position.xy).take(rows, 0))
    movers = world.query(Mover, Collider, Steering, Position, without=Attached)
    if movers and np.count_nonzero(collides := np.isin(rows, movers.rows)):
        _slide_movers(world, movers.where(np.isin(movers.rows, rows)), move[collides])
        rows, here, move = rows[~collides], here[~collides], move[~collides]
    _slide(world, rows, here + move)


def _goals(
    world: World, table: LayerTable, rows: Rows
) -> tuple[Points, NDArray[np.float32], NDArray[np.bool_]]:
    """Where each is bound, how far apart two bodies keep it from there, and whether there is such a place."""
    head = table.companions.head
    has_point, target = world.array(head.has_point).take(rows), world.array(head.target).take(rows)
    weapons = world.array(Weapon.target).take(rows) * world.present(Weapon).take(rows)
    others = world.rows(np.where(target == NO_ENTITY, weapons, target))
    found = (others >= 0) & world.present(Position).take(others) & ~has_point
    places = np.where(found[:, None], world.array(Position.xy).take(others, 0), world.array(head.point)[rows])
    return _points(places), (radii(world, rows) + radii(world, others)) * found, found | has_point


def _slide_movers(world: World, movers: Batch, moves: Points) -> None:
    """As their own velocity would move them, so that solid colliders stop them too."""
    from rabble.systems.collisions.movers import slide as slide_movers
    from rabble.systems.collisions.space import Space

    velocity, facing, rows = world.array(Mover.velocity), world.array(Facing.angle), movers.rows
    own = velocity.take(rows, 0), facing.take(rows)
    velocity[rows] = np.column_stack([moves.real, moves.imag]) / world.dt
    try:
        slide_movers(world, Space(world), movers, world.dt)
    finally:
        velocity[rows], facing[rows] = own


def _slide(world: World, rows: Rows, goals: Points) -> None:
    xy = world.array(Position.xy)
    ends = np.column_stack([goals.real, goals.imag]).clip(-FAR, FAR)
    ends = ends.astype(np.float32)
    if (grid := world.grid) is not None:
        x, y, radius = xy[rows, 0], xy[rows, 1], np.maximum(radii(world, rows), np.float32(THINNEST))
        classes = world.array(Steering.movement).take(rows) * world.present(Steering).take(rows)
        movements = world._resources.get(Movements)
        for code in np.unique(classes).tolist():
            movement = movements.by_name.get(world.names[code]) if movements else None
            walls = (body_grid(grid, movement) if movement else grid).walls
            slide(np.flatnonzero(classes == code).astype(np.uint32), x, y, radius, ends, walls)
    xy[rows] = ends


def _points(xy: NDArray[np.floating]) -> Points:
    points: Points = xy[:, 0].astype(np.float64) + 1j * xy[:, 1].astype(np.float64)
    return points
