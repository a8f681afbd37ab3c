"""Passing on what a unit knows to the allies round it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rabble.components import Awareness, Faction, Noisy, Position, Sense
from rabble.engine import NO_ENTITY, Batch, Entity, InvalidValueError, Vec2, World
from rabble.engine.kinds import Codes, RefusedError
from rabble.systems.living import lives
from rabble.systems.senses._search import FACTION, NONE
from rabble.systems.senses.awareness import aware_rows, learn
from rabble.systems.senses.finding import find, plant, seekers_of
from rabble.systems.senses.stances import FRIENDLY, Stances, factions_of

HEARSAY = 0.75  # what is left of its confidence each time that news is passed on
_OUTWEIGHS_DISTANCE = 2.0**30


@dataclass(frozen=True)
class Alert:
    """It holds all that its hearers need, since the sender may die in the same tick."""

    sender: Entity
    position: Vec2
    faction: str
    radius: float
    threat: Entity
    place: Vec2
    confidence: float
    sensed_tick: int


def alert_allies(world: World, units: Batch, radius: ArrayLike = 8.0) -> None:
    """Tell the allies within `radius` what each of `units` knows. They have it when the senses next run."""
    aware_rows(world, units, "alert_allies")
    try:
        radii = np.asarray(Noisy.attacks.kind.check_many(radius, Codes(())))
    except RefusedError as error:
        raise InvalidValueError(f"alert_allies: radius: {error}") from None
    if radii.shape not in ((), (len(units),)):
        raise InvalidValueError(
            f"alert_allies: expected one radius, or one for each of the {len(units)} units, "
            f"got shape {radii.shape}"
        )
    knowing = units[Awareness.confidence] > 0
    if senders := units.where(knowing):
        world.emit_many(
            Alert,
            sender=senders.ids,
            position=senders[Position.xy],
            faction=np.asarray(senders[Faction.name]),
            radius=np.broadcast_to(radii, len(units))[knowing],
            threat=senders[Awareness.threat],
            place=senders[Awareness.place],
            confidence=senders[Awareness.confidence],
            sensed_tick=senders[Awareness.sensed_tick],
        )


def take_alerts(world: World, dt: float) -> None:
    units = world.query(Awareness, Position)
    if not units or not len(world.event_arrays(Alert, "sender")[0]):
        return
    fields = world.event_arrays(Alert, *Alert.__dataclass_fields__)
    senders, threats = fields[0], fields[4]
    order = senders.argsort(kind="stable")
    order = order[((threats == NO_ENTITY) | lives(world, threats))[order]]
    units = units.where(~units[Awareness.in_sight])
    if not units or not len(order):
        return
    senders, positions, names, radii, threats, places, confidence, ticks = (each[order] for each in fields)
    factions = Faction.name.kind.check_many(names, world._names)
    tree = plant(world, positions, senders, factions, worth=confidence * _OUTWEIGHS_DISTANCE, reach=radii)
    wishes, selves = seekers_of(world, units)
    found, _ = find(tree, wishes, selves, FRIENDLY)
    told = (found != NONE).nonzero()[0]
    rows, found = units.rows[told], found[told]
    stance = Stances.of(world).between(selves[told, FACTION], factions_of(world, world.rows(threats[found])))
    heeded = ticks[found] > world.array(Awareness.forgot_tick).take(rows)
    heeded &= (stance != FRIENDLY) & (threats[found] != units.ids[told])
    rows, found = rows[heeded], found[heeded]
    learn(world, rows, Sense.ALERT, threats[found], places[found], confidence[found] * HEARSAY, ticks[found])
