"""The simulation's targets, each beside `do_step` of pyrvo (the C++ library RVO2) on the marching scene."""

import itertools
import multiprocessing
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import esper
import numpy as np
from numpy.typing import NDArray

from rabble.components import Health, Position, Steering
from rabble.demos import rts
from rabble.engine import App
from rabble.systems import default_plugins
from rabble.systems.navigation import move_to

COUNT = 10_000
SPACING, RADIUS, SPEED = 1.5, 0.5, 2.0
TURN = 30  # ticks that one side runs before the other has its turn, so that both meet the same machine
MARCH_TICKS = 450
FALLEN_WHEN_ENGAGED = 0.02
BATTLE_TICKS = {200: 150, 10_000: 600, 50_000: 300}  # the small battle would soon have few left


def timed(step: Callable[[], object], times: int) -> list[float]:
    """The milliseconds of each call."""
    marks = [time.perf_counter()]
    for _ in range(times):
        step()
        marks.append(time.perf_counter())
    return [(end - start) * 1000 for start, end in itertools.pairwise(marks)]


def two_blocks() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Places and headings of two blocks that stand front to front."""
    block = np.mgrid[1:51, 0:100].reshape(2, -1).T * SPACING
    places = np.concatenate([block * (-1, 1), block + np.array([0, SPACING / 3])])
    return places, np.repeat([(1.0, 0.0), (-1.0, 0.0)], len(block), axis=0)


def march() -> tuple[float, float]:
    """The median milliseconds of `app.step()` and of `do_step`, as the blocks pass into each other."""
    import pyrvo

    places, headings = two_blocks()
    peer = pyrvo.RVOSimulator()
    peer.set_time_step(1 / 30)
    peer.set_agent_defaults(4.0, 10, 2.0, 2.0, RADIUS, SPEED)
    for place, heading in zip(places.tolist(), (headings * SPEED).tolist(), strict=True):
        peer.set_agent_pref_velocity(peer.add_agent(tuple(place)), tuple(heading))
    ours: list[float] = []
    theirs: list[float] = []
    with App() as app:
        app.add_plugins(*default_plugins())
        units = app.world.spawn_batch(COUNT, Steering(radius=RADIUS, max_speed=SPEED))
        units[Position.xy] = places
        move_to(app.world, units, places + headings * 200)
        for _ in range(MARCH_TICKS // TURN):
            ours += timed(app.step, TURN)
            theirs += timed(peer.do_step, TURN)
    return float(np.median(ours)), float(np.median(theirs))


def engaged_battle(units: int) -> App:
    app = rts.build(seed=1, units=units)
    while rts.count_units(app.world) > units * (1 - FALLEN_WHEN_ENGAGED):
        app.step(10)
    return app


def battle(units: int) -> dict[str, float]:
    """Ticks of an engaged battle, and the process's growth at its peak. Call it in a new process."""
    rts.warm_up()
    before = _peak_memory()
    with engaged_battle(units) as app:
        ticks = timed(app.step, BATTLE_TICKS[units])
        median, p99 = np.percentile(ticks, [50, 99]).tolist()
        memory = (_peak_memory() - before) / units
        return {"median": median, "p99": p99, "bytes a unit": memory, "raw change": _raw_change(app)}


def battle_in_new_process(units: int) -> dict[str, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(battle, units).result()


def _raw_change(app: App) -> float:
    """The slowest kind of raw esper call, with the query that picks it up."""
    world, victims = app.world, iter(app.world.query(Health))
    changes: list[Callable[[], object]] = [
        lambda: esper.create_entity(Position(1, 1), Health()),
        lambda: esper.add_component(next(victims), Health(5)),
        lambda: esper.remove_component(next(victims), Health),
        lambda: esper.delete_entity(next(victims)),
    ]
    return max(
        float(np.median(timed(lambda change=change: (change(), world.query(Position, Health)), 20)))
        for change in changes
    )


def _peak_memory() -> float:
    if sys.platform == "win32":
        return float("nan")
    if sys.platform == "linux":  # there `ru_maxrss` starts at the parent's
        with open("/proc/self/status") as status:  # noqa: PTH123
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
