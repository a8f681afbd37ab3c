"""Telling stray hits from meant ones, and counting them for each pair of factions."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Faction, Feuding, Position, Weapon
from rabble.engine import NO_ENTITY, World
from rabble.systems.combat import Hit
from rabble.systems.infighting.feuds import Longs, foes_of, turn_on
from rabble.systems.infighting.state import Grievances, Pair
from rabble.systems.infighting.tuning import FeudResponse, FeudRule, Infighting, rule_for
from rabble.systems.infighting.wars import declare_war
from rabble.systems.living import living, living_rows
from rabble.systems.perception import SpatialIndex
from rabble.systems.senses.stances import HOSTILE, Stances, factions_of


def count_strays(world: World, dt: float) -> None:
    _let_go_of_old_strays(world)
    victims, attackers = world.event_arrays(Hit, "target", "attacker")
    if not len(victims):
        return
    rows, others, alive = world.rows(victims), world.rows(attackers), living_rows(world, Position)
    real = (rows >= 0) & (others >= 0) & (rows != others) & alive.take(rows) & alive.take(others)
    stances = Stances.of(world)
    sides, other_sides = factions_of(world, rows), factions_of(world, others)
    real &= stances.between(other_sides, sides) != HOSTILE
    if not np.count_nonzero(real):
        return
    # The pellets of one blast count once.
    victims, attackers = np.unique(np.column_stack([victims[real], attackers[real]]), axis=0).T
    rows, others, array = world.rows(victims), world.rows(attackers), world.array
    feuding = foes_of(world, others) == victims
    meant = feuding | (world.present(Weapon).take(others) & (array(Weapon.target).take(others) == victims))
    truce = (
        array(Feuding.ended_tick).take(others) + world.ticks(world.resource(Infighting).truce) > world.tick
    )
    meant |= world.present(Feuding).take(others) & (array(Feuding.former).take(others) == victims) & truce
    meant |= foes_of(world, rows) == attackers  # it is as angry as it can be
    _answer_blows(world, victims, attackers, feuding)
    victims, attackers = victims[~meant], attackers[~meant]
    pairs = np.column_stack([factions_of(world, world.rows(each)) for each in (victims, attackers)])
    named = {(world.names[a], world.names[b]): (a, b) for a, b in np.unique(pairs, axis=0).tolist()}
    for pair, codes in sorted(named.items()):
        theirs = (pairs == codes).all(axis=1)
        _count(world, pair, victims[theirs], attackers[theirs])


def _let_go_of_old_strays(world: World) -> None:
    strays, infighting = world.resource(Grievances).strays, world.resource(Infighting)
    for pair, ticks in list(strays.items()):
        rule = rule_for(infighting, *pair)
        oldest = world.tick - world.ticks(rule.window) if rule else world.tick
        strays[pair] = [tick for tick in ticks if tick >= oldest]
        if not strays[pair]:
            del strays[pair]


def _answer_blows(world: World, victims: Longs, attackers: Longs, feuding: NDArray[np.bool_]) -> None:
    """A blow from the foe shows where it is. One that is set upon hits back, until the same time."""
    rows, others, array = world.rows(victims), world.rows(attackers), world.array
    news = foes_of(world, rows) == attackers
    array(Feuding.place)[rows[news]] = array(Position.xy).take(others[news], 0)
    array(Feuding.sensed_tick)[rows[news]] = world.tick
    until, patience = array(Feuding.until_tick).take(others), array(Feuding.patience).take(others)
    back = feuding & array(Feuding.retaliation).take(others) & (until > world.tick)
    turn_on(world, victims[back], attackers[back], "retaliation", until[back], patience[back], True)


def _count(world: World, pair: Pair, victims: Longs, attackers: Longs) -> None:
    state, rule = world.resource(Grievances), rule_for(world.resource(Infighting), *pair)
    if rule is None or pair in state.truces or not all(pair):
        return
    earlier = state.strays.pop(pair, [])
    earlier = earlier[max(len(earlier) - rule.hits + 1, 0) :]  # a reload may have lowered `hits`
    ticks = earlier + [world.tick] * len(victims)
    if left := len(ticks) % rule.hits:
        state.strays[pair] = ticks[-left:]
    last_straws = slice(rule.hits - len(earlier) - 1, None, rule.hits)
    if len(victims[last_straws]):
        _respond(world, pair, rule, victims[last_straws], attackers[last_straws])


def _respond(world: World, pair: Pair, rule: FeudRule, victims: Longs, attackers: Longs) -> None:
    terms = world.tick + world.ticks(rule.seconds), world.ticks(rule.patience), rule.retaliation
    places = world.gather(Position.xy, victims)
    turn_on(world, victims, attackers, "strays", *terms)
    if rule.response is FeudResponse.FACTION:
        declare_war(world, pair, terms[0])
    elif rule.response is FeudResponse.KIN:
        kin = living(world, Faction, Position)
        kin = kin.where(kin[Faction.name] == pair[0])
        nearest = SpatialIndex(places, np.arange(1, len(places) + 1)).nearest(
            kin[Position.xy], 1, rule.radius
        )
        found = nearest.first()
        near = found != NO_ENTITY
        turn_on(world, kin.ids[near], attackers[found[near] - 1], "kin", *terms)
