"""How intense the fight is, and the four phases that follow from that."""

import numpy as np

from rabble.components import Health, Position, Protagonist
from rabble.engine import Batch, World
from rabble.systems.combat import Died, Hit
from rabble.systems.director.pacing.events import PacingPhaseChanged
from rabble.systems.director.pacing.rating import are_hostile, nearest_players
from rabble.systems.director.pacing.state import PacingPhase, PacingState
from rabble.systems.director.pacing.tuning import Pacing


def feel_the_fight(world: World) -> None:
    """Wounds, and enemies who die close by, raise the intensity. It must run at every tick."""
    tuning, state, players = world.resource(Pacing), world.resource(PacingState), world.query(Protagonist)
    victims, damage = world.event_arrays(Hit, "target", "damage")
    places, factions = world.event_arrays(Died, "position", "faction")
    rise = 0.0
    if len(victims):
        ours = np.isin(victims, players.ids)
        whole = np.maximum(world.gather(Health.maximum, victims[ours], default=1e30), 1e-9)
        rise += tuning.wound_intensity * float((np.clip(damage[ours], 0, 1e30) / whole).sum())
    if len(places):
        names, which = np.unique(np.asarray(factions, str), return_inverse=True)
        near = nearest_players(world, np.asarray(places.tolist()))[1] <= tuning.near
        rise += tuning.kill_intensity * int((near & are_hostile(world, names.tolist()).take(which)).sum())
    state.intensity = min(state.intensity + rise / len(players), 1.0)


def turn_the_cycle(world: World) -> None:
    """It runs at every tick, so that a phase lasts no longer than its span allows."""
    tuning, state = world.resource(Pacing), world.resource(PacingState)
    if not (reason := _why_it_ends(world, tuning, state)):
        return
    state.phase, state.phase_since = PacingPhase((state.phase + 1) % len(PacingPhase)), state.clock
    span = {PacingPhase.PEAK: tuning.peak, PacingPhase.RELAX: tuning.relax}.get(state.phase)
    state.phase_length = world.ticks(world.rng("pacing cycle").uniform(*span)) if span else 0
    world.emit(PacingPhaseChanged(state.phase, reason))


def calm_down(world: World, enemies: Batch, seconds: float) -> None:
    tuning, state = world.resource(Pacing), world.resource(PacingState)
    if not (nearest_players(world, enemies[Position.xy])[1] <= tuning.near).any():
        state.intensity = max(state.intensity - tuning.calming * seconds, 0.0)


def _why_it_ends(world: World, tuning: Pacing, state: PacingState) -> str:
    lasted = state.clock - state.phase_since
    match state.phase:
        case PacingPhase.BUILD_UP if state.intensity >= 1 - 1e-9:
            return "the intensity has reached 1"
        case PacingPhase.BUILD_UP if lasted >= world.ticks(tuning.longest_build_up):
            return f"the build-up has lasted its longest, {tuning.longest_build_up:g} s"
        case PacingPhase.FADE if state.intensity <= tuning.calm:
            return f"the intensity is down to {state.intensity:.2f}"
        case PacingPhase.FADE if lasted >= world.ticks(tuning.longest_fade):
            return f"the fade has lasted its longest, {tuning.longest_fade:g} s"
        case PacingPhase.PEAK | PacingPhase.RELAX if lasted >= state.phase_length:
            return f"the {state.phase.name.lower()} has had its {lasted * world.dt:.1f} s"
    return ""
