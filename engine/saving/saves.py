"""A state as a document for a file, and back, by name: the game may have changed in between."""

import functools
import json
import math
import platform
from collections.abc import Mapping
from importlib import metadata
from typing import Any

import numpy as np

from rabble.engine.component import Column, Component, stored_name
from rabble.engine.encoding import Encoded, encode
from rabble.engine.errors import InvalidValueError
from rabble.engine.events import OUTSIDE, field_array
from rabble.engine.kinds import Array, Codes, EnumKind, RefusedError
from rabble.engine.rows import Ids
from rabble.engine.saving.archive import DamagedError, expect, expect_whole
from rabble.engine.saving.catalogue import Catalogue, address, field_types
from rabble.engine.saving.decoding import Decoder, build, match_fields, member
from rabble.engine.saving.grids import read_grid, write_grid
from rabble.engine.saving.renames import Renames
from rabble.engine.state import Members, State, spelled
from rabble.engine.world import World

MAX_ENTITIES = 2**24
MAX_ID = 2**32
MAX_TICK = 2**40

Document = dict[str, Any]


@functools.cache
def versions() -> dict[str, str]:
    """What a game's results may depend on."""
    found = {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}
    # numpy picks its code by the processor, and with AVX-512 `exp` and `arctan2` round otherwise.
    chosen = np.lib.introspect.opt_func_info("^exp$").get("exp", {}).get("dd", {})
    found["instruction set"] = chosen.get("current", "unknown")
    for package in ("rabble", "numpy", "numba"):
        try:
            found[package] = metadata.version(package)
        except metadata.PackageNotFoundError:
            found[package] = "unknown"
    return found


class Writer:
    """Makes documents, in which a number stands for each array."""

    def __init__(self) -> None:
        self.arrays: list[Array] = []

    def array(self, array: Array) -> int:
        self.arrays.append(array)
        return len(self.arrays) - 1

    def value(self, value: Encoded) -> Document:
        return {
            "value": json.loads(value.text),
            "arrays": list(map(self.array, value.arrays)),
            "classes": {key: address(kind) for key, kind in value.types.items()},
            "fields": {key: field_types(kind) for key, kind in value.types.items()},
        }

    def state(self, state: State, phases: Mapping[str, int], renames: Renames) -> Document:
        if state.next_id > MAX_ID or len(state.entities) > MAX_ENTITIES:
            raise InvalidValueError(
                f"A save holds at most {MAX_ENTITIES:,} entities, with ids under {MAX_ID:,}"
            )
        return {
            "tick": state.tick,
            "tick_rate": state.tick_rate,
            "seed": state.seed,
            "next_id": state.next_id,
            "entities": self.array(state.entities),
            **write_grid(state.grid, self.array),
            "components": {
                stored_name(kind): self._component(kind, members, state.names)
                for kind, members in state.components.items()
            },
            "resources": {stored_name(kind): self.value(value) for kind, value in state.resources.items()},
            "events": [
                {"name": stored_name(kind), "class": address(kind), "runs": self.value(runs)}
                for kind, runs in state.events.items()
            ],
            "commands": list(map(self.value, state.commands)),
            "random": state.streams,
            "systems": dict(phases),
            "renames": renames.declared(),
        }

    def _component(self, kind: type, members: Members, names: Codes) -> Document:
        document = {"class": address(kind), "ids": self.array(members.ids)}
        if members.objects:
            return {**document, "objects": self.value(members.objects)}
        columns: Document = {}
        for field, stored in members.columns.items():
            if field.kind.coded:
                values, places = spelled(field, stored, names)
                columns[field.name] = {"values": values, "places": self.array(places)}
            else:
                # Kernels write unchecked, and a save that cannot be loaded is worse than none.
                columns[field.name] = self.array(_checked(field, stored, members.ids, names))
        requires = kind._requires if issubclass(kind, Component) else ()
        return {**document, "columns": columns, "requires": list(map(stored_name, requires))}


def _checked(field: Column[Any], values: Any, ids: Ids, names: Codes) -> Array:
    try:
        stored: Array = field.kind.check_many(values, names)
    except RefusedError as error:
        raise field.refusal(error, 0 if error.index is None else ids.item(error.index)) from None
    if stored.shape != (len(ids), *field.kind.shape):
        raise field.refusal(f"expected an array of shape {(len(ids), *field.kind.shape)}, got {stored.shape}")
    fitted = stored.astype(field.kind.dtype, copy=False)
    if (
        stored.dtype.kind in "iu"
        and fitted.dtype.kind == "f"
        and (fitted.astype(stored.dtype) != stored).any()
    ):
        raise field.refusal(f"it is saved as whole numbers that {fitted.dtype} would round")
    return fitted


