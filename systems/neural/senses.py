"""What a network is told of a unit: inputs as they are, through curves, or as fuzzy degrees."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from rabble.engine import InvalidValueError
from rabble.systems.choices import Consideration, FuzzyRules, Input, Variable
from rabble.systems.choices.checks import check_distinct
from rabble.systems.choices.inputs import Array, check_input, name_in, name_inputs
from rabble.systems.neural.shapes import Floats

Sense: TypeAlias = Input | Consideration | Variable | FuzzyRules
Senses: TypeAlias = Sequence[Sense] | Mapping[str, Sense]


class Sensing:
    """`inputs` are what is read from units, and `names` those of the numbers that are made of them."""

    def __init__(self, place: str, given: Senses) -> None:
        self.senses = _named(place, given)
        self.inputs: dict[str, Input] = {
            name: sense.input if isinstance(sense, Consideration | Variable) else sense
            for name, sense in self.senses.items()
            if not isinstance(sense, FuzzyRules)
        }
        self._keys: dict[tuple[str, str], str] = {}  # of the variables of fuzzy rules, in `inputs`
        names = []
        for name, sense in self.senses.items():
            if isinstance(sense, FuzzyRules):
                names += [f"{name}.{option}" for option in sense.names]
                for variable, source in sense.inputs.items():
                    self._keys[name, variable] = self._shared(variable, name, source)
            else:
                names += [f"{name}.{each}" for each in sense.sets] if isinstance(sense, Variable) else [name]
        check_distinct(place, "senses", names)
        self.names = tuple(names)

    def _shared(self, key: str, owner: str, source: Input) -> str:
        while self.inputs.setdefault(key, source) != source:
            key = f"{owner}.{key}"
        return key

    def table(self, values: Mapping[str, Array], count: int) -> Floats:
        """A row for each unit, and a column for each of `names`."""
        columns: list[Array] = []
        for name, sense in self.senses.items():
            if isinstance(sense, FuzzyRules):
                columns += list(
                    sense._scores({each: values[self._keys[name, each]] for each in sense.inputs}, count)
                )
            elif isinstance(sense, Consideration):
                columns.append(sense.curve._at(values[name].astype(np.float64)) * sense.weight)
            elif isinstance(sense, Variable):
                columns += [each._at(values[name].astype(np.float64)) for each in sense.sets.values()]
            else:
                columns.append(values[name])
        table = np.empty((count, len(columns)), np.float32)
        with np.errstate(over="ignore"):
            for place, each in enumerate(columns):
                table[:, place] = each
        return table


def _named(place: str, given: Any) -> dict[str, Sense]:
    if not isinstance(given, Mapping | list | tuple) or not given:
        raise InvalidValueError(f"{place}: expected a list or a dict of senses, got {given!r:.60}")
    for sense in given.values() if isinstance(given, Mapping) else given:
        if not isinstance(sense, Consideration | Variable | FuzzyRules):
            check_input(place, sense)
    if isinstance(given, Mapping):
        if not all(isinstance(name, str) and name for name in given):
            raise InvalidValueError(f"{place}: expected a name for each sense, got {list(given)!r:.60}")
        return dict(given)
    sources = [each.input if isinstance(each, Consideration) else each for each in given]
    inputs = name_inputs(each for each in sources if not isinstance(each, Variable | FuzzyRules))
    names = [
        each.name if isinstance(each, Variable | FuzzyRules) else name_in(inputs, each) for each in sources
    ]
    check_distinct(f"{place}, which can name them in a dict", "senses", names)
    return dict(zip(names, given, strict=True))
