"""Fuzzy rules: Mamdani inference, with an exact centroid."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from rabble.engine import Batch, InvalidValueError, Vec2, World
from rabble.systems.callbacks import Mask, Question, check_name
from rabble.systems.choices.centroids import Lines, centroids, lines_of
from rabble.systems.choices.checks import check_distinct, check_numbers, listed, settle
from rabble.systems.choices.choice import Asking, Choice, Indices, best_of
from rabble.systems.choices.fuzzy_sets import FuzzySet
from rabble.systems.choices.fuzzy_text import And, Is, Not, Parser, Premise, Rule, check_word
from rabble.systems.choices.inputs import Array, Input, Numbers, check_input, numbers
from rabble.systems.witness import WITNESSES, before_witnesses


@dataclass(frozen=True)
class Variable:
    """An input under the name that rules call it by, with the sets that it may be in."""

    name: str
    input: Input
    sets: Mapping[str, FuzzySet]

    def __post_init__(self) -> None:
        check_word("Variable", self.name)
        check_input(f"Variable {self.name!r}", self.input)
        settle(self, sets=_checked_sets(f"Variable {self.name!r}", "sets", self.sets))


def _checked_sets(place: str, field: str, sets: Mapping[str, FuzzySet]) -> dict[str, FuzzySet]:
    if not isinstance(sets, Mapping) or not sets:
        raise InvalidValueError(
            f"{place}: expected a dict of names and fuzzy sets as {field}, got {sets!r:.60}"
        )
    for name, each in sets.items():
        check_word(place, name)
        if not isinstance(each, FuzzySet):
            raise TypeError(
                f"{place}: expected a fuzzy set, such as a Triangle, as {name!r}, got {each!r:.60}"
            )
    return dict(sets)


@dataclass(frozen=True)
class FuzzyRules(Choice):
    """The sets of `output` are the options. Each scores the strength of its strongest rule.

    `span` bounds the output, which a shoulder needs. Where no rule fires, the answer is the set `default`,
    or else the first.
    """

    name: str
    variables: Sequence[Variable]
    output: Mapping[str, FuzzySet]
    rules: Sequence[str]
    _: KW_ONLY
    span: Vec2 | None = None
    default: str | None = None
    _kind: ClassVar[str] = "the fuzzy rules"

    def __post_init__(self) -> None:
        check_name("FuzzyRules", self.name)
        place = f"FuzzyRules {self.name!r}"
        settle(
            self,
            variables=listed(place, "variables", self.variables, Variable),
            output=_checked_sets(place, "output", self.output),
            rules=listed(place, "rules", self.rules, str),
        )
        check_distinct(place, "variables", (each.name for each in self.variables))
        if not self.rules:
            raise InvalidValueError(f"{place} needs at least one rule")
        self._define(self.output, {each.name: each.input for each in self.variables})
        # Worked out now, so that a mistake is found where it is made.
        settle(self, _default=self._default, _lines=self._lines, _parsed=self._parsed)

    def above(self, threshold: float) -> Question:
        """A condition that holds where the crisp `value` is greater than this."""
        return Threshold(self, "above", threshold)

    def below(self, threshold: float) -> Question:
        """A condition that holds where the crisp `value` is less than this."""
        return Threshold(self, "below", threshold)

    def value(self, world: World, units: Batch) -> Numbers:
        """Each unit's crisp output: the centroid of the output's sets, each cut off at its score."""
        if WITNESSES and isinstance(units, Batch):
            return before_witnesses(world, Crisp(self), units, functools.partial(self._value, world))
        return self._value(world, units)

    def _value(self, world: World, units: Batch) -> Numbers:
        return centroids(self._lines, self.scores(world, units).T, self._default)

    def centroid(self, scores: ArrayLike) -> Numbers:
        """The crisp output for bare scores, such as those of `evaluate`."""
        cuts = numbers(f"In {self._place}", scores).astype(np.float64, copy=False)
        if cuts.shape[-1:] != (len(self.names),) or ((cuts < 0) | (cuts > 1)).any():
            raise InvalidValueError(
                f"In {self._place}: expected scores from 0 to 1, with a last axis of {len(self.names)}, "
                f"got {np.array2string(cuts, threshold=8)}"
            )
        rows = cuts.reshape(-1, len(self.names)).T
        return centroids(self._lines, rows, self._default).reshape(cuts.shape[:-1])

    def strengths(self, world: World, units: Batch) -> Numbers:
        """How strongly each rule fires: a row for each unit, and a column for each of `rules`."""
        return np.column_stack(self._strengths(self.read(world, units)))

    def _strengths(self, values: Mapping[str, Array]) -> list[Numbers]:
        sets = {variable.name: variable.sets for variable in self.variables}
        wide = {name: each.astype(np.float64, copy=False) for name, each in values.items()}
        degrees: dict[tuple[str, str], Numbers] = {}

        def truth(premise: Premise) -> Numbers:
            if isinstance(premise, Is):
                key = premise.variable, premise.set
                if key not in degrees:
                    degrees[key] = sets[premise.variable][premise.set]._at(wide[premise.variable])
                return degrees[key]
            if isinstance(premise, Not):
                return 1 - truth(premise.part)
            join = np.minimum if isinstance(premise, And) else np.maximum
            return functools.reduce(join, map(truth, premise.parts))

        fired = [(truth(rule.premise), rule.weight) for rule in self._parsed]
        degrees.clear()  # `truth` refers to itself, so they would wait for the garbage collector
        wide.clear()
        return [each if weight == 1 else each * weight for each, weight in fired]

    def _scores(self, values: Mapping[str, Array], count: int) -> Numbers:
        scores = np.zeros((len(self.names), count))
        for rule, strength in zip(self._parsed, self._strengths(values), strict=True):
            row = scores[self.names.index(rule.option)]
            np.maximum(row, strength, out=row)
        return scores

    def _pick(self, world: World, units: Batch) -> Indices:
        best, top = best_of(self.scores(world, units).T)
        best[top == 0] = self._default
        return best

    @functools.cached_property
    def _default(self) -> int:
        return 0 if self.default is None else self._index(self.default)

    @functools.cached_property
    def _parsed(self) -> list[Rule]:
        sets = {variable.name: variable.sets for variable in self.variables}
        return [
            Parser(f"In rule {number} of {self._place}", text, sets).rule(self.name, self.names)
            for number, text in enumerate(self.rules, 1)
        ]

    @functools.cached_property
    def _lines(self) -> Lines:
        low, high = self._bounds()
        for name, each in self.output.items():
            start, _, _, end = each.corners
            if min(end, high) <= max(start, low):
                raise InvalidValueError(
                    f"In {self._place}: the output's set {name!r} has no area from {low:g} to {high:g}"
                )
        return lines_of(list(self.output.values()), low, high)

    def _bounds(self) -> Vec2:
        if self.span is None:
            corners = [x for each in self.output.values() for x in each.corners]
            if not all(map(math.isfinite, corners)):
                raise InvalidValueError(f"In {self._place}: an output with a shoulder needs span=(low, high)")
            return min(corners), max(corners)
        try:
            low, high = self.span
        except (TypeError, ValueError):
            raise InvalidValueError(
                f"In {self._place}: expected (low, high) as span, got {self.span!r:.60}"
            ) from None
        check_numbers(f"In the span of {self._place}", low=low)
        check_numbers(f"In the span of {self._place}", low, high=high)
        settle(self, span=(low, high))
        return low, high


@dataclass(frozen=True, eq=False)
class Crisp:
    """What a trace is told is being asked, for `value`, or for these `outputs` of a network."""

    choice: Choice
    outputs: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Threshold(Asking):
    choice: FuzzyRules
    side: str
    threshold: float

    def __post_init__(self) -> None:
        check_numbers(f"{self.choice.name}.{self.side}", threshold=self.threshold)
        self._introduce(f"{self.choice.name} {self.side} {self.threshold:g}")

    def __call__(self, world: World, units: Batch) -> Mask:
        values = self.choice.value(world, units)
        return values > self.threshold if self.side == "above" else values < self.threshold
