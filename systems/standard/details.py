"""The facts behind a condition's answer or an action's failure, in words.

A trace calls these for its one unit, straight after the answer. They only read.
"""

import enum
import math
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np

from rabble.components import (
    Awareness,
    Destination,
    Errand,
    Facing,
    Faction,
    Health,
    Hearing,
    Home,
    Position,
    Relations,
    Sight,
    Stance,
    Targeting,
    Travel,
    Weapon,
)
from rabble.components.combat import NEVER
from rabble.engine import Column, Entity, Vec2, World
from rabble.systems.living import lives, living_rows
from rabble.systems.perception import raycast
from rabble.systems.standard.places import Places, last_known, whereabouts
from rabble.systems.standard.plugin import homes_of
from rabble.systems.unit import Unit

F = TypeVar("F", bound=Callable[..., Any])
Detail: TypeAlias = Callable[[Unit], str]

UNAWARE = "it knows of no threat"


def told_by(detail: Detail) -> Callable[[F], F]:
    def mark(condition: F) -> F:
        vars(condition)["detail"] = detail
        return condition

    return mark


def first_of(*details: Detail | None) -> Detail:
    return lambda unit: next((words for each in details if each and (words := each(unit))), "")


def number(value: float, places: int = 1) -> str:
    if not math.isfinite(value) or 0 < abs(value) < 10**-places or abs(value) >= 1e9:
        return f"{value:.2g}"
    return f"{value:.{places}f}".rstrip("0").rstrip(".")


def point(xy: Vec2) -> str:
    return f"{number(xy[0])},{number(xy[1])}"


def versus(value: float, limit: float, unit: str = "") -> str:
    """Such as "12.3 > 10", with as many places as it takes to tell them apart."""
    places = next((each for each in range(1, 7) if number(value, each) != number(limit, each)), 0)
    sign = "=" if not places else ">" if value > limit else "<"
    return f"{number(value, places or 2)}{unit} {sign} {number(limit, max(places, 2))}{unit}"


def ago(world: World, tick: int) -> str:
    return "in this tick" if tick == world.tick else f"{number((world.tick - tick) * world.dt, 2)} s ago"


def value_of(column: Column[Any] | None, value: Any) -> str:
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if column is not None and column.holds == Entity:
        return f"entity {value}" if value else "none"
    if isinstance(value, enum.Enum):
        return value.name.lower()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        return point((value[0], value[1]))
    return number(value, 3) if isinstance(value, float) else f"{value!r:.60}"


def reading(column: Column[Any], value: Any) -> str:
    return f"{column} is {value_of(column, value)}"


def operand(unit: Unit, column: Column[Any], given: Any) -> str:
    if isinstance(given, Column):
        return f"{given}, which is {value_of(given, unit[given])}"
    return value_of(column, given)


def sight(unit: Unit) -> str:
    """Whom its `Sight` has in view, or what hides the enemy that it had, or else the nearest."""
    world, target = unit.world, unit[Sight.target]
    if unit[Sight.visible] and target:
        return f"entity {target}, {number(unit[Sight.distance])} away"
    target = target or (unit[Awareness.threat] if Awareness in unit else 0)
    if target and world.has(target, Position) and lives(world, target)[0]:
        if not _is_enemy(unit, target):
            return f"entity {target} is no enemy"
        return _what_hides(unit, target) or f"entity {target} was not in view when it last looked"
    if not (nearest := _nearest_enemy(unit)):
        return "there is no enemy"
    hidden = _what_hides(unit, nearest) or "not in view when it last looked"
    return f"nearest enemy, entity {nearest}: {hidden}"


def threat_in_sight(unit: Unit) -> str:
    if unit[Awareness.in_sight]:
        away = math.dist(unit[Position.xy], unit[Awareness.place])
        return f"entity {unit[Awareness.threat]}, {number(away)} away"
    if unit[Sight.visible]:
        return (
            f"entity {unit[Sight.target]} is in view, but {'no target' if Targeting in unit else 'forgotten'}"
        )
    return sight(unit)


def _what_hides(unit: Unit, other: int) -> str:
    (x, y), there = unit[Position.xy], unit.world.get(other, Position).xy
    if (distance := math.dist((x, y), there)) > unit[Sight.range]:
        return f"out of range {versus(distance, unit[Sight.range])}"
    off = abs(math.remainder(math.atan2(there[1] - y, there[0] - x) - unit[Facing.angle], math.tau))
    if distance and off > unit[Sight.angle] / 2 + 1e-6:
        return f"outside the cone, {versus(math.degrees(off), math.degrees(unit[Sight.angle] / 2), '°')}"
    return _wall(unit, there)


def _wall(unit: Unit, there: Vec2) -> str:
    ray = raycast(unit.world.grid, unit[Position.xy], there)
    return f"wall at {ray.cell[0]},{ray.cell[1]}" if ray.hit else ""


def _is_enemy(unit: Unit, other: int) -> bool:
    side = unit.world.try_get(other, Faction)
    return unit.world.resource(Relations).get(unit[Faction.name], side.name if side else "") == Stance.HOSTILE


def _nearest_enemy(unit: Unit) -> int:
    world, own = unit.world, unit[Faction.name]
    relations, codes = world.resource(Relations), world.array(Faction.name)
    hostile = np.zeros(len(world.names), np.bool_)
    sided = living_rows(world, Position) & world.present(Faction)
    hostile[codes[sided]] = True
    for code in hostile.nonzero()[0].tolist():
        hostile[code] = relations.get(own, world.names[code]) == Stance.HOSTILE
    rows = (sided & hostile.take(codes, mode="clip")).nonzero()[0]
    rows = rows[world.row_ids.take(rows) != unit.id]
    if not len(rows):
        return 0
    offsets = world.array(Position.xy).take(rows, 0).view(np.complex64)[:, 0] - complex(*unit[Position.xy])
    return int(world.row_ids[rows[np.abs(offsets).argmin()]])


