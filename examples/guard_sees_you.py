"""Sight: guards with view cones, walls to hide behind, and a memory of where you were.

Take the coins without being caught. WASD moves.
Give a file name, such as picture.png, to draw with no window.
"""

import sys
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rabble.components import Facing, Faction, Position, Sight, Sprite, Think, ViewCone
from rabble.engine import NO_ENTITY, App, Batch, Column, Component, Grid, Vec2, World, column
from rabble.engine.graphics import Camera, Canvas, Controls
from rabble.systems.perception import SpatialIndex, line_of_sight, perception_plugin
from rabble.systems.rendering import SPRITES_ORDER, drawn_positions, rendering_plugin

YARD = """
################################
#..............................#
#..........$.......#.......$...#
#..................#...........#
#....###...........#....G......#
#....###.....G.....#...........#
#....###...........####...###..#
#..............................#
#.T.......##...................#
#.........##.....$.....##......#
#......................##......#
#....#.........G...............#
#....#.....................G...#
#....#####.........##..........#
#..$...............##....$.....#
#..............................#
################################
"""
CELLS = np.array([list(row) for row in YARD.split()])
THIEF_SPEED, GUARD_SPEED, TURN_SPEED = 4.5, 3.2, 0.8
CALM, SEARCHING, CHASING = 0x9FD8FFFF, 0xFFD24AFF, 0xFF5A48FF


class Thief(Component):
    heading: Column[Vec2] = column((0.0, 0.0))
    caught: Column[int] = column(0)


class Coin(Component):
    """A tag."""


@dataclass
class Sneak:
    x: float
    y: float


def places_of(letter: str) -> NDArray[np.floating]:
    return np.argwhere(letter == CELLS.T) + 0.5


def sneak(world: World, command: Sneak) -> None:
    world.query(Thief)[Thief.heading] = np.array([command.x, command.y]) / max(
        np.hypot(command.x, command.y), 1
    )


def walk(world: World, walkers: Batch, steps: NDArray[np.floating]) -> None:
    for step in (steps * (1, 0), steps * (0, 1)):  # an axis at a time, to slide along walls
        here = walkers[Position.xy]
        clear = line_of_sight(world.grid, here, here + step + 0.3 * np.sign(step))
        walkers[Position.xy] = here + step * clear[:, None]


def keep_watch(world: World, dt: float) -> None:
    guards = world.query(Sight)
    searching = (guards[Sight.target] != NO_ENTITY) & (guards[Sight.distance] > 0.5)
    guards.where(~searching)[Facing.angle] += TURN_SPEED * dt
    hunters = guards.where(searching)
    dx, dy = (hunters[Sight.last_seen] - hunters[Position.xy]).T
    hunters[Facing.angle] = angle = np.arctan2(dy, dx)
    walk(world, hunters, np.column_stack([np.cos(angle), np.sin(angle)]) * GUARD_SPEED * dt)


def steal(world: World, dt: float) -> None:
    thieves = world.query(Thief)
    walk(world, thieves, thieves[Thief.heading] * THIEF_SPEED * dt)
    world.despawn(SpatialIndex.of(world.query(Coin)).within(thieves[Position.xy], 0.7).ids)
    caught = thieves.where(SpatialIndex.of(world.query(Sight)).within(thieves[Position.xy], 0.7).counts > 0)
    if caught:
        caught[Thief.caught] += 1
        caught[Position.xy] = places_of("T")[0]
        guards = world.query(Sight)
        guards[Position.xy], guards[Sight.target] = places_of("G"), NO_ENTITY


def draw_suspicions(world: World, canvas: Canvas) -> None:
    guards = world.query(Sight)
    guards = guards.where(guards[Sight.target] != NO_ENTITY)
    colors = np.where(guards[Sight.visible], CHASING, SEARCHING)
    canvas.circle(guards[Sight.last_seen], 0.6, colors, width=2)
    above = drawn_positions(world, canvas, guards) - (0, 0.9)
    canvas.text(np.where(guards[Sight.visible], "!", "?"), above, colors, 28, anchor="center")


def draw_score(world: World, canvas: Canvas) -> None:
    coins, caught = len(world.query(Coin)), world.query(Thief)[Thief.caught].sum()
    goal = f"WASD to sneak.  Coins left: {coins}." if coins else "You got them all!"
    canvas.screen.text(f"{goal}  Times caught: {caught}", (canvas.size[0] / 2, 24), size=22, anchor="top")


def read_controls(world: World, controls: Controls) -> None:
    if controls.events:
        world.send(Sneak(controls.held("d") - controls.held("a"), controls.held("s") - controls.held("w")))
    if controls.pressed("escape"):
        controls.quit()


def build() -> App:
    app = App(Grid(np.where(CELLS == "#", np.inf, 1.0)))
    app.add_plugins(perception_plugin, rendering_plugin)
    app.add_command(Sneak, sneak)
    app.add_system(keep_watch)
    app.add_system(steal)
    app.add_draw(draw_suspicions, order=SPRITES_ORDER - 1)
    app.add_draw(draw_score)
    app.add_controls(read_controls)

    world = app.world
    world.resource(Camera).fit((0, 0, CELLS.shape[1], CELLS.shape[0]))
    world.spawn(Thief(), Position(*places_of("T")[0]), Faction("thieves"), Sprite("circle", scale=0.7))
    coins = world.spawn_batch(
        len(places_of("$")), Coin(), Position(), Sprite("ring", scale=0.5, tint=SEARCHING)
    )
    coins[Position.xy] = places_of("$")
    eyes = Sight(range=9, angle=np.radians(70), memory=4), Think(0.1), Faction("guards")
    cone = ViewCone(*(color & 0xFFFFFF50 for color in (CALM, SEARCHING, CHASING)))
    guards = world.spawn_batch(len(places_of("G")), *eyes, cone, Sprite("triangle", scale=0.9, tint=CALM))
    guards[Position.xy] = places_of("G")
    guards[Facing.angle] = [1.2, 1.6, 1.0, 3.0]
    return app


if __name__ == "__main__":
    game = build()
    if sys.argv[1:]:
        game.send(Sneak(1, -0.2))
        game.step(55)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="The guard sees you")
