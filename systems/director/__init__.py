"""Directors, which decide what is sent against the players, and where it may appear."""

from rabble.systems.director.distances import distance_field, walking_distances
from rabble.systems.director.pacing.events import (
    KindUnlocked,
    MobSent,
    MobWithheld,
    PacingPhaseChanged,
    TrendChanged,
)
from rabble.systems.director.pacing.filling import fill_mob
from rabble.systems.director.pacing.plugin import PacingDirector
from rabble.systems.director.pacing.rating import rate_players
from rabble.systems.director.pacing.state import MobMember, PacingCurve, PacingPhase, PacingState
from rabble.systems.director.pacing.tuning import MobKind, Pacing
from rabble.systems.director.placing import find_spots
from rabble.systems.director.viewing import in_view

__all__ = [
    "KindUnlocked",
    "MobKind",
    "MobMember",
    "MobSent",
    "MobWithheld",
    "Pacing",
    "PacingCurve",
    "PacingDirector",
    "PacingPhase",
    "PacingPhaseChanged",
    "PacingState",
    "TrendChanged",
    "distance_field",
    "fill_mob",
    "find_spots",
    "in_view",
    "rate_players",
    "walking_distances",
]
