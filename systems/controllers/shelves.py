"""Where pushed controllers wait: a copy of their columns, which is saved with the game."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.components import Controller, Helm
from rabble.engine import Batch, InvalidValueError, World
from rabble.engine.component import Column, stored_name
from rabble.engine.saving.renames import Renames
from rabble.systems.controllers.kinds import Kinds


@dataclass
class Shelf:
    """The pushed controllers of one kind, in order of owner."""

    owners: NDArray[np.int64]
    levels: NDArray[np.int64]
    values: dict[str, NDArray[Any]]

    def take(self, which: NDArray[Any]) -> "Shelf":
        values = {name: each[which] for name, each in self.values.items()}
        return Shelf(self.owners[which], self.levels[which], values)


@dataclass
class PushedControllers:
    """A resource."""

    shelves: dict[str, Shelf] = field(default_factory=dict)

    def put(self, kind: type[Controller], units: Batch) -> None:
        values = {each.name: np.array(units[each]) for each in _saved(kind)}
        shelf = Shelf(units.ids.copy(), np.array(units[Helm.pushed], np.int64), values)
        if old := self.shelves.get(stored_name(kind)):
            values = {name: np.concatenate([old.values[name], each]) for name, each in values.items()}
            shelf = Shelf(np.append(old.owners, shelf.owners), np.append(old.levels, shelf.levels), values)
        self.shelves[stored_name(kind)] = shelf.take(np.argsort(shelf.owners, kind="stable"))

    def take_from(self, name: str, units: Batch, levels: NDArray[Any]) -> Shelf:
        """Remove and return what these units have at these levels or above."""
        shelf = self.shelves[name]
        places = units.ids.searchsorted(shelf.owners).clip(max=len(units) - 1)
        taken = (units.ids[places] == shelf.owners) & (shelf.levels >= levels[places])
        if taken.all():
            del self.shelves[name]
        elif taken.any():
            self.shelves[name] = shelf.take(~taken)
        return shelf.take(taken)


def _saved(kind: type[Controller]) -> list[Column[Any]]:
    return [each for each in kind._fields if not each.transient]


def forget(world: World, units: Batch) -> None:
    pushed = world.resource(PushedControllers)
    for name in list(pushed.shelves):
        pushed.take_from(name, units, np.zeros(len(units)))


def update_saved(world: World) -> None:
    """Pushed controllers, and the names of holders, follow the game's changes as components do."""
    renames, known = world.resource(Renames), world.resource(Kinds).by_name()
    pushed = world.resource(PushedControllers)

    def holders(names: NDArray[Any]) -> NDArray[Any]:
        new = np.array(names, object)
        for old in filter(None, dict.fromkeys(names.tolist())):
            new[names == old] = renames.now("controller", old, known) or ""
        return new

    for kind in known.values():
        units = world.query(kind)
        units[kind.holder] = holders(units[kind.holder])
    shelves, pushed.shelves = pushed.shelves, {}
    for old, shelf in shelves.items():
        if name := renames.now("controller", old, known):
            pushed.shelves[name] = _refitted(world, shelf, known[name], old)
            shelf.values["holder"] = holders(shelf.values["holder"])


def _refitted(world: World, shelf: Shelf, kind: type[Controller], saved_as: str) -> Shelf:
    renames, name = world.resource(Renames), stored_name(kind)
    fields = {each.name: each for each in _saved(kind)}
    saved = {renames.now("field", old, fields, name, saved_as): each for old, each in shelf.values.items()}
    owners, count = shelf.owners, shelf.owners.size
    sound = owners.shape == shelf.levels.shape == (count,) and owners.dtype == shelf.levels.dtype == np.int64
    if not sound or (np.diff(owners) < 0).any() or (shelf.levels >= world.gather(Helm.pushed, owners)).any():
        raise InvalidValueError(f"The pushed controllers of the kind {name} are damaged.")
    shelf.values = {}
    for key, column in fields.items():
        try:
            codes = column.kind.check_many(saved.get(key, column.default), world._names)
            codes = np.broadcast_to(codes, (count, *column.kind.shape)).astype(column.kind.dtype)
        except ValueError as error:
            raise column.refusal(f"in a pushed set, {error}") from None
        shelf.values[key] = np.array(column.kind.decode(codes, world._names))
    return shelf
