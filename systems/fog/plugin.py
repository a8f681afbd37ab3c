"""The fog plugin. Factions take turns to look, so that their looks fall in different ticks."""

from collections.abc import Iterable

from rabble.components import Relations, Sight, Stance
from rabble.engine import App, Phase, World
from rabble.systems.factions import factions_plugin
from rabble.systems.fog.drawing import add_fog_drawing
from rabble.systems.fog.looking import look
from rabble.systems.fog.state import Fog, FogOfWar, check_loaded, grid_of, knowledge_of
from rabble.systems.slips import factions_with


def fog_plugin(app: App) -> None:
    """Keeps, for each faction, the cells that its `Sight`s reveal and the things that it has seen."""
    # The rules import this package, and the inspector imports the rules.
    from rabble.systems.fog.overlay import draw_knowledge
    from rabble.systems.inspector import add_overlay
    from rabble.systems.rules import add_vocabulary

    app.require(factions_plugin)
    if FogOfWar not in app.world._resources:
        app.add_resource(FogOfWar())
    add_vocabulary(app, tuning=[FogOfWar])
    app.add_resource(Fog())
    app.on_load(check_loaded)
    app.on_restore(lambda world: world.resource(Fog).lookup.clear())
    app.add_system(lift_fog, phase=Phase.STRATEGY, label="fog")
    add_fog_drawing(app)
    add_overlay(app, "Fog", draw_knowledge)


def lift_fog(world: World, dt: float) -> None:
    factions, period = world.resource(Fog).factions, max(world.ticks(world.resource(FogOfWar).interval), 1)
    if world.tick % period == 0 or not factions:
        for name in _sighted(world):
            if name not in factions:
                factions[name] = knowledge_of(world, name, "fog_plugin")
    due = whose_turn(factions, world.tick, period)
    for name, known in factions.items():
        if known.tick < 0 or name in due:
            look(world, grid_of(world, "fog_plugin"), name, known)


def whose_turn(factions: Iterable[str], tick: int, period: int) -> list[str]:
    names = sorted(factions)
    return [name for place, name in enumerate(names) if tick % period == place * period // len(names)]


def _sighted(world: World) -> list[str]:
    """Those that have eyes, or a friend with some."""
    names, table = factions_with(world, Sight), world.resource(Relations).table
    friends = {
        toward for (ally, toward), stance in table.items() if stance == Stance.FRIENDLY and ally in names
    }
    return sorted((names | friends) - {""})
