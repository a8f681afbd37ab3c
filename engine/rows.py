"""Which row of the columns each entity has."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Ids: TypeAlias = NDArray[np.int64]
Rows: TypeAlias = NDArray[np.int64]

_PAGE_BITS = 8
_PAGE = 1 << _PAGE_BITS


class RowTable:
    """Rows are handed out in id order, so a scan of any mask finds entities sorted.

    Ids only grow, so the id-to-row table is paged: a run of dead ids costs one directory entry, which
    points at page 0, where every row is -1. The directory's two ends point there too, for ids out of range.
    """

    def __init__(self) -> None:
        self.reset(np.empty(0, np.int64), capacity=64)

    def reset(self, ids: Ids, capacity: int) -> None:
        """Give these ascending ids the first rows."""
        self.ids: Ids = np.zeros(capacity, np.int64)
        self.used = 0
        self.live = 0
        self._directory = np.zeros(2, np.int64)
        self._pages = np.full(_PAGE * 2, -1, np.int64)
        self._pages_end = _PAGE
        self.append(ids)

    def append(self, ids: Ids) -> slice:
        """Give the next rows to ascending ids above all earlier ones. The capacity must suffice."""
        rows = slice(self.used, self.used + len(ids))
        if not len(ids):
            return rows
        entries = (ids >> _PAGE_BITS) + 1
        if (last := entries.item(-1)) + 1 >= len(self._directory):
            self._directory = np.pad(self._directory, (0, last + 2))
        starts = self._directory.take(entries)
        if np.count_nonzero(starts) != len(ids):
            self._add_pages(np.unique(entries[starts == 0]))
            starts = self._directory.take(entries)
        self._pages[starts + (ids & (_PAGE - 1))] = np.arange(rows.start, rows.stop)
        self.ids[rows] = ids
        self.used = rows.stop
        self.live += len(ids)
        return rows

    def _add_pages(self, entries: Ids) -> None:
        end = self._pages_end + _PAGE * len(entries)
        if end > len(self._pages):
            self._pages = np.pad(self._pages, (0, end + end // 2 - len(self._pages)), constant_values=-1)
        self._directory[entries] = np.arange(self._pages_end, end, _PAGE)
        self._pages_end = end

    def release(self, ids: Ids, rows: Rows) -> None:
        self._pages[self._places(ids)] = -1
        self.ids[rows] = 0
        self.live -= len(ids)

    def _places(self, ids: Ids) -> Rows:
        starts: Rows = self._directory.take((ids >> _PAGE_BITS) + 1, mode="clip")
        return starts + (ids & (_PAGE - 1))

    def find(self, ids: Ids) -> Rows:
        """The row of each id, or -1."""
        return self._pages.take(self._places(ids))

    def find_one(self, entity: int) -> int:
        entry = (entity >> _PAGE_BITS) + 1
        if 0 < entry < len(self._directory):
            return self._pages.item(self._directory.item(entry) + (entity & (_PAGE - 1)))
        return -1

    def live_rows(self) -> Rows:
        return self.ids[: self.used].nonzero()[0]
