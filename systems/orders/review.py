"""The orders system: who has broken off, who has come to a waypoint, and who is back at its post."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, OrderQueue, Position, Steering, SteerMode
from rabble.components.destination import Leg
from rabble.engine import World
from rabble.engine.kernels import lean_kernel
from rabble.engine.rows import Rows
from rabble.systems.navigation.orders import let_go
from rabble.systems.orders.bands import doubles_back, turn_together, ways_from
from rabble.systems.orders.book import (
    CROWD,
    END,
    FOLLOW,
    HOLD,
    KIND,
    NEXT,
    NONE,
    PARTY,
    WITHIN,
    Mask,
    OrderBook,
)
from rabble.systems.orders.followers import keep_up
from rabble.systems.orders.marches import formed_up, nearly_there
from rabble.systems.orders.steps import (
    MOVING,
    as_complex,
    broken_off,
    finish,
    rest,
    review_ticks,
)

# In radii of the crowd, how far short of a waypoint a unit turns for the next:
_FREE_REACH = 0.5  # in the middle of the stream...
_INNER_REACH = 1.6  # ...at most, on the inside of the bend...
_STRAINED_REACH = 1.0  # ...and anywhere, if it is held up
_CODES = NONE, HOLD, MOVING, NEXT, PARTY, END  # given, as a disk cache would miss an edit to them


def carry_out_orders(world: World, dt: float) -> None:
    book = world.resource(OrderBook)
    if not book.used or world.tick % review_ticks(world):
        return
    array, rows = world._array, world.query(OrderQueue, Steering, Destination, Position).rows
    listed = np.empty(len(rows), np.int64)
    count = _list_for_review(
        rows, array(OrderQueue.kind), array(OrderQueue.paused), array(OrderQueue.at),
        array(OrderQueue.sent_to), array(Destination.goal), array(Destination.status), array(Destination.led),
        book.links, _CODES, listed,
    )  # fmt: skip
    rows = listed[:count]
    if not len(rows):
        return
    if np.count_nonzero(gone := broken_off(world, rows)):
        _pause(world, rows[gone])
        rows = rows[~gone]
    kinds, lines = array(OrderQueue.kind).take(rows), array(OrderQueue.at).take(rows)
    done, more = array(Destination.status).take(rows) != MOVING, book.links[lines, NEXT] != END
    if np.count_nonzero(more):
        # Those who are to hold at a point go all the way there.
        going_on, seconds = more & (kinds < HOLD), dt * review_ticks(world)
        passing = going_on & (book.links[book.links[lines, NEXT], KIND] != HOLD)
        alone = book.links[lines, PARTY] == 0
        done[passing & alone] |= _near_enough(world, rows[passing & alone], seconds)
        loose = going_on & alone
        done[loose] = turn_together(world, rows[loose], done[loose], seconds)
        if np.count_nonzero(together := passing & ~alone):
            done[together] = nearly_there(world, rows[together])
        if np.count_nonzero(forming := going_on & ~passing & ~alone):
            done[forming] = formed_up(world, rows[forming], done[forming], seconds)
    if kinds.max(initial=0) >= HOLD:
        holding, following = kinds == HOLD, kinds == FOLLOW
        back = rows[holding & done]
        rest(world, back, as_complex(world, Destination.goal).take(back), SteerMode.HOLD, OrderQueue.sent_to)
        done[holding] = more[holding]
        if following.any():
            done[following] = keep_up(world, rows[following], more[following])
    if np.count_nonzero(done):
        finish(world, rows[done])


@lean_kernel
def _list_for_review(
    rows: Rows,
    kind: NDArray[np.int32],
    paused: Mask,
    at: NDArray[np.int32],
    sent_to: NDArray[np.float32],
    goal: NDArray[np.float32],
    status: NDArray[np.int32],
    led: Mask,
    links: NDArray[np.int64],
    codes: tuple[int, ...],
    listed: Rows,
) -> int:
    """Those at work on an order, but for the many who are simply on their way to their last."""
    none, hold, moving, onward, party, end = codes
    count = 0
    for place in range(len(rows)):
        row = np.uint64(rows[place])
        if (kind[row] == none) | paused[row]:
            continue
        line = min(np.uint64(at[row]), np.uint64(len(links) - 1))
        plain = (kind[row] < hold) & (links[line, onward] == end) & (links[line, party] == 0)
        as_sent = (goal[row, 0] == sent_to[row, 0]) & (goal[row, 1] == sent_to[row, 1]) & (not led[row])
        listed[np.uint64(count)] = row
        count += not (plain & as_sent & (status[row] == moving))
    return count


def _pause(world: World, rows: Rows) -> None:
    # Whoever has taken over may want it to hold, so its mode is left alone.
    let_go(world, rows[world._array(OrderQueue.kind).take(rows) == FOLLOW])
    world._array(OrderQueue.paused)[rows] = True


def _near_enough(world: World, rows: Rows, seconds: float) -> Mask:
    """Whether each is about to reach a waypoint, or the crowd there, with no wall between."""
    array = world._array
    measures = world.resource(OrderBook).measures.take(array(OrderQueue.at).take(rows), 0)
    goals, ends = (as_complex(world, column).take(rows) for column in (Destination.goal, Destination.end))
    points = np.where(array(Destination.reachable).take(rows), goals, ends)
    stride = 1.5 * seconds * np.abs(as_complex(world, Steering.velocity).take(rows))
    offset, crowd = as_complex(world, Position.xy).take(rows) - points, measures[:, CROWD]
    distance, held_up = np.abs(offset), crowd * _STRAINED_REACH * array(Steering.strain).take(rows)
    near: Mask = distance <= np.maximum(measures[:, WITHIN], held_up + stride)
    if np.count_nonzero(close := ~near & (distance < _INNER_REACH * crowd + stride)):
        # All turn on the line that halves the bend, so that no file has to cross another.
        back, onward = ways_from(world, rows[close])
        middle, short = onward - back, (_FREE_REACH * crowd + stride)[close]
        past_line = (offset[close] * middle.conj()).real > -0.5 * short * np.abs(middle) ** 2
        near[close] = np.where(
            doubles_back(back, onward), distance[close] < short + held_up[close], past_line
        )
    return near & np.equal(array(Destination.leg).take(rows), int(Leg.LAST))
