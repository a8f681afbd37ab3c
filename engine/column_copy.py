"""The array that `batch[column]` returns."""

import difflib
import enum
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine.component import Column
from rabble.engine.errors import InvalidValueError, suggest
from rabble.engine.kinds import EnumKind

_LOST_WRITE = (
    "batch[column] is a copy, so writing into it would be lost. Assign the whole column "
    "(batch[column] = np.where(mask, a, b)), narrow the batch (batch.where(mask)[column] = a), "
    "or add by id (world.accumulate)."
)
_COMPARISONS = frozenset((np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal))


def _in_place(name: str) -> Callable[[Any, Any], Any]:
    """`batch[col] -= x` reads, subtracts and assigns: here the subtraction makes a new array."""
    fresh, in_place = getattr(np.ndarray, f"__{name}__"), getattr(np.ndarray, f"__i{name}__")

    def operate(self: Any, other: Any) -> Any:
        if self.flags.writeable:
            return in_place(self, other)
        return fresh(np.asarray(self), np.asarray(other) if isinstance(other, ColumnCopy) else other)

    return operate


def _direct(name: str) -> Callable[[Any, Any], Any]:
    """An operator that skips `__array_ufunc__`, which would take longer than the work on a small batch."""
    plain, as_array = getattr(np.ndarray, f"__{name}__"), np.asarray

    def operate(self: Any, other: Any) -> Any:
        return plain(as_array(self), as_array(other) if type(other) is ColumnCopy else other)

    return operate


class ColumnCopy(np.ndarray[Any, np.dtype[Any]]):
    """Read-only, and loud about it. What is computed from it is an ordinary array."""

    __slots__ = ()

    def __setitem__(self, key: Any, value: Any) -> None:
        if not self.flags.writeable:
            raise InvalidValueError(_LOST_WRITE)
        super().__setitem__(key, value)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        if method == "__call__" and not kwargs and len(inputs) == 2:  # nearly every call
            a, b = inputs
            return ufunc(
                np.asarray(a) if isinstance(a, ColumnCopy) else a,
                np.asarray(b) if isinstance(b, ColumnCopy) else b,
            )
        # numpy lets `ufunc.at` write even to a read-only array.
        if method == "at" and isinstance(inputs[0], ColumnCopy) and not inputs[0].flags.writeable:
            raise InvalidValueError(_LOST_WRITE)
        if kwargs:
            if "out" in kwargs:
                kwargs["out"] = tuple(map(_plain, kwargs["out"]))
            if "where" in kwargs:
                kwargs["where"] = _plain(kwargs["where"])
        return getattr(ufunc, method)(*map(_plain, inputs), **kwargs)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


class NameCopy(ColumnCopy):
    """A copy of a text or enum column. It refuses to be compared with what the column could never hold."""

    __slots__ = ("column",)
    column: Column[Any] | None

    def __array_finalize__(self, source: Any) -> None:
        self.column = source.column if isinstance(source, NameCopy) and self.dtype.hasobject else None

    def __eq__(self, other: object) -> NDArray[np.bool_]:  # type: ignore[override]
        same: NDArray[np.bool_] = np.asarray(self) == self._comparable(other)
        return same

    def __ne__(self, other: object) -> NDArray[np.bool_]:  # type: ignore[override]
        differ: NDArray[np.bool_] = np.asarray(self) != self._comparable(other)
        return differ

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        if method == "__call__" and ufunc in _COMPARISONS:
            inputs = tuple(each if each is self else self._comparable(each) for each in inputs)
        return super().__array_ufunc__(ufunc, method, *inputs, **kwargs)

    def __array_function__(self, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if func is np.isin and len(args) > 1 and args[0] is self:
            args = (self, self._comparable(args[1]), *args[2:])
        return super().__array_function__(func, types, args, kwargs)

    def _comparable(self, other: Any) -> Any:
        """As objects, since numpy would compare a `(str, Enum)` member by its `str()`."""
        column = getattr(self, "column", None)  # a pickle leaves it out
        if column is None:
            return _plain(other)
        members = column.kind.members if isinstance(column.kind, EnumKind) else str
        if type(other) is members or isinstance(other, enum.Enum):
            boxed = np.empty((), object)
            boxed[()] = other
            if type(other) is members:
                return boxed
        else:
            boxed = np.asarray(other, object)
        items = boxed.ravel().tolist()
        if set(map(type, items)) != {members}:
            for item in items:
                if item is not None and type(item) is not members:
                    _check_comparable(column, members, item)
        return boxed


def name_copy(values: NDArray[Any], column: Column[Any]) -> NameCopy:
    names = values.view(NameCopy)
    names.column = column
    return names


def _check_comparable(column: Column[Any], members: type, value: object) -> None:
    if not issubclass(members, enum.Enum):
        if not isinstance(value, str):
            raise column.refusal(f"text cannot be compared with {value!r:.60}")
        return
    # np.where turns members of an IntEnum or StrEnum into their values.
    if not isinstance(value, enum.Enum):
        if issubclass(members, int | float) and isinstance(value, numbers.Real):
            return
        if issubclass(members, str) and value in list(members):
            return
    name = str(value.name if isinstance(value, enum.Enum) else value).upper()
    names = {each.upper(): f"{members.__name__}.{each}" for each in members.__members__}
    close = difflib.get_close_matches(name, names, n=1)
    hint = suggest(names[close[0]] if close else "", names.values())
    raise column.refusal(f"a {members.__name__} cannot be compared with {value!r:.60}. {hint}")


def _plain(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, ColumnCopy) else value


for _name in (
    "add",
    "sub",
    "mul",
    "matmul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "and",
    "or",
    "xor",
    "lshift",
    "rshift",
):
    setattr(ColumnCopy, f"__i{_name}__", _in_place(_name))
for _name in ("lt", "le", "gt", "ge", "eq", "ne", "add", "sub", "mul", "truediv", "and", "or"):
    setattr(NameCopy, f"__{_name}__", getattr(NameCopy, f"__{_name}__"))  # it keeps its checks
    setattr(ColumnCopy, f"__{_name}__", _direct(_name))
