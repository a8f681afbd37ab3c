import math

import numpy as np
import pytest

from rabble.components import BrainFSM, BTree, Facing, Flee, Health, InSquad, Position, Sight, Status, Turn
from rabble.engine import InvalidValueError
from rabble.engine.testing import assert_survives_save
from rabble.systems import choices, decision, standard
from rabble.systems.rules import add_rules, add_vocabulary, blackboard_key, diagram, spawn, spawn_batch
from rabble.systems.rules.book import rules_of
from rabble.systems.rules.calls import words_of
from rabble.systems.rules.hints import Validated
from rabble.systems.rules.vocabulary import vocabulary_of
from rabble.systems.squads import squad_of

MACHINES = """
    archetypes:
      guard: {components: {Health: 100, Sight: }, stats: {nerve: 50}, brain: guard}
      coward: {extends: guard, stats: {nerve: 90}}
    machines:
      base:
        transitions: {to: away, when: {weaker_than: $nerve}, on: roll call}
        states:
          duty:
            enter: {note: +duty}
            exit: {note: -duty}
            history: true
            view: 90
            transitions: {to: chat, on: hello, push: true}
            states:
              left: {transitions: {to: right, after: 0.1}}
              right: {enter: [note: +right, note: again]}
          chat:
            tree: {wait: 0.1}
            transitions: {pop: true, on: success, do: {note: bye}}
          away:
      guard:
        extends: base
        states:
          away: {enter: {note: fled}}
"""


def states(world):
    return world.query(BrainFSM)[BrainFSM.state].tolist()


def test_a_machine_nests_extends_pushes_and_times(game):
    app = game(MACHINES)
    world, unit = app.world, spawn(app.world, "guard")
    app.step(6)
    assert states(world) == ["right"] and world.get(unit, Sight).angle == pytest.approx(math.pi / 2)
    decision.tell(world, unit, "hello")
    app.step(2)
    assert states(world) == ["chat"]
    assert_survives_save(app, game, 5)
    assert states(world) == ["right"]
    entry = ["+duty", "+right", "again"]
    assert world.resource(game.Diary).lines == [*entry, "-duty", "bye", *entry]


def test_a_brain_follows_each_archetypes_stats(game):
    app = game(MACHINES)
    units = [spawn(app.world, name, {Health.current: 70}) for name in ("guard", "coward")]
    app.step()
    decision.tell(app.world, units, "roll call")
    app.step()
    assert states(app.world) == ["left", "away"] and "fled" in app.world.resource(game.Diary).lines
    assert app.world.batch(units)[BrainFSM.machine].tolist() == ["guard/guard", "guard/coward"]


def test_every_node_is_the_one_that_python_would_make(game):
    app = game("""
        trees:
          all:
            selector:
              - sequence: [hurt, rest]
                random: true
                name: first
              - {reactive: true, parallel: [rest, wait: [1, 2]], success: 1}
              - repeat: {child: {invert: {received: ho}}, times: 3}
              - {retry: {timeout: rest, seconds: 4}, attempts: 2}
              - cooldown: [rest, hurt]
                seconds: 5
              - subtree: pause
                with: {then: rest}
              - machine: inner
          pause:
            parameters: {seconds: 6, then: }
            root: [wait: $seconds, $then]
        machines:
          inner: {states: {end: {result: success}}}
    """)
    d = decision
    hurt, rest = d.Condition(lambda unit: True, name="hurt"), d.Action(lambda unit: True, name="rest")
    twin = d.Selector(
        d.Sequence(hurt, rest, random=True, name="first"),
        d.Parallel(rest, d.Wait(1, 2), success=1, reactive=True),
        d.Repeat(d.Inverter(d.Received("ho")), 3),
        d.Retry(d.Timeout(rest, 4), 2),
        d.Cooldown(d.Sequence(rest, hurt), 5),
        d.Subtree(lambda: d.Sequence(d.Wait(6), rest), name="pause"),
        d.RunMachine(d.StateMachine("inner", d.State("end", result=Status.SUCCESS))),
    )
    assert diagram(rules_of(app.world).brains["all"]) == diagram(d.BehaviourTree("all", twin))


