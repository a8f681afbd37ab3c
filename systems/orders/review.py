"""The orders system: who has broken off, who has come to a waypoint, and who is back at its post."""

import numpy as np

from rabble.components import Destination, OrderQueue, Position, Steering, SteerMode
from rabble.components.destination import Leg
from rabble.engine import World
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


def carry_out_orders(world: World, dt: float) -> None:
    book = world.resource(OrderBook)
    if not book.used or world.tick % review_ticks(world):
        return
    array, rows = world.array, world.query(OrderQueue, Steering, Destination, Position).rows
    rows = rows[(array(OrderQueue.kind).take(rows) != NONE) & ~array(OrderQueue.paused).take(rows)]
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


def _pause(world: World, rows: Rows) -> None:
    # Whoever has taken over may want it to hold, so its mode is left alone.
    let_go(world, rows[world.array(OrderQueue.kind).take(rows) == FOLLOW])
    world.array(OrderQueue.paused)[rows] = True


def _near_enough(world: World, rows: Rows, seconds: float) -> Mask:
    """Whether each is about to reach a waypoint, or the crowd there, with no wall between."""
    array = world.array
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
