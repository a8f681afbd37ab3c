"""Keeps steering, movers and weapons off the units that a clip has in hand.

Their settings are changed just before those systems and put back just after, so that the systems cost no more
for other games, and a game's rules and saves see only the true values.
"""

import math
from typing import Any

from numpy.typing import NDArray

from rabble.components import AnimationState, Animator, Facing, Mover, Steering, Weapon
from rabble.components.standard import Turning
from rabble.engine import App, Batch, Column, Phase, World
from rabble.systems.animation.library import Rigs
from rabble.systems.animation.rigs import Rig
from rabble.systems.combat import combat_plugin


class SetAside:
    """A transient resource, which is empty between ticks."""

    def __init__(self) -> None:
        self._values: list[tuple[Batch, Column[Any], NDArray[Any], float | None]] = []

    def replace(self, world: World, units: Batch, column: Column[Any], value: float | None = None) -> None:
        """With no value, the column stays as it is, and whatever is written to it is undone."""
        if units:
            self._values.append((units, column, world.array(column).take(units.rows, 0), value))
            if value is not None:
                world.array(column)[units.rows] = value

    def put_back(self, world: World) -> None:
        for units, column, values, stand_in in self._values:
            rows, array = world.rows(units), world.array(column)
            kept = rows >= 0
            if stand_in is not None:  # what the game has written meanwhile stays
                kept &= (array.take(rows, 0) == stand_in).reshape(len(rows), -1).all(axis=1)
            array[rows[kept]] = values[kept]
        self.forget()

    def forget(self) -> None:
        self._values.clear()


class SetAsideForMovers(SetAside):
    """Apart from the rest, since these are held for longer than the weapons."""


def require_restraints(app: App, rig: Rig) -> None:
    if any(clip.immobile or clip._steps for clip in rig._clips):
        app.require(rooting_plugin)
    if any(clip.immobile or clip._strikes for clip in rig._clips):
        app.require(timed_blows_plugin)


def _set_aside_plugin(app: App) -> None:
    aside = app.add_resource(SetAside(), transient=True)
    movers = app.add_resource(SetAsideForMovers(), transient=True)
    app.on_restore(lambda world: aside.forget())
    app.on_restore(lambda world: movers.forget())


def rooting_plugin(app: App) -> None:
    """It names no steering system, so it serves whichever a game has."""
    app.require(_set_aside_plugin)
    app.add_system(hold_feet, phase=Phase.NAVIGATION, before=if_there(app, "standard"))
    app.add_system(free_feet, before="processors")
    app.add_system(hold_movers, phase=Phase.COMBAT, before=if_there(app, "collisions"))
    app.add_system(free_movers, phase=Phase.ANIMATION, before="animation")


def if_there(app: App, label: str) -> list[str]:
    """For `before`. A system that is added later comes after ours anyway."""
    return [label] if any(entry.label == label for entry in app._schedule._entries) else []


def timed_blows_plugin(app: App) -> None:
    app.require(_set_aside_plugin)
    app.require(combat_plugin)
    app.add_system(hold_weapons, phase=Phase.COMBAT, before="attacks")
    app.add_system(free_weapons, phase=Phase.COMBAT, after="attacks")


def hold_feet(world: World, dt: float) -> None:
    if units := world.query(AnimationState, Animator):
        rooted = units.where(world.array(AnimationState.rooted).take(units.rows))
        for column in (Steering.max_speed, Turning.rate) if rooted else ():
            world.resource(SetAside).replace(world, rooted.having(column.owner), column, 0.0)


def hold_movers(world: World, dt: float) -> None:
    if units := world.query(AnimationState, Animator, Mover):
        rooted = units.where(world.array(AnimationState.rooted).take(units.rows))
        world.resource(SetAsideForMovers).replace(world, rooted, Mover.velocity, 0.0)


def hold_weapons(world: World, dt: float) -> None:
    if units := world.query(AnimationState, Animator, Weapon):
        aside, library = world.resource(SetAside), world.resource(Rigs)
        busy = world.array(AnimationState.busy).take(units.rows)
        waits = busy | library.times_blows.take(library.numbers(world, units))
        aside.replace(world, units.where(waits), Weapon.windup, math.inf)
        aside.replace(world, units.where(busy), Weapon.cooldown, math.inf)
        aside.replace(world, units.where(world.array(AnimationState.rooted).take(units.rows)), Facing.angle)


def free_feet(world: World, dt: float) -> None:
    world.resource(SetAside).put_back(world)


def free_movers(world: World, dt: float) -> None:
    world.resource(SetAsideForMovers).put_back(world)


def free_weapons(world: World, dt: float) -> None:
    world.resource(SetAside).put_back(world)
