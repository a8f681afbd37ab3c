"""An app's brains by name, and the sorting of units by the state or action that they are in."""

from collections.abc import Mapping
from typing import Any, Generic, NoReturn, TypeVar

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Batch, Column, NotFoundError, World
from rabble.engine.errors import suggest
from rabble.engine.kernels import lean_kernel
from rabble.systems.decision.machines import State, StateMachine
from rabble.systems.decision.trees import BehaviourTree, Placed

T = TypeVar("T")

UNKNOWN, BLANK = -2, -1


class Directory(Generic[T]):
    """Numbers the parts of brains (states, or actions) in the order defined, for columns that name them.

    `numbers[brain_of_code[brain], part]` is a part's number, UNKNOWN, or BLANK for the empty name. In both
    tables the last place stands for every higher code.
    """

    def __init__(self, world: World, kind: str, part: str, brains: Mapping[str, Mapping[str, T]]) -> None:
        self._kind, self._part, self._brains = kind, part, brains
        self.entries = [(name, each) for name, parts in brains.items() for each in parts.values()]
        codes = [world.code(name) for parts in brains.values() for name in parts]
        brain_codes = [world.code(name) for name in brains]
        self.brain_of_code = np.full(max(brain_codes, default=0) + 2, len(brains))
        self.brain_of_code[brain_codes] = range(len(brains))
        self.numbers = np.full((len(brains) + 1, max(codes, default=0) + 2), UNKNOWN)
        self.numbers[:, world.code("")] = BLANK
        owners = [number for number, parts in enumerate(brains.values()) for _ in parts]
        self.numbers[owners, codes] = range(len(codes))

    def sort(
        self, world: World, units: Batch, brain: Column[str], part: Column[str], named: bool = False
    ) -> list[tuple[str, T, Batch]]:
        """The units in each part, with its brain's name. Those that name no part are left out.

        With `named`, even those must name a known brain.
        """
        units = units.having(brain.owner)
        if not units:
            return []
        work = np.empty((3, len(units)), np.int64)
        ends = np.zeros(len(self.entries) + 1, np.int64)
        tables = (world.array(brain), world.array(part), self.brain_of_code, self.numbers)
        lost = _sort(units.rows, world.row_ids, *tables, named, work, ends)
        if lost:
            self.refuse(world, lost, brain, part)
        groups, start = [], 0
        for (name, each), end in zip(self.entries, ends.tolist(), strict=False):
            if end > start:
                members = Batch(world, work[0, start:end], work[1, start:end], units._epoch, units._all_have)
                groups.append((name, each, members))
                start = end
        return groups

    def refuse(self, world: World, entity: int, brain: Column[str], part: Column[str]) -> NoReturn:
        component = world.get(entity, brain.owner)
        brain_name, part_name = getattr(component, brain.name), getattr(component, part.name)
        if brain_name not in self._brains:
            raise NotFoundError(
                f"{brain} of entity {entity} is {brain_name!r}, which is not a {self._kind} given to "
                f"add_brains. {suggest(brain_name, self._brains)}"
            )
        raise NotFoundError(
            f"{part} of entity {entity} is {part_name!r}, which is not {self._part} of {brain_name!r}. "
            + suggest(part_name, self._brains[brain_name])
        )


class Brains:
    """A transient resource: definitions are code, and components refer to them by name."""

    def __init__(self, world: World) -> None:
        self.machines: dict[str, StateMachine] = {}
        self.trees: dict[str, BehaviourTree] = {}
        self.tabulate(world)

    def tabulate(self, world: World) -> None:
        machines = {name: machine.states for name, machine in self.machines.items()}
        self.states: Directory[State] = Directory(world, "machine", "a state", machines)
        firsts = [world.code(next(iter(states))) for states in machines.values()]
        self.first_states = np.array([*firsts, world.code("")])
        self.has_enter = np.array([state.enter is not None for _, state in self.states.entries], np.bool_)
        self.has_exit = np.array([state.exit is not None for _, state in self.states.entries], np.bool_)
        trees = {name: tree._actions for name, tree in self.trees.items()}
        self.actions: Directory[Placed] = Directory(world, "tree", "an action", trees)
        # The node number of each action, then of UNKNOWN and BLANK, which index from the end.
        self.nodes = np.array([*(placed.index for _, placed in self.actions.entries), UNKNOWN, BLANK])


def holding(world: World, units: Batch, column: Column[Any], name: str) -> Batch:
    """Those that still hold this name. Any function of the user's may have despawned or changed them."""
    units = units.having(column.owner)
    return units.where(world.array(column).take(units.rows) == world.code(name))


@lean_kernel
def _sort(
    rows: NDArray[np.int64],
    ids: NDArray[np.int64],
    brain: NDArray[np.int32],
    part: NDArray[np.int32],
    brain_of_code: NDArray[np.int64],
    numbers: NDArray[np.int64],
    named: bool,
    work: NDArray[np.int64],
    ends: NDArray[np.int64],
) -> int:
    """A counting sort of ids and rows into `work`. Returns an entity with an unknown name, or 0."""
    for place in range(len(rows)):
        row = rows[place]
        owner = brain_of_code[min(brain[row], len(brain_of_code) - 1)]
        number = work[2, place] = numbers[owner, min(part[row], numbers.shape[1] - 1)]
        if number == UNKNOWN or (named and owner == len(numbers) - 1):
            return int(ids[row])
        if number != BLANK:
            ends[number + 1] += 1
    for number in range(1, len(ends)):
        ends[number] += ends[number - 1]
    for place in range(len(rows)):
        number = work[2, place]
        if number != BLANK:
            work[0, ends[number]], work[1, ends[number]] = ids[rows[place]], rows[place]
            ends[number] += 1
    return 0
