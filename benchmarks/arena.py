"""Whole games of the arena demo on many seeds, under the checks that its tests make on a few."""

from collections import Counter
from typing import NamedTuple

from benchmarks.referee import Referee
from rabble.demos.arena import GAME

SEEDS = range(100, 103)
PLAYERS = (("easy", 0.3), ("normal", 0.3), ("normal", 0.8), ("hard", 0.8))  # a difficulty, and a bot's skill


class Season(NamedTuple):
    outcomes: dict[tuple[str, float], Counter[str | None]]
    referee: Referee


def season() -> Season:
    found = Season({player: Counter() for player in PLAYERS}, Referee())
    for (difficulty, skill), outcomes in found.outcomes.items():
        for seed in SEEDS:
            with GAME.build(seed=seed, difficulty=difficulty, skill=skill) as app:
                found.referee.watch(app)
                outcomes[GAME.play_out(app)["outcome"]] += 1
    return found
