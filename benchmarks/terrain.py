"""Terrain analysis: its time, its memory, and the doors that it finds."""

import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from rabble.demos.skirmish.maps import FOOT, generate
from rabble.engine import Grid, load_map
from rabble.systems.terrain import analyse_terrain

MAPS = Path(__file__).resolve().parents[2] / "shared" / "data" / "maps"
LARGE = 2048
ROOM = 16  # from one wall of 16room_000.map to the next


class Doors(NamedTuple):
    there: int
    found: int
    false: int


def _milliseconds(work: Callable[[], object], runs: int = 3) -> float:
    times = []
    for _ in range(runs):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return 1000 * float(np.median(times))


def skirmish_map() -> float:
    layout = generate("land", 0)
    deposits = np.vstack([layout.mines, layout.trees])
    return _milliseconds(lambda: analyse_terrain(layout.grid, deposits=deposits, movement=FOOT), 7)


def public_map(name: str) -> tuple[float, float]:
    """Our time, and that of scipy's distance transform, which is the first step of any such analysis."""
    grid = load_map(MAPS / f"{name}.map").grid
    ours = _milliseconds(lambda: analyse_terrain(grid))
    return ours, _milliseconds(lambda: ndimage.distance_transform_edt(~grid.walls))


def large_map() -> tuple[float, float, float]:
    """Seconds, and the most bytes held for each cell: in tiles, and in one piece."""
    noise = ndimage.gaussian_filter(np.random.default_rng(0).standard_normal((LARGE // 8,) * 2), 2.5)
    grid = Grid(np.where(ndimage.zoom(noise, 8, order=1) > 0.04, np.inf, 1.0))
    peaks = []
    for tile in (512, LARGE):
        tracemalloc.start()
        analyse_terrain(grid, tile=tile)
        peaks.append(tracemalloc.get_traced_memory()[1] / LARGE**2)
        tracemalloc.stop()
    return _milliseconds(lambda: analyse_terrain(grid), 1) / 1000, *peaks


def room_doors(walls: NDArray[np.bool_]) -> set[tuple[float, float]]:
    """The middle of each gap in the map's lattice of walls that has ground on both sides."""
    found = set()
    for plane, order in ((walls, 1), (walls.T, -1)):
        gaps = np.zeros_like(plane)
        gaps[:, ROOM::ROOM] = ~(
            plane[:, ROOM::ROOM] | plane[:, ROOM - 1 : -1 : ROOM] | plane[:, ROOM + 1 :: ROOM]
        )
        for rows, column in ndimage.find_objects(ndimage.label(gaps)[0]):
            found.add((column.start + 0.5, (rows.start + rows.stop) / 2)[::order])
    return found


def doors() -> Doors:
    grid = load_map(MAPS / "16room_000.map").grid
    truth, centers = room_doors(grid.walls), {each.center for each in analyse_terrain(grid).chokepoints}
    return Doors(len(truth), len(truth & centers), len(centers - truth))
