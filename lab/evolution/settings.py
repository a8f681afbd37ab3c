"""The settings that decide what a run does, checked."""

import math
import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from rabble.engine import InvalidValueError
from rabble.engine.errors import suggest

METHODS = ("genetic", "random")


@dataclass(frozen=True)
class Settings:
    """A checkpoint holds these, and resumes only under the same."""

    method: str
    seed: int
    population: int
    elite: int
    tournament: int
    crossover: float
    mutation: float
    mutation_rate: float | None
    cases: int
    train_on: list[int] | None
    test_cases: int | list[int]
    test_every: int
    aim: float | None
    genomes_per_call: int
    cases_per_call: int | None
    about: dict[str, str]

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InvalidValueError(
                f"There is no method {self.method!r}. {suggest(str(self.method), METHODS)}"
            )
        if self.elite >= self.population:
            raise InvalidValueError(
                f"An elite of {self.elite} leaves no room for children in a population of {self.population}."
            )
        if self.train_on is None:
            return
        if self.cases > len(self.train_on):
            raise InvalidValueError(f"cases is {self.cases}, but train_on has {len(self.train_on)} seeds.")
        if isinstance(self.test_cases, list) and (both := set(self.train_on) & set(self.test_cases)):
            raise InvalidValueError(f"The seed {min(both)} is in train_on, so it can't be in test_cases too.")


def whole(name: str, value: Any, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InvalidValueError(f"{name} must be a whole number, {least} or more, not {value!r:.60}.")
    return int(value)


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (is_number and math.isfinite(value) and low <= value <= high):
        within = f" from {low:g} to {high:g}" if high < math.inf else f", {low:g} or more" * (low > -math.inf)
        raise InvalidValueError(f"{name} must be a finite number{within}, not {value!r:.60}.")
    return float(value)


def seed_list(name: str, given: Any) -> list[int]:
    if not isinstance(given, Iterable):
        raise InvalidValueError(f"{name} must be a list of seeds, not {given!r:.60}.")
    seeds = [whole(f"Each seed of {name}", seed, 0) for seed in given]
    if not seeds or len(set(seeds)) < len(seeds):
        raise InvalidValueError(f"{name} must list at least one seed, and none twice.")
    return seeds
