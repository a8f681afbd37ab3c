"""One run, and the points and seeds that a sweep is asked to run."""

import itertools
import json
import math
import numbers
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from rabble.engine import InvalidValueError
from rabble.lab.workers import Failure
from rabble.systems.editing.spelling import spell
from rabble.systems.rules.overrides import as_plain

Values: TypeAlias = dict[str, Any]
Grid: TypeAlias = Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]]

MAX_RUNS = 1_000_000


@dataclass(frozen=True)
class Run:
    """`report` is flat, and empty if there is a `failure`. `trial(run.seed, run.values)` plays it again."""

    seed: int
    values: Values
    report: dict[str, Any] = field(default_factory=dict)
    failure: Failure | None = None


def key_of(values: Mapping[str, Any]) -> str:
    """The same for the same values, in any order. 2 and 2.0 are the same, and 1 and true are not."""
    whole = {
        name: int(each) if type(each) is float and each.is_integer() else each
        for name, each in values.items()
    }
    return json.dumps(sorted(whole.items()))


def described(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={spell(value)}" for name, value in values.items())


def plain_values(values: object) -> Values:
    if not isinstance(values, Mapping) or not all(isinstance(name, str) and name for name in values):
        raise InvalidValueError(f"Expected a dict of names and their values, got {values!r:.60}.")
    plain = {}
    for name, value in values.items():
        try:
            plain[name] = as_plain(value)
        except InvalidValueError as error:
            raise InvalidValueError(f"The value of {name!r:.200}: {error}.") from None
    return plain


def points_of(grid: Grid | None) -> list[Values]:
    """Every combination of a dict of lists, with the last changing fastest. A list of dicts is as it is."""
    if grid is None or isinstance(grid, Mapping):
        axes = {name: _listed(values, f"values for {name!r:.200}") for name, values in (grid or {}).items()}
        check_count(math.prod(map(len, axes.values())))
        grid = (dict(zip(axes, each, strict=True)) for each in itertools.product(*axes.values()))
    points = [plain_values(each) for each in _listed(grid, "dicts of values")]
    counts = Counter(map(key_of, points))
    if twice := next((each for each in points if counts[key_of(each)] > 1), None):
        raise InvalidValueError(f"The grid has {described(twice):.300} twice.")
    return points


def seeds_of(seeds: int | Iterable[int]) -> list[int]:
    """A count stands for the seeds from 0."""
    listed = _listed(
        range(int(seeds)) if isinstance(seeds, numbers.Integral) else seeds, "seeds, or their count,"
    )
    for seed in listed:
        if not isinstance(seed, numbers.Integral) or int(seed) < 0:
            raise InvalidValueError(f"A seed is a whole number, 0 or more, not {seed!r:.60}.")
    seed, times = Counter(listed).most_common(1)[0]
    if times > 1:
        raise InvalidValueError(f"The seed {seed} is given twice. The same game would count as two.")
    return [int(each) for each in listed]


def check_count(runs: int) -> None:
    if runs > MAX_RUNS:
        raise InvalidValueError(f"That makes more than the limit of {MAX_RUNS:,} runs in one sweep.")


def _listed(given: object, what: str) -> list[Any]:
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise InvalidValueError(f"Expected a list of {what} and got {given!r:.60}.")
    items = list(itertools.islice(given, MAX_RUNS + 1))
    check_count(len(items))
    if not items:
        raise InvalidValueError(f"Expected a list of {what} and got none.")
    return sorted(items, key=repr) if isinstance(given, set | frozenset) else items
