"""Everything that the player sees and does. It reads the game, and changes it only by sending commands."""

from rabble.demos.skirmish.ui.plugin import ui_plugin, watch_only
from rabble.demos.skirmish.ui.start import title

__all__ = ["title", "ui_plugin", "watch_only"]
