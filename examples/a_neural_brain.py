"""Hounds learn to hunt by watching. The grey ones follow a script; the gold ones, a network fitted to them.

Give a file name, such as picture.png, to draw with no window. It needs the extra `lab`.
"""

import math
import sys

import numpy as np
from numpy.typing import NDArray

from rabble.components import Controller, Facing, Flight, Helm, NeuralPilot, Position, Steering, Wander
from rabble.engine import App, Batch, Column, Component, World, column
from rabble.engine.graphics import Camera, Canvas
from rabble.lab.imitation import Demonstration
from rabble.systems import default_plugins
from rabble.systems.choices import Consideration, Linear
from rabble.systems.controllers import add_controller
from rabble.systems.neural import Network, NeuralChoice, add_network, add_pilot


class Hare(Component):
    pass


class Hunt(Controller):
    """The teacher. It notes what it does in the terms that a pilot has."""

    turn: Column[float] = column(0.0)
    pace: Column[float] = column(0.0)


def to_hare(world: World, hounds: Batch) -> NDArray[np.complex128]:
    """As each hound sees it: ahead is real, and to the right imaginary."""
    x, y = (world.query(Hare)[Position.xy][0] - hounds[Position.xy]).T
    return np.asarray((x + 1j * y) * np.exp(-1j * hounds[Facing.angle]))


def bearing(world: World, hounds: Batch) -> NDArray[np.float64]:
    return np.angle(to_hare(world, hounds))


def distance(world: World, hounds: Batch) -> NDArray[np.float64]:
    return np.abs(to_hare(world, hounds))


def hunt(world: World, hounds: Batch) -> None:
    off = bearing(world, hounds)
    hounds[Hunt.turn] = turn = np.clip(2 * off, -1, 1)
    hounds[Hunt.pace] = pace = np.clip((distance(world, hounds) - 2) / 6, 0, 1) * (0.6 + 0.4 * np.cos(off))
    hounds[Helm.heading] = hounds[Facing.angle] + turn * hounds[Flight.turn_rate] * world.dt
    hounds[Helm.speed] = pace * hounds[Flight.cruise_speed]


HOUND = NeuralChoice("hound", "hunting", [bearing, Consideration(distance, Linear(0, 12))], ["turn", "pace"])


def draw(world: World, canvas: Canvas) -> None:
    canvas.circle(world.query(Hare)[Position.xy], 0.5, 0xFFFFFFFF)
    for kind, tint in ((Hunt, 0x8090A0FF), (NeuralPilot, 0xFFC040FF)):
        hounds = world.query(kind)
        canvas.sprites("triangle", hounds[Position.xy], angle=hounds[Facing.angle], tint=tint)
    canvas.screen.text("Grey hounds follow a script. Gold ones have learned from watching them.", (20, 14))


def release(world: World, count: int, mind: Controller) -> None:
    hounds = world.spawn_batch(count, Flight(cruise_speed=6, turn_rate=math.pi), mind)
    hounds[Position.xy] = world.rng("kennel").uniform(-18, 18, (count, 2))
    hounds[Facing.angle] = world.rng("kennel").uniform(-math.pi, math.pi, count)


def build(teachers: int, seed: int = 0) -> App:
    app = App(seed=seed)
    app.add_plugins(*default_plugins())
    add_controller(app, Hunt, hunt)
    app.add_draw(draw)
    app.world.resource(Camera).fit((-32, -20, 32, 20))
    app.world.spawn(Hare(), Steering(max_speed=6), Wander(radius=18, min_pace=0.6, max_pace=1, interval=3))
    release(app.world, teachers, Hunt())
    return app


def learn() -> Network:
    with build(teachers=100) as app:
        lesson = Demonstration(app, Hunt, HOUND, {"turn": Hunt.turn, "pace": Hunt.pace}, ticks_per_sample=5)
        app.step(120)
    return lesson.imitate(hidden=[16, 16], stop_at=0.98)


def build_with_pupils(network: Network) -> App:
    app = build(teachers=12, seed=1)
    add_network(app, "hunting", network)
    add_pilot(app, HOUND)
    release(app.world, 12, NeuralPilot("hound"))
    return app


if __name__ == "__main__":
    with build_with_pupils(learn()) as app:
        if len(sys.argv) > 1:
            app.step(90)
            app.screenshot(sys.argv[1])
        else:
            app.run(title="A neural brain")
