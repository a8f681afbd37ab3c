"""The skirmish's pictures, all painted by code. Nothing is painted until a frame is drawn."""

from rabble.demos.skirmish.art.plugin import art_plugin, minimap, rig

__all__ = ["art_plugin", "minimap", "rig"]