@pytest.mark.parametrize(
    "condition, expected",
    [
        ("Health.current < 50", "100"),
        ("Health.current>=$limit", "011"),
        ("Health.current == Health.maximum", "001"),
        ("stamina > 5", "001"),
        ("alarm != 0", "011"),
        ("alarm <= Beast.legs", "110"),
        ("Beast.temper == cross", "010"),
        ("Beast.gaze > 50", "001"),
        ("Beast.tame", "100"),
        ("not Beast.tame", "011"),
        ("Beast.den == Position.xy", "100"),
        ("Health.last_attacker != none", "010"),
        ("mood == alarm", "111"),
        ("mood != 'very sad'", "111"),
        ("Flee.range > 0", "010"),
        ("[hurt, alarm > 0]", "010"),
        ("{any_of: [Beast.tame, not hurt]}", "101"),
        ("{not: {weaker_than: 50, strictly: false}}", "001"),
        ("{compare: Beast.gaze, above: 50}", "001"),
    ],
)
def test_a_condition(game, condition, expected):
    app = game(f"""
        stats: {{limit: 50}}
        blackboard: {{alarm: 0, mood: alarm}}
        archetypes: {{it: {{components: {{Health: , Beast: , Position: }}, brain: it}}}}
        trees:
          it: {condition}
    """)
    beast = game.Beast
    columns = {
        Health.current: [10, 50, 100],
        Health.last_attacker: [0, 1, 0],
        blackboard_key(app.world, "alarm"): [0, 4, 5],
        beast.temper: [game.Temper.CALM, game.Temper.CROSS, game.Temper.CALM],
        beast.gaze: [0, 0.8, 0.9],
        beast.tame: [True, False, False],
        beast.den: [(0, 0), (0, 1), (1, 1)],
    }
    units = spawn_batch(app.world, "it", 3, columns)
    app.world.add(units.ids[1], Flee())
    app.step()
    assert "".join(str(int(each)) for each in units[BTree.status]) == expected


def test_blackboards_of_units_and_squads(game):
    app = game("""
        blackboard:
          post: [1, 1]
          rounds: {type: whole, value: 2}
          foe: {type: entity}
          turned: {type: angle, value: 90}
        squad_blackboard: {sightings: 10, rally: [0, 0]}
        archetypes:
          scout: {components: {Beast: , Position: , Facing: }, brain: scout}
          veteran: {extends: scout, blackboard: {rounds: 7}}
        trees:
          scout:
            - set: {post: Position.xy, squad.rally: Position.xy, Facing.angle: turned, foe: none}
            - add: {rounds: 1, squad.sightings: 1, Beast.legs: 100, turned: 90}
            - squad.sightings > 11
            - give: {Flee: {range: 3}}
            - take: Beast
            - always: {note: waiting}
    """)
    world = app.world
    spawn(world, "scout", Position(1, 2), InSquad("a"))
    spawn(world, "veteran", Position(3, 4), InSquad("a"))
    loner = spawn(world, "scout", Position(5, 6))
    app.step()
    units = world.query(BTree)
    assert units[blackboard_key(world, "post")].tolist() == [[1, 2], [3, 4], [5, 6]]
    assert units[blackboard_key(world, "rounds")].tolist() == [3, 8, 3]
    assert units[blackboard_key(world, "turned")] == pytest.approx(math.pi)
    assert units[Facing.angle] == pytest.approx(math.pi / 2)
    assert squad_of(units)[blackboard_key(world, "squad.sightings")].tolist() == [12, 12, 10]
    assert world.query(game.Beast).ids.tolist() == [loner] and world.get(loner, game.Beast).legs == 8
    assert world.query(Flee)[Flee.range].tolist() == [3, 3]
    assert_survives_save(app, game, 3)
    assert world.resource(game.Diary).lines == ["waiting"] * 8


