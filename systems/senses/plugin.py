"""The senses plugin."""

from rabble.engine import App, Phase
from rabble.systems.perception import perception_plugin
from rabble.systems.senses.alerts import take_alerts
from rabble.systems.senses.awareness import feel_hits, see_and_fade, wake_the_hit
from rabble.systems.senses.hearing import hear_noises, make_noises
from rabble.systems.senses.stances import Stances
from rabble.systems.senses.targeting import choose_targets


def senses_plugin(app: App) -> None:
    """Fills in `Targeting`, `Hearing` and `Awareness`."""
    app.require(perception_plugin)
    app.add_resource(Stances(), transient=True)
    app.add_system(wake_the_hit, phase=Phase.PERCEPTION, after="thinking", before="sight", label="waking")
    app.add_system(choose_targets, phase=Phase.PERCEPTION, after="sight", label="targeting")
    app.add_system(make_noises, phase=Phase.PERCEPTION, after="targeting", label="noises")
    for system in (see_and_fade, feel_hits, take_alerts, hear_noises):
        app.add_system(system, phase=Phase.PERCEPTION, after="noises", label="awareness")
