"""The types that a column can hold: how each is checked, stored and read back."""

import enum
import math
import numbers
from collections.abc import Hashable, Iterable
from typing import Annotated, Any, Final, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from rabble.engine.errors import InvalidValueError, suggest

Vec2: TypeAlias = tuple[float, float]
Entity: TypeAlias = Annotated[int, "entity"]
Angle: TypeAlias = Annotated[float, "angle"]  # radians in code, degrees in data files
NO_ENTITY: Final = 0

Array: TypeAlias = NDArray[Any]

_LONG, _LONGEST = np.dtype(np.int64), 2**63 - 1


class RefusedError(InvalidValueError):
    """A value does not fit a column. The caller knows the column and entity, and adds them."""

    def __init__(self, expected: str, got: object, index: int | None = None, hint: str = "") -> None:
        shown = got.item() if isinstance(got, np.generic) else got
        super().__init__(f"expected {expected}, got {shown!r:.80}{'. ' + hint if hint else ''}")
        self.index = index


class Codes:
    """Numbers values in the order met, so that a column can hold them as integers."""

    def __init__(self, first: Iterable[Hashable]) -> None:
        self.values: list[Any] = []
        self._codes: dict[Hashable, int] = {}
        self._table: Array = np.empty(0, object)
        self._tabled = 0
        for value in first:
            self.code(value)

    def code(self, value: Hashable) -> int:
        code = self._codes.get(value)
        if code is None:
            code = self._codes[value] = len(self.values)
            self.values.append(value)
        return code

    def decode(self, codes: Array) -> Array:
        if self._tabled != len(self.values):
            if len(self._table) < len(self.values):
                self._table = np.concatenate([self._table, np.empty(len(self.values), object)])
            new = self.values[self._tabled :]
            self._table[self._tabled : len(self.values)] = np.fromiter(new, object, len(new))
            self._tabled = len(self.values)
        return self._table.take(codes)


class Kind:
    """One column's type. `names` is always the world's table of interned text."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...] = ()
    coded = False

    def check(self, value: Any) -> Any:
        """One value as the plain Python type that the column reads back."""
        raise NotImplementedError

    def check_many(self, values: Any, names: Codes) -> Any:
        """One value or an array of them, ready to be assigned to the column's storage."""
        raise NotImplementedError

    def encode(self, checked: Any, names: Codes) -> Any:
        return checked

    def read(self, array: Array, row: int, names: Codes) -> Any:
        return array.item(row)

    def decode(self, stored: Array, names: Codes) -> Array:
        return stored


def _dtype(given: Any, *allowed: type[np.generic]) -> np.dtype[Any]:
    """The storage that a column asks for, or else the first of those that its type allows."""
    dtype: np.dtype[Any] = np.dtype(allowed[0] if given is None else given)
    if dtype not in allowed:
        raise TypeError(f"cannot be stored as {dtype}")
    return dtype


def _within(array: Array, low: float, high: float) -> bool:
    """False for NaN. argmin and argmax are far cheaper to call than min, max or a mask."""
    if array.size < 2:
        return not array.size or bool(low <= array.item() <= high)
    return bool(
        array.item(array.argmin()) >= low and (high == math.inf or array.item(array.argmax()) <= high)
    )


def _as_array(values: Any, kinds: str, expected: str) -> Array:
    try:
        array = np.asarray(values)
    except ValueError:
        raise RefusedError(expected, values) from None
    if array.dtype.kind not in kinds and array.size:
        raise RefusedError(expected, values if array.ndim == 0 else f"an array of {array.dtype}")
    return array


def fits_whole(values: Array, dtype: np.dtype[Any]) -> bool:
    """Whether these are numbers that `dtype` can take without cutting off a fraction or wrapping round."""
    if values.dtype.kind not in "fiub":
        return not values.size
    if dtype.kind == "f" or np.can_cast(values.dtype, dtype):
        return True
    with np.errstate(invalid="ignore"):
        return bool((values.astype(dtype) == values).all())


