"""Paths and flow fields: one best path, and a crowd that finds its own way.

Right-click to send the crowd. Left-click to build or clear a wall. Space stops them.
M changes the search, whose explored cells are shaded. The white line is its path, smoothed.
Give a file name, such as picture.png, to draw with no window.
"""

import sys
from dataclasses import dataclass

import numpy as np

from rabble.components import Destination, Position, Sprite, Steering, Travel
from rabble.engine import App, Grid, World
from rabble.engine.graphics import Camera, Canvas, Controls
from rabble.systems import default_plugins
from rabble.systems.navigation import MoveTo, SearchMethod, Stop, find_path, flow_directions, smooth_path
from rabble.systems.rendering import SPRITES_ORDER

WIDTH, HEIGHT = 64, 36
METHODS = [method for method in SearchMethod if method != SearchMethod.JPS]  # the marsh rules that one out


@dataclass
class ToggleWall:
    x: int
    y: int


@dataclass
class Shown:
    method: int = 0


def grid_of(world: World) -> Grid:
    assert world.grid is not None
    return world.grid


def toggle_wall(world: World, command: ToggleWall) -> None:
    grid = grid_of(world)
    grid.set((command.x, command.y), 1.0 if grid.walls[command.y, command.x] else np.inf)


def draw_ground(world: World, canvas: Canvas) -> None:
    grid = grid_of(world)
    canvas.rect((0, 0), (WIDTH, HEIGHT), 0x2C3A2EFF)
    for cells, color in ((grid.costs > 1, 0x27505CFF), (grid.walls, 0x8A8578FF)):
        corners = np.argwhere(cells.T)
        canvas.rect(corners, corners + 1, color)

    goal = world.query(Destination)[Destination.goal][0]
    centers = np.mgrid[:WIDTH, :HEIGHT].T.reshape(-1, 2) + 0.5
    canvas.line(centers, centers + 0.6 * flow_directions(grid, goal).reshape(-1, 2), 0xFFFFFF38)
    canvas.circle(goal, 0.8, 0xFFD060FF, width=2)


def draw_path(world: World, canvas: Canvas) -> None:
    crowd = world.query(Destination)
    grid, method = grid_of(world), METHODS[world.resource(Shown).method]
    path = find_path(grid, crowd[Position.xy][0], crowd[Destination.goal][0], method=method, explored=True)
    assert path.explored is not None
    canvas.rect(path.explored, path.explored + 1, 0xFFD06020)
    canvas.line(path.cells[:-1] + 0.5, path.cells[1:] + 0.5, 0xFFD060FF, width=3)
    points = smooth_path(grid, path).points
    canvas.line(points[:-1], points[1:], 0xFFFFFFFF, width=2)
    counts = ", ".join(f"{(crowd[Destination.status] == way).sum()} {way.name.lower()}" for way in Travel)
    canvas.screen.text(
        f"{method}: {path.status}, cost {path.cost:.1f}, {len(path.explored)} cells explored.  {counts}\n"
        "Right-click to send them, left-click for a wall, space to stop, M for the next search",
        (20, 14),
    )


def read_controls(world: World, controls: Controls) -> None:
    crowd = world.query(Steering)
    for button in ("mouse_left", "mouse_right"):
        for click in controls.pressed(button):
            x, y = world.resource(Camera).to_world(click.position).tolist()
            if 0 <= x < WIDTH and 0 <= y < HEIGHT:
                world.send(
                    ToggleWall(int(x), int(y)) if button == "mouse_left" else MoveTo(crowd.ids, (x, y))
                )
    if controls.pressed("space"):
        world.send(Stop(crowd.ids))
    if controls.pressed("m"):
        shown = world.resource(Shown)
        shown.method = (shown.method + 1) % len(METHODS)
    if controls.pressed("escape"):
        controls.quit()


def build() -> App:
    costs = np.ones((HEIGHT, WIDTH))
    costs[:22, 22:24] = costs[30:, 22:24] = costs[12:, 44:46] = np.inf
    costs[16:27, 33:44] = 4  # a marsh
    app = App(Grid(costs))
    app.add_plugins(*default_plugins())
    app.add_resource(Shown(), transient=True)
    app.add_command(ToggleWall, toggle_wall)
    app.add_draw(draw_ground, order=SPRITES_ORDER - 1)
    app.add_draw(draw_path, order=SPRITES_ORDER + 1)
    app.add_controls(read_controls)
    app.world.resource(Camera).fit((0, -3, WIDTH, HEIGHT + 1))

    looks = Sprite("triangle", scale=0.8, tint=0x7FC4FFFF)
    crowd = app.world.spawn_batch(180, Steering(radius=0.4, max_speed=4.0), looks)
    crowd[Position.xy] = np.mgrid[:12, :15].reshape(2, -1).T * 1.1 + 2
    app.send(MoveTo(crowd.ids, (56.5, 27.5)))
    return app


if __name__ == "__main__":
    game = build()
    if sys.argv[1:]:
        game.step(300)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="Find a path")
