"""What a newcomer might do next."""

from rabble.components import Depot, Footprint, Labourer, ProductionQueue
from rabble.demos.skirmish.state import BLUE, Match
from rabble.demos.skirmish.ui.things import fighters, idle_workers, kinds_of, of_team
from rabble.engine import World
from rabble.systems.economy import Economy, planned_sites, supply
from rabble.systems.fog import sightings

_LASTS = 360  # seconds of the game, after which only a lack of farms is pointed out


def advice(world: World) -> str:
    economy, room = world.resource(Economy), supply(world, BLUE)
    begun = kinds_of(world, of_team(world, world.query(Footprint)))
    begun += [site.archetype for site in planned_sites(world, BLUE)]
    coming = sum(economy.catalogue[kind].provides for kind in begun if kind in economy.catalogue)
    crew = of_team(world, world.query(Labourer))
    training = int(of_team(world, world.query(Depot, ProductionQueue))[ProductionQueue.length].sum())
    if room.used + 1 >= max(room.limit, coming) and room.limit < economy.supply_limit:
        return "Little room for more people: select a peasant and build a farm"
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
