"""Runs one behaviour tree: each of its functions once a think, on the batch that reaches it."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy import ndarray
from numpy.typing import NDArray

from rabble.components import Status
from rabble.engine import Batch, InvalidValueError, NotFoundError, World
from rabble.engine.errors import suggest
from rabble.systems.callbacks import (
    OneByOne,
    as_array,
    as_mask,
    call,
    describe,
    for_brain,
    note_place,
    refusal,
)
from rabble.systems.decision import _walking as w
from rabble.systems.decision._walking import ANSWER, BEGIN, DONE, EACH, LINE, PICKED, WORK_ROWS, walk
from rabble.systems.decision.machines import RunMachine, StateMachine
from rabble.systems.decision.memory import BrainMemory, Cells
from rabble.systems.decision.needs import Needs
from rabble.systems.decision.tree_plans import Placed, TreePlan, function_of
from rabble.systems.decision.trees import (
    Action,
    BehaviourTree,
    Condition,
    Do,
    Node,
    Received,
    Switch,
    matches,
)
from rabble.systems.decision.watched_walks import watched_walk
from rabble.systems.witness import WITNESSES, WatchedBatch, witnesses

Work: TypeAlias = NDArray[np.int64]

_STATUS, _BOOL, _NOTHING, _BRANCH = range(4)  # what a function is to return
_FLAG = np.dtype(np.bool_)


class InnerMachine(Protocol):
    """A machine that a leaf runs."""

    needs: Needs

    def start(self, world: World, units: Batch) -> None: ...

    def run(self, world: World, units: Batch) -> NDArray[np.int64]: ...

    def stop(self, world: World, units: Batch) -> None: ...

    def deliver(self, world: World, units: Batch, message: object) -> None: ...

    def hand_over(self, world: World, units: Batch, successor: Any) -> None: ...


@dataclass(frozen=True, slots=True)
class _Call:
    function: Callable[[World, Batch], Any]
    returns: int
    place: str
    node: Any


class TreeRunner:
    """A tree at one place: a unit's own, or a state's. `title` is what errors call it."""

    def __init__(
        self,
        tree: BehaviourTree | Node,
        key: str,
        title: str,
        nest: Callable[[StateMachine, str, str], InnerMachine],
    ) -> None:
        self.plan = TreePlan(tree.root if isinstance(tree, BehaviourTree) else tree, key)
        self.name = tree.name if isinstance(tree, BehaviourTree) else key.rpartition(" > ")[2]
        self.outline: Any = None  # kept here by `rabble.systems.explain`
        self.needs = Needs(*tree.blackboard) if isinstance(tree, BehaviourTree) else Needs()
        self.machines: dict[str, InnerMachine] = {}
        self._calls: dict[int, _Call] = {}
        self._last: tuple[object, object, Any] = (
            None,
            None,
            None,
        )  # while the same units think, their lines hold
        for placed in self.plan.placed:
            if isinstance(node := placed.node, RunMachine):
                inner = f"machine {node.machine.name!r} in {title}"
                self.machines[placed.name] = nest(node.machine, f"{key} > {placed.name}", inner)
            self._list_calls(placed, title)
        self._inboxes = [
            (each.node.message, int(self.plan.nodes[each.index, w.SPARE]))
            for each in self.plan.placed
            if isinstance(each.node, Received)
        ]
        self.listens = bool(self._inboxes or self.machines)

    def _list_calls(self, placed: Placed, title: str) -> None:
        node = placed.node
        halt, start, run = w.calls_of(placed.index, len(self.plan.placed))
        word = {Condition: "condition", Switch: "switch"}.get(type(node), "action")
        place = f"the {word} {placed.name!r} of {title}"
        functions = {"run": function_of(node)}
        returns = _BOOL if isinstance(node, Condition) else _NOTHING if isinstance(node, Do) else _BRANCH
        self.needs.note(node)
        if isinstance(node, Action):
            functions, returns = {"run": node.run, "start": node.start, "halt": node.halt}, _STATUS
        elif isinstance(node, RunMachine):
            inner = self.machines[placed.name]
            functions, returns = {"run": inner.run, "start": inner.start, "halt": inner.stop}, _STATUS
            self.needs.note(inner.needs)
        for role, number in (("run", run), ("start", start), ("halt", halt)):
            if (function := functions.get(role)) is not None:
                self.needs.note(function)
                where = place if role == "run" else f"the {role} of {place}"
                function = for_brain(self.plan.layout.key, where, role, function)
                self._calls[number] = _Call(function, returns if role == "run" else _NOTHING, where, node)
                if role == "run" and returns == _STATUS and type(function) is OneByOne:
                    function.take_answer = functools.partial(self._take_answer, placed.index)

    def _take_answer(self, leaf: int, world: World, entity: int, answer: object) -> None:
        """So that a unit which leaves before its batch has answered is halted only if it is running."""
        sheet = world.resource(BrainMemory).sheet(self.plan.layout)
        sheet.cells[sheet.find(np.array([entity])), leaf] = world.tick + 1 if answer is Status.RUNNING else 0

    def think(self, world: World, units: Batch) -> tuple[Work, Cells]:
        """One think. The root's answers are in `work[OUTCOME]`, as RUNNING for units that were halted."""
        plan, calls, ids, rows, everyone = self.plan, self._calls, units._ids, units._rows, len(units._ids)
        epoch, all_have = units._epoch, units._all_have
        sheet = world._resources[BrainMemory].sheet(plan.layout)
        last_ids, known_ids, work = self._last
        if ids is not last_ids or sheet.ids is not known_ids:
            work = np.empty((WORK_ROWS, everyone), np.int64)
            sheet.lines(units.ids, work[LINE])
            self._last = ids, sheet.ids, work
        if plan.is_random:
            work[w.SEED] = world.rng("behaviour trees").integers(1 << 31, size=everyone)
        nodes, cells, tick, rate = plan.nodes, sheet.cells, world._tick, world._tick_rate
        served, answer = BEGIN, EACH
        go_on, part = walk, Batch
        if WITNESSES and (watched := watched_walk(world, self, units)):
            go_on, part, units = watched, WatchedBatch, WatchedBatch.of(units)
        while True:
            served, count = go_on(nodes, cells, work, served, answer, tick, rate)
            if served == DONE:
                return work, cells
            if count == everyone:
                batch = units
            else:
                picked = work[PICKED, :count]
                batch = part(world, ids.take(picked), rows.take(picked), epoch, all_have)
            step = calls[served]
            function, returns = step.function, step.returns
            try:
                given = function(world, batch)
            except Exception as error:
                note_place(error, step.place, function, batch)
                raise
            if world._journal:
                world._pick_up_raw_changes()
            # A single unit's think is mostly these lines, so its usual answers take no array.
            one, kind = given, type(given)
            if count == 1:
                if kind is ndarray and given.shape == (1,):
                    kind = type(one := given.item())
                elif kind is list and len(given) == 1:
                    kind = type(one := given[0])
            if returns == _NOTHING:
                answer = w.SUCCESS
                if type(step.node) is Do and (one[0] if kind is list and one else one) is Status.RUNNING:
                    raise InvalidValueError(f"In {step.place}: a Do cannot stay running. Make it an Action.")
            elif (kind is bool and returns != _BRANCH) or (kind is Status and returns == _STATUS):
                answer = int(one)
            elif kind is ndarray and returns == _BOOL and given.dtype is _FLAG and given.shape == (count,):
                answer, work[ANSWER, :count] = EACH, given
            else:
                answer, work[ANSWER, :count] = EACH, _READERS[returns](given, step, batch)

    def halt(self, world: World, units: Batch) -> None:
        """Take these units out of whatever they are running. Only cooldowns are kept."""
        memory = world._resources[BrainMemory]
        if self.plan.layout.key not in memory.sheets:
            return
        if WITNESSES:
            for witness in witnesses(world):
                witness._halting(self, units)
        sheet, count = memory.sheet(self.plan.layout), len(self.plan.placed)
        lines = sheet.find(units.ids)
        units, lines = units.where(lines >= 0), lines[lines >= 0]
        for placed in self.plan.lasting.values():
            if step := self._calls.get(placed.index):
                running = sheet.cells[lines, placed.index] > 0
                # Cleared first, so that a halt which despawns its units does not run again.
                sheet.cells[lines, placed.index] = 0
                # A machine may be half way through stopping.
                if group := (units if placed.name in self.machines else units.where(running)).alive():
                    call(step.place, step.function, world, group)
                    world._sync()
        sheet.cells[lines, :count] = 0
        sheet.cells[lines, -1] = 0
        for _, slot in self._inboxes:
            sheet.cells[lines, slot] = 0

    def running(self, world: World, units: Batch, leaf: Placed) -> Batch:
        units, sheet = units.alive(), world._resources[BrainMemory].sheet(self.plan.layout)
        lines = sheet.find(units.ids)
        return units.where(lines >= 0).where(sheet.cells[lines[lines >= 0], leaf.index] > 0)

    def deliver(self, world: World, units: Batch, message: object) -> None:
        for on, slot in self._inboxes:
            if matches(on, message):
                sheet = world._resources[BrainMemory].sheet(self.plan.layout)
                lines = sheet.lines(units.ids)
                sheet.cells[lines, slot] = world.tick + 1
        for name, machine in self.machines.items():
            if group := self.running(world, units, self.plan.lasting[name]):
                machine.deliver(world, group, message)

    def hand_over(self, world: World, units: Batch, successor: "TreeRunner | None") -> None:
        """Halt the units whose running leaves `successor` lacks. The others go on in it."""
        for name, placed in self.plan.lasting.items():
            if group := self.running(world, units, placed):
                new = successor.plan.lasting.get(name) if successor else None
                if successor is None or new is None or type(new.node) is not type(placed.node):
                    self.halt(world, group)
                elif name in self.machines:
                    self.machines[name].hand_over(world, group, successor.machines[name])


