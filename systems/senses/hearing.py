"""Noises, who makes them and who hears them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rabble.components import Awareness, Hearing, Noisy, Position, Sense, Steering, Weapon
from rabble.engine import NO_ENTITY, Entity, InvalidValueError, Vec2, World
from rabble.engine.kinds import Codes, RefusedError
from rabble.systems.arguments import check_world
from rabble.systems.senses import _search
from rabble.systems.senses.awareness import learn
from rabble.systems.senses.finding import find, plant, seekers_of
from rabble.systems.senses.stances import HOSTILE, NEUTRAL, Stances, factions_of

HEARD_CONFIDENCE = 0.5
_SILENT = 0.1  # the share of its top speed under which a unit's steps make no noise
_KINDS = {"position": Hearing.place.kind, "loudness": Noisy.attacks.kind, "source": Hearing.source.kind}


@dataclass(frozen=True)
class Noise:
    """An event. `loudness` is how far it carries in the open, in cells."""

    position: Vec2
    loudness: float
    source: Entity = NO_ENTITY

    def __post_init__(self) -> None:
        for name, kind in _KINDS.items():
            try:
                object.__setattr__(self, name, kind.check(getattr(self, name)))
            except RefusedError as error:
                raise InvalidValueError(f"Noise.{name}: {error}") from None


def emit_noise(world: World, position: ArrayLike, loudness: ArrayLike, source: ArrayLike = NO_ENTITY) -> None:
    """Make a noise at one point, or at each of many. The other values are one for all, or one each."""
    check_world(world, "emit_noise")
    fields: dict[str, Any] = {"position": position, "loudness": loudness, "source": source}
    for name, kind in _KINDS.items():
        try:
            fields[name] = np.asarray(kind.check_many(fields[name], Codes(())))
        except RefusedError as error:
            raise InvalidValueError(f"emit_noise: {name}: {error}") from None
    places = fields.pop("position")
    if places.shape != (0,) and (places.ndim not in (1, 2) or places.shape[-1] != 2):
        raise InvalidValueError(f"emit_noise: expected one (x, y) or an n x 2 array, got {position!r:.60}")
    places = places.reshape(-1, 2)
    for name, values in fields.items():
        if values.shape not in ((), (len(places),)):
            raise InvalidValueError(
                f"emit_noise: expected one {name}, or one for each of the {len(places)} places, "
                f"got shape {values.shape}"
            )
        fields[name] = np.broadcast_to(values, len(places))
    world.emit_many(Noise, position=places, **fields)


def make_noises(world: World, dt: float) -> None:
    units = world.query(Noisy, Position)
    if not units:
        return
    array, rows = world.array, units.rows
    period = np.maximum((array(Noisy.stride).take(rows) / dt + 0.5).astype(np.int64), 1)
    stepping = ((world.tick + units.ids) % period == 0) & world.present(Steering).take(rows)
    walkers = rows[stepping]
    top = np.maximum(array(Steering.max_speed).take(walkers), 1e-6)
    share = np.minimum(np.hypot(*array(Steering.velocity).take(walkers, 0).T) / top, 1)
    loudness = np.zeros(len(rows))
    loudness[stepping] = array(Noisy.footsteps).take(walkers) * share * (share >= _SILENT)
    fired = (array(Weapon.last_attack_tick).take(rows) == world.tick - 1) & world.present(Weapon).take(rows)
    loudness = np.maximum(loudness, array(Noisy.attacks).take(rows) * fired)
    if len(loud := loudness.nonzero()[0]):
        places = array(Position.xy).take(rows[loud], 0)
        world.emit_many(Noise, position=places, loudness=loudness[loud], source=units.ids[loud])


def hear_noises(world: World, dt: float) -> None:
    listeners = world.query(Hearing, Awareness, Position)
    if not listeners:
        return
    places, loudness, sources = world.event_arrays(Noise, "position", "loudness", "source")
    if not len(places):
        return
    # `emit_many` takes arrays as they are.
    if not ((np.abs(places) <= 1e6).all() and (loudness >= 0).all() and np.isfinite(loudness).all()):
        world.events(Noise)
    array, factions = world.array, factions_of(world, world.rows(sources))
    tree = plant(world, places, sources, factions, worth=loudness)
    wishes, selves = seekers_of(world, listeners)
    wishes[:, _search.LIMIT] = 0
    wishes[:, _search.GAIN] = array(Hearing.acuity).take(listeners.rows)
    wishes[:, _search.MUFFLING] = array(Hearing.muffling).take(listeners.rows)
    found, scores = find(tree, wishes, selves, HOSTILE | NEUTRAL)
    heard = ((found != _search.NONE) & (wishes[:, _search.GAIN] > 0)).nonzero()[0]
    rows, found = listeners.rows[heard], found[heard]
    array(Hearing.source)[rows], array(Hearing.place)[rows] = sources[found], places[found]
    array(Hearing.level)[rows], array(Hearing.heard_tick)[rows] = np.abs(scores[heard]), world.tick
    hostile = Stances.of(world).between(selves[heard, _search.FACTION], factions[found]) == HOSTILE
    learn(world, rows, Sense.HEARING, sources[found] * hostile, places[found], HEARD_CONFIDENCE, world.tick)
