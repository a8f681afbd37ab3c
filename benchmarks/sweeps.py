"""How near a search comes on games whose true win rate is known, and what a sweep adds to its runs."""

import functools
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from benchmarks.crowds import timed
from benchmarks.rows import Row, within
from rabble.demos import rts
from rabble.lab.games import Game
from rabble.lab.sweeps import search, sweep
from rabble.lab.workers import Workers

SEARCHES, RUNS = 400, 400
TURNS = 5  # of the loop and the sweep, so that both meet the same machine
CURVES: dict[str, Callable[[float], float]] = {
    "gentle": lambda x: expit((x - 40) / 10),
    "steep": lambda x: expit((x - 71) / 2),
    "falling, with plateaus": lambda x: 0.1 + 0.6 * expit((20 - x) / 5),
}


def duel(curve: str, world: int, seed: int, values: Mapping[str, Any]) -> dict[str, bool]:
    return {"won": np.random.default_rng([world, seed]).random() < CURVES[curve](values["x"])}


def by_bisection(curve: str, world: int) -> float:
    """Ten halvings with the same runs in all, and told which way the curve goes."""
    (low, high), each = sorted((0.0, 100.0), key=CURVES[curve]), RUNS // 10
    for first in range(0, RUNS, each):
        middle = (low + high) / 2
        wins = sum(duel(curve, world, first + seed, {"x": middle})["won"] for seed in range(each))
        low, high = (middle, high) if wins < each / 2 else (low, middle)
    return (low + high) / 2


def searches() -> Iterator[Row]:
    for number, (curve, chance) in enumerate(CURVES.items()):
        ours, halved, covered, reached = [], [], 0, 0
        for world in range(number * SEARCHES, (number + 1) * SEARCHES):
            trial = functools.partial(duel, curve, world)
            answer = search(
                trial, {"x": (0.0, 100.0)}, "won", 0.5, runs=RUNS, workers=Workers(0), progress=False
            )
            truth, estimate = chance(answer.values["x"]), answer.estimate
            ours.append(abs(truth - 0.5))
            halved.append(abs(chance(by_bisection(curve, world)) - 0.5))
            covered += (estimate.low or 0) <= truth <= (estimate.high or 1)
            reached += answer.reached
        shown = [
            "{:.1%} off, 95th percentile {:.1%}".format(*np.percentile(each, [50, 95]))
            for each in (ours, halved)
        ]
        result = f"{reached} of {SEARCHES} confirmed; {covered} intervals hold the truth"
        yield Row(
            f"Search for 50%, {curve}",
            shown[0],
            f"bisection {shown[1]}",
            result,
            "92% hold",
            bool(covered >= 0.92 * SEARCHES),
        )


def overhead() -> Row:
    game = Game(functools.partial(rts.build, units=20), rts.is_over, report=rts.report)
    path, healths, seeds = "archetypes.archer.stats.health", [40, 70], 10

    def loop() -> None:
        for health in healths:
            for seed in range(seeds):
                game(seed, {path: health})

    def kept_sweep() -> None:
        with tempfile.TemporaryDirectory() as folder:
            store = Path(folder, "runs.jsonl")
            sweep(game, {path: healths}, seeds=seeds, workers=Workers(0), store=store, progress=False)

    rts.warm_up()
    looped, swept = np.median([timed(loop, 1) + timed(kept_sweep, 1) for _ in range(TURNS)], axis=0)
    return within("Sweep of 20 battles, checked and kept", swept, "a plain loop", looped, 1.2)


def rows() -> Iterator[Row]:
    yield from searches()
    yield overhead()
