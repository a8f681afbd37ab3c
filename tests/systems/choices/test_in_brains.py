"""What the three kinds of choice share."""

import numpy as np
import pytest

from rabble.components import BrainFSM, BTree, Health, Think
from rabble.engine import App, Column, Component, InvalidValueError, NotFoundError, column
from rabble.engine.testing import assert_survives_save
from rabble.systems.choices import (
    Ask,
    Consideration,
    DecisionTree,
    FuzzyRules,
    LeftShoulder,
    Linear,
    Option,
    RightShoulder,
    Triangle,
    Utility,
    Variable,
)
from rabble.systems.decision import (
    Action,
    BehaviourTree,
    Condition,
    State,
    StateMachine,
    Status,
    Transition,
    Wait,
    add_brains,
    decision_plugin,
)


class Tally(Component):
    halts: Column[int] = column(0)


def tree(source):
    return DecisionTree("nerve", Ask(source, "flee", "fight", below=50))


def utility(source, **inertia):
    flee = Option("flee", [Consideration(source, Linear(zero=100, one=0))])
    return Utility("nerve", [flee, Option("fight", weight=0.5)], **inertia)


def fuzzy(source):
    health = Variable("health", source, {"low": LeftShoulder(20, 80), "high": RightShoulder(20, 80)})
    output = {"flee": Triangle(0, 2, 6), "fight": Triangle(4, 8, 10)}
    return FuzzyRules(
        "nerve", [health], output, ["if health is low then flee", "if health is high then fight"]
    )


def of_all(world, units):
    return units[Health.current]


def of_one(unit):
    return unit[Health.current]


def count_halt(world, units):
    units[Tally.halts] += 1


def lasting(name):
    return Action(lambda world, units: Status.RUNNING, halt=count_halt, name=name)


def machine(flee, fight):
    return StateMachine(
        "guard",
        State("fight", transitions=[Transition("flee", when=flee)]),
        State("flee", transitions=[Transition("fight", when=fight)]),
    )


def game(*brains):
    app = App(seed=3)
    add_brains(app, *brains)
    return app


each_kind = pytest.mark.parametrize("kind", [tree, utility, fuzzy])
each_source = pytest.mark.parametrize(
    "source", [Health.current, of_all, of_one], ids=["column", "all", "one"]
)


@each_kind
@each_source
def test_as_a_node(kind, source):
    app = game(BehaviourTree("guard", kind(source).switch({"fight": lasting("hit"), "flee": lasting("run")})))
    units = app.world.spawn_batch(3, BTree("guard"), Health(100), Tally())
    units[Health.current] = [10, 90, 60]
    app.step(2)
    assert units[BTree.running].tolist() == ["run", "hit", "hit"]
    units[Health.current] = [10, 40, 60]
    app.step(2)
    assert units[BTree.running].tolist() == ["run", "run", "hit"]
    assert units[Tally.halts].tolist() == [0, 1, 0]


@each_kind
@each_source
def test_as_a_transitions_condition(kind, source):
    choice = kind(source)
    app = game(machine(choice.picks("flee"), choice.picks("fight")))
    units = app.world.spawn_batch(3, BrainFSM("guard"), Health(100))
    units[Health.current] = [10, 90, 40]
    app.step(2)
    assert units[BrainFSM.state].tolist() == ["flee", "fight", "flee"]
    units[Health.current] = [70, 20, 40]
    app.step()
    assert units[BrainFSM.state].tolist() == ["fight", "flee", "flee"]


def test_thresholds_on_a_crisp_output_leave_a_band_between_them():
    rules = fuzzy(Health.current)
    app = game(machine(rules.below(4), rules.above(6)))
    unit = app.world.spawn_batch(1, BrainFSM("guard"), Health(100))
    app.step()
    states = []
    for unit[Health.current] in (45, 20, 55, 80):
        app.step()
        states += unit[BrainFSM.state].tolist()
    assert states == ["fight", "flee", "flee", "fight"]
    assert rules.value(app.world, unit) == pytest.approx([22 / 3])


