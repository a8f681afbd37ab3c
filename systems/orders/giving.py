"""Giving orders from systems, states and leaves, and reading them back."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components import Destination, Formation, InFormation, OrderQueue, Position, Steering
from rabble.engine import Batch, Column, Entity, InvalidValueError, World
from rabble.engine.batch import checked_values
from rabble.engine.kinds import RefusedError
from rabble.engine.rows import Rows
from rabble.systems.arguments import check_world
from rabble.systems.formations.shapes import Shapes
from rabble.systems.navigation.orders import WITHIN as NEAR
from rabble.systems.navigation.orders import _rows, drop_orders, let_go, stop
from rabble.systems.orders.book import (
    BAND,
    CROWD,
    END,
    FACES,
    FACING,
    FOLLOW,
    HOLD,
    KIND,
    LEADER,
    MOVE,
    NEXT,
    NONE,
    PARTY,
    PATROL,
    SHAPE,
    TAG,
    WITHIN,
    Mask,
    OrderBook,
    X,
    Y,
)
from rabble.systems.orders.steps import MOVING, act, batch_at, broken_off, turn_to

Floats = NDArray[np.float32]
March = tuple[str, float | None]  # a formation's shape and facing

GAP = 1.0
_PACKING = 0.75  # the part of the ground that a crowd covers


@dataclass(frozen=True, eq=False)
class QueuedOrders:
    """A row for each order: unit by unit, the current one first. It is carried out from `start` to `point`.

    A patrol's first point comes again at the end, which closes the loop.
    """

    entity: NDArray[np.int64]
    kind: NDArray[np.int64]
    tag: NDArray[np.int64]
    start: Floats
    point: Floats


def move_via(
    world: World,
    units: Batch,
    points: ArrayLike,
    within: ArrayLike = NEAR,
    *,
    queue: bool = False,
    tag: int = 0,
    paused: ArrayLike = False,
    shape: str | None = None,
    facing: float | None = None,
) -> None:
    """Send `units` through `points`: one, k x 2 for all, or n x k x 2. They stop `within` the last."""
    count = len(checked_rows(world, units, "move_via"))
    route = checked_points(points, "move_via: points", count if shape is None else None)
    _give(
        world,
        units,
        MOVE,
        route,
        within,
        queue,
        tag,
        paused,
        march=_march(world, units, "move_via", shape, facing),
    )


def patrol(
    world: World,
    units: Batch,
    points: ArrayLike,
    *,
    queue: bool = False,
    tag: int = 0,
    paused: ArrayLike = False,
    shape: str | None = None,
    facing: float | None = None,
) -> None:
    """Send `units` round `points` for good. With one point, they go between there and where they start."""
    count = len(checked_rows(world, units, "patrol"))
    route = checked_points(points, "patrol: points", count if shape is None else None)
    _give(
        world,
        units,
        PATROL,
        route,
        NEAR,
        queue,
        tag,
        paused,
        march=_march(world, units, "patrol", shape, facing),
    )


def hold(world: World, units: Batch, *, queue: bool = False, tag: int = 0, paused: ArrayLike = False) -> None:
    """Have `units` stand their ground. One that has left its post walks back when it resumes."""
    checked_rows(world, units, "hold")
    _give(world, units, HOLD, None, NEAR, queue, tag, paused)


def follow(
    world: World,
    units: Batch,
    leader: Entity | ArrayLike,
    gap: ArrayLike = GAP,
    *,
    queue: bool = False,
    tag: int = 0,
    paused: ArrayLike = False,
) -> None:
    """Keep `units` about `gap` from the edge of one leader, or of one each. None follows itself."""
    checked_rows(world, units, "follow")
    leaders, gaps, pausing = (
        np.broadcast_to(checked_values(world, column, values, units.ids), len(units))
        for column, values in (
            (OrderQueue.leader, leader),
            (Destination.within, gap),
            (OrderQueue.paused, paused),
        )
    )
    able = leaders != units.ids
    _give(world, units.where(able), FOLLOW, None, gaps[able], queue, tag, pausing[able], leaders[able])


def pause_orders(world: World, units: Batch) -> None:
    """Stop `units`, which keep their orders for `resume_orders`."""
    rows = _with_orders(world, units, "pause_orders")
    let_go(world, rows)
    world.array(OrderQueue.paused)[rows] = True
    stop(world, units)


def resume_orders(world: World, units: Batch) -> None:
    """Set those of `units` that have broken off back to work. It does nothing to the others."""
    rows = _with_orders(world, units, "resume_orders")
    rows = rows[world.array(OrderQueue.paused).take(rows) | broken_off(world, rows)]
    if len(rows):
        act(world, rows)


def clear_orders(world: World, units: Batch) -> None:
    """Stop `units`, and drop all their orders."""
    checked_rows(world, units, "clear_orders")
    drop_orders(world, units)
    stop(world, units)


def queued_orders(world: World, units: Batch) -> QueuedOrders:
    """The orders of `units`, to draw or to inspect. It changes nothing."""
    rows, book = _with_orders(world, units, "queued_orders"), world.resource(OrderBook)
    here = world.array(Position.xy).take(rows, 0)
    parts = [(rows[:0], rows[:0], here[:0], here[:0])]

    def note(which: Rows, lines: Rows, current: bool = False) -> None:
        kinds, starts, points = book.links[lines, KIND], here[which], book.measures[lines, X : Y + 1]
        points[kinds == HOLD] = (world.array(OrderQueue.point)[rows] if current else starts)[kinds == HOLD]
        led = kinds == FOLLOW
        points[led] = world.gather(Position.xy, book.links[lines[led], LEADER], default=starts[led])
        here[which] = points
        parts.append((which, lines, starts, points))

    ends = world.array(OrderQueue.at).take(rows).astype(np.int64)
    for step, (which, lines) in enumerate(book.walk(ends.copy())):
        note(which, lines, current=step == 0)
        ends[which] = lines
    again = book.links[ends, NEXT]
    note(np.flatnonzero(again != END), again[again != END])
    which, lines, starts, points = map(np.concatenate, zip(*parts, strict=True))
    order = which.argsort(kind="stable")
    links = book.links[lines[order]]
    return QueuedOrders(
        world.row_ids[rows[which[order]]], links[:, KIND], links[:, TAG], starts[order], points[order]
    )


def checked_rows(world: World, units: Batch, caller: str) -> Rows:
    check_world(world, caller, units)
    return _rows(world, units, caller)


def checked_points(points: Any, place: str, units: int | None = None) -> Floats:
    """As 1 x k x 2; or n x k x 2, where each of so many `units` may have its own."""
    try:
        given = np.asarray(() if isinstance(points, Batch) else points)  # two ids would pass for a point
    except ValueError:
        given = np.empty(0)
    each = given.ndim == 3 and len(given) == units
    if given.shape[-1:] != (2,) or 0 in given.shape[-2:] or not (given.ndim <= 2 or each):
        own = "" if units is None else f", or an array of shape ({units}, k, 2)"
        raise InvalidValueError(
            f"{place}: expected a point (x, y) or a list of one or more{own}, got {points!r:.60}"
        )
    try:
        flat = Destination.goal.kind.check_many(given.reshape(-1, 2), None)  # type: ignore[arg-type]
    except RefusedError as error:
        raise InvalidValueError(f"{place}: {error}") from None
    return np.asarray(flat, np.float32).reshape(given.shape if each else (1, -1, 2))


def checked(column: Column[Any], value: object, place: str) -> Any:
    try:
        return column.kind.check(value)
    except RefusedError as error:
        raise InvalidValueError(f"{place}: {error}") from None


def checked_march(shape: object, facing: object, place: str) -> March | None:
    if shape is None and facing is None:
        return None
    if not isinstance(shape, str):
        why = "a facing needs a formation: " if shape is None else ""
        raise InvalidValueError(f"{place}shape: {why}expected the name of a shape, got {shape!r:.60}")
    return str(shape), None if facing is None else checked(Formation.facing, facing, f"{place}facing")


def _march(world: World, units: Batch, caller: str, shape: object, facing: object) -> March | None:
    if march := checked_march(shape, facing, f"{caller}: "):
        world.resource(Shapes).find(march[0])(max(len(units), 1))  # a faulty one fails now, not on its leg
    return march


def _with_orders(world: World, units: Batch, caller: str) -> Rows:
    rows = checked_rows(world, units, caller)
    return rows.compress(
        world.present(OrderQueue).take(rows) & (world.array(OrderQueue.kind).take(rows) != NONE)
    )


def _give(
    world: World,
    units: Batch,
    kind: int,
    points: Floats | None,
    within: ArrayLike,
    queue: bool,
    tag: int,
    paused: ArrayLike,
    leaders: ArrayLike = 0,
    march: March | None = None,
) -> None:
    within = checked_values(world, Destination.within, within, units.ids)
    pausing = np.broadcast_to(checked_values(world, OrderQueue.paused, paused, units.ids), len(units))
    tag, queue = checked(OrderQueue.tag, tag, "tag"), checked(OrderQueue.paused, queue, "queue")
    world.resource(OrderBook)  # raises without the plugin, before anything has changed
    if not units:
        return
    if lacking := units.where(~world.present(OrderQueue).take(units.rows)):
        world.add(lacking, OrderQueue())
    rows, array = units.rows, world.array
    if queue:
        _adopt_journeys(world, rows)
    else:
        drop_orders(world, units)
    fresh = array(OrderQueue.kind).take(rows) == NONE
    crowd = math.sqrt(np.square(array(Steering.radius).take(rows), dtype=np.float64).sum() / _PACKING)
    band = points is not None and len(points) == 1 and len(rows) > 1
    if points is None:
        points = array(Position.xy).take(rows, 0)[:, None]
    if kind == PATROL and points.shape[1] == 1:
        starts, new_loop = _patrol_starts(world, rows, fresh)
        if march and new_loop.any():
            starts[:] = starts[new_loop].mean(axis=0)
        # The start is the loop's first point, so that points queued later come before the way back to it.
        loops = np.stack(np.broadcast_arrays(starts, points[:, 0]), axis=1)
        _append(world, rows[new_loop], kind, loops[new_loop], within, crowd, tag, 0, march, band, enter_at=1)
        _append(world, rows[~new_loop], kind, loops[~new_loop, 1:], within, crowd, tag, 0, march, band)
    else:
        _append(world, rows, kind, points, within, crowd, tag, leaders, march, band)
    array(OrderQueue.paused)[rows[fresh & pausing]] = True
    act(world, rows[fresh & ~pausing])


def _adopt_journeys(world: World, rows: Rows) -> None:
    """A plain journey under way becomes the first order of a queue."""
    array = world.array
    rows = rows[array(OrderQueue.kind).take(rows) == NONE]
    led = array(Destination.led).take(rows) & world.present(InFormation).take(rows)
    formations = array(InFormation.formation).take(rows)
    # A member's journey lasts until its whole formation stands.
    under_way = array(Destination.status).take(rows) == MOVING
    under_way[led] |= ~world.gather(Formation.resting, formations[led], default=True)
    rows, led, formations = rows[under_way], led[under_way], formations[under_way]
    for entity in world.batch(formations[led]).having(Formation):
        order = world.get(entity, Formation)
        march = order.shape or "box", order.facing if order.faces else None
        _append(
            world,
            rows[led & (formations == entity)],
            MOVE,
            np.array([[order.point]], np.float32),
            NEAR,
            0,
            0,
            march=march,
        )
    if len(rows := rows[~led]):
        goals = array(Destination.goal).take(rows, 0)
        _, group = np.unique(goals, axis=0, return_inverse=True)
        group = group.reshape(-1)
        crowd = np.sqrt(np.bincount(group, np.square(array(Steering.radius).take(rows))) / _PACKING)[group]
        _append(world, rows, MOVE, goals[:, None], array(Destination.within).take(rows), crowd, 0)
        array(OrderQueue.sent_to)[rows] = goals
        book = world.resource(OrderBook)
        book.links[array(OrderQueue.at).take(rows), BAND] = book.bands + 1 + group
        book.bands += len(rows)


def _patrol_starts(world: World, rows: Rows, fresh: Mask) -> tuple[Floats, Mask]:
    """Where each unit's queue leaves it, and whether that is not on a patrol already."""
    book, starts = world.resource(OrderBook), world.array(Position.xy).take(rows, 0)
    new_loop, busy = np.ones(len(rows), np.bool_), np.flatnonzero(~fresh)
    if len(busy):
        orders = queued_orders(world, batch_at(world, rows[busy]))
        starts[busy] = orders.point[orders.entity.searchsorted(world.row_ids[rows[busy]], "right") - 1]
        new_loop[busy] = book.links[world.array(OrderQueue.last).take(rows[busy]), KIND] != PATROL
    return starts, new_loop


