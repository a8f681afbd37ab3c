"""Fog of war. Click to send the scout. Forts are remembered as last seen, and raiders only shown in view.

Tab shows the raiders' fog, and then none. Give a file name, such as picture.png, to draw with no window.
"""

import sys

import numpy as np

from rabble.components import Faction, Footprint, Position, Sight, Sprite, Steering, Wander
from rabble.engine import App, Grid, World
from rabble.engine.graphics import Camera, Canvas, Controls
from rabble.systems import default_plugins
from rabble.systems.fog import explored_cells, fog_plugin, show_fog, shown_faction, sightings
from rabble.systems.navigation import MoveTo

NEXT_VIEW = {"blue": "red", "red": None, None: "blue"}
FORTS = [(21, 6), (44, 8), (40, 25), (25, 27)]


def read_controls(world: World, controls: Controls) -> None:
    if controls.pressed("mouse_left"):
        x, y = world.resource(Camera).to_world(controls.mouse).tolist()
        units = world.query(Faction, Steering)
        world.send(MoveTo(units.ids[units[Faction.name] == "blue"], (x, y)))
    if controls.pressed("tab"):
        show_fog(world, NEXT_VIEW[shown_faction(world)])
    if controls.pressed("escape"):
        controls.quit()


def draw_report(world: World, canvas: Canvas) -> None:
    known, explored = sightings(world, "blue"), explored_cells(world, "blue").mean()
    lost = known.where(~known.fixed & ~known.in_view)
    canvas.text("?", lost.position, 0xFF9088FF, 18, anchor="center")
    text = f"Click to scout, Tab for another view.   {explored:.0%} explored, {known.fixed.sum()} forts found"
    canvas.screen.text(text, (canvas.size[0] / 2, 8), size=18, anchor="top")


def build() -> App:
    costs = np.ones((32, 56))
    costs[:12, 14] = costs[20:, 30:32] = costs[9:12, 26:36] = costs[17:20, 12:15] = costs[16:18, 44:47] = (
        np.inf
    )
    app = App(Grid(costs), seed=3)
    app.add_plugins(*default_plugins(), fog_plugin)
    app.add_controls(read_controls)
    app.add_draw(draw_report)
    world = app.world
    scout = world.spawn(Position(4, 8), Faction("blue"), Steering(radius=0.45, max_speed=5), Sight(range=9))
    for x, y in FORTS:
        world.spawn(
            Position(x, y), Faction("red"), Footprint(2, 2), Sprite("square", scale=2, tint=0xC8483CFF)
        )
        raiders = world.spawn_batch(3, Faction("red"), Steering(radius=0.4), Sight(range=6), Wander())
        raiders[Position.xy] = raiders[Wander.home] = [(x + 2, y), (x - 2, y), (x, y + 2)]
    show_fog(world, "blue")
    app.send(MoveTo([scout], (36.5, 16.5)))
    return app


if __name__ == "__main__":
    game = build()
    if sys.argv[1:]:
        game.step(240)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="Scouting in fog")
