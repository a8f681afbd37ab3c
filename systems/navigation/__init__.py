"""Paths and flow fields on the grid, and the plugin that leads units along them."""

from rabble.systems.navigation.fields import FlowField, flow_directions, flow_field
from rabble.systems.navigation.orders import MoveTo, Stop, move_to, stop
from rabble.systems.navigation.plugin import navigation_plugin
from rabble.systems.navigation.search import GridPath, Heuristic, PathStatus, SearchMethod, find_path
from rabble.systems.navigation.smoothing import SmoothPath, smooth_path
from rabble.systems.navigation.terrain import connected_regions

__all__ = [
    "FlowField",
    "GridPath",
    "Heuristic",
    "MoveTo",
    "PathStatus",
    "SearchMethod",
    "SmoothPath",
    "Stop",
    "connected_regions",
    "find_path",
    "flow_directions",
    "flow_field",
    "move_to",
    "navigation_plugin",
    "smooth_path",
    "stop",
]
