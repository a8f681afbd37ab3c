"""What encounters tell the rest of the game. Waves count from 1."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EncounterStarted:
    encounter: str
    reason: str  # entered, followed, at once, asked


@dataclass(frozen=True)
class EncounterEnded:
    encounter: str
    reason: str  # cleared, reset, stopped


@dataclass(frozen=True)
class WaveStarted:
    encounter: str
    wave: int
    waves: int
    title: str


@dataclass(frozen=True)
class WaveEnded:
    encounter: str
    wave: int
    reason: str  # beaten, time


@dataclass(frozen=True)
class EncounterSpawned:
    encounter: str
    wave: int
    archetype: str
    units: tuple[int, ...]
    reason: str  # wave, heavy, reinforcement


@dataclass(frozen=True)
class SpawnDelayed:
    """No spot was found. It is sent once, until one has been."""

    encounter: str
    archetype: str


@dataclass(frozen=True)
class ReinforcementsEnded:
    encounter: str
    wave: int
    reason: str  # heavies dead, used up, time


@dataclass(frozen=True)
class ArenaLocked:
    encounter: str


@dataclass(frozen=True)
class ArenaUnlocked:
    encounter: str
    reason: str  # cleared, reset, stopped, player outside, enemy outside, players dead, edited
