"""Pickups, the items that a player carries, and goals."""

import math

import numpy as np

from rabble.components import Ammunition, Collectible, GoalZone, Health, Position, Sprite, TopDownPlayer
from rabble.components.combat import NEVER
from rabble.engine import InvalidValueError, World
from rabble.engine.kernels import lean_kernel
from rabble.systems.topdown.events import Collected, GoalReached, WayBarred
from rabble.systems.topdown.nearness import Doubles, Floats, Ints, nearest_box


def has_item(world: World, item: str) -> bool:
    """Whether some player carries it."""
    return any(carries(world, player, item) for player in world.query(TopDownPlayer))


def carries(world: World, player: int, needed: str) -> bool:
    """Whether it has each of the items named."""
    held = world.get(player, TopDownPlayer).items.split()
    return all(item in held for item in needed.split())


def collect(world: World, dt: float) -> None:
    if not (pickups := world.query(Collectible)):
        return
    array, players, due = world.array, world.query(TopDownPlayer), np.empty(len(pickups), np.int64)
    looks = array(Position.xy), array(Collectible.radius), array(Collectible.away_until)
    if not (count := _find_due(pickups.rows, players.rows, *looks, world.tick, due)):
        return
    for pickup in pickups.ids[due[:count]].tolist():
        offer, place = world.get(pickup, Collectible), world.get(pickup, Position).xy
        if offer.away_until != NEVER:
            offer.away_until = NEVER
            if sprite := world.try_get(pickup, Sprite):
                sprite.image = offer.image
        for player in players:
            there = world.get(player, Position).xy
            is_near = math.dist(place, there) <= offer.radius and world.get(player, Health).current > 0
            if is_near and _take(world, player, pickup):
                break


@lean_kernel
def _find_due(
    pickups: Ints, players: Ints, xy: Floats, radius: Doubles, away_until: Ints, tick: int, due: Ints
) -> int:
    """Lists those that come back now, or that a player is near."""
    count = 0
    for place in range(len(pickups)):
        row = pickups[place]
        is_due = away_until[row] != NEVER
        for player in players:
            is_due |= math.hypot(xy[row, 0] - xy[player, 0], xy[row, 1] - xy[player, 1]) <= radius[row]
        if is_due and away_until[row] <= tick:
            due[count] = place
            count += 1
    return count


def _take(world: World, player: int, pickup: int) -> bool:
    offer, own = world.get(pickup, Collectible), world.get(player, TopDownPlayer)
    if offer.item.split() not in ([], [offer.item]):
        raise InvalidValueError(
            f"Collectible.item of entity {pickup}: expected one word, got {offer.item!r:.60}"
        )
    health, rounds = world.get(player, Health), world.try_get(player, Ammunition)
    healing = max(0.0, min(offer.health, health.maximum - health.current))
    loading = max(0, min(offer.ammunition, rounds.maximum - rounds.current)) if rounds else 0
    if not (healing or loading or offer.item) and (offer.health or offer.ammunition):
        return False
    health.current += healing
    if rounds:
        rounds.current += loading
    if not carries(world, player, offer.item):
        own.items = f"{own.items} {offer.item}".strip()
    world.emit(Collected(player, pickup, world.get(pickup, Position).xy, healing, loading, offer.item))
    if not offer.returns_after:
        world.despawn(pickup)
        return True
    offer.away_until = world.tick + max(1, world.ticks(offer.returns_after))
    if sprite := world.try_get(pickup, Sprite):
        offer.image, sprite.image = sprite.image, ""
    return True


def reach_goals(world: World, dt: float) -> None:
    if not (zones := world.query(GoalZone)):
        return
    for player in world.query(TopDownPlayer):
        place = world.get(player, Position).xy
        if nearest_box(world, zones, GoalZone.size, place)[1] == 0 and world.get(player, Health).current > 0:
            outside = np.abs(np.subtract(zones[Position.xy], place)) > zones[GoalZone.size] / 2
            for zone in zones.where(~outside.any(1)):
                _enter(world, player, zone)


def _enter(world: World, player: int, zone: int) -> None:
    goal, place = world.get(zone, GoalZone), world.get(zone, Position).xy
    if not carries(world, player, goal.needs):
        if goal.refused_tick != world.tick - 1 and not goal.reached:
            world.emit(WayBarred(player, zone, place, goal.needs))
        goal.refused_tick = world.tick
        return
    if goal.checkpoint:
        world.get(player, TopDownPlayer).respawn = place
    if not goal.reached:
        goal.reached = True
        world.emit(GoalReached(player, zone, goal.name, place))
