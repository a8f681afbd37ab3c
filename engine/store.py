"""The columns of each component type in one world."""

import copy
import dataclasses
import weakref
from collections.abc import Hashable
from typing import Any, TypeAlias, cast

import numpy as np

from rabble.engine.class_cache import once_a_class
from rabble.engine.component import Column, Component, Loose, is_tag, stored_name
from rabble.engine.errors import InvalidValueError, NotFoundError
from rabble.engine.kinds import Array, Codes
from rabble.engine.rows import Ids, Rows, RowTable

Components: TypeAlias = dict[type, Any]


class Store:
    """Arrays indexed by row. A plain esper component has only `present`, and its instances in `objects`.

    esper holds on to stores, so they must not lead back to their world, which could then never be freed.
    """

    def __init__(self, kind: type, table: RowTable, names: Codes, all_arrays: "Arrays") -> None:
        self.kind = kind
        self.name = stored_name(kind)
        self.columnar = issubclass(kind, Component)
        self.fields: tuple[Column[Any], ...] = kind._fields if issubclass(kind, Component) else ()
        self.requires: tuple[type, ...] = kind._requires if issubclass(kind, Component) else ()
        self.count = 0
        self.objects: dict[int, Any] = {}
        self.queries: set[Hashable] = set()  # the cached queries that a change of members outdates
        # Those whose rarest type this is: they last while entities without it, such as arrows, come and go.
        self.narrowest_in: set[Hashable] = set()
        self._owners: dict[int, int] = {}  # the entity of each plain instance that can change, by address
        self._joined: tuple[Column[Any], ...] = kind._joined if issubclass(kind, Component) else ()
        parts = [part for join in self._joined for part in join.parts]
        self._allocated = [*self._joined, *(field for field in self.fields if field not in parts)]
        self._table = table
        self._names = names
        self._all_arrays = all_arrays
        self.allocate(len(table.ids))

    def allocate(self, capacity: int) -> None:
        self.present = np.zeros(capacity, np.bool_)
        self.arrays: dict[Column[Any], Array] = {}
        for column in self._allocated:
            array = self.arrays[column] = np.zeros((capacity, *column.kind.shape), column.kind.dtype)
            for axis, part in enumerate(column.parts):
                self.arrays[part] = array[:, axis]
        self._all_arrays.update(self.arrays)

    def repack(self, kept: Rows, capacity: int) -> None:
        """Move the rows in `kept` to the front. In place if it can be, as fresh memory is slow to touch."""
        present, arrays = self.present.take(kept), self.arrays
        if capacity != len(self.present):
            self.allocate(capacity)
        if self.count:
            self.present[: len(kept)], self.present[len(kept) :] = present, False
            for column in self._allocated:
                self.arrays[column][: len(kept)] = arrays[column].take(kept, 0)

    def empty(self, capacity: int) -> None:
        if capacity != len(self.present):
            self.allocate(capacity)
        self.present[:], self.count = False, 0
        self.objects, self._owners = {}, {}
        self.queries.clear()
        self.narrowest_in.clear()

    def owner(self, component: Any) -> int:
        """The entity that this very instance is on, or 0 if it is free to go on one."""
        return component._entity if self.columnar else self._owners.get(id(component), 0)

    def put(self, entity: int, row: int, component: Any) -> None:
        """Put this very instance on an entity that lacks one."""
        if self.columnar:
            self._fill(row, component._home.values)
            component._home, component._entity = self, entity
        else:
            self.keep(entity, component)
        self.present[row] = True
        self.count += 1

    def put_copies(self, ids: Ids, rows: slice | Rows, template: Any) -> None:
        """Put a copy of a loose component on each of these entities, which lack one."""
        if self.columnar:
            only = isinstance(rows, slice) and len(ids) == 1  # an index is several times faster than a slice
            self._fill(cast(slice, rows).start if only else rows, template._home.values)
        else:
            blank = is_tag(type(template)) and not getattr(template, "__dict__", None)
            for entity in ids.tolist():
                self.keep(entity, object.__new__(type(template)) if blank else copy.deepcopy(template))
        self.present[rows] = True
        self.count += len(ids)

    def drop(self, ids: Ids, rows: Rows) -> None:
        """Take the component off those of these entities that have it."""
        self.count -= self.present[rows].tobytes().count(1)  # the cheapest count of a few bools
        self.present[rows] = False
        for entity in ids.tolist() if self.objects else ():
            self._owners.pop(id(self.objects.pop(entity, None)), None)

    def instance(self, entity: int) -> Any:
        """The entity's plain component, or a new handle on its row."""
        if not self.columnar:
            return self.objects[entity]
        handle: Any = object.__new__(self.kind)
        handle._home, handle._entity = self, entity
        return handle

    def loosen(self, handle: Any) -> None:
        """Let a handle that is about to leave its entity keep its values."""
        if self.columnar:
            row = self._table.find_one(handle._entity)
            values = [field.kind.read(self.arrays[field], row, self._names) for field in self.fields]
            handle._home, handle._entity = Loose(values), 0

    def read(self, column: Column[Any], entity: int) -> Any:
        return column.kind.read(self.arrays[column], self._row(column, entity), self._names)

    def write(self, column: Column[Any], entity: int, checked: Any) -> None:
        self.arrays[column][self._row(column, entity)] = column.kind.encode(checked, self._names)

    def _row(self, column: Column[Any], entity: int) -> int:
        row = self._table.find_one(entity)
        if row < 0:
            raise NotFoundError(f"{column}: entity {abs(entity)} was despawned")
        return row

    def _fill(self, rows: int | slice | Rows, checked_values: list[Any]) -> None:
        arrays = self.arrays
        for field, value in zip(self.fields, checked_values, strict=True):
            arrays[field][rows] = field.kind.encode(value, self._names) if field.kind.coded else value

    def keep(self, entity: int, component: Any) -> None:
        self.objects[entity] = component
        # Entities that shared one that can change would part ways after a save. Tags cannot change.
        if _can_change(type(component)):
            self._owners[id(component)] = entity


