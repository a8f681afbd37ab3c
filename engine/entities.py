"""The half of `World` that makes, changes and finds entities, in columns and in esper alike."""

import copy
import operator
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine import raw_changes
from rabble.engine.batch import Batch, all_true
from rabble.engine.component import Column, Component, stored_name
from rabble.engine.errors import InvalidValueError, NotFoundError
from rabble.engine.esper_link import EsperLink
from rabble.engine.hooks import Hooks
from rabble.engine.kinds import Array, Codes
from rabble.engine.rows import Ids, Rows, RowTable
from rabble.engine.store import Components, Store, Stores, check_kinds

T = TypeVar("T")
EntityIds: TypeAlias = Batch | ArrayLike | Iterable[int]

_UNLOCATED = -1  # an epoch that no world has
_COUNT, _KIND = operator.attrgetter("count"), operator.attrgetter("kind")
_SHARED_FROM = 64  # members, with fewer of which it is quicker to list them anew
_ID_TYPE = np.dtype(np.int64)


def as_ids(ids: EntityIds) -> Ids:
    """One id or many as a flat array, in the caller's order."""
    if isinstance(ids, np.ndarray):
        array = np.asarray(ids)
        if array.dtype is _ID_TYPE and array.ndim == 1:
            return array
    elif isinstance(ids, Batch):
        return ids._ids
    else:
        array = np.asarray(list(ids) if isinstance(ids, Iterable) else ids)
    if array.ndim > 1 or (array.dtype.kind not in "iu" and array.size):
        raise InvalidValueError(f"Expected an entity id or a flat list of them, got {ids!r:.80}")
    return array.astype(np.int64, copy=False).reshape(-1)


