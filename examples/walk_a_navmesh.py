"""A navmesh: a walker goes round rocks and mud, and jumps a river.

Right-click to send it. Left-click to drop a crate. Space clears the crates.
Give a file name, such as picture.png, to draw with no window.
"""

import math
import sys
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from rabble.components import Position, Sprite
from rabble.engine import App, World
from rabble.engine.graphics import Camera, Canvas, Controls
from rabble.systems.navigation.mesh import Link, MeshPath, NavMesh, Volume
from rabble.systems.rendering import SPRITES_ORDER, rendering_plugin

RADIUS, SPEED = 0.6, 8.0
BANKS = [
    [(0, 0), (36, 0), (33, 12), (38, 24), (35, 34), (0, 34)],
    [(40, 0), (64, 0), (64, 34), (39, 34), (42, 24), (37, 12)],
]
ROCKS = [
    [(8, 12), (13, 9), (16, 15), (12, 29), (7, 24)],
    [(20, 3), (27, 4), (25, 10), (21, 9)],
    [(46, 9), (57, 6), (58, 9), (50, 12), (51, 22), (47, 23)],
]
MUD = Volume([(19, 16), (27, 14), (31, 22), (27, 29), (19, 26)], cost=4)
JUMPS = [Link((32, 12), (38, 12)), Link((35, 30), (41, 30))]


@dataclass
class Level:
    """All that changes. The mesh is made from it, so a save needs no more."""

    goal: tuple[float, float] = (56.0, 15.0)
    crates: list[Volume] = field(default_factory=list)
    jump: list[float] = field(default_factory=list)  # where the walker will land


@dataclass
class Click:
    name: str
    x: float = 0.0
    y: float = 0.0


def obey(world: World, click: Click) -> None:
    level = world.resource(Level)
    if click.name == "mouse_right":
        level.goal = (click.x, click.y)
    elif click.name == "mouse_left":
        level.crates.append(Volume(np.add([(-1, -1), (1, -1), (1, 1), (-1, 1)], (click.x, click.y))))
    else:
        level.crates.clear()


def current_mesh(world: World) -> NavMesh:
    return world.resource(NavMesh).changed(world.resource(Level).crates, JUMPS)


def way_ahead(world: World) -> MeshPath:
    level = world.resource(Level)
    start = level.jump or world.query(Sprite)[Position.xy][0]
    return current_mesh(world).find_path(start, level.goal, snap=3)  # a crate may fall on the walker


def walk(world: World, dt: float) -> None:
    level, walker = world.resource(Level), world.query(Sprite)
    here, target = walker[Position.xy][0], np.array(level.jump)
    if not level.jump:
        path = way_ahead(world)
        ahead = [index for index, point in enumerate(path.points) if math.dist(point, here) > 1e-3]
        if not ahead:
            return
        target = path.points[ahead[0]]
        if ahead[0] - 1 in dict(path.links):
            level.jump = target.tolist()
    share = min(1.0, SPEED * dt / math.dist(here, target))
    walker[Position.xy] = here + share * (target - here)
    if share == 1:
        level.jump = []
    walker[Sprite.scale] = 2 * RADIUS * (1.5 if level.jump else 1.0)


def outline(canvas: Canvas, corners: ArrayLike, color: int, width: float) -> None:
    canvas.line(corners, np.roll(corners, 1, axis=0), color, width=width)


def draw(world: World, canvas: Canvas) -> None:
    mesh, path, level = current_mesh(world), way_ahead(world), world.resource(Level)
    for cell, cost in zip(mesh.cells, mesh.costs, strict=True):
        outline(canvas, cell, 0x4C8060FF if cost == 1 else 0xB07838FF, 1)
    outline(canvas, MUD.outline, 0xB07838FF, 3)
    canvas.text("mud", np.mean(MUD.outline, axis=0), 0xE0A868FF, anchor="center")
    for shape in BANKS + ROCKS:
        outline(canvas, shape, 0xA8A498FF, 3)
    for crate in level.crates:
        canvas.rect(crate.outline[0], crate.outline[2], 0xC09060FF)
    canvas.line(path.points[:-1], path.points[1:], 0xFFD060FF, width=3)
    for link in JUMPS:
        canvas.line(link.start, link.end, 0x70B8FFFF, width=2)
        canvas.circle([link.start, link.end], 0.35, 0x70B8FFFF)
    canvas.circle(level.goal, 0.8, 0xFFD060FF, width=2)
    canvas.screen.text(
        f"{len(mesh.cells)} cells. The path is {path.status}, and costs {path.cost:.1f}. "
        f"Jumps ahead: {len(path.links)}\nRight-click to walk, left-click for a crate, space to clear them",
        (20, 14),
    )


def read_controls(world: World, controls: Controls) -> None:
    for name in ("mouse_left", "mouse_right", "space"):
        for event in controls.pressed(name):
            world.send(Click(name, *world.resource(Camera).to_world(event.position).tolist()))
    if controls.pressed("escape"):
        controls.quit()


def build() -> App:
    app = App()
    app.add_plugins(rendering_plugin)
    app.add_resource(Level())
    app.add_resource(NavMesh.from_polygons(BANKS, ROCKS, RADIUS, areas=[MUD]), transient=True)
    app.add_command(Click, obey)
    app.add_system(walk)
    app.add_draw(draw, order=SPRITES_ORDER - 1)
    app.add_controls(read_controls)
    app.world.resource(Camera).fit((-1, -5, 65, 35))
    app.world.spawn(Position(3, 22), Sprite("circle", scale=2 * RADIUS, tint=0xFFFFFFFF))
    app.send(Click("mouse_left", 43, 10))
    return app


if __name__ == "__main__":
    game = build()
    if sys.argv[1:]:
        game.step(20)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="Walk a navmesh")
