"""Where machines keep each unit's state: in `BrainFSM`, or for a machine that a leaf runs, in a sheet."""

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from rabble.components import BrainFSM
from rabble.engine import Batch, NotFoundError, World
from rabble.engine.errors import suggest
from rabble.systems.callbacks import Mask
from rabble.systems.decision import _settling as s
from rabble.systems.decision.machine_plans import MachinePlan, Spot
from rabble.systems.decision.memory import BrainMemory, Layout

FIELDS = MACHINE, STATE, ENTERED_MACHINE, ENTERED, SINCE = range(5)
_COLUMNS = (BrainFSM.machine, BrainFSM.state, BrainFSM.entered_machine, BrainFSM.entered, BrainFSM.since_tick)
_ALL_COLUMNS = operator.itemgetter(*_COLUMNS)


class Seat:
    """`array(world, field)[rows(world, units)]` are the units' values. Names are codes, with 0 for none."""

    _rows_last = True  # for as long as the world's epoch does

    def __init__(self, plans: Sequence[MachinePlan], code: Callable[[str], int]) -> None:
        self.plans = {plan.name: plan for plan in plans}
        self.spots = [spot for plan in plans for spot in plan.spots.values()]
        names = ["", *self.plans, *(spot.name for spot in self.spots)]
        self.codes = {name: code(name) for name in names}
        self.has_updates = any(spot.update or spot.tree for spot in self.spots)
        self._is_flat = not any(spot.children for spot in self.spots)
        self._machine_of_code = np.full(max(self.codes.values()) + 2, len(plans))
        self._numbers = np.full((len(plans) + 1, len(self._machine_of_code)), s.UNKNOWN)
        self._numbers[:, 0] = s.BLANK
        self._table = np.zeros((len(self.spots), len(s.FIELDS)), np.int64)
        number_of = {spot: number for number, spot in enumerate(self.spots)}
        for owner, plan in enumerate(plans):
            self._machine_of_code[self.codes[plan.name]] = owner
            for spot in plan.spots.values():
                number, parent = number_of[spot], number_of[spot.parent] if spot.parent else s.BLANK
                self._numbers[owner, self.codes[spot.name]] = number
                self._table[number, [s.CODE, s.PARENT]] = self.codes[spot.name], parent
                flags = bool(spot.enter), spot.prepares_entry, spot.exits_quietly, bool(spot.state.history)
                self._table[number, s.HAS_ENTER :] = flags
                self._table[[number_of[each] for each in spot.path], s.END] = number + 1
            self._table[owner, s.FIRST_ROOT] = number_of[next(iter(plan.spots.values()))]

    def present(self, world: World, units: Batch) -> Batch:
        """Those that still have a machine here. Any user's function may have despawned or changed them."""
        return units.having(BrainFSM)

    def rows(self, world: World, units: Batch) -> NDArray[np.int64]:
        return units.rows

    def array(self, world: World, field: int) -> NDArray[Any]:
        return world._stores[BrainFSM].arrays[_COLUMNS[field]]

    def arrays(self, world: World) -> Sequence[NDArray[Any]]:
        found: Sequence[NDArray[Any]] = _ALL_COLUMNS(world._stores[BrainFSM].arrays)
        return found

    def read(self, world: World, units: Batch, field: int) -> NDArray[Any]:
        rows = self.rows(world, units)
        return self.array(world, field)[rows]

    def write(self, world: World, units: Batch, field: int, value: object) -> None:
        rows = self.rows(world, units)
        self.array(world, field)[rows] = value

    def holding(self, world: World, units: Batch, field: int, name: str) -> Batch:
        units = self.present(world, units)
        return units._narrowed(self.read(world, units, field) == self.codes[name])

    def steps(self, world: World, units: Batch) -> Iterator[tuple[int, Spot, Batch]]:
        """The steps that need Python, for those of `units` that are on their way as this begins."""
        while len(units._ids):
            rows, work, pending = self.rows(world, units), np.empty((2, len(units._ids)), np.int64), -1
            machine, state, entered_machine, entered, since = self.arrays(world)
            epoch, tick = world._epoch, world._tick
            while True:
                kind, number, count, pending = s.next_step(
                    rows, machine, state, entered_machine, entered, since, self._machine_of_code,
                    self._numbers, self._table, self._is_flat, tick, work, pending,
                )  # fmt: skip
                if kind == s.SETTLED:
                    return
                group = _part(units, work[0, :count])
                if kind == s.REFUSE:
                    self._refuse(world, group.ids.item(0), BrainFSM.machine.name)
                yield kind, self.spots[number], group
                if kind == s.ENTERED and count == pending and self._is_flat:
                    return
                if epoch != world._epoch or not self._rows_last:
                    break
            units = self.present(world, _part(units, work[1, :pending]))

    def divert(self, world: World, units: Batch, holds: Mask, name: str) -> Batch:
        """Name this state for the units where `holds`. Returns the others."""
        state = world._stores[BrainFSM].arrays[_COLUMNS[STATE]]
        rest = np.empty((2, len(holds)), np.int64)
        count = s.divert(holds, units.ids, units.rows, state, self.codes[name], rest)
        if count == len(holds):
            return units
        return Batch(world, rest[0, :count], rest[1, :count], units._epoch, units._all_have)

    def divert_last(self, world: World, units: Batch, holds: Mask, name: str) -> bool:
        """As `divert`, where the others are not wanted. Returns whether any went."""
        state = world._stores[BrainFSM].arrays[_COLUMNS[STATE]]
        return s.name_state(holds, units.rows, state, self.codes[name]) > 0

    def by_state(self, world: World, units: Batch) -> list[tuple[Spot, Batch]]:
        """The units in each state that has been entered."""
        units = self.present(world, units)
        if not (count := len(units._ids)):
            return []
        work, ends = np.empty((3, count), np.int64), np.zeros(len(self.spots) + 1, np.int64)
        rows, (_, _, machine, state, _) = self.rows(world, units), self.arrays(world)
        lost = s.sort_by_state(
            units.ids, units.rows, rows, machine, state, self._machine_of_code, self._numbers, work, ends
        )
        if lost >= 0:
            self._refuse(world, units.ids.item(lost), BrainFSM.entered_machine.name)
        groups, start, ids, rows, epoch, all_have = [], 0, work[0], work[1], units._epoch, units._all_have
        for spot, end in zip(self.spots, ends.tolist(), strict=False):
            if end > start:
                groups.append((spot, Batch(world, ids[start:end], rows[start:end], epoch, all_have)))
                start = end
        return groups

    def _refuse(self, world: World, entity: int, field: str) -> NoReturn:
        brain = world.get(entity, BrainFSM)
        machine = getattr(brain, field)
        if machine not in self.plans:
            raise NotFoundError(
                f"BrainFSM.{field} of entity {entity} is {machine!r}, which is not a machine given to "
                f"add_brains. {suggest(machine, self.plans)}"
            )
        known = self.plans[machine].spots
        field = "state" if brain.entered in ("", *known) else "entered"
        raise NotFoundError(
            f"BrainFSM.{field} of entity {entity} is {getattr(brain, field)!r}, which is not a state of "
            f"{machine!r}. {suggest(getattr(brain, field), known)}"
        )


