"""The one description of a world's state, and its checksum."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from rabble.engine.component import Column
from rabble.engine.encoding import Encoder
from rabble.engine.kinds import Array, CodedKind
from rabble.engine.store import Store
from rabble.engine.world import World


def sections(world: World) -> Iterator[tuple[str, Any]]:
    """Every part of the state under its name, in an order that owes nothing to the world's history."""
    world._sync()
    yield "tick", world.tick
    yield "tick rate", float(world._tick_rate)
    yield "seed", world._seed
    yield "next id", world._link.counter.next_id
    yield "entities", world.query().ids
    yield "grid", None if world.grid is None else world.grid.costs
    for store in world._stores.by_name:
        if store.count:
            yield f"component {store.name}", _component(world, store)
    for kind in sorted(world._resources.keys() - world._transient, key=lambda kind: kind.__name__):
        yield f"resource {kind.__name__}", world._resources[kind]
    for kind in sorted(world._events.runs, key=lambda kind: kind.__name__):
        runs = world._events.runs[kind]
        yield f"events {kind.__name__}", [(run.tick, run.sender, run.objects, run.arrays) for run in runs]
    yield "commands", list(world._commands)
    for name in sorted(world._streams):
        state = world._streams[name].bit_generator.state
        # Asking for a stream changes nothing; drawing from it does.
        if state != world._new_stream(name).bit_generator.state:
            yield f"random {name}", state


def _component(world: World, store: Store) -> dict[Any, Any]:
    members = world.query(store.kind)
    if not store.columnar:
        return {entity: store.objects[entity] for entity in members}
    columns = {
        field.name: _column(world, field, store.arrays[field][members.rows])
        for field in store.fields
        if not field.transient
    }
    return {"ids": members.ids, "columns": columns}


def _column(world: World, field: Column[Any], stored: Array) -> Any:
    """Codes depend on history, so they are renumbered by where each value first appears."""
    if not isinstance(field.kind, CodedKind):
        return stored
    table = field.kind.table(world._names).values
    first = np.full(len(table), len(stored))
    np.minimum.at(first, stored, np.arange(len(stored)))
    used = stored[np.sort(first[first < len(stored)])]
    renumbered = np.zeros(len(table), np.int32)
    renumbered[used] = np.arange(len(used))
    return [table[code] for code in used], renumbered.take(stored)


def checksum(world: World) -> str:
    digest = hashlib.sha256()
    for name, value in sections(world):
        encoder = Encoder()
        digest.update(json.dumps([name, encoder.encode(value, name)]).encode())
        for array in encoder.arrays:
            digest.update(array.tobytes())
    return digest.hexdigest()[:16]
