"""Layers and masks: from the names that a game writes to the tables that kernels read."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Batch, Column, InvalidValueError, World
from rabble.engine.errors import suggest

WALLS = "walls"


@dataclass(frozen=True)
class _Mask:
    named: frozenset[str]
    barred: frozenset[str]
    every_solid: bool

    def finds(self, layers: frozenset[str], trigger: bool) -> bool:
        return not layers & self.barred and (bool(layers & self.named) or (self.every_solid and not trigger))


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def check_name(name: object) -> None:
    if name == WALLS:
        raise InvalidValueError(f"{WALLS!r} stands for the grid's walls, and cannot be a layer")
    if not isinstance(name, str) or _words(name) != [name] or name[0] == "-" or "*" in name:
        raise InvalidValueError(f"expected a layer's name, one word such as 'enemy', got {name!r:.60}")


class Layers:
    """Numbers each text that is in use as a layer or a mask. The numbers are a cache, and decide nothing.

    A collider's *kind* is four times its layer's number, plus two with `Steering`, plus one for a trigger.
    """

    def __init__(self) -> None:
        self.declared: set[str] = set()
        self.forget()

    def forget(self) -> None:
        self._layers: list[frozenset[str]] = []
        self._masks: list[_Mask] = []
        self._mask_numbers: dict[str, int] = {}
        self._by_code = np.empty((2, 0), np.int64)  # as a layer, and as a mask; -1 until it is read
        self._finds = np.zeros((0, 0), np.bool_)
        self._traits = np.zeros((0, 2), np.int64)

    def of_layers(self, world: World, batch: Batch, column: Column[str]) -> NDArray[np.int64]:
        return self._numbers(world, batch, column, 0, self._layer)

    def of_masks(self, world: World, batch: Batch, column: Column[str]) -> NDArray[np.int64]:
        return self._numbers(world, batch, column, 1, self.mask)

    def mask(self, text: str) -> int:
        if not isinstance(text, str):
            raise InvalidValueError(f"expected a mask, such as 'enemy crate', got {text!r:.60}")
        if text not in self._mask_numbers:
            words = _words(text)
            named = [word for word in words if word != "*" and word[0] != "-"]
            barred = [word[1:] for word in words if word[0] == "-"]
            self._check([name for name in named + barred if name != WALLS])
            every_solid = "*" in words or bool(barred and not named)
            self._mask_numbers[text] = len(self._masks)
            self._masks.append(_Mask(frozenset(named), frozenset(barred), every_solid))
        return self._mask_numbers[text]

    def tables(self) -> tuple[NDArray[np.bool_], NDArray[np.int64]]:
        """Whether each mask finds each kind; and for each, those kinds as bits, and whether walls stop it."""
        masks, kinds = self._finds.shape
        if (masks, kinds) != (shape := (len(self._masks), 4 * len(self._layers))):
            finds = np.zeros(shape, np.bool_)
            finds[:masks, :kinds] = self._finds
            for row, mask in enumerate(self._masks):
                for kind in range(kinds if row < masks else 0, shape[1]):
                    finds[row, kind] = mask.finds(self._layers[kind // 4], bool(kind % 2))
            # Kinds beyond the 64th share bits. That only costs time, since `finds` has the last word.
            bits = np.bitwise_or.reduce(finds * (1 << np.arange(shape[1]) % 64), axis=1)
            stopped = np.array([WALLS not in mask.barred for mask in self._masks], np.int64)
            self._finds, self._traits = finds, np.column_stack([bits, stopped])
        return self._finds, self._traits

    def _layer(self, text: str) -> int:
        self._check(names := _words(text))
        self._layers.append(frozenset(names))
        return len(self._layers) - 1

    def _check(self, names: list[str]) -> None:
        for name in names:
            check_name(name)
            if self.declared and name != "default" and name not in self.declared:
                raise InvalidValueError(f"there is no layer {name!r:.60}. {suggest(name, self.declared)}")

    def _numbers(
        self, world: World, batch: Batch, column: Column[str], role: int, read: Callable[[str], int]
    ) -> NDArray[np.int64]:
        if (lacking := len(world.names) - self._by_code.shape[1]) > 0:
            self._by_code = np.pad(self._by_code, ((0, 0), (0, lacking + 64)), constant_values=-1)
        codes, known = world.array(column).take(batch.rows), self._by_code[role]
        numbers: NDArray[np.int64] = known.take(codes)
        if len(numbers) and numbers.item(numbers.argmin()) < 0:
            for code in np.unique(codes[numbers < 0]).tolist():
                try:
                    known[code] = read(world.names[code])
                except InvalidValueError as error:
                    raise column.refusal(error, batch.ids[codes == code].item(0)) from None
            numbers = known.take(codes)
        return numbers


def has_layer(text: str, name: str) -> bool:
    return name in _words(text)
