"""What gives influence: a faction's own things, and its enemies' as far as it knows them."""

import numpy as np

from rabble.components import Footprint, Health, Position, Relations, Stance, Weapon
from rabble.engine import World
from rabble.systems.fog import _noting as table
from rabble.systems.fog.looking import allies_of, moving_rows, rows_of, rows_with, things
from rabble.systems.fog.queries import hostile_names, strength_of
from rabble.systems.fog.state import FogOfWar, has_fog, knowledge_of
from rabble.systems.influence.patches import Sources

_NOBODY = Sources(
    np.empty((0, 2), np.float32), np.empty(0, np.float32), np.empty(0, np.float32), np.empty(0, np.bool_)
)


def own_sources(world: World, faction: str) -> Sources:
    return _as_they_are(world, allies_of(world, faction))


def enemy_sources(world: World, faction: str, factions: list[str]) -> Sources:
    if has_fog(world):
        return _as_remembered(world, faction)
    stance = world.resource(Relations).get
    return _as_they_are(world, [other for other in factions if stance(faction, other) == Stance.HOSTILE])


def _as_they_are(world: World, factions: list[str]) -> Sources:
    if not factions:
        return _NOBODY
    array, present = world.array, world.present
    rows = (things(world) & rows_of(world, factions)).nonzero()[0]
    cooldown = np.maximum(array(Weapon.cooldown).take(rows), table.SHORTEST_COOLDOWN)
    rate = np.where(present(Weapon).take(rows), array(Weapon.damage).take(rows) / cooldown, 0)
    health = np.where(present(Health).take(rows), array(Health.current).take(rows), 0)
    fixed = (rows_with(world, Footprint) | ~moving_rows(world)).take(rows)
    return Sources(
        array(Position.xy).take(rows, 0), strength_of(rate, health), array(Weapon.reach).take(rows), fixed
    )


def _as_remembered(world: World, faction: str) -> Sources:
    known = knowledge_of(world, faction, "influence")
    rows = hostile_names(world, faction).take(known.facts[:, table.FACTION]).nonzero()[0]
    if not len(rows):
        return _NOBODY
    facts, figures = known.facts.take(rows, 0), known.figures.take(rows, 0)
    fixed, memory = facts[:, table.FIXED] != 0, world.ticks(world.resource(FogOfWar).memory)
    strength = strength_of(figures[:, table.DAMAGE_RATE], figures[:, table.HEALTH])
    strength *= 1 - (known.tick - facts[:, table.TICK]) * ~fixed / max(memory, 1)
    return Sources(figures[:, table.X : table.Y + 1].copy(), strength, figures[:, table.REACH].copy(), fixed)
