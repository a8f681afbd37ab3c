"""The influence plugin. Factions take turns, as they do to look through the fog."""

import numpy as np

from rabble.components import Position
from rabble.engine import App, Phase, World
from rabble.systems.factions import factions_plugin
from rabble.systems.fog.plugin import whose_turn
from rabble.systems.influence.layers import check_layers, is_avoided, threat_layer, write_layer
from rabble.systems.influence.sources import enemy_sources, own_sources
from rabble.systems.influence.state import FactionMap, FactionMaps, InfluenceMaps, patches_in
from rabble.systems.movement import movement_plugin
from rabble.systems.slips import factions_with

_FAINTEST = 1.0  # a threat that has faded below this is gone
_AFTER_FOG = 2  # ticks, so that the two seldom work in the same one


def influence_plugin(app: App) -> None:
    """Keeps a map of each faction's strength and of the threat to it, as far as its fog lets it know."""
    # The rules import this package's words, and the inspector imports the rules.
    from rabble.systems.influence.overlay import draw_map
    from rabble.systems.inspector import add_overlay
    from rabble.systems.rules import add_vocabulary

    app.require(factions_plugin)
    app.require(movement_plugin)
    if InfluenceMaps not in app.world._resources:
        app.add_resource(InfluenceMaps())
    add_vocabulary(app, tuning=[InfluenceMaps])
    app.add_resource(FactionMaps())
    app.add_system(weigh_ground, phase=Phase.PERCEPTION, label="influence")
    add_overlay(app, "Influence", draw_map)


def weigh_ground(world: World, dt: float) -> None:
    maps, period = (
        world.resource(FactionMaps).factions,
        max(world.ticks(world.resource(InfluenceMaps).interval), 1),
    )
    due = whose_turn(maps, world.tick - _AFTER_FOG, period)
    if maps and not due:
        return
    if not maps or (world.tick - _AFTER_FOG) % period == 0:
        count = len(maps)
        due += sorted(factions_with(world, Position) - maps.keys())
        maps.update({name: FactionMap() for name in due if name not in maps})
        if len(maps) > count:
            check_layers(world, maps)
    for name in due:
        maps[name] = _updated(world, name, maps[name], sorted(maps))


def _updated(world: World, faction: str, old: FactionMap, factions: list[str]) -> FactionMap:
    patches, tuning = patches_in(world, "influence_plugin"), world.resource(InfluenceMaps)
    own, ours = patches.spread(own_sources(world, faction), tuning.spread)
    threat, theirs = patches.spread(enemy_sources(world, faction, factions), tuning.spread)
    flat = threat.reshape(-1)
    if tuning.fade:
        left = patches.fitted(old.threat) * np.float32(
            0.5 ** ((world.tick - old.tick) * world.dt / tuning.fade)
        )
        np.maximum(flat, left * (left >= _FAINTEST), out=flat)
    reroute, layer = max(world.ticks(tuning.reroute), 1), threat_layer(faction)
    if world.grid is not None and world.tick // reroute != old.tick // reroute and is_avoided(world, layer):
        write_layer(world.grid, layer, patches, flat / np.float32(tuning.deadly))
    return FactionMap(own, threat, ours, theirs, world.tick)
