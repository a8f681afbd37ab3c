"""A waypoint graph: couriers keep to the streets, go one way round the square, and shun the toll road.

Click to build a wall, or to take one down. Space closes the north road, or opens it.
Give a file name, such as picture.png, to draw with no window.
"""

import sys
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rabble.components import Destination, Position, Sprite, Steering, Travel
from rabble.engine import App, Column, Component, Grid, Phase, World, column
from rabble.engine.graphics import Camera, Canvas, Controls
from rabble.systems import default_plugins
from rabble.systems.navigation import (
    Movement,
    WaypointGraph,
    add_movements,
    close_way,
    current_way,
    move_to,
    open_way,
)
from rabble.systems.rendering import SPRITES_ORDER

WIDTH, HEIGHT, RADIUS = 64, 36, 0.4
DEPOTS = [(4, 4), (60, 4), (60, 32), (4, 32)]  # nodes 0 to 3
SQUARE = [(32, 11), (42, 18), (32, 25), (22, 18)]  # nodes 4 to 7, clockwise
CROSSINGS = [(32, 4), (60, 18), (32, 32), (4, 18)]  # nodes 8 to 11
ONE_WAY = [(4, 5), (5, 6), (6, 7), (7, 4)]
TWO_WAY = [(0, 8), (8, 1), (1, 9), (9, 2), (2, 10), (3, 11), (11, 0), (8, 4), (9, 5), (10, 6), (11, 7)]
TOLL_ROAD, TOLL = (10, 3), 120
NORTH_ROAD = (8, 1)
COLORS = np.array([0xFF8A70FF, 0x7FC4FFFF, 0xFFD060FF, 0x9BE88AFF])


class Courier(Component, requires=(Steering,)):
    depot: Column[int] = column(0, low=0)
    trips: Column[int] = column(0, low=0)


@dataclass
class Roadworks:
    """A command: build or clear the cell at `point`, or with no point close or open the north road."""

    point: tuple[float, float] | None = None


def lay_streets(grid: Grid) -> WaypointGraph:
    nodes, edges = DEPOTS + SQUARE + CROSSINGS, [*ONE_WAY, *TWO_WAY, TOLL_ROAD]
    costs = WaypointGraph(nodes, edges, grid=grid, radius=RADIUS).costs.copy()
    costs[-1] += TOLL
    one_way = [edge in ONE_WAY for edge in edges]
    return WaypointGraph(nodes, edges, costs=costs, one_way=one_way, grid=grid, radius=RADIUS)


def streets_of(world: World) -> WaypointGraph:
    streets = current_way(world, "courier")
    assert isinstance(streets, WaypointGraph)
    return streets


def do_roadworks(world: World, works: Roadworks) -> None:
    assert world.grid is not None
    if works.point is None:
        is_open = streets_of(world).costs[len(ONE_WAY) + TWO_WAY.index(NORTH_ROAD)] < np.inf
        (close_way if is_open else open_way)(world, "courier", NORTH_ROAD)
    elif 0 <= works.point[0] < WIDTH and 0 <= works.point[1] < HEIGHT:
        x, y = map(int, works.point)
        world.grid.set((x, y), 1 if world.grid.walls[y, x] else np.inf)


def deliver(world: World, dt: float) -> None:
    couriers = world.query(Courier)
    status = couriers[Destination.status]
    there = couriers.where((status == Travel.ARRIVED) | (status == Travel.IDLE))
    there[Courier.trips] += 1
    onward = world.rng("depots").integers(1, len(DEPOTS), len(there))
    there[Courier.depot] = (there[Courier.depot] + onward) % len(DEPOTS)
    there[Sprite.tint] = COLORS[there[Courier.depot]]
    move_to(world, there, np.array(DEPOTS)[there[Courier.depot]], within=1.5)


def read_controls(world: World, controls: Controls) -> None:
    for event in controls.pressed("mouse_left"):
        x, y = world.resource(Camera).to_world(event.position).tolist()
        world.send(Roadworks((x, y)))
    if controls.pressed("space"):
        world.send(Roadworks())


def draw_town(world: World, canvas: Canvas) -> None:
    assert world.grid is not None
    canvas.rect((0, 0), (WIDTH, HEIGHT), 0x2C3A2EFF)
    houses = np.argwhere(world.grid.walls.T)
    canvas.rect(houses, houses + 1, 0x8A8578FF)

    streets = streets_of(world)
    for index, edge in enumerate(map(tuple, streets.edges.tolist())):
        color = (
            0xE0605090 if edge == TOLL_ROAD else 0xFFFFFF40 if streets.costs[index] < np.inf else 0x00000080
        )
        for start, end in pairwise(streets.local_path(index)):
            canvas.line(start, end, color, width=3)
            if edge in ONE_WAY:
                tip, (dx, dy) = (start + end) / 2, 0.7 * (start - end) / np.linalg.norm(start - end)
                canvas.line(
                    tip, tip + np.array([(dx - dy, dy + dx), (dx + dy, dy - dx)]), 0xFFFFFFA0, width=3
                )
    canvas.circle(streets.nodes, 0.4, 0xFFFFFF90)
    canvas.circle(DEPOTS, 2, COLORS, width=3)
    canvas.text(f"Toll: {TOLL}", streets.nodes[list(TOLL_ROAD)].mean(axis=0), anchor="bottom")
    done = world.query(Courier)[Courier.trips].sum()
    canvas.screen.text(
        f"{done} trips begun. Each courier has the colour of the depot it is bound for\n"
        "Click to build or clear a wall, space to close or open the north road",
        (20, 14),
    )


def build() -> App:
    costs = np.ones((HEIGHT, WIDTH))
    for left, top, right, bottom in (
        *[(8, 7, 21, 15), (43, 7, 56, 15), (8, 21, 21, 29), (43, 21, 56, 29)],
        (29, 16, 35, 20),
        (46, 29, 52, 33),  # this one stands on a street, which bends round it
    ):
        costs[top:bottom, left:right] = np.inf
    app = App(Grid(costs))
    app.add_plugins(*default_plugins())
    add_movements(app, Movement("courier", follows=lay_streets(Grid(costs))))
    app.add_command(Roadworks, do_roadworks)
    app.add_controls(read_controls)
    app.add_system(deliver, phase=Phase.DECISION)
    app.add_draw(draw_town, order=SPRITES_ORDER - 1)
    app.world.resource(Camera).fit((0, -4, WIDTH, HEIGHT + 1))

    for depot, place in enumerate(DEPOTS):
        body = Steering(radius=RADIUS, movement="courier")
        crew = app.world.spawn_batch(9, Courier(depot), body, Sprite("triangle", scale=0.9))
        crew[Position.xy] = np.mgrid[-1:2, -1:2].reshape(2, -1).T + place
        crew[Steering.max_speed] = np.linspace(3.5, 6, len(crew))
    return app


if __name__ == "__main__":
    game = build()
    if sys.argv[1:]:
        game.step(1000)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="One-way streets")
