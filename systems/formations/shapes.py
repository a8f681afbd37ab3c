"""Shapes: from a number of units to their offsets, ahead and to the right, in spacings."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine import App, InvalidValueError, NotFoundError
from rabble.engine.errors import suggest
from rabble.engine.signatures import check_callable
from rabble.systems.arguments import check_app

Points: TypeAlias = NDArray[np.float64]
Shape: TypeAlias = Callable[[int], ArrayLike]

MAX_OFFSET = 10_000
_SAME_DIGITS = 3  # offsets that agree to these decimals are one place
LINE_ASPECT, COLUMN_ASPECT = 16, 8  # the most that each is longer than it is thick


def _ranks(lengths: ArrayLike, count: int) -> Points:
    """Centred ranks of these lengths, front first, for as long as the units last."""
    ends = np.minimum(np.cumsum(lengths), count)
    sizes = np.diff(ends, prepend=0)
    rank = np.arange(len(sizes)).repeat(sizes)
    return np.column_stack((-rank, np.arange(count) - ends[rank] + (sizes[rank] + 1) / 2))


def _block(count: int, files: int) -> Points:
    return _ranks([files] * math.ceil(count / files), count)


def line(count: int) -> Points:
    return _block(count, math.ceil(count / math.ceil(math.sqrt(count / LINE_ASPECT))))


def column(count: int) -> Points:
    return _block(count, math.ceil(math.sqrt(count / COLUMN_ASPECT)))


def wedge(count: int) -> Points:
    return _ranks(np.arange(1, math.isqrt(2 * count) + 2), count)


def box(count: int) -> Points:
    return _block(count, math.ceil(math.sqrt(count)))


@lru_cache(maxsize=64)
def _built_in(shape: Callable[[int], Points], count: int) -> Points:
    offsets = shape(count)
    offsets.flags.writeable = False
    return offsets


def fixed(offsets: Points) -> Shape:
    """The first of these offsets, and ranks behind them for any units more."""

    def shape(count: int) -> Points:
        if count <= len(offsets):
            return offsets[:count]
        (back, left), right = offsets.min(axis=0), offsets[:, 1].max()
        extra = count - len(offsets)
        rear = _block(extra, max(round(right - left) + 1, math.isqrt(extra)))
        return np.concatenate((offsets, rear + np.array((back - 1, (left + right) / 2))))

    return shape


def turned(offsets: Points, angle: float) -> Points:
    (x, y), cos, sin = offsets.T, math.cos(angle), math.sin(angle)
    return np.column_stack((x * cos - y * sin, x * sin + y * cos))


def checked_offsets(given: object, name: str) -> Points:
    try:
        offsets = np.array(given, np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        offsets = np.empty(0)
    if offsets.ndim != 2 or offsets.shape[1] != 2 or not len(offsets):
        raise InvalidValueError(f"{name}: expected offsets (ahead, right), n x 2, got {given!r:.60}")
    if not (sound := (np.abs(offsets) <= MAX_OFFSET).all(axis=1)).all():
        row = int(sound.argmin())
        raise InvalidValueError(
            f"{name}: offset {row} is {tuple(offsets[row].tolist())}, "
            f"but must be finite and within {MAX_OFFSET:,} spacings."
        )
    return offsets


def distinct_offsets(given: object, name: str) -> Points:
    """For new shapes. A save is not refused over places that coincide."""
    offsets = checked_offsets(given, name)
    _, first, which = np.unique(offsets.round(_SAME_DIGITS) @ (1, 1j), return_index=True, return_inverse=True)
    if len(first) < len(offsets):
        row = int((first[which] != np.arange(len(offsets))).argmax())
        raise InvalidValueError(
            f"{name}: offsets {first[which[row]]} and {row} are both "
            f"{tuple(offsets[row].round(_SAME_DIGITS).tolist())}, but each unit needs a place of its own."
        )
    return offsets


class Shapes:
    """A transient resource: an app's shapes."""

    def __init__(self) -> None:
        self.by_name: dict[str, Shape] = {"line": line, "column": column, "wedge": wedge, "box": box}

    def find(self, name: str, where: str = "") -> Callable[[int], Points]:
        if name not in self.by_name:
            raise NotFoundError(
                f"{where}There is no formation shape {name!r:.60}. {suggest(name, self.by_name)}"
            )

        def checked(count: int) -> Points:
            if self.by_name[name] in (line, column, wedge, box):
                return _built_in(self.by_name[name], count)
            offsets = distinct_offsets(self.by_name[name](count), f"{where}The shape {name!r}")
            if len(offsets) != count:
                raise InvalidValueError(
                    f"{where}The shape {name!r} gave {len(offsets)} offsets for {count} units."
                )
            return offsets

        return checked


def shapes_plugin(app: App) -> None:
    app.add_resource(Shapes(), transient=True)


def add_shape(app: App, name: str, shape: Shape | ArrayLike) -> None:
    """Name a shape: a function from a count to that many offsets (ahead, right), or the offsets."""
    check_app(app, "add_shape")
    if not isinstance(name, str) or not name:
        raise InvalidValueError(f"A formation shape needs a name, which is some text, not {name!r:.60}.")
    if callable(shape):
        check_callable(shape, f"shape for add_shape({name!r})", "count")
    app.require(shapes_plugin)
    known = app.world.resource(Shapes).by_name
    if name in known:
        raise InvalidValueError(f"There is already a formation shape named {name!r}")
    known[name] = shape if callable(shape) else fixed(distinct_offsets(shape, f"The shape {name!r}"))
