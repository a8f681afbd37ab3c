"""`find_path` and `flow_field` beside their peers, on the Moving AI maps in ../shared/data/maps.

A map's time is the mean over an even sample of its scenarios; maps are joined by geometric mean.
"""

import math
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nano_astar
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from w9_pathfinding import envs, pf

from rabble.engine import Grid, load_map
from rabble.systems.navigation import find_path, flow_field, smooth_path
from rabble.systems.navigation.methods import Methods
from rabble.systems.navigation.terrain import DIRECTIONS, Terrain

MAPS = Path(__file__).resolve().parents[2] / "shared" / "data" / "maps"
RACES = (
    ("Default find_path", "default", "nano-astar", 15),
    ("A* on weighted ground", "weighted", "w9", 1.5),
    ("Whole-map flow field", "field", "scipy", 4),
)

Ends = tuple[tuple[int, int], tuple[int, int]]


@dataclass
class MapResult:
    name: str
    cells: int
    times: dict[str, tuple[float, float]] = field(default_factory=dict)  # ms: ours, the peer's
    prepared: dict[str, tuple[float, float]] = field(default_factory=dict)  # ms, MB
    smoothed_excess: float = 0.0
    wrong: int = 0


def measure(folder: Path = MAPS) -> list[MapResult]:
    """One result for each map; none if the folder is missing."""
    warm = Grid(np.ones((2, 2)))
    smooth_path(warm, find_path(warm, (0, 0), (1, 1), method="hierarchical"))
    Methods(warm).build_jumps()
    return [_measure_map(path) for path in sorted(folder.glob("*.map"))]


def mean_times(results: list[MapResult], race: str) -> tuple[float, float]:
    ours, theirs = zip(*(each.times[race] for each in results), strict=True)
    return statistics.geometric_mean(ours), statistics.geometric_mean(theirs)


def smoothed_excess(results: list[MapResult]) -> float:
    return statistics.mean(each.smoothed_excess for each in results)


def _measure_map(path: Path) -> MapResult:
    grid = load_map(path).grid
    result = MapResult(path.stem, grid.costs.size, prepared=_prepare(grid.copy()))
    ends = _scenarios(path, 60)

    walls = grid.walls.astype(np.uint8)
    result.times["default"], found, theirs = _race(
        lambda start, goal: find_path(grid, start, goal),
        lambda start, goal: nano_astar.astar(walls, start[::-1], goal[::-1]),
        ends,
    )
    best = np.array([each.cost for each in found])
    result.wrong += _differences(best, [each[1] for each in theirs])
    smoothed = [smooth_path(grid, find_path(grid, *each, method="hierarchical")).cost for each in ends]
    result.smoothed_excess = float(np.mean(smoothed / best) - 1)

    def after_edit(start: tuple[int, int], goal: tuple[int, int], method: str | None = None) -> None:
        grid.set(start, np.inf)
        grid.set(start, 1.0)
        find_path(grid, start, goal, method=method)

    result.times["edited"] = _race(after_edit, lambda *pair: after_edit(*pair, "astar"), ends[3::8])[0]

    weighted = _with_patches(grid)
    finder = pf.AStar(
        envs.Grid(
            np.where(grid.walls, -1, weighted.costs).tolist(),
            diagonal_movement=envs.DiagonalMovement.only_when_no_obstacle,
            diagonal_movement_cost_multiplier=math.sqrt(2),
        )
    )
    result.times["weighted"], found, theirs = _race(
        lambda start, goal: find_path(weighted, start, goal), finder.find_path, ends[1::4]
    )
    result.wrong += _differences([each.cost for each in found], [_cost(weighted, each) for each in theirs])

    graph = _graph(grid)
    result.times["field"], found, theirs = _race(
        lambda _, goal: flow_field(grid, goal),
        lambda _, goal: dijkstra(graph, indices=goal[1] * grid.width + goal[0], return_predecessors=True),
        ends[-2:],
    )
    result.wrong += _differences([each.distances.ravel() for each in found], [each[0] for each in theirs])
    return result


