"""A zombie, a scout and a guard, in the library's words alone."""

import numpy as np
import pytest

from rabble.components import BrainFSM, BTree, Faction, Health, Position, Steering
from rabble.engine import App, Grid
from rabble.engine.testing import assert_survives_save
from rabble.systems import default_plugins
from rabble.systems.rules import add_rules, spawn
from rabble.systems.senses import inform
from rabble.systems.standard import Reported, assign_patrol

RULES = """
archetypes:
  body:
    components: {Faction: them, Health: 100, Steering: {radius: 0.45, max_speed: 4}, Sight: {range: 8}}
  zombie: {extends: body, components: {Awareness: }, brain: zombie}
  scout: {extends: body, brain: scout}
  guard: {extends: body, brain: guard}
machines:
  zombie:
    states:
      wait:
        transitions: {to: retreat, when: [aware, health_below: 0.5]}
      retreat:
        tree: {flee: {to: patrol}}
        transitions:
          - {to: wait, on: success, do: heal}
          - {to: lost, on: failure}
          - {to: cornered, when: [stuck: 0.5, in_range]}
      cornered:
        tree: [stop, face, attack: {pursue: false}]
      lost: {}
trees:
  scout: [can_see, report]
  guard:
    reactive: true
    selector:
      - {sequence: [threat_near_home: 5, attack], reactive: true}
      - go_home
"""


@pytest.fixture
def build(tmp_path):
    (tmp_path / "rules.yaml").write_text(RULES)

    def make(costs=None):
        app = App(Grid(np.ones((20, 20)) if costs is None else costs), tick_rate=15)
        app.add_plugins(*default_plugins(without=["rendering", "animation", "formations"]))
        add_rules(app, tmp_path / "rules.yaml")
        return app

    return make


def test_each_retreats_to_the_farthest_of_its_own_points(build):
    app = build()
    world = app.world
    ids = [spawn(world, "zombie", Position(10, y), Health(10, 100)) for y in (8, 10, 12)]
    assign_patrol(world, world.batch(ids[:1]), [(9, 9), (17, 3), (12, 8)])
    assign_patrol(world, world.batch(ids[1:2]), [(16, 16)])
    units = world.batch(ids)
    inform(world, units, (19, 19))
    app.step(5)
    assert_survives_save(app, build, ticks=5)
    app.step(60)
    assert units[BrainFSM.state].tolist() == ["wait", "wait", "lost"]
    assert units[Health.current].tolist() == [100, 100, 10]
    assert np.allclose(units[Position.xy], [(17, 3), (16, 16), (10, 12)], atol=0.6)


def test_one_that_is_cornered_strikes_back(build):
    costs = np.full((3, 20), np.inf)
    costs[1] = 1
    app = build(costs)
    zombie = spawn(app.world, "zombie", Position(1.5, 1.5), Health(10, 100))
    assign_patrol(app.world, app.world.batch([zombie]), [(1.5, 1.5), (18.5, 1.5)])
    hero = app.world.spawn(Position(4.5, 1.5), Faction("us"), Health(100), Steering(radius=0.45, max_speed=0))
    app.step(75)
    assert app.world.get(zombie, BrainFSM).state == "cornered" and app.world.get(hero, Health).current < 100


def test_a_scout_reports_what_it_sees(build):
    app, reports = build(), []
    app.add_system(lambda world, dt: reports.extend(world.events(Reported)))
    scout, _ = (spawn(app.world, "scout", Position(x, 2)) for x in (2, 18))
    hero = app.world.spawn(Position(4, 5), Faction("us"))
    app.step(2)
    assert reports == [Reported(scout, "them", hero, (4, 5), 1, 1)]


def test_a_guard_fights_only_within_its_radius(build):
    app = build()
    guard = spawn(app.world, "guard", Position(5, 5))
    hero = app.world.spawn(Position(11, 5), Faction("us"), Health(100))
    app.step(20)
    assert app.world.get(guard, Position).xy == (5, 5)
    app.world.get(hero, Position).x = 9.5
    app.step(30)
    assert app.world.get(guard, BTree).running == "attack" and app.world.get(hero, Health).current < 100
