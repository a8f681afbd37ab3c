"""Steering behaviours: a flock follows its leader round the walls, and parts for a hawk that hunts it.

Beetles wander near their nests, and a cart keeps to its road. Right-click to send the leader.
Give a file name, such as picture.png, to draw with no window.
"""

import sys

import numpy as np

from rabble.components import (
    Agility,
    AvoidObstacles,
    Destination,
    Evade,
    Flock,
    FollowTrack,
    Position,
    Pursue,
    Sprite,
    Steering,
    Travel,
    Wander,
)
from rabble.engine import App, Column, Component, Grid, Phase, World, column
from rabble.engine.graphics import Camera, Canvas, Controls, rgba
from rabble.systems import default_plugins
from rabble.systems.behaviours import set_track
from rabble.systems.navigation import MoveTo, move_to
from rabble.systems.rendering import SPRITES_ORDER

WIDTH, HEIGHT, BIRDS = 96, 52, 500
STOPS = np.array([(48, 10), (82, 12), (80, 40), (46, 38), (14, 16)])
NESTS = np.array([(8, 44), (22, 43)])
TURNS = np.linspace(0, 2 * np.pi, 41)
ROAD = np.c_[48 + 9 * np.cos(TURNS), 47 + 3 * np.sin(TURNS)]


class Leader(Component, requires=(Steering,)):
    stops: Column[int] = column(0)


def lead_on(world: World, dt: float) -> None:
    """The leader waits at each stop until most of its flock has settled."""
    leader = world.query(Leader)
    if leader[Destination.status][0] != Travel.MOVING and world.query(Flock)[Flock.resting].mean() > 0.5:
        move_to(world, leader, STOPS[leader[Leader.stops] % len(STOPS)])
        leader[Leader.stops] += 1


def hunt(world: World, dt: float) -> None:
    """For five seconds in ten the hawk chases a bird. With no weight on that, it wanders."""
    hawk, moment = world.query(Pursue), world.tick % world.ticks(10)
    hawk[Pursue.weight] = float(moment >= world.ticks(5))
    if moment == 0:
        hawk[Pursue.target] = world.rng("hawk").choice(world.query(Flock).ids)


def draw_ground(world: World, canvas: Canvas) -> None:
    assert world.grid is not None
    canvas.rect((0, 0), (WIDTH, HEIGHT), 0x1B2A33FF)
    canvas.circle(NESTS, 5.5, 0x24402FFF)
    canvas.line(ROAD[:-1], ROAD[1:], 0x5A4C38FF, width=5)
    walls = np.argwhere(world.grid.walls.T)
    canvas.rect(walls + 0.3, walls + 1.3, 0x0F181EFF)
    canvas.rect(walls, walls + 1, 0x7C8794FF)
    canvas.circle(world.query(Leader)[Destination.goal], 1.2, 0xFFD05080, width=2)
    canvas.screen.text("Only the gold leader searches for a path. Right-click to send it", (20, 14))


def read_controls(world: World, controls: Controls) -> None:
    for click in controls.pressed("mouse_right"):
        x, y = world.resource(Camera).to_world(click.position).tolist()
        world.send(MoveTo(world.query(Leader).ids, (x, y)))
    if controls.pressed("escape"):
        controls.quit()


def build() -> App:
    costs = np.ones((HEIGHT, WIDTH))
    costs[:20, 32:34] = costs[30:, 32:34] = costs[24:26, 46:72] = costs[7:24, 62:64] = np.inf
    costs[34:38, 62:66] = costs[24:28, 82:86] = np.inf
    app = App(Grid(costs), seed=2)
    app.add_plugins(*default_plugins())
    app.add_system(lead_on, phase=Phase.DECISION)
    app.add_system(hunt, phase=Phase.DECISION)
    app.add_draw(draw_ground, order=SPRITES_ORDER - 1)
    app.add_controls(read_controls)
    world = app.world
    world.resource(Camera).fit((0, -4, WIDTH, HEIGHT + 1))

    gold, red = Sprite("triangle", scale=1.8, tint=0xFFD050FF), Sprite("triangle", scale=2.4, tint=0xFF5848FF)
    leader = world.spawn(Leader(1), Position(28, 22), Steering(max_speed=4.5), Agility(6, 3), gold)
    app.send(MoveTo([leader], tuple(STOPS[0])))
    hawk = world.spawn(Position(50, 32), Steering(radius=0.7, max_speed=7), Agility(12, turn_radius=2), red)
    world.add(hawk, Pursue(), Wander((48, 26), radius=30, min_pace=0.6, pauses=0), AvoidObstacles(0.8))

    bird = Steering(radius=0.25, max_speed=6), Sprite("triangle", scale=0.85)
    birds = world.spawn_batch(BIRDS, Flock(leader), Evade(hawk, range=6, foresight=0.3), *bird)
    birds[Position.xy] = world.rng("birds").uniform((3, 5), (27, 30), (BIRDS, 2))
    shade = world.rng("birds").integers(70, size=BIRDS)
    birds[Sprite.tint] = rgba(120 + shade, 185 + shade, 255)

    beetle = Steering(radius=0.35), Agility(turn_rate=3), Sprite("triangle", tint=0x90E070FF)
    beetles = world.spawn_batch(16, Wander(radius=5), *beetle)
    beetles[Position.xy] = beetles[Wander.home] = NESTS.repeat(8, axis=0)

    set_track(world, "road", ROAD[:-1], closed=True)
    cart = Steering(radius=0.7, max_speed=3), Sprite("square", scale=1.3, tint=0xD8A868FF)
    world.spawn(Position(57, 47), FollowTrack("road"), Agility(2, turn_radius=1), *cart)
    return app


if __name__ == "__main__":
    game = build()
    if sys.argv[1:]:
        game.step(230)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="A flock and a hawk")
