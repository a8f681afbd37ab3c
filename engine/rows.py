"""Which row of the columns each entity has."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Ids: TypeAlias = NDArray[np.int64]
Rows: TypeAlias = NDArray[np.int64]

FLAT_IDS = 1 << 20  # ids below this are looked up directly, in at most 8 MB
_PAGE_BITS = 8
_PAGE = 1 << _PAGE_BITS


class RowTable:
    """Rows are handed out in id order, so a scan of any mask finds entities sorted.

    `_slots` holds each id's row, or -1. At first an id is its own index, and both ends hold -1 for ids out
    of range. Ids only grow, so a long game turns to pages: a run of dead ids then costs one directory entry,
    which points at page 0, where every row is -1. The directory's two ends point there too.
    """

    def __init__(self) -> None:
        self._slots: Rows = np.full(_PAGE, -1, np.int64)
        self._directory: Rows | None = None
        self._pages_end = _PAGE
        self.ids: Ids = np.zeros(64, np.int64)
        self.used = 0
        self.count = 0  # of the living

    def reset(self, ids: Ids, capacity: int) -> None:
        """Give these ascending ids the first rows."""
        if self._directory is None:
            self._slots[self.ids[: self.used]] = -1
        else:
            self._start_pages()
        self.ids = np.zeros(capacity, np.int64)
        self.used = self.count = 0
        self.append(ids)

    def append(self, ids: Ids) -> None:
        """Give the next rows to ascending ids above all earlier ones. The capacity must suffice."""
        if not len(ids):
            return
        start, self.used = self.used, self.used + len(ids)
        self.ids[start : self.used] = ids
        self.count += len(ids)
        rows, last = np.arange(start, self.used), ids.item(-1)
        if self._directory is None and last + 1 >= len(self._slots):
            if last + 1 < FLAT_IDS:
                self._grow(min(2 * last, FLAT_IDS))
            else:
                self._start_pages()
                rows = self.live_rows()
                ids = self.ids.take(rows)
        if self._directory is not None:
            self._directory = self._with_pages(self._directory, (ids >> _PAGE_BITS) + 1)
        self._slots[self._places(ids)] = rows

    def release(self, ids: Ids, rows: Rows) -> None:
        self._slots[self._places(ids)] = -1
        self.ids[rows] = 0
        self.count -= len(ids)

    def find(self, ids: Ids) -> Rows:
        """The row of each id, or -1."""
        return self._slots.take(self._places(ids), None, None, "clip")

    def flat(self) -> Rows | None:
        """The row of each id, ending in -1 for all higher ones; or None once it has turned to pages."""
        return self._slots if self._directory is None else None

    def find_one(self, entity: int) -> int:
        if self._directory is None:
            return self._slots.item(entity) if 0 < entity < len(self._slots) else -1
        entry = (entity >> _PAGE_BITS) + 1
        if 0 < entry < len(self._directory):
            return self._slots.item(self._directory.item(entry) + (entity & (_PAGE - 1)))
        return -1

    def live_rows(self) -> Rows:
        return np.flatnonzero(self.ids[: self.used] != 0)

    def _places(self, ids: Ids) -> Rows:
        if self._directory is None:
            return ids
        starts: Rows = self._directory.take((ids >> _PAGE_BITS) + 1, mode="clip")
        return starts + (ids & (_PAGE - 1))

    def _start_pages(self) -> None:
        self._directory = np.zeros(2, np.int64)
        self._slots = np.full(_PAGE * 2, -1, np.int64)
        self._pages_end = _PAGE

    def _with_pages(self, directory: Rows, entries: Ids) -> Rows:
        """The directory, with a page for each of these ascending entries."""
        if (last := entries.item(-1)) + 1 >= len(directory):
            directory = np.pad(directory, (0, last + 2))
        if len(lacking := entries[directory.take(entries) == 0]):
            lacking = np.unique(lacking)
            end = self._pages_end + _PAGE * len(lacking)
            if end > len(self._slots):
                self._grow(end + end // 2)
            directory[lacking] = np.arange(self._pages_end, end, _PAGE)
            self._pages_end = end
        return directory

    def _grow(self, size: int) -> None:
        self._slots = np.pad(self._slots, (0, size - len(self._slots)), constant_values=-1)
