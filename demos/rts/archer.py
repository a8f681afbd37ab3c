"""The archer's brain: a behaviour tree."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Position, Sight, Weapon
from rabble.demos.rts.orders import (
    follow_orders,
    ordered_not_to_chase,
    ordered_to_attack,
    ordered_to_hold,
    stand_easy,
)
from rabble.demos.rts.tuning import Tactics
from rabble.engine import NO_ENTITY, Batch, World
from rabble.systems.decision import Action, BehaviourTree, Condition, Selector, Sequence, Status
from rabble.systems.navigation import move_to, stop


def sees_enemy(world: World, units: Batch) -> NDArray[np.bool_]:
    return units[Sight.visible]


def enemy_too_close(world: World, units: Batch) -> NDArray[np.bool_]:
    return units[Sight.distance] < world.resource(Tactics).too_close


def enemy_in_range(world: World, units: Batch) -> NDArray[np.bool_]:
    return units[Sight.distance] < units[Weapon.reach]


def take_aim(world: World, units: Batch) -> Status:
    # A drawn bow keeps its target: a change would waste the shot.
    drawn = units[Weapon.striking]
    units[Weapon.target] = np.where(drawn == NO_ENTITY, units[Sight.target], drawn)
    return Status.SUCCESS


def fall_back(world: World, units: Batch) -> Status:
    here = units[Position.xy]
    away = here - units[Sight.last_seen]
    retreat = world.resource(Tactics).retreat
    move_to(world, units, here + away * (retreat / np.maximum(units[Sight.distance], 0.1))[:, None])
    return Status.RUNNING


def close_in(world: World, units: Batch) -> Status:
    move_to(world, units, units[Sight.last_seen], within=1.0)
    return Status.RUNNING


def shoot_from_post(world: World, units: Batch) -> Status:
    take_aim(world, units)
    return Status.RUNNING


def carry_on(world: World, units: Batch) -> Status:
    return Status.RUNNING


FIGHT = Selector(
    Sequence(Condition(enemy_too_close), Action(fall_back), reactive=True),
    Sequence(Condition(enemy_in_range), Action(carry_on, start=stop, name="shoot"), reactive=True),
    Action(close_in),
    reactive=True,
)

OBEY = Selector(
    Sequence(
        Condition(ordered_to_hold), Action(shoot_from_post, start=follow_orders, name="hold"), reactive=True
    ),
    Action(carry_on, start=follow_orders, name="march"),
    reactive=True,
)

ARCHER = BehaviourTree(
    "archer",
    Selector(
        Sequence(Condition(ordered_not_to_chase), OBEY, reactive=True),
        Sequence(Condition(sees_enemy), Action(take_aim), FIGHT, reactive=True),
        Sequence(
            Condition(ordered_to_attack), Action(carry_on, start=follow_orders, name="advance"), reactive=True
        ),
        Action(carry_on, start=stand_easy, name="guard"),
        reactive=True,
    ),
)
