"""The economy plugin."""

from rabble.components import Archetype, Labourer, ProductionQueue, UnderConstruction
from rabble.engine import App, Phase
from rabble.systems.arguments import check_app
from rabble.systems.combat import combat_plugin
from rabble.systems.commanding import commanding_plugin, on_new_order
from rabble.systems.economy import commands, obeying
from rabble.systems.economy.building import forget_prices
from rabble.systems.economy.ground import Surveys, forget_surveys
from rabble.systems.economy.jobs import dismiss
from rabble.systems.economy.ledger import EconomyLedger
from rabble.systems.economy.production import produce, refund_queues
from rabble.systems.economy.tuning import Economy
from rabble.systems.economy.upgrades import catch_up
from rabble.systems.economy.working import lose_loads, work
from rabble.systems.factions import factions_plugin
from rabble.systems.footprints import footprints_plugin
from rabble.systems.movement import movement_plugin
from rabble.systems.rules import add_vocabulary


def economy_plugin(app: App) -> None:
    """Runs the `Economy` of the rules' tuning: workers, sites, queues and upgrades."""
    check_app(app, "economy_plugin")
    for needed in (factions_plugin, movement_plugin, footprints_plugin, combat_plugin, commanding_plugin):
        app.require(needed)
    if Economy not in app.world._resources:
        app.add_resource(Economy())
    app.add_resource(EconomyLedger())
    app.add_resource(Surveys(), transient=True)
    app.on_restore(forget_surveys)
    add_vocabulary(app, tuning=[Economy])
    app.add_command(commands.Gather, obeying.gather)
    app.add_command(commands.Construct, obeying.construct)
    app.add_command(commands.Repair, obeying.repair)
    app.add_command(commands.Train, obeying.train)
    app.add_command(commands.Research, obeying.research)
    app.add_command(commands.CancelJob, obeying.cancel_job)
    app.add_command(commands.SetRally, obeying.set_rally)
    app.add_command(commands.Demolish, obeying.demolish)
    on_new_order(app, dismiss)
    app.on_add(Archetype, catch_up)
    app.on_remove(Labourer, lose_loads)
    app.on_remove(ProductionQueue, refund_queues)
    app.on_remove(UnderConstruction, forget_prices)
    app.add_system(produce, phase=Phase.DECISION, after="decision", label="production")
    app.add_system(work, phase=Phase.DECISION, after="production", label="labour")
