"""Whole games of zombies over many seeds: what the pacing director does for a strong and a weak bot."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rabble.components import Difficulty
from rabble.demos.zombies import GAME
from rabble.systems.director import Pacing, PacingState

STRONG, WEAK = 0.9, 0.0
SEEDS = range(101, 109)
TICK_RATE = 10  # as in the tests; a third of the work of play


class Games(NamedTuple):
    games: int
    won: int
    levels: list[float]  # the mean of each game
    seconds_a_death: float  # a game that is won ends no life, so its time counts and its end does not


def play(skill: float, seeds: Iterable[int], *, start: float = 1.0, fixed: bool = False) -> Games:
    reports, levels = [], []
    for seed in seeds:
        with GAME.build(seed=seed, skill=skill, tick_rate=TICK_RATE) as app:
            app.world.resource(Difficulty).level = start
            app.world.resource(Pacing).fixed_level = start if fixed else None
            reports.append(GAME.play_out(app))
            levels.append(float(app.world.resource(PacingState).curve.level.mean()))
    seconds, deaths = (sum(each[key] for each in reports) for key in ("seconds", "deaths"))
    won = sum(each["outcome"] == "won" for each in reports)
    return Games(len(reports), won, levels, seconds / max(deaths, 1))


def measure() -> dict[str, Games]:
    strong = play(STRONG, SEEDS)
    level = float(np.mean(strong.levels))
    return {
        "strong": strong,
        "weak": play(WEAK, SEEDS),
        "fixed": play(WEAK, SEEDS, start=level, fixed=True),
        "eased": play(WEAK, SEEDS, start=level),
    }
