"""Reads a map as a player does: regions, chokepoints and islands, and where to build, hide and watch."""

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
from rabble.systems.terrain.picture import terrain_picture
from rabble.systems.terrain.reading import load_terrain
from rabble.systems.terrain.settings import TerrainSettings
from rabble.systems.terrain.surveying import analyse_terrain
from rabble.systems.terrain.writing import save_terrain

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
    "load_terrain",
    "save_terrain",
    "terrain_picture",
]
