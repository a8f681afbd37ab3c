"""Takes units from the states that they have entered to the ones that they name, a state at a time."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from rabble.engine import Batch, InvalidValueError, RabbleError, World
from rabble.engine.schedule import name_of
from rabble.systems.callbacks import OneByOne, describe, note_place
from rabble.systems.decision import _settling as s
from rabble.systems.decision import settings
from rabble.systems.decision.machine_plans import Hook, MachinePlan, Spot
from rabble.systems.decision.machines import State, Transition
from rabble.systems.decision.memory import BrainMemory, Cells, Lines
from rabble.systems.decision.seats import ENTERED, ENTERED_MACHINE, SINCE, STATE, Seat
from rabble.systems.witness import WITNESSES, witnesses

LONGEST_CHAIN = 1000  # entries and exits set off by one another, within one tick

_STATE_LIKE = (str, State, Transition)


def settle(world: World, seat: Seat, everyone: Callable[[], Batch]) -> None:
    """Exit and enter states until every unit is in the one that it names."""
    entries: list[tuple[str, Batch]] = []
    taken, before = 0, -1
    if WITNESSES:
        _show(world, seat, everyone, begins=True)
    while taken > before:  # a function may have changed anybody's state
        before = taken
        for kind, spot, units in seat.steps(world, everyone()):
            taken += 1
            if taken > LONGEST_CHAIN + 3 * len(seat.spots):
                raise _endless_chain(entries)
            if kind >= s.ENTER:
                entries.append((spot.name, units))
                if kind == s.ENTER:
                    _enter(world, seat, spot, units)
                elif spot.enter:
                    act(spot.enter, world, units)
            elif kind == s.EXIT:
                _exit(world, seat, spot, units)
            elif kind == s.RESUME:
                _resume(world, seat, spot, units)
            else:
                leave_all(world, seat, units)
            if WITNESSES:
                _show(world, seat, everyone)
    if WITNESSES:
        _show(world, seat, everyone)


def _show(world: World, seat: Seat, everyone: Callable[[], Batch], begins: bool = False) -> None:
    for witness in witnesses(world):
        witness._look(seat, everyone, begins)


def leave_all(world: World, seat: Seat, units: Batch) -> None:
    for spot, group in seat.by_state(world, units):
        leave(world, seat, spot, group, through=spot.path[0])


def leave(world: World, seat: Seat, spot: Spot, units: Batch, through: Spot) -> None:
    """Exit `spot`, and the states above it as far as `through`."""
    for each in reversed(spot.path[len(through.path) - 1 :]):
        if units := seat.holding(world, units, ENTERED, each.name):
            _exit(world, seat, each, units)


def remembered(world: World, plan: MachinePlan, units: Batch) -> tuple[Cells, Lines]:
    sheet = world.resource(BrainMemory).sheet(plan.layout)
    lines = sheet.lines(units.ids)
    return sheet.cells, lines


def codes_of(seat: Seat, plan: MachinePlan, words: NDArray[np.int32]) -> NDArray[np.int64]:
    """The codes of states that the machine's sheet names."""
    return np.array([seat.codes.get(word, 0) for word in plan.layout.words]).take(words, mode="clip")


def _resume(world: World, seat: Seat, spot: Spot, units: Batch) -> None:
    cells, lines = remembered(world, spot.plan, units)
    last = codes_of(seat, spot.plan, cells[lines, spot.history_slot])
    inside = [seat.codes[each.name] for each in spot.plan.spots.values() if spot in each.path[:-1]]
    is_known = np.isin(last, inside) & (
        seat.read(world, units, ENTERED_MACHINE) == seat.codes[spot.plan.name]
    )
    seat.write(world, units, STATE, np.where(is_known, last, inside[0]))


