"""Controllers: drones circle their post, shadow an intruder that comes near, and then resume their round.

Give a file name, such as picture.png, to draw with no window.
"""

import math
import sys

import numpy as np
from numpy.typing import NDArray

from rabble.components import (
    BrainFSM,
    Controller,
    FacePoint,
    FaceTarget,
    Facing,
    Faction,
    Flight,
    Helm,
    HoldRange,
    Position,
    Sight,
    Steering,
    Think,
    Wander,
)
from rabble.engine import App, Batch, Column, Vec2, World, column
from rabble.engine.graphics import Camera, Canvas
from rabble.systems import default_plugins
from rabble.systems.controllers import add_controller, attach, pop_controllers, push_controllers
from rabble.systems.decision import State, StateMachine, Transition, add_brains


class Circle(Controller):
    """Holds a `FacePoint`, and keeps its point a little way further round."""

    post: Column[Vec2] = column((0.0, 0.0))
    radius: Column[float] = column(4.0, low=0)


def start_circling(world: World, drones: Batch) -> None:
    attach(world, drones, FacePoint(), holder=Circle)


def circle(world: World, drones: Batch) -> None:
    out = drones[Position.xy] - drones[Circle.post]
    ahead = np.arctan2(out[:, 1], out[:, 0]) + 0.6
    offsets = np.column_stack([np.cos(ahead), np.sin(ahead)]) * drones[Circle.radius][:, None]
    drones[FacePoint.point] = drones[Circle.post] + offsets


def sees_intruder(world: World, drones: Batch) -> NDArray[np.bool_]:
    return drones[Sight.visible]


def lost_intruder(world: World, drones: Batch) -> NDArray[np.bool_]:
    return ~drones[Sight.visible]


DRONE = StateMachine(
    "drone",
    State("round", transitions=[Transition("shadow", when=sees_intruder)]),
    State(
        "shadow",
        enter=push_controllers([FaceTarget(), HoldRange(range=3)]),
        exit=pop_controllers(),
        transitions=[Transition("round", when=lost_intruder)],
    ),
)


def draw(world: World, canvas: Canvas) -> None:
    drones = world.query(Flight)
    tint = np.where(drones[Helm.pushed] > 0, 0xFF8040FF, 0x6EA8FFFF)
    canvas.circle(drones[Position.xy], drones[Sight.range], 0xFFFFFF18, width=1)
    canvas.sprites("triangle", drones[Position.xy], angle=drones[Facing.angle], scale=1.2, tint=tint)
    canvas.screen.text(
        "Orange drones have pushed their round, and shadow the intruder until it outruns them.", (20, 14)
    )


def build() -> App:
    app = App()
    app.add_plugins(*default_plugins())
    add_controller(app, Circle, circle, start=start_circling)
    add_brains(app, DRONE)
    app.add_draw(draw)
    world = app.world
    world.resource(Camera).fit((-28, -18, 28, 18))

    craft = Flight(cruise_speed=2.5, turn_rate=math.pi)
    drones = world.spawn_batch(6, craft, Circle(), Sight(6), Faction("guards"), BrainFSM("drone"), Think(0.5))
    drones[Position.xy] = drones[Circle.post] = np.mgrid[-16:17:16, -8:9:16].reshape(2, -1).T
    roaming = Wander(radius=18, min_pace=0.3, max_pace=1, interval=4)
    world.spawn(Position(0, 0), Steering(max_speed=6), roaming, Faction("thieves"))
    return app


if __name__ == "__main__":
    with build() as app:
        if len(sys.argv) > 1:
            app.step(870)
            app.screenshot(sys.argv[1])
        else:
            app.run(title="Sentry drones")
