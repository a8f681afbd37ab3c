"""What is near, what lies in the line of sight, and the plugin that lets units see their enemies."""

from rabble.systems.perception.plugin import perception_plugin
from rabble.systems.perception.rays import RayHit, RayHits, line_of_sight, raycast
from rabble.systems.perception.spatial import Matches, SpatialIndex

__all__ = ["Matches", "RayHit", "RayHits", "SpatialIndex", "line_of_sight", "perception_plugin", "raycast"]
