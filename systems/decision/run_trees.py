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
from rabble.systems.decision.library import Brains, holding, split
from rabble.systems.decision.trees import Action, BehaviourTree, Condition, Placed, Sequence

Answers: TypeAlias = NDArray[np.uint8]
Numbers: TypeAlias = NDArray[np.int64]

FAILURE, SUCCESS, RUNNING = map(int, Status)
_NOWHERE = -1
_A_TREE = "a tree given to add_brains"


def run_trees(world: World, dt: float) -> None:
    units = world.query(BTree, Think)
    if not units:
        return
    due = units.where(world.array(Think.due).take(units.rows))
    rows = due.rows
    swapped = world.array(BTree.tree).take(rows) != world.array(BTree.running_tree).take(rows)
    if np.count_nonzero(swapped):
        halt_actions(world, due.where(swapped))
        due = due.having(BTree)
        world.array(BTree.running_tree)[due.rows] = world.array(BTree.tree).take(due.rows)
    for _, tree, group in split(world, due, BTree.tree, world.resource(Brains).trees, _A_TREE):
        _Walk(world, tree).think(group)


def halt_actions(world: World, units: Batch) -> None:
    """Take these units out of whatever action they are running."""
    units = units.having(BTree)
    units = units.where(world.array(BTree.running).take(units.rows) != world.code(""))
    groups = [
        each
        for name, tree, members in split(
            world, units, BTree.running_tree, world.resource(Brains).trees, _A_TREE
        )
        for each in split(world, members, BTree.running, tree._actions, f"an action of {name!r}")
    ]
    for name, placed, group in groups:
        if group := holding(world, group, BTree.running, name):
            # Cleared first, so that a halt which despawns its units does not run again.
            world.array(BTree.running)[group.rows] = world.code("")
            if isinstance(placed.node, Action) and placed.node.halt:
                call(f"the halt of {placed.place}", placed.node.halt, world, group)


class _Walk:
    """One think of one tree. `resumed` is the number of the action that each unit was running before it."""

    def __init__(self, world: World, tree: BehaviourTree) -> None:
        self.world = world
        self.tree = tree
        self.epoch = -1

    def think(self, units: Batch) -> None:
        world = self.world
        units = self.still_here(units)
        if not units:
            return
        self.epoch = world._epoch
        answers = self.visit(self.tree._placed_root, units, self.resumed(units))
        remaining = self.still_here(units)
        world.array(BTree.status)[remaining.rows] = _share(answers, units, remaining)

    def resumed(self, units: Batch) -> Numbers:
        world, actions = self.world, self.tree._actions
        codes = [world.code(name) for name in ("", *actions)]
        numbers = np.full(len(world.names), _NOWHERE - 1)
        numbers[codes] = [_NOWHERE, *(placed.index for placed in actions.values())]
        resumed = numbers.take(world.array(BTree.running).take(units.rows))
        if np.count_nonzero(resumed < _NOWHERE):
            lost = units.where(resumed < _NOWHERE)
            split(world, lost, BTree.running, actions, f"an action of {self.tree.name!r}")  # raises
        return resumed

    def still_here(self, units: Batch) -> Batch:
        """A leaf may despawn units, or give them another brain. Either moves the world's epoch on."""
        self.world._sync()
        if self.epoch == self.world._epoch:
            return units
        return holding(self.world, units, BTree.running_tree, self.tree.name)

    def visit(self, placed: Placed, units: Batch, resumed: Numbers) -> Answers:
        node = placed.node
        if not isinstance(node, Condition | Action):
            return self.visit_children(placed, units, resumed, isinstance(node, Sequence), node.reactive)
        remaining = self.still_here(units)
        if len(remaining) < len(units):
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
        answers = np.full(len(units), go_on, np.uint8)
        inside = (resumed > placed.index) & (resumed < placed.end)
        any_inside = np.count_nonzero(inside)
        for child in placed.children:
            turn = answers == go_on
            if any_inside and not reactive:
                turn &= ~inside | (resumed < child.end)
            count = np.count_nonzero(turn)
            if count == len(units):
                answers = self.visit(child, units, resumed)
            elif count:
                answers[turn] = self.visit(child, units.where(turn), resumed[turn])
        if any_inside and reactive:
            self.halt_those_passed_over(units.where(inside & (answers != RUNNING)))
        return answers

    def halt_those_passed_over(self, units: Batch) -> None:
        if units:
            halt_actions(self.world, self.still_here(units))

    def act(self, placed: Placed, action: Action, units: Batch, resumed: Numbers) -> Answers:
        new = resumed != placed.index
        if not action.start or not np.count_nonzero(new):
            return self.run(placed, action, units, new)
        answers = np.full(len(units), RUNNING, np.uint8)
        if starting := self.take_over(placed, units.where(new)):
            call(f"the start of {placed.place}", action.start, self.world, starting)
        if going_on := units.where(~new):
            answers[~new] = self.visit(placed, going_on, resumed[~new])
        return answers

    def run(self, placed: Placed, action: Action, units: Batch, new: NDArray[np.bool_]) -> Answers:
        world = self.world
        answers = _as_answers(call(placed.place, action.run, world, units), placed, len(units))
        changed = (answers == RUNNING) == new
        if np.count_nonzero(changed):
            if done := self.still_here(units.where(changed & ~new)):
                world.array(BTree.running)[done.rows] = world.code("")
            if begun := units.where(changed & new):
                self.take_over(placed, begun)
        return answers

    def take_over(self, placed: Placed, units: Batch) -> Batch:
        world = self.world
        halt_actions(world, self.still_here(units))
        units = self.still_here(units)
        world.array(BTree.running)[units.rows] = world.code(placed.name)
        world.array(BTree.since)[units.rows] = world.tick
        return units


def _share(answers: Answers, units: Batch, some: Batch) -> Answers:
    return answers if len(some) == len(units) else answers[np.isin(units.ids, some.ids)]


def _as_answers(given: object, placed: Placed, count: int) -> Answers:
    if type(given) is Status or type(given) is bool:
        return np.full(count, int(given), np.uint8)
    array = np.asarray(given)
    if array.dtype.kind == "O" and all(type(each) is Status for each in array.flat):
        array = array.astype(np.uint8)
    fits = array.dtype.kind in "biu" and array.shape in ((), (count,))
    if fits and not np.count_nonzero((array < FAILURE) | (array > RUNNING)):
        return np.full(count, array, np.uint8)
    raise InvalidValueError(
        f"In {placed.place}: expected it to return a Status or a bool, or one for each of its {count} units, "
        f"got {describe(given)}"
    )
