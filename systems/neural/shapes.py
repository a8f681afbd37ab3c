"""All of a network but its numbers, and the checks on what is fed to one."""

import functools
import itertools
import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.engine import InvalidValueError
from rabble.engine.errors import suggest

Floats: TypeAlias = NDArray[np.float32]

CURVES = ("linear", "relu", "tanh", "sigmoid", "softmax")  # in the kernel's order
MAX_LAYERS = 64
MAX_WIDTH = 2**16
MAX_PARAMETERS = 2**24
MAX_NAME = 200
PADDING = 8  # the kernel reads this far past the last parameter

_SHARED = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Shape:
    sizes: tuple[int, ...]
    activation: str
    output: str
    input_names: tuple[str, ...]
    output_names: tuple[str, ...]

    @functools.cached_property
    def count(self) -> int:
        return sum((fan_in + 1) * width for fan_in, width in itertools.pairwise(self.sizes))

    @functools.cached_property
    def _layers(self) -> NDArray[np.int64]:
        curves = [self.activation] * (len(self.sizes) - 2) + [self.output]
        rows = zip(self.sizes, self.sizes[1:], map(CURVES.index, curves), strict=False)
        return np.array(list(rows), np.int64)

    def split(self, parameters: Floats) -> tuple[tuple[Floats, ...], tuple[Floats, ...]]:
        weights, biases, at = [], [], 0
        for fan_in, width in itertools.pairwise(self.sizes):
            weights.append(parameters[at : (at := at + fan_in * width)].reshape(fan_in, width))
            biases.append(parameters[at : (at := at + width)])
        return tuple(weights), tuple(biases)

    def rows(self, place: str, inputs: ArrayLike) -> NDArray[Any]:
        given = numeric(place, "the inputs", inputs)
        if given.shape[-1:] != self.sizes[:1]:
            raise InvalidValueError(
                f"{place}: expected {self.sizes[0]} inputs in each row, got an array of shape {given.shape}"
            )
        return given

    def run(self, place: str, padded: Floats, given: NDArray[Any], starts: Any = _SHARED) -> Floats:
        from rabble.systems.neural.kernels import LANES, forward

        inputs = narrowed(given).reshape(-1, self.sizes[0])
        if not inputs.flags.writeable:  # numba would compile all again for it
            inputs = inputs.copy()
        outputs = np.empty((len(inputs), self.sizes[-1]), np.float32)
        scratch = np.zeros((3, LANES * max(2, *self.sizes)), np.float32)
        if not forward(padded, starts, self._layers, inputs, outputs, scratch):
            raise self._not_finite(place, given.reshape(inputs.shape), inputs, outputs)
        return outputs.reshape(*given.shape[:-1], self.sizes[-1])

    def _not_finite(self, place: str, given: NDArray[Any], inputs: Floats, outputs: Floats) -> "RowError":
        if len(bad := np.argwhere(~np.isfinite(inputs))):
            row, column = bad[0].tolist()
            name = repr(self.input_names[column]) if self.input_names else column
            problem = f"the input {name} is {given[row, column]:g}, and must be a finite float32"
            return RowError(place, row, column, problem)
        row = int(np.isfinite(outputs).all(axis=1).argmin())
        return RowError(place, row, None, "the sums overflow a float32. Scale the inputs or the weights down")


class RowError(InvalidValueError):
    """One row of a batch has no finite answer. `column` is the input at fault, if one is."""

    def __init__(self, place: str, row: int, column: int | None, problem: str) -> None:
        super().__init__(f"{place}, in row {row}: {problem}")
        self.row, self.column, self.problem = row, column, problem

    def __reduce__(self) -> tuple[Any, ...]:
        return InvalidValueError, self.args


def checked_shape(
    place: str,
    sizes: Iterable[int],
    activation: str,
    output: str,
    input_names: Iterable[str],
    output_names: Iterable[str],
) -> Shape:
    widths: Any = tuple(sizes) if isinstance(sizes, Iterable) else ()
    if len(widths) < 2 or not all(is_whole(each) and 1 <= each <= MAX_WIDTH for each in widths):
        raise InvalidValueError(
            f"{place}: expected the sizes of the input, any hidden layers and the output, "
            f"each from 1 to {MAX_WIDTH:,}, got {widths or sizes!r:.60}"
        )
    for field, curve, known in (("activation", activation, CURVES[:-1]), ("output", output, CURVES)):
        if not isinstance(curve, str) or curve not in known:
            raise InvalidValueError(f"{place}: {curve!r:.60} is no {field}. {suggest(str(curve), known)}")
    shape = Shape(
        tuple(map(int, widths)),
        str(activation),
        str(output),
        _names(place, "input_names", input_names, widths[0]),
        _names(place, "output_names", output_names, widths[-1]),
    )
    if len(widths) - 1 > MAX_LAYERS or shape.count > MAX_PARAMETERS:
        raise InvalidValueError(
            f"{place}: {len(widths) - 1} layers with {shape.count:,} parameters are over the limit of "
            f"{MAX_LAYERS} layers and {MAX_PARAMETERS:,} parameters"
        )
    return shape


def _names(place: str, field: str, given: Any, count: int) -> tuple[str, ...]:
    names = (None,) if isinstance(given, str) or not isinstance(given, Iterable) else tuple(given)
    if not all(isinstance(each, str) and each.isprintable() and 0 < len(each) <= MAX_NAME for each in names):
        raise InvalidValueError(
            f"{place}: expected a list of names, of 1 to {MAX_NAME} printable characters, as {field}, "
            f"got {given!r:.60}"
        )
    if names and not len(names) == len(set(names)) == count:
        raise InvalidValueError(f"{place}: expected {count} different {field}, or none, got {given!r:.120}")
    return tuple(map(str, names))


def is_whole(value: object) -> bool:
    return isinstance(value, numbers.Integral) and not isinstance(value, bool)


def numeric(place: str, what: str, given: Any) -> NDArray[Any]:
    try:
        array = np.asarray(given)
    except ValueError:  # ragged
        array = np.array(None)
    if array.dtype.kind not in "fiub":
        raise InvalidValueError(f"{place}: expected an array of numbers as {what}, got {given!r:.60}")
    return array


def narrowed(array: NDArray[Any]) -> Floats:
    if array.dtype == np.float32:
        return np.ascontiguousarray(array)
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(array, np.float32)


def check_finite(place: str, what: str, array: NDArray[Any]) -> None:
    if not (finite := np.isfinite(narrowed(array))).all():
        index = np.unravel_index(finite.argmin(), array.shape)
        raise InvalidValueError(
            f"{place}: {what}{list(map(int, index))} is {array[index]:g}, and must be a finite float32"
        )


def padded(*parts: NDArray[Any]) -> Floats:
    return np.concatenate([*(narrowed(each).ravel() for each in parts), np.zeros(PADDING, np.float32)])


def read_only(array: Floats) -> Floats:
    view = array.view()
    view.flags.writeable = False
    return view
