"""`evolve`: the loop round the generations, with its progress, plot and checkpoint."""

import contextlib
import itertools
import math
import time
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

from numpy.typing import ArrayLike

from rabble.engine import InvalidValueError
from rabble.engine.files import FilePath, writable
from rabble.engine.kinds import Array
from rabble.lab.evolution.generations import Search, has_reached
from rabble.lab.evolution.genomes import Bounds, Breeder, own_copy, species_of
from rabble.lab.evolution.results import Evolved, FailedCase
from rabble.lab.evolution.scoring import Fitness, Scorer
from rabble.lab.evolution.settings import Settings, number, seed_list, whole
from rabble.lab.evolution.state import AFRESH, State, load, save
from rabble.lab.progress import Progress, plot_path
from rabble.lab.workers import Workers

_SECONDS_BETWEEN_PLOTS = 15
_FAILURES_SHOWN = 10


def evolve(
    fitness: Fitness,
    start: ArrayLike | Bounds | Breeder,
    *,
    generations: int = 50,
    population: int = 48,
    seed: int = 0,
    cases: int = 1,
    train_on: Sequence[int] | None = None,
    test_cases: int | Sequence[int] = 16,
    test_every: int = 5,
    target: float | None = None,
    aim: float | None = None,
    method: Literal["genetic", "random"] = "genetic",
    elite: int = 2,
    tournament: int = 3,
    crossover: float = 0.9,
    mutation: float = 0.2,
    mutation_rate: float | None = None,
    workers: Workers | None = None,
    genomes_per_call: int = 12,
    cases_per_call: int | None = None,
    timeout: float | None = 600,
    checkpoint: FilePath | None = None,
    about: Mapping[str, object] | None = None,
    plot: FilePath | None = None,
    progress: bool = True,
    on_generation: Callable[[Evolved], object] | None = None,
) -> Evolved:
    """Search for the genome with the highest mean fitness.

    `fitness(genomes, seeds)` returns a row of scores for each genome, with a column for each seed.
    `start` is a vector to improve on, `Bounds`, or a `Breeder`. The run ends after `generations`, or once the
    champion scores `target` on the test cases. If `checkpoint` exists, the run goes on from there.
    """
    if not callable(fitness):
        raise InvalidValueError(f"The fitness must be a function of genomes and seeds, not {fitness!r:.60}.")
    if not isinstance(workers, Workers | None):
        raise InvalidValueError(f"workers must be a Workers, such as Workers(4), not {workers!r:.60}.")
    if not isinstance(about, Mapping | None):
        raise InvalidValueError(f"about must be a dict, not {about!r:.60}.")
    if not (on_generation is None or callable(on_generation)):
        raise InvalidValueError(f"on_generation must be a function, not {on_generation!r:.60}.")
    settings = Settings(
        method=method,
        seed=whole("seed", seed, 0),
        population=whole("population", population, 2),
        elite=whole("elite", elite, 0),
        tournament=whole("tournament", tournament, 1),
        crossover=number("crossover", crossover, 0, 1),
        mutation=number("mutation", mutation, 0),
        mutation_rate=None if mutation_rate is None else number("mutation_rate", mutation_rate, 0, 1),
        cases=whole("cases", cases, 1),
        train_on=None if train_on is None else seed_list("train_on", train_on),
        test_cases=seed_list("test_cases", test_cases)
        if isinstance(test_cases, Iterable)
        else whole("test_cases", test_cases, 1),
        test_every=whole("test_every", test_every, 1),
        aim=None if aim is None else number("aim", aim),
        genomes_per_call=whole("genomes_per_call", genomes_per_call, 1),
        cases_per_call=None if cases_per_call is None else whole("cases_per_call", cases_per_call, 1),
        about={str(name): str(value) for name, value in (about or {}).items()},
    )
    generations = whole("generations", generations, 1)
    target = None if target is None else number("target", target)
    if aim is not None and target is not None and target > 0:
        raise InvalidValueError(
            f"With an aim, the fitness is minus the distance from it, so it never reaches {target:g}. "
            f"To stop within that distance, give target={-target:g}."
        )
    species = species_of(start, settings)
    identity = species.identity()
    saved = None if checkpoint is None else writable(checkpoint, "checkpoint")
    picture = None if plot is None else plot_path(plot)
    if saved and saved == picture:
        raise InvalidValueError(f"The checkpoint and the plot can't both be {saved}.")
    state = _resumed(saved, settings, identity, generations)

    with contextlib.ExitStack() as cleanup:
        scorer = Scorer(fitness, settings, workers or cleanup.enter_context(Workers()), timeout)
        title = "Evolving" if method == "genetic" else "Searching at random"
        bar = Progress(title, generations, done=len(state.history) if state else 0, shown=progress)
        watcher = _Watcher(cleanup.enter_context(bar), picture, on_generation)
        search = Search(species, scorer, settings, watcher.failed)
        if state and not search.scores_as_before(state):
            raise InvalidValueError(
                f"Cannot load the checkpoint {saved}. Its genomes no longer score what they did, so it was "
                f"made with another fitness, game or rules. {AFRESH}"
            )
        if state:
            bar.note(f"Resuming after generation {len(state.history)}, from {saved}.")
        try:
            while state is None or not (len(state.history) == generations or has_reached(state, target)):
                state = search.advanced(state)
                if saved:
                    save(saved, state, settings, identity)
                watcher.ended(_result(state, target))
            if state.history[-1].test is None:
                state = search.tested(state)  # not saved, as a longer run would have no test here
        except KeyboardInterrupt:
            if saved and saved.exists():
                bar.note(f"Interrupted. Run it again to go on from {saved}.")
            raise
        result = _result(state, target)
        watcher.show(result, last=True)
        return result


