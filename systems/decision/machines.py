"""What a state machine is made of."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeAlias

from rabble.components import Status
from rabble.engine import Batch, InvalidValueError, NotFoundError, World
from rabble.engine.errors import suggest
from rabble.systems.callbacks import AnyEffect, AnyQuestion, check_name
from rabble.systems.decision.checks import blackboard_classes, check_number, check_roles, check_seconds
from rabble.systems.decision.trees import BehaviourTree, Node, check_node
from rabble.systems.unit import Unit

Handler: TypeAlias = Callable[[World, Batch, Any], object] | Callable[[Unit, Any], object]

_OVERRIDDEN = ("enter", "update", "exit", "message", "tree", "history", "think", "view", "result")


@dataclass(frozen=True)
class Transition:
    """Go to the state `to`, where `when` holds and the state has lasted for `after` seconds.

    It is tried at each think; or, with `on`, for a message with that text or of that class, or when the
    state's tree ends with that `Status`. `do` is called first. `push` remembers the state that is left, and
    `pop` returns to it. With no `to`, the unit stays where it is.
    """

    to: str | None = None
    _: KW_ONLY
    when: AnyQuestion | None = None
    on: str | type | Status | None = None
    after: float | None = None
    do: AnyEffect | None = None
    push: bool = False
    pop: bool = False

    def __post_init__(self) -> None:
        if self.to is not None:
            check_name("Transition", self.to)
        place = "Transition" if self.to is None else f"Transition to {self.to!r}"
        check_roles(place, when=self.when, do=self.do)
        if not isinstance(self.on, str | type | Status | None) or self.on is Status.RUNNING:
            raise TypeError(f"{place}: expected text, a class, SUCCESS or FAILURE as on, got {self.on!r:.60}")
        if self.after is not None:
            check_seconds(place, "after", self.after)
        if self.pop and (self.push or self.to):
            raise InvalidValueError(
                f"{place}: pop returns to the pushed state, so it takes no to and no push"
            )
        if self.push and not self.to:
            raise InvalidValueError("Transition: push needs a state to go to")


def _transitions(place: str, given: Iterable[Transition] | Transition) -> tuple[Transition, ...]:
    found = tuple(given) if isinstance(given, Iterable) else (given,)
    for each in found:
        if not isinstance(each, Transition):
            raise TypeError(f"{place}: expected a list of Transition, got {each!r:.60} in it")
    return found


class State:
    """A unit that is in one of the `children` is in this state too. It starts in the first of them.

    A child's transitions are tried before these, and it inherits `update`, `message`, `tree`, `think` and
    `view` unless it has its own.
    """

    def __init__(
        self,
        name: str,
        *children: "State",
        enter: AnyEffect | None = None,
        update: AnyEffect | None = None,
        exit: AnyEffect | None = None,
        message: Handler | None = None,
        transitions: Iterable[Transition] | Transition = (),
        tree: Node | BehaviourTree | None = None,
        history: bool | Literal["deep"] | None = None,
        think: float | None = None,
        view: float | None = None,
        result: Status | None = None,
    ) -> None:
        check_name("State", name)
        place = f"State {name!r}"
        _check_states(place, children)
        check_roles(place, enter=enter, update=update, exit=exit, message=message)
        if not isinstance(tree, BehaviourTree | None):
            check_node(f"The tree of state {name!r}", tree)
        if history not in (None, False, True, "deep"):
            raise InvalidValueError(
                f"{place}: expected True, False or 'deep' as history, got {history!r:.60}"
            )
        if think is not None:
            check_seconds(place, "think", think)
        if view is not None:
            check_number(place, "view", view, math.tau, "radians")
        if not isinstance(result, Status | None) or result is Status.RUNNING:
            raise InvalidValueError(
                f"{place}: expected Status.SUCCESS or Status.FAILURE as result, got {result!r:.60}"
            )
        self.name, self.children, self.transitions = name, children, _transitions(place, transitions)
        self.enter, self.update, self.exit, self.message = enter, update, exit, message
        self.tree, self.history, self.think, self.view, self.result = tree, history, think, view, result

    def __repr__(self) -> str:
        return f"<State {self.name!r}>"


def _check_states(place: str, states: Iterable[object]) -> None:
    for state in states:
        if not isinstance(state, State):
            raise TypeError(f"{place}: expected states as separate arguments, got {state!r:.60}")


def _descent(states: Iterable[State], parent: str | None = None) -> Iterator[tuple[State, str | None]]:
    """Each state, depth first, with its parent's name."""
    for state in states:
        yield state, parent
        yield from _descent(state.children, state.name)


