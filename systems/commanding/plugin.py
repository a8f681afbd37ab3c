"""The commanding plugin."""

from rabble.engine import App, Phase
from rabble.systems.arguments import check_app
from rabble.systems.commanding.brains import FIGHTER, TOWER, look_past_the_spurned
from rabble.systems.commanding.commands import (
    AttackMove,
    AttackTarget,
    Escort,
    Halt,
    HoldGround,
    Move,
    PatrolTo,
)
from rabble.systems.commanding.obeying import (
    announce_next_orders,
    obey,
    obey_attack,
    obey_halt,
    order_hooks_plugin,
)
from rabble.systems.decision import add_brains, decision_plugin
from rabble.systems.orders import orders_plugin
from rabble.systems.perception import perception_plugin


def commanding_plugin(app: App) -> None:
    """Handles a player's orders, and tells each unit's brain which it is on."""
    check_app(app, "commanding_plugin")
    app.require(perception_plugin)
    app.require(decision_plugin)
    app.require(orders_plugin)
    app.require(order_hooks_plugin)
    add_brains(app, FIGHTER, TOWER)
    app.add_command(Move, obey)
    app.add_command(AttackMove, obey)
    app.add_command(PatrolTo, obey)
    app.add_command(Escort, obey)
    app.add_command(HoldGround, obey)
    app.add_command(AttackTarget, obey_attack)
    app.add_command(Halt, obey_halt)
    app.add_system(look_past_the_spurned, phase=Phase.PERCEPTION, after="sight")
    app.add_system(announce_next_orders, after="orders", label="commanding")
