"""When encounters start, pause and end."""

import numpy as np

from rabble.components import Position, Protagonist, Steering
from rabble.engine import Batch, World
from rabble.systems.director.distances import living_protagonists
from rabble.systems.encounters.events import EncounterEnded, EncounterStarted
from rabble.systems.encounters.gates import Mask, arena_of, lock, unlock
from rabble.systems.encounters.places import area_named, boxes_named, gaps_to
from rabble.systems.encounters.sending import hunt
from rabble.systems.encounters.state import (
    EncounterRun,
    EncounterRuns,
    EncounterStatus,
    members_of,
    plan_named,
)
from rabble.systems.encounters.tuning import EncounterPlan, Encounters
from rabble.systems.encounters.waves import advance
from rabble.systems.living import living

_UNDER_WAY = (EncounterStatus.RUNNING, EncounterStatus.PAUSED)


def start_encounter(world: World, name: str) -> None:
    """Start it from its first wave, whatever it waits for and even if it is over. One under way goes on."""
    plan_named(world, name, "start_encounter")
    if _run_named(world, name).status not in _UNDER_WAY:
        _start(world, name, "asked")


def stop_encounter(world: World, name: str, *, despawn: bool = False) -> None:
    """Open its gates and send no more, until it is started again."""
    plan_named(world, name, "stop_encounter")
    if despawn:
        world.despawn(members_of(world, name))
    _end(world, name, EncounterStatus.STOPPED, "stopped")


def run_encounters(world: World, dt: float) -> None:
    plans, runs = world.resource(Encounters).plans, world.resource(EncounterRuns).by_name
    for name in [name for name in runs if name not in plans]:  # an edit has taken it away
        _end(world, name, EncounterStatus.STOPPED, "stopped")
        del runs[name]
    for name, plan in plans.items():
        if name not in runs:
            _check_places(world, name, plan)
        waiting = _run_named(world, name).status is EncounterStatus.WAITING
        if waiting and (reason := _why_start(world, name, plan)):
            _start(world, name, reason)
        if (run := runs[name]).status is EncounterStatus.RUNNING:
            if advance(world, name, plan, run):
                _end(world, name, EncounterStatus.CLEARED, "cleared")
            else:
                hunt(world, name, plan, run)


def check_edit(world: World, before: Encounters, after: Encounters) -> None:
    for name, plan in after.plans.items():
        if plan != before.plans.get(name):
            _check_places(world, name, plan)


def keep_arenas(world: World, dt: float) -> None:
    """After all that moves a body, so that what it finds still holds when the gates shut."""
    plans = world.resource(Encounters).plans
    for name, run in world.resource(EncounterRuns).by_name.items():
        if run.status in _UNDER_WAY and name in plans:
            _keep(world, name, plans[name], run)


def _keep(world: World, name: str, plan: EncounterPlan, run: EncounterRun) -> None:
    heroes, arena = living_protagonists(world), arena_of(world, name, plan)
    inside = arena.holds(heroes[Position.xy]) if arena else _in_area(world, name, plan, heroes)
    left = not inside.any() and bool(plan.area or world.query(Protagonist))
    # One that was started from afar has not been left before anybody came.
    if left and plan.when_left == "reset" and run.status is EncounterStatus.RUNNING and run.entered:
        world.despawn(members_of(world, name))
        _end(world, name, EncounterStatus.WAITING, "reset")
        return
    run.entered |= not left
    run.status = EncounterStatus.PAUSED if left and plan.when_left != "continue" else EncounterStatus.RUNNING

    if arena is None or (run.locked and run.doors != plan.doors):
        unlock(world, name, run, "edited")
    elif not heroes:
        unlock(world, name, run, "players dead")
    elif not inside.all():
        unlock(world, name, run, "player outside")
    elif not arena.holds(members_of(world, name).having(Position)[Position.xy]).all():
        unlock(world, name, run, "enemy outside")
    elif not (
        run.locked or arena.blocked_by(world, heroes) or arena.blocked_by(world, living(world, Steering))
    ):
        lock(world, name, plan, run)


def _in_area(world: World, name: str, plan: EncounterPlan, heroes: Batch) -> Mask:
    if not plan.area:
        return np.ones(len(heroes), np.bool_)
    return np.equal(gaps_to(heroes[Position.xy], area_named(world, plan.area, name)), 0)


def _why_start(world: World, name: str, plan: EncounterPlan) -> str:
    if plan.manual or (plan.after and _run_named(world, plan.after).status is not EncounterStatus.CLEARED):
        return ""
    heroes = living_protagonists(world)
    if not plan.area:
        return "" if not heroes and world.query(Protagonist) else "followed" if plan.after else "at once"
    if not (inside := _in_area(world, name, plan, heroes)).any():
        return ""
    if (arena := arena_of(world, name, plan)) is None:
        return "entered"
    all_in = inside.all() and arena.holds(heroes[Position.xy]).all() and not arena.blocked_by(world, heroes)
    return "entered" if all_in else ""


def _check_places(world: World, name: str, plan: EncounterPlan) -> None:
    """At the start, so that a slip does not wait for the last wave."""
    names = [plan.area] * bool(plan.area) + plan.at + [place for wave in plan.waves for place in wave.at]
    boxes_named(world, names, name)
    arena_of(world, name, plan)


def _run_named(world: World, name: str) -> EncounterRun:
    runs = world.resource(EncounterRuns).by_name
    if name not in runs:
        runs[name] = EncounterRun()
    return runs[name]


def _start(world: World, name: str, reason: str) -> None:
    attempts = _run_named(world, name).attempts + 1
    run = EncounterRun(EncounterStatus.RUNNING, attempts=attempts, entered=reason == "entered")
    world.resource(EncounterRuns).by_name[name] = run
    world.emit(EncounterStarted(name, reason))


def _end(world: World, name: str, status: EncounterStatus, reason: str) -> None:
    run = _run_named(world, name)
    unlock(world, name, run, reason)
    if run.status in _UNDER_WAY:
        world.emit(EncounterEnded(name, reason))
    run.status, run.in_wave, run.reinforcing, run.due = status, False, False, []
    if status is EncounterStatus.WAITING:
        run.wave = 0
