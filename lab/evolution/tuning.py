"""`tune`: evolution over the numbers of a game's rules."""

import math
import numbers
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

from rabble.engine import InvalidValueError, NotFoundError, RabbleError
from rabble.engine.errors import suggest
from rabble.engine.kinds import Array
from rabble.lab.evolution.genomes import Bounds, check_gene
from rabble.lab.evolution.results import Evolved
from rabble.lab.evolution.running import evolve
from rabble.lab.evolution.settings import number
from rabble.lab.games import Trial, flatten
from rabble.lab.sweeps.estimates import rate_of

Score: TypeAlias = str | Callable[[Mapping[str, Any]], float]

# A game is dear and its result noisy. With one game a call, the timeout is that of a game.
_DEFAULTS = {"generations": 20, "population": 24, "cases": 4, "genomes_per_call": 1, "cases_per_call": 1}
_DIGITS = 3


class _Knob(NamedTuple):
    path: str
    low: float
    high: float
    whole: bool

    def value(self, gene: float) -> float:
        """Short enough to type into a file. It is this that plays, so the file will play the same."""
        if self.whole:
            return round(gene)
        digits = _DIGITS - math.floor(math.log10(self.high - self.low or 1))
        return min(max(round(float(gene), digits), self.low), self.high) + 0.0


@dataclass(frozen=True)
class _Playing:
    trial: Trial
    knobs: tuple[_Knob, ...]
    score: Score

    def __call__(self, genomes: Array, seeds: list[int]) -> list[list[float]]:
        return [[self._scored(self.trial(seed, self.values(each))) for seed in seeds] for each in genomes]

    def values(self, genome: Sequence[float] | Array) -> dict[str, float]:
        return {knob.path: knob.value(gene) for knob, gene in zip(self.knobs, genome, strict=True)}

    def named(self, result: Evolved) -> Evolved:
        failures = tuple(replace(each, genome=self.values(each.genome)) for each in result.failures)
        return replace(result, best=self.values(result.best), failures=failures)

    def _scored(self, report: Mapping[str, Any]) -> float:
        if not isinstance(self.score, str):
            value: Any = self.score(report)
            value = value.tolist() if hasattr(value, "tolist") else value
        elif self.score in (flat := flatten(report)):
            value = flat[self.score]
        elif (key := self.score.partition("=")[0]) in flat:
            value = flat[key] in rate_of(key, self.score[len(key) + 1 :]).equals
        else:
            raise NotFoundError(f"The report has no {key!r}. {suggest(key, flat)}")
        if not isinstance(value, numbers.Real | None):
            raise InvalidValueError(f"The score must be a number or a flag, not {value!r:.60}.")
        return math.nan if value is None else float(value)


def tune(
    trial: Trial,
    bounds: Mapping[str, tuple[float, float]],
    score: Score,
    *,
    whole: Collection[str] = (),
    start: Mapping[str, float] | None = None,
    **options: Any,
) -> Evolved:
    """Search for the values, by dotted path and within `bounds`, at which `trial` has the highest mean score.

    `score` is a name in the trial's report, NAME=VALUE, or a function of the report.
    `options` are those of `evolve`. The result's `best` is a dict from each path to its value.
    """
    if not callable(trial):
        raise InvalidValueError(f"The trial must be a function of a seed and values, not {trial!r:.60}.")
    if not (isinstance(score, str) or callable(score)):
        raise InvalidValueError(f"score must be a name in the report or a function of it, not {score!r:.60}.")
    knobs = _knobs(bounds, [whole] if isinstance(whole, str) else whole)
    first = _first_guess(knobs, start)
    playing = _Playing(trial, knobs, score)
    if check := getattr(trial, "check", None):
        _check_with_the_rules(check, playing)

    paths, lows, highs, wholes = zip(*knobs, strict=True)
    about = {"paths": ", ".join(paths), "score": score if isinstance(score, str) else "a function"}
    options = _DEFAULTS | options | {"about": about | dict(options.get("about") or {})}
    if callable(tell := options.get("on_generation")):
        options["on_generation"] = lambda result: tell(playing.named(result))
    return playing.named(evolve(playing, Bounds(lows, highs, whole=wholes, start=first), **options))


def _knobs(bounds: Any, whole: Collection[str]) -> tuple[_Knob, ...]:
    if not (isinstance(bounds, Mapping) and bounds and all(isinstance(path, str) for path in bounds)):
        raise InvalidValueError(
            f"bounds must be a dict from dotted paths to (low, high), not {bounds!r:.60}."
        )
    _refuse_unknown("whole", whole, bounds)
    knobs = []
    for path, pair in bounds.items():
        try:
            low, high = pair
        except (TypeError, ValueError):
            raise InvalidValueError(f"{path}: expected (low, high), got {pair!r:.60}.") from None
        low, high = number(f"{path}: its low bound", low), number(f"{path}: its high bound", high)
        check_gene(path, low, high, path in whole, low)
        knobs.append(_Knob(path, low, high, path in whole))
    return tuple(knobs)


def _first_guess(knobs: tuple[_Knob, ...], start: Mapping[str, float] | None) -> list[float] | None:
    if start is None:
        return None
    if not isinstance(start, Mapping):
        raise InvalidValueError(f"start must be a dict from dotted paths to values, not {start!r:.60}.")
    _refuse_unknown("start", start, [knob.path for knob in knobs])
    for knob in knobs:
        check_gene(*knob, number(f"The start of {knob.path}", start.get(knob.path)))
    return [start[knob.path] for knob in knobs]


def _refuse_unknown(name: str, paths: Collection[str], known: Collection[str]) -> None:
    for path in paths:
        if path not in known:
            raise NotFoundError(f"{name} has {path!r}, which has no bounds. {suggest(str(path), known)}")


def _check_with_the_rules(check: Callable[[Mapping[str, Any]], object], playing: _Playing) -> None:
    knobs = playing.knobs
    check(playing.values([knob.low for knob in knobs]))
    check(playing.values([knob.high for knob in knobs]))
    try:
        check(playing.values([knob.low + min(knob.high - knob.low, 1) / 2 for knob in knobs]))
    except RabbleError as error:
        raise InvalidValueError(f"{error}\nList the paths that take only whole numbers in `whole`.") from None