class Entities:
    def __init__(self, names: Codes | None = None) -> None:
        self._table: RowTable = RowTable()
        self._names: Codes = names or Codes([""])
        self._stores: Stores = Stores(self._table, self._names)
        # `world.array` without its checks, for a built-in system, before which raw changes were picked up.
        self._array: Callable[[Column[Any]], Array] = self._stores.arrays.__getitem__
        self._link: EsperLink = EsperLink(self, self._stores)
        self._journal: dict[int, Any] = self._link.journal
        self._hooks: Hooks = Hooks()
        self._queries: dict[Hashable, Batch] = {}
        self._plans: dict[Hashable, tuple[list[Store], list[Store]]] = {}  # what each wants, and does not
        self._recent: deque[tuple[bytes, Ids, Rows]] = deque(maxlen=4)  # masks, with their members
        self._defaults: Components = {}
        self._epoch: int = 0  # rises whenever a batch may have lost a member or a component, or rows moved

    def spawn(self, *components: object) -> int:
        """Make an entity with these components, and those that they require. Returns its id."""
        self._sync()
        given = self._by_type(components, attach=True)
        given |= self._copies(self._required(given))
        entity = self._create(1).item(0)
        self._link.hold(entity)
        self._attach(entity, given)
        return entity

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
            for kind, template in templates.items():
                store = self._stores[kind]
                store.put_copies(ids, rows, template)
                self._outdate(store.narrowest_in)
            self._link.outdate_queries()
            self._hooks.added(batch, templates)
        return batch

    def despawn(self, ids: EntityIds) -> None:
        """Remove one entity or many, at once. Those already gone are passed over."""
        self._despawn(self.batch(ids), keep_values=False)

    def add(self, ids: EntityIds, *components: object) -> None:
        """Put components on one entity, replacing any of their types; or copies on each of many."""
        if not isinstance(ids, int | np.integer):
            self._add_to_many(self.batch(ids), self._by_type(components, attach=False))
            return
        self._sync()
        present = self._link.entities.get(int(ids))
        if present is None:
            raise NotFoundError(f"Cannot add a component to entity {int(ids)}, which does not exist")
        new = [each for each in components if each is None or present.get(type(each)) is not each]
        self._add_to_one(int(ids), self._by_type(new, attach=True))

    def remove(self, ids: EntityIds, *kinds: type) -> None:
        """Take these component types off one entity or many. Those that lack them are passed over."""
        check_kinds(*kinds)
        batch = self.batch(ids)
        self._hooks.removing(batch, kinds)
        for kind in kinds:
            self._take_off(batch.having(kind), self._stores[kind])

    def try_get(self, entity: int, kind: type[T]) -> T | None:
        """The entity's component, or None if it has none or is gone."""
        if self._journal:
            self._pick_up_raw_changes()
        if not isinstance(kind, type):
            check_kinds(kind)
        components = self._link.entities.get(operator.index(entity))
        found: T | None = None if components is None else components.get(kind)
        return found

    def get(self, entity: int, kind: type[T]) -> T:
        """The entity's component. It raises `NotFoundError` if it has none or is gone."""
        component = self.try_get(entity, kind)
        if component is not None:
            return component
        name = self._stores[kind].name
        if entity not in self._link.entities:
            raise NotFoundError(f"Cannot get {name} of entity {entity}, which does not exist")
        has = ", ".join(sorted(map(stored_name, self._link.entities[entity]))) or "no components"
        raise NotFoundError(f"Entity {entity} has no {name}. It has {has}.")

    def has(self, entity: int, *kinds: type) -> bool:
        """Whether the entity exists, and has all these components."""
        self._sync()
        check_kinds(*kinds)
        row = self._table.find_one(operator.index(entity))
        return row >= 0 and all(self._stores[kind].present[row] for kind in kinds)

    def query(self, *kinds: type, without: type | Iterable[type] = ()) -> Batch:
        """Every entity that has all of `kinds` and none of `without`, in id order."""
        if self._journal:
            self._pick_up_raw_changes()
        if type(without) is not tuple:
            one = isinstance(without, type) or not isinstance(without, Iterable)
            without = cast(tuple[type, ...], (without,) if one else tuple(cast(Iterable[type], without)))
        key = (kinds, without) if without else kinds
        try:
            batch = self._queries.get(key)
        except TypeError:  # an instance in place of its class
            check_kinds(*kinds, *without)
            raise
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
        array = as_ids(ids).copy()
        if len(array) > 1 and not all_true(array[1:] > array[:-1]):
            array.sort()  # several times faster than np.unique
            array = np.concatenate([array[:1], array[1:][array[1:] != array[:-1]]])
        return Batch(self, array, array, _UNLOCATED, ())

    def component_types(self) -> list[type]:
        """Every component type that this world has met, by name."""
        self._sync()
        return [store.kind for store in self._stores.by_name]

    def _sync(self) -> None:
        if self._journal:
            self._pick_up_raw_changes()

    def _pick_up_raw_changes(self) -> None:
        while self._journal:  # a hook may make raw calls of its own
            raw_changes.pick_up(self)

    def _run_query(self, key: Hashable, kinds: tuple[type, ...], without: tuple[type, ...]) -> Batch:
        stores, used = self._stores, self._table.used
        if key not in self._plans:
            check_kinds(*kinds, *without)
            self._plans[key] = [stores[kind] for kind in kinds], [stores[kind] for kind in without]
        wanted, unwanted = self._plans[key]
        rarest = min(wanted, key=_COUNT) if wanted else None
        mask = (self._table.ids != 0 if rarest is None else rarest.present)[:used]
        for store in wanted:
            if store is not rarest and store.count != self._table.count:
                mask = mask & store.present[:used]
            store.queries.add(key)
        for store in unwanted:
            if store.count:
                mask = mask > store.present[:used]
            store.queries.add(key)
        batch = Batch(
            self, *self._members(mask, used if rarest is None else rarest.count), self._epoch, kinds
        )
        if rarest is not None:
            self._queries[key] = batch
            rarest.narrowest_in.add(key)
        return batch

    def _members(self, mask: NDArray[np.bool_], most: int) -> tuple[Ids, Rows]:
        """Most queries of a crowd have the same members, and share their arrays."""
        if most < _SHARED_FROM:
            rows = mask.nonzero()[0]
            return self._table.ids[rows], rows
        flags = mask.tobytes()
        for known, ids, rows in self._recent:
            if known == flags:
                return ids, rows
        rows = mask.nonzero()[0]
        ids = self._table.ids.take(rows)
        if len(rows):
            self._recent.appendleft((flags, ids, rows))
        return ids, rows

    def _outdate(self, keys: set[Hashable]) -> None:
        if keys:
            for key in keys:
                self._queries.pop(key, None)
            keys.clear()

    def _forget_queries(self) -> None:
        """For when rows have moved."""
        self._queries.clear()
        self._recent.clear()

    def _by_type(self, components: Iterable[object], attach: bool) -> Components:
        """Check components before anything changes. With `attach`, the instances themselves will be used."""
        found: Components = {}
        for component in components:
            self._check_component(component)
            kind = type(component)
            store = self._stores[kind]
            if kind in found:
                raise InvalidValueError(f"An entity has one component of a type, but got two of {store.name}")
            if attach:
                self._check_free(kind, component)
            elif not store.columnar or store.owner(component):
                # A template that cannot be copied fails here, while nothing has changed.
                component = copy.deepcopy(component)
            found[kind] = component
        return found

    @staticmethod
    def _check_component(component: object) -> None:
        if isinstance(component, type):
            raise TypeError(f"Expected a component, got its class. Write {component.__name__}().")
        if component is None or type(component) in (list, tuple):
            raise TypeError(f"Expected components as separate arguments, got {component!r:.60}")

    def _check_free(self, kind: type, component: object) -> None:
        if owner := self._stores[kind].owner(component):
            raise InvalidValueError(
                f"This {stored_name(kind)} belongs to entity {owner}, and cannot be on two. "
                "Make a new one, or pass copy.copy(component)."
            )

    def _required(self, given: Components, batch: Batch | None = None) -> Components:
        """A template of each component that the given ones bring along, unless all of `batch` have it."""
        needed = list(given)
        for kind in needed:
            for other in self._stores[kind].requires:
                if other not in needed:
                    needed.append(other)
        return {
            kind: self._default(kind)
            for kind in needed[len(given) :]
            if batch is None or len(batch.having(kind)) < len(batch)
        }

    def _default(self, kind: type) -> Any:
        if kind not in self._defaults:
            try:
                self._defaults[kind] = kind()
            except TypeError as error:
                error.add_note(f"Another component requires {kind.__name__}. Give one, as it has no default.")
                raise
        return self._defaults[kind]

    @staticmethod
    def _copies(templates: Components) -> Components:
        return {
            kind: each.__copy__() if isinstance(each, Component) else copy.deepcopy(each)
            for kind, each in templates.items()
        }

    def _create(self, count: int) -> Ids:
        counter = self._link.counter
        ids = self._create_with_ids(np.arange(counter.next_id, counter.next_id + count))
        counter.next_id += count
        return ids

    def _create_with_ids(self, ids: Ids) -> Ids:
        table = self._table
        if table.used + len(ids) > len(table.ids):
            kept = table.live_rows()
            needed = len(kept) + len(ids)
            capacity = needed + needed // 2 + 1024
            if (needed + capacity) // 2 <= len(table.ids) <= 3 * capacity:
                capacity = len(table.ids)
            for store in self._stores.values():
                store.repack(kept, capacity)
            table.reset(table.ids.take(kept), capacity)
            self._forget_queries()
            self._epoch += 1
        table.append(ids)
        return ids

    def _attach(self, entity: int, instances: Components) -> None:
        """Put these very instances on an entity that lacks their types, and run the hooks."""
        components, row = self._link.entities[entity], self._table.find_one(entity)
        for kind, component in instances.items():
            store = self._stores[kind]
            store.put(entity, row, component)
            components[kind] = component
            self._outdate(store.queries)
        self._link.outdate_queries()
        if not self._hooks.on_add.keys().isdisjoint(instances):
            self._hooks.added(self._one(entity), instances)

    def _one(self, entity: int) -> Batch:
        ids = np.array([entity], np.int64)
        return Batch(self, ids, ids, _UNLOCATED, ())

    def _add_to_one(self, entity: int, given: Components) -> None:
        present = self._link.entities[entity]
        batch = self._one(entity) if present else None
        defaults = self._required(given, batch)
        if batch is not None and not present.keys().isdisjoint(given):
            self.remove(batch, *given)
            if not batch.alive():
                return
        lacking = {kind: each for kind, each in defaults.items() if kind not in self._link.entities[entity]}
        self._attach(entity, given | self._copies(lacking))

    def _add_to_many(self, batch: Batch, given: Components) -> None:
        defaults = self._required(given, batch.alive())
        self.remove(batch, *given)
        batch = batch.alive()
        added = []
        for kind, template in (given | defaults).items():
            store = self._stores[kind]
            if lacking := batch.where(~store.present.take(batch._rows)):
                store.put_copies(lacking._ids, lacking._rows, template)
                for entity in self._link.held(lacking._ids):
                    self._link.entities[entity][kind] = store.instance(entity)
                self._outdate(store.queries)
                added.append((lacking, kind))
        self._link.outdate_queries()
        for lacking, kind in added:
            self._hooks.added(lacking, (kind,))

    def _take_off(self, batch: Batch, store: Store) -> None:
        if not batch:
            return
        for entity in self._link.held(batch._ids):
            store.loosen(self._link.entities[entity].pop(store.kind))
        store.drop(batch._ids, batch._rows)
        self._outdate(store.queries)
        self._link.outdate_queries()
        self._epoch += 1

    def _stores_holding(self, rows: Rows) -> list[Store]:
        if len(rows) == 1:  # a look at one costs a fraction of a gather
            row = rows.item()
            return [store for store in self._stores.by_name if store.count and store.present[row]]
        return [store for store in self._stores.by_name if store.count and 1 in store.present[rows].tobytes()]

    def _despawn(self, batch: Batch, keep_values: bool) -> None:
        batch = batch.alive()
        holders = self._stores_holding(batch._rows)
        if not self._hooks.on_remove.keys().isdisjoint(map(_KIND, holders)):
            self._hooks.removing(batch, self._hooks.on_remove)
            batch = batch.alive()
            holders = self._stores_holding(batch._rows)
        if not batch:
            return
        ids, rows = batch._ids, batch._rows
        for entity in self._link.held(ids) if keep_values else ():
            for kind, component in self._link.entities[entity].items():
                self._stores[kind].loosen(component)
        self._link.forget(ids)
        for store in holders:
            store.drop(ids, rows)
            self._outdate(store.narrowest_in)
        self._link.outdate_queries()
        self._table.release(ids, rows)
        self._epoch += 1
