"""The games' shared checks can fail."""

import numpy as np

from rabble.components import Health, Position, Protagonist, Steering, TokenPool, View, Weapon
from rabble.engine import App, Grid, Phase
from rabble.systems import default_plugins


def test_each_kind_of_fault_is_caught(referee):
    app = App(Grid(np.ones((20, 40))))
    app.add_plugins(*default_plugins())
    world = app.world
    world.grid.set((30, 10), np.inf)
    hero = world.spawn(Position(5, 5), Protagonist(), View(size=(10, 10)), Health(1e6), TokenPool(1))
    for x in (4.6, 5.4):
        world.spawn(Position(x, 5), Weapon(target=hero))

    def spawn_badly(world, dt):
        for place in [(10.9, 5), (29.6, 10.5), (20, 5), (20.9, 5), (20, 15)] * (world.tick == 1):
            world.spawn(Position(*place), Steering())

    app.add_system(spawn_badly, phase=Phase.STRATEGY)
    referee.watch(app)
    app.step(3)
    assert referee.spawns == {"unit": 5}
    assert {fault.split(" at ", 1)[1].split(" unit")[0] for fault in referee.bad_spawns} == {
        "(10.9, 5) is in view",
        "(29.6, 10.5) is in the wall at (30, 10)",
        "(20, 5) is on",
        "(20.9, 5) is on",
    }
    assert f"2 attack {hero}, on 1" in referee.token_faults[0]
