"""Life aboard. A passenger has no `Position`, so nothing sees it, hits it, moves it or draws it."""

import numpy as np

from rabble.components import (
    Boarding,
    Health,
    Passenger,
    Position,
    Sight,
    Steering,
    Think,
    TokenHolder,
    Weapon,
)
from rabble.engine import NO_ENTITY, Batch, Entity, World
from rabble.systems.living import living_rows
from rabble.systems.orders import clear_orders
from rabble.systems.transport.commands import Boarded

_FORGOTTEN = (
    (Weapon.target, NO_ENTITY),
    (Weapon.striking, NO_ENTITY),
    (Weapon.in_reach, False),
    (TokenHolder.held_for, NO_ENTITY),
    (Sight.target, NO_ENTITY),
    (Sight.visible, False),
    (Sight.distance, np.inf),
    (Steering.velocity, 0.0),
)


def embark(world: World, units: Batch, boat: Entity) -> None:
    clear_orders(world, units)
    for column, value in _FORGOTTEN:
        world.array(column)[units.having(column.owner).rows] = value
    world.remove(units, Boarding, Position)
    world.add(units, Passenger(boat, world.get(boat, Position).xy))
    world.emit_many(Boarded, entity=units.ids, boat=np.full(len(units), boat))


def rest_brains(world: World, dt: float) -> None:
    if aboard := world.query(Passenger, Think):
        world.array(Think.due)[aboard.rows] = False


def share_fate(world: World, dt: float) -> None:
    """Passengers go where their boat goes, and die in the tick that it does."""
    if not (aboard := world.query(Passenger)):
        return
    array, present, rows = world.array, world.present, aboard.rows
    boats = world.rows(array(Passenger.boat).take(rows))
    placed = (boats >= 0) & living_rows(world, Position).take(boats)
    array(Passenger.at)[rows[placed]] = array(Position.xy).take(boats[placed], 0)
    mortal, health = present(Health), array(Health.current)
    sunk = ~placed | (mortal.take(boats) & (health.take(boats) <= 0))
    if dying := aboard.where(sunk | (mortal.take(rows) & (health.take(rows) <= 0))):
        _die(world, dying, aboard.where(sunk))
    # A component that a passenger is given may bring one along.
    if stowaways := world.query(Passenger, Position):
        world.remove(stowaways, Position)


def _die(world: World, dying: Batch, drowned: Batch) -> None:
    """They get a place back, for `Died` to tell."""
    if mortals := drowned.having(Health):
        killers = world.gather(Health.last_attacker, mortals[Passenger.boat])
        mortals[Health.current], mortals[Health.last_attacker] = 0, killers
    world.despawn(dying.where(~world.present(Health).take(dying.rows)))
    dying = dying.alive()
    places = dying[Passenger.at]
    world.remove(dying, Passenger)
    world.add(dying, Position())
    dying[Position.xy] = places
