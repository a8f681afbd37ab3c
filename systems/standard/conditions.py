"""Conditions. Each makes a function for `Condition`, or for a transition's `when`."""

import math
import numbers
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from rabble.components import (
    Awareness,
    Destination,
    Errand,
    Faction,
    Health,
    Hearing,
    Home,
    Position,
    Sense,
    Sight,
    Travel,
    Weapon,
)
from rabble.engine import Batch, Column, InvalidValueError, Vec2, World
from rabble.engine.schedule import name_of
from rabble.systems.callbacks import AnyQuestion, Mask, Question, ask
from rabble.systems.senses import senses_plugin
from rabble.systems.senses.finding import count_nearby
from rabble.systems.senses.stances import FRIENDLY, HOSTILE
from rabble.systems.standard import details
from rabble.systems.standard.checks import check_amounts, check_column, check_flags, check_range
from rabble.systems.standard.entries import entry, owners, ticks_between_thinks
from rabble.systems.standard.fighting import can_strike
from rabble.systems.standard.places import Locate, last_known, lengths, locator, positions
from rabble.systems.standard.plugin import homes_of
from rabble.systems.standard.values import checked_parts, fitting, is_number, made_of, read
from rabble.systems.unit import Unit
from rabble.systems.witness import WITNESSES, add_detail

_ORDERS = {"below": operator.lt, "above": operator.gt, "at_least": operator.ge, "at_most": operator.le}


def can_see() -> Question:
    """It has an enemy in sight."""
    return entry(
        "can_see",
        lambda world, units: units[Awareness.in_sight],
        Sight,
        Awareness,
        detail=details.threat_in_sight,
    )


def heard(window: float = 1.0) -> Question:
    """It has heard a noise in the last `window` seconds, or since it last thought."""
    check_amounts("heard", window=window)

    def holds(world: World, units: Batch) -> Mask:
        ticks = np.maximum(ticks_between_thinks(world, units), world.ticks(window))
        return world.tick - units[Hearing.heard_tick] < ticks

    return entry("heard", holds, Hearing, detail=details.noise)


def was_hit(window: float = 1.0) -> Question:
    """It has been hit in the last `window` seconds, or since it last thought."""
    check_amounts("was_hit", window=window)

    def holds(world: World, units: Batch) -> Mask:
        ticks = np.maximum(ticks_between_thinks(world, units), world.ticks(window))
        return world.tick - units[Health.last_hit_tick] <= ticks

    return entry("was_hit", holds, Health, Awareness, detail=details.last_hit)


def aware(at_least: float = 0.0, *, sense: Sense | None = None) -> Question:
    """It knows of a threat or a noise, with `at_least` this confidence, and last by this `sense` if given."""
    check_range("aware", 0, 1, at_least=at_least)
    if sense is not None and (sense := fitting("aware", "sense", Awareness.sense, sense)) is Sense.NONE:
        raise InvalidValueError("aware: no unit is aware by Sense.NONE. Use is_not(aware()).")

    def holds(world: World, units: Batch) -> Mask:
        confidence = units[Awareness.confidence]
        knows = (confidence > 0) & (confidence >= at_least)
        return (
            knows if sense is None else knows & (world.array(Awareness.sense).take(units.rows) == int(sense))
        )

    return entry("aware", holds, Awareness, detail=details.knowledge)


def in_range() -> Question:
    """Its weapon can reach the threat from here."""
    return entry(
        "in_range", lambda world, units: can_strike(world, units), Awareness, Weapon, detail=details.reach
    )


def threat_within(distance: float) -> Question:
    """The place where it last sensed the threat is within this distance."""
    return _within("threat_within", last_known, distance, Awareness)


def near(place: Vec2 | Column[Any], distance: float = 1.0) -> Question:
    """It is within `distance` of a point, or of the point or the entity that a column holds."""
    return _within("near", locator("near", "place", place), distance, Position, *owners(place))