def _enter(world: World, seat: Seat, spot: Spot, units: Batch) -> None:
    plan, parent = spot.plan, spot.parent
    if parent is None and plan.needs.needs:
        plan.needs.supply(world, units)
        units = seat.present(world, units)
    if parent and parent.tree and spot.own_tree:
        parent.tree.halt(world, units)
        units = seat.holding(world, units, ENTERED, parent.name)
    if not units:
        return
    if plan.slots:
        _remember_entry(world, seat, spot, units)
    for column, value in spot.settings.items():
        settings.change(world, units, column, value)
    seat.write(world, units, ENTERED, seat.codes[spot.name])
    seat.write(world, units, ENTERED_MACHINE, seat.codes[plan.name])
    seat.write(world, units, SINCE, world.tick)
    if spot.enter:
        act(spot.enter, world, units)


def _remember_entry(world: World, seat: Seat, spot: Spot, units: Batch) -> None:
    cells, lines = remembered(world, spot.plan, units)
    cells[lines[seat.read(world, units, ENTERED_MACHINE) != seat.codes[spot.plan.name]]] = 0
    if spot.since_slot is not None:
        cells[lines, spot.since_slot] = world.tick + 1
    for slot in spot.noted_in:
        cells[lines, slot] = spot.plan.layout.words.index(spot.name)


def _exit(world: World, seat: Seat, spot: Spot, units: Batch) -> None:
    if spot.own_tree:
        spot.own_tree.halt(world, units)
        units = seat.holding(world, units, ENTERED, spot.name)
    if not units:
        return
    # Cleared first, so that an exit action which despawns its units does not run again.
    seat.write(world, units, ENTERED, seat.codes[spot.parent.name] if spot.parent else 0)
    for column in spot.settings:
        settings.change(world, units, column, spot.around.get(column))
    if spot.exit:
        act(spot.exit, world, units)


def act(hook: Hook, world: World, units: Batch, *more: object) -> None:
    place, function = hook
    if WITNESSES:
        for witness in witnesses(world):
            witness._acting(hook, units)
    try:
        answer = function(world, units, *more)
    except Exception as error:
        note_place(error, place, function, units)
        raise
    if world._journal:
        world._pick_up_raw_changes()
    if WITNESSES:
        for witness in witnesses(world):
            witness._acted(hook, units)
    if answer is not None and _names_a_state(answer):
        shown = next(each for each in answer if each is not None) if type(function) is OneByOne else answer
        raise InvalidValueError(
            f"In {place}: {name_of(function)} returned {describe(shown)}, which changes no state. "
            'Assign it instead, as in units[BrainFSM.state] = "flee", or add a Transition.'
        )


def _names_a_state(answer: object) -> bool:
    if isinstance(answer, int):
        return False
    if isinstance(answer, np.ndarray):
        answer = answer.ravel().tolist() if answer.dtype.kind in "OUT" else None
    if isinstance(answer, (list, tuple)):
        return any(issubclass(kind, _STATE_LIKE) for kind in set(map(type, answer)))
    return isinstance(answer, _STATE_LIKE)


def _endless_chain(entries: list[tuple[str, Batch]]) -> RabbleError:
    message = f"Entry and exit actions set off over {LONGEST_CHAIN} changes of state in a row, with no end."
    if not entries:
        return RabbleError(message)
    entity = entries[-1][1].ids.item(0)
    states = [name for name, group in entries if entity in group]
    if states[-1] in states[:-1]:
        states = states[-2 - states[-2::-1].index(states[-1]) :]
    return RabbleError(f"{message} Entity {entity} goes through the states {' -> '.join(states)}")


def entered_at(world: World, seat: Seat, spot: Spot | None, units: Batch) -> NDArray[np.int64]:
    """The tick on which these units entered `spot`, or with None their innermost state."""
    since = seat.read(world, units, SINCE)
    if spot is None or spot.since_slot is None:
        return since
    cells, lines = remembered(world, spot.plan, units)
    noted = cells[lines, spot.since_slot]
    cells[lines, spot.since_slot] = noted = np.where(noted > 0, noted, since + 1)  # an edit may add a timer
    return np.asarray(noted - 1, np.int64)
