"""What each of a brain's functions answered for the traced unit, noted as it is called."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Batch, Column, NotFoundError
from rabble.systems.callbacks import OneByOne
from rabble.systems.choices import Choice
from rabble.systems.choices.choice import Asking
from rabble.systems.choices.fuzzy import Crisp
from rabble.systems.choices.inputs import Reader
from rabble.systems.explain.choosing import Chosen, note_choice, note_value
from rabble.systems.explain.labels import title
from rabble.systems.explain.notebook import Notebook
from rabble.systems.explain.readings import readings_in_words
from rabble.systems.explain.records import Reason
from rabble.systems.unit import Unit
from rabble.systems.witness import place_of

LAST_THINK = "last think"


@dataclass(slots=True)
class Asked:
    """One call. `parts` are the calls that it made in turn."""

    function: Any
    place: int  # of the unit, in the batch
    is_condition: bool
    value: Any = None
    changed: bool = False  # from its answer at the think before
    detail: str = ""
    parts: list["Asked"] = field(default_factory=list)
    reads: dict[Column[Any], Any] = field(default_factory=dict)
    scores: list[float] | None = None
    chosen: Chosen | None = None
    input: str = ""  # its name, if a choice reads it

    def reasons(self, name: str = "") -> list[Reason]:
        """Of a composite condition, the parts that decided it."""
        joins = getattr(self.function, "joins", "")
        if joins and self.parts:
            needs_all = joins == "not" or self.value == (joins == "and")
            parts = self.parts if needs_all else self.parts[-1:]
            return [each for part in [x for x in parts if x.changed] or parts for each in part.reasons()]
        if self.chosen and isinstance(self.function, Asking) and self.chosen.pick:
            return [self.chosen.reason()]
        name = name or (str(self.function) if isinstance(self.function, Column) else title(self.function))
        text = f"{name} {'became' if self.changed else 'is'} {'true' if self.value else 'false'}"
        is_echo = self.detail == f"{name} is {'true' if self.value else 'false'}"  # as of a plain flag
        return [Reason("condition", name, text, bool(self.value), "" if is_echo else self.detail)]


class Questions:
    def __init__(self, book: Notebook) -> None:
        self._book = book
        self.open: list[Asked | None] = []  # outermost first; None for a call that is about other units
        self.latest: Asked | None = None

    def begin(self, function: Any, place: int, is_condition: bool) -> None:
        function = function.function if type(function) is OneByOne else function
        is_ours = place >= 0 and (not self.open or self.open[-1] is not None)
        self.open.append(Asked(function, place, is_condition) if is_ours else None)

    def note(self, units: Batch, words: Callable[[Unit, int], str]) -> None:
        if self.open and (asked := self.open[-1]) and (place := place_of(units, self._book.entity)) >= 0:
            said = self._safely(lambda unit: words(unit, place))
            asked.detail = "; ".join(filter(None, (asked.detail, said)))

    def read(self, ids: NDArray[np.int64] | int, column: Column[Any], values: Any) -> None:
        if self.open and (asked := self.open[-1]) and column not in asked.reads:
            entity = self._book.entity
            if isinstance(ids, int):
                if ids == entity:
                    asked.reads[column] = values
            elif asked.place < len(ids) and ids.item(asked.place) == entity:
                asked.reads[column] = np.asarray(values)[asked.place]

    def scored(self, units: Batch, scores: NDArray[np.float64]) -> None:
        if self.open and (asked := self.open[-1]) and (place := place_of(units, self._book.entity)) >= 0:
            asked.scores = scores[:, place].tolist()

    def end(self, answers: NDArray[Any] | int | None) -> Asked | None:
        self.latest = asked = self.open.pop() if self.open else None
        if asked is None or answers is None:
            return None
        asked.value = answers if isinstance(answers, int) else answers.item(asked.place)
        function = asked.function
        if isinstance(function, Choice | Crisp):
            inputs = [each for each in asked.parts if each.input]
            if isinstance(function, Crisp):
                asked.chosen = note_value(self._book, function, asked.value, asked.scores, inputs)
            else:
                asked.chosen = note_choice(self._book, function, asked.value, asked.scores, inputs)
        else:
            self._complete(asked)
        asked.reads = {}
        if self.open and (outer := self.open[-1]):
            outer.parts.append(asked)
        return asked

    def _complete(self, asked: Asked) -> None:
        function = asked.function
        if isinstance(function, Reader):
            asked.input, asked.function = function.name, (function := function.source)
            asked.is_condition = isinstance(asked.value, bool)
            if not asked.is_condition:
                return
        asked.chosen = next((each.chosen for each in asked.parts if each.chosen), None)
        if asked.is_condition:
            asked.value = bool(asked.value)
            asked.changed = self._has_changed(function, asked.value)
        if asked.detail or (asked.value and not asked.is_condition):
            return
        if detail := getattr(function, "detail", None):
            asked.detail = self._safely(detail)
        elif asked.chosen:
            asked.detail = asked.chosen.summary
        elif asked.reads:
            asked.detail = self._safely(lambda unit: readings_in_words(unit, asked.reads))

    def _has_changed(self, function: object, value: bool) -> bool:
        pages, now, key = self._book.pages, self._book.world.tick, ("answer", id(function))
        _, old, then, changed = pages.get(key) or (None, value, now, False)
        if old != value or then != now:
            changed = old != value and then >= pages.get(LAST_THINK, then)
        pages[key] = function, value, now, changed  # the function is held, so that its id stays its own
        return bool(changed)

    def _safely(self, words: Callable[[Unit], str]) -> str:
        try:
            return words(self._book.unit)
        except NotFoundError:  # the function itself has despawned the unit, or taken a component away
            return ""
