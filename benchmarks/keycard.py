"""Whole games of keycard over many seeds: the resource director beside itself choosing at random."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from rabble.demos.keycard import GAME
from rabble.systems.director import ResourceDirector

SEEDS = range(1001, 1031)
TICK_RATE = 10
_RESAMPLES = 10_000


class Estimate(NamedTuple):
    """With its 95% interval, by the bootstrap over seeds."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"


class Comparison(NamedTuple):
    learning: Estimate
    random: Estimate
    ratio: Estimate
    won: tuple[int, int]


def play(choice: Literal["learning", "random"], seeds: Iterable[int]) -> list[tuple[int, int, bool]]:
    """Each game's damage and points, and whether the bot won."""
    results = []
    for seed in seeds:
        with GAME.build(seed=seed, tick_rate=TICK_RATE) as app:
            app.world.resource(ResourceDirector).choice = choice
            report = GAME.play_out(app)
            results.append((report["damage_taken"], report["points_spent"], report["outcome"] == "won"))
    return results


def measure(seeds: range = SEEDS) -> Comparison:
    games = np.array([play("learning", seeds), play("random", seeds)])
    picks = np.random.default_rng(0).integers(len(seeds), size=(_RESAMPLES, len(seeds)))
    picks[0] = range(len(seeds))  # the games as they were
    totals = games[:, picks].sum(axis=2)
    learning, random = totals[..., 0] / totals[..., 1]
    found = [
        Estimate(each[0], *np.quantile(each, (0.025, 0.975)))
        for each in (learning, random, learning / random)
    ]
    return Comparison(found[0], found[1], found[2], (int(totals[0, 0, 2]), int(totals[1, 0, 2])))
