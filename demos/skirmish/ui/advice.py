"""What a newcomer might do next. It stands where the selection's details would."""

from rabble.components import Footprint, Labourer
from rabble.demos.rts.ui.pen import GOLD, MARGIN, Pen
from rabble.demos.skirmish.state import BLUE, Match
from rabble.demos.skirmish.ui.things import fighters, idle_workers, kinds_of, of_team
from rabble.demos.skirmish.ui.widgets import SHADE
from rabble.engine import World
from rabble.systems.economy import Economy, planned_sites, supply

_LASTS = 360  # seconds of the game, after which only a lack of farms is pointed out


def advice(world: World) -> str:
    economy, room = world.resource(Economy), supply(world, BLUE)
    built = kinds_of(world, of_team(world, world.query(Footprint)))
    begun = {*built, *(site.archetype for site in planned_sites(world, BLUE))}
    coming = sum(economy.catalogue[kind].provides for kind in built if kind in economy.catalogue)
    workers = len(of_team(world, world.query(Labourer)))
    if room.used + 1 >= max(room.limit, coming) and room.limit < economy.supply_limit:
        return "Little room for more people: select a peasant and build a farm"
    if world.tick * world.dt > _LASTS:
        return ""
    if idle_workers(world):
        return "Peasants are idle: select them, and right-click a mine or a tree"
    if workers < 8:
        return "Click your hall and train more peasants"
    if "barracks" in economy.catalogue and "barracks" not in begun:
        return "Select a peasant and build a barracks, before red comes"
    if len(fighters(world)) < 4:
        return "Click your barracks and train troops"
    if world.resource(Match).terrain == "islands" and "dock" in economy.catalogue and "dock" not in begun:
        return "Red is across the water: build a dock on the shore, then boats"
    return "Find red, and destroy every building"


def add_advice(world: World, pen: Pen) -> None:
    if text := advice(world):
        middle, bottom, half = pen.width / 2, pen.height - MARGIN, pen.measure(text, 18)[0] / 2 + 18
        pen.fill((middle - half, bottom - 36, middle + half, bottom), SHADE)
        pen.text(text, middle, bottom - 18, GOLD, 18, align=0.5)
