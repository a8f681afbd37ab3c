"""Runs state machines: each state's functions once, on all the units that they concern."""

import numpy as np

from rabble.components import BrainFSM, Think
from rabble.engine import Batch, RabbleError, World
from rabble.systems.callbacks import ask, call
from rabble.systems.decision.library import Brains, holding, split
from rabble.systems.decision.machines import State, StateMachine, Transition
from rabble.systems.decision.messages import Told

LONGEST_CHAIN = 1000  # transitions set off by one another's actions, within one tick

_A_MACHINE = "a machine given to add_brains"


def run_machines(world: World, dt: float) -> None:
    if not world.query(BrainFSM):
        return
    _settle(world)
    for told in world.events(Told):
        _deliver(world, told)
    units = world.query(BrainFSM, Think)
    due = units.where(world.array(Think.due).take(units.rows))
    for machine, state, group in _by_state(world, due):
        _follow(world, machine, state, group, [each for each in state.transitions if each.on is None])
    _settle(world)
    for machine, state, group in _by_state(world, due):
        if state.update and (group := _still_in(world, state, group)):
            call(_place("update", machine, state), state.update, world, group)
    _settle(world)


def exit_states(world: World, units: Batch) -> None:
    for machine, state, group in _by_state(world, units):
        if group := _still_in(world, state, group):
            # Cleared first, so that an exit action which despawns its units does not run again.
            world.array(BrainFSM.entered)[group.rows] = world.code("")
            if state.exit:
                call(_place("exit", machine, state), state.exit, world, group)


def _place(action: str, machine: StateMachine, state: State) -> str:
    return f"the {action} of state {state.name!r} of machine {machine.name!r}"


def _by_state(world: World, units: Batch) -> list[tuple[StateMachine, State, Batch]]:
    """The units in each state that has been entered."""
    units = units.having(BrainFSM)
    units = units.where(world.array(BrainFSM.entered).take(units.rows) != world.code(""))
    machines = world.resource(Brains).machines
    return [
        (machine, state, group)
        for name, machine, members in split(world, units, BrainFSM.entered_machine, machines, _A_MACHINE)
        for _, state, group in split(world, members, BrainFSM.entered, machine.states, f"a state of {name!r}")
    ]


def _still_in(world: World, state: State, units: Batch) -> Batch:
    # No brain is entered anew before `_settle`, so the state's name tells enough.
    return holding(world, units, BrainFSM.entered, state.name)


def _deliver(world: World, told: Told) -> None:
    for machine, state, group in _by_state(world, world.batch(told.receivers)):
        if state.message and (group := _still_in(world, state, group)):
            call(_place("message", machine, state), state.message, world, group, told.message)
        _follow(
            world, machine, state, group, [each for each in state.transitions if each.answers(told.message)]
        )
    _settle(world)


def _follow(
    world: World, machine: StateMachine, state: State, units: Batch, transitions: list[Transition]
) -> None:
    """Send each unit down the first of these transitions that holds for it."""
    for transition in transitions:
        units = holding(world, units, BrainFSM.state, state.name)
        if not units:
            return
        going = units
        if transition.when:
            holds = ask(_place("transitions", machine, state), transition.when, world, units)
            if not np.count_nonzero(holds):
                continue
            going = units.where(holds).having(BrainFSM)
        world.array(BrainFSM.state)[going.rows] = world.code(transition.to)
        if transition.to == state.name:
            exit_states(world, going)
            units = _still_in(world, state, units)


def _settle(world: World) -> None:
    """Exit and enter states until every unit is in the one that it names."""
    entries: list[tuple[str, Batch]] = []
    for _ in range(LONGEST_CHAIN):
        changing = _changing(world)
        if not changing:
            return
        _restart_those_with_a_new_machine(world, changing)
        exit_states(world, changing)
        _enter_states(world, changing.having(BrainFSM), entries)
    raise _endless_chain(entries)


def _changing(world: World) -> Batch | None:
    entered = world.array(BrainFSM.entered)
    unsettled = (world.array(BrainFSM.state) != entered) | (entered == world.code(""))
    unsettled |= world.array(BrainFSM.machine) != world.array(BrainFSM.entered_machine)
    unsettled &= world.present(BrainFSM)
    rows = unsettled.nonzero()[0]
    return world.batch(world.row_ids.take(rows)).alive() if len(rows) else None


def _restart_those_with_a_new_machine(world: World, units: Batch) -> None:
    rows, state = units.rows, world.array(BrainFSM.state)
    swapped = rows[
        world.array(BrainFSM.machine).take(rows) != world.array(BrainFSM.entered_machine).take(rows)
    ]
    if len(swapped):
        state[swapped[state.take(swapped) == world.array(BrainFSM.entered).take(swapped)]] = world.code("")


def _enter_states(world: World, units: Batch, entries: list[tuple[str, Batch]]) -> None:
    groups = []
    for name, machine, members in split(
        world, units, BrainFSM.machine, world.resource(Brains).machines, _A_MACHINE
    ):
        rows, states = members.rows, world.array(BrainFSM.state)
        states[rows[states.take(rows) == world.code("")]] = world.code(next(iter(machine.states)))
        for _, state, group in split(world, members, BrainFSM.state, machine.states, f"a state of {name!r}"):
            groups.append((machine, state, group))
    for machine, state, group in groups:
        if group := holding(world, group, BrainFSM.state, state.name):
            rows = group.rows
            world.array(BrainFSM.entered)[rows] = world.code(state.name)
            world.array(BrainFSM.entered_machine)[rows] = world.code(machine.name)
            world.array(BrainFSM.since)[rows] = world.tick
            entries.append((state.name, group))
            if state.enter:
                call(_place("enter", machine, state), state.enter, world, group)


def _endless_chain(entries: list[tuple[str, Batch]]) -> RabbleError:
    entity = entries[-1][1].ids.item(0)
    states = [name for name, group in entries if entity in group]
    if states[-1] in states[:-1]:
        states = states[-2 - states[-2::-1].index(states[-1]) :]
    return RabbleError(
        f"Entry and exit actions set off {LONGEST_CHAIN} transitions in a row, with no end. "
        f"Entity {entity} goes through the states {' -> '.join(states)}"
    )
