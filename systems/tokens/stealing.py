"""Taking a token from a holder that is farther from the target."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Position, TokenHolder, Weapon
from rabble.engine import NO_ENTITY, World
from rabble.systems.perception.rays import line_of_fire
from rabble.systems.senses.watching import in_sight_of
from rabble.systems.tokens.resting import Longs


def steal(world: World, rows: Longs, targets: Longs, rests: bool) -> tuple[Longs, Longs]:
    """For each target the nearest thief robs the farthest holder, the next the next, and so on.

    `rows` ask for one kind of token, from the rows `targets`. Returns the thieves' and victims' places in it.
    """
    array = world.array
    holds = array(TokenHolder.held_for).take(rows) != NO_ENTITY
    thieves = np.flatnonzero(array(TokenHolder.steals).take(rows) & ~holds & (targets >= 0))
    if not len(thieves):
        return thieves, thieves
    here, there = array(Position.xy).take(rows, 0), array(Position.xy).take(targets, 0)
    sees = line_of_fire(world.grid, here[thieves], there[thieves])
    thieves = thieves[sees & in_sight_of(world, rows[thieves], there[thieves])]
    safe = array(Weapon.striking).take(rows) == array(TokenHolder.held_for).take(rows)
    victims = np.flatnonzero(holds & ~safe & ~(rests & (array(TokenHolder.used).take(rows) > 0)))
    distance, ids = np.hypot(*(there - here).astype(np.float64).T), world.row_ids.take(rows)
    thieves = thieves[np.lexsort((ids[thieves], distance[thieves], targets[thieves]))]
    victims = victims[np.lexsort((-ids[victims], -distance[victims], targets[victims]))]
    wanted, robbed = targets[thieves], targets[victims]
    partner = robbed.searchsorted(wanted) + np.arange(len(thieves)) - wanted.searchsorted(wanted)
    paired: NDArray[np.bool_] = partner < robbed.searchsorted(wanted, "right")
    thieves, victims = thieves[paired], victims[partner[paired]]
    nearer = distance[thieves] < distance[victims]
    thieves, victims = thieves[nearer], victims[nearer]
    takers = rows[thieves]
    array(TokenHolder.held_for)[rows[victims]] = NO_ENTITY
    array(TokenHolder.held_for)[takers] = array(Weapon.target).take(takers)
    array(TokenHolder.since)[takers] = array(TokenHolder.last_held_tick)[takers] = world.tick
    return thieves, victims
