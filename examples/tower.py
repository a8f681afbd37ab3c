"""Entities that refer to others: each tower keeps its target's id, and follows it with gather and accumulate.

Click to build a tower. Give a file name, such as picture.png, to draw with no window.
"""

import sys
from dataclasses import dataclass

import numpy as np

from rabble.components import Health, Position
from rabble.engine import NO_ENTITY, App, Column, Component, Entity, Phase, Vec2, World, column
from rabble.engine.graphics import Camera, Canvas, Controls, graphics_plugin

LENGTH, PRICE = 32.0, 10


class Creep(Component, requires=(Position, Health)):
    speed: Column[float] = column(3.0, low=0)


class Tower(Component, requires=(Position,)):
    reach: Column[float] = column(4.5, low=0)
    damage: Column[float] = column(60.0, low=0)  # a second
    target: Column[Entity] = column(NO_ENTITY)


@dataclass
class Score:  # a resource
    gold: int = 3 * PRICE
    escaped: int = 0


@dataclass
class Build:  # a command
    place: Vec2


@dataclass
class Gone:  # an event
    escaped: bool


def road(x: np.ndarray) -> np.ndarray:
    return np.column_stack([x, 9 + 4 * np.sin(x / 3)])


def build_tower(world: World, command: Build) -> None:
    score = world.resource(Score)
    if score.gold >= PRICE:
        score.gold -= PRICE
        world.spawn(Tower(), Position(*command.place))


def march(world: World, dt: float) -> None:
    if world.tick % world.ticks(0.6) == 0:
        world.spawn(Creep(world.rng("creeps").uniform(2, 3.5)), Health(80 + world.tick * dt * 3))
    creeps = world.query(Creep)
    creeps[Position.xy] = road(creeps[Position.x] + creeps[Creep.speed] * dt)


def aim(world: World, dt: float) -> None:
    towers, creeps = world.query(Tower), world.query(Creep)
    # A target that has died is infinitely far away.
    there = world.gather(Position.xy, towers[Tower.target], default=np.inf)
    idle = towers.where(np.linalg.norm(there - towers[Position.xy], axis=1) > towers[Tower.reach])
    idle[Tower.target] = NO_ENTITY
    if idle and creeps:
        distances = np.linalg.norm(idle[Position.xy][:, None] - creeps[Position.xy], axis=2)
        near = distances.min(axis=1) <= idle[Tower.reach]
        idle.where(near)[Tower.target] = creeps.ids[distances.argmin(axis=1)[near]]


def fire(world: World, dt: float) -> None:
    towers = world.query(Tower)
    # Three towers on one creep are three hits.
    world.accumulate(Health.current, towers[Tower.target], -towers[Tower.damage] * dt)


def clear_away(world: World, dt: float) -> None:
    creeps = world.query(Creep)
    gone = creeps.where((creeps[Health.current] <= 0) | (creeps[Position.x] > LENGTH))
    world.emit_many(Gone, escaped=gone[Health.current] > 0)
    world.despawn(gone)


def keep_score(world: World, dt: float) -> None:
    score = world.resource(Score)
    for event in world.events(Gone):
        score.escaped += event.escaped
        score.gold += not event.escaped


def draw(world: World, canvas: Canvas) -> None:
    towers, creeps, score = world.query(Tower), world.query(Creep), world.resource(Score)
    canvas.circle(road(np.linspace(-2, LENGTH + 2, 400)), 0.9, 0x5C4E3AFF)
    canvas.circle(towers[Position.xy], towers[Tower.reach], 0x6FB7FF20)
    firing = towers.where(world.exists(towers[Tower.target]))
    canvas.line(firing[Position.xy], world.gather(Position.xy, firing[Tower.target]), 0xFFE27AFF, width=3)
    canvas.circle(towers[Position.xy], 0.6, 0x6FB7FFFF)
    canvas.circle(creeps[Position.xy], 0.45, 0x401510FF)
    canvas.circle(creeps[Position.xy], 0.45 * creeps[Health.current] / creeps[Health.maximum], 0xFF5A48FF)
    words = f"Gold: {score.gold}    Escaped: {score.escaped}    Click to build a tower for {PRICE}"
    canvas.screen.text(words, (canvas.size[0] / 2, 24), size=22, anchor="top")


def read_controls(world: World, controls: Controls) -> None:
    for click in controls.pressed("mouse_left"):
        x, y = world.resource(Camera).to_world(click.position).tolist()
        world.send(Build((x, y)))


def tower_plugin(app: App) -> None:
    app.require(graphics_plugin)
    app.add_resource(Score())
    app.add_command(Build, build_tower)
    app.add_system(march)
    app.add_system(aim, phase=Phase.COMBAT)
    app.add_system(fire, phase=Phase.COMBAT)
    app.add_system(clear_away, phase=Phase.CLEANUP)
    app.add_system(keep_score, phase=Phase.CLEANUP)
    app.add_draw(draw)
    app.add_controls(read_controls)


if __name__ == "__main__":
    game = App(seed=1)
    game.add_plugins(tower_plugin)
    game.world.resource(Camera).fit((0, 0, LENGTH, 18))
    for place in ((14, 8.5), (23.5, 9.5)):
        game.send(Build(place))
    if sys.argv[1:]:
        game.step(600)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="Towers")
