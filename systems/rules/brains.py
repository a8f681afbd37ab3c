"""Reads trees and machines."""

import contextlib
import dataclasses
import difflib
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rabble.systems.decision import BehaviourTree, Node, State, StateMachine, Status, Subtree, Transition
from rabble.systems.rules.calls import CONDITIONS, EFFECTS, NODES
from rabble.systems.rules.document import Value
from rabble.systems.rules.scope import Scope, SpoiltError, near
from rabble.systems.rules.shapes import (
    FLAG,
    NAME,
    Choice,
    Definitions,
    Json,
    Later,
    ListOf,
    MapOf,
    Named,
    Number,
    Record,
    Shape,
    entries,
)
from rabble.systems.rules.vocabulary import Brain

Arguments = Mapping[str, tuple[Value, Scope]]

_SECONDS = Number(low=0, high=1e6)
_ENDINGS = {"success": Status.SUCCESS, "failure": Status.FAILURE}


class Deferred(Later):
    """A value with the scope that it was written in."""

    def read(self, value: Value, scope: Scope) -> Any:
        return value, scope


_WITH_PARAMETERS = Record(
    "A tree with a root",
    {"parameters": MapOf(Later()), "root": Later(NODES)},
    required=["root"],
    notes={"parameters": "Each with its default, or nothing. The tree refers to one as $name."},
)


class Tree(Shape):
    def _schema(self, definitions: Definitions) -> Json:
        return {"anyOf": [NODES.schema(definitions), _WITH_PARAMETERS.schema(definitions)]}


def _parts(source: Value, scope: Scope) -> tuple[dict[str, Value], Value]:
    if isinstance(source.held, dict) and source.held.keys() & _WITH_PARAMETERS.fields.keys():
        given = _WITH_PARAMETERS.read(source, scope)
        return given.get("parameters", {}), given["root"]
    return {}, source


def needs_arguments(source: Value, scope: Scope) -> bool:
    return any(default.held is None for default in _parts(source, scope)[0].values())


def _root(name: Value, arguments: Arguments, scope: Scope, lenient: bool = False) -> Node:
    declared, root = _parts(scope.reading.sections["trees"][name.held], scope)
    parameters: dict[str, tuple[Value, Scope] | None] = dict(arguments)
    for key in arguments.keys() - declared.keys():
        scope.note(arguments[key][0].name, f"{name.held} has no parameter {key!r:.60}. {near(key, declared)}")
    inner = scope.within(name, name.held, {})
    for key, default in declared.items():
        if key not in arguments:
            parameters[key] = None if default.held is None else (default, inner)
            if default.held is None and not lenient and arguments.keys() <= declared.keys():
                scope.note(name, f"The tree {name.held!r:.60} needs {key!r:.60}, under `with`.")
    node: Node = NODES.read(root, dataclasses.replace(inner, parameters=parameters))
    return node


def subtree(name: Value, arguments: Arguments, scope: Scope) -> Node:
    if name.held in scope.reading.sections["trees"]:
        return Subtree(BehaviourTree(name.held, _root(name, arguments, scope)))
    tree = _from_python(name, BehaviourTree, scope)
    if arguments:
        scope.refuse(name, f"The tree {name.shown()} is written in Python, and has no parameters.")
    return Subtree(tree)


def _from_python(name: Value, kind: type, scope: Scope) -> Any:
    noun, section = ("tree", "trees") if kind is BehaviourTree else ("machine", "machines")
    known = {each.name: each for each in scope.reading.vocabulary.python_brains() if isinstance(each, kind)}
    if name.held not in known:
        scope.unknown(name, noun, [*known, *scope.reading.sections[section]])
    return known[name.held]


