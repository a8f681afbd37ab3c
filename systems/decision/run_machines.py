"""Runs state machines: each state's functions once, on all the units that they concern."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from rabble.components import BrainFSM, Think
from rabble.engine import Batch, InvalidValueError, RabbleError, World
from rabble.engine.kernels import lean_kernel
from rabble.engine.schedule import name_of
from rabble.systems.callbacks import ask, call, describe
from rabble.systems.decision.library import BLANK, UNKNOWN, Brains, holding
from rabble.systems.decision.machines import State, Transition
from rabble.systems.decision.messages import Told

LONGEST_CHAIN = 1000  # transitions set off by one another's actions, within one tick

_NEEDS_EXIT, _NEEDS_ENTRY = 1, 2


def run_machines(world: World, dt: float) -> None:
    if not world.query(BrainFSM):
        return
    _settle(world)
    for told in world.events(Told):
        _deliver(world, told)
    units = world.query(BrainFSM, Think)
    due = units.where(world.array(Think.due).take(units.rows))
    groups, epoch = _by_state(world, due), world._epoch
    moved = [_follow(world, machine, state, group, state._at_a_think) for machine, state, group in groups]
    if any(moved) or epoch != world._epoch:
        _settle(world)
        groups, epoch = _by_state(world, due), world._epoch
    for machine, state, group in groups:
        if state.update and (group := _still_in(world, state, group, epoch)):
            _act(_place("update", machine, state), state.update, world, group)
    _settle(world)


def exit_states(world: World, units: Batch) -> None:
    groups, epoch = _by_state(world, units), world._epoch
    for machine, state, group in groups:
        if group := _still_in(world, state, group, epoch):
            # Cleared first, so that an exit action which despawns its units does not run again.
            world.array(BrainFSM.entered)[group.rows] = world.code("")
            if state.exit:
                _act(_place("exit", machine, state), state.exit, world, group)


def _place(action: str, machine: str, state: State) -> str:
    return f"the {action} of state {state.name!r} of machine {machine!r}"


def _act(place: str, function: Callable[..., object], world: World, units: Batch, *more: object) -> None:
    answer = call(place, function, world, units, *more)
    if answer is not None and _names_a_state(answer):
        raise InvalidValueError(
            f"In {place}: {name_of(function)} returned {describe(answer)}, which changes no state. "
            'Assign it instead, as in units[BrainFSM.state] = "flee", or add a Transition.'
        )


def _names_a_state(answer: object) -> bool:
    if isinstance(answer, np.ndarray):
        answer = answer.ravel().tolist() if answer.dtype.kind in "OUT" else None
    each = answer if isinstance(answer, list | tuple) else [answer]
    return any(isinstance(item, str | State | Transition) for item in each)


def _by_state(world: World, units: Batch) -> list[tuple[str, State, Batch]]:
    """The units in each state that has been entered."""
    return world.resource(Brains).states.sort(world, units, BrainFSM.entered_machine, BrainFSM.entered)


def _still_in(world: World, state: State, units: Batch, epoch: int) -> Batch:
    """An action may despawn units, or give them another brain. Either moves the world's epoch on."""
    world._sync()
    return units if epoch == world._epoch else holding(world, units, BrainFSM.entered, state.name)


def _deliver(world: World, told: Told) -> None:
    groups, epoch = _by_state(world, world.batch(told.receivers)), world._epoch
    for machine, state, group in groups:
        if state.message and (group := _still_in(world, state, group, epoch)):
            _act(_place("message", machine, state), state.message, world, group, told.message)
        if transitions := [each for each in state.transitions if each.answers(told.message)]:
            _follow(world, machine, state, holding(world, group, BrainFSM.state, state.name), transitions)
    _settle(world)


def _follow(
    world: World, machine: str, state: State, units: Batch, transitions: Iterable[Transition]
) -> bool:
    """Send each unit down the first of these transitions that holds for it. Returns whether any went."""
    place, moved = _place("transitions", machine, state), False
    for transition in transitions:
        units = units.having(BrainFSM)
        if not units:
            break
        holds = (
            ask(place, transition.when, world, units) if transition.when else np.ones(len(units), np.bool_)
        )
        if np.count_nonzero(holds):
            going, units, moved = units.where(holds).having(BrainFSM), units.where(~holds), True
            world.array(BrainFSM.state)[going.rows] = world.code(transition.to)
            if transition.to == state.name:
                exit_states(world, going)
    return moved


