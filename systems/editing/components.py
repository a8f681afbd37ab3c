"""Checks an edit of a component, and sends it."""

import copy
import dataclasses
import enum
import math
from collections.abc import Collection
from typing import Any

import numpy as np

from rabble.components import BrainFSM, BTree
from rabble.engine import App, Component, Entity, InvalidValueError, RabbleError, ReplayPlayer, World, edits
from rabble.engine.component import stored_name
from rabble.engine.edits import ComponentEdit, FieldPath, Slot, TagEdit
from rabble.engine.errors import suggest
from rabble.engine.store import check_kinds
from rabble.systems.arguments import check_app
from rabble.systems.decision.library import Brains
from rabble.systems.rules.assets import known_names
from rabble.systems.rules.hints import named_by

IN_A_REPLAY = "Editing is off while a replay is being watched."


def is_watching(app: App) -> bool:
    return any(isinstance(each, ReplayPlayer) for each in app._watchers)


def check_editable(app: App) -> None:
    if is_watching(app):
        raise RabbleError(IN_A_REPLAY)


def edit_component(app: App, entity: int, kind: type, field: str | FieldPath, value: Any) -> None:
    """Have one field change at the start of the next tick. A tuple as `field` leads into a dataclass."""
    check_app(app, "edit_component")
    check_kinds(kind)
    check_editable(app)
    path = field if isinstance(field, tuple) else (field,)
    edit = ComponentEdit(_plain(entity), stored_name(kind), path, _plain(value))
    slots, checked = edits.prepare(app.world, edit)
    place = f"{'.'.join(map(str, (edit.component, *path)))} of entity {entity}"
    known = names_for(app.world, slots[0].value, str(path[0]))
    if known is not None and checked not in known:
        hint = suggest(checked, filter(None, known))
        raise InvalidValueError(f"{place}: the game has no {checked!r:.60}. {hint}")
    if slots[-1].hint == Entity and checked and not app.world.exists(checked):
        raise InvalidValueError(f"{place}: there is no entity {checked}")
    if _is_endless(checked) and not _is_endless(slots[-1].value) and not _may_be_endless(slots[-2], path[-1]):
        raise InvalidValueError(f"{place}: expected a finite number, as the game may count on one")
    _ask_the_classes(slots, path, checked, place)
    app.send(edit)


def edit_tag(app: App, entity: int, kind: type, present: bool) -> None:
    """Have a component that holds nothing put on or taken off at the start of the next tick."""
    check_app(app, "edit_tag")
    check_kinds(kind)
    check_editable(app)
    if not edits.is_free_tag(kind):
        raise InvalidValueError(f"edit_tag: {stored_name(kind)} is not a tag of the game's own")
    edit = TagEdit(_plain(entity), kind(), present)
    edits.check_tag(app.world, edit)
    app.send(edit)


def names_for(world: World, component: Any, field: str) -> Collection[str] | None:
    """All that a field of text may name, or None if it may hold anything."""
    what = named_by(getattr(type(component), field)) if isinstance(component, Component) else None
    if what is None:
        return None
    brains: Brains | None = world._resources.get(Brains)
    if isinstance(component, BTree):
        return list(brains.trees) if brains else None
    if isinstance(component, BrainFSM):
        machine = brains.machines.get(component.machine) if brains else None
        return list(machine.states) if machine else None
    known = known_names(world, what, paint=True)
    return None if known is None else ["", *sorted(filter(None, known))]


def _is_endless(value: Any) -> bool:
    return any(isinstance(each, float) and math.isinf(each) for each in np.ravel(np.array(value, object)))


def _may_be_endless(outer: Slot, key: str | int) -> bool:
    """As its default is."""
    default = getattr(type(outer.value), str(key), None)
    return _is_endless(getattr(default, "default", default))


def _plain(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        return value.name if value.name in type(value).__members__ else value.value
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    return tuple(map(_plain, value)) if isinstance(value, list | tuple) else value


def _ask_the_classes(slots: list[Slot], path: FieldPath, value: Any, place: str) -> None:
    """A dataclass may refuse values in its `__post_init__`. That is run on a copy."""
    for outer, key in zip(slots[-2::-1], path[::-1], strict=True):
        if isinstance(outer.value, Component):
            return
        value = edits.with_value(outer.value, key, value)
        fields = getattr(value, "__dataclass_fields__", {})
        if fields and hasattr(value, "__post_init__") and len(dataclasses.fields(value)) == len(fields):
            try:
                copy.deepcopy(value).__post_init__()
            except Exception as error:
                raise InvalidValueError(f"{place}: {error}") from None