def test_fuzzy_rules_show_each_rules_strength_and_pick_the_default_when_none_fires():
    world = App().world
    units = world.spawn_batch(2, Health(100))
    units[Health.current] = [35, 100]
    rules = fuzzy(Health.current)
    assert rules.strengths(world, units).tolist() == [[0.75, 0.25], [0, 1]]
    partial = FuzzyRules("nerve", rules.variables, rules.output, rules.rules[:1], default="fight")
    assert partial.choose(world, units).tolist() == ["flee", "fight"]


@pytest.mark.parametrize("kind", [tree, fuzzy, lambda source: utility(source, inertia=0.1, hold=0.5)])
def test_it_survives_a_save_in_mid_action(kind):
    def jitter(world, dt):
        units = world.query(Health)
        units[Health.current] = world.rng("jitter").uniform(30, 70, len(units))

    def build():
        choice = kind(of_one)
        root = choice.switch({"flee": Wait(0.3), "fight": lasting("hit")})
        app = game(BehaviourTree("guard", root), machine(choice.picks("flee"), choice.picks("fight")))
        app.add_system(jitter)
        return app

    app = build()
    units = app.world.spawn_batch(10, BTree("guard"), Health(100), Tally(), Think(0.1))
    app.world.spawn_batch(10, BrainFSM("guard"), Health(100))
    app.step(25)
    halts = units[Tally.halts].sum()
    assert_survives_save(app, build, 30)
    assert units[Tally.halts].sum() > halts > 0


@each_kind
def test_a_brain_gives_its_units_what_the_inputs_need(kind):
    def halts(world, units):
        return units[Tally.halts]

    halts.needs = (Tally,)
    app = game(BehaviourTree("guard", Condition(kind(fuzzy(halts).value).picks("flee"))))
    unit = app.world.spawn(BTree("guard"))
    app.step()
    assert app.world.get(unit, BTree).status == Status.SUCCESS


@each_kind
def test_bare_arrays_score_as_units_do_and_no_units_is_no_error(kind):
    app = App()
    app.add_plugins(decision_plugin)
    units, choice = app.world.spawn_batch(5, Health(100)), kind(Health.current)
    units[Health.current] = [0, 30, 50, 70, 100]
    assert (choice.evaluate(choice.read(app.world, units)) == choice.scores(app.world, units)).all()
    nobody = app.world.batch([])
    assert choice.scores(app.world, nobody).shape == (0, 2) and not len(choice.choose(app.world, nobody))


@each_kind
@pytest.mark.parametrize(
    ("source", "problem"),
    [
        (lambda world, units: np.where(units.ids == 2, np.nan, 1), "got NaN for entity 2"),
        (lambda unit: np.nan if unit.id == 3 else 1, "got NaN for entity 3"),
        (lambda unit: None if unit.id == 2 else 1, "a number or a bool, got None for entity 2"),
        (lambda world, units: [1, 2], "one for each of its 3 units"),
        ("mana", "a name alone cannot be read from units"),
    ],
)
def test_a_bad_input_is_named_with_its_entity_brain_and_tick(kind, source, problem):
    choice = kind(source)
    app = game(BehaviourTree("guard", Condition(choice.picks("flee"))))
    app.world.spawn_batch(3, BTree("guard"))
    (name,) = choice.inputs
    with pytest.raises(InvalidValueError, match=f"the input '{name}' of .* 'nerve'.*{problem}") as caught:
        app.step()
    notes = " ".join(caught.value.__notes__)
    assert "'guard'" in notes and "nerve picks flee" in notes and "tick 0" in notes


@each_kind
def test_unknown_and_missing_options_are_refused(kind):
    choice = kind(Health.current)
    with pytest.raises(NotFoundError, match=r"no option 'fle'\. Did you mean 'flee'"):
        choice.picks("fle")
    with pytest.raises(NotFoundError, match="no option 'hide'"):
        choice.switch({"flee": Wait(1), "fight": Wait(1), "hide": Wait(1)})
    with pytest.raises(InvalidValueError, match="no branch for the option 'fight'"):
        choice.switch({"flee": Wait(1)})
