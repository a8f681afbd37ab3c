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
from rabble.demos.skirmish.state import BUILDINGS, TEAMS, UNITS, Blurbs, Structure, Unit
from rabble.engine import App, Batch, Phase, Vec2, World
from rabble.systems.animation import add_rigs
from rabble.systems.navigation import add_movements
from rabble.systems.rules import add_vocabulary, spawn, spawn_batch


@dataclass
class Opening:
    peasants: Annotated[int, Interval(ge=1, le=24)]


def forces_plugin(app: App) -> None:
    add_movements(app, FOOT, BOAT)
    add_rigs(app, *(rig(team, kind) for team in TEAMS for kind in UNITS))
    building = [Structure, Footprint, Health, Sprite]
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
    app.add_system(sweep_tusks, phase=Phase.COMBAT, after="attacks")


def dress(world: World, things: Batch) -> None:
    """A kind that the rules have added borrows the looks that its `Unit` or `Structure` names."""
    for thing, team, name in zip(
        things.ids.tolist(), things[Faction.name], things[Archetype.name], strict=True
    ):
        if unit := world.try_get(thing, Unit):
            unit.kind = name if name in UNITS else unit.kind
            world.add(thing, Animator(f"{team}/{unit.kind}"))
        elif structure := world.try_get(thing, Structure):
            structure.kind = name if name in BUILDINGS else structure.kind
            world.get(thing, Sprite).image = f"{team}/{structure.kind}"


def settle(world: World, layout: Layout) -> None:
    for kind, places in (("mine", layout.mines), ("tree", layout.trees)):
        spawn_batch(world, kind, len(places), {Position.xy: places})
    count = world.resource(Opening).peasants
    for team, home in zip(TEAMS, layout.homes, strict=True):
        hall = spawn(world, "hall", Faction(team), Position(*home))
        peasants = spawn_batch(
            world, "peasant", count, Faction(team), {Position.xy: _round(layout, home, count)}
        )
        dress(world, world.batch([hall, *peasants.ids]))


def _round(layout: Layout, home: Vec2, count: int) -> np.ndarray:
    """Places about a hall, on the side of its mine."""
    dx, dy = min(layout.mines - home, key=lambda way: math.hypot(*way))
    angles = math.atan2(dy, dx) + (np.arange(count) - (count - 1) / 2) * min(0.35, math.tau / count)
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    places: np.ndarray = home + 2.55 * ways / np.abs(ways).max(axis=1, keepdims=True)
    return places
