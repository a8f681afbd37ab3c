"""Fog of war: what each faction sees and remembers, and how that is drawn."""

from rabble.systems.fog.drawing import FOG_ORDER, is_shown, show_fog, shown_entities, shown_faction
from rabble.systems.fog.looking import reveal
from rabble.systems.fog.plugin import fog_plugin
from rabble.systems.fog.queries import (
    Sightings,
    explored_cells,
    is_explored,
    is_visible,
    sightings,
    visible_cells,
    visible_entities,
)
from rabble.systems.fog.state import FogOfWar, has_fog
from rabble.systems.fog.views import field_of_view

__all__ = [
    "FOG_ORDER",
    "FogOfWar",
    "Sightings",
    "explored_cells",
    "field_of_view",
    "fog_plugin",
    "has_fog",
    "is_explored",
    "is_shown",
    "is_visible",
    "reveal",
    "show_fog",
    "shown_entities",
    "shown_faction",
    "sightings",
    "visible_cells",
    "visible_entities",
]
