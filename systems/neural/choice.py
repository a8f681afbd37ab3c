"""A network as a choice, beside decision trees, utilities and fuzzy rules."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar

import numpy as np

from rabble.components import PopulationMember
from rabble.engine import Batch, Column, Entity, InvalidValueError, World
from rabble.engine.errors import suggest
from rabble.engine.kinds import FloatKind, IntKind
from rabble.systems.callbacks import Effect, Mask, Question, check_name
from rabble.systems.choices import Choice, Input
from rabble.systems.choices.checks import check_distinct, check_numbers, listed, settle
from rabble.systems.choices.choice import Asking, Indices, best_of
from rabble.systems.choices.fuzzy import Crisp
from rabble.systems.choices.inputs import Array, Numbers
from rabble.systems.neural.library import get_network
from rabble.systems.neural.network import Network, Population
from rabble.systems.neural.senses import Senses, Sensing
from rabble.systems.neural.shapes import Floats, RowError, Shape
from rabble.systems.witness import WITNESSES, before_witnesses

Order = list[int] | None  # None if it is as it stands


@dataclass(frozen=True, eq=False)
class NeuralChoice(Choice):
    """The network's outputs are the options, and their values the scores.

    `network` is one, or the name of one that `add_network` is given. `act` puts outputs in `writes`.
    """

    name: str
    network: Network | Population | str
    senses: Senses
    outputs: Sequence[str] = ()
    _: KW_ONLY
    writes: Mapping[str, Column[Any]] = field(default_factory=dict)
    _kind: ClassVar[str] = "the neural choice"

    def __post_init__(self) -> None:
        check_name("NeuralChoice", self.name)
        place, network = f"NeuralChoice {self.name!r}", self.network
        if not isinstance(network, Network | Population | str) or network == "":
            raise TypeError(f"{place}: expected a Network, a Population or a name, got {network!r:.60}")
        outputs = listed(place, "outputs", self.outputs, str) or getattr(network, "output_names", ())
        if not outputs or not all(outputs):
            raise InvalidValueError(f"{place} needs a name for each of its outputs")
        check_distinct(place, "outputs", outputs)
        sensing = Sensing(place, self.senses)
        settle(self, outputs=outputs, senses=sensing.senses, _sensing=sensing, _orders={})
        self._define(outputs, sensing.inputs)
        settle(self, writes=self._checked_writes(place))
        if not isinstance(network, str):
            self._fit(network._shape)

    @property
    def sense_names(self) -> tuple[str, ...]:
        """One for each of the network's inputs."""
        return self._sensed.names

    def sense(self, world: World, units: Batch) -> Floats:
        """What the network is told: a row for each unit, and a column for each of `sense_names`."""
        return self._sensed.table(self.read(world, units), len(units))

    def output(self, name: str) -> Input:
        """A function that gives each unit's value of one output. It can be another choice's input."""
        return Output(self, name)

    def above(self, output: str, threshold: float) -> Question:
        """A condition that holds where this output is greater than the threshold."""
        return Beyond(self, output, "above", threshold)

    def below(self, output: str, threshold: float) -> Question:
        """A condition that holds where this output is less than the threshold."""
        return Beyond(self, output, "below", threshold)

    @functools.cached_property
    def act(self) -> Effect:
        """An effect that puts the outputs in the columns of `writes`."""
        if not self.writes:
            raise InvalidValueError(f"In {self._place}: it has no `writes`, so it has nothing to act on")
        return Acting(self)

    @property
    def _sensed(self) -> Sensing:
        sensing: Sensing = vars(self)["_sensing"]
        return sensing

    def _checked_writes(self, place: str) -> dict[str, Column[Any]]:
        if not isinstance(self.writes, Mapping):
            raise TypeError(f"{place}: expected a dict of outputs and columns as writes")
        for output, column in self.writes.items():
            self._index(output)
            if (
                not isinstance(column, Column)
                or column.kind.coded
                or column.kind.shape
                or column.holds == Entity
            ):
                raise InvalidValueError(
                    f"{place}: expected a column of numbers or bools to write {output!r} to, "
                    f"got {column!s:.60}"
                )
        return dict(self.writes)

    def _fit(self, shape: Shape) -> tuple[Order, Order]:
        """Which sense goes to each input, and which output to each option: by name, if it has names."""
        orders: dict[Shape, tuple[Order, Order]] = vars(self)["_orders"]
        if shape not in orders:
            senses = self.sense_names
            self._match("input", shape.input_names, shape.sizes[0], "senses", senses)
            self._match("output", shape.output_names, shape.sizes[-1], "outputs", self.names)
            orders[shape] = _order(shape.input_names, senses), _order(self.names, shape.output_names)
        return orders[shape]

    def _match(self, what: str, theirs: Sequence[str], count: int, title: str, ours: Sequence[str]) -> None:
        for name in theirs:
            if name not in ours:
                raise InvalidValueError(
                    f"In {self._place}: the network's {what} {name!r} is not among its {title}. "
                    + suggest(name, set(ours) - set(theirs) or ours)
                )
        if len(ours) != count:
            raise InvalidValueError(
                f"In {self._place}: the network has {count} {what}{'s' * (count > 1)}, and its {title} "
                f"are {len(ours)}: {', '.join(ours):.200}"
            )

    def _scores(self, values: Mapping[str, Array], count: int) -> Numbers:
        if isinstance(self.network, str):
            raise InvalidValueError(
                f"In {self._place}: only a world knows the network {self.network!r}. "
                "For bare arrays, make the choice with the network itself."
            )
        return self._run(self.network, None, values, count, None)

    def _scores_in(
        self, world: World, units: Batch | None, values: Mapping[str, Array], count: int
    ) -> Numbers:
        network = get_network(world, self.network) if isinstance(self.network, str) else self.network
        members = (
            world.gather(PopulationMember.index, units) if units and isinstance(network, Population) else None
        )
        return self._run(network, units, values, count, members)

    def _run(
        self,
        network: Network | Population,
        units: Batch | None,
        values: Mapping[str, Array],
        count: int,
        members: Array | None,
    ) -> Numbers:
        into, out_of = self._fit(network._shape)
        table = self._sensed.table(values, count)
        table = table if into is None else table[:, into]
        try:
            if isinstance(network, Network):
                outputs = network(table)
            else:
                outputs = network(table, np.zeros(count, np.int64) if members is None else members)
        except RowError as error:
            who = f"row {error.row}" if units is None else f"entity {units.ids[error.row]}"
            if error.column is not None:
                sense = self.sense_names[error.column if into is None else into[error.column]]
                error.problem = (
                    f"the sense {sense!r} is infinite. Bound it, with a Consideration or a Variable"
                )
            raise InvalidValueError(f"In {self._place}, for {who}: {error.problem}") from None
        return np.ascontiguousarray(outputs.T if out_of is None else outputs.T[out_of], np.float64)

    def _pick(self, world: World, units: Batch) -> Indices:
        return best_of(self.scores(world, units).T)[0]

    def _values(self, world: World, units: Batch, used: tuple[str, ...]) -> Numbers:
        """A row for each option. A trace is told which of them are `used`."""
        if not (WITNESSES and isinstance(units, Batch)):
            return self.scores(world, units).T
        found = []

        def first(some: Batch) -> Array:
            found.append(self.scores(world, some).T)
            return np.asarray(found[0][0])

        before_witnesses(world, Crisp(self, used), units, first)
        return found[0]

    def _write(self, units: Batch, values: Numbers) -> None:
        """Each is kept within its column's range. Units that lack the column are passed over."""
        for output, column in self.writes.items():
            able, kind = units.having(column.owner), column.kind
            own: Any = values[self.names.index(output)]
            own = own if len(able) == len(units) else own[units.ids.searchsorted(able.ids)]
            if isinstance(kind, IntKind):
                able[column] = np.rint(own.clip(max(kind.low, -(2**62)), min(kind.high, 2**62))).astype(
                    np.int64
                )
            else:
                able[column] = own.clip(kind.low, kind.high) if isinstance(kind, FloatKind) else own > 0.5


