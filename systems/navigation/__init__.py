"""Paths and flow fields on the grid, and the plugin that leads units along them."""

from importlib import import_module
from typing import TYPE_CHECKING

from rabble.systems.movement import Movement, add_movements
from rabble.systems.navigation.fields import FlowField, flow_directions, flow_field
from rabble.systems.navigation.following.plugin import close_way, current_way, open_way, way_ahead
from rabble.systems.navigation.following.state import LinkCrossed, LinkEntered
from rabble.systems.navigation.orders import MoveTo, Stop, move_to, stop
from rabble.systems.navigation.plugin import navigation_plugin
from rabble.systems.navigation.search import GridPath, Heuristic, PathStatus, SearchMethod, find_path
from rabble.systems.navigation.smoothing import SmoothPath, smooth_path
from rabble.systems.navigation.terrain import connected_regions

if TYPE_CHECKING:
    from rabble.systems.navigation.crowding import mark_crowding
    from rabble.systems.navigation.potentials import Climb, PotentialField
    from rabble.systems.navigation.travellers import grid_for
    from rabble.systems.navigation.waypoints import WaypointGraph, WaypointPath

__all__ = [
    "Climb",
    "FlowField",
    "GridPath",
    "Heuristic",
    "LinkCrossed",
    "LinkEntered",
    "MoveTo",
    "Movement",
    "PathStatus",
    "PotentialField",
    "SearchMethod",
    "SmoothPath",
    "Stop",
    "WaypointGraph",
    "WaypointPath",
    "add_movements",
    "close_way",
    "connected_regions",
    "current_way",
    "find_path",
    "flow_directions",
    "flow_field",
    "grid_for",
    "mark_crowding",
    "move_to",
    "navigation_plugin",
    "open_way",
    "smooth_path",
    "stop",
    "way_ahead",
]

# The module of each name that is imported on first use, so that a game without it launches no slower.
_LAZY = {
    "Climb": "potentials",
    "PotentialField": "potentials",
    "WaypointGraph": "waypoints",
    "WaypointPath": "waypoints",
    "grid_for": "travellers",
    "mark_crowding": "crowding",
}

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
