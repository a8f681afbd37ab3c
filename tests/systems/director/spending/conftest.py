import json

import numpy as np
import pytest

from rabble.components import Archetype, Directed, Faction, Health, Landmark, Position, Protagonist, View
from rabble.engine import App, Grid, Phase
from rabble.systems import default_plugins
from rabble.systems.combat import Hit
from rabble.systems.director import EncounterRecord, Purchase, resource_director_plugin
from rabble.systems.rules import add_rules, spawn
from rabble.systems.standard import Reported

RULES = """
archetypes:
  ant: {components: {Faction: them, Health: 100, Steering: {radius: 0.4, max_speed: 4}}}
  bee: {extends: ant}
  wasp: {extends: ant, components: {Steering: {radius: 0.7}}}
  soldier:
    extends: ant
    components: {Directed: , Sight: {range: 4}, Weapon: {damage: 5, reach: 3}}
    brain: soldier
  watcher: {extends: ant, components: {Directed: , Sight: {range: 9}}, brain: watcher}
  walker: {extends: ant, brain: walker}
trees:
  soldier: {reactive: true, selector: [obey, [can_see, attack]]}
  watcher: [can_see, report]
  walker: patrol
"""
TUNING = {"level_budget": 10_000, "window_budget": 1000, "recruits": {"ant": {"cost": 2}, "bee": {"cost": 2}}}
HERO = (30.5, 20.5)


class Scene:
    """A field of 60 x 40 with a hero in the middle, and all that the director says."""

    def __init__(self, path, seed, walls, marks, hero, plane, brains, tick_rate):
        self.again = lambda: Scene(path, seed, walls, marks, hero, plane, brains, tick_rate).app
        costs = np.ones((40, 60))
        for wall in walls:
            costs[wall] = np.inf
        self.app = App(None if plane else Grid(costs), seed=seed, tick_rate=tick_rate)
        self.app.add_plugins(*(default_plugins() if brains else ()), resource_director_plugin)
        add_rules(self.app, path)
        self.world, self.bought, self.met = self.app.world, [], []
        self.hero = self.world.spawn(
            Position(*hero), Protagonist(), Health(1e9), Faction("us"), View((12, 8))
        )
        for mark in marks:
            self.world.spawn(Position(*mark), Landmark())
        self.app.add_system(self._listen, phase=Phase.CLEANUP, after="deaths")

    def _listen(self, world, dt):
        self.bought += world.events(Purchase)
        self.met += world.events(EncounterRecord)

    def run(self, seconds):
        self.app.step(self.world.ticks(seconds))

    def enlist(self, name, x, y):
        return spawn(self.world, name, Position(x, y), Directed())

    def report(self, unit, place=HERO):
        self.world.emit(Reported(unit, "them", self.hero, place, 1.0, self.world.tick))

    def hit(self, attacker, target, damage):
        self.world.emit(Hit(target, attacker, damage, (0.0, 0.0)))

    def rig_fights(self, damage):
        """Each bought unit deals `damage(name, place)` in its first second, and is killed."""

        def fight(world, dt):
            for unit in world.query(Directed):
                if world.get(unit, Directed).cost:
                    if dealt := damage(world.get(unit, Archetype).name, world.get(unit, Position).xy):
                        self.hit(unit, self.hero, dealt * world.rng("fights").exponential())
                    self.hit(self.hero, unit, 100)
                    world.get(unit, Health).current = 0

        self.app.add_system(fight)

    def names(self, since=0):
        return [name for each in self.bought[since:] for name in each.archetypes]


@pytest.fixture
def scene(tmp_path):
    def make(seed=1, walls=(), marks=(), hero=HERO, plane=False, brains=False, tick_rate=None, **tuning):
        path = tmp_path / f"rules{len(list(tmp_path.iterdir()))}.yaml"
        rules = RULES if brains else RULES.partition("  soldier:")[0]
        path.write_text(f"{rules}tuning:\n  ResourceDirector: {json.dumps(TUNING | tuning)}\n")
        return Scene(path, seed, walls, marks, hero, plane, brains, tick_rate or (15 if brains else 1))

    return make
