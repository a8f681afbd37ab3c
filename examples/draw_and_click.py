"""Draw on top of a game, and turn clicks into commands.

Click to drop a beacon, which the fireflies circle. Right-click clears them all. Space pauses.
The wheel zooms and the arrow keys pan. Give a file name, such as picture.png, to draw with no window.
"""

import sys
from dataclasses import dataclass

import numpy as np

from rabble.components import Facing, Position, Sprite
from rabble.engine import App, Component, World
from rabble.engine.graphics import Camera, Canvas, Controls, Playback, camera_controls, rgba
from rabble.systems.rendering import SPRITES_ORDER, drawn_positions, rendering_plugin

SPEED = 6.0
ORBIT = 3.0


class Beacon(Component):
    """A tag."""


class Firefly(Component):
    """A tag."""


class Glow(Sprite):
    """A second sprite for the same entity."""


@dataclass
class Drop:
    x: float
    y: float


@dataclass
class Clear:
    pass


def drop(world: World, command: Drop) -> None:
    world.spawn(Beacon(), Position(command.x, command.y), Sprite("ring", tint=0x6FD3FFFF))


def clear(world: World, command: Clear) -> None:
    world.despawn(world.query(Beacon))


def fly(world: World, dt: float) -> None:
    flies, beacons = world.query(Firefly), world.query(Beacon)
    centers = beacons[Position.xy] if beacons else np.zeros((1, 2))
    dx, dy = (centers[flies.ids % len(centers)] - flies[Position.xy]).T
    # Straight at the beacon from afar, and round it once near.
    wanted = np.arctan2(dy, dx) + np.pi * np.exp(-np.hypot(dx, dy) / ORBIT)
    turn = np.sin(wanted - flies[Facing.angle]) * 4 + world.rng("flutter").normal(0, 6, len(flies))
    angle = (flies[Facing.angle] + turn * dt) % (2 * np.pi)
    flies[Facing.angle] = angle
    flies[Position.xy] += np.column_stack([np.cos(angle), np.sin(angle)]) * SPEED * dt


def draw_orbits(world: World, canvas: Canvas) -> None:
    places = drawn_positions(world, canvas, world.query(Beacon))
    canvas.circle(places, ORBIT, 0x6FD3FF60, width=2)
    canvas.line(places[:-1], places[1:], 0x6FD3FF40)
    canvas.text([str(n + 1) for n in range(len(places))], places, anchor="center")


def draw_help(world: World, canvas: Canvas) -> None:
    text = f"Beacons: {len(world.query(Beacon))}\nClick to add one, right-click to clear, space to pause"
    width, height = canvas.measure_text(text)
    canvas.screen.rect((10, 10), (width + 30, height + 26), 0x000000A0)
    canvas.screen.text(text, (20, 18))


def read_controls(world: World, controls: Controls) -> None:
    for click in controls.pressed("mouse_left"):
        world.send(Drop(*world.resource(Camera).to_world(click.position).tolist()))
    if controls.pressed("mouse_right"):
        world.send(Clear())
    if controls.pressed("space"):
        world.resource(Playback).paused ^= True
    if controls.pressed("escape"):
        controls.quit()


def build() -> App:
    app = App(seed=1)
    app.add_plugins(rendering_plugin)
    app.add_command(Drop, drop)
    app.add_command(Clear, clear)
    app.add_system(fly)
    app.add_draw(draw_orbits, order=SPRITES_ORDER - 1)
    app.add_draw(draw_help)
    app.add_controls(camera_controls)
    app.add_controls(read_controls)
    app.world.resource(Camera).fit((-24, -13.5, 24, 13.5))

    looks = Sprite("triangle", scale=0.3), Glow("glow", scale=1.6, tint=0xFFC04070, layer=-1)
    flies = app.world.spawn_batch(600, Firefly(), Facing(), *looks)
    rng = app.world.rng("start")
    flies[Position.xy] = rng.uniform(-12, 12, (len(flies), 2))
    flies[Sprite.tint] = rgba(255, rng.uniform(190, 255, len(flies)), 140)
    for x, y in ((-12, 3), (0, -4), (13, 4)):
        app.send(Drop(x, y))
    return app


if __name__ == "__main__":
    game = build()
    if sys.argv[1:]:
        game.step(150)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="Draw and click")
