"""Following: match the leader's pace, and stand still beside one that stands."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, OrderQueue, Position, Steering, SteerMode, Travel
from rabble.components.destination import Leg
from rabble.engine import World
from rabble.engine.rows import Rows
from rabble.systems.orders.book import WITHIN, Mask, OrderBook
from rabble.systems.orders.steps import ARRIVED, MOVING, as_complex, rest, review_ticks, send

_STANDING = 0.1  # a leader under this part of the follower's top speed stands
_CLOSING = 1.5  # the part of the distance left that a follower makes up in a second
_LEAST_PACE = 0.25  # toward a leader that stands, so that it does not creep
_DRIFT = 0.1  # its goal is renewed when the leader has left it by this part of the way
_HELD_UP = 0.4
_ROOM = 5.0  # those ahead of a follower fill a wedge behind the leader, and not a whole disc


def keep_up(world: World, rows: Rows, more: Mask) -> Mask:
    """Steer followers. Returns who is done: its leader is gone, or it has caught up and has `more` to do."""
    array, xy = world.array, as_complex(world, Position.xy)
    leaders = world.rows(array(OrderQueue.leader).take(rows))
    done: Mask = (leaders < 0) | ~world.present(Position).take(leaders)
    if done.any():
        rest(world, rows[done], xy.take(rows[done]), SteerMode.IDLE, OrderQueue.sent_to)
        rows, leaders, more = rows[~done], leaders[~done], more[~done]

    there, seen = xy.take(leaders), as_complex(world, OrderQueue.point)
    velocity = (there - seen.take(rows)) / (world.dt * review_ticks(world))
    seen[rows] = there
    way = there - xy.take(rows)
    distance = np.maximum(np.abs(way), 1e-6)
    radius, top_speed = (
        array(Steering.radius).take(rows),
        np.maximum(array(Steering.max_speed).take(rows), 1e-6),
    )
    gap = world.resource(OrderBook).measures[array(OrderQueue.at).take(rows), WITHIN]
    has_body = world.present(Steering).take(leaders)
    velocity[has_body & (array(Steering.mode).take(leaders) == int(SteerMode.IDLE))] = 0  # it is only pushed
    touching = radius + array(Steering.radius).take(leaders) * has_body
    wanted = np.sqrt((touching + gap) ** 2 + _ROOM * _area_ahead(leaders, distance, radius))
    status = array(Destination.status).take(rows)
    walking, standing = status == MOVING, np.abs(velocity) < _STANDING * top_speed
    in_view = array(Destination.leg).take(rows) == int(Leg.LAST)
    drift = np.abs(there - as_complex(world, OrderQueue.sent_to).take(rows))

    pace = ((velocity * way.conj()).real / distance + _CLOSING * (distance - wanted)) / top_speed
    crowded = standing & (distance < 1.5 * wanted) & (array(Steering.strain).take(rows) > _HELD_UP)
    stops = walking & in_view & (crowded | (pace <= 0))
    # At rest it needs more of a reason to set off than it needed to stop, or it would fidget.
    left_behind = (drift > 2 * radius) & (distance > wanted + radius)
    pushed_off = (
        (status == ARRIVED) & array(Destination.reachable).take(rows) & (distance > 2 * wanted + radius)
    )
    starts = ~walking & (left_behind | pushed_off)
    # Round a leader that stands all get the one goal, by which a group knows that it has arrived.
    renews = walking & ~stops & (drift > np.where(standing & in_view, 0, _DRIFT * distance))

    rest(world, rows[stops], there[stops], SteerMode.IDLE, OrderQueue.sent_to)
    going = starts | renews
    send(world, rows[going], there[going], np.where(standing, wanted, touching)[going], OrderQueue.sent_to)
    pace = np.clip(pace, _LEAST_PACE * standing, 1)
    array(Steering.pace)[rows] = np.where(in_view | starts, pace, 1)
    done[~done] = more & np.isin(array(Destination.status).take(rows), (ARRIVED, int(Travel.BLOCKED)))
    return done


def _area_ahead(
    leaders: Rows, distance: NDArray[np.float32], radius: NDArray[np.float32]
) -> NDArray[np.float64]:
    """For each, the summed squared radii of those nearer to its leader. It leaves room for them."""
    order = np.lexsort((distance, leaders))
    leaders, areas = leaders[order], np.square(radius[order], dtype=np.float64)
    sums, ahead = areas.cumsum() - areas, np.empty(len(order))
    ahead[order] = np.maximum(sums - sums[leaders.searchsorted(leaders)], 0)
    return ahead
