"""An app's brains, by name."""

import numpy as np

from rabble.engine import World
from rabble.systems.decision.machine_plans import MachinePlan
from rabble.systems.decision.machines import StateMachine
from rabble.systems.decision.run_machines import MachineInLeaf
from rabble.systems.decision.run_trees import TreeRunner
from rabble.systems.decision.seats import Seat
from rabble.systems.decision.trees import BehaviourTree


def plan_machine(machine: StateMachine) -> MachinePlan:
    return MachinePlan(machine, f"machine {machine.name}", f"machine {machine.name!r}", MachineInLeaf)


def plan_tree(tree: BehaviourTree) -> TreeRunner:
    return TreeRunner(tree, f"tree {tree.name}", f"tree {tree.name!r}", MachineInLeaf)


class Brains:
    """A transient resource: definitions are code, and components refer to them by name."""

    def __init__(self, world: World) -> None:
        self.machines: dict[str, StateMachine] = {}
        self.trees: dict[str, BehaviourTree] = {}
        self.plans: dict[str, MachinePlan] = {}
        self.runners: dict[str, TreeRunner] = {}
        self.tabulate(world)

    def tabulate(self, world: World) -> None:
        self.seat = Seat(list(self.plans.values()), world.code)
        # For each tree: its name's code, its runner, and the node and code of each leaf that can run.
        self.listed = [
            (
                world.code(name),
                runner,
                np.array(
                    [(each.index, world.code(leaf)) for leaf, each in runner.plan.lasting.items()], np.int64
                ).reshape(-1, 2),
            )
            for name, runner in self.runners.items()
        ]
        self.tree_of_code = np.full(max((code for code, *_ in self.listed), default=0) + 2, len(self.listed))
        self.tree_of_code[[code for code, *_ in self.listed]] = range(len(self.listed))
