"""For the tests of games: which states and leaves their units have reached."""

import dataclasses
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rabble.components import Archetype, BrainFSM, BTree
from rabble.engine import App, Batch, NotFoundError, World
from rabble.engine.errors import suggest
from rabble.systems.arguments import check_app
from rabble.systems.decision import _walking as w
from rabble.systems.decision.library import Brains
from rabble.systems.decision.machine_plans import MachinePlan
from rabble.systems.decision.memory import BrainMemory
from rabble.systems.decision.run_machines import MachineInLeaf
from rabble.systems.decision.run_trees import TreeRunner
from rabble.systems.decision.seats import InnerSeat
from rabble.systems.decision.tree_plans import Placed
from rabble.systems.decision.trees import Received, Wait
from rabble.systems.rules import archetype, archetype_names
from rabble.systems.rules.book import Book

__all__ = ["BrainCoverage"]

Brain = MachinePlan | TreeRunner


class BrainCoverage:
    """Notes each state entered and each leaf run, by archetype, over any number of games."""

    def __init__(self) -> None:
        self._parts: dict[str, dict[str, bool]] = {}  # of each archetype: whether each has been reached
        self._tapped: weakref.WeakKeyDictionary[Brain, list[str]] = weakref.WeakKeyDictionary()

    def watch(self, app: App) -> None:
        """Call it once the app has its brains. The game goes on just as it would have."""
        check_app(app, "BrainCoverage.watch")
        if Brains not in app.world._resources:
            raise NotFoundError(
                "BrainCoverage.watch: this app has no brains. Add its plugins and rules first."
            )
        self._tap_new(app)
        app.after_tick(self._tap_new)  # a reload makes brains anew
        for spot, units in app.world.resource(Brains).seat.by_state(app.world, app.world.query(BrainFSM)):
            for each in spot.path:
                self._note(spot.plan, each.name, app.world, units)

    def reached(self, name: str) -> list[str]:
        """Of an archetype, or of a brain whose units have none."""
        if name not in self._parts:
            raise NotFoundError(f"No watched unit with a brain is a {name!r}. {suggest(name, self._parts)}")
        return [part for part, reached in self._parts[name].items() if reached]

    def missed(self) -> dict[str, list[str]]:
        """What has never been reached, for each archetype that has any such part."""
        missed = {name: [part for part in parts if not parts[part]] for name, parts in self._parts.items()}
        return {name: parts for name, parts in missed.items() if parts}

    def _tap_new(self, app: App) -> None:
        world, brains = app.world, app.world.resource(Brains)
        known: list[Brain] = [*brains.plans.values(), *brains.runners.values()]
        if not (new := [each for each in known if each not in self._tapped]):
            return
        for brain in new:
            self._tapped[brain] = list(self._tap(weakref.ref(brain), brain, ""))
        brains.tabulate(world)  # it lists the states that have an entry action
        for name in archetype_names(world) if Book in world._resources else ():
            blueprint = archetype(world, name)
            if BrainFSM in blueprint.component_types:
                self._expect(name, brains.plans.get(blueprint.get(BrainFSM).machine))
            if BTree in blueprint.component_types:
                self._expect(name, brains.runners.get(blueprint.get(BTree).tree))

    def _expect(self, name: str, brain: Brain | None) -> None:
        for part in self._tapped[brain] if brain else ():
            self._parts.setdefault(name, {}).setdefault(part, False)

    def _note(self, brain: Brain | None, part: str, world: World, units: Batch) -> None:
        if brain is None:
            return
        own = brain.name if isinstance(brain, MachinePlan) else brain.plan.layout.key.removeprefix("tree ")
        for name in dict.fromkeys(world.gather(Archetype.name, units.ids, default="").tolist()):
            if not self._parts.get(name or own, {}).get(part):
                self._expect(name or own, brain)
                self._parts[name or own][part] = True

    def _noting(self, root: Callable[[], Brain | None], part: str, function: Any) -> Callable[..., Any]:
        def noted(world: World, units: Batch) -> Any:
            self._note(root(), part, world, units)
            return function(world, units) if function else None

        return noted

    def _tap(self, root: Callable[[], Brain | None], brain: Brain, prefix: str) -> Iterator[str]:
        """Makes each part of `brain` report to us, and yields its name."""
        if isinstance(brain, MachinePlan):
            for name, spot in brain.spots.items():
                yield prefix + name
                place, enter = spot.enter or ("", None)
                spot.enter = place, self._noting(root, prefix + name, enter)
                if spot.own_tree:
                    yield from self._tap(root, spot.own_tree, f"{prefix}{name} > ")
            return
        silent = {}  # the leaves that call no function
        for leaf, part in _leaves(brain, prefix):
            yield part
            run = w.calls_of(leaf.index, len(brain.plan.placed))[2]
            if step := brain._calls.get(run):
                brain._calls[run] = dataclasses.replace(
                    step, function=self._noting(root, part, step.function)
                )
            else:
                silent[part] = leaf
            if isinstance(inner := brain.machines.get(leaf.name), MachineInLeaf):
                yield from self._tap(root, inner.plan, f"{part} > ")
                inner.seat = InnerSeat(inner.plan)
        if silent:
            self._tap_memory(root, brain, silent)

    def _tap_memory(
        self, root: Callable[[], Brain | None], tree: TreeRunner, leaves: dict[str, Placed]
    ) -> None:
        """A wait shows as running after a think, and a `Received` by the message that it has taken."""
        think = tree.think

        def cells(world: World, units: Batch) -> Any:
            sheet = world.resource(BrainMemory).sheet(tree.plan.layout)
            lines = sheet.find(units.ids)
            found = np.zeros((len(units), sheet.cells.shape[1]), np.int32)
            found[lines >= 0] = sheet.cells[lines[lines >= 0]]
            return found

        def watched(world: World, units: Batch) -> Any:
            before, answer = cells(world, units), think(world, units)
            after = cells(world, units)
            for part, leaf in leaves.items():
                if isinstance(leaf.node, Received):
                    inbox = tree.plan.nodes[leaf.index, w.SPARE]
                    reached = (before[:, inbox] > 0) & (after[:, inbox] == 0) & (after[:, -1] > 0)
                else:
                    reached = after[:, leaf.index] > 0
                self._note(root(), part, world, units.where(reached).alive())
            return answer

        tree.think = watched  # type: ignore[method-assign]


def _leaves(tree: TreeRunner, prefix: str) -> Iterator[tuple[Placed, str]]:
    counts: dict[str, int] = {}
    for placed in tree.plan.placed:
        node = placed.node
        if not node.children and not (isinstance(node, Wait) and not (node.seconds or node.up_to)):
            counts[placed.name] = count = counts.get(placed.name, 0) + 1
            yield placed, prefix + placed.name + (f"#{count}" if count > 1 else "")
