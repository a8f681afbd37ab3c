"""The quick way onto a canvas for sprites that live in columns: one pass places, culls and packs them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rabble.engine.graphics.canvas import Canvas
from rabble.engine.kernels import lean_kernel

BLANK = -1
"""In a table of images: draw nothing."""
UNKNOWN = -2
"""In a table of images: not looked up yet."""

Floats = NDArray[np.float32]


class Looks(NamedTuple):
    """Columns, by row. `image` holds places in a table of atlas indices."""

    image: NDArray[np.int32]
    scale: Floats
    tint: NDArray[np.uint32]
    layer: NDArray[np.int16]
    angle: Floats
    turns: NDArray[np.bool_]


class Instances:
    """Up to `most` sprites, at the world points `xy` and turned by `facing`, which are by row too."""

    def __init__(self, canvas: Canvas, most: int, xy: Floats, facing: Floats) -> None:
        self._canvas, self._xy, self._facing = canvas, xy, facing
        self._view = (*map(float, canvas.view[:2]), float(canvas._zoom), *map(float, canvas.size))
        self._packed = np.empty((most, 7), np.float32)
        self._layers = np.empty(most, np.int16)
        self._count = 0

    def add(self, rows: NDArray[np.int64], table: NDArray[np.int32], looks: Looks) -> bool:
        """Add those on screen. If any row's image is `UNKNOWN`, add none and return False."""
        metrics, packed = self._canvas._atlas._sheet.metrics, self._packed
        count = _pack(
            *(rows, table, *looks, self._xy, self._facing, metrics, self._view),
            *(packed, packed.view(np.uint32), self._layers, self._count),
        )
        self._count = max(count, self._count)
        return count >= 0

    def draw(self) -> None:
        """In order of layer, and then as added."""
        packed, layers = self._packed[: self._count], self._layers[: self._count]
        if (layers[1:] < layers[:-1]).any():
            low, unsorted, packed = int(layers.min()), packed, np.empty_like(packed)
            starts = np.zeros(int(layers.max()) - low + 2, np.int64)
            _sort(unsorted.view(np.uint32), layers, low, starts, packed.view(np.uint32))
        self._canvas._add("sprite", packed)


@lean_kernel
def _pack(
    rows: NDArray[np.int64],
    table: NDArray[np.int32],
    image: NDArray[np.int32],
    scale: Floats,
    tint: NDArray[np.uint32],
    layer: NDArray[np.int16],
    angle: Floats,
    turns: NDArray[np.bool_],
    xy: Floats,
    facing: Floats,
    metrics: Floats,
    view: tuple[float, ...],
    packed: Floats,
    packed_bits: NDArray[np.uint32],
    layers: NDArray[np.int16],
    count: int,
) -> int:
    left, top, zoom, width, height = view
    for place in range(len(rows)):
        row = np.uint64(rows[place])
        index = table[np.uint32(image[row])]
        if index == UNKNOWN:
            return -1
        if index == BLANK:
            continue
        x, y = (xy[row, 0] - left) * zoom, (xy[row, 1] - top) * zoom
        size = scale[row] * zoom * metrics[2, np.uint32(index)]
        reach = size * metrics[3, np.uint32(index)]
        if size > 0 and -reach < x < width + reach and -reach < y < height + reach:
            at = np.uint64(count)
            packed[at, 0] = x
            packed[at, 1] = y
            packed[at, 2] = angle[row] + facing[row] if turns[row] else angle[row]
            packed[at, 3] = size
            packed[at, 4] = size
            packed[at, 5] = index
            packed_bits[at, 6] = tint[row]
            layers[at] = layer[row]
            count += 1
    return count


@lean_kernel
def _sort(
    rows: NDArray[np.uint32],
    layers: NDArray[np.int16],
    low: int,
    starts: NDArray[np.int64],
    result: NDArray[np.uint32],
) -> None:
    for place in range(len(layers)):
        starts[layers[place] - low + 1] += 1
    for place in range(1, len(starts)):
        starts[place] += starts[place - 1]
    for place in range(len(layers)):
        at = np.uint64(starts[layers[place] - low])
        starts[layers[place] - low] += 1
        for part in range(7):
            result[at, part] = rows[place, part]
