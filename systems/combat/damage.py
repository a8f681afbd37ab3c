"""Hits and deaths."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Faction, Health, Position
from rabble.engine import Batch, World
from rabble.systems.combat.events import Died, Hit
from rabble.systems.living import living_rows


def land_hits(
    world: World, target_rows: NDArray[np.int64], attackers: NDArray[np.int64], damage: NDArray[np.float64]
) -> None:
    """Each target must have `Health` and `Position`. Hits on one target all count."""
    np.subtract.at(world._array(Health.current), target_rows, damage)
    world._array(Health.last_hit_tick)[target_rows] = world.tick
    world._array(Health.last_attacker)[target_rows] = attackers
    world.emit_many(
        Hit,
        target=world.row_ids.take(target_rows),
        attacker=attackers,
        damage=damage,
        position=world._array(Position.xy).take(target_rows, 0),
    )


def remove_dead(world: World, dt: float) -> None:
    if not world._stores[Health].count:
        return
    falling = (world._array(Health.current) <= 0) & living_rows(world, Health)
    if 1 in falling.tobytes():
        rows = falling.nonzero()[0]
        dead = Batch(world, world.row_ids.take(rows), rows, world._epoch, (Health,))
        announce_deaths(world, dead)
        world.despawn(dead)


def announce_deaths(world: World, dead: Batch) -> None:
    if dead:
        world.emit_many(
            Died,
            entity=dead.ids,
            position=world.gather(Position.xy, dead),
            faction=world.gather(Faction.name, dead),
            killer=dead[Health.last_attacker],
        )
