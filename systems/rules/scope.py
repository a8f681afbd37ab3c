"""The reading of one set of rules: the problems so far, and what each `$name` stands for."""

import contextlib
import dataclasses
import difflib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from operator import ne
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from rabble.engine import RabbleError
from rabble.engine.errors import suggest
from rabble.systems.rules.document import Value
from rabble.systems.rules.problems import MOST_PROBLEMS, Problem, RulesError

if TYPE_CHECKING:
    from rabble.systems.rules.vocabulary import Vocabulary

T = TypeVar("T")
U = TypeVar("U")

MAX_STEPS = 500_000  # values read, with every subtree, stat and parent written out
MAX_BRAIN_STEPS = 10_000
MAX_NESTING = 100
SECTIONS = (
    "stats",
    "archetypes",
    "machines",
    "trees",
    "decision_trees",
    "utilities",
    "fuzzy_rules",
    "neural_choices",
    "blackboard",
    "squad_blackboard",
    "tuning",
)


class SpoiltError(Exception):
    """This part cannot be made. Why has been noted, and reading goes on with the next."""


def near(name: str, known: Iterable[str]) -> str:
    """As `suggest`, but a wrong case is always near."""
    names = list(known)
    lowered = {each.lower(): each for each in names}
    if close := difflib.get_close_matches(name.lower()[:100], sorted(lowered), n=3):
        # difflib ranks a dropped letter above a wrong one: "chace" is "chase" before it is "chance".
        one_off = (each for each in close if len(each) == len(name) and sum(map(ne, each, name.lower())) < 2)
        return f"Did you mean {lowered[next(one_off, close[0])]!r}?"
    return suggest(name[:100], names)


def each(read: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """Read all, so that all problems are found, and fail afterwards."""
    found, spoilt = [], False
    for item in items:
        try:
            found.append(read(item))
        except SpoiltError:
            spoilt = True
    if spoilt:
        raise SpoiltError
    return found


@dataclass(frozen=True)
class Mention:
    """What is checked later: a name written to a field, the `kinds` taken, or what a part `brings`."""

    what: str
    at: Value
    kinds: tuple[type, ...] = ()
    brings: tuple[type, ...] = ()


@dataclass
class Reading:
    vocabulary: "Vocabulary"
    sections: dict[str, dict[str, Value]] = field(default_factory=lambda: {name: {} for name in SECTIONS})
    problems: set[Problem] = field(default_factory=set)
    stat_names: set[str] = field(default_factory=set)  # of the whole set, and of every archetype
    mentioned: set[str] = field(default_factory=set)  # every name that follows a $
    keys: dict[str, Any] = field(default_factory=dict)  # of the blackboards; None for one that is spoilt
    reached: dict[Value, bool] = field(default_factory=dict)  # whether any machine can get to a state
    mentions: list[Mention] = field(default_factory=list)
    networks: list[tuple[Value, Any]] = field(default_factory=list)  # each with the choice that names it
    steps: int = 0
    brain_began: int | None = None  # at which step
    nesting: int = 0


@dataclass(frozen=True)
class Scope:
    """In a `draft`, a stat that only some archetype has spoils its part without being a problem."""

    reading: Reading
    stats: Mapping[str, Value] = field(default_factory=dict)
    owner: str = ""
    draft: bool = False
    parameters: Mapping[str, "tuple[Value, Scope] | None"] = field(default_factory=dict)
    inside: tuple[str, ...] = ()  # the brains and subtrees that are being read, outermost first
    used: set[str] = field(default_factory=set)  # the stats that were asked for
    asked_for: list[Any] = field(default_factory=list)  # the keys that were handed to factories as columns

    def note(self, at: Value, message: str) -> None:
        self.reading.problems.add(at.problem(message))
        if len(self.reading.problems) > MOST_PROBLEMS:
            raise RulesError(self.reading.problems)

    def refuse(self, at: Value, message: str) -> NoReturn:
        self.note(at, message)
        raise SpoiltError

    def expected(self, at: Value, what: str, hint: str = "") -> NoReturn:
        lead = f"{at.key.held:.60}: expected" if at.key else "Expected"
        self.refuse(at, f"{lead} {what}, got {at.shown()}. {hint}".rstrip())

    def unknown(self, at: Value, what: str, known: Iterable[str]) -> NoReturn:
        self.refuse(at, f"Unknown {what} {at.shown()}. {near(str(at.held), known)}")

    @contextlib.contextmanager
    def making(self, at: Value) -> Iterator[None]:
        """Whatever a class or a factory has against the file's values is a problem of the file."""
        try:
            yield
        except (SpoiltError, RulesError):
            raise
        except Exception as error:
            plain = isinstance(error, RabbleError | ValueError | TypeError)
            words = " ".join((str(error) if plain else f"{type(error).__name__}: {error}").split())
            self.refuse(at, words if words.endswith((".", "?")) else f"{words}.")

    @contextlib.contextmanager
    def deeper(self, at: Value) -> Iterator[None]:
        reading = self.reading
        reading.steps += 1
        if reading.steps > MAX_STEPS:
            self.note(at, f"Written out in full, the rules have more than the limit of {MAX_STEPS:,} values.")
            raise RulesError(reading.problems)
        if reading.brain_began is not None and reading.steps > reading.brain_began + MAX_BRAIN_STEPS:
            self.note(
                at, f"Written out in full, a brain has more than the limit of {MAX_BRAIN_STEPS:,} values."
            )
            raise RulesError(reading.problems)
        if reading.nesting >= MAX_NESTING:
            self.refuse(at, f"Written out in full, this is nested deeper than the limit of {MAX_NESTING}.")
        reading.nesting += 1
        try:
            yield
        finally:
            reading.nesting -= 1

    def within(self, at: Value, name: str, parameters: Mapping[str, "tuple[Value, Scope] | None"]) -> "Scope":
        if name in self.inside:
            circle = " > ".join((*self.inside[self.inside.index(name) :], name))
            self.refuse(at, f"This goes round in a cycle: {circle}.")
        return dataclasses.replace(self, inside=(*self.inside, name), parameters=parameters)

    def follow(self, value: Value) -> "tuple[Value, Scope]":
        """What `$name` stands for, and where that was written. Any other value is itself."""
        scope = self
        seen: list[str] = []
        while isinstance(value.held, str) and value.held.startswith("$") and not value.held.startswith("$$"):
            name = value.held[1:]
            if name in scope.parameters:
                if (given := scope.parameters[name]) is None:
                    raise SpoiltError
                value, scope = given
                continue
            if name in seen:
                self.refuse(value, f"These stats go round in a cycle: {' > '.join([*seen, name]):.200}.")
            seen.append(name)
            scope.used.add(name)
            if name not in scope.stats:
                scope._lacks(value, name)
            value, scope = scope.stats[name], dataclasses.replace(scope, parameters={})
        return value, scope

    def _lacks(self, at: Value, name: str) -> NoReturn:
        if self.draft and name in self.reading.stat_names:
            raise SpoiltError
        if self.owner and name in self.reading.stat_names:
            self.refuse(at, f"The archetype {self.owner!r:.60} has no stat {name!r:.60}, which this needs.")
        known = [*self.parameters, *(self.reading.stat_names if self.draft or self.owner else self.stats)]
        self.unknown(at, "stat", (f"${each}" for each in known))
