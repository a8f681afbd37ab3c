"""Every unit's orders, as linked lines of two tables. A patrol's last line links back to its first."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from rabble.components import OrderKind, OrderQueue
from rabble.components.space import FAR
from rabble.engine import InvalidValueError, World
from rabble.engine.rows import Rows

Lines = NDArray[np.int64]
Mask = NDArray[np.bool_]

# PARTY is 0 but on a leg in formation. SHAPE is then an index of `shapes`, and FACES whether FACING counts.
LINKS = NEXT, KIND, LEADER, TAG, PARTY, SHAPE, FACES = range(7)
# Otherwise that column holds a number shared by all who got the point in one order, or 0 for a unit's own.
BAND = SHAPE
# CROWD is the radius of the disc that all who got the order would fill.
MEASURES = X, Y, WITHIN, CROWD, FACING = range(5)
END = -1
NONE, MOVE, PATROL, HOLD, FOLLOW = map(int, OrderKind)

PATIENCE = 8.0  # seconds since the last one came, after which a group waits no longer
_LEAST_LINES = 64


@dataclass
class OrderBook:
    """Lines that no unit can come to any more are dropped when the tables are full."""

    links: NDArray[np.int64] = field(default_factory=lambda: np.zeros((0, len(LINKS)), np.int64))
    measures: NDArray[np.float32] = field(default_factory=lambda: np.zeros((0, len(MEASURES)), np.float32))
    used: int = 0
    parties: int = 0
    shapes: list[str] = field(default_factory=list)
    bands: int = 0

    def take_lines(self, world: World, count: int) -> slice:
        """Room for `count` more. It may renumber all lines."""
        if self.used + count > len(self.links):
            self._compact(world, count)
        self.used += count
        return slice(self.used - count, self.used)

    def walk(self, lines: Lines) -> Iterator[tuple[Lines, Lines]]:
        """Step along many queues at once. Yields which of them go on, and their lines."""
        seen, which = np.zeros(len(self.links), np.bool_), np.arange(len(lines))
        while len(lines):
            yield which, lines
            seen[lines] = True
            lines = self.links[lines, NEXT]
            more = (lines != END) & ~seen[lines]
            which, lines = which[more], lines[more]

    def _compact(self, world: World, wanted: int) -> None:
        rows, at, last = busy_rows(world), world.array(OrderQueue.at), world.array(OrderQueue.last)
        live = np.zeros(len(self.links), np.bool_)
        for _, lines in self.walk(at[rows].astype(np.int64)):
            live[lines] = True
        live[last[rows]] = True
        number = np.append(live.cumsum() - 1, END)
        self.used = int(np.count_nonzero(live))
        room = ((0, max(self.used // 2 + 2 * wanted, _LEAST_LINES)), (0, 0))
        self.links[:, NEXT] = number[self.links[:, NEXT]]
        self.links, self.measures = np.pad(self.links[live], room), np.pad(self.measures[live], room)
        at[rows], last[rows] = number[at[rows]], number[last[rows]]


def busy_rows(world: World) -> Rows:
    rows = world.query(OrderQueue).rows
    return rows.compress(world.array(OrderQueue.kind).take(rows) != NONE)


def check_book(world: World) -> None:
    """The numbers of a loaded save are used as indices, and as goals."""
    book = world.resource(OrderBook)
    for name, table, kind, width in (
        ("links", book.links, np.int64, len(LINKS)),
        ("measures", book.measures, np.float32, len(MEASURES)),
    ):
        fits = isinstance(table, np.ndarray) and table.dtype == kind and table.shape[1:] == (width,)
        if not fits or len(table) != len(book.links):
            raise InvalidValueError(f"OrderBook.{name}: expected {width} {kind.__name__}s for each line")
    if type(book.used) is not int or not 0 <= book.used <= len(book.links):
        raise InvalidValueError(f"OrderBook.used: expected 0 to {len(book.links)}, got {book.used!r:.60}")
    if type(book.bands) is not int or not 0 <= book.bands < 2**62:
        raise InvalidValueError(f"OrderBook.bands: expected a count, got {book.bands!r:.60}")
    follows, kinds = book.links[:, NEXT], book.links[: book.used, KIND]
    if ((follows < END) | (follows >= max(book.used, 1))).any() or ((kinds < MOVE) | (kinds > FOLLOW)).any():
        raise InvalidValueError("OrderBook.links: a line is of no kind of order, or leads to no other")
    if not (np.abs(book.measures) <= FAR).all() or (book.measures[:, WITHIN] < 0).any():
        raise InvalidValueError("OrderBook.measures: a point or a distance is out of range")
    shapes = book.links[book.links[:, PARTY] != 0, SHAPE]
    named = type(book.shapes) is list and all(type(name) is str for name in book.shapes)
    if not named or type(book.parties) is not int or ((shapes < 0) | (shapes >= len(book.shapes))).any():
        raise InvalidValueError("OrderBook.shapes: a line names a formation shape that is not there")
    rows = busy_rows(world)
    lost = np.maximum(world.array(OrderQueue.at)[rows], world.array(OrderQueue.last)[rows]) >= book.used
    if lost.any():
        raise InvalidValueError(f"The orders of entity {world.row_ids[rows[lost][0]]} are not in OrderBook")
