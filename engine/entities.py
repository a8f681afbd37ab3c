"""The half of `World` that makes, changes and finds entities, in columns and in esper alike."""

import copy
import operator
from collections.abc import Hashable, Iterable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from rabble.engine.batch import Batch
from rabble.engine.component import Component, Loose, stored_name
from rabble.engine.errors import InvalidValueError, NotFoundError, RabbleError
from rabble.engine.esper_link import Components, EsperLink
from rabble.engine.kinds import Codes
from rabble.engine.rows import Ids, Rows, RowTable
from rabble.engine.store import Store

T = TypeVar("T")
EntityIds: TypeAlias = Batch | ArrayLike | Iterable[int]

_UNLOCATED = -1  # an epoch that no world has


def as_ids(ids: EntityIds) -> Ids:
    """One id or many as a flat array, in the caller's order."""
    if isinstance(ids, Batch):
        return ids._ids
    array = np.asarray(list(ids) if isinstance(ids, Iterable) and not isinstance(ids, np.ndarray) else ids)
    if array.ndim > 1 or (array.dtype.kind not in "iu" and array.size):
        raise InvalidValueError(f"Expected an entity id or a flat list of them, got {ids!r:.80}")
    return array.astype(np.int64, copy=False).reshape(-1)


class _Stores(dict[type, Store]):
    """Makes a type's store when it is first asked for."""

    def __init__(self, table: RowTable, names: Codes) -> None:
        super().__init__()
        self._table, self._names = table, names

    def __missing__(self, kind: type) -> Store:
        if not isinstance(kind, type):
            raise TypeError(f"Expected a component class, got {kind!r:.60}")
        for other in self:
            if stored_name(other) == stored_name(kind):
                both = " and ".join(f"{each.__module__}.{each.__qualname__}" for each in (other, kind))
                raise InvalidValueError(
                    f"Two components are named {stored_name(kind)!r}: {both}. "
                    'Rename one, or give it a name: class Mine(Component, name="MyName").'
                )
        store = self[kind] = Store(kind, self._table, self._names)
        return store


