"""The skirmish's pictures, all painted by code. Nothing is painted until a frame is drawn."""

from rabble.demos.skirmish.art.looks import rig
from rabble.demos.skirmish.art.plugin import art_plugin, minimap, scenery_plugin

__all__ = ["art_plugin", "minimap", "rig", "scenery_plugin"]
