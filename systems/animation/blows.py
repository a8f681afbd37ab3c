"""A weapon's blow, on the frame that a clip gives as its hit."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Health, Position, Steering, TokenHolder, Weapon
from rabble.engine import NO_ENTITY, World
from rabble.systems.combat.attacks import _release
from rabble.systems.footprints.edges import nearest_points
from rabble.systems.living import living_rows, out_of_action
from rabble.systems.perception.rays import line_of_fire


def land_blows(world: World, rows: NDArray[np.int64], asked: NDArray[np.int64]) -> None:
    """Each goes to the target that `play` was `asked` for, or else to the weapon's.

    An attack that the weapon began keeps its slack. Any other blow needs the target in reach.
    """
    target = np.where(asked == NO_ENTITY, world.array(Weapon.target).take(rows), asked)
    others = world.rows(target)
    valid = world.present(Weapon).take(rows) & (others >= 0) & (others != rows)
    valid &= living_rows(world, Health).take(others) & world.present(Position).take(others)
    if (unable := out_of_action(world)) is not None:
        valid &= ~unable.take(rows)
    rows, others, target = rows[valid], others[valid], target[valid]
    striking = world.array(Weapon.striking)
    here, there = nearest_points(world, rows, others)
    gap = np.hypot(*(there - here).T) - radii(world, rows) - radii(world, others)
    lands = (striking.take(rows) == target) | (gap <= world.array(Weapon.reach).take(rows))
    lands &= ~world.present(TokenHolder).take(rows) | (world.array(TokenHolder.held_for).take(rows) == target)
    lands &= line_of_fire(world.grid, here, there)
    world.array(TokenHolder.used)[rows] += lands & (striking.take(rows) != target)
    striking[rows] = NO_ENTITY
    if np.count_nonzero(lands):
        world.array(Weapon.aim)[rows[lands]] = np.arctan2(*(there - here)[lands].T[::-1])
        _release(world, rows[lands], others[lands])


def radii(world: World, rows: NDArray[np.int64]) -> NDArray[np.float32]:
    """As combat measures bodies: an entity with no `Steering` is a point."""
    found: NDArray[np.float32] = world.array(Steering.radius).take(rows) * world.present(Steering).take(rows)
    return found
