"""Steering behaviours, blended by weight and priority: seek, flee, wander, flock and the rest."""

from rabble.systems.behaviours.plugin import add_behaviour, behaviours_plugin
from rabble.systems.behaviours.state import set_track

__all__ = ["add_behaviour", "behaviours_plugin", "set_track"]
