"""Whole factions at odds, through `Relations`."""

from rabble.components import Awareness, Faction, Relations, Stance
from rabble.engine import World
from rabble.systems.infighting.events import WarBegan, WarEnded
from rabble.systems.infighting.feuds import drop
from rabble.systems.infighting.state import Grievances, Pair, War
from rabble.systems.infighting.tuning import Infighting


def declare_war(world: World, pair: Pair, until: int) -> None:
    wars, relations = world.resource(Grievances).wars, world.resource(Relations)
    if pair not in wars and pair[::-1] not in wars:
        before = {way: relations.table[way] for way in _both_ways(pair) if way in relations.table}
        wars[pair] = War(until, before)
        relations.set(*pair, Stance.HOSTILE)
        world.emit(WarBegan(*pair))


def end_wars(world: World, dt: float) -> None:
    state, table = world.resource(Grievances), world.resource(Relations).table
    state.truces = {pair: end for pair, end in state.truces.items() if end > world.tick}
    for pair in [pair for pair, war in state.wars.items() if war.until <= world.tick]:
        before = state.wars.pop(pair).before
        for way in _both_ways(pair):
            state.truces[way] = world.tick + world.ticks(world.resource(Infighting).truce)
            if table.get(way) is Stance.HOSTILE:  # any other is the game's own doing
                del table[way]
                table.update({way: before[way]} if way in before else {})
            _calm(world, way)
        world.emit(WarEnded(*pair))


def _calm(world: World, way: Pair) -> None:
    """The senses would keep a neutral that has struck as a threat."""
    if world.resource(Relations).get(*way) is not Stance.HOSTILE:
        units = world.query(Awareness, Faction)
        theirs = world.gather(Faction.name, units[Awareness.threat]) == way[1]
        units = units.where((units[Faction.name] == way[0]) & theirs)
        drop(world, units.rows, units[Awareness.threat])


def _both_ways(pair: Pair) -> list[Pair]:
    return list(dict.fromkeys([pair, (pair[1], pair[0])]))
