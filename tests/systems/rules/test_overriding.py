"""Rules with some values put in are the rules of a file that was edited so."""

import numpy as np
import pytest

from rabble.components import Health, Sprite, Steering, Weapon
from rabble.engine import App, InvalidValueError
from rabble.engine.testing import assert_survives_save
from rabble.systems.rules import RulesError, add_rules, archetype, overriding, rules_text, spawn

RULES = """\
stats: {armour: 1, pace: 2}
archetypes:
  base:
    abstract: true
    stats: {health: 10, armour: 2}
    components:
      Health: $health
      Steering: &legs {max_speed: $pace}
      Position: [1, 2]
  orc:  # the common one
    extends: base
    stats: {health: 30}
    components:
      Weapon: {damage: 5}
      Sprite: {tint: 0x112233FF}
  orc.chief:
    extends: orc
    components: {Steering: *legs}
"""


@pytest.fixture
def build(tmp_path):
    apps = []

    def build(values, text=RULES, **options):
        (tmp_path / "rules.yaml").write_text(text)
        apps.append(app := App())
        with overriding(values):
            add_rules(app, tmp_path / "rules.yaml", **options)
        spawn(app.world, "orc")
        return app

    yield build
    for app in apps:
        app.close()


@pytest.mark.parametrize(
    ("path", "value", "old", "new"),
    [
        ("archetypes.orc.stats.health", np.int64(45), "health: 30", "health: 45"),
        ("archetypes.orc.stats.health", 30, "", ""),
        ("stats.pace", np.float64(0.1), "pace: 2", "pace: 0.1"),
        ("archetypes.base.components.Position.1", 7, "[1, 2]", "[1, 7]"),
        ("archetypes.base.components.Position", (3, 4), "[1, 2]", "[3, 4]"),
        ("archetypes.orc.components.Sprite.tint", 0xFF, "0x112233FF", "0x000000FF"),
        ("archetypes.orc.components.Weapon.reach", 3, "damage: 5", "damage: 5, reach: 3"),
        ("archetypes.orc.stats.pace", 9, "health: 30", "health: 30, pace: 9"),
    ],
)
def test_the_game_is_that_of_the_edited_file(build, path, value, old, new):
    overridden, edited = build({path: value}), build({}, RULES.replace(old, new))
    assert rules_text(overridden.world) == rules_text(edited.world)
    assert overridden.checksum() == edited.checksum()


def test_heirs_and_aliases_follow_and_a_name_may_have_dots(build, tmp_path):
    values = {"archetypes.base.components.Steering.max_speed": 7, "archetypes.orc.chief.stats.health": 99}
    world = build(values).world
    assert archetype(world, "orc.chief").get(Steering).max_speed == 7
    assert [archetype(world, name).get(Health).maximum for name in ("orc", "orc.chief")] == [30, 99]
    assert (tmp_path / "rules.yaml").read_text() == RULES


def test_text_stays_one_value(build):
    image = 'a"}, Weapon: {damage: 1} # \n'
    orc = archetype(build({"archetypes.orc.components.Sprite.image": image}).world, "orc")
    assert (orc.get(Sprite).image, orc.get(Weapon).damage) == (image, 5)


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("archetype.orc.stats.health", 1, "Did you mean 'archetypes'"),
        ("orc.health", 1, "Did you mean 'archetypes.orc.stats.health'"),
        ("archetypes.ork.stats.health", 1, "Did you mean 'orc'"),
        ("archetypes.orc.stat.health", 1, "Did you mean 'stats'"),
        ("archetypes.orc.stats.helth", 1, "Did you mean 'health'"),
        ("archetypes.orc.components.Weapon.damge", 1, "Did you mean 'damage'"),
        ("archetypes.orc.components.Weapon.reach", -1, "reach=-1: reach: expected a number"),
        ("archetypes.orc.stats.health", "lots", "health=lots: .*expected a number"),
        ("archetypes.orc.components.Weapon", 1, "Name one of its values: damage"),
        ("archetypes.base.components.Health.maximum", 1, "Use archetypes.base.components.Health"),
        ("archetypes.base.components.Position.2", 1, "a list of 2"),
        ("archetypes.base.stats.health", 1, "would change nothing"),
        ("stats.armour", 1, "would change nothing"),
        ("tuning.AttackToken.rest", 1, "Did you mean 'AttackTokens'"),
        ("archetypes..health", 1, "no dotted path"),
        ("stats.pace", float("nan"), "expected a number"),
    ],
)
def test_a_bad_path_or_value_is_refused(build, path, value, words):
    with pytest.raises(InvalidValueError, match=words):
        build({path: value})


def test_only_the_value_at_fault_is_blamed_and_a_files_own_fault_has_its_line(build):
    with pytest.raises(RulesError, match=r"^archetypes.orc.components.Weapon.reach=-1: [^\n]*$"):
        build({"stats.pace": 3, "archetypes.orc.components.Weapon.reach": -1})
    with pytest.raises(RulesError, match=r"rules.yaml\D+14\D.*damge"):
        build({"stats.pace": 3}, RULES.replace("damage", "damge"))


def test_a_game_that_reads_no_rules_is_refused():
    with pytest.raises(RulesError, match="did not call add_rules"), overriding({"stats.pace": 1}):
        pass


def test_a_value_may_belong_to_a_later_file_and_blocks_nest(tmp_path):
    (tmp_path / "a.yaml").write_text(RULES)
    (tmp_path / "b.yaml").write_text("archetypes: {imp: {extends: orc, stats: {health: 3}}}")
    outer = {"archetypes.imp.stats.health": 4, "stats.pace": 5}
    with App() as app, overriding(outer) as overrides, overriding({"stats.pace": 6}):
        add_rules(app, tmp_path / "a.yaml")
        add_rules(app, tmp_path / "b.yaml")
        imp = archetype(app.world, "imp")
        assert (imp.get(Health).maximum, imp.get(Steering).max_speed) == (4, 6)
    assert overrides.written == {"archetypes.imp.stats.health": 3, "stats.pace": 2}


def test_the_values_outlast_a_watch_and_a_save(build):
    values = {"archetypes.orc.stats.health": 45}
    app = build(values, watch=True)
    app.step(3)
    assert not app._watchers
    assert_survives_save(app, lambda: build(values), 3)
    assert app.world.query(Health)[Health.maximum].tolist() == [45]
