"""All that Rabble knows of esper's insides. `tests/engine/test_esper_contract.py` guards it.

Each world gives esper tables that note which entity a raw call is about to change. Picking up raw changes
then costs as much as there are changes, however large the world is.
"""

import itertools
import weakref
from collections.abc import Iterable
from typing import Any, TypeAlias

import esper

Components: TypeAlias = dict[type, Any]

_serials = itertools.count(1)
_abandoned: list[str] = []


class _Journal(dict[int, Components | None]):
    """What each entity had before raw calls changed it; None if they made it."""

    entities: dict[int, Components]

    def note(self, entity: int) -> None:
        if entity not in self:
            components = self.entities.get(entity)
            self[int(entity)] = None if components is None else dict(components)


class _NotingSet(set[int]):
    __slots__ = ("_journal",)

    def __init__(self, journal: _Journal) -> None:
        super().__init__()
        self._journal = journal

    def add(self, entity: int) -> None:
        self._journal.note(entity)
        super().add(entity)

    def discard(self, entity: Any) -> None:
        self._journal.note(entity)
        super().discard(entity)


class _MemberTable(dict[type, set[int]]):
    def __init__(self, journal: _Journal) -> None:
        super().__init__()
        self._journal = journal

    def __setitem__(self, kind: type, _empty: set[int]) -> None:
        super().__setitem__(kind, _NotingSet(self._journal))


class IdCounter:
    def __init__(self) -> None:
        self.next_id = 1

    def __next__(self) -> int:
        self.next_id += 1
        return self.next_id - 1


class _EntityTable(dict[int, Components]):
    def __init__(self, journal: _Journal, counter: IdCounter) -> None:
        super().__init__()
        self._journal, self._counter = journal, counter

    def __setitem__(self, entity: int, components: Components) -> None:
        self._journal.note(entity)
        super().__setitem__(entity, components)

    def __delitem__(self, entity: int) -> None:
        self._journal.note(entity)
        super().__delitem__(entity)

    def clear(self) -> None:
        for entity in self:
            self._journal.note(entity)
        super().clear()
        # `clear_database` has just restarted the ids, and ours are never reused.
        vars(esper)["_entity_count"] = self._counter


class EsperLink:
    """One esper world. These methods act on it whether or not it is active, and leave no notes."""

    def __init__(self, owner: object) -> None:
        self.name = f"rabble-{next(_serials)}"
        self.counter = IdCounter()
        self.journal = _Journal()
        self.entities: dict[int, Components] = _EntityTable(self.journal, self.counter)
        self.journal.entities = self.entities
        self.processors: list[esper.Processor] = []
        self._members = _MemberTable(self.journal)
        self._doomed = _NotingSet(self.journal)
        self._caches: tuple[dict[Any, Any], dict[Any, Any]] = ({}, {})
        tables = (self.counter, self._members, self.entities, self._doomed, *self._caches, self.processors)
        vars(esper)["_context_map"][self.name] = (*tables, {}, False, {}, {})
        self.activate()
        # The collector may run in the middle of an esper call, so it only lists what to delete.
        weakref.finalize(owner, _abandoned.append, self.name)
        while _abandoned:
            _delete_world(_abandoned.pop())

    def activate(self) -> None:
        if esper.current_world != self.name:
            esper.switch_world(self.name)

    def close(self) -> None:
        _delete_world(self.name)

    def create(self, entities: Iterable[int]) -> None:
        self.entities.update({entity: {} for entity in entities})

    def attach(self, kind: type, entities: list[int], instances: Iterable[Any]) -> None:
        if kind not in self._members:
            self._members[kind] = set()
        self._members[kind].update(entities)
        table = self.entities
        for entity, instance in zip(entities, instances, strict=True):
            table[entity][kind] = instance
        self._outdate_queries()

    def detach(self, kind: type, entities: list[int]) -> list[Any]:
        self._members[kind].difference_update(entities)
        self._outdate_queries()
        return [self.entities[entity].pop(kind) for entity in entities]

    def delete(self, entities: list[int]) -> set[type]:
        """Delete these entities, and return the component types that they had."""
        kinds: set[type] = set()
        for entity in entities:
            kinds.update(self.entities.pop(entity))
        for kind in kinds:
            self._members[kind].difference_update(entities)
        self._outdate_queries()
        return kinds

    def take_back_raw_changes(self) -> list[tuple[int, Components | None, Components | None]]:
        """Undo the raw calls, and return (entity, before, after) in id order, None where it is not there.

        The world then makes the same changes in its own way, so hooks and errors meet two views that agree.
        """
        changes = []
        for entity, before in sorted(self.journal.items()):
            after = self.entities.get(entity)
            if before is None:
                self.entities.pop(entity, None)
                # esper lists an entity under a type before it finds out that the entity is gone.
                for members in self._members.values():
                    set.discard(members, entity)
            else:
                self.entities.update({entity: dict(before)})
                for kind in (after or {}).keys() - before.keys():
                    set.discard(self._members[kind], entity)
                for kind, instance in before.items():
                    if after is None or kind not in after:
                        self.attach(kind, [entity], [instance])
            changes.append((entity, before, None if entity in self._doomed else after))
        self.journal.clear()
        self._doomed.clear()
        self._outdate_queries()
        return changes

    def _outdate_queries(self) -> None:
        self._caches[0].clear()
        self._caches[1].clear()


def _delete_world(name: str) -> None:
    if esper.current_world == name:
        esper.switch_world("default")
    if name in esper.list_worlds():
        esper.delete_world(name)
