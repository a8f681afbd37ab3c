"""What decision trees, utility scoring and fuzzy rules have in common."""

import functools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine import Batch, InvalidValueError, NotFoundError, Plugin, World
from rabble.engine.errors import suggest
from rabble.systems.arguments import check_world
from rabble.systems.callbacks import Mask, Question
from rabble.systems.choices.checks import settle
from rabble.systems.choices.inputs import Array, Input, Numbers, Reader, bare_arrays
from rabble.systems.decision import Node, Switch
from rabble.systems.witness import WITNESSES, before_witnesses, witnesses

Indices = NDArray[np.intp]


class Choice:
    """Picks one of `names` for each unit, from the values of `inputs`."""

    name: str
    names: tuple[str, ...]
    inputs: Mapping[str, Input]
    needs: tuple[type, ...]
    plugins: tuple[Plugin, ...]
    _kind: ClassVar[str]
    _readers: dict[str, Reader]

    def picks(self, *options: str) -> Question:
        """A condition that holds for the units that pick any of these options."""
        if not options:
            raise InvalidValueError(f"In {self._place}: picks needs the name of an option")
        return Picks(self, options)

    def switch(self, branches: Mapping[str, Node], *, name: str = "") -> Node:
        """A tree node that runs the branch of each unit's pick. Every option needs one."""
        if not isinstance(branches, Mapping):
            raise TypeError(
                f"In {self._place}: switch takes a dict of options and nodes, got {branches!r:.60}"
            )
        for option in branches:
            self._index(option)
        if lacking := [option for option in self.names if option not in branches]:
            raise InvalidValueError(f"In {self._place}: switch has no branch for the option {lacking[0]!r}")
        in_order = {option: branches[option] for option in self.names}
        return Switch(Chooser(self), in_order, name=name or self.name)

    def choose(self, world: World, units: Batch) -> NDArray[np.object_]:
        """The name of each unit's pick."""
        self._check_call("choose", world, units)
        return np.array(self.names, object).take(self._indices(world, units))

    def read(self, world: World, units: Batch) -> dict[str, Array]:
        """The value of each input for each unit."""
        self._check_call("read", world, units)
        if not units:
            return {name: np.zeros(0) for name in self._readers}
        return {name: reader(world, units) for name, reader in self._readers.items()}

    def scores(self, world: World, units: Batch) -> Numbers:
        """A row for each unit, and a column for each of `names`. Reading them changes nothing."""
        scores = self._scores_in(world, units, self.read(world, units), len(units))
        if WITNESSES:
            for witness in witnesses(world):
                witness._scored(units, scores)
        return scores.T

    def evaluate(self, values: Mapping[str, ArrayLike]) -> Numbers:
        """The scores for bare arrays, given by the names in `inputs`. The last axis is that of `names`."""
        arrays, shape = bare_arrays(self._place, self.inputs, values)
        return self._scores(arrays, math.prod(shape)).T.reshape(*shape, len(self.names))

    def _scores(self, values: Mapping[str, Array], count: int) -> Numbers:
        """A row for each option."""
        raise NotImplementedError

    def _scores_in(
        self, world: World, units: Batch | None, values: Mapping[str, Array], count: int
    ) -> Numbers:
        """For a kind that keeps part of its definition in the world. A commander has no units."""
        return self._scores(values, count)

    def _pick(self, world: World, units: Batch) -> Indices:
        raise NotImplementedError

    def _indices(self, world: World, units: Batch) -> Indices:
        if WITNESSES and units:
            return before_witnesses(world, self, units, functools.partial(self._pick, world))
        return self._pick(world, units) if units else np.zeros(0, np.intp)

    @property
    def _place(self) -> str:
        return f"{self._kind} {self.name!r}"

    def _define(self, names: Iterable[str], inputs: Mapping[str, Input], *plugins: Plugin) -> None:
        # An input such as `other_rules.value` needs what its choice does.
        owners = [getattr(each, "__self__", None) for each in inputs.values()]
        sources = [*inputs.values(), *(owner for owner in owners if isinstance(owner, Choice))]
        settle(
            self,
            names=tuple(names),
            inputs=inputs,
            needs=_gathered(sources, "needs"),
            plugins=tuple(dict.fromkeys(plugins + _gathered(sources, "plugins"))),
            _readers={name: Reader(self._place, name, each) for name, each in inputs.items()},
        )

    def _index(self, option: object) -> int:
        if option not in self.names:
            raise NotFoundError(
                f"In {self._place}: there is no option {option!r:.60}. {suggest(str(option), self.names)}"
            )
        return self.names.index(option)

    def _check_call(self, method: str, world: World, units: Batch) -> None:
        check_world(world, f"{self.name}.{method}", units)
        if not isinstance(units, Batch):
            raise TypeError(f"{self.name}.{method}: expected a Batch, such as unit.batch, got {units!r:.60}")


def _gathered(sources: Iterable[object], attribute: str) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(each for source in sources for each in getattr(source, attribute, ())))


def part(units: Batch, places: Indices) -> Batch:
    """The members at these ascending places."""
    if len(places) == len(units):
        return units
    return Batch(
        units._world, units._ids.take(places), units._rows.take(places), units._epoch, units._all_have
    )


def best_of(scores: Numbers) -> tuple[Indices, Numbers]:
    """The first highest row of each column, and its score. `argmax` is slow along a short axis."""
    best, top = np.zeros(scores.shape[1], np.intp), scores[0]
    for index in range(1, len(scores)):
        np.maximum(best, (scores[index] > top) * index, out=best)
        top = np.maximum(top, scores[index])
    return best, top


@dataclass(frozen=True, eq=False)
class Asking:
    """A brain's function that stands for a choice. Diagrams and inspectors find it in `choice`."""

    choice: Choice

    def _introduce(self, name: str) -> None:
        settle(self, __name__=name, needs=self.choice.needs, plugins=self.choice.plugins)


@dataclass(frozen=True, eq=False)
class Chooser(Asking):
    def __post_init__(self) -> None:
        self._introduce(self.choice.name)

    def __call__(self, world: World, units: Batch) -> Indices:
        return self.choice._indices(world, units)


@dataclass(frozen=True, eq=False)
class Picks(Asking):
    options: tuple[str, ...]

    def __post_init__(self) -> None:
        wanted = np.zeros(len(self.choice.names), np.bool_)
        wanted[[self.choice._index(option) for option in self.options]] = True
        settle(self, _wanted=wanted)
        self._introduce(f"{self.choice.name} picks {' or '.join(self.options)}")

    def __call__(self, world: World, units: Batch) -> Mask:
        wanted: Mask = vars(self)["_wanted"]
        return wanted.take(self.choice._indices(world, units))
