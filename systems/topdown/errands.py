"""Where the bot is bound: for a pickup, for the game's next place, or after an enemy."""

import math

import numpy as np

from rabble.components import Ammunition, Collectible, Health, PlayerBot, Position
from rabble.components.combat import NEVER
from rabble.engine import NO_ENTITY, Vec2, World
from rabble.systems.topdown.charts import Charts, Route
from rabble.systems.topdown.goals import BotGoals
from rabble.systems.topdown.items import carries
from rabble.systems.topdown.sighting import Sighting

_ARRIVED = 0.45  # cells
_BROWSE_SECONDS = 0.4
_BORED_SECONDS = 2.0
_NEAREST_PICKUPS = 4  # of those that it wants, the ones whose walks it compares


def choose_route(world: World, player: int, place: Vec2, sighting: Sighting, fighting: bool) -> Route | None:
    """None if it would rather stay."""
    bot, goals, charts = world.get(player, PlayerBot), world.resource(BotGoals), world.resource(Charts)
    if world.tick >= bot.next_browse:
        bot.next_browse = world.tick + world.ticks(_BROWSE_SECONDS)
        _browse(world, player, place, sighting)
    if _is_there(world, bot.errand):
        return charts.route_to(world.get(bot.errand, Position).xy)
    return _next_place(goals, charts, place) or _hold(world, player, place, fighting)


def _is_there(world: World, pickup: int) -> bool:
    offer = world.try_get(pickup, Collectible) if pickup != NO_ENTITY and world.exists(pickup) else None
    return offer is not None and offer.away_until == NEVER


def _browse(world: World, player: int, place: Vec2, sighting: Sighting) -> None:
    """Note the pickups in sight, and choose the nearest known one that is worth its walk."""
    bot, goals, pickups = world.get(player, PlayerBot), world.resource(BotGoals), world.query(Collectible)
    if not pickups:
        return
    goals.known_pickups += [each for each in sighting.pickups() if each not in goals.known_pickups]
    health, rounds, skill = world.get(player, Health), world.try_get(player, Ammunition), bot.skill
    for_health = _worth_walking(health.current / max(health.maximum, 1e-9), skill)
    for_rounds = _worth_walking(rounds.current / rounds.maximum, skill) if rounds and rounds.maximum else 0.0
    wanted = []
    goals.known_pickups = [each for each in goals.known_pickups if each in pickups]
    for pickup in goals.known_pickups:
        offer = world.get(pickup, Collectible)
        worth = max(for_health * (offer.health > 0), for_rounds * (offer.ammunition > 0))
        worth = worth if carries(world, player, offer.item) else 1e9
        if worth and offer.away_until == NEVER:
            there = world.get(pickup, Position).xy
            worth *= 2 if pickup == bot.errand else 1  # or a step back from an enemy would change its mind
            if (gap := math.dist(place, there)) <= worth:
                wanted.append((gap, pickup, there, worth, offer.radius))
    walks = [(math.inf, NO_ENTITY)]
    for _, pickup, there, worth, radius in sorted(wanted)[:_NEAREST_PICKUPS]:
        route = world.resource(Charts).route_to(there)
        if (walk := route.length_from(place)) <= worth and math.dist(route.end, there) <= radius / 2:
            walks.append((walk, pickup))
    bot.errand = min(walks)[1]


def _worth_walking(share: float, skill: float) -> float:
    """How far it would go for more of what it has this share of."""
    if share <= 0:
        return 30 + 60 * skill
    need = 1 - share / (0.25 + 0.55 * skill)
    return (3 + 8 * skill) * (1 + 3 * need) if need > 0 else 0.0


def _next_place(goals: BotGoals, charts: Charts, place: Vec2) -> Route | None:
    """One that it can't walk to is put off until it can."""
    best, least = None, math.inf
    for goal in list(goals.left):
        route = charts.route_to(goal)
        walk = route.length_from(place)
        if walk < 2 and math.dist(place, route.end) <= _ARRIVED:
            goals.left.remove(goal)
            goals.post = route.end
        elif walk < least:
            best, least = route, walk
            if not goals.nearest_first:
                break
    return best


def _hold(world: World, player: int, place: Vec2, fighting: bool) -> Route | None:
    bot, goals, charts = world.get(player, PlayerBot), world.resource(BotGoals), world.resource(Charts)
    if goals.post is None or charts.route_to(goals.post).length_from(place) == math.inf:
        goals.post = place
    home = charts.route_to(goals.post)
    if fighting:
        return home if home.length_from(place) > max(goals.roam, 3) else None
    if not goals.roam:
        return home if math.dist(place, home.end) > _ARRIVED else None
    if bot.has_lead:
        route = charts.route_to(bot.lead)
        if home.length_from(route.end) <= goals.roam and math.dist(place, route.end) > 1:
            return route
        bot.has_lead = False
    if world.tick - bot.last_contact >= world.ticks(_BORED_SECONDS):
        bot.lead, bot.has_lead = _somewhere(world, home, goals.roam), True
    return None


def _somewhere(world: World, home: Route, roam: float) -> Vec2:
    rng = world.rng("topdown.bot")
    rows, columns = np.nonzero(home.distances <= roam)
    if not len(rows):
        x, y = (home.end + rng.uniform(-0.7, 0.7, 2) * min(roam, 100)).tolist()
        return x, y
    chosen = rng.integers(len(rows))
    return columns.item(chosen) + 0.5, rows.item(chosen) + 0.5
