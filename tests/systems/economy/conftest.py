import math
from pathlib import Path

import numpy as np
import pytest

from rabble.components import Faction, Footprint, Position
from rabble.engine import App, Grid, Phase
from rabble.systems import default_plugins, economy
from rabble.systems.combat import Hit
from rabble.systems.economy import Completed, Delivered, Exhausted, Produced, Refused, Researched
from rabble.systems.fog import fog_plugin
from rabble.systems.navigation import Movement, add_movements
from rabble.systems.rules import add_rules, archetype, spawn

RULES = Path(__file__).with_name("town.yaml")
EVENTS = (Refused, Produced, Completed, Researched, Delivered, Exhausted)


class Town:
    """A game with the rules of town.yaml, and a note of its events."""

    def __init__(self, walls=None, water=None, fog=False, tick_rate=10, rules=RULES):
        costs = np.ones((30, 40)) if walls is None else np.where(walls, np.inf, 1.0)
        terrain = None if water is None else {"water": water}
        self.app = App(Grid(costs, terrain=terrain), seed=1, tick_rate=tick_rate)
        self.app.add_plugins(*default_plugins(), *[fog_plugin] * fog)
        foot = Movement("foot", terrain={"water": math.inf})
        add_movements(self.app, foot, Movement("boat", terrain={"water": 1}, elsewhere=math.inf))
        add_rules(self.app, rules)
        self.world, self.events = self.app.world, {kind: [] for kind in (*EVENTS, Hit)}
        self.app.add_system(self._note, phase=Phase.CLEANUP)

    def _note(self, world, dt):
        for kind, seen in self.events.items():
            seen += world.events(kind)

    def put(self, name, x, y, faction=None):
        """With its top left cell there."""
        blueprint = archetype(self.world, name)
        size = blueprint.get(Footprint) if Footprint in blueprint.component_types else Footprint()
        place = Position(x + size.width / 2, y + size.height / 2)
        return spawn(self.world, name, place, *([Faction(faction)] if faction else []))

    def crew(self, count, x, y, name="peasant", faction=None):
        return self.world.batch([self.put(name, x + n % 4, y + n // 4, faction) for n in range(count)])

    def do(self, *commands):
        """Returns the reasons for any refusals."""
        before = len(self.events[Refused])
        for command in commands:
            self.app.send(command)
        self.app.step()
        return [each.reason for each in self.events[Refused][before:]]

    def wait(self, seconds):
        self.app.step(self.world.ticks(seconds))

    def until(self, done, seconds=30):
        """Returns the seconds that it took."""
        for tick in range(self.world.ticks(seconds)):
            if done():
                return tick * self.world.dt
            self.app.step()
        pytest.fail(f"It did not happen in {seconds} s")

    def stock(self, faction="blue"):
        return economy.stock(self.world, faction)

    def made(self, name, kind=Produced):
        return [each.entity for each in self.events[kind] if each.archetype == name]

    def finished(self, name):
        return self.made(name, Completed)


@pytest.fixture
def make_town():
    towns = []

    def make(*args, **options):
        towns.append(Town(*args, **options))
        return towns[-1]

    yield make
    for each in towns:
        each.app.close()


@pytest.fixture
def town(make_town):
    return make_town()
