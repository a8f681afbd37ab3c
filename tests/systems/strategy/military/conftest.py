import math
from pathlib import Path

import numpy as np
import pytest

from rabble.components import Faction, Position
from rabble.engine import App, Grid
from rabble.systems import default_plugins
from rabble.systems.fog import reveal
from rabble.systems.navigation import Movement, add_movements
from rabble.systems.rules import add_rules, spawn
from rabble.systems.strategy import Commanders, add_commander, commander, set_manager, strategy_plugin
from rabble.systems.strategy.spending.managers import MANAGERS as SPENDING


def two_roads():
    """A west and an east room, joined by a north road and a south road, each with a door at both ends."""
    costs = np.ones((44, 72))
    costs[:, 20:22] = costs[:, 50:52] = costs[20:24, 20:52] = np.inf
    for rows in (slice(8, 13), slice(31, 36)):
        costs[rows, 20:22] = costs[rows, 50:52] = 1
    return Grid(costs)


def two_islands():
    """The west one has a pond. There is an islet in the south."""
    water = np.ones((52, 72), bool)
    water[4:36, 3:21] = water[4:36, 47:68] = water[43:49, 30:40] = False
    water[12:15, 4:7] = True
    return Grid(np.ones(water.shape), terrain={"water": water})


def walled_lake():
    """The two islands, in water that is a wall of another name."""
    lake = two_islands().terrain_mask("water")
    return Grid(np.where(lake, np.inf, 1.0), terrain={"lake": lake})


def sealed_corner():
    """The ground opposite to home is cut off, and there is no sea."""
    costs = np.ones((44, 72))
    costs[12:14, 46:] = costs[12:, 46:48] = np.inf
    return Grid(costs)


GROUNDS = {"land": two_roads, "islands": two_islands, "sealed": sealed_corner, "lake": walled_lake}


class Staged:
    """Blue has a commander that spends nothing. Red stands where it is put, unless a test orders it about."""

    def __init__(self, grid, level, tuning, tick_rate=5):
        self.app = App(grid(), seed=1, tick_rate=tick_rate)
        self.world, self.level = self.app.world, level
        self.app.add_plugins(*default_plugins(), strategy_plugin)
        foot = Movement("foot", terrain={"water": math.inf})
        add_movements(self.app, foot, Movement("boat", terrain={"water": 1, "lake": 1}, elsewhere=math.inf))
        add_rules(self.app, Path(__file__).with_name("army.yaml"))
        for name in SPENDING:
            set_manager(self.app, name, None)
        army = self.world.resource(Commanders).skill(level).army
        for name, value in {"first_scout": 1e6, **tuning}.items():
            assert hasattr(army, name)
            setattr(army, name, value)
        self.hall = self.put("blue", "hall", 9, 18)
        add_commander(self.app, "blue", level)

    def put(self, faction, name, x, y):
        return spawn(self.world, name, Position(x, y), Faction(faction))

    def band(self, faction, name, count, x, y):
        return self.world.batch([self.put(faction, name, x + n % 4, y + n // 4) for n in range(count)])

    def show(self, left=0, top=0, right=None, bottom=None):
        """A glimpse, as a scout might have had."""
        cells = np.zeros(self.world.grid.costs.shape, bool)
        cells[top:bottom, left:right] = True
        reveal(self.world, "blue", cells)

    @property
    def plan(self):
        return commander(self.world, "blue").army

    def said(self, words):
        return any(words in note.text for note in commander(self.world, "blue").log)

    def gone(self, *things):
        return not self.world.exists(things).any()

    def wait(self, seconds):
        self.app.step(self.world.ticks(seconds))

    def until(self, done, seconds=60, watching=None):
        """Returns where the living of `watching` were meanwhile, n x 2."""
        trail = [np.zeros((0, 2))]
        for _ in range(round(seconds / 0.4)):
            if done():
                return np.concatenate(trail)
            self.wait(0.4)
            if watching is not None:
                trail.append(watching.alive().having(Position)[Position.xy])
        log = "\n".join(f"{note.seconds:.0f} {note.text}" for note in commander(self.world, "blue").log)
        pytest.fail(f"It did not happen in {seconds} s:\n{log}")


@pytest.fixture
def stage():
    made = []

    def make(ground="land", level="hard", tick_rate=5, **tuning):
        made.append(Staged(GROUNDS[ground], level, tuning, tick_rate))
        return made[-1]

    yield make
    for each in made:
        each.app.close()
