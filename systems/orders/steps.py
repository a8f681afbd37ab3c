"""How an order begins and ends, and how it is noticed that other code has taken a unit over."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components import Destination, InFormation, OrderQueue, Position, Steering, SteerMode, Travel
from rabble.engine import Batch, Column, Entity, Vec2, World
from rabble.engine.rows import Rows
from rabble.systems.navigation.orders import forget, let_go, move_to
from rabble.systems.orders.book import (
    END,
    FOLLOW,
    HOLD,
    KIND,
    LEADER,
    NEXT,
    NONE,
    PARTY,
    TAG,
    WITHIN,
    Lines,
    Mask,
    OrderBook,
    X,
    Y,
)
from rabble.systems.orders.marches import set_marching

Points = NDArray[np.complex64]

IDLE, MOVING, ARRIVED = int(Travel.IDLE), int(Travel.MOVING), int(Travel.ARRIVED)
REVIEW_SECONDS = 0.1


@dataclass(frozen=True)
class OrderDone:
    """A unit has finished an order, or passed a point of its patrol."""

    entity: Entity
    tag: int


def review_ticks(world: World) -> int:
    return max(1, world.ticks(REVIEW_SECONDS))


def as_complex(world: World, column: Column[Vec2]) -> Points:
    """The column itself, with each point as one number. numpy moves and compares those much faster."""
    return world.array(column).view(np.complex64)[:, 0]


def batch_at(world: World, rows: Rows) -> Batch:
    """`rows` must ascend."""
    return Batch(world, world.row_ids.take(rows), rows, world._epoch, (Steering, Destination))


def send(world: World, rows: Rows, goals: Points, within: ArrayLike, sent_to: Column[Vec2]) -> None:
    if len(rows):
        as_complex(world, sent_to)[rows] = goals
        move_to(world, batch_at(world, rows), goals.view(np.float32).reshape(-1, 2), within)


def rest(world: World, rows: Rows, goals: Points, mode: SteerMode, sent_to: Column[Vec2]) -> None:
    """Count units as arrived where they stand. Others with the same goal pack against them."""
    as_complex(world, sent_to)[rows] = as_complex(world, Destination.goal)[rows] = goals
    world.array(Destination.status)[rows] = ARRIVED
    world.array(Destination.recheck_tick)[rows] = world.array(Destination.led)[rows] = 0
    world.array(Steering.mode)[rows] = int(mode)


def taken_over(world: World, rows: Rows, sent_to: Column[Vec2]) -> Mask:
    """Whether each has been sent elsewhere, or stopped, since `send` or `rest`."""
    elsewhere: Mask = as_complex(world, Destination.goal).take(rows) != as_complex(world, sent_to).take(rows)
    stopped: Mask = world.array(Destination.status).take(rows) == IDLE
    return elsewhere | stopped | world.array(Destination.led).take(rows)


def broken_off(world: World, rows: Rows) -> Mask:
    """Whether other code has taken each from its current order."""
    book, gone = world.resource(OrderBook), taken_over(world, rows, OrderQueue.sent_to)
    if book.parties:
        marching = book.links[world.array(OrderQueue.at).take(rows), PARTY] != 0
        gone[marching] = ~(world.array(Destination.led) & world.present(InFormation)).take(rows[marching])
    return gone


def turn_to(world: World, rows: Rows, lines: Lines) -> None:
    """Make these lines the units' current orders, without acting on them."""
    book, array = world.resource(OrderBook), world.array
    links, fresh = book.links.take(lines, 0), array(OrderQueue.kind).take(rows) == NONE
    here, point = as_complex(world, Position.xy).take(rows), as_complex(world, OrderQueue.point).take(rows)
    as_complex(world, OrderQueue.came_from)[rows] = np.where(fresh, here, point)
    array(OrderQueue.at)[rows], array(OrderQueue.kind)[rows] = lines, links[:, KIND]
    array(OrderQueue.leader)[rows], array(OrderQueue.tag)[rows] = links[:, LEADER], links[:, TAG]
    as_complex(world, OrderQueue.point)[rows] = book.measures[:, X : Y + 1].view(np.complex64)[lines, 0]


def act(world: World, rows: Rows) -> None:
    """Set units to work on their current orders. Rows may move."""
    book = world.resource(OrderBook)
    world.array(OrderQueue.paused)[rows] = world.array(OrderQueue.waited)[rows] = 0
    if book.parties and (marching := book.links[world.array(OrderQueue.at).take(rows), PARTY] != 0).any():
        _act_alone(world, rows[~marching])
        set_marching(world, rows[marching])
    else:
        _act_alone(world, rows)


def _act_alone(world: World, rows: Rows) -> None:
    array = world.array
    points = as_complex(world, OrderQueue.point).take(rows)
    within = world.resource(OrderBook).measures[array(OrderQueue.at).take(rows), WITHIN]
    kinds = array(OrderQueue.kind).take(rows)
    if kinds.max(initial=0) >= HOLD:
        here, following = as_complex(world, Position.xy).take(rows), kinds == FOLLOW
        at_post = (kinds == HOLD) & (np.abs(here - points) <= array(Steering.radius).take(rows))
        # One that has arrived keeps its goal, by which latecomers know where to stop.
        arrived = array(Destination.status).take(rows) == ARRIVED
        goals = np.where(arrived, as_complex(world, Destination.goal).take(rows), points)
        rest(world, rows[at_post], goals[at_post], SteerMode.HOLD, OrderQueue.sent_to)
        # A follower's next review sets it off, if its leader is far enough away.
        rest(world, rows[following], here[following], SteerMode.IDLE, OrderQueue.sent_to)
        leaders = world.gather(Position.xy, array(OrderQueue.leader).take(rows[following]))
        array(OrderQueue.point)[rows[following]] = leaders
        walking = ~(at_post | following)
        rows, points, within = rows[walking], points[walking], within[walking]
    send(world, rows, points, within, OrderQueue.sent_to)


def finish(world: World, rows: Rows) -> None:
    """End the current orders of units, and begin their next."""
    array = world.array
    world.emit_many(OrderDone, entity=world.row_ids.take(rows), tag=array(OrderQueue.tag).take(rows))
    let_go(world, rows)
    lines = world.resource(OrderBook).links[array(OrderQueue.at).take(rows), NEXT]
    more = lines != END
    forget(world, rows[~more])
    if len(rows := rows[more]):
        turn_to(world, rows, lines[more])
        # A queued hold is held where the unit has ended up.
        holders = rows[array(OrderQueue.kind).take(rows) == HOLD]
        array(OrderQueue.point)[holders] = array(Position.xy)[holders]
        act(world, rows)
