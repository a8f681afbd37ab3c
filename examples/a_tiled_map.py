"""A level made in Tiled: its art, walls, costs and objects all come from village/village.tmx.

The villagers walk from their camp to the treasure. Click to send them elsewhere; hold space to see the grid.
A right click opens or blocks a cell, and the map's `when_opened` and `when_blocked` properties pick its art.
Give a file name, such as picture.png, to draw with no window.
"""

import math
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rabble.components import Faction, Position, Steering
from rabble.engine import App, World, load_map
from rabble.engine.graphics import Camera, Canvas, Controls, camera_controls
from rabble.systems import default_plugins
from rabble.systems.navigation import MoveTo
from rabble.systems.rendering import Terrain


@dataclass
class Overlay:
    shown: bool = False


@dataclass
class Toggle:
    x: int
    y: int


def toggle(world: World, cell: Toggle) -> None:
    grid = world.grid
    if grid is not None and 0 <= cell.x < grid.width and 0 <= cell.y < grid.height:
        grid.set((cell.x, cell.y), 1.0 if grid.walls[cell.y, cell.x] else np.inf)


def read_controls(world: World, controls: Controls) -> None:
    world.resource(Overlay).shown = controls.held("space")
    for click in controls.pressed("mouse_left"):
        x, y = world.resource(Camera).to_world(click.position)
        world.send(MoveTo(world.query(Steering).ids, (x, y)))
    for click in controls.pressed("mouse_right"):
        x, y = world.resource(Camera).to_world(click.position)
        world.send(Toggle(math.floor(x), math.floor(y)))


def draw_grid(world: World, canvas: Canvas) -> None:
    if world.grid is not None and world.resource(Overlay).shown:
        walls, ground = np.argwhere(world.grid.walls.T), np.argwhere(~world.grid.walls.T)
        canvas.rect(walls, walls + 1, 0xFF303070)
        costs = [f"{world.grid.costs[y, x]:g}" for x, y in ground]
        canvas.text(costs, ground + 0.5, size=12, anchor="center")
    canvas.screen.text(
        "Click: send the villagers. Right click: build or clear. Space: walls and costs", (20, 14)
    )


level = load_map(Path(__file__).parent / "village" / "village.tmx")
places = {thing.name: thing for thing in level.objects}

game = App(level.grid, seed=1)
game.add_plugins(*default_plugins())
game.world.resource(Terrain).use(level)
game.add_resource(Overlay(), transient=True)
game.add_command(Toggle, toggle)
game.add_controls(read_controls)
game.add_controls(camera_controls)
game.add_draw(draw_grid)

camp = places["camp"]
villagers = game.world.spawn_batch(
    camp.properties["count"], Position(), Steering(radius=0.3, max_speed=4.0), Faction("red")
)
villagers[Position.xy] = game.world.rng("camp").uniform(camp.bounds[:2], camp.bounds[2:], (len(villagers), 2))
game.send(MoveTo(villagers.ids, places["treasure"].center))

if __name__ == "__main__":
    if len(sys.argv) > 1:
        game.step(130)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="A Tiled map")
