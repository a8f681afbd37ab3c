import numpy as np
import pytest

from rabble.components import Health, Position
from rabble.engine import App, InvalidValueError
from rabble.systems.choices import Ask, DecisionTree


def test_random_trees_agree_with_a_scalar_walk_and_ask_only_those_who_reach_a_question():
    rng = np.random.default_rng(1)
    world = App().world
    units = world.spawn_batch(60, Position())
    table = rng.integers(0, 6, (61, 4))
    asked = []

    def grow(depth):
        if depth == 5 or rng.random() < 0.1 * depth:
            return str(rng.choice(list("abcde")))

        def feature(world, units):
            asked.extend((feature, entity) for entity in units)
            return table[units.ids, feature.column]

        feature.column = rng.integers(4)
        limits = [{"above": 2}, {"below": 3}, {"above": 1, "below": 4}][rng.integers(3)]
        return Ask(feature, grow(depth + 1), grow(depth + 1), **limits)

    def walk(branch, entity):
        steps = []
        while not isinstance(branch, str):
            yes = (branch.above or -1) < table[entity, branch.input.column] < (branch.below or 9)
            steps.append((branch, yes))
            branch = branch.yes if yes else branch.no
        return branch, steps

    for _ in range(40):
        tree = DecisionTree("random", grow(0))
        walks = {entity: walk(tree.root, entity) for entity in units}
        asked.clear()
        picks = tree.choose(world, units).tolist()
        assert picks == [pick for pick, _ in walks.values()]
        expected = {(ask.input, entity) for entity, (_, steps) in walks.items() for ask, _ in steps}
        assert set(asked) == expected and len(asked) == len(expected)
        assert tree.path(world, 7) == walks[7][1]
        bare = tree.evaluate({name: table[1:, each.column] for name, each in tree.inputs.items()})
        assert bare.tolist() == [[float(name == pick) for name in tree.names] for pick in picks]
        assert (bare == tree.scores(world, units)).all()


def test_a_question_may_rely_on_the_answer_before_it():
    world = App().world
    world.spawn(Position()), world.spawn(Health(10)), world.spawn(Health(90))
    hurt = Ask(Health.current, "heal", "ignore", below=30)
    tree = DecisionTree("triage", Ask(lambda unit: Health in unit, hurt, "ignore"))
    assert tree.choose(world, world.query()).tolist() == ["ignore", "heal", "ignore"]
    assert tree.scores(world, world.query())[:, 0].tolist() == [0, 1, 0]


def test_a_tree_may_be_very_deep_and_share_its_branches():
    branch = "end"
    for step in range(1500):
        branch = Ask("x", branch, "early" if step == 700 else branch, above=step - 700)
    assert DecisionTree("deep", branch).names == ("end", "early")
    assert DecisionTree("deep", branch).evaluate({"x": [-5, 5]}).tolist() == [[0, 1], [1, 0]]


def test_bad_questions_are_refused():
    with pytest.raises(InvalidValueError, match=r"Health\.current holds numbers, so it needs above="):
        Ask(Health.current, "a", "b")
    with pytest.raises(InvalidValueError, match=r"Position\.xy holds neither numbers nor bools"):
        Ask(Position.xy, "a", "b", above=1)
    with pytest.raises(InvalidValueError, match="nothing is above 5 and below 2"):
        Ask(Health.current, "a", "b", above=5, below=2)
    with pytest.raises(TypeError, match="an option's name or an Ask as no, got None"):
        Ask("x", "a", None)
    with pytest.raises(InvalidValueError, match="'x' of the decision tree 't': got numbers"):
        DecisionTree("t", Ask("x", "a", "b")).evaluate({"x": [0.5]})
