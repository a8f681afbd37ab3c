"""What a newcomer might do next."""

import math

import numpy as np

from rabble.components import Depot, Footprint, Labourer, Position, ProductionQueue
from rabble.demos.skirmish.state import BLUE, Match
from rabble.demos.skirmish.ui.state import Desk
from rabble.demos.skirmish.ui.things import fighters, idle_workers, kinds_of, of_team
from rabble.engine import World
from rabble.systems.economy import Economy, planned_sites, supply
from rabble.systems.fog import sightings

_LASTS = 360  # seconds of the game, after which only a lack of farms or of mines is pointed out
_BESIDE = 14  # cells


def advice(world: World) -> str:
    economy, room = world.resource(Economy), supply(world, BLUE)
    begun = kinds_of(world, of_team(world, world.query(Footprint)))
    begun += [site.archetype for site in planned_sites(world, BLUE)]
    coming = sum(economy.catalogue[kind].provides for kind in begun if kind in economy.catalogue)
    crew = of_team(world, world.query(Labourer))
    training = int(of_team(world, world.query(Depot, ProductionQueue))[ProductionQueue.length].sum())
    if room.used + 1 >= max(room.limit, coming) and room.limit < economy.supply_limit:
        return "Little room for more people: select a peasant and build a farm"
    if _needs_another_mine(world):
        return "Your gold is running out: find another mine, and build a hall beside it"
    if world.tick * world.dt > _LASTS:
        return ""
    if idle_workers(world):
        return "Peasants are idle: select them, and right-click a mine or a tree"
    if len(crew) + training < 8:
        return "Click your hall and train more peasants"
    if "wood" in economy.goods and "wood" not in crew[Labourer.good].tolist():
        return "Buildings need wood: select a few peasants, and right-click a tree"
    if "barracks" in economy.catalogue and "barracks" not in begun:
        return "Select a peasant and build a barracks, before red comes"
    if len(fighters(world)) < 4:
        return "Train troops at the barracks once it stands, and more peasants meanwhile"
    if world.resource(Match).terrain == "islands" and "dock" in economy.catalogue and "dock" not in begun:
        return "Red is across the water: build a dock on the shore, then boats"
    known = sightings(world, BLUE)
    return "" if (known.fixed & known.hostile).any() else "Find red, and destroy every building"


def _needs_another_mine(world: World) -> bool:
    """Until a hall stands, or is planned, by a mine that is not known to be low."""
    if not (low := world.resource(Desk).low_mines):
        return False
    known = sightings(world, BLUE)
    mines = known.position[(known.archetype == "mine") & ~np.isin(known.ids, sorted(low))]
    halls = of_team(world, world.query(Depot, Position))[Position.xy].tolist()
    halls += [site.cell for site in planned_sites(world, BLUE) if site.archetype == "hall"]
    return not any(math.dist(mine, hall) < _BESIDE for mine in mines.tolist() for hall in halls)
