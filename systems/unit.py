"""One unit, as a function that is written for one unit sees it."""

from typing import Any, TypeVar, overload

import numpy as np

from rabble.engine import Batch, Column, World

T = TypeVar("T")


class Unit:
    """`unit[Health.current]` reads or writes a plain value, and `unit[Health]` is the component."""

    __slots__ = ("_epoch", "_row", "id", "world")

    def __init__(self, world: World, entity: int, _row: int = -1, _epoch: int = -1) -> None:
        self.world = world
        self.id = entity
        self._row = _row  # it holds for as long as the world's epoch is this one
        self._epoch = _epoch

    @property
    def batch(self) -> Batch:
        """This unit alone, for the functions that take a batch."""
        return Batch(self.world, np.array([self.id]), np.array([self._row]), self._epoch, ())

    @overload
    def __getitem__(self, key: Column[T]) -> T: ...
    @overload
    def __getitem__(self, key: type[T]) -> T: ...
    def __getitem__(self, key: Any) -> Any:
        world = self.world
        if type(key) is not Column:
            return world.get(self.id, key)
        if self._epoch == world._epoch and not world._journal:
            store, row = world._stores[key.owner], self._row
            if store.present[row]:
                return key.kind.read(store.arrays[key], row, world._names)
        return key.__get__(world.get(self.id, key.owner), key.owner)

    def __setitem__(self, key: Column[T], value: T) -> None:
        world = self.world
        if type(key) is not Column:
            raise TypeError(f"Assign to a column, as in unit[Health.current] = 5, not to {key!r:.60}")
        if self._epoch == world._epoch and not world._journal:
            store, row = world._stores[key.owner], self._row
            if store.present[row]:
                store.arrays[key][row] = key.kind.encode(key.check(value, self.id), world._names)
                return
        key.__set__(world.get(self.id, key.owner), value)

    def __contains__(self, kind: type) -> bool:
        return self.world.has(self.id, kind)

    def __repr__(self) -> str:
        return f"Unit({self.id})"
