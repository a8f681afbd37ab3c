"""One think of a tree, and the leaves on which each of its nodes' answers rests."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rabble.components import Status
from rabble.systems.decision import RunMachine, trees
from rabble.systems.decision import _walking as w
from rabble.systems.decision.run_trees import TreeRunner
from rabble.systems.explain.labels import message_label
from rabble.systems.explain.outlining import outline_of
from rabble.systems.explain.questions import Asked
from rabble.systems.explain.records import Reason

UNREACHED = -1
_DOERS = (trees.Action, trees.Do, trees.Wait, RunMachine)


@dataclass(frozen=True)
class Thought:
    """Nodes go by their numbers. `answers` has a status for each, or UNREACHED."""

    tree: TreeRunner
    tick: int
    answers: Sequence[int]
    calls: Mapping[int, Asked]
    details: Mapping[int, Reason]  # for the nodes that call no function, and for machines
    running: tuple[int, ...]  # the leaves that it left running
    doing: tuple[int, ...]  # those, or else the ones that did their work at once

    def label(self, index: int) -> str:
        return outline_of(self.tree).parts[index].label

    def children(self, index: int) -> Iterator[int]:
        """Those that were reached."""
        nodes, child = self.tree.plan.nodes, index + 1
        while child < nodes[index, w.END]:
            if self.answers[child] != UNREACHED:
                yield child
            child = int(nodes[child, w.END])

    def is_news(self, index: int, before: "Thought | None") -> bool:
        return before is None or before.answers[index] != self.answers[index]

    def grounds(self, index: int, before: "Thought | None" = None) -> list[Reason]:
        """Why a node answered as it did. With `before`, it leaves out what is no news."""
        node, status = self.tree.plan.placed[index].node, self.answers[index]
        children = list(self.children(index))
        if not children:
            return self._own(index)
        if isinstance(node, trees.Timeout) and self.answers[children[0]] == Status.RUNNING != status:
            return [Reason("timeout", self.label(index), f"its timeout of {node.seconds:g} s ran out", False)]
        ended_by_one = Status.FAILURE if isinstance(node, trees.Sequence) else Status.SUCCESS
        if isinstance(node, trees.Parallel) or (
            isinstance(node, trees.Sequence | trees.Selector) and status == ended_by_one
        ):
            children = [each for each in children if self.answers[each] == status] or children
        children = [each for each in children if self.is_news(each, before)] or children
        found = [reason for each in children for reason in self.grounds(each, before)]
        return [*self.turn(index, before), *found] if isinstance(node, trees.Switch) else found

    def turn(self, index: int, before: "Thought | None") -> list[Reason]:
        """Why a switch took its branch, unless it took the same `before`."""
        node, asked = self.tree.plan.placed[index].node, self.calls.get(index)
        last = before and before.calls.get(index)
        if not isinstance(node, trees.Switch) or asked is None or (last and last.value == asked.value):
            return []
        if asked.chosen and asked.chosen.pick:
            return [asked.chosen.reason()]
        name = self.label(index)
        return [
            Reason("choice", name, f"{name} chose {list(node.branches)[asked.value]}", None, asked.detail)
        ]

    def _own(self, index: int) -> list[Reason]:
        node, status, name = self.tree.plan.placed[index].node, self.answers[index], self.label(index)
        asked = self.calls.get(index)
        if status == Status.RUNNING:
            return []
        if isinstance(node, trees.Condition):
            return asked.reasons(node.name) if asked else []
        if index in self.details:
            return [self.details[index]]
        if isinstance(node, trees.Received):
            text = f"it has {'' if status else 'not '}been told {message_label(node.message)}"
            return [Reason("message", message_label(node.message), text, bool(status))]
        if isinstance(node, trees.Wait):
            return [
                Reason("timeout", name, f"its {'wait' if name.startswith('wait') else name} was over", True)
            ]
        text = f"{name} {'succeeded' if status else 'failed'}"
        return [Reason("action", name, text, bool(status), asked.detail if asked else "")]

    def way_to(self, leaf: int, before: "Thought | None") -> list[Reason]:
        """What let the walk come to this leaf, from the root down, as far as that is news."""
        plan, reasons, child = self.tree.plan, list[Reason](), leaf
        while (index := int(plan.nodes[child, w.PARENT])) >= 0:
            node, found = plan.placed[index].node, self.turn(index, before)
            if isinstance(node, trees.Sequence | trees.Selector):
                passed = Status.SUCCESS if isinstance(node, trees.Sequence) else Status.FAILURE
                for other in self.children(index):
                    is_earlier = other != child and (other < child or node.random)
                    if is_earlier and self.answers[other] == passed and self.is_news(other, before):
                        found += self.grounds(other, before)
            elif isinstance(node, trees.Cooldown) and before and index in before.details:
                found.append(
                    Reason("timeout", "cooldown", f"its cooldown of {node.seconds:g} s was over", True)
                )
            reasons[:0], child = found, index
        return reasons

    def branch_name(self, index: int) -> str:
        """A branch's own name, or those of its actions. It is "" for one that only asks."""
        plan = self.tree.plan
        doers = [each for each in range(index, plan.nodes[index, w.END]) if is_doer(plan.placed[each].node)]
        if not doers:
            return ""
        lasting = [each for each in doers if isinstance(plan.placed[each].node, trees.Action | RunMachine)]
        names = list(dict.fromkeys(map(self.label, lasting or doers)))
        return plan.placed[index].node.name or " or ".join(names[:3]) + " or ..." * (len(names) > 3)


def is_doer(node: trees.Node) -> bool:
    return isinstance(node, _DOERS)
