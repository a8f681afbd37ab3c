"""All that Rabble knows of esper's insides. `tests/engine/test_esper_contract.py` guards it.

Each world gives esper tables that are views of its columns. An entity's dict of components is made when
something first asks for it, so a crowd is no work for the garbage collector. The tables note which entity a
raw call is about to change, so picking up raw changes costs as much as there are changes.
"""

import itertools
import weakref
from collections.abc import Collection, Iterator
from typing import Any, TypeAlias

import esper

from rabble.engine.rows import Ids
from rabble.engine.store import Components, Stores

Journal: TypeAlias = dict[
    int, Components | None
]  # what each entity had before raw calls; None if made by one
Change: TypeAlias = tuple[int, Components | None, Components | None]

_serials = itertools.count(1)
_abandoned: list[str] = []


class IdCounter:
    def __init__(self) -> None:
        self.next_id = 1

    def __next__(self) -> int:
        self.next_id += 1
        return self.next_id - 1


class _EntityTable(dict[int, Components]):
    """Answers for every entity, but holds only the dicts that were asked for. Each of those is whole."""

    def __init__(self, stores: Stores, journal: Journal, counter: IdCounter) -> None:
        super().__init__()
        self._stores, self._journal, self._counter = stores, journal, counter
        self.held = super().keys()

    def note(self, entity: int) -> None:
        if entity not in self._journal and entity in self:
            self._journal[int(entity)] = dict(self[entity])

    def __contains__(self, entity: object) -> bool:
        return entity in self.held or (entity not in self._journal and self._stores.exists(entity))

    def __missing__(self, entity: int) -> Components:
        if entity not in self:
            raise KeyError(entity)
        return self.setdefault(int(entity), self._stores.instances(int(entity)))

    def get(self, entity: int, default: Any = None) -> Any:
        return self[entity] if entity in self.held or entity in self else default

    def __iter__(self) -> Iterator[int]:
        changed = self._journal.keys()
        return iter(sorted((self._stores.entities() - changed) | (changed & self.held)))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __setitem__(self, entity: int, components: Components) -> None:
        self._journal[entity] = None
        super().__setitem__(entity, components)

    def __delitem__(self, entity: int) -> None:
        self.note(entity)
        super().__delitem__(entity)

    def clear(self) -> None:
        for entity in self:
            self.note(entity)
        super().clear()
        # `clear_database` has just restarted the ids, and ours are never reused.
        vars(esper)["_entity_count"] = self._counter


class _Members:
    """Stands in for the set of entities that have one type. esper changes their dicts too, which decide."""

    def __init__(self, kind: type, stores: Stores, journal: Journal, entities: _EntityTable) -> None:
        self._kind, self._stores, self._journal, self._entities = kind, stores, journal, entities
        self.add = self.discard = entities.note

    def __iter__(self) -> Iterator[int]:
        members = self._stores.holders(self._kind)
        if journal := self._journal:
            members = [entity for entity in members if entity not in journal]
            members += [entity for entity in journal if self._kind in self._entities.get(entity, ())]
        return iter(members)

    def __len__(self) -> int:
        if self._journal:
            return sum(1 for _ in self)
        return self._stores[self._kind].count if self._kind in self._stores else 0

    def __bool__(self) -> bool:
        # esper asks this only to skip work, and asks it after each delete: it must not cost a count.
        return bool(self._journal) or len(self) > 0


class _MemberTable(dict[type, _Members]):
    """Has every type, so that esper never puts in a set of its own."""

    def __init__(self, stores: Stores, journal: Journal, entities: _EntityTable) -> None:
        super().__init__()
        self._parts = (stores, journal, entities)

    def __contains__(self, kind: object) -> bool:
        return True

    def __missing__(self, kind: type) -> _Members:
        return self.setdefault(kind, _Members(kind, *self._parts))

    def get(self, kind: type, default: Any = None) -> Any:
        return self[kind]


class _Doomed(set[int]):
    """The deferred deletes. Those of entities that are already gone would raise in esper, and are dropped."""

    def __init__(self, entities: _EntityTable) -> None:
        super().__init__()
        self._entities = entities

    def add(self, entity: int) -> None:
        if entity in self._entities:
            self._entities.note(entity)
            super().add(entity)

    def __iter__(self) -> Iterator[int]:
        return iter([entity for entity in super().__iter__() if entity in self._entities])


class EsperLink:
    """One esper world. These methods act on it whether or not it is active, and leave no notes."""

    def __init__(self, owner: object, stores: Stores) -> None:
        self.name = f"rabble-{next(_serials)}"
        self.counter = IdCounter()
        self.journal: Journal = {}
        self.entities = _EntityTable(stores, self.journal, self.counter)
        self.processors: list[esper.Processor] = []
        self._doomed = _Doomed(self.entities)
        self._caches: tuple[dict[Any, Any], dict[Any, Any]] = ({}, {})
        self._previous = "default"
        members = _MemberTable(stores, self.journal, self.entities)
        tables = (self.counter, members, self.entities, self._doomed, *self._caches, self.processors)
        vars(esper)["_context_map"][self.name] = (*tables, {}, False, {}, {})
        self.activate()
        # The collector may run in the middle of an esper call, so it only lists what to delete.
        weakref.finalize(owner, _abandoned.append, self.name)
        while _abandoned:
            _delete_world(_abandoned.pop())

    def activate(self) -> None:
        if esper.current_world != self.name:
            self._previous = esper.current_world
            esper.switch_world(self.name)

    def close(self) -> None:
        if esper.current_world == self.name:
            esper.switch_world(self._previous if self._previous in esper.list_worlds() else "default")
        _delete_world(self.name)

    def hold(self, entity: int) -> Components:
        """The dict of an entity that has just been made, and has no components yet."""
        return self.entities.setdefault(entity, {})

    def held(self, ids: Ids) -> Collection[int]:
        """Those of these entities whose dicts have been made, and so must be kept up to date."""
        held = self.entities.held
        return held & ids.tolist() if held else ()

    def forget(self, ids: Ids) -> None:
        for entity in self.held(ids):
            self.entities.pop(entity)

    def outdate_queries(self) -> None:
        self._caches[0].clear()
        self._caches[1].clear()

    def take_back_raw_changes(self) -> list[Change]:
        """Undo the raw calls, and return (entity, before, after) in id order, None where it is not there.

        The world then makes the same changes in its own way, so hooks and errors meet two views that agree.
        """
        changes = []
        for entity, before in sorted(self.journal.items()):
            after = self.entities.pop(entity, None)
            if before is not None:
                self.hold(entity).update(before)
            changes.append((entity, before, None if entity in self._doomed else after))
        self.journal.clear()
        self._doomed.clear()
        self.outdate_queries()
        return changes


def _delete_world(name: str) -> None:
    if name in esper.list_worlds():
        esper.delete_world(name)
