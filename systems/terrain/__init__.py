"""Reads a map as a player does: its regions, chokepoints and islands, and where to build, jump, hide and watch."""

from rabble.systems.terrain.analysis import TerrainAnalysis
from rabble.systems.terrain.features import (
    BaseSite,
    Chokepoint,
    DepositCluster,
    Fortification,
    Island,
    Region,
    Spot,
    ThinObstacle,
    Way,
)
from rabble.systems.terrain.settings import TerrainSettings
from rabble.systems.terrain.surveying import analyse_terrain

__all__ = [
    "BaseSite",
    "Chokepoint",
    "DepositCluster",
    "Fortification",
    "Island",
    "Region",
    "Spot",
    "TerrainAnalysis",
    "TerrainSettings",
    "ThinObstacle",
    "Way",
    "analyse_terrain",
]
