"""No name that a later Rabble gains may break a game that had it first."""

import dataclasses
import itertools

import pytest

from rabble import components
from rabble.engine import App, Column, Component, column
from rabble.engine.component import stored_name
from rabble.engine.testing import assert_survives_save
from rabble.systems import default_plugins
from rabble.systems.rules import RulesError, add_rules, add_vocabulary, rules_schema, spawn

_NUMBERS = itertools.count()


def component(name, module, field):
    body = {"__module__": module, "__annotations__": {field: Column[float]}, field: column(0.0)}
    return type(Component)(name, (Component,), body)


@pytest.fixture
def newcomer(monkeypatch):
    """A built-in with a name of its own, since the classes of one test outlive it."""
    kind = component(f"Hovercraft{next(_NUMBERS)}", "rabble.components.later", "lift")
    monkeypatch.setattr(components, kind.__name__, kind, raising=False)
    monkeypatch.setattr(components, "__all__", [*components.__all__, kind.__name__])
    return kind


def rules_with(name, field):
    return f"""
    archetypes:
      craft: {{components: {{{name}: {{{field}: 1}}}}, brain: idle}}
    trees:
      idle: [{name}.{field} == 1, take: {name}, give: {{{name}: {{{field}: 2}}}}]
    """


def test_a_games_component_hides_a_built_in_in_files_schemas_and_saves(game, newcomer):
    name = newcomer.__name__
    app = game("trees: {early: {take: Hearing}}")  # this lists every component, the newcomer too
    own = component(name, __name__, "fuel")
    game.write(rules_with(name, "fuel"))
    add_rules(app, game.path)
    craft = spawn(app.world, "craft")
    app.step()
    assert app.world.get(craft, own).fuel == 2
    assert '"lift"' not in str(rules_schema(game.bare())).replace("'", '"')
    assert_survives_save(app, game, ticks=2)


def test_the_built_in_is_still_had_by_asking_for_it_or_by_using_it(game, newcomer):
    own = component(newcomer.__name__, __name__, "fuel")
    game.write(rules_with(newcomer.__name__, "lift"))
    asking, using = game.bare(), game.bare()
    add_vocabulary(asking, components=[newcomer])
    using.world.spawn(newcomer())
    for app in (asking, using):
        add_rules(app, game.path)
        assert app.world.has(spawn(app.world, "craft"), newcomer) and own not in app.world.component_types()


def test_a_games_dataclass_hides_it_too(game, newcomer):
    own = dataclasses.make_dataclass(
        newcomer.__name__, [("fuel", float, 0.0)], namespace={"__module__": __name__}
    )
    game.write(f"archetypes: {{craft: {{components: {{{own.__name__}: 3}}}}}}")
    app = game.bare()
    app.world.spawn(own())
    with pytest.raises(RulesError, match="Unknown component"):
        add_rules(app, game.path)
    rules_schema(app)
    add_vocabulary(app, components=[own])
    add_rules(app, game.path)
    assert app.world.get(spawn(app.world, "craft"), own).fuel == 3


def test_a_save_follows_a_rename_to_the_games_own_class(game, newcomer, tmp_path):
    old, own = (
        component(f"Old{newcomer.__name__}", __name__, "fuel"),
        component(newcomer.__name__, __name__, "fuel"),
    )
    before, after = game.bare(), game.bare()
    craft = before.world.spawn(old(7))
    before.save(tmp_path / "old.save")
    after.add_renames({old.__name__: own.__name__})
    after.load(tmp_path / "old.save")
    assert after.world.get(craft, own).fuel == 7


def test_a_games_keys_choices_brains_and_tuning_hide_the_built_in(game):
    app = game("""
    blackboard: {can_see: true, wander: true, is_feuding: 3}
    fuzzy_rules:
      in_squad:
        variables: {x: {input: is_feuding, sets: {big: {right_shoulder: [0, 3]}}}}
        output: {low: {triangle: [0, 1, 2]}, high: {triangle: [2, 3, 4]}}
        rules: [if x is big then high]
    utilities:
      best: {options: {other: {weight: 0.5}, own: {considerations: {input: in_squad}}}}
    trees:
      obedient fighter: [can_see, wander, best == own, in_squad == high, flee]
      flee: {note: mine}
    archetypes: {unit: {brain: obedient fighter}}
    tuning: {Pacing: {peak: 9}}
    """)
    spawn(app.world, "unit")
    app.step()
    assert app.world.resource(game.Diary).lines == ["mine"] and app.world.resource(game.Pacing).peak == 9


# An app holds one class of a name. So the list of those that a game gets unasked must not grow:
# put a new built-in behind a plugin of its own.
RESERVED = """
Agility Animator Archetype Attached Awareness BTree Beats Blend BrainFSM BrainMemory ComponentEdit
Destination Detours Facing Faction Follow FollowedWays Formation Health Hearing Helm Hold Home Mail Marches
MoveInFormation MoveTo MoveVia Noisy OrderBook Patrol Position Projectile PushedControllers Relations
ReloadRules Routes RulesText Sight Squad Steering Stop Surround TagEdit Targeting Think TokenHolder Tracks
Trails Turning Weapon
"""


def test_a_game_that_asks_for_no_feature_gives_up_no_more_names(game, tmp_path):
    game.write(
        "trees: {idle: {wait: 1}}\narchetypes: {unit: {components: {Health: 1, Steering: }, brain: idle}}"
    )
    with App() as app:
        app.add_plugins(*default_plugins())
        add_rules(app, game.path)
        spawn(app.world, "unit")
        app.step(2)
        app.save(tmp_path / "plain.save")
        app.load(tmp_path / "plain.save")
        world = app.world
        taken = {*world._stores, *world._handlers, *world._resources.keys() - world._transient}
        assert sorted({stored_name(kind) for kind in taken} - set(RESERVED.split())) == []
