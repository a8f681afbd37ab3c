"""Racing: tracks, cars with tyres that can skid, races, and drivers who follow rules or act out a plan."""

from rabble.systems.racing.drawing import draw_racing
from rabble.systems.racing.events import (
    Bumped,
    CarFinished,
    FalseStart,
    LapCompleted,
    MistakeMade,
    PlanImpossible,
    RaceStarted,
    Skidded,
)
from rabble.systems.racing.neural_driver import check_driver
from rabble.systems.racing.planning import earliest_finish
from rabble.systems.racing.plugin import racing_plugin
from rabble.systems.racing.race import Race, place_cars, race_is_over, race_time, standings, start_race
from rabble.systems.racing.senses import ROAD_SENSES, sense_road
from rabble.systems.racing.tracks import (
    Line,
    Located,
    Road,
    Samples,
    Sector,
    Shortcut,
    Surface,
    Track,
    generate_track,
    load_track,
)

__all__ = [
    "ROAD_SENSES",
    "Bumped",
    "CarFinished",
    "FalseStart",
    "LapCompleted",
    "Line",
    "Located",
    "MistakeMade",
    "PlanImpossible",
    "Race",
    "RaceStarted",
    "Road",
    "Samples",
    "Sector",
    "Shortcut",
    "Skidded",
    "Surface",
    "Track",
    "check_driver",
    "draw_racing",
    "earliest_finish",
    "generate_track",
    "load_track",
    "place_cars",
    "race_is_over",
    "race_time",
    "racing_plugin",
    "sense_road",
    "standings",
    "start_race",
]
