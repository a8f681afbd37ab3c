"""What a behaviour tree is made of."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, field
from typing import TypeAlias

from numpy.typing import ArrayLike

from rabble.engine import Batch, InvalidValueError, World
from rabble.engine.schedule import name_of
from rabble.systems.callbacks import Effect, Question, check_functions, check_name


@dataclass(frozen=True)
class Condition:
    """Succeeds where `holds` is true, and fails elsewhere."""

    holds: Question
    _: KW_ONLY
    name: str = ""

    def __post_init__(self) -> None:
        check_functions("Condition", holds=self.holds)


@dataclass(frozen=True)
class Action:
    """`run` answers with a `Status` or a bool: one for all its units, or one each.

    With `start`, a unit's first think here halts the action that it was in, calls `start` in place of `run`,
    and answers RUNNING. `halt` is called for units that are taken away while this is running.
    """

    run: Callable[[World, Batch], ArrayLike]
    _: KW_ONLY
    start: Effect | None = None
    halt: Effect | None = None
    name: str = ""

    def __post_init__(self) -> None:
        check_functions("Action", run=self.run, start=self.start, halt=self.halt)


class _Composite:
    def __init__(self, *children: "Node", reactive: bool = False) -> None:
        if not children:
            raise InvalidValueError(f"A {type(self).__name__} needs at least one child")
        for child in children:
            _check_node(type(self).__name__, child)
        self.children = children
        self.reactive = reactive


class Sequence(_Composite):
    """Runs its children in turn until one fails. A `reactive` one starts over at every think."""


class Selector(_Composite):
    """Tries its children in turn until one succeeds. A `reactive` one starts over at every think."""


Node: TypeAlias = Condition | Action | Sequence | Selector


def _check_node(parent: str, node: object) -> None:
    if not isinstance(node, Node):
        hint = " Wrap a function in Condition(...) or Action(...)." if callable(node) else ""
        raise TypeError(f"{parent}: expected a node, got {node!r:.60}.{hint}")


def _actions_in(node: Node) -> Iterator[Action]:
    if isinstance(node, Action):
        yield node
    for child in node.children if isinstance(node, _Composite) else ():
        yield from _actions_in(child)


@dataclass
class Placed:
    """A node at its place in one tree. It and those below it have the numbers `index` to `end - 1`."""

    node: Node
    index: int
    end: int = 0
    name: str = ""
    place: str = ""
    halts: bool = False  # whether any action here has a `halt`
    children: list["Placed"] = field(default_factory=list)


class BehaviourTree:
    """Nodes under a name that `BTree.tree` refers to."""

    def __init__(self, name: str, root: Node) -> None:
        check_name("BehaviourTree", name)
        _check_node(f"Tree {name!r}", root)
        self.name = name
        self.root = root
        self._actions: dict[str, Placed] = {}
        self._placed_root = self._place(root, 0)

    def _place(self, node: Node, index: int) -> Placed:
        placed = Placed(node, index, end=index + 1)
        if isinstance(node, Condition):
            placed.name = node.name or name_of(node.holds)
            placed.place = f"the condition {placed.name!r} of tree {self.name!r}"
        elif isinstance(node, Action):
            name = node.name or self._name_for(node)
            numbered = itertools.chain([name], (f"{name}#{number}" for number in itertools.count(2)))
            placed.name = next(each for each in numbered if each not in self._actions)
            placed.place = f"the action {placed.name!r} of tree {self.name!r}"
            placed.halts = node.halt is not None
            self._actions[placed.name] = placed
        else:
            for child in node.children:
                placed.children.append(self._place(child, placed.end))
                placed.end = placed.children[-1].end
                placed.halts |= placed.children[-1].halts
        return placed

    def _name_for(self, action: Action) -> str:
        """Saves go by this name, so actions that share `run` are told apart by more than their order."""
        name, other = name_of(action.run), action.start or action.halt
        shared = sum(not each.name and name_of(each.run) == name for each in _actions_in(self.root)) > 1
        return f"{name}/{name_of(other)}" if shared and other else name

    def __repr__(self) -> str:
        return f"<BehaviourTree {self.name!r}: {', '.join(self._actions)}>"
