"""What each side starts with, and how all that it makes is dressed in its colours."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Interval

from rabble.components import (
    Animator,
    Archetype,
    Deposit,
    Depot,
    Faction,
    Footprint,
    Health,
    Labourer,
    Position,
    ProductionQueue,
    Sprite,
    Steering,
    Weapon,
)
from rabble.demos.rts.armies import Shadow
from rabble.demos.rts.elephant import Tusks, sweep_tusks
from rabble.demos.skirmish.art import rig
from rabble.demos.skirmish.maps import BOAT, FOOT, Layout
from rabble.demos.skirmish.maps.layout import Floats, distances
from rabble.demos.skirmish.state import BUILDINGS, TEAMS, UNITS, Blurbs, Structure, Unit
from rabble.engine import App, Batch, Phase, World
from rabble.systems.animation import add_rigs
from rabble.systems.fog import reveal
from rabble.systems.navigation import add_movements
from rabble.systems.rules import add_vocabulary, spawn, spawn_batch


@dataclass
class Opening:
    peasants: Annotated[int, Interval(ge=1, le=24)] = 5


def forces_plugin(app: App) -> None:
    add_movements(app, FOOT, BOAT)
    add_rigs(app, *(rig(team, kind) for team in TEAMS for kind in UNITS))
    building: list[type] = [Structure, Footprint, Health, Sprite]
    expected: dict[str, list[type]] = {
        "peasant": [Unit, Steering, Health, Labourer],
        "soldier": [Unit, Steering, Health, Weapon],
        "hall": [*building, Depot, ProductionQueue],
        "farm": building,
        "barracks": [*building, ProductionQueue],
        "mine": [Deposit],
        "tree": [Deposit],
    }
    add_vocabulary(
        app, components=[Shadow, Structure, Tusks, Unit], tuning=[Blurbs, Opening], expects=expected
    )
    app.on_add(Unit, _dress_units)
    app.on_add(Structure, _dress_buildings)
    app.add_system(sweep_tusks, phase=Phase.COMBAT, after="attacks")


def _dress_units(world: World, new: Batch) -> None:
    """A kind that the rules have added has the looks that its `Unit` names."""
    for unit, team, name in _of_the_teams(new):
        looks = world.get(unit, Unit)
        looks.kind = next(kind for kind in (name, looks.kind, "soldier") if kind in UNITS)
        world.add(unit, Animator(f"{team}/{looks.kind}"))


def _dress_buildings(world: World, new: Batch) -> None:
    for building, team, name in _of_the_teams(new.having(Sprite)):
        looks = world.get(building, Structure)
        looks.kind = next(kind for kind in (name, looks.kind, "hall") if kind in BUILDINGS)
        world.get(building, Sprite).image = f"{team}/{looks.kind}"


def _of_the_teams(things: Batch) -> list[tuple[int, str, str]]:
    things = things.having(Faction, Archetype)
    rows = zip(
        things.ids.tolist(), things[Faction.name].tolist(), things[Archetype.name].tolist(), strict=True
    )
    return [row for row in rows if row[1] in TEAMS]


def settle(world: World, layout: Layout) -> None:
    for kind, places in (("mine", layout.mines), ("tree", layout.trees)):
        spawn_batch(world, kind, len(places), {Position.xy: places})
    count = world.resource(Opening).peasants
    for team, home in zip(TEAMS, layout.homes, strict=True):
        mine, tree = (
            places[np.hypot(*(places - home).T).argmin()] for places in (layout.mines, layout.trees)
        )
        hall = world.get(spawn(world, "hall", Faction(team), Position(*home)), Footprint)
        places = home + _toward(mine - home, count) * (hall.width / 2 + 0.55, hall.height / 2 + 0.55)
        spawn_batch(world, "peasant", count, Faction(team), {Position.xy: places})
        known = [
            distances(layout.grid.costs.shape, at) < far for at, far in ((home, 17), (mine, 3), (tree, 3))
        ]
        reveal(world, team, np.logical_or.reduce(known))


def _toward(way: Floats, count: int) -> Floats:
    """Places on a square of side 2, spread about one direction."""
    angles = math.atan2(way[1], way[0]) + (np.arange(count) - (count - 1) / 2) * min(0.35, math.tau / count)
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    places: Floats = ways / np.abs(ways).max(axis=1, keepdims=True)
    return places
