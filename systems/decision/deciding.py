"""The two systems: they hand the units that are due to their machines, and to their trees."""

import functools
import operator

import numpy as np
from numpy.typing import NDArray

from rabble.components import BrainFSM, BTree, Think
from rabble.engine import Batch, Column, NotFoundError, World
from rabble.engine.errors import suggest
from rabble.engine.kernels import lean_kernel
from rabble.systems.callbacks import Question, check_name
from rabble.systems.decision._walking import report
from rabble.systems.decision.library import Brains
from rabble.systems.decision.messages import arriving, receivers_of
from rabble.systems.decision.run_machines import deliver, think
from rabble.systems.decision.run_trees import TreeRunner
from rabble.systems.decision.switching import leave_all, settle
from rabble.systems.one_by_one import catch_up
from rabble.systems.witness import WITNESSES, witnesses

_NOT_DUE, _SWAPPED, _MIXED = -1, -2, -3
_NAMES = operator.itemgetter(BTree.tree, BTree.running_tree)
_OUTPUTS = operator.itemgetter(BTree.status, BTree.running, BTree.since_tick)


def run_machines(world: World, dt: float) -> None:
    """Messages are delivered here, to trees too."""
    messages = arriving(world)
    if not (messages or world._stores[BrainFSM].count):
        return
    brains, everyone = world.resource(Brains), functools.partial(world.query, BrainFSM)
    if world._stores[BrainFSM].count:
        settle(world, brains.seat, everyone)
    for told in messages:
        units = receivers_of(world, told)
        if WITNESSES:
            for witness in witnesses(world):
                witness._told(units, told.message)
        deliver(world, brains.seat, units, told.message, everyone)
        for code, runner, _ in brains.listed:
            if runner.listens and (group := _with_tree(world, units, BTree.tree, code)):
                runner.deliver(world, group, told.message)
    if units := world.query(BrainFSM, Think):
        due = world._array(Think.due)[units.rows]
        think(world, brains.seat, units._narrowed(due) if 0 in due.tobytes() else units, everyone)


def exit_states(world: World, units: Batch) -> None:
    if WITNESSES:
        for witness in witnesses(world):
            witness._losing(BrainFSM, units)
    catch_up(world, units, "machine")
    leave_all(world, world.resource(Brains).seat, units)


def run_trees(world: World, dt: float) -> None:
    store = world._stores[BTree]
    if not store.count:
        return
    units, brains = world.query(BTree, Think), world._resources[Brains]
    owners, due = np.empty(len(units._ids), np.int64), world._stores[Think].arrays[Think.due]
    tree, running_tree = _NAMES(store.arrays)
    only = _find_trees(units.rows, due, tree, running_tree, brains.tree_of_code, owners)
    if only == _SWAPPED:
        _take_up_trees(world, units.where(owners == _SWAPPED))
        run_trees(world, dt)
    elif only >= 0:
        _think(world, units, *brains.listed[only][1:])
    elif only == _MIXED:
        epoch = world._epoch
        for number, (code, runner, lasting) in enumerate(brains.listed):
            group = units._narrowed(owners == number)
            if group and (
                epoch == world._epoch or (group := _with_tree(world, group, BTree.running_tree, code))
            ):
                _think(world, group, runner, lasting)


def _think(world: World, units: Batch, runner: TreeRunner, lasting: NDArray[np.int64]) -> None:
    if runner.needs.needs:
        runner.needs.supply(world, units)
        if not (units := units.having(BTree)):
            return
    work, cells = runner.think(world, units)
    if units._epoch != world._epoch and len(left := units.having(BTree)) < len(units):
        units, work = left, np.ascontiguousarray(work[:, np.isin(units.ids, left.ids)])
    status, running, since = _OUTPUTS(world._stores[BTree].arrays)
    report(lasting, cells, work, units.rows, status, running, since)


def _take_up_trees(world: World, units: Batch) -> None:
    halt_actions(world, units)
    units, trees = units.having(BTree), world.resource(Brains).trees
    for name in dict.fromkeys(units[BTree.tree].tolist()):
        if name not in trees:
            raise NotFoundError(
                f"BTree.tree of entity {units.where(units[BTree.tree] == name).ids[0]} is {name!r}, which is "
                f"not a tree given to add_brains. {suggest(name, trees)}"
            )
    world.array(BTree.running_tree)[units.rows] = world.array(BTree.tree).take(units.rows)


def halt_actions(world: World, units: Batch) -> None:
    """Take these units out of whatever their trees are running."""
    if WITNESSES:
        for witness in witnesses(world):
            witness._losing(BTree, units)
    catch_up(world, units, "tree")
    for code, runner, _ in world.resource(Brains).listed:
        if group := _with_tree(world, units, BTree.running_tree, code):
            runner.halt(world, group)
    rows = units.having(BTree).rows
    world.array(BTree.running)[rows] = 0


def _with_tree(world: World, units: Batch, column: Column[str], code: int) -> Batch:
    units = units.having(BTree)
    return units._narrowed(world.array(column).take(units.rows) == code)


def in_state(name: str) -> Question:
    """Whether a unit's machine is in this state, or in one inside it."""
    check_name("in_state", name)

    def holds(world: World, units: Batch) -> NDArray[np.bool_]:
        seat = world.resource(Brains).seat
        if not any(name in plan.spots for plan in seat.plans.values()):
            known = suggest(name, (spot.name for spot in seat.spots))
            raise NotFoundError(f"in_state: no machine given to add_brains has the state {name!r}. {known}")
        inside = np.zeros(len(units), np.bool_)
        for spot, group in seat.by_state(world, units):
            if any(each.name == name for each in spot.path):
                inside[np.searchsorted(units.ids, group.ids)] = True
        return inside

    holds.__name__ = f"in_state({name})"
    return holds


@lean_kernel
def _find_trees(
    rows: NDArray[np.int64],
    due: NDArray[np.bool_],
    tree: NDArray[np.int32],
    running_tree: NDArray[np.int32],
    tree_of_code: NDArray[np.int64],
    owners: NDArray[np.int64],
) -> int:
    """Puts each unit's tree in `owners`. Returns _SWAPPED if any is, or else the one that all have."""
    only, last = _NOT_DUE, len(tree_of_code) - 1
    for place in range(len(rows)):
        row = rows[place]
        owner = tree_of_code[min(tree[row], last)]
        if not due[row]:
            owner = _NOT_DUE
        elif tree[row] != running_tree[row] or owner == tree_of_code[last]:
            owner = _SWAPPED
        owners[place] = owner
        if place == 0 or owner == _SWAPPED:
            only = owner
        elif owner != only and only != _SWAPPED:
            only = _MIXED
    return only
