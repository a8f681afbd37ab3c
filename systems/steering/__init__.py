"""Steering: seek, arrive, collision avoidance, and walls that no unit enters."""

from rabble.systems.steering.bare import orca_velocities
from rabble.systems.steering.plugin import steering_plugin

__all__ = ["orca_velocities", "steering_plugin"]
