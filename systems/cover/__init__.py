"""Cover, firing positions, flanking routes and tactics: as words for brains, and as queries."""

from rabble.systems.cover.approaching import flank, rush, sneak
from rabble.systems.cover.choosing import TacticChosen, tactics
from rabble.systems.cover.drawing import draw_cover
from rabble.systems.cover.holding import ambush, exposed, hold_firing_position, in_cover, take_cover
from rabble.systems.cover.plugin import CoverChosen, CoverLeft, FlankChosen, cover_plugin
from rabble.systems.cover.points import CoverChoices, best_cover, exposure, find_cover_points
from rabble.systems.cover.routes import FlankRoute, find_flank, flank_routes
from rabble.systems.cover.tuning import CoverTuning

__all__ = [
    "CoverChoices",
    "CoverChosen",
    "CoverLeft",
    "CoverTuning",
    "FlankChosen",
    "FlankRoute",
    "TacticChosen",
    "ambush",
    "best_cover",
    "cover_plugin",
    "draw_cover",
    "exposed",
    "exposure",
    "find_cover_points",
    "find_flank",
    "flank",
    "flank_routes",
    "hold_firing_position",
    "in_cover",
    "rush",
    "sneak",
    "tactics",
    "take_cover",
]
