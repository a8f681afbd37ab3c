"""Batches: the one way that systems, states and leaves read and write many entities at once."""

import enum
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine.column_copy import ColumnCopy, NameCopy, name_copy
from rabble.engine.component import Column
from rabble.engine.errors import InvalidValueError, NotFoundError
from rabble.engine.kinds import Array, RefusedError, Vec2
from rabble.engine.rows import Ids, Rows
from rabble.engine.store import Store, check_kinds

if TYPE_CHECKING:
    from rabble.engine.entities import Entities

E = TypeVar("E", bound=enum.Enum)
Floats: TypeAlias = NDArray[np.floating[Any]]

_FEW = 16  # rows, which no trick writes faster
_set_writeable: Callable[[Array, bool], None] = cast(Any, np.ndarray.setflags)  # a keyword triples its cost


class Batch:
    """A fixed list of distinct entities, in id order. `batch[column]` is a copy; assigning to it writes."""

    __slots__ = ("_all_have", "_epoch", "_ids", "_rows", "_world")

    def __init__(
        self, world: "Entities", ids: Ids, rows: Rows, epoch: int, all_have: tuple[type, ...]
    ) -> None:
        self._world = world
        self._ids = ids
        # These two hold for as long as the world's epoch is this one.
        self._rows = rows
        self._all_have = all_have
        self._epoch = epoch

    @property
    def ids(self) -> Ids:
        """The members' ids, ascending and read-only."""
        _set_writeable(self._ids, False)
        return self._ids

    @property
    def rows(self) -> Rows:
        """Each member's index into `world.array(column)`, until an entity is next spawned or despawned."""
        if self._world._journal or self._epoch != self._world._epoch:
            self._locate()
        _set_writeable(self._rows, False)
        return self._rows

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[int]:
        ids: list[int] = self._ids.tolist()
        return iter(ids)

    def __contains__(self, entity: int) -> bool:
        return entity in self._ids

    def __repr__(self) -> str:
        return f"Batch({np.array2string(self._ids, separator=', ', threshold=8)})"

    def where(self, mask: ArrayLike) -> "Batch":
        """The members for which `mask`, one bool each, is true."""
        chosen = np.asarray(mask)
        if chosen.shape != self._ids.shape or (chosen.dtype.kind != "b" and chosen.size):
            raise InvalidValueError(
                f"Batch.where: expected {len(self)} bools, one for each member, "
                f"got {chosen.dtype} of shape {chosen.shape}"
            )
        return self._narrowed(chosen)

    def _narrowed(self, mask: Array) -> "Batch":
        places = mask.nonzero()[0]
        if len(places) == len(mask):
            return self
        return Batch(
            self._world, self._ids.take(places), self._rows.take(places), self._epoch, self._all_have
        )

    def alive(self) -> "Batch":
        """The members that have not been despawned."""
        world = self._world
        if world._journal:
            world._pick_up_raw_changes()
        if self._epoch == world._epoch:
            return self
        rows = world._table.find(self._ids)
        if len(rows) and rows.item(rows.argmin()) < 0:
            return Batch(world, self._ids, rows, world._epoch, ())._narrowed(rows >= 0)
        self._rows, self._epoch, self._all_have = rows, world._epoch, ()
        return self

    def having(self, *kinds: type) -> "Batch":
        """The living members that have all these components."""
        batch = self.alive()
        for kind in kinds:
            if kind not in batch._all_have:
                if not isinstance(kind, type):
                    check_kinds(kind)
                batch = batch._narrowed(self._world._stores[kind].present[batch._rows])
                batch._all_have += (kind,)
        return batch

    @overload
    def __getitem__(self, column: Column[bool]) -> NDArray[np.bool_]: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, column: Column[int]) -> NDArray[np.int64]: ...
    @overload
    def __getitem__(self, column: Column[float] | Column[Vec2]) -> Floats: ...
    @overload
    def __getitem__(self, column: Column[str] | Column[E]) -> NameCopy: ...
    def __getitem__(self, column: Column[Any]) -> Array:
        world = self._world
        # As in `_store`, without the call.
        is_known = type(column) is Column and column.owner in self._all_have
        if not (is_known and self._epoch == world._epoch and not world._journal):
            self._store(column)
        array = world._array(column)
        values = array[self._rows] if array.ndim == 1 else array.take(self._rows, 0)
        if column.kind.coded:
            values = name_copy(column.kind.decode(values, world._names), column)
        else:
            values = values.view(ColumnCopy)
        _set_writeable(values, False)
        return values

    def __setitem__(self, column: Column[Any], values: ArrayLike | enum.Enum | list[E]) -> None:
        world = self._world
        is_known = type(column) is Column and column.owner in self._all_have
        if not (is_known and self._epoch == world._epoch and not world._journal):
            self._store(column)
        stored, rows = checked_values(world, column, values, self._ids), self._rows
        if len(rows) < _FEW:
            world._array(column)[rows] = stored
        else:
            put_rows(world._array(column), rows, stored)

    def _locate(self, column: Column[Any] | None = None) -> None:
        alive = self.alive()
        if alive is not self:
            raise NotFoundError(
                f"{column or 'Batch.rows'}: entity {np.setdiff1d(self._ids, alive._ids)[0]} of this batch "
                "was despawned. batch.alive() leaves out the dead."
            )

    def _store(self, column: Column[Any]) -> Store:
        world = self._world
        if type(column) is not Column:
            raise TypeError(
                f"A batch is indexed by a column, as in batch[Health.current], not by {column!r:.60}"
            )
        if world._journal or self._epoch != world._epoch:
            self._locate(column)
        store = world._stores[column.owner]
        if column.owner not in self._all_have:
            # A search of bytes is the cheapest test of a few bools.
            if store.count != world._table.count and 0 in (present := store.present[self._rows]).tobytes():
                raise NotFoundError(
                    f"{column}: entity {self._ids[~present][0]} of this batch has no {store.kind.__name__}. "
                    f"batch.having({store.kind.__name__}) keeps those that do."
                )
            self._all_have += (column.owner,)
        return store


