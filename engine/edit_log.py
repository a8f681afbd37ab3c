"""Which cells of a grid have changed lately."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.int64]  # each as `y * width + x`

LOGGED_EDITS = 1024


class EditLog:
    """The latest edits, up to `most_cells` cells in all. Each is known by a number, and those only rise."""

    def __init__(self, most_cells: int) -> None:
        self._edits: deque[tuple[int, Cells]] = deque()
        self._room = most_cells
        self._known_from = 0

    def add(self, number: int, cells: Cells) -> None:
        self._edits.append((number, cells))
        self._room -= len(cells)
        while len(self._edits) > LOGGED_EDITS or self._room < 0:
            self._known_from, forgotten = self._edits.popleft()
            self._room += len(forgotten)

    def since(self, number: int) -> Cells | None:
        """The cells of later edits, once each and in rising order, or None if some are forgotten."""
        if number < self._known_from:
            return None
        later = []
        for own, cells in reversed(self._edits):
            if own <= number:
                break
            later.append(cells)
        return distinct(*later)


def distinct(*groups: Cells) -> Cells:
    """As `np.unique`, whose hashing is many times slower than this on cells that are mostly in order."""
    cells = np.concatenate([np.empty(0, np.int64), *groups])
    cells.sort(kind="stable")
    first = np.ones(len(cells), np.bool_)
    np.not_equal(cells[1:], cells[:-1], out=first[1:])
    return cells[first]
