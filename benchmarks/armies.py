"""An army crosses each Moving AI map in ../shared/data/maps, between distant points of its largest region."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, Position, Steering, Travel
from rabble.engine import App, Grid, load_map
from rabble.systems.navigation import MoveTo, connected_regions, find_path, flow_field, navigation_plugin
from rabble.systems.steering import steering_plugin

MAPS = Path(__file__).resolve().parents[2] / "shared" / "data" / "maps"
RADIUS, SHARE, GRACE = 0.4, 0.99, 300.0


@dataclass
class Crossing:
    name: str
    units: int
    arrived: float  # the share, when SHARE was reached or the time was up
    seconds: float
    allowed: float
    furthest: float  # the longest walk from an arrived unit to the goal...
    packed: float  # ...and what it would be with one unit on each of the nearest cells


def cross(path: Path) -> Crossing:
    """The ends are found by going twice to the furthest cell. The army starts on the cells nearest one."""
    grid = load_map(path).grid
    region = np.argwhere(connected_regions(grid).T == 1)
    start = _furthest(grid, region[len(region) // 2])
    goal = _furthest(grid, start)
    count = min(200 if _has_one_cell_gap(grid, start, goal) else 2000, len(region) // 10)
    y, x = np.divmod(flow_field(grid, start).distances.ravel().argsort(kind="stable")[:count], grid.width)
    places = np.column_stack([x, y]) + 0.5
    allowed = 2 * _march(grid, places[:1], goal, np.inf)[0] + GRACE
    seconds, arrived = _march(grid, places, goal, allowed)
    to_goal = flow_field(grid, goal).distances
    furthest = to_goal[arrived[:, 1].astype(int), arrived[:, 0].astype(int)].max(initial=0)
    packed = np.sort(to_goal.ravel())[count - 1]
    return Crossing(path.stem, count, len(arrived) / count, seconds, allowed, furthest, packed)


def _furthest(grid: Grid, cell: NDArray[np.int64]) -> NDArray[np.int64]:
    distances = flow_field(grid, cell).distances
    y, x = np.unravel_index(np.where(np.isfinite(distances), distances, 0).argmax(), distances.shape)
    return np.array([x, y])


def _has_one_cell_gap(grid: Grid, start: NDArray[np.int64], goal: NDArray[np.int64]) -> bool:
    """The nooks at the two ends do not count."""
    walls = np.pad(grid.walls, 1, constant_values=True)
    x, y = find_path(grid, start, goal).cells[10:-10].T + 1
    return bool(((walls[y - 1, x] & walls[y + 1, x]) | (walls[y, x - 1] & walls[y, x + 1])).any())


def _march(
    grid: Grid, places: NDArray[np.float64], goal: NDArray[np.int64], limit: float
) -> tuple[float, NDArray[np.float64]]:
    """The seconds taken, and where those that arrived stand."""
    with App(grid) as app:
        app.add_plugins(navigation_plugin, steering_plugin)
        units = app.world.spawn_batch(len(places), Steering(radius=RADIUS))
        units[Position.xy] = places
        app.send(MoveTo(units.ids, goal + 0.5))
        while True:
            app.step(30)
            arrived, seconds = units[Destination.status] == Travel.ARRIVED, app.world.tick * app.world.dt
            if arrived.mean() >= SHARE or seconds + 1 > limit:
                return seconds, np.array(units[Position.xy])[arrived]


if __name__ == "__main__":
    for name in sys.argv[1:] or sorted(each.stem for each in MAPS.glob("*.map")):
        print(cross(MAPS / f"{name}.map"), flush=True)