def _resumed(
    path: Path | None, settings: Settings, identity: dict[str, Array], generations: int
) -> State | None:
    if path is None or not path.exists():
        return None
    state = load(path, settings, identity)
    if len(state.history) > generations:
        raise InvalidValueError(
            f"The checkpoint {path} is already at generation {len(state.history)}, past the {generations} "
            "asked for. Ask for at least as many, or start afresh with another file."
        )
    return state


def _result(state: State, target: float | None) -> Evolved:
    tests = (each.test for each in reversed(state.history) if each.test is not None)
    return Evolved(
        best=own_copy(state.champion[0]),
        score=next(tests, math.nan),
        reached=has_reached(state, target),
        evaluations=state.history[-1].evaluations,
        failure_count=state.failure_count,
        history=state.history,
        failures=state.failures,
        target=target,
    )


class _Watcher:
    def __init__(self, bar: Progress, plot: Path | None, tell: Callable[[Evolved], object] | None) -> None:
        self._bar, self._plot, self._tell = bar, plot, tell
        self._plotted = time.monotonic()
        self._failures = itertools.count(1)

    def failed(self, failure: FailedCase) -> None:
        count = next(self._failures)
        if count <= _FAILURES_SHOWN:
            self._bar.note(str(failure))
        elif count == _FAILURES_SHOWN + 1:
            self._bar.note("Further failures are only counted here.")

    def ended(self, result: Evolved) -> None:
        self.show(result, last=False)
        if self._tell:
            self._tell(result)

    def show(self, result: Evolved, last: bool) -> None:
        point, failed = result.history[-1], result.failure_count or None
        self._bar.update(
            point.number, best=point.best, median=point.median, unseen=result.score, failed=failed
        )
        if last and result.reached:
            self._bar.note(f"Reached the target of {result.target:g}.")
        if self._plot and (last or time.monotonic() - self._plotted >= _SECONDS_BETWEEN_PLOTS):
            try:
                result.plot(self._plot)
            except InvalidValueError as error:  # a viewer may hold the file, which is not worth the run
                warnings.warn(str(error), stacklevel=3)
            self._plotted = time.monotonic()
