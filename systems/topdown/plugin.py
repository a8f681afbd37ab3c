"""The top-down plugin."""

from rabble.components import Doorway
from rabble.engine import App, Phase
from rabble.engine.input import Bindings
from rabble.engine.input.actions import Declared
from rabble.systems.collisions import collisions_plugin
from rabble.systems.combat import combat_plugin
from rabble.systems.factions import factions_plugin
from rabble.systems.topdown.actions import ACTIONS, MOVE
from rabble.systems.topdown.bot import play
from rabble.systems.topdown.charts import Charts
from rabble.systems.topdown.control import obey
from rabble.systems.topdown.doors import DoorFloors, clear_away, work_doors
from rabble.systems.topdown.goals import BotGoals
from rabble.systems.topdown.items import collect, reach_goals
from rabble.systems.topdown.lives import come_back


def topdown_plugin(app: App) -> None:
    """Has each `TopDownPlayer` obey the actions, works doors, pickups and goals, and runs a `PlayerBot`."""
    for plugin in (factions_plugin, combat_plugin, collisions_plugin):
        app.require(plugin)
    declared = app.world._resources.get(Declared)
    if declared is None or declared.by_name.get(MOVE.name) is not MOVE:  # else the game has bound them
        app.add_plugins(Bindings(*ACTIONS))
    app.add_resource(DoorFloors())
    app.add_resource(BotGoals())
    app.add_resource(Charts(), transient=True)
    app.add_system(obey, label="player")
    app.add_system(collect, label="pickups")
    app.add_system(reach_goals, label="goals")
    app.add_system(come_back, phase=Phase.CLEANUP, before="deaths", label="lives")
    # After all that moves a body, so that none is walled in.
    app.add_system(work_doors, phase=Phase.CLEANUP, after="deaths", label="doors")
    app.add_system(play, phase=Phase.CLEANUP, after="doors", label="bot")
    app.on_remove(Doorway, clear_away)