class Entities:
    def __init__(self) -> None:
        self._link = EsperLink(self)
        self._journal = self._link.journal
        self._table = RowTable()
        self._names = Codes([""])
        self._stores = _Stores(self._table, self._names)
        self._queries: dict[Hashable, Batch] = {}
        self._epoch = 0  # rises whenever a batch may have lost a member or a component, or its rows moved
        self._leaving: set[tuple[type, int]] = set()

    def spawn(self, *components: object) -> int:
        """Make an entity with these components, and those that they require. Returns its id."""
        self._sync()
        given = self._by_type(components, attach=True)
        defaults = self._required(given)
        (entity,) = entities = self._create(1).tolist()
        self._attach(entities, self._table.used - 1, given, defaults)
        return cast(int, entity)

    def spawn_batch(self, count: int, *components: object) -> Batch:
        """Make `count` entities, each with its own copy of these components."""
        self._sync()
        if not isinstance(count, int | np.integer) or count < 0:
            raise InvalidValueError(f"spawn_batch: expected a count of 0 or more, got {count!r:.60}")
        templates = self._by_type(components, attach=False)
        templates |= self._required(templates)
        ids = self._create(int(count))
        rows = slice(self._table.used - len(ids), self._table.used)
        batch = Batch(self, ids, np.arange(rows.start, rows.stop), self._epoch, tuple(templates))
        if len(ids):
            self._attach(ids.tolist(), rows, {}, templates)
        return batch

    def despawn(self, ids: EntityIds) -> None:
        """Remove one entity or many, at once. Those already gone are passed over."""
        self._despawn(self.batch(ids).alive(), keep_values=False)

    def add(self, ids: EntityIds, *components: object) -> None:
        """Put components on one entity, replacing any of their types; or copies on each of many."""
        one = isinstance(ids, int | np.integer)
        batch = self.batch(ids).alive()
        if one and not batch:
            raise NotFoundError(f"Cannot add a component to entity {ids!s}, which does not exist")
        if one:
            present = self._link.entities[batch._ids.item(0)]
            components = tuple(each for each in components if present.get(type(each)) is not each)
        self._add(batch, self._by_type(components, attach=one), attach=one)

    def remove(self, ids: EntityIds, *kinds: type) -> None:
        """Take these component types off one entity or many. Those that lack them are passed over."""
        batch = self.batch(ids)
        for store in [self._stores[kind] for kind in kinds]:
            self._remove(batch, store)

    def try_get(self, entity: int, kind: type[T]) -> T | None:
        self._sync()
        components = self._link.entities.get(operator.index(entity))
        return None if components is None else components.get(kind)

    def get(self, entity: int, kind: type[T]) -> T:
        component = self.try_get(entity, kind)
        if component is not None:
            return component
        name = self._stores[kind].name
        if entity not in self._link.entities:
            raise NotFoundError(f"Cannot get {name} of entity {entity}, which does not exist")
        has = ", ".join(sorted(map(stored_name, self._link.entities[entity]))) or "no components"
        raise NotFoundError(f"Entity {entity} has no {name}. It has {has}.")

    def has(self, entity: int, *kinds: type) -> bool:
        self._sync()
        components = self._link.entities.get(operator.index(entity))
        return components is not None and all(kind in components for kind in kinds)

    def query(self, *kinds: type, without: type | Iterable[type] = ()) -> Batch:
        """Every entity that has all of `kinds` and none of `without`, in id order."""
        if self._journal:
            self._pick_up_raw_changes()
        if type(without) is not tuple:
            without = (without,) if isinstance(without, type) else tuple(without)
        key = (kinds, without) if without else kinds
        try:
            batch = self._queries.get(key)
        except TypeError:  # an instance in place of its class, which `_stores` explains
            batch = None
        if batch is None:
            return self._run_query(key, kinds, without)
        if batch._epoch != self._epoch:
            batch._epoch, batch._all_have = self._epoch, kinds
        return batch

    def batch(self, ids: EntityIds) -> Batch:
        """These entities as a batch: sorted, and each once. `.alive()` leaves out the dead."""
        self._sync()
        if isinstance(ids, Batch) and ids._world is self:
            return ids
        array = as_ids(ids)
        array = np.unique(array) if np.count_nonzero(array[1:] <= array[:-1]) else array.copy()
        return Batch(self, array, array, _UNLOCATED, ())

    def component_types(self) -> list[type]:
        """Every component type that this world has met, by name."""
        self._sync()
        return sorted(self._stores, key=stored_name)

    def _sync(self) -> None:
        if self._journal:
            self._pick_up_raw_changes()

    def _run_query(self, key: Hashable, kinds: tuple[type, ...], without: tuple[type, ...]) -> Batch:
        for kind in kinds + without:
            if not isinstance(kind, type):
                raise TypeError(f"query takes component classes, got {kind!r:.60}")
        used = self._table.used
        mask = self._stores[kinds[0]].present[:used] if kinds else self._table.ids[:used] != 0
        for kind in kinds[1:]:
            mask = mask & self._stores[kind].present[:used]
        for kind in without:
            mask = mask & ~self._stores[kind].present[:used]
        rows = mask.nonzero()[0]
        batch = Batch(self, self._table.ids.take(rows), rows, self._epoch, kinds)
        if kinds:
            self._queries[key] = batch
            for kind in kinds + without:
                self._stores[kind].queries.add(key)
        return batch

    def _outdate_queries(self, store: Store) -> None:
        for key in store.queries:
            self._queries.pop(key, None)
        store.queries.clear()

    def _by_type(self, components: Iterable[object], attach: bool) -> Components:
        """Check components before anything changes. With `attach`, the instances themselves will be used."""
        found: Components = {}
        for component in components:
            kind = type(component)
            if isinstance(component, type):
                raise TypeError(f"Expected a component, got its class. Write {component.__name__}().")
            if component is None or kind in (list, tuple):
                raise TypeError(f"Expected components as separate arguments, got {component!r:.60}")
            name = self._stores[kind].name
            if kind in found:
                raise InvalidValueError(f"An entity has one component of a type, but got two of {name}")
            if isinstance(component, Component) and type(component._home) is not Loose:
                if attach:
                    raise InvalidValueError(
                        f"This {name} belongs to entity {component._entity}, and cannot be on two. "
                        "Make a new one, or pass copy.copy(component)."
                    )
                component = copy.copy(component)
            found[kind] = component
        return found

    def _required(self, given: Components) -> Components:
        """A default of each component that the given ones bring along."""
        defaults: Components = {}
        waiting = list(given)
        for kind in waiting:
            for needed in self._stores[kind].requires:
                if needed not in given and needed not in defaults:
                    defaults[needed] = needed()
                    waiting.append(needed)
        return defaults

    def _create(self, count: int) -> Ids:
        counter = self._link.counter
        counter.next_id += count
        return self._create_with_ids(np.arange(counter.next_id - count, counter.next_id))

    def _create_with_ids(self, ids: Ids) -> Ids:
        table = self._table
        if table.used + len(ids) > len(table.ids):
            kept = table.live_rows()
            needed = len(kept) + len(ids)
            capacity = needed + needed // 2 + 256
            for store in self._stores.values():
                store.repack(kept, capacity)
            table.reset(table.ids.take(kept), capacity)
            self._queries.clear()
            self._epoch += 1
        table.append(ids)
        self._link.create(ids.tolist())
        return ids

    def _attach(
        self, entities: list[int], rows: int | slice | Rows, instances: Components, templates: Components
    ) -> None:
        """Give entities that lack them the `instances` themselves and copies of `templates`; run hooks."""
        for kind, component in instances.items():
            self._put(self._stores[kind], entities, rows, component, itself=True)
        for kind, component in templates.items():
            self._put(self._stores[kind], entities, rows, component, itself=False)
        for kind in (*instances, *templates):
            self._run_add_hooks(self._stores[kind], entities)

    def _put(
        self, store: Store, entities: list[int], rows: int | slice | Rows, component: Any, itself: bool
    ) -> None:
        if store.columnar:
            store.fill(rows, component._home.values)
        if itself:
            instances = [component]
            if store.columnar:
                component._home, component._entity = store, entities[0]
        elif store.columnar:
            instances = store.handles(entities)
        else:
            instances = [copy.deepcopy(component) for _ in entities]
        store.present[rows] = True
        self._link.attach(store.kind, entities, instances)
        self._outdate_queries(store)

    def _run_add_hooks(self, store: Store, entities: list[int]) -> None:
        for hook in store.add_hooks:
            if batch := self.batch(entities).having(store.kind):
                hook(self, batch)

    def _add(self, batch: Batch, given: Components, attach: bool) -> None:
        defaults = self._required(given)
        for kind in given:
            self._run_remove_hooks(batch, self._stores[kind])
        batch = batch.alive()
        added = []
        for kind, component in (given | defaults).items():
            store = self._stores[kind]
            if kind in given:
                self._take_off(batch.having(kind), store)
            if lacking := batch.where(~store.present.take(batch.rows)):
                added.append((store, lacking._ids.tolist()))
                self._put(store, added[-1][1], lacking._rows, component, itself=attach and kind in given)
        for store, entities in added:
            self._run_add_hooks(store, entities)

    def _run_remove_hooks(self, batch: Batch, store: Store) -> None:
        if not store.remove_hooks:
            return
        # A hook may itself despawn what it was called for, and must not be called for that again.
        batch = batch.having(store.kind)
        if self._leaving:
            batch = batch.where([(store.kind, entity) not in self._leaving for entity in batch])
        marks = {(store.kind, entity) for entity in batch}
        self._leaving |= marks
        try:
            for hook in store.remove_hooks:
                if batch := batch.having(store.kind):
                    hook(self, batch)
        finally:
            self._leaving -= marks

    def _remove(self, batch: Batch, store: Store) -> None:
        self._run_remove_hooks(batch, store)
        self._take_off(batch.having(store.kind), store)

    def _take_off(self, batch: Batch, store: Store) -> None:
        if not batch:
            return
        instances = self._link.detach(store.kind, batch._ids.tolist())
        if store.columnar:
            store.loosen(instances, batch._rows)
        store.present[batch._rows] = False
        self._outdate_queries(store)
        self._epoch += 1

    def _despawn(self, batch: Batch, keep_values: bool) -> None:
        if not batch:
            return
        # By name, since the order in which a world met its types is not part of its state.
        hooked = [store for store in self._stores.values() if store.remove_hooks]
        for store in sorted(hooked, key=operator.attrgetter("name")):
            self._run_remove_hooks(batch, store)
        batch = batch.alive()
        if keep_values:
            for store in list(self._stores.values()):
                self._take_off(batch.having(store.kind), store)
        rows = batch.rows
        for kind in self._link.delete(batch._ids.tolist()):
            store = self._stores[kind]
            store.present[rows] = False
            self._outdate_queries(store)
        self._table.release(batch._ids, rows)
        self._epoch += 1

    def _pick_up_raw_changes(self) -> None:
        """Make the changes that raw esper calls asked for. One that is refused stops no other."""
        changes = self._link.take_back_raw_changes()
        born = [entity for entity, before, after in changes if before is None and after is not None]
        self._create_with_ids(np.array(born, np.int64))
        lost: dict[type, list[int]] = {}
        for entity, before, after in changes:
            for kind in before.keys() - after.keys() if before and after is not None else ():
                lost.setdefault(kind, []).append(entity)
        for kind in sorted(lost, key=stored_name):
            self._remove(self.batch(lost[kind]), self._stores[kind])
        deleted = [entity for entity, before, after in changes if before is not None and after is None]
        # In esper a deleted entity's components stay readable, and can go on to another entity.
        self._despawn(self.batch(deleted).alive(), keep_values=True)
        gains = [
            (entity, {kind: new for kind, new in after.items() if (before or {}).get(kind) is not new})
            for entity, before, after in changes
            if after
        ]
        moved = {id(new) for _, gained in gains for new in gained.values()}
        for entity, gained in gains:
            # What one entity swapped out must be free before another takes it in.
            for kind in gained:
                if id(old := self.try_get(entity, kind)) in moved and old is not None:
                    self.remove(entity, kind)
        refusals = [refusal for entity, gained in gains for refusal in self._add_raw(entity, gained)]
        if refusals:
            raise refusals[0]

    def _add_raw(self, entity: int, gained: Components) -> list[Exception]:
        accepted: Components = {}
        refusals: list[Exception] = []
        for alias, component in gained.items():
            try:
                self._by_type([component], attach=True)
                if alias is not type(component) and (
                    isinstance(component, Component) or self._stores[alias].columnar
                ):
                    raise InvalidValueError(
                        f"A Component cannot take part in a type_alias ({alias.__name__})"
                    )
                accepted[alias] = component
            except (RabbleError, TypeError) as error:
                error.add_note(f"A raw esper call put it on entity {entity}; it was left off.")
                refusals.append(error)
        if accepted and (batch := self.batch(entity).alive()):
            self._add(batch, accepted, attach=True)
        return refusals
