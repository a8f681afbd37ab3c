"""Where each part of a YAML text stands, to the character."""

import functools
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from rabble.engine import InvalidValueError, NotFoundError
from rabble.systems.rules.document import scalar

DataPath: TypeAlias = tuple[str | int, ...]
Changes: TypeAlias = dict["Part", Callable[[Any], Any]]

_GAP = re.compile(r"(?:\s+|#.*)*")
_PROPERTY = re.compile(r"[&!][^\s,\[\]{}]*")
_COMMENT = re.compile(r"(?<!\S)#.*")


@dataclass(eq=False)
class Part:
    """A scalar, an alias or a collection, from `start` to `end`. Its anchor or colon ends at `lead`."""

    lead: int
    start: int
    end: int
    in_flow: bool
    held: Any = None  # of a scalar
    anchor: str | None = None
    target: "Part | None" = None  # of an alias
    entries: "list[Entry] | None" = None
    is_mapping: bool = False
    is_flow: bool = False
    is_bare_pair: bool = False  # as in [flee: 12]
    parent: "Part | None" = field(default=None, repr=False)

    @property
    def is_block(self) -> bool:
        return self.entries is not None and not self.is_flow

    @property
    def resolved(self) -> "Part":
        return self.target or self


@dataclass(eq=False)
class Entry:
    """It starts at its dash or its key. `name` is None in a list, and for a merge."""

    start: int
    value: Part
    key: Part | None = None
    name: str | None = None

    @property
    def end(self) -> int:
        return self.value.end


class Syntax:
    def __init__(self, text: str) -> None:
        self.text = text
        self.aliases: list[Part] = []
        self._anchors: dict[str, Part] = {}
        self._scalars: list[Part] = []
        self.root = Part(len(text), len(text), len(text), False)
        try:
            with warnings.catch_warnings(action="ignore"):
                self._stream = iter(list(YAML(typ="safe", pure=True).parse(text)))
        except (YAMLError, AssertionError, ValueError, OverflowError, RecursionError) as error:
            raise InvalidValueError(f"This is not YAML: {getattr(error, 'problem', error)}.") from None
        for event in self._stream:
            if isinstance(event, events.DocumentStartEvent):
                first = next(self._stream)
                found = self._part(first, first.start_mark.index, False)
                self.root = found if found.end > found.start else self.root

    def skip(self, at: int) -> int:
        """Past any spaces and comments."""
        match = _GAP.match(self.text, at)
        return match.end() if match else at

    def line(self, at: int) -> int:
        return self.text.count("\n", 0, at) + 1

    @functools.cached_property
    def comments(self) -> list[tuple[int, int]]:
        edges = [0, *(at for each in self._scalars for at in (each.start, each.end)), len(self.text)]
        gaps = zip(edges[::2], edges[1::2], strict=True)
        return [match.span() for start, end in gaps for match in _COMMENT.finditer(self.text, start, end)]

    def _part(self, event: Any, lead: int, in_flow: bool) -> Part:
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise InvalidValueError(f"The alias *{event.anchor} would have no anchor above it.")
            self.aliases.append(Part(lead, start, end, in_flow, target=self._anchors[event.anchor]))
            return self.aliases[-1]
        for _ in filter(None, (event.anchor, event.tag)):
            if match := _PROPERTY.match(self.text, start):
                lead, start = match.end(), self.skip(match.end())
        part = Part(lead, start, end, in_flow, anchor=event.anchor)
        if not isinstance(event, events.ScalarEvent):
            self._fill(part, event)
        elif event.value or event.style:
            part.held = event.value if event.style or event.tag else scalar(event.value)
            part.end = start + len(self.text[start:end].rstrip(" \t\n"))
            self._scalars.append(part)
        else:
            part.start = part.end = lead
        if event.anchor:
            self._anchors[event.anchor] = part
        return part

    def _fill(self, part: Part, opening: Any) -> None:
        part.entries, part.is_flow = [], bool(opening.flow_style)
        part.is_mapping = isinstance(opening, events.MappingStartEvent)
        part.is_bare_pair = part.is_flow and self.text[part.start] not in "[{"
        at = part.start
        while not isinstance(event := next(self._stream), events.CollectionEndEvent):
            start = event.start_mark.index if part.is_flow or part.is_mapping else self.skip(at)
            if part.is_mapping:
                key = self._part(event, start, part.is_flow)
                colon = self.skip(key.end)
                lead = colon + 1 if self.text.startswith(":", colon) else key.end
                name = getattr(event, "value", None)
                value = self._part(next(self._stream), lead, part.is_flow)
                entry = Entry(start, value, key, None if name == "<<" and not event.style else name)
            else:
                entry = Entry(start, self._part(event, start + (not part.is_flow), part.is_flow))
            entry.value.parent, at = part, entry.end
            part.entries.append(entry)
        part.end = event.end_mark.index if part.is_flow and not part.is_bare_pair else at

    def find(self, path: DataPath) -> Part:
        """It goes through aliases and merges, but an alias at the end is itself."""
        part = self.root
        for key in path:
            part = entry_of(part, key)[1].value
        return part

    def data(self, changes: Changes | None = None) -> Any:
        """As the rules read it. Each of `changes` is given what its part holds of its own."""

        def read(part: Part) -> Any:
            held = read(part.target) if part.target else part.held
            if part.is_mapping:
                held = {each.name: read(each.value) for each in part.entries or () if each.name is not None}
            elif part.entries is not None:
                held = [read(each.value) for each in part.entries]
            held = changes[part](held) if changes and part in changes else held
            merged: dict[str, Any] = {}
            for source in _merged_into(part) if isinstance(held, dict) else ():
                merged |= {name: each for name, each in read(source).items() if name not in merged}
            return merged | held if merged else held

        return read(self.root)


@functools.lru_cache(maxsize=64)
def syntax_of(text: str) -> Syntax:
    return Syntax(text)


def _merged_into(part: Part) -> Iterator[Part]:
    for entry in part.entries or () if part.is_mapping else ():
        if entry.name is None:
            source = entry.value.resolved
            found = [source] if source.is_mapping else [each.value.resolved for each in source.entries or ()]
            yield from (each for each in found if each.is_mapping)


def entry_of(part: Part, key: str | int) -> tuple[Part, Entry]:
    """With the collection in which it is written."""
    part = part.resolved
    for index, entry in enumerate(part.entries or ()):
        if key == (entry.name if part.is_mapping else index):
            return part, entry
    for source in _merged_into(part):
        try:
            return entry_of(source, key)
        except NotFoundError:
            continue
    raise NotFoundError(f"The file has no {key!r:.60} there.")
