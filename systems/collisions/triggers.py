"""Who is in which trigger. Events are the difference between two ticks, so none can go unpaired."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from rabble.components import Collider, Position
from rabble.engine import Batch, InvalidValueError, World
from rabble.engine.entities import EntityIds, as_ids
from rabble.engine.kernels import lean_kernel
from rabble.systems.arguments import check_world
from rabble.systems.callbacks import Question
from rabble.systems.collisions import _sweeps
from rabble.systems.collisions._tree import Doubles, Flags, Floats, Ints
from rabble.systems.collisions.events import Entered, Left
from rabble.systems.collisions.layers import check_name, has_layer
from rabble.systems.collisions.space import Space, caches, near_to_near


@dataclass
class TriggerVisits:
    """A resource. Each row is a trigger, a visitor, and their layers on entry as places in `layers`."""

    rows: Ints = field(default_factory=lambda: np.empty((0, 4), np.int64))
    layers: list[str] = field(default_factory=list)


def find_pairs(
    world: World, space: Space, probes: Doubles, tags: Ints, chosen: Ints, expected: int = 0
) -> tuple[Ints, Ints, Flags]:
    """In order: the probe, the shape that it met, and whether they overlap at the end of the tick."""
    scene, found = space.scene(world), np.empty(2 * expected + 4 * len(chosen) + 1024, np.int64)
    chosen = near_to_near(probes, chosen)
    while (count := _sweeps.pair_up(scene, probes, tags, chosen, found)) > len(found):
        found = np.empty(count, np.int64)
    found = found[:count]
    found.sort()
    probe, shape = np.divmod(found >> 1, max(len(space.shapes), 1))
    return probe, shape, (found & 1).astype(np.bool_)


def sense(world: World, space: Space) -> None:
    visits, ids = world.resource(TriggerVisits), space.colliders.ids
    old, triggers = visits.rows, space.is_trigger.nonzero()[0]
    first, second, inside = find_pairs(world, space, space.shapes, space.tags, triggers, len(old))
    if not len(old) and not len(first):
        return
    new = np.empty((len(first), 4), np.int64)
    new[:, 0], new[:, 1] = ids.take(first), ids.take(second)
    fresh, lost = np.ones(len(new), np.bool_), np.ones(len(old), np.bool_)
    _match(old, new, lost, fresh)
    if fresh.any():
        rows = space.colliders.rows.take(np.column_stack([first[fresh], second[fresh]]))
        new[fresh, 2:] = _layer_places(world, visits, world.array(Collider.layer).take(rows))
        xy = world.array(Position.xy).take(rows, 0)
        _emit(world, Entered, visits, new[fresh], position=xy[:, 0], visitor_position=xy[:, 1])
    if len(gone := np.concatenate([old[lost], new[~inside]])):
        _emit(world, Left, visits, gone[np.lexsort((gone[:, 1], gone[:, 0]))])
    visits.rows = new.compress(inside, 0)


def _layer_places(world: World, visits: TriggerVisits, codes: NDArray[np.int32]) -> Ints:
    places = np.zeros(len(world.names), np.int64)
    # By text, since codes are no part of the state.
    for code in sorted(np.bincount(codes.ravel()).nonzero()[0].tolist(), key=world.names.__getitem__):
        if world.names[code] not in visits.layers:
            visits.layers.append(world.names[code])
        places[code] = visits.layers.index(world.names[code])
    return places.take(codes)


def _emit(world: World, kind: type, visits: TriggerVisits, rows: Ints, **places: Floats) -> None:
    names = np.array(visits.layers, object)
    trigger, visitor, first, second = rows.T
    world.emit_many(
        kind,
        trigger=trigger,
        visitor=visitor,
        trigger_layer=names[first],
        visitor_layer=names[second],
        **places,
    )


@lean_kernel
def _match(old: Ints, new: Ints, lost: Flags, fresh: Flags) -> None:
    """Both are sorted. A pair that is in both keeps the layers that it entered with."""
    i = 0
    for j in range(len(new)):
        while i < len(old) and (old[i, 0] < new[j, 0] or (old[i, 0] == new[j, 0] and old[i, 1] < new[j, 1])):
            i += 1
        if i < len(old) and old[i, 0] == new[j, 0] and old[i, 1] == new[j, 1]:
            lost[i] = fresh[j] = False
            new[j, 2], new[j, 3] = old[i, 2], old[i, 3]


def visitors(world: World, triggers: EntityIds) -> Batch:
    """The living entities that have entered one trigger, or any of many, and not left."""
    check_world(world, "visitors", triggers)
    caches(world)
    rows = world.resource(TriggerVisits).rows
    return world.batch(rows[np.isin(rows[:, 0], as_ids(triggers)), 1]).alive()


def in_trigger(layer: str) -> Question:
    """A condition for brains: the unit is in a trigger on this layer."""
    try:
        check_name(layer)
    except InvalidValueError as error:
        raise InvalidValueError(f"in_trigger: {error}") from None

    def holds(world: World, units: Batch) -> Flags:
        caches(world).layers.mask(layer)  # refuses a name that was not declared
        visits = world.resource(TriggerVisits)
        wanted = np.array([has_layer(text, layer) for text in visits.layers], np.bool_)
        return np.isin(units.ids, visits.rows[wanted[visits.rows[:, 2]], 1])

    holds.__name__ = f"in_trigger({layer!r})"
    return holds