def all_true(mask: NDArray[np.bool_]) -> bool:
    """`mask.all()`, at a fraction of the cost of the call."""
    return not len(mask) or mask.item(mask.argmin())


def take_rows(array: Array, rows: Rows) -> Array:
    # `take` is faster for points, but slower for single values.
    return array[rows] if array.ndim == 1 else array.take(rows, 0)


def put_rows(array: Array, rows: Rows, values: Any) -> None:
    """`array[rows] = values`, for ascending rows."""
    count = len(rows)
    if count < _FEW:
        array[rows] = values
    elif rows.item(-1) - (first := rows.item(0)) == count - 1:
        array[first : first + count] = values
    elif array.ndim == 2 and count > 64 and getattr(values, "ndim", 0) == 2:
        # numpy scatters single numbers many times faster than pairs of them.
        as_one = np.complex64 if array.itemsize == 4 else np.complex128
        array.view(as_one)[:, 0][rows] = np.ascontiguousarray(values, array.dtype).view(as_one)[:, 0]
    else:
        array[rows] = values


def checked_values(world: "Entities", column: Column[Any], values: Any, ids: Ids) -> Any:
    """`values` as the column stores them: one for all of `ids`, or one for each."""
    kind = column.kind
    try:
        stored = kind.check_many(values, world._names)
    except RefusedError as error:
        index = 0 if error.index is None and len(ids) == 1 else error.index
        raise column.refusal(error, 0 if index is None or index >= len(ids) else ids.item(index)) from None
    if type(stored) is np.ndarray and stored.shape == ids.shape and not kind.shape:  # the usual case
        return stored
    if isinstance(stored, np.ndarray) and stored.shape not in ((len(ids), *kind.shape), kind.shape, ()):
        if not len(ids) and not stored.size:
            return 0
        each = f"an array of shape {(len(ids), *kind.shape)}"
        raise column.refusal(f"expected one value or {each}, got shape {stored.shape}")
    return stored
