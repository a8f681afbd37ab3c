"""Infighting: stray hits turn allies on each other, for a while."""

from rabble.systems.infighting.events import FeudBegan, FeudEnded, WarBegan, WarEnded
from rabble.systems.infighting.plugin import infighting_plugin, is_feuding
from rabble.systems.infighting.state import Grievances
from rabble.systems.infighting.tuning import FeudResponse, FeudRule, Infighting

__all__ = [
    "FeudBegan",
    "FeudEnded",
    "FeudResponse",
    "FeudRule",
    "Grievances",
    "Infighting",
    "WarBegan",
    "WarEnded",
    "infighting_plugin",
    "is_feuding",
]