def _refuse_unless(fits: Array, array: Array, expected: str, one_ndim: int = 0) -> None:
    if np.count_nonzero(fits) != array.size:
        first = int(np.argmin(fits.reshape(-1)))
        index = first // (array.size // len(array)) if array.ndim > one_ndim else None
        raise RefusedError(expected, array.reshape(-1)[first], index)


def _range_text(low: float | None, high: float | None) -> str:
    if low is not None and high is not None:
        return f" from {low:g} to {high:g}"
    if low is not None:
        return f" of at least {low:g}"
    return "" if high is None else f" of at most {high:g}"


class FloatKind(Kind):
    def __init__(self, dtype: DTypeLike | None, low: float | None, high: float | None) -> None:
        self.dtype = _dtype(dtype, np.float64, np.float32)
        self.low = -math.inf if low is None else low
        self.high = math.inf if high is None else high
        # A bound that float32 rounds outward must still admit the value that was stored for it.
        self.low = min(self.low, float(self.dtype.type(self.low)))
        self.high = max(self.high, float(self.dtype.type(self.high)))
        self.expected = "a number" + _range_text(low, high)
        # A finite number must not turn infinite by being stored.
        self._largest = float(np.finfo(self.dtype).max)
        narrow = self._largest if self.dtype == np.float32 else math.inf
        self._usual = (max(self.low, -narrow), min(self.high, narrow))

    def check(self, value: Any) -> Any:
        number = type(value) is float or isinstance(value, numbers.Real)
        if isinstance(value, np.floating):
            value = float(value)
        if not (number and self.low <= value <= self.high):
            raise RefusedError(self.expected, value)
        if self._largest < abs(value) < math.inf:
            raise RefusedError(f"a number that fits {self.dtype}", value)
        return float(value)

    def check_many(self, values: Any, names: Codes) -> Any:
        if type(values) is float or type(values) is int:
            return FloatKind.check(self, values)
        is_plain = type(values) is np.ndarray and values.dtype is self.dtype
        array = values if is_plain else _as_array(values, "fiub", self.expected)
        if not _within(array, *self._usual):
            wide = array.astype(np.float64)
            _refuse_unless((wide >= self.low) & (wide <= self.high), array, self.expected, len(self.shape))
            fits = (np.abs(wide) <= self._largest) | np.isinf(wide)
            _refuse_unless(fits, array, f"a number that fits {self.dtype}", len(self.shape))
        return array


class Vec2Kind(FloatKind):
    shape = (2,)

    def check(self, value: Any) -> Any:
        try:
            x, y = value
        except (TypeError, ValueError):
            raise RefusedError("a point (x, y)", value) from None
        return (super().check(x), super().check(y))

    def read(self, array: Array, row: int, names: Codes) -> Any:
        return (array.item(row, 0), array.item(row, 1))


class IntKind(Kind):
    def __init__(self, dtype: DTypeLike | None, low: float | None, high: float | None) -> None:
        self.dtype = _dtype(dtype, np.int64, np.int32, np.int16, np.int8, np.uint32, np.uint16, np.uint8)
        limits = np.iinfo(self.dtype)
        self.low = limits.min if low is None else math.ceil(max(low, limits.min))
        self.high = limits.max if high is None else math.floor(min(high, limits.max))
        narrow = self.dtype != np.int64
        self.expected = "a whole number" + (
            f" from {self.low} to {self.high}" if narrow else _range_text(low, high)
        )

    def check(self, value: Any) -> Any:
        number = type(value) is int or isinstance(value, numbers.Real)
        if number and self.low <= value < self.high + 1 and value == int(value):
            return int(value)
        raise RefusedError(self.expected, value)

    def check_many(self, values: Any, names: Codes) -> Any:
        if type(values) is int:
            return self.check(values)
        array = _as_array(values, "fiub", self.expected)
        unbounded = array.dtype is _LONG and self.high == _LONGEST  # as an entity's id is
        if unbounded and array.size and array.item(array.argmin()) >= self.low:
            return array
        if array.dtype.kind == "f":
            array = array.astype(np.float64, copy=False)
            fits = (array >= self.low) & (array < self.high + 1) & (array == np.floor(array))
        elif _within(array, self.low, self.high):
            return array
        else:
            array = array.view(np.uint8) if array.dtype.kind == "b" else array
            fits = (array >= self.low) & (array <= self.high)
        _refuse_unless(fits, array, self.expected)
        return array


