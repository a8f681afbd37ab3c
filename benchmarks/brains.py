"""A guard's tree of 15 nodes beside py_trees, and a machine of 6 states beside transitions.

Both sides' leaves read and write the same facts, ours in columns and theirs on a plain object. The facts
change between ticks, outside the timing, and both sides must end with the same values.
"""

import functools
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import py_trees
import transitions
from py_trees.common import Status as Theirs

from rabble.components import BrainFSM, BTree
from rabble.engine import App, Batch, Column, Component, World, column
from rabble.systems import decision as d
from rabble.systems.decision import Status, Unit

ROUNDS = 9
FACTS = ("health", "distance", "noise")


class Guard(Component):
    health: Column[float] = column(100.0)
    distance: Column[float] = column(100.0)
    noise: Column[float] = column(0.0)
    effort: Column[float] = column(0.0)


class Plain:
    health, distance, noise, effort = 100.0, 100.0, 0.0, 0.0


def guard_tree(sequence: Any, selector: Any, below: Any, work: Any) -> Any:
    """Six reactive composites, four conditions and five actions: flee, attack, chase, search and patrol."""
    fight = selector(sequence(below("distance", 5), work(2)), work(3))
    return selector(
        sequence(below("health", 15), work(1)),
        sequence(below("distance", 20), fight),
        sequence(below("noise", 20), work(4)),
        work(5),
    )


def our_leaves(one_by_one: bool) -> tuple[Any, Any]:
    def below(fact: str, limit: float) -> Any:
        key = getattr(Guard, fact)
        return (lambda unit: unit[key] < limit) if one_by_one else (lambda world, units: units[key] < limit)

    def work(amount: float) -> Any:
        effort = Guard.effort

        def of_one(unit: Unit) -> Status:
            unit[effort] += amount
            return Status.RUNNING

        def of_all(world: World, units: Batch) -> Status:
            units[effort] += amount
            return Status.RUNNING

        return of_one if one_by_one else of_all

    return below, work


def our_tree(count: int, one_by_one: bool) -> tuple[App, Batch]:
    below, work = our_leaves(one_by_one)
    root = guard_tree(
        functools.partial(d.Sequence, reactive=True),
        functools.partial(d.Selector, reactive=True),
        lambda *given: d.Condition(below(*given)),
        lambda amount: d.Action(work(amount), name=f"work {amount}"),
    )
    app = App()
    d.add_brains(app, d.BehaviourTree("guard", root))
    return app, app.world.spawn_batch(count, BTree("guard"), Guard())


class Below(py_trees.behaviour.Behaviour):
    def __init__(self, guard: Plain, fact: str, limit: float) -> None:
        super().__init__(fact)
        self.guard, self.fact, self.limit = guard, fact, limit

    def update(self) -> Theirs:
        return Theirs.SUCCESS if getattr(self.guard, self.fact) < self.limit else Theirs.FAILURE


class Work(py_trees.behaviour.Behaviour):
    def __init__(self, guard: Plain, amount: float) -> None:
        super().__init__("work")
        self.guard, self.amount = guard, amount

    def update(self) -> Theirs:
        self.guard.effort += self.amount
        return Theirs.RUNNING


def their_trees(guards: list[Plain]) -> Callable[[], None]:
    roots = [
        guard_tree(
            lambda *children: py_trees.composites.Sequence("sequence", False, list(children)),
            lambda *children: py_trees.composites.Selector("selector", False, list(children)),
            functools.partial(Below, guard),
            functools.partial(Work, guard),
        )
        for guard in guards
    ]
    assert len(list(roots[0].iterate())) == 15

    def tick() -> None:
        for root in roots:
            root.tick_once()

    return tick


# Each state's ways out: to where, and when which fact is below what.
MACHINE = {
    "idle": [("chase", "distance", 20), ("patrol", "noise", 50)],
    "patrol": [("chase", "distance", 20), ("search", "noise", 10)],
    "search": [("chase", "distance", 30), ("idle", "noise", 40)],
    "chase": [("flee", "health", 15), ("attack", "distance", 30), ("search", "noise", 30)],
    "attack": [("flee", "health", 15), ("chase", "noise", 30)],
    "flee": [("idle", "noise", 30)],
}


def our_machine(count: int) -> tuple[App, Batch]:
    below, work = our_leaves(one_by_one=False)
    states = [
        d.State(
            name, enter=work(number), transitions=[d.Transition(to, when=below(*test)) for to, *test in ways]
        )
        for number, (name, ways) in enumerate(MACHINE.items())
    ]
    app = App()
    d.add_brains(app, d.StateMachine("guard", *states))
    return app, app.world.spawn_batch(count, BrainFSM("guard"), Guard())


def their_machines(guards: list[Plain]) -> Callable[[], None]:
    def work(guard: Plain, amount: float) -> None:
        guard.effort += amount

    def below(fact: str, limit: float) -> Callable[[Plain], bool]:
        return lambda guard: getattr(guard, fact) < limit

    states = [
        transitions.State(name, on_enter=[functools.partial(work, amount=number)])
        for number, name in enumerate(MACHINE)
    ]
    machine = transitions.Machine(guards, states, initial="idle", auto_transitions=False)
    for name, ways in MACHINE.items():
        for to, *test in ways:
            machine.add_transition("think", name, to, conditions=below(*test))

    def tick() -> None:
        for guard in guards:
            guard.think(guard)

    return tick


def race(
    ours: tuple[App, Batch], theirs: Callable[[list[Plain]], Callable[[], None]], ticks: int
) -> tuple[float, float]:
    """The mean ms of a tick, ours and theirs, in the median round. The two take turns of a round."""
    (app, units), rng = ours, np.random.default_rng(1)
    guards = [Plain() for _ in units]
    their_tick = theirs(guards)
    facts = rng.uniform(0, 100, (len(FACTS), len(units)))

    def tell_ours(values: Any) -> None:
        for fact, each in zip(FACTS, values, strict=True):
            units[getattr(Guard, fact)] = each

    def tell_theirs(values: Any) -> None:
        for guard, each in zip(guards, values.T.tolist(), strict=True):
            guard.health, guard.distance, guard.noise = each

    means: tuple[list[float], list[float]] = [], []
    with app:
        for _ in range(ROUNDS):
            script = []
            for _ in range(ticks):  # a tenth of the facts change in each tick
                facts = np.where(rng.random(facts.shape) < 0.1, rng.uniform(0, 100, facts.shape), facts)
                script.append(facts)
            for inform, tick, found in ((tell_ours, app.step, means[0]), (tell_theirs, their_tick, means[1])):
                spent = 0.0
                for values in script:
                    inform(values)
                    began = time.perf_counter()
                    tick()
                    spent += time.perf_counter() - began
                found.append(1000 * spent / ticks)
        assert units[Guard.effort].tolist() == [guard.effort for guard in guards]
    return statistics.median(means[0]), statistics.median(means[1])


def trees(count: int, one_by_one: bool) -> tuple[float, float]:
    return race(our_tree(count, one_by_one), their_trees, 30 if count > 1 else 2000)


def machines(count: int) -> tuple[float, float]:
    return race(our_machine(count), their_machines, 30 if count > 1 else 2000)
