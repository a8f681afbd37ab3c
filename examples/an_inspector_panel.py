"""A plugin that adds a panel and an overlay to the inspector. Press F12, and click a sheep.

The panel only reads the world. Its button sends a command, so a replay or a rewind repeats the meal.
"""

from dataclasses import dataclass

import numpy as np

from rabble.components import Position, Sprite
from rabble.engine import App, Column, Component, Grid, World, column
from rabble.engine.graphics import Canvas
from rabble.systems.inspector import Inspection, add_overlay, add_panel
from rabble.systems.rendering import drawn_positions, rendering_plugin


class Hunger(Component, requires=(Position,)):
    level: Column[float] = column(0.0, low=0, high=1)


@dataclass
class Feed:
    sheep: int


@dataclass
class Filter:
    """The panel's own state, which is no part of the game's."""

    above: float = 0.5


def grow_hungry(world: World, dt: float) -> None:
    flock = world.query(Hunger)
    flock[Hunger.level] = np.minimum(flock[Hunger.level] + dt / 120, 1)


def feed(world: World, command: Feed) -> None:
    world.batch([command.sheep]).alive()[Hunger.level] = 0


def hunger_panel(inspection: Inspection) -> None:
    from imgui_bundle import imgui  # here, so that the game also runs without the extra

    world, wanted = inspection.world, inspection.keep(Filter)
    _, wanted.above = imgui.slider_float("Hungry above", wanted.above, 0, 1)
    flock = world.query(Hunger)
    imgui.text(f"{(flock[Hunger.level] > wanted.above).sum()} of {len(flock)} are hungry")
    if imgui.button("Find the hungriest"):
        inspection.select(flock.ids[flock[Hunger.level].argmax()], look=True)
    if inspection.selected:
        imgui.progress_bar(world.get(inspection.selected, Hunger).level)
        if imgui.button("Feed it"):
            inspection.app.send(Feed(inspection.selected))


def hunger_overlay(inspection: Inspection, canvas: Canvas) -> None:
    flock = inspection.world.query(Hunger)
    hungry = flock.where(flock[Hunger.level] > inspection.keep(Filter).above)
    canvas.circle(drawn_positions(inspection.world, canvas, hungry), 0.8, 0xFF7468FF, width=2)


def hunger_plugin(app: App) -> None:
    app.add_system(grow_hungry)
    app.add_command(Feed, feed)
    add_panel(app, "Hunger", hunger_panel, place="left")
    add_overlay(app, "Hungry sheep", hunger_overlay, shown=True)


def build() -> App:
    app = App(Grid(np.ones((18, 32))), seed=1)
    app.add_plugins(rendering_plugin, hunger_plugin)
    flock, rng = app.world.spawn_batch(40, Hunger(), Sprite("circle")), app.world.rng("start")
    flock[Position.xy] = rng.uniform((1, 1), (31, 17), (len(flock), 2))
    flock[Hunger.level] = rng.uniform(0, 0.7, len(flock))
    return app


if __name__ == "__main__":
    build().run(title="Press F12")
