"""The flow fields that groups share. On a large map each covers only the corridor that its group will take.

Which fields exist, and how far one is built, is in the `RouteBook`. Their cells are only cached.
"""

import zlib

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import lean_kernel
from rabble.systems.navigation.corridors import UNLIMITED, ZoneSearch
from rabble.systems.navigation.fields import NO_HEADING, Spread
from rabble.systems.navigation.lookahead import CELL, END, NEAR
from rabble.systems.navigation.route_book import MAX_FIELDS, RouteBook
from rabble.systems.navigation.terrain import Terrain, with_neighbours

Longs = NDArray[np.int64]

BLOCK = 16  # a copy, checked by a test: a kernel's disk cache would miss an edit to an imported constant
MAX_FIELD_BYTES = 32 * 2**20
SMALL_MAP = 2**16  # in cells: its fields cover all of it
MIN_GROUP = 8
_CELLS_PER_STRIDE = 200  # a field pays once its group has a cell to walk for each this many of a small map's
_NEAR_WEIGHT = 2.0  # what a goal close by counts for: it is likely a chase, and soon to change
_GOAL_TILE = 16  # far goals in one such square count as one group


class SharedFields:
    def __init__(self, terrain: Terrain, search: ZoneSearch) -> None:
        self._terrain, self.search = terrain, search
        size = terrain.costs.size
        self.slots = min(max(MAX_FIELD_BYTES // size, 1), MAX_FIELDS)
        self.headings = np.empty((self.slots, size), np.uint8)
        self.built = np.zeros(self.slots, np.int64)  # the stamp of what each slot holds
        self._distances = np.empty(size)
        self._unfinished: tuple[tuple[int, int], Spread] | None = None  # with its slot and stamp

    def warm_up(self) -> None:
        zones = self._terrain.zones
        opened = self.search.corridor(0, np.zeros(1, np.int64))[0]
        _fence(np.empty(0, np.int64), zones.width, zones.of_cell, opened, self._distances)

    def groups(self, lost: Longs) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which of the units that need a route should wait for a field, and which of those come first."""
        width = self._terrain.width
        y, x = np.divmod(lost[[CELL, END]], width)
        distances = np.sqrt((x[1] - x[0]) ** 2 + (y[1] - y[0]) ** 2)
        far = distances > NEAR
        keys = np.where(far, -1 - (y[1] // _GOAL_TILE * width + x[1] // _GOAL_TILE), lost[END])
        _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        walks = np.bincount(group, np.where(far, distances, _NEAR_WEIGHT))
        worthy = (sizes >= MIN_GROUP) & (walks * _CELLS_PER_STRIDE >= min(len(self._distances), SMALL_MAP))
        return worthy[group], group == np.argmax(walks * worthy)

    def spare_slot(self, book: RouteBook, unused_since: int) -> int | None:
        last_used = np.where(book.goals < 0, -UNLIMITED, book.used)[: self.slots]
        slot = int(last_used.argmin())
        return slot if last_used[slot] < unused_since else None

    def begin(self, book: RouteBook, slot: int, members: Longs) -> int:
        """Choose the goal and the corridor of a group's field. Returns the work done."""
        goals, popularity = np.unique(members[END], return_counts=True)
        favourites = goals[popularity == popularity.max()]
        goal, work = int(favourites[len(favourites) // 2]), 0
        self.drop(book, slot)
        if len(self._distances) > SMALL_MAP:
            opened, book.costs[slot], work = self.search.corridor(goal, members[CELL])
            book.corridors[slot] = np.flatnonzero(opened).astype(np.int32)
            book.origins[slot] = members[CELL, 0]
        book.building, book.stamps[slot] = (slot, goal, 0), self.stamp(book, slot, goal)
        return work

    def build_on(self, book: RouteBook, tick: int, budget: int) -> int:
        """Spend up to `budget` on the field that is being built. Returns what it took."""
        slot, goal, paid = book.building
        kept, key = self._unfinished, (slot, int(book.stamps[slot]))
        # One that is further on than the book says was begun before a rewind.
        fits = kept is not None and kept[0] == key and kept[1].work <= paid
        spread = kept[1] if kept and fits else self._spread(book, slot, goal)
        self._unfinished = key, spread
        if spread.run(paid + budget):
            book.building, book.goals[slot] = (-1, 0, 0), goal
            book.used[slot] = book.finished_tick = tick
            self.built[slot], self._unfinished = book.stamps[slot], None
        else:
            book.building = slot, goal, spread.work
        return max(spread.work - paid, 0)

    def rebuild(self, book: RouteBook, slot: int) -> None:
        """Make good a cache miss, as after a load."""
        self._unfinished = None
        self._spread(book, slot, int(book.goals[slot])).run(UNLIMITED)
        self.built[slot] = book.stamps[slot]

    def drop(self, book: RouteBook, slot: int) -> None:
        book.goals[slot] = -1
        book.corridors.pop(slot, None)

    def stamp(self, book: RouteBook, slot: int, goal: int) -> int:
        """It changes only with an edit in the field's corridor, or beside it."""
        ground = int(self._terrain.zones.digests[self._blocks(book, slot)].sum())
        return (ground ^ zlib.crc32(book.corridors.get(slot, b""), goal) << 31 ^ goal << 1) | 1  # type: ignore[arg-type]

    def _blocks(self, book: RouteBook, slot: int) -> Longs:
        zones = self._terrain.zones
        if slot not in book.corridors:
            return np.arange(zones.blocks)
        blocks = np.zeros(zones.shape, np.bool_)
        blocks.flat[book.corridors[slot] % zones.blocks] = True
        return np.flatnonzero(with_neighbours(blocks))

    def _spread(self, book: RouteBook, slot: int, goal: int) -> Spread:
        terrain, zones, blocks = self._terrain, self._terrain.zones, self._blocks(book, slot)
        self.built[slot] = 0
        opened = np.full(len(zones.table), slot not in book.corridors)
        opened[book.corridors.get(slot, 0)] = True

        def clear() -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
            self.headings[slot] = NO_HEADING
            _fence(blocks, terrain.width, zones.of_cell, opened, self._distances)
            return self._distances, self.headings[slot]

        return Spread(
            terrain, goal, clear, zones.lowest[blocks].min(), zones.highest[blocks].max(), any_angle=True
        )


@lean_kernel
def _fence(
    blocks: Longs,
    width: int,
    of_cell: NDArray[np.int32],
    opened: NDArray[np.bool_],
    distances: NDArray[np.float64],
) -> None:
    """Cells outside the corridor get a distance that nothing betters, so that the field keeps out."""
    across = (width + BLOCK - 1) // BLOCK
    for block in blocks:
        left, top = block % across * BLOCK, block // across * BLOCK
        for y in range(top, min(top + BLOCK, len(of_cell) // width)):
            for cell in range(np.uint64(y * width + left), np.uint64(y * width + min(left + BLOCK, width))):
                distances[cell] = np.inf if opened[np.uint64(of_cell[cell])] else -np.inf
