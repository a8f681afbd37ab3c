"""The order in which systems run."""

import enum
import graphlib
import itertools
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from time import perf_counter
from typing import Any, TypeAlias

import esper

from rabble.engine.errors import InvalidValueError, NotFoundError, suggest


class Phase(enum.IntEnum):
    """The parts of a tick, in order."""

    INPUT = 0
    STRATEGY = 1
    PERCEPTION = 2
    DECISION = 3
    NAVIGATION = 4
    STEERING = 5
    UPDATE = 6
    COMBAT = 7
    ANIMATION = 8
    CLEANUP = 9


Run: TypeAlias = Callable[[Any, float], None]
Reference: TypeAlias = str | Callable[..., Any] | esper.Processor
References: TypeAlias = Reference | Iterable[Reference]


@dataclass(eq=False)
class Entry:
    system: object
    run: Run
    name: str  # unique in its schedule
    phase: Phase
    label: str | None
    before: tuple[Reference, ...]
    after: tuple[Reference, ...]
    plugin: str = ""  # the one that added it
    when: Callable[[Any], object] | None = None


def name_of(thing: object) -> str:
    """What errors call a system, plugin or hook."""
    named = getattr(thing, "func", thing)  # a functools.partial goes by its function
    return str(getattr(named, "__name__", type(named).__name__))


class Schedule:
    def __init__(self) -> None:
        self._entries: list[Entry] = []

    def add(
        self,
        system: object,
        run: Run,
        phase: Phase,
        label: str | None,
        before: References,
        after: References,
    ) -> Entry:
        name = name_of(system)
        if not isinstance(phase, Phase):
            hint = suggest(str(phase).upper(), Phase.__members__)
            raise InvalidValueError(f"System {name!r}: expected a Phase, got {phase!r}. {hint}")
        if label is not None and not isinstance(label, str):
            raise TypeError(f"System {name!r}: a label is text, got {label!r:.60}")
        if any(entry.system == system and entry.phase is phase for entry in self._entries):
            raise InvalidValueError(f"System {name!r} was added to {phase.name} twice")
        taken = {entry.name for entry in self._entries}
        numbered = itertools.chain([name], (f"{name}#{number}" for number in itertools.count(2)))
        name = next(each for each in numbered if each not in taken)
        self._entries.append(Entry(system, run, name, phase, label, _as_tuple(before), _as_tuple(after)))
        return self._entries[-1]

    def ordered(self) -> list[Entry]:
        earlier: dict[Entry, list[Entry]] = {entry: [] for entry in self._entries}
        named: dict[Entry, list[Entry]] = {}
        for entry in self._entries:
            pairs = [(entry, other) for each in entry.before for other in self._find(entry, "before", each)]
            pairs += [(other, entry) for each in entry.after for other in self._find(entry, "after", each)]
            named[entry] = [second if first is entry else first for first, second in pairs]
            for first, second in pairs:
                if first.phase > second.phase:
                    raise InvalidValueError(
                        f"System {first.name!r} cannot run before {second.name!r}: "
                        f"it is in {first.phase.name}, which comes after {second.phase.name}"
                    )
                earlier[second].append(first)
        if cycle := _cycle(earlier):
            names = " -> ".join(entry.name for entry in cycle)
            raise InvalidValueError(f"These systems must each run before the next, in a cycle: {names}")
        order: list[Entry] = []
        for phase in Phase:
            order += _arrange([entry for entry in self._entries if entry.phase is phase], earlier, named)
        return order

    def _find(self, asker: Entry, word: str, reference: Reference) -> list[Entry]:
        if isinstance(reference, str):
            found = [entry for entry in self._entries if entry.label == reference]
            found = found or [entry for entry in self._entries if entry.name == reference]
        else:
            found = [entry for entry in self._entries if reference in (entry.system, type(entry.system))]
        if not found:
            name = reference if isinstance(reference, str) else name_of(reference)
            known = [entry.label or entry.name for entry in self._entries if entry is not asker]
            raise NotFoundError(
                f"System {asker.name!r} is to run {word} {name!r}, which was never added. "
                f"{suggest(name, known)}"
            )
        return [entry for entry in found if entry is not asker] or found


class Stopwatch:
    """Times each system by standing in for its `run`, so that a tick pays nothing while it is stopped."""

    def __init__(self, kept: int) -> None:
        self.seconds: dict[Entry, deque[float]] = {}  # of each system's latest runs
        self._kept = kept
        self._swapped: dict[Entry, tuple[Run, Run]] = {}

    def start(self, entries: Iterable[Entry]) -> None:
        """Time those of these that are not yet being timed."""
        for entry in entries:
            if entry not in self._swapped:
                self._stand_in(entry)

    def stop(self) -> None:
        for entry, (own, timed) in self._swapped.items():
            if entry.run is timed:
                entry.run = own
        self._swapped.clear()
        self.seconds.clear()

    def _stand_in(self, entry: Entry) -> None:
        own, seconds = entry.run, deque[float](maxlen=self._kept)

        def timed(world: Any, dt: float) -> None:
            started = perf_counter()
            own(world, dt)
            seconds.append(perf_counter() - started)

        entry.run, self._swapped[entry], self.seconds[entry] = timed, (own, timed), seconds


def _arrange(
    entries: list[Entry], earlier: dict[Entry, list[Entry]], named: dict[Entry, list[Entry]]
) -> list[Entry]:
    """One phase's systems in the order added, but for those that ask for a place: only they move."""
    leaders: dict[Entry, set[Entry]] = {entry: set() for entry in entries}

    def precede(first: Entry, second: Entry) -> None:
        if first not in leaders[second] and second not in leaders[first]:
            gained = leaders[first] | {first}
            for entry, known in leaders.items():
                if entry is second or second in known:
                    known |= gained

    for second in entries:
        for first in earlier[second]:
            if first in leaders:
                precede(first, second)
    # A system takes its place after those that it names have theirs, so it cannot drag them along.
    waiting, placed = list(entries), set()
    while waiting:
        entry = next((each for each in waiting if set(named[each]).isdisjoint(waiting)), waiting[0])
        waiting.remove(entry)
        for other in entries:
            if other in placed:
                precede(*sorted((other, entry), key=entries.index))
        placed.add(entry)
    return sorted(entries, key=lambda entry: len(leaders[entry]))


def _as_tuple(references: References) -> tuple[Reference, ...]:
    return (
        (references,)
        if isinstance(references, str) or not isinstance(references, Iterable)
        else tuple(references)
    )


def _cycle(earlier: dict[Entry, list[Entry]]) -> list[Entry]:
    try:
        graphlib.TopologicalSorter(earlier).prepare()
    except graphlib.CycleError as error:
        return list(error.args[1])
    return []
