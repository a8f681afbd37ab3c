"""What fog and influence maps add to a tick of the engaged battle of 2,000 units."""

import time
import timeit
from collections.abc import Callable

import numpy as np

from benchmarks.crowds import BATTLE_TICKS, TURN, engaged_battle
from rabble.demos import rts
from rabble.engine import Grid, World
from rabble.engine.graphics import Atlas, Camera, Canvas
from rabble.systems.fog import fog_plugin, show_fog
from rabble.systems.fog.drawing import draw_fog
from rabble.systems.influence import influence_plugin, spread_influence

UNITS, SHARE, SPIKE = 2000, 0.04, 0.5
System = Callable[[World, float], None]


def _timed(system: System, times: list[float]) -> System:
    def run(world: World, dt: float) -> None:
        started = time.thread_time()
        system(world, dt)
        times.append((time.thread_time() - started) * 1000)

    return run


def measure() -> dict[str, list[float]]:
    """Milliseconds of processor time: of each tick, of the two systems in it, and of the fog's picture."""
    rts.warm_up()
    times: dict[str, list[float]] = {"tick": [], "fog": [], "influence": [], "frame": []}
    with engaged_battle(UNITS) as app:
        app.add_plugins(fog_plugin, influence_plugin)
        app.step(TURN)
        for entry in app._systems():
            if entry.label in times:
                entry.run = _timed(entry.run, times[entry.label])
        step = _timed(lambda world, dt: app.step(), times["tick"])
        for _ in range(BATTLE_TICKS):
            step(app.world, 0)
        camera, atlas = app.world.resource(Camera), app.world.resource(Atlas)
        camera.zoom = 24
        show_fog(app.world, "blue")
        draw_fog(app.world, Canvas(atlas, camera))
        frame = _timed(lambda world, dt: draw_fog(world, Canvas(atlas, camera)), times["frame"])
        for _ in range(2 * TURN):
            app.step()
            frame(app.world, 0)
    return {name: each[:BATTLE_TICKS] for name, each in times.items()}


def new_wall(side: int) -> float:
    """Milliseconds of the first influence map after a wall has changed, on a map that is a tenth wall."""
    blocks = np.random.default_rng(0).random((side // 8, side // 8)) < 0.1
    grid = Grid(np.where(blocks.repeat(8, 0).repeat(8, 1), np.inf, 1.0))

    def edit() -> None:
        grid.set((0, 0), 1.0 if grid.walls[0, 0] else np.inf)
        spread_influence(grid, (9, 9), 1)

    return min(timeit.repeat(edit, number=1, repeat=5, timer=time.thread_time)) * 1000