def knowledge(unit: Unit) -> str:
    if not (confidence := unit[Awareness.confidence]):
        return UNAWARE
    whom = f"entity {unit[Awareness.threat]}" if unit[Awareness.threat] else "a noise"
    sensed = f"by {unit[Awareness.sense].name.lower()} {ago(unit.world, unit[Awareness.sensed_tick])}"
    return f"{whom} at {point(unit[Awareness.place])}, {sensed}, confidence {number(confidence, 2)}"


def noise(unit: Unit) -> str:
    if unit[Hearing.heard_tick] == NEVER:
        return "it has heard nothing"
    source = f" from entity {unit[Hearing.source]}" if unit[Hearing.source] else ""
    return f"a noise{source} at {point(unit[Hearing.place])}, {ago(unit.world, unit[Hearing.heard_tick])}"


def last_hit(unit: Unit) -> str:
    if unit[Health.last_hit_tick] == NEVER:
        return "it has never been hit"
    attacker = f" by entity {unit[Health.last_attacker]}" if unit[Health.last_attacker] else ""
    return f"hit{attacker} {ago(unit.world, unit[Health.last_hit_tick])}"


def health(unit: Unit, share: float) -> str:
    current, maximum = unit[Health.current], unit[Health.maximum]
    side = "under" if current < share * maximum else "at least"
    return f"health {number(current, 2)} of {number(maximum, 2)}, {side} {number(share * 100)}%"


def odds(against: float) -> str:
    return f"a chance of {number(100 * (1 - against))}%"


def headcount(count: int, wanted: int, radius: float) -> str:
    return (
        f"{count} within {radius:g}, of {wanted} needed"
        if count < wanted
        else f"{count} or more within {radius:g}"
    )


def distance_to(unit: Unit, places: Places, limit: float | None = None) -> str:
    if not places.known[0]:
        return "there is no such place, or its entity is gone"
    distance = math.dist(unit[Position.xy], there := places.points[0].tolist())
    if limit is None:
        return f"{number(distance)} from {point(there)}"
    return f"distance {versus(distance, limit)}"


def threat_distance(unit: Unit, limit: float) -> str:
    threat = last_known(unit.world, unit.batch)
    return distance_to(unit, threat, limit) if threat.known[0] else UNAWARE


def from_home(unit: Unit, place: Vec2, limit: float) -> str:
    home = homes_of(unit.world, unit.batch)[0].tolist() if Home in unit else place
    return f"{versus(math.dist(place, home), limit)} from its home at {point(home)}"


def gap_to(unit: Unit, other: int, limit: float) -> str:
    body = whereabouts(unit.world, unit.batch, np.array([other]))
    if not body.known[0]:
        return f"entity {other} is gone"
    there = body.points[0].tolist()
    gap = max(math.dist(unit[Position.xy], there) - np.asarray(body.bodies).item(), 0)
    if gap > limit:
        return f"entity {other} is out of reach, {versus(gap, limit)}"
    return _wall(unit, tuple(there)) or f"entity {other} is in reach, {versus(gap, limit)}"


def gap_to_threat(unit: Unit, limit: float) -> str:
    return _no_threat(unit) or gap_to(unit, unit[Awareness.threat], limit)


def reach(unit: Unit) -> str:
    return gap_to_threat(unit, unit[Weapon.reach])


def _no_threat(unit: Unit) -> str:
    if threat := unit[Awareness.threat]:
        return "" if unit.world.has(threat, Position) else f"entity {threat} is gone"
    return "it knows only of a noise" if unit[Awareness.confidence] else UNAWARE


def harmless_threat(unit: Unit) -> str:
    threat = unit[Awareness.threat]
    return _no_threat(unit) or ("" if unit.world.has(threat, Health) else f"entity {threat} has no Health")


def trail(unit: Unit) -> str:
    if unit[Awareness.sensed_tick] == unit[Errand.cold_tick]:
        return lost_threat(unit)
    return _no_threat(unit) or f"its threat is entity {unit[Awareness.threat]}"


def lost_threat(unit: Unit) -> str:
    return _no_threat(unit) or f"the trail ends at {point(unit[Awareness.place])}"


def nothing_found(unit: Unit) -> str:
    return f"it found nothing round {point(unit[Errand.centre])}"


def held_up(unit: Unit) -> str:
    return f"held up for {number(unit[Errand.wasted])} s" if unit[Errand.active] else "no action is moving it"


def travel(unit: Unit) -> str:
    status, goal = unit[Destination.status], unit[Destination.goal]
    if status == Travel.IDLE:
        return "it is going nowhere"
    return f"{status.name.lower()}, {number(math.dist(unit[Position.xy], goal))} from {point(goal)}"


def journey(unit: Unit) -> str:
    """What has gone wrong with an errand's way, if anything."""
    goal = point(unit[Errand.goal])
    if unit[Destination.status] == Travel.BLOCKED:
        return f"there is no way to {goal}"
    if unit[Errand.wasted] > unit[Errand.patience]:
        return f"stuck for {number(unit[Errand.wasted])} s on the way to {goal}"
    return f"it could not reach {unit[Errand.misses]} goals in a row" if unit[Errand.misses] > 1 else ""
