"""Directors, which decide what is sent against the players, and where it may appear."""

from rabble.systems.director.distances import distance_field, walking_distances
from rabble.systems.director.placing import find_spots
from rabble.systems.director.viewing import in_view

__all__ = [
    "distance_field",
    "find_spots",
    "in_view",
    "walking_distances",
]