class Arrays(dict[Column[Any], Array]):
    """The array of every column, in one look-up."""

    def __init__(self, stores: "Stores") -> None:
        super().__init__()
        self._stores = weakref.ref(stores)

    def __missing__(self, column: Column[Any]) -> Array:
        stores = self._stores()
        assert stores is not None
        return stores[column.owner].arrays[column]


class Stores(dict[type, Store]):
    """Makes a type's store when it is first asked for."""

    def __init__(self, table: RowTable, names: Codes) -> None:
        super().__init__()
        self._table, self._names = table, names
        self.arrays = Arrays(self)
        self.by_name: list[Store] = []  # the order in which a world met its types is not part of its state

    def __missing__(self, kind: type) -> Store:
        check_kinds(kind)
        for other in self:
            if stored_name(other) == stored_name(kind):
                both = " and ".join(f"{each.__module__}.{each.__qualname__}" for each in (other, kind))
                advice = 'Rename one, or give it a name: class Mine(Component, name="MyName").'
                if "__main__" in (other.__module__, kind.__module__):
                    advice += " If they are one, the script has also been imported: move it to a module."
                raise InvalidValueError(f"Two components are named {stored_name(kind)!r}: {both}. {advice}")
        store = self[kind] = Store(kind, self._table, self._names, self.arrays)
        self.by_name = sorted(self.values(), key=lambda each: each.name)
        return store

    def exists(self, entity: object) -> bool:
        return isinstance(entity, int | np.integer) and self._table.find_one(int(entity)) >= 0

    def entities(self) -> set[int]:
        return set(self._table.ids.take(self._table.live_rows()).tolist())

    def holders(self, kind: type) -> list[int]:
        return self._table.ids[self[kind].present].tolist() if kind in self else []

    def instances(self, entity: int) -> Components:
        row = self._table.find_one(entity)
        return {each.kind: each.instance(entity) for each in self.by_name if each.count and each.present[row]}


@once_a_class
def _can_change(kind: Any) -> bool:
    options = getattr(kind, "__dataclass_params__", None)
    return bool(options and not options.frozen and dataclasses.fields(kind))


def check_kinds(*kinds: object) -> None:
    for kind in kinds:
        if not isinstance(kind, type):
            raise TypeError(f"Expected a component class, got {kind!r:.60}")
