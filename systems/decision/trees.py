"""What a behaviour tree is made of."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from rabble.engine import Batch, InvalidValueError, Plugin, World
from rabble.engine.errors import suggest
from rabble.engine.schedule import name_of
from rabble.systems.callbacks import AnyEffect, AnyQuestion, check_name, makes_one
from rabble.systems.decision.checks import blackboard_classes, check_count, check_roles, check_seconds
from rabble.systems.unit import Unit

Answering: TypeAlias = Callable[[World, Batch], ArrayLike] | Callable[[Unit], object]


class Node:
    """What every node derives from. Nodes hold no unit's state, so one may stand in many places."""

    needs: tuple[type, ...] = ()
    plugins: tuple[Plugin, ...] = ()

    def __init__(self, *children: "Node", name: str = "") -> None:
        for child in children:
            check_node(type(self).__name__, child)
        if not isinstance(name, str):
            raise TypeError(f"{type(self).__name__}: expected text as name, got {name!r:.60}")
        self.children = children
        self.name = name

    def __repr__(self) -> str:
        return f"<{type(self).__name__}{f' {self.name!r}' if self.name else ''}>"


def check_node(parent: str, node: object) -> None:
    if not isinstance(node, Node):
        hint = " Wrap a function in Condition(...), Do(...) or Action(...)." if callable(node) else ""
        if makes_one(node):
            hint = f" Call it: {name_of(node)}(...)"
        elif isinstance(node, BehaviourTree):
            hint = " Wrap a tree in Subtree(...)."
        elif hasattr(node, "states"):
            hint = " Wrap a machine in RunMachine(...)."
        raise TypeError(f"{parent}: expected a node, got {node!r:.60}.{hint}")


