"""What one unit knows and is about, as titled lists of facts."""

import dataclasses
import enum
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rabble.components import (
    Awareness,
    BrainFSM,
    BTree,
    Covering,
    CoverStatus,
    Destination,
    Flanking,
    Health,
    Hearing,
    InSquad,
    Position,
    Sight,
    Squad,
    Targeting,
    TokenHolder,
    TokenPool,
    Travel,
    Weapon,
)
from rabble.components.combat import NEVER
from rabble.engine import NO_ENTITY, Angle, Component, Entity, Vec2, World
from rabble.engine.component import stored_name
from rabble.systems.decision.library import Brains
from rabble.systems.inspector.readings.columns import BUILT_IN, all_with, title_of
from rabble.systems.inspector.readings.routes import path_of
from rabble.systems.tokens import AttackTokens, count_tokens


@dataclass(frozen=True)
class Fact:
    """`entity` is one that the text names, and `share` a figure from 0 to 1 that suits a bar."""

    label: str
    text: str
    entity: int = NO_ENTITY
    share: float | None = None


def knowledge_of(world: World, entity: int) -> dict[str, list[Fact]]:
    """Only the sections that have something to say."""
    sections = {
        "Blackboard": _blackboard,
        "Squad": _squad,
        "Senses": _senses,
        "Token": _token,
        "Cover": _cover,
        "Path": _journey,
    }
    return {title: facts for title, read in sections.items() if (facts := list(read(world, entity)))}


def _blackboard(world: World, entity: int) -> Iterator[Fact]:
    named: set[type] = set()
    if brains := world._resources.get(Brains):
        machine, tree = world.try_get(entity, BrainFSM), world.try_get(entity, BTree)
        for brain in (machine and brains.plans.get(machine.machine), tree and brains.runners.get(tree.tree)):
            # Built-in words name the components that they work on, which are no blackboards.
            needs = brain.needs.needs if brain else ()
            named |= {kind for kind in needs if not kind.__module__.startswith(BUILT_IN)}
    for kind in world.component_types():
        if kind in named or stored_name(kind).startswith("blackboard "):
            yield from _fields(world, world.try_get(entity, kind))


def _squad(world: World, entity: int) -> Iterator[Fact]:
    if not (member := world.try_get(entity, InSquad)) or not member.name:
        return
    size = np.count_nonzero(world.query(InSquad)[InSquad.name] == member.name)
    yield Fact("name", f"{member.name} ({size:,} strong)")
    if squads := all_with(world, Squad):
        for holder in squads.where(squads[Squad.name] == member.name):
            for kind in world.component_types():
                if kind is not Squad:
                    yield from _fields(world, world.try_get(holder, kind))


def _fields(world: World, board: Any) -> Iterator[Fact]:
    is_key = " " in stored_name(type(board))  # a class that rules made for one key
    prefix = "" if is_key else f"{type(board).__name__}."
    if isinstance(board, Component):
        for column in board._fields:
            label, value = prefix + column.name, getattr(board, column.name)
            if column.holds is Entity:
                yield _who(world, label, value)
            else:
                yield Fact(label, f"{math.degrees(value):.0f}°" if column.holds is Angle else _plain(value))
    elif dataclasses.is_dataclass(board):
        for field in dataclasses.fields(board):
            yield Fact(prefix + field.name, _plain(getattr(board, field.name)))


def _senses(world: World, entity: int) -> Iterator[Fact]:
    if sight := world.try_get(entity, Sight):
        yield Fact("sight", f"{sight.range:g} cells, {math.degrees(sight.angle):.0f}° wide")
        if sight.target == NO_ENTITY:
            yield Fact("sees", "nobody")
        elif sight.visible:
            yield _who(world, "sees", sight.target, f", {sight.distance:.1f} away")
        else:
            yield _who(world, "lost sight of", sight.target)
            yield Fact("last seen", f"at {point(sight.last_seen)}, {_ago(world, sight.last_seen_tick)}")
    if aware := world.try_get(entity, Awareness):
        if aware.confidence > 0:
            yield _who(world, "aware of", aware.threat) if aware.threat else Fact("aware of", "a noise")
            when = _ago(world, aware.sensed_tick)
            yield Fact("believed at", f"{point(aware.place)}, by {_plain(aware.sense)}, {when}")
            yield Fact("confidence", f"{aware.confidence:.2f}", share=aware.confidence)
        else:
            yield Fact("aware of", "nothing")
    if (ears := world.try_get(entity, Hearing)) and ears.heard_tick != NEVER:
        yield Fact("last heard", f"at {point(ears.place)}, {_ago(world, ears.heard_tick)}")
    if (health := world.try_get(entity, Health)) and health.last_hit_tick != NEVER:
        yield _who(world, "last hit by", health.last_attacker, f", {_ago(world, health.last_hit_tick)}")
    if targeting := world.try_get(entity, Targeting):
        yield _who(world, "has claimed", targeting.target)
    if (weapon := world.try_get(entity, Weapon)) and weapon.target:
        yield _who(world, "attacks", weapon.target, ", in reach" if weapon.in_reach else ", out of reach")


