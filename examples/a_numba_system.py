"""A system whose loop numpy cannot express: each link of a rope is pulled after the one before it."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import Position, Sprite
from rabble.engine import App, Column, Component, World, column, kernel
from rabble.engine.graphics import Camera
from rabble.systems.rendering import rendering_plugin


class Link(Component, requires=(Position,)):
    length: Column[float] = column(0.3, low=0)


@kernel  # compiled on its first call, and kept on disk
def pull(rows: NDArray[np.int64], xy: NDArray[np.float32], length: NDArray[np.float64]) -> None:
    for place in range(1, len(rows)):
        row, ahead = rows[place], rows[place - 1]
        dx, dy = xy[row, 0] - xy[ahead, 0], xy[row, 1] - xy[ahead, 1]
        distance = math.hypot(dx, dy)
        if distance > length[row]:
            xy[row, 0] = xy[ahead, 0] + dx * length[row] / distance
            xy[row, 1] = xy[ahead, 1] + dy * length[row] / distance


def swing_rope(world: World, dt: float) -> None:
    if links := world.query(Link):  # in id order, so the first is the head
        seconds = world.tick * dt
        world.get(links.ids[0], Position).xy = (12 * math.sin(seconds), 6 * math.sin(2 * seconds))
        pull(links.rows, world.array(Position.xy), world.array(Link.length))


game = App()
game.add_plugins(rendering_plugin)
game.add_system(swing_rope)
rope = game.world.spawn_batch(80, Link(), Sprite("circle", scale=0.4, tint=0xE8B04AFF))
game.world.resource(Camera).fit((-14, -8, 14, 8))

if __name__ == "__main__":
    game.run(title="A numba system")
