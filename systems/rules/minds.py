"""All the brains of a set of rules, and the copies that archetypes with other stats get."""

import contextlib
import dataclasses
from typing import TYPE_CHECKING

from rabble.engine import Plugin
from rabble.systems.decision import StateMachine
from rabble.systems.decision.library import plan_machine, plan_tree
from rabble.systems.rules.brains import brain_named, needs_arguments
from rabble.systems.rules.calls import CHOICES
from rabble.systems.rules.choosing import choice_named
from rabble.systems.rules.consequences import check_takes
from rabble.systems.rules.document import Value
from rabble.systems.rules.keys import check_word
from rabble.systems.rules.scope import Mention, Scope, SpoiltError
from rabble.systems.rules.vocabulary import Brain

if TYPE_CHECKING:
    from rabble.systems.rules.compiling import Rules


class Minds:
    """Making one reads every brain with the stats of the whole set. That checks even those not in use."""

    def __init__(self, scope: Scope, rules: "Rules") -> None:
        self._scope, self._rules = scope, rules
        self._stats_of: dict[str, set[str]] = {}
        self.mentions: dict[str, list[Mention]] = {}  # of each brain
        sections = scope.reading.sections
        self._check_names()
        for source in (each for section in CHOICES for each in sections[section].values()):
            with contextlib.suppress(SpoiltError):
                check_word(source.name, scope)
                rules.choices[source.name.held] = choice_named(source.name, self._draft())
        for name, source in (sections["trees"] | sections["machines"]).items():
            draft = self._draft()
            self._stats_of[name] = draft.used
            with contextlib.suppress(SpoiltError):
                brain = self._read(source.name, name, draft, lenient=True) if name else None
                if brain and (name in sections["machines"] or not needs_arguments(source, scope)):
                    self._keep(brain, source.name)

    def _draft(self) -> Scope:
        return dataclasses.replace(self._scope, draft=True, used=set())

    def _check_names(self) -> None:
        scope, first = self._scope, dict[str, Value]()
        for section in ("machines", "trees", *CHOICES):
            for name, source in scope.reading.sections[section].items():
                other = first.setdefault(name, source.name)
                if other is not source.name:
                    scope.note(
                        source.name, f"The name {name!r:.60} is taken, in {other.file}, line {other.line}."
                    )
                elif section in CHOICES and name in scope.reading.keys:
                    scope.note(source.name, f"The name {name!r:.60} is taken, by a key of the blackboard.")
                elif section not in CHOICES and scope.reading.vocabulary.python_brains(name):
                    scope.note(
                        source.name, f"The name {name!r:.60} is taken, by a brain given to add_brains."
                    )
                elif "/" in name:
                    scope.note(
                        source.name, "A brain's name cannot hold a /, which marks an archetype's copy."
                    )

    def _read(self, name: Value, title: str, scope: Scope, lenient: bool = False) -> Brain:
        mentions = scope.reading.mentions
        before = len(mentions)
        try:
            return brain_named(name, title, scope, lenient)
        finally:
            self.mentions[title] = mentions[before:]

    def _keep(self, brain: Brain, at: Value) -> Brain:
        with self._scope.making(at):
            needs = (plan_machine(brain) if isinstance(brain, StateMachine) else plan_tree(brain)).needs
        self._rules.brains[brain.name] = brain
        self.mentions[brain.name].append(Mention("needs", at, brings=tuple(needs.needs)))
        check_takes(self.mentions[brain.name], brain, needs.needs, self._scope)
        plugins: dict[Plugin, Value] = dict.fromkeys(needs.plugins, at)
        self._rules.plugins = plugins | self._rules.plugins
        return brain

    def for_archetype(self, name: Value, scope: Scope) -> Brain:
        shared = self._scope.stats
        same = all(scope.stats.get(stat) is shared.get(stat) for stat in self._stats_of[name.held])
        if same and name.held in self._rules.brains:
            return self._rules.brains[name.held]
        brain = self._read(name, f"{name.held}/{scope.owner}", scope)
        return brain if scope.draft else self._keep(brain, name)

    def check_reach(self) -> None:
        for place, reached in self._scope.reading.reached.items():
            if not reached:
                self._scope.note(
                    place,
                    f"The state {place.shown()} is unreachable: no way leads to it from the first. "
                    "If the game's code does, mark it `external: true`.",
                )
