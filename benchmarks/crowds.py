"""The simulation's targets, each beside `do_step` of pyrvo (the C++ library RVO2) on the marching scene."""

import functools
import itertools
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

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
BATTLE_TICKS = 600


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


def marching_peer() -> Any:
    import pyrvo

    places, headings = two_blocks()
    peer = pyrvo.RVOSimulator()
    peer.set_time_step(1 / 30)
    peer.set_agent_defaults(4.0, 10, 2.0, 2.0, RADIUS, SPEED)
    for place, heading in zip(places.tolist(), (headings * SPEED).tolist(), strict=True):
        peer.set_agent_pref_velocity(peer.add_agent(tuple(place)), tuple(heading))
    return peer


def march() -> tuple[float, float]:
    """The median milliseconds of `app.step()` and of `do_step`, as the blocks pass into each other."""
    (places, headings), peer = two_blocks(), marching_peer()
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


def engaged_battle(units: int, seed: int = 1) -> App:
    app = rts.build(seed=seed, units=units)
    while rts.count_units(app.world) > units * (1 - FALLEN_WHEN_ENGAGED):
        app.step(10)
    return app


def battles() -> list[dict[str, float]]:
    """The median and p99 milliseconds of an engaged battle's tick at four sizes, and of `do_step`."""
    rts.warm_up()
    ticks: dict[int, list[float]] = {units: [] for units in (200, 10_000, 50_000, 100_000)}
    apps = {units: engaged_battle(units) for units in ticks}
    peer, theirs = marching_peer(), []
    for _ in range(BATTLE_TICKS // TURN):
        theirs += timed(peer.do_step, MARCH_TICKS * TURN // BATTLE_TICKS)
        # The small battle would soon have few left, so a new one takes its place.
        if rts.count_units(apps[200].world) < 160:
            apps[200].close()
            apps[200] = engaged_battle(200, seed=len(ticks[200]))
        for units, app in apps.items():
            ticks[units] += timed(app.step, TURN)
    for app in apps.values():
        app.close()
    return [{"median": np.median(each), "p99": np.percentile(each, 99)} for each in (*ticks.values(), theirs)]


def bytes_a_unit(units: int) -> float:
    """How much a new process has grown, at its peak, by the time that a battle is well engaged."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_growth, units).result() / units


def _growth(units: int) -> float:
    rts.warm_up()
    before = _peak_memory()
    with engaged_battle(units) as app:
        app.step(BATTLE_TICKS // 2)
        return _peak_memory() - before


def raw_change() -> float:
    """The milliseconds of the slowest kind of raw esper call, with the query that picks it up."""
    with rts.build(units=COUNT) as app:
        app.step(10)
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


def saving() -> dict[str, float]:
    """The median milliseconds of each way to keep an engaged battle, and of the tick that recording slows."""
    with engaged_battle(COUNT) as app, tempfile.TemporaryDirectory() as folder:
        times: dict[str, list[float]] = {"snapshot": [], "restore": []}
        for _ in range(10):
            times["snapshot"] += timed(app.snapshot, 1)
            snapshot = app.snapshot()
            app.step(app.world.ticks(1))
            times["restore"] += timed(functools.partial(app.restore, snapshot), 1)
            app.step(app.world.ticks(1))
        times["save"] = timed(lambda: app.save(Path(folder, "save")), 10)
        times["load"] = timed(lambda: app.load(Path(folder, "save")), 10)
        times["tick"] = timed(app.step, TURN)
        with app.record_replay(Path(folder, "replay")):
            times["recorded tick"] = timed(app.step, TURN)
        sizes = {"snapshot MB": snapshot.nbytes / 1e6, "save MB": Path(folder, "save").stat().st_size / 1e6}
        return {name: float(np.median(each)) for name, each in times.items()} | sizes


def _peak_memory() -> float:
    if sys.platform == "win32":
        return float("nan")
    if sys.platform == "linux":  # there `ru_maxrss` starts at the parent's
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
