"""What the inspector adds to a tick of the engaged battle: closed again, and tracing with history."""

import contextlib
import time

import numpy as np

from benchmarks.crowds import BATTLE_TICKS, COUNT, TURN, engaged_battle
from rabble.components import BrainFSM
from rabble.demos import rts
from rabble.engine import App
from rabble.systems.explain import Trace
from rabble.systems.inspector import Inspection
from rabble.systems.inspector.time_breakpoints import Breakpoints

NOISE, TARGET = 1.03, 1.2


def _open(app: App) -> Inspection:
    """As the window opens it, but for the panels, which are no part of a tick."""
    inspection = Inspection(app)
    inspection.keep(Breakpoints, inspection)
    return inspection


def _fighter(app: App) -> int:
    """A unit in the thick of it, whose brain has the most to tell."""
    units = app.world.query(BrainFSM)
    fighting = units.where(units[BrainFSM.state] == "fight")
    return int((fighting or units).ids[0])


def _turn(app: App) -> float:
    """Milliseconds of processor time a tick, so that other processes do not count."""
    started = time.thread_time()
    for _ in range(TURN):
        app.step()
    return (time.thread_time() - started) * 1000 / TURN


def measure() -> dict[str, float]:
    """The mean milliseconds of the same ticks in three apps that take turns."""
    rts.warm_up()
    with contextlib.ExitStack() as opened:
        apps = {name: opened.enter_context(engaged_battle(COUNT)) for name in ("never", "closed", "tracing")}
        with contextlib.closing(_open(apps["closed"])), Trace(apps["closed"], _fighter(apps["closed"])):
            for app in apps.values():
                app.step(TURN)
        timeline = opened.enter_context(contextlib.closing(_open(apps["tracing"]))).timeline
        times: dict[str, list[float]] = {name: [] for name in apps}
        for turn in range(BATTLE_TICKS // TURN):
            with Trace(apps["tracing"], _fighter(apps["tracing"])):
                for name in np.roll(list(apps), turn).tolist():
                    times[name].append(_turn(apps[name]))
        if len({app.checksum() for app in apps.values()}) > 1:
            raise AssertionError("The inspector changed the battle.")
        found = {name: float(np.mean(each)) for name, each in times.items()}
        found["kept seconds"] = (timeline.latest - timeline.earliest) * apps["tracing"].world.dt
        found["kept MB"] = timeline.nbytes / 1e6
    return found | _scrubbing()


def _scrubbing() -> dict[str, float]:
    """The mean milliseconds of a jump to any tick, and of a step back, among 2,000 units."""
    with engaged_battle(2000) as app, contextlib.closing(_open(app)) as inspection:
        timeline = inspection.timeline
        app.step(BATTLE_TICKS)
        jumps = np.random.default_rng(0).integers(timeline.earliest, timeline.latest, 30).tolist()
        found = {}
        for name, ticks in (("jump", jumps), ("step back", range(timeline.latest, timeline.latest - 60, -1))):
            started = time.thread_time()
            for tick in ticks:
                timeline.seek(tick)
            found[name] = (time.thread_time() - started) * 1000 / len(ticks)
        return found
