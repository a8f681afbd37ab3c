"""Evolution beside random search, at equal evaluations and over several seeds."""

import functools
import statistics
import zlib
from collections.abc import Callable, Iterator

import numpy as np

from benchmarks.rows import Row
from examples.tune_an_archer import BOUNDS, DAMAGE, GAME, HEALTH, worth
from rabble.engine.kinds import Array
from rabble.lab.evolution import Bounds, evolve, tune
from rabble.lab.workers import Workers

SEEDS, GAME_SEEDS = 20, 5
METHODS = ("genetic", "random")
GENES = 10
SHIFT = np.linspace(-1.5, 1.5, GENES)  # so that no optimum lies in the middle, where crossover drifts


def sphere(x: Array) -> Array:
    return (x**2).sum(axis=1)


def rastrigin(x: Array) -> Array:
    return (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)


def rosenbrock(x: Array) -> Array:
    y = x + 1
    return (100 * (y[:, 1:] - y[:, :-1] ** 2) ** 2 + (1 - y[:, :-1]) ** 2).sum(axis=1)


def ackley(x: Array) -> Array:
    bowl = np.exp(-0.2 * np.sqrt((x**2).mean(axis=1)))
    return 20 + np.e - 20 * bowl - np.exp(np.cos(2 * np.pi * x).mean(axis=1))


def fitness(error: Callable[[Array], Array], noise: float, genomes: Array, seeds: list[int]) -> Array:
    scores = -error(genomes - SHIFT)
    if not noise:
        return scores
    draws = [np.random.default_rng([zlib.crc32(each.tobytes()), *seeds]) for each in genomes]
    return scores[:, None] + np.array([rng.normal(0, noise, len(seeds)) for rng in draws])


def compared(measure: str, evolved: list[float], random: list[float], wins: int) -> Row:
    medians = f"{statistics.median(evolved):.3g}", f"random search {statistics.median(random):.3g}"
    result = f"better on {wins} of {len(evolved)} seeds"
    return Row(measure, *medians, result, "on 80%", wins >= 0.8 * len(evolved))


def on_a_function(error: Callable[[Array], Array], reach: float, noise: float = 0) -> Row:
    """The champion's true error, of which the least is 0."""
    run = functools.partial(
        evolve,
        functools.partial(fitness, error, noise),
        Bounds([-reach] * GENES, reach),
        generations=100,
        workers=Workers(0),
        progress=False,
    )
    runs = [[run(seed=seed, method=method) for seed in range(SEEDS)] for method in METHODS]
    evolved, random = (error(np.stack([each.best for each in one]) - SHIFT) for one in runs)
    name = error.__name__.title() + (f" with noise of {noise:g}" if noise else "")
    measure = f"{name}: error after {runs[0][0].evaluations:,} evaluations"
    return compared(measure, evolved.tolist(), random.tolist(), int((evolved < random).sum()))


def on_an_archetype() -> Row:
    """With the default budget of `tune`."""
    with Workers() as workers:
        run = functools.partial(tune, GAME, BOUNDS, worth, whole=[HEALTH, DAMAGE], progress=False)
        runs = [
            [run(seed=seed, method=each, workers=workers) for seed in range(GAME_SEEDS)] for each in METHODS
        ]
    evolved, random = ([each.score for each in one] for one in runs)
    measure = f"An archer's worth in unseen fights, after {runs[0][0].evaluations:,} fights"
    return compared(measure, evolved, random, int(np.greater(evolved, random).sum()))


def rows() -> Iterator[Row]:
    yield on_a_function(sphere, 5.12)
    yield on_a_function(sphere, 5.12, noise=3)
    yield on_a_function(rastrigin, 5.12)
    yield on_a_function(rosenbrock, 5)
    yield on_a_function(ackley, 32)
    yield on_an_archetype()