TRANSITION = Record(
    "A transition",
    {"to": NAME, "when": CONDITIONS, "on": NAME, "after": _SECONDS, "do": EFFECTS, "push": FLAG, "pop": FLAG},
    notes={
        "to": "The state to go to. With none, the unit stays.",
        "when": "A condition, or a list of them that must all hold.",
        "on": "A message; or success or failure, for the end of the state's tree.",
        "after": "The seconds that the state must have lasted.",
        "do": "Effects, before the state is left.",
        "push": "Remember the state that is left.",
        "pop": "Go back to the state that was last pushed.",
    },
)
_TRANSITIONS = ListOf(Later(TRANSITION), or_one=True)
_STATES = MapOf(Later(Named("state", lambda: STATE)))
STATE: Record = Record(
    "A state",
    {
        "enter": EFFECTS,
        "update": EFFECTS,
        "exit": EFFECTS,
        "tree": NODES,
        "transitions": _TRANSITIONS,
        "states": _STATES,
        "history": Choice({True: True, False: False, "deep": "deep"}),
        "think": _SECONDS,
        "view": Number(angle=True, low=0, high=math.tau),
        "result": Choice(_ENDINGS),
        "external": FLAG,
    },
    notes={
        "update": "Effects, at each think.",
        "tree": "An action, or a whole tree, that runs while the unit is in this state.",
        "states": "Nested states. A unit starts in the first.",
        "history": "Come back to the nested state that was left.",
        "think": "The seconds between thinks.",
        "view": "The whole width of the view, in degrees.",
        "result": "Ends the tree's leaf that runs this machine.",
        "external": "The game's code puts units here, so no transition need lead to it.",
    },
)
MACHINE = Record(
    "A machine",
    {"extends": NAME, "states": _STATES, "transitions": _TRANSITIONS},
    notes={
        "extends": "Another machine. A state that is named again changes only in what is given.",
        "states": "A unit starts in the first.",
        "transitions": "Those that lead from any state.",
    },
)


@dataclass
class Written:
    """A machine, with the places where its states and those of its ancestors are written."""

    machine: StateMachine
    places: list[Value]
    external: set[str]


def machine_named(name: Value, scope: Scope, title: str = "") -> Written:
    source = scope.reading.sections["machines"].get(name.held)
    if source is None:
        return Written(_from_python(name, StateMachine, scope), [], set())
    with scope.deeper(name):
        reader = _MachineReader(scope.within(name, name.held, {}))
        written = reader.read(title or name.held, source)
    if reader.spoilt:
        raise SpoiltError
    return written


