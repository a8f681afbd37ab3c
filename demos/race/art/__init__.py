"""Draws any race: the circuit, the cars, and the marks and smoke that they leave. None of it is state."""

from rabble.demos.race.art.camera import follow
from rabble.demos.race.art.plugin import art_plugin

__all__ = ["art_plugin", "follow"]
