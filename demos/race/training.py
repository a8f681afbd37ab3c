"""Trains the race's neural driver: by evolution, by imitation, or by the one after the other."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rabble.demos.race.training_cases import TEST_CASES, paces
from rabble.demos.race.training_genomes import HIDDEN, driver_of, drivers_of, first_genome
from rabble.demos.race.training_lessons import lessons
from rabble.engine import InvalidValueError
from rabble.lab.evolution import evolve
from rabble.lab.imitation import imitate
from rabble.lab.workers import Workers
from rabble.systems.neural import Network

SHIPPED = Path(__file__).with_name("driver.npz")
GENERATIONS = 400
POPULATION = 160

_ROUNDS = 8
_IMITATION_CASES = tuple(range(910_000, 910_004))


@dataclass(frozen=True)
class Trained:
    """`strength` is the driver's pace on the test cases."""

    network: Network
    strength: float
    generations: int
    evaluations: int


def fitness(genomes: NDArray[np.floating], cases: Sequence[int]) -> NDArray[np.float64]:
    return paces(drivers_of(genomes), cases)


def train(
    seed: int = 0,
    *,
    generations: int = GENERATIONS,
    population: int = POPULATION,
    teachers: Sequence[str | os.PathLike[str]] = (),
    strength: float | None = None,
    method: Literal["genetic", "random"] = "genetic",
    test_cases: Sequence[int] = TEST_CASES,
    workers: Workers | None = None,
    checkpoint: Path | None = None,
    plot: Path | None = None,
    progress: bool = True,
) -> Trained:
    """With its defaults, this gives the shipped weights. With `teachers`, it starts by imitating them."""
    if not generations and not teachers:
        raise InvalidValueError("With no generations and nobody to imitate, there is nothing to train.")
    start = first_genome(seed)
    if teachers:
        start = imitate(
            *lessons(teachers, seed),
            hidden=(HIDDEN,),
            seed=seed,
            rounds=_ROUNDS,
            learning_rate=0.01,
            test=lambda half: float(fitness(half.parameters[None], _IMITATION_CASES).mean()),
            stop_at=strength,
            checkpoint=checkpoint and imitation_checkpoint(checkpoint),
            plot=plot and (_of_imitation(plot) if generations else plot),
            progress=progress,
        ).parameters
    if not generations:
        return Trained(driver_of(start), float(fitness(start[None], test_cases).mean()), 0, 0)
    evolved = evolve(
        fitness,
        start,
        generations=generations,
        population=population,
        seed=seed,
        cases=2,
        test_cases=test_cases,
        test_every=20,
        target=strength,
        method=method,
        tournament=4,
        mutation=0.4,
        workers=workers,
        genomes_per_call=population,
        cases_per_call=1,
        checkpoint=checkpoint,
        plot=plot,
        progress=progress,
    )
    return Trained(driver_of(evolved.best), evolved.score, len(evolved.history), evolved.evaluations)


def imitation_checkpoint(checkpoint: Path) -> Path:
    return _of_imitation(checkpoint).with_suffix(".npz")


def _of_imitation(path: Path) -> Path:
    """Imitation has a checkpoint and a plot of its own, beside those of evolution."""
    return path.with_stem(f"{path.stem}-imitation")
