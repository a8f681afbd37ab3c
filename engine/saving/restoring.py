"""Puts a world into a state. All that can fail comes before anything changes."""

import contextlib
import copy
import enum
from typing import Any

import numpy as np

from rabble.engine.batch import put_rows
from rabble.engine.component import Component, stored_name
from rabble.engine.encoding import encode, state_names
from rabble.engine.errors import InvalidValueError, NotFoundError
from rabble.engine.events import Run
from rabble.engine.grid_state import restored
from rabble.engine.kinds import Array, TextKind
from rabble.engine.rows import Ids
from rabble.engine.saving.decoding import decode
from rabble.engine.state import Members, State
from rabble.engine.store import Store
from rabble.engine.world import World

_NOBODY = Members(np.empty(0, np.int64), {}, None)


def note_first_values(world: World) -> None:
    """Keep each resource as the game's set-up left it, for states from before there was such a resource."""
    while world._new_resources:
        kind = world._new_resources.pop()
        with contextlib.suppress(InvalidValueError):  # a save or a checksum will say what is wrong
            world._first_values[kind] = encode(world._resources[kind], "")


def restore(world: World, state: State) -> None:
    world._sync()
    note_first_values(world)
    objects: dict[type, dict[int, Any]] = {
        world._stores[kind].kind: decode(members.objects) if members.objects else {}
        for kind, members in state.components.items()
    }
    resources = {kind: decode(value) for kind, value in (world._first_values | state.resources).items()}
    runs = {kind: [Run(*run) for run in decode(value)] for kind, value in state.events.items()}
    commands = list(map(decode, state.commands))
    _check_it_is_this_game(world, state, commands)

    _restore_entities(world, state, objects)
    world._grid = None if state.grid is None else restored(world.grid, state.grid)
    for kind, value in resources.items():
        world._resources[kind] = _moved_into(world._resources.get(kind), value)
    world._events.runs = runs
    world._commands.clear()
    world._commands.extend(commands)
    world._tick, world._tick_rate, world._seed = state.tick, state.tick_rate, state.seed
    for name in (*world._streams, *state.streams):
        world.rng(name).bit_generator.state = state.streams.get(name) or world._first_state(name)


def _check_it_is_this_game(world: World, state: State, commands: list[Any]) -> None:
    for command in commands:
        if type(command) not in world._handlers:
            raise NotFoundError(f"It holds the command {type(command).__name__}, which nothing here handles.")
    names = {stored_name(kind) for kind in world._resources.keys() - world._transient}
    for kind in state.resources:
        if kind in world._transient or (kind not in world._resources and stored_name(kind) in names):
            raise InvalidValueError(f"Its resource {stored_name(kind)} is not the one that this app has.")


def _restore_entities(world: World, state: State, objects: dict[type, dict[int, Any]]) -> None:
    table, link, count = world._table, world._link, len(state.entities)
    changes = _let_go_of_handles(world, state) if link.entities.held else {}
    capacity = len(table.ids)
    if not count + count // 8 + 64 <= capacity <= 4 * count + 4096:
        capacity = count + count // 2 + 1024
    table.reset(state.entities, capacity)
    link.counter.next_id = state.next_id
    recode = None
    if state.names is not world._names:
        recode = np.array([world._names.code(name) for name in state.names.values], np.int32)
    for store in world._stores.by_name:
        members, earlier = state.components.get(store.kind, _NOBODY), store.objects
        store.empty(capacity)
        rows = table.find(members.ids)
        store.present[rows], store.count = True, len(rows)
        if len(rows):
            _fill_columns(world, store, members, rows, recode)
        for entity, instance in objects.get(store.kind, {}).items():
            store.keep(entity, _moved_into(earlier.get(entity), instance))
        if not store.columnar and not members.objects:
            store.objects = _tags(store.kind, members.ids, earlier)
        for entity in link.held(changes.get(store, _NOBODY.ids) if store.columnar else members.ids):
            link.entities[entity][store.kind] = store.instance(entity)
    world._forget_queries()
    link.outdate_queries()
    world._epoch += 1


def _tags(kind: type, ids: Ids, earlier: dict[int, Any]) -> dict[int, Any]:
    blank = {
        entity: tag
        for entity, tag in earlier.items()
        if type(tag) is kind and not getattr(tag, "__dict__", 0)
    }
    return {entity: blank[entity] if entity in blank else object.__new__(kind) for entity in ids.tolist()}


def _let_go_of_handles(world: World, state: State) -> dict[Store, Ids]:
    """Update esper's view of the entities that lose something. Returns those that gain each component."""
    link, gains = world._link, {}
    gone = np.setdiff1d(world.query().ids, state.entities, assume_unique=True)
    for entity in link.held(gone):
        for instance in link.entities.pop(entity).values():
            if isinstance(instance, Component):
                instance._entity = -entity  # its id may be given out again
    for store in world._stores.by_name:
        before, after = world.query(store.kind).ids, state.components.get(store.kind, _NOBODY).ids
        if not np.array_equal(before, after):
            for entity in link.held(np.setdiff1d(before, after, assume_unique=True)):
                store.loosen(link.entities[entity].pop(store.kind))
            gains[store] = np.setdiff1d(after, before, assume_unique=True)
    return gains


def _fill_columns(world: World, store: Store, members: Members, rows: Array, recode: Array | None) -> None:
    for field in store.fields:
        values = members.columns.get(field)
        if values is None:
            values = field.kind.encode(field.default, world._names)
        elif recode is not None and isinstance(field.kind, TextKind):
            values = recode.take(values)
        put_rows(store.arrays[field], rows, values)


def _moved_into(old: Any, new: Any) -> Any:
    """`new`'s state in the object `old`, where that can be, so that references and transient fields last."""
    kind: Any = type(new)
    if type(old) is not kind:
        return new
    if isinstance(new, enum.Enum):
        return new
    if options := getattr(kind, "__dataclass_params__", None):
        if options.frozen:
            old = copy.copy(old)  # it may be shared
        for name in state_names(kind):
            object.__setattr__(old, name, getattr(new, name))
    elif isinstance(new, Component):
        for column in new._fields:
            if not column.transient:
                setattr(old, column.name, getattr(new, column.name))
    elif kind is list:
        old[:] = new
    elif kind in (dict, set):
        old.clear()
        old.update(new)
    else:
        return new
    return old
