"""Encounters: waves, arenas that lock, and reinforcements."""

from rabble.systems.encounters.events import (
    ArenaLocked,
    ArenaUnlocked,
    EncounterEnded,
    EncounterSpawned,
    EncounterStarted,
    ReinforcementsEnded,
    SpawnDelayed,
    WaveEnded,
    WaveStarted,
)
from rabble.systems.encounters.places import name_places
from rabble.systems.encounters.plugin import encounters_plugin
from rabble.systems.encounters.running import start_encounter, stop_encounter
from rabble.systems.encounters.state import EncounterRun, EncounterStatus, encounter_members, encounter_run
from rabble.systems.encounters.tuning import EncounterPlan, Encounters, Reinforcements, WavePlan

__all__ = [
    "ArenaLocked",
    "ArenaUnlocked",
    "EncounterEnded",
    "EncounterPlan",
    "EncounterRun",
    "EncounterSpawned",
    "EncounterStarted",
    "EncounterStatus",
    "Encounters",
    "Reinforcements",
    "ReinforcementsEnded",
    "SpawnDelayed",
    "WaveEnded",
    "WavePlan",
    "WaveStarted",
    "encounter_members",
    "encounter_run",
    "encounters_plugin",
    "name_places",
    "start_encounter",
    "stop_encounter",
]