class StateMachine:
    """States under a name that `BrainFSM.machine` refers to. Units start in the first.

    `transitions` lead from any state. A machine that `extends` another has all of that, and a state that it
    names again is changed only in what it gives.
    """

    def __init__(
        self,
        name: str,
        *states: State,
        transitions: Iterable[Transition] | Transition = (),
        extends: "StateMachine | None" = None,
        blackboard: type | Iterable[type] = (),
    ) -> None:
        check_name("StateMachine", name)
        place = f"Machine {name!r}"
        _check_states(place, states)
        self.name = name
        self.roots = states
        self.transitions = _transitions(place, transitions)
        self.blackboard = blackboard_classes(place, blackboard)
        self.states = self._by_name()
        if extends is not None:
            if not isinstance(extends, StateMachine):
                raise TypeError(f"{place}: expected a StateMachine as extends, got {extends!r:.60}")
            self.roots = _extended(extends.roots, states)
            self.states = self._by_name()
            self.transitions += extends.transitions
            self.blackboard = tuple(dict.fromkeys(extends.blackboard + self.blackboard))
        if not self.roots:
            raise InvalidValueError(f"{place} needs at least one state")
        self._check_links(place, self.transitions)
        for state in self.states.values():
            self._check_links(f"State {state.name!r} of machine {name!r}", state.transitions)
            if state.history and not state.children:
                raise InvalidValueError(
                    f"State {state.name!r} of machine {name!r} has history but no children"
                )

    def _by_name(self) -> dict[str, State]:
        found: dict[str, State] = {}
        for state, _ in _descent(self.roots):
            if state.name in found:
                raise InvalidValueError(f"Machine {self.name!r} has two states named {state.name!r}")
            found[state.name] = state
        return found

    def _check_links(self, place: str, transitions: Iterable[Transition]) -> None:
        for transition in transitions:
            if transition.to is not None and transition.to not in self.states:
                raise NotFoundError(
                    f"{place} has a transition to {transition.to!r}, which is not one of its states. "
                    + suggest(transition.to, self.states)
                )

    def __repr__(self) -> str:
        return f"<StateMachine {self.name!r}: {', '.join(self.states)}>"


def _extended(base: Iterable[State], changes: Iterable[State]) -> tuple[State, ...]:
    """An old state stays under its parent, unless the changes put it under another."""
    states: dict[str, State] = {}
    parents: dict[str, str | None] = {}
    for state, parent in (*_descent(base), *_descent(changes)):
        old = states.get(state.name)
        states[state.name] = state if old is None else _merged(old, state)
        if old is None or parent is not None:
            parents[state.name] = parent

    def lineage(name: str) -> list[str]:
        names = [name]
        while (parent := parents[names[-1]]) is not None:
            if parent in names:
                raise InvalidValueError(f"States would hold one another: {' in '.join([*names, parent])}")
            names.append(parent)
        return names

    # A new parent takes the place of its first child, so that units still start where they did.
    order = dict.fromkeys(each for name in states for each in lineage(name))

    def children(parent: str | None) -> tuple[State, ...]:
        return tuple(
            _merged(states[name], State(name, *children(name))) for name in order if parents[name] == parent
        )

    return children(None)


def _merged(old: State, new: State) -> State:
    fields = {name: getattr(old if getattr(new, name) is None else new, name) for name in _OVERRIDDEN}
    return State(old.name, *new.children, transitions=new.transitions + old.transitions, **fields)


class RunMachine(Node):
    """A leaf that runs a machine from its first state, until that comes to a state with a `result`."""

    def __init__(self, machine: StateMachine, *, name: str = "") -> None:
        if not isinstance(machine, StateMachine):
            raise TypeError(f"RunMachine: expected a StateMachine, got {machine!r:.60}")
        super().__init__(name=name or machine.name)
        self.machine = machine
