"""The orders plugin."""

from rabble.engine import App, Phase
from rabble.systems.arguments import check_app
from rabble.systems.movement import movement_plugin
from rabble.systems.orders.book import OrderBook, check_book
from rabble.systems.orders.commands import Follow, Hold, MoveVia, Patrol, Surround, obey
from rabble.systems.orders.review import carry_out_orders
from rabble.systems.orders.surrounding import share_places


def orders_plugin(app: App) -> None:
    """Takes units through their queues of orders, and into the places round a target."""
    check_app(app, "orders_plugin")
    app.require(movement_plugin)
    app.add_resource(OrderBook())
    app.on_load(check_book)
    app.add_command(MoveVia, obey)
    app.add_command(Patrol, obey)
    app.add_command(Hold, obey)
    app.add_command(Follow, obey)
    app.add_command(Surround, obey)
    # After steering, so that a unit which has just arrived is on its way again in the next tick.
    for system in (carry_out_orders, share_places):
        app.add_system(system, phase=Phase.UPDATE, before="processors", label="orders")
