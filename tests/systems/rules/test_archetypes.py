import math

import numpy as np
import pytest

from rabble.components import Archetype, Facing, Faction, Health, Position, Sight, Sprite, Steering, Weapon
from rabble.engine import App, Column, Component, InvalidValueError, NotFoundError, column
from rabble.systems.rules import (
    RulesError,
    add_rules,
    add_vocabulary,
    archetype,
    archetype_names,
    rules_text,
    spawn,
    spawn_batch,
    stat,
)

ZOMBIES = """
    stats: {sight: 20}
    archetypes:
      dead:
        abstract: true
        components:
          Health: $health
          Steering: {max_speed: $speed, radius: 0.4}
          Sight: {range: $sight, angle: 90}
          Weapon:
          Undead:
      classic:
        extends: dead
        stats: {health: 200, speed: 1, bounty: 5}
      agile:
        extends: classic
        stats: {speed: 3, sight: 40}
        components:
          Steering: {radius: 0.3}
        without: Weapon
      armoured:
        extends: classic
        stats: {health: 500, bounty: $health}
      brute:
        extends: [agile, armoured]
"""


def test_a_variant_overrides_one_number_and_inherits_the_rest(game):
    world = game(ZOMBIES).world
    found = {}
    for name in archetype_names(world):
        unit = spawn(world, name)
        body, eyes = world.get(unit, Steering), world.get(unit, Sight)
        found[name] = world.get(unit, Health).maximum, body.max_speed, round(body.radius, 3), eyes.range
        assert world.has(unit, game.Undead) and world.get(unit, Archetype).name == name
        assert world.has(unit, Weapon) == (name in ("classic", "armoured"))
        assert eyes.angle == pytest.approx(math.pi / 2)
    assert found == {
        "classic": (200, 1, 0.4, 20),
        "agile": (200, 3, 0.3, 40),
        "armoured": (500, 1, 0.4, 20),
        "brute": (500, 3, 0.3, 40),  # the shared ancestor does not undo `agile`
    }
    assert stat(world, world.query(Archetype), "bounty").tolist() == [5, 5, 500, 500]
    assert archetype(world, "agile").stats == {"sight": 40, "health": 200, "speed": 3, "bounty": 5}


def test_every_type_of_field_and_every_short_form(game):
    world = game("""
        archetypes:
          fox:
            components:
              Beast: {temper: cross, legs: 3.0, gaze: -180, den: [1, 2.5], tame: true}
              Position: {xy: [3, 4]}
              Faction: no
              Sprite: [$$5, 2, 0xFF0000FF]
              Pouch: {coins: 2, keys: [brass]}
              Sight: {memory: .inf, angle: 360}
    """).world
    one, other = spawn(world, "fox"), spawn(world, "fox")
    assert world.get(one, game.Beast) == game.Beast(game.Temper.CROSS, 3, -math.pi, (1, 2.5), True)
    assert (world.get(one, Position).xy, world.get(one, Faction).name) == ((3, 4), "no")
    assert world.get(one, Sprite) == Sprite("$5", 2, 0xFF0000FF)
    assert world.get(one, Sight).memory == math.inf
    world.get(one, game.Pouch).keys.append("iron")
    assert world.get(other, game.Pouch) == archetype(world, "fox").get(game.Pouch) == game.Pouch(2, ["brass"])


def test_overrides_are_components_or_columns(game):
    app = game(ZOMBIES)
    seen = []
    app.on_add(Health, lambda world, units: seen.extend(units[Health.current]))
    changes = {Health.current: 50, Position.xy: [(1, 2), (3, 4)], Facing.angle: np.array([0.5, 1.0])}
    pair = spawn_batch(app.world, "classic", 2, Steering(radius=2), changes, {game.Beast.den: (7, 8)})
    assert pair[Steering.max_speed].tolist() == [2, 2]  # the whole component was replaced
    assert seen == [50, 50] and pair[Health.maximum].tolist() == [200, 200]
    assert pair[Position.xy].tolist() == [[1, 2], [3, 4]] and pair[game.Beast.den].tolist() == [[7, 8]] * 2
    assert app.world.get(spawn(app.world, "classic"), Health).current == 200


