"""Works out what each state of a machine inherits, and what the machine must remember."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from rabble.components import Status
from rabble.engine import InvalidValueError
from rabble.systems.callbacks import for_brain
from rabble.systems.decision.machines import State, StateMachine, Transition
from rabble.systems.decision.memory import Layout
from rabble.systems.decision.needs import Needs
from rabble.systems.decision.run_trees import InnerMachine, TreeRunner
from rabble.systems.decision.settings import COLUMNS, Settings

GONE = "(a state that is gone)"  # to pop it is to start over
STACK_DEPTH = 8  # pushed states; one more drops the oldest

Function: TypeAlias = Callable[..., Any]
Hook: TypeAlias = tuple[str, Function]  # with its place, for errors


@dataclass(frozen=True)
class Link:
    """A transition as one state has it. `owner` gave it, or the machine if None."""

    transition: Transition
    owner: "Spot | None"
    place: str
    when: Function | None
    only_when: Function | None  # the same, if nothing else must hold
    do: Function | None
    arrived: bool  # the state is where this leads, so it only keeps the owner's later transitions off
    plainly_to: str | None  # its target, if taking it is no more than naming that


@dataclass(eq=False)
class Spot:
    """A state at its place in one machine. `path` runs from the outermost state down to this one."""

    plan: "MachinePlan" = field(repr=False)
    state: State
    name: str
    parent: "Spot | None"
    path: list["Spot"] = field(default_factory=list, repr=False)
    children: list["Spot"] = field(default_factory=list, repr=False)
    enter: Hook | None = None
    exit: Hook | None = None
    update: Hook | None = None
    message: Hook | None = None
    own_tree: TreeRunner | None = None
    tree: TreeRunner | None = None
    settings: Settings = field(default_factory=dict)
    around: Settings = field(default_factory=dict)  # those of the states that it is in
    since_slot: int | None = None
    history_slot: int | None = None
    noted_in: list[int] = field(default_factory=list)  # the history slots that entering this writes
    # Links come in tiers, one for each owner, in the order tried.
    at_a_think: list[list[Link]] = field(default_factory=list, repr=False)
    on_events: list[list[Link]] = field(default_factory=list, repr=False)

    @property
    def prepares_entry(self) -> bool:
        """Whether entering it takes more than a change of name and its `enter`."""
        begins = self.parent is None and (self.plan.slots or self.plan.needs.needs)
        overrides = self.own_tree and self.parent and self.parent.tree
        return bool(self.settings or self.noted_in or begins or overrides) or self.since_slot is not None

    @property
    def exits_quietly(self) -> bool:
        return not (self.exit or self.settings or self.own_tree)


class MachinePlan:
    """A machine at one place: a unit's own, or a leaf's. `title` is what errors call it."""

    def __init__(
        self,
        machine: StateMachine,
        key: str,
        title: str,
        nest: Callable[..., InnerMachine],
        around: Settings | None = None,
    ) -> None:
        self._around = around or {}
        self.name, self.key, self.title = machine.name, key, title
        self.transitions = machine.transitions
        self.outline: Any = None  # kept here by `rabble.systems.explain`
        self.needs = Needs(*machine.blackboard)
        self.spots: dict[str, Spot] = {}
        self.slots: list[str] = []
        self._worded: list[int] = []
        self._nest = nest
        moves = [
            *machine.transitions,
            *(each for state in machine.states.values() for each in state.transitions),
        ]
        depth = STACK_DEPTH if any(each.push or each.pop for each in moves) else 0
        self.stack = [self._slot(f"(pushed {level})", worded=True) for level in range(depth)]
        for state in machine.roots:
            self._place(state, None)
        for spot in self.spots.values():
            if not spot.children:
                self._link(spot, machine.transitions)
            waits_for_a_tree = any(isinstance(each.on, Status) for each in spot.state.transitions)
            if waits_for_a_tree and not any(each.tree for each in self.spots.values() if spot in each.path):
                raise InvalidValueError(
                    f"State {spot.name!r} of {title} has a transition on the end of its tree, but no tree"
                )
        self.layout = Layout(key, self.slots, ["", *self.spots, GONE], self._worded, lost=GONE)

    def _slot(self, name: str, worded: bool = False) -> int:
        if worded:
            self._worded.append(len(self.slots))
        self.slots.append(name)
        return len(self.slots) - 1

    def _hook(self, state: State, role: str) -> Hook | None:
        function = getattr(state, role)
        if function is None:
            return None
        place = f"the {role} of state {state.name!r} of {self.title}"
        self.needs.note(function)
        return place, for_brain(self.key, place, role, function)

    def _place(self, state: State, parent: Spot | None) -> Spot:
        name = state.name
        spot = self.spots[name] = Spot(self, state, name, parent)
        spot.path = [*(parent.path if parent else ()), spot]
        spot.enter, spot.exit = self._hook(state, "enter"), self._hook(state, "exit")
        spot.update = self._hook(state, "update") or (parent.update if parent else None)
        spot.message = self._hook(state, "message") or (parent.message if parent else None)
        spot.around = parent.around | parent.settings if parent else self._around
        given = zip(COLUMNS, (state.think, state.view), strict=True)
        spot.settings = {column: value for column, value in given if value is not None}
        self.needs.note(Needs(*(column.owner for column in spot.settings)))
        if state.tree is not None:
            title = f"the tree of state {name!r} of {self.title}"
            nest = functools.partial(self._nest, around=spot.around | spot.settings)
            spot.own_tree = TreeRunner(state.tree, f"{self.key} > {name}", title, nest)
            self.needs.note(spot.own_tree.needs)
        spot.tree = spot.own_tree or (parent.tree if parent else None)
        if state.children and any(each.after is not None for each in state.transitions):
            spot.since_slot = self._slot(f"{name} > since")
        if state.history:
            spot.history_slot = self._slot(f"{name} > history", worded=True)
        for above in spot.path[:-1]:
            is_noted = not state.children if above.state.history == "deep" else above is parent
            if above.history_slot is not None and is_noted:
                spot.noted_in.append(above.history_slot)
        spot.children = [self._place(child, spot) for child in state.children]
        return spot

    def _link(self, spot: Spot, from_any_state: Iterable[Transition]) -> None:
        owners = [(None, from_any_state), *((each, each.state.transitions) for each in reversed(spot.path))]
        for owner, transitions in owners:
            links = [self._as_link(each, owner, spot) for each in transitions]
            polled = [each for each in links if each.transition.on is None]
            while polled and polled[-1].arrived:
                polled.pop()
            spot.at_a_think += [polled] if polled else []
            spot.on_events += (
                [told] if (told := [each for each in links if each.transition.on is not None]) else []
            )

    def _as_link(self, transition: Transition, owner: Spot | None, spot: Spot) -> Link:
        place = f"the transitions of {f'state {owner.name!r} of ' if owner else ''}{self.title}"
        target = self.spots.get(transition.to or "")
        is_inward = target in spot.path and (owner is None or target not in owner.path)
        arrived = is_inward and (transition.on is None or transition.push)
        self.needs.note(transition.when, transition.do)
        when, do = (
            each and for_brain(self.key, place, "it", each) for each in (transition.when, transition.do)
        )
        is_plain = not (target is None or target in spot.path or do or transition.push)
        only_when = when if transition.after is None and not transition.pop else None
        return Link(
            transition, owner, place, when, only_when, do, arrived, transition.to if is_plain else None
        )


def links_for(spot: Spot, is_for: Callable[[str | type | Status | None], bool]) -> list[list[Link]]:
    tiers = ([link for link in links if is_for(link.transition.on)] for links in spot.on_events)
    return [links for links in tiers if links]
