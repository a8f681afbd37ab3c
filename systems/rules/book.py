"""The rules in force. Their text is state; all that is made of it is a cache."""

import hashlib
import json
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rabble.engine import App, NotFoundError, World
from rabble.systems.rules.compiling import Rules, compile_rules
from rabble.systems.rules.problems import Problem, RulesError
from rabble.systems.rules.vocabulary import Vocabulary

_REMEMBERED = 8


@dataclass
class RulesText:
    """A resource. `on_disk` tells a later load whether the files have changed since."""

    texts: dict[str, str] = field(default_factory=dict)
    on_disk: str = ""
    first_archetypes: list[str] = field(default_factory=list)  # the game's code may spawn these at any time
    has_words: bool = False  # the game has the plugins of all the built-in words


@dataclass(frozen=True)
class ReloadRules:
    texts: dict[str, str]
    from_disk: bool


@dataclass(frozen=True)
class RulesReloaded:
    """An event: other rules are in force from this tick on."""


def digest(texts: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(sorted(texts.values())).encode()).hexdigest()[:16]


class Book:
    """A transient resource."""

    def __init__(self, app: App, vocabulary: Vocabulary) -> None:
        self.app, self.vocabulary = app, vocabulary
        self.loading_replay = self.has_words = False
        self.sources: list[Path] = []
        self.paths: dict[str, str] = {}
        self.on_disk: dict[str, str] = {}  # the files as they last were without a problem
        self.weights: dict[str, object] = {}  # the stamp of each network's file, when it was last read
        self.problems: list[Problem] = []  # of the latest edit
        self.accepted_at = -1e9
        self._compiled: list[tuple[dict[str, str], Rules]] = []

    def rules(self, texts: dict[str, str]) -> Rules:
        for known, rules in self._compiled:
            if known == texts:
                return rules
        rules = compile_rules(
            {self.paths.get(name, name): text for name, text in texts.items()}, self.vocabulary
        )
        if not rules.problems:
            self._compiled = [(dict(texts), rules), *self._compiled[:_REMEMBERED]]
        return rules

    def forget(self) -> None:
        self._compiled = []

    def report(self, problems: list[Problem]) -> None:
        """Say how an edit went, on stderr and in the window."""
        self.problems = problems
        if problems:
            print(f"rabble: the old rules stay. {RulesError(problems)}", file=sys.stderr, flush=True)
        else:
            self.accepted_at = time.monotonic()
            print("rabble: reloaded the rules.", file=sys.stderr, flush=True)


def book_of(world: World) -> Book:
    book: Book | None = world._resources.get(Book)
    if book is None:
        raise NotFoundError("This game has no rules. Give it some with add_rules(app, path).")
    return book


def rules_of(world: World) -> Rules:
    return book_of(world).rules(world.resource(RulesText).texts)