def threat_near_home(distance: float) -> Question:
    """The place where it last sensed the threat is within this distance of its `Home`."""
    check_amounts("threat_near_home", distance=distance)

    def holds(world: World, units: Batch) -> Mask:
        threat = last_known(world, units)
        return threat.known & (lengths(homes_of(world, units) - threat.points) <= distance)

    def detail(unit: Unit) -> str:
        return (
            details.from_home(unit, unit[Awareness.place], distance)
            if unit[Awareness.confidence]
            else details.UNAWARE
        )

    return entry("threat_near_home", holds, Awareness, Home, detail=detail)


def _within(name: str, locate: Locate, distance: float, *needs: type) -> Question:
    check_amounts(name, distance=distance)

    def holds(world: World, units: Batch) -> Mask:
        places = locate(world, units)
        return places.known & (lengths(places.points - positions(world, units)) <= distance)

    def detail(unit: Unit) -> str:
        if locate is last_known:
            return details.threat_distance(unit, distance)
        return details.distance_to(unit, locate(unit.world, unit.batch), distance)

    return entry(name, holds, *needs, detail=detail)


def far_from_home(distance: float) -> Question:
    """It is further than this from its `Home`."""
    check_amounts("far_from_home", distance=distance)

    def holds(world: World, units: Batch) -> Mask:
        return lengths(homes_of(world, units) - positions(world, units)) > distance

    return entry(
        "far_from_home", holds, Home, detail=lambda unit: details.from_home(unit, unit[Position.xy], distance)
    )


def arrived() -> Question:
    """Its last journey ended at the goal."""

    def holds(world: World, units: Batch) -> Mask:
        return np.equal(world.array(Destination.status).take(units.rows), int(Travel.ARRIVED))

    return entry("arrived", holds, Destination, detail=details.travel)


def stuck(seconds: float = 1.0) -> Question:
    """The action that moves it has been held up for over so many seconds, as when it is cornered."""
    check_amounts("stuck", seconds=seconds)
    return entry(
        "stuck",
        lambda world, units: units[Errand.active] & (units[Errand.wasted] > seconds),
        Errand,
        detail=details.held_up,
    )


def health_below(share: float) -> Question:
    """Its health is under this share of its maximum, from 0 to 1."""
    check_range("health_below", 0, 1, share=share)
    return entry(
        "health_below",
        lambda world, units: units[Health.current] < share * units[Health.maximum],
        Health,
        detail=lambda unit: details.health(unit, share),
    )


def health_above(share: float) -> Question:
    """Its health is at this share of its maximum, from 0 to 1, or over it."""
    check_range("health_above", 0, 1, share=share)
    return entry(
        "health_above",
        lambda world, units: units[Health.current] >= share * units[Health.maximum],
        Health,
        detail=lambda unit: details.health(unit, share),
    )


def chance(probability: float, per_second: bool = False) -> Question:
    """It holds at random, with this probability each time it is asked, or in each second of being asked."""
    check_range("chance", 0, 1, probability=probability)
    check_flags("chance", per_second=per_second)

    def holds(world: World, units: Batch) -> Mask:
        tries = ticks_between_thinks(world, units) * world.dt if per_second else 1.0
        odds_against = (1 - probability) ** tries
        if WITNESSES:
            add_detail(units, lambda _, place: details.odds(np.broadcast_to(odds_against, len(units))[place]))
        return world.rng("standard").random(len(units)) >= odds_against

    return entry("chance", holds)


def allies_nearby(radius: float = 8.0, *, at_least: int = 1) -> Question:
    """It has `at_least` so many friends within `radius`, seen or not."""
    return _nearby("allies_nearby", FRIENDLY, radius, at_least)


def enemies_nearby(radius: float = 8.0, *, at_least: int = 1) -> Question:
    """It has `at_least` so many enemies within `radius`, seen or not."""
    return _nearby("enemies_nearby", HOSTILE, radius, at_least)


