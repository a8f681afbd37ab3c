"""Built-in tuning and components bring their plugins."""

from dataclasses import dataclass

import numpy as np
import pytest

from rabble.components import DeadBody, Health, HitReactions, Reaction, Weapon
from rabble.engine import App, Grid
from rabble.systems import default_plugins
from rabble.systems.cover import CoverTuning
from rabble.systems.director import Pacing, PacingDirector, PacingState, ResourceDirector
from rabble.systems.encounters import Encounters, encounter_run, name_places
from rabble.systems.infighting import Infighting
from rabble.systems.rules import (
    RulesError,
    add_rules,
    add_vocabulary,
    check_rules,
    reload_rules,
    rules_schema,
    spawn,
)
from rabble.systems.tokens import AttackTokens

SECTIONS = [
    (AttackTokens, "kinds: {melee: {size: 1}}", "tokens_plugin"),
    (CoverTuning, "patience: 3", "cover_plugin"),
    (Encounters, "plans: {pit: {waves: [{delay: 1}]}}", "encounters_plugin"),
    (Infighting, "truce: 9", "infighting_plugin"),
    (Pacing, "points: 3", "PacingDirector"),
    (ResourceDirector, "level_budget: 7", "resource_director_plugin"),
]
each_section = pytest.mark.parametrize(("kind", "fields", "plugin"), SECTIONS)


@pytest.fixture
def app():
    with App(Grid(np.ones((8, 8)))) as app:
        app.add_plugins(*default_plugins())
        yield app


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "rules.yaml").write_text(text)
        return tmp_path / "rules.yaml"

    return write


def edit(app, text):
    reload_rules(app.world, {"rules.yaml": text})
    app.step()


@each_section
def test_a_section_brings_its_plugin_and_follows_reloads(app, written, kind, fields, plugin):
    text = f"tuning: {{{kind.__name__}: {{{fields}}}}}"
    add_rules(app, written(text))
    tuned = repr(app.world.resource(kind))
    assert tuned != repr(kind())
    edit(app, "tuning: {}")
    assert app.world.resource(kind) == kind()
    edit(app, text)  # which is refused unless the plugin is there
    assert repr(app.world.resource(kind)) == tuned


@each_section
def test_a_section_is_checked_with_no_plugin(app, written, kind, fields, plugin):
    name = kind.__name__
    assert check_rules(app, written(f"tuning: {{{name}: {{{fields}}}}}")) == []
    (problem,) = check_rules(app, written(f"tuning: {{{name}: {{x{fields}}}}}"))
    assert f"Did you mean {fields.partition(':')[0]!r}" in problem.message
    (problem,) = check_rules(app, written(f"tuning: {{{name[:-1]}: {{}}}}"))
    assert f"Did you mean {name!r}" in problem.message
    assert f'"{name}"' in str(rules_schema(app)).replace("'", '"')
    assert kind not in app.world._resources


@each_section
def test_a_reload_names_the_plugin_that_the_game_lacks(app, written, kind, fields, plugin):
    add_rules(app, written("tuning: {}"))
    with pytest.raises(RulesError, match=f"line 2.*This needs {plugin}"):
        edit(app, f"tuning:\n  {kind.__name__}: {{{fields}}}")


def test_what_the_game_has_set_stays(app, written):
    app.add_resource(Pacing(tolerance=0.5))
    app.add_plugins(PacingDirector(rating=lambda world: 0.125))
    text = "archetypes: {hero: {components: {Protagonist: , Position: [2, 2], Health: }}}\n"
    text += "trees: {hide: take_cover}\n"
    add_rules(app, written(text + "tuning: {Pacing: {points: 3}}"))
    world = app.world
    spawn(world, "hero")
    world.resource(CoverTuning).retry = 7  # a word has brought it
    edit(app, text + "tuning: {Pacing: {points: 4}, CoverTuning: {patience: 2}}")
    assert world.resource(CoverTuning) == CoverTuning(retry=7, patience=2)
    edit(app, text + "tuning: {Pacing: {points: 3}}")
    assert world.resource(CoverTuning) == CoverTuning(retry=7)
    assert world.resource(Pacing) == Pacing(points=3, tolerance=0.5)
    assert world.resource(PacingState).rating == 0.125


def test_a_games_own_tuning_may_have_a_built_in_name(app, written):
    @dataclass
    class Pacing:
        bpm: int = 60

    add_vocabulary(app, tuning=[Pacing])
    add_rules(app, written("tuning: {Pacing: {bpm: 90}}"))
    assert app.world.resource(Pacing).bpm == 90 and PacingState not in app.world._resources


def test_components_bring_their_plugins(app, written):
    text = """
archetypes:
  imp: {components: {Position: [2, 2], Health: 100, HitReactions: {falter: 5}, LeavesBody: }}
  player: {components: {TopDownPlayer: , Position: [6, 6]}}
  medkit: {components: {Collectible: {health: 5}, Position: [6, 6]}}
"""
    add_rules(app, written(text))
    world = app.world
    imp, player, _ = (spawn(world, name) for name in ("imp", "player", "medkit"))
    world.get(player, Health).current = 50
    world.spawn(Weapon(reach=9, windup=0, target=imp))
    app.step(3)
    assert world.get(imp, HitReactions).reaction is Reaction.FALTER
    assert world.get(player, Health).current == 55
    world.get(imp, Health).current = 0
    app.step()
    assert world.has(imp, DeadBody)


FIGHT = """
archetypes:
  hero: {components: {TopDownPlayer: , Position: [2, 2]}}
  door: {components: {Doorway: {name: west}, Position: [0.5, 0.5]}}
  imp: {components: {Health: , Steering: , Weapon: , TokenHolder: {kind: melee}}}
tuning:
  AttackTokens: {kinds: {melee: {}, ranged: {}}}
  Pacing: {goal: [7, 7], kinds: {imp: {}}, delay: [0, 0]}
  Encounters:
    plans:
      pit: {area: pit, doors: [west], walls: [gate], at: [stairs], waves: [{units: {imp: 1}, at: [steps]}]}
"""


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("kind: melee", "kind: mele", r"line 5.*'mele'. Did you mean 'melee'"),
        ("melee: {}, ", "", r"line 5.*kind of AttackTokens, 'melee'"),
        ("goal: [7, 7]", "goal: [70, 7]", r"line 8.*outside the grid"),
        ("area: pit", "area: pti", r"line 9.*place 'pti'"),
        ("[west]", "[wset]", r"line 9.*Did you mean 'west'"),
        ("[gate]", "[gaet]", r"line 9.*Did you mean 'gate'"),
        ("[stairs]", "[stars]", r"line 9.*Did you mean 'stairs'"),
        ("[steps]", "[stesp]", r"line 9.*Did you mean 'steps'"),
    ],
)
def test_a_slip_in_mid_fight_is_refused_and_the_game_goes_on(app, written, right, wrong, message):
    add_rules(app, written(FIGHT))
    world = app.world
    name_places(world, {"pit": (1, 1, 7, 7), "gate": (7.5, 0.5), "stairs": (6, 6), "steps": (6, 5)})
    for name in ("hero", "door", "imp"):
        spawn(world, name)
    app.step(2)
    with pytest.raises(RulesError, match=message):
        edit(app, FIGHT.replace(right, wrong))
    edit(app, FIGHT.replace("imp: 1", "imp: 2").replace("[7, 7]", "[6, 7]"))
    assert world.resource(Pacing).goal == (6, 7) and encounter_run(world, "pit").status == "running"
