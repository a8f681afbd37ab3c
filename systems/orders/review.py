"""The orders system: who has broken off, who has come to a waypoint, and who is back at its post."""

import numpy as np

from rabble.components import Destination, OrderQueue, Position, Steering, SteerMode
from rabble.components.destination import Leg
from rabble.engine import World
from rabble.engine.rows import Rows
from rabble.systems.navigation.orders import let_go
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
from rabble.systems.orders.marches import nearly_there
from rabble.systems.orders.steps import (
    MOVING,
    as_complex,
    broken_off,
    finish,
    rest,
    review_ticks,
)

# A crowd turns for its next point this part of its own radius short of a waypoint, and farther when held up.
_FREE_REACH, _STRAINED_REACH = 0.6, 1.0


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
        passing = more & (kinds < HOLD) & (book.links[book.links[lines, NEXT], KIND] != HOLD)
        alone = book.links[lines, PARTY] == 0
        done[passing & alone] |= _near_enough(world, rows[passing & alone], dt * review_ticks(world))
        if np.count_nonzero(together := passing & ~alone):
            done[together] = nearly_there(world, rows[together])
    if kinds.max(initial=0) >= HOLD:
        holding, following = kinds == HOLD, kinds == FOLLOW
        back = rows[holding & done]
        rest(world, back, as_complex(world, OrderQueue.point).take(back), SteerMode.HOLD, OrderQueue.sent_to)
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
    crowd = measures[:, CROWD] * (_FREE_REACH + _STRAINED_REACH * array(Steering.strain).take(rows))
    near: Mask = np.abs(as_complex(world, Position.xy).take(rows) - points) <= np.maximum(
        measures[:, WITHIN], crowd + stride
    )
    return near & np.equal(array(Destination.leg).take(rows), int(Leg.LAST))
