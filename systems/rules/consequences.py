"""Whether what a brain gives, takes and sets can work, for the units that have it."""

import contextlib
from collections.abc import Iterable, Mapping

from rabble.components import BrainFSM, BTree, Flight, Steering
from rabble.engine.component import stored_name
from rabble.systems.decision import StateMachine
from rabble.systems.rules.blueprints import Blueprint
from rabble.systems.rules.document import Value
from rabble.systems.rules.scope import Mention, Scope, SpoiltError, near
from rabble.systems.rules.vocabulary import Brain


def find_brain(noun: str, name: Value, written: Mapping[str, Brain], scope: Scope) -> Brain:
    """The machine or the tree that a BrainFSM or a BTree names."""
    known = [*written.values(), *scope.reading.vocabulary.python_brains()]
    brains = {each.name: each for each in known if isinstance(each, StateMachine) == (noun == "machine")}
    if name.held in brains:
        return brains[name.held]
    if name.held not in scope.reading.sections[f"{noun}s"]:
        scope.unknown(name, noun, brains)
    if not scope.reading.problems:  # or else it may only be spoilt
        words = "needs stats or arguments, so only an archetype can have it, as its `brain`"
        scope.note(name, f"The {noun} {name.shown()} {words}.")
    raise SpoiltError


def check_takes(mentions: Iterable[Mention], brain: Brain, needs: Iterable[type], scope: Scope) -> None:
    """A brain gives its units what it needs before each think, and counts on it until the next."""
    needed = _with_required(needs)
    own = BrainFSM if isinstance(brain, StateMachine) else BTree
    for mention in mentions:
        if kept := [kind for kind in mention.kinds if kind in needed]:
            title = f"the brain {brain.name.partition('/')[0]!r:.60}"
            words = f"{stored_name(kept[0])} cannot be taken: a part of {title} needs it."
            scope.note(mention.at, f"{words} Change one of its fields with `set`.")
        else:
            _check_required(mention, [*needed, own], scope)


def check_consequences(
    mentions: Mapping[str, list[Mention]],
    written: Mapping[str, Brain],
    archetypes: Iterable[Blueprint],
    scope: Scope,
) -> None:
    """`mentions` are by the brain that makes them."""
    known = [*scope.reading.vocabulary.python_brains(), *written.values()]
    states = {each.name: each.states for each in known if isinstance(each, StateMachine)}
    whole = not scope.reading.problems  # or else a spoilt machine's states would seem to be missing
    everyone = [mention for own in mentions.values() for mention in own]
    for mention in everyone:
        if mention.what in ("machine", "tree"):
            with contextlib.suppress(SpoiltError):
                find_brain(mention.what, mention.at, written, scope)
    for blueprint in archetypes:
        brains = blueprint._brains
        for name in brains:  # it grows by those that these hand the unit to
            given = (each.at.held for each in mentions.get(name, ()) if each.what in ("machine", "tree"))
            brains += [each for each in dict.fromkeys(given) if each not in brains]
        own = [mention for name in brains for mention in mentions.get(name, ())]
        if whole and (reachable := [state for name in brains for state in states.get(name, ())]):
            _check_states(own, reachable, scope)
        _check_movers(blueprint, own, scope)
        for mention in own:
            _check_required(mention, blueprint.component_types, scope)
            for kind in scope.reading.vocabulary.expected.get(blueprint.name, ()):
                if kind in mention.kinds:
                    words = f"The game's code needs {blueprint.name!r} to have {stored_name(kind)}."
                    _note_once(mention.at, words, scope)
    if whole:
        _check_states(everyone, [state for own in states.values() for state in own], scope)


def _check_movers(blueprint: Blueprint, mentions: list[Mention], scope: Scope) -> None:
    taken = {kind for mention in mentions for kind in mention.kinds}
    had = set[type]()
    at = scope.reading.sections["archetypes"][blueprint.name].name
    for step in (Mention("has", at, brings=tuple(blueprint.component_types)), *mentions):
        had.update(_with_required(step.brings))
        if {Flight, Steering} <= had - taken:
            words = (
                f"This leaves {blueprint.name!r:.60} with both Flight and Steering, and each would move it."
            )
            hint = " Words that walk, such as `wander`, bring Steering." if step.what == "needs" else ""
            _note_once(step.at, words + hint, scope)
            return


def _check_states(mentions: Iterable[Mention], known: list[str], scope: Scope) -> None:
    for mention in mentions:
        if mention.what == "state" and mention.at.held and mention.at.held not in known:
            hint = near(mention.at.held, known)
            _note_once(mention.at, f"Unknown state {mention.at.shown()}. {hint}", scope)


def _check_required(mention: Mention, had: list[type], scope: Scope) -> None:
    for kind in mention.kinds:
        left = [each for each in had if kind in _required_by(each) and each not in mention.kinds]
        if left:
            name, others = stored_name(kind), " and ".join(map(stored_name, left))
            words = f"{name} cannot be taken alone: it is required by {others}. List them in the same `take`."
            _note_once(mention.at, words, scope)


def _note_once(at: Value, message: str, scope: Scope) -> None:
    """Many archetypes may meet the same fault."""
    place = at.file, at.line, at.column
    if not any((each.file, each.line, each.column) == place for each in scope.reading.problems):
        scope.note(at, message)


def _required_by(kind: type) -> tuple[type, ...]:
    return getattr(kind, "_requires", ())


def _with_required(kinds: Iterable[type]) -> list[type]:
    found = list(kinds)
    for kind in found:
        found += [each for each in _required_by(kind) if each not in found]
    return found
