"""Orders that last: queued waypoints, patrols, holding, following and surrounding."""

from rabble.systems.orders.commands import Follow, Hold, MoveVia, Patrol, Surround
from rabble.systems.orders.giving import (
    QueuedOrders,
    clear_orders,
    follow,
    hold,
    move_via,
    patrol,
    pause_orders,
    queued_orders,
    resume_orders,
)
from rabble.systems.orders.plugin import orders_plugin
from rabble.systems.orders.steps import OrderDone
from rabble.systems.orders.surrounding import surround

__all__ = [
    "Follow",
    "Hold",
    "MoveVia",
    "OrderDone",
    "Patrol",
    "QueuedOrders",
    "Surround",
    "clear_orders",
    "follow",
    "hold",
    "move_via",
    "orders_plugin",
    "patrol",
    "pause_orders",
    "queued_orders",
    "resume_orders",
    "surround",
]
