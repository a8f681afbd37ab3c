"""The infighting plugin, and its word for brains."""

from rabble.engine import NO_ENTITY, App, Batch, Phase, World
from rabble.systems.callbacks import Mask, Question
from rabble.systems.infighting.feuds import foes_of, pursue_feuds
from rabble.systems.infighting.state import Grievances
from rabble.systems.infighting.strays import count_strays
from rabble.systems.infighting.tuning import Infighting
from rabble.systems.infighting.wars import end_wars
from rabble.systems.senses import senses_plugin
from rabble.systems.standard.entries import entry


def infighting_plugin(app: App) -> None:
    """Counts stray hits, and turns their victims on the attackers as `Infighting` says."""
    from rabble.systems.rules import add_vocabulary  # the rules import this package's word

    app.require(senses_plugin)
    app.add_resource(Grievances())
    if Infighting not in app.world._resources:
        app.add_resource(Infighting())
    add_vocabulary(app, tuning=[Infighting])
    app.add_system(end_wars, phase=Phase.PERCEPTION, after="thinking", before="sight")
    for system in (count_strays, pursue_feuds):
        app.add_system(system, phase=Phase.PERCEPTION, after="awareness", label="infighting")


def is_feuding() -> Question:
    """It has turned on another unit, which is no enemy of its faction."""

    def holds(world: World, units: Batch) -> Mask:
        found: Mask = foes_of(world, units.rows) != NO_ENTITY
        return found

    return entry("is_feuding", holds, plugins=[infighting_plugin])