def _settle(world: World) -> None:
    """Exit and enter states until every unit is in the one that it names."""
    brains = world.resource(Brains)
    entries: list[tuple[str, Batch]] = []
    for _ in range(LONGEST_CHAIN):
        units = world.query(BrainFSM)
        pending = np.empty(len(units), np.bool_)
        # fmt: off
        needs = _change_quietly(
            units.rows, world.array(BrainFSM.machine), world.array(BrainFSM.state),
            world.array(BrainFSM.entered_machine), world.array(BrainFSM.entered), world.array(BrainFSM.since),
            brains.states.brain_of_code, brains.states.numbers, brains.first_states, brains.has_enter,
            brains.has_exit, world.code(""), world.tick, pending,
        )
        # fmt: on
        if not needs:
            return
        if needs & _NEEDS_EXIT:
            exit_states(world, units.where(pending))
        _enter_states(world, units.where(pending), entries)
    raise _endless_chain(entries)


def _enter_states(world: World, units: Batch, entries: list[tuple[str, Batch]]) -> None:
    groups = world.resource(Brains).states.sort(world, units, BrainFSM.machine, BrainFSM.state, named=True)
    for machine, state, group in groups:
        if group := holding(world, group, BrainFSM.state, state.name):
            rows = group.rows
            world.array(BrainFSM.entered)[rows] = world.code(state.name)
            world.array(BrainFSM.entered_machine)[rows] = world.code(machine)
            world.array(BrainFSM.since)[rows] = world.tick
            entries.append((state.name, group))
            if state.enter:
                _act(_place("enter", machine, state), state.enter, world, group)


def _endless_chain(entries: list[tuple[str, Batch]]) -> RabbleError:
    message = f"Entry and exit actions set off {LONGEST_CHAIN} transitions in a row, with no end."
    if not entries:
        return RabbleError(message)
    entity = entries[-1][1].ids.item(0)
    states = [name for name, group in entries if entity in group]
    if states[-1] in states[:-1]:
        states = states[-2 - states[-2::-1].index(states[-1]) :]
    return RabbleError(f"{message} Entity {entity} goes through the states {' -> '.join(states)}")


@lean_kernel
def _change_quietly(
    rows: NDArray[np.int64],
    machine: NDArray[np.int32],
    state: NDArray[np.int32],
    entered_machine: NDArray[np.int32],
    entered: NDArray[np.int32],
    since: NDArray[np.int64],
    brain_of_code: NDArray[np.int64],
    numbers: NDArray[np.int64],
    first_states: NDArray[np.int64],
    has_enter: NDArray[np.bool_],
    has_exit: NDArray[np.bool_],
    blank: int,
    tick: int,
    pending: NDArray[np.bool_],
) -> int:
    """Make the changes of state that call no function, and mark the rest as pending."""
    needs = 0
    last_brain, last_part = len(brain_of_code) - 1, numbers.shape[1] - 1
    for place in range(len(rows)):
        row = rows[place]
        pending[place] = False
        same_state = state[row] == entered[row]
        if same_state and machine[row] == entered_machine[row] and state[row] != blank:
            continue
        owner = brain_of_code[min(machine[row], last_brain)]
        if same_state or state[row] == blank:
            state[row] = first_states[owner]
        old = numbers[brain_of_code[min(entered_machine[row], last_brain)], min(entered[row], last_part)]
        new = numbers[owner, min(state[row], last_part)]
        if old == UNKNOWN or (old != BLANK and has_exit[old]):
            needs |= _NEEDS_EXIT
            pending[place] = True
        elif new < 0 or has_enter[new]:
            needs |= _NEEDS_ENTRY
            pending[place] = True
        else:
            entered[row], entered_machine[row], since[row] = state[row], machine[row], tick
    return needs
