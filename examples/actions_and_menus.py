"""Input actions, a HUD and menus. WASD or a stick moves, a click blinks to the mouse, Escape pauses."""

from dataclasses import dataclass

import numpy as np

from rabble.components import Position, Sprite
from rabble.engine import App, Grid, World
from rabble.engine.graphics import Playback, close_window, is_fullscreen, set_fullscreen
from rabble.engine.input import Bindings, ButtonAction, PointerAction, StickAction
from rabble.engine.ui import Bar, Button, Icon, Menu, Panel, Rebind, Slider, Toggle, add_ui
from rabble.systems.rendering import rendering_plugin

MOVE = StickAction("move")
RUN = ButtonAction("run", "shift", "right_trigger")
BLINK = ButtonAction("blink", "mouse_left", "pad_a")
AIM = PointerAction("aim")
SIZE = (32, 18)


@dataclass
class Hero:
    entity: int
    stamina: float = 1.0
    blinks: int = 3


@dataclass
class Refill:
    pass


def move_hero(world: World, dt: float) -> None:
    hero = world.resource(Hero)
    at = world.get(hero.entity, Position)
    running = RUN.held(world) and MOVE.held(world)
    hero.stamina = min(max(hero.stamina + (-0.5 if running else 0.2) * dt, 0), 1)
    speed = 10 if running and hero.stamina else 5
    x, y = np.add(at.xy, np.multiply(MOVE.value(world), speed * dt))
    if BLINK.pressed(world) and hero.blinks:
        hero.blinks -= 1
        x, y = AIM.value(world)
    at.xy = (min(max(x, 0), SIZE[0]), min(max(y, 0), SIZE[1]))


def refill(world: World, command: Refill) -> None:
    world.resource(Hero).blinks = 3


def add_menus(app: App, keys: Bindings) -> None:
    playback = app.world.resource(Playback)
    controls = Menu("Controls", *(Rebind(keys, slot) for slot in keys), visible=False)
    controls.children.append(
        Panel(Button("Defaults", keys.reset), Button("Back", controls.close), row=True, background=False)
    )
    pause: Menu = Menu(
        "Paused",
        Button("Resume", lambda: pause.close()),
        Slider("Speed", 1.0, lambda speed: setattr(playback, "speed", speed), low=0.5, high=2, step=0.25),
        Toggle("Fullscreen", lambda world: is_fullscreen(), set_fullscreen),
        Button("Controls", controls.open),
        Button("Quit", close_window),
        keys=("escape", "pad_start"),
    )
    add_ui(app, pause, controls)
    app.add_controls(lambda world, _: setattr(playback, "paused", bool(pause.visible)))


def build() -> App:
    app = App(Grid(np.ones(SIZE[::-1])))
    keys = Bindings(MOVE, RUN, BLINK, AIM)  # with file="keys.yaml" the player's changes would last
    app.add_plugins(rendering_plugin, keys)
    hero = app.add_resource(Hero(app.world.spawn(Position(16, 9), Sprite("circle", tint=0x78B2FFFF))))
    app.add_system(move_hero)
    app.add_command(Refill, refill)

    blinks = Panel(Icon("ring", height=22), lambda world: f"{hero.blinks} blinks", row=True, background=False)
    add_ui(app, Panel(Bar(lambda world: hero.stamina, text="Stamina"), blinks))
    add_ui(app, Button("Refill (R)", lambda: app.send(Refill()), keys="r"), anchor="top_right")
    add_ui(app, "WASD moves, Shift runs, a click blinks, Escape pauses", anchor="bottom")
    add_menus(app, keys)
    return app


if __name__ == "__main__":
    build().run(title="Actions and menus")