def _read_statuses(given: object, step: _Call, units: Batch) -> NDArray[Any]:
    array = as_array(given)
    if array.dtype.kind == "O" and array.size and all(type(each) is Status for each in array.flat):
        array = array.astype(np.int64)
    if array.shape in (units._ids.shape, ()) and (array.dtype.kind == "b" or _are_below(array, len(Status))):
        return array
    if type(step.function) is OneByOne:
        wanted = "a Status or a bool"
        raise refusal(
            step.place, step.function, units, given, wanted, lambda each: isinstance(each, Status | bool)
        )
    raise InvalidValueError(
        f"In {step.place}: expected it to return a Status or a bool, or one for each of its "
        f"{len(units)} units, got {describe(given)}"
    )


def _are_below(array: NDArray[Any], limit: int) -> bool:
    return array.dtype.kind in "iu" and 0 <= array.item(array.argmin()) <= array.item(array.argmax()) < limit


def _read_bools(given: object, step: _Call, units: Batch) -> NDArray[Any]:
    return as_mask(given, step.place, step.function, units)


def _read_branches(given: object, step: _Call, units: Batch) -> NDArray[Any]:
    array, names = as_array(given), list(step.node.branches)
    if array.shape in (units._ids.shape, ()):
        if _are_below(array, len(names)):
            return array
        if array.dtype.kind in "OUT":
            numbers = np.full(len(units), -1)
            for number, name in enumerate(names):
                numbers[np.broadcast_to(array == name, numbers.shape)] = number
            if numbers.min() >= 0:
                return numbers
            place = numbers.argmin()
            stray = array.item(place) if array.ndim else array.item()
            raise NotFoundError(
                f"In {step.place}: entity {units.ids[place]} chose {stray!r:.60}, which is not one of its "
                f"branches. {suggest(str(stray), names)}"
            )
    raise InvalidValueError(
        f"In {step.place}: expected a branch's name, or its number from 0 to {len(names) - 1}, for each of "
        f"{units!r}, got {describe(given)}"
    )


_READERS = {_STATUS: _read_statuses, _BOOL: _read_bools, _BRANCH: _read_branches}
