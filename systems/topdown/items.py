"""Pickups, the items that a player carries, and goals."""

import numpy as np

from rabble.components import Ammunition, Collectible, GoalZone, Health, Position, Sprite, TopDownPlayer
from rabble.components.combat import NEVER
from rabble.engine import InvalidValueError, World
from rabble.systems.topdown.events import Collected, GoalReached, WayBarred
from rabble.systems.topdown.nearness import gaps_to_boxes, offsets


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
    away_until = world.array(Collectible.away_until).take(pickups.rows)
    if away_until.item(away_until.argmax()) != NEVER:
        back = pickups.where((away_until != NEVER) & (away_until <= world.tick))
        if back:
            back[Collectible.away_until] = NEVER
            shown = back.having(Sprite)
            shown[Sprite.image] = shown[Collectible.image]
    for player in world.query(TopDownPlayer):
        pickups = world.query(Collectible)
        gaps = np.abs(offsets(world, pickups, world.get(player, Position).xy))
        (near,) = (gaps <= world.array(Collectible.radius).take(pickups.rows)).nonzero()
        if len(near) and world.get(player, Health).current > 0:
            for pickup in pickups.ids[near].tolist():
                _take(world, player, pickup)


def _take(world: World, player: int, pickup: int) -> None:
    offer, own = world.get(pickup, Collectible), world.get(player, TopDownPlayer)
    if offer.away_until != NEVER:
        return
    if offer.item.split() not in ([], [offer.item]):
        raise InvalidValueError(
            f"Collectible.item of entity {pickup}: expected one word, got {offer.item!r:.60}"
        )
    health, rounds = world.get(player, Health), world.try_get(player, Ammunition)
    healing = max(0.0, min(offer.health, health.maximum - health.current))
    loading = max(0, min(offer.ammunition, rounds.maximum - rounds.current)) if rounds else 0
    if not (healing or loading or offer.item) and (offer.health or offer.ammunition):
        return
    health.current += healing
    if rounds:
        rounds.current += loading
    if not carries(world, player, offer.item):
        own.items = f"{own.items} {offer.item}".strip()
    world.emit(Collected(player, pickup, world.get(pickup, Position).xy, healing, loading, offer.item))
    if not offer.returns_after:
        world.despawn(pickup)
        return
    offer.away_until = world.tick + max(1, world.ticks(offer.returns_after))
    if sprite := world.try_get(pickup, Sprite):
        offer.image, sprite.image = sprite.image, ""


def reach_goals(world: World, dt: float) -> None:
    if not (zones := world.query(GoalZone)):
        return
    for player in world.query(TopDownPlayer):
        (inside,) = (
            gaps_to_boxes(world, zones, GoalZone.size, world.get(player, Position).xy) == 0
        ).nonzero()
        if len(inside) and world.get(player, Health).current > 0:
            for zone in zones.ids[inside].tolist():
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
