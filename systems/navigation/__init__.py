"""Paths and flow fields on the grid, and the plugin that leads units along them."""

from rabble.systems.navigation.fields import FlowField, flow_directions, flow_field
from rabble.systems.navigation.orders import MoveTo, Stop, move_to, stop
from rabble.systems.navigation.plugin import navigation_plugin
from rabble.systems.navigation.search import GridPath, PathStatus, find_path
from rabble.systems.navigation.terrain import connected_regions

__all__ = [
    "FlowField",
    "GridPath",
    "MoveTo",
    "PathStatus",
    "Stop",
    "connected_regions",
    "find_path",
    "flow_directions",
    "flow_field",
    "move_to",
    "navigation_plugin",
    "stop",
]
