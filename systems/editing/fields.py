"""A unit's components as rows to show, and typed text as values to send."""

import enum
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rabble.components.combat import NEVER
from rabble.engine import Angle, App, Component, Entity, InvalidValueError, World, edits
from rabble.engine.component import stored_name
from rabble.engine.edits import FieldPath, Slot
from rabble.engine.kinds import BoolKind, EnumKind, FloatKind, IntKind, TextKind, Vec2Kind
from rabble.systems.editing.components import edit_component, names_for
from rabble.systems.rules.hints import is_colour

MOST_ITEMS = 50  # shown of a list or a dict
_UNBOUNDED = 1e9


@dataclass(frozen=True)
class Field:
    """One row. A row that holds others has no `slot.kind`."""

    entity: int
    component: Any
    path: FieldPath
    slot: Slot

    @property
    def name(self) -> str:
        return str(self.path[-1])

    @property
    def is_angle(self) -> bool:
        return bool(self.slot.hint == Angle)

    @property
    def is_link(self) -> bool:
        return bool(self.slot.hint == Entity)

    @property
    def is_flag(self) -> bool:
        return isinstance(self.slot.kind, BoolKind) and not self.slot.optional

    @property
    def is_colour(self) -> bool:
        return isinstance(self.component, Component) and is_colour(getattr(type(self.component), self.name))

    def options(self, world: World) -> list[str]:
        """What there is to pick from, if that is a list."""
        kind = self.slot.kind
        if isinstance(kind, EnumKind) and not issubclass(kind.members, enum.Flag):
            found = [each.name for each in kind.members]
        else:
            found = list(map(self._shown, self.slot.options))
            found = found or list(names_for(world, self.component, self.name) or ())
        return found + ["none"] * bool(found and self.slot.optional)

    @property
    def text(self) -> str:
        return self._shown(self.slot.value)

    def _shown(self, value: Any) -> str:
        if isinstance(value, enum.Enum):
            return str(value.name or value.value)
        if value is None or isinstance(value, bool | np.bool_):
            return str(value).lower()
        if isinstance(value, float | np.floating) or (self.is_angle and isinstance(value, int)):
            return f"{math.degrees(value) if self.is_angle else value:.6g}"
        if isinstance(value, int | np.integer):
            return "never" if value == NEVER else f"0x{value:08X}" if self.is_colour else str(value)
        if isinstance(self.slot.kind, Vec2Kind):
            return ", ".join(map(self._shown, value))
        if isinstance(value, str):
            return value
        if isinstance(value, np.ndarray):
            return f"{value.tolist()!s:.80}" if value.size <= 8 else f"an array of shape {value.shape}"
        if type(value) in (list, tuple, dict, set, frozenset):
            return f"a {type(value).__name__} of {len(value)}"
        return type(value).__name__

    @property
    def expected(self) -> str:
        """What it takes, in the units in which it is shown."""
        kind, slot = self.slot.kind, self.slot
        if self.is_link or self.is_colour:
            return "an entity's id, or 0 for none" if self.is_link else "a colour, 0xRRGGBBAA"
        if not isinstance(kind, FloatKind | IntKind):
            return "text" if isinstance(kind, TextKind) else "true or false" if self.is_flag else "a choice"
        noun = "a whole number" if isinstance(kind, IntKind) else "a number"
        noun = "a point x, y" if isinstance(kind, Vec2Kind) else "degrees" if self.is_angle else noun
        limits = [
            f"{words} {self._shown(bound)}"
            for words, found in (
                ("at least", [kind.low, *edits.bounds(slot, "ge")]),
                ("above", edits.bounds(slot, "gt")),
                ("at most", [kind.high, *edits.bounds(slot, "le")]),
                ("below", edits.bounds(slot, "lt")),
            )
            for bound in found
            if abs(bound) < _UNBOUNDED
        ]
        return ", ".join([noun, *limits]) + ", or none" * slot.optional

    def send(self, app: App, typed: str) -> None:
        try:
            value = self._read(typed)
            if not self.slot.locked and isinstance(self.slot.kind, FloatKind | IntKind):
                edits.checked(self.slot, value)
        except (ValueError, OverflowError):
            place = ".".join(map(str, (title_of(type(self.component)), *self.path)))
            raise InvalidValueError(f"{place}: expected {self.expected}; got {typed!r:.60}.") from None
        edit_component(app, self.entity, type(self.component), self.path, value)

    def _read(self, typed: str) -> Any:
        kind, word = self.slot.kind, typed.strip()
        if self.slot.optional and word.lower() == "none":
            return None
        if isinstance(kind, Vec2Kind):
            x, y = word.strip("()[]").replace(",", " ").split()
            return float(x), float(y)
        if isinstance(kind, FloatKind):
            return math.radians(float(word)) if self.is_angle else float(word)
        if isinstance(kind, IntKind):
            return NEVER if word == "never" else int(word, 16 if word.lower().startswith("0x") else 10)
        if isinstance(kind, BoolKind):
            return bool(["false", "true"].index(word.lower()))
        return int(word) if isinstance(kind, EnumKind) and word.isdecimal() else typed


def title_of(kind: type) -> str:
    """Each key of a file's blackboard is a class of its own, and all of them go under one title."""
    return kind.__name__ if kind.__module__ == "rabble.systems.rules.keys" else stored_name(kind)


def fields_of(entity: int, component: Any) -> Iterator[Field]:
    """Depth first."""

    def within(outer: Slot, path: FieldPath) -> Iterator[Field]:
        for key in edits.keys_of(outer.value)[: MOST_ITEMS if path else None]:
            slot = edits.slot_in(outer, key)
            yield Field(entity, component, (*path, key), slot)
            if slot.kind is None and len(path) + 1 < edits.MAX_PATH:
                yield from within(slot, (*path, key))

    return within(Slot(component), ())


def grouped(world: World, entity: int) -> dict[str, list[Any]]:
    """The entity's components that have fields, by title."""
    found: dict[str, list[Any]] = {}
    for component in edits.components_of(world, entity).values():
        if not edits.is_free_tag(type(component)):
            found.setdefault(title_of(type(component)), []).append(component)
    return dict(sorted(found.items(), key=lambda pair: pair[0].lower()))


def tags(world: World, entity: int) -> dict[type, bool]:
    """The tags that the game has used so far, and whether the entity has each."""
    kinds = (store.kind for store in world._stores.by_name)
    return {kind: world.has(entity, kind) for kind in kinds if edits.is_free_tag(kind)}
