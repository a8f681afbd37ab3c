"""Finds entities by a line of words, each of which must hold."""

import enum
import functools
import operator
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.components import Archetype, BrainFSM, BTree, Faction, InSquad
from rabble.engine import Angle, Column, Component, InvalidValueError, NotFoundError, World
from rabble.engine.errors import suggest
from rabble.engine.kinds import EnumKind
from rabble.systems.inspector.readings.census import Population, census

Mask = NDArray[np.bool_]
Test = Callable[[str], bool]

_VALUE = r'"(?:[^"]|"")*"?|[^\s"]*'
_TERM = re.compile(
    rf'(?P<negated>-)?(?:(?P<left>[^\s"<>=!:]+)(?:(?P<colon>:)|\s*(?P<sign>[<>=!]=|[<>=])\s*))?(?P<value>{_VALUE})'
)
_SIGNS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_NAMED_BY = {
    "archetype": Archetype.name,
    "faction": Faction.name,
    "squad": InSquad.name,
    "machine": BrainFSM.machine,
    "tree": BTree.tree,
}
_FILTERS = (*_NAMED_BY, "state", "action", "has")


def find_entities(world: World, query: str) -> NDArray[np.int64]:
    """Their ids, in order. A query that cannot be read raises, with the word that is wrong."""
    search = _Search(world)
    found = np.ones(len(search.ids), np.bool_)
    for term in _TERM.finditer(query):
        negated, left, colon, sign, value = term.groups()
        if left or value:
            found &= search.matching(left, colon or sign, value) ^ bool(negated)
    return search.ids[found]


def quoted(name: str) -> str:
    """As a query must give it, to find exactly that name."""
    return '"' + name.replace('"', '""') + '"'


class _Search:
    def __init__(self, world: World) -> None:
        everyone = world.query()
        self._world, self.ids, self._rows = world, everyone.ids, everyone.rows

    def matching(self, left: str | None, sign: str | None, value: str) -> Mask:
        if is_exact := value.startswith('"'):
            value = value[1:].removesuffix('"').replace('""', '"')
        if left is None or sign is None:
            if re.fullmatch(r"#?[0-9]{1,18}", value):
                return np.asarray(self.ids == int(value.lstrip("#")))
            return self._anything(value.casefold())
        if sign != ":":
            return self._compared(left, sign, value)
        if left.casefold() not in _FILTERS:
            raise NotFoundError(f"There is no filter {left!r:.40}. {suggest(left, _FILTERS)}")
        return self._named(left.casefold(), value.__eq__ if is_exact else _is_called(value.casefold()))

    def _anything(self, word: str) -> Mask:
        """What has that name, or if nothing does, what has a name that begins so."""
        whole = np.any([self._named(each, _is_called(word)) for each in _FILTERS], 0)
        if whole.any():
            return np.asarray(whole)
        begun = [self._named(each, _is_called(word, str.startswith)) for each in _FILTERS]
        return np.asarray(np.any(begun, 0))

    def _named(self, filter_: str, fits: Test) -> Mask:
        world, found = self._world, np.zeros(len(self.ids), np.bool_)
        if filter_ == "has":
            for store in world._stores.by_name:
                if store.count and fits(store.name):
                    found |= store.present.take(self._rows)
        elif column := _NAMED_BY.get(filter_):
            if column.owner in world._stores:
                found = self._having_text(column, lambda name: bool(name) and fits(name))
        else:
            for group in (group for population in self._census for group in population.groups):
                if (filter_ == "action") == bool(group.action) and fits(group.action or group.state):
                    found[self.ids.searchsorted(group.ids)] = True
        return found

    @functools.cached_property
    def _census(self) -> list[Population]:
        return census(self._world)

    def _having_text(self, column: Column[Any], fits: Test) -> Mask:
        world = self._world
        present = world.present(column.owner).take(self._rows)
        codes, fitting = world.array(column).take(self._rows) * present, np.zeros(len(world.names), np.bool_)
        used = np.bincount(codes).nonzero()[0].tolist()
        fitting[used] = [fits(world.names[code]) for code in used]
        return np.asarray(fitting.take(codes) & present)

    def _compared(self, left: str, sign: str, value: str) -> Mask:
        column, holds = self._column(left), _SIGNS[sign]
        kind, values = column.kind, self._world.array(column).take(self._rows, 0)
        if kind.shape:
            raise InvalidValueError(f"{left} is a point. Compare a number, such as Position.x.")
        if (kind.coded or kind.dtype.kind == "b") and holds not in (operator.eq, operator.ne):
            raise InvalidValueError(f"{left} is no number. Compare it with = or !=.")
        wanted: Any
        if isinstance(kind, EnumKind):
            members: list[enum.Enum] = kind.codes.values
            wanted = _choice(left, value, [each.name for each in members])
        elif kind.coded:
            return self._having_text(column, lambda name: holds(name.casefold(), value.casefold()))
        elif kind.dtype.kind == "b":
            wanted = _choice(left, value, ["false", "true"])
        else:
            try:
                wanted = float(value)
            except ValueError:
                raise InvalidValueError(
                    f"Expected a number after {left} {sign}, got {value!r:.40}."
                ) from None
            wanted = float(np.radians(wanted)) if column.holds is Angle else wanted
        with np.errstate(over="ignore"):
            return np.asarray(holds(values, wanted) & self._world.present(column.owner).take(self._rows))

    def _column(self, name: str) -> Column[Any]:
        known: dict[str, Column[Any]] = {}
        for kind in self._world.component_types():
            if issubclass(kind, Component):
                is_key = " " in kind._stored_name  # a class that rules made for one key of a blackboard
                prefix = "" if kind._stored_name.startswith("blackboard ") else f"{kind.__name__}."
                for column in (*kind._fields, *kind._joined):
                    if not is_key or self._world._stores[kind].count:
                        known[prefix + column.name] = column
        for each, column in known.items():
            if each.casefold() == name.casefold():
                return column
        raise NotFoundError(f"There is no field {name!r:.40} in this game. {suggest(name, known)}")


def _is_called(word: str, matches: Callable[[str, str], bool] = operator.eq) -> Test:
    """Names such as "grunt/guard" and "obey/go_to#2" also answer to each of their words."""
    return lambda name: any(
        matches(each.casefold(), word) for each in (name, *filter(None, re.split(r"/|#\d+$", name)))
    )


def _choice(left: str, value: str, names: Iterable[str]) -> int:
    options = [name.casefold() for name in names]
    if value.casefold() not in options:
        raise InvalidValueError(f"{left} is one of {', '.join(options)}, not {value!r:.40}.")
    return options.index(value.casefold())
