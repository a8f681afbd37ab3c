"""A potential field: sheep are drawn to clover and shy from wolves, and search their way out of a dead end.

Left-click to move the clover. Give a file name, such as picture.png, to draw with no window.
"""

import sys
from dataclasses import dataclass

import numpy as np

from rabble.components import Destination, Position, Sprite, Steering, Travel
from rabble.engine import App, Column, Component, Grid, Phase, World, column
from rabble.engine.graphics import Camera, Canvas, Controls, rgba
from rabble.systems import default_plugins
from rabble.systems.navigation import PotentialField, move_to
from rabble.systems.rendering import SPRITES_ORDER

WIDTH, HEIGHT = 64, 36


class Sheep(Component, requires=(Steering,)):
    detouring: Column[bool] = column(False)


class Wolf(Component, requires=(Steering,)):
    pass


class Clover(Component, requires=(Position,)):
    pass


@dataclass
class MoveClover:
    x: float
    y: float


def move_clover(world: World, command: MoveClover) -> None:
    world.query(Clover)[Position.xy] = (command.x, command.y)
    world.query(Sheep)[Sheep.detouring] = False


def field_of(world: World) -> PotentialField:
    """It is made afresh from the entities, so there is nothing of it to save."""
    assert world.grid is not None
    field = PotentialField(world.grid)
    field.attract(world.query(Clover)[Position.xy], strength=40, reach=80)
    field.repel(world.query(Wolf)[Position.xy], strength=12, reach=7)
    return field


def graze(world: World, dt: float) -> None:
    if world.tick % 5:
        return
    flock = world.query(Sheep)
    # One that climbed again before its detour was over would walk back into the trap.
    free = flock.where(~flock[Sheep.detouring] | (flock[Destination.status] != Travel.MOVING))
    climb = field_of(world).climb(free[Position.xy])
    free[Sheep.detouring] = climb.stuck
    free[Sprite.tint] = np.where(climb.stuck, 0xFFB040FF, 0xF4F0E6FF)
    move_to(world, free, climb.targets, within=np.where(climb.stuck, 0.4, 1.0))


def prowl(world: World, dt: float) -> None:
    wolves = world.query(Wolf)
    resting = wolves.where(wolves[Destination.status] != Travel.MOVING)
    move_to(world, resting, world.rng("wolves").uniform((38, 2), (50, HEIGHT - 2), (len(resting), 2)))


def draw_field(world: World, canvas: Canvas) -> None:
    assert world.grid is not None
    height = np.clip(field_of(world).values / 40, 0, 1).reshape(-1)
    cells = np.mgrid[:WIDTH, :HEIGHT].T.reshape(-1, 2)
    shades = rgba(*((low + height * rise).astype(int) for low, rise in ((24, 40), (26, 110), (36, 30))))
    canvas.rect(cells, cells + 1, np.where(world.grid.walls.reshape(-1), 0x8A8578FF, shades))
    lost = world.query(Sheep)[Sheep.detouring].sum()
    canvas.screen.text(f"{lost} sheep, in orange, are on a detour. Click to move the clover", (20, 14))


def read_controls(world: World, controls: Controls) -> None:
    for click in controls.pressed("mouse_left"):
        world.send(MoveClover(*world.resource(Camera).to_world(click.position).tolist()))
    if controls.pressed("escape"):
        controls.quit()


def build() -> App:
    costs = np.ones((HEIGHT, WIDTH))
    costs[9:27, 30] = costs[9, 18:31] = costs[26, 18:31] = np.inf  # a pen that opens away from the clover
    app = App(Grid(costs))
    app.add_plugins(*default_plugins())
    app.add_system(graze, phase=Phase.DECISION)
    app.add_system(prowl, phase=Phase.DECISION)
    app.add_command(MoveClover, move_clover)
    app.add_draw(draw_field, order=SPRITES_ORDER - 1)
    app.add_controls(read_controls)
    world = app.world
    world.resource(Camera).fit((0, -2, WIDTH, HEIGHT + 1))

    world.spawn(Clover(), Position(58.5, 18.5), Sprite("ring", scale=3, tint=0xD8FF80FF))
    for place in ((40, 8), (46, 28)):
        world.spawn(Wolf(), Position(*place), Sprite("triangle", scale=1.5, tint=0xFF5040FF))
    flock = world.spawn_batch(80, Sheep(), Steering(radius=0.35, max_speed=4.0), Sprite("circle", scale=0.7))
    flock[Position.xy] = np.mgrid[:5, :16].reshape(2, -1).T * 2.0 + 3
    return app


if __name__ == "__main__":
    game = build()
    if sys.argv[1:]:
        game.step(380)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="Sheep and wolves")
