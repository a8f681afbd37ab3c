"""The manual's first brain: knights who patrol, attack, and run away when told to.

A click sends an orc in at that place, and R tells the knights to run away.
Give a file name, such as picture.png, to draw with no window.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rabble.components import BrainFSM, Faction, Health, Position, Sight, Sprite, Steering, Weapon
from rabble.engine import App, Batch, Column, Component, Grid, Vec2, World, column
from rabble.engine.graphics import Camera, Canvas, Controls
from rabble.systems import default_plugins
from rabble.systems import standard as do
from rabble.systems.decision import (
    State,
    StateMachine,
    Status,
    Transition,
    Unit,
    add_brains,
    tell,
    tell_nearby,
)
from rabble.systems.rendering import drawn_positions

ROUND = [(6, 5), (26, 5), (26, 13), (6, 13)]


class Speech(Component):
    words: Column[str] = column("")
    tick: Column[int] = column(0)


def shout(words: str) -> Callable[[Unit], None]:
    def shouting(knight: Unit) -> None:
        tell_nearby(knight.world, knight.id, words, radius=12)
        knight[Speech.words], knight[Speech.tick] = words, knight.world.tick

    return shouting


def sees_enemy(world: World, knights: Batch) -> NDArray[np.bool_]:
    return knights[Sight.visible]


BACK_TO_DUTY = [Transition("on duty", on=Status.SUCCESS), Transition("on duty", on=Status.FAILURE)]

KNIGHT = StateMachine(
    "knight",
    State(
        "on duty",
        State("patrol", tree=do.patrol(ROUND, pace=0.6), exit=shout("leaving the patrol")),
        State("assist", tree=do.go_to_sender(), transitions=BACK_TO_DUTY),
        transitions=[Transition("attack", when=sees_enemy), Transition("assist", on="help")],
    ),
    State(
        "attack",
        enter=shout("help"),
        tree=do.attack(),
        exit=shout("medic"),
        transitions=BACK_TO_DUTY,
    ),
    State("run away", tree=do.go_home(), transitions=Transition("on duty", after=8)),
    transitions=Transition("run away", on="run away"),
    blackboard=Speech,
)

ORC = StateMachine("orc", State("lurk", tree=do.territory(approach=7, attack=5)))


@dataclass
class SendOrc:
    place: Vec2


@dataclass
class SoundRetreat:
    pass


def send_orc(world: World, command: SendOrc) -> None:
    body = Position(*command.place), Health(120), Weapon(damage=6), Sprite("square", tint=0x8FCB4AFF)
    world.spawn(BrainFSM("orc"), Faction("orcs"), *body)


def sound_retreat(world: World, command: SoundRetreat) -> None:
    tell(world, world.query(Speech), "run away")


def read_controls(world: World, controls: Controls) -> None:
    for click in controls.pressed("mouse_left"):
        x, y = np.clip(world.resource(Camera).to_world(click.position), 1, (31, 17)).tolist()
        world.send(SendOrc((x, y)))
    if controls.pressed("r"):
        world.send(SoundRetreat())
    if controls.pressed("escape"):
        controls.quit()


def draw_words(world: World, canvas: Canvas) -> None:
    knights = world.query(Speech)
    for knight, place in zip(knights, drawn_positions(world, canvas, knights), strict=True):
        speech = world.get(knight, Speech)
        canvas.text(
            world.get(knight, BrainFSM).state, np.add(place, (0, 0.9)), 0xC8D2DCFF, 15, anchor="center"
        )
        if speech.words and world.tick - speech.tick < world.ticks(1.5):
            canvas.text(f"{speech.words}!", place - (0, 1), 0xFFD24AFF, 20, anchor="center")
    canvas.screen.text("Click: send an orc.  R: run away.", (canvas.size[0] / 2, 16), size=22, anchor="top")


def build() -> App:
    app = App(Grid(np.ones((18, 32))))
    app.add_plugins(*default_plugins())
    add_brains(app, KNIGHT, ORC)
    app.add_command(SendOrc, send_orc)
    app.add_command(SoundRetreat, sound_retreat)
    app.add_controls(read_controls)
    app.add_draw(draw_words)
    app.world.resource(Camera).fit((0, 0, 32, 18))
    body = Faction("knights"), Steering(max_speed=3), Sight(range=5), Health(100), Weapon(damage=15)
    knights = app.world.spawn_batch(3, BrainFSM("knight"), *body, Sprite("triangle", tint=0x9FD8FFFF))
    knights[Position.xy] = [(5, 5), (3, 10), (2, 15)]
    return app


if __name__ == "__main__":
    game = build()
    game.send(SendOrc((22, 3)))
    if sys.argv[1:]:
        game.step(230)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="Knights")