def _append(
    world: World,
    rows: Rows,
    kind: int,
    points: Floats,
    within: ArrayLike,
    crowd: ArrayLike,
    tag: int,
    leaders: ArrayLike = 0,
    march: March | None = None,
    band: bool = False,
    enter_at: int = 0,
) -> None:
    """Write a line for each point of each unit, after those that it has."""
    if not len(rows):
        return
    book, count = world.resource(OrderBook), points.shape[1]
    room = book.take_lines(world, len(rows) * count)
    lines = np.arange(room.start, room.stop).reshape(count, len(rows))
    links, measures = (table[room].reshape(count, len(rows), -1) for table in (book.links, book.measures))
    links[..., KIND], links[..., LEADER], links[..., TAG] = kind, leaders, tag
    links[:-1, :, NEXT], links[-1, :, NEXT] = lines[1:], lines[0] if kind == PATROL else END
    measures[..., X : Y + 1], measures[..., WITHIN], measures[..., CROWD] = (
        points.swapaxes(0, 1),
        within,
        crowd,
    )
    if march:
        shape, facing = march
        if shape not in book.shapes:
            book.shapes.append(shape)
        links[..., PARTY], links[..., SHAPE] = (
            book.parties + 1 + np.arange(count)[:, None],
            book.shapes.index(shape),
        )
        links[-1, :, FACES], measures[-1, :, FACING] = facing is not None, facing or 0
        book.parties += count
    elif band:
        links[..., BAND] = book.bands + 1 + np.arange(count)[:, None]
        book.bands += count
    last, busy = world.array(OrderQueue.last), world.array(OrderQueue.kind).take(rows) != NONE
    if busy.any():
        before = last.take(rows[busy])
        if kind == PATROL:  # more points join the loop that is there
            back = book.links[before, NEXT]
            links[-1, busy, NEXT] = np.where(back == END, lines[0, busy], back)
        book.links[before, NEXT] = lines[enter_at, busy]
    last[rows] = lines[-1]
    turn_to(world, rows[~busy], lines[enter_at, ~busy])
