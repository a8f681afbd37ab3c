"""`find_path` on every Moving AI scenario in ../shared/data/maps, against the published lengths."""

import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from rabble.engine import load_map
from rabble.systems.navigation import PathStatus, find_path

MAPS = Path(__file__).resolve().parents[2] / "shared" / "data" / "maps"
TOLERANCE = 0.011  # some files round to two decimals
OPTIMAL_METHODS = ("jps", "astar", "dijkstra")


@dataclass(frozen=True)
class MapResult:
    name: str
    scenarios: int
    wrong: list[int]  # rows, from 0
    median_ms: float


def measure(folder: Path = MAPS, method: str | None = None) -> list[MapResult]:
    """One result for each map; none if the folder is missing."""
    return [_measure_map(path, method) for path in sorted(folder.glob("*.map"))]


def _measure_map(path: Path, method: str | None) -> MapResult:
    grid = load_map(path).grid
    skip = path.with_suffix(".map.skip")
    skipped = skip.read_text().splitlines() if skip.exists() else []
    wrong, seconds = [], []
    for number, row in enumerate(path.with_suffix(".map.scen").read_text().strip().splitlines()[1:]):
        if str(number) in skipped:
            continue
        *ends, length = map(float, row.split()[-5:])
        started = time.thread_time()
        found = find_path(grid, ends[:2], ends[2:], method=method)
        seconds.append(time.thread_time() - started)
        if found.status != PathStatus.COMPLETE or abs(found.cost - length) > TOLERANCE:
            wrong.append(number)
    return MapResult(path.stem, len(seconds), wrong, 1000 * statistics.median(seconds))


if __name__ == "__main__":
    results = measure(method=sys.argv[1] if sys.argv[1:] else None)
    if not results:
        sys.exit(f"There are no maps in {MAPS}.")
    for result in results:
        verdict = f"WRONG in rows {result.wrong[:10]}" if result.wrong else "all as published"
        print(f"{result.name:14} {result.scenarios:5} paths, median {result.median_ms:6.2f} ms, {verdict}")
    sys.exit(any(result.wrong for result in results))
