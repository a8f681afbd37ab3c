"""The knights of knight.py, with their bodies and brains in knight.yaml. Save that while this runs.

A click sends an orc in at that place, and R tells the knights to run away.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rabble.components import BrainFSM, Position
from rabble.engine import App, Grid, Vec2, World
from rabble.engine.graphics import Camera, Canvas, Controls
from rabble.systems import default_plugins
from rabble.systems.decision import tell
from rabble.systems.rendering import drawn_positions
from rabble.systems.rules import add_rules, spawn, spawn_batch


@dataclass
class SendOrc:
    place: Vec2


@dataclass
class SoundRetreat:
    pass


def send_orc(world: World, command: SendOrc) -> None:
    spawn(world, "orc", Position(*command.place))


def sound_retreat(world: World, command: SoundRetreat) -> None:
    tell(world, world.query(BrainFSM), "run away")  # an orc has no transition for it


def read_controls(world: World, controls: Controls) -> None:
    for click in controls.pressed("mouse_left"):
        x, y = np.clip(world.resource(Camera).to_world(click.position), 1, (31, 17)).tolist()
        world.send(SendOrc((x, y)))
    if controls.pressed("r"):
        world.send(SoundRetreat())
    if controls.pressed("escape"):
        controls.quit()


def draw_states(world: World, canvas: Canvas) -> None:
    units = world.query(BrainFSM, Position)
    places = np.add(drawn_positions(world, canvas, units), (0, 0.9))
    canvas.text(units[BrainFSM.state], places, 0xC8D2DCFF, 15, anchor="center")
    hint = "Click: send an orc.  R: run away.  Or edit knight.yaml."
    canvas.screen.text(hint, (canvas.size[0] / 2, 16), size=22, anchor="top")


def build() -> App:
    app = App(Grid(np.ones((18, 32))))
    app.add_plugins(*default_plugins())
    add_rules(app, Path(__file__).with_name("knight.yaml"))
    app.add_command(SendOrc, send_orc)
    app.add_command(SoundRetreat, sound_retreat)
    app.add_controls(read_controls)
    app.add_draw(draw_states)
    app.world.resource(Camera).fit((0, 0, 32, 18))
    spawn_batch(app.world, "knight", 3, {Position.xy: [(5, 5), (3, 10), (2, 15)]})
    return app


if __name__ == "__main__":
    game = build()
    game.send(SendOrc((22, 3)))
    game.run(title="Knights")
