"""Boats, footprints and a player's commands: two boats land a war band, which storms a fort.

Left-click to send the band there, fighting on the way. Right-click a shore to ship it there.
Give a file name, such as picture.png, to draw with no window.
"""

import sys
from math import inf

import numpy as np

from rabble.components import (
    BrainFSM,
    Faction,
    Ferry,
    Footprint,
    Health,
    HealthBar,
    Position,
    Sight,
    Sprite,
    Steering,
    Think,
    Weapon,
)
from rabble.engine import App, Batch, Grid, Vec2, World
from rabble.engine.graphics import Camera, Canvas, Controls
from rabble.systems import default_plugins
from rabble.systems.commanding import FIGHTER, TOWER, AttackMove
from rabble.systems.footprints import footprint_boxes
from rabble.systems.navigation import Movement, add_movements
from rabble.systems.rendering import SPRITES_ORDER
from rabble.systems.transport import Board, Unload, passengers, transport_plugin

WIDTH, HEIGHT, FORT = 56, 30, (46, 15)
Y, X = np.mgrid[:HEIGHT, :WIDTH] + 0.5
DEPTH = 9 - abs(X - 24) + 2.5 * np.sin(Y / 2.3 + X / 9) + np.cos(Y * 1.1)
GROUND = np.select([DEPTH > 2, DEPTH > 0, DEPTH > -1.5], [0x2F6C9CFF, 0x4A8CB4FF, 0xC8B884FF], 0x5C8A48FF)
BLUE, RED = 0x8CC4FFFF, 0xD85848FF

FOOT = Movement("foot", terrain={"water": inf})
BOAT = Movement("boat", terrain={"water": 1}, elsewhere=inf)


def band(world: World) -> Batch:
    """Those who are ashore, since a passenger has no Position."""
    return world.query(Steering, Weapon, Position)


def ship(world: World, point: Vec2) -> None:
    boats = world.query(Ferry)
    for number, boat in enumerate(boats):
        world.send(Board(band(world).ids[number :: len(boats)], boat))
    world.send(Unload(boats.ids, point, queue=True))


def read_controls(world: World, controls: Controls) -> None:
    camera = world.resource(Camera)
    for click in controls.pressed("mouse_left"):
        world.send(AttackMove(band(world).ids, tuple(camera.to_world(click.position))))
    for click in controls.pressed("mouse_right"):
        ship(world, tuple(camera.to_world(click.position)))
    if controls.pressed("escape"):
        controls.quit()


def draw_scene(world: World, canvas: Canvas) -> None:
    middles = np.column_stack([X.ravel(), Y.ravel()])
    canvas.rect(middles - 0.51, middles + 0.51, GROUND.ravel())
    buildings = world.query(Footprint)
    corners, far_corners = np.hsplit(footprint_boxes(world, buildings), 2)
    canvas.rect(corners, far_corners, 0x504840FF)
    canvas.rect(corners + 0.2, far_corners - 0.2, RED)
    canvas.screen.text("Left-click: attack-move. Right-click: go there by boat", (20, 10))


def draw_loads(world: World, canvas: Canvas) -> None:
    for boat in world.query(Ferry):
        seats = np.exp(2j * np.pi * np.arange(len(passengers(world, boat))) / 6) * 0.5
        canvas.circle(np.column_stack([seats.real, seats.imag]) + world.get(boat, Position).xy, 0.2, BLUE)


def build() -> App:
    app = App(Grid(np.ones((HEIGHT, WIDTH)), terrain={"water": DEPTH > 0}))
    app.add_plugins(*default_plugins(), transport_plugin)
    add_movements(app, FOOT, BOAT)
    app.add_controls(read_controls)
    app.add_draw(draw_scene, order=SPRITES_ORDER - 1)
    app.add_draw(draw_loads, order=SPRITES_ORDER + 1)
    world = app.world
    world.resource(Camera).fit((0, -2, WIDTH, HEIGHT))

    world.spawn(Position(*FORT), Footprint(4, 4), Health(500), HealthBar(width=3), Faction("red"))
    for y in (10, 20):
        bow = Weapon(reach=6, projectile_speed=14)
        tower = Footprint(2, 2), Health(250), HealthBar(), Sight(range=8), BrainFSM(TOWER.name)
        world.spawn(Position(42, y), Faction("red"), bow, *tower)

    blue = Faction("blue"), Health(100), HealthBar()
    hull = Steering(radius=0.9, max_speed=4, movement="boat"), Sprite("circle", scale=1.8, tint=0x9A6234FF)
    world.spawn_batch(2, Ferry(capacity=6), *hull, *blue)[Position.xy] = [(24, 4), (23, 26)]
    body = Steering(radius=0.4, max_speed=3, movement="foot"), Sprite("circle", scale=0.8, tint=BLUE)
    fighters = world.spawn_batch(12, BrainFSM(FIGHTER.name), Think(0.2), Weapon(), *body, *blue)
    fighters[Position.xy] = np.mgrid[4:7, 13:17].reshape(2, -1).T
    ship(world, FORT)
    return app


if __name__ == "__main__":
    game = build()
    if sys.argv[1:]:
        game.step(400)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="A landing")
