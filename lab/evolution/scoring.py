"""Scores genomes on workers, and traces a failed call to its genome and its seed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from rabble.engine import InvalidValueError
from rabble.engine.kinds import Array
from rabble.lab.evolution.genomes import own_copy
from rabble.lab.evolution.results import FailedCase
from rabble.lab.evolution.settings import Settings
from rabble.lab.workers import Workers

Fitness: TypeAlias = Callable[[Array, list[int]], ArrayLike]


class _Call(NamedTuple):
    """Which genomes meet which cases in one call of the fitness."""

    rows: range
    columns: range


def _play(job: tuple[Fitness, Array, list[int]]) -> Any:
    fitness, genomes, seeds = job
    return fitness(genomes.copy(), seeds)  # in this process, the population itself could be changed


@dataclass(frozen=True)
class Scorer:
    fitness: Fitness
    settings: Settings
    workers: Workers
    timeout: float | None

    def table(self, genomes: Array, seeds: Sequence[int], generation: int) -> tuple[Array, list[FailedCase]]:
        """A row for each genome and a column for each seed, with NaN for each case that failed."""
        table = np.full((len(genomes), len(seeds)), np.nan)
        failed: dict[tuple[int, int], tuple[str, str, str]] = {}
        calls = [
            _Call(rows, columns)
            for rows in _cut(range(len(genomes)), self.settings.genomes_per_call)
            for columns in _cut(range(len(seeds)), self.settings.cases_per_call or len(seeds))
        ]
        while calls:
            calls = self._run(calls, genomes, seeds, table, failed)
        return table, [
            FailedCase(generation, seeds[column], *how, own_copy(genomes[row]))
            for (row, column), how in sorted(failed.items())
        ]

    def _run(
        self,
        calls: list[_Call],
        genomes: Array,
        seeds: Sequence[int],
        table: Array,
        failed: dict[tuple[int, int], tuple[str, str, str]],
    ) -> list[_Call]:
        """Fills `table` and `failed`, and returns the smaller calls that the failed ones must be cut into."""
        jobs = [(self.fitness, genomes[rows], [seeds[each] for each in columns]) for rows, columns in calls]
        again: list[_Call] = []
        for done in self.workers.run(_play, jobs, timeout=self.timeout):
            rows, columns = call = calls[done.index]
            if failure := done.failure:
                if len(rows) == len(columns) == 1:
                    failed[rows[0], columns[0]] = (
                        failure.kind,
                        failure.message,
                        failure.traceback,
                    )
                elif len(rows) > 1:
                    again += [_Call(row, columns) for row in _cut(rows, 1)]
                else:
                    again += [_Call(rows, column) for column in _cut(columns, 1)]
                continue
            scores = _scores(done.value, call)
            usable = scores < np.inf
            table[np.ix_(rows, columns)] = np.where(usable, scores, np.nan)
            for row, column in np.argwhere(~usable).tolist():
                if scores.shape[1] < len(columns):  # a mean, which does not say which case spoilt it
                    again += [_Call(rows[row : row + 1], one) for one in _cut(columns, 1)]
                else:
                    failed[rows[row], columns[column]] = ("nan", f"It scored {scores[row, column]}.", "")
        return again


def _cut(whole: range, size: int) -> list[range]:
    return [whole[start : start + size] for start in range(0, len(whole), size)]


def _scores(returned: Any, call: _Call) -> Array:
    genomes, cases = len(call.rows), len(call.columns)
    try:
        scores = np.asarray(returned)
    except ValueError:
        scores = np.asarray(None)
    if scores.dtype.kind not in "biuf":
        got = f"{returned!r:.80}"
    elif scores.shape not in ((genomes,), (genomes, cases)):
        got = f"the shape {scores.shape}"
    else:
        return scores.astype(float).reshape(genomes, -1)
    raise InvalidValueError(
        f"The fitness must return numbers, a row for each genome and a column for each seed: here the shape "
        f"{(genomes, cases)}, or {(genomes,)} for their means. It returned {got}."
    )


def fitness_of(table: Array, aim: float | None) -> Array:
    """NaN for a genome that failed. A case that failed for all is the case's fault, and does not count."""
    fair = ~np.isnan(table).all(axis=0)
    if not fair.any():
        return np.full(len(table), np.nan)
    means: Array = table[:, fair].mean(axis=1)
    return means if aim is None else 0.0 - abs(means - aim)


def ranking(table: Array, aim: float | None) -> Array:
    """The rows with the fewest failures first, and of those the best. Of equals, the earlier comes first."""
    played = ~np.isnan(table)
    means = np.where(played, table, 0).sum(axis=1) / np.maximum(played.sum(axis=1), 1)
    return np.lexsort((-means if aim is None else abs(means - aim), -played.sum(axis=1)))
