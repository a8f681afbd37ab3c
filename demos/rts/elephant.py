"""The war elephant: it needs no token and no free place, and each sweep of its tusks hits all before it."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Faction, Health, Position, Sight, Steering, Weapon
from rabble.demos.rts.soldier import OBEY, OFF_DUTY, ORDERLY_STATES, stand_firm
from rabble.engine import Angle, Batch, Column, Component, World, column
from rabble.systems.combat import Hit
from rabble.systems.decision import State, StateMachine, Transition
from rabble.systems.navigation import move_to


class Tusks(Component):
    """A blow also does `damage` to the other enemies in reach, up to `sweep` radians to either side."""

    damage: Column[float] = column(24.0, low=0)
    sweep: Column[Angle] = column(1.1, low=0)
    swept_tick: Column[int] = column(-2)


def sweep_tusks(world: World, dt: float) -> None:
    if not (herd := world.query(Tusks)):
        return
    # The hits of the last tick's sweeps are among the events, and must not set off more.
    ready = set(herd.where(herd[Tusks.swept_tick] < world.tick - 1))
    attackers, struck = world.event_arrays(Hit, "attacker", "target")
    for attacker, target in zip(attackers.tolist(), struck.tolist(), strict=True):
        if attacker in ready:
            _sweep(world, attacker, target)


def _sweep(world: World, elephant: int, target: int) -> None:
    tusks, weapon = world.get(elephant, Tusks), world.get(elephant, Weapon)
    tusks.swept_tick = world.tick
    (x, y), reach = world.get(elephant, Position).xy, world.get(elephant, Steering).radius + weapon.reach
    units = world.query(Health, Faction, Steering, Position)
    units = units.where(np.abs(units[Position.x] - x) < 2 * reach)
    dx, dy = (units[Position.xy] - (x, y)).T
    distance = np.hypot(dx, dy)
    ahead = dx * np.cos(weapon.aim) + dy * np.sin(weapon.aim) >= distance * np.cos(tusks.sweep)
    units = units.where(ahead & (distance <= reach + units[Steering.radius]) & (units.ids != target))
    if units := units.where(units[Faction.name] != world.get(elephant, Faction).name):
        units[Health.current] -= tusks.damage
        units[Health.last_hit_tick], units[Health.last_attacker] = world.tick, elephant
        attacker, damage = np.full(len(units), elephant), np.full(len(units), tusks.damage)
        world.emit_many(Hit, target=units.ids, attacker=attacker, damage=damage, position=units[Position.xy])


def bear_down(world: World, units: Batch) -> None:
    units[Weapon.target] = units[Sight.target]
    move_to(world, units, units[Sight.last_seen], within=units[Steering.radius])


def in_reach(world: World, units: Batch) -> NDArray[np.bool_]:
    return units[Weapon.in_reach]


def out_of_reach(world: World, units: Batch) -> NDArray[np.bool_]:
    return ~units[Weapon.in_reach]


ELEPHANT = StateMachine(
    "elephant",
    *ORDERLY_STATES,
    State("charge", update=bear_down, transitions=[*OBEY, Transition("fight", when=in_reach), *OFF_DUTY]),
    State("fight", enter=stand_firm, transitions=[*OBEY, Transition("charge", when=out_of_reach)]),
)