@pytest.mark.parametrize(
    "arguments, error, words",
    [
        (("agil", 1), NotFoundError, "Did you mean 'agile'"),
        (("dead", 1), NotFoundError, "abstract"),
        (("agile", -1), InvalidValueError, "a count of 0 or more"),
        (("agile", 2, {Position.x: [1, 2, 3]}), InvalidValueError, r"Position.x.*shape"),
        (("agile", 2, {Steering.radius: -1}), InvalidValueError, "Steering.radius"),
        (("agile", 2, {"health": 1}), TypeError, "Expected a column"),
        (("agile", 2, Health), TypeError, "got its class"),
    ],
)
def test_a_bad_spawn_says_why_and_leaves_nothing(game, arguments, error, words):
    world = game(ZOMBIES).world
    with pytest.raises(error, match=words):
        spawn_batch(world, *arguments)
    assert not world.query()


def test_a_missing_stat_is_named_unless_there_is_a_default(game):
    world = game(ZOMBIES).world
    units = world.batch([spawn(world, "agile"), world.spawn(Health())])
    assert stat(world, units, "speed", default=0).tolist() == [3, 0]
    with pytest.raises(NotFoundError, match="Entity 2 has no number 'speed'"):
        stat(world, units, "speed")


def test_defining_a_component_is_enough_to_name_it(game):
    class Luminous(Component, name="GlowOfTheRules"):
        lumens: Column[float] = column(1.0)

    world = game("archetypes: {lamp: {components: {GlowOfTheRules: 40}}}").world
    assert world.get(spawn(world, "lamp"), Luminous).lumens == 40


def test_tuning_fills_a_dataclass(game):
    world = game("""
        stats: {many: 12}
        tuning:
          Pacing: {spread: 45, title: night, waves: [{kind: rat, count: $many}], costs: {rat: 2}, cap: 7}
    """).world
    assert world.resource(game.Pacing) == game.Pacing(
        3, math.pi / 4, "night", [game.Wave("rat", 12)], {"rat": 2}, 7
    )


def test_tuning_changes_only_what_it_gives_of_the_games_own_resource(game):
    game.write("tuning: {Pacing: {peak: 9}}")
    with App() as app:
        own = app.add_resource(game.Pacing(peak=1, cap=4))
        add_vocabulary(app, tuning=[game.Pacing])
        add_rules(app, game.path)
        assert app.world.resource(game.Pacing) is own and (own.peak, own.cap) == (9, 4)


def test_folders_and_later_calls_make_one_set_that_owes_nothing_to_its_place(game, tmp_path):
    def build(root):
        (root / "units").mkdir(parents=True)
        (root / "units" / "a.yml").write_text("archetypes: {cub: {extends: wolf}}")
        (root / "wolf.yaml").write_text("archetypes: {wolf: {components: {Health: 7}}}")
        (root / ".#wolf.yaml").write_text("an editor's lock: [")
        game.write("archetypes: {pup: {extends: cub}}")
        app = game.bare()
        add_rules(app, root)
        add_rules(app, game.path)
        return app

    here, there = build(tmp_path / "here"), build(tmp_path / "там")
    assert here.checksum() == there.checksum()
    assert list(rules_text(here.world)) == ["wolf.yaml", "units/a.yml", "rules.yaml"]
    assert archetype(here.world, "pup").get(Health).current == 7


def test_refused_rules_leave_the_earlier_ones(game, tmp_path):
    app = game(ZOMBIES)
    before = app.checksum()
    (tmp_path / "more.yaml").write_text("archetypes:\n  agile:\n")
    with pytest.raises(RulesError, match=r"more.yaml, line 2, column 3: 'agile' is also in .*rules.yaml"):
        add_rules(app, tmp_path / "more.yaml")
    assert app.checksum() == before and spawn(app.world, "agile")
