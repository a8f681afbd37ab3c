"""Doors in the navmesh and the graph of corners of Aurora.map, and 1,000 units that march on that mesh."""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, Position, Steering, Travel
from rabble.components.ways import WayRoute
from rabble.engine import App, Grid, Phase, load_map
from rabble.systems import default_plugins
from rabble.systems.navigation import Movement, WaypointGraph, add_movements, connected_regions, move_to
from rabble.systems.navigation.mesh import NavMesh, Volume

AURORA = Path(__file__).resolve().parents[2] / "shared" / "data" / "maps" / "Aurora.map"
RADIUS, UNITS, DOORS = 0.4, 1000, 9
DOOR = np.array([(0, 0), (3, 0), (3, 1), (0, 1)])

Points = NDArray[np.float64]


def measure() -> dict[str, float]:
    """Times in ms, but for the seconds of game time until all have paths. Empty if the map is missing."""
    if not AURORA.exists():
        return {}
    grid, rng = load_map(AURORA).grid, np.random.default_rng(0)
    regions = connected_regions(grid)
    cells = np.argwhere(np.bincount(regions[regions > 0]).argmax() == regions.T).astype(np.float64)
    doors = rng.choice(cells[cells[:, 0] < grid.width - 3], 200 + DOORS)
    small = Grid(grid.costs[:64, :64])
    NavMesh.from_grid(small, RADIUS), WaypointGraph.from_corners(small, RADIUS)  # loads the kernels

    meshes: list[NavMesh] = []
    found = {"mesh": _timed(lambda: meshes.append(NavMesh.from_grid(grid, RADIUS)))}
    mesh, volumes = meshes[0], [Volume(DOOR + corner) for corner in doors]

    def cut(*standing: Volume) -> None:
        mesh.changed(standing).contains((0, 0))  # with the tables that its first query builds

    for name, others in (("mesh door", []), ("crowded door", volumes[DOORS:])):
        cut(*others)
        found[name] = statistics.median(_timed(partial(cut, *others, door)) for door in volumes[:DOORS])
    found |= _graph_doors(grid.copy(), doors[:DOORS])

    home = cells[np.argsort(((cells - cells[len(cells) // 8]) ** 2).sum(axis=1))[:UNITS]] + 0.5
    found |= _march(mesh, home, cells[-len(cells) // 8] + 0.5)
    found["many goals"] = _march(mesh, *rng.choice(cells, (2, UNITS)) + 0.5)["one goal"]
    return found


def _graph_doors(grid: Grid, doors: Points) -> dict[str, float]:
    graphs: list[WaypointGraph] = []
    whole = _timed(lambda: graphs.append(WaypointGraph.from_corners(grid, RADIUS)))
    times = []
    for corner in doors:
        grid.set(corner + np.array([(0, 0), (1, 0), (2, 0)]), np.inf)
        times.append(_timed(lambda: graphs[0].changed(grid)))
    return {"graph": whole, "graph door": statistics.median(times)}


def _march(mesh: NavMesh, starts: Points, goals: Points) -> dict[str, float]:
    with App() as app:
        app.add_plugins(*default_plugins())
        add_movements(app, Movement("foot", follows=mesh))
        units = app.world.spawn_batch(UNITS, Steering(radius=RADIUS, max_speed=4, movement="foot"))
        units[Position.xy] = starts
        move_to(app.world, units.where(units.ids == units.ids[0]), goals.reshape(-1, 2)[0])
        app.step(2)  # loads the kernels
        move_to(app.world, units, goals)
        ticks, steering, waited = [], [], 0
        for tick in range(900):
            ticks.append(_timed(app.step))
            steering.append(1000 * app.phase_times[Phase.STEERING])
            if (
                (units[Destination.status] == Travel.MOVING) & ~units[WayRoute.routed]
            ).any() and waited == tick:
                waited += 1
    medians = {"march": statistics.median(ticks), "steering": statistics.median(steering)}
    return medians | {"slowest": max(ticks), "one goal": (waited + 1) / 30}


def _timed(work: Callable[[], object]) -> float:
    started = time.thread_time()
    work()
    return 1000 * (time.thread_time() - started)


if __name__ == "__main__":
    print(measure() or sys.exit(f"There is no {AURORA}."))
