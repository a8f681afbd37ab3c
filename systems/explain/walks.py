"""Follows a unit through trees: what each node answered, and why its running action changed."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from rabble.components import Status
from rabble.systems.decision import _walking as w
from rabble.systems.decision import trees
from rabble.systems.decision.run_machines import MachineInLeaf
from rabble.systems.decision.run_trees import TreeRunner
from rabble.systems.explain.grounds import UNREACHED, Thought, is_doer
from rabble.systems.explain.notebook import Notebook
from rabble.systems.explain.outlining import line_of, node_key, outline_of
from rabble.systems.explain.questions import Asked
from rabble.systems.explain.records import Decision, DecisionKind, Outcome, Reason, Refusal
from rabble.systems.standard.details import number


@dataclass
class Walk:
    """A think that is under way."""

    tree: TreeRunner
    place: int
    was_running: tuple[int, ...]
    first_decision: int
    depth: int  # how many calls were open when it began
    calls: dict[int, Asked] = field(default_factory=dict)
    calling: int = -1  # the node whose answer is awaited
    wants_answer: bool = False  # that of a start or a halt is not the node's
    is_halted: bool = False


class TreeNotes:
    def __init__(self, book: Notebook) -> None:
        self._book = book
        self.walks: list[Walk] = []

    def begin(self, tree: TreeRunner, place: int, depth: int) -> None:
        self.walks.append(Walk(tree, place, self._running(tree), len(self._book.decisions), depth))

    def _running(self, tree: TreeRunner) -> tuple[int, ...]:
        line = line_of(self._book.world, self._book.entity, tree.plan.layout)
        if line is None:
            return ()
        return tuple(each.index for each in tree.plan.lasting.values() if line[each.index] > 0)

    def end(self, answers: list[int]) -> None:
        book, walk = self._book, self.walks.pop()
        if walk.is_halted:
            return
        tree, key, running = walk.tree, walk.tree.plan.layout.key, self._running(walk.tree)
        at_once = tuple(
            each.index
            for each in (() if running else tree.plan.placed)
            if answers[each.index] == Status.SUCCESS
            and is_doer(each.node)
            and each.index not in walk.was_running
        )
        details = self._details(tree, answers)
        now = Thought(tree, book.world.tick, answers, walk.calls, details, running, running or at_once)
        before: Thought | None = book.pages.get(("thought", key))
        before = before if before and before.tree is tree else None
        reached: tuple[Thought | None, ...] = self._reached(tree) or (None,) * len(answers)
        book.pages["thought", key] = now
        book.pages["reached", key] = (
            tree,
            tuple(old if answer == UNREACHED else now for old, answer in zip(reached, answers, strict=True)),
        )
        did = before.doing if before else walk.was_running
        ended = [each for each in walk.was_running if answers[each] in (Status.FAILURE, Status.SUCCESS)]
        if did != now.doing or running != walk.was_running:
            self._decide(walk, now, before, did, ended)

    def _reached(self, tree: TreeRunner) -> tuple[Thought | None, ...]:
        """For each node, the think that last reached it."""
        of, thoughts = self._book.pages.get(("reached", tree.plan.layout.key)) or (None, ())
        return tuple(thoughts) if of is tree else ()

    def _details(self, tree: TreeRunner, answers: list[int]) -> dict[int, Reason]:
        book, found = self._book, {}
        for placed in tree.plan.placed:
            node, index, status = placed.node, placed.index, answers[placed.index]
            if status in (UNREACHED, Status.RUNNING):
                continue
            if isinstance(node, trees.Cooldown) and answers[index + 1] == UNREACHED:
                line = line_of(book.world, book.entity, tree.plan.layout)
                ended = int(line[tree.plan.nodes[index, w.SPARE]]) - 1 if line is not None else 0
                left = number(node.seconds - (book.world.tick - ended) * book.world.dt, 2)
                found[index] = Reason(
                    "timeout", "cooldown", f"its cooldown has {left} of {node.seconds:g} s left", False
                )
            elif isinstance(node, trees.Received) and status:
                if told := book.pages.get(("inbox", node_key(tree, index))):
                    found[index] = told
            elif isinstance(inner := tree.machines.get(placed.name), MachineInLeaf) and is_doer(node):
                spot, _ = book.pages.get(("state", inner.seat.layout.key)) or (None, None)
                text = f"{placed.name} {'succeeded' if status else 'failed'}"
                found[index] = Reason(
                    "action", placed.name, text, bool(status), f"it came to {spot.name}" if spot else ""
                )
        return found

    def _decide(
        self, walk: Walk, now: Thought, before: Thought | None, did: tuple[int, ...], ended: list[int]
    ) -> None:
        book, tree = self._book, now.tree
        if now.running and did == now.doing:  # what it did at once the last time, it now stays at
            did = walk.was_running
        begun = [each for each in now.doing if each not in (walk.was_running if now.running else did)]
        halted = [each for each in walk.was_running if each not in now.running and each not in ended]
        reasons = [reason for leaf in begun for reason in now.way_to(leaf, before)]
        reasons = [each for each in reasons if not (each.kind == "action" and each.value)] or reasons
        if not begun or (halted and not reasons):
            reasons += now.grounds(0, before)
        reasons[:0] = (reason for leaf in ended for reason in now.grounds(leaf))
        if not reasons:
            reasons = [reason for leaf in begun for reason in now.way_to(leaf, None)]
        old, new = (" + ".join(map(now.label, each)) for each in (did, now.doing))
        if old and not reasons:
            text = f"{new} comes first, and is not done" if halted else "the last pass of its tree had ended"
            reasons = [Reason("order", tree.name, text)]
        marked = " + ".join(now.label(each) + " (halted)" * (each in halted) for each in did)
        what = f"{marked} -> {new or 'nothing'}" if old else f"started {new}"
        key = tree.plan.layout.key
        decision = Decision(
            now.tick, DecisionKind.ACTION, f"in {key.rpartition(' > ')[2]}: {what}" if " > " in key else what,
            _telling(now, reasons), old, new, key, node_key(tree, (begun or now.doing or did)[0]),
            tuple(map(now.label, halted)),
        )  # fmt: skip
        # A machine that it has just begun has spoken first.
        inner = {f"{key} > {tree.plan.placed[each].name}" for each in begun}
        later = range(walk.first_decision, len(book.decisions))
        book.decisions.insert(
            next((at for at in later if book.decisions[at].brain in inner), later.stop), decision
        )

    def halting(self, tree: TreeRunner) -> None:
        pages, key = self._book.pages, tree.plan.layout.key
        for walk in self.walks:
            walk.is_halted |= walk.tree is tree
        if running := self._running(tree):
            pages["halted", key] = (
                self._book.world.tick,
                [outline_of(tree).parts[each].label for each in running],
            )
        pages.pop(("thought", key), None)

    def take_halted(self, brain: str) -> tuple[str, ...]:
        """The actions of this brain, or of its states' trees, that have just been halted."""
        found: list[str] = []
        for key, (tick, labels) in self._book.all_of("halted"):
            if key == brain or key.startswith(f"{brain} > "):
                del self._book.pages["halted", key]
                found += labels if tick == self._book.world.tick else ()
        return tuple(found)

    def result(self, tree: TreeRunner, status: Status) -> Reason:
        last: Thought | None = self._book.pages.get(("thought", tree.plan.layout.key))
        grounds = _telling(last, last.grounds(0)) if last else ()
        actions = [each for each in grounds if each.kind != "condition"] or grounds
        detail = "; ".join(f"{each.text}: {each.detail}" if each.detail else each.text for each in actions)
        return Reason(
            "result", tree.name, f"its tree {'succeeded' if status else 'failed'}", bool(status), detail
        )

    def outcomes(self) -> Iterator[tuple[str, Outcome]]:
        for _, (tree, thoughts) in self._book.all_of("reached"):
            line = line_of(self._book.world, self._book.entity, tree.plan.layout)
            for index, thought in enumerate(thoughts):
                if thought:
                    status = Status(thought.answers[index])
                    halted = status is Status.RUNNING and (line is None or bool(line[index] <= 0))
                    detail = " and ".join(map(str, _telling(thought, thought.grounds(index))))
                    yield node_key(tree, index), Outcome(thought.tick, status, detail, halted)

    def refusals(self, tree: TreeRunner) -> Iterator[Refusal]:
        """The branches that were tried and failed, on the way to what it is doing."""
        last: Thought | None = self._book.pages.get(("thought", tree.plan.layout.key))
        if last and last.tree is tree:
            yield from self._failed(self._reached(tree), tree.plan.nodes, 0, last.tick, True)

    def _failed(
        self,
        reached: tuple[Thought | None, ...],
        nodes: NDArray[np.int64],
        index: int,
        since: int,
        is_branch: bool,
    ) -> Iterator[Refusal]:
        thought = reached[index]
        if thought is None or thought.tick < since:
            return
        tree, node = thought.tree, thought.tree.plan.placed[index].node
        is_selector, since = isinstance(node, trees.Selector), thought.tick
        if is_selector and not node.reactive and thought.answers[index] == Status.RUNNING:  # type: ignore[attr-defined]
            line = line_of(self._book.world, self._book.entity, tree.plan.layout)
            since = (
                since if line is None else int(line[index]) - 1
            )  # its earlier children failed since it began
        inside, child = list[Refusal](), index + 1
        while child < nodes[index, w.END]:
            inside += self._failed(reached, nodes, child, since, is_selector)
            child = int(nodes[child, w.END])
        yield from inside
        has_failed = is_branch and not inside and thought.answers[index] == Status.FAILURE
        if has_failed and (name := thought.branch_name(index)):
            yield Refusal(
                thought.tick, node_key(tree, index), name, _telling(thought, thought.grounds(index))
            )


def _telling(thought: Thought, reasons: list[Reason]) -> tuple[Reason, ...]:
    """Without repeats, and without saying that the library's own checks let an action by."""
    names = [each.name for each in thought.tree.plan.placed if isinstance(each.node, trees.Action)]
    actions = [name.rpartition("/")[2].partition("#")[0] for name in names]
    silent = {f"can_{name} is true" for name in actions} | {f"{name}_is_done is false" for name in actions}
    reasons = [each for each in dict.fromkeys(reasons) if each.text not in silent]
    news = [each for each in reasons if not each.text.endswith(" is false")]
    has_change = any(each.kind != "condition" or " became " in each.text for each in news)
    return tuple(news if has_change else reasons)
