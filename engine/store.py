"""The columns of one component type in one world."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from rabble.engine.component import Column, Component, Loose, stored_name
from rabble.engine.errors import NotFoundError
from rabble.engine.kinds import Array, Codes
from rabble.engine.rows import Rows, RowTable


class Store:
    """Arrays indexed by row. A plain esper component has only `present`."""

    def __init__(self, kind: type, table: RowTable, names: Codes) -> None:
        self.kind = kind
        self.name = stored_name(kind)
        self.columnar = issubclass(kind, Component)
        self.fields: tuple[Column[Any], ...] = kind._fields if issubclass(kind, Component) else ()
        self.requires: tuple[type, ...] = kind._requires if issubclass(kind, Component) else ()
        self.add_hooks: list[Callable[..., None]] = []
        self.remove_hooks: list[Callable[..., None]] = []
        self.queries: set[Hashable] = set()  # the cached queries that a change of members outdates
        self._joined: tuple[Column[Any], ...] = kind._joined if issubclass(kind, Component) else ()
        self._table = table
        self._names = names
        self.allocate(len(table.ids))

    def allocate(self, capacity: int) -> None:
        self.present = np.zeros(capacity, np.bool_)
        self.arrays: dict[Column[Any], Array] = {}
        for join in self._joined:
            both = self.arrays[join] = np.zeros((capacity, 2), join.kind.dtype)
            self.arrays.update({part: both[:, axis] for axis, part in enumerate(join.parts)})
        for field in self.fields:
            if field not in self.arrays:
                self.arrays[field] = np.zeros((capacity, *field.kind.shape), field.kind.dtype)

    def repack(self, kept: Rows, capacity: int) -> None:
        """Move the rows in `kept` to the front of new arrays."""
        present, arrays = self.present.take(kept), self.arrays
        self.allocate(capacity)
        if present.any():
            self.present[: len(kept)] = present
            for field in self.fields:
                self.arrays[field][: len(kept)] = arrays[field].take(kept, axis=0)

    def fill(self, rows: int | slice | Rows, checked_values: list[Any]) -> None:
        for field, value in zip(self.fields, checked_values, strict=True):
            self.arrays[field][rows] = field.kind.encode(value, self._names)

    def handles(self, entities: list[int]) -> list[Any]:
        made: list[Any] = list(map(object.__new__, [self.kind] * len(entities)))
        for handle, entity in zip(made, entities, strict=True):
            handle._home = self
            handle._entity = entity
        return made

    def loosen(self, handles: list[Any], rows: Rows) -> None:
        """Let handles that leave their entities keep their values."""
        columns = [field.kind.to_list(self.arrays[field][rows], self._names) for field in self.fields]
        for handle, *values in zip(handles, *columns, strict=True):
            handle._home, handle._entity = Loose(values), 0

    def read(self, column: Column[Any], entity: int) -> Any:
        return column.kind.read(self.arrays[column], self._row(column, entity), self._names)

    def write(self, column: Column[Any], entity: int, checked: Any) -> None:
        self.arrays[column][self._row(column, entity)] = column.kind.encode(checked, self._names)

    def _row(self, column: Column[Any], entity: int) -> int:
        row = self._table.find_one(entity)
        if row < 0:
            raise NotFoundError(f"{column}: entity {entity} was despawned")
        return row
