"""Outlines of the colliders, to see what the simulation sees."""

from typing import TYPE_CHECKING

import numpy as np

from rabble.components import Collider, Position
from rabble.engine import World
from rabble.systems.collisions._tree import COS, HALF_X, HALF_Y, RADIUS, SIN
from rabble.systems.collisions.space import gather_shapes
from rabble.systems.collisions.triggers import TriggerVisits

if TYPE_CHECKING:
    from rabble.engine.graphics import Canvas

SOLID, TRIGGER, VISITED = 0x6FD3FFFF, 0xFFDB4DFF, 0x74E36BFF


def draw_colliders(world: World, canvas: "Canvas") -> None:
    """For `app.add_draw`: solids in blue, triggers in yellow, and those with a visitor in green."""
    from rabble.systems.rendering import drawn_positions

    if not (colliders := world.query(Collider, Position)):
        return
    shapes, places = gather_shapes(world, colliders), drawn_positions(world, canvas, colliders)
    visited = np.isin(colliders.ids, world.resource(TriggerVisits).rows[:, 0])
    colors = np.where(visited, VISITED, np.where(colliders[Collider.trigger], TRIGGER, SOLID))
    is_round = shapes[:, RADIUS] > 0
    canvas.circle(places[is_round], shapes[is_round, RADIUS], colors[is_round], width=2)
    boxes = shapes[~is_round]
    along = boxes[:, [COS, SIN]] * boxes[:, [HALF_X]]
    across = boxes[:, [SIN, COS]] * boxes[:, [HALF_Y]] * (-1, 1)
    corners = places[~is_round] + np.array([along + across, across - along, -along - across, along - across])
    ends = np.roll(corners, 1, 0)
    canvas.line(corners.reshape(-1, 2), ends.reshape(-1, 2), np.tile(colors[~is_round], 4), 2)
