"""Random brains in which any function may despawn a unit or change its brain. What begins must end, once."""

import itertools
import random
from collections import Counter

import esper
import pytest

from rabble.components import BrainFSM, BTree, Health, Sight, Think
from rabble.engine import App
from rabble.systems import decision as d
from rabble.systems.decision import Status


def swap(world, entity, name):
    for kind, field in ((BrainFSM, "machine"), (BTree, "tree")):
        if world.has(entity, kind):
            setattr(world.get(entity, kind), field, name)


UPHEAVALS = {
    "despawn": lambda world, entity, kind, name: world.despawn(entity),
    "remove": lambda world, entity, kind, name: world.remove(entity, kind),
    "add": lambda world, entity, kind, name: world.add(entity, kind(name)),
    "swap": lambda world, entity, kind, name: swap(world, entity, name),
    "esper": lambda world, entity, kind, name: esper.delete_entity(entity),
}


class Game:
    def __init__(self, seed, upheaval):
        self.rng, self.upheaval, self.names = random.Random(seed), upheaval, map(str, itertools.count())
        self.open, self.calls, self.is_calm = Counter(), 0, False

    def meddle(self, unit):
        self.calls += 1
        if not self.is_calm and self.rng.random() < 0.03:
            victim = self.rng.choice([unit.id, *unit.world.query(Health).ids[:3].tolist()])
            if unit.world.exists(victim):
                self.upheaval(unit.world, victim, self.rng.choice([BrainFSM, BTree]), self.rng.choice("ab"))
        return self.rng.random() < 0.4

    def counting(self, name, step):
        def count(unit):
            self.open[unit.id, name] += step
            assert self.open[unit.id, name] in (0, 1)
            self.meddle(unit)

        return count

    def action(self):
        name = next(self.names)

        def run(unit):
            assert self.open[unit.id, name] == 1
            if self.rng.random() < 0.3:
                self.open[unit.id, name] -= 1
                return self.rng.random() < 0.5
            self.meddle(unit)
            return Status.RUNNING

        return d.Action(run, start=self.counting(name, 1), halt=self.counting(name, -1), name=name)

    def node(self, depth):
        if depth == 0:
            return self.action() if self.rng.random() < 0.7 else d.Condition(self.meddle)
        if self.rng.random() < 0.25:
            return d.Timeout(d.RunMachine(self.machine(next(self.names), depth - 1)), 0.2)
        kind = self.rng.choice([d.Sequence, d.Selector, d.Parallel])
        return kind(self.node(depth - 1), self.node(depth - 1), reactive=self.rng.random() < 0.5)

    def machine(self, name, depth):
        names, rng = [next(self.names) for _ in range(4)], self.rng

        def state(number, *children):
            triggers = [{"when": self.meddle}, {"after": 0.1, "do": self.meddle}, {"on": "go"}]
            return d.State(
                names[number],
                *children,
                enter=self.counting(names[number], 1),
                exit=self.counting(names[number], -1),
                update=rng.choice([None, self.meddle]),
                tree=self.node(depth) if rng.random() < 0.5 else None,
                think=rng.choice([None, None, 0.07]),
                view=rng.choice([None, None, 1.0, 2.0]),
                transitions=d.Transition(rng.choice(names), push=rng.random() < 0.2, **rng.choice(triggers)),
            )

        return d.StateMachine(name, state(0, state(1, state(2))), state(3))

    def play(self):
        with App() as app:
            for name in "ab":
                d.add_brains(app, self.machine(name, 2), d.BehaviourTree(name, self.node(3)))
            world = app.world
            for tick in range(25):
                if len(world.query(Health)) < 8:
                    for brain in (BrainFSM("a"), BTree("a")):
                        world.spawn_batch(2, Health(), Sight(angle=3), brain)
                d.tell(world, world.query(Health).ids[tick % 4 :: 4], "go")
                app.step()
            self.is_calm = True
            app.step()
            units = world.query(Health)
            world.remove(units, BrainFSM, BTree)
            assert not any(self.open.values())
            assert set(units[Sight.angle]) <= {3} and not units[Think.interval].any()
        return self.calls


@pytest.mark.parametrize("upheaval", UPHEAVALS)
def test_each_entry_has_one_exit_and_each_start_one_end(upheaval):
    assert sum(Game(seed, UPHEAVALS[upheaval]).play() for seed in range(8)) > 3000