class Reader:
    """Checks a document, and turns it into a state of the game as that now is. It changes no state."""

    def __init__(self, world: World, renames: Renames, arrays: list[Array]) -> None:
        self._world, self.renames, self._arrays = world, renames, arrays
        self._catalogue = Catalogue(world, renames)
        self._taken: set[int] = set()
        self.newly_required: list[tuple[type, type]] = []

    def array(self, index: Any) -> Array:
        if expect_whole(index, "an array's number", 0, len(self._arrays) - 1) in self._taken:
            raise DamagedError(f"array {index} is used twice")
        self._taken.add(index)
        return np.array(self._arrays[index])  # a copy is aligned

    def value(self, document: Document, first: type | None = None) -> Any:
        def find(key: str) -> type:
            name = key.partition("#")[0]
            place = [expect(part, str, "a class's address") for part in document["classes"][key]]
            if first and "#" not in key and stored_name(first) == self.renames.follow(name):
                return first
            kind = self._catalogue.find("class", name, place, [])
            if kind is None:
                raise InvalidValueError(f"The class {name} is in use, so it needs a new name, not None.")
            return kind

        arrays = list(map(self.array, document["arrays"]))
        decoder = Decoder(arrays, functools.cache(find), self.renames, document["fields"])
        return decoder.decode(document["value"])

    def command(self, document: Document) -> Encoded | None:
        handled = {stored_name(kind): kind for kind in self._world._handlers}
        name = self.renames.now("command", document["value"]["object"][0].partition("#")[0], handled)
        return None if name is None else encode(self.value(document, handled[name]), name)

    def state(self, document: Document, phases: Mapping[str, int]) -> State:
        tick_rate = expect(document["tick_rate"], float, "the tick rate")
        if not 0 < tick_rate < math.inf:
            raise DamagedError(f"the tick rate is {tick_rate}")
        next_id = expect_whole(document["next_id"], "the next id", 1, MAX_ID)
        entities = self._ids(document["entities"], "the entities")
        if len(entities) > MAX_ENTITIES or (len(entities) and not 0 < entities[0] <= entities[-1] < next_id):
            raise DamagedError(
                f"expected at most {MAX_ENTITIES:,} entities, with ids from 1 to {next_id - 1}"
            )
        tick = expect_whole(document["tick"], "the tick", 0, MAX_TICK)
        return State(
            tick=tick,
            tick_rate=tick_rate,
            seed=expect(document["seed"], int, "the seed"),
            next_id=next_id,
            entities=entities,
            grid=read_grid(document, self.array),
            names=self._world._names,
            components=self._components(document["components"], entities),
            resources=self._resources(document["resources"]),
            events=self._events(document["events"], tick, _senders(document["systems"], phases)),
            commands=[command for each in document["commands"] if (command := self.command(each))],
            streams={name: _stream(state) for name, state in document["random"].items()},
        )

    def _ids(self, index: Any, what: str) -> Ids:
        ids = self.array(index)
        if ids.dtype.kind != "i" or ids.ndim != 1 or (ids[1:] <= ids[:-1]).any():
            raise DamagedError(f"expected {what} to be ids in rising order")
        return ids.astype(np.int64, copy=False)

    def _components(self, documents: Document, entities: Ids) -> dict[type, Members]:
        found: dict[type, Members] = {}
        for name, document in documents.items():
            kind = self._catalogue.find("component", name, document["class"], list(self._world._stores))
            if kind is None:
                continue
            ids = self._ids(document["ids"], f"those with {name}")
            if not len(ids) or not np.isin(ids, entities, assume_unique=True).all():
                raise DamagedError(f"{name} is on an entity that does not exist, or on none")
            if kind in found:
                raise InvalidValueError(f"It has two components that are both {stored_name(kind)} now.")
            if "columns" in document:
                found[kind] = self._columns(kind, ids, document["columns"])
            else:
                found[kind] = self._objects(kind, ids, document["objects"])
            had = set(map(self.renames.follow, document.get("requires", ())))
            needs = kind._requires if issubclass(kind, Component) else ()
            self.newly_required += [(kind, needed) for needed in needs if stored_name(needed) not in had]
        return found

    def _columns(self, kind: type, ids: Ids, saved: Document) -> Members:
        if not issubclass(kind, Component):
            if saved:
                raise InvalidValueError(f"It has {stored_name(kind)} as a Component, which it no longer is.")
            match_fields(kind, saved, self.renames)  # a tag, which may have gained fields with defaults
            tags = {entity: build(kind, {}) for entity in ids.tolist()}
            return Members(ids, {}, encode(tags, f"component {stored_name(kind)}"))
        names, columns = self._world._names, {}
        for new, old in match_fields(kind, saved, self.renames).items():
            field: Column[Any] = getattr(kind, new)
            if isinstance(saved[old], dict):
                columns[field] = self._coded(field, ids, saved[old])
            elif field.kind.coded:
                raise field.refusal("it is saved as numbers, and holds text or an enum now")
            else:
                columns[field] = _checked(field, self.array(saved[old]), ids, names)
        return Members(ids, columns, None)

    def _coded(self, field: Column[Any], ids: Ids, saved: Document) -> Array:
        values, places = expect(saved["values"], list, f"the values of {field}"), self.array(saved["places"])
        if not field.kind.coded:
            raise field.refusal("it is saved as text or an enum, and holds numbers now")
        if (
            places.dtype.kind != "i"
            or places.shape != ids.shape
            or not 0 <= places.min() <= places.max() < len(values)
        ):
            raise DamagedError(f"{field} refers to a value that it does not list")
        if isinstance(field.kind, EnumKind):
            values = [member(field.kind.members, value, self.renames) for value in values]
        codes = [field.kind.encode(field.check(value), self._world._names) for value in values]
        return np.array(codes, np.int32).take(places)

    def _objects(self, kind: type, ids: Ids, saved: Document) -> Members:
        objects = expect(self.value(saved, kind), dict, f"the instances of {stored_name(kind)}")
        if list(objects) != ids.tolist() or any(type(entity) is not int for entity in objects):
            raise DamagedError(f"the instances of {stored_name(kind)} are not those of its entities")
        if any(
            each is None or isinstance(each, Component) != issubclass(kind, Component)
            for each in objects.values()
        ):
            raise DamagedError(f"an instance of {stored_name(kind)} is something else")
        if not issubclass(kind, Component):
            return Members(ids, {}, encode(objects, f"component {stored_name(kind)}"))
        # A plain dataclass that has since become a Component.
        columns = {
            field: _checked(
                field, [getattr(each, field.name) for each in objects.values()], ids, self._world._names
            )
            for field in kind._fields
        }
        return Members(ids, columns, None)

    def _resources(self, documents: Document) -> dict[type, Encoded]:
        world = self._world
        # A class given in a rename need be no resource of the game: a load hook may want only to read it.
        kinds = {stored_name(kind): kind for kind in world._resources if kind not in world._transient}
        kinds = self.renames.classes | kinds
        no_longer_state = set(map(stored_name, world._transient)) - kinds.keys()
        found = {}
        for old, document in documents.items():
            if self.renames.follow(old) in no_longer_state:
                continue
            if (name := self.renames.now("resource", old, kinds)) is not None:
                value = self.value(document, kinds[name])
                if type(value) is not kinds[name]:
                    raise DamagedError(f"the resource {name} is a {type(value).__name__}")
                found[kinds[name]] = encode(value, f"resource {name}")
        return found

    def _events(self, documents: list[Document], tick: int, senders: dict[str, str]) -> dict[type, Encoded]:
        found = {}
        for document in documents:
            if kind := self._catalogue.find("event", document["name"], document["class"], []):
                runs = [
                    (
                        expect_whole(sent, "an event's tick", tick - 1, tick),
                        senders[sender],
                        *self._run(kind, *held),
                    )
                    for sent, sender, *held in self.value(document["runs"], kind)
                ]
                found[kind] = encode(runs, f"events {stored_name(kind)}")
        return found

    def _run(self, kind: type, objects: Any, arrays: Any) -> tuple[list[Any] | None, dict[str, Array] | None]:
        if arrays is None:
            if any(type(event) is not kind for event in expect(objects, list, "a run of events")):
                raise DamagedError(f"an event among those of {stored_name(kind)} is something else")
            return objects, None
        (count,) = {len(array) for array in arrays.values()}
        names = match_fields(kind, arrays, self.renames)
        blank = build(kind, dict.fromkeys(names))
        return None, {
            name: field_array(
                kind, name, arrays[names[name]] if name in names else [getattr(blank, name)] * count
            )
            for name in kind.__dataclass_fields__  # type: ignore[attr-defined]
        }


def _senders(saved: Mapping[str, int], phases: Mapping[str, int]) -> dict[str, str]:
    """An event is seen by the systems that run before its sender, in the next tick.

    A sender that is gone or renamed counts as the last system of its phase, so that none misses the event.
    """
    senders = {OUTSIDE: OUTSIDE}
    for name, phase in saved.items():
        earlier = [other for other, own in phases.items() if own <= expect(phase, int, "a system's phase")]
        senders[name] = name if name in phases else earlier[-1] if earlier else OUTSIDE
    return senders


def _stream(state: Any) -> dict[str, Any]:
    generator = np.random.PCG64(0)
    generator.state = state  # refuses what is not its own
    return dict(generator.state)
