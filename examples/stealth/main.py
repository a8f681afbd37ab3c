from dataclasses import dataclass

import numpy as np

from rabble.cli import launch
from rabble.components import Mover, Sight
from rabble.engine import App, PopScene, PushScene, Quit, ResetScenes, World, load_map
from rabble.engine.audio import Audio, audio_plugin
from rabble.engine.graphics import Atlas
from rabble.engine.input import Bindings, StickAction
from rabble.engine.ui import Bar, Button, Menu, add_ui
from rabble.systems import default_plugins
from rabble.systems.camera import camera_plugin
from rabble.systems.collisions import Entered, collisions_plugin
from rabble.systems.rendering import Terrain
from rabble.systems.rules import add_rules, spawn_from_map

LETTERS = {"T": "thief", "G": "guard", "*": "gem", "E": "exit"}
MOVE = StickAction("move")


def sneak(world: World, dt: float) -> None:
    world.query(Mover)[Mover.velocity] = np.multiply(MOVE.value(world), 4)


def menu(heading: str, *parts: Button | str) -> App:
    app = App()
    add_ui(app, Menu(heading, *parts))
    return app


def title(seed: int) -> App:
    goal = "Steal every gem, then take the stairs.\nWASD or the arrows move."
    return menu("Night Shift", goal, Button("Play", ResetScenes("play")), Button("Quit", Quit()))


def pause(seed: int) -> App:
    return menu("Paused", Button("Resume", PopScene(), keys="escape"), Button("Quit", Quit()))


def game_over(seed: int, verdict: str, seconds: float) -> App:
    again = Button("Play again", ResetScenes("play"))
    return menu(verdict, f"after {seconds:.0f} seconds", again, Button("Quit", Quit()))


@dataclass
class Heist:
    gems_left: int
    alarm: float = 0


def judge(world: World, dt: float) -> None:
    heist, seen = world.resource(Heist), world.query(Sight)[Sight.visible].any()
    heist.alarm = max(0, heist.alarm + (dt if seen else -dt / 4))
    for event in world.events(Entered):
        if event.trigger_layer == "gem":
            world.despawn(event.trigger)
            world.resource(Audio).play("pickup")
            heist.gems_left -= 1
        elif heist.gems_left == 0:
            world.send(PushScene("game_over", verdict="You got away!", seconds=world.tick * dt))
    if heist.alarm >= 1:
        world.send(PushScene("game_over", verdict="Caught!", seconds=world.tick * dt))


def play(seed: int) -> App:
    level = load_map("museum.map", objects=LETTERS)
    app = App(level.grid, seed=seed)
    app.add_plugins(*default_plugins(), collisions_plugin, camera_plugin, audio_plugin, Bindings(MOVE))
    app.world.resource(Atlas).load("art", pixels_per_unit=16, crisp=True)
    app.world.resource(Terrain).use_images("floor", "wall")
    add_rules(app, "rules.yaml")
    spawn_from_map(app.world, level)
    app.add_system(sneak)
    add_ui(app, Button("Pause", PushScene("pause"), keys="escape"), anchor="top_right")
    app.add_resource(Heist(gems_left=sum(thing.type == "gem" for thing in level.objects)))
    app.add_system(judge)
    add_ui(app, Bar(lambda world: world.resource(Heist).alarm, text="Alarm", color=0xE04838FF))
    add_ui(app, lambda world: f"Gems left: {world.resource(Heist).gems_left}")
    return app


if __name__ == "__main__":
    launch(title, play, pause, game_over, title="Night Shift")
