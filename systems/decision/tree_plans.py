"""Lays a tree out in arrays, and names its nodes."""

import itertools
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from rabble.engine.schedule import name_of
from rabble.systems.decision import _walking as w
from rabble.systems.decision import trees
from rabble.systems.decision.machines import RunMachine
from rabble.systems.decision.memory import Cells, Layout
from rabble.systems.decision.trees import Action, Node, nodes_in

_LASTING = (Action, trees.Wait, RunMachine)


@dataclass(frozen=True)
class Placed:
    """A node at its place in one tree. Its `name` is like no other there."""

    node: Node
    index: int
    name: str


class TreePlan:
    """`lasting` has the leaves that can stay running, by the names that saves and `BTree.running` use."""

    def __init__(self, root: Node, key: str) -> None:
        self.placed: list[Placed] = []
        self.lasting: dict[str, Placed] = {}
        self._rows: list[list[int]] = []
        self._slots: dict[str, None] = {}
        self._place(root, -1, "", _runs_in(root))
        spares = [each for each in self.placed if self._rows[each.index][w.SPARE]]
        for slot, each in enumerate(spares, len(self.placed)):
            self._rows[each.index][w.SPARE] = slot
        self.nodes = np.array(self._rows, np.int64)
        self.is_random = bool((self.nodes[:, w.FLAGS] & w.RANDOM).any())
        slots = [*self._slots, *(f"{list(self._slots)[each.index]} > spare" for each in spares), "(live)"]
        self.layout = Layout(key, slots, mend=self.mend)

    def _place(self, node: Node, parent: int, prefix: str, runs: Counter[str]) -> None:
        index, name = len(self.placed), prefix + (node.name or _own_name(node, runs))
        is_lasting = isinstance(node, _LASTING)
        slot = _unused(name if is_lasting else f"({type(node).__name__} {name})", self._slots)
        self._slots[slot] = None
        self.placed.append(Placed(node, index, slot if is_lasting else name))
        if is_lasting:
            self.lasting[slot] = self.placed[-1]
        kind, first, second, has_spare, flags = _fields(node)
        self._rows.append([kind, parent, 0, first, second, has_spare, flags])
        if isinstance(node, trees.Subtree):
            prefix, runs = f"{name}/", _runs_in(node)
        for child in node.children:
            self._place(child, index, prefix, runs)
        self._rows[index][w.END] = len(self.placed)

    def mend(self, cells: Cells) -> None:
        """After an edit, mark the way from the root to each running node anew."""
        for node in range(len(self.nodes) - 1, 0, -1):
            above = cells[:, self.nodes[node, w.PARENT]]
            lacking = (cells[:, node] > 0) & (above <= 0)
            above[lacking] = cells[lacking, node]


def _unused(name: str, taken: Container[str]) -> str:
    numbered = itertools.chain([name], (f"{name}#{number}" for number in itertools.count(2)))
    return next(each for each in numbered if each not in taken)


def _runs_in(root: Node) -> Counter[str]:
    return Counter(name_of(each.run) for each in nodes_in(root) if isinstance(each, Action) and not each.name)


def _own_name(node: Node, runs: Counter[str]) -> str:
    """Saves go by this name, so actions that share `run` are told apart by more than their order."""
    if isinstance(node, Action):
        name, other = name_of(node.run), node.start or node.halt
        return f"{name}/{name_of(other)}" if runs[name] > 1 and other else name
    if function := function_of(node):
        return name_of(function)
    return type(node).__name__.lower()


def function_of(node: Node) -> object:
    """The one function of a node that has just one."""
    if isinstance(node, trees.Condition):
        return node.holds
    if isinstance(node, trees.Do):
        return node.effect
    return node.choose if isinstance(node, trees.Switch) else None


def _fields(node: Node) -> tuple[int, int, int, bool, int]:
    """A node's kind, its two numbers, whether it needs a spare cell, and its flags."""
    match node:
        case trees.Condition() | trees.Do():
            return w.LEAF, 0, 0, False, 0
        case Action():
            return w.LEAF, 0, 0, False, w.STARTS * bool(node.start) | w.HALTS * bool(node.halt)
        case RunMachine():
            return w.LEAF, 0, 0, False, w.STARTS | w.HALTS
        case trees.Wait():
            varies = node.up_to is not None
            return w.WAIT, _micros(node.seconds), _micros(node.up_to or 0), varies, w.RANDOM * varies
        case trees.Received():
            return w.RECEIVED, _micros(node.window), 0, True, 0
        case trees.Sequence() | trees.Selector():
            goes_on = w.SUCCESS if isinstance(node, trees.Sequence) else w.FAILURE
            flags = w.REACTIVE * bool(node.reactive) | w.RANDOM * bool(node.random)
            return w.IN_TURN, goes_on, 0, bool(node.random), flags
        case trees.Subtree():
            return w.IN_TURN, w.SUCCESS, 0, False, 0
        case trees.Parallel():
            return w.PARALLEL, node.success, node.failure, False, w.REACTIVE * bool(node.reactive)
        case trees.Switch():
            return w.SWITCH, 0, 0, False, 0
        case trees.Inverter():
            return w.INVERTER, 0, 0, False, 0
        case trees.Repeat():
            return w.AGAIN, w.SUCCESS, node.times or 0, True, 0
        case trees.Retry():
            return w.AGAIN, w.FAILURE, node.attempts or 0, True, 0
        case trees.Timeout():
            return w.TIMEOUT, _micros(node.seconds), 0, False, 0
        case trees.Cooldown():
            return w.COOLDOWN, _micros(node.seconds), 0, True, 0
    raise TypeError(
        f"{node!r} is not a kind of node that a tree can run. Build it from those that there are."
    )


def _micros(seconds: float) -> int:
    return round(seconds * 1e6)
