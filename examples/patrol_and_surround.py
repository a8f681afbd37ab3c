"""Orders: guards patrol with a dog at heel, break off to surround a bear, and then take up their round again.

Right-click for another bear. Give a file name, such as picture.png, to draw with no window.
"""

import sys
from dataclasses import dataclass

import numpy as np

from rabble.components import (
    BrainFSM,
    Faction,
    Health,
    Place,
    Position,
    Sight,
    Steering,
    Surrounding,
    Think,
    Weapon,
)
from rabble.engine import NO_ENTITY, App, Batch, Grid, Vec2, World
from rabble.engine.graphics import Camera, Canvas, Controls
from rabble.systems import default_plugins
from rabble.systems.decision import State, StateMachine, Transition, add_brains
from rabble.systems.orders import follow, patrol, queued_orders, resume_orders, surround

WIDTH, HEIGHT = 56, 30
COLORS = {
    Place.NONE: 0x6EA8FFFF,
    Place.WAITING: 0xB0B8C8FF,
    Place.CLAIMED: 0xFFE060FF,
    Place.TAKEN: 0xFF8040FF,
}


@dataclass
class LetLoose:
    point: Vec2


def let_loose(world: World, command: LetLoose) -> None:
    world.spawn(Position(*command.point), Steering(1.5), Faction("bears"), Health(1200))


def close_in(world: World, guards: Batch) -> None:
    guards[Weapon.target] = guards[Sight.target]
    surround(world, guards, guards[Sight.target])


GUARD = StateMachine(
    "guard",
    State(
        "patrol",
        enter=resume_orders,
        transitions=[Transition("hunt", when=lambda world, guards: guards[Sight.visible])],
    ),
    State(
        "hunt",
        update=close_in,
        transitions=[Transition("patrol", when=lambda world, guards: guards[Sight.target] == NO_ENTITY)],
    ),
)


def draw(world: World, canvas: Canvas) -> None:
    assert world.grid is not None
    canvas.rect((0, 0), (WIDTH, HEIGHT), 0x2C3A2EFF)
    walls = np.argwhere(world.grid.walls.T)
    canvas.rect(walls, walls + 1, 0x8A8578FF)
    guards, animals = world.query(Surrounding), world.query(Steering, without=Surrounding)
    orders = queued_orders(world, guards.where(guards.ids == guards.ids[0]))
    canvas.line(orders.start[1:], orders.point[1:], 0x6EA8FF60, width=2)
    canvas.circle(animals[Position.xy], animals[Steering.radius], 0xA87850FF)
    canvas.circle(guards[Position.xy], 0.45, np.array([COLORS[each] for each in guards[Surrounding.place]]))
    canvas.screen.text(
        "Right-click for another bear. Orange guards have a place, and grey ones wait.", (20, 14)
    )


def read_controls(world: World, controls: Controls) -> None:
    for click in controls.pressed("mouse_right"):
        x, y = world.resource(Camera).to_world(click.position).tolist()
        world.send(LetLoose((x, y)))
    if controls.pressed("escape"):
        controls.quit()


def build() -> App:
    costs = np.ones((HEIGHT, WIDTH))
    costs[11:19, 16:40] = np.inf
    app = App(Grid(costs))
    app.add_plugins(*default_plugins())
    add_brains(app, GUARD)
    app.add_command(LetLoose, let_loose)
    app.add_draw(draw)
    app.add_controls(read_controls)
    world = app.world
    world.resource(Camera).fit((0, -3, WIDTH, HEIGHT + 1))

    guards = world.spawn_batch(
        24,
        Steering(radius=0.45, max_speed=3.0),
        Sight(10, memory=2),
        Faction("guards"),
        BrainFSM("guard"),
        Think(0.2),
        Surrounding(),
        Weapon(),
    )
    guards[Position.xy] = np.mgrid[:6, :4].reshape(2, -1).T * 1.3 + (8, 3)
    patrol(world, guards, [(47, 5), (47, 25), (9, 25), (9, 5)])
    dog = world.spawn_batch(1, Position(5, 5), Steering(radius=0.3, max_speed=4.0))
    follow(world, dog, guards.ids[0])
    app.send(LetLoose((45, 8)))
    return app


if __name__ == "__main__":
    with build() as app:
        if len(sys.argv) > 1:
            app.step(480)
            app.screenshot(sys.argv[1])
        else:
            app.run(title="Patrol and surround")
