"""Cover and tactics, with their debug drawing. The brains are in take_cover.yaml: edit it as it plays.

WASD walks, and you look toward the mouse. A click shoots the nearest enemy in sight, and the wounded hide
to heal. Space opens and shuts the door. Give a file name, such as picture.png, to draw with no window.
"""

import math
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rabble.components import (
    Awareness,
    BTree,
    Facing,
    Health,
    Position,
    Protagonist,
    Sight,
    Steering,
    SteerMode,
    Weapon,
)
from rabble.engine import NO_ENTITY, App, Grid, Phase, Vec2, World
from rabble.engine.graphics import Atlas, Camera, Canvas, Controls
from rabble.systems import default_plugins
from rabble.systems.cover import draw_cover
from rabble.systems.rendering import SPRITES_ORDER, drawn_positions
from rabble.systems.rules import add_rules, spawn_batch
from rabble.systems.senses import inform

MAP = """
########################################
#......................#...............#
#...##.................#......##.......#
#...##.....######......#......##..F....#
#......................D...............#
#......................#...............#
#.................##...#####..####.....#
#....#............##...................#
#....#.............................S...#
#....#..................#..............#
#..........@............#....##....F...#
#.......................#....##........#
#..................................S...#
#...##.............#...................#
#...##.............#......#######..F...#
#..........#####...#...................#
#......................##.........T....#
#......................##..............#
#.....##.......................##...T..#
#......................................#
########################################
"""
CELLS = np.array([list(row) for row in MAP.split()])
KINDS = {"@": "hero", "S": "shooter", "F": "flanker", "T": "tactician"}


@dataclass
class Walk:
    heading: Vec2
    looking_at: Vec2
    shooting: bool = False


@dataclass
class SwingDoor:
    pass


def places_of(letter: str) -> NDArray[np.floating]:
    return np.argwhere(letter == CELLS)[:, ::-1] + 0.5


def walk(world: World, command: Walk) -> None:
    hero = world.query(Protagonist)
    hero[Steering.target] = hero[Position.xy] + np.multiply(command.heading, 2)
    hero[Steering.mode] = SteerMode.SEEK if any(command.heading) else SteerMode.IDLE
    x, y = command.looking_at - hero[Position.xy][0]
    hero[Facing.angle] = math.atan2(y, x)
    hero[Weapon.target] = hero[Sight.target] if command.shooting else NO_ENTITY


def swing_door(world: World, command: SwingDoor) -> None:
    assert world.grid is not None
    world.grid.set(places_of("D"), np.where(world.grid.walls[CELLS == "D"], 1, np.inf))


def keep_going(world: World, dt: float) -> None:
    """Nobody dies here, and a radio tells the enemy where you are every two seconds."""
    hero, everyone = world.query(Protagonist), world.query(Health)
    everyone[Health.current] = np.maximum(everyone[Health.current], 1)
    hero[Health.current] = 100
    if world.tick % world.ticks(2) == 0:
        inform(world, world.query(Awareness, BTree), hero[Position.xy][0], hero.ids[0])


def draw_labels(world: World, canvas: Canvas) -> None:
    enemies = world.query(BTree)
    labels = [each.split("/")[-1].split("#")[0].replace("_", " ") for each in enemies[BTree.running].tolist()]
    canvas.text(labels, drawn_positions(world, canvas, enemies) - (0, 1.15), 0xFFFFFFFF, 14, anchor="center")
    text = (
        "WASD walks, the mouse looks, a click shoots, Space works the door.   Green is hidden, red exposed."
    )
    canvas.screen.text(text, (canvas.size[0] / 2, 8), size=18, anchor="top")


def read_controls(world: World, controls: Controls) -> None:
    heading = controls.held("d") - controls.held("a"), controls.held("s") - controls.held("w")
    x, y = world.resource(Camera).to_world(controls.mouse).tolist()
    world.send(Walk(heading, (x, y), controls.held("mouse_left")))
    if controls.pressed("space"):
        world.send(SwingDoor())
    if controls.pressed("escape"):
        controls.quit()


def build() -> App:
    app = App(Grid(np.where(np.isin(CELLS, ["#", "D"]), np.inf, 1.0)))
    app.add_plugins(*default_plugins())
    add_rules(app, Path(__file__).with_suffix(".yaml"))
    app.add_command(Walk, walk)
    app.add_command(SwingDoor, swing_door)
    app.add_system(keep_going, phase=Phase.CLEANUP, before="deaths")
    app.add_draw(draw_cover, order=SPRITES_ORDER - 1)
    app.add_draw(draw_labels)
    app.add_controls(read_controls)
    app.world.resource(Atlas).add("shot", np.full((3, 10, 3), (255, 235, 170), np.uint8), pixels_per_unit=24)
    app.world.resource(Camera).fit((0, -1.5, CELLS.shape[1], CELLS.shape[0]))
    for letter, kind in KINDS.items():
        spawn_batch(app.world, kind, len(places_of(letter)), {Position.xy: places_of(letter)})
    return app


if __name__ == "__main__":
    game = build()
    if sys.argv[1:]:
        game.step(120)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="Take cover")
