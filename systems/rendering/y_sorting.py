"""Draws what is lower on the screen in front."""

import numpy as np
from numpy.typing import NDArray

from rabble.engine import InvalidValueError

_SIGN = np.uint32(0x80000000)


class SortedLayers:
    """A transient resource: the runs of layers, (lowest, highest), that are each sorted as one."""

    def __init__(self) -> None:
        self.bands: list[tuple[int, int]] = []

    def add(self, lowest: int, highest: int) -> None:
        whole = all(isinstance(layer, int | np.integer) for layer in (lowest, highest))
        if not (whole and -32768 <= lowest <= highest <= 32767):
            raise InvalidValueError(
                f"sort_by_y: expected layers from -32768 to 32767, lowest first, got {lowest!r:.30} "
                f"and {highest!r:.30}"
            )
        for low, high in self.bands:
            if low <= highest and lowest <= high and (low, high) != (lowest, highest):
                raise InvalidValueError(
                    f"sort_by_y: layers {lowest} to {highest} overlap {low} to {high}, already sorted"
                )
        self.bands = sorted({*self.bands, (int(lowest), int(highest))})

    def order(
        self,
        ids: NDArray[np.int64],
        xy: NDArray[np.float32],
        rows: NDArray[np.int32],
        layers: NDArray[np.int16],
    ) -> tuple[NDArray[np.intp], NDArray[np.int16]]:
        """An order by y, entity and layer, and then each sprite's layer or its band's lowest.

        Sprites outside the bands keep their order.
        """
        merged, inside = layers.copy(), np.zeros(len(layers), np.bool_)
        for low, high in self.bands:
            within = (layers >= low) & (layers <= high)
            np.copyto(merged, low, where=within)
            inside |= within
        owners = ((ids.take(rows).astype(np.int64) << 16) + layers) * inside
        # The bits of a float, made to sort as the float does. Adding zero turns -0.0 into 0.0.
        bits = (xy.take(rows, 0)[:, 1] + np.float32(0)).view(np.int32)
        heights = (bits.view(np.uint32) ^ ((bits >> 31).view(np.uint32) | _SIGN)) * inside
        by_owner = owners.argsort(kind="stable") if (owners[1:] < owners[:-1]).any() else None
        if by_owner is not None:
            heights = heights.take(by_owner)
        # Sorting keys that end in their own place is stable, and several times quicker than argsort.
        keys = heights.astype(np.uint64) << np.uint64(32) | np.arange(len(heights), dtype=np.uint64)
        keys.sort()
        order = keys.astype(np.uint32).astype(np.intp)
        if by_owner is not None:
            order = by_owner.take(order)
        return order, merged.take(order)
