"""The algorithm: from one state to the next."""

import enum
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from rabble.engine import RabbleError
from rabble.engine.kinds import Array
from rabble.lab.evolution.genomes import Species
from rabble.lab.evolution.results import FailedCase, Generation
from rabble.lab.evolution.scoring import Scorer, fitness_of, ranking
from rabble.lab.evolution.settings import Settings
from rabble.lab.evolution.state import State

FIRST_SEED = 1_000_000  # so that the seeds that people type stay unseen
KEPT_FAILURES = 100
_CHALLENGERS = 3
_HOPELESS_CASES = 3  # on which every genome fails, before the run ends
_PROBES = 4


class _Stream(enum.IntEnum):
    BREEDING, CASES, PLAY_OFF, TEST = range(4)


@dataclass(frozen=True)
class Search:
    species: Species
    scorer: Scorer
    settings: Settings
    report: Callable[[FailedCase], None]

    def advanced(self, before: State | None) -> State:
        """The next generation, bred and scored. The elite is scored again, on the same new cases as all."""
        settings, number = self.settings, len(before.history) + 1 if before else 1
        rng = self._rng(_Stream.BREEDING, number)
        if before is None:
            population = self.species.first(settings.population, rng)
            before = State(population, [], np.empty(0), (), population[:0], np.empty((0, 0)), (), 0)
        else:
            population = self._bred(before, rng)

        evaluations = before.history[-1].evaluations if before.history else 0
        rng = self._rng(_Stream.CASES, number)
        for _ in range(math.ceil(_HOPELESS_CASES / settings.cases)):
            seeds = self._training_seeds(settings.cases, rng)
            table, failures = self.scorer.table(population, seeds, number)
            evaluations += table.size
            if len(failures) < table.size:
                break
            before = self._noting(before, failures)
        else:
            raise RabbleError(
                f"Every genome failed on every case. {failures[0]}\n{failures[0].traceback}".rstrip()
            )

        scores = fitness_of(table, settings.aim)
        known = scores[~np.isnan(scores)] if not np.isnan(scores).all() else scores
        point = Generation(number, evaluations, float(known.max()), float(np.median(known)))
        state = replace(before, population=population, seeds=seeds, table=table)
        state = self._noting(replace(state, history=(*before.history, point)), failures)
        return self.tested(state) if number == 1 or number % settings.test_every == 0 else state

    def tested(self, state: State) -> State:
        """The best few challenge the champion on new cases, and only the winner meets the test cases.

        A generation's best score is partly luck, and so would a test score be that chose the champion.
        """
        point, test_seeds = state.history[-1], self._test_seeds()
        entrants = list(state.champion)
        for genome in self._ranked(state):
            if len(entrants) < len(state.champion) + _CHALLENGERS and not any(
                np.array_equal(genome, other) for other in entrants
            ):
                entrants.append(genome)
        field = np.stack(entrants)
        seeds = self._training_seeds(len(test_seeds), self._rng(_Stream.PLAY_OFF, point.number))
        table, failures = self.scorer.table(field, seeds, point.number)
        state = self._noting(state, failures)
        winner = int(ranking(table, self.settings.aim)[0])
        if winner >= len(state.champion):
            champion = field[winner : winner + 1]
            on_tests, failures = self.scorer.table(champion, test_seeds, point.number)
            state = self._noting(replace(state, champion=champion, champion_table=on_tests), failures)
        score = float(fitness_of(state.champion_table, self.settings.aim)[0])
        point = replace(point, evaluations=point.evaluations + table.size, test=score)
        return replace(state, history=(*state.history[:-1], point))

    def scores_as_before(self, state: State) -> bool:
        """Plays a few of the last games again, and the champion's tests, whose scores would be kept."""
        size = self.settings.genomes_per_call
        few = slice(size * math.ceil(_PROBES / size))
        return self._repeats(state.population[few], state.seeds, state.table[few]) and self._repeats(
            state.champion, self._test_seeds(), state.champion_table
        )

    def _repeats(self, genomes: Array, seeds: list[int], table: Array) -> bool:
        now, _ = self.scorer.table(genomes, seeds, 0)
        # A fitness that does not even agree with itself has to be trusted.
        return _agree(now, table) or not _agree(now, self.scorer.table(genomes, seeds, 0)[0])

    def _ranked(self, state: State) -> Array:
        return np.asarray(state.population[ranking(state.table, self.settings.aim)])

    def _bred(self, state: State, rng: Generator) -> Array:
        settings, ranked = self.settings, self._ranked(state)
        count = settings.population - settings.elite
        if settings.method == "random":
            children = self.species.random(count, rng)
        else:
            sound = int((~np.isnan(fitness_of(state.table, None))).sum()) or len(ranked)
            mothers, fathers = rng.integers(sound, size=(2, count, settings.tournament)).min(axis=2)
            crossed = rng.random(count) < settings.crossover
            children = self.species.children(ranked[mothers], ranked[fathers], crossed, rng)
        # The elite comes last and so loses ties, which lets a population drift across a plateau.
        return np.concatenate([children, ranked[: settings.elite]])

    def _noting(self, state: State, failures: list[FailedCase]) -> State:
        for failure in failures:
            self.report(failure)
        kept = (*state.failures, *failures)[:KEPT_FAILURES]
        return replace(state, failures=kept, failure_count=state.failure_count + len(failures))

    def _rng(self, stream: _Stream, generation: int) -> Generator:
        return np.random.default_rng(
            np.random.SeedSequence(self.settings.seed, spawn_key=(stream, generation))
        )

    def _test_seeds(self) -> list[int]:
        given = self.settings.test_cases
        if isinstance(given, list):
            return given
        return _drawn(given, self.settings.train_on or [], self._rng(_Stream.TEST, 0))

    def _training_seeds(self, count: int, rng: Generator) -> list[int]:
        if pool := self.settings.train_on:
            return [pool[index] for index in rng.permutation(len(pool))[:count]]
        return _drawn(count, self._test_seeds(), rng)


def _agree(table: Array, other_table: Array) -> bool:
    one, other = table.mean(axis=1), other_table.mean(axis=1)
    return bool((np.isclose(one, other, rtol=1e-6, atol=0) | np.isnan(one) | np.isnan(other)).all())


def _drawn(count: int, but_not: list[int], rng: Generator) -> list[int]:
    barred = set(but_not)
    seeds = FIRST_SEED + rng.choice(2**31 - FIRST_SEED, count + len(barred), replace=False)
    return [seed for seed in seeds.tolist() if seed not in barred][:count]


def has_reached(state: State, target: float | None) -> bool:
    """A champion that fails a test case has not, whatever it scores on the others."""
    test = state.history[-1].test
    if target is None or test is None or math.isnan(state.champion_table.sum()):
        return False
    return test >= target
