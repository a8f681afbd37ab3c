"""What a state machine is made of."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from rabble.engine import Batch, InvalidValueError, NotFoundError, World
from rabble.engine.errors import suggest
from rabble.systems.callbacks import Effect, Question, check_functions, check_name


@dataclass(frozen=True)
class Transition:
    """Go to the state `to`: at a think where `when` holds, or on a message that is, or is of the type, `on`.

    With both, the message counts only where `when` holds. With neither, it is taken at the next think.
    """

    to: str
    _: KW_ONLY
    when: Question | None = None
    on: str | type | None = None

    def __post_init__(self) -> None:
        check_name("Transition", self.to)
        check_functions(f"Transition to {self.to!r}", when=self.when)
        if not isinstance(self.on, str | type | None):
            raise TypeError(f"Transition to {self.to!r}: expected text or a class as on, got {self.on!r:.60}")

    def answers(self, message: object) -> bool:
        if isinstance(self.on, type):
            return isinstance(message, self.on)
        return isinstance(message, str) and message == self.on


@dataclass(frozen=True)
class State:
    """Each function gets the batch of units that it concerns. The first transition that holds is taken."""

    name: str
    _: KW_ONLY
    enter: Effect | None = None
    update: Effect | None = None
    exit: Effect | None = None
    message: Callable[[World, Batch, Any], object] | None = None
    transitions: Iterable[Transition] = ()
    _at_a_think: tuple[Transition, ...] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        check_name("State", self.name)
        place = f"State {self.name!r}"
        check_functions(place, enter=self.enter, update=self.update, exit=self.exit, message=self.message)
        given = self.transitions
        transitions = tuple(given) if isinstance(given, Iterable) else (given,)
        for transition in transitions:
            if not isinstance(transition, Transition):
                raise TypeError(f"{place}: expected a list of Transition, got {transition!r:.60} in it")
        object.__setattr__(self, "transitions", transitions)
        object.__setattr__(self, "_at_a_think", tuple(each for each in transitions if each.on is None))


class StateMachine:
    """States under a name that `BrainFSM.machine` refers to. Units start in the first."""

    def __init__(self, name: str, *states: State) -> None:
        check_name("StateMachine", name)
        self.name = name
        self.states: dict[str, State] = {}
        for state in states:
            if not isinstance(state, State):
                raise TypeError(f"Machine {name!r}: expected states as separate arguments, got {state!r:.60}")
            if state.name in self.states:
                raise InvalidValueError(f"Machine {name!r} has two states named {state.name!r}")
            self.states[state.name] = state
        if not states:
            raise InvalidValueError(f"Machine {name!r} needs at least one state")
        for state in states:
            for transition in state.transitions:
                if transition.to not in self.states:
                    raise NotFoundError(
                        f"State {state.name!r} of machine {name!r} has a transition to {transition.to!r}, "
                        f"which is not one of its states. {suggest(transition.to, self.states)}"
                    )

    def __repr__(self) -> str:
        return f"<StateMachine {self.name!r}: {', '.join(self.states)}>"