def _order(wanted: Sequence[str], among: Sequence[str]) -> Order:
    return [among.index(each) for each in wanted] if wanted and among and wanted != among else None


@dataclass(frozen=True, eq=False)
class Output(Asking):
    choice: NeuralChoice
    output: str

    def __post_init__(self) -> None:
        self.choice._index(self.output)
        self._introduce(f"{self.choice.name}.{self.output}")

    def __call__(self, world: World, units: Batch) -> Numbers:
        return self.of_scores(self.choice._values(world, units, (self.output,)))

    def of_scores(self, scores: Numbers) -> Numbers:
        row: Numbers = scores[self.choice.names.index(self.output)]
        return row


@dataclass(frozen=True, eq=False)
class Beyond(Asking):
    choice: NeuralChoice
    output: str
    side: str
    threshold: float

    def __post_init__(self) -> None:
        self.choice._index(self.output)
        check_numbers(f"{self.choice.name}.{self.side}", threshold=self.threshold)
        self._introduce(f"{self.choice.name}.{self.output} {self.side} {self.threshold:g}")

    def __call__(self, world: World, units: Batch) -> Mask:
        values = self.choice._values(world, units, (self.output,))[self.choice.names.index(self.output)]
        holds: Mask = values > self.threshold if self.side == "above" else values < self.threshold
        return holds


@dataclass(frozen=True, eq=False)
class Acting(Asking):
    choice: NeuralChoice

    def __post_init__(self) -> None:
        self._introduce(f"act on {self.choice.name}")

    def __call__(self, world: World, units: Batch) -> None:
        self.choice._write(units, self.choice._values(world, units, tuple(self.choice.writes)))