class BoolKind(Kind):
    dtype = np.dtype(np.bool_)

    def check(self, value: Any) -> Any:
        if isinstance(value, bool | np.bool_):
            return bool(value)
        raise RefusedError("True or False", value)

    def check_many(self, values: Any, names: Codes) -> Any:
        return values if type(values) is bool else _as_array(values, "b", "True or False")


class CodedKind(Kind):
    """Values stored as their number in a table, and read back as an array of objects."""

    dtype = np.dtype(np.int32)
    coded = True

    def table(self, names: Codes) -> Codes:
        raise NotImplementedError

    def encode(self, checked: Any, names: Codes) -> Any:
        return self.table(names).code(checked)

    def check_many(self, values: Any, names: Codes) -> Any:
        table = self.table(names)
        if isinstance(values, enum.Enum):
            return table.code(self.check(values))
        if isinstance(values, np.ndarray) and values.ndim == 0:
            values = values.item()
        if isinstance(values, str | enum.Enum | set | frozenset) or not np.iterable(values):
            return table.code(self.check(values))
        items = values.tolist() if isinstance(values, np.ndarray) else list(values)
        try:
            distinct = dict.fromkeys(items)
        except TypeError:
            raise RefusedError("one value for each entity", values) from None
        codes = {item: table.code(self.check(item)) for item in distinct}
        return np.fromiter(map(codes.__getitem__, items), np.int32, len(items))

    def read(self, array: Array, row: int, names: Codes) -> Any:
        return self.table(names).values[array.item(row)]

    def decode(self, stored: Array, names: Codes) -> Array:
        return self.table(names).decode(stored)


class TextKind(CodedKind):
    def table(self, names: Codes) -> Codes:
        return names

    def check(self, value: Any) -> Any:
        if isinstance(value, str):
            return str.__str__(value)  # a StrEnum or numpy string becomes the plain text
        raise RefusedError("text", value)


class EnumKind(CodedKind):
    """Codes follow the order of the members, so an IntEnum that counts from 0 is its own code."""

    def __init__(self, members: type[enum.Enum]) -> None:
        self.members = members
        self.codes = Codes(members)

    def table(self, names: Codes) -> Codes:
        return self.codes

    def check(self, value: Any) -> Any:
        if type(value) is self.members:
            return value
        # np.where turns members of an IntEnum or StrEnum into their values.
        if not isinstance(value, enum.Enum):
            try:
                return self.members(value)
            except ValueError:
                pass
        hint = suggest(str(value).upper(), self.members.__members__)
        raise RefusedError(f"a {self.members.__name__}", value, hint=hint)


def kind_of(
    hint: Any, dtype: DTypeLike | None = None, low: float | None = None, high: float | None = None
) -> Kind | None:
    """The kind for a type annotation, or None if no column can hold it."""
    if hint is float or hint == Angle:
        return FloatKind(dtype, low, high)
    if hint == Vec2:
        return Vec2Kind(dtype, low, high)
    if hint is int:
        return IntKind(dtype, low, high)
    if hint == Entity:
        kind: Kind = IntKind(np.int64, NO_ENTITY, None)
    elif hint is bool:
        kind = BoolKind()
    elif hint is str:
        kind = TextKind()
    elif isinstance(hint, type) and issubclass(hint, enum.Enum):
        kind = EnumKind(hint)
    else:
        return None
    _dtype(dtype, kind.dtype.type)
    if low is not None or high is not None:
        raise TypeError("cannot have low= or high=, which are for float, int and Vec2")
    return kind
