"""The battle's pictures, all painted by code. Nothing is painted until a frame is drawn."""

from rabble.demos.rts.art.palette import TEAM_COLORS
from rabble.demos.rts.art.plugin import art_plugin, minimap

__all__ = ["TEAM_COLORS", "art_plugin", "minimap"]
