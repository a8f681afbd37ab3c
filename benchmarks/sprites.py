"""The Python side of a frame of 10,000 moving sprites, beside an `arcade` SpriteList.

A frame moves every sprite and draws them all. Rabble's includes a whole tick, interpolation and culling.
Both sides work out the new places in the same way, in place on numpy arrays; arcade's are then assigned
to `BasicSprite`s, its lightest kind. A second figure has Rabble move them through a batch, with its checks.
GALLIUM_NOOP=1 makes Mesa drop the drawing itself. Each side has a process of its own, as each wants
the GL context, and they take turns so that both meet the same load.
"""

import functools
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

COUNT = 10_000
TARGET = 10.0
SIZE = (1280, 720)
ROUNDS = 3
FRAMES = 60
DT = 1 / 30


def scene() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Places and velocities in pixels. No sprite leaves the screen, so none is culled."""
    rng = np.random.default_rng(1)
    return rng.uniform(40, np.subtract(SIZE, 40), (COUNT, 2)), rng.uniform(-10, 10, (COUNT, 2))


def rabble_frame(batched: bool = False) -> Callable[[], object]:
    from rabble.components import Position, Sprite
    from rabble.engine import App, Column, Component, Vec2, World, column
    from rabble.engine.graphics import Camera, context
    from rabble.engine.graphics.frames import draw_frame
    from rabble.systems.rendering import Terrain, rendering_plugin

    class Drift(Component):
        velocity: Column[Vec2] = column((0.0, 0.0), dtype=np.float32)

    def drift(world: World, dt: float) -> None:
        world.array(Position.xy)[:] += world.array(Drift.velocity) * dt

    def drift_in_a_batch(world: World, dt: float) -> None:
        units = world.query(Drift, Position)
        units[Position.xy] += units[Drift.velocity] * dt

    app = App(tick_rate=1 / DT)
    app.add_plugins(rendering_plugin)
    app.add_system(drift_in_a_batch if batched else drift)
    app.world.resource(Terrain).use([])
    app.world.resource(Camera).fit((0, 0, *SIZE))
    units = app.world.spawn_batch(COUNT, Sprite("circle", scale=8), Drift())
    units[Position.xy], units[Drift.velocity] = scene()
    renderer = context.current_renderer()

    def frame() -> None:
        app.step()
        draw_frame(app, renderer, SIZE, blend=0.5)

    return frame


def arcade_frame() -> Callable[[], object]:
    if sys.platform == "linux":
        os.environ["ARCADE_HEADLESS"] = "True"
    import arcade

    window = arcade.Window(*SIZE, visible=False, antialiasing=False)
    texture = arcade.make_circle_texture(8, arcade.color.WHITE)
    sprites = arcade.SpriteList(capacity=COUNT)
    sprites.extend([arcade.BasicSprite(texture) for _ in range(COUNT)])
    places, velocities = scene()

    def frame() -> None:
        places[:] += velocities * DT
        for sprite, place in zip(sprites, zip(*places.T.tolist(), strict=True), strict=True):
            sprite.position = place
        window.clear()
        sprites.draw()

    return frame


SIDES: dict[str, Callable[[], Callable[[], object]]] = {
    "rabble": rabble_frame,
    "batched": functools.partial(rabble_frame, batched=True),
    "arcade": arcade_frame,
}


def median_ms(frame: Callable[[], object]) -> float:
    times = []
    for _ in range(5 + FRAMES):
        began = time.thread_time()
        frame()
        times.append(time.thread_time() - began)
    return statistics.median(times[5:]) * 1000


def in_own_process(side: str) -> float:
    # -P: this folder's modules must not shadow anything that the libraries import.
    command = [sys.executable, "-P", __file__, side]
    # With its own thread, Mesa's no-op driver never frees an upload, and page faults are what is timed.
    variables = {**os.environ, "GALLIUM_NOOP": "1", "GALLIUM_THREAD": "0", "PYGLET_AUDIO": "silent"}
    output = subprocess.check_output(command, env=variables, text=True)
    return float(output.split()[-1])


def measure() -> dict[str, float]:
    """Milliseconds a frame on each side, and how many times faster Rabble is."""
    rounds = [{side: in_own_process(side) for side in SIDES} for _ in range(ROUNDS)]
    ours, batched, peer = (min(each[side] for each in rounds) for side in SIDES)
    return {
        "rabble_ms": ours,
        "arcade_ms": peer,
        "ratio": peer / ours,
        "target": TARGET,
        "batched_ms": batched,
        "batched_ratio": peer / batched,
    }


if __name__ == "__main__":
    print(median_ms(SIDES[sys.argv[1]]()) if sys.argv[1:] else json.dumps(measure()))