class _MachineReader:
    """It makes what it can of a machine with problems, so that unreachable states are found as well."""

    def __init__(self, scope: Scope) -> None:
        self.spoilt = False
        self._scope = scope
        self._places: dict[str, Value] = {}
        self._external: set[str] = set()
        self._known: set[str] | None = set()  # None if what it extends is spoilt

    def read(self, title: str, source: Value) -> Written:
        scope, given = self._scope, self._salvage(MACHINE, source)
        parent = None
        if "extends" in given:
            with contextlib.suppress(SpoiltError):
                parent = machine_named(given["extends"], scope)
        inherited = parent.machine.states if parent else {}
        orphaned = "extends" in given and parent is None
        self._known = None if orphaned else {*inherited, *_state_names(given.get("states", {}))}
        if not given.get("states") and "extends" not in given and not self.spoilt:
            scope.refuse(source.name, "A machine needs `states`.")
        states, transitions = self._states(given), self._transitions(given)
        if orphaned or not (states or parent):
            raise SpoiltError
        with scope.making(source.name):
            machine = StateMachine(
                title, *states, transitions=transitions, extends=parent.machine if parent else None
            )
        places, external = (parent.places, parent.external) if parent else ([], set())
        written = Written(machine, [*places, *self._places.values()], external | self._external)
        reached = set(_reachable(machine, written.external))
        for place in written.places:
            scope.reading.reached[place] = scope.reading.reached.get(place, False) or place.held in reached
        return written

    def _salvage(self, record: Record, written: Value) -> dict[str, Any]:
        try:
            value, scope = self._scope.follow(written)
            count = len(entries(value, scope))
        except SpoiltError:
            self.spoilt = True
            return {}
        given = record.salvage(value, scope)
        self.spoilt |= len(given) < count
        return given

    def _states(self, given: dict[str, Any]) -> list[State]:
        found = []
        for name, value in given.pop("states", {}).items():
            try:
                with self._scope.deeper(value):
                    found.append(self._state(name, value))
            except SpoiltError:
                self.spoilt = True
                if name and self._places.get(name) is value.name:
                    found.append(State(name))
        return found

    def _state(self, name: str, value: Value) -> State:
        if (first := self._places.setdefault(name, value.name)) is not value.name:
            self._scope.refuse(
                value.name, f"The machine has another state {name!r:.60}, on line {first.line}."
            )
        given = self._salvage(STATE, value)
        if given.pop("external", False):
            self._external.add(name)
        children = self._states(given)
        given["transitions"] = self._transitions(given)
        with self._scope.making(value.name):
            return State(name, *children, **given)

    def _transitions(self, given: dict[str, Any]) -> list[Transition]:
        found = []
        for value in given.get("transitions", ()):
            parts = self._salvage(TRANSITION, value)
            try:
                if "to" in parts:
                    parts["to"] = self._target(parts["to"])
                if "on" in parts:
                    parts["on"] = self._trigger(parts["on"])
                if not parts and not self.spoilt:
                    self._scope.expected(value, "a transition, as in {to: flee, when: ...}")
                with self._scope.making(value):
                    found.append(Transition(**parts))
            except SpoiltError:
                self.spoilt = True
        return found

    def _trigger(self, name: Value) -> Status | str:
        """A misspelt ending would be a message that never comes."""
        text: str = name.held
        alike = [each for each in _ENDINGS if abs(len(each) - len(text)) < 2]
        if text not in _ENDINGS and (close := difflib.get_close_matches(text.lower(), alike, cutoff=0.8)):
            self._scope.note(name, f"This would wait for a message {text!r}. Did you mean {close[0]!r}?")
        return _ENDINGS.get(text, text)

    def _target(self, name: Value) -> str:
        if self._known is None or name.held in self._known:
            return str(name.held)
        hint = near(name.held, self._known)
        self._scope.note(name, f"Unknown state {name.shown()}. {hint}")
        self.spoilt = True
        # The state that was meant is not unreachable as well.
        if meant := [each for each in self._known if hint == f"Did you mean {each!r}?"]:
            return meant[0]
        raise SpoiltError


def _state_names(states: dict[str, Value]) -> Iterator[str]:
    for name, state in states.items():
        yield name
        yield from _state_names(_nested(state))


def _nested(value: Value) -> dict[str, Value]:
    inner = value.held.get("states") if isinstance(value.held, dict) else None
    return inner.held if inner and isinstance(inner.held, dict) else {}


def known_state(name: Value, scope: Scope) -> str:
    """Of any machine, since a tree may run in several."""
    reading = scope.reading
    known = [
        each for machine in reading.sections["machines"].values() for each in _state_names(_nested(machine))
    ]
    known += [each for brain in reading.vocabulary.python_brains() for each in getattr(brain, "states", ())]
    return str(name.held) if name.held in known else scope.unknown(name, "state", known)


def _reachable(machine: StateMachine, external: set[str]) -> Iterator[str]:
    parents = {child.name: state for state in machine.states.values() for child in state.children}
    waiting = [machine.roots[0].name, *external, *(each.to for each in machine.transitions if each.to)]
    entered: set[str] = set()
    while waiting:
        if (name := waiting.pop()) not in entered:
            entered.add(name)
            state: State | None = machine.states[name]
            waiting += [child.name for child in machine.states[name].children[:1]]
            while state:
                yield state.name
                waiting += [each.to for each in state.transitions if each.to]
                state = parents.get(state.name)


def brain_named(name: Value, title: str, scope: Scope, lenient: bool = False) -> Brain:
    """One of the files'. If `lenient`, parameters that have no default are no problem."""
    scope = dataclasses.replace(scope, asked_for=[])
    brain: Brain
    scope.reading.brain_began = scope.reading.steps
    try:
        if name.held in scope.reading.sections["machines"]:
            brain = machine_named(name, scope, title).machine
        else:
            brain = BehaviourTree(title, _root(name, {}, scope, lenient))
    finally:
        scope.reading.brain_began = None
    brain.blackboard += tuple(kind for field in scope.asked_for for kind in field.needs)
    return brain
