"""Random nested machines, built once for Rabble and once for `transitions`, and sent the same messages."""

import itertools
from types import SimpleNamespace

import numpy as np
from transitions.extensions import HierarchicalMachine

from rabble.components import BrainFSM
from rabble.engine import App
from rabble.systems.decision import State, StateMachine, Transition, add_brains, tell

TICKS, UNITS, MESSAGES = 30, 3, ["m0", "m1", "m2", "m3"]


def random_states(rng, names, prefix="", depth=0):
    states = []
    for _ in range(rng.integers(2, 4)):
        name = next(names)
        nests = depth < 3 and rng.random() < 0.4
        children = random_states(rng, names, f"{prefix}{name}_", depth + 1) if nests else []
        quiet = rng.random(2) < 0.3  # a state with no function takes a shorter way
        states.append(SimpleNamespace(name=name, full=prefix + name, children=children, quiet=quiet))
    return states


def flat(states):
    return [each for state in states for each in (state, *flat(state.children))]


def random_machine(rng):
    roots = random_states(rng, (f"s{number}" for number in itertools.count()))
    states = flat(roots)
    for state in states:
        state.moves = [
            SimpleNamespace(
                on=MESSAGES[rng.integers(len(MESSAGES))],
                to=states[rng.integers(len(states))] if rng.random() < 0.9 else None,
                holds=rng.random((TICKS + 1, UNITS + 1)) < 0.75,
            )
            for _ in range(rng.integers(4))
        ]
    return roots


def ours(state, traces):
    def note(what):
        return lambda unit: traces[unit.id].append((what, state.name))

    def when(move):
        return lambda world, units: move.holds[world.tick, units.ids]

    return State(
        state.name,
        *(ours(child, traces) for child in state.children),
        enter=None if state.quiet[0] else note("enter"),
        exit=None if state.quiet[1] else note("exit"),
        transitions=[
            Transition(move.to and move.to.name, on=move.on, when=when(move)) for move in state.moves
        ],
    )


def theirs(roots, now):
    def described(state):
        return {
            "name": state.name,
            "children": [described(child) for child in state.children],
            "initial": state.children[0].name if state.children else None,
            "on_enter": [] if state.quiet[0] else [lambda: now.trace.append(("enter", state.name))],
            "on_exit": [] if state.quiet[1] else [lambda: now.trace.append(("exit", state.name))],
        }

    states = ["unborn", *map(described, roots)]
    machine = HierarchicalMachine(
        states=states, initial="unborn", auto_transitions=False, ignore_invalid_triggers=True
    )
    machine.add_transition("begin", "unborn", roots[0].name)
    for message in MESSAGES:
        machine.add_transition(message, "unborn", None)
    for state in flat(roots):
        for move in state.moves:
            holds = lambda move=move: bool(move.holds[now.tick, now.entity])  # noqa: E731
            machine.add_transition(move.on, state.full, move.to and move.to.full, conditions=holds)
    return machine


def test_entries_and_exits_agree_on_200_random_machines():
    steps = 0
    for seed in range(200):
        rng = np.random.default_rng(seed)
        roots, sent = random_machine(rng), rng.integers(len(MESSAGES), size=(TICKS + 1, UNITS + 1))
        traces = {entity: [] for entity in range(1, UNITS + 1)}
        with App() as app:
            add_brains(app, StateMachine("m", *(ours(state, traces) for state in roots)))
            units, states = app.world.spawn_batch(UNITS, BrainFSM("m")), []
            for tick in range(TICKS):
                for number in set(sent[tick, 1:]):
                    tell(app.world, units.where(sent[tick, 1:] == number), MESSAGES[number])
                app.step()
                states.append(units[BrainFSM.state].tolist())
            now = SimpleNamespace()
            machine = theirs(roots, now)
            for now.entity, trace in traces.items():
                now.trace = []
                machine.set_state("unborn")
                machine.trigger("begin")
                for now.tick in range(TICKS):
                    machine.trigger(MESSAGES[sent[now.tick, now.entity]])
                    assert machine.state.split("_")[-1] == states[now.tick][now.entity - 1], seed
                assert trace == now.trace, seed
                steps += len(trace)
    assert steps > 10_000