def _token(world: World, entity: int) -> Iterator[Fact]:
    if holder := world.try_get(entity, TokenHolder):
        target = holder.held_for or world.get(entity, Weapon).target
        if holder.held_for:
            yield _who(world, "holds one for", target, f", taken {_ago(world, holder.since)}")
        elif target:
            yield _who(world, "waits for one of", target)
        else:
            yield Fact("holds", "none, and has no target")
        if holder.kind:
            yield Fact("kind", holder.kind)
        if world.try_get(target, TokenPool):
            yield _pool(world, "that pool", target, holder.kind)
    if world.try_get(entity, TokenPool):
        tuning = world._resources.get(AttackTokens)
        for kind in (tuning and tuning.kinds) or [""]:
            yield _pool(world, f"own {kind or 'pool'}", entity, kind)


def _pool(world: World, label: str, owner: int, kind: str) -> Fact:
    if AttackTokens in world._resources:
        size, held, resting = dataclasses.astuple(count_tokens(world, owner, kind))
    else:
        holders = all_with(world, TokenHolder)
        held = int(np.count_nonzero(holders[TokenHolder.held_for] == owner)) if holders else 0
        size, resting = world.get(owner, TokenPool).size, 0
    text = f"{held} of {size} held" + (f", {resting} resting" if resting else "")
    return Fact(label, text, share=min(held / max(size, 1), 1))


_COVER_STATUS = {CoverStatus.ASKED: "asked for", CoverStatus.REFUSED: "none was found"}


def _cover(world: World, entity: int) -> Iterator[Fact]:
    if cover := world.try_get(entity, Covering):
        if cover.status is CoverStatus.HELD:
            yield Fact(
                _plain(cover.use), f"at {point(cover.point)}, {'there' if cover.there else 'on its way'}"
            )
            yield Fact("exposure", f"{cover.exposure:.0%}", share=cover.exposure)
        else:
            yield Fact("point", _COVER_STATUS.get(cover.status, "holds none"))
    if (flank := world.try_get(entity, Flanking)) and flank.status is not CoverStatus.NONE:
        route = f"to {point(flank.end)}, side: {_plain(flank.side)}"
        yield Fact("flanking route", _COVER_STATUS.get(flank.status, route))


def _journey(world: World, entity: int) -> Iterator[Fact]:
    if (journey := world.try_get(entity, Destination)) is None:
        return
    if journey.status is Travel.IDLE:
        yield Fact("status", "it has no goal")
        return
    yield Fact("status", _plain(journey.status) + (", in formation" if journey.led else ""))
    away = math.dist(journey.goal, world.get(entity, Position).xy)
    yield Fact("goal", f"{point(journey.goal)}, {away:.1f} away")
    if not journey.reachable:
        yield Fact("out of reach", f"it gets as near as {point(journey.end)}")
    if len(line := path_of(world, entity)):
        length, turns = np.hypot(*np.diff(line, axis=0).T).sum(), max(len(line) - 2, 0)
        yield Fact("to walk", f"{length:.1f} cells, " + (f"turns: {turns}" if turns else "straight"))
    elif journey.asked_tick:
        yield Fact("route", f"asked for {_ago(world, journey.asked_tick - 1)}")
    if journey.detouring:
        yield Fact("detour", "round standing bodies")


def _who(world: World, label: str, entity: int, more: str = "") -> Fact:
    name = title_of(world, entity) if entity else "nobody"
    return Fact(label, name + more, entity if world.exists(entity) else NO_ENTITY)


def _ago(world: World, tick: int) -> str:
    return f"{(world.tick - tick) * world.dt:.1f} s ago"


def point(xy: Vec2) -> str:
    return f"({xy[0]:.1f}, {xy[1]:.1f})"


def _plain(value: object) -> str:
    match value:
        case enum.Enum():
            return value.name.lower().replace("_", " ")
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.6g}"
        case (float() as x, float() as y):
            return point((x, y))
    return f"{value!r:.200}"
