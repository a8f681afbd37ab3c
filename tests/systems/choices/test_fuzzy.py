import dataclasses

import numpy as np
import pytest

from rabble.engine import InvalidValueError, NotFoundError
from rabble.systems.choices import FuzzyRules, LeftShoulder, RightShoulder, Trapezoid, Triangle, Variable

HEALTH = Variable("health", "health", {"low": LeftShoulder(20, 60), "high": RightShoulder(20, 60)})
RANGE = Variable("enemy", "enemy", {"near": LeftShoulder(0, 10), "far": RightShoulder(5, 15)})
OUTPUT = {"flee": Triangle(0, 2, 4), "fight": Triangle(2, 6, 10)}


def nerve(*rules, output=OUTPUT, **more):
    return FuzzyRules("nerve", [HEALTH, RANGE], output, rules, **more)


def test_a_centroid_worked_out_on_paper():
    """Health 30 is low by 3/4 and high by 1/4. An enemy at 5 is near by 1/2.

    So flee is cut off at min(3/4, 1/2) = 1/2, and fight at 1/4. Their union rises to 1/2 at x = 1, stays
    until 3, falls to 1/4 at 3.5 (fight has been level there since 3), stays until 9, and falls to 0 at 10.

        piece                          area    centre    moment
        triangle   0 to 1              1/4     2/3       1/6
        rectangle  1 to 3, 1/2 high    1       2         2
        triangle   3 to 3.5, over 1/4  1/16    19/6      19/96
        rectangle  3 to 9, 1/4 high    3/2     6         9
        triangle   9 to 10             1/8     28/3      7/6
        sum                            47/16             1203/96

    The centroid is (1203/96) / (47/16) = 401/94.
    """
    rules = nerve("if health is low and enemy is near then flee", "if health is high then nerve is fight")
    scores = rules.evaluate({"health": 30, "enemy": 5})
    assert scores.tolist() == [0.5, 0.25]
    assert rules.centroid(scores) == pytest.approx(401 / 94, abs=1e-14)


def membership(shape, x):
    """By interpolation through the fields, apart from the library's ramps."""
    heights = {Triangle: [0, 1, 0], Trapezoid: [0, 1, 1, 0], LeftShoulder: [1, 0], RightShoulder: [0, 1]}
    return np.interp(x, dataclasses.astuple(shape), heights[type(shape)])


def random_set(rng, whole):
    kind = rng.choice([Triangle, Trapezoid, LeftShoulder, RightShoulder])
    count = len(dataclasses.fields(kind))
    while True:  # whole numbers give upright sides, shared corners and lines that coincide
        corners = np.sort(rng.integers(-4, 5, count) if whole else rng.uniform(-4, 4, count))
        if count == 2 or corners[0] < corners[-1]:
            return kind(*corners.tolist())


def random_premise(rng, variables, values, depth=0):
    """Its text, and its truth."""
    kind = rng.choice(["is", "is not", "not", "and", "or"][: 2 if depth == 3 else 5])
    if kind.startswith("is"):
        variable = variables[rng.integers(len(variables))]
        name = rng.choice(list(variable.sets))
        degree = membership(variable.sets[name], values[variable.name])
        return f"{variable.name} {kind} {name}", degree if kind == "is" else 1 - degree
    left, a = random_premise(rng, variables, values, depth + 1)
    if kind == "not":
        return f"not {left}", 1 - a
    right, b = random_premise(rng, variables, values, depth + 1)
    return f"({left} {kind} {right})", np.minimum(a, b) if kind == "and" else np.maximum(a, b)


@pytest.mark.parametrize("whole", [False, True])
def test_random_systems_agree_with_brute_force_integration(whole):
    rng = np.random.default_rng(whole)
    x = (np.arange(10_000) + 0.5) / 1000 - 5
    compared = 0
    for _ in range(40):
        variables = [Variable(v, v, {s: random_set(rng, whole) for s in "pqr"}) for v in "ab"]
        output = {f"o{index}": random_set(rng, whole) for index in range(rng.integers(1, 6))}
        values = {v: rng.uniform(-5, 5, 8) for v in "ab"}
        texts, union = [], np.zeros((8, len(x)))
        for _ in range(rng.integers(1, 7)):
            text, truth = random_premise(rng, variables, values)
            option, weight = rng.choice(list(output)), rng.choice([1, 0.3, 0.85])
            texts.append(f"if {text} then {option} with {weight}")
            union = np.maximum(union, np.minimum(truth[:, None] * weight, membership(output[option], x)))
        rules = FuzzyRules("out", variables, output, texts, span=(-5, 5))
        fired = union[union.any(1)]
        found = rules.centroid(rules.evaluate(values))[union.any(1)]
        assert found == pytest.approx(fired @ x / fired.sum(1), abs=1e-5 if whole else 1e-3)
        compared += len(fired)
    assert compared > 250


