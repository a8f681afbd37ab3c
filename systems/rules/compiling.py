"""Turns the texts of a set of files into archetypes, brains and tuning."""

import contextlib
import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rabble.components import BrainFSM, BTree
from rabble.engine import Column
from rabble.systems.decision import StateMachine
from rabble.systems.rules.blueprints import Archetypes, Blueprint, Draft
from rabble.systems.rules.document import Value, parse
from rabble.systems.rules.hints import DATA, plain
from rabble.systems.rules.problems import Problem, RulesError
from rabble.systems.rules.scope import SECTIONS, Reading, Scope, SpoiltError
from rabble.systems.rules.shapes import NAME, entries
from rabble.systems.rules.vocabulary import Brain, Vocabulary


@dataclass
class Rules:
    """With `problems`, the rest is what could be made in spite of them."""

    archetypes: dict[str, Blueprint] = field(default_factory=dict)
    brains: dict[str, Brain] = field(default_factory=dict)
    tuning: dict[type, Any] = field(default_factory=dict)
    keys: dict[str, tuple[Column[Any], Any]] = field(default_factory=dict)  # each with its first value
    problems: list[Problem] = field(default_factory=list)

    def checked(self) -> "Rules":
        if self.problems:
            raise RulesError(self.problems)
        return self


def compile_rules(texts: Mapping[str, str], vocabulary: Vocabulary) -> Rules:
    """`texts` are by the names that problems give their files."""
    scope, rules = Scope(Reading(vocabulary)), Rules()
    with contextlib.suppress(RulesError):  # past a limit
        # A file that is not YAML would make all that it defines seem unknown.
        if all([_gather(file, text, scope) for file, text in texts.items()]):  # noqa: C419 - read them all
            _compile(dataclasses.replace(scope, stats=scope.reading.sections["stats"]), rules)
    rules.problems = sorted(scope.reading.problems)
    return rules


def _gather(file: str, text: str, scope: Scope) -> bool:
    root, problems = parse(file, text)
    reading = scope.reading
    reading.problems.update(problems)
    reading.mentioned.update(re.findall(r"\$(\w+)", text))
    if root is None:
        return False
    with contextlib.suppress(SpoiltError):
        for title, section in entries(root, scope).items():
            with contextlib.suppress(SpoiltError):
                if title not in SECTIONS:
                    scope.unknown(section.name, "section", SECTIONS)
                for name, value in entries(section, scope).items():
                    first = reading.sections[title].setdefault(name, value).name
                    if not name:
                        scope.note(value.name, "A name cannot be empty.")
                    elif first is not value.name:
                        scope.note(value.name, f"{name!r:.60} is also in {first.file}, on line {first.line}.")
    return True


def _compile(scope: Scope, rules: Rules) -> None:
    scope.reading.stat_names |= set(scope.stats)
    archetypes = Archetypes(scope)
    for value in scope.stats.values():
        with contextlib.suppress(SpoiltError):
            plain(value, dataclasses.replace(scope, draft=True))
    _read_tuning(scope, rules)
    for draft in archetypes.drafts():
        with contextlib.suppress(SpoiltError):
            _give_brain(draft)
        blueprint = draft.finish()
        if not draft.scope.draft:
            rules.archetypes[draft.name] = blueprint


def _give_brain(draft: Draft) -> None:
    scope, vocabulary = draft.scope, draft.scope.reading.vocabulary
    if draft.brain is None or draft.brain.held is None:
        return
    name: Value = NAME.read(draft.brain, scope)
    found = vocabulary.python_brains(name.held)
    if not found:
        scope.unknown(name, "brain", (each.name for each in vocabulary.python_brains()))
    if len(found) > 1:
        scope.refuse(name, f"A machine and a tree are both named {name.shown()}. Give a BrainFSM or a BTree.")
    if isinstance(found[0], StateMachine):
        draft.components[BrainFSM] = BrainFSM(found[0].name)
    else:
        draft.components[BTree] = BTree(found[0].name)


def _read_tuning(scope: Scope, rules: Rules) -> None:
    known, sections = scope.reading.vocabulary.tuning, scope.reading.sections["tuning"]
    for name, value in sections.items():
        if name not in known:
            with contextlib.suppress(SpoiltError):
                scope.unknown(value.name, "tuning", known)
    for name, (kind, base) in known.items():
        value = sections.get(name, Value(None, "", 0, 0))
        with contextlib.suppress(SpoiltError), scope.making(value.name):
            record = DATA.record(kind)
            if base is not None:
                record = dataclasses.replace(record, required=(), make=_over(base))
            elif name not in sections and record.required:
                scope.refuse(
                    value, f"The rules need `{name}` under `tuning`, with {', '.join(record.required)}."
                )
            if name in sections or not record.required:
                rules.tuning[kind] = record.read(value, scope)


def _over(base: Any) -> Any:
    return lambda given: dataclasses.replace(base, **given)
