"""Which frame each of many looks shows at a time."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

FOR_EVER = 2**38  # milliseconds: over eight years


class Timeline:
    """Frames are numbered through all the looks in turn. A still look has one frame."""

    def __init__(self, durations: Sequence[Sequence[int]]) -> None:
        """`durations` has the milliseconds of each frame of each look."""
        self._ends = np.cumsum([duration for look in durations for duration in look], dtype=np.int64)
        self._lengths = np.array([sum(look) for look in durations], np.int64)
        self._starts = np.cumsum(self._lengths) - self._lengths
        self._frames = np.empty(0, np.intp)
        self._since = self._until = 0

    def frames(self, time: int) -> NDArray[np.intp]:
        """By look. It is the same array for as long as none of them changes."""
        if not self._since <= time < self._until:
            places = self._starts + time % self._lengths
            self._frames = np.searchsorted(self._ends, places, side="right")
            self._since = time
            self._until = time + int((self._ends[self._frames] - places).min(initial=FOR_EVER))
        return self._frames