def test_not_binds_tightest_and_or_loosest():
    def strength(premise):
        return nerve(f"IF {premise} THEN flee").evaluate({"health": 30, "enemy": 6})[0]

    # low 0.75, high 0.25, near 0.4, far 0.1
    assert strength("health is low or enemy is near and enemy is far") == 0.75
    assert strength("(health is low or enemy is near) and enemy is far") == pytest.approx(0.1)
    assert strength("not health is high and enemy is near") == pytest.approx(0.4)
    assert strength("not (health is high and enemy is near)") == 0.75


def test_with_no_rule_firing_the_answer_is_the_default_set():
    rule = "if health is low then flee"
    scores = nerve(rule).evaluate({"health": 100, "enemy": 0})
    assert scores.tolist() == [0, 0]
    assert nerve(rule).centroid(scores) == pytest.approx(2)
    assert nerve(rule, default="fight").centroid(scores) == pytest.approx(6)


def test_the_faintest_rule_still_gives_the_middle_of_its_set():
    rules = nerve("if health is low then flee")
    assert rules.centroid([[0, 1e-30], [1e-300, 0]]) == pytest.approx([6, 2])


def test_a_span_cuts_the_output_off():
    rules = nerve("if health is low then flee", output={"flee": LeftShoulder(2, 5)}, span=(0, 10))
    assert rules.centroid([1.0]) == pytest.approx((2 * 1 + 1.5 * 3) / 3.5)


def test_upright_sides_and_infinite_inputs():
    x = [-np.inf, 0, 1, 2, 2.01, np.inf]
    assert Trapezoid(0, 0, 2, 2)(x).tolist() == [0, 1, 1, 1, 0, 0]
    assert LeftShoulder(0, 2)(x).tolist() == [1, 1, 0.5, 0, 0, 0]
    assert RightShoulder(1, 1)(x).tolist() == [0, 0, 1, 1, 1, 1]


def test_arrays_broadcast_into_a_surface():
    rules = nerve("if health is low and enemy is near then flee", "if health is high then fight")
    surface = rules.centroid(rules.evaluate({"health": [[10], [30], [90]], "enemy": [0, 5]}))
    assert surface.shape == (3, 2) and surface[1, 1] == pytest.approx(401 / 94)


@pytest.mark.parametrize(
    ("rule", "problem"),
    [
        ("if helth is low then flee", "a variable, got 'helth' at character 4. Did you mean 'health'"),
        ("if health is lo then flee", "a set of health, got 'lo' at character 14. Did you mean 'low'"),
        ("if health is low then fle", "a set of the output, got 'fle'.*Did you mean 'flee'"),
        ("if health is low then mood is flee", "the output, got 'mood'"),
        ("health is low then flee", "'if', got 'health'"),
        ("if health low then flee", "'is', got 'low'"),
        ("if (health is low then flee", r"'and', 'or' or '\)', got 'then'"),
        ("if health is low", "'and', 'or' or 'then', but it ends"),
        ("if health is low then flee with 2", "a weight from 0 to 1, got '2'"),
        ("if health is low then flee with nan", "a weight from 0 to 1, got 'nan'"),
        ("if health is low then flee now", "the end of the rule, got 'now'"),
        ("if print(1) then flee", "a variable, got 'print'"),
        pytest.param("if " + "(" * 2000, "at most 32 levels", id="deep"),
    ],
)
def test_a_bad_rule_is_named_with_its_place(rule, problem):
    with pytest.raises(InvalidValueError, match=f"In rule 2 of the fuzzy rules 'nerve'.*expected {problem}"):
        nerve("if health is high then fight", rule)


def test_bad_definitions_are_refused():
    rule = "if health is low then flee"
    with pytest.raises(InvalidValueError, match="expected start <= peak <= end"):
        Triangle(0, 5, 4)
    with pytest.raises(InvalidValueError, match="needs span"):
        nerve(rule, output={"flee": LeftShoulder(0, 1)})
    with pytest.raises(InvalidValueError, match="'fight' has no area from 0 to 2"):
        nerve(rule, span=(0, 2))
    with pytest.raises(NotFoundError, match="Did you mean 'fight'"):
        nerve(rule, default="fite")
    with pytest.raises(InvalidValueError, match="cannot use the name 'very low'"):
        Variable("health", "health", {"very low": Triangle(0, 1, 2)})
    with pytest.raises(TypeError, match="expected a list as rules"):
        FuzzyRules("nerve", [HEALTH], OUTPUT, rule)
    with pytest.raises(InvalidValueError, match="last axis of 2"):
        nerve(rule).centroid([0.5, 0.5, 0.5])
    with pytest.raises(InvalidValueError, match=r"'enemy' of the fuzzy rules 'nerve'.*NaN at index 1"):
        nerve(rule).evaluate({"health": 1, "enemy": [1, np.nan]})
    with pytest.raises(NotFoundError, match="'enemy' was given no values"):
        nerve(rule).evaluate({"health": 1})
