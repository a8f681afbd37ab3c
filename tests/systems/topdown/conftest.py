import numpy as np
import pytest

from rabble.components import (
    Ammunition,
    Collider,
    Faction,
    Firearm,
    Health,
    MeleeBlow,
    Position,
    Steering,
    SteerMode,
    TopDownPlayer,
)
from rabble.engine import App, Grid, Phase
from rabble.systems.camera import camera_plugin
from rabble.systems.reactions import bodies_plugin, reactions_plugin
from rabble.systems.topdown import topdown_plugin


class Room:
    """A player on 30 x 20 open cells, unless `costs` or `plane` says otherwise."""

    def __init__(self, *plugins, costs=None, plane=False, at=(5.5, 5.5), seed=0, **own):
        grid = None if plane else Grid(np.ones((20, 30)) if costs is None else costs)
        self.app = App(grid, seed=seed)
        self.app.add_plugins(*plugins, camera_plugin, topdown_plugin, reactions_plugin, bodies_plugin)
        self.world, self.step = self.app.world, self.app.step
        body = Position(*at), Collider(0.35), Faction("people"), Health(100)
        self.player = self.world.spawn(
            *body, TopDownPlayer(**own), Firearm(), MeleeBlow(), Ammunition(50, 100)
        )

    def __getitem__(self, kind):
        return self.world.get(self.player, kind)

    def dummy(self, x, y, *more, faction="foes"):
        body = Position(x, y), Steering(0.4, mode=SteerMode.HOLD), Collider()
        return self.world.spawn(*body, Faction(faction), Health(100), *more)

    def health(self, *units):
        return self.world.gather(Health.current, list(units), default=0).tolist()

    def listen(self, kind):
        heard = []
        self.app.add_system(lambda world, dt: heard.extend(world.events(kind)), phase=Phase.CLEANUP)
        return heard


@pytest.fixture(scope="session")
def new_room():
    return Room


@pytest.fixture
def room():
    return Room()
