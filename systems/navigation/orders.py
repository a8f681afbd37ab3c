"""Telling units where to go: commands from outside, and functions for systems, states and leaves."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rabble.components import Destination, OrderKind, OrderQueue, Steering, SteerMode, Travel
from rabble.engine import Batch, InvalidValueError, NotFoundError, Vec2, World
from rabble.engine.batch import checked_values
from rabble.engine.entities import EntityIds, as_ids
from rabble.engine.kinds import RefusedError
from rabble.engine.rows import Rows

WITHIN = 0.1


@dataclass(frozen=True, eq=False)
class MoveTo:
    """Send units to a point. Those that are dead, or have no `Steering`, are passed over."""

    ids: EntityIds
    point: Vec2
    within: float = WITHIN

    def __post_init__(self) -> None:
        object.__setattr__(self, "ids", as_ids(self.ids))
        # Refused here, where the traceback shows the sender, and not a tick later.
        for name, column in (("point", Destination.goal), ("within", Destination.within)):
            try:
                object.__setattr__(self, name, column.kind.check(getattr(self, name)))
            except RefusedError as error:
                raise InvalidValueError(f"MoveTo.{name}: {error}") from None


@dataclass(frozen=True, eq=False)
class Stop:
    """End the journey of units. Those that are dead, or have no `Steering`, are passed over."""

    ids: EntityIds

    def __post_init__(self) -> None:
        object.__setattr__(self, "ids", as_ids(self.ids))


def move_to(world: World, units: Batch, goals: ArrayLike, within: ArrayLike = WITHIN) -> None:
    """Send `units` to one point, or to one each. A unit has arrived once it is `within` that distance."""
    rows = _rows(units, "move_to")
    points = np.asarray(checked_values(world, Destination.goal, goals, units.ids), np.float32, order="C")
    distances = checked_values(world, Destination.within, within, units.ids)
    if len(rows) == 0:
        return
    if points.ndim == 0:
        raise InvalidValueError(f"move_to: expected a point (x, y), or one for each unit, got {goals!r:.60}")
    # A point moved as one item is several times faster than as a row of two.
    world.array(Destination.goal).view(np.int64)[:, 0][rows] = points.view(np.int64)[..., 0]
    world.array(Destination.within)[rows] = distances
    world.array(Destination.status)[rows] = int(Travel.MOVING)
    world.array(Destination.led)[rows] = False


def stop(world: World, units: Batch) -> None:
    """End the journey of `units`. They go idle, but for any that are holding their ground."""
    rows = _rows(units, "stop")
    world.array(Destination.status)[rows] = int(Travel.IDLE)
    world.array(Destination.led)[rows] = False
    world.array(Destination.recheck_tick)[rows] = 0
    mode = world.array(Steering.mode)
    mode[rows[mode.take(rows) != int(SteerMode.HOLD)]] = int(SteerMode.IDLE)


def obey_move_to(world: World, command: MoveTo) -> None:
    units = world.batch(command.ids).having(Steering, Destination)
    drop_orders(world, units)
    move_to(world, units, command.point, command.within)


def obey_stop(world: World, command: Stop) -> None:
    units = world.batch(command.ids).having(Steering, Destination)
    drop_orders(world, units)
    stop(world, units)


def drop_orders(world: World, units: Batch) -> None:
    """Empty the queues of `units`, as a command that takes their place does."""
    if len(rows := units.having(OrderQueue).rows):
        let_go(world, rows)
        forget(world, rows)


def let_go(world: World, rows: Rows) -> None:
    """Undo what the current order has set in `Steering`. The journey is left as it is."""
    kinds = world.array(OrderQueue.kind).take(rows)
    if kinds.max(initial=0) >= OrderKind.HOLD:
        kinds[world.array(OrderQueue.paused).take(rows)] = OrderKind.NONE
        world.array(Steering.pace)[rows[kinds == OrderKind.FOLLOW]] = 1
        mode = world.array(Steering.mode)
        mode[rows[(kinds == OrderKind.HOLD) & (mode.take(rows) == SteerMode.HOLD)]] = SteerMode.IDLE


def forget(world: World, rows: Rows) -> None:
    for column in (OrderQueue.kind, OrderQueue.leader, OrderQueue.tag, OrderQueue.paused):
        world.array(column)[rows] = 0


def _rows(units: Batch, caller: str) -> Rows:
    if not isinstance(units, Batch):
        raise TypeError(f"{caller}: expected a Batch, as in world.batch(ids), got {units!r:.60}")
    rows = units.rows
    for kind in (Steering, Destination):
        able = units.having(kind)
        if len(able) != len(units):
            raise NotFoundError(
                f"{caller}: entity {np.setdiff1d(units.ids, able.ids)[0]} has no {kind.__name__}. "
                f"units.having({kind.__name__}) keeps those that do."
            )
    return rows
