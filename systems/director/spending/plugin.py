"""The resource director's systems."""

from rabble.components import Directed
from rabble.engine import App, Phase
from rabble.systems.combat import combat_plugin
from rabble.systems.director.spending.deciding import direct
from rabble.systems.director.spending.ledger import DirectorLedger
from rabble.systems.director.spending.tuning import ResourceDirector
from rabble.systems.director.spending.watching import close_encounters, watch
from rabble.systems.rules import add_vocabulary
from rabble.systems.senses import senses_plugin
from rabble.systems.standard import standard_plugin


def resource_director_plugin(app: App) -> None:
    """Spends a budget on teams and orders, and learns which deal most damage."""
    for plugin in (combat_plugin, senses_plugin, standard_plugin):
        app.require(plugin)
    if ResourceDirector not in app.world._resources:
        app.add_resource(ResourceDirector())
    add_vocabulary(app, tuning=[ResourceDirector])
    app.add_resource(DirectorLedger())
    app.add_system(direct, phase=Phase.STRATEGY, label="spending")
    app.add_system(watch, phase=Phase.CLEANUP, before="deaths", label="debriefing")
    app.on_remove(Directed, close_encounters)
