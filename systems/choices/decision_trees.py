"""Decision trees: each question is put only to the units that reach it."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np

from rabble.engine import Batch, Column, InvalidValueError, World
from rabble.systems.callbacks import Mask, check_name
from rabble.systems.choices.checks import check_numbers
from rabble.systems.choices.choice import Choice, Indices, part
from rabble.systems.choices.inputs import Array, Input, Numbers, check_input, name_in, name_inputs


@dataclass(frozen=True)
class Ask:
    """Whether `input` is true, or else lies `above` one number, `below` another, or both.

    `yes` and `no` are each an option's name, or the next question.
    """

    input: Input
    yes: "Ask | str"
    no: "Ask | str"
    _: KW_ONLY
    above: float | None = None
    below: float | None = None

    def __post_init__(self) -> None:
        check_input("Ask", self.input)
        _check_branch("Ask", "yes", self.yes)
        _check_branch("Ask", "no", self.no)
        limits = {name: each for name in ("above", "below") if (each := getattr(self, name)) is not None}
        check_numbers("Ask", **limits)
        if len(limits) == 2 and limits["above"] >= limits["below"]:
            raise InvalidValueError(f"Ask: nothing is above {self.above:g} and below {self.below:g}")
        if not limits and isinstance(self.input, Column) and self.input.kind.dtype.kind != "b":
            raise InvalidValueError(f"Ask: {self.input} holds numbers, so it needs above= or below=")

    def _holds(self, values: Array, place: str) -> Mask:
        if self.above is None:
            if self.below is not None:
                return values < self.below
            if values.dtype.kind != "b":
                raise InvalidValueError(f"In {place}: got numbers, so its Ask needs above= or below=")
            return values
        return values > self.above if self.below is None else (values > self.above) & (values < self.below)


def _check_branch(place: str, role: str, branch: object) -> None:
    if not isinstance(branch, Ask) and not (isinstance(branch, str) and branch):
        raise TypeError(f"{place}: expected an option's name or an Ask as {role}, got {branch!r:.60}")


@dataclass(frozen=True)
class DecisionTree(Choice):
    """Picks the option at which a unit's answers end. That scores 1, and the others 0."""

    name: str
    root: Ask | str
    _kind: ClassVar[str] = "the decision tree"

    def __post_init__(self) -> None:
        check_name("DecisionTree", self.name)
        _check_branch(f"DecisionTree {self.name!r}", "the root", self.root)
        options: dict[str, None] = {}
        asks: dict[int, Ask] = {}  # by identity, as branches may share a question
        waiting = [self.root]
        while waiting:
            branch = waiting.pop()
            if isinstance(branch, str):
                options[branch] = None
            elif id(branch) not in asks:
                asks[id(branch)] = branch
                waiting += branch.no, branch.yes
        self._define(options, name_inputs(ask.input for ask in asks.values()))

    def path(self, world: World, entity: int) -> list[tuple[Ask, bool]]:
        """The questions that one unit is asked, each with its answer."""
        unit, steps, branch = world.batch(entity), [], self.root
        while isinstance(branch, Ask):
            reader = self._readers[name_in(self.inputs, branch.input)]
            answer = bool(branch._holds(reader(world, unit), reader.place)[0])
            steps.append((branch, answer))
            branch = branch.yes if answer else branch.no
        return steps

    def scores(self, world: World, units: Batch) -> Numbers:
        self._check_call("scores", world, units)
        return np.eye(len(self.names)).take(self._indices(world, units), 0)

    def _scores(self, values: Mapping[str, Array], count: int) -> Numbers:
        picks = self._walk(count, lambda name, places: values[name].take(places))
        return np.eye(len(self.names)).take(picks, 1)

    def _pick(self, world: World, units: Batch) -> Indices:
        return self._walk(len(units), lambda name, places: self._readers[name](world, part(units, places)))

    def _walk(self, count: int, read: Callable[[str, Indices], Any]) -> Indices:
        picks = np.zeros(count, np.intp)
        waiting = [(self.root, np.arange(count))]
        while waiting:
            branch, places = waiting.pop()
            if isinstance(branch, str):
                picks[places] = self.names.index(branch)
            elif len(places):
                name = name_in(self.inputs, branch.input)
                holds = branch._holds(read(name, places), self._readers[name].place)
                waiting += (branch.no, places.compress(~holds)), (branch.yes, places.compress(holds))
        return picks
