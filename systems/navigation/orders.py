"""Telling units where to go: commands from outside, and functions for systems, states and leaves."""

import operator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components import Destination, OrderKind, OrderQueue, Steering, SteerMode, Travel
from rabble.engine import Batch, InvalidValueError, NotFoundError, Vec2, World
from rabble.engine.batch import checked_values
from rabble.engine.entities import EntityIds, as_ids
from rabble.engine.kernels import lean_kernel
from rabble.engine.kinds import RefusedError
from rabble.engine.rows import Rows
from rabble.systems.arguments import check_world

WITHIN = 0.1
FAR = 1e6  # a copy, checked by a test: a kernel's disk cache would miss an edit to an imported constant

# As plain numbers, since numpy takes microseconds to find that a member of an enum is no array.
_STOPPED, _MOVING, _IDLE, _HOLDING = map(int, (Travel.IDLE, Travel.MOVING, SteerMode.IDLE, SteerMode.HOLD))
_NONE, _HOLD, _FOLLOW = map(int, (OrderKind.NONE, OrderKind.HOLD, OrderKind.FOLLOW))
_JOURNEY = operator.itemgetter(Destination.goal, Destination.within, Destination.status, Destination.led)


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
    if _sent_plainly(world, units, goals, within):
        return
    rows = _rows(world, units, "move_to")
    points = np.asarray(checked_values(world, Destination.goal, goals, units.ids), np.float32, order="C")
    distances = checked_values(world, Destination.within, within, units.ids)
    if len(rows) == 0:
        return
    if points.ndim == 0:
        raise InvalidValueError(f"move_to: expected a point (x, y), or one for each unit, got {goals!r:.60}")
    # A point moved as one item is several times faster than as a row of two.
    world.array(Destination.goal).view(np.int64)[:, 0][rows] = points.view(np.int64)[..., 0]
    world.array(Destination.within)[rows] = distances
    world.array(Destination.status)[rows] = _MOVING
    world.array(Destination.led)[rows] = False


def _sent_plainly(world: World, units: Batch, goals: ArrayLike, within: ArrayLike) -> bool:
    """The call that brains make at every think, with a goal each. If anything is amiss, it does nothing."""
    if not (isinstance(units, Batch) and units._world is world):
        return False
    if not _are_floats(goals, (len(units._ids), 2)):
        return False
    if not (type(within) is float or _are_floats(within, units._ids.shape)):
        return False
    rows, bodies, journeys = units.rows, world._stores[Steering], world._stores[Destination]
    points, distances = np.array(goals, np.float64, order="C"), np.array(within, np.float64, ndmin=1)
    return _send(rows, points, distances, bodies.present, journeys.present, *_JOURNEY(journeys.arrays))


def _are_floats(values: object, shape: tuple[int, ...]) -> bool:
    return isinstance(values, np.ndarray) and values.shape == shape and values.dtype.kind == "f"


@lean_kernel
def _send(
    rows: Rows,
    points: NDArray[np.float64],
    distances: NDArray[np.float64],
    has_body: NDArray[np.bool_],
    has_journey: NDArray[np.bool_],
    goal: NDArray[np.float32],
    within: NDArray[np.float32],
    status: NDArray[np.int32],
    led: NDArray[np.bool_],
) -> bool:
    sound, last = True, len(distances) - 1
    for at in range(len(rows)):
        row = np.uint64(rows[at])
        sound &= has_body[row] & has_journey[row] & (abs(points[at, 0]) <= FAR) & (abs(points[at, 1]) <= FAR)
        sound &= 0 <= distances[min(at, last)] <= FAR
    for at in range(len(rows) if sound else 0):
        row = np.uint64(rows[at])
        goal[row, 0], goal[row, 1] = points[at, 0], points[at, 1]
        within[row], status[row], led[row] = distances[min(at, last)], _MOVING, False
    return sound


def stop(world: World, units: Batch) -> None:
    """End the journey of `units`. They go idle, but for any that are holding their ground."""
    rows = _rows(world, units, "stop")
    world.array(Destination.status)[rows] = _STOPPED
    world.array(Destination.led)[rows] = False
    world.array(Destination.recheck_tick)[rows] = 0
    mode = world.array(Steering.mode)
    mode[rows[mode.take(rows) != _HOLDING]] = _IDLE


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
    if kinds.max(initial=0) >= _HOLD:
        kinds[world.array(OrderQueue.paused).take(rows)] = _NONE
        world.array(Steering.pace)[rows[kinds == _FOLLOW]] = 1
        mode = world.array(Steering.mode)
        mode[rows[(kinds == _HOLD) & (mode.take(rows) == _HOLDING)]] = _IDLE


def forget(world: World, rows: Rows) -> None:
    for column in (OrderQueue.kind, OrderQueue.leader, OrderQueue.tag, OrderQueue.paused):
        world.array(column)[rows] = 0


def _rows(world: World, units: Batch, caller: str) -> Rows:
    if not isinstance(units, Batch):
        raise TypeError(f"{caller}: expected a Batch, as in world.batch(ids), got {units!r:.60}")
    if units._world is not world:
        check_world(world, caller, units)
    rows = units.rows
    for kind in (Steering, Destination):
        able = units.having(kind)
        if len(able) != len(units):
            raise NotFoundError(
                f"{caller}: entity {np.setdiff1d(units.ids, able.ids)[0]} has no {kind.__name__}. "
                f"units.having({kind.__name__}) keeps those that do."
            )
    return rows
