import jsonschema
import pytest
from ruamel.yaml import YAML

from rabble.components import Facing, Health
from rabble.engine import load_replay
from rabble.engine.testing import assert_survives_save
from rabble.systems.editing.editor import RulesEditor
from rabble.systems.inspector.time_keeping import timeline_of
from rabble.systems.neural import Network, add_network, get_network
from rabble.systems.rules import (
    RulesError,
    add_rules,
    blackboard_key,
    check_rules,
    reload_rules,
    rules_schema,
    spawn,
)

RULES = """
blackboard: {dread: 0.0}
fuzzy_rules:
  fear:
    variables:
      health: {input: Health.current, sets: {low: {left_shoulder: [0, 100]}}}
    output: {panic: {triangle: [0, 1, 2]}}
    rules: [if health is low then panic]
  urge:
    variables:
      wish: {input: nerve.flee, sets: {strong: {right_shoulder: [0, 1]}}}
    output: {stay: {triangle: [0, 1, 2]}, go: {triangle: [2, 3, 4]}}
    rules: [if wish is strong then go, if wish is not strong then stay]
neural_choices:
  nerve:
    network: nerve.npz
    senses:
      share: {input: Health.current, curve: {linear: [0, 100]}}
      body: {input: Health.current, sets: {well: {right_shoulder: [50, 100]}}}
      fear: {scores: fear}
      weak: {weaker_than: 10}
    outputs: [fight, flee]
    writes: {flee: dread}
  circling:
    network: circling.npz
    senses: {health: Health.current}
    outputs: turn
trees:
  wolf:
    - act_on: nerve
    - choose: nerve
      branches:
        fight: [nerve == fight, note: fights]
        flee: [nerve.flee > 0.6, urge == go, note: flees]
archetypes:
  wolf: {components: {Health: 100}, brain: wolf}
  hawk: {components: {Health: 100, Flight: {turn_rate: 30}, NeuralPilot: circling}}
"""
NERVE = Network([[[1, 0], [0, 0], [0, 1], [0, 0]]], [[0, 0]])


def turning(share):
    return Network([[[0]]], [[share]])


@pytest.fixture(autouse=True)
def weights(tmp_path):
    NERVE.save(tmp_path / "nerve.npz")
    turning(1).save(tmp_path / "circling.npz")


def test_a_file_uses_networks_in_every_way(game):
    app = game(RULES)
    world = app.world
    _, hurt, hawk = spawn(world, "wolf"), spawn(world, "wolf"), spawn(world, "hawk")
    world.get(hurt, Health).current = 25
    app.step()
    assert world.resource(game.Diary).lines == ["fights", "flees"]
    assert world.gather(blackboard_key(world, "dread"), [hurt]).tolist() == [0.75]
    assert world.get(hawk, Facing).angle == pytest.approx(0.017453, abs=1e-6)
    assert_survives_save(app, game, ticks=3)
    jsonschema.validate(YAML(typ="safe").load(RULES), rules_schema(app))


def test_new_weights_are_reloaded_and_a_replay_has_them_all(game, tmp_path, capsys):
    app = game(RULES)
    hawk = spawn(app.world, "hawk")
    with app.record_replay(tmp_path / "hawk.replay"):
        app.step(2)
        turning(-1).save(tmp_path / "circling.npz")
        app.step(2)
        assert app.world.get(hawk, Facing).angle == pytest.approx(0, abs=1e-6)
        NERVE.save(tmp_path / "circling.npz")
        app.step(2)
        assert capsys.readouterr().err.count("the network has 4 inputs") == 1
        assert get_network(app.world, "circling.npz") == turning(-1)
        game.edit("circling.npz", "later.npz")
        app.step()
        turning(0.5).save(tmp_path / "later.npz")
        app.step()
        assert get_network(app.world, "later.npz") == turning(0.5)
    app.save(tmp_path / "hawk.save")
    turning(0).save(tmp_path / "later.npz")
    patched = game()
    patched.load(tmp_path / "hawk.save")
    assert get_network(patched.world, "later.npz") == turning(0)
    for path in tmp_path.glob("*.npz"):
        path.unlink()
    with pytest.raises(RulesError, match=r"later\.npz"):
        reload_rules(app.world, {})
    load_replay(tmp_path / "hawk.replay").verify(game(""))


@pytest.mark.parametrize("saved_in_the_past", [False, True])
def test_saved_weights_are_tried_in_the_inspectors_new_future(game, tmp_path, saved_in_the_past):
    app = game(RULES)
    timeline = timeline_of(app)
    app.step(6)
    turning(-1).save(tmp_path / "circling.npz")
    app.step(0 if saved_in_the_past else 2)
    timeline.seek(3)
    assert get_network(app.world, "circling.npz") == turning(1)
    if not saved_in_the_past:
        timeline.take_over()
    app.step(2)
    assert (get_network(app.world, "circling.npz"), timeline.forks) == (turning(-1), [3])


def test_the_editor_checks_and_brings_weights(game, tmp_path):
    app = game(RULES, watch=False)
    editor, edited = RulesEditor.of(app), {"rules.yaml": RULES.replace("circling.npz", "later.npz")}
    with pytest.raises(RulesError, match=r"later\.npz"):
        editor.apply("other weights", edited)
    turning(0.5).save(tmp_path / "later.npz")
    editor.apply("other weights", edited)
    app.step()
    assert get_network(app.world, "later.npz") == turning(0.5)


def test_a_file_can_name_a_network_of_the_games_code(game):
    game.write(RULES.replace("circling.npz", "learned"))
    app = game.bare()
    with pytest.raises(RulesError, match="add_network was not given it"):
        add_rules(app, game.path)
    add_network(app, "learned", turning(-1))
    add_rules(app, game.path)
    hawk = spawn(app.world, "hawk")
    app.step()
    assert app.world.get(hawk, Facing).angle < 0


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("nerve.npz", "nerves.npz", 16, "No such file"),
        ("circling.npz", "nerve.npz", 25, "has 4 inputs, and its senses are 1"),
        ("nerve.flee > 0.6", "nerve.fle > 0.6", 34, "Did you mean 'flee'"),
        ("nerve.flee > 0.6", "nerve > 0.6", 34, "as in `nerve.fight`"),
        ("{flee: dread}", "{flee: dred}", 23, "Did you mean 'dread'"),
        ("act_on: nerve", "act_on: fear", 30, "Expected a neural choice"),
        ("act_on: nerve", "act_on: circling", 30, "no `writes`"),
        ("{scores: fear}", "{scores: circling}", 20, "takes fuzzy rules"),
        ("{scores: fear}", "{scores: fear, input: hurt}", 20, "`scores` alone"),
        ("NeuralPilot: circling", "NeuralPilot: circlin", 37, "Did you mean 'circling'"),
        ("NeuralPilot: circling", "NeuralPilot: nerve", 37, "no use for the output 'fight'"),
        ("{health: Health.current}", "{health: circling.turn}", 26, "cycle"),
    ],
)
def test_a_check_names_the_line(game, old, new, line, words):
    game.write(RULES.replace(old, new))
    [problem] = check_rules(game.bare(), game.path)
    assert problem.line == line and words in problem.message
