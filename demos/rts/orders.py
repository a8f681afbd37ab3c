"""The orders that a player or a bot gives. Both send the same commands."""

import enum
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, Steering, SteerMode, Travel, Weapon
from rabble.engine import NO_ENTITY, App, Batch, Column, Component, Vec2, World, column
from rabble.systems.decision import tell
from rabble.systems.navigation import move_to, stop


class Order(enum.IntEnum):
    GUARD = 0  # stand, and fight what comes into sight
    MOVE = 1  # go there, whatever is in the way
    ATTACK_MOVE = 2  # go there, fighting on the way


class Orders(Component):
    """A unit's standing order. Its brain comes back to it after each fight."""

    order: Column[Order] = column(Order.GUARD)
    goal: Column[Vec2] = column((0.0, 0.0), dtype=np.float32)


@dataclass
class Move:
    ids: NDArray[np.int64]
    point: Vec2


@dataclass
class AttackMove:
    ids: NDArray[np.int64]
    point: Vec2


@dataclass
class Halt:
    ids: NDArray[np.int64]


def orders_plugin(app: App) -> None:
    app.add_command(Move, _move)
    app.add_command(AttackMove, _attack_move)
    app.add_command(Halt, _halt)


def _move(world: World, command: Move) -> None:
    units = _instruct(world, command.ids, Order.MOVE)
    units[Orders.goal] = command.point
    follow_orders(world, units)
    tell(world, units, "move")


def _attack_move(world: World, command: AttackMove) -> None:
    units = _instruct(world, command.ids, Order.ATTACK_MOVE)
    units[Orders.goal] = command.point
    # Those in a fight finish it first.
    follow_orders(world, units.where(units[Weapon.target] == NO_ENTITY))
    tell(world, units, "attack-move")


def _halt(world: World, command: Halt) -> None:
    units = _instruct(world, command.ids, Order.GUARD)
    stand_easy(world, units)
    tell(world, units, "halt")


def _instruct(world: World, ids: NDArray[np.int64], order: Order) -> Batch:
    units = world.batch(ids).having(Orders, Steering, Weapon)
    units[Orders.order] = order
    return units


# What both kinds of brain are built from.


def follow_orders(world: World, units: Batch) -> None:
    units[Weapon.target] = NO_ENTITY
    move_to(world, units, units[Orders.goal], within=1.0)


def stand_easy(world: World, units: Batch) -> None:
    units[Weapon.target] = NO_ENTITY
    stop(world, units)
    units[Steering.mode] = SteerMode.IDLE


def finish_order(world: World, units: Batch) -> None:
    units[Orders.order] = Order.GUARD


def has_arrived(world: World, units: Batch) -> NDArray[np.bool_]:
    return units[Destination.status] != Travel.MOVING


def ordered_to_move(world: World, units: Batch) -> NDArray[np.bool_]:
    return units[Orders.order] == Order.MOVE


def ordered_to_attack(world: World, units: Batch) -> NDArray[np.bool_]:
    return units[Orders.order] == Order.ATTACK_MOVE
