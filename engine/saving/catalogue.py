"""Finds the classes that a file names, among those already loaded. It never imports anything."""

import dataclasses
import enum
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from rabble.engine.component import Component, is_tag, stored_name
from rabble.engine.errors import NotFoundError
from rabble.engine.saving.renames import Renames, unknown
from rabble.engine.world import World

_BUILT_IN = (bool, int, float, str, list, tuple, dict, set, frozenset, np.ndarray)


def address(kind: type) -> list[str]:
    """What a file says of a class, besides its name."""
    return [family(kind), kind.__module__, kind.__qualname__]


def field_types(kind: type) -> dict[str, str]:
    """Each dataclass field's annotation as text, to tell later whether it has changed."""
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return {
        each.name: each.type.__name__ if isinstance(each.type, type) else str(each.type) for each in fields
    }


def family(kind: type) -> str:
    if issubclass(kind, enum.Enum):
        return "enum"
    is_named_tuple = issubclass(kind, tuple) and hasattr(kind, "_fields")
    if issubclass(kind, Component) or dataclasses.is_dataclass(kind) or is_named_tuple:
        return "record"
    return "tag" if is_tag(kind) else "other"


class Catalogue:
    def __init__(self, world: World, renames: Renames) -> None:
        self._renames = renames
        self._met = [*world._stores, *world._resources, *world._handlers, *world._events.runs]
        self._found: dict[tuple[Any, ...], type | None] = {}

    def find(self, what: str, name: str, place: list[str], first: list[type]) -> type | None:
        """The class that is now meant, or None if it may be dropped. Those in `first` win by name alone."""
        key = (what, name, *place)
        if key not in self._found:
            self._found[key] = self._search(what, name, place, first)
        return self._found[key]

    def _search(self, what: str, name: str, place: list[str], first: list[type]) -> type | None:
        now = self._renames.follow(name)
        if now is None or now in self._renames.classes:
            return None if now is None else self._renames.classes[now]

        def fits(kind: type) -> bool:
            if stored_name(kind) != now or not self._may_be_made(kind):
                return False
            # A game's own Health that has been deleted is not the built-in one.
            same_maker = _is_rabbles(kind.__module__) == _is_rabbles(place[1])
            return now != name or (same_maker and (family(kind) == "enum") == (place[0] == "enum"))

        for kind in (*first, *_at(place), *(each for each in self._met if address(each) == place)):
            if fits(kind):
                return kind
        namesakes = {
            tuple(address(kind)): kind for kind in _loaded_classes() if fits(kind) and _could_be_state(kind)
        }
        if tuple(place) in namesakes:
            return namesakes[tuple(place)]
        # A new built-in must not make the name that a game has renamed its own class to ambiguous.
        own = [kind for kind in namesakes.values() if _is_rabbles(kind.__module__) == _is_rabbles(place[1])]
        candidates = (
            [kind for kind in namesakes.values() if kind in self._met] or own or [*namesakes.values()]
        )
        if len(candidates) > 1:
            listed = " and ".join(f"{kind.__module__}.{kind.__qualname__}" for kind in candidates)
            raise NotFoundError(
                f'The {what} {name} could be {listed}. Say which with app.add_renames({{"{now}": TheClass}}).'
            )
        if candidates:
            return candidates[0]
        error = unknown(what, name, now, {stored_name(kind) for kind in first or self._met} - {now})
        error.args = (f"{error} It was in the module {place[1]}; loading imports nothing.",)
        raise error

    def _may_be_made(self, kind: type) -> bool:
        """Dropping an instance of a class with a finaliser would run it on values from the file."""
        return kind in self._met or not hasattr(kind, "__del__")


def _is_rabbles(module: object) -> bool:
    return str(module).startswith("rabble.")


def _at(place: list[str]) -> list[type]:
    found: Any = sys.modules.get(place[1])
    for part in place[2].split("."):
        found = getattr(found, "__dict__", {}).get(part)  # getattr could make a lazy module import
    return [found] if isinstance(found, type) else []


def _could_be_state(kind: type) -> bool:
    if kind in _BUILT_IN:
        return True
    if str(kind.__module__).partition(".")[0] in sys.stdlib_module_names:
        return False
    return family(kind) in ("enum", "record") or (family(kind) == "tag" and "__init__" not in vars(kind))


def _loaded_classes() -> Iterator[type]:
    """Of two definitions of one class, the later comes later."""
    seen, waiting = set(), [object]
    for parent in waiting:
        for kind in type.__subclasses__(parent):
            if id(kind) not in seen:
                seen.add(id(kind))
                waiting.append(kind)
                yield kind
