"""Spawning an encounter's units, and telling them where the players are."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import Awareness, Collider, EncounterMember, Position, Steering
from rabble.engine import Batch, World
from rabble.systems.director import find_spots
from rabble.systems.director.bodies import PLAIN_RADIUS
from rabble.systems.director.distances import Floats, living_protagonists
from rabble.systems.encounters.events import EncounterSpawned, SpawnDelayed
from rabble.systems.encounters.gates import arena_of
from rabble.systems.encounters.places import area_named, boxes_named, gaps_to
from rabble.systems.encounters.state import EncounterRun, members_of
from rabble.systems.encounters.tuning import EncounterPlan
from rabble.systems.rules import archetype, spawn_batch
from rabble.systems.senses import inform

_RETRY = 0.5  # seconds, at least, after a search that found nothing
_SPREAD = 8.0  # cells, beyond what its bodies need; where there is less room, a smaller group comes


def send(
    world: World, name: str, plan: EncounterPlan, run: EncounterRun, kind: str, count: int, reason: str
) -> int:
    """Returns how many have come."""
    spots = _spots(world, name, plan, run, _radius_of(world, kind), count)
    run.next_spawn = run.clock + max(world.ticks(max(plan.interval, _RETRY * (spots is None))), 1)
    if spots is None:
        if not run.delayed:
            world.emit(SpawnDelayed(name, kind))
        run.delayed = True
        return 0
    run.delayed = False
    member = EncounterMember(name, run.wave, heavy=reason == "heavy")
    units = spawn_batch(world, kind, len(spots), member, {Position.xy: spots})
    world.emit(EncounterSpawned(name, run.wave, kind, tuple(units.ids.tolist()), reason))
    return len(units)


def _spots(
    world: World, name: str, plan: EncounterPlan, run: EncounterRun, radius: float, count: int
) -> Floats | None:
    arena, entries = arena_of(world, name, plan), plan.waves[run.wave - 1].at or plan.at
    boxes, reach = boxes_named(world, entries, name), plan.within
    if not entries and plan.area:
        boxes, reach = area_named(world, plan.area, name), 0.0

    def allowed(points: Floats) -> NDArray[np.bool_]:
        fit = gaps_to(points, boxes) <= reach if boxes else np.ones(len(points), np.bool_)
        return fit & arena.holds(points) & (gaps_to(points, arena.gates) >= radius) if arena else fit

    corners = np.array(boxes).reshape(-1, 2, 2)
    halves = np.hypot(*(corners[:, 1] - corners[:, 0]).T) / 2
    band = plan.nearest, math.inf if plan.farthest is None else plan.farthest
    while True:
        spots = find_spots(
            world, count, radius, distance=band,
            hidden=plan.hidden, near=corners.mean(axis=1) if boxes else None,
            within=float(halves.max(initial=0)) + reach, allowed=allowed,
            spread=_SPREAD + 2 * radius * math.sqrt(count), rng=world.rng("encounters"),
        )  # fmt: skip
        if spots is not None or count == 1:
            return spots
        count //= 2


def _radius_of(world: World, kind: str) -> float:
    blueprint = archetype(world, kind)
    has = blueprint.component_types
    radius = blueprint.get(Steering).radius if Steering in has else 0.0
    if Collider in has and not (shape := blueprint.get(Collider)).trigger:
        radius = max(radius, math.hypot(*shape.size) / 2 or shape.radius)
    return radius or PLAIN_RADIUS


def hunt(world: World, name: str, plan: EncounterPlan, run: EncounterRun) -> None:
    """Now and then, all that see no enemy hear of the nearest player. One that knows nothing, at once."""
    if plan.hunt is None or not (heroes := living_protagonists(world)):
        return
    units = members_of(world, name).having(Awareness)
    due = run.clock % max(world.ticks(plan.hunt), 1) == 0
    if units := units.where(~units[Awareness.in_sight] if due else units[Awareness.confidence] == 0):
        _tell(world, units, heroes)


def _tell(world: World, units: Batch, heroes: Batch) -> None:
    apart = units[Position.xy][:, None] - heroes[Position.xy]
    nearest = np.hypot(apart[..., 0], apart[..., 1]).argmin(axis=1)
    inform(world, units, heroes[Position.xy][nearest], heroes.ids[nearest])
