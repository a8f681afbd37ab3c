"""Random trees, built once for Rabble and once for py_trees, whose leaves answer from one script."""

import itertools
import time
from collections import Counter
from types import SimpleNamespace

import numpy as np
import py_trees
import pytest
from py_trees import common, composites, decorators

from rabble.components import BTree
from rabble.engine import App
from rabble.systems import decision as d
from rabble.systems.decision import Status

TICKS, UNITS, RATE = 24, 3, 30
THEIRS = [common.Status.FAILURE, common.Status.SUCCESS, common.Status.RUNNING]
KINDS = ["sequence", "selector"] * 2 + ["parallel"] * 2 + ["inverter", "repeat", "retry", "timeout"]


def random_tree(rng, names, depth=0):
    if depth and (depth > 3 or rng.random() < 0.4):
        kind = rng.choice(["condition", "action", "wait"], p=[0.25, 0.65, 0.1])
        script = rng.choice(3, (TICKS, UNITS + 1), p=[0.25, 0.35, 0.4])
        return SimpleNamespace(kind=kind, name=next(names), script=script, count=int(rng.integers(1, 4)))
    kind = rng.choice(KINDS)
    width = rng.integers(1, 5) if kind in ("sequence", "selector", "parallel") else 1
    children = [random_tree(rng, names, depth + 1) for _ in range(width)]
    return SimpleNamespace(
        kind=kind, children=children, reactive=bool(rng.random() < 0.5), count=int(rng.integers(1, 4))
    )


def ours(plan, traces, one_by_one):
    def leaf(what, answer):
        def of_one(unit):
            traces[unit.id].append((unit.world.tick, what, plan.name))
            return answer(plan.script[unit.world.tick, unit.id])

        def of_all(world, units):
            for entity in units:
                traces[entity].append((world.tick, what, plan.name))
            return np.array([answer(each) for each in plan.script[world.tick, units.ids]])

        return of_one if one_by_one() else of_all

    match plan.kind:
        case "condition":
            return d.Condition(leaf("run", lambda given: bool(given)))
        case "action":
            return d.Action(leaf("run", Status), halt=leaf("halt", bool), name=plan.name)
        case "wait":
            return d.Wait(plan.count / RATE)
    children = [ours(child, traces, one_by_one) for child in plan.children]
    match plan.kind:
        case "sequence" | "selector":
            return (d.Sequence if plan.kind == "sequence" else d.Selector)(*children, reactive=plan.reactive)
        case "parallel" if plan.count == 1:
            return d.Parallel(*children, success=1, failure=1, reactive=True)
        case "parallel":
            return d.Parallel(*children, reactive=plan.reactive)
        case "inverter":
            return d.Inverter(*children)
        case "timeout":
            return d.Timeout(*children, plan.count / RATE)
    return (d.Repeat if plan.kind == "repeat" else d.Retry)(*children, plan.count)


class Scripted(py_trees.behaviour.Behaviour):
    def __init__(self, plan, entity, trace, clock):
        super().__init__(plan.name)
        self.plan, self.entity, self.trace, self.clock = plan, entity, trace, clock

    def update(self):
        self.trace.append((self.clock.tick, "run", self.name))
        given = self.plan.script[self.clock.tick, self.entity]
        return THEIRS[bool(given) if self.plan.kind == "condition" else given]

    def terminate(self, new_status):
        if new_status is common.Status.INVALID and self.status is common.Status.RUNNING:
            self.trace.append((self.clock.tick, "halt", self.name))


def theirs(plan, *context):
    if plan.kind in ("condition", "action"):
        return Scripted(plan, *context)
    seconds = plan.count - 0.5  # their clock counts ticks here, and must have passed the time
    if plan.kind == "wait":
        return py_trees.timers.Timer("wait", seconds)
    children = [theirs(child, *context) for child in plan.children]
    match plan.kind:
        case "sequence":
            return composites.Sequence("", not plan.reactive, children)
        case "selector":
            return composites.Selector("", not plan.reactive, children)
        case "parallel" if plan.count == 1:
            return composites.Parallel("", common.ParallelPolicy.SuccessOnOne(), children)
        case "parallel":
            return composites.Parallel("", common.ParallelPolicy.SuccessOnAll(not plan.reactive), children)
        case "inverter":
            return decorators.Inverter("", *children)
        case "timeout":
            return decorators.Timeout("", *children, seconds)
    return (decorators.Repeat if plan.kind == "repeat" else decorators.Retry)("", *children, plan.count)


def play(plan, one_by_one):
    traces = {entity: [] for entity in range(1, UNITS + 1)}
    with App(tick_rate=RATE) as app:
        d.add_brains(app, d.BehaviourTree("t", ours(plan, traces, one_by_one)))
        units = app.world.spawn_batch(UNITS, BTree("t"))
        statuses = [app.step() or units[BTree.status].tolist() for _ in range(TICKS)]
        return statuses, {entity: list(trace) for entity, trace in traces.items()}


def random_plan(seed):
    return random_tree(np.random.default_rng(seed), (f"leaf {number}" for number in itertools.count()))


def runs_and_halts(trace):
    return [step for step in trace if step[1] == "run"], sorted(step for step in trace if step[1] == "halt")


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(tick=0)
    ticking = SimpleNamespace(time=lambda: clock.tick, monotonic=lambda: clock.tick, sleep=time.sleep)
    for module in (decorators, py_trees.timers):
        monkeypatch.setattr(module, "time", ticking)
    return clock


def test_statuses_runs_and_halts_agree_on_400_random_trees(clock):
    seen = Counter()
    for seed in range(400):
        plan = random_plan(seed)
        statuses, traces = play(plan, lambda: False)
        for entity, trace in traces.items():
            expected = []
            root = theirs(plan, entity, expected, clock)
            for clock.tick in range(TICKS):
                root.tick_once()
                assert THEIRS[statuses[clock.tick][entity - 1]] is root.status, (seed, entity, clock.tick)
                seen[root.status] += 1
            assert runs_and_halts(trace) == runs_and_halts(expected), (seed, entity)
            seen.update(what for _, what, _ in trace)
    assert len(seen) == 5 and min(seen.values()) > 2000


def test_leaves_of_one_unit_and_of_a_batch_give_the_same_trace():
    for seed in range(60):
        plan, mixed = random_plan(seed), itertools.cycle([True, False])
        batched = play(plan, lambda: False)
        assert play(plan, lambda: True) == batched == play(plan, mixed.__next__), seed
