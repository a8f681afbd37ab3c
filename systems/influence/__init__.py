"""Influence maps: who holds the ground, as each faction knows it, for commanders, routes and brains."""

from rabble.systems.influence.drawing import draw_influence
from rabble.systems.influence.layers import threat_layer
from rabble.systems.influence.maps import Influence, influence, spread_influence
from rabble.systems.influence.plugin import influence_plugin
from rabble.systems.influence.state import InfluenceMaps
from rabble.systems.influence.vocabulary import (
    go_to_front,
    go_to_weak_spot,
    odds_here,
    outmatched,
    seek_safety,
    support_here,
    threat_here,
    threatened,
)

__all__ = [
    "Influence",
    "InfluenceMaps",
    "draw_influence",
    "go_to_front",
    "go_to_weak_spot",
    "influence",
    "influence_plugin",
    "odds_here",
    "outmatched",
    "seek_safety",
    "spread_influence",
    "support_here",
    "threat_here",
    "threat_layer",
    "threatened",
]