CHOICES = """
    decision_trees:
      stance:
        if: hurt
        then: {if: Health.current < 30, then: run, else: fight}
        else: idle
    utilities:
      need:
        options:
          heal:
            considerations: {input: Health.current, curve: {linear: [100, 0]}}
          roam: {weight: 0.4}
    fuzzy_rules:
      danger:
        variables:
          health:
            input: Health.current
            sets: {low: {left_shoulder: [20, 80]}, high: {right_shoulder: [20, 80]}}
        output: {small: {triangle: [0, 0.25, 0.5]}, great: {triangle: [0.5, 0.75, 1]}}
        rules:
          - if health is low then great
          - if health is high then small
    archetypes: {it: {components: {Health: }, brain: it}}
    trees:
      it:
        parallel:
          - choose: stance
            branches: {run: {note: run}, fight: {note: fight}, idle: {note: idle}}
          - selector: [[need == heal, note: heal], note: roam]
          - selector: [[danger > 0.6, note: afraid], [danger != small, note: uneasy], note: bold]
"""


@pytest.mark.parametrize(
    "health, notes",
    [(10, "run heal afraid"), (45, "fight heal uneasy"), (70, "fight roam bold"), (100, "idle roam bold")],
)
def test_decision_trees_utilities_and_fuzzy_rules(game, health, notes):
    app = game(CHOICES)
    spawn(app.world, "it", {Health.current: health})
    app.step()
    assert app.world.resource(game.Diary).lines == notes.split()


def test_controllers_are_named_by_their_classes(game):
    app = game("""
        archetypes: {top: {components: {Facing: }, brain: top}}
        machines:
          top:
            states:
              spin:
                enter: {attach_controllers: [Turn: 90]}
                transitions: {to: still, when: {not: {controller_running: Turn}}}
              still: {enter: detach_controllers}
    """)
    unit = spawn(app.world, "top")
    app.step(60)
    assert app.world.get(unit, Facing).angle == pytest.approx(math.pi / 2) and not app.world.query(Turn)
    assert states(app.world) == ["still"]


def test_brains_from_python_and_from_files_use_each_other(game):
    game.write("""
        archetypes: {a: {brain: plain}, b: {brain: more}}
        machines: {more: {extends: plain, states: {only: {tree: {subtree: nap}}}}}
    """)
    app = game.bare()
    nap = decision.BehaviourTree("nap", decision.Do(lambda unit: unit.world.add(unit.id, Health(3))))
    decision.add_brains(app, decision.StateMachine("plain", decision.State("only")), nap)
    add_rules(app, game.path)
    _, second = spawn(app.world, "a"), spawn(app.world, "b")
    app.step()
    assert app.world.query(Health).ids.tolist() == [second]


def test_a_games_word_hides_a_built_in_and_may_make_what_others_take(game):
    def cliff(edge: float) -> choices.Curve:
        return choices.Step(edge)

    game.write(CHOICES.replace("linear: [100, 0]", "cliff: 5").replace("if: hurt", "if: can_see"))
    app = game.bare()
    add_vocabulary(app, conditions={"can_see": lambda world, units: np.True_}, others=[cliff])
    add_rules(app, game.path)
    spawn(app.world, "it")
    app.step()
    assert app.world.resource(game.Diary).lines[:2] == ["fight", "heal"]


@pytest.mark.parametrize(
    "given, error, words",
    [
        ({"conditions": [lambda unit: True]}, InvalidValueError, "needs a name"),
        (
            {"conditions": [standard.chase]},
            InvalidValueError,
            "chase is among the conditions, but makes actions",
        ),
        ({"effects": {"odd": lambda a, b, c: 0}}, TypeError, "expected a function of"),
        ({"effects": {"rest": print}}, InvalidValueError, "already a word 'rest'"),
        ({"components": [Health()]}, TypeError, "a list of classes"),
        ({"tuning": [Health]}, TypeError, "takes dataclasses"),
    ],
)
def test_a_bad_word_is_refused_where_it_is_added(game, given, error, words):
    with pytest.raises(error, match=words):
        add_vocabulary(game.bare(), **given)


def test_the_whole_standard_library_can_be_written(game):
    words = words_of(vocabulary_of(game.bare()))
    assert set(standard.__all__) - set(words) == {"Reported", "assign_patrol", "standard_plugin"}
    for word in words.values():
        for name, shape in word.record.fields.items():
            parts = getattr(shape, "options", [shape])
            assert not any(isinstance(each, Validated) for each in parts), (word.name, name)
        assert word.note or word.name in ("hurt", "rest", "note", "stamina")
