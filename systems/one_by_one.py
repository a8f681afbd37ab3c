"""Calls a function of one unit for each member of a batch."""

import bisect
from collections.abc import Callable
from typing import Any, NamedTuple

from rabble.engine import Batch, World
from rabble.engine.schedule import name_of
from rabble.systems.unit import Unit
from rabble.systems.witness import WITNESSES, WatchedBatch, WatchedUnit, followed

_PASSED_OVER = object()


class OneByOne:
    """A function of one unit, as a function of a batch. It answers with a list.

    A brain marks a whole batch as entered, started or the like before the first call, and one unit's call may
    take another's brain away. The last three attributes let `catch_up` make that look like one at a time.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.__name__ = name_of(function)
        self.needs = getattr(function, "needs", ())
        self.plugins = getattr(function, "plugins", ())
        self.brain = ""  # the kind of brain that it serves
        self.is_owed = False  # whether a unit that is leaving must still get its call
        self.take_answer: Callable[[World, int, object], None] | None = None

    def __call__(self, world: World, units: Batch, *more: object) -> list[Any]:
        function, ids, rows = self.function, units._ids.tolist(), units.rows.tolist()
        epoch, journal, entity = world._epoch, world._journal, 0
        if WITNESSES and type(units) is WatchedBatch:
            function = _watching(function, followed(world))
        answers: list[Any] = []
        served: set[int] = set()
        if has_others := len(ids) > 1:
            _rounds.append(_Round(self, world, ids, answers, served))
        try:
            for entity, row in zip(ids, rows):  # noqa: B905 - a keyword doubles the cost of zip
                if epoch != world._epoch and (entity in served or not world.has(entity)):
                    answer = _PASSED_OVER
                elif more:
                    answer = function(Unit(world, entity, row, epoch), *more)
                else:
                    answer = function(Unit(world, entity, row, epoch))
                if journal:
                    world._sync()
                answers.append(answer)
        except Exception as error:
            error.add_note(f"{self.__name__} was called for entity {entity}.")
            raise
        finally:
            if has_others:
                _rounds.pop()
        if epoch == world._epoch:
            return answers
        # Nobody reads the answer of one that has left, but it must be of the same kind.
        return [answers[0] if each is _PASSED_OVER else each for each in answers]


def _watching(function: Callable[..., Any], entities: set[int]) -> Callable[..., Any]:
    def watched(unit: Unit, *more: object) -> Any:
        if unit.id in entities:
            unit = WatchedUnit(unit.world, unit.id, unit._row, unit._epoch)
        return function(unit, *more)

    return watched


class _Round(NamedTuple):
    caller: OneByOne
    world: World
    ids: list[int]
    answers: list[Any]
    served: set[int]


_rounds: list[_Round] = []  # those under way, outermost first. One thread steps apps.


def catch_up(world: World, leaving: Batch, brain: str) -> None:
    """Settle, for units that are losing this kind of brain, the calls that are under way for their batch."""
    for caller, own_world, ids, answers, served in list(_rounds):
        for entity in leaving if own_world is world and caller.brain == brain else ():
            place = bisect.bisect_left(ids, entity)
            if entity in served or ids[place : place + 1] != [entity] or place == len(answers):
                continue
            served.add(entity)
            if place < len(answers):
                if caller.take_answer:
                    caller.take_answer(world, entity, answers[place])
            elif caller.is_owed and world.has(entity):
                caller.function(Unit(world, entity))