def _nearby(name: str, stance: int, radius: float, at_least: int) -> Question:
    check_amounts(name, radius=radius)
    check_range(name, 1, 1e9, at_least=at_least)
    if not isinstance(at_least, numbers.Integral):
        raise InvalidValueError(f"{name}: expected a whole number as at_least, got {at_least!r}")

    def holds(world: World, units: Batch) -> Mask:
        counts = count_nearby(world, units, radius, stance, int(at_least))
        if WITNESSES:
            add_detail(units, lambda _, place: details.headcount(counts[place], at_least, radius))
        return counts >= at_least

    return entry(name, holds, Position, Faction, plugins=[senses_plugin])


def compare(
    key: Column[Any],
    equals: bool | float | str | None = None,
    *,
    below: float | Column[Any] | None = None,
    above: float | Column[Any] | None = None,
    at_least: float | Column[Any] | None = None,
    at_most: float | Column[Any] | None = None,
) -> Question:
    """A column or a blackboard's key passes all of the tests that are given."""
    check_column("compare", "key", key)
    bounds = {"below": below, "above": above, "at_least": at_least, "at_most": at_most}
    bounds = {role: bound for role, bound in bounds.items() if bound is not None}
    if key.kind.shape:
        raise InvalidValueError(f"compare: {key} holds points. Use near({key}, distance).")
    if equals is None and not bounds:
        raise InvalidValueError("compare: expected one or more of equals, below, above, at_least and at_most")
    for role, bound in bounds.items():
        if not is_number(key):
            raise InvalidValueError(f"compare: {key} holds no numbers, so it takes equals and not {role}")
        if isinstance(bound, Column):
            fitting("compare", role, key, bound)
        else:
            check_range("compare", -math.inf, math.inf, **{role: bound})
    tests: list[tuple[Any, Any]] = [(_ORDERS[role], bound) for role, bound in bounds.items()]
    if equals is not None:
        tests.append((operator.eq, fitting("compare", "equals", key, equals)))

    def holds(world: World, units: Batch) -> Mask:
        values, passed = units[key], np.ones(len(units), np.bool_)
        for test, other in tests:
            passed &= test(values, read(units, other))
        return passed

    def detail(unit: Unit) -> str:
        asked = bounds | ({} if equals is None else {"equals": tests[-1][1]})
        wanted = (
            f"{role.replace('_', ' ')} {details.operand(unit, key, each)}" for role, each in asked.items()
        )
        return f"{details.reading(key, unit[key])}; wanted: {', '.join(wanted)}"

    return entry(f"compare({key})", holds, *owners(key, equals, *bounds.values()), detail=detail)


def is_not(condition: AnyQuestion) -> Question:
    """The condition does not hold."""
    (part,) = checked_parts("is_not", "condition", [condition])
    return made_of(
        f"not {name_of(part)}", lambda world, units: ~ask("is_not", part, world, units), [part], "not"
    )


def all_of(conditions: Sequence[AnyQuestion]) -> Question:
    """Every one of the conditions holds. A unit that fails one is not asked the rest."""
    return _joined("all_of", " and ", conditions, decisive=False)


def any_of(conditions: Sequence[AnyQuestion]) -> Question:
    """One or more of the conditions hold. A unit that passes one is not asked the rest."""
    return _joined("any_of", " or ", conditions, decisive=True)


def _joined(name: str, word: str, conditions: Sequence[AnyQuestion], decisive: bool) -> Question:
    parts = checked_parts(name, "condition", conditions)

    def holds(world: World, units: Batch) -> Mask:
        answers = np.full(len(units), not decisive)
        for part in parts:
            if asked := units.where(undecided := (answers != decisive) & world.exists(units)):
                answers[undecided] = ask(name, part, world, asked)
        return answers

    return made_of(f"({word.join(map(name_of, parts))})", holds, parts, word.strip())
