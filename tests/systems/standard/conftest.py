import numpy as np
import pytest

from rabble.components import Awareness, BrainFSM, BTree, Faction, Health, Position, Status, Steering, Think
from rabble.engine import App, Column, Component, Grid, column
from rabble.systems import default_plugins
from rabble.systems.decision import (
    Action,
    BehaviourTree,
    Do,
    Selector,
    Sequence,
    State,
    StateMachine,
    Transition,
    add_brains,
)
from rabble.systems.senses import senses_plugin


class Outcome(Component):
    status: Column[Status] = column(Status.RUNNING)


def ending(status):
    def end(world, units):
        units[Outcome.status] = status

    return end


class Stage:
    """One unit that runs a node once, in a tree or as a state's, and then does nothing."""

    def __init__(self, node, *parts, walls=None, think=0.0, as_state=False, at=(5.5, 5.5)):
        self.node, self.walls, self.as_state = node, walls, as_state
        self.app = self.build()
        self.world = self.app.world
        brain = BrainFSM("brain") if as_state else BTree("brain")
        usual = (
            brain,
            Outcome(),
            Position(*at),
            Think(think),
            Faction("us"),
            Steering(max_speed=6),
            Awareness(),
        )
        self.unit = self.world.spawn(*{type(each): each for each in (*usual, *parts)}.values())
        self.batch = self.world.batch([self.unit])
        self.path = [at]

    def build(self):
        costs = np.ones((30, 30))
        for wall in self.walls or ():
            costs[wall] = np.inf
        app = App(None if self.walls is None else Grid(costs), tick_rate=15)
        app.add_plugins(*default_plugins(without=["rendering", "animation", "formations"]), senses_plugin)
        won, lost = Status.SUCCESS, Status.FAILURE
        if self.as_state:
            ends = [Transition("over", on=status, do=ending(status)) for status in (won, lost)]
            add_brains(
                app, StateMachine("brain", State("act", tree=self.node, transitions=ends), State("over"))
            )
        else:
            once = Selector(Sequence(self.node, Do(ending(won))), Do(ending(lost)))
            add_brains(app, BehaviourTree("brain", Sequence(once, Action(lambda unit: Status.RUNNING))))
        return app

    def __getitem__(self, kind):
        return self.world.get(self.unit, kind)

    @property
    def at(self):
        return self[Position].xy

    def enemy(self, x, y, *parts, health=100):
        return self.world.spawn(Position(x, y), Faction("them"), Health(health), *parts)

    def run(self, seconds):
        """The node's answer, as soon as it has one."""
        for _ in range(self.world.ticks(seconds)):
            self.app.step()
            self.path.append(self.at)
            if self[Outcome].status != Status.RUNNING:
                break
        return self[Outcome].status

    def distances(self, point):
        return np.hypot(*(np.array(self.path) - point).T)


@pytest.fixture
def stage():
    return Stage


@pytest.fixture(
    params=[(None, 0, False), ([], 0, True), (None, 0.6, True), ([], 0.6, False)],
    ids=["plane-tree", "grid-state", "plane-state-slow", "grid-tree-slow"],
)
def anywhere(request):
    walls, think, as_state = request.param
    return lambda node, *parts, **more: Stage(
        node, *parts, walls=walls, think=think, as_state=as_state, **more
    )
