"""A navmesh: a troop goes round rocks and mud, jumps a river, or waits for the ferry.

Right-click to send it. Left-click to drop a crate. Space clears the crates. J bars the jump, or opens it.
Give a file name, such as picture.png, to draw with no window.
"""

import sys
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rabble.components import Carver, Crossing, Destination, Position, Sprite, Steering
from rabble.engine import App, World
from rabble.engine.graphics import Camera, Canvas, Controls
from rabble.systems import default_plugins
from rabble.systems.navigation import (
    LinkCrossed,
    Movement,
    MoveTo,
    add_movements,
    close_way,
    current_way,
    open_way,
    way_ahead,
)
from rabble.systems.navigation.mesh import Link, NavMesh, Volume
from rabble.systems.rendering import SPRITES_ORDER

RADIUS, SPEED = 0.5, 7.0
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
JUMP, FERRY = Link((32, 12), (38, 12)), Link((35, 30), (41, 30), "ferry")
FERRY_SECONDS = 3


@dataclass
class River:
    barred: bool = False
    crossings: int = 0


@dataclass
class Press:
    name: str
    x: float = 0.0
    y: float = 0.0


def obey(world: World, press: Press) -> None:
    if press.name == "mouse_left":
        world.spawn(Position(press.x, press.y), Carver((2, 2)), Sprite("square", scale=2, tint=0xC09060FF))
    elif press.name == "space":
        world.despawn(world.query(Carver))
    else:
        river = world.resource(River)
        river.barred = not river.barred
        (close_way if river.barred else open_way)(world, "foot", JUMP)


def cross_the_river(world: World, dt: float) -> None:
    riders = world.query(Crossing)
    waiting = riders.where((riders[Crossing.kind] == "ferry") & (riders[Crossing.progress] == 0))
    waiting[Crossing.held] = world.tick % world.ticks(FERRY_SECONDS) != 0
    jumpers = riders.where(riders[Crossing.kind] == "jump")
    jumpers[Crossing.speed] = 10
    jumpers[Sprite.scale] = 2 * RADIUS * (1 + np.sin(np.pi * jumpers[Crossing.progress]))

    (landed,) = world.event_arrays(LinkCrossed, "entity")
    world.batch(landed)[Sprite.scale] = 2 * RADIUS
    world.resource(River).crossings += len(landed)


def outline(canvas: Canvas, corners: ArrayLike, color: int, width: float) -> None:
    canvas.line(corners, np.roll(corners, 1, axis=0), color, width=width)


def draw(world: World, canvas: Canvas) -> None:
    mesh, river, troop = current_way(world, "foot"), world.resource(River), world.query(Steering)
    assert isinstance(mesh, NavMesh)
    for cell, cost in zip(mesh.cells, mesh.costs, strict=True):
        outline(canvas, cell, 0x4C8060FF if cost == 1 else 0xB07838FF, 1)
    outline(canvas, MUD.outline, 0xB07838FF, 3)
    canvas.text("mud", np.mean(MUD.outline, axis=0), 0xE0A868FF, anchor="center")
    for shape in BANKS + ROCKS:
        outline(canvas, shape, 0xA8A498FF, 3)
    for link in (JUMP, FERRY):
        color = 0xE06050FF if link == JUMP and river.barred else 0x70B8FFFF
        canvas.line(link.start, link.end, color, width=2)
        canvas.circle([link.start, link.end], 0.35, color)
        canvas.text(link.kind, np.add(link.end, (1, 0.8)), color)
    for walker in troop:
        line = way_ahead(world, walker)
        canvas.line(line[:-1], line[1:], 0xFFD06038, width=2)
    canvas.circle(troop[Destination.goal][0], 0.8, 0xFFD060FF, width=2)
    canvas.screen.text(
        f"{len(mesh.cells)} cells. {river.crossings} have crossed the river\n"
        "Right-click to walk, left-click for a crate, space to clear them, J to bar the jump",
        (20, 14),
    )


def read_controls(world: World, controls: Controls) -> None:
    for name in ("mouse_left", "mouse_right", "space", "j"):
        for event in controls.pressed(name):
            x, y = world.resource(Camera).to_world(event.position).tolist()
            world.send(
                MoveTo(world.query(Steering).ids, (x, y)) if name == "mouse_right" else Press(name, x, y)
            )
    if controls.pressed("escape"):
        controls.quit()


def build() -> App:
    app = App()
    app.add_plugins(*default_plugins())
    mesh = NavMesh.from_polygons(BANKS, ROCKS, RADIUS, areas=[MUD]).changed(links=[JUMP, FERRY])
    add_movements(app, Movement("foot", follows=mesh))
    app.add_resource(River())
    app.add_command(Press, obey)
    app.add_system(cross_the_river)
    app.add_draw(draw, order=SPRITES_ORDER - 1)
    app.add_controls(read_controls)
    app.world.resource(Camera).fit((-1, -5, 65, 35))

    body = Steering(radius=RADIUS, max_speed=SPEED, movement="foot")
    troop = app.world.spawn_batch(40, body, Sprite("triangle", scale=2 * RADIUS))
    troop[Position.xy] = np.mgrid[1:6, 14:30:2].reshape(2, -1).T * (1.1, 1)
    app.send(Press("mouse_left", 43, 10))
    app.send(MoveTo(troop.ids, (56, 15)))
    return app


if __name__ == "__main__":
    game = build()
    if sys.argv[1:]:
        game.step(190)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="Walk a navmesh")
