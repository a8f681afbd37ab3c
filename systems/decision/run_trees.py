"""Runs behaviour trees: each node once a tick, on the batch that reaches it.

A unit's place in its tree is the name of its running action. Nodes are numbered depth first, so that action's
number tells each composite which child to resume.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from rabble.components import BTree, Status, Think
from rabble.engine import Batch, InvalidValueError, World
from rabble.systems.callbacks import ask, call, describe
from rabble.systems.decision.library import UNKNOWN, Brains, holding
from rabble.systems.decision.trees import Action, BehaviourTree, Condition, Placed, Sequence

Answers: TypeAlias = NDArray[np.uint8]
Numbers: TypeAlias = NDArray[np.int64]

FAILURE, SUCCESS, RUNNING = map(int, Status)


def run_trees(world: World, dt: float) -> None:
    units = world.query(BTree, Think)
    due = units and units.where(world.array(Think.due).take(units.rows))
    if not due:
        return
    brains, rows = world.resource(Brains), due.rows
    codes = world.array(BTree.tree).take(rows)
    swapped = codes != world.array(BTree.running_tree).take(rows)
    if np.count_nonzero(swapped):
        halt_actions(world, due.where(swapped))
        due = due.having(BTree)
        world.array(BTree.running_tree)[due.rows] = codes = world.array(BTree.tree).take(due.rows)
    owners = brains.actions.brain_of_code.take(codes, mode="clip")
    counts = np.bincount(owners, minlength=len(brains.trees) + 1).tolist()
    if counts[-1]:
        brains.actions.refuse(world, due.ids.item(owners.argmax()), BTree.tree, BTree.running)
    epoch = world._epoch
    for number, tree in enumerate(list(brains.trees.values())):
        if counts[number]:
            group = due if counts[number] == len(due) else due.where(owners == number)
            _Walk(world, tree, epoch).think(group, brains, number)


def halt_actions(world: World, units: Batch) -> None:
    """Take these units out of whatever action they are running."""
    for _, placed, group in world.resource(Brains).actions.sort(
        world, units, BTree.running_tree, BTree.running
    ):
        if group := holding(world, group, BTree.running, placed.name):
            # Cleared first, so that a halt which despawns its units does not run again.
            world.array(BTree.running)[group.rows] = world.code("")
            if isinstance(placed.node, Action) and placed.node.halt:
                call(f"the halt of {placed.place}", placed.node.halt, world, group)


class _Walk:
    """One think of one tree. `resumed` is the number of the action that each unit was running before it.

    `BTree.running` is true at every step for actions with a `halt`. For others it is put right at the end.
    """

    def __init__(self, world: World, tree: BehaviourTree, epoch: int) -> None:
        self.world = world
        self.tree = tree
        self.epoch = epoch

    def think(self, units: Batch, brains: Brains, number: int) -> None:
        world = self.world
        units = self.still_here(units)
        if not units:
            return
        self.epoch = world._epoch
        running = world.array(BTree.running).take(units.rows)
        resumed = brains.nodes.take(brains.actions.numbers[number].take(running, mode="clip"))
        if np.count_nonzero(resumed == UNKNOWN):
            brains.actions.refuse(world, units.ids.item(resumed.argmin()), BTree.tree, BTree.running)
        answers = self.visit(self.tree._placed_root, units, resumed)
        remaining = self.still_here(units)
        if len(remaining) < len(units):
            answers = answers[np.isin(units.ids, remaining.ids)]
        rows = remaining.rows
        world.array(BTree.status)[rows] = answers
        world.array(BTree.running)[rows[answers != RUNNING]] = world.code("")

    def still_here(self, units: Batch) -> Batch:
        """A leaf may despawn units, or give them another brain. Either moves the world's epoch on."""
        self.world._sync()
        if self.epoch == self.world._epoch:
            return units
        return holding(self.world, units, BTree.running_tree, self.tree.name)

    def visit(self, placed: Placed, units: Batch, resumed: Numbers) -> Answers:
        node = placed.node
        if not isinstance(node, (Condition, Action)):
            return self.visit_children(placed, units, resumed, isinstance(node, Sequence), node.reactive)
        remaining = self.still_here(units)
        if remaining is not units and len(remaining) < len(units):
            kept = np.isin(units.ids, remaining.ids)
            answers = np.full(len(units), FAILURE, np.uint8)
            if remaining:
                answers[kept] = self.visit(placed, remaining, resumed[kept])
            return answers
        if isinstance(node, Condition):
            return ask(placed.place, node.holds, self.world, units).astype(np.uint8)
        return self.act(placed, node, units, resumed)

    def visit_children(
        self, placed: Placed, units: Batch, resumed: Numbers, is_sequence: bool, reactive: bool
    ) -> Answers:
        go_on = SUCCESS if is_sequence else FAILURE
        first, *rest = children = placed.children
        # Only a unit that was running a later child can skip an earlier one, or be passed over.
        later = (resumed >= first.end) & (resumed < placed.end) if placed.halts or not reactive else None
        any_later = later is not None and np.count_nonzero(later)
        skipping = later if any_later and not reactive else None
        if skipping is None:
            answers, children = self.visit(first, units, resumed), rest
        else:
            answers = np.full(len(resumed), go_on, np.uint8)
        for child in children:
            turn = answers == go_on
            if skipping is not None:
                turn &= ~skipping | (resumed < child.end)
            count = np.count_nonzero(turn)
            if count == len(resumed):
                answers = self.visit(child, units, resumed)
            elif count:
                answers[turn] = self.visit(child, units.where(turn), resumed[turn])
            elif skipping is None:
                break
        if later is not None and any_later and reactive:
            self.halt(units.where(later & (answers != RUNNING)))
        return answers

    def halt(self, units: Batch) -> None:
        if units and self.tree._placed_root.halts:
            halt_actions(self.world, self.still_here(units))

    def act(self, placed: Placed, action: Action, units: Batch, resumed: Numbers) -> Answers:
        new = resumed != placed.index
        if not action.start or not np.count_nonzero(new):
            return self.run(placed, action, units, new)
        answers = np.full(len(resumed), RUNNING, np.uint8)
        if starting := self.take_over(placed, units.where(new)):
            call(f"the start of {placed.place}", action.start, self.world, starting)
        if going_on := units.where(old := ~new):
            answers[old] = self.visit(placed, going_on, resumed[old])
        return answers

    def run(self, placed: Placed, action: Action, units: Batch, new: NDArray[np.bool_]) -> Answers:
        world = self.world
        answers = _as_answers(call(placed.place, action.run, world, units), placed, len(new))
        running = answers == RUNNING
        if placed.halts and (done := self.still_here(units.where(~(running | new)))):
            world.array(BTree.running)[done.rows] = world.code("")
        if np.count_nonzero(begun := running & new):
            self.take_over(placed, units.where(begun))
        return answers

    def take_over(self, placed: Placed, units: Batch) -> Batch:
        world = self.world
        self.halt(units)
        units = self.still_here(units)
        rows = units.rows
        world.array(BTree.running)[rows] = world.code(placed.name)
        world.array(BTree.since)[rows] = world.tick
        return units


def _as_answers(given: object, placed: Placed, count: int) -> Answers:
    if type(given) is Status or type(given) is bool:
        answers = np.empty(count, np.uint8)
        answers.fill(int(given))
        return answers
    array = np.asarray(given)
    if array.dtype.kind == "O" and all(type(each) is Status for each in array.flat):
        array = array.astype(np.uint8)
    fits = array.dtype.kind in "biu" and array.shape in ((), (count,))
    if fits and not np.count_nonzero(array.astype(np.uint64) > RUNNING):
        return array.astype(np.uint8) if array.ndim else np.full(count, array, np.uint8)
    raise InvalidValueError(
        f"In {placed.place}: expected it to return a Status or a bool, or one for each of its {count} units, "
        f"got {describe(given)}"
    )
