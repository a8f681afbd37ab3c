import numpy as np
import pytest

from rabble.components import Position
from rabble.engine import App, Grid
from rabble.systems.behaviours import behaviours_plugin
from rabble.systems.navigation import navigation_plugin
from rabble.systems.steering import steering_plugin


class Scene:
    def __init__(self, costs=None, seed=0, tick_rate=30):
        self.app = App(None if costs is None else Grid(costs), seed=seed, tick_rate=tick_rate)
        self.app.add_plugins(navigation_plugin, steering_plugin, behaviours_plugin)
        self.world = self.app.world

    def crowd(self, places, *components):
        units = self.world.spawn_batch(len(places), Position(), *components)
        units[Position.xy] = places
        return units

    def run(self, seconds):
        self.app.step(self.world.ticks(seconds))

    def at(self, ids):
        if isinstance(ids, int):
            return np.array(self.world.get(ids, Position).xy)
        return np.array(ids[Position.xy], np.float64)

    def record(self, ids, seconds):
        places = [self.at(ids)]
        for _ in range(self.world.ticks(seconds)):
            self.app.step()
            places.append(self.at(ids))
        return np.array(places)


@pytest.fixture
def scene_of():
    made = []

    def make(*args, **kwargs):
        made.append(Scene(*args, **kwargs))
        return made[-1]

    yield make
    for scene in made:
        scene.app.close()
