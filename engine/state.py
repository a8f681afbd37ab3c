"""The one description of a world's state. Checksums, saves, replays and rewinding all start from it."""

import functools
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rabble.engine.batch import take_rows
from rabble.engine.component import Column, is_tag, stored_name
from rabble.engine.encoding import Encoded, encode, member_name
from rabble.engine.grid_state import GridState, freeze
from rabble.engine.kinds import Array, Codes, EnumKind
from rabble.engine.rows import Ids
from rabble.engine.store import Store
from rabble.engine.world import World

COMMANDS = "commands"
_WORTH_PACKING = 256  # members

Section = tuple[str, str, list[Array]]  # a name, JSON text, and the arrays that go with it


@dataclass(frozen=True, eq=False)
class Members:
    """The entities that have one component, with its columns, or its instances by id. A tag has neither."""

    ids: Ids
    columns: dict[Column[Any], Array]
    objects: Encoded | None


@dataclass(frozen=True, eq=False)
class State:
    """A copy of all that decides how a game goes on. Its text columns hold codes from `names`."""

    tick: int
    tick_rate: float
    seed: int
    next_id: int
    entities: Ids
    grid: GridState | None
    names: Codes
    components: dict[type, Members]
    resources: dict[type, Encoded]
    events: dict[type, Encoded]
    commands: list[Encoded]
    streams: dict[str, dict[str, Any]]

    @functools.cached_property
    def nbytes(self) -> int:
        """Without the grid, which states share until it is edited."""
        parts: list[Array | Encoded] = [self.entities, *self.resources.values(), *self.events.values()]
        for members in self.components.values():
            columns = (each if each.strides[0] else each[:1] for each in members.columns.values())
            parts += [members.ids, *columns, *filter(None, [members.objects])]
        return sum(part.nbytes + 200 for part in parts + self.commands)  # and each one's Python object


def capture(world: World) -> State:
    world._sync()
    resources = sorted(world._resources.keys() - world._transient, key=stored_name)
    runs = world._events.runs
    return State(
        tick=world.tick,
        tick_rate=world._tick_rate,
        seed=world._seed,
        next_id=world._link.counter.next_id,
        entities=world.query().ids,
        grid=None if world.grid is None else freeze(world.grid),
        names=world._names,
        components={store.kind: _members(world, store) for store in world._stores.by_name if store.count},
        resources={
            kind: encode(world._resources[kind], f"resource {stored_name(kind)}") for kind in resources
        },
        events={
            kind: encode(
                [(run.tick, run.sender, run.objects, run.arrays) for run in runs[kind]],
                f"events {stored_name(kind)}",
            )
            for kind in sorted(runs, key=lambda kind: (stored_name(kind), kind.__module__))
        },
        commands=[encode(command, type(command).__name__) for command in world._commands],
        streams={
            name: state
            for name in sorted(world._streams)
            # Asking for a stream changes nothing; drawing from it does.
            if (state := dict(world._streams[name].bit_generator.state)) != world._first_state(name)
        },
    )


def _members(world: World, store: Store) -> Members:
    members = world.query(store.kind)
    if not store.columnar:
        if _holds_only_tags(store):
            return Members(members.ids, {}, None)
        objects = {entity: store.objects[entity] for entity in members}
        return Members(members.ids, {}, encode(objects, f"component {store.name}"))
    rows = members.rows
    fields = [field for field in store.fields if not field.transient]
    if rows.item(-1) - rows.item(0) == len(rows) - 1:
        block = slice(rows.item(0), rows.item(-1) + 1)
        return Members(members.ids, {field: store.arrays[field][block].copy() for field in fields}, None)
    return Members(members.ids, {field: take_rows(store.arrays[field], rows) for field in fields}, None)


def packed(state: State) -> State:
    """For a state that is kept long: a column that has one value throughout holds it once."""
    components = {
        kind: replace(members, columns={field: _packed(each) for field, each in members.columns.items()})
        for kind, members in state.components.items()
        if len(members.ids) >= _WORTH_PACKING
    }
    return replace(state, components=state.components | components)


def _packed(column: Array) -> Array:
    first = column[:1].tobytes()  # by their bits, since -0.0 equals 0.0
    if column[-1:].tobytes() == first and column.tobytes() == first * len(column):
        return np.broadcast_to(column[:1].copy(), column.shape)
    return column


def _holds_only_tags(store: Store) -> bool:
    kind, instances = store.kind, store.objects.values()
    if not is_tag(kind) or getattr(kind, "__dataclass_fields__", None) or set(map(type, instances)) != {kind}:
        return False
    return not kind.__dictoffset__ or not any(map(vars, instances))


def spelled(field: Column[Any], stored: Array, names: Codes) -> tuple[list[str], Array]:
    """A text or enum column as its distinct values, and each entity's place among them.

    A world's codes depend on its history. These places go by where each value first appears.
    """
    table = field.kind.codes.values if isinstance(field.kind, EnumKind) else names.values
    size = int(stored.max(initial=0)) + 1  # a long game's table may be far longer
    first = np.full(size, len(stored))
    np.minimum.at(first, stored, np.arange(len(stored)))
    used = stored.take(np.sort(first[first < len(stored)]))
    places = np.zeros(size, np.int32)
    places[used] = np.arange(len(used))
    values = [table[code] for code in used.tolist()]
    return list(map(member_name, values)) if isinstance(field.kind, EnumKind) else values, places.take(stored)


def sections(state: State) -> Iterator[Section]:
    """Every part under its name, in a form and an order that owe nothing to the world's history."""
    yield "clock", json.dumps([state.tick, state.tick_rate, state.seed]), []
    yield "entities", json.dumps(state.next_id), [state.entities]
    yield "grid", "", [] if state.grid is None else [state.grid.costs]
    if state.grid is not None:
        if terrain := state.grid.terrain:
            yield "terrain", json.dumps(terrain.names), [terrain.places]
        for name, layer in state.grid.layers.items():
            yield f"layer {name}", "", list(layer)
    for kind, members in state.components.items():
        yield f"component {stored_name(kind)}", *_component(members, state.names)
    for title, values in (("resource", state.resources), ("events", state.events)):
        for kind, value in values.items():
            yield f"{title} {stored_name(kind)}", value.text, value.arrays
    arrays = [array for command in state.commands for array in command.arrays]
    yield COMMANDS, ",".join(command.text for command in state.commands), arrays
    for name, stream in state.streams.items():
        yield f"random stream {name}", json.dumps(stream), []


def _component(members: Members, names: Codes) -> tuple[str, list[Array]]:
    if members.objects:
        return members.objects.text, members.objects.arrays
    tables, arrays = {}, [members.ids]
    for field, stored in members.columns.items():
        tables[field.name], array = spelled(field, stored, names) if field.kind.coded else ([], stored)
        arrays.append(array)
    return json.dumps(tables), arrays


def pieces(section: Section) -> Iterator[Any]:
    """The bytes of a section, for a digest."""
    name, text, arrays = section
    yield json.dumps([name, text, [(array.dtype.str, array.shape) for array in arrays]]).encode()
    for array in arrays:
        yield np.ascontiguousarray(array).reshape(-1).view(np.uint8) if array.size and array.itemsize else b""


def checksum(state: State) -> str:
    digest = hashlib.sha256()
    for section in sections(state):
        for piece in pieces(section):
            digest.update(piece)
    return digest.hexdigest()[:16]
