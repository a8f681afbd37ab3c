"""Those who got a point in one order are a band. It gathers there if its head would be in its tail's way."""

import numpy as np

from rabble.components import Destination, OrderQueue, Steering
from rabble.components.destination import Leg
from rabble.engine import World
from rabble.engine.rows import Rows
from rabble.systems.orders.book import BAND, HOLD, KIND, NEXT, PATIENCE, PATROL, Mask, OrderBook, X, Y
from rabble.systems.orders.steps import Points, as_complex

_DOUBLING_BACK = 0.7  # the cosine between the way back and the way on
_AT_REST = 0.05


def ways_from(world: World, rows: Rows) -> tuple[Points, Points]:
    """The directions from each unit's point: back along its leg, and to its next point. 0 stands for none."""
    book, point = world.resource(OrderBook), as_complex(world, OrderQueue.point).take(rows)
    following = book.links[world.array(OrderQueue.at).take(rows), NEXT]
    back = as_complex(world, OrderQueue.came_from).take(rows) - point
    onward = book.measures[:, X : Y + 1].view(np.complex64)[following, 0] - point
    onward[book.links[following, KIND] > PATROL] = 0
    return back / np.maximum(np.abs(back), 1e-6), onward / np.maximum(np.abs(onward), 1e-6)


def doubles_back(back: Points, onward: Points) -> Mask:
    sharp: Mask = (back * onward.conj()).real > _DOUBLING_BACK
    return sharp


def turn_together(world: World, rows: Rows, there: Mask, seconds: float) -> Mask:
    """Which of those that are `there`, at a point with another after it, may go on."""
    array, book = world.array, world.resource(OrderBook)
    waited = array(OrderQueue.waited).take(rows)
    there = there | (waited > 0)
    if not np.count_nonzero(there):
        return there
    links = book.links.take(array(OrderQueue.at).take(rows), 0)
    bands, band_of = np.unique(links[:, BAND], return_inverse=True)
    # A patrol that a wall had strung out would stay so, and meet itself in the door at every lap.
    hidden = (links[:, KIND] == PATROL) & (array(Destination.leg).take(rows) != int(Leg.LAST))
    missed = ~there & (doubles_back(*ways_from(world, rows)) | hidden)
    # Holders make no room, so all pack first.
    astir = ~there | (np.abs(as_complex(world, Steering.velocity).take(rows)) > _AT_REST)
    missed |= astir & (book.links[links[:, NEXT], KIND] == HOLD)
    awaited = np.bincount(band_of, missed) > 0
    lately = np.bincount(band_of, there & (waited < PATIENCE)) > 0
    waiting = there & (awaited & lately & (bands != 0)).take(band_of)
    array(OrderQueue.waited)[rows] = (waited + seconds) * waiting
    going: Mask = there & ~waiting
    return going
