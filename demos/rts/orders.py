"""What the battle's brains need to obey the orders of `rabble.systems.commanding`."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, OrderQueue, Steering, SteerMode, Travel, Weapon
from rabble.engine import NO_ENTITY, App, Batch, Column, Component, Vec2, World, column
from rabble.systems.commanding import Order, commanding_plugin
from rabble.systems.navigation import stop
from rabble.systems.orders import move_via, resume_orders

NEAR_ENOUGH = 1.0  # cells from a goal
GUARD, HOLD, ATTACK_MOVE = map(int, (Order.GUARD, Order.HOLD, Order.ATTACK_MOVE))  # numpy is slow with enums


def commands_plugin(app: App) -> None:
    app.require(commanding_plugin)
    app.add_renames({"Orders": StandingOrder})
    app.on_load(_queue_standing_orders)


def follow_orders(world: World, units: Batch) -> None:
    units[Weapon.target] = NO_ENTITY
    resume_orders(world, units)


def stand_easy(world: World, units: Batch) -> None:
    units[Weapon.target] = NO_ENTITY
    units = units.where(~units[Destination.led])  # a formation that has arrived keeps its ranks
    stop(world, units)
    units[Steering.mode] = SteerMode.IDLE


def ordered_to_hold(world: World, units: Batch) -> NDArray[np.bool_]:
    return np.equal(units[OrderQueue.tag], HOLD)


def ordered_not_to_chase(world: World, units: Batch) -> NDArray[np.bool_]:
    tags = units[OrderQueue.tag]
    return (tags > GUARD) & (tags < ATTACK_MOVE)


def ordered_to_attack(world: World, units: Batch) -> NDArray[np.bool_]:
    return units[OrderQueue.tag] >= ATTACK_MOVE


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