def _part(units: Batch, places: NDArray[np.int64]) -> Batch:
    return Batch(
        units._world, units._ids.take(places), units._rows.take(places), units._epoch, units._all_have
    )


class InnerSeat(Seat):
    _rows_last = False

    def __init__(self, plan: MachinePlan) -> None:
        words = list(dict.fromkeys(["", plan.name, *plan.spots]))
        super().__init__([plan], words.index)
        slots = [column.name for column in _COLUMNS]
        self.layout = Layout(f"{plan.key} > (states)", slots, words, FIELDS[:SINCE])

    def take_in(self, world: World, units: Batch) -> None:
        sheet = world.resource(BrainMemory).sheet(self.layout)
        lines = sheet.lines(units.ids)
        sheet.cells[lines] = 0
        sheet.cells[lines, MACHINE] = self.codes[next(iter(self.plans))]

    def present(self, world: World, units: Batch) -> Batch:
        units = units.alive()
        units = units.where(self.rows(world, units) >= 0)
        return units.where(self.read(world, units, MACHINE) != 0)

    def rows(self, world: World, units: Batch) -> NDArray[np.int64]:
        return world.resource(BrainMemory).sheet(self.layout).find(units.ids)

    def array(self, world: World, field: int) -> NDArray[Any]:
        return world.resource(BrainMemory).sheet(self.layout).cells[:, field]

    def arrays(self, world: World) -> Sequence[NDArray[Any]]:
        return [self.array(world, field) for field in FIELDS]

    def divert(self, world: World, units: Batch, holds: Mask, name: str) -> Batch:
        self.write(world, units._narrowed(holds), STATE, self.codes[name])
        return units._narrowed(~holds)

    def divert_last(self, world: World, units: Batch, holds: Mask, name: str) -> bool:
        return self.divert(world, units, holds, name) is not units

    def _refuse(self, world: World, entity: int, field: str) -> NoReturn:
        raise NotFoundError(
            f"The state of entity {entity} in {next(iter(self.plans.values())).title} is damaged."
        )
