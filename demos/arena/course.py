"""The way through the game: one encounter after another, until the last is cleared."""

from dataclasses import dataclass, field

import numpy as np

from rabble.components import EncounterMember, Position, Relations, Stance, TopDownPlayer
from rabble.demos.topdown import end_game
from rabble.engine import App, Batch, GameMap, Vec2, World
from rabble.systems.camera import on_screen
from rabble.systems.cover import cover_plugin
from rabble.systems.encounters import (
    Encounters,
    EncounterStatus,
    encounter_members,
    encounter_run,
    encounters_plugin,
    name_places,
)
from rabble.systems.infighting import infighting_plugin
from rabble.systems.tokens import tokens_plugin
from rabble.systems.topdown import guide_bot

_ROAM = 14  # cells from an area's middle, within which the bot hunts
_STRAGGLERS = 2  # the pointer shows the way to so few


@dataclass
class Middles:
    """A resource: the middle of each kind of place on the map."""

    by_name: dict[str, Vec2] = field(default_factory=dict)


def course_plugin(app: App) -> None:
    app.add_plugins(tokens_plugin, infighting_plugin, cover_plugin, encounters_plugin)
    app.add_resource(Middles())
    app.add_system(follow_course)


def begin(world: World, level: GameMap) -> None:
    name_places(world, level)
    world.resource(Relations).set("beasts", "cult", Stance.FRIENDLY)
    for kind in dict.fromkeys(thing.type for thing in level.objects):
        x, y = np.mean([thing.center for thing in level.objects if thing.type == kind], axis=0).tolist()
        world.resource(Middles).by_name[kind] = x, y


def present_encounter(world: World) -> str:
    """The first that is not cleared, or "" when all are."""
    plans = world.resource(Encounters).plans
    return next((name for name in plans if encounter_run(world, name).status != EncounterStatus.CLEARED), "")


def _middle(world: World, name: str) -> Vec2 | None:
    return world.resource(Middles).by_name.get(world.resource(Encounters).plans[name].area)


def follow_course(world: World, dt: float) -> None:
    if not (name := present_encounter(world)):
        end_game(world, won=True)
    elif middle := _middle(world, name):
        guide_bot(world, [middle], roam=_ROAM)


def heavies(world: World) -> Batch:
    units = encounter_members(world, name) if (name := present_encounter(world)) else world.batch([])
    return units.where(world.gather(EncounterMember.heavy, units.ids))


def objective(world: World) -> str:
    if not (name := present_encounter(world)):
        return ""
    run = encounter_run(world, name)
    if run.status != EncounterStatus.RUNNING:
        return f"Go back to the {name}" if run.attempts else f"Enter the {name}"
    return "Kill the Warden: more will come until it falls" if heavies(world) else f"Clear the {name}"


def status(world: World) -> str:
    if not (name := present_encounter(world)) or not (run := encounter_run(world, name)).wave:
        return ""
    left = len(encounter_members(world, name)) + sum(count for _, count, _ in run.due)
    return f"Wave {run.wave} of {len(world.resource(Encounters).plans[name].waves)}\n{left} left"


def pointer(world: World) -> Vec2 | None:
    if not (name := present_encounter(world)) or not (players := world.query(TopDownPlayer)):
        return None
    if (run := encounter_run(world, name)).status != EncounterStatus.RUNNING:
        return _middle(world, name)
    left = encounter_members(world, name)
    if not (wanted := heavies(world) or (left if len(left) <= _STRAGGLERS and not run.due else None)):
        return None
    if on_screen(world, wanted).any():
        return None
    gaps = np.hypot(*(wanted[Position.xy] - players[Position.xy][0]).T)
    return world.get(wanted.ids.item(gaps.argmin()), Position).xy
