"""Steering's working arrays, kept from tick to tick only to spare allocating them."""

import numpy as np

from rabble.systems.steering.contacts import DISC_FIELDS
from rabble.systems.steering.neighbours import NEIGHBOURS
from rabble.systems.steering.orca import BODY_FIELDS
from rabble.systems.steering.queueing import MANNER_FIELDS

_CACHE_LINE = 64


class Scratch:
    def __init__(self) -> None:
        self._count = -1
        self.spans = np.zeros(0, np.uint8)  # by row; all the others are in strip order
        self.any_displaced = np.zeros(1, np.bool_)
        self._allocate(0)

    def fit(self, count: int, rows: int) -> None:
        if rows != len(self.spans):
            self.spans = np.zeros(rows, np.uint8)
        if count == self._count:
            return
        if not count <= self.capacity <= 4 * count + 64:
            self._allocate(count + count // 4)
        self._count = count
        self.both_keys = self._keys[: 2 * count].reshape(2, count)
        self.both_rows = self._rows[: 2 * count].reshape(2, count)
        self.number_rows = [self.numbers[field, :count] for field in range(len(self.numbers))]
        self.goal_owners, self.goal_areas = self._owners[: 2 * count + 1], self._areas[: 2 * count + 1]

    def _allocate(self, capacity: int) -> None:
        self.capacity = capacity
        self._keys, self._rows = np.empty(2 * capacity, np.int64), np.empty(2 * capacity, np.uint32)
        self._owners, self._areas = np.empty(2 * capacity + 1, np.int32), np.empty(2 * capacity + 1)
        self.numbers = np.empty((6, capacity), np.float32)
        self.wishes, self.detours, self.velocities = np.empty((3, capacity, 2), np.float32)
        self.roles, self.stances, self.open_contacts = np.empty((3, capacity), np.uint8)
        self.awake, self.walkers, self.some, self.unsettled, self.confronted = np.empty(
            (5, capacity), np.uint32
        )
        self.bodies, self.manners = _lined_up(capacity, BODY_FIELDS), _lined_up(capacity, MANNER_FIELDS)
        self.discs = np.empty((2, capacity, DISC_FIELDS), np.float32)
        self.disc_copies = self.discs[0], self.discs[1]
        self.woken = np.empty(capacity, np.bool_)
        self.likeness = np.empty(capacity, np.int64)
        self.dodges, self.pushes = np.empty((2, capacity, NEIGHBOURS), np.float32)
        self.neighbours = np.empty((capacity, NEIGHBOURS), np.uint32)


def _lined_up(count: int, fields: int) -> np.ndarray:
    """Records that lie across no two cache lines."""
    memory = np.empty(count * fields + _CACHE_LINE, np.float32)
    first = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[first : first + count * fields].reshape(count, fields)