def _scenarios(path: Path, count: int) -> list[Ends]:
    skip = path.with_suffix(".map.skip")
    skipped = skip.read_text().splitlines() if skip.exists() else []
    rows = path.with_suffix(".map.scen").read_text().strip().splitlines()[1:]
    ends = [tuple(map(int, row.split()[-5:-1])) for at, row in enumerate(rows) if str(at) not in skipped]
    pairs = [((x, y), (to_x, to_y)) for x, y, to_x, to_y in ends if (x, y) != (to_x, to_y)]
    return [pairs[at] for at in np.linspace(0, len(pairs) - 1, count).astype(int)]


def _race(
    ours: Callable[..., Any], theirs: Callable[..., Any], ends: Sequence[Ends]
) -> tuple[tuple[float, float], list[Any], list[Any]]:
    """The ms of a call of each, in the best of three rounds, and their answers."""
    best = [math.inf, math.inf]
    answers: list[list[Any]] = [[], []]
    for _ in range(3):
        for side, call in enumerate((ours, theirs)):
            started = time.thread_time()
            found = [call(*each) for each in ends]
            best[side] = min(best[side], 1000 * (time.thread_time() - started) / len(ends))
            answers[side] = found
    return (best[0], best[1]), answers[0], answers[1]


def _prepare(grid: Grid) -> dict[str, tuple[float, float]]:
    def timed(build: Callable[[], object]) -> float:
        started = time.thread_time()
        build()
        return 1000 * (time.thread_time() - started)

    def megabytes(owner: object) -> float:
        arrays = (each for each in vars(owner).values() if isinstance(each, np.ndarray))
        return sum(each.nbytes for each in arrays if not np.shares_memory(each, grid.costs)) / 1e6

    return {
        "moves, zones and regions": (
            timed(lambda: grid.derived(Terrain)),
            megabytes(terrain := grid.derived(Terrain)) + megabytes(terrain.zones),
        ),
        "scratch, at most": (
            timed(lambda: grid.derived(Methods)),
            megabytes(methods := grid.derived(Methods)),
        ),
        "jump table": (timed(methods.build_jumps), methods.jumps.nbytes / 1e6),
    }


def _with_patches(grid: Grid) -> Grid:
    """The same walls, with squares of 8 cells that cost 1, 2 or 4."""
    patches = np.random.default_rng(0).choice([1, 1, 2, 4], (grid.height // 8 + 1, grid.width // 8 + 1))
    return Grid(grid.costs * np.kron(patches, np.ones((8, 8)))[: grid.height, : grid.width])


def _graph(grid: Grid) -> Any:
    terrain = grid.derived(Terrain)
    cells, direction = np.nonzero(terrain.moves[:, None] >> np.arange(8, dtype=np.uint8) & 1)
    links = (cells.astype(np.int32), (cells + terrain.offsets[direction]).astype(np.int32))
    return sparse.csr_array((np.hypot(*DIRECTIONS.T)[direction], links), shape=(grid.costs.size,) * 2)


def _cost(grid: Grid, path: list[tuple[int, int]]) -> float:
    cells: NDArray[np.int64] = np.array(path)
    return float(np.hypot(*np.diff(cells, axis=0).T) @ grid.costs[cells[1:, 1], cells[1:, 0]])


def _differences(ours: Any, theirs: Any) -> int:
    return int((~np.isclose(ours, theirs, rtol=1e-5)).sum())


if __name__ == "__main__":
    measured = measure()
    if not measured:
        sys.exit(f"There are no maps in {MAPS}.")
    for each in measured:
        races = (f"{name} {ours:7.3f} ms {peer / ours:5.1f}x" for name, (ours, peer) in each.times.items())
        print(
            f"{each.name:14}",
            *races,
            f"smoothed {each.smoothed_excess:+.1%}",
            f"{each.wrong} wrong",
            sep="  ",
        )
    sys.exit(any(each.wrong for each in measured))