def nodes_in(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from nodes_in(child)


def _check_function(place: str, role: str, function: object) -> None:
    check_roles(place, **{role: "None" if function is None else function})


def check_message(place: str, on: object) -> None:
    if not isinstance(on, str | type):
        raise TypeError(f"{place}: expected a message's text or class, got {on!r:.60}")


def matches(on: object, message: object) -> bool:
    if isinstance(on, type):
        return isinstance(message, on)
    return isinstance(message, str) and message == on


class Condition(Node):
    """Succeeds where `holds` is true, and fails elsewhere."""

    def __init__(self, holds: AnyQuestion, *, name: str = "") -> None:
        super().__init__(name=name)
        _check_function("Condition", "holds", holds)
        self.holds = holds


class Do(Node):
    """Calls `effect`, and succeeds."""

    def __init__(self, effect: AnyEffect, *, name: str = "") -> None:
        super().__init__(name=name)
        _check_function("Do", "effect", effect)
        self.effect = effect


class Action(Node):
    """`run` answers with a `Status` or a bool: one for all its units, or one each.

    With `start`, a unit's first think here halts what this takes over from, calls `start` in place of `run`,
    and answers RUNNING. `halt` is called for units that are taken away while this is running.
    """

    def __init__(
        self,
        run: Answering,
        *,
        start: AnyEffect | None = None,
        halt: AnyEffect | None = None,
        name: str = "",
    ) -> None:
        super().__init__(name=name)
        _check_function("Action", "run", run)
        check_roles("Action", start=start, halt=halt)
        self.run, self.start, self.halt = run, start, halt


class Wait(Node):
    """Runs for `seconds`, or for a random time from that `up_to` another, and then succeeds."""

    def __init__(self, seconds: float, up_to: float | None = None, *, name: str = "") -> None:
        super().__init__(name=name)
        check_seconds("Wait", "seconds", seconds)
        if up_to is not None:
            check_seconds("Wait", "up_to", up_to)
            if up_to < seconds:
                raise InvalidValueError(f"Wait: up_to is {up_to}, which is less than its {seconds} seconds")
        self.seconds, self.up_to = seconds, up_to


class Received(Node):
    """Succeeds once for a message with this text or of this class, if reached in `window` seconds of it.

    The unit's first think after the message is always soon enough.
    """

    def __init__(self, message: str | type, window: float = 1.0, *, name: str = "") -> None:
        super().__init__(name=name)
        check_message("Received", message)
        check_seconds("Received", "window", window)
        self.message, self.window = message, window


class _Composite(Node):
    def __init__(self, *children: Node, name: str = "") -> None:
        if not children:
            raise InvalidValueError(f"A {type(self).__name__} needs at least one child")
        super().__init__(*children, name=name)


class _InTurn(_Composite):
    def __init__(self, *children: Node, reactive: bool = False, random: bool = False, name: str = "") -> None:
        super().__init__(*children, name=name)
        self.reactive, self.random = reactive, random


class Sequence(_InTurn):
    """Runs its children in turn until one fails. A `reactive` one starts over at every think."""


class Selector(_InTurn):
    """Tries its children in turn until one succeeds. A `reactive` one starts over at every think."""


class Parallel(_Composite):
    """Runs all its children, until `failure` of them have failed or `success` of them have succeeded.

    By default all must succeed, and it fails once that is out of reach. A child that has finished is run
    again only if this is `reactive`.
    """

    def __init__(
        self,
        *children: Node,
        success: int | None = None,
        failure: int | None = None,
        reactive: bool = False,
        name: str = "",
    ) -> None:
        super().__init__(*children, name=name)
        check_count("Parallel", "success", success, len(children))
        check_count("Parallel", "failure", failure, len(children))
        self.success = len(children) if success is None else int(success)
        self.failure = len(children) - self.success + 1 if failure is None else int(failure)
        self.reactive = reactive


class Switch(_Composite):
    """Runs the branch that `choose` gives at each think, by name or by number."""

    def __init__(self, choose: Answering, branches: Mapping[str, Node], *, name: str = "") -> None:
        if not isinstance(branches, Mapping) or not all(isinstance(key, str) for key in branches):
            raise TypeError(f"Switch: expected a dict of names and nodes as branches, got {branches!r:.60}")
        super().__init__(*branches.values(), name=name)
        _check_function("Switch", "choose", choose)
        self.choose, self.branches = choose, dict(branches)


class Inverter(Node):
    """Turns its child's success into failure, and its failure into success."""

    def __init__(self, child: Node, *, name: str = "") -> None:
        super().__init__(child, name=name)


class Repeat(Node):
    """Runs its child again at the next think, until it has succeeded so many `times` or has failed."""

    def __init__(self, child: Node, times: int | None = None, *, name: str = "") -> None:
        super().__init__(child, name=name)
        check_count("Repeat", "times", times)
        self.times = times


class Retry(Node):
    """Runs its child again at the next think, until it has succeeded or has failed all its `attempts`."""

    def __init__(self, child: Node, attempts: int | None = None, *, name: str = "") -> None:
        super().__init__(child, name=name)
        check_count("Retry", "attempts", attempts)
        self.attempts = attempts


class Timeout(Node):
    """Halts its child and fails, if that is still running after `seconds`."""

    def __init__(self, child: Node, seconds: float, *, name: str = "") -> None:
        super().__init__(child, name=name)
        check_seconds("Timeout", "seconds", seconds)
        self.seconds = seconds


class Cooldown(Node):
    """Fails, without running its child, for `seconds` after that has succeeded."""

    def __init__(self, child: Node, seconds: float, *, name: str = "") -> None:
        super().__init__(child, name=name)
        check_seconds("Cooldown", "seconds", seconds)
        self.seconds = seconds


class Subtree(Node):
    """Another tree, or the node that `build(**parameters)` returns. Its leaves' names begin with its own."""

    def __init__(
        self, build: "Callable[..., Node] | BehaviourTree", /, name: str = "", **parameters: Any
    ) -> None:
        if isinstance(build, BehaviourTree):
            if parameters:
                raise TypeError(f"Subtree: the tree {build.name!r} has no parameters. Give a function.")
            super().__init__(build.root, name=name or build.name)
            self.needs = build.blackboard
        elif callable(build):
            _check_parameters(build, parameters)
            super().__init__(build(**parameters), name=name or name_of(build))
        else:
            raise TypeError(f"Subtree: expected a tree, or a function that returns a node, got {build!r:.60}")
        self.parameters = parameters


def _check_parameters(build: Callable[..., Node], parameters: Mapping[str, Any]) -> None:
    signature = inspect.signature(build)
    try:
        signature.bind(**parameters)
    except TypeError as error:
        strange = [name for name in parameters if name not in signature.parameters]
        problem = (
            f"no parameter {strange[0]!r}. {suggest(strange[0], signature.parameters)}" if strange else ""
        )
        raise TypeError(f"Subtree {name_of(build)!r}: {problem or error}") from None


class BehaviourTree:
    """Nodes under a name that `BTree.tree` refers to. Its units get the `blackboard` components."""

    def __init__(self, name: str, root: Node, *, blackboard: type | Iterable[type] = ()) -> None:
        check_name("BehaviourTree", name)
        check_node(f"Tree {name!r}", root)
        self.name = name
        self.root = root
        self.blackboard = blackboard_classes(f"Tree {name!r}", blackboard)

    def __repr__(self) -> str:
        return f"<BehaviourTree {self.name!r}>"
