"""A thousand units with a thousand goals on Aurora.map, and a door that opens and shuts as they march."""

import gc
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, Position, Steering, Travel
from rabble.components.destination import Leg
from rabble.engine import App, Batch, Grid, load_map
from rabble.systems import default_plugins
from rabble.systems.navigation import connected_regions, find_path, move_to
from rabble.systems.navigation.methods import Methods
from rabble.systems.navigation.routes import Router

MAPS = Path(__file__).resolve().parents[2] / "shared" / "data" / "maps"
COUNT = 1000
MARCH_TICKS = 900
ROUNDS = 3
DOORS = 20
WALKERS = 200


@dataclass
class Journeys:
    seconds_to_start: float
    median_tick: float  # all times are in ms
    slowest_tick: float
    rebuild: float
    door: float
    slowest_door: float
    door_ticks: float
    all_routes: float  # what the first two seconds cost more than as many later ticks
    walks: NDArray[np.float64]  # the length of each, as a part of the best path in eight directions


def measure() -> Journeys | None:
    """Runs repeat exactly, so each tick and each door counts with its best time in several."""
    if not (MAPS / "Aurora.map").exists():
        return None
    costs = load_map(MAPS / "Aurora.map").grid.costs
    marches = [_march(costs) for _ in range(ROUNDS + 1)][1:]
    ticks = np.min([each[1] for each in marches], axis=0)
    rebuild = min(_timed(lambda: _tables(Grid(costs)).build_jumps()) for _ in range(ROUNDS))
    doors = np.min([_doors(costs) for _ in range(ROUNDS)], axis=0)
    return Journeys(
        marches[0][0], np.median(ticks), ticks.max(), rebuild, doors[0].mean(), doors[0].max(),
        doors[1].mean(), ticks[:60].sum() - 60 * np.median(ticks), _walks(costs),
    )  # fmt: skip


def _army(costs: NDArray[np.float64]) -> tuple[App, Batch]:
    app = App(Grid(costs))
    app.add_plugins(*default_plugins())
    cells = np.argwhere(connected_regions(Grid(costs)).T == 1) + 0.5
    starts, goals = np.random.default_rng(0).choice(cells, (2, COUNT), replace=False)
    units = app.world.spawn_batch(COUNT, Steering(radius=0.4))
    units[Position.xy] = starts
    app.step()
    move_to(app.world, units, goals)
    gc.collect()
    return app, units


def _march(costs: NDArray[np.float64]) -> tuple[float, list[float]]:
    """A unit has started once it moves along a route, and not merely toward its goal while it waits."""
    app, units = _army(costs)
    started, seconds, ticks = np.zeros(COUNT, np.bool_), np.inf, []
    with app:
        for _ in range(MARCH_TICKS):
            ticks.append(_timed(app.step))
            if not started.all():
                routed = (units[Destination.route_to] >= 0) | (units[Destination.leg] == Leg.LAST)
                started |= routed & units[Steering.velocity].any(axis=1)
                seconds = len(ticks) * app.world.dt if started.all() else np.inf
    return seconds, ticks


def _walks(costs: NDArray[np.float64]) -> NDArray[np.float64]:
    app, units = _army(costs)
    with app:
        app.world.despawn(units.ids[WALKERS:])
        units = units.alive()
        ends = zip(units[Position.xy], units[Destination.goal], strict=True)
        best, walked = np.array([find_path(app.world.grid, *pair).cost for pair in ends]), np.zeros(WALKERS)
        units[Steering.max_speed] = 8
        while (units[Destination.status] == Travel.MOVING).any():
            app.step()
            walked += np.hypot(*units[Steering.velocity].T) * app.world.dt
    return walked / best


def _tables(grid: Grid) -> Methods:
    grid.derived(Router)
    return grid.derived(Methods)


def _doors(costs: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each time a door shuts or opens: the update of every table, and what the next second costs more."""
    (app, _), (calm, _) = _army(costs), _army(costs)
    grid = app.world.grid
    _tables(grid).build_jumps()
    times = []
    with app, calm:
        app.step(90)
        calm.step(90)
        for door in _passes(Grid(costs)):
            for cost in (np.inf, 1.0):
                edit = _timed(lambda door=door, cost=cost: (grid.set(door, cost), _tables(grid)))
                times.append((edit, _timed(lambda: app.step(30)) - _timed(lambda: calm.step(30))))
    return np.array(times).T


def _passes(grid: Grid) -> list[NDArray[np.int64]]:
    """The cells across the narrowest place of each of some long ways."""
    cells = np.argwhere(connected_regions(grid).T == 1)
    doors = []
    for ends in np.random.default_rng(1).choice(cells, (DOORS, 2)):
        spans = []
        for x, y in find_path(grid, *ends).cells[::4]:
            row = np.pad(grid.walls[y], 1, constant_values=True)
            left, right = x - row[x::-1].argmax(), x + row[x + 1 :].argmax()
            spans.append(np.array([(each, y) for each in range(left, right)]))
        doors.append(min(spans, key=len))
    return doors


def _timed(call: Callable[[], object]) -> float:
    started = time.thread_time()
    call()
    return 1000 * (time.thread_time() - started)
