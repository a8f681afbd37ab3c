"""Turning commands into queued orders, and telling the brains."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rabble.components import (
    BrainFSM,
    BTree,
    Destination,
    Health,
    OrderQueue,
    Position,
    Steering,
    SteerMode,
    Weapon,
)
from rabble.engine import NO_ENTITY, App, Batch, Vec2, World
from rabble.systems.commanding.commands import (
    AttackMove,
    AttackTarget,
    Escort,
    Halt,
    HoldGround,
    Move,
    Order,
    PatrolTo,
)
from rabble.systems.decision import tell
from rabble.systems.navigation import stop
from rabble.systems.orders import OrderDone, clear_orders, follow, hold, move_via, patrol
from rabble.systems.orders.giving import checked_rows

NEAR_ENOUGH = 1.0  # cells from a goal

_MESSAGES = {Order.GUARD: "halt", Order.MOVE: "move", Order.HOLD: "hold"}


class OrderHooks:
    """A transient resource: what is called when units get a new order."""

    def __init__(self) -> None:
        self.hooks: list[Callable[[World, Batch], None]] = []


def order_hooks_plugin(app: App) -> None:
    app.add_resource(OrderHooks(), transient=True)


def on_new_order(app: App, hook: Callable[[World, Batch], None]) -> None:
    """Call `hook(world, units)` just before units take any order or are halted, to end other work."""
    if not callable(hook):
        raise TypeError(f"on_new_order: expected a function of (world, units), got {hook!r:.60}")
    app.require(order_hooks_plugin)
    app.world.resource(OrderHooks).hooks.append(hook)


def halt(world: World, units: Batch) -> None:
    """What `Halt` does. Call it before giving `units` a task of your own, which then replaces all others."""
    checked_rows(world, units, "halt")
    units = _relieved(world, units)
    clear_orders(world, units)
    stand_easy(world, units)
    _announce(world, units)


def obey_halt(world: World, command: Halt) -> None:
    halt(world, world.batch(command.ids).having(Steering, Position))


def obey(world: World, command: Move | Escort | HoldGround) -> None:
    units = _made_ready(world, world.batch(command.ids).having(Steering, Position), command.queue)
    # They finish their fight first, unless the order forbids it. Only a brain would ever go on afterwards.
    fighting = (world.gather(Weapon.target, units) != NO_ENTITY) & _thinking(world, units)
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


def obey_attack(world: World, command: AttackTarget) -> None:
    if not world.has(command.target, Health):
        return
    armed = world.batch(command.ids).having(Weapon)
    armed = armed.where(armed.ids != command.target)
    towers = armed.where(~world.present(Steering).take(armed.rows))
    # A tower's brain keeps a target that is in reach. Combat finds out whether it is in this same tick.
    towers[Weapon.target], towers[Weapon.in_reach] = command.target, True
    units = _made_ready(world, armed.having(Steering, Position), command.queue)
    follow(world, units, command.target, queue=command.queue, tag=Order.ATTACK)
    _announce(world, units)


def send_on(world: World, units: Batch, point: Vec2, order: Order, within: float = NEAR_ENOUGH) -> None:
    """A move that is part of the task that `units` are on, and so does not end it."""
    move_via(world, units, point, within, tag=order)
    _announce(world, units)


def _relieved(world: World, units: Batch) -> Batch:
    for hook in world.resource(OrderHooks).hooks:
        if units := units.having(Steering):
            hook(world, units)
    return units.having(Steering)


def _made_ready(world: World, units: Batch, queue: bool) -> Batch:
    units = _relieved(world, units)
    if queue:  # or a guard's chase would count as its first order
        stop(
            world, units.where((world.gather(OrderQueue.tag, units) == Order.GUARD) & ~units[Destination.led])
        )
    return units


def _thinking(world: World, units: Batch) -> Any:
    return world.present(BrainFSM).take(units.rows) | world.present(BTree).take(units.rows)


def announce_next_orders(world: World, dt: float) -> None:
    (done,) = world.event_arrays(OrderDone, "entity")
    if len(done):
        _announce(world, world.batch(done).having(OrderQueue))


def _announce(world: World, units: Batch) -> None:
    units = units.where(_thinking(world, units))
    tags = world.gather(OrderQueue.tag, units)
    for tag in np.unique(tags).tolist():
        tell(world, units.where(tags == tag), _MESSAGES.get(tag, "attack-move"))


def stand_easy(world: World, units: Batch) -> None:
    world.array(Weapon.target)[units.having(Weapon).rows] = NO_ENTITY
    units = units.where(~units[Destination.led])  # a formation that has arrived keeps its ranks
    stop(world, units)
    units[Steering.mode] = SteerMode.IDLE
