"""One wave after another, and their reinforcements."""

import numpy as np

from rabble.components import Archetype, EncounterMember
from rabble.engine import Batch, World
from rabble.systems.encounters.events import ReinforcementsEnded, WaveEnded, WaveStarted
from rabble.systems.encounters.sending import send
from rabble.systems.encounters.state import EncounterRun, members_of
from rabble.systems.encounters.tuning import EncounterPlan, WavePlan, scaled


def advance(world: World, name: str, plan: EncounterPlan, run: EncounterRun) -> bool:
    """One tick. Returns whether the last wave is over and nobody is left."""
    if run.in_wave and run.wave > len(plan.waves):  # an edit has taken it away
        run.in_wave, run.reinforcing, run.due = False, False, []
    between_waves = not run.in_wave and run.wave < len(plan.waves)
    if between_waves and run.clock - run.since >= world.ticks(plan.waves[run.wave].delay):
        _begin_wave(world, name, plan, run)
    if run.in_wave:
        _fight(world, name, plan, plan.waves[run.wave - 1], run)
    run.clock += 1
    return not run.in_wave and run.wave >= len(plan.waves) and not members_of(world, name)


def _begin_wave(world: World, name: str, plan: EncounterPlan, run: EncounterRun) -> None:
    wave = plan.waves[run.wave]
    run.wave, run.in_wave, run.since, run.next_spawn = run.wave + 1, True, run.clock, run.clock
    run.due = [(kind, count, True) for kind, count in wave.heavies.items() if count]
    run.due += [(kind, scaled(world, plan, count), False) for kind, count in wave.units.items() if count]
    run.reinforcing, run.reinforced, run.next_reinforcement = wave.reinforcements is not None, 0, run.clock
    world.emit(WaveStarted(name, run.wave, len(plan.waves), wave.title))


def _fight(world: World, name: str, plan: EncounterPlan, wave: WavePlan, run: EncounterRun) -> None:
    if run.due and run.clock >= run.next_spawn:
        kind, count, heavy = run.due.pop(0)
        sent = send(world, name, plan, run, kind, min(count, plan.group), "heavy" if heavy else "wave")
        if count > sent:  # to the back, so that kinds are mixed, and one that can't fit holds up no other
            run.due.append((kind, count - sent, heavy))
    members = members_of(world, name)
    own = members.where(members[EncounterMember.wave] == run.wave)
    heavies_left = bool(own[EncounterMember.heavy].any()) or any(heavy for *_, heavy in run.due)
    timed_out = wave.seconds is not None and run.clock - run.since >= world.ticks(wave.seconds)

    if run.reinforcing:
        if reason := _why_no_more(world, plan, wave, run, heavies_left, timed_out):
            run.reinforcing = False
            world.emit(ReinforcementsEnded(name, run.wave, reason))
        else:
            _reinforce(world, name, plan, wave, run, own)
    beaten = not (run.due or run.reinforcing or heavies_left) and len(members) <= wave.leftover
    if beaten or timed_out:
        run.in_wave, run.since, run.due = False, run.clock, []
        world.emit(WaveEnded(name, run.wave, "beaten" if beaten else "time"))


def _why_no_more(
    world: World, plan: EncounterPlan, wave: WavePlan, run: EncounterRun, heavies_left: bool, timed_out: bool
) -> str:
    if any(wave.heavies.values()) and not heavies_left:
        return "heavies dead"
    supply = wave.reinforcements
    if supply is None or (supply.total is not None and run.reinforced >= scaled(world, plan, supply.total)):
        return "used up"
    return "time" if timed_out else ""


def _reinforce(
    world: World, name: str, plan: EncounterPlan, wave: WavePlan, run: EncounterRun, own: Batch
) -> None:
    supply = wave.reinforcements
    assert supply is not None
    kinds = world.gather(Archetype.name, own.ids, default="")
    lacking = {
        kind: scaled(world, plan, count)
        - int(np.count_nonzero(kinds == kind))
        - sum(waiting for each, waiting, _ in run.due if each == kind)
        for kind, count in supply.units.items()
    }
    short = [kind for kind, count in lacking.items() if count > 0]
    if not short:
        run.next_reinforcement = run.clock + 1 + world.ticks(supply.every)
    elif run.clock >= max(run.next_reinforcement, run.next_spawn):
        kind = short[world.rng("encounters").integers(len(short))]
        count = min(lacking[kind], plan.group)
        if supply.total is not None:
            count = min(count, scaled(world, plan, supply.total) - run.reinforced)
        if sent := send(world, name, plan, run, kind, count, "reinforcement"):
            run.reinforced += sent
            run.next_reinforcement = run.clock + world.ticks(supply.every)
