"""What the units are made of, and how an army is raised."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import (
    Animator,
    Archetype,
    Facing,
    Faction,
    Health,
    Legs,
    OrderQueue,
    Position,
    Sight,
    Sprite,
    Steering,
    TokenHolder,
    Torso,
    Weapon,
)
from rabble.demos.rts.archer import ARCHER
from rabble.demos.rts.elephant import ELEPHANT, Tusks, sweep_tusks
from rabble.demos.rts.soldier import SOLDIER
from rabble.demos.rts.tuning import Armies, Tactics
from rabble.engine import App, Batch, Column, Component, Phase, Vec2, World, column
from rabble.systems.animation import Clip, Rig, add_rigs, is_aiming, is_hurt, is_moving, is_striking
from rabble.systems.decision import add_brains
from rabble.systems.rules import add_vocabulary, spawn_batch

TEAMS = BLUE, RED = "blue", "red"
KINDS = ("soldier", "archer", "elephant")
MIXED = "mixed"
SOLDIER_SHARES = {"soldier": 1.0, "archer": 0.0}  # in an army of one kind
DOTS_BELOW = 5.0  # pixels to a cell, under which the interface draws a dot in place of a unit
STRIKE_FPS = {"soldier": 3 / 0.3, "archer": 3 / 0.4, "elephant": 3 / 0.5}


class Unit(Component):
    """`wing` is the part of its army that a bot commands it with."""

    kind: Column[str] = column("soldier")
    wing: Column[int] = column(0, dtype=np.int8)


class Shadow(Sprite):
    image: Column[str] = column("shadow")
    turns: Column[bool] = column(False)


def armies_plugin(app: App) -> None:
    add_brains(app, SOLDIER, ARCHER, ELEPHANT)
    body = [Steering, Health, Sight, Weapon, OrderQueue]
    expected = dict.fromkeys(KINDS, body) | {"soldier": [*body, TokenHolder]}
    add_vocabulary(app, components=[Shadow, Tusks], tuning=[Armies, Tactics], expects=expected)
    app.on_load(_name_archetypes)
    app.add_system(sweep_tusks, phase=Phase.COMBAT, after="attacks")
    add_rigs(app, *(fighter_rig(team, kind) for team in TEAMS for kind in KINDS))


def _name_archetypes(world: World) -> None:
    """The units of a save that has no archetypes follow the rules from here on."""
    if units := world.query(Unit, without=Archetype):
        world.add(units, Archetype(""))
        units[Archetype.name] = units[Unit.kind]


def fighter_rig(team: str, kind: str) -> Rig:
    def frames(clip: str, count: int = 1) -> list[str]:
        return [f"{team}/{kind}/{clip}/{frame}" for frame in range(count)]

    legs = [Clip("walk", frames("walk", 8), fps=14, when=is_moving), Clip("stand", frames("stand"))]
    torso = [
        # The blow lands on the fourth frame.
        Clip("strike", frames("strike", 6), fps=STRIKE_FPS[kind], when=is_striking, loop=False, aims=True),
        Clip("hurt", frames("hurt", 2), when=is_hurt, loop=False, aims=True),
        Clip("aim", frames("aim"), when=is_aiming, aims=True),
        Clip("idle", frames("idle")),
    ]
    if kind == "elephant":  # both teams' have the same feet, and an arrow does not make one flinch
        legs[0] = Clip("walk", [f"elephant/walk/{frame}" for frame in range(8)], fps=7, when=is_moving)
        legs[1] = Clip("stand", ["elephant/stand/0"])
        del torso[1]
    return Rig(f"{team}/{kind}", {Legs: legs, Torso: torso})


def raise_army(
    world: World,
    team: str,
    places: NDArray[np.float64],
    herd: NDArray[np.float64],
    facing: Vec2,
    wings: int,
    made_of: str = MIXED,
) -> None:
    """`places` run from the front rank to the rear: soldiers, then archers. `herd` are the elephants'."""
    soldier_share = SOLDIER_SHARES.get(made_of, world.resource(Armies).soldier_share)
    soldiers, on_foot = math.ceil(len(places) * soldier_share), len(places)
    places = np.concatenate([places, herd])
    ahead = np.subtract(facing, places.mean(axis=0))
    across = places @ (-ahead[1], ahead[0])
    wing = np.argsort(np.argsort(across, kind="stable")) * wings // len(places)
    for kind, share in zip(
        KINDS, (slice(soldiers), slice(soldiers, on_foot), slice(on_foot, None)), strict=True
    ):
        own = (Unit(kind), Faction(team), Animator(f"{team}/{kind}"))
        far = {layer.min_zoom: DOTS_BELOW for layer in (Shadow, Legs, Torso)}
        units = spawn_batch(world, kind, len(places[share]), *own, far)
        units[Position.xy] = places[share]
        units[Facing.angle] = math.atan2(ahead[1], ahead[0])
        units[Unit.wing] = wing[share]


def army(world: World, team: str) -> Batch:
    units = world.query(Unit, Faction, Position)
    return units.where(world.array(Faction.name).take(units.rows) == world.code(team))
