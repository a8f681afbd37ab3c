from dataclasses import dataclass

import numpy as np

from rabble.cli import launch
from rabble.components import Facing, Mover, Position, Sight
from rabble.engine import App, PopScene, PushScene, Quit, ResetScenes, World, load_map
from rabble.engine.audio import Audio, audio_plugin
from rabble.engine.graphics import Atlas, Canvas, TileLayer
from rabble.engine.input import Bindings, StickAction
from rabble.engine.ui import Bar, Button, Menu, add_ui
from rabble.systems import default_plugins
from rabble.systems.camera import camera_plugin
from rabble.systems.collisions import Entered, collisions_plugin
from rabble.systems.perception import raycast
from rabble.systems.rendering import Terrain, drawn_positions
from rabble.systems.rules import add_rules, archetype_names, spawn

LETTERS = {"T": ("thief", 1), "G": ("guard", 1), "*": ("gem", 1), "E": ("exit", 1)}
MOVE = StickAction("move")


def sneak(world: World, dt: float) -> None:
    world.query(Mover)[Mover.velocity] = np.multiply(MOVE.value(world), 4)


def draw_cones(world: World, canvas: Canvas) -> None:
    guards = world.query(Sight)
    for guard, eye in zip(guards, drawn_positions(world, canvas, guards), strict=True):
        sight = world.get(guard, Sight)
        angles = world.get(guard, Facing).angle + np.linspace(-0.49, 0.49, 50) * sight.angle
        rays = raycast(world.grid, eye, eye + sight.range * np.column_stack([np.cos(angles), np.sin(angles)]))
        canvas.cone(eye, rays.distance, angles, sight.angle / 50, 0xFF403080 if sight.visible else 0xFFE08050)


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
    grid = load_map("museum.map", legend=LETTERS).grid
    app = App(grid, seed=seed)
    app.add_plugins(*default_plugins(), collisions_plugin, camera_plugin, audio_plugin, Bindings(MOVE))
    app.world.resource(Atlas).load("art", pixels_per_unit=16, crisp=True)
    app.world.resource(Terrain).use([TileLayer(["floor", "wall"], grid.walls.astype(int))])
    add_rules(app, "rules.yaml")
    for name in archetype_names(app.world):
        for y, x in np.argwhere(grid.terrain_mask(name)):
            spawn(app.world, name, Position(x + 0.5, y + 0.5))
    app.add_system(sneak)
    app.add_draw(draw_cones, order=-150)
    add_ui(app, Button("Pause", PushScene("pause"), keys="escape"), anchor="top_right")
    app.add_resource(Heist(gems_left=int(grid.terrain_mask("gem").sum())))
    app.add_system(judge)
    add_ui(app, Bar(lambda world: world.resource(Heist).alarm, text="Alarm", color=0xE04838FF))
    add_ui(app, lambda world: f"Gems left: {world.resource(Heist).gems_left}")
    return app


if __name__ == "__main__":
    launch(title, play, pause, game_over, title="Night Shift")
