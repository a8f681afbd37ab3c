"""The array that `batch[column]` returns."""

import enum
from collections.abc import Callable
from typing import Any

import numpy as np

from rabble.engine.errors import InvalidValueError

_LOST_WRITE = (
    "batch[column] is a copy, so writing into it would be lost. Assign the whole column "
    "(batch[column] = np.where(mask, a, b)), narrow the batch (batch.where(mask)[column] = a), "
    "or add by id (world.accumulate)."
)


def _in_place(name: str) -> Callable[[Any, Any], Any]:
    """`batch[col] -= x` reads, subtracts and assigns: here the subtraction makes a new array."""
    fresh, in_place = getattr(np.ndarray, f"__{name}__"), getattr(np.ndarray, f"__i{name}__")

    def operate(self: Any, other: Any) -> Any:
        return in_place(self, other) if self.flags.writeable else fresh(np.asarray(self), _plain(other))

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
    """A copy of a text or enum column. numpy would compare a `(str, Enum)` member by its `str()`."""

    __slots__ = ()

    def __eq__(self, other: Any) -> Any:
        return np.asarray(self) == _boxed(other)

    def __ne__(self, other: Any) -> Any:
        return np.asarray(self) != _boxed(other)


def _plain(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, ColumnCopy) else value


def _boxed(value: Any) -> Any:
    if not isinstance(value, enum.Enum):
        return _plain(value)
    box = np.empty((), object)
    box[()] = value
    return box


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
