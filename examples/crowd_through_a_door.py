"""Steering: four hundred units of mixed sizes queue at a door, go round guards and pack at their goal.

Right-click to send them. The redder a unit, the more it is held up.
Give a file name, such as picture.png, to draw with no window.
"""

import sys

import numpy as np

from rabble.components import Facing, Position, Steering, SteerMode
from rabble.engine import App, Grid, World
from rabble.engine.graphics import Camera, Canvas, Controls
from rabble.systems import default_plugins
from rabble.systems.navigation import MoveTo

WIDTH, HEIGHT = 72, 38


def draw(world: World, canvas: Canvas) -> None:
    assert world.grid is not None
    canvas.rect((0, 0), (WIDTH, HEIGHT), 0x2C3A2EFF)
    walls = np.argwhere(world.grid.walls.T)
    canvas.rect(walls, walls + 1, 0x8A8578FF)

    units = world.query(Steering)
    xy, radius, angle = units[Position.xy], units[Steering.radius], units[Facing.angle]
    red = (units[Steering.strain] * 140).astype(np.int64)
    colors = (110 + red) << 24 | (190 - red // 2) << 16 | (255 - red) << 8 | 0xFF
    canvas.circle(xy, radius, np.where(units[Steering.mode] == SteerMode.HOLD, 0xFFD060FF, colors))
    canvas.line(xy, xy + radius[:, None] * np.c_[np.cos(angle), np.sin(angle)], 0x101820FF, width=2)
    canvas.screen.text("Right-click to send the crowd. The gold guards hold their ground.", (20, 14))


def read_controls(world: World, controls: Controls) -> None:
    units = world.query(Steering)
    crowd = units.where(units[Steering.mode] != SteerMode.HOLD)
    for click in controls.pressed("mouse_right"):
        x, y = world.resource(Camera).to_world(click.position).tolist()
        world.send(MoveTo(crowd.ids, (x, y)))
    if controls.pressed("escape"):
        controls.quit()


def build() -> App:
    costs = np.ones((HEIGHT, WIDTH))
    costs[:17, 32] = costs[21:, 32] = np.inf
    app = App(Grid(costs))
    app.add_plugins(*default_plugins())
    app.add_draw(draw)
    app.add_controls(read_controls)
    app.world.resource(Camera).fit((0, -3, WIDTH, HEIGHT + 1))

    guards = app.world.spawn_batch(3, Steering(radius=0.7, mode=SteerMode.HOLD), Facing(np.pi))
    guards[Position.xy] = [(42, 17.6), (42, 19), (42, 20.4)]
    crowd = app.world.spawn_batch(400, Steering(max_speed=3.5))
    crowd[Position.xy] = np.mgrid[:16, :25].reshape(2, -1).T * 1.4 + 2
    crowd[Steering.radius] = app.world.rng("sizes").choice([0.35, 0.45, 0.65], 400, p=[0.5, 0.4, 0.1])
    app.send(MoveTo(crowd.ids, (59, 19)))
    return app


if __name__ == "__main__":
    game = build()
    if sys.argv[1:]:
        game.step(750)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="Crowd through a door")
