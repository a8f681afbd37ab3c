"""The built-in features survive a save at any moment, with cold caches on the other side."""

import math

import numpy as np
import pytest

from rabble.components import BrainFSM, Faction, Position, Sight, Steering, Think
from rabble.engine import App, Grid
from rabble.engine.testing import assert_survives_save
from rabble.systems import default_plugins
from rabble.systems.decision import State, StateMachine, Transition, add_brains, tell
from rabble.systems.navigation import MoveTo, move_to


def wander(world, units):
    move_to(world, units, world.rng("wander").uniform(1, 39, (len(units), 2)))


def raise_alarm(world, units):
    tell(world, world.query(BrainFSM).ids[world.tick % 5 :: 5], "scatter")


def sees_enemy(world, units):
    return units[Sight.visible]


WANDERER = StateMachine(
    "wanderer",
    State("roam", enter=wander, transitions=[Transition("alarm", when=sees_enemy)]),
    State("alarm", enter=raise_alarm, transitions=[Transition("roam", on="scatter")]),
)


def shift_walls(world, dt):
    if world.grid is not None and world.tick % 25 == 24:
        rng = world.rng("walls")
        world.grid.set(rng.integers(40, size=(12, 2)), rng.choice([1, 3, math.inf], 12))


def build(on_grid):
    costs = np.ones((40, 40))
    costs[4:36, 20] = math.inf
    app = App(Grid(costs) if on_grid else None)
    app.add_plugins(*default_plugins())
    add_brains(app, WANDERER)
    app.add_system(shift_walls)
    return app


@pytest.mark.parametrize("on_grid", [True, False])
def test_journeys_sight_and_messages_go_on_the_same_while_walls_come_and_go(on_grid):
    app = build(on_grid)
    world = app.world
    crowd = world.spawn_batch(120, Steering(radius=0.4), Faction("crowd"))
    crowd[Position.xy] = np.mgrid[2:12, 14:26].reshape(2, -1).T + 0.5
    loners = world.spawn_batch(
        25, Steering(radius=0.3), Sight(5), Faction("loners"), BrainFSM("wanderer"), Think(0.2)
    )
    loners[Position.xy] = np.mgrid[24:39:3, 10:25:3].reshape(2, -1).T + 0.5
    app.send(MoveTo(crowd.ids, (33, 20)))
    states = set()
    for ticks in (1, 2, 22, 40, 31, 60, 90, 90, 90):
        assert_survives_save(app, lambda: build(on_grid), ticks)
        states.update(loners[BrainFSM.state])
    assert states == {"roam", "alarm"}
    assert crowd[Position.x].mean() > 15
