"""The encounters plugin."""

from rabble.engine import App, Phase
from rabble.systems.combat import combat_plugin
from rabble.systems.encounters.places import MapPlaces
from rabble.systems.encounters.running import keep_arenas, run_encounters
from rabble.systems.encounters.state import EncounterRuns
from rabble.systems.encounters.tuning import Encounters
from rabble.systems.rules import add_vocabulary
from rabble.systems.topdown.doors import DoorFloors


def encounters_plugin(app: App) -> None:
    """Runs the `Encounters` of the rules' tuning, or of a resource that the game has added."""
    app.require(combat_plugin)
    if Encounters not in app.world._resources:
        app.add_resource(Encounters())
    app.add_resource(EncounterRuns())
    app.add_resource(MapPlaces())
    add_vocabulary(app, tuning=[Encounters])
    app.add_system(run_encounters, phase=Phase.STRATEGY, label="encounters")
    doors = ["doors"] * (DoorFloors in app.world._resources)  # if they are added later, they run later
    app.add_system(keep_arenas, phase=Phase.CLEANUP, after="deaths", before=doors, label="arenas")
