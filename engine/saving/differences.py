"""Names the first field in which two states differ."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from rabble.engine.component import Column, stored_name
from rabble.engine.encoding import Encoded
from rabble.engine.grid_state import GridState
from rabble.engine.kinds import Array, Codes, TextKind
from rabble.engine.rows import Ids
from rabble.engine.state import Members, State


def first_difference(a: State, b: State) -> str | None:
    return next(_differences(a, b), None)


def _differences(a: State, b: State) -> Iterator[str]:
    # Resources and streams come first: where they differ, they are more often the cause than the effect.
    for name in ("tick", "tick_rate", "seed"):
        if getattr(a, name) != getattr(b, name):
            yield f"the {name} is {getattr(a, name)} against {getattr(b, name)}"
    for name, one, other in _paired(a.resources, b.resources):
        yield from _values(f"resource {name}", one, other)
    for name in sorted(a.streams.keys() | b.streams.keys()):
        if a.streams.get(name) != b.streams.get(name):
            yield f"the random stream {name!r} is at another place"
    if a.grid is not b.grid:
        yield from _grids(a.grid, b.grid)
    yield from _ids("exists", a.entities, b.entities)
    if a.next_id != b.next_id:
        yield f"the next entity id is {a.next_id} against {b.next_id}"
    for name, one, other in _paired(a.components, b.components):
        yield from _components(name, one, a.names, other, b.names)
    for name, one, other in _paired(a.events, b.events):
        yield from _values(f"events {name}", one, other)
    if len(a.commands) != len(b.commands):
        yield f"{len(a.commands)} against {len(b.commands)} commands are waiting"
    for index, (one, other) in enumerate(zip(a.commands, b.commands, strict=False)):
        yield from _values(f"commands[{index}]", one, other)


def _paired(a: Mapping[type, Any], b: Mapping[type, Any]) -> Iterator[tuple[str, Any, Any]]:
    one, other = ({stored_name(kind): value for kind, value in side.items()} for side in (a, b))
    for name in sorted(one.keys() | other.keys()):
        yield name, one.get(name), other.get(name)


def _same(a: Array, b: Array) -> bool:
    """Bit for bit, as a checksum has it."""
    return a.dtype == b.dtype and a.shape == b.shape and a.tobytes() == b.tobytes()


def _first_place(a: Array, b: Array) -> tuple[int, ...]:
    bits_a, bits_b = (np.frombuffer(each.tobytes(), np.uint8) for each in (a, b))
    return tuple(map(int, np.unravel_index(int((bits_a != bits_b).argmax()) // a.itemsize, a.shape)))


def _grids(a: GridState | None, b: GridState | None) -> Iterator[str]:
    if a is None or b is None or a.costs.shape != b.costs.shape:
        yield "the grids differ in size"
        return
    if a.costs is not b.costs:
        yield from _cells("the cost", a.costs, b.costs)
    if a.terrain is not b.terrain:
        yield from _cells("the terrain", a.terrain_by_cell(), b.terrain_by_cell())
    for name in sorted(a.layers.keys() | b.layers.keys()):
        if name not in a.layers or name not in b.layers:
            yield f"the layer {name!r} is only in the {'first' if name in a.layers else 'second'}"
        elif a.layers[name] is not b.layers[name]:
            yield from _cells(f"the layer {name!r}", a.layer_by_cell(name), b.layer_by_cell(name))


def _cells(what: str, a: Array, b: Array) -> Iterator[str]:
    for y, x in np.argwhere(a != b)[:1]:
        yield f"{what} of cell ({x}, {y}) is {a.item(y, x)!r} against {b.item(y, x)!r}"


def _ids(verb: str, a: Ids, b: Ids) -> Iterator[str]:
    if not _same(a, b):
        entity = np.setxor1d(a, b)[0]
        yield f"entity {entity} {verb} only in the {'first' if entity in a else 'second'}"


def _components(
    name: str, a: Members | None, a_names: Codes, b: Members | None, b_names: Codes
) -> Iterator[str]:
    none = np.empty(0, np.int64)
    yield from _ids(f"has {name}", a.ids if a else none, b.ids if b else none)
    if a is None or b is None:
        return
    yield from _values(f"component {name}", a.objects, b.objects)
    others = {field.name: (field, stored) for field, stored in b.columns.items()}
    if others.keys() != {field.name for field in a.columns}:
        yield f"{name} has other fields"
    for field, stored in a.columns.items():
        yield from _column(a.ids, field, stored, a_names, *others[field.name], b_names)


def _column(
    ids: Ids, field: Column[Any], a: Array, a_names: Codes, other: Column[Any], b: Array, b_names: Codes
) -> Iterator[str]:
    comparable = b
    if isinstance(field.kind, TextKind) and a_names is not b_names:
        codes = {name: code for code, name in enumerate(a_names.values)}
        comparable = np.array([codes.get(name, -1) for name in b_names.values], np.int32).take(b)
    if not _same(a, comparable):
        row = _first_place(a, comparable)[0]
        one, two = field.kind.read(a, row, a_names), other.kind.read(b, row, b_names)
        yield f"{field} of entity {ids[row]} is {one!r} against {two!r}"


def _values(place: str, a: Encoded | None, b: Encoded | None) -> Iterator[str]:
    if a is None or b is None:
        if a is not b:
            yield f"{place} is only in the {'first' if a else 'second'}"
    elif a.text != b.text or not all(map(_same, a.arrays, b.arrays)):
        yield from _trees(place, json.loads(a.text), a.arrays, json.loads(b.text), b.arrays)


def _trees(place: str, a: Any, a_arrays: list[Array], b: Any, b_arrays: list[Array]) -> Iterator[str]:
    match a, b:
        case {"array": i}, {"array": j}:
            one, other = a_arrays[i], b_arrays[j]
            if one.shape != other.shape or one.dtype != other.dtype:
                yield f"{place} is {one.dtype} {one.shape} against {other.dtype} {other.shape}"
            elif not _same(one, other):
                index = _first_place(one, other)
                yield f"{place}{list(index)} is {one[index]} against {other[index]}"
            return
    parts, others = _parts(a), _parts(b)
    if parts is None or others is None or parts.keys() != others.keys() or list(parts) != list(others):
        if json.dumps(a) != json.dumps(b):
            yield f"{place} is {_shown(a):.100} against {_shown(b):.100}"
        return
    for step, part in parts.items():
        yield from _trees(place + step, part, a_arrays, others[step], b_arrays)
    if _shown(a) != _shown(b):
        yield f"{place} is {_shown(a):.100} against {_shown(b):.100}"


def _parts(tree: Any) -> dict[str, Any] | None:
    """What a container holds, each under the step that leads to it."""
    match tree:
        case list(items) | {"tuple": items} | {"objects": [_, items]}:
            return {f"[{index}]": item for index, item in enumerate(items)}
        case {"dict": pairs}:
            return {f"[{_shown(key)}]": value for key, value in pairs}
        case {"object": [_, fields]}:
            return {f".{name}": value for name, value in fields.items()}
    return None


def _shown(tree: Any) -> str:
    match tree:
        case list(items):
            return f"[{', '.join(map(_shown, items))}]"
        case {"tuple": items}:
            return f"({', '.join(map(_shown, items))})"
        case {"set": items} | {"frozenset": items}:
            return f"{{{', '.join(map(_shown, items))}}}"
        case {"dict": pairs}:
            return f"{{{', '.join(f'{_shown(key)}: {_shown(value)}' for key, value in pairs)}}}"
        case {"object": [name, fields]}:
            return f"{name}({', '.join(f'{field}={_shown(value)}' for field, value in fields.items())})"
        case {"enum": [name, member]}:
            return f"{name}.{member}"
        case {"scalar": [dtype, number]}:
            return f"{np.dtype(dtype)}({number!r})"
        case {"array": _}:
            return "array(...)"
    return repr(tree)
