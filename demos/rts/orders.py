"""The orders that a player or a bot gives. Both send the same commands.

The engine queues them and carries them out. An order's tag says what a brain does about enemies meanwhile.
"""

import enum
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, OrderQueue, Steering, SteerMode, Travel, Weapon
from rabble.engine import NO_ENTITY, App, Batch, Column, Component, Entity, Vec2, World, column
from rabble.systems.decision import tell
from rabble.systems.navigation import stop
from rabble.systems.orders import OrderDone, clear_orders, follow, hold, move_via, patrol, resume_orders

NEAR_ENOUGH = 1.0  # cells from a goal


class Order(enum.IntEnum):
    GUARD = 0  # stand, and go for what comes into sight
    MOVE = 1  # go there, whatever is in the way
    HOLD = 2  # stand, and fight only what is in reach
    # On these a unit breaks off to fight, and then goes on.
    ATTACK_MOVE = 3
    PATROL = 4
    FOLLOW = 5


_MESSAGES = {Order.GUARD: "halt", Order.MOVE: "move", Order.HOLD: "hold"}


@dataclass
class Move:
    """With a `shape` the units march in formation. With `queue` the order waits its turn."""

    ids: NDArray[np.int64]
    point: Vec2
    queue: bool = False
    shape: str | None = None
    facing: float | None = None


@dataclass
class AttackMove(Move):
    pass


@dataclass
class PatrolTo(Move):
    pass


@dataclass
class Escort:
    ids: NDArray[np.int64]
    leader: Entity
    queue: bool = False


@dataclass
class HoldGround:
    ids: NDArray[np.int64]
    queue: bool = False


@dataclass
class Halt:
    ids: NDArray[np.int64]


def commands_plugin(app: App) -> None:
    app.add_command(Move, _obey)
    app.add_command(AttackMove, _obey)
    app.add_command(PatrolTo, _obey)
    app.add_command(Escort, _obey)
    app.add_command(HoldGround, _obey)
    app.add_command(Halt, _halt)
    app.add_system(announce_next_orders, after="orders")
    app.add_renames({"Orders": StandingOrder})
    app.on_load(_queue_standing_orders)


def _obey(world: World, command: Move | Escort | HoldGround) -> None:
    units = world.batch(command.ids).having(OrderQueue, Steering, Weapon)
    if command.queue:  # or a guard's chase would count as its first order
        stop(world, units.where((units[OrderQueue.tag] == Order.GUARD) & ~units[Destination.led]))
    fighting = units[Weapon.target] != NO_ENTITY  # they finish that first, unless the order forbids it
    if isinstance(command, HoldGround):
        hold(world, units, queue=command.queue, tag=Order.HOLD)
    elif isinstance(command, Escort):
        follow(world, units, command.leader, queue=command.queue, tag=Order.FOLLOW, paused=fighting)
    else:
        how: dict[str, Any] = {"queue": command.queue, "shape": command.shape, "facing": command.facing}
        if isinstance(command, PatrolTo):
            patrol(world, units, command.point, tag=Order.PATROL, paused=fighting, **how)
        elif isinstance(command, AttackMove):
            move_via(world, units, command.point, NEAR_ENOUGH, tag=Order.ATTACK_MOVE, paused=fighting, **how)
        else:
            move_via(world, units, command.point, NEAR_ENOUGH, tag=Order.MOVE, **how)
    _announce(world, units)


def _halt(world: World, command: Halt) -> None:
    units = world.batch(command.ids).having(OrderQueue, Steering, Weapon)
    clear_orders(world, units)
    stand_easy(world, units)
    _announce(world, units)


def announce_next_orders(world: World, dt: float) -> None:
    (done,) = world.event_arrays(OrderDone, "entity")
    if len(done):
        _announce(world, world.batch(done).having(OrderQueue))


def _announce(world: World, units: Batch) -> None:
    tags = units[OrderQueue.tag]
    for tag in np.bincount(tags).nonzero()[0].tolist():
        tell(world, units.where(tags == tag), _MESSAGES.get(Order(tag), "attack-move"))


# What the brains are built from.


def follow_orders(world: World, units: Batch) -> None:
    units[Weapon.target] = NO_ENTITY
    resume_orders(world, units)


def stand_easy(world: World, units: Batch) -> None:
    units[Weapon.target] = NO_ENTITY
    units = units.where(~units[Destination.led])  # a formation that has arrived keeps its ranks
    stop(world, units)
    units[Steering.mode] = SteerMode.IDLE


def ordered_to_hold(world: World, units: Batch) -> NDArray[np.bool_]:
    return np.equal(units[OrderQueue.tag], Order.HOLD.value)


def ordered_not_to_chase(world: World, units: Batch) -> NDArray[np.bool_]:
    tags = units[OrderQueue.tag]
    return (tags > Order.GUARD.value) & (tags < Order.ATTACK_MOVE.value)


def ordered_to_attack(world: World, units: Batch) -> NDArray[np.bool_]:
    return units[OrderQueue.tag] >= Order.ATTACK_MOVE.value


# Saves from when a unit had one order, and no queue.


class StandingOrder(Component):
    order: Column[Order] = column(Order.GUARD)
    goal: Column[Vec2] = column((0.0, 0.0), dtype=np.float32)


def _queue_standing_orders(world: World) -> None:
    old = world.query(StandingOrder, Steering)
    world.add(old, OrderQueue())
    for order in (Order.MOVE, Order.ATTACK_MOVE):
        units = old.where(old[StandingOrder.order] == order)
        goals = units[StandingOrder.goal]
        # The others have left their way to fight, and their brains will resume.
        under_way = (units[Destination.goal] == goals).all(axis=1) & (
            units[Destination.status] == Travel.MOVING
        )
        move_via(world, units, goals[:, None], NEAR_ENOUGH, tag=order, paused=~under_way)
    world.remove(old, StandingOrder)
