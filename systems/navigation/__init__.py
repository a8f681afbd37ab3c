"""Paths and flow fields on the grid, and the plugin that leads units along them."""

from rabble.systems.navigation.fields import FlowField, flow_field
from rabble.systems.navigation.search import GridPath, PathStatus, find_path
from rabble.systems.navigation.terrain import connected_regions

__all__ = ["FlowField", "GridPath", "PathStatus", "connected_regions", "find_path", "flow_field"]
