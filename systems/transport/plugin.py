"""The transport plugin."""

from rabble.engine import App, Phase
from rabble.systems.arguments import check_app
from rabble.systems.combat import combat_plugin
from rabble.systems.commanding import commanding_plugin, on_new_order
from rabble.systems.navigation import navigation_plugin
from rabble.systems.transport.aboard import rest_brains, share_fate
from rabble.systems.transport.commands import Board, Unload, call_off, obey_board, obey_unload
from rabble.systems.transport.ferrying import ferry


def transport_plugin(app: App) -> None:
    """Handles `Board` and `Unload`, and keeps passengers out of play."""
    check_app(app, "transport_plugin")
    app.require(commanding_plugin)
    app.require(navigation_plugin)
    app.require(combat_plugin)
    on_new_order(app, call_off)
    app.add_command(Board, obey_board)
    app.add_command(Unload, obey_unload)
    app.add_system(rest_brains, phase=Phase.PERCEPTION, after="thinking")
    # Before the orders, or one that has just boarded might yet be told that it has arrived.
    app.add_system(ferry, before="orders", label="transport")
    app.add_system(share_fate, phase=Phase.CLEANUP, before="deaths")
