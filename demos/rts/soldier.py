"""The soldier's brain: a state machine."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Position, Sight, Steering, SteerMode, TokenHolder, Weapon
from rabble.demos.rts.orders import follow_orders, ordered_to_attack, stand_easy
from rabble.demos.rts.tuning import Tactics
from rabble.engine import NO_ENTITY, Batch, World
from rabble.systems.decision import State, StateMachine, Transition
from rabble.systems.navigation import move_to, stop


def knows_of_enemy(world: World, units: Batch) -> NDArray[np.bool_]:
    return np.not_equal(units[Sight.target], NO_ENTITY)


def lost_enemy(world: World, units: Batch) -> NDArray[np.bool_]:
    return np.equal(units[Sight.target], NO_ENTITY)


def can_strike(world: World, units: Batch) -> NDArray[np.bool_]:
    return units[Weapon.in_reach] & np.not_equal(units[TokenHolder.held_for], NO_ENTITY)


def cannot_strike(world: World, units: Batch) -> NDArray[np.bool_]:
    return ~can_strike(world, units)


def crowded_out(world: World, units: Batch) -> NDArray[np.bool_]:
    near = world.resource(Tactics).crowded_within
    return (units[Sight.distance] < near) & np.equal(units[TokenHolder.held_for], NO_ENTITY)


def has_room(world: World, units: Batch) -> NDArray[np.bool_]:
    near = world.resource(Tactics).crowded_within
    return (units[Sight.distance] > 2 * near) | np.not_equal(units[TokenHolder.held_for], NO_ENTITY)


def close_in(world: World, units: Batch) -> None:
    """Naming a target is what asks for its token."""
    units[Weapon.target] = units[Sight.target]
    move_to(world, units, units[Sight.last_seen], within=0.5)


def circle(world: World, units: Batch) -> None:
    units[Weapon.target] = units[Sight.target]
    enemy, tactics = units[Sight.last_seen], world.resource(Tactics)
    away = units[Position.xy] - enemy
    bearing = np.arctan2(away[:, 1], away[:, 0]) + np.where(
        units.ids % 2, tactics.sidestep, -tactics.sidestep
    )
    move_to(world, units, enemy + tactics.crowded_within * np.array([np.cos(bearing), np.sin(bearing)]).T)


def stand_firm(world: World, units: Batch) -> None:
    stop(world, units)
    units[Steering.mode] = SteerMode.HOLD


def watch_nearest(world: World, units: Batch) -> None:
    units[Weapon.target] = units[Sight.target]


def free_to_advance(world: World, units: Batch) -> NDArray[np.bool_]:
    return lost_enemy(world, units) & ordered_to_attack(world, units)


OBEY = (Transition("march", on="move"), Transition("guard", on="halt"), Transition("hold", on="hold"))
ATTACK = Transition("advance", on="attack-move")
ENGAGE = Transition("charge", when=knows_of_enemy)
OFF_DUTY = (Transition("advance", when=free_to_advance), Transition("guard", when=lost_enemy))

ORDERLY_STATES = (
    State("guard", enter=stand_easy, transitions=[*OBEY, ATTACK, ENGAGE]),
    State("march", enter=follow_orders, transitions=[*OBEY, ATTACK]),
    State("advance", enter=follow_orders, transitions=[*OBEY, ENGAGE]),
    State("hold", enter=follow_orders, update=watch_nearest, transitions=[*OBEY, ATTACK]),
)

SOLDIER = StateMachine(
    "soldier",
    *ORDERLY_STATES,
    State(
        "charge",
        update=close_in,
        transitions=[
            *OBEY,
            Transition("fight", when=can_strike),
            *OFF_DUTY,
            Transition("circle", when=crowded_out),
        ],
    ),
    State("circle", update=circle, transitions=[*OBEY, Transition("charge", when=has_room)]),
    State("fight", enter=stand_firm, transitions=[*OBEY, Transition("charge", when=cannot_strike)]),
)
