"""The inspector's overlay of one faction's map."""

from rabble.components import Position
from rabble.engine.graphics import Canvas
from rabble.systems.fog.overlay import watched_faction
from rabble.systems.influence import drawing
from rabble.systems.influence.maps import influence
from rabble.systems.influence.state import FactionMaps
from rabble.systems.inspector import Inspection
from rabble.systems.inspector.overlays.marks import note


def draw_map(inspection: Inspection, canvas: Canvas) -> None:
    world = inspection.world
    if not (faction := watched_faction(inspection, world.resource(FactionMaps).factions)):
        note(inspection, canvas, "Influence: no faction has a map yet")
        return
    drawing.draw_influence(world, canvas, faction)
    found, own, threat = influence(world, faction), "own", "threat"
    if place := world.try_get(inspection.selected, Position):
        own, threat = f"own here {found.own_at(place.xy):,.0f}", f"threat {found.threat_at(place.xy):,.0f}"
    keys = ("front", drawing.FRONT), ("weak spots", drawing.WEAK)
    note(inspection, canvas, f"Influence of {faction}:", (own, drawing.OWN), (threat, drawing.THREAT), *keys)
