"""What the units are made of, and how an army is raised."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import (
    Animator,
    BrainFSM,
    BTree,
    Facing,
    Faction,
    Health,
    Legs,
    OrderQueue,
    Position,
    Sight,
    Sprite,
    Steering,
    Think,
    TokenHolder,
    TokenPool,
    Torso,
    Weapon,
)
from rabble.demos.rts.archer import ARCHER
from rabble.demos.rts.elephant import ELEPHANT, Tusks, sweep_tusks
from rabble.demos.rts.soldier import SOLDIER
from rabble.engine import App, Batch, Column, Component, Phase, Vec2, World, column
from rabble.systems.animation import Clip, Rig, add_rigs, is_aiming, is_hurt, is_moving, is_striking
from rabble.systems.decision import add_brains

TEAMS = BLUE, RED = "blue", "red"
SOLDIER_SHARE = 0.65
RADIUS, ELEPHANT_RADIUS = 0.45, 2.0
SCALE = 0.82  # of the art, so that ground shows between the units of a tight crowd
DOTS_BELOW = 5.0  # pixels to a cell, under which the interface draws a dot in place of a unit
THINK_EVERY = 0.2  # seconds
WINDUP = {"soldier": 0.3, "archer": 0.4, "elephant": 0.5}
KINDS = tuple(WINDUP)


class Unit(Component):
    """`wing` is the part of its army that a bot commands it with."""

    kind: Column[str] = column("soldier")
    wing: Column[int] = column(0, dtype=np.int8)


class Shadow(Sprite):
    image: Column[str] = column("shadow")
    turns: Column[bool] = column(False)


def armies_plugin(app: App) -> None:
    add_brains(app, SOLDIER, ARCHER, ELEPHANT)
    app.add_system(sweep_tusks, phase=Phase.COMBAT, after="attacks")
    add_rigs(app, *(_rig(team, kind) for team in TEAMS for kind in KINDS))


def _rig(team: str, kind: str) -> Rig:
    def frames(clip: str, count: int = 1) -> list[str]:
        return [f"{team}/{kind}/{clip}/{frame}" for frame in range(count)]

    legs = [Clip("walk", frames("walk", 8), fps=14, when=is_moving), Clip("stand", frames("stand"))]
    torso = [
        # The blow lands on the fourth frame.
        Clip("strike", frames("strike", 6), fps=3 / WINDUP[kind], when=is_striking, loop=False, aims=True),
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
    world: World, team: str, places: NDArray[np.float64], herd: NDArray[np.float64], facing: Vec2, wings: int
) -> None:
    """`places` run from the front rank to the rear: soldiers, then archers. `herd` are the elephants'."""
    soldiers, on_foot = math.ceil(len(places) * SOLDIER_SHARE), len(places)
    places = np.concatenate([places, herd])
    ahead = np.subtract(facing, places.mean(axis=0))
    across = places @ (-ahead[1], ahead[0])
    wing = np.argsort(np.argsort(across, kind="stable")) * wings // len(places)
    for spawn, share in (
        (_soldiers, slice(soldiers)),
        (_archers, slice(soldiers, on_foot)),
        (_elephants, slice(on_foot, None)),
    ):
        units = spawn(world, team, len(places[share]))
        units[Position.xy] = places[share]
        units[Facing.angle] = math.atan2(ahead[1], ahead[0])
        units[Unit.wing] = wing[share]


def _elephants(world: World, team: str, count: int) -> Batch:
    herd = world.spawn_batch(
        count,
        *_body(team, "elephant"),
        BrainFSM("elephant"),
        Steering(ELEPHANT_RADIUS, max_speed=2.4, turn_rate=2.5),
        Sight(range=11, memory=1.0),
        Health(1800),
        Weapon(damage=60, reach=0.9, cooldown=1.5, windup=WINDUP["elephant"]),
        Tusks(),
    )
    herd[TokenPool.size] = 12
    herd[Shadow.scale], herd[Shadow.layer] = 3.6, -1
    for layer in (Legs, Torso):  # over those who crowd round it
        herd[layer.scale] = 1.0
        herd[layer.layer] += 2
    return herd


def _soldiers(world: World, team: str, count: int) -> Batch:
    return world.spawn_batch(
        count,
        *_body(team, "soldier"),
        BrainFSM("soldier"),
        Steering(RADIUS, max_speed=2.8),
        Sight(range=9, memory=1.0),
        Health(100),
        Weapon(damage=22, reach=0.45, cooldown=0.9, windup=WINDUP["soldier"]),
        TokenHolder(lease=1.0),
    )


def _archers(world: World, team: str, count: int) -> Batch:
    return world.spawn_batch(
        count,
        *_body(team, "archer"),
        BTree("archer"),
        Steering(RADIUS, max_speed=2.4),
        Sight(range=12, memory=1.0),
        Health(55),
        Weapon(
            12, reach=10, cooldown=1.6, windup=WINDUP["archer"], projectile_speed=16, projectile_image="arrow"
        ),
    )


def _body(team: str, kind: str) -> tuple[Component, ...]:
    return (
        Unit(kind),
        Faction(team),
        OrderQueue(),
        Think(THINK_EVERY),
        TokenPool(3),
        Animator(f"{team}/{kind}"),
        *(layer(scale=SCALE, min_zoom=DOTS_BELOW) for layer in (Shadow, Legs, Torso)),
    )


def army(world: World, team: str) -> Batch:
    units = world.query(Unit, Faction, Position)
    return units.where(world.array(Faction.name).take(units.rows) == world.code(team))
