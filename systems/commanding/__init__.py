"""The orders of a strategy game's player, and brains that obey them."""

from rabble.systems.commanding.brains import FIGHTER, TOWER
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
from rabble.systems.commanding.obeying import halt, on_new_order
from rabble.systems.commanding.plugin import commanding_plugin

__all__ = [
    "FIGHTER",
    "TOWER",
    "AttackMove",
    "AttackTarget",
    "Escort",
    "Halt",
    "HoldGround",
    "Move",
    "Order",
    "PatrolTo",
    "commanding_plugin",
    "halt",
    "on_new_order",
]
