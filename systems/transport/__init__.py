"""Boats that take units aboard, and land them on another shore."""

from rabble.systems.transport.commands import Board, Boarded, Landed, Unload, passengers
from rabble.systems.transport.plugin import transport_plugin

__all__ = ["Board", "Boarded", "Landed", "Unload", "passengers", "transport_plugin"]
